"""Decide whether a Python file defines a result, by resolving its names statically. No file is executed."""

import ast
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from symvc.derivations.local_modules import find_module, find_submodule, get_source_file, may_import_symvc, read_source

CONSTRUCTOR_NAMES = ("derivation", "cited", "computation")
CONSTRUCTOR = "constructor"  # one of those three, or a wrapper of one
SYMVC = "symvc"  # the package, or any other object in it

_PARSE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)
_STAR_MODULES = ("symvc", "symvc.derivations.results")

type ResolvedValue = str | Path  # CONSTRUCTOR, SYMVC, or a local module's file or directory
type Namespace = dict[str, set[ResolvedValue]]  # each name's possible values; every other kind of value is left out
type FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


class ImportResolver:
    """Caches each local module's namespace, so use a new instance after files change."""

    def __init__(self) -> None:
        self._modules: dict[Path, _ModuleAnalyzer] = {}
        self._unrelated_modules: set[Path] = set()

    def defines_result(self, path: Path) -> bool:
        """Return whether the file calls or applies a constructor. Raises OSError if the file cannot be read."""
        source = read_source(path)
        if not may_import_symvc(path.resolve(), self._unrelated_modules):
            return False
        module = self.analyze_module(path.resolve())
        if module.has_syntax_error:  # or is in UTF-16. The loader cannot execute it, and reports the cause
            return any(name.encode() in source.replace(b"\0", b"") for name in CONSTRUCTOR_NAMES)
        return module.uses_constructor

    def analyze_module(self, path: Path) -> _ModuleAnalyzer:
        """Return the analyzed module at `path`. In an import cycle, its namespace is partial, as at run time."""
        if path not in self._modules:
            module = self._modules[path] = _ModuleAnalyzer(path, self)
            module.analyze()
        return self._modules[path]

    def get_attribute(self, owner: ResolvedValue, name: str) -> set[ResolvedValue]:
        if owner == SYMVC:
            return {CONSTRUCTOR if name in CONSTRUCTOR_NAMES else SYMVC}
        if not isinstance(owner, Path):
            return set()
        values = self.analyze_module(owner).namespace.get(name, set())
        submodule = find_submodule(owner, name)
        return values | {submodule} if submodule else values


class _ModuleAnalyzer:
    """Interprets the bindings of one module in source order. A branch adds possible values, and removes none."""

    def __init__(self, path: Path, resolver: ImportResolver) -> None:
        self.file = get_source_file(path)
        self.resolver = resolver
        self.namespace: Namespace = {}
        self.public_names: list[str] | None = None  # `__all__`, if it is a literal
        self.uses_constructor = False
        self.has_syntax_error = False

    def analyze(self) -> None:
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(read_source(self.file))
        except OSError:  # a namespace package, or a module whose import will fail
            return
        except _PARSE_ERRORS:
            self.has_syntax_error = True
            return
        self.public_names = _read_public_names(tree)
        with suppress(RecursionError):
            self.uses_constructor = self._analyze_scope(tree.body, self.namespace)

    def _analyze_scope(self, body: list[ast.stmt], namespace: Namespace) -> bool:
        """Add the bindings of `body` to `namespace`. Return whether it, or a function in it, uses a constructor."""
        is_used = False
        functions: list[ast.FunctionDef | ast.AsyncFunctionDef] = []
        for statement in body:
            for part in _walk_statements(statement):
                is_used = is_used or self._has_constructor_use(part, namespace)
                for name, values in self._resolve_bindings(part, namespace).items():
                    if part is not statement:
                        values = values | namespace.get(name, set())
                    namespace[name] = values
                if isinstance(part, ast.FunctionDef | ast.AsyncFunctionDef):
                    functions.append(part)
                    if self._is_wrapper(part, namespace):
                        namespace[part.name] = {CONSTRUCTOR}
                        is_used = True
        # A function also sees the names that are bound after its definition.
        return is_used or any(self._is_wrapper(function, namespace) for function in functions)

    def _is_wrapper(self, function: FunctionNode, namespace: Namespace) -> bool:
        """Return whether the body of `function` uses or returns a constructor."""
        parameters = {part.arg for part in ast.iter_child_nodes(function.args) if isinstance(part, ast.arg)}
        scope = {name: values for name, values in namespace.items() if values and name not in parameters}
        body: list[ast.stmt] = [ast.Return(function.body)] if isinstance(function, ast.Lambda) else function.body
        return self._analyze_scope(body, scope)

    def _has_constructor_use(self, statement: ast.AST, namespace: Namespace) -> bool:
        """Return whether `statement` calls, applies or returns a constructor. Nested statements are not searched."""
        if not any(namespace.values()):
            return False
        candidates = list(getattr(statement, "decorator_list", ()))
        if isinstance(statement, ast.Return) and statement.value:
            candidates.append(statement.value)
        for child in ast.iter_child_nodes(statement):
            if isinstance(child, ast.expr):
                candidates += (part.func for part in ast.walk(child) if isinstance(part, ast.Call))
        return any(CONSTRUCTOR in self._resolve_expression(candidate, namespace) for candidate in candidates)

    def _resolve_expression(self, expression: ast.expr, namespace: Namespace) -> set[ResolvedValue]:
        match expression:
            case ast.Name(name):
                return namespace.get(name, set())
            case ast.Attribute(owner, name):
                return self._get_attributes(self._resolve_expression(owner, namespace), name)
            case ast.Call(ast.Name("partial") | ast.Attribute(attr="partial"), [function, *_]):
                return self._resolve_expression(function, namespace)
            case ast.Call(function, []):  # derivation(given=...) returns a decorator
                return self._resolve_expression(function, namespace) & {CONSTRUCTOR}
            case ast.Lambda() if self._is_wrapper(expression, namespace):
                return {CONSTRUCTOR}
        return set()

    def _resolve_bindings(self, statement: ast.AST, namespace: Namespace) -> Namespace:
        bindings: Namespace = {}
        match statement:
            case ast.Import(aliases):
                for alias in aliases:
                    module_name = alias.name if alias.asname else alias.name.partition(".")[0]
                    bindings[alias.asname or module_name] = self._resolve_import(module_name, level=0)
            case ast.ImportFrom(module_name, aliases, level):
                modules = self._resolve_import(module_name or "", level)
                for alias in aliases:
                    if alias.name != "*":
                        bindings[alias.asname or alias.name] = self._get_attributes(modules, alias.name)
                    elif module_name in _STAR_MODULES and level == 0:
                        bindings |= {name: {CONSTRUCTOR} for name in CONSTRUCTOR_NAMES}
                    else:
                        bindings |= self._resolve_star_import(modules)
            case ast.Assign(targets, value):
                for target in targets:
                    bindings |= self._resolve_assignment(target, value, namespace)
            case ast.AnnAssign(target, _, ast.expr() as value):
                bindings = self._resolve_assignment(target, value, namespace)
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                bindings[name] = set()
        return bindings

    def _resolve_assignment(self, target: ast.expr, value: ast.expr, namespace: Namespace) -> Namespace:
        bindings: Namespace = {}
        match target, value:
            case ast.Name(name), _:
                bindings[name] = self._resolve_expression(value, namespace)
            case ast.Tuple(targets), ast.Tuple(values):
                for pair in zip(targets, values, strict=False):
                    bindings |= self._resolve_assignment(*pair, namespace)
        return bindings

    def _resolve_import(self, module_name: str, level: int) -> set[ResolvedValue]:
        if level == 0 and module_name.partition(".")[0] == "symvc":
            return {SYMVC}
        module = find_module(self.file, module_name, level)
        return {module} if module else set()

    def _resolve_star_import(self, modules: set[ResolvedValue]) -> Namespace:
        bindings: Namespace = {}
        for path in modules:
            if isinstance(path, Path):
                module = self.resolver.analyze_module(path)
                names = module.public_names
                if names is None:
                    names = [name for name in module.namespace if not name.startswith("_")]
                bindings |= {name: self.resolver.get_attribute(path, name) for name in names}
        return bindings

    def _get_attributes(self, owners: set[ResolvedValue], name: str) -> set[ResolvedValue]:
        return {value for owner in owners for value in self.resolver.get_attribute(owner, name)}


def _read_public_names(tree: ast.Module) -> list[str] | None:
    """Return `__all__` if one statement assigns it, as a literal."""
    names = None
    for statement in tree.body:
        match statement:
            case ast.Assign([ast.Name("__all__")], value):
                try:
                    names = list(map(str, ast.literal_eval(value)))
                except ValueError, TypeError:
                    return None
            case ast.AugAssign(ast.Name("__all__")) | ast.Expr(ast.Call(ast.Attribute(ast.Name("__all__")))):
                return None
    return names


def _walk_statements(statement: ast.AST) -> Iterator[ast.AST]:
    """Yield `statement` and the statements and clauses inside it, without entering functions."""
    yield statement
    if not isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
        for child in ast.iter_child_nodes(statement):
            if not isinstance(child, ast.expr):
                yield from _walk_statements(child)
