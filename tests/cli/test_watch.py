"""`symvc check --watch`. A mock of `sleep` applies each edit, and then raises KeyboardInterrupt."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from symvc.cli import watch

NOTES = "Let $x > 1$. Then\n\\[ x < x^2 \\]\nand\n\\[ x + 1 < 2x. \\]\n"
DERIVATION = """
    from symvc import calc, derivation

    @derivation(given=["x >= 1"])
    def powers():
        return calc("1").le("x").le("x**2").le("x**3")
"""


@pytest.fixture
def run_watch(cli, monkeypatch):
    def run(*arguments, edits):
        """Return the output of each check, and the number of steps that it rechecked."""
        pending = iter(edits)

        def sleep(seconds):
            if seconds == watch.POLL_INTERVAL:
                file, old, new = next(pending, None) or interrupt()
                Path(file).write_text(Path(file).read_text().replace(old, new, 1) if old else new)

        def interrupt():
            raise KeyboardInterrupt

        monkeypatch.setattr(watch, "time", SimpleNamespace(sleep=sleep, strftime=lambda _: "12:00:00"))
        result = cli("check", *arguments, "--watch", merged=True)
        assert result.status == 130
        checks = re.findall(r"(.*?)12:00:00 (\d+) checked afresh", result.out, re.DOTALL)
        return [(output, int(count)) for output, count in checks]

    return run


def test_only_the_changed_step_is_rechecked(run_watch, save):
    edits = [("powers.py", "x**3", "x**3/2"), ("powers.py", "from", "\n\n\nfrom")]
    first, broken, moved = run_watch(save("powers.py", DERIVATION), edits=edits)
    assert [count for _, count in (first, broken, moved)] == [3, 1, 0]
    assert "3 proved" in first[0]
    assert "powers.py:5: refuted" in broken[0]
    assert "powers.py:8: refuted" in moved[0]


def test_changed_hypothesis_invalidates_dependent_steps(run_watch, save):
    edits = [("notes.tex", "Let", "A preface.\n\nLet"), ("notes.tex", "x > 1", "x > 1/2")]
    first, moved, weakened = run_watch(save("notes.tex", NOTES), edits=edits)
    assert "2 proved" in first[0] and "2 proved" in moved[0] and moved[1] == 0
    assert "notes.tex:4: refuted" in weakened[0]


def test_macros_outside_the_path_are_watched(run_watch, save):
    save("style/macros.tex", r"\newcommand{\bound}{2}")
    save("notes/one.tex", "\\input{../style/macros}\n\\[ 1 < \\bound \\]")
    first, second = run_watch("notes", edits=[("style/macros.tex", "{2}", "{0.5}")])
    assert "1 proved" in first[0] and "1 refuted" in second[0]


def test_new_file_is_detected_and_the_html_report_is_updated(run_watch, save):
    save("notes/one.tex", r"\[ 1 < 2 \]")
    _, (output, _) = run_watch("notes", "--html", "notes/report.html", edits=[("notes/two.md", "", "$$ 2 < 3 $$")])
    assert "2 proved" in output and "2 proved" in Path("notes/report.html").read_text("utf-8")


def test_bad_input_is_reported_and_can_be_fixed(run_watch, save):
    edits = [("powers.py", "def ", "df "), ("powers.py", "df ", "def ")]
    _, broken, fixed = run_watch(save("powers.py", DERIVATION), edits=edits)
    assert "error: powers.py:4" in broken[0]
    assert ("3 proved" in fixed[0], fixed[1]) == (True, 0)


def test_a_mistyped_path_is_not_watched(cli, save):
    assert cli("check", "missing.tex", "--watch").status == 2
