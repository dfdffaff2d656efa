"""Searches that explain a verdict after it is made: repairs, chains and step-by-step proofs."""
