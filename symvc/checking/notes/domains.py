"""Find where the sides of a step are undefined, and whether the text states that range or omits it."""

from dataclasses import dataclass

from symvc.checking.notes.queries import StepQueries
from symvc.documents.formulas.spelling import Spelling
from symvc.elaboration.translation.obligations import Obligation, add_hypotheses
from symvc.explanation.verdict import ExplainedVerdict
from symvc.kernel.analysis.language import has_calculus
from symvc.kernel.definedness import get_definedness_condition
from symvc.kernel.lowering import lower_term
from symvc.kernel.problem import Problem
from symvc.kernel.terms import Term, get_conjuncts, iter_subterms, make_and, make_term
from symvc.verdict import Status


@dataclass(frozen=True)
class DomainAnalysis:
    guards: tuple[Term, ...] = ()  # definedness conditions that the text omits
    violated: tuple[Term, ...] = ()  # those that fail on part of a stated range
    is_empty: bool = False  # one fails on all of the range, or on all but a point
    refutation: ExplainedVerdict | None = None  # if the failure is more than a boundary case


def analyze_domain(problem: Problem, obligation: Obligation, queries: StepQueries) -> DomainAnalysis:
    """Classify the definedness conditions of the claim. `problem` is `obligation` with some assumed hypotheses."""
    conjuncts = get_conjuncts(get_definedness_condition(lower_term(problem.claim)))
    # That both sides of a limit agree is part of what the step claims.
    conditions = [c for c in conjuncts if "converges" not in c.ops and not {"limit", "indicator"} <= c.ops]
    if not conditions or queries.is_implied(make_and(*conditions), problem):
        return DomainAnalysis()
    guards, violated, guarded, is_refutable = list[Term](), list[Term](), problem, False
    for condition in conditions:
        if queries.is_implied(condition, guarded):
            continue
        if has_calculus(condition) and not condition.free:  # no omitted range could make it true
            return DomainAnalysis(tuple(guards), is_empty=queries.get_status(Problem(condition)) == Status.REFUTED)
        restricted = add_hypotheses(guarded, condition)
        if queries.is_contradictory(restricted.given) or queries.is_degenerate(guarded, [condition]):
            is_refutable = bool(problem.claim.free) and "integer" not in condition.ops and not has_calculus(condition)
            refutation = _find_refutation(guarded, queries) if is_refutable else None
            return DomainAnalysis(tuple(guards), is_empty=True, refutation=refutation)
        names = {variable.name for variable in condition.free}
        is_ranged = len(names) == 1 and names <= obligation.ranged and "integer" not in condition.ops
        if is_ranged and queries.is_violable(condition, guarded):
            violated.append(condition)
            is_exact = names <= obligation.quantified and not any(map(Spelling.TOLERANCE.matches, names))
            is_refutable |= is_exact and _fails_on_interval(condition, guarded, queries)
        else:
            guards.append(condition)
        guarded = restricted
    refutation = _find_refutation(add_hypotheses(problem, *guards), queries) if is_refutable else None
    return DomainAnalysis(tuple(guards), tuple(violated), refutation=refutation)


def _fails_on_interval(condition: Term, problem: Problem, queries: StepQueries) -> bool:
    return condition.op in ("lt", "le") and queries.is_violable(make_term("le", *condition.args), problem)


def _find_refutation(problem: Problem, queries: StepQueries) -> ExplainedVerdict | None:
    """Return a verdict that refutes `problem`, or None.

    A claim that may contain an odd root is not refuted: an author may take one of a negative number, which the kernel
    leaves undefined.
    """
    exponents = (part.args[1] for part in iter_subterms(problem.claim) if part.op == "pow")
    denominators = (exponent.args[1] for exponent in exponents if exponent.op == "div" and exponent.args[0].op == "num")
    if any(denominator.op != "num" or denominator.data.p % 2 for denominator in denominators):
        return None
    verdict = queries.get_verdict(problem)
    return verdict if verdict is not None and verdict.status == Status.REFUTED else None
