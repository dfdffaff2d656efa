"""Print terms as LaTeX, in the author's order and grouping, with minimal brackets."""

from collections.abc import Sequence
from dataclasses import replace

from symvc.kernel.terms import INTEGER, Term, iter_subterms
from symvc.printing.escaping import escape_latex
from symvc.printing.latex import arithmetic, calculus, functions, linear_algebra, logic, probability
from symvc.printing.latex.logic import RELATIONS
from symvc.printing.latex.printer import LatexPrinter
from symvc.printing.symbols import Notation

__all__ = ["RELATIONS", "Notation", "create_printer", "escape_latex", "to_latex"]

RULES = functions.DEFAULT_RULES | arithmetic.RULES | functions.RULES | logic.RULES | probability.RULES
RULES |= calculus.RULES | linear_algebra.RULES


def to_latex(term: Term, notation: Notation | None = None, inline: bool = False) -> str:
    """Return `term` as LaTeX. If `inline` is true, fractions are written `a/b`."""
    return create_printer(notation or Notation(), term).to_latex(term, inline)


def create_printer(notation: Notation, *terms: Term) -> LatexPrinter:
    """Create a printer shared by `terms`. If one of them has a variable that prints as e, Euler's number is upright."""
    has_letter_e = any(notation.format_name(variable.name) == "e" for term in terms for variable in term.free)
    notation = replace(notation, sequences=_find_summed_sequences(terms))
    return LatexPrinter(RULES, notation, euler=r"\mathrm{e}" if has_letter_e else "e")


def _find_summed_sequences(terms: Sequence[Term]) -> frozenset[str]:
    """Return the functions of one integer argument that is at least once a summation index: g_t, but not g(x)."""
    calls = [part for part in iter_subterms(*terms) if part.op == "apply" and part.args[0].op == "var"]
    indices = {part.args[0] for part in iter_subterms(*terms) if part.op in ("sum", "product", "matrix_sum")}
    others = {call.args[0] for call in calls if len(call.args) != 2 or not _is_index_expression(call.args[1])}
    return frozenset(call.args[0].name for call in calls if call.args[1] in indices and call.args[0] not in others)


def _is_index_expression(term: Term) -> bool:
    return term.ops <= {"var", "num", "add", "neg"} and all(variable.sort == INTEGER for variable in term.free)
