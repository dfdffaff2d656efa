"""Convert core terms of linear algebra back to inner products, norms, entries and the Loewner order.

Each rewrite gets a term and a function that converts a subterm. It returns None to keep the term's shape.
"""

from collections.abc import Callable

from symvc.kernel.linear_algebra.language import get_shape, multiply_matrices
from symvc.kernel.linear_algebra.operators import LOCAL_BINDERS
from symvc.kernel.terms import MINUS_ONE, ONE, TWO, Term, make_term, substitute

type SubtermConverter = Callable[[Term], Term]


def _get_norm_argument(term: Term) -> Term | None:
    """Return x if `term` is the core form of the squared norm of a vector x."""
    factors = term.args[0].args if term.op == "trace" and term.args[0].op == "matrix_mul" else ()
    is_square = len(factors) == 2 and factors[0].op == "transpose" and factors[0].args[0] is factors[1]
    return factors[1] if is_square and get_shape(factors[1]).columns == 1 else None


def _rewrite_trace(term: Term, convert: SubtermConverter) -> Term | None:
    (product,) = term.args
    if get_shape(product).rows != 1:
        return None
    if (vector := _get_norm_argument(term)) is not None:
        return make_term("pow", make_term("norm", convert(vector)), TWO)
    if product.op == "matrix_mul" and len(product.args) > 1 and product.args[0].op == "transpose":
        left, rest = product.args[0].args[0], product.args[1:]
        if left.op == "basis" and len(rest) == 1:
            return make_term("component", convert(rest[0]), convert(left.args[0]), ONE)
        if left.op == "basis" and rest[-1].op == "basis":
            return make_term("component", *map(convert, (multiply_matrices(*rest[:-1]), *left.args, *rest[-1].args)))
        if len(rest) == 1:
            return make_term("inner", convert(left), convert(rest[0]))
    return make_term("as_number", convert(product))


def _rewrite_scaling(term: Term, convert: SubtermConverter) -> Term | None:
    coefficient, matrix = convert(term.args[0]), convert(term.args[1])
    if coefficient is term.args[0]:
        return None
    is_negative = coefficient.op == "neg"
    magnitude = coefficient.args[0] if is_negative else coefficient
    if magnitude.op == "div" and magnitude.args[0] is ONE:
        matrix = make_term("matrix_div", matrix, magnitude.args[1])
    elif magnitude is not ONE:
        matrix = make_term("scale", magnitude, matrix)
    return make_term("matrix_neg", matrix) if is_negative else matrix


def _rewrite_sum(term: Term, convert: SubtermConverter) -> Term | None:
    """Move the first summand without a negative coefficient to the front: `x - g`, not `-g + x`."""
    parts = list(map(convert, term.args))
    if term.args[0].op != "scale" or parts[0].op != "matrix_neg":
        return None
    lead_index = next((index for index, part in enumerate(parts) if part.op != "matrix_neg"), 0)
    return make_term("matrix_add", parts.pop(lead_index), *parts)


def _rewrite_definiteness(term: Term, convert: SubtermConverter) -> Term | None:
    summands = term.args[0].args if term.args[0].op == "matrix_add" else ()
    if len(summands) != 2 or summands[1].op != "scale" or summands[1].args[0] is not MINUS_ONE:
        return None
    op = "loewner_le" if term.op == "psd" else "loewner_lt"
    return make_term(op, convert(summands[1].args[1]), convert(summands[0]))


def _rewrite_local_binder(term: Term, convert: SubtermConverter) -> Term | None:
    """Undo the renaming of x in the gradient with respect to x at the point x."""
    variable, body, point = term.args
    if point.op != "var" or variable.name != point.name + "'" or point in body.free:
        return None
    return make_term(term.op, point, convert(substitute(body, {variable: point})), point)


MATRIX_REWRITES: dict[str, Callable[[Term, SubtermConverter], Term | None]] = {
    **dict.fromkeys(LOCAL_BINDERS, _rewrite_local_binder),
    "trace": _rewrite_trace,
    "matrix_add": _rewrite_sum,
    "scale": _rewrite_scaling,
    "psd": _rewrite_definiteness,
    "pd": _rewrite_definiteness,
}
