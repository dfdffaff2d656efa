"""Parsers from text, SymPy and LaTeX to terms."""
