"""The two linear programs of Farkas's lemma, of which exactly one has a solution. Z3 solves them in rationals."""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from time import monotonic

from flint import fmpz

from symvc.classes.effort import TooLarge
from symvc.classes.geometry.certificates import Radon
from symvc.classes.geometry.points import Points
from symvc.classes.labels import Labelling
from symvc.errors import InternalError
from symvc.kernel.oracles import z3_process

LP_TIMEOUT_SECONDS = 60


def find_separator(points: Points, labels: Labelling, indices: Iterable[int]) -> list[Fraction] | None:
    """Return θ such that θ·(1, x) has the sign of the label for each point in `indices`, or None if there is none."""
    constraints = (f"(>= {_format_linear_form(labels[index] * points.vectors[index])} 1)" for index in indices)
    return _solve_constraints(points.vectors.shape[1], constraints)


def find_hull_intersection(points: Points, labels: Labelling, indices: Sequence[int]) -> Radon:
    """Return a common point of the convex hulls of the two labels, which must intersect."""
    signed = [labels[index] * points.vectors[index] for index in indices]
    balanced = [f"(= {_format_linear_form(column)} 0)" for column in zip(*signed, strict=True)]
    total = f"(= {_format_linear_form(abs(vector[0]) for vector in signed)} 2)"
    nonnegative = [f"(>= v{index} 0)" for index in range(len(indices))]
    solution = _solve_constraints(len(indices), [*balanced, total, *nonnegative])
    if solution is None:
        raise InternalError("the convex hulls of two point sets are neither separable nor intersecting")
    values = zip(indices, solution, strict=True)
    weights = sorted((index, value * points.vectors[index, 0]) for index, value in values if value)
    return Radon(*({index: weight for index, weight in weights if labels[index] == label} for label in (1, -1)))


def _format_linear_form(coefficients: Iterable[int]) -> str:
    terms = (f"(* {fmpz(coefficient)} v{index})" for index, coefficient in enumerate(coefficients) if coefficient)
    return f"(+ 0 {' '.join(terms)})"


def _solve_constraints(unknown_count: int, constraints: Iterable[str]) -> list[Fraction] | None:
    names = [f"v{index}" for index in range(unknown_count)]
    script = [
        *(f"(declare-const {name} Real)" for name in names),
        *(f"(assert {constraint})" for constraint in constraints),
        "(check-sat-using smt)",
        *(f"(get-value ({name}))" for name in names),
    ]
    answer, _, values = (z3_process.run_script("".join(script), monotonic() + LP_TIMEOUT_SECONDS) or "").partition("\n")
    if answer.strip() == "unsat":
        return None
    if answer.strip() != "sat":
        raise TooLarge(f"a linear program in {unknown_count} unknowns was not solved in {LP_TIMEOUT_SECONDS} s")
    return [_parse_rational(value) for value in re.split(r"\(\(v\d+", values)[1:]]


def _parse_rational(text: str) -> Fraction:
    """Parse an SMT-LIB rational such as `(- (/ 1.0 3.0))`."""
    magnitude = Fraction(*(int(fmpz(digits)) for digits in re.findall(r"(\d+)\.0", text)))
    return -magnitude if "-" in text else magnitude
