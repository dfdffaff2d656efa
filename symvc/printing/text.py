"""Print terms in SymPy's syntax, which `symvc.syntax.text` parses back with the same meaning."""

from collections.abc import Callable

from symvc.kernel.linear_algebra.language import LINEAR_ALGEBRA_OPS
from symvc.kernel.terms import Term
from symvc.printing import text_calculus, text_probability
from symvc.printing.elements import is_event, is_outcome
from symvc.printing.written_form import Precedence, format_chain, format_conjunction, format_sum, to_written_form
lazy from symvc.printing.linear_algebra import text as text_linear_algebra
lazy from symvc.printing.linear_algebra.patterns import has_matrix_argument

TextFragment = tuple[str, Precedence]

CONSTANTS = {"e": "E", "pi": "pi", "oo": "oo", "true": "True", "false": "False"}
RELATIONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}
# An operator that is in no table prints as a function of its own name.
FUNCTIONS = {"abs": "Abs", "max": "Max", "min": "Min", "logbase": "log", "indicator": "Indicator"}
BINDERS = {"sum": "Sum", "product": "Product", "every": "ForAll", "matrix_sum": "Sum"}


def to_text(term: Term) -> str:
    return _format_term(to_written_form(term))


def _format_fragment(term: Term) -> TextFragment:
    if is_event(term):
        return _format_fragment(term.args[0])
    if term.op in PRINTERS:
        return PRINTERS[term.op](term)
    if term.op in LINEAR_ALGEBRA_OPS and term.op in text_linear_algebra.RULES:
        return text_linear_algebra.RULES[term.op](term, _format_term)
    if term.op in text_calculus.RULES:
        rule, precedence = text_calculus.RULES[term.op]
        return rule(term, _format_term), precedence
    if term.op in text_probability.RULES:
        return text_probability.RULES[term.op](term, _format_term), Precedence.ATOM
    return _format_call(FUNCTIONS.get(term.op, term.op), *term.args)


def _format_term(term: Term, min_precedence: Precedence = Precedence.QUANTIFIER) -> str:
    text, level = _format_fragment(term)
    return text if level >= min_precedence else f"({text})"


def _format_list(*terms: Term) -> str:
    return ", ".join(map(_format_term, terms))


def _format_call(name: str, *arguments: Term) -> TextFragment:
    return f"{name}({_format_list(*arguments)})", Precedence.ATOM


def _format_product(term: Term) -> TextFragment:
    first, *rest = term.args
    lead = _format_term(first, Precedence.SIGNED)
    text = ("*" if term.op == "mul" else "/").join([lead, *(_format_term(part, Precedence.POWER) for part in rest)])
    return text, Precedence.SIGNED if lead.startswith("-") else Precedence.PRODUCT


def _make_infix_rule(sign: str, level: Precedence, operand_precedence: Precedence) -> Callable[[Term], TextFragment]:
    return lambda term: (sign.join(_format_term(part, operand_precedence) for part in term.args), level)


def _format_binder(term: Term) -> TextFragment:
    index, body, *limits = term.args
    return f"{BINDERS[term.op]}({_format_term(body)}, ({_format_list(index, *limits)}))", Precedence.ATOM


def _format_application(term: Term) -> TextFragment:
    if "element" in term.ops or has_matrix_argument(term):
        return text_probability.format_application(term, _format_term), Precedence.ATOM
    return f"{term.args[0].name.removesuffix('_')}[{_format_list(*term.args[1:])}]", Precedence.ATOM


def _format_universal(term: Term) -> TextFragment:
    variable, body = term.args
    if is_outcome(variable):
        return f"always {_format_term(body).removeprefix('always ')}", Precedence.QUANTIFIER
    return _format_call("Every", variable, body)


def _format_convergence(term: Term) -> TextFragment:
    index, body, lo = term.args
    return f"Sum({_format_term(body)}, ({_format_list(index, lo)}, oo)) converges", Precedence.RELATION


PRINTERS: dict[str, Callable[[Term], TextFragment]] = {
    **dict.fromkeys(CONSTANTS, lambda term: (CONSTANTS[term.op], Precedence.ATOM)),
    **dict.fromkeys(RELATIONS, lambda term: (format_chain([term], RELATIONS, _format_term), Precedence.RELATION)),
    **dict.fromkeys(BINDERS, _format_binder),
    "num": lambda term: (str(term.data), Precedence.ATOM),
    "decimal": lambda term: (term.data, Precedence.ATOM),
    "var": lambda term: (term.name, Precedence.ATOM),
    "add": lambda term: (format_sum(term, _format_term), Precedence.SUM),
    "neg": lambda term: ("-" + _format_term(term.args[0], Precedence.QUOTIENT), Precedence.SIGNED),
    "mul": _format_product,
    "div": _format_product,
    "pow": _make_infix_rule("**", Precedence.POWER, Precedence.ATOM),
    "lambertw": lambda term: (f"LambertW({_format_term(term.args[0])}{', -1' if term.data else ''})", Precedence.ATOM),
    "apply": _format_application,
    "matrix_apply": _format_application,
    "matrix_add": lambda term: PRINTERS["add"](term),
    "matrix_neg": lambda term: PRINTERS["neg"](term),
    "matrix_power": lambda term: PRINTERS["pow"](term),
    "as_number": lambda term: _format_fragment(term.args[0]),
    "call": lambda term: _format_call(term.data.name, *term.args) if term.args else (term.data.name, Precedence.ATOM),
    "integer": lambda term: ("floor({0}) == {0}".format(_format_term(term.args[0])), Precedence.RELATION),
    "converges": _format_convergence,
    "forall": _format_universal,
    "not": lambda term: ("not " + _format_term(term.args[0], Precedence.ATOM), Precedence.NOT),
    "and": lambda term: format_conjunction(term.args, " and ", RELATIONS, _format_term),
    "or": _make_infix_rule(" or ", Precedence.OR, Precedence.NOT),
    "implies": _make_infix_rule(" ==> ", Precedence.IMPLICATION, Precedence.OR),
    "iff": _make_infix_rule(" <==> ", Precedence.IMPLICATION, Precedence.OR),
}
