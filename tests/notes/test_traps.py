"""No note of traps.txt gets a wrong verdict."""

from pathlib import Path

import pytest

LINES = Path(__file__).with_name("traps.txt").read_text("utf-8").splitlines()
TRAPS = [line.split(maxsplit=1) for line in LINES if not line.startswith("#")]


@pytest.mark.parametrize(("label", "text"), TRAPS)
def test_the_verdict_is_not_wrong(steps_of, label, text):
    source = text.replace("⏎", "\n\n").replace("⟦", "\n\\[ ").replace("⟧", " \\]\n")
    line = text.partition("⟦")[0].count("⏎") * 2 + 2
    steps = steps_of(source if text[0] != "⟦" else f"%{source}", timeout=2)
    statuses = {step.status for step in steps if step.line == line}
    assert statuses
    assert not any(step.is_input_error for step in steps)
    assert ("proved" if label == "false" else "refuted") not in statuses
