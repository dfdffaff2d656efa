"""Prime notation for the functions that the text defines, and the domains of definitions under calculus."""

import re
from collections.abc import Callable, Iterable

from symvc.documents.formulas.calculus import MINUS_INFINITY
from symvc.documents.formulas.printing import format_notation
from symvc.documents.formulas.surface_terms import ORDER_RELATIONS, is_call
from symvc.elaboration.discourse.facts import Fact
from symvc.kernel.trees import FUNCTION, get_conjuncts, make_fresh_variable, substitute
from symvc.syntax.surface import INFINITY, Node, make_and, make_node, make_variable, map_arguments

# A prime next to a subscript, as in g'_t, may mark another sequence. The surface AST does not tell g'_t from g'(t).
SUBSCRIPTED_PRIME = re.compile(r"(?:'|\\prime\s*\}?)\s*_|_\s*(?:\\?\w+|\{[^{}]*\})\s*(?:'|\^\s*\{?\s*\\prime)")

type DefinitionLookup = Callable[[Node], Iterable[Fact]]  # the facts about a function symbol


def is_prime_derivative(term: Node, source: str, get_facts: DefinitionLookup) -> bool:
    """Return whether `term` is f'(x), where the text defines the function f, and says nothing of an f'."""
    if term.op != "apply" or len(term.args) != 2 or not term.args[0].name.endswith("'"):
        return False
    if SUBSCRIPTED_PRIME.search(source):
        return False
    if any(fact.is_definition or fact.kind in ("function", "member") for fact in get_facts(term.args[0])):
        return False
    primitive = make_variable(term.args[0].name[:-1], FUNCTION)
    names = (fact.formula.args[0] for fact in get_facts(primitive) if fact.is_definition and fact.generic)
    if any(len(name.args) == 2 and name.args[1].op == "var" and (is_call(name) or "'(" in source) for name in names):
        return True
    return is_prime_derivative(make_node("apply", primitive, term.args[1]), source, get_facts)


def expand_primes(term: Node, source: str, facts: Iterable[Fact]) -> Node:
    """Return `term` with a derivative for each prime on a function that `facts` define. `source` is its text."""
    if not any(variable.sort == FUNCTION and variable.name.endswith("'") for variable in term.free):
        return term
    facts = tuple(facts)
    term = map_arguments(term, lambda arg: expand_primes(arg, source, facts))
    if not is_prime_derivative(term, source, lambda symbol: (fact for fact in facts if symbol in fact.subjects)):
        return term
    x = make_fresh_variable(make_variable("x"), [term, *(fact.formula for fact in facts)])
    call = make_node("apply", make_variable(term.args[0].name[:-1], FUNCTION), x)
    return make_node("tex.derivative", x, expand_primes(call, source, facts), term.args[1])


def expand_function_names(term: Node, facts: Iterable[Fact]) -> Node:
    """Return `term` with f(x) for the f of each df/dx, if `facts` define f(x) and give the number f no value."""
    if "tex.derivative" not in term.ops:
        return term
    facts = tuple(facts)
    term = map_arguments(term, lambda arg: expand_function_names(arg, facts))
    if term.op != "tex.derivative" or term.args[1].op != "var" or term.args[1] is term.args[0]:
        return term
    x, function, point = term.args
    names = [fact.formula.args[0] for fact in facts if fact.is_definition]
    calls = [name for name in names if name.op == "apply" and name.args[0].name == function.name and x in name.args]
    return make_node(term.op, x, calls[-1], point) if calls and function not in names else term


def bind_subscripted_variables(term: Node) -> Node:
    """Return `term` with a bound variable in each derivative in w_j whose unfolded body has no other part of w."""
    if "tex.leibniz" not in term.ops:
        return term
    term = map_arguments(term, bind_subscripted_variables)
    if term.op != "tex.leibniz" or len(term.args) > 2 or term.args[1].op != "apply" or is_call(term.args[1]):
        return term
    body, element = term.args
    x = make_fresh_variable(make_variable(format_notation(element)), [term])
    body, stem = substitute(body, {element: x}), element.args[0].name.partition("_")[0]
    if any(name.name.partition("_")[0] == stem for name in body.free - {x}):
        return term
    return make_node("tex.derivative", x, body, element)


def restrict_guard(binder: Node, guard: Node) -> Node | None:
    """Return a condition on the limits of `binder` under which `guard` holds wherever the binder needs its body.

    Return None unless each part of `guard` that has the variable is a bound on it.
    """
    x, _, *points = binder.args
    conditions = []
    for part in get_conjuncts(guard):
        if x not in part.free:
            conditions.append(part)
            continue
        if part.op not in ORDER_RELATIONS or x not in part.args or all(x in side.free for side in part.args):
            return None
        low, high = part.args[::-1] if part.op in ("gt", "ge") else part.args
        for point in points:
            if point is (INFINITY if low is x else MINUS_INFINITY):
                return None
            if point is not INFINITY and point is not MINUS_INFINITY:
                sides = (point, high) if low is x else (low, point)
                conditions.append(make_node("lt" if binder.op == "tex.derivative" else "le", *sides))
    return make_and(*conditions)
