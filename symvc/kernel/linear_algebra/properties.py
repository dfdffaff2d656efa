"""The properties of a function, as quantified inequalities between its values.

Convexity is stated at midpoints, which suffices for a measurable function. A function has an L-Lipschitz gradient
exactly when adding or subtracting L/2 times the squared norm makes it convex or concave, respectively.
"""

from functools import lru_cache

from symvc.kernel.linear_algebra.language import add_matrices, make_inner_product, subtract_matrices
from symvc.kernel.terms import Term, make_and, make_forall, make_fresh_variable, make_implies, make_term, substitute

PROPERTIES = frozenset({"convex", "smooth", "lipschitz", "subgradient", "minimizer"})
GLOBAL_PROPERTIES = frozenset({"convex", "smooth", "lipschitz"})


@lru_cache(maxsize=128)
def unfold_property(formula: Term) -> Term:
    """Return a formula that is equivalent to `formula`, whose operator is one of PROPERTIES."""
    variable, body, *args = formula.args
    x = make_fresh_variable(variable, [formula])
    step = make_fresh_variable(variable, [formula, x])

    def apply_body(point: Term) -> Term:
        return substitute(body, {variable: point})

    if formula.op == "subgradient":
        point, slope = args
        return make_forall(
            x, apply_body(point) + make_inner_product(slope, subtract_matrices(x, point)) <= apply_body(x)
        )
    if formula.op == "minimizer":
        point, convex_set = args
        is_least = make_implies(make_term("contains", convex_set, x), apply_body(point) <= apply_body(x))
        return make_and(make_term("contains", convex_set, point), make_forall(x, is_least))
    increase = apply_body(add_matrices(x, step)) - apply_body(x)
    curvature = increase + apply_body(subtract_matrices(x, step)) - apply_body(x)
    if formula.op == "convex":
        return make_forall(x, make_forall(step, 0 <= curvature))
    constant, squared_length = args[0], make_inner_product(step, step)
    if formula.op == "smooth":
        bound = make_and(curvature <= constant * squared_length, -curvature <= constant * squared_length)
    else:
        bound = increase**2 <= constant**2 * squared_length
    return make_and(0 <= constant, make_forall(x, make_forall(step, bound)))


@lru_cache(maxsize=128)
def make_gradient_criterion(formula: Term) -> Term:
    """Return a formula about gradients that implies `formula`, which is a "convex", "smooth" or "lipschitz"."""
    variable, body, *constants = formula.args
    x = make_fresh_variable(variable, [formula])
    y = make_fresh_variable(variable, [formula, x])
    gradient, other_gradient = (make_term("gradient", variable, body, point) for point in (x, y))
    change, step = subtract_matrices(gradient, other_gradient), subtract_matrices(x, y)
    if formula.op == "convex":
        bound = 0 <= make_inner_product(change, step)
    elif formula.op == "smooth":
        bound = make_inner_product(change, change) <= constants[0] ** 2 * make_inner_product(step, step)
    else:
        bound = make_inner_product(gradient, gradient) <= constants[0] ** 2
    criterion = make_and(make_term("has_gradient", variable, body, x), make_forall(y, bound))
    return make_and(*(0 <= constant for constant in constants), make_forall(x, criterion))
