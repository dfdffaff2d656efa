"""Heuristic equation solving. Domains are ignored, so callers must verify each candidate solution."""

from functools import lru_cache

from symvc.kernel.terms import HALF, ONE, TWO, ZERO, Term, add, exp, iter_subterms, log, mul


def get_coefficients(term: Term, x: Term, max_degree: int) -> list[Term] | None:
    """Return the coefficients of `term` in `x`, constant first; None unless it is a polynomial within `max_degree`."""
    if term is x:
        return [ZERO, ONE]
    if not _has_subterm(term, x):
        return [term]
    op, args = ("mul", term.args[:1] * 2) if term.op == "pow" and term.args[1] is TWO else (term.op, term.args)
    if op not in ("add", "mul"):
        return None
    result = [ZERO if op == "add" else ONE]
    for arg in args:
        arg_coefficients = get_coefficients(arg, x, max_degree)
        if arg_coefficients is None or (op == "mul" and len(result) + len(arg_coefficients) - 2 > max_degree):
            return None
        result = (_add_coefficients if op == "add" else _multiply_coefficients)(result, arg_coefficients)
    return result


def _has_subterm(term: Term, target: Term) -> bool:
    if target.op == "var":
        return target in term.free
    return target.ops <= term.ops and target.size <= term.size and target in iter_subterms(term)


def _add_coefficients(first: list[Term], second: list[Term]) -> list[Term]:
    return [add(*first[n : n + 1], *second[n : n + 1]) for n in range(max(len(first), len(second)))]


def _multiply_coefficients(first: list[Term], second: list[Term]) -> list[Term]:
    parts: list[list[Term]] = [[] for _ in range(len(first) + len(second) - 1)]
    for n, a in enumerate(first):
        for m, b in enumerate(second):
            if a is not ZERO and b is not ZERO:
                parts[n + m].append(mul(a, b))
    return [add(*summands) for summands in parts]


@lru_cache(maxsize=1024)
def guess_solutions(term: Term, x: Term, value: Term = ZERO) -> tuple[Term, ...]:
    """Return candidate solutions of `term == value` for `x`, by inverting operations or solving a quadratic."""
    if term is x:
        return (value,)
    dependent_args = [arg for arg in term.args if _has_subterm(arg, x)]
    if term.op == "mul" and value is ZERO:
        return tuple(dict.fromkeys(root for arg in dependent_args for root in guess_solutions(arg, x)))
    if term.op in ("max", "min"):
        return tuple(root for arg in dependent_args for root in guess_solutions(arg, x, value))
    if len(dependent_args) == 1:
        targets = _invert_operation(term, dependent_args[0], value)
        return tuple(root for target in targets for root in guess_solutions(dependent_args[0], x, target))
    match get_coefficients(term, x, 2):
        case [c, b]:
            return ((value - c) / b,)
        case [c, b, a]:
            root = (b**2 - 4 * a * (c - value)) ** HALF
            return (root - b) / (2 * a), (-root - b) / (2 * a)
    return ()


def _invert_operation(term: Term, argument: Term, value: Term) -> tuple[Term, ...]:
    """Return the values of `argument`, the only varying argument of `term`, for which `term` equals `value`."""
    others = [arg for arg in term.args if arg is not argument]
    match term.op:
        case "add":
            return (add(value, *(-other for other in others)),)
        case "mul":
            return (value / mul(*others),)
        case "exp":
            return () if value is ZERO else (ZERO if value is ONE else log(value),)
        case "log":
            return (ONE if value is ZERO else exp(value),)
        case "abs":
            return (value,) if value is ZERO else (value, -value)
        case "floor":
            return (value,)
        case "pow" if argument is term.args[0] and others:
            exponent = others[0]
            if value is ZERO:
                return () if exponent.op == "num" and exponent.data < 0 else (ZERO,)
            root = value if value is ONE else value ** (1 / exponent)
            return (root, -root) if exponent.op == "num" and exponent.data.p % 2 == 0 else (root,)
        case "pow" if value is not ZERO and others:
            return (log(value) / log(others[0]),)
    return ()


def find_critical_points(term: Term, x: Term) -> list[Term]:
    """Return the values of `x` at which a sum or logarithm in `term` vanishes, or a max or min changes branch."""
    points: dict[Term, None] = {}
    for subterm in iter_subterms(term, under_binders=False):
        if x in subterm.free and subterm.op in ("add", "log"):
            points.update(dict.fromkeys(guess_solutions(subterm, x)))
        elif x in subterm.free and subterm.op in ("max", "min"):
            points.update(dict.fromkeys(guess_solutions(subterm.args[0] - subterm.args[1], x)))
    return list(points)
