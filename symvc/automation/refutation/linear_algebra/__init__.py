"""Search for counterexamples to claims about vectors, matrices and convex functions."""
