"""Named distributions and integrals of tails in notes."""

from pathlib import Path

import pytest

import symvc

LINES = Path(__file__).with_name("distributions.txt").read_text("utf-8").splitlines()
CASES = [line.split(maxsplit=1) for line in LINES if not line.startswith("#")]


@pytest.mark.parametrize(("expected", "text"), CASES)
def test_step_has_expected_status(save, expected, text):
    source = text.replace("⟦", "\n\\[ ").replace("⟧", " \\]\n")
    steps = symvc.check(save("notes.tex", source), timeout=60).steps
    assert steps[-1].status in expected.split(","), steps[-1].reason
    assert not any(step.is_input_error or "internal error" in step.reason for step in steps)
