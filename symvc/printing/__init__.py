"""Printers from terms to text, LaTeX and SymPy."""
