import multiprocessing
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from symvc import ContradictoryHypotheses, SymvcError, calc, check, cited, derivation, slip
from symvc.derivations.pool import open_pool
from symvc.derivations.runner import TaskRunner
from symvc.kernel.problem import Problem
from symvc.prover import decide
from symvc.reporting.json import serialize_report
from symvc.syntax.text import parse_formula
from tests.benchmarks import course

# True, but far beyond the prover.
FERMAT = {"given": ["a >= 1", "b >= 1", "c >= 1"], "integers": "a b c"}
SHORT_TIMEOUT = {"timeout": 0.3}
fermat = cited("fermat", "a**3 + b**3 != c**3", source="Euler, Elements of Algebra", **FERMAT)


def make_cubes_derivation(*using):
    return derivation(using=using, **FERMAT)(lambda: "a**3 + b**3 != c**3")


@derivation(given="x > 0")
def one_bad_step():
    return calc("log(x)").le("x - 1").le("x - 2").le("x").le("x/2")


def get_statuses(report):
    return [step.status for step in report.steps]


def test_each_step_is_checked_independently():
    report = check(one_bad_step)
    assert get_statuses(report) == ["proved", "refuted", "proved", "refuted"]
    assert report.steps[3].counterexample["x"] > 0
    assert report.exit_code() == 1
    assert "2 proved, 2 refuted" in str(report)
    with pytest.raises(TypeError):
        bool(report)


def test_citations_are_transitive():
    first = replace(make_cubes_derivation(fermat), name="first")
    report = check(make_cubes_derivation(first))
    assert [(step.status, step.uses, step.cites) for step in report.steps] == [("proved", ("first",), ("fermat",))]
    assert report.results[fermat].status == "cited"
    assert "  rests on: fermat\n" in str(report)


def test_an_unused_theorem_is_not_cited():
    assert check(derivation(using=fermat)(lambda: "x**2 >= 0")).steps[0].cites == ()


def test_the_hypotheses_of_a_lemma_are_proved_at_each_use():
    assert get_statuses(check(derivation(using=fermat, integers="a b c")(lambda: "a**3 + b**3 != c**3"))) == ["refuted"]


def test_a_result_that_is_not_established_is_never_used():
    unproved = replace(make_cubes_derivation(), name="unproved")
    report = check(make_cubes_derivation(unproved), **SHORT_TIMEOUT)
    assert get_statuses(report) == ["unknown"]
    assert f"unproved ({unproved.location}) is not established" in report.steps[0].reason
    assert report.exit_code() == 3


def test_a_false_lemma_does_not_affect_dependent_results():
    false_lemma = derivation(lambda: "exp(x) <= 1")
    dependents = [derivation(using=false_lemma)(lambda claim=claim: claim) for claim in ("exp(y) <= 2", "exp(y) >= 0")]
    assert get_statuses(check(dependents)) == ["refuted", "proved"]


def test_a_misquoted_theorem_is_refuted():
    assert get_statuses(check(cited("misquoted", "exp(x) >= 1 + x + x**2/2", source="memory"))) == ["refuted"]


def test_a_statement_must_match_its_composed_steps():
    valid = derivation(lambda: calc("x").le("x + 1").le("x + 2"))
    for invalid in (
        replace(valid, statement=Problem(parse_formula("x <= 0"))),
        replace(valid, steps=valid.steps[::-1]),
        replace(valid, steps=()),
    ):
        with pytest.raises(SymvcError):
            check(invalid)


@pytest.mark.parametrize(("variant", "exit_code"), [("x**2 > 0", 0), ("x**2 > -1", 1)])
def test_a_slip_must_be_refuted(variant, exit_code):
    assert check(derivation(slips=[slip(variant)])(lambda: "x**2 >= 0")).exit_code() == exit_code


def test_contradictory_hypotheses_report_their_location():
    with pytest.raises(ContradictoryHypotheses, match=r"test_checking\.py:\d+: "):
        check(derivation(given=["x > 1", "x < 0"], using=fermat)(lambda: "x == 42"))


def test_jobs_and_executors_give_the_same_report():
    results, calls = [one_bad_step, make_cubes_derivation(fermat)], []
    serial_report = serialize_report(check(results))
    assert serialize_report(check(results, jobs=2, progress=lambda *counts: calls.append(counts))) == serial_report
    assert calls == [(done, 6) for done in range(1, 7)]
    assert not multiprocessing.active_children()
    with ThreadPoolExecutor(3) as threads:
        assert serialize_report(check(results, executor=threads)) == serial_report


def test_a_course_over_several_files(tmp_path, monkeypatch):
    monkeypatch.setattr(course, "RESULTS_PER_FILE", 2)
    course.write_course(tmp_path, steps=20)
    assert get_statuses(check(tmp_path)) == ["proved"] * 20


def test_a_prover_crash_affects_only_its_own_step(monkeypatch):
    def failing_decide(problem, **options):
        return 1 / 0 if "log" in problem.claim.ops else decide(problem, **options)

    monkeypatch.setattr("symvc.derivations.step_task.decide", failing_decide)
    report = check(one_bad_step)
    assert get_statuses(report) == ["unknown", "refuted", "proved", "refuted"]
    assert "a bug in symvc stopped the check of this step: ZeroDivisionError" in str(report)


def _get_process_id(_):
    return os.getpid()


@pytest.mark.parametrize(
    ("serial_seconds", "expected_in_process"), [(1e9, [True, True, True]), (1e-12, [True, False, False])]
)
def test_workers_start_only_after_serial_seconds(serial_seconds, expected_in_process):
    with open_pool(2) as pool:
        process_ids = TaskRunner(pool, serial_seconds=serial_seconds).map(_get_process_id, [1, 2, 3])
    assert [process_id == os.getpid() for process_id in process_ids] == expected_in_process


def test_a_terminated_worker_raises_instead_of_hanging():
    with pytest.raises(SymvcError, match="a worker process terminated unexpectedly"), open_pool(2) as pool:
        TaskRunner(pool).map(os._exit, [1, 1, 1])
    assert not multiprocessing.active_children()


@pytest.mark.parametrize("options", [{"jobs": 0}, {"timeout": 0}, {"timeout": float("nan")}, {"digits": 10**6}])
def test_options_out_of_range(options):
    with pytest.raises(SymvcError, match=f"{next(iter(options))} must be"):
        check(one_bad_step, **options)
