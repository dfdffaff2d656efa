"""Convert a term or a surface node to SymPy. Nothing is evaluated, so `x/x` keeps its domain and its form."""

from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any, cast

import sympy
from flint import fmpq
from sympy.logic.boolalg import Boolean

from symvc.errors import SymvcError
from symvc.kernel.linear_algebra.language import LINEAR_ALGEBRA_OPS, is_matrix
from symvc.kernel.signature import NAMED_FUNCTIONS
from symvc.kernel.terms import INTEGER, Term, make_term, make_variable, substitute
from symvc.kernel.trees import Tree
from symvc.printing.linear_algebra.sympy import convert_matrix_node

LONG_BITS = 14_000  # Python refuses to print an int of more than 4,300 digits


class ForAll(Boolean):  # type: ignore[misc]
    """`ForAll(a[i] >= 0, (i, 1, n))`: the formula holds at each integer i from 1 to n."""

    def __new__(cls, formula: Any, limits: Any) -> Any:
        return super().__new__(cls, formula, sympy.Tuple(*limits))

    def to_term(self, read: Callable[[Any], Term]) -> Term:
        name, lo, hi = map(read, self.args[1])
        if name.op != "var":
            raise SymvcError(f"the index of a ForAll must be a symbol, found {self.args[1][0]}")
        index = make_variable(name.name, INTEGER)
        return make_term("every", index, substitute(read(self.args[0]), {name: index}), lo, hi)


class _LongRational(sympy.Rational):  # type: ignore[misc]
    def _sympystr(self, _printer: object) -> str:
        return str(fmpq(self.p, self.q))


class _LongInteger(sympy.Integer, _LongRational):  # type: ignore[misc]
    pass


def to_sympy(term: Tree) -> Any:
    """Convert `term` to SymPy. Literals such as `-3/4` and `0.1` become exact numbers; the rest stays as written."""
    if term.op == "num":
        return _convert_number(term.data)
    integers = {v.name for v in term.free if v.sort == INTEGER}
    cache: dict[Tree, Any] = {}

    def visit(part: Tree) -> Any:
        if part not in cache:
            if part.op == "var" and isinstance(part, Term) and is_matrix(part):
                cache[part] = convert_matrix_node(part, [])
            elif part.op == "var" and part.name in integers:
                cache[part] = sympy.Symbol(part.name, integer=True)
            elif part.op == "var":
                cache[part] = sympy.Symbol(part.name)
            elif part.op == "call":
                cache[part] = visit(substitute(part.data.body, dict(zip(part.data.parameters, part.args, strict=True))))
            else:
                cache[part] = _convert_node(part, [visit(arg) for arg in part.args])
        return cache[part]

    return visit(term)


def _convert_number(value: fmpq) -> Any:
    p, q = int(value.p), int(value.q)
    if value.height_bits() > LONG_BITS:
        return _LongInteger(p) if q == 1 else _LongRational.from_coprime_ints(p, q)
    return sympy.Integer(p) if q == 1 else sympy.Rational.from_coprime_ints(p, q)


_CONSTANTS = {"pi": sympy.pi, "e": sympy.E, "oo": sympy.oo, "true": sympy.true, "false": sympy.false}
_CONSTANTS["minus_oo"] = -sympy.oo
_CONSTRUCTORS = {
    op: partial(getattr(sympy, name), evaluate=False)
    for op, name in {
        **{op: op for op in (*NAMED_FUNCTIONS, "binomial") if hasattr(sympy, op)},
        **{op: op.title() for op in ("add", "mul", "pow", "abs", "max", "min", "and", "or", "not", "implies")},
        **{op: op.title() for op in ("lt", "le", "eq", "ne", "gt", "ge")},
        "logbase": "log",
        "iff": "Equivalent",
        "lambertw": "LambertW",
    }.items()
}


def _convert_node(term: Tree, args: list[Any]) -> Any:
    is_linear_algebra = isinstance(term, Term) and term.op in LINEAR_ALGEBRA_OPS
    if is_linear_algebra and (converted := convert_matrix_node(cast(Term, term), args)) is not None:
        return converted
    match term.op:
        case "num":
            return _convert_number(term.data)
        case "decimal":
            return _convert_number(fmpq(*Decimal(term.data).as_integer_ratio()))
        case "neg" if args[0].is_Rational:
            return _convert_number(fmpq(-args[0].p, args[0].q))
        case "neg":
            return _CONSTRUCTORS["mul"](sympy.S.NegativeOne, args[0])
        case "div" if args[0].is_Integer and args[1].is_Integer and args[1].p:
            return _convert_number(fmpq(args[0].p, args[1].p))
        case "div":
            reciprocal = _CONSTRUCTORS["pow"](args[1], sympy.S.NegativeOne)
            return reciprocal if term.args[0] is term.coerce(1) else _CONSTRUCTORS["mul"](args[0], reciprocal)
        case "lambertw" if term.data:
            return _CONSTRUCTORS["lambertw"](args[0], term.data)
        case "apply" if any(arg.is_Matrix for arg in args):
            return sympy.Function(args[0].name)(*args[1:])
        case "apply":
            return sympy.IndexedBase(args[0])[tuple(args[1:])]
        case "tex.function":  # one that LaTeX can name and the kernel lacks, such as sin
            return getattr(sympy, term.data)(*args, evaluate=False)
        case "indicator":
            return sympy.Piecewise((1, args[0]), (0, True), evaluate=False)
        case "integer":
            return sympy.Contains(args[0], sympy.Integers, evaluate=False)
        case "every":
            return ForAll(args[1], (args[0], *args[2:]))
        case "sum" | "product":
            return _make_big_operator(sympy.Sum if term.op == "sum" else sympy.Product, *args)
        case "integral":
            return _make_big_operator(sympy.Integral, *args)
        case "derivative":
            return _make_derivative(*args)
        case "lim" | "limit":
            return sympy.Limit(args[1], args[0], (*args, sympy.oo)[2], term.data or "+")
        case "tendsto":
            return _CONSTRUCTORS["eq"](sympy.Limit(args[1], args[0], args[2], term.data), args[3])
        case "piecewise":
            other_pieces = args[2].args if isinstance(args[2], sympy.Piecewise) else [(args[2], True)]
            return sympy.Piecewise((args[1], args[0]), *other_pieces, evaluate=False)
    if term.op in _CONSTANTS:
        return _CONSTANTS[term.op]
    if term.op in _CONSTRUCTORS:
        return _CONSTRUCTORS[term.op](*args)
    # SymPy has no counterpart, as for an expectation over a sample.
    return sympy.Function(term.op)(*((args[1], args[0], *args[2:]) if term.op in term.binders else args))


def _make_derivative(variable: Any, body: Any, point: Any) -> Any:
    if point.is_Symbol and (point == variable or point not in body.free_symbols):
        with sympy.evaluate(False):
            body = body.xreplace({variable: point})
        return sympy.Derivative(body, point, evaluate=False)
    return sympy.Subs(sympy.Derivative(body, variable, evaluate=False), variable, point)


def _make_big_operator(kind: Any, index: Any, body: Any, lo: Any, hi: Any) -> Any:
    """Build a Sum, Product or Integral without its constructor, which would multiply `body` by 1 and so evaluate it."""
    inner = body.args if isinstance(body, kind) else (body,)
    expression = sympy.Expr.__new__(kind, *inner, sympy.Tuple(index, lo, hi))
    expression.is_commutative = True
    return expression
