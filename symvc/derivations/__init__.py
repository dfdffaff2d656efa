"""Define, load and check derivations, and report the results."""
