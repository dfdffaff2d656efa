"""Short notes with deliberate errors. A comment on each line of a display labels it true, false or other."""

import pytest

from tests.benchmarks.notes import SAMPLES, collect_outcomes

# The lines that stay open. Each false one has a counterexample that unparsed words make untrusted.
OPEN_LINES = {
    "bandits.qmd": {94},
    "bernstein.md": {52},
    "boosting.md": {75},
    "chebyshev.tex": {11, 24, 40},
    "chernoff.tex": {40},
    "descent.tex": {39, 57},
    "dudley.tex": {18, 31},
    "erm.tex": {31, 35},
    "majority.tex": {38},
    "margin.tex": {28, 36},
    "massart.tex": {25},
    "pacbayes.md": {14, 26, 48},
    "rectangles.md": {32},
    "ucb.tex": {13},
}


@pytest.mark.parametrize("path", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def test_no_true_step_is_refuted_and_no_false_step_is_proved(path):
    labelled = collect_outcomes(path)
    wrong_lines = [
        line
        for line, (label, outcome) in labelled.items()
        if outcome == ("established" if label == "false" else "refuted")
    ]
    open_lines = {line for line, (label, outcome) in labelled.items() if outcome == "open" and label != "other"}
    assert not wrong_lines
    assert open_lines <= OPEN_LINES.get(path.name, set())
