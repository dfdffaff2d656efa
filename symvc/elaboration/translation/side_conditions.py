"""Generate candidate side conditions: ranges that an author may have intended and omitted."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, permutations

from symvc.documents.formulas.spelling import Spelling
from symvc.elaboration.translation.conventions import BoundedVariables
from symvc.elaboration.translation.obligations import Interpretation, SideConditionForms
from symvc.kernel.problem import Problem
from symvc.kernel.terms import (
    FUNCTION,
    INTEGER,
    ONE,
    REAL,
    ZERO,
    Term,
    eq,
    get_free_variables,
    iter_subterms,
    make_number,
    make_or,
    make_term,
    make_variable,
)
from symvc.kernel.trees import Tree
from symvc.syntax.surface import Node

SMALL_LIMITS, LARGE_LIMITS = (
    (make_number(1, 10), make_number(1, 2), ONE),
    (make_number(10), make_number(3), make_number(2), ONE),
)
MAX_UNRANGED = 6  # with more, an inequality is not refuted
PIECEWISE_OPS = frozenset({"abs", "max", "min", "floor", "ceiling", "indicator", "piecewise", "integral", "lim"})


def list_unranged_variables(problem: Problem, stated: BoundedVariables[Term], reals: set[str]) -> list[Term]:
    """Return the variables and sequences of the claim to which the text gives no lower bound and no sign."""
    ranged = {v.name for v in stated.below | stated.negative if v.op == "var"} | reals
    sorts = (REAL,) if "element" in problem.claim.ops else (REAL, INTEGER, FUNCTION)
    candidates = (v for v in problem.variables if v in problem.claim.free and v.sort in sorts)
    return [v for v in candidates if v.name.rstrip("_") not in ranged]


def make_bound_hypothesis(variable: Term, claim: Term, op: str, limit: Term) -> Term:
    """Return the relation `op` between `variable` and `limit`; for a sequence, between every element and `limit`."""
    if variable.sort != FUNCTION:
        return make_term(op, variable, limit)
    call = next(part for part in iter_subterms(claim) if part.op == "apply" and part.args[0] is variable)
    indices = [make_variable("i" + "'" * position, INTEGER) for position in range(len(call.args) - 1)]
    formula = make_term(op, make_term("apply", variable, *indices), limit)
    for index in indices:
        formula = make_term("forall", index, formula)
    return formula


def is_analytic_identity(claim: Tree) -> bool:
    """Return whether `claim` is an equation of analytic functions, which fails almost everywhere if it fails at all."""
    if claim.op != "eq" or not claim.ops.isdisjoint(PIECEWISE_OPS) or any(op.startswith("tex.") for op in claim.ops):
        return False
    # The root of a square is an absolute value.
    roots = (
        part for part in iter_subterms(claim) if part.op == "sqrt" or (part.op == "pow" and part.args[1].op == "div")
    )
    return not any(root.args[0].op == "pow" and root.args[0].args[1].op == "num" for root in roots)


def iter_candidate_side_conditions(
    claim: Term,
    unranged_variables: Sequence[Term],
    stated: BoundedVariables[Term],
    exact: set[str],
    real_names: set[str],
) -> Iterator[SideConditionForms]:
    """Yield the side conditions under which `claim` may be intended.

    The stated ranges of the `exact` variables are taken literally, and `real_names` are not integers.
    """
    labels = [v for v in unranged_variables if v.sort == REAL and Spelling.LABEL.matches(v.name)]
    for group in dict.fromkeys(filter(None, (*((v,) for v in labels), tuple(labels)))):
        yield from ((tuple(make_or(eq(v, low), eq(v, ONE)) for v in group),) for low in (ZERO, -ONE))
    reals = sorted((v for v in claim.free if v.sort == REAL and v.name not in real_names), key=lambda v: v.name)
    if integer_conditions := tuple(
        make_term("integer", v)
        for v in reals
        if Spelling.INTEGER.matches(v.name) and not (v in stated.above and v in stated.fractional)
    ):
        yield (integer_conditions,)
    if is_analytic_identity(claim):
        return
    yield from (
        ((v <= ONE,),)
        for v in reals
        if Spelling.TOLERANCE.matches(v.name) and v not in stated.above and v.name not in exact
    )
    for variable in unranged_variables:
        yield tuple((make_bound_hypothesis(variable, claim, "ge", limit),) for limit in LARGE_LIMITS)
        if variable.sort != INTEGER:
            yield tuple((make_bound_hypothesis(variable, claim, "le", limit),) for limit in SMALL_LIMITS)
    numbers = [v for v in unranged_variables if v.sort != FUNCTION]
    for one, other in combinations(numbers, 2):
        yield from (((one <= other,),), ((other <= one,),))
    if len(numbers) > 1:
        yield (tuple(v >= LARGE_LIMITS[0] if v.sort == INTEGER else v <= SMALL_LIMITS[0] for v in numbers),)
        yield tuple(tuple(v >= limit for v in numbers) for limit in LARGE_LIMITS[1:])


def order_parameters(interpretation: Interpretation, groups: Iterable[frozenset[Node]]) -> Interpretation:
    """Require each counterexample to survive either order of two parameters of the hypotheses on arrays.

    `groups` are the symbols of those hypotheses, which may imply an order: if f is mu-strongly convex and L-smooth,
    then mu <= L. Two parameters that a hypothesis compares have their order already.
    """
    names = {symbol.name for group in groups for symbol in group}
    queries = []
    for query in interpretation.refutation_queries:
        problem = query.obligation.problem
        parameters = [v for v in get_free_variables(problem.claim) if v.name in names and v.sort in (REAL, INTEGER)]
        compared = {frozenset(given.args) for given in problem.given if given.op in ("le", "lt", "ge", "gt")}
        pairs = (pair for pair in permutations(parameters, 2) if frozenset(pair) not in compared)
        orders = (((low <= high,),) for low, high in pairs)
        queries.append(replace(query, side_conditions=(*query.side_conditions, *orders)))
    return replace(interpretation, refutation_queries=tuple(queries))
