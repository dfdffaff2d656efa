"""Measure the resource usage of a command from a cold start, including its child processes."""

import compileall
import os
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

import symvc

IMPORT_SYMPY = (sys.executable, "-c", "import sympy")
SYMVC = (sys.executable, "-m", "symvc")


class ResourceUsage(NamedTuple):
    wall: float
    cpu: float
    megabytes: float  # of the largest process


@cache
def compile_symvc():
    """Compile symvc to bytecode, as pip does on installation and has done for SymPy."""
    compileall.compile_dir(Path(symvc.__file__).parent, quiet=1)


def measure_command(*command, expected_status=0):
    compile_symvc()
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        _, wait_status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(wait_status)
    if process.returncode != expected_status:
        raise subprocess.CalledProcessError(process.returncode, command)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return ResourceUsage(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes)


def get_minimum_usage(costs):
    """Return the minimum of each measurement, since other load on the machine can only increase it."""
    return ResourceUsage(*map(min, zip(*costs, strict=True)))
