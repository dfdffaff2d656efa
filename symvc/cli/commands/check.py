import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from symvc.checking.dispatch import check
from symvc.cli import options
from symvc.cli.progress import progress_bar
from symvc.cli.streams import print_lines
from symvc.cli.watch import watch_paths
from symvc.derivations.cache import ResultCache
from symvc.derivations.report import ExitCode, StepStatus
from symvc.files import HTML_SUFFIXES, get_suffixes, require_replaceable, write_atomically
from symvc.reporting.github import format_annotations
from symvc.reporting.json import format_json, serialize_report
from symvc.reporting.terminal import format_report
lazy from symvc.reporting.html import render_html_report


@click.command("check")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@options.given_option
@options.integers_option
@options.timeout_option
@options.digits_option
@options.jobs_option
@click.option("--strict", is_flag=True, help="In notes, exit with 3 if a step is unknown or conditional.")
@click.option("--all", "show_all", is_flag=True, help="List every step, not only those that need attention.")
@options.explain_option
@options.json_option
@click.option("--github", is_flag=True, help="Print annotations for GitHub Actions.")
@click.option("--html", "html_path", type=Path, metavar="FILE", help="Also write every step, typeset, to one web page.")
@options.force_option
@click.option("--watch", "keep_watching", is_flag=True, help="Check again whatever changes, until interrupted.")
@click.option("--allow-empty", is_flag=True, help="Exit with 0, not 3, if there was nothing to check.")
def command(
    paths: tuple[str, ...],
    strict: bool,
    show_all: bool,
    explain: bool,
    as_json: bool,
    github: bool,
    html_path: Path | None,
    force: bool,
    keep_watching: bool,
    allow_empty: bool,
    **check_options: Any,
) -> int:
    """Check every step of derivations and notes.

    Each PATH is a directory, or a file ending in .py, .tex, .ltx, .md, .markdown, .qmd, .Rmd or .ipynb.
    --given and --int apply to notes.
    """
    if as_json and github:
        raise click.UsageError("choose one of --json and --github")
    if html_path and not get_suffixes(html_path).issubset(HTML_SUFFIXES):  # so that it cannot be one of the sources
        raise click.UsageError(f"--html takes the page to write, ending in .html, not {html_path}")
    if html_path:
        require_replaceable(html_path, force=force)

    def check_once(cache: ResultCache | None = None) -> int:
        with redirect_stdout(sys.stderr), progress_bar() as progress:  # stdout is reserved for the report
            report = check(paths, progress=progress, cache=cache, **check_options)
        if as_json:
            print_lines([format_json(serialize_report(report, strict))])
        elif github:
            print_lines(format_annotations(report, strict))
        else:
            print_lines(format_report(report, show_all or explain, explain))
        if html_path:
            write_atomically(html_path, render_html_report(report), force=force)
        is_empty = not report.computations and all(step.status == StepStatus.SKIPPED for step in report.steps)
        status = report.exit_code(strict)
        return 0 if allow_empty and is_empty and status == ExitCode.NOT_ESTABLISHED else status

    return watch_paths(paths, check_once) if keep_watching else check_once()
