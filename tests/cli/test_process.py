"""Behaviour that needs a real process to test: imports, signals, pipes, terminal and memory."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc, and uses signals and a pseudo-terminal")

SYMVC = [sys.executable, "-m", "symvc"]
LONG_RUNNING_SOURCE = """
from symvc import derivation

for power in range(3, 400):
    derivation(given="a*b*c != 0", integers="a b c")(lambda: f"a**{power} + b**{power} != c**{power}")
"""


def run_subprocess(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run([*SYMVC, *arguments], text=True, timeout=120, **options)


def get_descendants(pid):
    children = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            children += map(int, listing.read_text().split())
    return [descendant for child in children for descendant in (child, *get_descendants(child))]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (outcome := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return outcome


def test_a_text_claim_imports_no_heavy_library():
    result = run_subprocess(
        "prove", "log(x) <= x - 1", "--given", "x > 0", env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
    )
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert result.returncode == 0 and "flint" in imported
    assert not imported & {"sympy", "numpy", "rich", "z3", "multiprocessing"}


@pytest.mark.parametrize(("jobs", "signal_number"), [(1, signal.SIGINT), (2, signal.SIGINT), (2, signal.SIGKILL)])
def test_an_interrupted_check_leaves_no_process(save, jobs, signal_number):
    command = [*SYMVC, "check", save("endless.py", LONG_RUNNING_SOURCE), "--jobs", str(jobs)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            process_ids = wait_until(
                lambda: len(descendant_ids := get_descendants(process.pid)) >= 2 * jobs - 1 and descendant_ids
            )
            process.send_signal(signal_number)
            assert process.wait(60) == (130 if signal_number == signal.SIGINT else -signal_number)
        finally:
            process.kill()
        assert process.stderr.read() == ""
    wait_until(lambda: not any(map(is_running, process_ids)))


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL])
def test_workers_of_a_threaded_process_terminate_with_it(save, signal_number):
    source = (
        LONG_RUNNING_SOURCE + "import threading\nthreading.Thread(target=threading.Event().wait, daemon=True).start()\n"
    )
    command = [*SYMVC, "check", save("endless.py", source), "--jobs", "2"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(
                lambda: sum(bool(get_descendants(pid)) for pid in get_descendants(process.pid)) >= 2
            )  # both run Z3
            process_ids = get_descendants(process.pid)
            process.send_signal(signal_number)
            assert process.wait(60) == (130 if signal_number == signal.SIGINT else -signal_number)
        finally:
            process.kill()
    wait_until(lambda: not any(map(is_running, process_ids)))


def test_broken_pipe_prints_no_error():
    reader, writer = os.pipe()
    os.close(reader)
    result = run_subprocess("prove", "1 < 2", stdout=writer)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, "")


def test_a_full_disk_is_an_error_and_not_a_verdict():
    with open("/dev/full", "w") as full:
        result = run_subprocess("prove", "1 < 2", stdout=full)
    assert (result.returncode, result.stderr) == (2, "error: output: No space left on device\n")


def run_in_terminal(*arguments, interrupt_after=b"", **variables):
    master_fd, slave_fd = os.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
    output = b""
    with subprocess.Popen([*SYMVC, *arguments], stdout=slave_fd, stderr=slave_fd, env=environment) as process:
        os.close(slave_fd)
        with suppress(OSError):  # a pseudo-terminal signals end of file with EIO
            while chunk := os.read(master_fd, 4096):
                output += chunk
                if interrupt_after and interrupt_after in output:
                    process.send_signal(signal.SIGINT)
                    interrupt_after = b""
    os.close(master_fd)
    return output


def test_colour_and_unicode_only_where_the_terminal_has_them():
    assert b"\x1b[32m" in run_in_terminal("prove", "δ**2 ≥ 0")
    plain = run_in_terminal("prove", "λ**2 ≥ 0", TERM="dumb", PYTHONIOENCODING="ascii")
    assert plain.startswith(b"proved: lambda**2 >= 0\r\n")


def test_a_long_check_shows_its_progress(save):
    assert b"/397" in run_in_terminal(
        "check", save("endless.py", LONG_RUNNING_SOURCE), "--timeout", "0.1", interrupt_after=b"/397"
    )


@pytest.mark.parametrize("claim", ["9**9**9**9 > 0", "factorial(10**12) > 1", "x**100000 >= 0"])
def test_huge_values_get_an_answer_within_2_gb(claim):
    import resource

    result = run_subprocess(
        "prove", claim, "--timeout", "2", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**31,) * 2)
    )
    assert result.returncode in (0, 3) and result.stderr == ""


TWO_DERIVATIONS_SOURCE = """
import numpy
from symvc import derivation, prove
from symvc.classes import HalfSpaces

prove("x**2 + y**2 + z**2 >= x*y + y*z + z*x")
HalfSpaces(30).decide(numpy.eye(30, dtype=int).tolist(), "+-" * 15)
for power in (2, 4):
    derivation(lambda: f"x**{power} >= 0")
"""


def run_python(program, *arguments):
    command = [sys.executable, "-W", "error", program, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("blas_thread_count", ["1", "2"])
def test_workers_start_without_a_warning_after_z3_numpy_and_highs_ran(save, blas_thread_count):
    environment = {**os.environ, "PYTHONWARNINGS": "error", "OPENBLAS_NUM_THREADS": blas_thread_count}
    result = run_subprocess(
        "check", save("a.py", TWO_DERIVATIONS_SOURCE), save("notes.md", "$$1 + 1 = 2$$"), "--jobs", "2", env=environment
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.endswith("3 steps: 3 proved\n")


def test_the_command_keeps_one_thread_so_that_workers_can_be_forked(save):
    source = TWO_DERIVATIONS_SOURCE + "import os\nprint('threads:', len(os.listdir('/proc/self/task')))\n"
    environment = {name: value for name, value in os.environ.items() if name != "OPENBLAS_NUM_THREADS"}
    assert run_subprocess("check", save("a.py", source), env=environment).stderr == "threads: 1\n"


def test_a_threaded_script_needs_no_main_guard(save):
    script = """
        import threading, symvc
        threading.Thread(target=threading.Event().wait, daemon=True).start()
        print("started", flush=True)
        print(symvc.check("notes.md", jobs=2))
        """
    save("notes.md", "$$1 + 1 = 2$$")
    result = run_python(save("script.py", script))
    assert (result.stdout.count("started"), result.stderr) == (1, "")
    assert result.stdout.endswith("1 step: 1 proved\n")


@pytest.mark.parametrize(
    "trigger",
    [
        "reference = weakref.ref(Target(), interrupt)",
        "Target.__del__ = interrupt; Target()",
        "target = Target(); references = [weakref.ref(target, interrupt), weakref.ref(target, repr)]; del target",
    ],
)
def test_an_interrupt_inside_a_callback_stops_the_command(save, trigger):
    source = f"""
        import signal, weakref
        class Target: ...
        def interrupt(_):
            signal.raise_signal(signal.SIGINT)
        {trigger}
        print("not interrupted")
        """
    result = run_subprocess("check", save("a.py", source))
    assert (result.returncode, result.stdout, result.stderr) == (130, "", "")
