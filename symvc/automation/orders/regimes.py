"""The limits that an order may refer to: those that are stated, or else those that the names of variables suggest."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from symvc.kernel.analysis.orders import OrderNotation
from symvc.kernel.terms import (
    INFINITY,
    INTEGER,
    ONE,
    REAL,
    ZERO,
    Term,
    get_free_variables,
    is_number,
    make_fresh_variable,
    make_term,
    make_variable,
    substitute,
)

SAMPLE_SIZE = re.compile(r"[mnNT](?:_\w+)?")
LARGE_NAME = re.compile(r"[dkKMmnNT](?:_\w+)?|\|.*\|")
SMALL_NAME = re.compile(r"(?:epsilon|eps|delta|eta|ε|δ|η)(?:_\w+)?")
# Beside another variable, these are parameters of a bound, and not what it is asymptotic in.
PARAMETER_NAME = re.compile(r"(?:[dkBDGKLMR]|delta|δ|sigma|alpha|beta)(?:_\w+)?|\|.*\|")


class Approach(NamedTuple):
    """`variable` tends to `point`, which is "oo", "0+", "0-" or, from both sides, "0"."""

    variable: Term
    point: str

    def __str__(self) -> str:
        return f"{self.variable.name} -> {self.point}"

    def list_sides(self) -> list[Approach]:
        return [self._replace(point=point) for point in (("0+", "0-") if self.point == "0" else (self.point,))]

    def get_size(self) -> Term:
        """Return a term that tends to infinity."""
        if self.point == "oo":
            return self.variable
        return make_term("div", ONE, self.variable if self.point == "0+" else make_term("abs", self.variable))

    def make_conditions(self, threshold: Term) -> tuple[Term, ...]:
        """Return the formulas that `get_size()` is at least `threshold`."""
        x = self.variable
        if self.point == "oo":
            return (make_term("ge", x, threshold),)
        radius = threshold if threshold is ONE else make_term("div", ONE, threshold)
        lower = (x > 0,) if self.point == "0+" else (make_term("neg", radius) <= x, make_term("ne", x, ZERO))
        return (*lower, x < 0 if self.point == "0-" else x <= radius)

    def make_limit(self, term: Term, *value: Term) -> Term:
        """Return the limit of `term`, or with `value`, the formula that it tends to that."""
        point, sides = (INFINITY, "+") if self.point == "oo" else (ZERO, self.point[1:] or "+-")
        return make_term("tendsto" if value else "lim", self.variable, term, point, *value, data=sides)

    def make_eventually(self, formula: Term) -> Term:
        """Return that `formula` holds near the point, which is approached from one side."""
        t = make_fresh_variable(make_variable("t"), [formula], REAL)
        step = make_term("floor", t) if self.variable.sort == INTEGER else t
        value = {"oo": step, "0+": 1 / t, "0-": -1 / t}[self.point]
        return make_term("eventually", t, substitute(formula, {self.variable: value}))


def suggest_approach(variable: Term) -> Approach | None:
    if variable.sort == INTEGER or LARGE_NAME.fullmatch(variable.name):
        return Approach(variable, "oo")
    return Approach(variable, "0+") if SMALL_NAME.fullmatch(variable.name) else None


def list_possible_approaches(variable: Term) -> list[Approach]:
    approach = suggest_approach(variable)
    return [approach] if approach else [Approach(variable, "oo"), Approach(variable, "0+")]


def list_varying(term: Term, notation: OrderNotation) -> list[Term]:
    """Return the numeric variables of `term` on which a constant must not depend."""
    limits, fixed = dict(notation.limits), notation.fixed
    numbers = filter(is_number, get_free_variables(term))
    return [x for x in numbers if x.name in limits or (fixed is not None and x.name not in fixed)]


def list_stated_approaches(claim: Term, notation: OrderNotation) -> list[Approach]:
    """Return the limits of `notation`. One whose variable is not in `claim` leaves both sides constant."""
    variables = {x.name: x for x in claim.free if is_number(x)}
    return [Approach(variables.get(name, make_variable(name)), point) for name, point in notation.limits]


def list_readings(variables: Sequence[Term]) -> list[Approach]:
    """Return every limit that an order in `variables` may mean, if none is stated."""
    leading = [x for x in variables if not PARAMETER_NAME.fullmatch(x.name)] or variables
    return [approach for x in leading for approach in list_possible_approaches(x)]
