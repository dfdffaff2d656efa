"""Tables of labels as arrays of bits."""

import numpy as np
from numpy.typing import NDArray

type LabelTable = NDArray[np.bool_]  # one row per hypothesis, one column per point; True is the label +1
type Words = NDArray[np.uint64]
type Subset = tuple[int, ...]  # columns of a table

WORD_BITS = 64


def pack_rows(table: LabelTable) -> Words:
    """Pack each row into at least one word. Column j is bit j % 64 of word j // 64."""
    rows, columns = table.shape
    packed = np.zeros((rows, 8 * max(1, -(-columns // WORD_BITS))), np.uint8)
    packed[:, : -(-columns // 8)] = np.packbits(np.ascontiguousarray(table), axis=1, bitorder="little")
    return packed.view("<u8")


def find_first_occurrences(table: LabelTable) -> NDArray[np.intp]:
    """Return the index of the first occurrence of each distinct row, in order."""
    words = pack_rows(table)
    keys = words if words.shape[1] == 1 else words.view(f"V{8 * words.shape[1]}")
    indices: NDArray[np.intp] = np.unique(keys.ravel(), return_index=True)[1]
    return np.sort(indices)


def make_row_keys(table: LabelTable) -> list[bytes]:
    """Return a hashable key for each row. Equal rows have equal keys."""
    words = pack_rows(table)
    keys: list[bytes] = words.view(f"V{8 * words.shape[1]}").ravel().tolist()
    return keys


def deduplicate_rows(table: LabelTable) -> LabelTable:
    return table[find_first_occurrences(table)]


def count_set_bits(words: Words) -> int:
    return int(np.bitwise_count(words).sum(dtype=np.int64))
