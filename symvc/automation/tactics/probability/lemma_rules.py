"""Lemmas as rules with metavariables, and values for the metavariables that matching leaves unassigned."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from symvc.automation.context import Context, Strategy
from symvc.automation.inversion import guess_solutions
from symvc.automation.matching import Substitution, is_metavariable, make_metavariable
from symvc.automation.patterns import make_pattern
from symvc.automation.tactics.probability.elimination import ARITHMETIC_OPERATORS, PLACEHOLDER
from symvc.automation.tactics.probability.goal_forms import get_goal_forms
from symvc.automation.tactics.probability.instantiation import find_stationary_points
from symvc.automation.tactics.probability.normal_form import derive_normal_form
from symvc.automation.tactics.probability.symbolic_bounds import estimate_bounds
from symvc.automation.tactics.probability.universals import list_random_facts, list_universals
from symvc.automation.term_analysis import estimate_polarity, get_atoms, is_linear, is_scalar, replace_under_operators
from symvc.kernel.budget import suspend_effort_count
from symvc.kernel.definedness import get_definedness_condition
from symvc.kernel.probability.canonical import canonicalize_term
from symvc.kernel.probability.language import unpack_expectations
from symvc.kernel.problem import Lemma
from symvc.kernel.schemas import Lambda
from symvc.kernel.terms import (
    INTEGER,
    REAL,
    RELATIONS,
    ZERO,
    Term,
    get_conjuncts,
    get_free_variables,
    is_number,
    iter_subterms,
    make_and,
    make_variable,
    substitute,
)
from symvc.kernel.theorem import Theorem, apply_specialisation, is_integer_valued


@dataclass(frozen=True)
class LemmaRule:
    """A theorem whose metavariables have names that start with `?`."""

    name: str
    theorem: Theorem
    premises: tuple[Term, ...]
    relation: Term  # the conclusion, as `0 R g` in normal form

    @property
    def triggers(self) -> list[Term]:
        candidates = [atom for atom in get_atoms(self.relation) if atom.op != "sign"]
        large_atoms = [atom for atom in candidates[1:] if 3 * atom.size > candidates[0].size]
        # The mean of a single application would match any expectation.
        others = [atom for atom in large_atoms if unpack_expectations(atom)[1].op != "apply"]
        return [*candidates[:1], *others[:1]]


def iter_rules(context: Context, *terms: Term) -> Iterator[LemmaRule]:
    for lemma in context.search.index.find_probabilistic_lemmas(*terms):
        yield from compile_lemma(lemma, context.strategy)
    for universal in list_universals(context):
        if not universal.triggers and universal.has_real_variable:
            make_rules = partial(_compile_hypothesis, context, universal.theorem)
            yield from context.inherit_or_compute(("rules", universal), make_rules)


@lru_cache(maxsize=4096)
def compile_lemma(lemma: Lemma, strategy: Strategy) -> list[LemmaRule]:
    with suspend_effort_count():
        return _make_rules(lemma.name, make_pattern(lemma).theorem, Context(strategy))


def _compile_hypothesis(context: Context, theorem: Theorem) -> list[LemmaRule]:
    while theorem.conclusion.op == "forall":
        theorem = apply_specialisation(theorem, make_metavariable(theorem.conclusion.args[0]))
    return _make_rules("", theorem, context)


def _make_rules(name: str, theorem: Theorem, context: Context) -> list[LemmaRule]:
    premises: list[Term] = []
    claim = theorem.conclusion
    while claim.op == "implies":
        premises, claim = [*premises, *get_conjuncts(claim.args[0])], claim.args[1]
    relations = [part for part in get_conjuncts(claim) if part.op in RELATIONS]
    domain = {condition for part in relations for condition in get_conjuncts(get_definedness_condition(part))}
    inner = context.with_assumptions(make_and(*premises, *(part for part in get_conjuncts(claim) if part in domain)))
    conclusions = [part for part in relations if part not in domain and not is_scalar(part)]
    return [LemmaRule(name, theorem, tuple(premises), get_goal_forms(inner, part).normal) for part in conclusions]


def iter_completions(
    context: Context, rule: LemmaRule, substitution: Substitution, trigger: Term, goal: Term, atom: Term
) -> Iterator[Substitution]:
    """Yield extensions of `substitution` that assign the metavariables that matching left unassigned."""
    substitution = _assign_constant_sequences(rule, _assign_range_bounds(context, rule, substitution))
    constants = [body for _, body in substitution.functions.values() if is_metavariable(body)]
    formula = make_and(rule.theorem.conclusion, *(0 <= term for term in constants))
    unassigned = list(filter(is_number, substitution.find_unassigned(formula)))
    if not unassigned:
        others = substitution.find_unassigned(rule.theorem.conclusion)
        defaults = {v: _strip_metavariable_prefix(substitution.retype_variable(v)) for v in others}
        defaults |= _find_filtration(context, rule, others)
        yield replace(substitution, values={**substitution.values, **defaults})
        return
    unassigned_by_equation = [substitution.find_unassigned(side) for side, _ in substitution.equations]
    metavariable = next((v for v in unassigned if [v] in unassigned_by_equation), unassigned[0])
    seen = set()
    for candidate in _iter_candidate_values(context, rule, substitution, metavariable, trigger, goal, atom):
        if any(map(is_metavariable, candidate.free)):
            continue
        value = _simplify_candidate(context, candidate)
        if value not in seen and (metavariable.sort == REAL or is_integer_valued(value)):
            seen.add(value)
            extended = substitution.assign_value(metavariable, value)
            yield from iter_completions(context, rule, extended, trigger, goal, atom)


def _find_filtration(context: Context, rule: LemmaRule, unassigned: Sequence[Term]) -> dict[Term, Term]:
    """Return the filtration of `context` as the value of that of `rule`, which only its premises mention."""
    if "history" not in rule.theorem.conclusion.ops:
        return {}
    metavariables, functions = (
        [part.args[1].args[1].args[0] for part in iter_subterms(*formulas) if part.op == "history"]
        for formulas in ([rule.theorem.conclusion], context.facts)
    )
    return {metavariable: functions[0] for metavariable in metavariables if functions and metavariable in unassigned}


def _simplify_candidate(context: Context, value: Term) -> Term:
    """Normalize `value`, treating nonnegative variables as positive. A candidate may cancel a factor that can be 0."""
    variables = filter(is_number, get_free_variables(value))
    signs = [0 < v for v in variables if not context.prove_quickly(0 < v) and context.prove_quickly(0 <= v)]
    return derive_normal_form(context.with_assumptions(make_and(*signs)), value).conclusion.args[1]


def _strip_metavariable_prefix(metavariable: Term) -> Term:
    return make_variable(metavariable.name[1:], metavariable.sort)


def _assign_constant_sequences(rule: LemmaRule, substitution: Substitution) -> Substitution:
    """Assign a constant to a sequence that matching left unassigned, such as McDiarmid's c_i."""
    for part in (subterm for subterm in iter_subterms(rule.relation) if subterm.op == "apply"):
        function, *indices = part.args
        if function in substitution.find_unassigned(part) and all(map(is_number, indices)):
            parameters = [make_variable(f"%p{position}", INTEGER) for position in range(len(indices))]
            return _assign_function(substitution, function, parameters, make_variable(function.name))
    return substitution


def _assign_function(substitution: Substitution, function: Term, parameters: list[Term], body: Term) -> Substitution:
    return replace(substitution, functions={**substitution.functions, function: Lambda(tuple(parameters), body)})


def _assign_range_bounds(context: Context, rule: LemmaRule, substitution: Substitution) -> Substitution:
    """Assign the bounds in each premise `a <= f <= b` from the range of the function that `f` matched."""
    for premise in rule.premises:
        varying: set[Term] = set()
        while premise.op in ("forall", "implies"):
            if premise.op == "forall":
                varying.add(substitution.retype_variable(premise.args[0]))
            premise = premise.args[1]
        for bound in (part for part in get_conjuncts(premise) if part.op == "le" and varying):
            for side, (endpoint, term) in enumerate((bound.args, bound.args[::-1])):
                metavariable, *indices = endpoint.args if endpoint.op == "apply" else (endpoint,)
                is_assignable = is_scalar(endpoint) and (term.op == "apply" or not indices)
                if not is_assignable or substitution.find_unassigned(bound) != [metavariable]:
                    continue
                body = context.simplifier.derive_factorization(substitution.apply_to(term))[0].conclusion.args[1]
                value = estimate_bounds(context, body, frozenset(varying - set(indices)))[side]
                if value is not None and indices:
                    substitution = _assign_function(substitution, metavariable, indices, value)
                elif value is not None:
                    substitution = substitution.assign_value(metavariable, value)
    return substitution


def _iter_candidate_values(
    context: Context,
    rule: LemmaRule,
    substitution: Substitution,
    metavariable: Term,
    trigger: Term,
    goal: Term,
    atom: Term,
) -> Iterator[Term]:
    variables = (*goal.free, *context.used_variables)
    same_named = [v for v in variables if v.name == metavariable.name[1:] and is_number(v)][:1]
    for side, target in substitution.equations:
        if substitution.find_unassigned(side) == [metavariable]:
            difference = derive_normal_form(context, substitution.apply_to(side) - target).conclusion.args[1]
            roots = [v for v in same_named if context.normalize(substitute(difference, {metavariable: v})) is ZERO]
            yield from roots or guess_solutions(difference, metavariable)[:1]
            if roots or is_linear(difference, metavariable):
                return
    for premise in rule.premises:
        if premise.op not in RELATIONS or metavariable not in premise.args or is_scalar(premise):
            continue
        subject = substitution.apply_to(premise.args[1] if premise.args[0] is metavariable else premise.args[0])
        relations = (fact.conclusion for fact in list_random_facts(context) if fact.conclusion.op in RELATIONS)
        sides = (pair for formula in relations for pair in (formula.args, formula.args[::-1]))
        canonical_subject = canonicalize_term(subject)
        yield from (other for side, other in sides if canonicalize_term(side) is canonical_subject and other.free)
        yield from same_named
        yield subject
    pattern = replace_under_operators(rule.relation.args[1], {trigger: PLACEHOLDER}, ARITHMETIC_OPERATORS)
    scalar_premises = make_and(*(substitution.apply_to(premise) for premise in rule.premises if is_scalar(premise)))
    template = context.with_assumptions(scalar_premises).normalize(substitution.apply_to(pattern))
    yield from same_named
    polarity = estimate_polarity(goal, atom)
    similar = [term for term in get_atoms(goal) if term.op == atom.op and estimate_polarity(goal, term) == polarity]
    placeholders = dict.fromkeys((atom, *similar), PLACEHOLDER)
    bounds = guess_solutions(replace_under_operators(goal.args[1], placeholders, ARITHMETIC_OPERATORS), PLACEHOLDER)[:1]
    for optimum in find_stationary_points(context, template, metavariable)[:1]:
        yield substitute(optimum, {PLACEHOLDER: atom})
    for bound in bounds:  # the value at which the lemma's bound equals the goal's
        yield from guess_solutions(substitute(template, {PLACEHOLDER: bound}), metavariable)[:1]
