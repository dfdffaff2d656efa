"""Run and cache the prover queries of one step, within its budget."""

from collections.abc import Iterable, Sequence
from time import monotonic

from symvc import prover
from symvc.elaboration.translation.obligations import add_hypotheses
from symvc.errors import ContradictoryHypotheses, SymvcError
from symvc.explanation.verdict import ExplainedVerdict
from symvc.kernel.probability.language import is_probabilistic
from symvc.kernel.problem import Problem
from symvc.kernel.terms import ONE, REAL, ZERO, Term, make_term
from symvc.library import list_standard_lemmas
from symvc.verdict import Status

AUXILIARY_EFFORT_FRACTION = 0.04  # of the step's effort, for an auxiliary query
STRICT_RELATIONS = frozendict(le="lt", ge="gt")


class StepQueries:
    def __init__(self, timeout: float, main_effort_fraction: float, undecided: Iterable[ExplainedVerdict]) -> None:
        self.timeout, self.main_effort_fraction, self.deadline = timeout, main_effort_fraction, monotonic() + timeout
        self.verdicts: dict[Problem, ExplainedVerdict | None] = {verdict.problem: verdict for verdict in undecided}
        self.auxiliary_problems: set[Problem] = set()

    def get_verdict(self, problem: Problem) -> ExplainedVerdict | None:
        """Return None if the hypotheses contradict each other."""
        cached = self.verdicts.get(problem)
        if problem in self.auxiliary_problems and cached is not None and cached.status == Status.UNKNOWN:
            del self.verdicts[problem]
        self.auxiliary_problems.discard(problem)
        return self._decide_problem(problem, self.main_effort_fraction)

    def get_status(self, problem: Problem) -> Status | None:
        if problem not in self.verdicts:
            self.auxiliary_problems.add(problem)
        verdict = self._decide_problem(problem, AUXILIARY_EFFORT_FRACTION)
        return None if verdict is None else verdict.status

    def _decide_problem(self, problem: Problem, effort_fraction: float) -> ExplainedVerdict | None:
        if problem not in self.verdicts:
            start = monotonic()
            lemmas = list_standard_lemmas(problem)
            self.deadline += monotonic() - start  # the first call imports SymPy
            remaining_seconds, effort = self.deadline - monotonic(), self.timeout * effort_fraction
            if remaining_seconds <= 0:
                return ExplainedVerdict(problem, Status.UNKNOWN, effort_limit_reached=True)
            try:
                verdict = prover.decide(problem, lemmas=lemmas, timeout=remaining_seconds, effort=effort)
                self.verdicts[problem] = ExplainedVerdict.from_verdict(verdict)
            except ContradictoryHypotheses:
                self.verdicts[problem] = None
            except SymvcError:  # beyond one of the prover's limits
                self.verdicts[problem] = ExplainedVerdict(problem, Status.UNKNOWN)
        return self.verdicts[problem]

    def list_undecided(self) -> frozenset[ExplainedVerdict]:
        verdicts = (verdict for problem, verdict in self.verdicts.items() if problem not in self.auxiliary_problems)
        return frozenset(verdict for verdict in verdicts if verdict is not None and verdict.status == Status.UNKNOWN)

    def is_implied(self, formula: Term, problem: Problem) -> bool:
        """Return whether the hypotheses of `problem` prove `formula`."""
        return self.get_status(_replace_claim(problem, formula)) == Status.PROVED

    def is_violable(self, formula: Term, problem: Problem) -> bool:
        """Return whether some point meets the hypotheses of `problem` and not `formula`."""
        return self.get_status(_replace_claim(problem, formula)) == Status.REFUTED

    def is_contradictory(self, hypotheses: Iterable[Term]) -> bool:
        return self.get_status(add_hypotheses(Problem(ZERO < ONE), *hypotheses)) is None

    def is_degenerate(self, problem: Problem, added: Sequence[Term]) -> bool:
        """Return whether the inequalities in `added` leave a range of `problem` no more than a point."""
        if not any(hypothesis.op in STRICT_RELATIONS for hypothesis in added):
            return False
        combined = add_hypotheses(problem, *(hypothesis for hypothesis in added if hypothesis.op != "eq"))
        scalar = [formula for formula in combined.given if not is_probabilistic(formula) and formula.op != "eq"]
        if sum(formula.op in STRICT_RELATIONS for formula in scalar) < 2:
            return False
        stated = (formula for formula in problem.given if formula in scalar)
        return self.is_contradictory(map(_make_strict, scalar)) and not self.is_contradictory(map(_make_strict, stated))

    def select_consistent(self, problem: Problem, candidates: Sequence[Term]) -> tuple[Term, ...]:
        """Return those of `candidates`, preferring the first, that can be added to the hypotheses of `problem`."""
        selected: list[Term] = []
        batches = [candidates]
        while batches:
            batch = batches.pop()
            extended = add_hypotheses(problem, *selected, *batch)
            if not self.is_contradictory(extended.given) and not self.is_degenerate(problem, [*selected, *batch]):
                selected += batch
            elif len(batch) > 1:
                batches += (batch[len(batch) // 2 :], batch[: len(batch) // 2])
        return tuple(selected)


def _replace_claim(problem: Problem, claim: Term) -> Problem:
    integers = (make_term("integer", variable) for variable in problem.variables if variable.sort == "integer")
    return add_hypotheses(Problem(claim), *problem.given, *integers)


def _make_strict(formula: Term) -> Term:
    is_continuous = bool(formula.free) and all(variable.sort == REAL for variable in formula.free)
    if formula.op in STRICT_RELATIONS and is_continuous:
        return make_term(STRICT_RELATIONS[formula.op], *formula.args)
    return formula
