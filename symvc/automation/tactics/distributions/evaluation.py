"""Evaluate the expectation of a function of a variable that has a named distribution."""

from collections.abc import Callable, Iterator
from functools import partial

from symvc.automation.abstraction import Abstraction
from symvc.automation.context import Context
from symvc.automation.inversion import guess_solutions
from symvc.automation.logic import prove_propositionally
from symvc.automation.sum_rules import derive_split
from symvc.automation.tactics.analysis.evaluation import derive_closed_forms
from symvc.automation.tactics.analysis.steps import (
    attempt,
    derive_rewriting,
    discharge,
    get_conjunct,
    rewrite_right_side,
)
from symvc.automation.tactics.probability.scalar_abstraction import get_scalar_context
from symvc.automation.tactics.probability.universals import get_atom_facts, list_universals
from symvc.automation.tactics.sums.closed_forms import iter_known_sums
from symvc.automation.tactics.sums.telescoping import derive_closed_form as derive_closed_sum
from symvc.automation.tactics.sums.telescoping import find_decomposition
from symvc.automation.term_analysis import get_atoms, is_atom
from symvc.kernel.budget import run_with_effort_limit
from symvc.kernel.probability.binding import apply_renaming
from symvc.kernel.probability.distributions import derive_expectation_formula, derive_integrability_criterion
from symvc.kernel.probability.expectation import make_integrable
from symvc.kernel.terms import (
    INFINITY,
    RELATIONS,
    TRUE,
    Term,
    get_relation_difference,
    iter_subterms,
    make_implies,
    make_term,
    make_variable,
    negate_formula,
    substitute,
)
from symvc.kernel.theorem import TRUE_THEOREM, Theorem, apply_modus_ponens, apply_weakening

SCALAR_EFFORT, SCALAR_ROUNDS = 250_000, range(4)


def run_scalar_step(context: Context, term: Term, step: Callable[[Context, Term], Theorem | None]) -> Theorem | None:
    """Run `step` on `term` in the scalar context, with a variable for each random quantity in it."""
    atoms = {part: None for part in iter_subterms(term) if is_atom(part) and part.free <= term.free}
    atoms = {atom: None for atom in atoms if atom.op in ("apply", "expect", "sign")}
    abstraction = Abstraction(atoms.__contains__, lambda atom, _: make_variable(f"@{atom.key:x}", atom.sort))
    abstract = substitute(term, {atom: abstraction.abstract_term(atom) for atom in atoms})
    facts = [fact for atom in atoms for fact in get_atom_facts(context, atom) if fact.conclusion.op in RELATIONS]
    facts = [fact for fact in facts if set(get_atoms(fact.conclusion)) <= atoms.keys()]
    inner = get_scalar_context(context).with_assumptions(*(abstraction.assume_fact(f).conclusion for f in facts))
    inner.used_variables |= abstract.free
    search = context.search
    with search.use_depth(None):
        run_step = partial(search.run_iterative_deepening, partial(attempt, step, inner, abstract), SCALAR_ROUNDS)
        theorem = run_with_effort_limit(SCALAR_EFFORT, run_step)
    return theorem and abstraction.concretize_theorem(theorem, *facts)


def prove_scalar(context: Context, goal: Term) -> Theorem | None:
    theorem = TRUE_THEOREM if goal is TRUE else run_scalar_step(context, goal, Context.prove)
    return theorem and apply_renaming(theorem, goal)


def apply_equivalence(equivalence: Theorem, side: Theorem) -> Theorem:
    """Derive the other side of `equivalence` from a proof of one side."""
    left, right = equivalence.conclusion.args
    implication = make_term("implies", *((left, right) if side.conclusion is left else (right, left)))
    return apply_modus_ponens(apply_weakening(equivalence, implication), side)


def _iter_criteria(context: Context, mean: Term) -> Iterator[tuple[Theorem, Theorem]]:
    """Yield each distribution that determines `mean`, with the resulting criterion for its existence."""
    variable, body, law = mean.args
    facts = list(context.facts.values())
    for universal in (universal for universal in list_universals(context) if universal.body.op == "distributed"):
        pattern = universal.body.args[1]  # a term of a sequence
        for atom in (atom for atom in get_atoms(body) if atom.args[:1] == pattern.args[:1]):
            values = dict(zip(pattern.args, atom.args, strict=False))
            facts += universal.instantiate_body(context, [values.get(x, x) for x in universal.variables])
    for fact in facts:
        formula = fact.conclusion
        if formula.op == "distributed" and formula.args[2] is law and formula.args[1].free & body.free:
            value = substitute(formula.args[1], {formula.args[0]: variable})
            renamed = make_term("distributed", variable, value, *formula.args[2:])
            if rule := attempt(derive_integrability_criterion, mean, renamed):
                renamed_fact = apply_renaming(fact, renamed)
                yield renamed_fact, apply_modus_ponens(rule, renamed_fact)


def prove_integrability(context: Context, mean: Term) -> Theorem | None:
    for _, criterion in _iter_criteria(context, mean):
        if known := context.lookup_theorem(make_integrable(mean)):
            return known
        if convergence := prove_scalar(context, criterion.conclusion.args[0]):
            return context.cache_theorem(apply_equivalence(criterion, convergence))
    return None


def disprove_integrability(context: Context, mean: Term) -> Theorem | None:
    for _, criterion in _iter_criteria(context, mean):
        if divergence := prove_scalar(context, negate_formula(criterion.conclusion.args[0])):
            left, right = criterion.conclusion.args
            implication = apply_weakening(criterion, make_implies(right, left))
            return prove_propositionally(negate_formula(right), implication, divergence)
    return None


def evaluate_expectation(context: Context, mean: Term) -> Theorem | None:
    """Prove that `mean` equals a closed form, or failing that an integral or a sum."""
    for fact, _ in _iter_criteria(context, mean):
        if integrability := prove_integrability(context, mean):
            formula = discharge(context, derive_expectation_formula(mean, fact.conclusion), fact, integrability)
            equation = get_conjunct(formula, 0)
            closed_form = run_scalar_step(context, equation.conclusion.args[1], derive_closed_form)
            return rewrite_right_side(equation, closed_form) if closed_form else equation
    return None


def derive_closed_form(context: Context, total: Term) -> Theorem | None:
    """Derive that the scalar `total` equals a form with as few integrals and sums as possible."""
    if "integral" in total.ops:
        equation = derive_closed_forms(context, total)
    else:
        equation = derive_rewriting(context, total, frozenset({"sum"}), _evaluate_sum)
    is_open = not equation.conclusion.args[1].ops.isdisjoint({"integral", "sum"})
    can_deepen = context.search.depth_limit_reached and context.search.depth != SCALAR_ROUNDS[-1]
    return None if is_open and can_deepen else equation


def _evaluate_sum(context: Context, term: Term) -> Theorem | None:
    """Split the sum `term` where an indicator in it changes, or else find its closed form."""
    total = context.rename_bound_variable(term)
    k, body, lo, hi = total.args
    events = [part.args[0] for part in iter_subterms(body) if part.op == "indicator" and k in part.free]
    if not events:
        parts = find_decomposition(context, term, iter_known_sums)
        return derive_closed_sum(context, term, parts) if parts else None
    for event in (event for event in events if event.op in RELATIONS):
        for threshold in guess_solutions(get_relation_difference(event), k):
            ends = [make_term("floor", threshold), -make_term("floor", -threshold) - 1]
            is_upper_end = (k in event.args[0].free) == (event.op == "le")
            for end in map(context.normalize, ends if event.op in ("eq", "ne") else [ends[not is_upper_end]]):
                is_trivial = end is context.normalize(lo - 1) or (hi is not INFINITY and end is context.normalize(hi))
                if not is_trivial and (equation := attempt(_split_sum, context, term, end)):
                    return equation
    return None


def _split_sum(context: Context, total: Term, end: Term) -> Theorem:
    theorem = discharge(context, derive_split(total, end))
    return discharge(context, get_conjunct(theorem, -1)) if total.args[3] is INFINITY else theorem
