import re
from pathlib import Path

from symvc import theory
from symvc.derivations.model import Derivation
from symvc.library import get_entry
from symvc.theory import cited

RESULTS = [member for member in vars(theory).values() if isinstance(member, Derivation)]
RESULTS_PAGE = Path(__file__).parents[2] / "docs" / "results.md"


def test_library_results_are_proved_without_citations(lectures):
    reports = [lectures.results[result] for result in RESULTS if not result.source]
    assert len(reports) == 11
    assert all(report.status == "proved" and not report.cites for report in reports)


def test_vc_bounds_depend_only_on_expected_citations(lectures):
    dependencies = {result.name: set(report.cites) for result, report in lectures.results.items()}
    sauer_lemmas = {"growth_at_most", "sauer_base", "sauer_split"}
    assert dependencies["vc_rademacher_bound"] == {"mcdiarmid", *sauer_lemmas}
    assert dependencies["vc_growth_bound"] == set()
    assert dependencies["vc_simple_bound"] == sauer_lemmas


def test_lecture_slips_are_refuted_by_models(lectures):
    slips = {slip.derivation: slip for slip in lectures.slips}
    assert "The distribution D puts" in slips["mean_gap"].verdict.explain()
    ghost_counterexample = slips["two_samples_suffice"].counterexample
    assert ghost_counterexample["m"] * ghost_counterexample["epsilon"] ** 2 < 2
    dimension_counterexample = slips["complexity_from_dimension"].counterexample
    assert dimension_counterexample["m"] < dimension_counterexample["d"]


def test_results_page_matches_check_reports(lectures):
    reports = {result.name: report for result, report in lectures.results.items()}
    rows = re.findall(r"^\|.*\| `(\w+)` \| (\w+) \|(.*)\|$", RESULTS_PAGE.read_text("utf-8"), re.MULTILINE)
    assert len(rows) > 30
    for name, status, dependencies in rows:
        if (
            status in ("proved", "cited") and name not in reports and not hasattr(cited, name)
        ):  # the lectures do not use it
            assert get_entry(name).status == status
        elif status == "proved":
            assert (reports[name].status, set(reports[name].cites)) == (
                status,
                set(re.findall(r"`(\w+)`", dependencies)),
            ), name
        elif status == "cited":
            assert getattr(cited, name).source
