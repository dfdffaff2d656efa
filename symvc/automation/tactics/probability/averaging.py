"""Compare expectations, or sums, by comparing their bodies pointwise.

The goal is linearized in the averages that it contains, and must then hold at each point. This one step covers
monotonicity, Markov's and Chebyshev's inequalities, the union bound, and Jensen's inequality.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from symvc.automation import sum_rules
from symvc.automation.congruence import derive_body_congruence, discharge_pointwise, get_binder_condition
from symvc.automation.context import Context
from symvc.automation.expectation_rules import (
    derive_expectation_monotonicity,
    derive_expectation_of_sum,
    derive_fubini,
)
from symvc.automation.order_rules import apply_transitivity
from symvc.automation.proof_steps import (
    apply_equation,
    derive_rule_equation,
    discharge_premises,
    get_first_conjunct,
    prove_alpha_equivalent,
    reverse_equation,
)
from symvc.automation.term_analysis import (
    expand_summands,
    get_atoms,
    is_linear,
    is_scalar,
    list_outer_subterms,
    replace_under_operators,
)
from symvc.kernel.calculus import differentiate_term
from symvc.kernel.probability import expectation as rules
from symvc.kernel.probability.binding import apply_renaming
from symvc.kernel.probability.canonical import canonicalize_term
from symvc.kernel.probability.language import unpack_expectations
from symvc.kernel.terms import (
    INFINITY,
    ONE,
    ZERO,
    Term,
    add,
    eq,
    make_term,
    make_variable,
    mul,
    replace_body,
    substitute,
)
from symvc.kernel.theorem import Theorem, apply_rewrite, apply_weakening, is_integer_valued

SMOOTH_OPERATORS = frozenset({"add", "mul", "pow", "exp", "log"})
MAX_ALIGNMENTS = 4


def prove_by_averaging(context: Context, goal: Term) -> Theorem | None:
    """Prove a goal of the form `0 R g` by linearizing `g` in its averages and comparing pointwise."""
    parts = dict.fromkeys((*get_atoms(goal), *list_outer_subterms(goal)))  # a scalar sum is not an atom
    averages = [part for part in parts if part.op in ("expect", "sum") and _has_smooth_occurrence(goal.args[1], part)]
    averages = [atom for atom in averages if canonicalize_term(atom) not in context.search.disabled]
    nonlinear = [atom for atom in averages if not is_linear(goal, atom)]
    powers = [part for part in list_outer_subterms(goal) if part.op == "pow"]
    roots = [power.args[0] for power in powers if not is_integer_valued(power.args[1])]
    if len(nonlinear) == len(averages) or any(atom in get_atoms(root) for root in roots for atom in nonlinear):
        return None  # no linear average to compare the tangent with, or the tangent may be vertical
    means = [atom for atom in averages if _get_inner_expectation(atom).op == "expect"]
    summations = [atom for atom in averages if atom.op == "sum" and atom.args[3] is not INFINITY]
    # A second tangent would only repeat the first.
    with context.search.disable_tactics(*map(canonicalize_term, nonlinear)):
        if averages[0] in means:
            return _prove_by_expectations(context, goal, means) or _prove_termwise(context, goal, summations)
        return _prove_termwise(context, goal, summations) or _prove_by_expectations(context, goal, means)


def _has_smooth_occurrence(term: Term, atom: Term) -> bool:
    return replace_under_operators(term, {atom: ZERO}, SMOOTH_OPERATORS) is not term


def _linearize_term(context: Context, term: Term, parts: list[Term]) -> tuple[Term, list[Term]]:
    """Return a constant and one weight per element of `parts`, such that the weighted sum equals `term`."""
    placeholders = {part: make_variable(f"%{position}") for position, part in enumerate(parts)}
    originals = {placeholder: part for part, placeholder in placeholders.items()}
    template = replace_under_operators(term, placeholders, SMOOTH_OPERATORS)
    derivatives = {placeholder: differentiate_term(template, placeholder) for placeholder in originals}
    weights = [context.normalize(substitute(derivative, originals)) for derivative in derivatives.values()]
    linear = frozenset(placeholder for placeholder in originals if derivatives[placeholder].free.isdisjoint(originals))
    summands = expand_summands(template, linear)
    constant_terms = [substitute(weight, originals) for weight, factors in summands if not factors]
    tangent_offsets = [-w * part for w, part in zip(weights, parts, strict=True) if placeholders[part] not in linear]
    constant = add(*constant_terms, *tangent_offsets)
    return context.normalize(constant) if is_scalar(constant) else constant, weights


def _get_inner_expectation(atom: Term) -> Term:
    """Return the expectation in the summand of `atom`, ignoring any weights."""
    body = atom.args[1] if atom.op == "sum" else atom
    means = [factor for factor in body.args if factor.op == "expect"] if body.op == "mul" else []
    return means[0] if len(means) == 1 else body


def _prove_by_expectations(context: Context, goal: Term, means: list[Term]) -> Theorem | None:
    reference = next((atom for atom in means if atom.op == "expect"), None)
    if reference is None:
        return None
    for alignment in _iter_alignments(reference, means):
        candidates = {atom: _move_expectation_outward(context, atom, position) for atom, position in alignment.items()}
        equations = {atom: equation for atom, equation in candidates.items() if equation}
        if len(equations) < len(candidates):
            continue
        if theorem := _prove_pointwise(context, goal, context.rename_bound_variable(reference, goal), equations):
            return theorem
    return None


def _iter_alignments(reference: Term, means: list[Term]) -> Iterator[dict[Term, int]]:
    """Yield maps from each atom to the position of the binding that corresponds to the first one of `reference`.

    Bindings with the same variable name are preferred.
    """
    variable, _, law = reference.args
    reference_bindings = unpack_expectations(reference)[0]
    inner_variables = {binding.variable for binding in reference_bindings[1:]}
    same_law_count = sum(binding.law is law for binding in reference_bindings)
    choices: list[Sequence[int | None]] = []
    for atom in means:
        bindings = unpack_expectations(_get_inner_expectation(atom))[0]
        positions = [position for position, binding in enumerate(bindings) if binding.law is law]
        positions.sort(key=lambda position: bindings[position].variable is not variable)
        if atom is reference:
            choices.append([0])
        elif positions and bindings[positions[0]].variable in inner_variables and variable.name[0] != "$":
            choices.append([None, *positions])
        else:
            choices.append([*positions, None] if len(positions) < same_law_count else positions)
    ranks = sorted(product(*(range(len(choice)) for choice in choices)), key=sum)
    for rank in ranks[:MAX_ALIGNMENTS]:
        chosen = ((atom, choice[n]) for atom, choice, n in zip(means, choices, rank, strict=True))
        yield {atom: position for atom, position in chosen if position is not None}


def _move_expectation_outward(context: Context, atom: Term, position: int) -> Theorem | None:
    """Prove that `atom` equals an expectation whose outermost binding is the one at `position`."""
    if atom.op == "expect" and position == 0:
        return prove_alpha_equivalent(atom, atom)
    if atom.op == "mul":
        inner = _move_expectation_outward(context, _get_inner_expectation(atom), position)
        return inner and _move_weight_inside(context, atom, inner)
    outer = context.rename_bound_variable(atom)
    inner_position = position - 1 if atom.op == "expect" else position
    inner_context = context.with_assumptions(get_binder_condition(outer))
    inner = _move_expectation_outward(inner_context, outer.args[1], inner_position)
    if inner is None:
        return None
    mean = context.rename_bound_variable(inner.conclusion.args[1], outer, outer.args[0])
    congruence = derive_body_congruence(context, outer, inner, mean)
    if atom.op == "sum":
        mean_of_sum = replace_body(mean, replace_body(outer, mean.args[1]))
        exchange = derive_rule_equation(context, derive_expectation_of_sum(mean_of_sum))
        exchange = exchange and reverse_equation(exchange)
    else:
        exchange = derive_rule_equation(context, derive_fubini(replace_body(outer, mean)))
    combined = congruence and exchange and apply_transitivity(congruence, exchange)
    return combined and apply_renaming(combined, eq(atom, combined.conclusion.args[1]))


def _move_weight_inside(context: Context, term: Term, equation: Theorem) -> Theorem | None:
    """Move the other factors of `term` inside the expectation on the right side of `equation`."""
    old, new = equation.conclusion.args
    mean, weight = context.rename_bound_variable(new, term), mul(*(factor for factor in term.args if factor is not old))
    linear = derive_rule_equation(context, rules.derive_expectation_linearity(mean, ZERO, [(weight, mean.args[1])]))
    rewritten = apply_equation(term, equation)
    moved = linear and context.restate(linear, eq(rewritten, linear.conclusion.args[0]))
    if moved is None:
        return None
    return apply_transitivity(apply_rewrite(prove_alpha_equivalent(term, term), equation, eq(term, rewritten)), moved)


def _prove_pointwise(
    context: Context, goal: Term, reference: Term, equations: Mapping[Term, Theorem]
) -> Theorem | None:
    constant, weights = _linearize_term(context, goal.args[1], list(equations))
    means = [equation.conclusion.args[1] for equation in equations.values()]
    terms = [(w, substitute(m.args[1], {m.args[0]: reference.args[0]})) for w, m in zip(weights, means, strict=True)]
    rule = rules.derive_expectation_linearity(reference, constant, terms)
    combined_mean = rule.conclusion.args[-1].args[0].args[0]
    pointwise = context.prove(make_term(goal.op, ZERO, combined_mean.args[1]))
    linear = pointwise and discharge_premises(context, rule)
    if pointwise is None or linear is None:
        return None
    context.cache_theorem(apply_weakening(linear, rules.make_integrable(combined_mean)))
    monotonicity = derive_expectation_monotonicity(combined_mean, goal.op)
    sign = discharge_pointwise(context, monotonicity, combined_mean, pointwise)
    theorem = sign and apply_transitivity(sign, get_first_conjunct(linear))
    linear_form = add(constant, *(weight * mean for weight, mean in zip(weights, means, strict=True)))
    theorem = context.restate(theorem, make_term(goal.op, ZERO, linear_form))
    for (atom, equation), mean in zip(equations.items(), means, strict=True):
        if theorem and atom is not mean:
            theorem = apply_rewrite(theorem, equation, substitute(theorem.conclusion, {mean: atom}))
    return context.restate(theorem, goal)


def _prove_termwise(context: Context, goal: Term, summations: list[Term]) -> Theorem | None:
    if not summations:
        return None
    reference = context.rename_bound_variable(summations[0], goal)
    index, _, lo, hi = reference.args
    summations = [other for other in summations if _has_same_limits(context, other, reference)]
    constant, weights = _linearize_term(context, goal.args[1], summations)
    constant_per_term = ZERO
    if context.normalize(constant) is not ZERO:
        if not context.prove_quickly(lo <= hi):
            return None
        constant_per_term = constant / context.normalize(hi - lo + ONE)
    bodies = [substitute(other.args[1], {other.args[0]: index}) for other in summations]
    body = add(constant_per_term, *(weight * summand for weight, summand in zip(weights, bodies, strict=True)))
    termwise = context.with_assumptions(get_binder_condition(reference)).prove(make_term(goal.op, ZERO, body))
    if termwise is None:
        return None
    merged = replace_body(reference, body)
    sign = discharge_pointwise(context, sum_rules.derive_sum_sign(merged, goal.op), merged, termwise)
    return context.restate(sign, goal)


def _has_same_limits(context: Context, left: Term, right: Term) -> bool:
    return all(context.normalize(a - b) is ZERO for a, b in zip(left.args[2:], right.args[2:], strict=True))
