"""Cheap lower bounds on the growth function, from an order of the points whose prefixes have many dichotomies."""

import numpy as np

from symvc.classes.bits import LabelTable, Subset

MAX_WORK = 4e7  # labels examined; the remaining points then follow in column order


def order_greedily(table: LabelTable, start: Subset = ()) -> list[int]:
    """Return a column order that begins with `start`.

    Each later point splits the most groups of rows that agree so far; the most even split breaks ties.
    """
    order: list[int] = []
    rows, sizes, work = table, np.array([len(table)]), 0  # the rows that still agree with another, group by group
    while len(rows) and len(order) < table.shape[1]:
        if (work := work + rows.size) > MAX_WORK:
            break
        if len(order) < len(start):
            point = start[len(order)]
        else:
            positives = np.add.reduceat(rows, sizes.cumsum() - sizes, dtype=np.int32)
            smaller = np.minimum(positives, sizes[:, None].astype(np.int32) - positives)
            point = int((np.count_nonzero(smaller, axis=0) * len(table) + smaller.sum(axis=0)).argmax())
        order.append(point)
        groups = 2 * np.repeat(np.arange(len(sizes)), sizes) + rows[:, point]
        sizes, permutation = np.bincount(groups), np.argsort(groups, kind="stable")
        rows, sizes = rows[permutation[sizes[groups[permutation]] > 1]], sizes[sizes > 1]
    return list(dict.fromkeys([*order, *start, *range(table.shape[1])]))


def count_prefix_dichotomies(table: LabelTable) -> list[int]:
    """Return the number of dichotomies on the first 0, 1, 2, ... columns of `table`, whose rows are distinct."""
    if len(table) <= 1:
        return [len(table)] * (table.shape[1] + 1)
    packed = np.packbits(np.ascontiguousarray(table), axis=1)
    ordered = table[np.argsort(packed.view(f"V{packed.shape[1]}").ravel())]
    first_differences = (ordered[1:] != ordered[:-1]).argmax(axis=1)  # the column at which neighbours first differ
    return [1, *(1 + np.bincount(first_differences, minlength=table.shape[1]).cumsum()).tolist()]
