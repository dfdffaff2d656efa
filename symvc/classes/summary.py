"""The computed quantities of a class on a point set, with the theoretical bounds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

from symvc.classes.bounds import exponential_bound, massart_bound, sauer_bound
from symvc.classes.effort import Bounds
from symvc.classes.formatting import format_count, round_down, round_up
from symvc.classes.labels import Labelling, format_signs
from symvc.classes.rademacher import RademacherBounds
from symvc.printing.exhibits import Table
from symvc.printing.formatting import align_columns

MAX_ROWS_SHOWN = 32
ROUNDING_THRESHOLD = 10**12  # a bound of at least this size is rounded outwards


@dataclass(frozen=True, repr=False)
class Summary:
    points: tuple[str, ...]
    shattered: tuple[str, ...]  # the largest such set that was found
    witnesses: Mapping[Labelling, str]  # a hypothesis for each labelling of those points, if they were listed
    growth: Sequence[Bounds]  # for 0, 1, ..., all of the points
    rademacher: RademacherBounds
    repeats: int = 0  # rows that were left out, as equal to an earlier one
    title: str = ""

    @property
    def hypotheses(self) -> Bounds:
        return self.growth[-1]

    @cached_property
    def dimension(self) -> Bounds:
        return Bounds(len(self.shattered), max(m for m, bounds in enumerate(self.growth) if bounds.upper == 1 << m))

    @property
    def break_point(self) -> Bounds:
        return Bounds(self.dimension.lower + 1, self.dimension.upper + 1)

    @property
    def massart_bound(self) -> Decimal | None:
        return massart_bound(self.hypotheses.upper, len(self.points)) if self.points else None

    def sauer_bound(self, m: int) -> int:
        return sauer_bound(m, self.dimension.upper)

    def exponential_bound(self, m: int) -> Decimal | None:
        return exponential_bound(m, self.dimension.upper)

    def table(self, caption: str = "", name: str = "") -> Table:
        """Return a table exhibit of the growth function and its bounds."""
        d = self.dimension.upper
        header = ["$m$", r"$\Pi(m)$", "$2^m$", rf"$\kappa(m, {d})$", f"$(em/{d})^{{{d}}}$"]
        return Table(header, list(self._iter_growth_rows()), caption, name, align="rrrrr")

    def as_dict(self) -> dict[str, Any]:
        """Return data for JSON. A value that is not known exactly is None; its bounds are always present."""
        sizes, rademacher = range(len(self.growth)), self.rademacher
        return {
            "points": list(self.points),
            "hypotheses": self.hypotheses.exact,
            "repeated_rows": self.repeats,
            "vc_dimension": self.dimension.exact,
            "vc_dimension_bounds": [self.dimension.lower, self.dimension.upper],
            "break_point": self.break_point.exact,
            "shattered_set": list(self.shattered),
            "witnesses": {format_signs(labels): name for labels, name in self.witnesses.items()},
            "growth": [bounds.exact for bounds in self.growth],
            "growth_bounds": [[bounds.lower, bounds.upper] for bounds in self.growth],
            "sauer_bound": [self.sauer_bound(m) for m in sizes],
            "exponential_bound": [_format_optional(self.exponential_bound(m)) for m in sizes],
            "rademacher": _format_optional(rademacher.exact),
            "rademacher_bounds": [str(rademacher.lower), str(rademacher.upper)],
            "rademacher_estimate": rademacher.estimate and vars(rademacher.estimate),
            "massart_bound": _format_optional(self.massart_bound),
        }

    def __repr__(self) -> str:
        d = self.dimension.upper
        header = ["m", "Π(m)", "2^m", f"κ(m,{d})", f"(em/{d})^{d}"]
        repeats = f" ({format_count(self.repeats, 'repeated row')} left out)" if self.repeats else ""
        hypotheses = f"{_format_bounds(self.hypotheses)} hypothes{'i' if self.hypotheses.exact == 1 else 'e'}s"
        heading = f"{hypotheses} on {format_count(len(self.points), 'point')}{repeats}"
        blocks = [
            [f"{self.title}: {heading}" if self.title else heading],
            align_columns(self._iter_quantity_rows(), "ll"),
            self._format_shattered_set(),
            align_columns([header, *self._iter_growth_rows()], "rrrrr"),
        ]
        if self._has_ranges():
            blocks.append(["A range is proven to hold the exact value, which is out of reach at this effort."])
        return "\n\n".join("\n".join(block) for block in blocks if block)

    def _iter_quantity_rows(self) -> Iterator[list[str]]:
        yield ["VC dimension", str(self.dimension)]
        is_vacuous = self.dimension.lower == len(self.points)
        yield ["least break point", str(self.break_point) + (" (more points than there are)" if is_vacuous else "")]
        bounds = self.rademacher
        if bounds.exact is None:
            yield ["Rademacher complexity", f"{round_down(bounds.lower)} to {round_up(bounds.upper)}"]
        else:
            decimal = f" {'=' if round_up(bounds.exact) == bounds.exact else '≈'} {float(bounds.exact):g}"
            yield ["Rademacher complexity", str(bounds.exact) + (decimal if bounds.exact.denominator > 1 else "")]
        if bounds.estimate:
            yield ["  estimate", str(bounds.estimate)]
        if self.points:
            yield ["Massart's bound", str(self.massart_bound)]

    def _format_shattered_set(self) -> list[str]:
        if not self.shattered:
            return []
        rows = [["", format_signs(labels), name] for labels, name in self.witnesses.items()]
        if not 0 < len(rows) <= MAX_ROWS_SHOWN:
            return [f"{{{', '.join(self.shattered)}}} is shattered."]
        return [f"{{{', '.join(self.shattered)}}} is shattered:", *align_columns(rows, "lll")]

    def _iter_growth_rows(self) -> Iterator[list[str]]:
        """Yield the rows of the growth table; if it is long, only the first rows and the last."""
        for m, bounds in enumerate(self.growth):
            if m < MAX_ROWS_SHOWN or m == len(self.points):
                power, sauer = _round_upper_bound(1 << m), _round_upper_bound(self.sauer_bound(m))
                yield [str(m), _format_bounds(bounds), str(power), str(sauer), str(self.exponential_bound(m) or "")]
            elif m == MAX_ROWS_SHOWN:
                yield ["...", "", "", "", ""]

    def _has_ranges(self) -> bool:
        return self.rademacher.exact is None or any(bounds.exact is None for bounds in self.growth)


def _round_upper_bound(number: int) -> int | Decimal:
    return number if number < ROUNDING_THRESHOLD else round_up(number)


def _format_bounds(bounds: Bounds) -> str:
    if bounds.exact is not None:
        return str(bounds)
    lower = bounds.lower if bounds.lower < ROUNDING_THRESHOLD else round_down(bounds.lower)
    return f"{lower} to {_round_upper_bound(bounds.upper)}"


def _format_optional(number: object) -> str | None:
    return None if number is None else str(number)
