"""Derivatives at a point, and facts that hold near it."""

from collections.abc import Iterator

from symvc.automation.context import Context
from symvc.automation.tactics.analysis.limit_laws import get_function
from symvc.automation.tactics.analysis.limits import derive_contradiction, find_limit, get_limit_finder
from symvc.automation.tactics.analysis.steps import (
    StepFailed,
    attempt,
    derive_negation,
    discharge,
    get_conjunct,
)
from symvc.kernel.analysis.language import is_infinite
from symvc.kernel.analysis.limits import apply_locally, derive_open_condition
from symvc.kernel.schemas import Lambda
from symvc.kernel.terms import (
    BINDERS,
    RELATIONS,
    Term,
    get_conjuncts,
    get_relation_difference,
    iter_subterms,
    make_and,
    make_term,
    make_variable,
    ne,
    substitute,
)
from symvc.kernel.theorem import Theorem, derive_assumption
from symvc.library.schemas import instantiate_entry


def iter_branch_functions(term: Term) -> Iterator[Term]:
    """Yield the functions whose signs select the branches of `term`, also in the derivatives that it contains."""
    for part in iter_subterms(term, under_binders=False):
        if part.op == "abs":
            yield part.args[0]
        elif part.op in ("max", "min"):
            yield from (first - second for index, first in enumerate(part.args) for second in part.args[:index])
        elif part.op in RELATIONS:
            yield get_relation_difference(part)
        elif part.op in ("derivative", "differentiable", "near"):
            yield from iter_branch_functions(substitute(part.args[1], {part.args[0]: part.args[2]}))


def iter_singular_functions(term: Term) -> Iterator[Term]:
    """Yield the functions at whose zeros `term` may be undefined or not differentiable."""
    for part in iter_subterms(term, under_binders=False):
        is_polynomial = part.op == "pow" and part.args[1].op == "num" and part.args[1].data.q == 1
        if part.op in ("log", "pow") and not (is_polynomial and part.args[1].data >= 0):
            yield part.args[0]
        elif part.op in ("derivative", "differentiable", "near"):
            yield from iter_singular_functions(substitute(part.args[1], {part.args[0]: part.args[2]}))


class Neighbourhood:
    """`inner` is a context that assumes facts about `x`, each of which has been proved to hold near `point`."""

    def __init__(self, context: Context, x: Term, point: Term, subject: Term) -> None:
        """The facts are the strict signs that matter for `subject`, and the strict hypotheses on `point`."""
        self.x, self.point = x, point
        relations = [substitute(fact, {point: x}) for fact in context.facts if fact.op in ("lt", "ne")]
        for function in dict.fromkeys((*iter_singular_functions(subject), *iter_branch_functions(subject))):
            if x in function.free and function.ops.isdisjoint(BINDERS):
                signs = 0 < function, function < 0, ne(0, function)
                relations += next(([sign] for sign in signs if context.prove(substitute(sign, {x: point}))), [])
        self.local_facts: dict[Term, Theorem] = {}
        for relation in dict.fromkeys(relation for relation in relations if x in relation.free):
            rule = attempt(derive_open_condition, x, relation, point)
            if theorem := rule and attempt(discharge, context, rule):
                self.local_facts[relation] = theorem
        self.inner = context.enter_binder(x, make_and(*self.local_facts))

    def lift(self, theorem: Theorem) -> Theorem:
        """Derive that the conclusion of `theorem`, which was proved in `inner`, holds near the point."""
        premises = [self.local_facts[h] for h in theorem.hypotheses if h in self.local_facts]
        return apply_locally(make_term("near", self.x, theorem.conclusion, self.point), theorem, *premises)


def _instantiate_quotient_entry(context: Context, name: str, derivative: Term, **values: Term) -> tuple[Term, Theorem]:
    """Return the variable of the difference quotients of `derivative`, and the instance of the entry `name`."""
    x, body, point = derivative.args
    t = context.make_fresh_variable(make_variable("t"), derivative, x)
    return t, instantiate_entry(name, **{"x'": x}, x=point, t=t, f=Lambda((x,), body), **values)


def differentiate_by_quotients(context: Context, derivative: Term) -> Theorem:
    """Derive the existence and the value of `derivative` from the limits of both difference quotients."""
    t, converse = _instantiate_quotient_entry(context, "derivative_to_quotients", derivative)
    finder = get_limit_finder(context, t)
    right, left = (find_limit(finder, get_function(part)) for part in get_conjuncts(converse.conclusion.args[1]))
    if is_infinite(right.value) or is_infinite(left.value):
        raise StepFailed
    left_limit = finder.restate(left.theorem, get_function(left.theorem), value=right.value)
    _, rule = _instantiate_quotient_entry(context, "derivative_from_quotients", derivative, a=right.value)
    return discharge(context, rule, right.theorem, left_limit)


def derive_nondifferentiability(context: Context, formula: Term) -> Theorem:
    """Derive the negation of `formula`, that a function is differentiable, from its difference quotients."""
    t, rule = _instantiate_quotient_entry(context, "derivative_to_quotients", formula)
    finder = get_limit_finder(context, t)
    both_sides = discharge(context, rule, derive_assumption(formula))
    pairs = []
    for position in range(2):
        assumed = get_conjunct(both_sides, position)
        if limit := attempt(find_limit, finder, get_function(assumed)):
            pairs.append((assumed, limit))
    return derive_negation(formula, derive_contradiction(finder, pairs))
