"""Sauer's split: the step of the induction that bounds a class by two classes on one point fewer."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from symvc.classes.bits import LabelTable, find_first_occurrences, make_row_keys
from symvc.classes.effort import Bounds
from symvc.classes.finite import FiniteClass, PointName
from symvc.errors import SymvcError
from symvc.printing.exhibits import PlainText, Table
from symvc.printing.formatting import align_columns

MAX_ROWS_SHOWN, MAX_POINTS_SHOWN = 64, 32


class SplitFact(NamedTuple):
    description: str
    holds: bool | None  # None if the VC dimensions are not known exactly and their bounds overlap


class Split:
    """The two classes that result from removing `point`, by default the last.

    `first` (H1) has every remaining pattern, and `second` (H2) has those that occur with both labels at `point`.
    """

    def __init__(self, whole: FiniteClass, point: PointName | None = None) -> None:
        if not whole.points:
            raise SymvcError("a class on no points cannot be split")
        (column,) = whole.columns([len(whole.points) - 1 if point is None else point])
        self.whole, self.point = whole, whole.points[column]
        self._patterns = np.delete(whole.table, column, axis=1)
        self._is_first = np.zeros(len(whole), bool)
        self._is_first[find_first_occurrences(self._patterns)] = True
        # H2 is computed from its definition, not as the complement of H1, so that the size check can fail.
        positive = whole.table[:, column]
        both = set(make_row_keys(self._patterns[positive])) & set(make_row_keys(self._patterns[~positive]))
        self._is_second = np.array([key in both for key in make_row_keys(self._patterns)], bool) & ~self._is_first
        self.first, self.second = self._make_subclass(self._is_first), self._make_subclass(self._is_second)

    def facts(self) -> list[SplitFact]:
        """Compute the three facts that the induction needs."""
        whole, first, second = self._get_classes()
        d, d1, d2 = (part.vc_dimension_bounds() for part in self._get_classes())
        decremented = Bounds(d.lower - 1, d.upper - 1)
        sizes_add_up = len(whole) == len(first) + len(second)
        return [
            SplitFact(f"|H| = |H1| + |H2|: {len(whole)} = {len(first)} + {len(second)}", sizes_add_up),
            SplitFact(f"VCdim(H1) ≤ VCdim(H): {d1} ≤ {d}", _is_at_most(d1, d)),
            SplitFact(f"VCdim(H2) ≤ VCdim(H) - 1: {d2} ≤ {decremented}", _is_at_most(d2, decremented)),
        ]

    def table(self, caption: str = "", name: str = "") -> Table:
        """Return a table exhibit. A pattern is under H1 in the first row that has it, and under H2 in the second."""
        header = ["", *(_typeset_name(point) for part in self._get_classes() for point in part.points)]
        rows = [
            [_typeset_name(self.whole.name(row)), *(label for part in parts for label in part)]
            for row, parts in enumerate(self._iter_rows())
        ]
        headings = zip(("$H$", "$H_1$", "$H_2$"), (len(part.points) for part in self._get_classes()), strict=True)
        groups = [("", 1), *((heading, span) for heading, span in headings if span)]
        return Table(header, rows, caption, name, "l" + "c" * (len(header) - 1), groups)

    def as_dict(self) -> dict[str, Any]:
        parts = {}
        for name, part in (("H1", self.first), ("H2", self.second)):
            rows = ["".join(_format_digits(row)) for row in part.table]
            parts[name] = {"rows": rows, "vc_dimension": part.vc_dimension_bounds().exact}
        return {"point": self.point, **parts, "facts": [fact._asdict() for fact in self.facts()]}

    def __repr__(self) -> str:
        lines = [f"Sauer's split at {self.point}:"]
        if 0 < len(self.whole) <= MAX_ROWS_SHOWN and len(self.whole.points) <= MAX_POINTS_SHOWN:
            rows = (["", self.whole.name(row), *map("".join, parts)] for row, parts in enumerate(self._iter_rows()))
            lines += align_columns([["", "", "H", "H1", "H2"], *rows], "lllll")
        verdicts = {True: "holds", False: "FAILS", None: "not decided"}
        return "\n".join(lines + align_columns((["", verdicts[holds], fact] for fact, holds in self.facts()), "lll"))

    def _get_classes(self) -> tuple[FiniteClass, FiniteClass, FiniteClass]:
        return self.whole, self.first, self.second

    def _make_subclass(self, rows: LabelTable) -> FiniteClass:
        points, effort = (point for point in self.whole.points if point != self.point), self.whole.effort
        names = map(self.whole.name, np.flatnonzero(rows).tolist())
        return FiniteClass(self._patterns[rows], points, names, effort=effort.factor, progress=effort.progress)

    def _iter_rows(self) -> Iterator[list[list[str]]]:
        for row, labels in enumerate(self.whole.table):
            pattern, blank = _format_digits(self._patterns[row]), [""] * (len(labels) - 1)
            first, second = (pattern if mask[row] else blank for mask in (self._is_first, self._is_second))
            yield [_format_digits(labels), first, second]


def _is_at_most(left: Bounds, right: Bounds) -> bool | None:
    if left.upper <= right.lower:
        return True
    return False if left.lower > right.upper else None


def _format_digits(labels: LabelTable) -> list[str]:
    return ["01"[label] for label in labels.tolist()]


def _typeset_name(name: str) -> str | PlainText:
    """Typeset a name such as x3 with a subscript, and any other name as plain text."""
    match = re.fullmatch(r"([a-zA-Z])_?([0-9]+)", name)
    return f"${match[1]}_{{{match[2]}}}$" if match else PlainText(name)
