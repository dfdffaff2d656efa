"""Execute derivation files. They can import each other; `sys.path` and `sys.modules` are restored afterwards."""

import importlib.util
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from inspect import cleandoc
from itertools import groupby
from pathlib import Path
from traceback import walk_tb
from types import ModuleType

from symvc.derivations.discovery import find_files
from symvc.derivations.local_modules import MAX_SOURCE_BYTES, find_top_package
from symvc.derivations.located_errors import attach_location
from symvc.derivations.model import DerivationModule
from symvc.derivations.recording import ItemRecorder, ModuleRecording, current_recorder
from symvc.derivations.scope import USER_CODE_LOCK
from symvc.errors import InternalError, ParseError, SymvcError


def load_modules(paths: Iterable[str | os.PathLike[str]]) -> list[DerivationModule]:
    return ModuleLoader().load_files(find_files(paths))


@dataclass
class ModuleLoader:
    """Executes each file once, even if several files import it."""

    modules: dict[Path, DerivationModule] = field(default_factory=dict)  # by full path
    imported: dict[Path, dict[str, ModuleType]] = field(default_factory=dict)  # sys.modules entries, by directory

    def load_files(self, files: Iterable[Path]) -> list[DerivationModule]:
        """Return the modules of `files` in the given order, except that each follows the modules that it imports."""
        requested = {file.resolve(): file for file in files}
        display_paths = {str(path): str(file) for path, file in requested.items()}
        for directory, siblings in groupby(requested, key=lambda path: path.parent):
            with USER_CODE_LOCK, _make_importable(directory, self.imported.setdefault(directory, {})) as package:
                for path in (path for path in siblings if path not in self.modules):
                    for recording in _execute_file(path, package, ItemRecorder(display_paths)):
                        origin = Path(recording.namespace.get("__file__") or "").resolve()
                        self.modules.setdefault(origin, _build_module(requested.get(origin, origin), recording))
        # Also return imported sibling modules that contain only definitions.
        directories = {path.parent for path in requested}
        return [
            module
            for path, module in self.modules.items()
            if path in requested or (path.parent in directories and not module.derivations)
        ]


def _build_module(path: Path, recording: ModuleRecording) -> DerivationModule:
    title, _, prose = cleandoc(recording.namespace.get("__doc__") or "").partition("\n")
    return DerivationModule(path, title.strip(), prose.strip(), tuple(recording.items))


@contextmanager
def _make_importable(directory: Path, imported: dict[str, ModuleType]) -> Iterator[str]:
    """Enable `import lemmas`, `from .lemmas import ...` and `import course.lemmas`. Yield the package name."""
    top_package = find_top_package(directory)
    # Append these, so that a user's `random.py` does not shadow the standard module.
    added_paths = [path for path in dict.fromkeys(map(str, (directory, top_package.parent))) if path not in sys.path]
    initial_modules, saved_bytecode_flag = set(sys.modules), sys.dont_write_bytecode
    sys.path.extend(added_paths)
    sys.modules.update({name: module for name, module in imported.items() if name not in initial_modules})
    sys.dont_write_bytecode = True  # cached bytecode would hide an edit made within the same second
    importlib.invalidate_caches()
    try:
        yield ".".join(directory.relative_to(top_package.parent).parts)
    finally:
        roots = [str(directory), *added_paths]
        new_names = sys.modules.keys() - initial_modules
        user_names = [name for name in new_names if _is_user_module(name, top_package.name, roots)]
        imported.update({name: sys.modules.pop(name) for name in user_names})
        sys.path[:] = [path for path in sys.path if path not in added_paths]
        sys.dont_write_bytecode = saved_bytecode_flag


def _is_user_module(name: str, package: str, roots: list[str]) -> bool:
    attributes, top_name = getattr(sys.modules[name], "__dict__", {}), name.partition(".")[0]
    module_paths = [attributes.get("__file__"), *attributes.get("__path__", ())]
    prefixes = tuple(os.path.join(root, top_name) for root in roots)
    is_under_roots = any(str(module_path).startswith(prefixes) for module_path in module_paths)
    return top_name != "symvc" and (top_name == package or is_under_roots)


def _execute_file(path: Path, package: str, recorder: ItemRecorder) -> list[ModuleRecording]:
    module = ModuleType(path.stem)
    module.__file__, module.__package__ = str(path), package
    if path.stem not in sys.modules and not _is_shadowed(path):
        sys.modules[path.stem] = module  # so that importing it does not execute it again
    try:
        if path.stat().st_size > MAX_SOURCE_BYTES:
            raise SymvcError(f"larger than {MAX_SOURCE_BYTES // 10**6} MB; split it into several files")
        with current_recorder.set(recorder):
            exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except InternalError:  # not caused by user code
        raise
    except (Exception, SystemExit) as error:
        if sys.modules.get(path.stem) is module:
            del sys.modules[path.stem]
        raise _convert_load_error(error, path, recorder) from error
    return list(recorder.recordings.values())


def _is_shadowed(path: Path) -> bool:
    """Return whether importing the stem of `path` would resolve to another module."""
    spec = importlib.util.find_spec(path.stem) if path.stem.isidentifier() else None
    return spec is not None and spec.origin != str(path)


def _convert_load_error(error: BaseException, path: Path, recorder: ItemRecorder) -> SymvcError:
    """Convert `error` to a one-line error, located at the innermost traceback frame in a user file."""
    location = recorder.make_location(str(path), 1)
    for frame, line in walk_tb(error.__traceback__):
        file = frame.f_code.co_filename
        if file in recorder.display_paths or Path(file).parent == path.parent:
            location = recorder.make_location(file, line)
    if isinstance(error, SyntaxError):
        location = recorder.make_location(str(error.filename or path), error.lineno or 1)
        if "null bytes" in error.msg or "utf-8" in error.msg.lower():
            return SymvcError(f"{location}: this is not UTF-8 text; save the file as UTF-8")
        if error.text and error.offset and error.offset > 0:
            return attach_location(ParseError(error.msg, error.text.rstrip("\r\n"), error.offset), location)
        return SymvcError(f"{location}: {error.msg}")
    return attach_location(error, location)
