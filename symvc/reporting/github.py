"""Format a report as workflow commands, which GitHub Actions displays as pull request annotations."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from symvc.derivations.report import ESTABLISHED, Report, StepReport, StepStatus
from symvc.reporting.terminal import format_step_details, format_summary

_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


class _Annotation(NamedTuple):
    level: str  # an error fails the check; a warning does not
    title: str
    file: str
    line: int
    message: Iterable[str]


def format_annotations(report: Report, strict: bool = False) -> Iterator[str]:
    """Yield the workflow commands. Refuted steps come first, because GitHub shows only a few of each level."""
    annotations = sorted(_iter_annotations(report, strict), key=lambda annotation: annotation.title != "refuted")
    for level, title, file, line, message in annotations:
        properties = {"file": _get_repository_path(file), "line": str(line), "title": f"symvc: {title}"}
        property_list = ",".join(f"{name}={value.translate(_PROPERTY_ESCAPES)}" for name, value in properties.items())
        text = f"{file}:{line}: {title}: " + "\n".join(message)  # the log shows the message alone
        yield f"::{level} {property_list}::{text.translate(_MESSAGE_ESCAPES)}"
    yield from format_summary(report)


def _iter_annotations(report: Report, strict: bool) -> Iterator[_Annotation]:
    for step in report.steps:
        if step.is_input_error:
            yield _Annotation("error", "cannot read", step.file, step.line, [step.reason])
        elif step.status not in (*ESTABLISHED, StepStatus.SKIPPED) and (strict or not step.is_routine):
            is_failure = step.status == StepStatus.REFUTED or strict or not step.in_notes
            yield _make_step_annotation(step, "error" if is_failure else "warning", step.status)
    for slip in report.slips:
        if slip.status != StepStatus.REFUTED:
            title = "not a slip" if slip.status == StepStatus.PROVED else "slip not refuted"
            yield _make_step_annotation(slip, "error", title)
    for computation in report.computations:
        if failures := [f"false: {fact.description}" for fact in computation.facts if not fact.holds]:
            yield _Annotation("error", "failed", *computation.location, [computation.name, failures[0]])


def _make_step_annotation(step: StepReport, level: str, title: str) -> _Annotation:
    return _Annotation(level, title, step.file, step.line, [step.claim, *format_step_details(step, explain=False)])


def _get_repository_path(file: str) -> str:
    """Return `file` relative to the repository root, where GitHub resolves it regardless of the working directory."""
    path, root = Path(file).resolve(), Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve()
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
