"""Format the notation that has no kernel operator. The text also names the abstraction variable that replaces it."""

from symvc.documents.formulas.surface_terms import VALUE_FUNCTION, is_call, split_binder
from symvc.kernel.terms import Term
from symvc.printing.text import to_text
from symvc.syntax.conversion import UnsupportedNotationError, convert_operator
from symvc.syntax.surface import CONNECTIVES, TRUE, Node

INFIXES = {"in": "in", "notin": "not in", "sim": "~", "cup": "or", "cap": "and", "given": "|", "subset": "within"}


def format_notation(term: Node) -> str:
    return to_text(_to_printable_term(term))


def _to_printable_term(node: Node) -> Term:
    """Convert `node`, with a variable named by its text in place of each part that has no kernel term."""
    if node.op == "apply" or node.op.startswith("tex."):
        return Term.make_variable(_format_operator(node))
    arguments = list(map(_to_printable_term, node.args))
    if node.op in (*CONNECTIVES, "indicator"):  # an event is a formula that prints as its name
        arguments = [
            Term.make("gt", argument, argument.coerce(0), data="event") if argument.op == "var" else argument
            for argument in arguments
        ]
    try:
        return convert_operator(node, arguments)
    except UnsupportedNotationError:
        return Term.make_variable(f"{node.op}({', '.join(map(to_text, arguments))})")


def _format_list(*terms: Node) -> str:
    return ", ".join(map(format_notation, terms))


def _format_subscript(term: Node) -> str:
    return f"_({format_notation(term)})" if term.args else f"_{format_notation(term)}"


def _format_operand(term: Node) -> str:
    """Format an operand of a sign in INFIXES. These signs have no precedence, so a compound operand is bracketed."""
    term = term.args[0] if term.op == "tex.event" else term
    is_compound = term.op in CONNECTIVES or term.op.removeprefix("tex.") in INFIXES
    return f"({format_notation(term)})" if is_compound else format_notation(term)


def _format_operator(term: Node) -> str:
    op, args = term.op.removeprefix("tex."), term.args
    match op:
        case "apply" if args[0] is VALUE_FUNCTION:
            return f"{format_notation(args[1])}({_format_list(*args[2:])})"
        case "apply" if len(args) == 2 and not is_call(term):
            return args[0].name + _format_subscript(args[1])
        case "apply":
            return f"{args[0].name}({_format_list(*args[1:])})"
        case "E" | "P" | "Var":
            body, subscript, given = args
            script = f"_({format_notation(subscript)})" if subscript.args else ""
            suffix = f" | {format_notation(given)}" if given.args else ""
            return f"{op}{script}[{format_notation(body)}{suffix}]"
        case "over":
            member, body, condition = split_binder(term)
            if term.data == "setof":
                return f"{{{format_notation(condition)}: {format_notation(body)}}}"
            return (
                f"{term.data}({format_notation(body)}; {format_notation(member if condition is TRUE else condition)})"
            )
        case "definite" | "derivative" | "limit":
            x, body, *limits = args
            name, points = "integral" if op == "definite" else op, "..".join(map(format_notation, limits))
            return f"{name}({format_notation(body)}; {x.name} = {points}{term.data or ''})"
        case "span":
            return f"{format_notation(args[0])} = {format_notation(args[1])}..{format_notation(args[2])}"
        case "list" | "event":
            return _format_list(*args)
        case "tuple" | "set" | "inner":
            left, right = term.data or ("{}" if op == "set" else "<>")
            return f"{left}{_format_list(*args)}{right}"
        case "norm":
            return f"||{format_notation(args[0])}||" + "".join(_format_subscript(order) for order in args[1:])
        case "dots":
            return "..."
        case _ if op in INFIXES:
            return f"{_format_operand(args[0])} {INFIXES[op]} {_format_operand(args[1])}"
    return f"{term.data or op}({_format_list(*args)})"
