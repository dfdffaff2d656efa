"""Parsing of labels, and of label tables given as Python values."""

from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal, InvalidOperation
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symvc.classes.bits import LabelTable
from symvc.classes.formatting import format_count
from symvc.errors import SymvcError

MAX_POINTS = 10_000
MAX_LABELS = 25_000_000

type Labelling = tuple[int, ...]  # +1 or -1 for each point
type LocationFormatter = Callable[[int, int], str]  # formats a zero-based row and column

_LABEL_WORDS = frozendict({"+": 1, "-": -1, "true": 1, "false": 0})
_NO_LABEL = 2


def parse_number(text: str) -> Decimal | None:
    try:
        number = Decimal(text.replace("−", "-").replace(",", "."))
    except InvalidOperation:
        return None
    return number if number.is_finite() else None


def parse_label(cell: object) -> int | None:
    """Return 1, 0 or -1 if `cell` denotes one of them, else None."""
    if isinstance(cell, str):
        word = cell.strip().lower().replace("−", "-").replace("–", "-")
        cell = _LABEL_WORDS[word] if word in _LABEL_WORDS else parse_number(word)
    return next((label for label in (1, 0, -1) if cell == label), None)


def to_label_table(rows: Iterable[Iterable[Any]]) -> LabelTable:
    """Convert `rows` to a table. Each row is a sequence of labels, or text such as "0110" or "+--+"."""

    def format_location(row: int, column: int) -> str:
        return f"row {row + 1}, column {column + 1}"

    if hasattr(rows, "__array__") and (array := np.asarray(rows)).ndim == 2 and array.dtype.kind in "biuf":
        check_size(*array.shape)
        codes = np.where((array == 1) | (array == 0) | (array == -1), array, np.int8(_NO_LABEL)).astype(np.int8)
        return _decode_labels(codes, lambda row, column: array[row, column].item(), format_location)
    if isinstance(rows, str) or not isinstance(rows, Iterable):
        raise SymvcError("a class is a collection of rows of labels; read a file with read_csv(path)")
    row_list = []
    for number, row in enumerate(np.asarray(rows) if hasattr(rows, "__array__") else rows, 1):
        if not isinstance(row, Iterable):
            raise SymvcError(f"row {number}: expected a sequence of labels, found {row!r}")
        row_list.append(row if isinstance(row, tuple | list | str) else list(row))
    return read_labels(row_list, format_location)


def read_labels(rows: Sequence[Sequence[Any]], format_location: LocationFormatter) -> LabelTable:
    if not rows:
        raise SymvcError("a class needs at least one hypothesis")
    width = len(rows[0])
    check_size(len(rows), width)
    for index, row in enumerate(rows):
        if len(row) != width:
            cause = f"{format_count(len(row), 'label')} where the first row has {width}"
            raise SymvcError(f"{format_location(index, min(len(row), width))}: {cause}")
    try:
        codes = np.fromiter(map(_LabelCodeCache().__getitem__, chain.from_iterable(rows)), np.int8, len(rows) * width)
    except TypeError:
        raise SymvcError("a label is a number or text, not a collection") from None
    return _decode_labels(codes.reshape(len(rows), width), lambda row, column: rows[row][column], format_location)


def check_size(hypothesis_count: int, point_count: int) -> None:
    if point_count > MAX_POINTS or hypothesis_count * point_count > MAX_LABELS:
        raise SymvcError(f"a table has at most {MAX_POINTS:,} points and {MAX_LABELS:,} labels in all")


def to_labellings(table: LabelTable) -> list[Labelling]:
    return list(map(tuple, np.where(table, 1, -1).tolist()))


def format_signs(labels: Iterable[int]) -> str:
    return "".join("+" if label > 0 else "-" for label in labels)


class _LabelCodeCache(dict[object, int]):
    def __missing__(self, cell: object) -> int:
        label = parse_label(cell)
        self[cell] = _NO_LABEL if label is None else label
        return self[cell]


def _decode_labels(
    codes: NDArray[np.int8], get_cell: Callable[[int, int], object], format_location: LocationFormatter
) -> LabelTable:
    def find_first(code: int) -> tuple[int, int] | None:
        mask = codes == code
        return divmod(int(mask.argmax()), codes.shape[1]) if mask.any() else None

    if invalid := find_first(_NO_LABEL):
        cause = "the cell is empty" if get_cell(*invalid) == "" else f"{get_cell(*invalid)!r:.40} is not a label"
        raise SymvcError(f"{format_location(*invalid)}: {cause}; labels are 0 and 1, or -1 and +1")
    if (zero := find_first(0)) and (minus := find_first(-1)):
        majority, third = sorted([zero, minus], key=lambda position: (-int((codes == codes[position]).sum()), position))
        raise SymvcError(
            f"{format_location(*third)}: {get_cell(*third)!r} is a third label, beside 1 and {codes[majority]};"
            " labels are 0 and 1, or -1 and +1"
        )
    table: LabelTable = codes == 1
    return table
