"""`symvc.check`: dispatch files, directories and derivations to their checkers, and build one report."""

import os
from collections.abc import Iterable
from concurrent.futures import Executor
from contextlib import nullcontext

from symvc.derivations.cache import CachingRunner, ResultCache
from symvc.derivations.checker import DerivationChecker
from symvc.derivations.discovery import find_files, is_python
from symvc.derivations.model import Derivation, DerivationModule
from symvc.derivations.pool import count_default_jobs, open_pool
from symvc.derivations.report import Report, StepReport
from symvc.derivations.runner import SERIAL_SECONDS, ProgressCallback, TaskRunner
from symvc.derivations.step_task import CheckOptions
from symvc.errors import SymvcError
from symvc.numeric import DEFAULT_DIGITS
from symvc.syntax.problem import parse_names, to_list
lazy from symvc.checking.notes import check_documents
lazy from symvc.derivations.loading import ModuleLoader

SUFFIXES = (".py", ".tex", ".ltx", ".md", ".markdown", ".qmd", ".rmd", ".ipynb")

CheckSource = str | os.PathLike[str] | Derivation


def check(
    *sources: CheckSource | Iterable[CheckSource],
    given: str | Iterable[str] = (),
    integers: str | Iterable[str] = (),
    timeout: float = 10,
    digits: int = DEFAULT_DIGITS,
    jobs: int | None = 1,
    executor: Executor | None = None,
    progress: ProgressCallback | None = None,
    cache: ResultCache | None = None,
    suffixes: tuple[str, ...] = SUFFIXES,
) -> Report:
    """Check every step of the files, directories and derivations in `sources`.

    `given` and `integers` apply to notes; a derivation states its own. `timeout` applies to each step. The steps run in
    `executor` if one is passed, otherwise in `jobs` processes; with `jobs=None`, a long check uses the available cores.
    `progress(done, total)` is called as steps finish. Steps whose results are in `cache` are not checked again.
    """
    hypotheses = tuple(map(str, to_list(given)))
    options = CheckOptions(timeout, digits, given=hypotheses, integers=tuple(parse_names(integers)))
    paths, derivations = _partition_sources(sources)
    files = find_files(paths, suffixes)
    modules: list[DerivationModule] = []
    if python_files := [file for file in files if is_python(file)]:
        modules = ModuleLoader().load_files(python_files)
    derivations += (derivation for module in modules for derivation in module.derivations)

    note_reports: tuple[StepReport, ...] = ()
    with nullcontext(executor) if executor else open_pool(count_default_jobs() if jobs is None else jobs) as pool:
        runner = CachingRunner(pool, progress, cache=cache) if cache else TaskRunner(pool, progress)
        runner.serial_seconds = SERIAL_SECONDS if jobs is None and not executor else 0
        checker = DerivationChecker(options, runner)
        reports = checker.check_derivations(list(dict.fromkeys(derivations)))
        if documents := [file for file in files if not is_python(file)]:
            note_reports = tuple(check_documents(documents, options, runner))
    return Report(tuple(reports), note_reports, tuple(modules), checker.results)


def _partition_sources(sources: Iterable[object]) -> tuple[list[str | os.PathLike[str]], list[Derivation]]:
    paths: list[str | os.PathLike[str]] = []
    derivations: list[Derivation] = []
    for group in sources:
        for source in group if isinstance(group, Iterable) and not isinstance(group, str) else [group]:
            if isinstance(source, Derivation):
                derivations.append(source)
            elif isinstance(source, str | os.PathLike):
                paths.append(source)
            else:
                raise SymvcError(f"check takes files, directories and derivations, not {type(source).__name__}")
    return paths, derivations
