"""Bound a moment generating function from hypotheses about its factors, and a tail by the Chernoff method."""

from collections.abc import Iterator
from itertools import islice

from symvc.automation.congruence import get_binder_condition, get_body, lift_relation
from symvc.automation.context import Context
from symvc.automation.inversion import get_coefficients, guess_solutions
from symvc.automation.order_rules import apply_transitivity, weaken_relation
from symvc.automation.proof_steps import generalize_under_condition
from symvc.automation.tactics.analysis.steps import attempt, discharge, expect, get_conjunct
from symvc.automation.tactics.distributions.evaluation import apply_equivalence
from symvc.automation.tactics.probability.normal_form import derive_normal_form, separate_constants
from symvc.automation.tactics.probability.scalar_abstraction import (
    get_scalar_context,
    prove_by_abstraction,
    prove_from_facts,
)
from symvc.automation.tactics.probability.universals import get_atom_facts, list_universals
from symvc.automation.term_analysis import get_atoms, is_scalar
from symvc.kernel.calculus import differentiate_term
from symvc.kernel.probability.binding import apply_renaming, derive_binder_congruence
from symvc.kernel.probability.canonical import canonicalize_term
from symvc.kernel.probability.expectation import derive_expectation_linearity, make_integrable
from symvc.kernel.probability.language import make_expectation, unpack_expectations
from symvc.kernel.probability.occurrences import get_index_limits
from symvc.kernel.terms import (
    ONE,
    REAL,
    ZERO,
    Term,
    add,
    eq,
    exp,
    get_conjuncts,
    get_free_variables,
    get_relation_difference,
    iter_subterms,
    log,
    make_term,
    make_variable,
    negate_formula,
    replace_body,
    substitute,
)
from symvc.kernel.theorem import Theorem, apply_discharge, apply_generalisation, apply_instantiation, derive_conjunction


def _split_exponent(mean: Term) -> tuple[Term, Term, Term]:
    """Return the random variable X, and the numbers a and b, for which `mean` is that of exp(a + b*X)."""
    body = expect(mean.args[1] if mean.op == "expect" and mean.args[1].op == "exp" else None)
    atoms = [atom for atom in get_atoms(body) if mean.args[0] in atom.free]
    variable = expect(atoms[0] if len(atoms) == 1 and atoms[0].op == "apply" else None)
    stand_in = make_variable("@X")
    offset, slope = expect(get_coefficients(substitute(body.args[0], {variable: stand_in}), stand_in, 1))
    return variable, offset, slope


def _substitute_known_moments(context: Context, term: Term) -> Term:
    equations = (fact.args for fact in context.facts if fact.op == "eq")
    values = {canonicalize_term(left): right for left, right in equations if is_scalar(right)}
    return substitute(term, {atom: values.get(canonicalize_term(atom), atom) for atom in get_atoms(term)})


def _iter_instances(context: Context, mean: Term) -> Iterator[tuple[list[Theorem], Term]]:
    """Yield each instance of a hypothesis that bounds `mean` up to a constant factor, and the resulting bound."""
    variable, offset, slope = _split_exponent(mean)
    for universal in list_universals(context):
        relation, rate = get_conjuncts(universal.body)[-1], universal.variables[-1]
        parts = attempt(_split_exponent, relation.args[0]) if relation.op == "le" else None
        if parts is None or parts[0].args[0] is not variable.args[0] or len(parts[0].args) != len(variable.args):
            continue
        values = dict(zip(parts[0].args, variable.args, strict=True))
        values[rate] = context.normalize(expect(next(iter(guess_solutions(parts[2], rate, slope)), None)))
        if values.keys() >= {*universal.variables}:
            facts = universal.instantiate_body(context, [values[x] for x in universal.variables])
            if facts and facts[-1].conclusion.op == "implies":
                facts = [discharge(context, facts[-1])]
            instance = {x: values[x] for x in universal.variables}
            bound = substitute(relation.args[1], instance) * exp(offset - substitute(parts[1], instance))
            yield facts, context.normalize(_substitute_known_moments(context, bound))


def _derive_proportionality(context: Context, mean: Term, existence: Theorem) -> Theorem:
    """Derive that the mean of an exponential exists, and is a constant times the one that `existence` is about."""
    outcome, body, _ = mean.args
    other = substitute(existence.conclusion.args[1], {existence.conclusion.args[0]: outcome})
    factor = exp(context.normalize(body.args[0] - other.args[0]))
    existence = apply_renaming(existence, make_integrable(replace_body(mean, other)))
    linearity = discharge(context, derive_expectation_linearity(mean, ZERO, [(factor, other)]), existence)
    scaled = linearity.conclusion.args[0].args[0]
    pointwise = apply_generalisation(outcome, expect(context.simplifier.derive_trivial(eq(body, scaled.args[1]))))
    congruence = discharge(context, derive_binder_congruence(mean, scaled.args[1]), pointwise)
    return derive_conjunction(
        apply_transitivity(get_conjunct(congruence, 0), get_conjunct(linearity, 0)),
        apply_equivalence(get_conjunct(congruence, 1), get_conjunct(linearity, 1)),
    )


def _factor_constant(context: Context, mean: Term) -> Theorem:
    outcome, body, _ = mean.args
    constant, terms = separate_constants(context, expect(body.args[0] if body.op == "exp" else None), outcome)
    expect(terms if terms and constant is not ZERO else None)
    core = replace_body(mean, exp(context.normalize(add(*(weight * term for weight, term in terms)))))
    return _derive_proportionality(context, mean, expect(context.prove(make_integrable(core))))


def derive_constant_factor(context: Context, mean: Term) -> Theorem:
    """Derive that the constant part of the exponent in `mean` comes out as a factor."""
    equation = get_conjunct(_factor_constant(context, mean), 0)
    return apply_transitivity(equation, derive_normal_form(context, equation.conclusion.args[1]))


def prove_generating_function_exists(context: Context, mean: Term) -> Theorem | None:
    for facts, _ in attempt(list, _iter_instances(context, mean)) or ():
        for existence in (fact for fact in facts if fact.conclusion.op == "integrable"):
            if existence.conclusion.args[1].op == "exp" and (
                theorem := attempt(_derive_proportionality, context, mean, existence)
            ):
                return get_conjunct(theorem, 1)
    theorem = attempt(_factor_constant, context, mean)
    return theorem and get_conjunct(theorem, 1)


def _bound_atom(context: Context, atom: Term) -> Theorem:
    if atom.op in ("product", "sum"):
        binder = context.rename_bound_variable(atom)
        inner = context.with_assumptions(get_binder_condition(binder))
        theorem = expect(lift_relation(context, binder, derive_upper_bound(inner, binder.args[1])))
        return apply_renaming(theorem, atom <= theorem.conclusion.args[1])
    for facts, bound in _iter_instances(context, atom):
        if instance := prove_from_facts(context.with_theorems(*facts), atom <= bound):
            return instance
    return expect(None)


def derive_upper_bound(context: Context, term: Term) -> Theorem:
    """Derive `term <= bound`, where `bound` has a hypothesis's bound for each moment generating function."""
    theorem = weaken_relation(derive_normal_form(context, term), "le")
    for atom in (atom for atom in get_atoms(theorem.conclusion.args[1]) if "exp" in atom.ops):
        bound, current = _bound_atom(context, atom), theorem.conclusion.args[1]
        signs = [expect(context.prove(0 <= atom))] if atom.op == "product" else get_atom_facts(context, atom)
        step = current <= substitute(current, {atom: bound.conclusion.args[1]})
        theorem = apply_transitivity(theorem, expect(prove_by_abstraction(context, step, [bound, *signs])))
    return theorem


def derive_expectation_order(context: Context, lower: Term, upper: Term) -> Theorem:
    """Derive `lower <= upper` from the order of their bodies, under any number of matching expectations."""
    if not lower.op == upper.op == "expect" or lower.args[::2] != upper.args[::2]:
        return expect(context.prove(lower <= upper))
    pointwise = derive_expectation_order(context, lower.args[1], upper.args[1])
    return expect(lift_relation(context, lower, pointwise))


def _iter_optimal_rates(context: Context, moment: Term, rate: Term) -> Iterator[Term]:
    """Yield the values of `rate` that may minimize the bound on `moment`: a stationary point, and the largest one."""
    guards = (part for universal in list_universals(context) for part in iter_subterms(universal.theorem.conclusion))
    limits = [part.args[1] for part in guards if part.op in ("le", "lt") and part.args[0].op == "abs"]
    limits = [limit for limit in limits if is_scalar(limit) and limit.free <= context.used_variables][:1]
    inner = context.with_assumptions(0 < rate, *(rate < limit for limit in limits))
    solutions = _find_stationary_points(inner, log(derive_upper_bound(inner, moment).conclusion.args[1]), rate)
    yield from map(get_scalar_context(context).normalize, (*solutions, *limits))


def _find_stationary_points(context: Context, function: Term, rate: Term) -> tuple[Term, ...]:
    scalars = get_scalar_context(context)
    return guess_solutions(scalars.normalize(differentiate_term(scalars.normalize(function), rate)), rate)[:1]


def _list_branches(term: Term) -> list[Term]:
    """Return terms whose maximum is at least `term`, if it increases with the one absolute value in it."""
    parts = iter_subterms(term, under_binders=False)
    magnitudes = [part for part in parts if part.op == "abs" and not is_scalar(part)]
    return [substitute(term, {part: sign * part.args[0]}) for part in magnitudes[-1:] for sign in (1, -1)] or [term]


def iter_chernoff_bounds(context: Context, probability: Term, is_lower_bound: bool) -> Iterator[Theorem]:
    """Yield bounds on `probability`, or on that of its complement."""
    bindings, indicator = unpack_expectations(probability)
    if indicator.op != "indicator" or indicator.args[0].op not in ("lt", "le"):
        return
    margin = get_relation_difference(negate_formula(indicator.args[0]) if is_lower_bound else indicator.args[0])
    margins = _list_branches(margin)
    rate = context.make_fresh_variable(make_variable("lambda"), probability)
    candidates = [
        attempt(list, _iter_optimal_rates(context, make_expectation(exp(rate * margin), *bindings), rate)) or []
        for margin in margins
    ]
    lower = make_expectation(1 - indicator, *bindings) if is_lower_bound else probability
    for rates in zip(*candidates, strict=False):
        upper = make_expectation(add(*(exp(r * m) for r, m in zip(rates, margins, strict=True))), *bindings)
        if theorem := attempt(_bound_through, context, lower, upper):
            yield theorem


def _bound_through(context: Context, lower: Term, upper: Term) -> Theorem:
    return apply_transitivity(derive_expectation_order(context, lower, upper), derive_upper_bound(context, upper))


def derive_exponential_bound(context: Context, mean: Term) -> Theorem:
    """Derive an upper bound on the mean of an exponential. A maximum in its exponent is bounded by a sum."""
    bindings, body = unpack_expectations(mean)
    maxima = [atom for atom in get_atoms(expect(body if body.op == "exp" else None)) if atom.op == "sup"]
    if not maxima:
        return derive_upper_bound(context, mean)
    maximum = context.rename_bound_variable(maxima[0], mean)
    summands = (substitute(body, {maxima[0]: branch}) for branch in _list_branches(get_body(maximum)))
    total = make_term("sum", maximum.args[0], add(*summands), *expect(get_index_limits(maximum)))
    return _bound_through(context, mean, make_expectation(total, *bindings))


def iter_maximal_bounds(context: Context, mean: Term, goal: Term) -> Iterator[Theorem]:
    """Yield bounds on the mean of a maximum, by Jensen's inequality at the best rate and at each rate in `goal`."""
    bindings, maximum = unpack_expectations(mean)
    rate, value = (context.make_fresh_variable(make_variable(name), mean, goal) for name in ("lambda", "M"))
    inner, moment = context.with_assumptions(0 < rate), make_expectation(exp(rate * maximum), *bindings)
    bound = attempt(derive_exponential_bound, inner, moment) if maximum.op == "sup" else None
    if not (bound and (jensen := inner.prove(exp(rate * mean) <= moment))):
        return
    exponent = get_scalar_context(inner).normalize(log(bound.conclusion.args[1]))
    if theorem := prove_by_abstraction(inner, rate * mean <= exponent, [apply_transitivity(jensen, bound)]):
        optima = _find_stationary_points(inner, exponent - rate * value, rate)
        rates = [x for x in get_free_variables(goal) if x.sort == REAL and x not in exponent.free]
        for candidate in (*rates, *(substitute(optimum, {value: mean}) for optimum in optima)):
            yield apply_instantiation(apply_discharge(0 < rate, theorem), {rate: candidate})


def list_two_sided_tails(context: Context) -> list[Theorem]:
    """Return a bound on every tail of each variable whose moment generating function has one."""
    t, theorems = context.make_fresh_variable(make_variable("t")), list[Theorem]()
    for universal in list_universals(context):
        relation = get_conjuncts(universal.body)[-1]
        parts = attempt(_split_exponent, relation.args[0]) if relation.op == "le" else None
        if parts is not None and len(universal.variables) == 1:
            deviation = substitute(relation.args[0].args[1].args[0], {universal.variables[0]: ONE})
            event = t < make_term("abs", context.normalize(deviation))
            probability = replace_body(relation.args[0], make_term("indicator", event))
            bounds = iter_chernoff_bounds(context.with_assumptions(0 < t), probability, is_lower_bound=False)
            theorems += (generalize_under_condition(t, 0 < t, bound) for bound in islice(bounds, 1))
    return theorems
