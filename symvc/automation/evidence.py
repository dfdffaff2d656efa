"""Explanations for claims that are refuted, unknown or have contradictory hypotheses."""

from collections.abc import Iterator
from contextlib import suppress

from flint import arb, fmpq

from symvc.automation.context import Context
from symvc.automation.refutation.scalar_refuter import ScalarRefuter
from symvc.kernel.analysis.language import has_calculus
from symvc.kernel.budget import DeadlineExceeded, run_with_effort_limit, time_limit
from symvc.kernel.certificate import Counterexample
from symvc.kernel.definedness import encode_truth, get_definedness_condition
from symvc.kernel.evaluator import (
    PRECISIONS,
    Point,
    UndecidedError,
    UndefinedError,
    evaluate_formula,
    run_with_increasing_precision,
)
from symvc.kernel.lowering import lower_term
from symvc.kernel.oracles.balls import WorkingPrecision
from symvc.kernel.problem import Problem
from symvc.kernel.terms import RELATIONS, Term, eq, get_conjuncts, iter_subterms, make_number, make_term
from symvc.printing.prose import ProseLine, make_prose_line
from symvc.printing.text import to_text
from symvc.printing.written_form import to_written_form
from symvc.verdict import Status, Verdict

DIGITS, MAX_DIGITS = 6, 400
DESCRIPTION_EFFORT = 400_000


def format_contradiction(problem: Problem) -> str:
    return f"the hypotheses contradict each other: {', '.join(map(to_text, problem.given))}"


def make_refuted_verdict(counterexample: Counterexample) -> Verdict:
    witness = {
        x.name if x.op == "var" else to_text(x): to_written_form(value) for x, value in counterexample.point.items()
    }
    problem, argument = counterexample.problem, None
    with suppress(DeadlineExceeded):
        lines = _describe_failure(problem.claim, counterexample.point)
        argument = run_with_effort_limit(DESCRIPTION_EFFORT, lambda: tuple(lines))
    return Verdict(problem, Status.REFUTED, dict(sorted(witness.items())), argument or (), certificate=counterexample)


def _describe_failure(claim: Term, point: Point) -> Iterator[ProseLine]:
    if claim.op == "implies":
        yield make_prose_line(t"There, {claim.args[0]} holds, but {claim.args[1]} does not.")
        claim = claim.args[1]
    for one, other in (claim.args, claim.args[::-1]) if claim.op == "iff" else ():
        with suppress(UndefinedError, UndecidedError):  # the true side may be numerically undecidable
            if not evaluate_formula(encode_truth(lower_term(one)), point):
                is_defined = evaluate_formula(get_definedness_condition(lower_term(claim)), point)
                true_side = (other, " holds, but ") if is_defined else ()
                yield make_prose_line("There, ", *true_side, one, " does not hold.")
                return
    for part in (part for part in (claim.args if claim.op in ("and", "or") else (claim,)) if part.op in RELATIONS):
        try:
            if len(get_conjuncts(claim)) > 1 and evaluate_formula(lower_term(part), point):
                continue
            left, right = _format_sides(part, point)
        except UndefinedError as undefined:
            yield make_prose_line(t"There, {_find_written_subterm(part, undefined.subterm)} is undefined.")
            return
        except UndecidedError:
            may_be_undefined = "oo" in part.ops or has_calculus(part)
            yield make_prose_line("There, ", part, " is false or undefined." if may_be_undefined else " is false.")
            return
        prefix = ("In ", part, ", the left side is ") if part is not claim else ("The left side is ",)
        yield make_prose_line(*prefix, left, ", and the right side is ", right, ".")
        if claim.op == "and":
            return


def _find_written_subterm(formula: Term, core_term: Term) -> Term:
    """Return the smallest subterm of the written `formula` whose core form contains `core_term`."""
    containing = (
        subterm
        for subterm in iter_subterms(formula, under_binders=False)
        if subterm.args and core_term in iter_subterms(lower_term(subterm))
    )
    return next(containing, to_written_form(core_term))


def _format_sides(relation: Term, point: Point) -> list[str | Term]:
    """Return both sides of `relation` at `point`: exact if short, else with enough digits to distinguish them."""
    sides = [lower_term(side) for side in relation.args]
    for start in range(len(PRECISIONS)):
        values = run_with_increasing_precision(
            lambda evaluator: [evaluator.evaluate_term(side) for side in sides], point, PRECISIONS[start:]
        )
        is_short = [type(value) is fmpq and value.height_bits() < 24 for value in values]
        with WorkingPrecision(PRECISIONS[start]):
            balls = [arb(value) for value in values]
            differ = all(is_short) or not balls[0].overlaps(balls[1])
            digits = DIGITS
            while differ and digits < MAX_DIGITS and len({ball.str(digits, radius=False) for ball in balls}) == 1:
                digits += 1 + digits // 8
            texts = [ball.str(digits + (digits > DIGITS), radius=False) for ball in balls]
        if differ:
            break
    return [make_number(value) if short else text for value, text, short in zip(values, texts, is_short, strict=True)]


def describe_attempts(problem: Problem, context: Context, refuter: ScalarRefuter) -> tuple[ProseLine, ...]:
    summary = "No proof was found by algebra, monotonicity, calculus, intervals, cases or the rules for sums."
    lines = [make_prose_line(summary)]
    with suppress(DeadlineExceeded, RecursionError), time_limit(0.1):
        required = get_conjuncts(get_definedness_condition(lower_term(problem.claim)))
        conditions = [part for part in get_conjuncts(refuter.goal) if part in required and part not in context.proved]
        if conditions and not refuter.context.prove_quickly(conditions[0]):
            lines.append(make_prose_line(t"It was not shown to be defined, which needs {conditions[0]}."))
    if refuter.passed_point_count:
        lines.append(make_prose_line(f"It held at all {refuter.passed_point_count:,} points that were tried."))
    else:
        lines.append(make_prose_line("No point was found at which the hypotheses hold and the claim can be evaluated."))
    if refuter.tightest_point:
        values = [
            eq(x, make_term("decimal", data=f"{float(value.data):.4g}") if value.data.q > 100 else value)
            for x, value in refuter.tightest_point.items()
        ]
        sentence_parts = [part for value in values for part in (value, ", ")][:-1]
        lines.append(make_prose_line("It is tightest near ", *sentence_parts, "."))
    return tuple(lines)
