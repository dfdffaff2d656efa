"""Work budgets for exponential problems, and the bounds and errors that result when a budget is exhausted."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from symvc.errors import SymvcError

# Work is counted in operations on 64-bit words, so that an answer never depends on the machine's load.
DEFAULT_WORK = 5e9

type Progress = Callable[[str, float], None]  # task description, completed fraction


class TooLarge(SymvcError):
    """An exact result exceeds the work budget or a size limit. The message gives the known bounds."""


@dataclass(frozen=True)
class Bounds:
    """An integer that is proven to lie from `lower` to `upper`."""

    lower: int
    upper: int

    @property
    def exact(self) -> int | None:
        return self.lower if self.lower == self.upper else None

    def require_exact(self, quantity: str) -> int:
        if self.exact is None:
            raise TooLarge(f"{quantity} is from {self}; a higher effort may narrow that")
        return self.exact

    def __str__(self) -> str:
        return f"{self.lower} to {self.upper}" if self.exact is None else str(self.exact)


@dataclass(frozen=True)
class WorkBudget:
    """`factor` multiplies the work that each quantity may take."""

    factor: float = 1
    progress: Progress | None = None

    def __post_init__(self) -> None:
        if not 0 < self.factor < math.inf:
            raise SymvcError(f"the effort is a positive number, not {self.factor}")

    @property
    def work(self) -> float:
        return self.factor * DEFAULT_WORK

    def report_progress(self, task: str, fraction: float) -> None:
        if self.progress:
            self.progress(task, min(fraction, 1.0))
