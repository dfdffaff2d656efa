"""The fields of an entry of the operator table, which `signature.py` assembles."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from flint import arb, arb_series, fmpq

from symvc.kernel.intervals import Interval
from symvc.kernel.sorts import NUMERIC_SORTS, REAL, TermSort
from symvc.kernel.trees import Tree

# The kinds of sort that an argument may have, or a function from the sort of the first argument to the only such sort.
type Parameter = tuple[str, ...] | Callable[[Any], TermSort]
type TermFunction = Callable[..., Any]
type RangeFunction = Callable[[Any], Interval]


def make_true(term: Tree, *_: Tree) -> Tree:
    return term.make("true")


@dataclass(frozen=True, slots=True)
class Operator:
    """The definition of an operator. The defaults describe a real function of one number that is defined everywhere.

    `regularity`, `derivative` and `series` describe a function; the ring operations and sums have their rules in
    `calculus.py`.
    """

    parameters: tuple[Parameter, ...] = (NUMERIC_SORTS,)
    result: TermSort | Callable[..., TermSort] = REAL  # or a function of the sorts of the arguments
    rest: tuple[Parameter, ...] = ()  # a group of parameters that may follow any number of times
    is_binder: bool = False  # the first argument is a variable, which is bound in the second argument only
    accepts_data: Callable[[Any], bool] | None = None  # by default, the data must be None
    # Replaces `result` where shapes or the data matter. Called as `infer(data, *args)`, and may raise SortError.
    infer: Callable[..., TermSort] | None = None
    is_integer: Callable[..., bool] | None = None  # a further condition on the arguments for the sort INTEGER

    is_written: bool = False  # it occurs in the written form only
    lower: TermFunction | None = None  # the core form; called with arguments that are in core form

    # The formula under which the term has a value, given that its arguments do. None if no claim may contain it.
    domain: TermFunction | None = make_true
    # The value on Arb balls, followed by the term's data if any. It is not finite unless they lie in the domain.
    ball: Callable[..., arb] | None = None
    # The value on rationals, after a limit on its bit length. None if irrational, too long or outside the domain.
    exact: Callable[..., fmpq | None] | None = None
    # Called as `range(get_range, term, *term.args)`. It encloses the value, which is 0 outside the domain. None if
    # nothing is known, or to have a closed term evaluated.
    range: Callable[..., Interval | None] | None = None

    regularity: TermFunction | None = None  # a formula under which it is continuous, and has `derivative` if given
    derivative: TermFunction | None = None  # in core form, with respect to the only argument
    series: Callable[[arb_series], arb_series] | None = (
        None  # for a function that is analytic wherever `ball` is finite
    )
