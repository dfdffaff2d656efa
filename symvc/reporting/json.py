"""Serialize verdicts and reports to JSON. Exact values are text in the syntax of claims."""

import json
from dataclasses import asdict
from typing import Any

from symvc.derivations.model import Computation
from symvc.derivations.report import DerivationReport, Report, StepReport, StepStatus
from symvc.kernel.problem import Problem
from symvc.kernel.terms import INTEGER
from symvc.printing.text import to_text
from symvc.verdict import Status
lazy from symvc.printing.linear_algebra.patterns import get_declared_sorts


def format_json(value: object) -> str:
    return json.dumps(value, indent=2)


def serialize_verdict(step: StepReport) -> dict[str, Any]:
    verdict, witness = step.verdict, step.witness
    return {
        "status": step.status.value,
        "claim": step.claim,
        **_serialize_hypotheses(step.problem),
        "counterexample": None if witness is None else {name: to_text(value) for name, value in witness.items()},
        "hints": [hint.text() for hint in step.hints],
        "cites": list(step.cites),
        "explanation": [line.text() for line in verdict.argument] if verdict is not None else [],
        "numeric": asdict(step.numeric) if step.numeric else None,
        **({"regime": verdict.regime} if verdict is not None and verdict.regime else {}),
        **_serialize_unknown_reason(step),
    }


def _serialize_unknown_reason(step: StepReport) -> dict[str, Any]:
    """Return why the prover left `step` undecided. In notes, a step can also be unknown for its `reason` alone."""
    verdict = step.verdict
    if step.status != StepStatus.UNKNOWN or verdict is None or verdict.status != Status.UNKNOWN:
        return {}
    reason = "effort_limit_reached" if verdict.effort_limit_reached else "no_method_applies"
    premises = [{"lemma": lemma, "premise": to_text(premise)} for lemma, premise in verdict.unproved_premises]
    return {"unknown_reason": reason, "unproved_premises": premises}


def serialize_step(step: StepReport) -> dict[str, Any]:
    return {
        "file": step.file,
        "line": step.line,
        "column": step.column,
        "end_line": step.end_line,
        "end_column": step.end_column,
        **serialize_verdict(step),
        "reason": step.reason or None,
        "derivation": step.derivation or None,
        "uses": list(step.uses),
        "written": step.written or None,
        "assumptions": [{"text": text, "origin": origin} for text, origin, _ in step.assumptions],
        "conditions": [{"text": text, "origin": origin} for text, origin, _ in step.conditions],
    }


def serialize_report(report: Report, strict: bool = False) -> dict[str, Any]:
    steps = report.steps
    return {
        "steps": [serialize_step(step) for step in steps],
        "summary": {"steps": len(steps), **report.summary},
        "derivations": [_serialize_derivation(result) for result in report.derivations],
        "slips": [serialize_step(slip) for slip in report.slips],
        "computations": [_serialize_computation(computation) for computation in report.computations],
        "exit_code": int(report.exit_code(strict)),
    }


def _serialize_hypotheses(problem: Problem | None) -> dict[str, Any]:
    sorts = get_declared_sorts(problem.claim, *problem.given) if problem else {}
    return {
        "given": [to_text(hypothesis) for hypothesis in problem.given] if problem else [],
        "integers": [v.name for v in problem.variables if v.sort == INTEGER] if problem else [],
        **({"shapes": {name: [sort.rows, sort.columns] for name, sort in sorts.items()}} if sorts else {}),
    }


def _serialize_derivation(result: DerivationReport) -> dict[str, Any]:
    derivation = result.derivation
    return {
        "name": derivation.name,
        **derivation.location._asdict(),
        "status": result.status.value,
        "claim": to_text(derivation.statement.claim),
        **_serialize_hypotheses(derivation.statement),
        "cites": list(result.cites),
        "uses": [dependency.name for dependency in result.uses],
    }


def _serialize_computation(computation: Computation) -> dict[str, Any]:
    return {
        "name": computation.name,
        **computation.location._asdict(),
        "scope": computation.scope,
        "facts": len(computation.facts),
        "failed": [fact.description for fact in computation.facts if not fact.holds],
    }
