import re

from symvc.derivations.report import Report, StepReport, StepStatus
from symvc.reporting.github import format_annotations


def get_annotations(*steps, strict=False):
    return [line for line in format_annotations(Report(notes=steps), strict) if line.startswith("::")]


def make_step_report(status, line=1, file="notes.tex", **fields):
    return StepReport(file, line, StepStatus(status), in_notes=True, written="a < b", **fields)


def test_a_refuted_step_is_an_error_at_its_line(cli, save, tmp_path, monkeypatch):
    save("course/notes.tex", "Let $x > 0$. Then\n\\[ x \\le x + 1 \\]\nand\n\\[ x \\le x^2. \\]\n")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))
    monkeypatch.chdir("course")
    result = cli("check", "notes.tex", "--github")
    annotation, *_, totals = result.out.splitlines()
    assert result.status == 1
    assert annotation.startswith("::error file=course/notes.tex,line=4,title=symvc%3A refuted::notes.tex:4: refuted")
    assert "%0Acounterexample: x = " in annotation
    assert totals == "2 steps: 1 proved, 1 refuted"


def test_only_failures_are_errors_and_refutations_come_first():
    steps = [make_step_report(status, line) for line, status in enumerate(StepStatus)]
    levels = [
        [re.match(r"::(\w+) .*%3A (\w+)::", line).groups() for line in get_annotations(*steps, strict=strict)]
        for strict in (False, True)
    ]
    assert levels[0] == [("error", "refuted"), ("warning", "conditional"), ("warning", "unknown")]
    assert {level for level, _ in levels[1]} == {"error"}


def test_user_text_cannot_start_a_workflow_command(monkeypatch):
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)
    (line,) = get_annotations(make_step_report("unknown", file="a,b::c%.tex", reason="5%\r\n::error::x"))
    assert line.startswith("::warning file=a%2Cb%3A%3Ac%25.tex,line=1,")
    assert line.endswith("reason: 5%25%0D%0A::error::x")


def test_a_slip_that_is_true_is_an_error(cli, save):
    source = """
        from symvc import derivation, slip

        @derivation(slips=[slip("x < x + 2")])
        def successor():
            return "x < x + 1"
    """
    assert "not a slip" in cli("check", save("successor.py", source), "--github").out.splitlines()[0]


def test_json_and_github_flags_are_mutually_exclusive(cli, save):
    assert cli("check", save("notes.tex", ""), "--github", "--json").status == 2
