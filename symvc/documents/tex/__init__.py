"""A LaTeX file to segments. It is read after macro expansion, since authors' macros open displays and sections.

The `lexer` makes tokens, the macro expander rewrites them, and the `reader` dispatches each to `formulas`,
`environments`, `includes` or `prose`.
"""

from symvc.documents.tex.reader import TexReader, create_macros

__all__ = ["TexReader", "create_macros"]
