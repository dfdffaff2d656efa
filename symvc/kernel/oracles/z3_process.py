"""Z3 in child processes, which are killed at their deadlines: Z3's own timeout cannot be relied on.

No thread is started, so a process that has used Z3 can still be forked safely.
"""

import atexit
import os
import select
import subprocess
import sys
import sysconfig
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO

from symvc.errors import SymvcError

MEMORY_MB = 350
QUERIES_PER_PROCESS = 2000  # Z3's memory use grows with each query
MAX_WAIT_SECONDS = 60  # for one poll; the deadline may be infinite
WINDOWS_POLL_SECONDS = 0.0005
GRACE_SECONDS = 0.02  # a reply that arrives this long after the deadline still saves a restart
# An integer query allocates large tables. With these settings, glibc reuses their memory instead of mapping it again.
ALLOCATOR_SETTINGS = {"MALLOC_TRIM_THRESHOLD_": str(64 << 20), "MALLOC_MMAP_THRESHOLD_": str(32 << 20)}
END_MARKER = b"symvc-end"


@cache
def _find_executable() -> str:
    """Return the executable that the z3-solver package installed, never one on PATH."""
    name = "z3.exe" if sys.platform == "win32" else "z3"
    default_path = Path(sysconfig.get_path("scripts"), name)
    if default_path.is_file():
        return str(default_path)
    from importlib.metadata import distributions  # slow to import

    for distribution in distributions(name="z3-solver"):
        # `pip install --target` moves the scripts directory into the target, and does not update RECORD.
        relative_paths = [f"bin/{name}", f"Scripts/{name}"]
        relative_paths += [str(file) for file in distribution.files or () if file.name == name]
        for relative_path in relative_paths:
            path = Path(str(distribution.locate_file(relative_path)))
            if path.is_file():
                return str(path)
    raise SymvcError(f"cannot find the executable {name}; reinstall it with: pip install --force-reinstall z3-solver")


def _wait_for_pipes(reader: IO[bytes], writer: IO[bytes] | None, timeout: float) -> None:
    """Return when `reader` has data, `writer` has capacity, or `timeout` seconds have passed; or earlier."""
    if sys.platform == "win32":  # has no poll for pipes
        time.sleep(WINDOWS_POLL_SECONDS)
    else:
        poller = select.poll()
        poller.register(reader, select.POLLIN)
        if writer is not None:
            poller.register(writer, select.POLLOUT)
        poller.poll(1000 * min(timeout, MAX_WAIT_SECONDS))


class _SolverProcess:
    def __init__(self) -> None:
        command = [_find_executable(), "-in", f"-memory:{MEMORY_MB}"]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, bufsize=0, env=ALLOCATOR_SETTINGS | os.environ
        )
        assert self.process.stdin and self.process.stdout
        self.writer, self.reader = self.process.stdin, self.process.stdout
        os.set_blocking(self.writer.fileno(), False)
        os.set_blocking(self.reader.fileno(), False)
        self.query_count = 0

    def run_script(self, script: str, deadline: float) -> str | None:
        request, reply = f'(push){script}(pop)(echo "{END_MARKER.decode()}")\n'.encode(), b""
        self.query_count += 1
        deadline = max(deadline, time.monotonic()) + GRACE_SECONDS
        with suppress(OSError):
            while (timeout := deadline - time.monotonic()) > 0:
                if request:
                    written_count = self.writer.write(request) or 0  # None if the pipe is full
                    request = request[written_count:]
                _wait_for_pipes(self.reader, self.writer if request else None, timeout)
                chunk = self.reader.read(65536)  # None if the pipe is empty
                if chunk == b"":
                    break
                reply += chunk or b""
                if reply.rstrip().endswith(END_MARKER):
                    return reply.rstrip().removesuffix(END_MARKER).decode()
        return None

    def close_pipes(self) -> None:
        self.writer.close()
        self.reader.close()

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        self.close_pipes()


class _SolverPool:
    """Solver processes, one for each thread with a query in progress."""

    def __init__(self) -> None:
        self.idle: list[_SolverProcess] = []
        self.alive: set[_SolverProcess] = set()

    def acquire_solver(self) -> _SolverProcess:
        with suppress(IndexError):
            while (solver := self.idle.pop()).process.poll() is not None:
                self.stop_solver(solver)
            return solver
        self.alive.add(solver := _SolverProcess())
        return solver

    def stop_solver(self, solver: _SolverProcess) -> None:
        self.alive.discard(solver)
        solver.stop()


_pool = _SolverPool()


def run_script(script: str, deadline: float) -> str | None:
    """Return Z3's reply to the SMT-LIB `script`, or None if `deadline` passed or the process terminated."""
    pool, reply = _pool, None
    solver = pool.acquire_solver()
    try:
        reply = solver.run_script(script, deadline)
    finally:
        if reply is None or "memory" in reply or solver.query_count >= QUERIES_PER_PROCESS:
            pool.stop_solver(solver)
        else:
            pool.idle.append(solver)
    return reply


@atexit.register
def stop_all_solvers() -> None:
    _pool.idle.clear()
    for solver in tuple(_pool.alive):
        _pool.stop_solver(solver)


def _reset_pool_after_fork() -> None:
    """Detach the child of a fork from the solver processes, which belong to the parent."""
    global _pool
    for solver in _pool.alive:
        solver.close_pipes()
        solver.process.returncode = 0
    _pool = _SolverPool()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_reset_pool_after_fork)
