"""Decide a claim with O(...), one of its relatives, or a universal constant.

A proof holds in the strongest regime that the notation may mean, and a refutation in each of them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

from flint import fmpq

from symvc.automation.evidence import format_contradiction
from symvc.automation.orders.comparisons import Comparison, OrderClaim, split_order_claim
from symvc.automation.orders.regimes import (
    SAMPLE_SIZE,
    Approach,
    list_possible_approaches,
    list_readings,
    list_stated_approaches,
    list_varying,
    suggest_approach,
)
from symvc.automation.orders.witnesses import CONSTANTS, Solvers, WitnessSearch, make_bound
from symvc.errors import ContradictoryHypotheses, SymvcError
from symvc.kernel.analysis.orders import has_order
from symvc.kernel.problem import Problem
from symvc.kernel.terms import (
    FALSE,
    ONE,
    ZERO,
    Term,
    get_free_variables,
    is_number,
    iter_subterms,
    log,
    make_and,
    make_number,
    make_term,
    substitute,
)
from symvc.printing.prose import ProseLine, make_prose_line
from symvc.verdict import Status, Verdict

MAX_CONSTANT_COUNT = 2
LOGARITHM_POWER = 2  # a proof of O_tilde(g) shows O(g*log(n)**2)
POLYNOMIAL_POWER = fmpq(1, 20)  # a refutation of O_tilde(g) refutes O(g*n**(1/20))


def decide_order(problem: Problem, solvers: Solvers) -> Verdict | None:
    """Return the verdict, or None if it is unknown. Its certificate proves the claim that its explanation states."""
    if has_order(*problem.given):
        raise SymvcError("an order such as O(...) cannot be a hypothesis; state its bound with a constant")
    search = WitnessSearch(solvers, problem.given)
    if search.has_counterexample(Problem(ZERO < ONE, problem.given)) is None:
        raise ContradictoryHypotheses(format_contradiction(problem))
    if problem.claim.op == "universal":
        return _decide_universal(problem, search)
    decision = _OrderDecision(problem, split_order_claim(problem.claim), search)
    has_sum = "sum" in problem.claim.ops  # its refutation is a slow search
    first, second = (decision.prove, decision.refute) if has_sum else (decision.refute, decision.prove)
    verdict = first()
    return second() if verdict is None else verdict


def _make_verdict(
    problem: Problem, status: Status, regime: str, proofs: Sequence[Verdict], *lines: ProseLine
) -> Verdict:
    argument = [*lines]
    for proof in proofs:
        conditions = make_and(*(formula for formula in proof.problem.given if formula not in problem.given))
        suffix = t", where {conditions}." if conditions.free else "."
        argument.append(make_prose_line(t"It is proved that {proof.problem.claim}", suffix))
    cites = tuple(dict.fromkeys(name for proof in proofs for name in proof.cites))
    return Verdict(problem, status, argument=tuple(argument), cites=cites, supports=tuple(proofs), regime=regime)


def _decide_universal(problem: Problem, search: WitnessSearch) -> Verdict | None:
    formula, *constants = problem.claim.args
    if len(constants) > MAX_CONSTANT_COUNT or has_order(formula):
        raise SymvcError(f"a claim can have at most {MAX_CONSTANT_COUNT} universal constants, and then no O(...)")
    constraints = [x for x in problem.given if x.free and x.free <= set(constants)]
    given = tuple(x for x in problem.given if x.free.isdisjoint(constants))
    search = replace(search, given=given)
    values = [*CONSTANTS, *(make_term("div", ONE, value) for value in CONSTANTS[1:])]
    choices = sorted(product(values, repeat=len(constants)), key=lambda c: max(map(values.index, c)) % len(CONSTANTS))
    assignments = [dict(zip(constants, choice, strict=True)) for choice in choices]
    problems = {Problem(substitute(make_and(formula, *constraints), x), given): x for x in assignments}
    if (proof := search.prove_first([candidate] for candidate in problems)) is not None:
        choice = make_and(*(make_term("eq", *pair) for pair in problems[proof.problem].items()))
        regime = "for all values of the variables"
        return _make_verdict(problem, Status.PROVED, regime, [proof], make_prose_line(t"Take {choice}."))
    if len(constants) > 1 or len(constraints) + len(given) < len(problem.given) or formula.op == "eq":
        return None
    for kind in ("O", "Omega"):
        order = make_term("order", ONE, data=problem.claim.data._replace(kind=kind))
        try:
            claim = split_order_claim(substitute(formula, {constants[0]: order}))
        except SymvcError:  # the constant is on the other side, or is not a factor
            continue
        return _OrderDecision(problem, claim, search).refute()
    return None


class _OrderDecision:
    def __init__(self, problem: Problem, claim: OrderClaim, search: WitnessSearch) -> None:
        self.problem, self.claim, self.search, self.notation = problem, claim, search, claim.notation
        self.sides = make_term("add", ZERO, *(term for small, large, _ in claim.comparisons for term in (small, large)))
        self.stated = list_stated_approaches(self.sides, self.notation)
        self.varying = list_varying(self.sides, self.notation)
        self.readings = self.stated or list_readings(list_varying(claim.scale, self.notation) or self.varying)

    def describe_regime(self, approaches: Sequence[Approach], is_uniform: bool) -> str:
        limits = {approach.variable for approach in approaches}
        others = ", ".join(x.name for x in get_free_variables(self.sides) if x not in limits)
        parts = [f"as {', '.join(map(str, approaches))}"] if approaches else []
        parts += [f"uniformly in {others}" if is_uniform else f"for fixed {others}"] if others else []
        return ", ".join(parts) or "both sides are constant"

    def scale_comparisons(self, factor: Term) -> list[Comparison]:
        """Return the comparisons, with `factor` on their larger sides if the order hides logarithms."""
        if self.notation.kind != "O_tilde":
            return list(self.claim.comparisons)
        return [x._replace(large=make_term("abs", make_term("mul", x.large, factor))) for x in self.claim.comparisons]

    # Proofs

    def prove(self) -> Verdict | None:
        search = self.search
        approaches = self.stated or [x for x in self.readings if suggest_approach(x.variable)]
        # A threshold must not cut a bounded range down to a part of it.
        approaches = [x for x in approaches if any(map(self._may_reach, x.list_sides()))]
        if self.stated and approaches != self.stated:
            return None
        sizes = [x.get_size() for x in approaches]
        comparisons = self.scale_comparisons(log(make_term("add", ONE, *sizes)) ** LOGARITHM_POWER if sizes else ONE)
        if not any(comparison.is_vanishing for comparison in comparisons):
            for limits in dict.fromkeys((tuple(approaches), self._add_parameter_limits(approaches))):
                if (proof := search.find_constant(partial(make_bound, comparisons), limits)) is not None:
                    return _make_verdict(self.problem, Status.PROVED, self.describe_regime(limits, True), [proof])
        if len(approaches) != 1 or not set(self.varying) <= {approaches[0].variable}:
            return None
        if not any(map(search.holds_eventually, approaches[0].list_sides())):
            return None
        proofs = []
        for comparison in comparisons:
            if (proof := self._prove_for_fixed_parameters(comparison, approaches[0])) is None:
                return None
            proofs.append(proof)
        return _make_verdict(self.problem, Status.PROVED, self.describe_regime(approaches, False), proofs)

    def _add_parameter_limits(self, approaches: Sequence[Approach]) -> tuple[Approach, ...]:
        """Add the limits that keep log(d) or log(1/delta) in the scale away from 0, unless a regime is stated."""
        parts = iter_subterms(self.claim.scale) if _is_polynomially_bounded(self.claim.scale) else ()
        logged = {x for part in parts if part.op in ("log", "logbase") for x in part.free}
        suggested = (suggest_approach(x) for x in self.varying if x in logged and not self.stated)
        return tuple(dict.fromkeys((*approaches, *(x for x in suggested if x is not None and self._may_reach(x)))))

    def _may_reach(self, side: Approach) -> bool:
        """Return whether the hypotheses on the variable of `side` alone hold near its limit."""
        own = tuple(formula for formula in self.problem.given if formula.free == {side.variable})
        return replace(self.search, given=own).holds_eventually(side)

    def _prove_for_fixed_parameters(self, comparison: Comparison, approach: Approach) -> Verdict | None:
        search = self.search
        proof = None if comparison.is_vanishing else search.find_parametric_constant(comparison, approach)
        if proof is None:
            proof = search.prove_by_limit(comparison, approach)
        if proof is None and comparison.is_vanishing:
            inverse = Comparison(comparison.large, make_term("abs", comparison.small))
            proof = search.find_unbounded_factor(inverse, approach)
        return proof

    # Refutations

    def refute(self) -> Verdict | None:
        readings = self.readings
        if self.stated:  # a failure in one of the limits, for all values of the other variables, is a joint failure
            sizes = [x for x in readings if SAMPLE_SIZE.fullmatch(x.variable.name)]
            readings = [x.list_sides()[0] for x in sizes or readings]
        proofs = []
        for approach in readings:
            if (proof := self._prove_failure(approach, {})) is None:
                break
            proofs.append(proof)
        else:
            if proofs:
                return self._make_refuted_verdict(
                    " or ".join(self.describe_regime([x], False) for x in readings), proofs
                )
        for approach, values in self._iter_paths() if self.notation.is_uniform and not self.stated else ():
            if (proof := self._prove_failure(approach, values)) is not None:
                lines = [make_prose_line(t"Take {make_term('eq', *pair)}.") for pair in values.items()]
                return self._make_refuted_verdict(self.describe_regime([], True), [proof], *lines)
        return None

    def _make_refuted_verdict(self, regime: str, proofs: Sequence[Verdict], *lines: ProseLine) -> Verdict:
        is_vanishing = self.claim.comparisons[0].is_vanishing
        summary = "The ratio does not tend to 0." if is_vanishing else "The ratio is unbounded, so no constant works."
        return _make_verdict(self.problem, Status.REFUTED, regime, proofs, make_prose_line(summary), *lines)

    def _iter_paths(self) -> Iterator[tuple[Approach, dict[Term, Term]]]:
        """Yield the limits of each ranged variable, with values that keep the sample sizes much larger than it."""
        ranged = {variable for formula in self.problem.given for variable in formula.free}
        sample_sizes = [x for x in self.varying if SAMPLE_SIZE.fullmatch(x.name)]
        for variable in (x for x in self.varying if x in ranged and x not in sample_sizes):
            for approach in list_possible_approaches(variable):
                yield approach, dict.fromkeys(sample_sizes, make_term("floor", approach.get_size()) ** 3)

    def _prove_failure(self, approach: Approach, values: dict[Term, Term]) -> Verdict | None:
        """Prove that a comparison fails along `approach`, for all typical values of the other variables."""
        if self.notation.kind == "O_tilde" and not _is_polynomially_bounded(self.claim.scale):
            return None
        search = replace(self.search, given=tuple(substitute(formula, values) for formula in self.search.given))
        given = search.list_parameter_hypotheses(approach)
        for x in get_free_variables(self.sides):
            if is_number(x) and x is not approach.variable and x not in values:
                # The first consistent condition keeps x, and log(x) for a count, from vanishing.
                is_large = suggest_approach(x) == Approach(x, "oo")
                conditions = [x >= 2] * is_large + [x > 0]
                given += tuple(c for c in conditions if search.has_counterexample(Problem(FALSE, (*given, c))))[:1]
        search.given = tuple(dict.fromkeys((*search.given, *given)))
        if not search.has_counterexample(Problem(FALSE, given)) or not search.holds_eventually(approach):
            return None
        for small, large, is_vanishing in self.scale_comparisons(approach.get_size() ** make_number(POLYNOMIAL_POWER)):
            comparison = Comparison(substitute(small, values), substitute(large, values), is_vanishing)
            if small is not ZERO and (proof := search.prove_failure(comparison, approach)) is not None:
                return proof
        return None


def _is_polynomially_bounded(term: Term) -> bool:
    exponents = (part.args[1] for part in iter_subterms(term) if part.op == "pow")
    return term.ops.isdisjoint({"exp", "factorial", "binomial", "gamma", "product"}) and not any(
        x.free for x in exponents
    )
