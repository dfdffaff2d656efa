"""Find the names under a binder that depend on its variable implicitly, as y does in the integral of y after y = x^2.

The provers treat every other name under a binder as a constant, so such a name must be unfolded or rejected.
"""

from collections.abc import Iterable, Iterator, Sequence

from symvc.documents.formulas.declarations import MARKS
from symvc.documents.formulas.surface_terms import ORDER_RELATIONS, PROBABILITY_OPS, get_symbol, is_name
from symvc.elaboration.discourse.facts import Fact
from symvc.kernel.trees import FUNCTION, iter_subterms
from symvc.syntax.surface import CALCULUS_BINDERS, RANGE_BINDERS, Node, is_scalar

DEPENDENT_NAMES = frozenset("yuvfghFGJL")  # conventional names of dependent variables
UNPARSED_DEFINITION_KINDS = ("function", "underspecified", "tied", "defined")


def _iter_binders(formula: Node) -> Iterator[tuple[Node, Node, Node]]:
    """Yield each binder in `formula` with its variable and its body. A gradient with a subscript counts as one."""
    for part in iter_subterms(formula):
        if part.op in Node.binders:
            yield part, part.args[0], part.args[1]
        elif part.op == "tex.function" and part.data in ("nabla", "hessian"):
            yield from ((part, x, part.args[0]) for subscript in part.args[1:] for x in subscript.free)


def _is_calculus(binder: Node) -> bool:
    return binder.op in CALCULUS_BINDERS or binder.op == "tex.function"


def _get_spellings(names: Iterable[Node]) -> set[str]:
    return {name.name for name in names if name.sort != FUNCTION}


def _find_defined_dependents(x: Node, facts: Sequence[Fact], is_calculus: bool) -> set[Node]:
    """Return the names whose definitions in `facts` depend on `x`, directly or through other definitions."""
    dependents = set[Node]()
    while True:
        count = len(dependents)
        for fact in (fact for fact in facts if fact.is_definition):
            name, body = fact.formula.args
            inputs = body.free - name.free  # `y = x^2 for x > 0` is generic in x, and still depends on it
            # After mu = E[X_i], mu is the common mean, and does not depend on the index i.
            is_moment = not is_calculus and not PROBABILITY_OPS.isdisjoint(body.ops)
            is_direct = x.name in _get_spellings(inputs) and not (is_moment and _is_only_subscript(x, body))
            if is_direct or not inputs.isdisjoint(dependents):
                dependents.add(get_symbol(name))
        if len(dependents) == count:
            return dependents


def _is_only_subscript(x: Node, term: Node) -> bool:
    """Return whether each occurrence of `x` in `term` is a whole argument of a sequence or a function."""
    parents = (part for part in iter_subterms(term) if x.name in (arg.name for arg in part.args if arg.op == "var"))
    return all(parent.op == "apply" for parent in parents)


def list_captured_definitions(claim: Node, facts: Sequence[Fact]) -> list[Fact]:
    """Return the definitions that must be unfolded, since they depend on a bound variable of `claim` or `facts`."""
    formulas = (claim, *(fact.formula for fact in facts))
    scopes = {(x, body, _is_calculus(binder)) for formula in formulas for binder, x, body in _iter_binders(formula)}
    scopes |= {(x, fact.formula.args[1], False) for fact in facts if fact.is_definition for x in fact.generic}
    captured = set[Node]()
    for x, body, is_calculus in scopes:
        if not (dependents := _find_defined_dependents(x, facts, is_calculus)).isdisjoint(body.free):
            captured |= dependents
    return [fact for fact in facts if fact.is_definition and not fact.subjects.isdisjoint(captured)]


def describe_implicit_dependence(formula: Node, unfolded: Node, facts: Sequence[Fact]) -> str:
    """Describe a name that depends on a bound variable and that `unfolded` treats as a constant, or return ""."""
    # Unfolding renames the index of a sum or a product instead of capturing it.
    ranges = (item for item in _iter_binders(formula) if item[0].op in RANGE_BINDERS)
    for binder, x, body in (*ranges, *_iter_binders(unfolded)):
        dependents = _find_defined_dependents(x, facts, _is_calculus(binder))
        for name in sorted(body.free - {x}, key=lambda name: name.name):
            if name in dependents or _is_described_dependent(name, binder, x, facts):
                return f"{name.name} as an implicit function of {x.name}"
    return ""


def _is_described_dependent(name: Node, binder: Node, x: Node, facts: Sequence[Fact]) -> bool:
    """Return whether prose or an equation in `facts` makes the number `name` a function of `x`."""
    if name.sort == FUNCTION:
        return False
    is_calculus = _is_calculus(binder)
    descriptions = [fact for fact in facts if fact.kind in UNPARSED_DEFINITION_KINDS and name in fact.subjects]
    is_function = any(fact.kind == "function" for fact in descriptions)
    is_operand = is_calculus or name in _iter_operands(binder.args[1])
    if is_function and is_operand:
        return True
    equations = [fact.formula for fact in facts if _is_constraint(fact) and not fact.steps]
    if any(
        _get_spellings(equation.free) == {name.name, x.name} and is_scalar(equation.args[1]) for equation in equations
    ):
        return True
    offsets = {fact.offset for fact in facts if fact.kind in MARKS and x.name in _get_spellings(fact.formula.free)}
    if is_operand and any(fact.offset in offsets for fact in descriptions):
        return True
    return is_calculus and any(name in eq.args and x in eq.free and x not in eq.args for eq in equations)


def _iter_operands(term: Node) -> Iterator[Node]:
    """Yield the variables of `term` that are outside every function call, norm and expectation."""
    if term.op == "var":
        yield term
    elif term.op == "tex.list" or not (term.op == "apply" or term.op.startswith("tex.")):
        for argument in term.args:
            yield from _iter_operands(argument)


def _is_constraint(fact: Fact) -> bool:
    """Return whether `fact` is an equation that may determine one number from the others."""
    formula = fact.formula
    if formula.op not in ("eq", "tex.define") or not formula.ops.isdisjoint(CALCULUS_BINDERS):
        return False
    if fact.generic and (fact.steps or fact.is_definition or not fact.generic <= set(_iter_operands(formula))):
        return False
    return formula.args[0].op != "apply" and not (fact.steps and formula.args[0].free == formula.args[1].free)


def iter_possible_dependences(claim: Node, facts: Sequence[Fact]) -> Iterator[tuple[Node, Node]]:
    """Yield each name under a binder of `claim`, with the variable to which a relation in `facts` may tie it."""
    for binder, x, body in _iter_binders(claim):
        tied, count = {x}, 0
        if not _is_calculus(binder):
            tied |= set(_iter_operands(body)) & _find_bounded_names(x, facts)
        while _is_calculus(binder) and count < len(tied):
            count = len(tied)
            for fact in facts:
                tied |= _find_tied_names(fact, tied)
        limits = frozenset[Node]().union(*(limit.free for limit in binder.args[2:]))
        for name in sorted((tied & body.free) - limits - {x}, key=lambda name: name.name):
            yield name, x


def _find_bounded_names(x: Node, facts: Sequence[Fact]) -> set[Node]:
    """Return the left side of each hypothesis such as `c > x`, whose right side is computed from one value of `x`."""
    bounds = (fact.formula for fact in facts if fact.formula.op in ORDER_RELATIONS and not (fact.steps or fact.generic))
    return {bound.args[0] for bound in bounds if x.name in _get_spellings(_iter_operands(bound.args[1]))}


def _find_tied_names(fact: Fact, variables: set[Node]) -> set[Node]:
    """Return the numbers that `fact` may make functions of `variables`."""
    formula = fact.formula
    if variables.isdisjoint(formula.free if _is_constraint(fact) else formula.free - fact.generic):
        return set()
    names = {name for name in formula.free - fact.generic if name.sort != FUNCTION}
    if _is_constraint(fact):
        if fact.is_definition and not variables.isdisjoint(formula.args[1].free):
            return {formula.args[0]}
        return names - (formula.args[0].free & formula.args[1].free) if fact.steps else names
    if formula.op not in ORDER_RELATIONS or fact.steps:
        return set()
    # y > x is a condition on y, whereas x > a is the range of x.
    left = formula.args[0]
    return {name for name in names if name.name in DEPENDENT_NAMES or (is_name(left) and name is left)}
