import sys
from contextlib import redirect_stdout
from typing import Any

import click

from symvc.cli import options
from symvc.cli.progress import progress_bar
from symvc.cli.streams import print_lines
from symvc.reporting.terminal import format_report
from symvc.typesetting.export import FORMATS, export


@click.command("export")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("-o", "--output", required=True, metavar="OUT", help="A .tex, .md or .pdf file; - prints the notes.")
@click.option("--format", type=click.Choice(FORMATS), help="By default markdown for OUT.md, and otherwise article.")
@click.option("--settings", metavar="FILE", help="Title and notation. By default notes.toml, beside the derivations.")
@click.option("--title", metavar="TEXT", help="The title of the notes.")
@click.option("--marks/--no-marks", default=None, help="Tick each proved step (the default). Faults are always marked.")
@click.option("--expand/--no-expand", default=None, help="Show the intermediate steps that the prover found.")
@click.option("--reveal/--no-reveal", default=None, help="On slides, show the steps of a proof one by one.")
@options.force_option
@options.timeout_option
@options.jobs_option
def command(paths: tuple[str, ...], output: str, **choices: Any) -> int:
    """Check derivations, and typeset them as lecture notes.

    Each PATH is a directory or a .py file. The notes are written even if a step fails, with the exit status of check.
    """
    overrides = {name: value for name, value in choices.items() if value is not None}
    with redirect_stdout(sys.stderr), progress_bar() as progress:  # stdout is reserved for the notes
        notes = export(paths, None if output == "-" else output, progress=progress, **overrides)
    if output == "-":
        click.echo(notes.text.encode(), nl=False)
        with redirect_stdout(sys.stderr):
            print_lines(format_report(notes.report))
    else:
        print_lines([*format_report(notes.report), f"wrote {output}"])
    return notes.report.exit_code()
