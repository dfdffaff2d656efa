"""LaTeX rules for relations, connectives and quantifiers."""

from symvc.kernel.sorts import CONVEX_SET, Dimension, MatrixSort
from symvc.kernel.terms import INFINITY, INTEGER, Term, make_term
from symvc.printing.elements import get_element_domain, get_element_kind, is_event, is_outcome
from symvc.printing.latex.printer import LatexFragment, LatexPrinter, PrintRule, make_infix_rule, make_template_rule
from symvc.printing.symbols import brace_script
from symvc.printing.written_form import Precedence, format_chain, format_conjunction, orient_chains

RELATIONS = {"lt": "<", "le": r"\le", "gt": ">", "ge": r"\ge", "eq": "=", "ne": r"\ne"}
ALWAYS = r" \text{ always}"


def _format_greater(printer: LatexPrinter, term: Term) -> LatexFragment:
    if is_event(term):
        return printer.format_fragment(term.args[0])
    return LatexFragment(format_chain([term], RELATIONS, printer.format_term), Precedence.RELATION)


def _format_conjunction(printer: LatexPrinter, term: Term) -> LatexFragment:
    formulas = orient_chains(term.args)
    return LatexFragment(*format_conjunction(formulas, r" \text{ and } ", RELATIONS, printer.format_term))


def _format_range_quantifier(printer: LatexPrinter, term: Term) -> LatexFragment:
    index, body, lo, hi = term.args
    name, start = printer.format_term(index), printer.format_term(lo)
    values = rf"{name} \ge {start}" if hi is INFINITY else rf"{name} = {start}, \dots, {printer.format_term(hi)}"
    if body.op == "throughout":
        return LatexFragment(rf"{printer.format_term(body)} \text{{ and }} {values}", Precedence.QUANTIFIER)
    words = "for all" if hi is INFINITY else "for"
    claim = printer.format_term(body, Precedence.IMPLICATION)
    return LatexFragment(rf"{claim} \text{{ {words} }} {values}", Precedence.QUANTIFIER)


def format_dimension(printer: LatexPrinter, dimension: Dimension) -> str:
    return printer.notation.format_name(dimension) if isinstance(dimension, str) else str(dimension)


def format_space(printer: LatexPrinter, shape: MatrixSort) -> str:
    """Format the set of all matrices of `shape`."""
    sizes = (format_dimension(printer, size) for size in shape[: 1 if shape.columns == 1 else 2])
    return r"\mathbb{R}^" + brace_script(r" \times ".join(sizes))


def format_declaration(printer: LatexPrinter, variable: Term) -> str:
    """Format `variable` with its domain."""
    if get_element_kind(variable) == "class":
        return rf"{printer.format_term(variable)} \in {printer.format_term(get_element_domain(variable))}"
    name = printer.format_term(variable)
    if isinstance(variable.sort, MatrixSort):
        relation = r"\subseteq" if variable.sort.kind == CONVEX_SET else r"\in"
        return f"{name} {relation} {format_space(printer, variable.sort)}"
    return rf"{name} \in \mathbb{{Z}}" if variable.sort == INTEGER else name


def _format_quantifier(printer: LatexPrinter, term: Term) -> LatexFragment:
    variable, body = term.args
    if term.op == "forall" and is_outcome(variable):
        return LatexFragment(printer.format_term(body).removesuffix(ALWAYS) + ALWAYS, Precedence.QUANTIFIER)
    declaration = format_declaration(printer, variable)
    return LatexFragment(rf"\{term.op} {declaration} : {printer.format_term(body)}", Precedence.QUANTIFIER)


def _format_trailing_quantifier(printer: LatexPrinter, term: Term) -> LatexFragment:
    body, *variables = term.args
    names = ", ".join(format_declaration(printer, variable) for variable in variables)
    return LatexFragment(rf"{printer.format_term(body)} \text{{ for all }} {names}", Precedence.QUANTIFIER)


def _format_convergence(printer: LatexPrinter, term: Term) -> LatexFragment:
    series = printer.format_term(make_term("sum", *term.args, INFINITY))
    return LatexFragment(series + r" \text{ converges}", Precedence.RELATION)


RULES: dict[str, PrintRule] = {
    **{op: make_infix_rule(f" {sign} ", Precedence.RELATION, Precedence.SUM) for op, sign in RELATIONS.items()},
    "gt": _format_greater,
    "true": make_template_rule(r"\text{true}"),
    "false": make_template_rule(r"\text{false}"),
    "integer": make_template_rule(r"%s \in \mathbb{Z}", Precedence.RELATION),
    "converges": _format_convergence,
    "every": _format_range_quantifier,
    "forall": _format_quantifier,
    "exists": _format_quantifier,
    "not": make_template_rule(r"\neg %s", Precedence.NOT, Precedence.ATOM),
    "and": _format_conjunction,
    "or": make_infix_rule(r" \text{ or } ", Precedence.OR, Precedence.NOT),
    "implies": make_infix_rule(r" \implies ", Precedence.IMPLICATION, Precedence.OR),
    "iff": make_infix_rule(r" \iff ", Precedence.IMPLICATION, Precedence.OR),
    # Display-only operators for hypotheses: they are never proved or parsed.
    "throughout": _format_trailing_quantifier,
    "member": lambda printer, term: LatexFragment(format_declaration(printer, term.args[0]), Precedence.RELATION),
    "interval": make_template_rule("[%s, %s]"),
    "set": lambda printer, term: LatexFragment(rf"\{{{printer.format_list(term.args)}\}}"),
    "listed": make_template_rule(r"%s, \dots, %s"),
    "tuple": make_template_rule("%s = (%s)", Precedence.RELATION),
}
