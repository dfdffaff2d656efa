from pathlib import Path

import click

from symvc.cli import bounds, options
lazy from symvc.bounds.plots import plot, require_plot_path


@click.command("plot", context_settings=bounds.PARAMETER_SETTINGS)
@bounds.value_options
@click.option("-o", "--output", required=True, metavar="FILE", help="Ends in .png, .pdf, .svg, or .tex for pgfplots.")
@options.force_option
@click.option("--points", type=int, default=200, show_default=True, metavar="N", help="Points on each curve.")
def command(arguments: tuple[str, ...], output: str, force: bool, points: int, **standard_values: str | None) -> int:
    """Plot bounds against the sample size. --m FIRST,LAST sets the range.

    \b
    symvc plot vc-sauer vc-rademacher --d 10 --delta 0.05 -o bounds.png
    """
    require_plot_path(Path(output), force)
    names, values = bounds.parse_bound_arguments(arguments, standard_values)
    sample_range = values.pop("m", None)
    plot(*names, m=sample_range and sample_range.split(","), points=points, **values).save(output, force=force)
    return 0
