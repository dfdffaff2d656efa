"""What `symvc export` writes reads back with the same verdicts."""

from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given, settings
from hypothesis import strategies as st

import symvc
from tests.command_line import run_symvc

# Among them are names that the conventions for notes would otherwise narrow.
NAMES = st.sampled_from(["x", "y", "m", "delta", "epsilon", "n"])
ATOMS = NAMES | st.sampled_from(["1", "2", "(1/2)"])
SIDES = st.recursive(
    ATOMS,
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*"), inner)
        | st.builds("{}**2".format, ATOMS)
        | st.builds("{}({})".format, st.sampled_from(["exp", "Abs"]), ATOMS)
    ),
    max_leaves=3,
)
HYPOTHESES = st.dictionaries(NAMES, st.sampled_from(["> 0", ">= 1", "< 0", "<= 1/2"]), max_size=3)
LINKS = st.lists(st.tuples(st.sampled_from(["le", "le", "lt", "eq"]), SIDES), min_size=1, max_size=3)


@settings(max_examples=25)
@given(SIDES, LINKS, HYPOTHESES, st.booleans(), st.sampled_from(["article", "fragment", "markdown"]))
def test_random_derivations(first, links, hypotheses, is_whole, format):
    source = f"""from symvc import calc, derivation

@derivation(given={[f"{name} {bound}" for name, bound in hypotheses.items()]}, integers={["n"] * is_whole})
def result():
    return calc({first!r}){"".join(f".{op}({side!r})" for op, side in links)}
"""
    with TemporaryDirectory() as directory:
        program, notes = (
            Path(directory, "result.py"),
            Path(directory, "notes.md" if format == "markdown" else "notes.tex"),
        )
        program.write_text(source)
        expected = [step.status for step in symvc.check(program, digits=0).steps]
        run_symvc("export", program, "-o", notes, "--format", format)
        actual = [step.status for step in symvc.check(notes).steps if step.status != "skipped"]
    assert actual[-len(expected) :] == expected
