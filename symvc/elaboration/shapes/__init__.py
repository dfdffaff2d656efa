"""Infer whether each subterm is a number, a vector or a matrix, and its dimensions. An array is one of the last two."""
