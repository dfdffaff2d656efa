"""The import graph has no cycle, and a claim given as text is proved without the slow imports."""

import pkgutil
import subprocess
import sys
from graphlib import TopologicalSorter

import grimp
import pytest

import symvc
from symvc.cli import COMMANDS, commands


def run_python(source):
    return subprocess.run([sys.executable, "-c", source], capture_output=True, text=True, check=True).stdout.split()


def test_no_module_is_part_of_an_import_cycle():
    graph = grimp.build_graph("symvc", cache_dir=None)  # counts lazy imports, and those in functions or for typing
    assert graph.direct_import_exists(importer="symvc", imported="symvc.checking.dispatch")
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    TopologicalSorter(imports).prepare()  # raises CycleError


@pytest.mark.parametrize("claim", ["exp(x) >= 1 + x", "x**2 >= x"])
def test_text_claim_is_decided_without_slow_imports(claim):
    modules = run_python(f"import sys; from symvc import prove; prove({claim!r}).explain(); print(*sys.modules)")
    assert "symvc.prover" in modules
    assert {"sympy", "mpmath", "numpy", "clarabel", "symvc.typesetting", "symvc.bounds"}.isdisjoint(modules)


def test_star_import_provides_the_names_that_dir_lists():
    names = run_python("from symvc import *; print(*sorted(name for name in dir() if name[0] != '_'))")
    assert names == dir(symvc) == sorted(symvc.__all__)


def test_every_command_module_is_registered():
    modules = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    assert [get_command().name for get_command in COMMANDS.values()] == list(COMMANDS) == modules


def test_a_command_exits_without_error_output():
    command = [sys.executable, "-m", "symvc", "prove", "exp(x) >= 1 + x"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert result.stdout.startswith("proved")
    assert result.stderr == ""
