"""From the sentences and formulas of a document to problems for the prover."""
