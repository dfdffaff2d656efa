"""Render a report as one self-contained HTML page, with MathML and without scripts."""

import re
from collections.abc import Iterable, Iterator
from html import escape
from importlib.resources import files
from itertools import count, groupby
from operator import attrgetter

from click import unstyle
from math_core import LatexError, LatexToMathML

from symvc.derivations.model import Computation
from symvc.derivations.report import ESTABLISHED, DerivationReport, Report, StepAssumption, StepReport, StepStatus
from symvc.files import add_marker
from symvc.kernel.problem import Problem
from symvc.kernel.terms import INTEGER, Term, make_term, make_variable
from symvc.printing.latex import to_latex
from symvc.printing.linear_algebra.patterns import get_declared_sorts, make_assignment
from symvc.printing.prose import ProseLine
from symvc.reporting.terminal import format_summary

MAX_FORMULA_LENGTH = 5_000  # characters of LaTeX. A longer formula is shown as its source
MAX_LISTED_FAILURES = 20

_CONTENT_SECURITY_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_SLIP_STYLES = frozendict({StepStatus.REFUTED: ("proved", "slip caught"), StepStatus.PROVED: ("refuted", "not a slip")})
_COMMON_MACROS = {
    **{letter: rf"\mathbb{{{letter}}}" for letter in "EPRNZ"},
    **dict.fromkeys(("mathbbm", "mathds"), r"\mathbb{#1}"),
    **dict.fromkeys(("mbox", "emph", "textsc", "textup"), r"\text{#1}"),
    **dict.fromkeys(("dotsc", "dotsb", "dotsm"), r"\dots"),
    "ensuremath": "{#1}",
    "nicefrac": "#1/#2",
    "xspace": "",
}
# The converter supports neither user-defined colours nor commands in operator names.
_UNSUPPORTED = re.compile(r"\\(?:textcolor|color|label|tag)\*? *\{[^{}]*\}|\\operatorname\*?(?= *\{ *\\)")
_converter = LatexToMathML(macros=_COMMON_MACROS, allow_unreliable_rendering=True, fancy_error=False)


def render_html_report(report: Report) -> str:
    page = _PageRenderer()
    sections = [*map(page.render_derivation, report.derivations), *map(page.render_computation, report.computations)]
    sections += (page.render_document(file, steps) for file, steps in groupby(report.notes, attrgetter("file")))
    *remarks, totals = (escape(unstyle(line)) for line in format_summary(report))
    style = files("symvc.reporting").joinpath("report.css").read_text("utf-8")
    lines = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_CONTENT_SECURITY_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>symvc: {totals}</title>\n<style>\n{style}</style>\n</head>\n<body>\n<header>\n<h1>{totals}</h1>",
        *(f"<p>{remark}</p>" for remark in remarks),
        f"<p>Look first at {', '.join(page.failure_links)}.</p>" if page.failure_links else "",
        f"</header>\n<nav>{_render_filters(report)}</nav>\n<main>",
        *sections,
        "</main>\n</body>\n</html>\n",
    ]
    return add_marker("\n".join(lines), "html")


def _render_filters(report: Report) -> str:
    """Render a checkbox for each status. Skipped steps are initially hidden, unless all steps are skipped."""
    counts = {status: step_count for status, step_count in report.summary.items() if step_count}
    return " ".join(
        f'<label class="{status}"><input type="checkbox" id="show-{status}"'
        f"{' checked' if status != StepStatus.SKIPPED or len(counts) == 1 else ''}> {step_count:,} {status}</label>"
        for status, step_count in counts.items()
    )


class _PageRenderer:
    def __init__(self) -> None:
        self.row_numbers = count(1)
        self.failure_links: list[str] = []  # links to the rows that fail the check

    def render_row(self, css_class: str, label: str, file: str, line: int, body: str) -> str:
        anchor, location = f"step-{next(self.row_numbers)}", escape(f"{file}:{line}")
        if css_class == StepStatus.REFUTED:
            self.failure_links.append(f'<a href="#{anchor}">{location}</a>')
        return (
            f'<article id="{anchor}" class="{css_class}">'
            f'<a class="place" href="#{anchor}" title="{location}">line {line}</a>'
            f'<strong class="verdict">{label}</strong><div>{body}</div></article>'
        )

    def render_step(self, step: StepReport, with_hypotheses: bool = True) -> str:
        if step.is_input_error:
            return self.render_row(StepStatus.REFUTED, "error", step.file, step.line, escape(step.reason))
        return self.render_row(step.status, step.status, step.file, step.line, _render_step_body(step, with_hypotheses))

    def render_document(self, file: str, steps: Iterable[StepReport]) -> str:
        return _render_section(f"<h2>{escape(file)}</h2>", *map(self.render_step, steps))

    def render_derivation(self, result: DerivationReport) -> str:
        derivation = result.derivation
        hypotheses = _render_hypotheses(derivation.statement)
        rows = [self.render_step(step, with_hypotheses=False) for step in result.steps]
        for slip in result.slips:
            css_class, label = _SLIP_STYLES.get(slip.status, ("unknown", "slip not refuted"))
            body = _render_step_body(slip, with_hypotheses=True)
            rows.append(self.render_row(css_class, label, slip.file, slip.line, body))
        statement = _render_term(derivation.statement.claim, display=True) if len(result.steps) > 1 else ""
        return _render_section(
            f"<h2>{escape(derivation.title or derivation.name)} <small>{escape(str(derivation.location))}</small></h2>",
            f'<p class="statement">{statement}{f" given {hypotheses}" if hypotheses else ""}</p>',
            *rows,
        )

    def render_computation(self, computation: Computation) -> str:
        failures = [("false", escape(fact.description)) for fact in computation.facts if not fact.holds]
        listed_failures = _render_fields(failures[:MAX_LISTED_FAILURES])
        body = f"{len(computation.facts):,} cases {escape(computation.scope)}{listed_failures}"
        css_class, label = ("computed", "computed") if computation.holds else ("refuted", "failed")
        name, location = escape(computation.title or computation.name), escape(str(computation.location))
        row = self.render_row(css_class, label, *computation.location, body)
        return _render_section(f"<h2>{name} <small>{location}</small></h2>", row)


def _render_section(*parts: str) -> str:
    return "\n".join(["<section>", *parts, "</section>"])


def _render_step_body(step: StepReport, with_hypotheses: bool) -> str:
    """Render the claim and the details of `step`. The details of an established step are collapsed."""
    parsed_html = _render_term(step.problem.claim, display=True) if step.problem else ""
    source_html = _render_math(step.written, display=True) if step.written else parsed_html
    claim = f'<div class="claim">{source_html}</div>'
    reading = "" if parsed_html == source_html else parsed_html
    fields = _render_fields([("read as", reading), *_iter_details(step, with_hypotheses)])
    if fields and step.status in ESTABLISHED:
        return f"{claim}<details><summary>why</summary>{fields}</details>"
    return claim + fields


def _iter_details(step: StepReport, with_hypotheses: bool) -> Iterator[tuple[str, str]]:
    if step.assumptions:
        yield "assumed", "<br>".join(map(_render_assumption, step.assumptions))
    elif step.problem and with_hypotheses:
        yield "given", _render_hypotheses(step.problem)
    yield "source" if step.status == StepStatus.CITED else "reason", escape(step.reason)
    assignments = [make_assignment(name, value) for name, value in (step.witness or {}).items()]
    yield "counterexample", ", ".join(map(_render_term, assignments))
    if step.verdict is not None:
        label = {StepStatus.REFUTED: "values", StepStatus.UNKNOWN: "tried"}.get(step.status, "proof")
        yield label, _render_sentences(step.verdict.reasons)
    yield "hint", _render_sentences(step.hints)
    yield "uses", escape(", ".join(step.uses))
    yield "rests on", escape(", ".join(step.cites if step.status != StepStatus.CITED else ()))
    yield "numeric check", escape(str(step.numeric or ""))


def _render_fields(fields: Iterable[tuple[str, str]]) -> str:
    items = "".join(f"<dt>{label}</dt><dd>{value}</dd>" for label, value in fields if value)
    return f"<dl>{items}</dl>" if items else ""


def _render_assumption(assumption: StepAssumption) -> str:
    text = escape(assumption.text) if assumption.formula is None else _render_term(assumption.formula)
    return f"{text} <small>({escape(assumption.origin)})</small>"


def _render_hypotheses(problem: Problem) -> str:
    integers = [make_term("integer", variable) for variable in problem.variables if variable.sort == INTEGER]
    sorts = get_declared_sorts(problem.claim, *problem.given)
    members = [make_term("member", make_variable(name, sort)) for name, sort in sorts.items()]
    return ", ".join(map(_render_term, [*problem.given, *integers, *members]))


def _render_sentences(sentences: Iterable[ProseLine]) -> str:
    lines = []
    for sentence in sentences:
        parts = (escape(part) if isinstance(part, str) else _render_term(part) for part in sentence.parts)
        lines.append("&emsp;" * sentence.depth + "".join(parts))
    return "<br>".join(lines)


def _render_term(term: Term, display: bool = False) -> str:
    return _render_math(to_latex(term, inline=not display), display)


def _render_math(latex: str, display: bool) -> str:
    """Convert `latex` to MathML. If that fails, for example on an undefined command, return the escaped source."""
    if len(latex) <= MAX_FORMULA_LENGTH:
        try:
            source = (r"\displaystyle " if display else "") + _UNSUPPORTED.sub("", latex)
            return _converter.convert_with_local_state(source, displaystyle=False)
        except LatexError:
            pass
    return f"<code>{escape(latex)}</code>"
