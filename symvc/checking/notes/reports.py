"""Build the report for each step of a document: its verdict, its interpretation and its assumptions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from symvc.checking.notes.scheduler import PROVED_STATUSES, StepScheduler
from symvc.derivations.report import StepAssumption, StepReport, StepStatus
from symvc.derivations.runner import TaskRunner
from symvc.derivations.step_task import CheckOptions
from symvc.documents import read_documents
from symvc.documents.formulas.printing import format_notation
from symvc.documents.formulas.surface_terms import normalize_surface_term
from symvc.documents.prose.syntax import Mood
from symvc.documents.segments import Document
from symvc.elaboration.discourse.assertions import FactBuilder
from symvc.elaboration.discourse.facts import COMMAND_LINE_OFFSET, DocumentStep, Fact
from symvc.elaboration.discourse.unfolding import describe_definition
from symvc.elaboration.discourse.visitor import DocumentVisitor
from symvc.elaboration.translation.problem_builder import Origin
from symvc.errors import SymvcError
from symvc.kernel.terms import INTEGER, Term, make_term
from symvc.library import list_citations
from symvc.printing.text import to_text
from symvc.syntax.note_hypotheses import parse_note_hypothesis
from symvc.syntax.surface import Node

ADDED_ORIGIN, DOMAIN_ORIGIN = "added", "domain"  # of an omitted range, and of a definedness condition


def check_documents(paths: Sequence[Path], options: CheckOptions, runner: TaskRunner) -> list[StepReport]:
    """Return the reports on the steps and the errors of the documents at `paths`.

    Raise SymvcError only if one error is all there is to report.
    """
    scheduler = StepScheduler(options, runner)
    builders = [_ReportBuilder(document, scheduler) for document in read_documents(paths)]
    steps = {step: builder for builder in builders for step in builder.read_steps(list(_iter_option_facts(options)))}
    scheduler.check_steps([step for step in steps if step.readings])
    reports = _drop_open_inline_steps({step: builder.build_report(step) for step, builder in steps.items()})
    errors = [error for builder in builders for error in builder.iter_error_reports()]
    if len(errors) == 1 and not reports:
        raise SymvcError(f"{errors[0].file}:{errors[0].line}: {errors[0].reason}")
    files = list(dict.fromkeys(report.file for report in (*reports, *errors)))
    return sorted((*errors, *reports), key=lambda report: (files.index(report.file), report.line))


def _drop_open_inline_steps(reports: Mapping[DocumentStep, StepReport]) -> list[StepReport]:
    """Keep an inline step only if it is refuted, or if all on its line are established. Others may be hypotheses."""
    inline = {step: report for step, report in reports.items() if step.is_inline}
    open_lines = {(report.file, report.line) for report in inline.values() if report.status not in PROVED_STATUSES}
    dropped = {
        step
        for step, report in inline.items()
        if (report.file, report.line) in open_lines and report.status != StepStatus.REFUTED
    }
    return [report for step, report in reports.items() if step not in dropped]


def _iter_option_facts(options: CheckOptions) -> Iterator[Fact]:
    for text in options.given:
        node = normalize_surface_term(parse_note_hypothesis(text))
        yield from FactBuilder(COMMAND_LINE_OFFSET, Mood.SUPPOSE, may_define=False).build_facts(node)
    for name in options.integers:
        yield Fact(Node.make("integer", normalize_surface_term(Node.make_variable(name))), COMMAND_LINE_OFFSET)


@dataclass
class _ReportBuilder:
    document: Document
    scheduler: StepScheduler

    def read_steps(self, initial_facts: list[Fact]) -> list[DocumentStep]:
        steps = DocumentVisitor(self.document, initial_facts).visit_document()
        return [step for step in steps if self.document.is_reported(self.document.sources.get_location(step.offset))]

    def iter_error_reports(self) -> Iterator[StepReport]:
        for location, cause in dict.fromkeys(self.document.faults):
            if self.document.is_reported(location):
                file, line = str(location.file), location.line
                yield StepReport(file, line, StepStatus.SKIPPED, reason=cause, in_notes=True, is_input_error=True)

    def build_report(self, step: DocumentStep) -> StepReport:
        location, status = self.document.sources.get_location(step.offset), self.scheduler.get_step_status(step)
        report = StepReport(str(location.file), location.line, status, in_notes=True, written=step.written)
        report = self._add_span(report, step)
        if step.readings and (failure := self.scheduler.elaborators[step].failure):
            return replace(report, status=StepStatus.SKIPPED, reason=failure, is_input_error=True)
        if reason := self._get_skip_reason(step, status):
            return replace(report, status=StepStatus.SKIPPED, reason=reason)
        if status == StepStatus.CITED:
            return replace(report, reason=f"{step.theorem}, stated without proof", cites=(self._format_citation(step),))
        outcome = self.scheduler.outcomes[step]
        report = replace(
            report,
            problem=outcome.problem,
            verdict=outcome.verdict,
            reason=outcome.reason,
            assumptions=tuple(dict.fromkeys(self._list_assumptions(step))),
            hints=outcome.verdict.hints if outcome.verdict is not None and self.scheduler.options.hints else (),
        )
        if status in (StepStatus.PROVED, StepStatus.CONDITIONAL):
            report = replace(report, cites=tuple(dict.fromkeys(self._iter_citations(step))))
        return self._add_conditions(report, step) if status == StepStatus.CONDITIONAL else report

    def _add_span(self, report: StepReport, step: DocumentStep) -> StepReport:
        """Add the span of `step`. It starts on the line of the sign: at the sign, if the left side starts earlier."""
        sources = self.document.sources
        span, sign = (sources.locate_tokens(tokens, step.offset) for tokens in (step.tokens, step.sign_tokens))
        starts = (span.start, sign.start, sources.get_position(step.offset))
        start = next(start for start in starts if start.line == report.line)
        return replace(report, column=start.column, end_line=span.end.line, end_column=span.end.column)

    def _get_skip_reason(self, step: DocumentStep, status: StepStatus) -> str:
        if status not in (StepStatus.SKIPPED, StepStatus.UNKNOWN):
            return ""
        unsupported_notation = self.scheduler.elaborators[step].unsupported_notation if step.readings else ""
        if step.reason or unsupported_notation or status == StepStatus.SKIPPED:
            return step.reason or f"cannot check {unsupported_notation or 'this notation'}"
        return "an event that holds with some probability" if step.is_standalone and "chance" in step.cues else ""

    def _find_origin(self, step: DocumentStep, hypothesis: Term) -> Origin:
        text, guards = to_text(hypothesis), self.scheduler.outcomes[step].guards
        default = DOMAIN_ORIGIN if text in map(to_text, guards) else ADDED_ORIGIN
        return self.scheduler.elaborators[step].origins.get(text, default)

    def _list_claims(self, step: DocumentStep, hypotheses: Iterable[Term]) -> list[Fact]:
        """Return the earlier claims among `hypotheses`."""
        origins = (self._find_origin(step, hypothesis) for hypothesis in hypotheses)
        return [origin for origin in origins if isinstance(origin, Fact) and origin.steps]

    def _iter_citations(self, step: DocumentStep) -> Iterator[str]:
        """Yield the citations of `step`, including those of the earlier steps that its proof uses."""
        visited = {step: None}
        for current in (pending := [step]):
            status = self.scheduler.get_step_status(current)
            if status == StepStatus.CITED:
                yield self._format_citation(current)
            elif status in (StepStatus.PROVED, StepStatus.CONDITIONAL):
                outcome = self.scheduler.outcomes[current]
                yield from list_citations(outcome.verdict.cites) if outcome.verdict is not None else ()
                used = (other for fact in self._list_claims(current, outcome.problem.given) for other in fact.steps)
                pending += (new := dict.fromkeys(other for other in used if other not in visited))
                visited |= new

    def _add_conditions(self, report: StepReport, step: DocumentStep) -> StepReport:
        outcome = self.scheduler.outcomes[step]
        conditions = [self._describe_hypothesis(step, dependency) for dependency in outcome.needed]
        conditions = list(dict.fromkeys((*conditions, *self._list_presumptions(step))))
        open_statuses, get_status = {StepStatus.UNKNOWN, StepStatus.SKIPPED}, self.scheduler.get_step_status
        claims = self._list_claims(step, outcome.needed)
        open_claims = [claim for claim in claims if not open_statuses.isdisjoint(map(get_status, claim.steps))]
        lines = dict.fromkeys(self._format_origin(claim, step) for claim in open_claims)
        reason = f"holds if {' and '.join(condition.text for condition in conditions)}"
        if lines:
            reason = f"follows from {' and '.join(lines)}, which {'is' if len(lines) == 1 else 'are'} not established"
        origins = [self._find_origin(step, dependency) for dependency in outcome.needed]
        expired = {fact.serial for fact in step.context.expired}
        facts = [origin for origin in origins if isinstance(origin, Fact)]
        is_uncertain = any(fact.mood is Mood.REASON or fact.serial in expired for fact in facts)
        is_routine = not lines and not is_uncertain and ADDED_ORIGIN not in origins
        return replace(report, reason=reason, conditions=tuple(conditions), is_routine=is_routine)

    def _describe_hypothesis(self, step: DocumentStep, hypothesis: Term) -> StepAssumption:
        origin = self._format_origin(self._find_origin(step, hypothesis), step)
        if hypothesis.op == "integer" and hypothesis.args[0].op == "var":
            return StepAssumption(f"{hypothesis.args[0].name} is an integer", origin)
        if hypothesis.op in ("eq", "matrix_eq") and hypothesis.args[0] is hypothesis.args[1]:
            return StepAssumption("both sides are finite", origin)
        return StepAssumption(to_text(hypothesis), origin, hypothesis)

    def _list_presumptions(self, step: DocumentStep) -> Iterator[StepAssumption]:
        origins = self.scheduler.elaborators[step].origins
        for text in self.scheduler.outcomes[step].presumptions:
            yield StepAssumption(text, self._format_origin(origins[text], step))

    def _list_assumptions(self, step: DocumentStep) -> Iterator[StepAssumption]:
        elaborator, problem = self.scheduler.elaborators[step], self.scheduler.outcomes[step].problem
        names = {variable.name for variable in problem.variables}
        for fact in (fact for fact in elaborator.definitions if format_notation(fact.formula.args[0]) not in names):
            yield StepAssumption(describe_definition(fact), self._format_origin(fact, step))
        yield from self._list_presumptions(step)
        integers = (make_term("integer", variable) for variable in problem.variables if variable.sort == INTEGER)
        for hypothesis in (declaration for declaration in integers if to_text(declaration) in elaborator.origins):
            yield self._describe_hypothesis(step, hypothesis)
        yield from (self._describe_hypothesis(step, hypothesis) for hypothesis in problem.given[::-1])

    def _format_origin(self, fact: Origin, step: DocumentStep) -> str:
        if isinstance(fact, str):
            return fact
        if fact.offset == COMMAND_LINE_OFFSET:
            return "command line"
        location = self.document.sources.get_location(fact.offset)
        is_same_file = location.file == self.document.sources.get_location(step.offset).file
        return f"line {location.line}" if is_same_file else str(location)

    def _format_citation(self, step: DocumentStep) -> str:
        return f"{step.theorem} at {self.document.sources.get_location(step.offset)}"
