"""Render derivations, verdicts and reports as Markdown with math, for Jupyter."""

from dataclasses import replace
from pathlib import Path

from symvc.derivations.model import Derivation, DerivationModule
from symvc.derivations.report import ESTABLISHED, DerivationReport, Report, StepReport
from symvc.explanation.verdict import ExplainedVerdict
from symvc.printing.latex import Notation, create_printer
from symvc.typesetting.builder import DocumentBuilder
from symvc.typesetting.evidence import describe_refutation, join_sentences
from symvc.typesetting.hypotheses import describe_hypotheses
from symvc.typesetting.markdown import MarkdownWriter
from symvc.typesetting.model import (
    Block,
    BulletList,
    DisplayBlock,
    NotesDocument,
    ParagraphBlock,
    ReferenceSpan,
    StyledSpan,
    concatenate_blocks,
)
from symvc.typesetting.settings import ExportSettings
from symvc.verdict import Status

# The phrase before the claim: with hypotheses, and without.
LEAD_IN_PHRASES = frozendict(
    {
        Status.PROVED: ("Then", "We have"),
        Status.REFUTED: ("It does not follow that", "It is false that"),
        Status.UNKNOWN: ("It is not settled whether", "It is not settled whether"),
    }
)


def render_for_jupyter(value: ExplainedVerdict | Derivation | DerivationReport | Report) -> str:
    """Implement `_repr_markdown_`. Displaying a derivation does not check it, so it has no marks."""
    match value:
        case ExplainedVerdict():
            return _render_blocks(_build_verdict_blocks(value))
        case Derivation():
            report = Report(modules=(DerivationModule(Path(), "", "", (value,)),))
            return _render_report(report) + "\n*Not checked here.*\n"
        case DerivationReport():
            return _render_report(Report((value,), results={value.derivation: value}))
    unproved_blocks = [*_build_step_blocks(step) for step in value.notes if step.status not in ESTABLISHED]
    counts = ", ".join(f"{count} {status}" for status, count in value.summary.items() if count)
    totals = ParagraphBlock((StyledSpan("bold", (f"Steps: {counts}." if counts else "Nothing was checked.",)),))
    return (_render_report(value) + "\n" + _render_blocks([*unproved_blocks, totals])).lstrip()


def _render_report(report: Report) -> str:
    document = replace(DocumentBuilder(report, ExportSettings()).build_document(), legend=())
    return MarkdownWriter(document, is_standalone=False).render_document()


def _render_blocks(blocks: list[Block]) -> str:
    formulas = [block.formula for block in blocks if isinstance(block, DisplayBlock)]
    printer = create_printer(Notation(), *(formula for formula in formulas if not isinstance(formula, str)))
    document = NotesDocument(printer, ExportSettings(), tuple(blocks))
    return MarkdownWriter(document, is_standalone=False).render_document()


def _build_verdict_blocks(verdict: ExplainedVerdict) -> list[Block]:
    claim, (lead_in, fallback) = verdict.problem.claim, LEAD_IN_PHRASES[verdict.status]
    status = ParagraphBlock((StyledSpan("bold", (f"{verdict.status.capitalize()}.",)),))
    hypotheses = describe_hypotheses(verdict.problem.given, [claim], (lead_in,), (fallback,))
    blocks = [*concatenate_blocks([status], hypotheses), DisplayBlock(claim, ".")]
    if verdict.status == Status.REFUTED:
        blocks += describe_refutation(verdict, verdict.hints)
    elif verdict.argument:
        blocks.append(BulletList(tuple(join_sentences([line]) for line in verdict.reasons)))
    return blocks


def _build_step_blocks(step: StepReport) -> list[Block]:
    """Return the blocks for a step of checked notes, or none if it was skipped."""
    if step.verdict is None:
        return []
    header = ParagraphBlock((ReferenceSpan(f"{step.file}:{step.line}"), f": {step.status}. {step.reason}".rstrip()))
    if step.witness is None:
        return [header, DisplayBlock(step.verdict.problem.claim)]
    return [header, *_build_verdict_blocks(step.verdict)]
