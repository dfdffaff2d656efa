"""Estimates for a subterm of a goal: prove the goal with a bound substituted for the subterm, then prove the bound."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from flint import arb

from symvc.automation import sum_rules
from symvc.automation.batch_evaluator import BatchEvaluator
from symvc.automation.context import Context, ProofMethod
from symvc.automation.logic import prove_by_cases, prove_fully
from symvc.automation.order_rules import derive_product_sign, make_sign_relation, weaken_relation
from symvc.automation.search_state import Attempt
from symvc.automation.tactics.sums.aggregates import (
    list_divisor_conditions,
    make_body_context,
    simplify_in_context,
    to_atom_combination,
)
from symvc.automation.tactics.sums.decorators import run_attempts
from symvc.automation.tactics.sums.proof_steps import (
    collect_and_prove,
    prove_by_adding,
    prove_side_condition,
    require_premises,
    require_theorem,
    to_difference_form,
)
from symvc.automation.tactics.sums.termwise import prove_sum_inequality
from symvc.kernel.schemas import Lambda
from symvc.kernel.terms import (
    INTEGER,
    TRUE,
    ZERO,
    Term,
    get_conjuncts,
    get_free_variables,
    get_relation_difference,
    make_and,
    make_implies,
    make_number,
    make_term,
    make_variable,
    replace_body,
    substitute,
)
from symvc.kernel.theorem import Theorem, apply_cut, apply_instantiation
from symvc.library import get_entry, list_entries
from symvc.library.schemas import instantiate_entry, load_schema

PERTURBATION = make_number(1, 1024)
MAX_EVENTUAL_BOUNDS, MAX_INITIAL_CASES = 6, 48  # bounds valid only for large n; values of n below the threshold


@dataclass(frozen=True)
class Estimate:
    atom: Term
    bound: Term
    is_upper: bool
    explanation: tuple[str | Term, ...]
    prove: Callable[[], Theorem | None] | None = None  # None runs the general search
    is_strict: bool = False
    is_proof_shown: bool = False  # whether the explanation includes the proof of the bound
    is_plausible: Callable[[], bool] | None = None
    conditions: tuple[Term, ...] = ()  # a condition that may fail causes a case split

    @property
    def claim(self) -> Term:
        return make_term("lt" if self.is_strict else "le", *(self.atom, self.bound)[:: 1 if self.is_upper else -1])


type Estimator = Callable[[Context, Term, Term, bool], Iterable[Estimate]]


def is_upper_bound_needed(context: Context, goal: Term, atom: Term) -> bool | None:
    """Return whether `goal` needs an upper bound on `atom`, not a lower one, or None if it is not monotone in it."""
    if goal.op not in ("lt", "le"):
        return None
    difference, placeholder = get_relation_difference(goal), make_variable("#placeholder")
    form = to_atom_combination(difference, lambda part: part is atom)
    weight = form.weights.get(atom)
    if weight is not None and placeholder not in substitute(form.remainder + weight, {atom: placeholder}).free:
        sign = context.evaluator.estimate_sign(weight) or _find_provable_sign(context, weight)
    else:
        perturbed = atom + PERTURBATION * (atom**2 + PERTURBATION) ** make_number(1, 2)
        sign = context.evaluator.estimate_sign(substitute(difference, {atom: perturbed}) - difference)
    return sign < 0 if sign else None


def _find_provable_sign(context: Context, term: Term) -> int:
    return 1 if context.prove_quickly(0 <= term) else -1 if context.prove_quickly(term <= 0) else 0


def substitute_estimates(goal: Term, estimates: Sequence[Estimate]) -> Term:
    relation = "le" if any(estimate.is_strict for estimate in estimates) else goal.op
    return make_term(relation, *substitute(goal, {estimate.atom: estimate.bound for estimate in estimates}).args)


def prove_by_estimates(context: Context, goal: Term, choices: Iterable[Sequence[Estimate]]) -> Theorem | None:
    def iter_attempts() -> Iterator[Attempt]:
        eventual_bounds = []
        for estimates in choices:
            conditions = make_and(*(condition for estimate in estimates for condition in estimate.conditions))
            remaining_goal = make_implies(conditions, substitute_estimates(goal, estimates))
            if context.evaluator.is_refuted(remaining_goal):
                eventual_bounds.append((remaining_goal, estimates))
            elif _are_plausible(context, conditions, estimates):
                yield partial(_apply_estimates, context, goal, estimates)
        for remaining_goal, estimates in eventual_bounds[:MAX_EVENTUAL_BOUNDS]:
            find_threshold = partial(_find_threshold, context, remaining_goal)
            threshold = context.get_or_compute(("threshold", remaining_goal), find_threshold)
            if threshold is not None and _are_plausible(context, TRUE, estimates):
                cost = 1 if len(goal.free) > 1 else 0
                yield partial(context.search.run_with_cost, cost, partial(prove_by_cases, context, threshold, goal))
                return

    return run_attempts(context, goal, iter_attempts())


def _are_plausible(context: Context, conditions: Term, estimates: Sequence[Estimate]) -> bool:
    if len(context.evaluator) and True not in context.evaluator.evaluate_formula(conditions):
        return False
    return all(
        estimate.is_plausible()
        if estimate.is_plausible
        else not context.evaluator.is_refuted(make_implies(conditions, estimate.claim))
        for estimate in estimates
    )


def _find_threshold(context: Context, formula: Term) -> Term | None:
    """Return a condition `c <= n` under which `formula` appears to hold, if few values of the integer n lie below c."""
    unknowns, evaluator = get_free_variables(formula), context.evaluator
    for n in (n for n in unknowns if n.sort == INTEGER):
        minimum, case_count = context.ranges.get_range(n).lo, 1 if unknowns[1:] else MAX_INITIAL_CASES
        if minimum is None:
            continue
        is_large = [value >= minimum + case_count for value in evaluator.evaluate(n)]
        if evaluator.select_rows(is_large).is_refuted(formula):
            continue
        if case_count == 1:
            return make_number(minimum + 1) <= n
        values = [arb(minimum + step) for step in range(case_count)]
        truths = BatchEvaluator(range(case_count), {n: values}).evaluate_formula(formula)
        last_failure = max((step for step, truth in enumerate(truths) if truth is False), default=case_count)
        if last_failure < case_count - 8:
            return make_number(minimum + last_failure + 1) <= n
    return None


def iter_estimates(
    context: Context, goal: Term, atoms: Iterable[Term], estimator: Estimator
) -> Iterator[list[Estimate]]:
    for atom in atoms:
        if (is_upper := is_upper_bound_needed(context, goal, atom)) is not None:
            yield from ([estimate] for estimate in estimator(context, goal, atom, is_upper))


def _apply_estimates(context: Context, goal: Term, estimates: Sequence[Estimate]) -> Theorem | None:
    for condition in (condition for estimate in estimates for condition in estimate.conditions):
        context.proved[condition] = context.mark_side_condition(prove_side_condition(context, condition))
    remainder = require_theorem(collect_and_prove(context, substitute_estimates(goal, estimates)))
    steps, term = [], get_relation_difference(goal)
    for estimate in estimates:
        prove = estimate.prove or partial(context.prove, estimate.claim)
        bound = context.proved.get(estimate.claim) or require_theorem(prove())
        bound = apply_cut(bound) if estimate.is_proof_shown else apply_cut(context.mark_side_condition(bound))
        context.annotate(bound, *estimate.explanation, simplify_in_context(context, estimate.claim), ".")
        if goal.op != "lt":
            bound = weaken_relation(bound, "le")
        steps.append(_prove_monotonicity(context, term, estimate, bound))
        term = substitute(term, {estimate.atom: estimate.bound})
    if context.normalize(term) is ZERO:
        remainder = context.mark_side_condition(remainder)
    else:
        explanation = t"It remains to show {simplify_in_context(context, remainder.conclusion)}."
        remainder = require_theorem(context.annotate(apply_cut(remainder), explanation))
    return prove_by_adding(context, goal, *steps, to_difference_form(remainder))


def _prove_monotonicity(context: Context, term: Term, estimate: Estimate, bound: Theorem) -> Theorem:
    """Prove the sign of the difference between `term` and `term` with the bound substituted for the atom."""
    atom, relation = estimate.atom, bound.conclusion.op
    small, large = (context.make_fresh_variable(make_variable(name), term) for name in ("#small", "#large"))
    original, replacement = (small, large) if estimate.is_upper else (large, small)
    form = to_atom_combination(substitute(term, {atom: original}), lambda part: part is original)
    if original in form.weights and original not in form.remainder.free | form.weights[original].free:
        weight = -form.weights[original] if estimate.is_upper else form.weights[original]
        bound = to_difference_form(bound)
        weight_sign = prove_side_condition(context, make_sign_relation(relation, weight))
        return derive_product_sign(bound, context.mark_side_condition(weight_sign))
    lower_side, upper_side = bound.conclusion.args
    sign = context.prove_quickly(0 < lower_side)
    if not sign and not context.evaluator.is_refuted(0 < lower_side):
        sign = context.prove(0 < lower_side)
    signs = list(filter(None, [sign or context.prove_quickly(0 <= lower_side)]))
    assumed_signs = (make_sign_relation(theorem.conclusion.op, small) for theorem in signs)
    order_context = context.with_assumptions(make_term(relation, small, large), *assumed_signs)
    difference = substitute(term, {atom: original}) - substitute(term, {atom: replacement})
    general = require_theorem(order_context.prove(make_sign_relation(relation, difference)))
    instance = apply_instantiation(context.mark_side_condition(general), {small: lower_side, large: upper_side})
    return apply_cut(instance, bound, *map(context.mark_side_condition, signs))


def make_termwise_estimate(
    context: Context, aggregate: Term, body: Term, is_upper: bool, explanation: str, method: ProofMethod = prove_fully
) -> Estimate:
    """Estimate `aggregate` by the sum or product of `body` over its range. `method` proves the bound on each term."""
    other = replace_body(aggregate, body)
    small, large = (aggregate, other) if is_upper else (other, aggregate)

    def is_plausible() -> bool:
        return not make_body_context(context, aggregate).evaluator.is_refuted(small.args[1] <= large.args[1])

    def prove() -> Theorem:
        if aggregate.op == "sum":
            return prove_sum_inequality(context, small, large, method)
        return require_premises(context, sum_rules.derive_product_monotonicity(small, large.args[1]), method)

    estimate = Estimate(aggregate, other, is_upper, (explanation,), prove, is_plausible=is_plausible)
    return replace(estimate, is_proof_shown=method is prove_fully)


def make_entry_estimate(
    context: Context, name: str, atom: Term, method: ProofMethod = prove_fully, /, **values: Term | Lambda
) -> Estimate:
    """Return the instance of the library entry `name` as an estimate of `atom`, which must be one of its sides.

    `method` proves its universally quantified premises. The other premises become the conditions of the estimate.
    """
    rule = instantiate_entry(name, **values)
    antecedent, inequality = rule.conclusion.args
    premises = [premise for premise in get_conjuncts(antecedent) if premise.op != "forall"]
    is_upper = inequality.args[0] is atom
    return Estimate(
        atom,
        inequality.args[is_upper],
        is_upper,
        (f"{get_entry(name).explanation} ",),
        lambda: context.mark_side_condition(require_premises(context, rule, method)),
        is_strict=inequality.op == "lt",
        is_plausible=None if "forall" in antecedent.ops else lambda: True,
        conditions=tuple(part for premise in premises for part in (*list_divisor_conditions(premise), premise)),
    )


def iter_tagged_estimates(
    context: Context, form: str, atom: Term, is_upper: bool, parameters: Sequence[Term] = (), **arguments: Term
) -> Iterator[Estimate]:
    """Yield an estimate of `atom` for each library entry tagged "`form` upper bound", or "`form` lower bound".

    An entry with a variable t gives one estimate for each value in `parameters`.
    """
    for entry in list_entries(f"{form} upper bound" if is_upper else f"{form} lower bound"):
        if "t" in load_schema(entry.name)[1]:
            yield from (make_entry_estimate(context, entry.name, atom, t=t, **arguments) for t in parameters)
        else:
            yield make_entry_estimate(context, entry.name, atom, **arguments)
