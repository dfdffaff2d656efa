import pickle

import pytest

from symvc import Status, Verdict, prove
from symvc.derivations.report import StepReport, StepStatus
from symvc.kernel.certificate import Counterexample, Proof
from symvc.kernel.definedness import make_sequent
from symvc.kernel.probability.models import Countermodel
from symvc.kernel.theorem import TRUE_THEOREM, derive_conjunction
from symvc.probability import Expect, RandomVariable
from symvc.reporting.json import serialize_step
from symvc.syntax.problem import parse_problem
from symvc.verdict import UnprovedPremise, list_proof_steps


def round_trip(value):
    return pickle.loads(pickle.dumps(value))


def test_proof_is_pickled_as_its_steps():
    verdict = prove("log(x + y) <= x + y - 1", ["x > 0", "y > 0"])
    assert isinstance(verdict.certificate, Proof)
    copy = round_trip(verdict)
    steps = copy.certificate.steps
    assert copy == verdict
    assert steps == list_proof_steps(verdict.certificate.theorem) == round_trip(copy).certificate.steps
    assert steps[-1].conclusion is make_sequent(verdict.problem)[1]
    assert len(steps) > 1
    assert all(premise < index for index, step in enumerate(steps) for premise in step.premises)


def test_counterexample_is_pickled_with_its_point():
    verdict = prove("x**2 >= x")
    assert isinstance(verdict.certificate, Counterexample)
    assert round_trip(verdict).certificate.point == verdict.certificate.point


def test_theorem_cannot_be_unpickled():
    with pytest.raises(TypeError):
        round_trip(prove("x**2 >= 0").certificate)


def test_steps_of_a_deep_proof_with_shared_premises_are_listed_once():
    theorem = TRUE_THEOREM
    for _ in range(5000):
        theorem = derive_conjunction(theorem, theorem)
    assert [step.premises for step in list_proof_steps(theorem)] == [(), *((index, index) for index in range(5000))]


@pytest.mark.parametrize(
    ("step_status", "verdict_status", "effort_limit_reached", "expected"),
    [
        ("unknown", "unknown", True, "effort_limit_reached"),
        ("unknown", "unknown", False, "no_method_applies"),
        ("unknown", "refuted", False, None),  # in notes, a counterexample that is not trusted
        ("conditional", "unknown", True, None),
    ],
)
def test_json_gives_the_reason_for_an_unknown_verdict(step_status, verdict_status, effort_limit_reached, expected):
    problem = parse_problem("x**2 <= x")
    verdict = Verdict(
        problem,
        Status(verdict_status),
        effort_limit_reached=effort_limit_reached,
        unproved_premises=(UnprovedPremise("square_below", parse_problem("x <= 1").claim),),
    )
    result = serialize_step(round_trip(StepReport("notes.tex", 1, StepStatus(step_status), problem, verdict)))
    assert result.get("unknown_reason") == expected
    assert result.get("unproved_premises") == ([{"lemma": "square_below", "premise": "x <= 1"}] if expected else None)


def test_countermodel_is_pickled_unchanged():
    x = RandomVariable("x")
    verdict = prove(Expect(x**2) <= Expect(x) ** 2)
    assert isinstance(verdict.certificate, Countermodel)
    assert round_trip(verdict).certificate == verdict.certificate


def test_hints_are_searched_for_on_first_access_and_then_pickled(monkeypatch):
    verdict = prove("x*(1 - x) <= 1/8")
    assert "repairs" not in vars(verdict)
    hints = verdict.hints
    monkeypatch.setattr("symvc.explanation.verdict.find_repairs", None)
    assert round_trip(verdict).hints == hints != ()
