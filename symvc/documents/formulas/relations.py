"""Split an assumed formula into atomic facts: "a, b in [0, 1]" gives four inequalities."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from symvc.documents.formulas.declarations import LAST_SET, make_declaration
from symvc.documents.formulas.spaces import get_cone_property, get_dimensions
from symvc.documents.formulas.surface_terms import (
    ORDER_RELATIONS,
    find_index_variables,
    get_symbol,
    is_index,
    is_name,
    is_plain,
    make_binder,
)
from symvc.kernel.trees import INTEGER, get_conjuncts, iter_subterms
from symvc.syntax.latex.ranges import match_integer_range
from symvc.syntax.surface import (
    DOTS,
    INFINITY,
    ONE,
    RELATIONS,
    TRUE,
    ZERO,
    Node,
    is_statement,
    make_and,
    make_node,
    make_or,
    make_tex_list,
    make_variable,
)

GENERIC_INDEX = make_variable("i")
NUMBER_SET = re.compile(r"(?P<letter>[NZR])(?:_(?:bb|bf)(?:_(?P<mark>.+))?)?")
ASYMPTOTIC_RELATIONS = frozenset(
    {"tex.ll", "tex.gg", "tex.lesssim", "tex.gtrsim", "tex.asymp", "tex.approx", "tex.to", "tex.propto"}
)
MEMBERSHIPS = ("member", "vector", "matrix")  # the kinds of declaration whose detail is a set that has their subject
LOEWNER_RELATIONS = frozenset({"tex.succeq", "tex.preceq", "tex.succ", "tex.prec"})


class ListMember(NamedTuple):
    """An item of a list. For the run `X_1, ..., X_n`, it is `X_i` with the limits of i."""

    term: Node
    limits: tuple[Node, Node] | None = None

    def quantify(self, formula: Node) -> Node:
        """Return that `formula`, which speaks of this member, holds for the whole run."""
        if self.limits is None or formula.op == "is" or GENERIC_INDEX not in formula.free:
            return formula
        return make_binder("forall", GENERIC_INDEX, formula, make_node("tex.span", GENERIC_INDEX, *self.limits))


def list_members(term: Node) -> list[ListMember]:
    if term.op not in ("tex.list", "tex.tuple", "tex.set") or (DOTS not in term.args and term.op != "tex.list"):
        return [ListMember(term)]
    parsed_members: list[ListMember] = []
    items = list(term.args)
    while DOTS in items[1:]:
        dots = items.index(DOTS, 1)
        is_finite = dots + 1 < len(items)
        last = items[dots + 1] if is_finite else items[dots - 1]
        start = next((index for index in range(dots) if _list_run(items[index], last, is_finite)), None)
        if start is None or not _is_consecutive(items[start:dots]):
            return [ListMember(item) for item in term.args] if term.op == "tex.list" else [ListMember(term)]
        parsed_members += [*map(ListMember, items[:start]), *_list_run(items[start], last, is_finite)]
        items = items[dots + 2 :]
    return [*parsed_members, *map(ListMember, items)]


def list_member_terms(term: Node) -> list[Node]:
    return [member.term for member in list_members(term)]


def _is_consecutive(items: list[Node]) -> bool:
    """Return False for `a_2, a_4`, which does not start a run over every index."""
    values = [item.args[-1].data for item in items if item.op == "apply" and item.args[-1].op == "num"]
    return all(value == values[0] + offset for offset, value in enumerate(values))


def _list_run(first: Node, last: Node, is_finite: bool) -> list[ListMember]:
    if first.op == last.op == "tex.tuple":
        return [member for pair in zip(first.args, last.args, strict=False) for member in _list_run(*pair, is_finite)]
    differences: set[tuple[Node, Node]] = set()
    general = _generalize_pair(first, last, differences)
    if general is None or len(differences) != 1 or GENERIC_INDEX in last.free:
        return []
    low, high = differences.pop()
    return [ListMember(general, (low, high if is_finite else INFINITY))]


def _generalize_pair(first: Node, last: Node, differences: set[tuple[Node, Node]]) -> Node | None:
    """Return the term of which `first` and `last` are instances. The indices in which they differ are collected."""
    if first is last:
        return first
    if (first.op, len(first.args)) != (last.op, len(last.args)) or not first.args:
        return None
    pairs = list(zip(first.args, last.args, strict=True))
    if first.op == "apply" and get_symbol(first) is not get_symbol(last):
        return None
    parts = [
        _generalize_pair(*pair, differences) if first.op != "apply" or is_name(pair[0]) else None for pair in pairs
    ]
    general = []
    for part, pair in zip(parts, pairs, strict=True):
        if part is None and first.op != "apply":
            return None
        if part is None and pair[0] is not pair[1]:
            differences.add(pair)
        general.append(part if part is not None else pair[0] if pair[0] is pair[1] else GENERIC_INDEX)
    return make_node(first.op, *general, data=first.data)


def get_run_length(term: Node) -> Node | None:
    """Return the n of `X_1, ..., X_n`."""
    limits = next((member.limits for member in list_members(term) if member.limits), None)
    return limits[1] if limits and limits[0] is ONE and limits[1] is not INFINITY else None


def list_subjects(formula: Node) -> list[ListMember]:
    """Return the names that words about `formula` speak of: m and d in `m >= d >= 1`."""
    if formula.op == "and":
        parts = formula.args if formula.args[0].op in ORDER_RELATIONS else formula.args[:1]
        return list(dict.fromkeys(name for part in parts for name in list_subjects(part)))
    if formula.op in ORDER_RELATIONS:
        sides = [member for side in formula.args for member in list_members(side)]
    else:
        sides = list_members(formula.args[0] if is_statement(formula) and formula.args else formula)
    return [side for side in sides if is_name(side.term)]


def get_subjects(formula: Node) -> list[Node]:
    return [member.term for member in list_subjects(formula)]


def is_range(formula: Node) -> bool:
    """Return whether `formula` compares a name with something that does not contain that name."""
    if formula.op in ("and", "or"):
        return all(map(is_range, formula.args))
    if formula.op not in (*ORDER_RELATIONS, "tex.in", "eq"):
        return False
    left, right = formula.args
    if formula.op == "eq":
        return is_name(left) and not right.free
    pairs = [(left, right), (right, left)] if formula.op in ORDER_RELATIONS else [(left, right)]
    return any(
        all(is_name(member) and member not in iter_subterms(other) for member in list_member_terms(one))
        for one, other in pairs
    )


def translate_membership(member: Node, domain: Node) -> Node | None:
    """Return `member \\in domain` in the kernel's language, if `domain` is a set of real numbers."""
    if domain.op == "tex.tuple" and len(domain.args) == 2:
        low, high = domain.args
        bounds = []
        if INFINITY not in low.args:
            bounds.append(make_node("le" if domain.data[0] == "[" else "lt", low, member))
        if high is not INFINITY:
            bounds.append(make_node("le" if domain.data[1] == "]" else "lt", member, high))
        return make_and(*bounds) if bounds else make_declaration("real", member)
    if limits := match_integer_range(make_tex_list(make_node("tex.in", GENERIC_INDEX, domain)), make_tex_list()):
        upper = TRUE if limits[2] is INFINITY else member <= limits[2]
        return make_and(make_node("integer", member), limits[1] <= member, upper)
    if domain.op == "tex.set" and domain.args and DOTS not in domain.args:
        signed = (
            (make_node("neg", element.args[0]), element.args[0]) if element.op == "tex.pm" else (element,)
            for element in domain.args
        )
        return make_or(*(make_node("eq", member, value) for values in signed for value in values))
    if (number_set := _match_number_set(domain)) is None:
        return None
    letter, mark = number_set
    if mark not in ("", "plus", "plus_plus", "star", ">0", ">=0", "0"):
        return None
    # Authors differ on whether N and R_+ contain zero; `list_conventional_bounds` has the stronger reading.
    is_strict = mark in ("plus_plus", ">0") or (letter == "N" and mark in ("plus", "star"))
    sign = ZERO < member if is_strict else make_node("ne", member, ZERO) if mark == "star" else ZERO <= member
    if letter == "R":
        return sign if mark else make_declaration("real", member)
    return make_and(make_node("integer", member), sign if mark or letter == "N" else TRUE)


def _match_number_set(domain: Node) -> tuple[str, str] | None:
    """Return the letter and the subscript or superscript of N, Z or R."""
    match = NUMBER_SET.fullmatch(get_symbol(domain).name) if is_name(domain) else None
    if match is None or (domain.op == "apply" and (domain.args[1:] != (ZERO,) or "_" not in match[0])):
        return None
    return match["letter"], "0" if domain.op == "apply" else (match["mark"] or "").strip("()")


def list_conventional_bounds(formula: Node) -> Iterator[Node]:
    """Yield that the members of N, Z_+ or R_+ in `formula` are not zero."""
    if formula.op == "tex.in" and _match_number_set(formula.args[1]) in (("N", ""), ("Z", "plus"), ("R", "plus")):
        yield from (ZERO < member for member in list_member_terms(formula.args[0]) if member.op == "var")


def classify_domain(domain: Node) -> str:
    """Return the kind of declaration that membership of `domain` makes."""
    base, exponent = domain.args if domain.op == "pow" else (domain, None)
    if base.op == "div" or (base.op == "mul" and base.args[0].op == "div"):  # Z/nZ
        return "modular_arithmetic"
    name = get_symbol(base).name if is_name(base) else ""
    if name.startswith("C_bb"):
        return "complex_numbers"
    if name.startswith(("F_bb", "GF")) or (name.startswith("Z_bb") and base.op == "apply"):
        return "modular_arithmetic"
    if dimensions := get_dimensions(domain):
        return "vector" if len(dimensions) == 1 else "matrix"
    has_shape = exponent is not None and exponent.op in ("mul", "tex.list")
    return "matrices" if has_shape or re.match(r"(?:S_bb|GL|SL|SO|Sym|M_bb)(?![a-z])", name) else "member"


def split_relation(formula: Node) -> Iterator[Node]:
    if formula.op == "and":
        for part in formula.args:
            yield from split_relation(part)
    elif formula.op == "eq" and (limits := match_integer_range(make_tex_list(formula), make_tex_list())):
        index, low, high = limits
        yield from split_relation(make_and(make_node("integer", index), low <= index, index <= high))
    elif _is_almost_sure(formula):  # it is taken to be sure
        yield from split_relation(formula.args[0].args[0])
    elif formula.op in ASYMPTOTIC_RELATIONS or "tex.O" in formula.ops:
        yield from (make_declaration("bounded", side) for side in formula.args if is_name(side))
    elif formula.op in ("tex.define", "tex.defines"):
        yield from split_relation(make_node("eq", *formula.args))
    elif formula.op == "tex.maps":
        names = filter(is_name, list_member_terms(formula.args[0]))
        yield from (make_declaration("map", name, *formula.args[1:]) for name in names)
    elif formula.op == "tex.subset" and formula.args[0].op == "var" and get_dimensions(formula.args[1]):
        yield make_declaration("set", *formula.args)
        yield make_declaration("last_set", LAST_SET, formula.args[0])
    elif formula.op in ("tex.in", "tex.sim", *RELATIONS, *LOEWNER_RELATIONS):
        left, right = (list_members(side) if side.op == "tex.list" else [ListMember(side)] for side in formula.args)
        for one in left:
            for other in right:
                for part in _split_pair(formula.op, one.term, other.term):
                    yield (one if one.limits else other).quantify(part)
    else:
        yield formula


def _is_almost_sure(formula: Node) -> bool:
    if formula.op != "eq" or formula.args[0].op != "tex.P" or formula.args[1] is not ONE:
        return False
    event, _, condition = formula.args[0].args
    return is_statement(event) and is_plain(event) and not condition.args


def _split_pair(op: str, left: Node, right: Node) -> Iterator[Node]:
    if op in ORDER_RELATIONS and (INFINITY in (left, right) or make_node("neg", INFINITY) in (left, right)):
        return
    if op == "tex.in" and (translated := translate_membership(left, right)) is not None:
        yield from get_conjuncts(translated)
        if _match_number_set(right) == ("Z", ""):
            yield make_declaration("real", left)  # of any size or sign
    elif op == "tex.in" and is_name(left) and right.data != "subdifferential":
        kind = classify_domain(right)
        yield make_declaration(kind, left, right) if kind in MEMBERSHIPS else make_declaration(kind, left)
        if cone_property := get_cone_property(right):
            yield make_declaration(cone_property, left)
    elif op in LOEWNER_RELATIONS:
        yield from (make_declaration("matrices", side) for side in (left, right) if is_name(side))
        yield make_node(op, left, right)
    elif op == "tex.sim":
        is_joint = left.op == "tex.tuple" and DOTS not in left.args
        random_variables = left.args if is_joint else list_member_terms(left)
        yield from (make_declaration("law", variable, right) for variable in random_variables if is_name(variable))
    else:
        yield make_node(op, left, right)


def find_definition(formula: Node) -> Node | None:
    """Return `formula` as tex.define(name, body), if it has the form of a definition."""
    if formula.op not in ("eq", "tex.define", "tex.defines"):
        return None
    name, body = formula.args[::-1] if formula.op == "tex.defines" else formula.args
    is_circular = name in iter_subterms(body) or (name.op == "var" and name in body.free)
    if not is_name(name) or is_circular or body.op == "tex.list" or not body.ops.isdisjoint({"tex.O", "tex.pm"}):
        return None
    if name.op == "apply" and not all(is_name(arg) or is_index(arg) or arg.op == "tex.tuple" for arg in name.args[1:]):
        return None if formula.op == "eq" and DOTS not in name.args else make_node("tex.define", name, body)
    return make_node("tex.define", name, body)


def get_parameters(definition: Node) -> frozenset[Node]:
    """Return the variables in the name that the body depends on. A capital subscript that it lacks is a label."""
    name, body = definition.args
    used = {variable.name for variable in body.free}
    arguments = (arg for arg in name.args[1:] if arg.op == "var" or is_index(arg))
    inside = {variable for arg in arguments for variable in arg.free if variable.sort != INTEGER}
    return frozenset(variable for variable in inside if variable.name in used) | find_index_variables(name)
