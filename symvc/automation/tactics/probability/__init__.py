"""Tactics for expectations, probabilities and suprema."""
