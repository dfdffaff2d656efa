"""Closed forms: solve a relation by kernel-checked steps, and simplify the result for display."""
