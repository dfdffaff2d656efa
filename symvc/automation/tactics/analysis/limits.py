"""Limits of functions and sequences, and proofs that a limit does not exist."""

from collections.abc import Iterator
from itertools import combinations

from symvc.automation.context import Context
from symvc.automation.inversion import guess_solutions
from symvc.automation.logic import prove_propositionally
from symvc.automation.proof_steps import reverse_equation
from symvc.automation.tactics.analysis.asymptotics import Limit, LimitFinder
from symvc.automation.tactics.analysis.limit_laws import get_function, get_value
from symvc.automation.tactics.analysis.special_functions import WAVE_OPS, derive_simplification
from symvc.automation.tactics.analysis.steps import (
    StepFailed,
    attempt,
    derive_negation,
    derive_rewriting,
    discharge,
    expect,
    rewrite_right_side,
)
from symvc.kernel.analysis.language import is_infinite
from symvc.kernel.probability.binding import apply_renaming
from symvc.kernel.schemas import Lambda
from symvc.kernel.terms import (
    FALSE,
    INFINITY,
    MINUS_INFINITY,
    ONE,
    PI,
    ZERO,
    Term,
    eq,
    get_conjuncts,
    iter_subterms,
    make_fresh_variable,
    make_term,
    ne,
    negate_formula,
    substitute,
)
from symvc.kernel.theorem import Theorem, apply_weakening, derive_assumption
from symvc.library.schemas import instantiate_entry
lazy from symvc.automation.tactics.sums.closed_forms import iter_known_sums
lazy from symvc.automation.tactics.sums.proof_steps import CaseSplitRequired
lazy from symvc.automation.tactics.sums.rational_functions import NotApplicableError
lazy from symvc.automation.tactics.sums.telescoping import derive_closed_form, find_decomposition


def get_limit_finder(context: Context, t: Term) -> LimitFinder:
    """Return the finder for `t`. It caches failures, so there is one for each depth budget."""
    return context.get_or_compute(("limit finder", t, context.search.depth), lambda: _create_finder(context, t))


def _create_finder(context: Context, t: Term) -> LimitFinder:
    """Return a finder that knows the finite limits among the facts of `context`."""
    finder = LimitFinder(context, t)
    for formula, fact in context.facts.items():
        if formula.op == "tends" and formula.args[2] is not INFINITY and t not in formula.free:
            variable, function, value = formula.args
            finder.record_limit(apply_renaming(fact, make_term("tends", t, substitute(function, {variable: t}), value)))
    return finder


def transfer_limit(finder: LimitFinder, limit: Limit, equation: Theorem) -> Limit:
    """Return the limit of the left side of `equation`, given the `limit` of its right side."""
    function = equation.conclusion.args[0]
    if not is_infinite(limit.value):
        theorem = finder.restate(limit.theorem, function, equation)
        return Limit(get_value(theorem), theorem)
    signed = -function if limit.value is MINUS_INFINITY else function
    return Limit(limit.value, finder.restate_infinite(limit.theorem, signed, equation))


def find_limit(finder: LimitFinder, function: Term) -> Limit:
    """Find the limit of `function`, which may be a sequence in floor(t)."""
    index = make_term("floor", finder.t)
    if index not in iter_subterms(function):
        return finder.find_limit(function)
    simplification = derive_simplification(finder.inner, function)
    if "sum" in function.ops:
        closed_form = derive_rewriting(finder.inner, simplification.conclusion.args[1], frozenset({"sum"}), _find_sum)
        simplification = rewrite_right_side(simplification, closed_form)
    return attempt(_find_sequence_limit, finder, simplification, index) or finder.find_limit(function)


def _find_sequence_limit(finder: LimitFinder, simplification: Theorem, index: Term) -> Limit:
    """Find the limit of a sequence from that of its extension to real arguments."""
    sequence = simplification.conclusion.args[1]
    equation = derive_rewriting(finder.inner, sequence, frozenset({"factorial"}), _derive_gamma_form)
    placeholder = make_fresh_variable(finder.t, [sequence, finder.t])
    pattern = substitute(equation.conclusion.args[1], {index: placeholder})
    if finder.t in pattern.free:
        raise StepFailed
    for part in iter_subterms(equation.conclusion.args[1], under_binders=False):
        if part.op == "sum" and part.args[3] is index:
            attempt(_record_series, finder, part)
    if "sum" in pattern.ops:
        limit = finder.find_limit(equation.conclusion.args[1])
    else:
        value, theorem = finder.find_limit(substitute(pattern, {placeholder: finder.t}))
        limit = Limit(value, finder.compose(theorem, finder.find_limit(index).theorem))
    return transfer_limit(finder, transfer_limit(finder, limit, equation), simplification)


def _find_sum(context: Context, summation: Term) -> Theorem | None:
    renamed = context.rename_bound_variable(summation)
    try:
        parts = find_decomposition(context, renamed, iter_known_sums)
        equation = derive_closed_form(context, renamed, parts) if parts else None
    except NotApplicableError, CaseSplitRequired:
        return None
    return equation and context.restate(equation, eq(summation, equation.conclusion.args[1]))


def _derive_gamma_form(context: Context, factorial: Term) -> Theorem:
    return reverse_equation(discharge(context, instantiate_entry("gamma_factorial", n=factorial.args[0])))


def _record_series(finder: LimitFinder, partial_sum: Term) -> None:
    index, summand, lo, _ = partial_sum.args
    rule = instantiate_entry("limit_partial_sums", t=finder.t, k=index, m=lo, f=Lambda((index,), summand))
    finder.record_limit(finder.discharge(rule))


def derive_limit_value(finder: LimitFinder, limit: Theorem) -> Theorem:
    return finder.apply_entry("limit_value", limit, f=get_function(limit), a=get_value(limit))


def derive_no_limit(finder: LimitFinder, formula: Term) -> Theorem:
    """Derive the negation of `formula`, which states the limit of a function in the variable of `finder`."""
    assumed = derive_assumption(formula)
    function = get_function(formula)
    if limit := attempt(find_limit, finder, function):
        return derive_negation(formula, derive_contradiction(finder, [(assumed, limit)]))
    pairs = []
    for subsequence in _iter_subsequences(finder.t, function):
        growth = attempt(find_limit, finder, subsequence)
        if growth and growth.value is INFINITY:
            composition = finder.compose(assumed, growth.theorem)
            if limit := attempt(find_limit, finder, get_function(composition)):
                pairs.append((composition, limit))
    return derive_negation(formula, derive_contradiction(finder, pairs))


def _iter_subsequences(t: Term, function: Term) -> Iterator[Term]:
    """Yield sequences in floor(t) on which an oscillating part of `function` is constant."""
    index = make_term("floor", t)
    parts = list(iter_subterms(function, under_binders=False))
    if index in parts:
        yield from (2 * index, 2 * index + 1)
    for angle in [part.args[0] for part in parts if part.op in WAVE_OPS and t in part.free][:1]:
        for turns in (2 * index, -2 * index):
            for phase in (ZERO, PI / 2, PI):
                yield from guess_solutions(angle, t, turns * PI + phase)


def derive_contradiction(finder: LimitFinder, pairs: list[tuple[Theorem, Limit]]) -> Theorem:
    """Derive FALSE. Each of `pairs` has an assumed and the actual limit of a function; the assumed values are one."""
    for assumed, limit in pairs:
        if is_infinite(limit.value) != (get_value(assumed) is INFINITY) or limit.value is MINUS_INFINITY:
            return _derive_order_conflict(finder, assumed, limit)
    finite = [(assumed, limit) for assumed, limit in pairs if not is_infinite(limit.value)]
    values = [derive_limit_value(finder, theorem) for assumed, limit in finite for theorem in (assumed, limit.theorem)]
    candidates = [limit.value for _, limit in finite] + [get_value(assumed) for assumed, _ in finite[:1]]
    for first, second in combinations(dict.fromkeys(candidates), 2):
        is_explicit = all(value.ops.isdisjoint({"limit", "derivative"}) for value in (first, second))
        if is_explicit and (disequality := finder.context.prove(ne(first, second))):
            return expect(prove_propositionally(FALSE, disequality, *values))
    raise StepFailed


def _derive_order_conflict(finder: LimitFinder, assumed: Theorem, limit: Limit) -> Theorem:
    """Derive FALSE from two limits of one function, of which one is infinite and the other differs."""
    infinite, other = (limit.theorem, assumed) if is_infinite(limit.value) else (assumed, limit.theorem)
    if get_value(other) is INFINITY:
        threshold, opposite = ZERO, finder.apply_entry("limit_unbounded", other, f=get_function(other), b=ZERO)
    else:
        negated = other if limit.value is MINUS_INFINITY else finder.scale(other, -ONE)
        function, value = get_function(negated), get_value(negated)
        threshold = 1 - value
        order = expect(prove_propositionally(value - 1 < value))
        opposite = finder.apply_entry("limit_order", negated, order, f=function, a=value, b=value - 1)
    growth = finder.apply_entry("limit_unbounded", infinite, f=get_function(infinite), b=threshold)
    return _derive_eventual_conflict(finder, growth, opposite)


def _derive_eventual_conflict(finder: LimitFinder, *facts: Theorem) -> Theorem:
    """Derive FALSE from `facts`, which state that contradictory formulas hold eventually."""
    formulas = (derive_assumption(fact.conclusion.args[1]) for fact in facts)
    absurdity = finder.lift(apply_weakening(expect(prove_propositionally(FALSE, *formulas)), ZERO < ZERO), *facts)
    return expect(prove_propositionally(FALSE, finder.apply_entry("eventually_constant", absurdity, a=ZERO, b=ZERO)))


def derive_eventual_failure(finder: LimitFinder, formula: Term) -> Theorem:
    """Derive the negation of `formula`, that some conditions hold eventually, as one of them eventually fails."""
    for condition in get_conjuncts(formula.args[1]):
        if not attempt(finder.require_eventually, condition):
            failure = finder.derive_eventually(negate_formula(condition))
            return derive_negation(formula, _derive_eventual_conflict(finder, derive_assumption(formula), failure))
    raise StepFailed
