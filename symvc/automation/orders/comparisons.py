"""Split a relation with O(...) or its relatives into comparisons of two terms."""

from typing import NamedTuple

from symvc.errors import SymvcError
from symvc.kernel.analysis.orders import OrderNotation, has_order
from symvc.kernel.terms import ONE, ZERO, Term, make_term
from symvc.printing.text import to_text

DIRECTIONS = frozendict(le=1, lt=1, ge=-1, gt=-1, eq=0)
UPPER_KINDS, VANISHING_KINDS = ("O", "O_tilde", "o"), ("o", "omega")


class Comparison(NamedTuple):
    """`small <= C*large` for some positive C, or for every one if `is_vanishing`."""

    small: Term
    large: Term
    is_vanishing: bool = False


class OrderTerm(NamedTuple):
    sign: int
    scale: Term  # its argument, times its factors
    notation: OrderNotation


class OrderClaim(NamedTuple):
    comparisons: tuple[Comparison, ...]  # the claim is their conjunction
    scale: Term
    notation: OrderNotation


def split_order_claim(claim: Term) -> OrderClaim:
    """Return the meaning of `claim`. Raise SymvcError if it has no agreed one."""
    if claim.op not in DIRECTIONS:
        raise SymvcError("an order such as O(...) can only occur in a single equation or inequality")
    direction = DIRECTIONS[claim.op]
    (left, left_orders), (right, orders) = map(_split_side, claim.args)
    if not orders and direction:
        direction, left, left_orders, right, orders = -direction, right, [], left, left_orders
    kinds = {order.notation.kind for order in orders}
    if len(kinds) != 1 or (orders[1:] and not kinds <= set(UPPER_KINDS)):
        raise SymvcError(f"the right side of {to_text(claim)} needs one order, or a sum of O(...) terms")
    (sign, scale, notation), kind = orders[0], orders[0].notation.kind
    if left_orders:
        left, right, direction = _absorb_left_orders(claim, _subtract(left, right), left_orders, orders[0]), ZERO, 0
    difference = _subtract(left, right) if sign > 0 else _subtract(right, left)
    is_upper = kind in UPPER_KINDS
    if direction and kind != "Theta" and any((direction == order.sign) != is_upper for order in orders):
        raise SymvcError(f"{to_text(claim)} bounds its left side in the direction that {kind}(...) leaves open")
    magnitude = _add(*(make_term("abs", order.scale) for order in orders))
    is_vanishing = kind in VANISHING_KINDS
    comparisons = []
    if is_upper or (kind == "Theta" and direction != -sign):
        comparisons.append(Comparison(difference, magnitude, is_vanishing))
    if is_upper and not direction:
        comparisons.append(Comparison(make_term("neg", difference), magnitude, is_vanishing))
    if not is_upper and direction != sign:
        comparisons += (Comparison(scale, difference, is_vanishing), Comparison(ZERO, scale))
    return OrderClaim(tuple(comparisons), magnitude, notation)


def _absorb_left_orders(claim: Term, difference: Term, left_orders: list[OrderTerm], right_order: OrderTerm) -> Term:
    """Return the extreme value of the left side, which stands for every function of its orders."""
    kinds, kind = {order.notation.kind for order in left_orders}, right_order.notation.kind
    if claim.op in ("eq", "le") and kind in UPPER_KINDS and kinds <= {"O", "Theta", kind} - {"o", "O_tilde"}:
        parts = [order.scale for order in left_orders] + [difference] * (difference is not ZERO)
        if claim.op == "eq" or difference is ZERO:
            return _add(*(make_term("abs", part) for part in parts))
    is_single = difference is ZERO and len(left_orders) == 1 and left_orders[0].sign == right_order.sign == 1
    if claim.op == "eq" and is_single and kinds <= {"Theta", kind} - {"o", "omega", "O_tilde"}:
        return left_orders[0].scale
    raise SymvcError(f"cannot compare the orders on the two sides of {to_text(claim)}")


def _add(*terms: Term) -> Term:
    summands = [term for term in terms if term is not ZERO]
    return make_term("add", *summands) if summands[1:] else next(iter(summands), ZERO)


def _subtract(left: Term, right: Term) -> Term:
    return left if right is ZERO else _add(left, make_term("neg", right))


def _split_side(term: Term) -> tuple[Term, list[OrderTerm]]:
    """Return the part of `term` that has no order, and the orders that are added to it."""
    if not has_order(term):
        return term, []
    positions = [position for position, arg in enumerate(term.args) if has_order(arg)]
    if term.op == "order" and not positions:
        return ZERO, [OrderTerm(1, term.args[0], term.data)]
    if term.op == "add":
        bases, orders = zip(*map(_split_side, term.args), strict=True)
        return _add(*bases), [order for group in orders for order in group]
    if term.op == "neg":
        base, inner = _split_side(term.args[0])
        return _subtract(ZERO, base), [order._replace(sign=-order.sign) for order in inner]
    if (term.op == "mul" and len(positions) == 1) or (term.op == "div" and positions == [0]):

        def replace_factor(factor: Term) -> Term:
            args = [factor if position in positions else arg for position, arg in enumerate(term.args)]
            kept = [arg for arg in args if arg is not ONE or term.op == "div"] or [ONE]
            return make_term(term.op, *kept) if kept[1:] else kept[0]

        base, inner = _split_side(term.args[positions[0]])
        scaled = [order._replace(scale=replace_factor(order.scale)) for order in inner]
        return ZERO if base is ZERO else replace_factor(base), scaled
    raise SymvcError(f"an order can only be added, or multiplied by a number, which it is not in {to_text(term)}")
