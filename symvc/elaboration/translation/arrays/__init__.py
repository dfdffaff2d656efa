"""Translate steps on vectors, matrices and convex functions. An array is a vector or a matrix."""
