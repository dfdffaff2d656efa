import sys
from pathlib import Path

import pytest

from symvc.derivations.discovery import find_files
from symvc.derivations.loading import load_modules
from symvc.derivations.local_modules import MAX_SOURCE_BYTES
from symvc.errors import SymvcError

LEMMA_SOURCE = '''"""Squares

Où l'on voit δ² ≥ 0."""
from symvc import calc, derivation

@derivation
def square():
    return calc("δ**2").ge(0)
'''
IMPORTER_SOURCE = """
{}
from symvc import calc, derivation

@derivation
def shifted():
    return calc("x**2 + 1").ge(1, using=[square])
"""
NEVER_RUN = "raise SystemExit('this script was run')\n"


def get_derivation_names(modules):
    return [derivation.name for module in modules for derivation in module.derivations]


def test_only_derivation_files_in_a_directory_are_executed(save):
    save("course/week1/squares.py", LEMMA_SOURCE)
    save("course/grade.py", NEVER_RUN + "# marks each derivation\n")
    save("course/plot.py", NEVER_RUN + "from symvc import check\nfrom calculus import derivation\nderivation()\n")
    save("course/python2.py", "print 'a derivation'\n")
    save("course/env/pyvenv.cfg", "")
    for hidden in (".git/x.py", "env/lib/x.py", "node_modules/x.py"):
        save(f"course/{hidden}", NEVER_RUN + LEMMA_SOURCE)
    assert get_derivation_names(load_modules(["course"])) == ["square"]


@pytest.mark.parametrize(
    "source",
    [
        "import symvc\n@symvc.derivation\ndef f(): ...",
        "import symvc as s\ns.cited('a', 'x > 0', source='b')",
        "from symvc import derivation as lemma\n@lemma(given='x > 0')\ndef f(): ...",
        "from symvc import *\n@derivation\ndef f(): ...",
        "from preamble import *\n@derivation\ndef f(): ...",
        "from symvc import derivation\n@derivation\ndef broken(:",
    ],
)
def test_every_import_form_is_discovered(save, source):
    save("preamble.py", "from symvc import derivation\n")
    save("a.py", source)
    assert find_files(["."]) == [Path("a.py")]


@pytest.mark.parametrize("line", ["from z import square", "from .z import square", "from course.z import square"])
def test_imports_load_first_and_interpreter_state_is_restored(save, line):
    save("course/a.py", IMPORTER_SOURCE.format(line))
    save("course/z.py", LEMMA_SOURCE)
    path = list(sys.path)
    base, importer = load_modules(["course", "course/z.py"])
    assert get_derivation_names([base, importer]) == ["square", "shifted"]
    assert importer.derivations[0].steps[0].using == (base.derivations[0],)
    assert sys.path == path and not {"a", "z", "course", "course.z"} & sys.modules.keys()
    assert not list(Path().rglob("__pycache__"))


def test_two_directories_may_contain_files_with_the_same_name(save):
    for directory in ("one", "two"):
        save(f"{directory}/lemmas.py", LEMMA_SOURCE)
        save(f"{directory}/a.py", IMPORTER_SOURCE.format("from lemmas import square"))
    importers = [module.derivations[0] for module in load_modules(["."]) if module.path.name == "a.py"]
    assert [Path(importer.steps[0].using[0].location.file).parent.name for importer in importers] == ["one", "two"]


def test_an_edited_file_is_reloaded_immediately(save):
    save("a.py", IMPORTER_SOURCE.format("from lemmas import square"))
    for bound in "01":
        save("lemmas.py", LEMMA_SOURCE.replace(".ge(0)", f".ge({bound})"))
        assert repr(load_modules(["a.py"])[0].derivations[0].steps[0].using[0].statement.claim.args[1]) == bound


def test_a_file_may_share_its_name_with_a_standard_module(save):
    assert get_derivation_names(load_modules([save("random.py", LEMMA_SOURCE + "import random\nrandom.seed\n")])) == [
        "square"
    ]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("    ", "\t").rstrip().encode(),
    ],
    ids=["bom", "windows", "cr", "tabs"],
)
@pytest.mark.parametrize("name", ["squares.py", "Week 1 (copy).PY"])
def test_byte_order_marks_line_endings_and_tabs_are_accepted(save, saved, name):
    (expected,) = load_modules([save(name, LEMMA_SOURCE)])
    Path(name).write_bytes(saved(LEMMA_SOURCE))
    assert load_modules(["."]) == [expected]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_named_as_the_cause(save, encoding):
    Path("a.py").write_bytes(LEMMA_SOURCE.encode(encoding, "replace"))
    with pytest.raises(SymvcError, match=r"a\.py:\d+: .*save the file as UTF-8"):
        load_modules(["."])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1/0", "a.py:9: ZeroDivisionError: division by zero"),
        ("raise SystemExit(0)", "a.py:9: SystemExit: 0"),
        ("from missing import lemma", "a.py:9: ModuleNotFoundError"),
        ("x = (1 +* 2)", "a.py:9: column 9: invalid syntax"),
        ("x = " + "(" * 5000, "too many nested parentheses"),
        ("derivation(lambda: calc('x').le('2x'))", "a.py:9: column 2: expected an operator"),
        ("derivation(lambda: calc('x').le('y').ge('z'))", "a.py:9: this chain mixes <= with >="),
        ("from sympy.abc import x; derivation(lambda: 0 <= x <= 1)", "a.py:9: Python cannot chain"),
        ("from sympy.abc import x; x ^ 2", "a.py:9: in Python, a power is written x**2"),
        ("derivation(lambda: calc('x').leq('y'))", "a.py:9: a calc goes on with .eq"),
        ("@derivation\ndef f():\n    return 'x +'", "a.py:11: column 4: expected a number"),
        ("import helper", "helper.py:1: NameError"),
    ],
    ids=lambda value: value[:24],
)
def test_an_error_is_one_line_with_its_source_location(save, line, message):
    save("helper.py", "undefined\n")
    with pytest.raises(SymvcError) as caught:
        load_modules([save("a.py", LEMMA_SOURCE + line)])
    assert message in str(caught.value) and "\n" not in str(caught.value) and str(caught.value).count(".py:") == 1


def test_an_oversized_file_is_rejected(save):
    with Path(save("a.py", LEMMA_SOURCE)).open("ab") as file:
        file.truncate(10 * MAX_SOURCE_BYTES)
    with pytest.raises(SymvcError, match="larger than 10 MB"):
        load_modules(["."])
