"""Steps of notes about entropies, divergences and orders of growth."""

from pathlib import Path

import pytest

import symvc

LINES = Path(__file__).with_name("notes.txt").read_text("utf-8").splitlines()
CASES = [line.split(maxsplit=1) for line in LINES if not line.startswith("#")]


@pytest.mark.parametrize(("expected", "text"), CASES)
def test_step_has_its_status(save, expected, text):
    source = text.replace("⟦", "\n\\[ ").replace("⟧", " \\]\n")
    assert [step.status for step in symvc.check(save("notes.tex", source)).steps] == [expected]
