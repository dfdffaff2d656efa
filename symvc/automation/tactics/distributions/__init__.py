"""Tactics for named distributions, integrals of tails, and moment generating functions."""
