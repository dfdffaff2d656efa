"""LaTeX rules for vectors, matrices and convex functions."""

from collections.abc import Sequence
from itertools import batched, takewhile

from symvc.kernel.linear_algebra.language import get_shape, is_matrix
from symvc.kernel.terms import HALF, MINUS_ONE, Term, is_number
from symvc.printing.elements import is_outcome
from symvc.printing.latex import arithmetic, functions, probability
from symvc.printing.latex.logic import format_dimension, format_space
from symvc.printing.latex.printer import (
    LatexFragment,
    LatexPrinter,
    PrintRule,
    add_delimiters,
    make_infix_rule,
    make_template_rule,
)
from symvc.printing.linear_algebra.patterns import get_bound_function, get_component_indices
from symvc.printing.symbols import brace_script, format_symbol
from symvc.printing.written_form import Precedence, to_written_form

MATRIX_RELATIONS = {
    "matrix_eq": "=",
    "loewner_le": r"\preceq",
    "loewner_lt": r"\prec",
    "loewner_ge": r"\succeq",
    "loewner_gt": r"\succ",
}
# Each property of a function. %s stands for its constant.
FUNCTION_PROPERTIES = {
    "convex": r"\text{ is convex}",
    "strongly_convex": r"\text{ is } %s\text{-strongly convex}",
    "smooth": r"\text{ is } %s\text{-smooth}",
    "lipschitz": r"\text{ is } %s\text{-Lipschitz}",
    "has_gradient": r"\text{ is differentiable at } %s",
    "has_hessian": r"\text{ is twice differentiable at } %s",
}
_SCALAR_COUNTERPARTS = {
    "matrix_add": "add",
    "matrix_neg": "neg",
    "matrix_mul": "mul",
    "scale": "mul",
    "matrix_div": "div",
    "matrix_power": "pow",
    "matrix_sum": "sum",
}


def _make_superscript_rule(superscript: str | Term) -> PrintRule:
    def format_superscripted(printer: LatexPrinter, term: Term) -> LatexFragment:
        script = superscript if isinstance(superscript, str) else printer.format_script(to_written_form(superscript))
        return LatexFragment(f"{arithmetic.format_base(printer, term.args[0])}^{script}", Precedence.POWER)

    return format_superscripted


def _make_function_rule(name: str) -> PrintRule:
    def format_function(printer: LatexPrinter, term: Term) -> LatexFragment:
        text = printer.format_list(term.args)
        has_brackets = len(term.args) == 1 and term.args[0].op == "explicit_matrix" and term.args[0].data.rows > 1
        return LatexFragment(name + (text if has_brackets else add_delimiters(text)))

    return format_function


def _format_norm(printer: LatexPrinter, term: Term) -> LatexFragment:
    is_vector = 1 in get_shape(term.args[0])[:2]
    text = printer.format_term(term.args[0])
    if term.op in ("p_norm", "max_norm") and not is_vector:
        text = r"\operatorname{vec}" + add_delimiters(text)
    if term.args[1:]:
        subscript = printer.inline_printer.format_term(term.args[1])
    elif term.op in ("named_norm", "dual_norm"):
        subscript = format_symbol(term.data, r"\mathrm") + ",*" * (term.op == "dual_norm")
    else:
        subscript = {"norm": "2" if is_vector else "F", "max_norm": r"\infty", "operator_norm": r"\mathrm{op}"}[term.op]
    return LatexFragment(add_delimiters(text + " ", r"\lVert ", r"\rVert") + "_" + brace_script(subscript))


def _format_inner_product(printer: LatexPrinter, term: Term) -> LatexFragment:
    return LatexFragment(add_delimiters(printer.format_list(term.args) + " ", r"\langle ", r"\rangle"))


def _format_component(printer: LatexPrinter, term: Term) -> LatexFragment:
    matrix = printer.format_term(term.args[0])
    if term.args[0].op not in ("var", "matrix_apply") or {"_", "^"} & set(matrix):
        matrix = add_delimiters(matrix)
    indices = ",".join(map(printer.inline_printer.format_term, get_component_indices(term)))
    return LatexFragment(f"{matrix}_{brace_script(indices)}")


def _format_explicit_matrix(printer: LatexPrinter, term: Term) -> LatexFragment:
    if len(term.args) == 1:
        return printer.format_fragment(term.args[0])
    entries = list(map(printer.inline_printer.format_term, term.args))
    if printer.is_inline and term.data.columns == 1 < term.data.rows:
        return LatexFragment(add_delimiters(", ".join(entries)) + r"^\top", Precedence.POWER)
    rows = r" \\ ".join(" & ".join(row) for row in batched(entries, term.data.columns, strict=True))
    if printer.is_inline:
        return LatexFragment(rf"{{\left(\begin{{smallmatrix}} {rows} \end{{smallmatrix}}\right)}}")
    return LatexFragment(rf"{{\begin{{pmatrix}} {rows} \end{{pmatrix}}}}")  # the braces prevent a line break


def _format_application(printer: LatexPrinter, term: Term) -> LatexFragment:
    """Format w_t, f(x) and f_t(x): leading numbers are subscripts. Scalar and random variables keep their rule."""
    function, *arguments = term.args
    is_scalar = term.op == "apply" and not any(
        is_matrix(argument) or argument.op == "as_number" for argument in arguments
    )
    if is_scalar or any(map(is_outcome, arguments)):
        return functions.RULES["apply"](printer, term)
    if "#" in printer.format_term(function).replace(r"\#", ""):
        return functions.format_call(printer, function.name, arguments)
    subscripts = list(takewhile(lambda argument: is_number(argument) and argument.op != "as_number", arguments))
    name = _format_function_name(printer, function, subscripts)
    other_arguments = arguments[len(subscripts) :]
    return LatexFragment(name + add_delimiters(printer.format_list(other_arguments)) if other_arguments else name)


def _format_function_name(printer: LatexPrinter, function: Term, subscripts: Sequence[Term]) -> str:
    spelling = printer.notation.symbols.get(function.name) or format_symbol(function.name.removesuffix("_"))
    return functions.format_subscripted(printer, spelling, subscripts)


def _format_bound_function(printer: LatexPrinter, binder: Term) -> tuple[str, bool]:
    """Return the function that `binder` binds, and whether that is a name rather than a map in brackets."""
    function = get_bound_function(binder)
    if function and all(map(is_number, function[1])) and "#" not in printer.format_term(function[0]):
        return _format_function_name(printer, *function), True
    return add_delimiters(r" \mapsto ".join(map(printer.format_term, binder.args[:2]))), False


def _format_derivative(printer: LatexPrinter, term: Term) -> LatexFragment:
    variable, body, point = term.args
    symbol = r"\nabla" if term.op == "gradient" else r"\nabla^2"
    function, is_named = _format_bound_function(printer, term)
    if not is_named and point is variable:
        operand = printer.format_term(body, Precedence.POWER)
        return LatexFragment(f"{symbol}_{printer.format_script(variable)} {operand}", Precedence.PRODUCT, greedy=True)
    return LatexFragment(f"{symbol} {function}{add_delimiters(printer.format_term(point))}", Precedence.POWER)


def _format_property(printer: LatexPrinter, term: Term) -> LatexFragment:
    level = Precedence.QUANTIFIER if term.op.startswith("has_") else Precedence.POWER
    constants = tuple(printer.inline_printer.format_term(constant, level) for constant in term.args[2:])
    function, _ = _format_bound_function(printer, term)
    return LatexFragment(f"{function} {FUNCTION_PROPERTIES[term.op] % constants}", Precedence.RELATION)


def _format_subgradient(printer: LatexPrinter, term: Term) -> LatexFragment:
    (function, _), point, vector = _format_bound_function(printer, term), *map(printer.format_term, term.args[2:])
    return LatexFragment(rf"{vector} \in \partial {function}{add_delimiters(point)}", Precedence.RELATION)


def _format_minimizer(printer: LatexPrinter, term: Term) -> LatexFragment:
    variable, body, point, domain = term.args
    limits = rf"{printer.format_term(variable)} \in {printer.inline_printer.format_term(domain)}"
    minimizers = rf"\operatorname{{argmin}}_{{{limits}}} {printer.format_term(body, Precedence.QUOTIENT)}"
    return LatexFragment(rf"{printer.format_term(point)} \in {minimizers}", Precedence.RELATION)


def _format_bregman_divergence(printer: LatexPrinter, term: Term) -> LatexFragment:
    function, _ = _format_bound_function(printer, term)
    return LatexFragment(f"D_{brace_script(function)}{add_delimiters(printer.format_list(term.args[2:]))}")


def _format_conjugate(printer: LatexPrinter, term: Term) -> LatexFragment:
    function, is_named = _format_bound_function(printer, term)
    function = f"({function})" if is_named and "^" in function else function
    return LatexFragment(f"{function}^*{add_delimiters(printer.format_term(term.args[2]))}")


def _format_subscripted_call(printer: LatexPrinter, symbol: str, subscript: Term, argument: Term) -> LatexFragment:
    return LatexFragment(f"{symbol}_{printer.format_script(subscript)}{add_delimiters(printer.format_term(argument))}")


def _format_integrability(printer: LatexPrinter, term: Term) -> LatexFragment:
    expectation = printer.format_term(term.make("matrix_expect", *term.args))
    return LatexFragment(expectation + r" \text{ exists}", Precedence.RELATION)


RULES: dict[str, PrintRule] = {
    **{op: arithmetic.RULES[scalar_op] for op, scalar_op in _SCALAR_COUNTERPARTS.items()},
    **{op: make_infix_rule(f" {sign} ", Precedence.RELATION, Precedence.SUM) for op, sign in MATRIX_RELATIONS.items()},
    **dict.fromkeys(FUNCTION_PROPERTIES, _format_property),
    **dict.fromkeys(
        ("norm", "p_norm", "max_norm", "operator_norm", "weighted_norm", "named_norm", "dual_norm"), _format_norm
    ),
    **dict.fromkeys(("apply", "matrix_apply"), _format_application),
    **dict.fromkeys(("gradient", "hessian"), _format_derivative),
    "dimension": lambda printer, term: LatexFragment(format_dimension(printer, term.data)),
    "zero_matrix": make_template_rule("0"),
    "identity": lambda printer, term: LatexFragment("I_" + brace_script(format_dimension(printer, term.data.rows))),
    "basis": lambda printer, term: LatexFragment(r"\mathbf{e}_" + printer.format_script(term.args[0])),
    "explicit_matrix": _format_explicit_matrix,
    "component": _format_component,
    "as_number": lambda printer, term: printer.format_fragment(term.args[0]),
    "transpose": _make_superscript_rule(r"\top"),
    "inverse": _make_superscript_rule(MINUS_ONE),
    "matrix_sqrt": _make_superscript_rule(HALF),
    "inner": _format_inner_product,
    "trace": _make_function_rule(r"\operatorname{tr}"),
    "det": _make_function_rule(r"\det"),
    "max_eigenvalue": _make_function_rule(r"\lambda_{\max}"),
    "min_eigenvalue": _make_function_rule(r"\lambda_{\min}"),
    "eigenvalue": lambda printer, term: _format_subscripted_call(printer, r"\lambda", *term.args[::-1]),
    "matrix_expect": probability.RULES["expect"],
    "matrix_integrable": _format_integrability,
    "whole_space": lambda printer, term: LatexFragment(format_space(printer, term.data)),
    "ball": _make_function_rule(r"\mathcal{B}"),
    "projection": lambda printer, term: _format_subscripted_call(printer, r"\Pi", *term.args),
    "contains": lambda printer, term: LatexFragment(
        r" \in ".join(map(printer.format_term, term.args[::-1])), Precedence.RELATION
    ),
    "psd": make_template_rule(r"%s \succeq 0", Precedence.RELATION),
    "pd": make_template_rule(r"%s \succ 0", Precedence.RELATION),
    "symmetric": make_template_rule(r"%s \text{ is symmetric}", Precedence.RELATION),
    "orthogonal": make_template_rule(r"%s \text{ is orthogonal}", Precedence.RELATION),
    "subgradient": _format_subgradient,
    "minimizer": _format_minimizer,
    "bregman": _format_bregman_divergence,
    "conjugate": _format_conjugate,
    # Display only: a name with its value, and a real function with its domain.
    "assigned": make_template_rule("%s = %s", Precedence.RELATION),
    "mapping": make_template_rule(r"%s \colon %s \to \mathbb{R}", Precedence.RELATION),
}
