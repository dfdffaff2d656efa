"""Vectors, matrices and convex functions: their operators, inference rules and models."""
