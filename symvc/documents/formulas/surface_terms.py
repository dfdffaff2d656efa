"""Surface terms: the output of the LaTeX parser, with normalized subscripts and explicit binders.

- X_1, w_t and R_S(h) become apply(X, 1), apply(w, t) and apply(R, S, h), whatever binds the subscript.

- A sup, sum, exists... over a range becomes tex.over (data: the operator), which binds its variable; see `make_binder`
  and `split_binder`.

- Under a binder of h, h(x) becomes apply(VALUE_FUNCTION, h, x).
"""

import re
from collections.abc import Collection, Iterator, Mapping

from symvc.documents.formulas.calculus import normalize_calculus
from symvc.documents.formulas.spelling import Spelling
from symvc.kernel.trees import FUNCTION, INTEGER, iter_subterms, substitute
from symvc.syntax.latex.ranges import match_integer_range
from symvc.syntax.surface import (
    CALCULUS_BINDERS,
    INFINITY,
    ONE,
    RANGE_BINDERS,
    TRUE,
    Node,
    is_statement,
    make_and,
    make_node,
    make_number,
    make_tex_list,
    make_variable,
    map_arguments,
)

VALUE_FUNCTION = make_variable("value", FUNCTION)
ORDER_RELATIONS = frozenset({"lt", "le", "gt", "ge"})
BINDER_PATTERN = re.compile(r"tex\.(sup|inf|(arg)?(max|min)|sum|product|union|intersection|forall|exists|lim|integral)")
PROBABILITY_OPS = frozenset({"tex.E", "tex.P", "tex.Var"})
SUBSCRIPT_PATTERN = re.compile(
    r"(?P<stem>.+)_\(?(?P<script>[ijklt]{2}|(?:[A-Za-z]|\d+)(?:,(?:[A-Za-z]|\d+))*)\)?(?P<primes>'*)"
)


def normalize_surface_term(term: Node, bound: Mapping[str, Node] | None = None) -> Node:
    bound = bound or {}
    if term.op == "var":
        return bound.get(term.name, term) if term.name in bound else _normalize_subscripts(term, (), bound)
    if term.op == "apply":
        return _normalize_subscripts(
            term.args[0], tuple(normalize_surface_term(arg, bound) for arg in term.args[1:]), bound
        )
    if term.op in Node.binders:
        index, body, *limits = term.args
        normalized_body = normalize_surface_term(body, {**bound, index.name: index})
        normalized_limits = (normalize_surface_term(limit, bound) for limit in limits)
        return make_node(term.op, index, normalized_body, *normalized_limits, data=term.data)
    term = normalize_calculus(map_arguments(term, lambda arg: normalize_surface_term(arg, bound)))
    if term.op == "tex.setof" and term.args[0].op == "tex.in" and term.args[0].args[0].op == "var":
        return make_binder("setof", term.args[0].args[0], term.args[1], term.args[0])
    return _normalize_binder(term) if BINDER_PATTERN.fullmatch(term.op) else term


def _normalize_subscripts(symbol: Node, arguments: tuple[Node, ...], bound: Mapping[str, Node]) -> Node:
    name = symbol.name
    while match := SUBSCRIPT_PATTERN.fullmatch(name):
        scripts = list(match["script"]) if match["script"].isalpha() else match["script"].split(",")
        arguments = (
            *(make_number(int(s)) if s.isdecimal() else bound.get(s, make_variable(s)) for s in scripts),
            *arguments,
        )
        name = match["stem"] + match["primes"]
    return make_node("apply", make_variable(name, FUNCTION), *arguments) if arguments else symbol


def _normalize_binder(term: Node) -> Node:
    body, subscript, superscript = term.args
    kind = term.op.removeprefix("tex.")
    if limits := match_integer_range(subscript, superscript) if kind not in ("lim", "integral") else None:
        index, lo, hi = limits
        return make_binder(kind, index, body, make_node("tex.span", index, lo, hi))
    if not subscript.args:
        return term
    if len(subscript.args) == 1 and subscript.args[0].op == "le" and not superscript.args:  # i <= n
        index, last = subscript.args[0].args
        if index.op == "var" and Spelling.SAMPLE_INDEX.matches(index.name) and is_index(last):
            return make_binder(kind, index, body, make_node("tex.span", index, ONE, last))
    excludes_index = kind == "sum" and len(subscript.args) == 2 and subscript.args[1].op == "ne"
    if excludes_index and (limits := match_integer_range(make_tex_list(subscript.args[0]), superscript)):
        return make_binder(
            kind,
            limits[0],
            make_node("mul", make_node("indicator", subscript.args[1]), body),
            make_node("tex.span", *limits),
        )
    *others, last = subscript.args
    if all(item.op == "var" for item in others) and (last.op == "var" or last.op == "tex.in"):
        subject = last if last.op == "var" else last.args[0]
        members = [*others, *(subject.args if subject.op == "tex.list" else [subject])]
        if superscript.args or any(member.op != "var" for member in members):
            return term
        for member in reversed(members):
            body = make_binder(
                kind, member, body, TRUE if last.op == "var" else make_node("tex.in", member, last.args[1])
            )
        return body
    first, *conditions = subscript.args
    if first.op == "var" and conditions and all(map(is_statement, conditions)) and "tex.norm" in subscript.ops:
        return make_binder(kind, first, body, make_and(*conditions))  # w : ||w|| <= B
    if is_statement(first) and first.args and all(map(is_statement, subscript.args)):
        bounded_term = first.args[0].args[-1] if first.op == "and" and first.args[0].args else first.args[0]
        bounded_term = bounded_term.args[0] if bounded_term.op in ("tex.norm", "tex.in") else bounded_term
        if len(bounded_term.free) == 1 and (member := next(iter(bounded_term.free))).sort != FUNCTION:
            return make_binder(
                kind, member, body, make_and(*subscript.args, *(member <= end for end in superscript.args))
            )
    return term


def make_binder(kind: str, member: Node, body: Node, condition: Node) -> Node:
    if kind in ("sum", "product") and condition.op == "tex.span" and condition.args[2] is not INFINITY:
        index = make_variable(member.name, INTEGER)
        return make_node(kind, index, substitute(body, {member: index}), *condition.args[1:])
    return make_node("tex.over", member, rewrite_member_calls(make_tex_list(body, condition), member), data=kind)


def split_binder(term: Node) -> tuple[Node, Node, Node]:
    """Return the variable, the body and the condition of a `tex.over` term."""
    member, contents = term.args
    return member, contents.args[0], contents.args[1]


def rewrite_member_calls(term: Node, member: Node) -> Node:
    """Rewrite each h(x) in `term` as the value at x of the class member h, which is `member`."""
    function = make_variable(member.name, FUNCTION)
    if function not in term.free:
        return term
    if term.op == "apply" and term.args[0] is function:
        return make_node("apply", VALUE_FUNCTION, member, *(rewrite_member_calls(arg, member) for arg in term.args[1:]))
    return map_arguments(term, lambda arg: rewrite_member_calls(arg, member))


def get_symbol(term: Node) -> Node:
    """Return the function symbol of an application, or else `term` itself."""
    return term.args[0] if term.op == "apply" else term


def make_expectation(body: Node, op: str = "tex.E") -> Node:
    return make_node(op, body, make_tex_list(), make_tex_list())


def list_mentions(term: Node) -> list[Node]:
    """Return the names in `term`, without those that only index or are only passed to another name."""
    symbols = (get_symbol(part) for part in iter_subterms(term) if part.op == "apply")
    return list(
        dict.fromkeys(
            name
            for name in (*iter_numeric_variables(term), *symbols)
            if name in term.free and name is not VALUE_FUNCTION
        )
    )


def is_name(term: Node) -> bool:
    return term.op in ("var", "apply")


def is_plain(term: Node) -> bool:
    """Return whether `term` contains only numbers, variables and sequence elements."""
    return not any(op.startswith("tex.") for op in term.ops) and not any(map(is_call, iter_subterms(term)))


def is_call(term: Node) -> bool:
    """Return whether `term` is a function call such as R(h) or m_H(2n), and not a sequence element such as w_t."""
    return term.op == "apply" and (
        Spelling.FUNCTION.matches(get_symbol(term).name) or not all(map(is_index, term.args[1:]))
    )


def is_index(term: Node) -> bool:
    are_index_variables = (v.sort == INTEGER or Spelling.SUBSCRIPT.matches(v.name) for v in term.free)
    return term.ops <= {"var", "num", "add", "neg"} and all(are_index_variables)


def find_index_variables(*terms: Node) -> frozenset[Node]:
    """Return the free variables that occur only as indices, as i does in `w_i > 0`."""
    candidates = {
        v for term in terms for v in term.free if v.sort != FUNCTION and Spelling.GENERIC_INDEX.matches(v.name)
    }
    return frozenset(candidates - {v for term in terms for v in iter_numeric_variables(term)})


def iter_numeric_variables(term: Node) -> Iterator[Node]:
    """Yield the variables that occur as numbers, and not only in subscripts and arguments."""
    if term.op == "var":
        yield term
    elif term.op != "apply":
        args = term.args[:1] if term.op in PROBABILITY_OPS else term.args
        yield from (v for arg in args for v in iter_numeric_variables(arg) if v in term.free)


def collect_atoms(term: Node) -> frozenset[Node]:
    """Return the variables and opaque subterms of `term`, such as R(h). For elements under a sum, return their
    sequence.
    """
    is_binder = term.op in RANGE_BINDERS or term.op in CALCULUS_BINDERS
    if term.op in ("var", "apply") or (term.op.startswith("tex.") and not is_binder and term.op != "tex.cases"):
        return frozenset({term})
    atoms = frozenset().union(*map(collect_atoms, term.args[is_binder:]))
    if not is_binder:
        return atoms
    index = term.args[0]
    dependencies = (
        part.free - {index} if part.op != "apply" else {get_symbol(part)} for part in atoms if index in part.free
    )
    outer_atoms = (collect_atoms(limit) for limit in term.args[2:])  # the variable of a derivative is free in its point
    return frozenset(part for part in atoms if index not in part.free).union(*dependencies, *outer_atoms)


def match_pattern(pattern: Node, term: Node, pattern_variables: frozenset[Node], bindings: dict[Node, Node]) -> bool:
    """Return whether `term` is an instance of `pattern`, and store the values of `pattern_variables` in `bindings`."""
    if pattern in pattern_variables:
        return bindings.setdefault(pattern, term) is term
    if pattern_variables.isdisjoint(pattern.free):
        return pattern is term
    if (pattern.op, pattern.data, len(pattern.args)) != (term.op, term.data, len(term.args)):
        return False
    return all(
        match_pattern(part, other, pattern_variables, bindings)
        for part, other in zip(pattern.args, term.args, strict=True)
    )


def instantiate_term(term: Node, values: Mapping[Node, Node], sequences: Collection[str] = ()) -> Node:
    """Substitute `values` in `term`, in function position too: the body of R(h) may contain h(x).

    The elements of `sequences` are unrelated to a variable with the same letter.
    """
    substitution = {old: new for old, new in values.items() if old is not new}
    for old, new in list(substitution.items()):
        if make_variable(old.name, FUNCTION) in term.free and old.name not in sequences:
            term = rewrite_member_calls(term, old) if new.op != "var" else term
            substitution[make_variable(old.name, FUNCTION)] = (
                make_variable(new.name, FUNCTION) if new.op == "var" else new
            )
    return substitute(term, substitution) if substitution else term
