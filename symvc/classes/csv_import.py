"""Classes and points from CSV files, with or without names for the rows and columns."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from os import PathLike
from pathlib import Path

from symvc.classes.effort import Progress
from symvc.classes.finite import FiniteClass
from symvc.classes.geometry.points import Points, parse_coordinate
from symvc.classes.labels import parse_label, parse_number, read_labels
from symvc.classes.sheets import Sheet, read_sheet, sanitize_name
from symvc.errors import SymvcError

LABEL_STRING = re.compile(r"[01]{2,}|[-+]{2,}")
DECIMAL_COMMA = re.compile(r"[-−+]?(?![1-9]\d{0,2},\d{3}$)\d+,\d+")  # 1,234 could be either
NAME_COLUMN_HEADINGS = frozenset({"", "#", "hypothesis", "id", "index", "name"})  # also when the names are numbers
LABEL_COLUMN_HEADINGS = frozenset({"class", "label", "labels", "target"})
TOTAL_ROW_NAMES = frozenset({"total", "grand total", "sum"})
# Under an empty corner, these are the numbers that pandas and R give to a few columns.
DEFAULT_COLUMN_HEADINGS = (["0"], ["0", "1"], ["0", "1", "2"], ["1"], ["1", "2"])


@dataclass(frozen=True)
class _SheetBody:
    """A sheet without its header and its column of names."""

    sheet: Sheet
    start_row: int
    columns: range
    names: list[str] | None

    def get_rows(self) -> list[list[str]]:
        return [row[self.columns.start : self.columns.stop] for row in self.sheet.rows[self.start_row :]]

    def format_location(self, row: int, column: int) -> str:
        return self.sheet.format_location(self.start_row + row, self.columns.start + column)

    def get_headings(self) -> list[tuple[str, str]]:
        """Return the text and the location of each column heading."""
        header = self.sheet.rows[0]
        missing = len(self.sheet.rows[-1]) - len(header)
        indices = [index - missing for index in self.columns] if self.start_row else []
        return [(sanitize_name(header[index]), self.sheet.format_location(0, index)) for index in indices]


def read_csv(
    path: str | PathLike[str],
    *,
    header: bool | None = None,
    row_names: bool | None = None,
    effort: float = 1,
    progress: Progress | None = None,
) -> FiniteClass:
    """Read a class: a row per hypothesis, a column per point. `header` and `row_names` are detected if None."""
    sheet = read_sheet(Path(path))
    has_header = _has_header(sheet.rows[0]) if header is None else header
    body = _extract_body(sheet, has_header, row_names, _are_names, "labels")
    rows = body.get_rows()
    if len(body.columns) == 1 and LABEL_STRING.fullmatch(rows[0][0].strip()):
        table, points = read_labels([row[0].strip() for row in rows], body.format_location), None
    else:
        table, points = read_labels(rows, body.format_location), _read_point_names(body) or None
    return FiniteClass(table, points, body.names, effort=effort, progress=progress)


def read_points_csv(
    path: str | PathLike[str], *, header: bool | None = None, row_names: bool | None = None
) -> tuple[Points, list[str] | None]:
    """Read one row per point and one column per coordinate. Return the points, and their names if a column has them."""
    sheet = read_sheet(Path(path))
    has_header = _are_words(sheet.rows[0]) if header is None else header
    body = _extract_body(sheet, has_header, row_names, _are_words, "coordinates")
    for heading, location in body.get_headings():
        if heading.lower() in LABEL_COLUMN_HEADINGS:
            raise SymvcError(f"{location}: {heading!r} would be read as a coordinate; remove this column, or rename it")
    if body.names and body.names[-1].lower() in TOTAL_ROW_NAMES:
        location = sheet.format_location(len(sheet.rows) - 1, 0)
        raise SymvcError(f"{location}: {body.names[-1]!r} would be read as a point; remove this row, or rename it")
    axes, axis_names = list(range(len(body.columns))), [heading.lower() for heading, _ in body.get_headings()]
    if axis_names and set(axis_names) <= set("xyz"):  # classifiers are printed in these letters
        axes.sort(key=axis_names.__getitem__)
    points = Points(
        tuple(parse_coordinate(_replace_decimal_comma(cells[axis]), body.format_location(row, axis)) for axis in axes)
        for row, cells in enumerate(body.get_rows())
    )
    return points, body.names


def _extract_body(
    sheet: Sheet, header: bool, row_names: bool | None, are_names: Callable[[Sequence[str]], bool], value_noun: str
) -> _SheetBody:
    start_row = int(header)
    if not (rows := sheet.rows[start_row:]):
        location = sheet.format_location(0, 0)
        raise SymvcError(f"{location}: this row holds names, not {value_noun}, and nothing follows it")
    has_name_column = row_names
    if has_name_column is None:
        has_name_heading = header and sheet.rows[0][0].strip().lower() in NAME_COLUMN_HEADINGS and len(rows[0]) > 1
        has_name_column = has_name_heading or (sheet.get_width() > 1 and are_names([row[0] for row in rows]))
    width = len(sheet.rows[0]) if header else sheet.get_width()
    if header and has_name_column and all(len(row) == width + 1 for row in rows):
        width += 1  # R writes no corner
    sheet.require_width(width, start_row)
    last_column = [row[-1] for row in rows]
    has_distinct_last_cells = width > 1 and len(set(last_column)) == len(last_column) > 2
    if has_name_column:
        columns, names = range(1, width), [sanitize_name(row[0]) for row in rows]
    elif row_names is None and has_distinct_last_cells and _are_words(last_column) and are_names(last_column):
        columns, names = range(width - 1), list(map(sanitize_name, last_column))
    else:
        columns, names = range(width), None
    if not columns:
        raise SymvcError(f"{sheet.format_location(start_row, 0)}: there are names, but no {value_noun}")
    return _SheetBody(sheet, start_row, columns, names if names and all(names) else None)


def _has_header(first_row: list[str]) -> bool:
    corner, *rest = first_row
    if LABEL_STRING.fullmatch(first_row[-1].strip()) and len(rest) <= 1 and (not rest or _are_words([corner])):
        return False
    if not rest or parse_label(corner) is not None or parse_number(corner) is not None:
        return _are_names(first_row)
    return _are_names(rest) or (not corner.strip() and rest in DEFAULT_COLUMN_HEADINGS)


def _are_words(cells: Sequence[str]) -> bool:
    return all(parse_number(cell.partition("/")[0]) is None for cell in cells)


def _are_names(cells: Sequence[str]) -> bool:
    """Return whether `cells` are words, or increasing numbers that cannot be labels with a single typo."""
    numbers = [number for cell in cells if (number := parse_number(cell)) is not None]
    if len(numbers) < len(cells):
        return all(parse_label(cell) is None for cell in cells)
    return all(a < b for a, b in pairwise(numbers)) and sum(number not in (-1, 0, 1) for number in numbers) >= 2


def _replace_decimal_comma(cell: str) -> str:
    return cell.replace(",", ".") if DECIMAL_COMMA.fullmatch(cell.strip()) else cell


def _read_point_names(body: _SheetBody) -> list[str]:
    names: dict[str, None] = {}
    for name, location in body.get_headings():
        if not name or name in names:
            raise SymvcError(f"{location}: {f'two points are named {name!r}' if name else 'this point has no name'}")
        names[name] = None
    return list(names)
