"""Find instances of the classical inequalities for sequences: those of the library, and Jensen's for any function."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import permutations

from symvc.automation.context import Context
from symvc.automation.order_rules import derive_product_sign, make_sign_relation
from symvc.automation.proof_steps import restate_in_sign_form
from symvc.automation.search_state import Attempt
from symvc.automation.tactics.sums.abstraction import prove_by_abstracting_sums
from symvc.automation.tactics.sums.aggregates import (
    find_aggregates,
    get_term_at,
    make_body_context,
    make_fresh_index,
    to_atom_combination,
)
from symvc.automation.tactics.sums.decorators import normal_form_tactic, run_attempt
from symvc.automation.tactics.sums.estimates import Estimate, make_entry_estimate
from symvc.automation.tactics.sums.proof_steps import (
    derive_equation,
    prove_side_condition,
    prove_side_conditions,
    require_premises,
    require_theorem,
)
from symvc.automation.tactics.sums.rational_functions import NotApplicableError
from symvc.automation.tactics.sums.termwise import prove_sum_sign
from symvc.kernel import sums
from symvc.kernel.calculus import differentiate_term
from symvc.kernel.oracles.polynomials import powers_to_term
from symvc.kernel.schemas import Lambda
from symvc.kernel.terms import (
    HALF,
    INFINITY,
    INTEGER,
    ONE,
    ZERO,
    Term,
    add,
    get_relation_difference,
    iter_subterms,
    log,
    make_number,
    make_term,
    make_variable,
    mul,
    substitute,
)
from symvc.kernel.theorem import RuleError, Theorem, apply_cut, apply_instantiation, apply_rewrite
from symvc.library.schemas import instantiate_entry

MAX_SUMS = 8


class SumFamily:
    """Sums over one range, written with a common index. The sum of ones is always included."""

    def __init__(self, context: Context, template: Term, index: Term, members: Sequence[Term]) -> None:
        self.context, self.index, self.limits, self.atoms = context, index, template.args[2:], set(members)
        self.body_context = make_body_context(context, self.make_sum(ONE))
        self.bodies = [self.body_context.normalize(get_term_at(member, index)) for member in members[:MAX_SUMS]]
        self.bodies.append(ONE)

    def make_sum(self, body: Term) -> Term:
        return make_term("sum", self.index, body, *self.limits)

    def has_sum_of(self, body: Term) -> bool:
        return set(find_aggregates(self.context.normalize(self.make_sum(body)))) <= self.atoms

    def divide_by_monomial(self, numerator: Term, denominator: Term) -> Term | None:
        """Divide formally, even where `denominator` may vanish. Return None if it is not a monomial."""
        divisor = self.body_context.simplifier.to_poly(denominator)
        if len(divisor) != 1:
            return None
        denominator_powers, parts = dict(next(iter(divisor))), []
        for monomial, weight in self.body_context.simplifier.to_poly(numerator).items():
            numerator_powers = dict(monomial)
            powers = (
                (base, numerator_powers.get(base, 0) - denominator_powers.get(base, 0))
                for base in {**numerator_powers, **denominator_powers}
            )
            parts.append(make_number(weight) * powers_to_term(pair for pair in powers if pair[1]))
        return add(*parts)

    def apply_entry(self, name: str, constants: Mapping[str, Term] = frozendict(), **bodies: Term) -> Theorem:
        """Prove the instance of the library entry `name` for this range, with `bodies` as its sequences."""
        lo, hi = self.limits
        sequences = {key: Lambda((self.index,), body) for key, body in bodies.items()}
        rule = instantiate_entry(name, k=self.index, m=lo, n=hi, **constants, **sequences)
        return require_premises(self.context, rule, prove_side_conditions)

    def sum_inequality(self, weighted: list[tuple[Term, Term]], termwise: Theorem) -> Theorem:
        """From `termwise`, the sign of a linear combination of terms, derive that of the combination of their sums."""
        rule = sums.derive_sum_linearity([(weight, self.make_sum(body)) for weight, body in weighted])
        linearity = derive_equation(self.context, rule)
        merged = linearity.conclusion.args[1]
        sign = prove_sum_sign(self.context, merged, "le", lambda inner, goal: inner.restate(termwise, goal))
        return apply_rewrite(sign, linearity, 0 <= linearity.conclusion.args[0])


def _iter_families(context: Context, goal: Term) -> Iterator[SumFamily]:
    """Yield the sums of `goal` and the facts, grouped by each range in `goal` or, if it has none, in the facts."""
    facts = [fact.conclusion for fact in context.iter_relations()]
    finite = [part for part in find_aggregates(goal, *facts) if part.op == "sum" and part.args[3] is not INFINITY]
    index = make_fresh_index(context, make_variable("i", INTEGER), goal, *facts)
    templates = [part for part in finite if part in find_aggregates(goal)] or finite
    for limits, template in {part.args[2:]: part for part in templates}.items():
        yield SumFamily(context, template, index, [part for part in finite if part.args[2:] == limits])


@normal_form_tactic
def prove_by_classical_inequalities(context: Context, goal: Term) -> Theorem | None:
    for family in context.get_or_compute(("families", goal), lambda: list(_iter_families(context, goal))):
        for cost, iter_instances in (
            (0, _iter_cauchy_schwarz_instances),
            (0, _iter_log_sum_instances),
            (0, _iter_second_moment_instances),
            (1, _iter_jensen_instances),
        ):
            for name, derive_inequality in iter_instances(family, goal):
                attempt = partial(_prove_with_inequality, context, goal, name, derive_inequality)
                if theorem := context.search.run_with_cost(cost, partial(run_attempt, context, goal, attempt)):
                    return theorem
    return None


def _prove_with_inequality(context: Context, goal: Term, name: str, derive_inequality: Attempt) -> Theorem | None:
    theorem = require_theorem(derive_inequality())
    fact = context.mark_side_condition(require_theorem(restate_in_sign_form(context, theorem)))
    extended_context = context.with_theorems(fact)
    result = extended_context.prove_quickly(goal) or prove_by_abstracting_sums(extended_context, goal)
    return context.annotate(result, f"By {name}, ", theorem.conclusion, ".")


def _iter_cauchy_schwarz_instances(family: SumFamily, goal: Term) -> Iterator[tuple[str, Attempt]]:
    body_context = family.body_context
    pairs = set()
    for h, f in permutations(family.bodies, 2):
        ratio = family.divide_by_monomial(h**2, f)
        if ratio is None or not body_context.prove_quickly(0 <= f):
            continue
        g = body_context.normalize(ratio)
        if (g, f) in pairs or not family.has_sum_of(g):
            continue
        if body_context.normalize(h**2 - f * g) is ZERO and body_context.prove_quickly(0 <= g):
            pairs.add((f, g))
            yield "Cauchy-Schwarz", partial(family.apply_entry, "cauchy_schwarz_sum", f=f, g=g, h=h)


def iter_root_mean_square_estimates(
    context: Context, goal: Term, aggregate: Term, is_upper: bool
) -> Iterator[Estimate]:
    """Bound the mean of an absolute value, or of a square root, by the root of the mean square."""
    index, body, lo, hi = aggregate.args
    if not is_upper or aggregate.op != "sum" or hi is INFINITY or body.op != "mul" or "binomial" not in body.ops:
        return
    for root in (arg for arg in body.args if arg.op == "abs" or (arg.op == "pow" and arg.args[1] is HALF)):
        weight = mul(*(arg for arg in body.args if arg is not root))
        square = weight * (root.args[0] ** 2 if root.op == "abs" else root.args[0])
        f, g, h = (Lambda((index,), summand) for summand in (weight, square, body))
        yield make_entry_estimate(
            context, "cauchy_schwarz_sum_roots", aggregate, prove_side_conditions, k=index, m=lo, n=hi, f=f, g=g, h=h
        )


def _iter_log_sum_instances(family: SumFamily, goal: Term) -> Iterator[tuple[str, Attempt]]:
    """Yield instances of Jensen's inequality for exp, with weights f, at the values log(g/f)."""
    body_context = family.body_context
    for f, g in permutations(family.bodies, 2):
        ratio = family.divide_by_monomial(g, f)
        if ratio is None or not body_context.prove_quickly(0 <= f):
            continue
        if body_context.prove_quickly(0 < ratio) and family.has_sum_of(f * log(ratio)):
            subterms = iter_subterms(goal, under_binders=False)
            is_logarithmic = any(part.op == "log" and "sum" in part.ops for part in subterms)
            name, u = "jensen_sum_log" if is_logarithmic else "jensen_sum_exp", body_context.normalize(log(ratio))
            yield "Jensen's inequality", partial(family.apply_entry, name, f=f, g=g, u=u)


def _iter_jensen_instances(family: SumFamily, goal: Term) -> Iterator[tuple[str, Attempt]]:
    """Yield instances of Jensen's inequality for a function of a sequence entry that its tangents bound."""
    context, body_context = family.context, family.body_context
    form = to_atom_combination(get_relation_difference(goal), lambda part: part in family.atoms)
    combined = add(*(weight * get_term_at(aggregate, family.index) for aggregate, weight in form.weights.items()))
    for weight, moment in permutations(family.bodies, 2):
        u = family.divide_by_monomial(moment, weight)
        if u is None or u.op != "apply" or not body_context.prove_quickly(0 <= weight):
            continue
        x, c = (context.make_fresh_variable(make_variable(name), goal) for name in "xc")
        for body in [*family.bodies, combined] if len(form.weights) > 1 and weight is ONE else family.bodies:
            quotient = body if weight is ONE else family.divide_by_monomial(body, weight)
            curve = u if quotient is None else substitute(quotient, {u: x})
            if family.index not in curve.free and x in curve.free and curve is not x and "sum" not in curve.ops:
                yield "Jensen's inequality", partial(_sum_tangents, family, weight, u, curve, x, c)


def _sum_tangents(family: SumFamily, w: Term, u: Term, curve: Term, x: Term, c: Term) -> Theorem:
    context, interval = family.context, family.body_context.ranges.get_range(u)
    ends = ((interval.lo, interval.lo_open, 1), (interval.hi, interval.hi_open, -1))
    domain = [
        make_sign_relation("lt" if is_open else "le", sign * (x - end))
        for end, is_open, sign in ends
        if end is not None
    ]
    try:
        height, slope = (substitute(term, {x: c}) for term in (curve, differentiate_term(curve, x)))
    except RuleError:
        raise NotApplicableError from None
    scalar_context = context.with_assumptions(*domain, *(substitute(condition, {x: c}) for condition in domain))
    tangent_error = curve - height - slope * (x - c)
    if not (sign := scalar_context.evaluator.estimate_sign(tangent_error)):
        raise NotApplicableError
    weight, moment = family.make_sum(w), family.make_sum(w * u)
    context = context.with_theorems(prove_side_condition(context, 0 < weight))
    with context.search.use_depth(None):  # the tangent bound has no sums, and starts a search of its own
        termwise = apply_instantiation(require_theorem(scalar_context.prove(0 <= sign * tangent_error)), {x: u})
    conditions = [prove_side_condition(family.body_context, substitute(condition, {x: u})) for condition in domain]
    termwise = apply_cut(termwise, *conditions)
    termwise = derive_product_sign(termwise, prove_side_condition(family.body_context, 0 <= w))
    value = w * substitute(curve, {x: u})
    weighted = [(make_number(sign), value), (-sign * slope, w * u), (sign * (slope * c - height), w)]
    general = family.sum_inequality(weighted, termwise)
    mean = {c: moment / weight}
    inside_domain = [prove_side_condition(context, substitute(condition, {x: mean[c]})) for condition in domain]
    sides = (weight * substitute(height, mean), family.make_sum(value))[::sign]
    mean_context = context.with_theorems(*inside_domain)
    instance = apply_cut(apply_instantiation(general, mean), *inside_domain)
    return require_theorem(mean_context.restate(instance, make_term("le", *sides)))


def _iter_second_moment_instances(family: SumFamily, goal: Term) -> Iterator[tuple[str, Attempt]]:
    """Yield bounds on the second moment of an entry u between a and b, from (u - a)(b - u) >= 0."""
    body_context = family.body_context
    for weight, moment in permutations(family.bodies, 2):
        u = family.divide_by_monomial(moment, weight)
        if u is None or u.op != "apply":
            continue
        if family.has_sum_of(moment * u) and body_context.prove_quickly(0 <= weight):
            facts = [fact for fact in body_context.facts if fact.op in ("lt", "le") and u in fact.args]
            lows, highs = ([f.args[side] for f in facts if family.index not in f.args[side].free] for side in (0, 1))
            for low, high in zip(lows[:1], highs[:1], strict=False):
                prove = partial(family.apply_entry, "second_moment_bound", {"a": low, "b": high}, f=weight, u=u)
                yield "the bounds on each term", prove
