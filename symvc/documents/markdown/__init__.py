"""Markdown in the dialects of Pandoc, Quarto, bookdown, MyST and GitHub to segments.

markdown-it finds the `blocks`. A `page` follows them line by line, and `inline` finds the formulas, which may contain
lines that look like blocks. `metadata` takes macros from front matter and project files.
"""

from symvc.documents.markdown.reader import MarkdownReader

__all__ = ["MarkdownReader"]
