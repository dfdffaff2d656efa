"""A progress bar that appears only on a terminal, and only after INITIAL_DELAY_SECONDS."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from time import monotonic

lazy import rich.progress
lazy from rich.console import Console
lazy from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

INITIAL_DELAY_SECONDS = 1.0
REDRAW_SECONDS = 0.1


@contextmanager
def progress_bar() -> Iterator[Callable[..., None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    next_redraw_time, bar = monotonic() + INITIAL_DELAY_SECONDS, None
    with ExitStack() as stack:

        def update_progress(completed_count: int, total: int, task: str = "checking") -> None:
            nonlocal next_redraw_time, bar
            if monotonic() >= next_redraw_time:
                bar = bar or stack.enter_context(_create_bar())
                if bar.tasks[0].description != task:
                    bar.reset(bar.task_ids[0], total=total, description=task)
                bar.update(bar.task_ids[0], completed=completed_count, total=total, refresh=True)
                next_redraw_time = monotonic() + REDRAW_SECONDS

        yield update_progress


def _create_bar() -> rich.progress.Progress:
    bar = Progress(
        "{task.description}",
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        console=Console(stderr=True),
        auto_refresh=False,  # forking is unsafe while a refresh thread runs
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task("")
    return bar
