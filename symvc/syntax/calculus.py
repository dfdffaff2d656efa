"""Build derivatives, integrals and limits from the arguments that SymPy's classes take. A bad one raises ValueError."""

from collections.abc import Collection, Iterable
from itertools import product

from symvc.errors import SymvcError
from symvc.kernel.analysis.language import has_calculus, is_infinite
from symvc.kernel.terms import (
    INFINITY,
    INTEGER,
    MINUS_INFINITY,
    Term,
    get_conjuncts,
    iter_subterms,
    make_term,
    make_variable,
    substitute,
)
from symvc.printing.text import to_text

MAX_DERIVATIVE_ORDER = 12
DIRECTIONS = ("+", "-", "+-")
LIMIT_OPS = frozenset({"lim", "tendsto"})


def bind_real_variable(name: str, body: Term) -> tuple[Term, Term]:
    variable = make_variable(name)
    return variable, substitute(body, {make_variable(name, INTEGER): variable})


def make_derivative(body: Term, variable: Term, order: int = 1) -> Term:
    """Return the derivative of `body` at `variable`, which stays free. The other variables are held constant."""
    if variable.op != "var":
        raise ValueError("a Derivative is taken with respect to a variable")
    if not 0 <= order <= MAX_DERIVATIVE_ORDER:
        raise ValueError(f"the order of a Derivative is from 0 to {MAX_DERIVATIVE_ORDER}, not {order}")
    for _ in range(order):
        body = make_term("derivative", *bind_real_variable(variable.name, body), variable)
    return body


def make_differentiability(derivative: Term) -> Term:
    if derivative.op != "derivative":
        raise ValueError("the order in Differentiable is at least 1")
    return make_term("differentiable", *derivative.args)


def make_integral(body: Term, name: str, lo: Term, hi: Term) -> Term:
    if lo is hi and is_infinite(lo):
        raise ValueError("the limits of an Integral cannot be the same infinity")
    if lo is INFINITY or hi is MINUS_INFINITY:
        return make_term("neg", make_integral(body, name, hi, lo))
    return make_term("integral", *bind_real_variable(name, body), lo, hi)


def make_limit(body: Term, variable: Term, point: Term, direction: str = "+") -> Term:
    """Return the limit of `body`. It is that of a sequence if `variable` is an integer and `point` is infinite."""
    if variable.op != "var":
        raise ValueError("the second argument of a Limit is a variable")
    if direction not in DIRECTIONS:
        raise ValueError(f"the direction of a Limit is '+', '-' or '+-', not {direction!r}")
    if variable.sort != INTEGER or not is_infinite(point):
        variable, body = bind_real_variable(variable.name, body)
    return make_term("lim", variable, body, point, data="+" if is_infinite(point) else direction)


def make_infinite_relation(op: str, term: Term, infinity: Term) -> Term:
    """Return the formula `term op infinity`, which says that a limit is infinite."""
    if op != "eq" or term.op != "lim":
        raise ValueError(
            "only a Limit can be compared with infinity, as in Limit(1/x, x, 0) == oo; "
            "for an integral or a series, write Converges(...) or not Converges(...)"
        )
    return make_term("tendsto", *term.args, infinity, data=term.data)


def retype_sequence_limits(term: Term, integer_names: Collection[str]) -> Term:
    """Return `term` with an integer variable in each limit at infinity whose variable has one of `integer_names`."""
    if LIMIT_OPS.isdisjoint(term.ops):
        return term
    args = [retype_sequence_limits(arg, integer_names) for arg in term.args]
    if term.op in LIMIT_OPS and args[0].name in integer_names and is_infinite(args[2]):
        index = make_variable(args[0].name, INTEGER)
        args[:2] = index, substitute(args[1], {args[0]: index})
    return make_term(term.op, *args, data=term.data)


def require_constant_parameters(claim: Term, given: Iterable[Term]) -> None:
    """Raise SymvcError for Derivative(y, x) given y == x**2, in which y would be held constant."""
    if not has_calculus(claim):
        return
    equations = [part for hypothesis in given for part in get_conjuncts(hypothesis) if part.op == "eq"]
    binders = (part for part in iter_subterms(claim) if part.op in ("derivative", "integral", *LIMIT_OPS))
    for binder, equation in product(binders, equations):
        name, parameters = binder.args[0].name, binder.args[1].free - {binder.args[0]}
        for side, value in (equation.args, equation.args[::-1]):
            is_parameter = side.op in ("var", "expect") and not side.free.isdisjoint(parameters)
            if is_parameter and any(variable.name == name for variable in value.free):
                raise SymvcError(
                    f"the hypothesis '{to_text(equation)}' makes {to_text(side)} depend on {name}, but "
                    f"{to_text(binder)} holds it constant; write its value there instead"
                )
