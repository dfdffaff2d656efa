"""Give the variable of a definite integral, a limit or a derivative its scope, and name the special functions."""

from symvc.kernel.trees import FUNCTION
from symvc.syntax.surface import INFINITY, ONE, Node, make_node

MINUS_INFINITY = make_node("neg", INFINITY)
KERNEL_FUNCTIONS = {"sin": "sin", "cos": "cos", "tan": "tan", "arcsin": "asin", "arccos": "acos", "arctan": "atan"}
RECIPROCALS = {"sec": "cos", "csc": "sin", "coth": "tanh"}
MIN_DEGREES = 10  # sin(30) may be in degrees


def normalize_calculus(term: Node) -> Node:
    """Return `term` with one of the binders in CALCULUS_BINDERS or a kernel function, or unchanged if none fits."""
    match term.op, term.args:
        case "tex.function", (argument,) if not _may_be_in_degrees(argument) and argument.op != "tex.tuple":
            if term.data in KERNEL_FUNCTIONS:
                return make_node(KERNEL_FUNCTIONS[term.data], argument)
            if term.data in RECIPROCALS:
                return make_node("div", ONE, make_node(RECIPROCALS[term.data], argument))
            if term.data == "cot":
                return make_node("div", make_node("cos", argument), make_node("sin", argument))
        case "tex.leibniz", (body, x, *points) if _is_number_variable(x):
            return make_node("tex.derivative", x, body, *(points or [x]))
        case "tex.lim", (body, under, over) if len(under.args) == 1 and under.args[0].op == "tex.to" and not over.args:
            x, point = under.args[0].args
            if _is_number_variable(x) and x not in point.free:
                return make_node("tex.limit", x, body, point, data=under.args[0].data)
        case "tex.integral", (body, under, over) if under.args[0].args and _is_number_variable(
            x := under.args[0].args[0]
        ):
            start = under.args[0].args[1]
            if over.args:
                return make_node("tex.definite", x, body, start, over.args[0])
            if start.op == "var" and start.name == "R_bb":
                return make_node("tex.definite", x, body, MINUS_INFINITY, INFINITY)
    return term


def _is_number_variable(term: Node) -> bool:
    return term.op == "var" and term.sort != FUNCTION


def _may_be_in_degrees(angle: Node) -> bool:
    return angle.op == "num" and bool(angle.data >= MIN_DEGREES)
