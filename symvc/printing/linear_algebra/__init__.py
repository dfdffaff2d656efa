"""Print vectors, matrices and convex functions."""
