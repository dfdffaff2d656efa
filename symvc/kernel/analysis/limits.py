"""The rules for limits and derivatives that read the operator table or take formulas. The others are in the library."""

from collections.abc import Mapping

from symvc.kernel.analysis.language import make_local
from symvc.kernel.calculus import differentiate_term, get_regularity_condition
from symvc.kernel.terms import (
    REAL,
    TRUE,
    ZERO,
    Term,
    eq,
    get_conjuncts,
    get_relation_difference,
    is_number,
    make_and,
    make_fresh_variable,
    make_implies,
    make_term,
    ne,
    substitute,
)
from symvc.kernel.theorem import Theorem, make_theorem, require


def apply_locally(goal: Term, theorem: Theorem, *premises: Theorem) -> Theorem:
    """Derive `goal`, which states that the conclusion of `theorem` holds eventually, or near a point.

    Each of `premises` states the same of another formula, which `theorem` may have as a hypothesis.
    """
    require(goal.op in ("eventually", "near"), t"expected 'eventually' or 'near', got {goal}")
    variable, formula, *point = goal.args
    require(formula is theorem.conclusion, t"theorem {theorem} does not conclude {formula}")
    remaining = theorem.hypotheses
    for premise in premises:
        fact = premise.conclusion
        is_same_filter = fact.op == goal.op and fact is make_term(goal.op, variable, fact.args[1], *point)
        require(is_same_filter, t"premise {fact} and goal {goal} differ in quantifier, variable or point")
        remaining = remaining - {fact.args[1], *get_conjuncts(fact.args[1])}
    require(all(variable not in h.free for h in remaining), t"{variable} is free in a hypothesis of {theorem}")
    hypotheses = remaining.union(*(premise.hypotheses for premise in premises))
    return make_theorem("locally", goal, [theorem, *premises], hypotheses)


def derive_open_condition(x: Term, relation: Term, point: Term) -> Theorem:
    """Derive that a strict `relation` between continuous functions of `x` holds near `point` if it holds there."""
    require(relation.op in ("lt", "ne"), t"expected a strict inequality or a disequality, got {relation}")
    continuity = get_regularity_condition(get_relation_difference(relation), x, smooth=False)
    condition = substitute(make_and(continuity, relation), {x: point})
    return make_theorem("continuity", make_implies(condition, make_term("near", x, relation, point)))


def derive_continuous_limit(t: Term, term: Term, limits: Mapping[Term, Term]) -> Theorem:
    """Derive the limit of `term` in `t` by continuity. `limits` maps its arguments that depend on `t` to theirs."""
    require(term.op not in term.binders and t in term.free and bool(term.args), t"expected a function of {t}: {term}")
    variables: dict[Term, Term] = {}
    for argument in dict.fromkeys(arg for arg in term.args if t in arg.free):
        require(argument in limits and is_number(limits[argument]), t"argument {argument} has no finite limit")
        variables[argument] = make_fresh_variable(t, [term, *variables.values()], REAL)
    require(term.op != "apply" or len(variables) == 1, t"unnamed function in {term} has several varying arguments")
    function = make_term(term.op, *(variables.get(arg, arg) for arg in term.args), data=term.data)
    values = {variable: limits[argument] for argument, variable in variables.items()}
    continuity = make_and(*(get_regularity_condition(function, variable, smooth=False) for variable in values))
    convergence = (make_term("tends", t, argument, limits[argument]) for argument in variables)
    conclusion = make_term("tends", t, term, substitute(function, values))
    return make_theorem("continuity", make_implies(make_and(*convergence, substitute(continuity, values)), conclusion))


def derive_lhopital(t: Term, numerator: Term, denominator: Term, value: Term) -> Theorem:
    """Derive that a quotient of functions that tend to 0 tends to `value` if the quotient of their derivatives does."""
    slopes = [differentiate_term(part, t) for part in (numerator, denominator)]
    regularity = (get_regularity_condition(part, t, smooth=True) for part in (numerator, denominator))
    condition = make_and(
        make_term("tends", t, numerator, ZERO),
        make_term("tends", t, denominator, ZERO),
        make_term("eventually", t, make_and(*regularity, ne(0, slopes[1]))),
        make_term("tends", t, slopes[0] / slopes[1], value),
    )
    conclusion = make_term("tends", t, numerator / denominator, value)
    return make_theorem("L'Hôpital's rule", make_implies(condition, conclusion))


def derive_derivative(derivative: Term, function: Term) -> Theorem:
    """Derive the existence and value of `derivative` from those of `function`, which equals its body near the point."""
    require(derivative.op == "derivative", t"expected a derivative, got {derivative}")
    x, body, point = derivative.args
    agreement = make_local("near", x, TRUE if function is body else eq(body, function), point)
    condition = make_and(agreement, substitute(get_regularity_condition(function, x, smooth=True), {x: point}))
    value = substitute(differentiate_term(function, x), {x: point})
    conclusion = make_and(make_term("differentiable", *derivative.args), eq(derivative, value))
    return make_theorem("derivative", make_implies(condition, conclusion))
