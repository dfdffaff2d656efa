"""Call Z3 on the goal and the facts, abstracting each exponential or logarithm to a variable with a few axioms."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations, permutations

from flint import fmpq

from symvc.automation.context import Context
from symvc.automation.function_rules import (
    derive_exp_monotonicity,
    derive_exp_tangent,
    derive_function_property,
    derive_lambert_equation,
)
from symvc.automation.proof_steps import split_conjunction
from symvc.automation.rationals import find_simplest_between
from symvc.kernel.arithmetic import decide_arithmetic
from symvc.kernel.oracles.polynomials import exponent_to_rational, sort_powers
from symvc.kernel.signature import NAMED_FUNCTIONS, OPERATORS
from symvc.kernel.terms import FALSE, RELATIONS, ZERO, Term, add, make_number, make_term, mul
from symvc.kernel.theorem import Theorem, is_integer_valued
lazy from symvc.library.loader import list_entries

SPECIAL_FUNCTIONS = frozenset(op for op in NAMED_FUNCTIONS if OPERATORS[op].derivative) - {"exp", "log"}
LOGICAL_OPS = frozenset({"lt", "le", "eq", "ne", "and", "or", "not", "implies", "iff", "true", "false"})
POLYNOMIAL_OPS = LOGICAL_OPS | {"num", "add", "mul", "pow", "abs", "max", "min", "indicator"}
MAX_PAIRS, QUICK_DEGREE, MAX_DEGREE = 7, 6, 30
MAX_EFFORT = 10**9


def prove_by_polynomials(context: Context, goal: Term) -> Theorem | None:
    """Prove a low-degree `goal` with one low-effort Z3 call."""
    facts = [fact for fact in find_related_facts(context, goal) if get_degree(fact.conclusion) <= QUICK_DEGREE]
    degree = get_degree(goal)
    is_interval_goal = not facts and degree == 1 and goal.ops.isdisjoint({"pow", "floor", "abs", "max", "min"})
    if degree > QUICK_DEGREE or is_interval_goal:
        return None
    constrained_atoms = set(iter_atoms(*(fact.conclusion for fact in facts)))
    for atom in iter_atoms(goal):
        if atom.op in ("exp", "log", "sum", "product") and atom.free and atom not in constrained_atoms:
            return None
    return _prove_with_z3(context, facts, goal, 4000)


def prove_by_abstraction(context: Context, goal: Term, use_tangents: bool = False) -> Theorem | None:
    if not use_tangents and len(goal.free) == 1 and _mixes_variable_and_transcendental(goal):
        return None
    facts = find_related_facts(context, goal)
    formulas = [goal, *(fact.conclusion for fact in facts)]
    unknowns = list(iter_atoms(*formulas))
    axioms = [*_iter_exponential_axioms(context, unknowns, use_tangents), *_iter_lambert_axioms(unknowns)]
    if use_tangents and not axioms:
        return None
    facts += _iter_function_properties(context, unknowns)
    reason = "Since exp and log are increasing" if axioms else ""
    # With these axioms, Z3 finds a proof quickly or not at all, so the effort is capped.
    effort = min(context.search.scale_effort(4000), 30_000) if axioms else context.search.scale_effort(15_000)
    if use_tangents:
        reason = "With each exponential and logarithm bounded by its tangent lines"
    # Expanding to products of powers expresses e^(x + y) and e^(2x) in terms of e^x.
    expanded = [_expand_exponentials(context, formula) for formula in formulas]
    if expanded != formulas and max(map(get_degree, expanded)) <= 2 * QUICK_DEGREE + (context.search.depth or 0):
        premises = [context.restate(f, _expand_exponentials(context, f.conclusion)) or f for f in (*facts, *axioms)]
        if theorem := context.restate(_prove_with_z3(context, premises, expanded[0], effort, reason), goal):
            return theorem
    return _prove_with_z3(context, [*facts, *axioms], goal, effort, reason)


def _mixes_variable_and_transcendental(goal: Term) -> bool:
    """Return whether a variable occurs both bare and in exp or log. Monotonicity alone rarely proves such a goal."""
    atom_ops = {atom.op for atom in iter_atoms(goal) if atom.free}
    return "var" in atom_ops and not atom_ops.isdisjoint({"exp", "log"})


def _prove_with_z3(
    context: Context, facts: Sequence[Theorem], goal: Term, effort: int, reason: str = ""
) -> Theorem | None:
    facts = [fact for fact in facts if get_degree(fact.conclusion) <= MAX_DEGREE]
    if get_degree(goal) > MAX_DEGREE:
        return None
    unknowns = list(iter_atoms(goal, *(fact.conclusion for fact in facts)))
    premises = [*facts, *(bound for unknown in unknowns for bound in iter_range_facts(context, unknown))]
    key = ("failed_effort", goal, *(premise.conclusion for premise in premises))
    failed_effort: list[int] = context.get_or_compute(key, lambda: [0])
    if failed_effort[0] >= effort:
        context.search.depth_limit_reached |= failed_effort[0] < MAX_EFFORT and not reason
        return None
    theorem, is_decided = decide_arithmetic(premises, goal, effort)
    if theorem is None and any(map(is_integer_valued, unknowns)) and _should_try_integers(context, goal, premises):
        theorem, is_decided = decide_arithmetic(premises, goal, effort // 2, integers=True)
    failed_effort[0] = MAX_EFFORT if is_decided else effort
    context.search.depth_limit_reached |= theorem is None and failed_effort[0] < MAX_EFFORT
    if theorem is None:
        return None
    if goal is FALSE:
        return context.annotate(context.with_reasons(theorem), "This case is impossible.")
    relations = [fact.conclusion for fact in facts if fact.conclusion.op in RELATIONS]
    if not reason and 0 < len(relations) <= 2:
        sentence_parts = [part for formula in relations for part in (formula, " and ")][:-1]
        return context.annotate(
            context.with_reasons(theorem), "From ", *sentence_parts, ", polynomial arithmetic gives ", goal, "."
        )
    prefix = f"{reason}, polynomial arithmetic gives " if reason else "Polynomial arithmetic gives "
    return context.annotate(context.with_reasons(theorem), t"{prefix}{goal}.")


def _should_try_integers(context: Context, goal: Term, premises: Sequence[Theorem]) -> bool:
    formulas = [goal, *(premise.conclusion for premise in premises)]
    return all(formula.ops.isdisjoint({"exp", "log"}) and get_degree(formula) <= 3 for formula in formulas)


def find_related_facts(context: Context, goal: Term) -> list[Theorem]:
    """Return the facts that are transitively connected to `goal` through shared variables."""
    pending = [*context.iter_relations()]
    pending += [fact for formula, fact in context.facts.items() if formula.op in ("or", "implies", "iff", "not")]
    pending += [fact for formula, fact in context.facts.items() if formula.op == "integer"]
    if not goal.free:
        return pending
    reached_variables, related = goal.free, []
    while linked := [fact for fact in pending if not reached_variables.isdisjoint(fact.conclusion.free)]:
        related += linked
        pending = [fact for fact in pending if fact not in linked]
        reached_variables = reached_variables.union(*(fact.conclusion.free for fact in linked))
    return related


def iter_atoms(*formulas: Term) -> Iterator[Term]:
    """Yield the subterms of `formulas` that Z3 treats as variables."""
    seen: set[Term] = set()
    pending = list(reversed(formulas))
    while pending:
        subterm = pending.pop()
        if subterm in seen:
            continue
        seen.add(subterm)
        if not _is_polynomial_node(subterm):
            yield subterm
        if _is_polynomial_node(subterm) or subterm.op in ("floor", "integer"):
            pending += reversed(subterm.args)


def _is_polynomial_node(term: Term) -> bool:
    if term.op == "pow":
        exponent = term.args[1]
        return exponent.op == "num" and abs(exponent.data.p) <= 40 and exponent.data.q <= 12
    return term.op in POLYNOMIAL_OPS


@lru_cache(maxsize=4096)
def get_degree(term: Term) -> int:
    if not _is_polynomial_node(term):
        return 1
    if term.op == "pow":
        numerator, denominator = abs(int(term.args[1].data.p)), int(term.args[1].data.q)
        base_degree = get_degree(term.args[0])
        return numerator * base_degree if denominator == 1 else max(numerator, denominator, base_degree)
    degrees = map(get_degree, term.args)
    return sum(degrees) if term.op == "mul" else max(degrees, default=0)


def iter_range_facts(context: Context, term: Term) -> Iterator[Theorem]:
    """Yield the bounds of the range of `term` as theorems, rounding endpoints with many digits outward."""
    if term.op in ("integer", "forall", "converges"):
        return
    interval = context.ranges.get_range(term)
    for endpoint, is_open, direction in ((interval.lo, interval.lo_open, -1), (interval.hi, interval.hi_open, 1)):
        if endpoint is not None and endpoint.height_bits() < 1000:
            if endpoint.height_bits() > 40 and term.op != "var":
                relaxed_endpoint = endpoint + direction * abs(endpoint) / fmpq(10) ** (9 if not term.free else 4)
                endpoint = find_simplest_between(min(endpoint, relaxed_endpoint), max(endpoint, relaxed_endpoint))
            sides = (make_number(endpoint), term) if direction < 0 else (term, make_number(endpoint))
            if theorem := context.ranges.derive_relation(make_term("lt" if is_open else "le", *sides)):
                yield theorem


def _iter_exponential_axioms(context: Context, unknowns: Sequence[Term], use_tangents: bool) -> Iterator[Theorem]:
    exponents = [u.args[0] if u.op == "exp" else u for u in unknowns if u.op in ("exp", "log")]
    exponents = [t for t in dict.fromkeys(exponents) if t.op != "log" or context.prove_quickly(0 < t.args[0])]
    if not any(exponent.free for exponent in exponents):
        return
    exponents = [ZERO, *exponents[:MAX_PAIRS]]
    for a, b in combinations(exponents, 2):
        orders = {1: [(a, b)], -1: [(b, a)], 0: [(a, b), (b, a)]}[context.evaluator.estimate_sign(b - a)]
        for low, high in orders if a.free or b.free else ():
            yield from _normalize_axiom(context, derive_exp_monotonicity, low, high, "lt")
            yield from _normalize_axiom(context, derive_exp_monotonicity, low, high, "le")
    if use_tangents:
        pairs = permutations(exponents, 2) if len(exponents) <= 4 else ((x, ZERO) for x in exponents[1:])
        for x, tangent_point in pairs:
            if x.free or tangent_point.free:
                yield from _normalize_axiom(context, derive_exp_tangent, x, tangent_point)


def _normalize_axiom(context: Context, rule: Callable[..., Theorem], *arguments: Term | str) -> list[Theorem]:
    def restate_conjuncts() -> list[Theorem]:
        parts = split_conjunction(rule(*arguments))
        restated = (context.restate(part, context.simplifier.normalize_formula(part.conclusion)) for part in parts)
        return list(filter(None, restated))

    return context.get_or_compute((rule, *arguments), restate_conjuncts)


def _iter_function_properties(context: Context, unknowns: Sequence[Term]) -> Iterator[Theorem]:
    """Yield the entries tagged as a property of a function, such as "erf property", at its arguments in `unknowns`."""
    for op in dict.fromkeys(unknown.op for unknown in unknowns if unknown.op in SPECIAL_FUNCTIONS):
        arguments = [unknown.args[0] for unknown in unknowns if unknown.op == op][:MAX_PAIRS]
        for entry in list_entries(f"{op} property"):
            for values in permutations(arguments, len(entry.lemma.statement.variables)):
                yield from _normalize_axiom(context, derive_function_property, entry.name, *values)


def _iter_lambert_axioms(unknowns: Sequence[Term]) -> Iterator[Theorem]:
    return (derive_lambert_equation(unknown) for unknown in unknowns if unknown.op == "lambertw")


def _expand_exponentials(context: Context, formula: Term) -> Term:
    if "exp" not in formula.ops or formula.op not in LOGICAL_OPS:
        return formula
    if formula.op not in ("lt", "le", "eq", "ne"):
        return make_term(formula.op, *(_expand_exponentials(context, part) for part in formula.args))
    monomials = context.simplifier.to_poly(formula.args[1]).items()
    terms = (
        mul(make_number(coefficient), *(base ** make_number(exponent_to_rational(e)) for base, e in sort_powers(m)))
        for m, coefficient in monomials
    )
    return make_term(formula.op, formula.args[0], add(*terms))
