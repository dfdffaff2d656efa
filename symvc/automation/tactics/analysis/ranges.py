"""The range of an integral: its interior as a context, and the points at which to split it."""

from collections.abc import Iterator

from symvc.automation.context import Context
from symvc.automation.inversion import guess_solutions
from symvc.automation.tactics.analysis.derivatives import iter_branch_functions, iter_singular_functions
from symvc.automation.tactics.analysis.special_functions import WAVE_OPS
from symvc.kernel.analysis.language import is_infinite, make_interior, make_order
from symvc.kernel.terms import PI, TRUE, Term, iter_subterms, make_and, make_number, make_term, substitute

MAX_INTEGER_BREAKPOINT, MAX_QUARTER_TURNS = 12, 8


def make_part(integral: Term, lo: Term, hi: Term) -> Term:
    return make_term(integral.op, *integral.args[:2], lo, hi)


def is_reversed(context: Context, integral: Term) -> bool:
    lo, hi = integral.args[2:]
    return not (is_infinite(lo) or is_infinite(hi) or context.prove_quickly(lo <= hi)) and bool(context.prove(hi <= lo))


def enter_range(context: Context, integral: Term) -> Context:
    """Return the context of the interior of the range. It says nothing of the variable if the order is unknown."""
    x, _, lo, hi = integral.args
    is_ordered = context.prove(make_order("le", lo, hi))
    return context.enter_binder(x, make_interior(x, lo, hi) if is_ordered else TRUE)


def have_same_value(context: Context, first: Term, second: Term) -> bool:
    if is_infinite(first) or is_infinite(second):
        return first is second
    return context.normalize(first) is context.normalize(second)


def is_in_range(context: Context, integral: Term, point: Term) -> bool:
    """Return whether `point` is proved to lie in the closed range, and is not written as one of its limits."""
    lo, hi = integral.args[2:]
    if is_infinite(point) or any(have_same_value(context, point, limit) for limit in (lo, hi)):
        return False
    return bool(context.prove(make_and(make_order("le", lo, point), make_order("le", point, hi))))


def iter_breakpoints(context: Context, x: Term, body: Term) -> Iterator[Term]:
    """Yield the values of `x` at which `body` may change its branch or be singular."""
    functions = dict.fromkeys((*iter_branch_functions(body), *iter_singular_functions(body)))
    for function in (function for function in functions if x in function.free):
        candidates = [*guess_solutions(function, x)]
        for wave in (part for part in iter_subterms(function, under_binders=False) if part.op in WAVE_OPS):
            for k in range(-MAX_QUARTER_TURNS, MAX_QUARTER_TURNS + 1):
                candidates += guess_solutions(wave.args[0], x, k * PI / 2)
        for point in candidates:
            if "apply" in function.ops or context.evaluator.is_always_zero(substitute(function, {x: point})):
                yield context.normalize(point)
    for part in iter_subterms(body, under_binders=False):
        if part.op == "floor" and x in part.free:
            for k in range(-MAX_INTEGER_BREAKPOINT, MAX_INTEGER_BREAKPOINT + 1):
                yield from map(context.normalize, guess_solutions(part.args[0], x, make_number(k)))


def find_breakpoint(context: Context, integral: Term) -> Term | None:
    points = iter_breakpoints(context, *integral.args[:2])
    return next((point for point in points if is_in_range(context, integral, point)), None)
