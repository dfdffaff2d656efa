"""Vectors, matrices and convex functions, as text and SymPy both write them."""
