"""No command replaces a user's own document without --force, or an input file at all."""

from pathlib import Path
from xml.etree import ElementTree

import pytest

import symvc
from symvc.cli.commands.lectures import LECTURES_DIRECTORY

USER_TEXT = "The only copy of a lecture on symvc.\n"
DERIVATION = "from symvc import derivation\n@derivation\ndef square():\n    return 'x**2 >= 0'\n"
FIGURES = """
from symvc import Figure, include
include(Figure("", "One.", "one", svg=lambda: "<svg/>"))
include(Figure("", "Two.", "two", svg=lambda: "<svg/>"))
"""
EXPORT = ["export", "lemma.py", "-o"]
HTML = ["check", "lemma.py", "--html"]
TABLE = ["table", "hoeffding", "--eps", "0.1", "--delta", "0.05", "-o"]
PLOT = ["plot", "hoeffding", "--delta", "0.05", "--m", "1,100", "--points", "3", "-o"]
EXPORT_SUFFIXES = [".tex", ".TeX", ".ltx", ".sty", ".md", ".markdown", ".qmd", ".Rmd", ".html"]
COMMANDS = [
    *([*EXPORT, f"out{suffix}"] for suffix in EXPORT_SUFFIXES),
    [*HTML, "out.html"],
    [*HTML, "out.HTM"],
    [*TABLE, "out.tex"],
    [*TABLE, "out.MD"],
    [*PLOT, "out.tex"],
]
parametrize_commands = pytest.mark.parametrize("command", COMMANDS, ids=lambda command: f"{command[0]} {command[-1]}")


@pytest.fixture(autouse=True)
def save_derivation(save):
    save("lemma.py", DERIVATION)


@parametrize_commands
def test_a_users_file_is_replaced_only_with_force(cli, save, command):
    output = Path(save(command[-1], USER_TEXT))
    result = cli(*command)
    assert (result.status, result.out, output.read_text()) == (2, "", USER_TEXT)
    assert result.err.startswith(f"error: {output}: ") and "--force" in result.err
    assert cli(*command, "--force").status == 0
    assert USER_TEXT not in output.read_text("utf-8")


@parametrize_commands
def test_generated_output_is_replaced_even_after_its_line_endings_changed(cli, command):
    assert cli(*command).status == 0
    output = Path(command[-1])
    generated = output.read_bytes()
    output.write_bytes(b"\xef\xbb\xbf" + generated.replace(b"\n", b" \r\n"))
    assert (cli(*command).status, output.read_bytes()) == (0, generated)


@pytest.mark.parametrize("template", ["{generated}{user}", "{user}{generated}"])
@pytest.mark.parametrize("name", ["out.tex", "out.md"])
def test_generated_output_with_the_users_text_is_protected(cli, name, template):
    cli(*TABLE, name)
    edited = template.format(generated=Path(name).read_text(), user=USER_TEXT)
    Path(name).write_text(edited)
    assert "has changed since symvc wrote it" in cli(*TABLE, name).err
    assert Path(name).read_text() == edited


@pytest.mark.parametrize(("name", "text"), [("out.tex", ""), ("out.csv", USER_TEXT)])
def test_an_empty_file_and_an_unprotected_format_are_replaced(cli, save, name, text):
    assert cli(*TABLE, save(name, text)).status == 0
    assert "185" in Path(name).read_text()


@pytest.mark.parametrize("command", [[*EXPORT, "out.tex"], [*HTML, "out.html"]])
def test_output_path_is_validated_before_derivations_run(cli, save, command):
    save("lemma.py", DERIVATION + "open('executed', 'w').close()")
    save(command[-1], USER_TEXT)
    assert (cli(*command).status, Path("executed").exists()) == (2, False)


def test_a_link_does_not_bypass_the_protection(cli, save):
    Path("out.csv").symlink_to(save("lecture.tex", USER_TEXT))
    assert (cli(*TABLE, "out.csv").status, Path("lecture.tex").read_text()) == (2, USER_TEXT)


@pytest.mark.parametrize(
    ("command", "source"),
    [
        ([*EXPORT, "link.tex"], "lemma.py"),
        (["export", ".", "-o", "link.tex"], "lemma.py"),
        (["export", "lemma.py", "--settings", "settings.md", "-o", "link.md"], "settings.md"),
        (["check", ".", "--html", "link.html"], "settings.md"),
        (["vc", "points.csv", "--class", "convex", "--picture", "link.svg"], "points.csv"),
    ],
)
def test_force_never_replaces_an_input(cli, save, command, source):
    save("settings.md", "title = 'Notes'")
    save("points.csv", "0,0\n1,1\n")
    original = Path(source).read_text()
    Path(command[-1]).symlink_to(source)
    assert (cli(*command, "--force").status, Path(source).read_text()) == (2, original)


def test_a_users_figure_stops_the_export_before_any_file_is_written(cli, save):
    save("lemma.py", DERIVATION + FIGURES)
    figure = Path(save("out-two.svg", USER_TEXT))
    assert cli(*EXPORT, "out.md").err.startswith("error: out-two.svg: ")
    assert (list(Path().glob("out*")), figure.read_text()) == ([figure], USER_TEXT)
    assert (cli(*EXPORT, "out.md", "--force").status, cli(*EXPORT, "out.md").status) == (0, 0)
    assert ElementTree.parse(figure).getroot().tag == "svg"


@pytest.mark.parametrize(
    "write",
    [
        lambda **options: symvc.export("lemma.py", "out.tex", **options),
        lambda **options: symvc.table("hoeffding", eps=0.1, delta=0.05).save("out.tex", **options),
        lambda **options: symvc.plot("hoeffding", delta=0.05, m=(1, 9), points=2).save("out.tex", **options),
    ],
    ids=["export", "table", "plot"],
)
def test_the_python_api_takes_force(save, write):
    output = Path(save("out.tex", USER_TEXT))
    with pytest.raises(symvc.SymvcError, match="force=True"):
        write()
    assert output.read_text() == USER_TEXT
    write(force=True)
    assert r"\begin" in output.read_text("utf-8")


def test_lectures_replaces_only_its_own_files_and_only_with_force(cli, save):
    lecture, other = Path(save("proofs/sauer.py", USER_TEXT)), Path(save("proofs/mine.py", USER_TEXT))
    assert (cli("lectures").status, lecture.read_text()) == (2, USER_TEXT)
    assert cli("lectures", "--force").status == 0
    assert (lecture.read_bytes(), other.read_text()) == ((LECTURES_DIRECTORY / "sauer.py").read_bytes(), USER_TEXT)


def test_lectures_never_replaces_its_source(cli, save, monkeypatch):
    monkeypatch.setattr("symvc.cli.commands.lectures.LECTURES_DIRECTORY", Path(save("proofs/a.py", USER_TEXT)).parent)
    assert "this is an input file" in cli("lectures", "--force").err
