"""Parse LaTeX formulas into surface nodes. A formula is parsed completely, or rejected with an error location.

Text becomes `tokens`, which `macros` expands. `scanner` and `brackets` turn them into `atoms`, the visual structure;
`layout` splits a display into statements; `grammar` parses each side, once for each of its readings.
`spans` and `occurrences` give the position of each side, sign and node.
"""

from symvc.syntax.latex.display import FormulaInternalError, parse_display
from symvc.syntax.latex.formula import parse_latex, parse_readings
from symvc.syntax.latex.macros import Macros
from symvc.syntax.latex.statements import (
    NameDeclarations,
    ParsedChain,
    ParsedSide,
    ParsedStatement,
    RelationSign,
    StatementAnnotation,
)
from symvc.syntax.latex.tokens import Token, detokenize, tokenize

__all__ = [
    "FormulaInternalError",
    "Macros",
    "NameDeclarations",
    "ParsedChain",
    "ParsedSide",
    "ParsedStatement",
    "RelationSign",
    "StatementAnnotation",
    "Token",
    "detokenize",
    "parse_display",
    "parse_latex",
    "parse_readings",
    "tokenize",
]
