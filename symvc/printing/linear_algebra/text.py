"""Print linear algebra in the syntax of `symvc.syntax.linear_algebra`. A claim parses back under its declarations."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import batched

from symvc.kernel.linear_algebra.language import get_shape
from symvc.kernel.terms import Term, make_term
from symvc.printing import text_probability
from symvc.printing.linear_algebra.patterns import (
    get_bound_function,
    get_component_indices,
    get_relation_sides,
)
from symvc.printing.written_form import Precedence, TermFormatter

type TextFragment = tuple[str, Precedence]
type Rule = Callable[[Term, TermFormatter], TextFragment]

_RELATIONS = {"matrix_eq": "==", "loewner_le": "<=", "loewner_lt": "<", "loewner_ge": ">=", "loewner_gt": ">"}
_FUNCTIONS = {"inverse": "Inverse", "trace": "Trace", "matrix_sqrt": "sqrt", "ball": "Ball", "weighted_norm": "norm"}
_BINDERS = (
    *("gradient", "hessian", "has_gradient", "has_hessian", "convex", "strongly_convex", "smooth", "lipschitz"),
    *("subgradient", "minimizer", "bregman", "conjugate"),
)


def _join(format_term: TermFormatter, parts: Iterable[object]) -> str:
    return ", ".join(format_term(x, Precedence.QUANTIFIER) if isinstance(x, Term) else str(x) for x in parts)


def _format_call(format_term: TermFormatter, name: str, *arguments: object) -> TextFragment:
    return f"{name}({_join(format_term, arguments)})", Precedence.ATOM


def _format_function(term: Term, format_term: TermFormatter) -> TextFragment:
    return _format_call(format_term, _FUNCTIONS[term.op], *term.args)


def _format_product(sign: str, term: Term, format_term: TermFormatter) -> TextFragment:
    first, *rest = term.args
    lead = format_term(first, Precedence.SIGNED)
    level = Precedence.PRODUCT if term.op == "scale" else Precedence.POWER
    text = sign.join([lead, *(format_term(factor, level) for factor in rest)])
    return text, Precedence.SIGNED if lead.startswith("-") else Precedence.PRODUCT


def _format_relation(term: Term, format_term: TermFormatter) -> TextFragment:
    sides = (format_term(side, Precedence.SUM) for side in get_relation_sides(term))
    return f" {_RELATIONS[term.op]} ".join(sides), Precedence.RELATION


def _format_unbracketed(format_term: TermFormatter, term: Term) -> str:
    return format_term(term, Precedence.QUANTIFIER)


def _format_component(term: Term, format_term: TermFormatter) -> TextFragment:
    matrix = format_term(term.args[0], Precedence.ATOM)
    return f"{matrix}[{_join(format_term, get_component_indices(term))}]", Precedence.ATOM


def _format_explicit_matrix(term: Term, format_term: TermFormatter) -> TextFragment:
    rows: Iterable[object] = term.args
    if term.data.columns > 1:
        rows = [f"[{_join(format_term, row)}]" for row in batched(term.args, term.data.columns, strict=True)]
    return f"Matrix([{_join(format_term, rows)}])", Precedence.ATOM


def _format_norm(term: Term, format_term: TermFormatter) -> TextFragment:
    name = "norm" if 1 in get_shape(term.args[0])[:2] else "entrywise_norm"
    return _format_call(format_term, name, *term.args, *["oo"] * (term.op == "max_norm"))


def _format_binder(term: Term, format_term: TermFormatter) -> TextFragment:
    variable, body, *arguments = term.args
    # The point of a function of a number is written as a number.
    arguments = [x.args[0] if x.op == "explicit_matrix" and len(x.args) == 1 else x for x in arguments]
    name, function = term.op, get_bound_function(term)
    if term.op in ("gradient", "hessian"):
        name = "grad" if function and term.op == "gradient" else term.op.capitalize()
    if function and term.op in ("gradient", "hessian", "has_gradient", "has_hessian", "bregman", "conjugate"):
        return _format_call(format_term, name, function[0], *function[1], *arguments)
    if term.op in ("gradient", "hessian", "minimizer") and (
        arguments[-1].op == "whole_space" or (arguments == [variable] and term.op != "minimizer")
    ):
        arguments.pop()
    return _format_call(format_term, name, body, variable, *arguments)


def _format_expectation(term: Term, format_term: TermFormatter) -> TextFragment:
    expectation = make_term("matrix_expect", *term.args)
    text = text_probability.format_expectation(expectation, partial(_format_unbracketed, format_term))
    return text if term.op == "matrix_expect" else "integrable" + text.removeprefix("Expect"), Precedence.ATOM


def _format_whole_space(term: Term, format_term: TermFormatter) -> TextFragment:
    return _format_call(format_term, "WholeSpace", *term.data[: 1 if term.data.columns == 1 else 2])


# An operator that is neither here nor printed like its scalar counterpart prints as a function of its own name.
RULES: dict[str, Rule] = {
    **dict.fromkeys(_FUNCTIONS, _format_function),
    **dict.fromkeys(_RELATIONS, _format_relation),
    **dict.fromkeys(_BINDERS, _format_binder),
    **dict.fromkeys(("p_norm", "max_norm"), _format_norm),
    **dict.fromkeys(("matrix_expect", "matrix_integrable"), _format_expectation),
    **dict.fromkeys(("scale", "matrix_mul"), partial(_format_product, "*")),
    **dict.fromkeys(
        ("named_norm", "dual_norm"), lambda term, format_term: _format_call(format_term, term.op, *term.args, term.data)
    ),
    "dimension": lambda term, _: (term.data, Precedence.ATOM),
    "zero_matrix": lambda term, format_term: _format_call(format_term, "ZeroMatrix", *term.data[:2]),
    "identity": lambda term, format_term: _format_call(format_term, "Identity", term.data.rows),
    "basis": lambda term, format_term: _format_call(format_term, "Basis", *term.args, term.data),
    "whole_space": _format_whole_space,
    "explicit_matrix": _format_explicit_matrix,
    "component": _format_component,
    "matrix_div": partial(_format_product, "/"),
    "transpose": lambda term, format_term: (format_term(term.args[0], Precedence.ATOM) + ".T", Precedence.ATOM),
}
