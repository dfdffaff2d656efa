"""Check files: derivations, and LaTeX and Markdown notes."""
