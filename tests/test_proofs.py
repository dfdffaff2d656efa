"""The derivations in proofs/ pass, and each step fails when it is mutated into a false claim."""

from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import pytest

from symvc.derivations.checker import DerivationChecker
from symvc.derivations.step_task import CheckOptions
from symvc.kernel.problem import Problem
from symvc.kernel.terms import make_number, make_term

PROOFS = Path(__file__).parent.parent / "proofs"
NEGATED_RELATIONS = {"le": "gt", "lt": "ge", "ge": "lt", "gt": "le", "ne": "eq"}
EPSILON = make_number(1, 10**30)


def test_every_step_is_proved_or_cited_and_every_slip_is_refuted(lectures):
    assert lectures.exit_code() == 0, str(lectures)
    assert {module.path for module in lectures.modules} == set(PROOFS.glob("*.py"))


def make_false_claim(step):
    """Return a claim that is false if `step` is true; only marginally false if its minimum margin is known."""
    claim, margin = step.problem.claim, step.numeric and step.numeric.margin
    if claim.op == "eq":
        return make_term("eq", claim.args[0], make_term("add", claim.args[1], EPSILON))
    if claim.op in ("iff", "implies"):
        return make_term(claim.op, claim.args[0], make_term("not", claim.args[1]))
    if claim.op in NEGATED_RELATIONS and margin and float(margin) < 1e30:
        small, large = claim.args if claim.op in ("le", "lt") else reversed(claim.args)
        excess = make_number(*Decimal(1.01 * float(margin)).as_integer_ratio())
        return make_term("le", make_term("add", small, excess, EPSILON), large)
    return (
        make_term(NEGATED_RELATIONS[claim.op], *claim.args)
        if claim.op in NEGATED_RELATIONS
        else make_term("not", claim)
    )


@pytest.mark.parametrize("file", sorted(path.name for path in PROOFS.glob("*.py")))
def test_each_step_stops_passing_when_it_is_made_false(lectures, file):
    """A step that can be evaluated must be refuted. One about probability may have no small counterexample."""
    established = {result: report.cites for result, report in lectures.results.items()}
    long_timeout_checker, short_timeout_checker = (
        DerivationChecker(
            CheckOptions(timeout, digits=0, hints=False), results={**lectures.results}, citations={**established}
        )
        for timeout in (10, 0.25)
    )
    for result in lectures.derivations:
        derivation = result.derivation
        if Path(derivation.location.file).name != file or derivation.source:
            continue
        for step, report in zip(derivation.steps, result.steps, strict=True):
            claim = make_false_claim(report)
            statement = Problem(claim, derivation.statement.given)
            mutant = replace(derivation, statement=statement, steps=(replace(step, claim=claim),), slips=())
            is_numeric = report.numeric is not None and report.numeric.points > 0
            status = (
                (long_timeout_checker if is_numeric else short_timeout_checker)
                .check_derivations([mutant])[0]
                .steps[0]
                .verdict.status
            )
            assert status == "refuted" if is_numeric else status != "proved", step.location


@pytest.mark.parametrize(
    ("result", "fails_only_where"),
    [
        ("kappa_exponential_bound", lambda m, d: m < d),
        ("massart_with_dimension", lambda m, d, **_: m < d),
        ("interval_simplified", lambda k, **_: k == 2),
        ("sample_size_in_three_dimensions", lambda n: n == 29299),
    ],
)
def test_a_bound_without_its_condition_is_refuted(lectures, result, fails_only_where):
    (slip,) = (slip for slip in lectures.slips if slip.derivation == result)
    assert fails_only_where(**slip.counterexample)
