"""Tactics for goals with atoms under sums, products and expectations."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from symvc.automation.context import Context
from symvc.automation.proof_steps import generalize_under_condition, prove_alpha_equivalent, split_conjunction
from symvc.automation.scheduler import Tactic
from symvc.automation.tactics.linear_algebra.algebra import DEFAULT_MODE, Mode, get_algebra
from symvc.automation.tactics.linear_algebra.atoms import is_atom, is_parameter, list_atoms
from symvc.automation.tactics.linear_algebra.coefficients import ZERO_COEFFICIENT
from symvc.automation.tactics.linear_algebra.entries import SPECULATION
from symvc.automation.tactics.linear_algebra.expansions import iter_coordinate_facts, iter_update_facts
from symvc.automation.tactics.linear_algebra.expectations import iter_variance_signs, list_expectation_facts
from symvc.automation.tactics.linear_algebra.fact_selection import (
    add_sum_inequalities,
)
from symvc.automation.tactics.linear_algebra.gram import derive_square_sign, iter_summed_vectors
from symvc.automation.tactics.linear_algebra.induction import INDUCTION
from symvc.automation.tactics.linear_algebra.linear_programs import (
    prove_by_combination,
)
from symvc.automation.tactics.linear_algebra.numeric_goals import NumericGoal
from symvc.automation.tactics.linear_algebra.relations import LONG_EFFORT, MEDIUM_EFFORT
from symvc.automation.tactics.linear_algebra.suprema import iter_supremum_values
from symvc.automation.tactics.linear_algebra.universals import add_instances
from symvc.kernel.budget import run_with_effort_limit
from symvc.kernel.terms import (
    BINDERS,
    INFINITY,
    ONE,
    TRUE,
    ZERO,
    Term,
    add,
    eq,
    get_relation_difference,
    iter_subterms,
    make_and,
    make_between,
    make_forall,
    make_implies,
    make_term,
    mul,
    replace_body,
    substitute,
)
from symvc.kernel.theorem import Theorem

BOUNDING = "bounding sums"
TERM_EFFORT = 150_000
RANGED_OPS = ("sum", "product")
SCALAR_BINDERS = (*RANGED_OPS, "expect", "integrable")


def _iter_outer_binders(term: Term) -> Iterator[Term]:
    """Yield the outermost sums, products and expectations in `term`."""
    if term.op in SCALAR_BINDERS:
        yield term
    elif not is_atom(term) and term.op not in BINDERS:
        for arg in term.args:
            yield from _iter_outer_binders(arg)


def _get_guard(binder: Term) -> Term:
    return make_between(binder.args[0], *binder.args[2:]) if binder.op in RANGED_OPS else TRUE


def iter_bound_facts(context: Context, formula: Term, mode: Mode) -> Iterator[Theorem]:
    """Yield the signs and the values of the atoms under the binders of `formula`, for each value of their variables."""
    for binder in dict.fromkeys(_iter_outer_binders(formula)):
        binder = context.rename_bound_variable(binder)
        variable, body = binder.args[:2]
        guard, body_formula = _get_guard(binder), ZERO <= body
        inner = add_instances(context.enter_binder(variable, guard), body_formula)
        numeric = NumericGoal(inner, body_formula, mode)
        facts = numeric.normalize_facts(numeric.list_square_signs(numeric.list_goal_subterms()))
        facts += [*iter_supremum_values(inner, body_formula), *iter_update_facts(numeric, "det")]
        outer_form = get_algebra(context, mode).normalize(body)
        for atom in list_atoms(outer_form):
            if (value := numeric.algebra.normalize(atom)) is not atom:
                facts.append(
                    numeric.algebra.normalizer.derive_restatement(prove_alpha_equivalent(value, value), eq(atom, value))
                )
            elif atom.op.endswith("_norm"):
                facts += filter(None, [inner.prove_quickly(0 <= atom)])
        facts += iter_bound_facts(inner, body_formula, mode)
        yield from (generalize_under_condition(variable, guard, f) for f in facts if variable in f.conclusion.free)


def _prove_with_bound_facts(context: Context, goal: Term, mode: Mode, effort: int, *facts: Theorem) -> Theorem | None:
    numeric = NumericGoal(context, goal, mode)
    extra = list(facts)
    for formula in (goal, *(fact.conclusion for fact in facts if fact.conclusion.op != "forall")):
        extra += iter_bound_facts(context, formula, mode)
    extra += list_expectation_facts(numeric, [goal, *(fact.conclusion for fact in extra)])
    return numeric.prove_by_scalar_tactics(effort, extra)


def _prove_by_variance(context: Context, goal: Term) -> Theorem | None:
    signs = list(iter_variance_signs(context)) if goal.op == "le" and SPECULATION not in context.search.disabled else []
    return _prove_with_bound_facts(context, goal, DEFAULT_MODE, LONG_EFFORT, *signs) if signs else None


def _prove_from_bound_facts(context: Context, goal: Term) -> Theorem | None:
    numeric = NumericGoal(context, goal)
    add_sum_inequalities(numeric)
    return _prove_with_bound_facts(context, goal, Mode(), MEDIUM_EFFORT, *numeric.instances)


def _prove_by_expanding_sums(context: Context, goal: Term) -> Theorem | None:
    if "matrix_sum" not in get_algebra(context).normalize(goal).ops:
        return None
    mode = Mode(expands_sums=True)
    return _prove_with_bound_facts(context, goal, mode, LONG_EFFORT) or _prove_termwise(context, goal, mode)


def _prove_in_coordinates(context: Context, goal: Term) -> Theorem | None:
    numeric = NumericGoal(context, goal, Mode(expands_sums=True))
    if facts := list(iter_coordinate_facts(numeric)):
        return _prove_with_bound_facts(context, goal, Mode(expands_sums=True), LONG_EFFORT, *facts)
    return None


class _Group(NamedTuple):
    """A linear combination of sums with one range, or of expectations with one law."""

    binder: Term  # the first of them
    body: Term
    remainder: Term  # the rest of the goal


def _find_group(numeric: NumericGoal, formula: Term) -> _Group | None:
    """Return the first group in which `formula`, the goal as written or in normal form, is linear."""
    binders = [b for b in dict.fromkeys(_iter_outer_binders(formula)) if b.op in ("sum", "expect")]
    binders = [binder for binder in binders if INFINITY not in binder.args and binder.args[2:] == binders[0].args[2:]]
    if not binders:
        return None
    difference, linearizer = get_relation_difference(formula), numeric.linearizer
    zeros = dict.fromkeys(binders, ZERO)
    remainder = substitute(difference, zeros)
    weights = [linearizer.simplify(substitute(difference, zeros | {binder: ONE}) - remainder) for binder in binders]
    if linearizer.to_form(difference - remainder - add(*map(mul, weights, binders, strict=True))):
        return None
    first = numeric.context.rename_bound_variable(binders[0], numeric.goal)
    bodies = [substitute(binder.args[1], {binder.args[0]: first.args[0]}) for binder in binders]
    return _Group(first, add(*map(mul, weights, bodies, strict=True)), linearizer.simplify(remainder))


def _prove_termwise(context: Context, goal: Term, mode: Mode = DEFAULT_MODE) -> Theorem | None:
    """Prove a relation between sums or expectations from the same relation between their bodies."""
    numeric = NumericGoal(context, goal, mode)
    if numeric.normal.op not in ("le", "eq"):
        return None
    group = _find_group(numeric, goal) if mode == DEFAULT_MODE else None
    if not (group := group or _find_group(numeric, numeric.normal)):
        return None
    binder, body, remainder = group
    share = remainder / (binder.args[3] - binder.args[2] + 1) if binder.op == "sum" else remainder
    for term in dict.fromkeys([body + share, body] if remainder is not ZERO else [body]):
        lemma = _prove_each_term(context, binder, make_term(goal.op, ZERO, term))
        if lemma and (theorem := NumericGoal(context, goal, mode).prove_by_scalar_tactics(LONG_EFFORT, [lemma])):
            return theorem
    return None


def _prove_each_term(context: Context, binder: Term, relation: Term) -> Theorem | None:
    formula = make_forall(binder.args[0], make_implies(_get_guard(binder), relation))
    with context.search.disable_tactics(INDUCTION):
        return run_with_effort_limit(TERM_EFFORT, partial(context.prove, formula))


def _prove_by_bounding_sums(context: Context, goal: Term) -> Theorem | None:
    """Bound the sums by the part of the goal that is proportional to their length, and then prove the rest."""
    numeric = NumericGoal(context, goal)
    if goal.op != "le" or BOUNDING in context.search.disabled or not (group := _find_group(numeric, goal)):
        return None
    binder, linearizer = group.binder, numeric.linearizer
    if binder.op != "sum" or len(limit := binder.args[3].free) != 1 or is_parameter(group.remainder):
        return None
    (count,) = limit
    constant = linearizer.field.to_term(linearizer.to_form(group.remainder).get((), ZERO_COEFFICIENT))
    share = linearizer.simplify(substitute(constant, {count: count + 1}) - constant)
    if count in share.free or not (lemma := _prove_each_term(context, binder, 0 <= group.body + share)):
        return None
    total = replace_body(binder, group.body) + share * (binder.args[3] - binder.args[2] + 1)
    bound = NumericGoal(context, 0 <= total).prove_by_scalar_tactics(MEDIUM_EFFORT, [lemma])
    with context.search.disable_tactics(BOUNDING):
        return bound and context.with_theorems(bound).prove(goal)


def _prove_by_potential(context: Context, goal: Term) -> Theorem | None:
    """Bound a sum by the first value of a nonnegative potential, which falls by at least each term."""
    numeric = NumericGoal(context, goal, Mode(unfolds=False))
    if goal.op != "le" or not (group := _find_group(numeric, goal)) or group.binder.op != "sum":
        return None
    index, _, lo, hi = group.binder.args
    form = dict(numeric.linearizer.to_form(group.remainder))
    share = numeric.linearizer.field.to_term(form.pop((), ZERO_COEFFICIENT)) / (hi - lo + 1)
    first = numeric.linearizer.to_term(form)
    starts = [part for part in iter_subterms(first) if part.op == "matrix_apply" and part.args[1:] == (lo,)]

    sequences = {part.args[0] for part in starts}
    if any(
        part.op == "matrix_apply" and part.args[0] in sequences and part not in starts for part in iter_subterms(first)
    ):
        return None

    def get_potential(time: Term) -> Term:
        return substitute(first, {part: make_term(part.op, part.args[0], time, data=part.data) for part in starts})

    decrease = get_potential(index) - get_potential(index + 1)
    step = make_forall(index, make_implies(_get_guard(group.binder), 0 <= group.body + share + decrease))
    lemmas = context.prove(make_and(0 <= get_potential(hi + 1), step)) if starts else None
    if lemmas is None:
        return None
    total = make_term("sum", index, decrease, lo, hi)
    subgoals = (
        eq(total, first - get_potential(hi + 1)),
        0 <= make_term("sum", index, group.body + share + decrease, lo, hi),
    )
    inner = context.with_theorems(lemmas)
    facts = [
        NumericGoal(inner, subgoal, Mode(unfolds=False)).prove_by_scalar_tactics(MEDIUM_EFFORT) for subgoal in subgoals
    ]
    outer = NumericGoal(
        context.make_root([*filter(None, facts), split_conjunction(lemmas)[0], *numeric.side_facts]),
        goal,
        Mode(unfolds=False),
    )
    return outer.prove_by_scalar_tactics(LONG_EFFORT)


def _prove_from_parameters(context: Context, goal: Term) -> Theorem | None:
    return NumericGoal(context, goal).prove_from_parameters(2 * MEDIUM_EFFORT)


def _prove_by_linearity(context: Context, goal: Term) -> Theorem | None:
    numeric = NumericGoal(context, goal, Mode(expands_sums=True))
    numeric.instances += filter(
        None, (derive_square_sign(context, v) for v in iter_summed_vectors(numeric.get_target()))
    )
    return prove_by_combination(numeric)


TACTICS = (
    Tactic(0, _prove_by_linearity, frozenset({"matrix_sum", "sum"})),
    Tactic(0, _prove_from_parameters),
    Tactic(0, _prove_from_bound_facts),
    Tactic(0, _prove_by_potential),
    Tactic(0, _prove_by_bounding_sums),
    Tactic(0, _prove_termwise),
    Tactic(0, _prove_by_expanding_sums),
    Tactic(0, _prove_by_variance),
)
COORDINATE_TACTIC = Tactic(0, _prove_in_coordinates)
