"""Tables and figures for the notes, as plain data. A derivation file places one with `symvc.include`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from symvc.errors import SymvcError
from symvc.kernel.terms import Term


class PlainText(str):
    """Text that comes from data, such as a column name. It is printed literally."""


# Other text is prose, as in a docstring: `$...$` holds maths, and every other character is printed as it stands.
type Cell = str | int | Fraction | Term


@dataclass(frozen=True)
class Table:
    header: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""
    name: str = ""  # prose refers to the table by this name, in backticks
    align: str = ""  # l, c or r for each column; by default numbers go right and the rest left
    groups: Sequence[tuple[str, int]] = ()  # headings above the header, each with the number of columns that it spans
    rules: Sequence[int] = ()  # the rows, counted from 0, that have a line above them

    def __post_init__(self) -> None:
        width = len(self.header)
        if not width or any(len(row) != width for row in self.rows):
            raise SymvcError("a table needs a header, and as many cells in each row as the header has")
        if self.align and (len(self.align) != width or set(self.align) - set("lcr")):
            raise SymvcError(f"a table's align needs one of l, c, r for each of its {width} columns")
        if self.groups and sum(span for _, span in self.groups) != width:
            raise SymvcError(f"a table's groups must span its {width} columns")


@dataclass(frozen=True)
class Figure:
    tikz: str  # one tikzpicture, which may hold pgfplots axes; it is scaled down if it is too big for the page
    caption: str = ""
    name: str = ""
    svg: Callable[[], str] | None = None  # draws the same picture for Markdown, which has no TikZ
