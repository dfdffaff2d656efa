"""Cache step results between checks, so that only changed steps are checked again."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from symvc.derivations.report import StepReport
from symvc.derivations.runner import TaskRunner
from symvc.derivations.step_task import StepCheckTask


@dataclass
class ResultCache:
    """Results keyed by task. A task contains all its inputs, so changing a premise invalidates the step."""

    results: dict[Hashable, Any] = field(default_factory=dict)
    used_keys: set[Hashable] = field(default_factory=set)  # in the current check
    miss_count: int = 0  # cache misses in the current check

    def start_check(self) -> None:
        """Evict the entries that the last check did not use, unless that check failed before any lookup."""
        if self.used_keys:
            self.results = {key: result for key, result in self.results.items() if key in self.used_keys}
        self.used_keys, self.miss_count = set(), 0


@dataclass
class CachingRunner(TaskRunner):
    cache: ResultCache = field(default_factory=ResultCache)

    def map[Task, TaskResult](self, function: Callable[[Task], TaskResult], tasks: Sequence[Task]) -> list[TaskResult]:
        cached = self.cache.results
        keys = [(function, _strip_location(task)) for task in tasks]
        uncached_tasks = {key: task for key, task in zip(keys, tasks, strict=True) if key not in cached}
        computed = dict(zip(uncached_tasks, super().map(function, list(uncached_tasks.values())), strict=True))
        # Errors are not cached: they contain a location, which may change before the next check.
        cached.update((key, result) for key, result in computed.items() if not isinstance(result, Exception))
        self.cache.used_keys.update(keys)
        self.cache.miss_count += len(uncached_tasks)
        results = (cached.get(key, computed.get(key)) for key in keys)
        return list(map(_restore_location, results, tasks, strict=True))


def _strip_location(task: object) -> Hashable:
    """Return `task` without its location, so that a moved step has the same cache key."""
    return task._replace(location=None) if isinstance(task, StepCheckTask) else task


def _restore_location(result: Any, task: object) -> Any:
    if isinstance(task, StepCheckTask) and task.location and isinstance(result, StepReport):
        return replace(result, file=task.location.file, line=task.location.line)
    return result
