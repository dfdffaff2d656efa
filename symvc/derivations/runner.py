"""Run the tasks of a check in this process, in worker processes, or in any Executor."""

from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Executor, as_completed
from dataclasses import dataclass
from time import monotonic

from symvc.errors import SymvcError

type ProgressCallback = Callable[[int, int], None]  # called with the counts of completed and of known tasks

SERIAL_SECONDS = 0.5
_MAX_BATCH_COUNT = 128  # enough to balance the load, with little inter-process overhead


@dataclass
class TaskRunner:
    executor: Executor | None = None
    progress: ProgressCallback | None = None
    completed_count: int = 0
    task_count: int = 0
    serial_seconds: float = 0  # seconds to run in this process first, so that a short check starts no worker

    def map[Task, TaskResult](self, function: Callable[[Task], TaskResult], tasks: Sequence[Task]) -> list[TaskResult]:
        """Return `function` applied to each of `tasks`, in order. The function, tasks and results must be picklable."""
        self.task_count = max(self.task_count, self.completed_count + len(tasks))
        results: list[TaskResult] = []
        while len(results) < len(tasks) and (self.executor is None or self.serial_seconds > 0):
            start_time = monotonic()
            results.append(function(tasks[len(results)]))
            self.serial_seconds -= monotonic() - start_time
            self._advance_progress(1)
        if self.executor is None:
            return results
        tasks = tasks[len(results) :]
        batch_size = len(tasks) // _MAX_BATCH_COUNT + 1
        futures = []
        try:
            for start in range(0, len(tasks), batch_size):
                futures.append(self.executor.submit(_run_batch, function, tasks[start : start + batch_size]))
            for future in as_completed(futures):
                self._advance_progress(len(future.result()))
        except BrokenExecutor:
            message = "a worker process terminated unexpectedly, possibly out of memory; reduce --jobs"
            raise SymvcError(message) from None
        finally:
            for future in futures:
                future.cancel()
        return [*results, *(result for future in futures for result in future.result())]

    def _advance_progress(self, count: int) -> None:
        self.completed_count += count
        if self.progress:
            self.progress(self.completed_count, self.task_count)


def _run_batch[Input, Output](function: Callable[[Input], Output], tasks: Sequence[Input]) -> list[Output]:
    return [function(task) for task in tasks]
