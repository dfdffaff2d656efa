"""Start worker processes, and terminate them with their parent."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.context import BaseContext

lazy from loky.backend import get_context

from symvc.errors import SymvcError

MAX_JOBS, MAX_AUTOMATIC_JOBS = 256, 4


def count_default_jobs() -> int:
    """One job for each core on Linux, where workers can be forked and so start quickly."""
    if sys.platform != "linux":
        return 1
    return min(os.process_cpu_count() or 1, MAX_AUTOMATIC_JOBS)


@contextmanager
def open_pool(jobs: int) -> Iterator[Executor | None]:
    """Yield a pool of `jobs` processes, or None if `jobs` is 1. No worker outlives the block or this process."""
    if not 1 <= jobs <= MAX_JOBS:
        raise SymvcError(f"jobs must be from 1 to {MAX_JOBS}, not {jobs}")
    if jobs == 1:
        yield None
        return
    stop_reader, stop_writer = multiprocessing.Pipe(duplex=False)
    pool = _LazyPool(jobs, stop_reader, stop_writer)
    with stop_reader, stop_writer:
        try:
            yield pool
        except BaseException:
            stop_writer.send(None)
            raise
        finally:
            pool.shutdown(cancel_futures=True)


class _LazyPool(Executor):
    """Selects the start method at the first `submit`, because it depends on the threads that exist at that time."""

    def __init__(self, jobs: int, stop_reader: Connection, stop_writer: Connection) -> None:
        self._jobs = jobs
        self._stop_pipe = (stop_reader, stop_writer)
        self._pool: ProcessPoolExecutor | None = None

    def submit[**Parameters, Result](
        self, function: Callable[Parameters, Result], /, *args: Parameters.args, **kwargs: Parameters.kwargs
    ) -> Future[Result]:
        if self._pool is None:
            self._pool = ProcessPoolExecutor(self._jobs, _select_context(), _initialize_worker, self._stop_pipe)
        return self._pool.submit(function, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        if self._pool is not None:
            self._pool.shutdown(wait, cancel_futures=cancel_futures)


def _select_context() -> BaseContext:
    """A forked worker has every module imported already, but can deadlock on a lock that another thread held.

    Otherwise loky starts new interpreters. Unlike `spawn` and `forkserver`, it does not run `__main__` again, so the
    caller's script needs no guard.
    """
    if sys.platform != "linux":
        return multiprocessing.get_context("spawn")
    if _is_single_threaded():
        return multiprocessing.get_context("fork")
    context: BaseContext = get_context("loky")
    return context


def _is_single_threaded() -> bool:
    """Also counts native threads, such as those of OpenBLAS, which `threading` does not list."""
    try:
        return len(os.listdir("/proc/self/task")) == 1
    except OSError:
        return False


def _initialize_worker(stop_reader: Connection, stop_writer: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    if sys.platform != "win32":
        os.setpgid(0, 0)
    stop_writer.close()  # the parent then holds the only write end, so its death is an EOF on stop_reader
    threading.Thread(target=_exit_on_stop, args=(stop_reader,), daemon=True).start()


def _exit_on_stop(stop_reader: Connection) -> None:
    wait([stop_reader])
    with suppress(AttributeError):  # Windows has no process groups
        os.killpg(0, signal.SIGKILL)  # this worker and its solver
    os._exit(1)
