"""Resource limits. Effort is a deterministic count, equal on every machine; the wall-clock deadline is a fallback."""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic


class DeadlineExceeded(Exception):
    pass


class EffortExceeded(Exception):
    pass


class _Budget:
    __slots__ = ("deadline", "limit", "spent")

    def __init__(self) -> None:
        self.deadline = self.limit = math.inf
        self.spent = 0


class _ThreadState(threading.local):
    """Holds one object, because each access to a thread-local attribute is slow."""

    def __init__(self) -> None:
        self.budget = _Budget()


_thread = _ThreadState()


def spend_effort(effort: int) -> None:
    """Add `effort` to the count, and raise if a limit is exceeded. One unit is about a microsecond."""
    budget = _thread.budget
    budget.spent = spent = budget.spent + effort
    if spent > budget.limit:
        raise EffortExceeded
    if monotonic() > budget.deadline:
        raise DeadlineExceeded


def get_deadline() -> float:
    return _thread.budget.deadline


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    budget = _thread.budget
    outer_deadline = budget.deadline
    budget.deadline = min(outer_deadline, monotonic() + seconds)
    try:
        yield
    finally:
        budget.deadline = outer_deadline


def run_with_effort_limit[Result](effort: float, function: Callable[[], Result]) -> Result | None:
    """Return the result of `function`, or None if it spends more than `effort`."""
    budget = _thread.budget
    outer_limit = budget.limit
    budget.limit = min(outer_limit, budget.spent + effort)
    try:
        return function()
    except EffortExceeded:
        if budget.spent > outer_limit:
            raise
        return None
    finally:
        budget.limit = outer_limit


@contextmanager
def suspend_effort_count() -> Iterator[None]:
    """Exclude work that is cached across claims from the effort count, so that no verdict depends on another claim."""
    budget = _thread.budget
    spent, limit = budget.spent, budget.limit
    budget.limit = math.inf
    try:
        yield
    finally:
        budget.spent, budget.limit = spent, limit
