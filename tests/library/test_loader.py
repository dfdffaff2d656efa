import subprocess
import sys

import pytest

from symvc.errors import SymvcError
from symvc.library import get_entry, list_entries
from symvc.library.loader import TOPIC_DIRECTORY, TOPICS, load_entries
from symvc.syntax.problem import parse_problem

FIRST_ENTRY = '[first]\nclaim = "n <= n**2"\nintegers = ["n"]\nstatus = "proved"\n'


def load_texts(directory, *texts):
    paths = [directory / f"topic{index}.toml" for index in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    return load_entries(paths)


def test_every_topic_file_is_loaded():
    assert sorted(TOPICS) == sorted(path.stem for path in TOPIC_DIRECTORY.glob("*.toml"))


def test_lemma_has_the_hypotheses_and_integers(tmp_path):
    entry = load_texts(tmp_path, FIRST_ENTRY + 'given = ["n > 0"]')["first"]
    assert entry.lemma.statement == parse_problem("n <= n**2", "n > 0", "n")


def test_statement_is_parsed_on_first_use(tmp_path):
    entry = load_texts(tmp_path, '[broken]\nclaim = "x <="\nstatus = "proved"')["broken"]
    with pytest.raises(SymvcError, match="library entry 'broken'"):
        _ = entry.lemma


def test_entries_are_filtered_by_tag():
    assert list_entries(tag="no such tag") == ()
    assert get_entry("am_gm") in list_entries()


def test_unknown_name_is_an_error():
    with pytest.raises(SymvcError, match="no entry named 'missing'"):
        get_entry("missing")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (FIRST_ENTRY, "same name"),
        ("a = 1", "expected a table"),
        ("[a", "topic1.toml"),
        ('[a]\nstatus = "proved"', "'claim' is missing"),
        ('[a]\nclaim = "x == x"', "'status' must be one of"),
        ('[a]\nclaim = "x == x"\nstatus = "true"', "'status' must be one of"),
        ('[a]\nclaim = 1\nstatus = "proved"', "'claim' must be a string"),
        ('[a]\nclaim = "x > 0"\nstatus = "proved"\ngiven = "x > 1"', "'given' must be a list"),
        ('[a]\nclaim = "x > 0"\nstatus = "proved"\ngivens = ["x > 1"]', "unknown key 'givens'"),
        ('[a]\nclaim = "x == x"\nstatus = "cited"', "'source'"),
        ('[a]\nclaim = "x == x"\nstatus = "axiom"\nusing = ["first"]', "describe a proof"),
        ('[a]\nclaim = "x == x"\nstatus = "proved"\nusing = ["a"]', "not an earlier entry"),
    ],
)
def test_invalid_entry_is_rejected(tmp_path, text, expected):
    with pytest.raises(SymvcError, match=expected):
        load_texts(tmp_path, FIRST_ENTRY, text)


def test_library_loads_neither_sympy_nor_the_prover():
    script = (
        "import sys, symvc.library as library\n"
        "lemmas = [entry.lemma for entry in library.list_entries()]\n"
        "assert lemmas and not {'sympy', 'symvc.prover', 'symvc.automation'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
