"""Tactics for algebraic inequalities in several variables, where Z3 alone is too slow."""
