"""The gradient and the Hessian of an expression, by the chain rule for directional derivatives."""

from symvc.kernel.calculus import differentiate_term, get_regularity_condition
from symvc.kernel.linear_algebra.language import (
    add_matrices,
    get_shape,
    is_matrix,
    make_inner_product,
    make_trace,
    make_zero,
    multiply_matrices,
    scale,
    transpose,
)
from symvc.kernel.signature import OPERATORS
from symvc.kernel.sums import quantify_over_range
from symvc.kernel.terms import (
    INFINITY,
    REAL,
    ZERO,
    Term,
    add,
    eq,
    make_and,
    make_fresh_variable,
    make_implies,
    make_term,
    ne,
    rename_bound_variable,
    substitute,
)
from symvc.kernel.theorem import RuleError, Theorem, make_integer_condition, make_theorem, require


def derive_directional_derivative(derivative: Term, *directions: Term) -> Theorem:
    """Derive that a gradient exists, and its value in one direction; or a Hessian, and its value in two."""
    require(
        (derivative.op, len(directions)) in (("gradient", 1), ("hessian", 2)),
        t"expected a gradient and one direction, or a Hessian and two, got {derivative} and {directions}",
    )
    variable, value, point = rename_bound_variable(derivative, *directions).args
    conditions: list[Term] = []
    for direction in directions:
        require(direction.sort == variable.sort, t"direction {direction} does not have the shape of {variable}")
        value = _differentiate(value, variable, direction, conditions)
    existence = make_term(f"has_{derivative.op}", *derivative.args)
    product = make_trace(transpose(directions[0]), derivative, *directions[1:])
    conclusion = make_and(existence, eq(product, substitute(value, {variable: point})))
    return make_theorem("chain rule", make_implies(substitute(make_and(*conditions), {variable: point}), conclusion))


def _differentiate(term: Term, x: Term, direction: Term, conditions: list[Term]) -> Term:
    """Return the derivative of `term` at `x` in `direction`, and add to `conditions` what makes it a Frechet one."""
    if x not in term.free:
        return make_zero(get_shape(term)) if is_matrix(term) else ZERO
    if term is x:
        return direction
    if term.op in ("sum", "matrix_sum"):
        renamed = rename_bound_variable(term, direction)
        index, body, lo, hi = renamed.args
        require(hi is not INFINITY and x not in lo.free | hi.free, t"the range of {term} must be finite and constant")
        body_conditions: list[Term] = []
        summand = _differentiate(body, x, direction, body_conditions)
        conditions += [make_integer_condition(lo, hi), quantify_over_range(renamed, make_and(*body_conditions))]
        return make_term(term.op, index, summand, lo, hi)
    positions = [position for position, arg in enumerate(term.args) if x in arg.free]

    def replace_argument(position: int, argument: Term) -> Term:
        return make_term(term.op, *term.args[:position], argument, *term.args[position + 1 :], data=term.data)

    def differentiate_argument(position: int) -> Term:
        return _differentiate(term.args[position], x, direction, conditions)

    add_terms = add_matrices if is_matrix(term) else add
    if term.op in ("add", "matrix_add"):
        return add_terms(*map(differentiate_argument, positions))
    if term.op in ("mul", "matrix_mul", "scale", "transpose", "trace"):
        return add_terms(*(replace_argument(position, differentiate_argument(position)) for position in positions))
    require(len(positions) == 1, t"cannot differentiate {term}, in which several arguments depend on {x}")
    argument = term.args[positions[0]]
    if term.op in ("inverse", "det"):
        conditions.append(ne(0, make_term("det", argument)))
        quotient = make_term("inverse", argument), differentiate_argument(0)
        return term * make_trace(*quotient) if term.op == "det" else scale(-1, multiply_matrices(*quotient, term))
    if term.op == "gradient" and positions == [2] and x not in term.args[1].free - {term.args[0]}:
        conditions.append(make_term("has_hessian", *term.args))
        return multiply_matrices(make_term("hessian", *term.args), differentiate_argument(2))
    parameter = make_fresh_variable(x, [term], argument.sort if is_matrix(argument) else REAL)
    if term.op == "apply" and is_matrix(argument):
        function = parameter, replace_argument(positions[0], parameter), argument
        conditions.append(make_term("has_gradient", *function))
        return make_inner_product(differentiate_argument(positions[0]), make_term("gradient", *function))
    if term.op == "pow" or OPERATORS[term.op].derivative:
        outer = replace_argument(positions[0], parameter)
        conditions.append(substitute(get_regularity_condition(outer, parameter, smooth=True), {parameter: argument}))
        slope = substitute(differentiate_term(outer, parameter), {parameter: argument})
        return slope * differentiate_argument(positions[0])
    raise RuleError(t"cannot differentiate the operator {term.op!r} in {term}")
