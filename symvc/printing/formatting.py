"""Plurals and aligned columns for plain text."""

from collections.abc import Iterable, Sequence


def pluralize(noun: str, count: int) -> str:
    return noun if count == 1 else f"{noun}s"


def align_columns(rows: Iterable[Sequence[str]], alignments: str) -> list[str]:
    """Return `rows` as aligned lines. `alignments` has an l or an r for each column."""
    columns = []
    for column, alignment in zip(zip(*rows, strict=True), alignments, strict=True):
        width = max(map(len, column))
        columns.append([cell.ljust(width) if alignment == "l" else cell.rjust(width) for cell in column])
    return ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]
