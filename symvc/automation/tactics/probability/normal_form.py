"""A normal form for terms with expectations: each is pushed inward, as far as linearity and independence allow."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import combinations

from symvc.automation.congruence import derive_body_congruence, get_binder_condition, get_body, lift_relation
from symvc.automation.context import Context
from symvc.automation.expectation_rules import (
    derive_expectation_of_sum,
    derive_fubini,
    derive_rademacher_expectation,
)
from symvc.automation.order_rules import apply_transitivity
from symvc.automation.proof_steps import (
    apply_equation,
    derive_rule_equation,
    discharge_premises,
    get_first_conjunct,
    prove_alpha_equivalent,
)
from symvc.automation.tactics.probability.indexed_terms import (
    collapse_sum,
    rewrite_forall_as_product,
    rewrite_zero_sum_as_product,
)
from symvc.automation.tactics.probability.universals import iter_value_lists
from symvc.automation.term_analysis import expand_summands, get_atoms, has_subterm, list_outer_subterms
from symvc.kernel.budget import spend_effort
from symvc.kernel.oracles.polynomials import powers_to_term
from symvc.kernel.probability import expectation as rules
from symvc.kernel.probability.binding import apply_renaming
from symvc.kernel.probability.canonical import canonicalize_term
from symvc.kernel.probability.language import RADEMACHER_LAW, RADEMACHER_SORT
from symvc.kernel.probability.suprema import derive_supremum_scaling
from symvc.kernel.terms import (
    INFINITY,
    INTEGER,
    ONE,
    TWO,
    ZERO,
    Sort,
    Term,
    add,
    eq,
    exp,
    iter_subterms,
    make_number,
    make_term,
    make_variable,
    mul,
    negate_formula,
    replace_body,
    substitute,
)
from symvc.kernel.theorem import RuleError, Theorem, apply_case_split, apply_rewrite, derive_assumption
lazy from symvc.automation.tactics.probability.known_values import simplify_conditional_mean

REDUCIBLE_OPERATORS = frozenset({"expect", "sup", "replaced"})


def derive_normal_form(context: Context, term: Term) -> Theorem:
    """Prove that `term` equals its normal form."""

    def normalize_term() -> Theorem:
        equation = _rewrite_right_side(prove_alpha_equivalent(term, term), _derive_atom_equations(context, term))
        return _normalize_right_side(context, equation)

    spend_effort(term.size)
    return context.get_or_compute(("normal form", term), normalize_term)


def _normalize_right_side(context: Context, equation: Theorem) -> Theorem:
    """Put the right side of `equation` in scalar normal form, and collapse sums that have only one nonzero term."""
    right = equation.conclusion.args[1]
    normal = context.normalize(right)
    if normal is not right:
        equation = apply_transitivity(equation, context.simplifier.derive_normal_form(right))
    summations = [part for part in list_outer_subterms(normal) if part.op == "sum"]
    collapsed = [change for summation in summations if (change := collapse_sum(context, summation))]
    return _normalize_right_side(context, _rewrite_right_side(equation, collapsed)) if collapsed else equation


def _rewrite_right_side(equation: Theorem, changes: list[Theorem]) -> Theorem:
    for change in changes:
        left, right = equation.conclusion.args
        with suppress(RuleError):
            equation = apply_rewrite(equation, change, eq(left, apply_equation(right, change)))
    return equation


def normalize_fact(context: Context, fact: Theorem) -> Theorem:
    for change in _derive_atom_equations(context, fact.conclusion):
        with suppress(RuleError):
            fact = apply_rewrite(fact, change, apply_equation(fact.conclusion, change))
    return context.restate(fact, context.simplifier.normalize_formula(fact.conclusion)) or fact


def _derive_atom_equations(context: Context, term: Term) -> list[Theorem]:
    """Return an equation for each atom of `term` that is not in normal form, the largest first."""
    equations = []
    for atom in get_atoms(term):
        if not REDUCIBLE_OPERATORS.isdisjoint(atom.ops):
            equation = context.inherit_or_compute(("atom equation", atom), partial(_normalize_atom, context, atom))
            if equation and not has_subterm(equation.conclusion.args[1], equation.conclusion.args[0]):
                equations.append(equation)
    return equations


def _normalize_atom(context: Context, atom: Term) -> Theorem | None:
    if atom.op in ("apply", "sign"):
        accesses = (arg for arg in atom.args if arg.op == "entry" and arg.args[0].op == "replaced")
        return next((rules.derive_replaced_entry(atom, access) for access in accesses), None)
    method = NORMALIZERS.get(atom.op)
    if method is None or atom in context.search.normal_atoms or INFINITY in atom.args:
        return None
    theorem = method(context, context.rename_bound_variable(atom))
    if theorem is None:
        return None
    theorem = _normalize_right_side(context, apply_renaming(theorem, eq(atom, theorem.conclusion.args[1])))
    context.search.normal_atoms.update(part for part in get_atoms(theorem.conclusion.args[1]) if part.op in NORMALIZERS)
    return theorem


def separate_constants(context: Context, normal: Term, variable: Term) -> tuple[Term, list[tuple[Term, Term]]]:
    """Split `normal` into a constant and (weight, body) pairs, in which only the body depends on `variable`."""
    weights: dict[Term, list[Term]] = {}
    for monomial, number in context.simplifier.to_poly(normal).items():
        dependent = powers_to_term(pair for pair in monomial if variable in pair[0].free)
        independent = powers_to_term(pair for pair in monomial if variable not in pair[0].free)
        weights.setdefault(dependent, []).append(mul(make_number(number), independent))
    return add(*weights.pop(ONE, [])), [(add(*weight), body) for body, weight in weights.items()]


def _normalize_sum_or_product(context: Context, binder: Term) -> Theorem | None:
    equation = derive_normal_form(context.with_assumptions(get_binder_condition(binder)), binder.args[1])
    return lift_relation(context, binder, equation)


def _normalize_supremum(context: Context, sup: Term) -> Theorem | None:
    """Move constant terms and a positive common factor out of `sup`."""
    variable, (condition, body) = sup.args[0], sup.args[1].args
    inner = context.with_assumptions(condition)
    equation = derive_normal_form(inner, body)
    constant, terms = separate_constants(inner, equation.conclusion.args[1], variable)
    weight = _find_common_factor(context, [weight for weight, _ in terms])
    core = inner.normalize(add(*(coefficient * body for coefficient, body in terms)) / weight)
    scaled = None
    if weight is not ONE or constant is not ZERO:
        scaled = derive_rule_equation(context, derive_supremum_scaling(replace_body(sup, core), weight, constant))
    return _lift_and_chain(context, sup, equation, scaled)


def _find_common_factor(context: Context, weights: list[Term]) -> Term:
    summands = [summand for weight in weights for summand in context.simplifier.to_poly(weight).items()]
    monomials = [dict(monomial) for monomial, _ in summands]
    bases = dict.fromkeys(base for monomial in monomials for base in monomial)
    min_exponents = {base: min(monomial.get(base, 0) for monomial in monomials) for base in bases}
    shared = powers_to_term((base, e) for base, e in min_exponents.items() if e and context.prove_quickly(0 < base))
    return mul(make_number(min((abs(number) for _, number in summands), default=1)), shared)


def _normalize_expectation(context: Context, mean: Term) -> Theorem | None:
    if mean.args[2].op == "posterior" and (step := simplify_conditional_mean(context, mean)):
        return apply_transitivity(step, derive_normal_form(context, step.conclusion.args[1]))
    if "expect" not in mean.args[1].ops and (value := _reduce_by_distribution(context, mean)):
        return value
    equation = derive_normal_form(context, mean.args[1])
    body = equation.conclusion.args[1]
    constant, terms = separate_constants(context, body, mean.args[0])
    linear = None
    if constant is not ZERO or len(terms) != 1 or terms[0][0] is not ONE:
        linear = derive_rule_equation(context, rules.derive_expectation_linearity(mean, constant, terms))
    theorem = _lift_and_chain(context, mean, equation, linear)
    if theorem is None:
        return None
    means = [replace_body(mean, part) for _, part in terms] if linear else [replace_body(mean, body)]
    reductions = (_reduce_monomial_expectation(context, part) for part in sorted(means, key=lambda part: -part.size))
    return _rewrite_right_side(theorem, list(filter(None, reductions)))


def _lift_and_chain(context: Context, binder: Term, equation: Theorem, step: Theorem | None) -> Theorem | None:
    """Lift `equation` from the body to `binder`, and continue with `step`, whose left side has an equal body."""
    if step is None:
        return lift_relation(context, binder, equation)
    congruence = derive_body_congruence(context, binder, equation, get_body(step.conclusion.args[0]))
    return congruence and apply_transitivity(congruence, step)


def _reduce_monomial_expectation(context: Context, mean: Term) -> Theorem | None:
    """Reduce the expectation of a product in normal form, all of whose factors are random."""
    if canonicalize_term(mean) in context.search.normal_atoms:
        return None
    for method in (
        _reduce_by_distribution,
        _reduce_sum,
        _reduce_rademacher,
        _reorder_expectations,
        _reduce_sample_entries,
        _reduce_product,
        _reduce_binary_indicator,
    ):
        with suppress(RuleError):
            if theorem := method(context, mean):
                equation = get_first_conjunct(theorem)
                return apply_transitivity(equation, derive_normal_form(context, equation.conclusion.args[1]))
    return None


def _get_factors(body: Term) -> list[Term]:
    """Return the factors of `body`, with a squared sum as two factors, which variances require."""
    factors = []
    for part in body.args if body.op == "mul" else (body,):
        is_squared_sum = part.op == "pow" and part.args[0].op == "sum" and part.args[1] is TWO
        factors += [part.args[0], part.args[0]] if is_squared_sum else [part]
    return factors


def rewrite_as_sum(context: Context, mean: Term) -> Theorem | None:
    """Prove that the body of `mean` equals a single sum, if its other factors are sums, applications or signs."""
    factors = _get_factors(mean.args[1])
    sum_term = next((factor for factor in factors if factor.op == "sum"), None)
    if sum_term is None or any(factor.op not in ("sum", "apply", "sign") for factor in factors):
        return None
    factors.remove(sum_term)
    sum_term = context.rename_bound_variable(sum_term, mean, mean.args[1])
    return context.simplifier.derive_trivial(eq(mean.args[1], replace_body(sum_term, mul(sum_term.args[1], *factors))))


def _apply_to_equal_body(
    context: Context, mean: Term, equation: Theorem | None, rule: Callable[[Term], Theorem]
) -> Theorem | None:
    """Apply `rule` to `mean` after rewriting its body with `equation`."""
    if equation is None:
        return None
    step = derive_rule_equation(context, rule(replace_body(mean, equation.conclusion.args[1])))
    return step and _lift_and_chain(context, mean, equation, step)


def _reduce_by_distribution(context: Context, mean: Term) -> Theorem | None:
    evaluate = context.search.evaluate_expectation
    return evaluate(context, mean) if evaluate else None


def _reduce_sum(context: Context, mean: Term) -> Theorem | None:
    return _apply_to_equal_body(context, mean, rewrite_as_sum(context, mean), derive_expectation_of_sum)


def _reduce_rademacher(context: Context, mean: Term) -> Theorem | None:
    return derive_rademacher_expectation(mean) if mean.args[2] is RADEMACHER_LAW else None


def _reduce_binary_indicator(context: Context, mean: Term) -> Theorem | None:
    """Rewrite the indicator of an event about a 0/1 variable `x` as `x` or `1 - x`."""
    body = mean.args[1]
    if body.op != "indicator":
        return None
    parts = list_outer_subterms(body.args[0], lambda part: part.op in ("apply", "indicator"))
    labels = {part for part in parts if part.op in ("apply", "indicator")}
    if len(labels) != 1:
        return None
    (label,) = labels
    low, high = (context.normalize(substitute(body, {label: value})) for value in (ZERO, ONE))
    if not low.op == high.op == "num":
        return None
    if label.op != "indicator" and [ZERO, ONE] not in iter_value_lists(context, label):
        return None
    equation = context.prove(eq(body, low + (high - low) * label))
    return equation and lift_relation(context, mean, equation)


def _get_nesting_rank(variable: Term) -> tuple[bool, bool, str]:
    sort = variable.data[1]
    return sort in (RADEMACHER_SORT, Sort("sample", RADEMACHER_SORT)), sort.kind != "sample", repr(sort)


def _reorder_expectations(context: Context, mean: Term) -> Theorem | None:
    """Order nested expectations with samples outermost and Rademacher variables innermost."""
    inner = mean.args[1]
    if inner.op != "expect" or _get_nesting_rank(mean.args[0]) <= _get_nesting_rank(inner.args[0]):
        return None
    fresh_inner = context.rename_bound_variable(inner, mean.args[0], mean)
    return discharge_premises(context, derive_fubini(replace_body(mean, fresh_inner)))


def _reduce_sample_entries(context: Context, mean: Term) -> Theorem | None:
    sample, body, law = mean.args
    accesses = [part for part in iter_subterms(body) if part.op == "entry" and part.args[0] is sample]
    indices = [access.args[1] for access in accesses]
    if law.op != "iid" or not indices or not all(access.free <= body.free for access in accesses):
        return None
    for first, second in combinations(indices, 2):
        if not context.prove_quickly(negate_formula(eq(first, second))):
            variable, other = (first, second) if first.op == "var" else (second, first)
            return _split_on_index_equality(context, mean, variable, other)
    return discharge_premises(context, rules.derive_entry_independence(mean, indices[0]))


def _split_on_index_equality(context: Context, mean: Term, index: Term, other: Term) -> Theorem | None:
    equality = eq(index, other)
    if index.op != "var" or index in other.free:
        return None
    diagonal = substitute(mean, {index: other})
    merged = apply_rewrite(prove_alpha_equivalent(mean, mean), derive_assumption(equality), eq(mean, diagonal))
    equal_case = apply_transitivity(merged, derive_normal_form(context, diagonal))
    distinct_case = _reduce_monomial_expectation(context.with_assumptions(negate_formula(equality)), mean)
    if distinct_case is None:
        return None
    equal_value, distinct_value = equal_case.conclusion.args[1], distinct_case.conclusion.args[1]
    goal = eq(mean, distinct_value + make_term("indicator", equality) * (equal_value - distinct_value))
    if_equal = context.with_assumptions(equality).restate(equal_case, goal)
    if_distinct = context.with_assumptions(negate_formula(equality)).restate(distinct_case, goal)
    return if_equal and if_distinct and apply_case_split(equality, if_equal, if_distinct)


def rewrite_as_product(context: Context, mean: Term) -> Theorem | None:
    """Prove that the body of `mean` equals a product with one factor per entry of the sample."""
    _, body, law = mean.args
    if law.op != "iid":
        return None
    if body.op == "indicator":
        return rewrite_forall_as_product(context, body) or rewrite_zero_sum_as_product(context, body, law.args[1])
    index, factors = context.make_fresh_variable(make_variable("i", INTEGER), mean, body), []
    varying = body.free & {mean.args[0]}
    for factor in _get_factors(body):
        summands = expand_summands(factor.args[0], varying) if factor.op == "exp" else [(ONE, (factor,))]
        for weight, (binder, *others) in (summand for summand in summands if summand[1]):
            if others or binder.op != ("sum" if factor.op == "exp" else "product"):
                return None
            entry_term = substitute(binder.args[1], {binder.args[0]: index})
            factors.append(exp(weight * entry_term) if factor.op == "exp" else entry_term)
    return context.simplifier.derive_trivial(eq(body, make_term("product", index, mul(*factors), ONE, law.args[1])))


def _reduce_product(context: Context, mean: Term) -> Theorem | None:
    return _apply_to_equal_body(context, mean, rewrite_as_product(context, mean), rules.derive_expectation_of_product)


NORMALIZERS: dict[str, Callable[[Context, Term], Theorem | None]] = {
    "expect": _normalize_expectation,
    "sup": _normalize_supremum,
    "sum": _normalize_sum_or_product,
    "product": _normalize_sum_or_product,
}
