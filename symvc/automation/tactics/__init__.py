"""Tactics, by theory. Each builds its theorem with the rules of the kernel."""
