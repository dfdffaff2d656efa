from pathlib import Path
from typing import Any

import click

from symvc.cli import options
from symvc.cli.progress import progress_bar
from symvc.cli.streams import print_lines
from symvc.files import require_replaceable
from symvc.reporting.json import format_json
lazy from symvc import classes
lazy from symvc.classes import Decision, GeometricClass, Split, Summary

FAMILIES = ("rays", "intervals", "rectangles", "half-spaces", "convex")


@click.command("vc")
@click.argument("path", metavar="TABLE.csv", type=click.Path(path_type=Path))
@click.option("--split", is_flag=True, help="Also show Sauer's split at the last point, and check its three facts.")
@click.option("--class", "family", type=click.Choice(FAMILIES), help="Read the file as points, and use this class.")
@click.option("--intervals", type=int, metavar="K", help="With --class intervals: unions of up to K intervals.")
@click.option("--labels", metavar="SIGNS", help="With --class: only decide this labelling, such as +--+, and say why.")
@click.option("--picture", metavar="OUT", help="With --class: draw every labelling into a .png, .pdf or .svg file.")
@options.force_option
@click.option("--header/--no-header", default=None, help="Whether the first row holds names. Detected by default.")
@click.option("--row-names/--no-row-names", default=None, help="Whether the first column does. Detected by default.")
@click.option("--effort", type=float, default=1, show_default=True, help="Multiplies the work spent on exact values.")
@click.option("--seed", type=int, default=0, show_default=True, help="Of the Rademacher estimate, if there is one.")
@options.json_option
def command(
    path: Path,
    split: bool,
    family: str | None,
    intervals: int | None,
    labels: str | None,
    picture: str | None,
    force: bool,
    header: bool | None,
    row_names: bool | None,
    effort: float,
    seed: int,
    as_json: bool,
) -> int:
    """VC dimension, growth function and Rademacher complexity of a class.

    TABLE.csv has a row for each hypothesis and a column for each point, with labels 0 and 1, or -1 and +1. With
    --class, it has a row for each point and a column for each coordinate.
    """
    if family is None and (labels, picture) != (None, None):
        raise click.UsageError("--labels and --picture need --class.")
    if family != "intervals" and intervals is not None:
        raise click.UsageError("--intervals needs --class intervals.")
    if split and labels is not None:
        raise click.UsageError("--labels decides one labelling, so there is nothing to --split.")
    if picture is not None:
        require_replaceable(Path(picture), [path], force=force)
    results: dict[str, Summary | Split | Decision] = {}
    with progress_bar() as update_progress:
        search_options: dict[str, Any] = {"effort": effort, "progress": None}
        if update_progress:
            search_options["progress"] = lambda task, fraction: update_progress(round(100 * fraction), 100, task)
        if family is None:
            table = classes.read_csv(path, header=header, row_names=row_names, **search_options)
            results["summary"] = table.summary(seed)
        else:
            points, names = classes.read_points_csv(path, header=header, row_names=row_names)
            geometric_class = _create_geometric_class(family, len(points[0]), 1 if intervals is None else intervals)
            if labels is None:
                results["summary"] = geometric_class.summary(points, names, seed=seed, **search_options)
            else:
                results["decision"] = geometric_class.decide(points, labels)
            if picture is not None:
                classes.Picture(geometric_class, points).save(picture, sources=[path], force=force)
        if split:
            finite_class = table if family is None else geometric_class.on(points, names, **search_options)
            results["split"] = classes.Split(finite_class)
        text = _format_json(results) if as_json else "\n\n".join(map(str, results.values()))
    print_lines([text])
    return 0


def _create_geometric_class(name: str, dimension: int, intervals: int) -> GeometricClass:
    match name:
        case "rays":
            return classes.PositiveRays()
        case "intervals":
            return classes.Intervals(intervals)
        case "rectangles":
            return classes.Rectangles(dimension)
        case "half-spaces":
            return classes.HalfSpaces(dimension)
    return classes.ConvexSets()


def _format_json(results: dict[str, Summary | Split | Decision]) -> str:
    """Return the fields of the first result, with the split nested under its own key."""
    parts = {name: result.as_dict() for name, result in results.items()}
    return format_json(parts.pop(next(iter(parts))) | parts)
