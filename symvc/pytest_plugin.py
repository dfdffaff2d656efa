"""A pytest plugin that collects derivation files, with one test for each result.

pytest loads this module in every project that has symvc installed, so the prover is imported lazily.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from symvc.derivations.discovery import is_python
from symvc.derivations.imports import ImportResolver
from symvc.errors import SymvcError
lazy from symvc.derivations.checker import DerivationChecker
lazy from symvc.derivations.loading import ModuleLoader
lazy from symvc.derivations.model import Computation, Derivation, DerivationModule
lazy from symvc.derivations.report import Report
lazy from symvc.derivations.step_task import CheckOptions

# Session-wide instances, so that each lemma is loaded and checked only once.
_RESOLVER = pytest.StashKey[ImportResolver]()
_LOADER = pytest.StashKey["ModuleLoader"]()
_CHECKER = pytest.StashKey["DerivationChecker"]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("symvc_timeout", "seconds for each step of a derivation", type=float | str, default=10)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """Skip files named on the command line: pytest passes those to `pytest_pycollect_makemodule` itself."""
    return None if parent.session.isinitpath(file_path) else pytest_pycollect_makemodule(file_path, parent)


def pytest_pycollect_makemodule(module_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    is_pytest_module = any(map(module_path.match, (*parent.config.getini("python_files"), "conftest.py")))
    resolver = parent.config.stash.setdefault(_RESOLVER, ImportResolver())
    if is_python(module_path) and not is_pytest_module and resolver.defines_result(module_path):
        return DerivationFile.from_parent(parent, path=module_path)
    return None


def _read_timeout(config: pytest.Config) -> float:
    """Return the `symvc_timeout` setting, which is a number or a numeric string."""
    try:
        return float(config.getini("symvc_timeout"))
    except (pytest.UsageError, TypeError, ValueError) as error:
        raise SymvcError(f"symvc_timeout must be a positive number of seconds: {error}") from None


class DerivationFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            modules = self.config.stash.setdefault(_LOADER, ModuleLoader()).load_files([self.path])
        except SymvcError as error:
            raise self.CollectError(str(error)) from None
        for item in (item for module in modules if module.path.samefile(self.path) for item in module.items):
            if isinstance(item, Derivation | Computation):
                yield ResultTest.from_parent(self, name=item.name, result=item)


class ResultTest(pytest.Item):
    def __init__(self, *, result: Derivation | Computation, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.result = result

    def runtest(self) -> None:
        try:
            checker = self.config.stash.setdefault(
                _CHECKER, DerivationChecker(CheckOptions(_read_timeout(self.config)))
            )
            derivation_reports = checker.check_derivations([self.result] if isinstance(self.result, Derivation) else [])
        except SymvcError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        report = Report(tuple(derivation_reports), modules=(DerivationModule(self.path, "", "", (self.result,)),))
        if report.exit_code():
            pytest.fail(str(report), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.result.location.line - 1, self.name
