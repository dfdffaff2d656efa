"""Pass a goal to the scalar prover, with a variable for each expectation, supremum and function value."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

from symvc.automation.abstraction import Abstraction
from symvc.automation.context import Context
from symvc.automation.lemmas import add_lemma_instances
from symvc.automation.logic import prove_by_disjunctive_fact
from symvc.automation.proof_steps import has_quantifier, prove_rewritten_goal
from symvc.automation.search_state import ROUND_DEPTHS
from symvc.automation.tactics.arithmetic.strategy import create_context
from symvc.automation.tactics.probability.indexed_terms import prove_term_below_sum
from symvc.automation.tactics.probability.instantiation import (
    find_exceeding_points,
    find_witnesses,
    iter_relevant_instances,
    prove_value_below_supremum,
)
from symvc.automation.tactics.probability.normal_form import derive_normal_form, normalize_fact
from symvc.automation.tactics.probability.symbolic_bounds import estimate_bounds
from symvc.automation.tactics.probability.universals import get_atom_facts, list_random_facts, list_scalar_facts
from symvc.automation.term_analysis import (
    AVERAGE_OPERATORS,
    collect_values,
    estimate_polarity,
    get_atoms,
    has_subterm,
    is_atom,
    is_linear,
    is_scalar,
)
from symvc.kernel import arithmetic
from symvc.kernel.budget import run_with_effort_limit
from symvc.kernel.terms import (
    BINDERS,
    FALSE,
    FORMULAS,
    INTEGER,
    REAL,
    Term,
    get_relation_difference,
    iter_subterms,
    make_variable,
)
from symvc.kernel.theorem import Theorem, apply_cut, derive_assumption, is_integer_valued

NUMERIC_OPERATORS = frozenset({"num", "var", "add", "mul", "pow", "abs", "max", "min", "indicator"})
ALGEBRAIC_OPERATORS = (FORMULAS - BINDERS - {"integer"}) | NUMERIC_OPERATORS
ALGEBRA_EFFORT = 10_000


def get_scalar_context(context: Context) -> Context:
    """Return the context for the arithmetic tactics, which has only the scalar facts of `context`."""

    def make_scalar_context() -> Context:
        outer = get_scalar_context(context.parent) if context.parent else create_context(search=context.search)
        new_facts = [fact for fact in list_scalar_facts(context) if fact.conclusion not in outer.facts]
        return outer.with_facts([*outer.facts.values(), *new_facts]) if new_facts else outer

    return context.get_or_compute("scalar context", make_scalar_context)


def prove_from_facts(context: Context, goal: Term, extra: Sequence[Theorem] = ()) -> Theorem | None:
    """Prove `goal` by abstraction from the relevant facts, `extra` and the ranges of its atoms.

    Ranges are expensive to prove, so they are assumed at first, and proved only if they imply `goal`.
    """
    facts = collect_relevant_facts(context, goal, extra)
    ranges = [] if "ranges" in context.search.disabled else _collect_range_bounds(context, goal, facts, bool(extra))
    theorem = prove_by_abstraction(context, goal, facts, low_effort=bool(ranges))
    if theorem or not ranges:
        return theorem
    theorem = prove_by_abstraction(context, goal, [*facts, *map(derive_assumption, ranges)])
    if theorem is None:
        return None
    with context.search.disable_tactics("ranges", "lemmas", "compare"):
        proved = [range_proof for range_proof in map(context.prove, ranges) if range_proof]
    if len(proved) == len(ranges):
        return apply_cut(theorem, *proved)
    return prove_by_abstraction(context, goal, [*facts, *proved])


def _collect_range_bounds(context: Context, goal: Term, facts: list[Theorem], is_last_resort: bool) -> list[Term]:
    """Return bounds on the averages that need them. The averaging tactic already covers atoms that occur linearly."""
    formulas = [fact.conclusion for fact in facts]
    averages = [atom for atom in _collect_atoms(goal, facts) if atom.op in AVERAGE_OPERATORS]
    if not is_last_resort and not is_scalar(goal):
        declared = {atom for formula in formulas if formula.op == "eq" for atom in get_atoms(formula)}
        averages = [a for a in averages if a in declared or not all(is_linear(f, a) for f in (goal, *formulas))]
    return [bound for atom in averages for bound in _iter_range_bounds(context, atom)]


def prove_unexpanded(context: Context, goal: Term) -> Theorem | None:
    """Prove `goal` with only its atoms normalized. Scalar lemmas match more often before expansion."""
    equations = [derive_normal_form(context, atom) for atom in get_atoms(goal)]
    changes = [change for change in equations if not has_subterm(change.conclusion.args[1], change.conclusion.args[0])]
    return prove_rewritten_goal(goal, changes, partial(prove_from_facts, context))


def _iter_range_bounds(context: Context, atom: Term) -> Iterator[Term]:
    if atom.args[1].op != "exp":  # the sign of an exponential is already among the facts
        lo, hi = estimate_bounds(context, atom)
        if lo is not None:
            yield lo <= atom
        if hi is not None:
            yield atom <= hi


def prepare_fact(context: Context, fact: Theorem) -> Theorem | None:
    if has_quantifier(fact.conclusion):
        return None
    return context.inherit_or_compute(("normalized fact", fact), lambda: normalize_fact(context, fact))


def collect_relevant_facts(context: Context, goal: Term, extra: Sequence[Theorem]) -> list[Theorem]:
    """Return the facts in normal form, together with facts about the atoms in them and in `goal`."""
    # While integrability is proved by domination, the normal forms of the hypotheses may depend on that proof.
    hypotheses = () if "domination" in context.search.disabled else list_random_facts(context)
    facts = [prepared for fact in (*hypotheses, *extra) if (prepared := prepare_fact(context, fact))]
    formulas = [fact.conclusion for fact in facts]
    for atom in _collect_atoms(goal, facts):
        prove_bound = prove_value_below_supremum if atom.op == "sup" else prove_term_below_sum
        for point in _find_lower_bound_points(context, atom, goal, formulas):
            bound = context.get_or_compute(("lower bound", atom, point), partial(prove_bound, context, atom, point))
            if bound and (prepared := prepare_fact(context, bound)):
                facts.append(prepared)
    seen = _collect_atoms(goal, facts)
    for instance in iter_relevant_instances(context, goal, *(fact.conclusion for fact in extra)):
        prepared = prepare_fact(context, instance)
        if prepared and (goal is FALSE or any(atom in seen for atom in get_atoms(prepared.conclusion))):
            facts.append(prepared)
    pending = _collect_atoms(goal, facts)
    for atom in pending:
        for fact in get_atom_facts(context, atom):
            prepared = prepare_fact(context, fact)
            if prepared and ("exp" not in prepared.conclusion.ops - atom.ops or "exp" in goal.ops):
                facts.append(prepared)
                pending += [other for other in get_atoms(prepared.conclusion) if other not in pending]
    return list({fact.conclusion: fact for fact in facts}.values())


def _collect_atoms(goal: Term, facts: Sequence[Theorem]) -> list[Term]:
    formulas = (goal, *(fact.conclusion for fact in facts))
    return list(dict.fromkeys(atom for formula in formulas for atom in get_atoms(formula)))


def _find_lower_bound_points(context: Context, atom: Term, goal: Term, facts: list[Term]) -> list[Term]:
    """Return the values of the bound variable at which the body of the supremum or sum `atom` may bound it usefully."""
    formulas = [goal, *facts]
    if atom.op == "sup":
        witnesses = find_witnesses(context, atom, *formulas)
        return witnesses + find_exceeding_points(context, atom) if estimate_polarity(goal, atom) > 0 else witnesses
    if atom.op != "sum":
        return []
    is_useful_in_goal = atom in get_atoms(goal) and estimate_polarity(goal, atom) >= 0
    if not is_useful_in_goal and not any(atom in get_atoms(f) and estimate_polarity(f, atom) <= 0 for f in facts):
        return []
    return list(dict.fromkeys([*collect_values(INTEGER, *formulas), *_iter_partial_sum_lengths(atom, formulas)]))


def _iter_partial_sum_lengths(sum_term: Term, formulas: Sequence[Term]) -> Iterator[Term]:
    """If `sum_term` is a sum of partial sums, yield the lengths of the sums in `formulas` as candidate indices."""
    if "sum" in sum_term.args[1].ops:
        upper_limits = (atom.args[3] for formula in formulas for atom in get_atoms(formula) if atom.op == "sum")
        yield from (limit for limit in upper_limits if limit.op == "var" and limit not in sum_term.free)


def _is_integer(exponent: Term) -> bool:
    return exponent.op == "num" and is_integer_valued(exponent)


@lru_cache(maxsize=4096)
def _is_algebraic(term: Term) -> bool:
    """Return whether Z3 alone can decide `term`, so that no search is needed if Z3 fails."""
    powers = (part for part in iter_subterms(term) if part.op == "pow")
    return term.ops <= ALGEBRAIC_OPERATORS and all(_is_integer(part.args[1]) for part in powers)


def _run_scalar_search(context: Context, goal: Term, rounds: Sequence[int]) -> Theorem | None:
    has_lemmas = context.search.index.scalar_lemmas and not context.evaluator.is_refuted(goal)
    inner = add_lemma_instances(context, goal) if has_lemmas else context
    value_disjunctions = (f for f in inner.facts if f.op == "or" and all(part.op == "eq" for part in f.args))
    if any(fact.free <= goal.free for fact in value_disjunctions) and not inner.evaluator.is_refuted(goal):
        return context.search.run_iterative_deepening(lambda: prove_by_disjunctive_fact(inner, goal), rounds)
    return context.search.run_iterative_deepening(lambda: inner.prove(goal), rounds)


def prove_by_abstraction(
    context: Context, goal: Term, facts: Sequence[Theorem], low_effort: bool = False
) -> Theorem | None:
    """Prove `goal` from `facts`, with a variable for each atom.

    Z3 runs first: it decides polynomial goals, and many other goals are polynomial in their larger subterms.
    """
    if (has_quantifier(goal) and not is_scalar(goal)) or _has_unconstrained_average(goal, facts):
        return None
    search, formulas = context.search, [goal, *(fact.conclusion for fact in facts)]
    # All contexts share the variables, so that they can share the results of the arithmetic tactics.
    abstraction = search.atom_abstraction = search.atom_abstraction or Abstraction(_is_random_atom, _make_atom_variable)
    abstract, *assumed = map(abstraction.abstract_term, formulas)
    scalar_facts = list_scalar_facts(context)
    is_algebraic = all(map(_is_algebraic, (abstract, *assumed, *(fact.conclusion for fact in scalar_facts))))
    if facts or is_algebraic:
        theorem, is_false = _decide_as_polynomial(goal, [*scalar_facts, *facts])
        if theorem or (is_false and is_algebraic and not is_scalar(goal)):
            return theorem
    scalar_context = get_scalar_context(context).with_assumptions(*assumed)
    effort, rounds = (1_000_000, ROUND_DEPTHS) if search.is_thorough else (300_000, ROUND_DEPTHS[:5])
    if low_effort or (_is_algebraic(abstract) and not search.is_thorough and not is_scalar(goal)):
        effort //= 15  # a polynomial goal seldom needs more of the facts than Z3 received
    result = run_with_effort_limit(effort, lambda: [_run_scalar_search(scalar_context, abstract, rounds)])
    if result is None or result[0] is None:
        search.abstraction_limit_reached |= not low_effort and (result is None or context.search.depth_limit_reached)
        return None
    return abstraction.concretize_theorem(result[0], *facts)


def _has_unconstrained_average(goal: Term, facts: Sequence[Theorem]) -> bool:
    """Return whether `goal` is linear in an average that no fact constrains, so that its abstraction is false."""
    constrained = {atom for fact in facts for atom in get_atoms(fact.conclusion)}
    unconstrained = (atom for atom in get_atoms(goal) if atom.op in AVERAGE_OPERATORS and atom not in constrained)
    return goal.op in ("le", "lt", "eq") and any(
        estimate_polarity(get_relation_difference(goal), atom) and is_linear(goal, atom) for atom in unconstrained
    )


def _is_random_atom(term: Term) -> bool:
    return not is_scalar(term) and (term.op in BINDERS or is_atom(term))


def _make_atom_variable(atom: Term, count: int) -> Term:
    return make_variable(f"@{count}", INTEGER if is_integer_valued(atom) else REAL)


def _is_nonpolynomial(term: Term) -> bool:
    if term.op == "pow":
        return not _is_integer(term.args[1])
    return bool(term.args) and term.op not in ALGEBRAIC_OPERATORS


def _is_real_quantifier_free(fact: Theorem) -> bool:
    return not has_quantifier(fact.conclusion) and "integer" not in fact.conclusion.ops


def prove_as_polynomial(goal: Term, facts: Sequence[Theorem]) -> Theorem | None:
    return _decide_as_polynomial(goal, facts)[0]


def _decide_as_polynomial(goal: Term, facts: Sequence[Theorem]) -> tuple[Theorem | None, bool]:
    """Abstract roots and logarithms too, and return a proof or None, and whether Z3 decided the abstracted goal."""
    if not _is_real_quantifier_free(derive_assumption(goal)):
        return None, False
    abstraction = Abstraction(_is_nonpolynomial, lambda _, count: make_variable(f"@@{count}"))
    usable_facts = list(filter(_is_real_quantifier_free, facts))
    premises = list(map(abstraction.assume_fact, usable_facts))
    theorem, is_decided = arithmetic.decide_arithmetic(premises, abstraction.abstract_term(goal), ALGEBRA_EFFORT)
    return theorem and abstraction.concretize_theorem(theorem, *usable_facts), is_decided
