"""Prove that an expectation or a supremum exists."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from symvc.automation.congruence import discharge_pointwise, get_body
from symvc.automation.context import Context
from symvc.automation.expectation_rules import (
    derive_dominated_integrability,
    derive_expectation_of_sum,
)
from symvc.automation.matching import Substitution, make_metavariable, match_term
from symvc.automation.order_rules import A, B, apply_schema
from symvc.automation.proof_steps import discharge_premises, prove_alpha_equivalent
from symvc.automation.tactics.probability.instantiation import find_witnesses, iter_relevant_instances
from symvc.automation.tactics.probability.normal_form import (
    derive_normal_form,
    rewrite_as_product,
    rewrite_as_sum,
    separate_constants,
)
from symvc.automation.tactics.probability.symbolic_bounds import estimate_bounds
from symvc.automation.tactics.probability.universals import UniversalHypothesis, list_random_facts, list_universals
from symvc.automation.term_analysis import expand_summands, get_atoms
from symvc.kernel.probability.binding import apply_renaming, derive_binder_congruence
from symvc.kernel.probability.expectation import (
    derive_bounded_integrability,
    derive_entry_independence,
    derive_expectation_linearity,
    derive_expectation_of_product,
    derive_finite_integrability,
    make_integrable,
)
from symvc.kernel.probability.language import make_cardinality, make_representative
from symvc.kernel.probability.occurrences import BoundsEstimator, get_index_limits
from symvc.kernel.probability.suprema import derive_bounded_above, derive_bounded_body
from symvc.kernel.terms import (
    INTEGER,
    ONE,
    TWO,
    ZERO,
    Sort,
    Term,
    add,
    eq,
    exp,
    get_conjuncts,
    make_fresh_variable,
    make_number,
    make_term,
    make_variable,
    mul,
    replace_body,
    substitute,
)
from symvc.kernel.theorem import RuleError, Theorem, apply_weakening
lazy from symvc.kernel.probability.conditioning import derive_tower_property

type ExistenceMethod = Callable[[Context, Term], Iterator[Theorem | None]]


def prove_existence(context: Context, goal: Term) -> Theorem | None:
    binder = context.rename_bound_variable(make_term("expect" if goal.op == "integrable" else "sup", *goal.args))
    renamed_goal = make_term(goal.op, *binder.args)
    for method in INTEGRABILITY_METHODS if goal.op == "integrable" else (_prove_supremum_bounded,):
        with suppress(RuleError):
            for theorem in method(context, binder):
                if theorem is not None:
                    return apply_renaming(apply_weakening(theorem, renamed_goal), goal)
    return None


def _make_bounds_estimator(context: Context) -> BoundsEstimator:
    def estimate(term: Term) -> tuple[Term, Term]:
        lo, hi = estimate_bounds(context, term)
        if lo is None or hi is None:
            raise RuleError("no range is known")
        return lo, hi

    return estimate


def _prove_by_boundedness(context: Context, mean: Term) -> Iterator[Theorem | None]:
    yield discharge_premises(context, derive_bounded_integrability(mean, _make_bounds_estimator(context)))


def _prove_by_finiteness(context: Context, mean: Term) -> Iterator[Theorem | None]:
    yield discharge_premises(context, derive_finite_integrability(mean))


def _prove_by_distribution(context: Context, mean: Term) -> Iterator[Theorem | None]:
    if context.search.prove_integrability:
        yield context.search.prove_integrability(context, mean)


def _prove_by_hypothesis(context: Context, mean: Term) -> Iterator[Theorem | None]:
    for fact in iter_relevant_instances(context, mean):
        context.cache_theorem(fact)
    yield context.lookup_theorem(make_integrable(mean))
    for universal in list_universals(context):
        for fact in _iter_integrable_instances(context, universal, mean) if universal.has_real_variable else ():
            other_body = substitute(fact.conclusion.args[1], {fact.conclusion.args[0]: mean.args[0]})
            if equation := context.simplifier.derive_trivial(eq(mean.args[1], other_body)):
                renamed = apply_renaming(fact, make_integrable(replace_body(mean, other_body)))
                yield _transfer_integrability(context, mean, equation, renamed)


def _iter_integrable_instances(context: Context, universal: UniversalHypothesis, mean: Term) -> Iterator[Theorem]:
    """Yield the integrability facts of each instance of `universal` in which one of them matches `mean`."""
    metavariables = {variable: make_metavariable(variable) for variable in universal.variables}
    patterns = (part for part in get_conjuncts(substitute(universal.body, metavariables)) if part.op == "integrable")
    for pattern in patterns:
        for match in match_term(make_term("expect", *pattern.args), mean, Substitution()):
            values = [match.values.get(metavariable, variable) for variable, metavariable in metavariables.items()]
            facts = universal.instantiate_body(context, values)
            yield from (fact for fact in facts if fact.conclusion.op == "integrable")


def _prove_by_written_summands(context: Context, mean: Term) -> Iterator[Theorem | None]:
    """Prove integrability summand by summand, without expanding squares, which may occur in a hypothesis."""
    variable, body, _ = mean.args
    parts = expand_summands(body, frozenset({variable}))
    terms = [(weight, mul(*factors)) for weight, factors in parts if factors]
    if len(terms) != 1 or terms[0][1].size < body.size:
        constant = add(*(weight for weight, factors in parts if not factors))
        rule = derive_expectation_linearity(mean, constant, terms)
        yield _transfer_integrability(context, mean, prove_alpha_equivalent(body, body), rule)


def _prove_by_normal_form(context: Context, mean: Term) -> Iterator[Theorem | None]:
    """Prove integrability of each component of the normal form."""
    body = mean.args[1]
    if body.op == "abs":
        yield discharge_premises(context, derive_dominated_integrability(mean, body.args[0]))
    equation = derive_normal_form(context, body)
    constant, terms = separate_constants(context, equation.conclusion.args[1], mean.args[0])
    if terms != [(ONE, body)] or constant is not ZERO:
        yield _transfer_integrability(context, mean, equation, derive_expectation_linearity(mean, constant, terms))
    elif sum_equation := rewrite_as_sum(context, mean):
        rule = derive_expectation_of_sum(replace_body(mean, sum_equation.conclusion.args[1]))
        yield _transfer_integrability(context, mean, sum_equation, rule)
    elif product_equation := rewrite_as_product(context, mean):
        rule = derive_expectation_of_product(replace_body(mean, product_equation.conclusion.args[1]))
        yield _transfer_integrability(context, mean, product_equation, rule)
    elif mean.args[2].op == "iid":
        entries = [atom.args[-1] for atom in get_atoms(body) if atom.op == "apply" and atom.args[-1].op == "entry"]
        if entries:
            yield discharge_premises(context, derive_entry_independence(mean, entries[0].args[1]))


def _transfer_integrability(context: Context, mean: Term, equation: Theorem, rule: Theorem) -> Theorem | None:
    """Prove that `mean` exists from `rule`, which concludes that an expectation with an equal body exists."""
    theorem = discharge_premises(context, rule)
    if theorem is None:
        return None
    other = apply_weakening(theorem, get_conjuncts(theorem.conclusion)[-1])
    other_body = other.conclusion.args[1]
    pointwise = context.restate(equation, eq(mean.args[1], other_body))
    congruence = pointwise and discharge_pointwise(context, derive_binder_congruence(mean, other_body), mean, pointwise)
    implication = make_term("implies", other.conclusion, make_integrable(mean))
    return congruence and discharge_premises(context, apply_weakening(congruence, implication), other)


def _prove_by_tower_property(context: Context, mean: Term) -> Iterator[Theorem | None]:
    """Prove that a conditional expectation of an integrable variable is integrable."""
    variable, inner, law = mean.args
    if inner.op == "expect" and inner.args[2].op == "posterior" and inner.args[2].args[1] is variable:
        original = context.rename_bound_variable(make_term("expect", *inner.args[:2], law), mean)
        if variable not in original.free:
            theorem = discharge_premises(context, derive_tower_property(original, inner.args[2].args[2:]))
            existence = theorem and apply_weakening(theorem, get_conjuncts(theorem.conclusion)[-1])
            yield existence and apply_renaming(existence, make_integrable(mean))


def _prove_by_conditional_jensen(context: Context, mean: Term) -> Iterator[Theorem | None]:
    """Dominate the square of a conditional expectation by the conditional expectation of the square."""
    body = mean.args[1]
    if body.op == "pow" and body.args[1] is TWO and body.args[0].op == "expect" and "posterior" in body.ops:
        majorant = replace_body(body.args[0], body.args[0].args[1] ** 2)
        if bound := context.prove(body <= majorant):
            premise = A**2 <= B, bound
            pointwise = apply_schema(
                make_term("abs", A**2) <= make_term("abs", B), {A: body.args[0], B: majorant}, premise
            )
            rule = derive_dominated_integrability(mean, majorant)
            yield discharge_pointwise(context, rule, mean, pointwise)


def _get_integrable_bodies(context: Context, mean: Term) -> list[Term]:
    """Return the bodies, over the variable of `mean`, that are integrable by hypothesis."""
    formulas = (fact.conclusion for fact in (*list_random_facts(context), *iter_relevant_instances(context, mean)))
    integrables = (formula for formula in formulas if formula.op == "integrable" and formula.args[2] is mean.args[2])
    return [substitute(other.args[1], {other.args[0]: mean.args[0]}) for other in integrables]


def _prove_by_domination(context: Context, mean: Term) -> Iterator[Theorem | None]:
    for majorant in _iter_majorants(context, mean.args[1]):
        yield discharge_premises(context, derive_dominated_integrability(mean, majorant))
    if (bodies := _get_integrable_bodies(context, mean)) and "domination" not in context.search.disabled:
        constants = [atom for body in bodies for atom in get_atoms(body) if mean.args[0] not in atom.free]
        majorant = add(ONE, *(make_term("abs", body) for body in bodies), *(constant**2 for constant in constants))
        with context.search.disable_tactics("domination"):
            theorem = discharge_premises(context, derive_dominated_integrability(mean, 2 * majorant))
        yield theorem


def _iter_majorants(context: Context, body: Term) -> Iterator[Term]:
    if body.op == "mul":
        unbounded_factors = [arg for arg in body.args if arg.op not in ("indicator", "sign")]
        if len(unbounded_factors) < len(body.args):
            yield mul(*unbounded_factors)
        if len(body.args) == 2 and all(arg.op == "apply" or "posterior" in arg.ops for arg in body.args):
            yield add(*(arg**2 for arg in body.args))
    if body.op == "apply" and any("exp" in universal.body.ops for universal in list_universals(context)):
        yield exp(body) + exp(-body)
    if body.op == "exp" and (upper_bound := estimate_bounds(context, body)[1]) is not None:
        yield upper_bound
    if body.op in ("max", "min"):
        yield add(*(make_term("abs", arg) for arg in body.args))
    for atom in get_atoms(body):
        if atom.op == "sup" and isinstance(atom.args[0].sort, Sort):
            yield _sum_over_members(body, atom)
        elif atom.op == "sup" and (limits := get_index_limits(atom)):
            yield make_term("sum", atom.args[0], make_term("abs", substitute(body, {atom: get_body(atom)})), *limits)


def _sum_over_members(term: Term, sup: Term) -> Term:
    """Return the sum of |`term`| over the class of `sup`, with `sup` replaced by its body at each member."""
    member, body = sup.args[0], get_body(sup)
    count, index = make_cardinality(member), make_fresh_variable(make_variable("k", INTEGER), [term, body])
    value = substitute(body, {member: make_representative(count, index)})
    return make_term("sum", index, make_term("abs", substitute(term, {sup: value})), ONE, count)


INTEGRABILITY_METHODS: tuple[ExistenceMethod, ...] = (
    _prove_by_boundedness,
    _prove_by_finiteness,
    _prove_by_distribution,
    _prove_by_hypothesis,
    _prove_by_tower_property,
    _prove_by_conditional_jensen,
    _prove_by_written_summands,
    _prove_by_normal_form,
    _prove_by_domination,
)


def _prove_supremum_bounded(context: Context, sup: Term) -> Iterator[Theorem | None]:
    variable, where = sup.args
    is_member = isinstance(variable.sort, Sort)
    for witness in [variable] if is_member and where.args[0].op == "true" else find_witnesses(context, sup):
        if not context.prove(substitute(where.args[0], {variable: witness})):
            continue
        if is_member or get_index_limits(sup):
            with suppress(RuleError):
                yield discharge_premises(context, derive_bounded_body(sup, witness, _make_bounds_estimator(context)))
        for bound in _iter_upper_bounds(context, sup):
            yield discharge_premises(context, derive_bounded_above(sup, witness, bound))
        return


def _iter_upper_bounds(context: Context, sup: Term) -> Iterator[Term]:
    variable, (condition, body) = sup.args[0], sup.args[1].args
    if isinstance(variable.sort, Sort):
        yield _sum_over_members(sup, sup)
        return
    if (upper_bound := context.with_assumptions(condition).ranges.get_range(body).hi) is not None:
        yield make_number(upper_bound)
    yield from (substitute(body, {variable: point}) for point in find_witnesses(context, sup))
    yield ZERO
