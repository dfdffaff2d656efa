"""What typesetting adds to the CPU time of checking, for the lectures and for a generated course.

Each run is a fresh process, in which the writers are imported and run once, as `symvc export` does it. The time that
the lectures' own code takes to compute tables and draw figures is shown apart.
"""

import resource
import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import symvc
from symvc.derivations.model import IncludedContent
from symvc.printing.exhibits import Figure
from tests.benchmarks.course import write_course
from tests.benchmarks.processes import compile_symvc

PROOFS = Path(__file__).parents[2] / "proofs"
FORMATS = ("article", "beamer", "fragment", "markdown")
STEPS = 400


def get_cpu_seconds():
    """Return this process's CPU time. It excludes the solver, which can only increase the share of typesetting."""
    usage = resource.getrusage(resource.RUSAGE_SELF)
    return usage.ru_utime + usage.ru_stime


def materialize_item(item, format):
    """Compute and render an included table or figure eagerly."""
    if not isinstance(item, IncludedContent) or not callable(item.content):
        return item
    content = item.content()
    if isinstance(content, Figure) and content.svg and format == "markdown":
        content = replace(content, svg=partial(str, content.svg()))
    return item._replace(content=content)


def time_format(directory, format):
    report = symvc.check(directory, suffixes=(".py",))
    check_seconds = get_cpu_seconds()
    modules = tuple(
        replace(module, items=tuple(materialize_item(item, format) for item in module.items))
        for module in report.modules
    )
    figure_seconds = get_cpu_seconds() - check_seconds
    with TemporaryDirectory() as output_directory:
        symvc.export(replace(report, modules=modules), Path(output_directory, "notes"), format)
    typesetting_seconds = get_cpu_seconds() - check_seconds - figure_seconds
    shares = "".join(f"{part:9.2f} s{part / check_seconds:7.1%}" for part in (typesetting_seconds, figure_seconds))
    print(f"{format:10}{len(report.steps):6}{check_seconds:9.2f} s{shares}")


def main():
    compile_symvc()
    print(f"{'':10}{'format':10}{'steps':>6}{'checking':>11}{'typesetting':>18}{'tables, figures':>18}")
    with TemporaryDirectory() as course:
        write_course(Path(course), STEPS)
        for name, directory in (("lectures", PROOFS), ("course", course)):
            for format in FORMATS:
                print(f"{name:10}", end="", flush=True)
                subprocess.run([sys.executable, "-m", "tests.benchmarks.typesetting", directory, format], check=True)


if __name__ == "__main__":
    time_format(*sys.argv[1:]) if sys.argv[2:] else main()
