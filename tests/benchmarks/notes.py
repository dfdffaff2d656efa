"""Measure the verdicts on model-labelled notes with injected faults, and how the checking time scales with length."""

import re
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import symvc
from symvc.elaboration.translation.obligations import INTERNAL_ERROR_REASON

SAMPLES = Path(__file__).parents[1] / "notes" / "samples"
LABEL = re.compile(r"(?:%|<!--) (true|false|other)\b")
EXPECTED_OUTCOMES = {"true": ["established"], "false": ["refuted"], "other": ["established", "open"]}
SECTION = r"""
\section{{Part {k}}}
Let $m \ge 1$ be an integer, let $\varepsilon > 0$ and fix $\delta \in (0,1)$. Define
\[ r = \sqrt{{\frac{{\ln({k}/\delta)}}{{2m}}}}. \]
Then
\begin{{align*}}
  {k} e^{{-2 m r^2}} &= \delta \\
  &\le \delta + \frac{{\varepsilon}}{{{k} m}},
\end{{align*}}
and taking logarithms,
\[ {k} e^{{-m \varepsilon}} \le \delta \iff m \ge \frac{{1}}{{\varepsilon}} \ln \frac{{{k}}}{{\delta}}. \]
By the argument above,
\[ L(h) \le \hat L(h) + {k} r. \]
"""


def collect_outcomes(path: Path) -> dict[int, tuple[str, str]]:
    """Return the label and the outcome of each labelled line of the sample at `path`."""
    steps = symvc.check(path).steps
    assert not any(INTERNAL_ERROR_REASON in step.reason for step in steps)
    outcomes = {}
    for line_number, line in enumerate(path.read_text().splitlines(), 1):
        if label := LABEL.search(line):
            statuses = {step.status.value for step in steps if step.line == line_number}
            is_established = bool(statuses) and statuses <= {"proved", "conditional", "cited"}
            outcomes[line_number] = (
                label[1],
                "refuted" if "refuted" in statuses else "established" if is_established else "open",
            )
    return outcomes


def measure_check_seconds(sections: range) -> float:
    with TemporaryDirectory() as directory:
        path = Path(directory, "notes.tex")
        path.write_text("".join(SECTION.format(k=k) for k in sections))
        start = process_time()
        symvc.check(path)
        return process_time() - start


def main(names: list[str] | None = None) -> None:
    outcome_counts: Counter[tuple[str, str]] = Counter()
    for path in map(Path, names) if names else sorted(SAMPLES.iterdir()):
        for line, (label, outcome) in collect_outcomes(path).items():
            outcome_counts[label, outcome] += 1
            if outcome not in EXPECTED_OUTCOMES[label]:
                print(f"{path.name}:{line}: {label}, {outcome}")
    label_counts = Counter(label for label, _ in outcome_counts.elements())
    print(f"true steps established   {outcome_counts['true', 'established']} of {label_counts['true']}")
    print(f"planted faults refuted   {outcome_counts['false', 'refuted']} of {label_counts['false']}")
    print(f"false alarms             {outcome_counts['true', 'refuted'] + outcome_counts['other', 'refuted']}")
    print(f"faults passed            {outcome_counts['false', 'established']}")
    if not names:
        short, long = measure_check_seconds(range(2, 32)), measure_check_seconds(range(100, 400))
        print(f"150 steps take {short:.2f} s of CPU, and 1,500 take {long:.2f} s: {long / short:.1f} times as long")


if __name__ == "__main__":
    main(sys.argv[1:])
