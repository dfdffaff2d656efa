import re
from pathlib import Path

import click

from symvc.cli import bounds, options
from symvc.cli.streams import print_lines
lazy from symvc.bounds.tables import require_table_path, table


@click.command("table", context_settings=bounds.PARAMETER_SETTINGS)
@bounds.value_options
@click.option("--paired", is_flag=True, help="Read the lists side by side, not in every combination.")
@click.option(
    "--format", "output_format", type=click.Choice(["text", "csv", "latex"]), default="text", help="What to print."
)
@click.option("-o", "--output", metavar="FILE", help="Ends in .csv, .tex, .md or .txt.")
@options.force_option
@bounds.digits_option(4)
@bounds.timeout_option
def command(
    arguments: tuple[str, ...],
    paired: bool,
    output_format: str,
    output: str | None,
    force: bool,
    digits: int,
    timeout: float,
    **standard_values: str | None,
) -> int:
    """Tabulate bounds. A value may be a list, with commas.

    \b
    symvc table vc-sauer vc-rademacher --d 3,10 --eps 0.1,0.05 --delta 0.05
    """
    if output:
        require_table_path(Path(output), force)
    names, values = bounds.parse_bound_arguments(arguments, standard_values)
    value_lists = {name: re.split(r",(?![^(]*\))", value) for name, value in values.items()}
    result = table(*names, paired=paired, digits=digits, timeout=timeout, **value_lists)
    if output:
        result.save(output, force=force)
    else:
        print_lines([{"text": result.__repr__, "csv": result.csv, "latex": result.latex}[output_format]().rstrip("\n")])
    return bounds.EXIT_STATUS.get(result.status, 0)
