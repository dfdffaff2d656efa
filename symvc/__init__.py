"""Prove, refute and typeset the derivations of statistical learning theory."""

from symvc.display import renderers

# The imports are lazy so that proving a claim given as text never loads SymPy.
lazy from symvc.bounds.bound import Bound
lazy from symvc.bounds.comparison import compare
lazy from symvc.bounds.guarantee import bound
lazy from symvc.bounds.optimum import maximize, minimize
lazy from symvc.bounds.order import order
lazy from symvc.bounds.plots import plot
lazy from symvc.bounds.solution import solve
lazy from symvc.bounds.tables import table
lazy from symvc.checking.dispatch import check
lazy from symvc.derivations.chain import calc
lazy from symvc.derivations.definitions import define
lazy from symvc.derivations.recording import include
lazy from symvc.derivations.results import cited, computation, derivation, slip
lazy from symvc.errors import ContradictoryHypotheses, ParseError, SymvcError
lazy from symvc.explanation.verdict import ExplainedVerdict as Verdict
lazy from symvc.explanation.verdict import prove
lazy from symvc.printing.exhibits import Figure, Table
lazy from symvc.printing.sympy import ForAll
lazy from symvc.probability import Indicator
lazy from symvc.reporting.terminal import format_plain_report
lazy from symvc.syntax.latex import parse_latex
lazy from symvc.typesetting.export import export
lazy from symvc.typesetting.jupyter import render_for_jupyter
lazy from symvc.verdict import Status

__all__ = [
    "Bound",
    "ContradictoryHypotheses",
    "Figure",
    "ForAll",
    "Indicator",
    "ParseError",
    "Status",
    "SymvcError",
    "Table",
    "Verdict",
    "bound",
    "calc",
    "check",
    "cited",
    "compare",
    "computation",
    "define",
    "derivation",
    "export",
    "include",
    "maximize",
    "minimize",
    "order",
    "parse_latex",
    "plot",
    "prove",
    "slip",
    "solve",
    "table",
]

# A lambda defers the lazy import until the first call.
renderers["markdown"] = lambda result: render_for_jupyter(result)
renderers["text"] = lambda report: format_plain_report(report)


def __dir__() -> list[str]:
    return __all__
