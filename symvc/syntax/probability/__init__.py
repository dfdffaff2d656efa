"""The meaning of the probability notation on terms, shared by `symvc.probability` and the text parser."""
