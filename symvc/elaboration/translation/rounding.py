"""Interpret equations and approximations whose numbers are rounded to a few digits."""

from decimal import Decimal
from itertools import product

from flint import fmpq

from symvc.kernel.trees import iter_subterms, substitute
from symvc.syntax.surface import Node, make_and, make_node, make_number, make_or

MAX_ROUNDED_NUMBERS = 3
APPROXIMATION_TOLERANCE = make_number(1, 10)  # the relative error that ≈ is allowed before it is called wrong
INEXACT_OPS = frozenset({"log", "logbase", "exp", "e", "pi", "sqrt", "decimal"})


def _get_significant_digits(number: Node) -> str:
    return (number.data if number.op == "decimal" else str(number.data)).replace(".", "").lstrip("0")


def _get_ulp(number: Node, is_approximation: bool) -> fmpq:
    """Return the unit in the last printed place. After ≈, the trailing zeros of an integer are not significant."""
    if number.op == "decimal":
        return fmpq(1, 10 ** len(number.data.partition(".")[2]))
    digits = _get_significant_digits(number)
    return fmpq(10 ** (len(digits) - len(digits.rstrip("0"))) if is_approximation else 1)


def _get_value(number: Node) -> fmpq:
    return fmpq(*Decimal(number.data).as_integer_ratio()) if number.op == "decimal" else number.data


def _list_rounded_numbers(claim: Node) -> list[Node]:
    left, right = claim.args
    printed = [part for part in iter_subterms(right) if part.op == "decimal" and part not in iter_subterms(left)]
    if right.op == "num" and not left.free and (claim.op != "eq" or (left.ops & INEXACT_OPS and right.data >= 10)):
        return [right]
    is_result = not left.free and not right.free and (len(printed) == 1 and right.size <= 5 and "exp" not in right.ops)
    rounded = [number for number in printed if is_result or len(_get_significant_digits(number)) > 1]
    rounded += (
        p
        for p in iter_subterms(left)
        if p.op == "decimal" and len(_get_significant_digits(p)) > 2 and p not in iter_subterms(right)
    )
    return rounded[:MAX_ROUNDED_NUMBERS]


def to_printed_precision(claim: Node) -> Node | None:
    """Return the claim that some values which round or truncate to the printed ones satisfy the `=` or `≈` in `claim`.

    Return None if no number in `claim` is rounded.
    """
    if claim.op not in ("eq", "tex.approx") or not (numbers := _list_rounded_numbers(claim)):
        return None
    intervals = []
    for number in numbers:
        unit = _get_ulp(number, claim.op != "eq")
        margin = unit * (fmpq(99, 100) if len(_get_significant_digits(number)) > 1 else fmpq(1, 2))
        intervals.append(
            [
                make_number(_get_value(number) - (margin if len(_get_significant_digits(number)) > 2 else unit / 2)),
                make_number(_get_value(number) + margin),
            ]
        )
    if claim.args[1] is numbers[0] and len(numbers) == 1:
        return make_and(intervals[0][0] <= claim.args[0], claim.args[0] <= intervals[0][1])
    corners = [
        [substitute(side, dict(zip(numbers, endpoints, strict=True))) for side in claim.args]
        for endpoints in product(*intervals)
    ]
    return make_and(
        make_or(*(left <= right for left, right in corners)), make_or(*(right <= left for left, right in corners))
    )


def make_tolerance_claim(claim: Node) -> Node:
    """Return the weakest claim that `a ≈ b` makes about two numbers."""
    left, right = claim.args
    unit = (
        make_number(_get_ulp(right, is_approximation=True))
        if right.op in ("num", "decimal")
        else make_node("abs", right)
    )
    difference = make_node("abs", make_node("add", left, make_node("neg", right)))
    return difference <= make_node("max", make_node("mul", APPROXIMATION_TOLERANCE, make_node("abs", right)), unit)
