"""Tactics for relations between real numbers."""
