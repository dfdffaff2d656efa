"""The functions that a claim may call, by their names in SymPy."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from symvc.kernel.definedness import get_definedness_condition
from symvc.kernel.lowering import Definition, lower_term
from symvc.kernel.signature import NAMED_FUNCTIONS
from symvc.kernel.terms import (
    INFINITY,
    INTEGER,
    ONE,
    TRUE,
    ZERO,
    Term,
    make_and,
    make_fresh_variable,
    make_number,
    make_term,
    make_variable,
    substitute,
)
from symvc.syntax.information import XLOGY, make_binary_divergence, make_binary_entropy
from symvc.syntax.orders import make_uniform_bound

_X, _Y = make_variable("x"), make_variable("y")


class FunctionSignature(NamedTuple):
    build: Callable[..., Term]
    min_args: int = 1
    max_args: float = 1
    takes_formulas: bool = False
    op: str = ""  # the operator that `build` applies, if it does nothing else


def _make_signature(op: str, min_args: int = 1, max_args: float = 1, takes_formulas: bool = False) -> FunctionSignature:
    return FunctionSignature(partial(make_term, op), min_args, max_args, takes_formulas, op)


def _make_harmonic(n: Term, order: Term = ONE) -> Term:
    index = make_fresh_variable(make_variable("k", INTEGER), [n, order])
    denominator = index if order is ONE else make_term("pow", index, order)
    return make_term("sum", index, make_term("div", ONE, denominator), ONE, n)


def _make_convergence(series: Term) -> Term:
    if series.op == "integral":
        return make_term("convergent", *series.args)
    if series.op != "sum" or series.args[3] is not INFINITY:
        raise ValueError("Converges takes an infinite sum or an integral, as in Converges(Sum(1/k**2, (k, 1, oo)))")
    return make_term("converges", *series.args[:3])


def _make_substitution(body: Term, variable: Term, value: Term) -> Term:
    if variable.op != "var":
        raise ValueError("the second argument of Subs is a variable, as in Subs(Derivative(x**2, x), x, 1)")
    return substitute(body, {variable: value})


def _require_integer_literal(number: Term) -> Term:
    """Return the argument of S, as in SymPy's S(1)/2. Raise ValueError for a non-literal: S is then probably a user
    function.
    """
    if (number.args[0] if number.op == "neg" else number).op != "num":
        raise ValueError("S and Integer take only a whole number, as in S(1)/2; a sequence is written S[n]")
    return number


def _make_lambert_w(argument: Term, branch: Term = make_number(0)) -> Term:  # noqa: B008
    if branch not in (make_number(0), make_term("neg", ONE)):
        raise ValueError("the real branches of LambertW are 0 and -1")
    return make_term("lambertw", argument, data=0 if branch is make_number(0) else -1)


def make_piecewise(branches: Sequence[tuple[Term, Term]]) -> Term:
    """Return the value of the first of `branches` whose condition holds.

    If every branch is defined everywhere, the result is a sum over indicators, for which there are more tactics.
    """
    if len(branches) < 2 or branches[-1][1] is not TRUE:
        raise ValueError("a Piecewise needs conditions, and then a last piece (value, True)")
    if [value for value, _ in branches] == [ONE, ZERO]:
        return make_term("indicator", branches[0][1])
    if any(get_definedness_condition(lower_term(part)) is not TRUE for branch in branches for part in branch):
        result = branches[-1][0]
        for value, condition in reversed(branches[:-1]):
            result = make_term("piecewise", condition, value, result)
        return result
    parts, no_earlier_match = [], TRUE
    for value, condition in branches:
        if value is not ZERO:
            parts.append(make_term("mul", value, make_term("indicator", make_and(no_earlier_match, condition))))
        no_earlier_match = make_and(no_earlier_match, make_term("not", condition))
    return make_term("add", *parts) if len(parts) > 1 else parts[0] if parts else ZERO


FUNCTIONS = {
    **{op: _make_signature(op) for op in NAMED_FUNCTIONS},
    **{name: _make_signature(name.lower(), 2, 2) for name in ("Eq", "Ne", "Lt", "Le", "Gt", "Ge", "binomial")},
    **{name: _make_signature(name.lower(), 2, math.inf) for name in ("Min", "Max", "min", "max")},
    **{name: _make_signature(name.lower(), 2, math.inf, takes_formulas=True) for name in ("And", "Or")},
    **{name: FunctionSignature(_require_integer_literal) for name in ("S", "Integer")},
    "Abs": _make_signature("abs"),
    "ceil": _make_signature("ceiling"),
    "ln": _make_signature("log"),
    "log": FunctionSignature(lambda *args: make_term("log" if len(args) == 1 else "logbase", *args), 1, 2),
    "log2": FunctionSignature(lambda x: make_term("logbase", x, make_number(2))),
    "log10": FunctionSignature(lambda x: make_term("logbase", x, make_number(10))),
    "cbrt": FunctionSignature(lambda x: make_term("pow", x, make_term("div", ONE, make_number(3)))),
    "root": FunctionSignature(lambda x, n: make_term("pow", x, make_term("div", ONE, n)), 2, 2),
    "sign": FunctionSignature(
        Definition("sign", (_X,), make_term("indicator", 0 < _X) - make_term("indicator", _X < 0))
    ),
    "Mod": FunctionSignature(Definition("Mod", (_X, _Y), _X - _Y * make_term("floor", _X / _Y)), 2, 2),
    "Converges": FunctionSignature(_make_convergence),
    "Lesssim": FunctionSignature(make_uniform_bound, 2, 2),
    "xlogy": FunctionSignature(XLOGY, 2, 2),
    "BinaryKL": FunctionSignature(make_binary_divergence, 2, 2),
    "BinaryEntropy": FunctionSignature(make_binary_entropy),
    "harmonic": FunctionSignature(_make_harmonic, 1, 2),
    **{f"arc{name}": _make_signature(f"a{name}") for name in ("sin", "cos", "tan")},
    "Subs": FunctionSignature(_make_substitution, 3, 3),
    "LambertW": FunctionSignature(_make_lambert_w, 1, 2),
    "Rational": _make_signature("div", 2, 2),
    "Indicator": _make_signature("indicator", takes_formulas=True),
    "Not": _make_signature("not", takes_formulas=True),
    "Implies": _make_signature("implies", 2, 2, takes_formulas=True),
    "Equivalent": _make_signature("iff", 2, 2, takes_formulas=True),
}
