"""Tactics for vectors, matrices and convex functions. They reduce each goal to goals about numbers."""
