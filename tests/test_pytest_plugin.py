"""Run pytest in a subprocess, as a user does, so that the entry point is tested too."""

import subprocess
import sys

import pytest

MODULE_SOURCE = """
from symvc import calc, computation, derivation

@derivation(given="x > 0")
def tangent():
    return calc("log(x)").le("x - 1").lt("x")

@derivation(given="x > 0")
def mistaken():
    return calc("log(x)").le("x - 1").le("x/2")

@computation(scope="for n up to 3")
def squares():
    return [(n, n * n >= n) for n in range(4)]
"""


def run_pytest(*arguments):
    command = [sys.executable, "-m", "pytest", "-v", "--disable-plugin-autoload", "-p", "symvc", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120).stdout


def test_each_result_is_collected_with_the_ordinary_tests(save):
    save("week1.py", MODULE_SOURCE)
    save("week2.py", MODULE_SOURCE + "1/0\n")
    save("grade.py", "raise SystemExit('never run')")
    save("costs.py", "def computation(size): ...")
    save("train.py", "from costs import computation\ncomputation(3)\nraise SystemExit('never run')")
    save("test_other.py", "def test_other(): pass")
    output = run_pytest("--continue-on-collection-errors")
    assert "1 failed, 3 passed, 1 error" in output
    assert "week1.py::mistaken FAILED" in output
    assert "week1.py:9: refuted: x - 1 <= x/2" in output
    assert "week2.py:14: ZeroDivisionError" in output and "Traceback" not in output


def test_one_result_can_be_selected_by_name(save):
    assert " 1 passed in " in run_pytest(save("week1.py", MODULE_SOURCE) + "::tangent")


@pytest.mark.parametrize(
    ("table", "value", "expected"),
    [
        ("tool.pytest", "30", " 1 passed in "),
        ("tool.pytest", "7.5", " 1 passed in "),
        ("tool.pytest", '"30"', " 1 passed in "),
        ("tool.pytest.ini_options", "30", " 1 passed in "),
        ("tool.pytest", "-1", "timeout must be a positive number of seconds, not -1"),
        ("tool.pytest", '"soon"', "symvc_timeout must be a positive number of seconds"),
        ("tool.pytest", "true", "symvc_timeout must be a positive number of seconds"),
    ],
)
def test_the_timeout_setting_is_a_toml_number_or_string(save, table, value, expected):
    save("pyproject.toml", f"[{table}]\nsymvc_timeout = {value}\n")
    assert expected in run_pytest(save("week1.py", MODULE_SOURCE) + "::tangent")
