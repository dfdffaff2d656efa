"""The notation for orders of growth. It has no core form: `automation/orders` reduces it to claims that have one.

    order (g)                          the number O(g), o(g), Omega(g), omega(g) or Theta(g)
    universal (formula, C1, C2, ...)   the formula holds for some positive numbers C1, C2, ...

The data of both is an `OrderNotation`.
"""

from typing import NamedTuple

from symvc.kernel.terms import Term

ORDER_OPS = frozenset({"order", "universal"})
ORDER_KINDS = ("O", "o", "Omega", "omega", "Theta", "O_tilde")
LIMIT_POINTS = ("oo", "0", "0+")


class OrderNotation(NamedTuple):
    kind: str = "O"
    limits: tuple[tuple[str, str], ...] = ()  # the stated regime: the name of each variable, and one of LIMIT_POINTS
    fixed: tuple[str, ...] | None = ()  # the names on which a constant may depend; None for all but the limits
    is_uniform: bool = False  # its constant is the same for all values of the variables that are not fixed


def has_order(*terms: Term) -> bool:
    return any(not ORDER_OPS.isdisjoint(term.ops) for term in terms)
