"""`python -m tests.benchmarks [NAME...]` runs the benchmarks, each in a process of its own."""

import subprocess
import sys
from pathlib import Path

BENCHMARK_DIRECTORY = Path(__file__).parent


def main():
    available = sorted(
        path.stem for path in BENCHMARK_DIRECTORY.glob("[a-z]*.py") if "\ndef main(" in path.read_text("utf-8")
    )
    names = sys.argv[1:] or available
    if unknown := sorted(set(names) - set(available)):
        sys.exit(f"no benchmark named {', '.join(unknown)}; there are {', '.join(available)}")
    failed = []
    for name in names:
        print(f"\n== {name}", flush=True)
        if subprocess.run(
            [sys.executable, "-m", f"tests.benchmarks.{name}"], cwd=BENCHMARK_DIRECTORY.parent.parent
        ).returncode:
            failed.append(name)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


main()
