"""Immutable, hash-consed trees with binders: two trees of one class are equal exactly when they are the same object.

Each subclass of `Tree` is a language with its own intern table: the kernel's `Term`, and the surface AST of
`symvc.syntax`. A tree never contains a node of another language.

A binder's first argument is its variable, which is bound in the second argument and nowhere else.
"""

import zlib
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import count
from operator import attrgetter
from typing import Any, ClassVar, NoReturn, Self
from weakref import _remove_dead_weakref, ref  # type: ignore[attr-defined]  # atomic, unlike a test and `del`

from flint import fmpq, fmpz

from symvc.kernel.sorts import FUNCTION as FUNCTION
from symvc.kernel.sorts import INTEGER as INTEGER
from symvc.kernel.sorts import REAL as REAL
from symvc.kernel.sorts import Sort, SortError, TermSort

_EMPTY_SET: frozenset[Any] = frozenset()
# Search builds the same short-lived terms again and again. Keeping the newest alive saves their reconstruction.
_recent_trees: deque[Tree] = deque(maxlen=4096)


class _Fields:
    """The storage of a tree. `Tree.create_node` fills one in, and then makes it immutable by changing its class."""

    __slots__ = ("__weakref__", "args", "data", "free", "key", "op", "ops", "size", "sort")


class _Reference(ref[Any]):
    """An entry of an intern table, which is removed when its tree is collected."""

    __slots__ = ("key",)
    key: Hashable


class Tree(_Fields):
    __slots__ = ()

    binders: ClassVar[frozenset[str]]  # the operators that bind their first argument
    _interned: ClassVar[dict[Hashable, _Reference]]
    _remove_entry: ClassVar[Callable[[_Reference], None]]
    _zero: ClassVar[Self]
    _one: ClassVar[Self]
    _minus_one: ClassVar[Self]
    # The sort of a node without data, by its operator and the sorts of its arguments. `check_node` may add entries.
    cached_sorts: ClassVar[dict[tuple[TermSort, ...], TermSort]]

    op: str
    args: tuple[Self, ...]
    data: Any
    free: frozenset[Self]
    ops: frozenset[str]  # every operator; "element" for a variable with a `Sort`, and "matrix_variable" likewise
    sort: TermSort
    size: int
    key: int  # sort key, identical in every process

    def __init_subclass__(cls) -> None:
        interned = cls._interned = {}
        remove = _remove_dead_weakref  # a local, since the callback outlives the module's globals at exit
        cls._remove_entry = lambda reference: remove(interned, reference.key)
        cls.cached_sorts = {}
        cls._zero, cls._one, cls._minus_one = map(cls.make_number, (0, 1, -1))  # type: ignore[assignment]

    def __init__(self) -> None:
        raise TypeError(f"use {type(self).__name__}.make to build a tree")

    @staticmethod
    def check_node(op: str, args: tuple[Any, ...], data: Any) -> TermSort:
        """Return the sort of a new node. A typed language overrides this; otherwise only variables have a sort."""
        sort: TermSort = data[1] if op == "var" else ""
        return sort

    @classmethod
    def create_node(cls, table_key: Hashable, op: str, args: tuple[Self, ...], data: Any, salt: int) -> Self:
        """Allocate a node, and intern it under `table_key`."""
        tree: Any = _Fields()
        op_hash, ops = _get_operator_info(op)
        free, size, keys = _EMPTY_SET, 1, [op_hash, salt]
        signature: list[TermSort] = [op]
        for arg in args:
            if type(arg) is not cls:
                raise TypeError(f"argument {arg!r} of '{op}' is a {type(arg).__name__}, expected a {cls.__name__}")
            if not arg.free <= free:
                free = free | arg.free if free else arg.free
            if not arg.ops <= ops:
                ops = _unite_operators(ops, arg.ops)
            size += arg.size
            keys.append(arg.key)
            signature.append(arg.sort)
        tree.sort = (data is None and cls.cached_sorts.get(tuple(signature))) or cls.check_node(op, args, data)
        if op in cls.binders:
            if args[0].op != "var":
                raise SortError(f"argument 1 of '{op}' is {args[0]!r}, expected a variable")
            free = (args[1].free - {args[0]}).union(*(arg.free for arg in args[2:]))
        elif op == "var":
            free = frozenset({tree})
            if not isinstance(tree.sort, str):
                ops = ops | {"element" if isinstance(tree.sort, Sort) else "matrix_variable"}
        tree.op, tree.args, tree.data = op, args, data
        tree.free, tree.ops, tree.size, tree.key = free, ops, size, hash(tuple(keys))
        tree.__class__ = cls
        _recent_trees.append(tree)
        reference = _Reference(tree, cls._remove_entry)
        reference.key = table_key
        while (interned := cls._interned.setdefault(table_key, reference)()) is None:
            _remove_dead_weakref(cls._interned, table_key)
        return interned  # type: ignore[no-any-return]  # `tree`, unless another thread came first

    @classmethod
    def intern(cls, op: str, args: tuple[Self, ...], data: Hashable) -> Self:
        table_key = (op, args, data)
        reference = cls._interned.get(table_key)
        tree: Self | None = reference() if reference else None
        if tree is None:
            return cls.create_node(table_key, op, args, data, 0 if data is None else zlib.crc32(repr(data).encode()))
        return tree

    @classmethod
    def make(cls, op: str, *args: Self, data: Hashable = None) -> Self:
        """Return the tree that applies `op` to `args`, without any simplification."""
        return cls.intern(op, args, data)

    @classmethod
    def make_number(cls, value: int | fmpq | fmpz, denominator: int = 1) -> Self:
        if type(value) is int and denominator == 1:
            table_key = (value, 1)
        else:
            rational: fmpq = value if type(value) is fmpq and denominator == 1 else fmpq(value) / denominator
            table_key = (int(rational.p), int(rational.q))
        reference = cls._interned.get(table_key)
        tree: Self | None = reference() if reference else None
        if tree is None:
            return cls.create_node(table_key, "num", (), fmpq(*table_key), hash((2 * table_key[0], table_key[1])))
        return tree

    @classmethod
    def make_variable(cls, name: str, sort: TermSort = REAL) -> Self:
        return cls.intern("var", (), (name, sort))

    @classmethod
    def coerce(cls, value: Self | int | fmpq) -> Self:
        return value if type(value) is cls else cls.make_number(value)

    # These constructors flatten and fold constants, but drop no subterm: `0*log(x)` still needs x > 0.

    @classmethod
    def add(cls, *terms: Self) -> Self:
        constant = zero = cls._zero
        operands = []
        for term in terms:
            for operand in term.args if term.op == "add" else (term,):
                if operand.op == "num":
                    constant = operand if constant is zero else cls.make_number(constant.data + operand.data)
                else:
                    operands.append(operand)
        if constant is not zero or not operands:
            operands.append(constant)
        return operands[0] if len(operands) == 1 else cls.intern("add", tuple(operands), None)

    @classmethod
    def mul(cls, *terms: Self) -> Self:
        constant = one = cls._one
        operands = []
        for term in terms:
            for operand in term.args if term.op == "mul" else (term,):
                if operand.op == "num":
                    constant = operand if constant is one else cls.make_number(constant.data * operand.data)
                else:
                    operands.append(operand)
        if constant is not one or not operands:
            operands.insert(0, constant)
        return operands[0] if len(operands) == 1 else cls.intern("mul", tuple(operands), None)

    @classmethod
    def power(cls, base: Self, exponent: Self) -> Self:
        if exponent is cls._one:
            return base
        if base.op == exponent.op == "num" and base.data and exponent.data.q == 1:
            is_small = abs(exponent.data) * base.data.height_bits() <= 4096
            if is_small:
                return cls.make_number(base.data ** int(exponent.data.p))
        return cls.intern("pow", (base, exponent), None)

    @classmethod
    def make_and(cls, *formulas: Self) -> Self:
        conjuncts = tuple(dict.fromkeys(conjunct for formula in formulas for conjunct in get_conjuncts(formula)))
        return cls._join_operands("and", conjuncts) if conjuncts else cls.make("true")

    @classmethod
    def make_or(cls, *formulas: Self) -> Self:
        return cls._join_operands("or", formulas) if formulas else cls.make("false")

    @classmethod
    def make_implies(cls, condition: Self, consequence: Self) -> Self:
        return consequence if "true" in (condition.op, consequence.op) else cls.make("implies", condition, consequence)

    @classmethod
    def _join_operands(cls, op: str, operands: Sequence[Self]) -> Self:
        return operands[0] if len(operands) == 1 else cls.intern(op, tuple(operands), None)

    @property
    def name(self) -> str:
        return str(self.data[0])

    def __neg__(self) -> Self:
        return self.mul(self._minus_one, self)

    def __add__(self, other: Self | int | fmpq) -> Self:
        return self.add(self, self.coerce(other))

    def __radd__(self, other: Self | int | fmpq) -> Self:
        return self.add(self.coerce(other), self)

    def __sub__(self, other: Self | int | fmpq) -> Self:
        return self.add(self, -self.coerce(other))

    def __rsub__(self, other: Self | int | fmpq) -> Self:
        return self.add(self.coerce(other), -self)

    def __mul__(self, other: Self | int | fmpq) -> Self:
        return self.mul(self, self.coerce(other))

    def __rmul__(self, other: Self | int | fmpq) -> Self:
        return self.mul(self.coerce(other), self)

    def __truediv__(self, other: Self | int | fmpq) -> Self:
        return self.mul(self, self.power(self.coerce(other), self._minus_one))

    def __rtruediv__(self, other: Self | int | fmpq) -> Self:
        return self.mul(self.coerce(other), self.power(self, self._minus_one))

    def __pow__(self, other: Self | int | fmpq) -> Self:
        return self.power(self, self.coerce(other))

    def __lt__(self, other: Self | int | fmpq) -> Self:
        return self.intern("lt", (self, self.coerce(other)), None)

    def __le__(self, other: Self | int | fmpq) -> Self:
        return self.intern("le", (self, self.coerce(other)), None)

    def __gt__(self, other: Self | int | fmpq) -> Self:
        return self.intern("lt", (self.coerce(other), self), None)

    def __ge__(self, other: Self | int | fmpq) -> Self:
        return self.intern("le", (self.coerce(other), self), None)

    def __bool__(self) -> NoReturn:
        raise TypeError("a term has no truth value")

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"cannot set '{name}': {type(self).__name__} is immutable")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"cannot delete '{name}': {type(self).__name__} is immutable")

    def __reduce__(self) -> tuple[Any, ...]:
        if self.op == "num":
            return self.make_number, (int(self.data.p), int(self.data.q))
        return self.intern, (self.op, self.args, self.data)

    def __repr__(self) -> str:
        if self.op in ("num", "var"):
            return self.name if self.op == "var" else str(self.data)
        return f"{self.op}({', '.join(map(repr, self.args))})"


get_sort_key: Callable[[Tree], int] = attrgetter("key")


@cache
def _get_operator_info(op: str) -> tuple[int, frozenset[str]]:
    return zlib.crc32(op.encode()), frozenset({op})


@lru_cache(maxsize=4096)
def _unite_operators(first: frozenset[str], second: frozenset[str]) -> frozenset[str]:
    """Few distinct sets of operators occur. Sharing them saves memory, and work for the garbage collector."""
    return first | second


def get_conjuncts[T: Tree](formula: T) -> tuple[T, ...]:
    return formula.args if formula.op == "and" else () if formula.op == "true" else (formula,)


def negate_formula[T: Tree](formula: T) -> T:
    match formula.op:
        case "lt" | "le":
            return formula.make("le" if formula.op == "lt" else "lt", *reversed(formula.args))
        case "eq" | "ne":
            return formula.make("ne" if formula.op == "eq" else "eq", *formula.args)
        case "and":
            return formula.make_or(*[negate_formula(arg) for arg in formula.args])
        case "or":
            return formula.make_and(*[negate_formula(arg) for arg in formula.args])
        case "not":
            return formula.args[0]
        case "true" | "false":
            return formula.make("false" if formula.op == "true" else "true")
    return formula.make("not", formula)


def iter_subterms[T: Tree](*terms: T, under_binders: bool = True) -> Iterator[T]:
    """Iterate over the distinct subterms of `terms` in post-order."""
    visited: dict[T, None] = {}
    _collect_subterms(terms, visited, under_binders)
    return iter(visited)


def _collect_subterms[T: Tree](terms: tuple[T, ...], visited: dict[T, None], under_binders: bool) -> None:
    for term in terms:
        if term not in visited:
            if term.args:
                _collect_subterms(
                    term.args if under_binders or term.op not in term.binders else term.args[2:], visited, under_binders
                )
            visited[term] = None


def get_free_variables[T: Tree](*terms: T) -> list[T]:
    """Return the free variables of `terms`, sorted by name."""
    return sorted(_EMPTY_SET.union(*(term.free for term in terms)), key=lambda v: (v.name, v.key))


def make_fresh_variable[T: Tree](template: T, avoid: Iterable[T], sort: TermSort | None = None) -> T:
    """Return a variable named after `template`, whose name is free in none of the terms in `avoid`."""
    used_names = {variable.name for term in avoid for variable in term.free}
    name = next(name for prime_count in count() if (name := template.name + "'" * prime_count) not in used_names)
    return template.make_variable(name, sort or template.sort)


def rename_bound_variable[T: Tree](binder: T, *others: T) -> T:
    """Return `binder`, with its variable renamed if that is free in `others` or in its other arguments, as in
    Sum(n, (n, 1, n)).
    """
    variable, body, *other_args = binder.args
    if all(variable not in term.free for term in (binder, *others)):
        return binder
    renamed = make_fresh_variable(variable, [binder, body, *others])
    return binder.make(binder.op, renamed, substitute(body, {variable: renamed}), *other_args, data=binder.data)


def substitute[T: Tree](term: T, replacements: Mapping[T, T]) -> T:
    """Replace variables or subterms simultaneously. No free variable is captured, and no bound variable escapes."""
    relevant_variables: frozenset[T] | None = _EMPTY_SET
    for old in replacements:
        relevant_variables = relevant_variables | old.free if old.free and relevant_variables is not None else None
    return _substitute_cached(term, replacements, relevant_variables, {**replacements})


def _substitute_cached[T: Tree](
    term: T, replacements: Mapping[T, T], relevant_variables: frozenset[T] | None, results: dict[T, T]
) -> T:
    """Apply `replacements` to `term`, memoized in `results`.

    Unless `relevant_variables` is None, every key of `replacements` has one of them as a free variable.
    """
    if term in results:
        return results[term]
    if not term.args or (relevant_variables is not None and relevant_variables.isdisjoint(term.free)):
        return term
    if term.op in term.binders:
        bound_variable, body, *limits = term.args
        body_replacements = {
            old: new for old, new in replacements.items() if bound_variable not in old.free and old.free <= body.free
        }
        if any(bound_variable in new.free for new in body_replacements.values()):
            renamed = make_fresh_variable(bound_variable, [body, *body_replacements, *body_replacements.values()])
            body_replacements[bound_variable], bound_variable = renamed, renamed
        args = (
            bound_variable,
            substitute(body, body_replacements),
            *[_substitute_cached(limit, replacements, relevant_variables, results) for limit in limits],
        )
    else:
        args = tuple([_substitute_cached(arg, replacements, relevant_variables, results) for arg in term.args])
    results[term] = result = term if args == term.args else term.intern(term.op, args, term.data)
    return result
