"""The export settings, read from `notes.toml`."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from glob import escape
from pathlib import Path
from typing import Any

from symvc.errors import SymvcError
from symvc.printing.symbols import Notation

SETTINGS_FILE_NAME = "notes.toml"
MIN_WIDTH, MAX_WIDTH = 15, 200
QUOTING_ADVICE = "in single quotes, where a backslash stands for itself"


@dataclass(frozen=True)
class ExportSettings:
    title: str = ""
    author: str = ""
    date: str = ""
    preface: str = ""  # prose before the first section
    order: Sequence[str] = ()  # file names; those left out follow
    symbols: Mapping[str, str] = field(default_factory=dict)
    log: str = "log"
    macros: str = ""
    width: float | None = None  # of a fragment's or a Markdown page's lines, in ems
    marks: bool = True  # mark each proved step
    expand: bool = False  # show the intermediate steps that the prover found
    reveal: bool = False  # on slides, show steps one by one

    def __post_init__(self) -> None:
        for name in ("title", "author", "date", "preface", "macros"):
            _require_valid_setting(isinstance(getattr(self, name), str), name, "text in quotes")
        for name in ("marks", "expand", "reveal"):
            _require_valid_setting(isinstance(getattr(self, name), bool), name, "true or false")
        _require_valid_setting(self.log in ("log", "ln"), "log", '"log" or "ln"')
        is_list = isinstance(self.order, list | tuple) and _are_nonempty_strings(self.order)
        _require_valid_setting(is_list, "order", "a list of file names")
        is_table = isinstance(self.symbols, Mapping) and _are_nonempty_strings(list(self.symbols.values()))
        _require_valid_setting(is_table, "symbols", "a table of names and their LaTeX, such as m = 'n'")
        for name, latex in self.symbols.items():
            # In double quotes, \nu starts with a line break.
            _require_valid_setting(latex.isprintable(), name, QUOTING_ADVICE)
        is_width = self.width is None or (isinstance(self.width, int | float) and MIN_WIDTH <= self.width <= MAX_WIDTH)
        _require_valid_setting(is_width, "width", f"a number of ems from {MIN_WIDTH} to {MAX_WIDTH}")

    @cached_property
    def notation(self) -> Notation:
        return Notation(self.symbols, self.log)


def _are_nonempty_strings(items: Sequence[object]) -> bool:
    return all(isinstance(item, str) and item.strip() for item in items)


def _require_valid_setting(is_valid: bool, name: str, expected: str) -> None:
    if not is_valid:
        raise SymvcError(f"'{name}' must be {expected}")


def find_settings(paths: Sequence[Path]) -> Path | None:
    """Return the first `notes.toml` in a directory of `paths`, or beside a file of `paths`."""
    candidates = ((path if path.is_dir() else path.parent) / SETTINGS_FILE_NAME for path in paths)
    return next((candidate for candidate in candidates if candidate.is_file()), None)


def read_settings(path: Path | None, overrides: Mapping[str, Any]) -> ExportSettings:
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path else {}
        settings = _apply_overrides(ExportSettings(), values)
    except OSError as error:
        raise SymvcError(f"{path}: cannot read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise SymvcError(f"{path}: not UTF-8 text") from None
    except tomllib.TOMLDecodeError as error:
        advice = f"; write LaTeX {QUOTING_ADVICE}" if "\\" in str(error) else ""
        raise SymvcError(f"{path}: {error}{advice}") from None
    except SymvcError as error:
        raise SymvcError(f"{path}: {error}") from None
    for name in settings.order:
        if path and not any(path.parent.rglob(escape(Path(name).stem) + ".py")):
            raise SymvcError(f"{path}: 'order' names {name}, but there is no such file")
    return _apply_overrides(settings, overrides)


def _apply_overrides(settings: ExportSettings, overrides: Mapping[str, Any]) -> ExportSettings:
    setting_names = [setting.name for setting in fields(ExportSettings)]
    if unknown_names := overrides.keys() - set(setting_names):
        raise SymvcError(f"unknown setting '{min(unknown_names)}'; the settings are {', '.join(setting_names)}")
    return replace(settings, **overrides)
