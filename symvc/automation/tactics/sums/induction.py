"""Induction on an integer. The step proves the sign of the claim at n + 1 minus a multiple of the claim at n."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations

from symvc.automation.context import Context, ProofMethod
from symvc.automation.inversion import get_coefficients
from symvc.automation.logic import prove_by_cases
from symvc.automation.order_rules import derive_product_sign, derive_zero_product, make_sign_relation
from symvc.automation.search_state import Attempt
from symvc.automation.sum_rules import AGGREGATE_OPS
from symvc.automation.tactics.sums.aggregates import find_aggregates, list_divisor_conditions
from symvc.automation.tactics.sums.decorators import run_attempts, tactic
from symvc.automation.tactics.sums.multipliers import find_recurrence, guess_growth_rates
from symvc.automation.tactics.sums.proof_steps import (
    collect_and_prove,
    prove_by_adding,
    prove_side_condition,
    require_theorem,
    to_difference_form,
)
from symvc.kernel.axioms import derive_induction
from symvc.kernel.terms import (
    INFINITY,
    INTEGER,
    ONE,
    TRUE,
    Term,
    add,
    get_conjuncts,
    get_free_variables,
    get_relation_difference,
    iter_subterms,
    make_and,
    make_implies,
    make_number,
    make_term,
    mul,
    substitute,
)
from symvc.kernel.theorem import (
    Theorem,
    apply_cut,
    apply_discharge,
    apply_generalisation,
    apply_modus_ponens,
    apply_specialisation,
    apply_weakening,
    derive_assumption,
    derive_conjunction,
    is_integer_valued,
)

MAX_BASE_OFFSET = 40


@dataclass(frozen=True)
class InductionPlan:
    """An induction on `direction * n`, starting from `base`."""

    context: Context
    goal: Term
    n: Term
    base: Term
    direction: int = 1

    @cached_property
    def upper_limit(self) -> Term | None:
        """The last value of a fresh induction variable, if the hypotheses constrain n beyond a starting value."""
        for fact in (fact for fact in self.context.facts if self.n in fact.free):
            if "apply" in fact.ops or _get_lower_bound(fact, self.n, -self.direction) is not None:
                return self.direction * self.n
        return None

    @cached_property
    def variable(self) -> Term:
        if self.upper_limit is None and self.direction > 0:
            return self.n
        return self.context.make_fresh_variable(self.n, self.goal)

    @cached_property
    def base_context(self) -> Context:
        """The context of the facts that are independent of the induction variable."""
        if self.variable is not self.n:
            return self.context
        facts = self.context.facts.values()
        independent = [fact for fact in facts if all(self.n not in f.free for f in (fact.conclusion, *fact.hypotheses))]
        return self.context.make_root(independent)

    @cached_property
    def step_context(self) -> Context:
        condition = make_and(self.base <= self.variable, self._make_limit_condition(1))
        context = self.base_context.enter_binder(self.variable, condition)
        _get_active_variables(context).append(self.variable)
        if self.variable is not self.n and self.direction > 0:
            context.search.display_variables[self.variable] = self.n
        return context

    def _make_limit_condition(self, steps: int) -> Term:
        return TRUE if self.upper_limit is None else self.variable + steps <= self.upper_limit

    def get_claim(self, steps: int = 0) -> Term:
        if steps == 0:
            return substitute(self.goal, {self.n: self.direction * self.variable})
        return substitute(self.get_claim(steps - 1), {self.variable: self.variable + 1})

    def conclude_induction(self, step: Theorem, order: int = 1) -> Theorem:
        """Derive the goal from `step`, which proves the claim from its `order` preceding instances."""
        m, claims = self.variable, make_and(*map(self.get_claim, range(order)))
        statement = make_implies(self._make_limit_condition(0), claims)
        rule = derive_induction(statement, m, self.base)
        *_, start, step_premise = get_conjuncts(rule.conclusion.args[0])
        assumed, step_conclusion = step_premise.args[1].args
        base_case = require_theorem(self.base_context.prove(substitute(claims, {m: self.base})))
        explanation = t"The base case is {base_case.conclusion}."
        base_case = require_theorem(self.context.annotate(apply_cut(base_case), explanation))
        hypothesis = apply_weakening(derive_assumption(assumed), statement)
        if self.upper_limit is not None:
            hypothesis = require_theorem(self.step_context.discharge_condition(hypothesis, quickly=True))
        successor = derive_conjunction(hypothesis, apply_cut(step, hypothesis))
        successor = apply_weakening(successor, substitute(claims, {m: m + 1}))
        in_range = map(derive_assumption, (self.base <= m, self._make_limit_condition(1)))
        successor = apply_cut(successor, derive_conjunction(*in_range))
        successor = apply_weakening(apply_discharge(self._make_limit_condition(1), successor), step_conclusion)
        premises = apply_weakening(base_case, start), apply_generalisation(m, apply_discharge(assumed, successor))
        general = apply_modus_ponens(rule, derive_conjunction(*premises))
        theorem = apply_specialisation(general, self.direction * self.n)
        for _ in range(1 if self.upper_limit is None else 2):
            condition = prove_side_condition(self.context, theorem.conclusion.args[0])
            theorem = apply_modus_ponens(theorem, self.context.mark_side_condition(condition))
        theorem = apply_weakening(theorem, substitute(self.get_claim(), {m: self.direction * self.n}))
        theorem = require_theorem(self.context.restate(theorem, self.goal))
        opening = "Induct on " if self.direction > 0 else "Induct downwards on "
        initial_value = self.context.normalize(self.direction * self.base)
        return require_theorem(self.context.annotate(theorem, t"{opening}{self.n}, starting from {initial_value}."))

    def make_residual(self, weights: Sequence[Term]) -> Term:
        """Return the next claim minus the earlier claims multiplied by `weights`."""
        earlier = (weight * get_relation_difference(self.get_claim(steps)) for steps, weight in enumerate(weights))
        residual = get_relation_difference(self.get_claim(len(weights))) - add(*earlier)
        return make_sign_relation("eq" if self.goal.op == "eq" else "le", residual)

    def get_weight_conditions(self, weights: Sequence[Term]) -> list[Term]:
        if self.goal.op != "eq":
            return [make_sign_relation(self.goal.op, weight) for weight in weights]
        return [condition for weight in weights for condition in list_divisor_conditions(weight)]

    def prove_by_weights(self, weights: Sequence[Term], method: ProofMethod = collect_and_prove) -> Theorem:
        context = self.step_context
        prove_side_condition(self.context, self.base <= self.direction * self.n)
        conditions = self.get_weight_conditions(weights)
        signs = [context.mark_side_condition(require_theorem(context.prove(condition))) for condition in conditions]
        earlier = [to_difference_form(derive_assumption(self.get_claim(steps))) for steps in range(len(weights))]
        if self.goal.op == "eq":
            multiples = map(derive_zero_product, earlier, weights, strict=False)
        else:
            multiples = map(derive_product_sign, earlier, signs, strict=False)
        claim = self.get_claim(len(weights))
        residual = require_theorem(method(context, self.make_residual(weights)))
        step = prove_by_adding(context, claim, residual, *multiples)
        if list(weights) == [ONE]:
            explanation: tuple[str | Term, ...] = ("For the step, compare how much each side grows.",)
        elif len(weights) == 1:
            explanation = ("For the step, subtract ", weights[0], " times the hypothesis.")
        else:
            explanation = (f"For the step, both sides obey one recurrence of order {len(weights)}.",)
        return self.conclude_induction(require_theorem(context.annotate(step, *explanation)), len(weights))

    def prove_by_hypothesis(self) -> Theorem:
        prove_side_condition(self.context, self.base <= self.direction * self.n)
        step = require_theorem(self.step_context.with_assumptions(self.get_claim()).prove(self.get_claim(1), cost=1))
        annotated = self.context.annotate(apply_cut(step), t"For the step, assume {self.get_claim()}.")
        return self.conclude_induction(require_theorem(annotated))

    def estimate_base_offset(self, weights: Sequence[Term]) -> int | None:
        """Return the number of initial values at which the step fails on the sample points, or None if too many."""
        evaluator = self.step_context.evaluator
        truths = evaluator.evaluate_formula(make_and(*self.get_weight_conditions(weights), self.make_residual(weights)))
        distances = [float(distance) for distance in evaluator.evaluate(self.variable - self.base)]
        samples = list(zip(distances, truths, strict=True))
        last_failure = max((distance for distance, truth in samples if truth is False), default=-1)
        success_count = sum(truth is True and distance > last_failure for distance, truth in samples)
        if last_failure < 0 or (last_failure < MAX_BASE_OFFSET and success_count >= 3):
            return int(last_failure) + 1
        return None

    def prove_with_base_offset(self, steps: int) -> Theorem | None:
        return self.context.search.run_with_cost(
            1, lambda: prove_by_cases(self.context, self.base + steps <= self.direction * self.n, self.goal)
        )


@tactic
def prove_by_induction(context: Context, goal: Term) -> Theorem | None:
    is_repeated = all(_is_in_induction_step(context, n) for n in find_induction_variables(goal))
    cost = 1 if is_repeated else 0
    return context.search.run_with_cost(cost, lambda: run_attempts(context, goal, _iter_attempts(context, goal)))


def _get_active_variables(context: Context) -> list[Term]:
    return context.get_or_compute("induction variables", list)


def _is_in_induction_step(context: Context | None, n: Term) -> bool:
    """Return whether `context` is inside the step of an induction on `n`."""
    return context is not None and (n in _get_active_variables(context) or _is_in_induction_step(context.parent, n))


def _iter_attempts(context: Context, goal: Term) -> Iterator[Attempt]:
    postponed: list[Attempt] = []
    for plan in context.get_or_compute(("inductions", goal), lambda: list(iter_induction_plans(context, goal))):
        if plan.step_context.evaluator.is_refuted(plan.get_claim()):
            continue
        for weights in context.get_or_compute(("multipliers", plan), partial(_guess_multipliers, plan)):
            if (steps := plan.estimate_base_offset(weights)) == 0:
                yield partial(plan.prove_by_weights, weights)
            elif steps:
                postponed.append(partial(plan.prove_with_base_offset, steps))
        if not goal.ops.isdisjoint({"apply", "product"}):
            postponed.append(plan.prove_by_hypothesis)
    yield from postponed


def _guess_multipliers(plan: InductionPlan) -> list[list[Term]]:
    term, context = get_relation_difference(plan.get_claim()), plan.step_context
    max_order = 3 if plan.goal.op == "eq" and plan.upper_limit is None else 1
    if weights := find_recurrence(context, term, plan.variable, max_order):
        return [weights] if plan.goal.op == "eq" else [weights, [ONE]]
    return [[rate] for rate in guess_growth_rates(context, term, plan.variable)]


def iter_induction_plans(context: Context, goal: Term) -> Iterator[InductionPlan]:
    parts = list(iter_subterms(goal))

    def estimate_difficulty(n: Term) -> tuple[bool, int]:
        dependent_count = sum(part.op in AGGREGATE_OPS and n in part.args[1].free for part in parts)
        return len(_find_base_values(context, goal, n)) > 1, dependent_count

    for n in sorted(find_induction_variables(goal), key=estimate_difficulty):
        for base in _iter_coincidence_points(parts, n):
            yield InductionPlan(context, goal, n, base)
            yield InductionPlan(context, goal, n, -base, -1)
        yield from (InductionPlan(context, goal, n, base) for base in _find_base_values(context, goal, n))


def _find_base_values(context: Context, goal: Term, n: Term) -> list[Term]:
    """Return the greatest lower bounds of `n`; if there are none, the values at which a sum up to `n` is empty."""
    bounds = [bound for fact in context.facts if (bound := _get_lower_bound(fact, n, 1)) is not None]
    if (minimum := context.ranges.get_range(n).lo) is not None:
        bounds.append(make_number(minimum.ceil()))
    bounds = bounds or [aggregate.args[2] - 1 for aggregate in find_aggregates(goal) if aggregate.args[3] is n]
    greatest_bounds: list[Term] = []
    for bound in dict.fromkeys(map(context.normalize, bounds)):
        if not any(context.prove_quickly(bound <= other) for other in greatest_bounds):
            greatest_bounds = [other for other in greatest_bounds if not context.prove_quickly(other <= bound)]
            greatest_bounds.append(bound)
    return greatest_bounds


def find_induction_variables(goal: Term) -> list[Term]:
    """Return the integer variables of `goal` in limits, exponents, binomials, factorials or sequence indices."""
    counts = []
    for part in iter_subterms(goal):
        if part.op in AGGREGATE_OPS:
            counts += [part.args[3], part.args[2]]
        elif part.op in ("binomial", "factorial", "apply", "pow"):
            counts += reversed(part.args[part.op in ("apply", "pow") :])
    ordered = (n for count in counts if count is not INFINITY for n in get_free_variables(count))
    return [n for n in dict.fromkeys(ordered) if n.sort == INTEGER and n in goal.free]


def _iter_coincidence_points(parts: Sequence[Term], n: Term) -> Iterator[Term]:
    """Yield the values of `n` at which two binomials or factorials in `parts` coincide."""
    for a, b in combinations((part for part in parts if part.op in ("binomial", "factorial")), 2):
        different = [pair for pair in zip(a.args, b.args, strict=False) if pair[0] is not pair[1]]
        if a.op == b.op and len(different) == 1 and n in different[0]:
            other = different[0][different[0][0] is n]
            if n not in other.free and is_integer_valued(other) and not any(p.op in AGGREGATE_OPS for p in parts):
                yield other


def _get_lower_bound(fact: Term, n: Term, direction: int) -> Term | None:
    """Return the least value of `direction * n` that a linear `fact` allows."""
    if fact.op not in ("lt", "le") or not fact.ops.isdisjoint(AGGREGATE_OPS):
        return None
    match get_coefficients(get_relation_difference(fact), n, 1):
        case [constant, slope] if slope.op == "num" and slope.data * direction > 0:
            boundary = mul(make_number(-1 / abs(slope.data)), constant)
            if is_integer_valued(boundary):
                return boundary + 1 if fact.op == "lt" else boundary
            return make_term("floor", boundary) + 1 if fact.op == "lt" else -make_term("floor", -boundary)
    return None
