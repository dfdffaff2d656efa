"""The range of indices over which a sequence is given, and over which a hypothesis about its elements holds."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from symvc.kernel.linear_algebra.language import get_shape, make_size
from symvc.kernel.lowering import lower_term
from symvc.kernel.sorts import NUMERIC_SORTS
from symvc.kernel.terms import (
    BINDERS,
    INFINITY,
    ONE,
    TRUE,
    ZERO,
    Term,
    get_conjuncts,
    make_and,
    make_implies,
    make_number,
    make_term,
    substitute,
)
from symvc.syntax.conversion import UnsupportedNotationError

RANGE_BINDERS = ("sum", "product", "every", "matrix_sum")


class IndexRange(NamedTuple):
    lo: Term | None = None
    hi: Term | None = None


class Access(NamedTuple):
    """An index of the sequence `name`, or of an array whose entries have the range `extent`."""

    name: str
    argument: Term
    first: Term  # the index at the lower limits of the binders around it
    last: Term
    extent: IndexRange | None = None


def split_offset(index: Term) -> tuple[Term, int]:
    """Return `index` as a term and an integer that is added to it. The term of a number is zero."""
    index = lower_term(index)
    constant = index if index.op == "num" else index.args[-1] if index.op == "add" else ZERO
    if constant.op != "num" or constant.data.q != 1:
        return index, 0
    return index - constant, int(constant.data.p)


def shift_index(index: Term, offset: int) -> Term:
    return lower_term(index) + offset


def iter_accesses(
    term: Term, first: Mapping[Term, Term] = frozendict(), last: Mapping[Term, Term] = frozendict()
) -> Iterator[Access]:
    """`first` and `last` have the limits of the indices that are bound around `term`."""
    for name, index, extent in _list_indices(term):
        yield Access(name, index, substitute(index, first), substitute(index, last), extent)
    for position, argument in enumerate(term.args):
        if position == 1 and term.op in RANGE_BINDERS:
            variable, _, lo, hi = term.args
            limits = substitute(lo, first), variable if hi is INFINITY else substitute(hi, last)
            yield from iter_accesses(argument, {**first, variable: limits[0]}, {**last, variable: limits[1]})
        elif argument.args:
            yield from iter_accesses(argument, first, last)


def _list_indices(term: Term) -> list[tuple[str, Term, IndexRange | None]]:
    match term.op:
        case "apply" | "matrix_apply" if term.args[1].sort in NUMERIC_SORTS:
            return [(term.args[0].name, term.args[1], None)]
        case "component" | "eigenvalue":
            dimensions = get_shape(term.args[0])[:2]
            return [
                ("", index, IndexRange(ONE, make_size(size)))
                for index, size in zip(term.args[1:], dimensions, strict=False)
            ]
        case "basis":
            return [("", term.args[0], IndexRange(ONE, make_size(term.data)))]
        case "entry":
            return [(term.args[0].name, term.args[1], None)]
    return []


class IndexRanges:
    def __init__(self) -> None:
        self.domains: dict[str, IndexRange] = {}  # by sequence
        self.starts: dict[str, int] = {}  # the least number at which each sequence is accessed
        self.sum_limits: dict[str, IndexRange] = {}  # of the sums in the claim, by the name of their index

    def record_length(self, name: str, length: Term) -> None:
        self.domains[name] = IndexRange(ONE, length)

    def record_starts(self, formulas: Iterable[Term]) -> None:
        for access in (access for formula in formulas for access in iter_accesses(formula)):
            base, offset = split_offset(access.first)
            if base is ZERO and access.name:
                self.starts[access.name] = min(offset, self.starts.get(access.name, offset))

    def record_sum(self, index_name: str, lo: Term, hi: Term) -> None:
        self.sum_limits.setdefault(index_name, IndexRange(lo, hi))

    def _iter_ranges(self, index: Term, formula: Term, excluded: str = "") -> Iterator[IndexRange]:
        """Yield the range to which each access in `formula` limits `index`."""
        for access in iter_accesses(formula):
            base, offset = split_offset(access.argument)
            domain = access.extent or self.domains.get(access.name)
            if base is index and domain is not None and (access.extent or access.name != excluded):
                yield IndexRange(*(None if limit is None else shift_index(limit, -offset) for limit in domain))

    def find_sum_limits(self, index: Term, summand: Term) -> tuple[Term, Term]:
        """Return the limits of a sum that is written without them."""
        candidates = (*self._iter_ranges(index, summand), self.sum_limits.get(index.name, IndexRange()))
        for lo, hi in candidates:
            if lo is not None and hi is not None:
                return lo, hi
        raise UnsupportedNotationError("a sum whose range is not given")

    def quantify(self, index: Term, formula: Term, defined: str = "") -> Term:
        """Quantify `formula` over `index`. If it is the recurrence of the sequence `defined`, record its domain."""
        guard, body = formula.args if formula.op == "implies" else (TRUE, formula)
        conditions = [part for part in get_conjuncts(guard) if part is not make_term("integer", index)]
        stated = {condition: limits for condition in conditions if (limits := _match_limit(index, condition))}
        implied = list(self._iter_ranges(index, formula, defined))
        offsets = _list_offsets(index, formula)
        lows = [lo for lo, _ in stated.values() if lo is not None]
        lows = lows or [lo for lo, _ in implied if lo is not None] + self._find_first_indices(offsets, defined)
        highs = [hi for _, hi in (*stated.values(), *implied) if hi is not None]
        lo, *other_lows = _keep_tightest(lows, 1) or [self._guess_first_index(offsets)]
        hi, *other_highs = _keep_tightest(highs, -1) or [INFINITY]
        if own := offsets.get(defined):
            last = None if hi is INFINITY else shift_index(hi, max(own))
            self.domains[defined] = IndexRange(shift_index(lo, min(own)), last)
        bounds = (*(low <= index for low in other_lows), *(index <= high for high in other_highs))
        guard = make_and(*bounds, *(condition for condition in conditions if condition not in stated))
        return make_term("every", index, make_implies(guard, body), lo, hi)

    def _find_first_indices(self, offsets: Mapping[str, list[int]], defined: str) -> list[Term]:
        """Return the index at which the recurrence of `defined` uses its initial element, if one is mentioned."""
        own = offsets.get(defined, [])
        if len(set(own)) < 2 or defined not in self.starts:
            return []
        return [make_number(min(self.starts[defined] - min(own), 1))]

    def _guess_first_index(self, offsets: Mapping[str, list[int]]) -> Term:
        """Return 1, or 0 if the text mentions the element of a sequence at which that would start."""
        starts = (self.starts[name] for name, values in offsets.items() if name in self.starts and min(values) == 0)
        return make_number(min((1, *starts)))

    def list_claim_conditions(self, claim: Term) -> list[Term]:
        """Return the conditions under which each index in `claim` is in the range of its sequence."""
        gaps: dict[tuple[Term, Term], int] = {}  # the largest c of each condition low + c <= high
        for access in iter_accesses(claim):
            domain = access.extent or self.domains.get(access.name)
            if domain is None or "apply" in access.argument.ops:
                continue
            for low, high, index in ((domain.lo, access.first, access.first), (access.last, domain.hi, access.last)):
                if low is not None and high is not None and index.free <= claim.free:
                    (low_base, low_offset), (high_base, high_offset) = split_offset(low), split_offset(high)
                    gap = low_offset - high_offset
                    gaps[low_base, high_base] = max(gap, gaps.get((low_base, high_base), gap))
        return [
            ZERO + gap <= high if low is ZERO else low <= high - gap
            for (low, high), gap in gaps.items()
            if low is not high
        ]


def _list_offsets(index: Term, formula: Term) -> dict[str, list[int]]:
    """Return the numbers that `formula` adds to `index`, by the sequence that it accesses."""
    offsets: dict[str, list[int]] = {}
    for access in iter_accesses(formula):
        base, offset = split_offset(access.argument)
        if base is index and access.name:
            offsets.setdefault(access.name, []).append(offset)
    return offsets


def _match_limit(index: Term, condition: Term) -> IndexRange | None:
    if (
        condition.op not in ("le", "ge", "lt", "gt")
        or not BINDERS.isdisjoint(condition.ops)
        or "apply" in condition.ops
    ):
        return None
    low, high = condition.args if condition.op in ("le", "lt") else condition.args[::-1]
    gap = int(condition.op in ("lt", "gt"))
    if not condition.ops <= {condition.op, "var", "num", "add", "neg", "dimension"}:
        return None
    if high is index and index not in low.free:
        return IndexRange(lo=shift_index(low, gap))
    return IndexRange(hi=shift_index(high, -gap)) if low is index and index not in high.free else None


def _keep_tightest(limits: Sequence[Term], direction: int) -> list[Term]:
    """Of the limits that differ by a number, keep the largest if `direction` is 1, and the least if it is -1."""
    offsets: dict[Term, int] = {}
    for base, offset in map(split_offset, limits):
        offsets[base] = direction * max(direction * offset, direction * offsets.get(base, offset))
    return [base + offset for base, offset in offsets.items()]
