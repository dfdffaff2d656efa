"""Recognise the notation for entropies, divergences and distributions."""

import re
from collections.abc import Sequence

from symvc.documents.formulas.surface_terms import get_symbol, is_name
from symvc.kernel.trees import iter_subterms
from symvc.syntax.surface import TWO, Node, make_node, make_variable

NOT_A_NUMBER = make_variable("not a number")  # the detail of a mark that says only that its name is a distribution
DIVERGENCE = re.compile(r"(?:[Dd]_)?(?:KL|kl)|D")
TOTAL_VARIATION = re.compile(r"(?:[Dd]_|delta_)?(?:TV|tv)")
DISTRIBUTION = re.compile(r"(?:[PQRGpqrg]|mu|nu|rho|pi)(?:_(?:hat|bar|tilde|star|bb))?'*")
RANDOM_VARIABLE = re.compile(r"[JSTU-Z](?:_(?:hat|tilde))?'*")


def get_measure_kind(term: Node) -> str:
    """Return "KL", "TV", "chi", "hellinger", "H" or "I" if `term` is written as one, and otherwise ""."""
    if term.op == "pow" and term.args[1] is TWO and term.args[0].op == "apply" and get_pair(term.args[0]):
        name, pair = term.args[0].args[0].name, get_pair(term.args[0])
        return {"chi": "chi", "H": "hellinger"}.get(name, "") if all(map(is_distribution_name, pair)) else ""
    if term.op == "tex.norm" and len(term.args) == 2:
        letters = term.args[1].args if term.args[1].op == "mul" else term.args[1:]
        return "TV" if TOTAL_VARIATION.fullmatch("".join(x.name if x.op == "var" else "?" for x in letters)) else ""
    if term.op != "apply" or len(term.args) < 2:
        return ""
    name, has_bar = term.args[0].name, term.args[1].op == "tex.given"
    if DIVERGENCE.fullmatch(name) and get_pair(term) and (has_bar or name != "D"):
        return "KL"
    if TOTAL_VARIATION.fullmatch(name) and get_pair(term):
        return "TV"
    return name if name in ("H", "I") and split_variables(term) is not None else ""


def is_distribution_name(term: Node) -> bool:
    return is_name(term) and DISTRIBUTION.fullmatch(get_symbol(term).name) is not None


def get_density_name(name: str) -> str:
    """Return p for P: a distribution and its density are one sequence."""
    return name[0].lower() + name[1:]


def get_pair(call: Node) -> Sequence[Node]:
    arguments = call.args[1].args if len(call.args) == 2 and call.args[1].op == "tex.given" else call.args[1:]
    return arguments if len(arguments) == 2 else ()


def split_variables(call: Node) -> tuple[list[Node], list[Node]] | None:
    """Return the random variables of `call` before and after its bar, or None if it has other arguments."""
    sides = call.args[1].args if call.args[1].op == "tex.given" else (make_node("tex.list", *call.args[1:]),)
    groups = [list(side.args) if side.op == "tex.list" else [side] for side in sides]
    variables = [x for group in groups for x in group]
    if not all(is_name(x) and RANDOM_VARIABLE.fullmatch(get_symbol(x).name) for x in variables):
        return None
    return groups[0], groups[1] if groups[1:] else []


def has_measure(term: Node) -> bool:
    return any(map(get_measure_kind, iter_subterms(term)))
