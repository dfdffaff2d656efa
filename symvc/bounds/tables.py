"""`table`: bounds side by side, for a terminal, a spreadsheet or LaTeX."""

import csv
import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path

from symvc.bounds.bound import Bound, describe_invalid_bounds, parse_exact_values
from symvc.bounds.catalogue import resolve_bounds
from symvc.bounds.certified.enclosure import validate_digits
from symvc.bounds.display import format_markdown
from symvc.bounds.guarantee import (
    Guarantee,
    compute_guarantee,
    get_common_quantity,
    get_unknown_quantity,
    validate_parameter_names,
)
from symvc.bounds.query import DEFAULT_TIMEOUT
from symvc.errors import OutsideConditions, SymvcError
from symvc.files import add_marker, require_replaceable, write_atomically
from symvc.kernel.terms import Term, make_variable
from symvc.printing.exhibits import PlainText, Table
from symvc.printing.formatting import align_columns
from symvc.printing.latex import escape_latex, to_latex
from symvc.printing.text import to_text
from symvc.syntax.problem import to_list

MAX_ROWS = 10_000
TABLE_DIGITS = 4
TABLE_SUFFIXES = (".csv", ".tex", ".md", ".txt")
EMPTY_CELL, VACUOUS_CELL = "-", "vacuous"


def table(
    *specs: object,
    paired: bool = False,
    digits: int = TABLE_DIGITS,
    timeout: float = DEFAULT_TIMEOUT,
    **values: object,
) -> BoundTable:
    """Tabulate bounds.

    A value may be a list. There is a row for each combination or, if `paired`, for each index of the lists.
    """
    bounds, digits = resolve_bounds(specs), validate_digits(digits)
    validate_parameter_names(bounds, values)
    value_lists = {name: to_list(value) for name, value in values.items() if value is not None}
    rows = [dict(zip(value_lists, row, strict=True)) for row in _iter_rows(value_lists, paired)]
    unknown = get_common_quantity(get_unknown_quantity(bound, bound.bind_values(rows[0])) for bound in bounds)
    results = tuple(tuple(_try_compute_guarantee(bound, row, digits, timeout) for bound in bounds) for row in rows)
    return BoundTable(tuple(bounds), unknown, tuple(map(parse_exact_values, rows)), results)


def _iter_rows(value_lists: Mapping[str, list[object]], paired: bool) -> Iterator[tuple[object, ...]]:
    lengths = [len(values) for values in value_lists.values()]
    row_count = max(lengths, default=1) if paired else prod(lengths)
    if not all(lengths) or row_count > MAX_ROWS:
        raise SymvcError(f"a table has from 1 to {MAX_ROWS:,} rows")
    if not paired:
        return product(*value_lists.values())
    if set(lengths) - {1, row_count}:
        raise SymvcError("paired lists must have the same length")
    return zip(*(values * (row_count // len(values)) for values in value_lists.values()), strict=True)


def _try_compute_guarantee(bound: Bound, row: Mapping[str, object], digits: int, timeout: float) -> Guarantee | None:
    try:
        return compute_guarantee(bound, bound.bind_values(row), digits, timeout)
    except OutsideConditions:
        return None


@dataclass(frozen=True, repr=False)
class BoundTable:
    bounds: tuple[Bound, ...]
    unknown: Term
    settings: tuple[dict[str, Term], ...]
    results: tuple[tuple[Guarantee | None, ...], ...]  # None outside a bound's conditions

    @property
    def status(self) -> str:
        statuses = [result.status for row in self.results for result in row if result]
        return "unknown" if "unknown" in statuses else "proved"

    def _build_cells(self, mark_vacuous: bool = True) -> list[list[Term | str]]:
        """Return the header row, followed by the data rows."""
        rows: list[list[Term | str]] = [[*map(make_variable, self.settings[0]), *(item.name for item in self.bounds)]]
        for setting, results in zip(self.settings, self.results, strict=True):
            rows.append([*setting.values(), *(_make_cell(result, mark_vacuous) for result in results)])
        return rows

    def _format_legend(self) -> str:
        cells = {cell for row in self._build_cells()[1:] for cell in row if isinstance(cell, str)}
        descriptions = {VACUOUS_CELL: "vacuous: 1 or more", EMPTY_CELL: "-: outside the bound's conditions"}
        notes = [description for marker, description in descriptions.items() if marker in cells]
        warnings = describe_invalid_bounds(self.bounds, self.settings)
        return "; ".join([f"each bound's {self.unknown.name}", *notes, *warnings])

    def __repr__(self) -> str:
        header, *rows = ([_format_cell(cell) for cell in row] for row in self._build_cells())
        rule = ["-" * max(map(len, column)) for column in zip(header, *rows, strict=True)]
        return "\n".join([*align_columns([header, rule, *rows], "r" * len(header)), f"({self._format_legend()})"])

    def _repr_markdown_(self) -> str:
        cells = self._build_cells()
        header, *rows = ("| " + " | ".join(format_markdown([cell]) for cell in row) + " |" for row in cells)
        rule = "|" + "--:|" * len(cells[0])
        return "\n".join([header, rule, *rows, "", format_markdown([f"({self._format_legend()})"])])

    def csv(self) -> str:
        """Return CSV, with vacuous values as numbers. A header that a spreadsheet would evaluate is quoted."""
        header, *rows = ([_format_cell(cell) for cell in row] for row in self._build_cells(mark_vacuous=False))
        text = io.StringIO()
        header = [("'" if name.lstrip().startswith(tuple("=+-@")) else "") + name for name in header]
        rows = [["" if cell == EMPTY_CELL else cell for cell in row] for row in rows]
        csv.writer(text, lineterminator="\n").writerows([header, *rows])
        return text.getvalue()

    def latex(self) -> str:
        """Return one tabular, which needs the booktabs package."""
        cells = (
            [f"${to_latex(c, inline=True)}$" if isinstance(c, Term) else escape_latex(c) for c in row]
            for row in self._build_cells()
        )
        header, *rows = (" & ".join(row) + r" \\" for row in cells)
        lines = [rf"\begin{{tabular}}{{{'r' * len(self._build_cells()[0])}}}", r"\toprule", header, r"\midrule", *rows]
        return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])

    def exhibit(self, caption: str = "", name: str = "") -> Table:
        """Return a table to pass to `include` in a derivation file."""
        cells = self._build_cells()
        header, *rows = ([cell if isinstance(cell, Term) else PlainText(cell) for cell in row] for row in cells)
        return Table(header, rows, caption, name, "r" * len(header))

    def save(self, path: str | Path, *, force: bool = False) -> None:
        """With `force`, a .tex or .md file is replaced even if symvc did not write it."""
        path = Path(path)
        require_table_path(path, force)
        match path.suffix.lower():
            case ".csv":
                text = self.csv()
            case ".tex":
                text = add_marker(self.latex(), "latex")
            case ".md":
                text = add_marker(self._repr_markdown_(), "html")
            case _:
                text = f"{self!r}\n"
        write_atomically(path, text, force=force)


def require_table_path(path: Path, force: bool) -> None:
    if path.suffix.lower() not in TABLE_SUFFIXES:
        raise SymvcError(f"{path}: a table's file name ends in one of {', '.join(TABLE_SUFFIXES)}")
    require_replaceable(path, force=force)


def _make_cell(result: Guarantee | None, mark_vacuous: bool) -> Term | str:
    if result is None:
        return EMPTY_CELL
    if result.value_term is None:
        return result.status
    return VACUOUS_CELL if mark_vacuous and result.vacuous else result.value_term


def _format_cell(cell: Term | str) -> str:
    return to_text(cell) if isinstance(cell, Term) else cell
