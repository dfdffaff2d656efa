"""Format verdicts and reports as compiler-style terminal messages."""

from collections.abc import Iterable, Iterator

from click import style, unstyle

from symvc.derivations.model import Computation
from symvc.derivations.report import ESTABLISHED, DerivationReport, Report, StepReport, StepStatus
from symvc.kernel.linear_algebra.language import has_linear_algebra
from symvc.kernel.problem import Problem
from symvc.kernel.sorts import CONVEX_SET
from symvc.kernel.terms import INTEGER, make_term
from symvc.numeric import NumericCheck
from symvc.printing.formatting import pluralize
from symvc.printing.text import to_text
lazy from symvc.printing.linear_algebra.patterns import get_declared_sorts

_COLOURS = frozendict(
    proved="green", computed="green", cited="cyan", axiom="cyan", unknown="yellow", conditional="yellow"
)
_MAX_LISTED_FAILURES = 5


def format_verdict(step: StepReport, explain: bool = False) -> Iterator[str]:
    """Yield the lines for a claim that has no source location."""
    yield f"{style_label(step.status)}: {_sanitize_text(step.claim)}"
    yield from _indent_lines(format_step_details(step, explain))


def format_step(step: StepReport, explain: bool = False) -> Iterator[str]:
    heading, *details = format_verdict(step, explain)
    yield f"{_format_location(step.file, step.line)} {heading}"
    yield from details


def format_report(report: Report, show_all: bool = False, explain: bool = False) -> Iterator[str]:
    """Yield lines for each derivation, each step that needs attention (all, with `show_all`), and the totals."""
    for result in report.derivations:
        yield from _format_derivation(result, show_all, explain)
    for computation in report.computations:
        yield from _format_computation(computation)
    for step in report.notes:
        if step.is_input_error:
            yield f"{_format_location(step.file, step.line)} {style_label('error')}: {_sanitize_text(step.reason)}"
        elif show_all or (step.status not in (*ESTABLISHED, StepStatus.SKIPPED) and not step.is_routine):
            yield from format_step(step, explain)
    if not show_all:
        yield from _format_routine_conditions(report.notes)
    yield from format_summary(report)


def _format_routine_conditions(steps: Iterable[StepReport]) -> Iterator[str]:
    """Yield a line for each convention, domain guard or carried hypothesis, at the first step that needs it."""
    groups: dict[tuple[str, str], list[StepReport]] = {}
    for step in (step for step in steps if step.is_routine):
        for condition in step.conditions:
            groups.setdefault((condition.text, condition.origin), []).append(step)
    for (text, origin), (first, *others) in groups.items():
        summary = f"assumed for {_format_count(len(others) + 1, 'step')}: {text} ({origin})"
        location = _format_location(first.file, first.line)
        yield f"{location} {style_label(StepStatus.CONDITIONAL)}: {_sanitize_text(summary)}"


def format_plain_report(report: Report) -> str:
    return unstyle("\n".join(format_report(report)))


def format_summary(report: Report) -> Iterator[str]:
    steps, slips, computations = report.steps, report.slips, report.computations
    if not steps and not computations:
        yield "nothing was checked: no derivation and no displayed formula was found"
        return
    counts = ", ".join(f"{count} {style_label(status)}" for status, count in report.summary.items() if count)
    totals = [f"{_format_count(len(steps), 'step')}: {counts}"] if steps else []
    if slips:
        caught_count = sum(slip.status == StepStatus.REFUTED for slip in slips)
        totals.append(f"{caught_count} of {_format_count(len(slips), 'slip')} caught")
    if computations:
        passed_count = sum(computation.holds for computation in computations)
        totals.append(f"{passed_count} of {_format_count(len(computations), 'computation')} passed")
    if cited := sorted({name for step in steps for name in step.cites}):
        yield _sanitize_text(f"cited without proof: {', '.join(cited)}")
    if checks := [(step.numeric, step) for step in steps if step.numeric and step.numeric.points]:
        yield _format_numeric_summary(checks)
    yield "; ".join(totals)


def format_hypotheses(problem: Problem) -> str:
    """Format the hypotheses of `problem`, as in `1 <= d <= m; integers d, m; x, y in R^n`."""
    integers = [variable.name for variable in problem.variables if variable.sort == INTEGER]
    parts = [to_text(make_term("and", *problem.given))] if problem.given else []
    if integers:
        parts.append(f"{pluralize('integer', len(integers))} {', '.join(integers)}")
    formulas = (problem.claim, *problem.given)
    sorts = get_declared_sorts(*formulas) if has_linear_algebra(*formulas) else {}
    for sort in dict.fromkeys(sorts.values()):
        names = ", ".join(name for name in sorts if sorts[name] == sort)
        shape = sort.rows if sort.columns == 1 else f"({sort.rows} x {sort.columns})"
        parts.append(f"{names} {'convex in' if sort.kind == CONVEX_SET else 'in'} R^{shape}")
    return "; ".join(parts)


def _format_derivation(result: DerivationReport, show_all: bool, explain: bool) -> Iterator[str]:
    derivation = result.derivation
    label = style_label(result.status) if result.status in ESTABLISHED else style_label("not established")
    statement = _sanitize_text(f"{derivation.name}: {to_text(derivation.statement.claim)}")
    yield f"{_format_location(*derivation.location)} {label}: {statement}"
    if result.cites and result.status == StepStatus.PROVED:
        yield from _indent_lines([f"rests on: {', '.join(result.cites)}"])
    for step in result.steps:
        if show_all or step.status not in ESTABLISHED:
            yield from format_step(step, explain)
    for slip in result.slips:
        if slip.status != StepStatus.REFUTED or show_all:
            outcome = {"refuted": "slip caught", "proved": "not a slip, since it is proved"}.get(slip.status)
            colour_key = "proved" if slip.status == StepStatus.REFUTED else ""
            label = style_label(outcome or "slip not refuted", colour_key)
            yield f"{_format_location(slip.file, slip.line)} {label}: {_sanitize_text(slip.claim)}"
            yield from _indent_lines(format_step_details(slip, explain))


def _format_computation(computation: Computation) -> Iterator[str]:
    label = style_label("computed" if computation.holds else "failed")
    extent = " ".join(filter(None, (_format_count(len(computation.facts), "case"), computation.scope)))
    yield f"{_format_location(*computation.location)} {label}: " + _sanitize_text(f"{computation.name}: {extent}")
    failures = [f"false: {fact.description}" for fact in computation.facts if not fact.holds]
    if len(failures) > _MAX_LISTED_FAILURES:
        failures[_MAX_LISTED_FAILURES:] = [f"and {len(failures) - _MAX_LISTED_FAILURES} more"]
    yield from _indent_lines(failures)


def format_step_details(step: StepReport, explain: bool) -> Iterator[str]:
    if step.written and step.problem:
        yield f"written: {' '.join(step.written.split())}"
    if step.assumptions:
        yield from (f"assumed: {text} ({origin})" for text, origin, _ in step.assumptions)
    elif step.problem and (hypotheses := format_hypotheses(step.problem)):
        yield f"given: {hypotheses}"
    if step.verdict is not None and step.verdict.regime:
        yield f"regime: {step.verdict.regime}"
    if step.reason:
        yield f"{'source' if step.status == StepStatus.CITED else 'reason'}: {step.reason}"
    if step.witness:
        yield "counterexample: " + ", ".join(f"{name} = {to_text(value)}" for name, value in step.witness.items())
    if step.verdict is not None and (explain or step.status in (StepStatus.REFUTED, StepStatus.UNKNOWN)):
        yield from (line.text() for line in step.verdict.reasons)
    if step.witness and "e" in step.witness:
        yield "note: e is a variable here; Euler's number is E"
    yield from (f"hint: {hint.text()}" for hint in step.hints)
    if step.uses:
        yield f"uses: {', '.join(step.uses)}"
    if step.cites and step.status != StepStatus.CITED:
        yield f"rests on: {', '.join(step.cites)}"
    if step.numeric:
        yield f"numeric check: {step.numeric}"


def _format_numeric_summary(checks: list[tuple[NumericCheck, StepReport]]) -> str:
    point_count, digits = sum(check.points for check, _ in checks), min(check.digits for check, _ in checks)
    steps, points = _format_count(len(checks), "step"), _format_count(point_count, "point")
    summary = f"numeric check: {steps} at {points}, to {digits:,} digits"
    margins = [(check, step) for check, step in checks if check.margin is not None]
    if not margins:
        return summary
    check, step = min(margins, key=lambda pair: float(pair[0].margin or 0))
    return f"{summary}; tightest margin {check.margin}, at {_sanitize_text(step.file)}:{step.line}"


def style_label(label: str, colour_key: str = "") -> str:
    if label == StepStatus.SKIPPED:
        return style(label, dim=True)
    return style(label, _COLOURS.get(colour_key or label, "red"), bold=True)


def _format_location(file: str, line: int) -> str:
    return style(f"{_sanitize_text(file)}:{line}:", bold=True)


def _indent_lines(lines: Iterable[str]) -> Iterator[str]:
    return (f"  {_sanitize_text(line)}" for line in lines)


def _sanitize_text(text: str) -> str:
    """Replace unprintable characters with spaces, so that user text cannot send escape codes to the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def _format_count(number: int, noun: str) -> str:
    return f"{number:,} {pluralize(noun, number)}"
