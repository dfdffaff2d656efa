"""Recognize the notations for an index that ranges over consecutive integers."""

from symvc.syntax.surface import DOTS, INFINITY, ONE, Node, is_scalar, make_node, make_number, make_tex_list

IndexRange = tuple[Node, Node, Node]  # the index, and its first and last values


def match_integer_range(subscript: Node, superscript: Node) -> IndexRange | None:
    r"""Match `i = 1` with superscript `n`, `1 \le i \le n`, `i \ge 1`, `i \in [n]` or `i = 1, \dots, n`."""
    if len(subscript.args) != 1:
        return None
    condition = subscript.args[0]
    if superscript.args:
        limits = (condition.args[0], condition.args[1], superscript.args[0]) if condition.op == "eq" else None
    else:
        limits = _match_range_condition(condition)
    if limits is None or limits[0].op != "var" or limits[0] in limits[1].free:
        return None
    return limits if is_scalar(limits[1]) and (limits[2] is INFINITY or is_scalar(limits[2])) else None


def match_integer_ranges(subscript: Node, superscript: Node) -> list[IndexRange]:
    """Return one range for each index (two for `i, j = 1`), or an empty list if any fails to match."""
    conditions = [subscript]
    only = subscript.args[0] if len(subscript.args) == 1 else None
    if only is not None and only.op in ("eq", "tex.in") and only.args[0].op == "tex.list":
        indices, values = only.args
        conditions = [make_tex_list(make_node(only.op, index, values)) for index in indices.args]
    ranges = [limits for condition in conditions if (limits := match_integer_range(condition, superscript))]
    return ranges if len({index for index, _, _ in ranges}) == len(conditions) else []


def _match_range_condition(condition: Node) -> IndexRange | None:
    match condition.op, condition.args:
        case "ge", (index, lo) if lo.op == "num":
            return index, lo, INFINITY
        case "and", (low, high) if {low.op, high.op} <= {"le", "lt"} and low.args[1] is high.args[0]:
            (lo, index), hi = low.args, high.args[1]
            if low.op == "lt" and lo.op != "num":
                return None
            last = hi if high.op == "le" or hi is INFINITY else make_node("add", hi, make_node("neg", ONE))
            return index, lo if low.op == "le" else make_number(lo.data + 1), last
        case "tex.in", (index, values) if values.op == "tex.tuple" and values.data == "[]" and len(values.args) == 1:
            return index, ONE, values.args[0]
        case "tex.in" | "eq", (index, values) if values.op in ("tex.set", "tex.list") and len(values.args) > 2:
            *first, dots, hi = values.args
            is_consecutive = all(
                term.op == "num" and term.data == first[0].data + step for step, term in enumerate(first)
            )
            if dots is DOTS and (len(first) == 1 or is_consecutive):
                return index, first[0], hi
    return None
