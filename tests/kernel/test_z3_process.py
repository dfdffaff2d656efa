"""Z3's child processes: deadlines, unexpected termination, threads and forks."""

import math
import os
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from random import Random
from time import monotonic

import pytest

from symvc.errors import SymvcError
from symvc.kernel.arithmetic import SmtQuery
from symvc.kernel.budget import DeadlineExceeded, run_with_effort_limit, spend_effort, time_limit
from symvc.kernel.oracles import z3_process
from tests.kernel.oracle import parse_core_formula

HARD_SCRIPT = """(declare-const a Int)(declare-const b Int)(declare-const c Int)
(assert (= (+ (* a a a) (* b b b) (* c c c)) 114))(check-sat)"""


def query_value(number):
    script = f"(declare-const a Int)(assert (= a {number}))(check-sat)(get-value (a))"
    return z3_process.run_script(script, math.inf).split()


def assert_solver_responds(number):
    assert query_value(number) == ["sat", "((a", f"{number}))"]


def test_a_query_is_stopped_at_its_deadline():
    assert z3_process.run_script(HARD_SCRIPT, monotonic() + 0.1) is None
    assert_solver_responds(1)


def test_solver_killed_while_idle_is_replaced():
    assert_solver_responds(1)
    for solver in z3_process._pool.idle:
        solver.process.kill()
        solver.process.wait()
    assert_solver_responds(2)


def test_solver_killed_during_query_returns_none():
    assert_solver_responds(1)
    threading.Timer(0.05, z3_process._pool.idle[-1].process.kill).start()
    assert z3_process.run_script(HARD_SCRIPT, monotonic() + 30) is None
    assert_solver_responds(2)


def test_error_is_reported_and_does_not_affect_next_query():
    assert z3_process.run_script("(assert false)(assert nonsense)(check-sat)", math.inf).startswith("(error")
    assert_solver_responds(1)


def test_each_thread_gets_its_own_answers():
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(assert_solver_responds, range(30)))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_fork_has_its_own_solver():
    assert_solver_responds(1)
    if (child := os.fork()) == 0:
        status = 1
        try:
            status = int(
                query_value(2)[-1] != "2))" or z3_process.run_script(HARD_SCRIPT, monotonic() + 0.05) is not None
            )
        finally:
            z3_process.stop_all_solvers()
            os._exit(status)
    assert os.waitpid(child, 0)[1] == 0
    assert_solver_responds(3)


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_interrupt_terminates_child_process():
    program = f"""
import math, os, signal, threading
from symvc.kernel.oracles import z3_process
signal.signal(signal.SIGINT, signal.default_int_handler)
z3_process.run_script("", math.inf)
print(z3_process._pool.idle[0].process.pid, flush=True)
threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
z3_process.run_script({HARD_SCRIPT!r}, math.inf)
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60)
    assert "KeyboardInterrupt" in result.stderr
    with pytest.raises(ProcessLookupError):
        os.kill(int(result.stdout), 0)


def test_a_request_and_a_reply_may_exceed_the_pipe_capacity():
    line = "x" * 1000
    assert z3_process.run_script(f'(echo "{line}")' * 1000, math.inf).split() == [line] * 1000


def test_the_deadline_holds_while_the_request_is_being_written():
    assert z3_process.run_script(HARD_SCRIPT + " " * 1_000_000, monotonic() + 0.1) is None


def test_the_executable_is_found_after_pip_install_target(tmp_path, monkeypatch):
    metadata_directory = tmp_path / "z3_solver-5.5.dist-info"
    metadata_directory.mkdir()
    (metadata_directory / "METADATA").write_text("Name: z3-solver\nVersion: 5.5\n")
    (metadata_directory / "RECORD").write_text("../../bin/z3,,\n")
    monkeypatch.setattr(z3_process.sysconfig, "get_path", lambda name: str(tmp_path / "missing"))
    monkeypatch.setattr(sys, "path", [str(tmp_path), *(path for path in sys.path if "site-packages" not in path)])
    find_executable = z3_process._find_executable.__wrapped__
    with pytest.raises(SymvcError, match="cannot find the executable z3"):
        find_executable()
    executable = tmp_path / "bin" / ("z3.exe" if sys.platform == "win32" else "z3")
    executable.parent.mkdir()
    executable.touch()
    assert find_executable() == str(executable)


def test_inner_budget_cannot_exceed_outer_budget():
    assert run_with_effort_limit(10, lambda: [spend_effort(5)]) == [None]
    assert run_with_effort_limit(10, lambda: [spend_effort(50)]) is None
    assert run_with_effort_limit(10, lambda: [run_with_effort_limit(1000, lambda: spend_effort(50))]) is None
    with pytest.raises(DeadlineExceeded), time_limit(-1), time_limit(100):
        spend_effort(1)


def test_an_integer_query_does_not_depend_on_earlier_queries():
    texts = ["floor(x + y) > floor(x) + floor(y) + 1", "floor(2*x) < 2*floor(x)", "floor(x) + floor(-x) < -1"]
    queries = [SmtQuery([parse_core_formula(text)], integers=True) for text in texts]
    effort_counts = {query: set() for query in queries}
    for query in Random(0).choices(queries, k=18):
        before = z3_process.run_script("(get-info :rlimit)", monotonic() + 60)
        after = query.check_sat(4000, "(get-info :rlimit)")
        start, end = (int(re.findall(r":rlimit (\d+)", reply)[0]) for reply in (before, after))
        effort_counts[query].add(end - start)
    assert [len(counts) for counts in effort_counts.values()] == [1, 1, 1]
