"""Translate derivatives, definite integrals, limits and cases for the scalar prover."""

from collections.abc import Callable, Iterator

from symvc.documents.formulas.calculus import MINUS_INFINITY
from symvc.documents.formulas.spelling import Spelling
from symvc.documents.formulas.surface_terms import ORDER_RELATIONS, PROBABILITY_OPS
from symvc.elaboration.discourse.facts import StepContext
from symvc.elaboration.sorts import SortTable
from symvc.elaboration.translation.dependence import DEPENDENT_NAMES, iter_possible_dependences
from symvc.elaboration.translation.obligations import RefutationBlocker
from symvc.kernel.definedness import get_definedness_condition
from symvc.kernel.evaluator import UndecidedError, UndefinedError, evaluate_formula
from symvc.kernel.lowering import lower_term
from symvc.kernel.terms import get_conjuncts, make_number
from symvc.kernel.trees import FUNCTION, INTEGER, iter_subterms, substitute
from symvc.syntax.conversion import UnsupportedNotationError, to_kernel_term
from symvc.syntax.surface import (
    CALCULUS_BINDERS,
    INFINITY,
    RELATIONS,
    TRUE,
    ZERO,
    Node,
    make_node,
    make_variable,
    map_arguments,
)

GAMMA = make_variable("Gamma", FUNCTION)
SPECIAL_FUNCTIONS = {GAMMA: "gamma"} | {
    make_variable(prefix + name, FUNCTION): f"a{name}"
    for name in ("tanh", "sinh", "cosh")
    for prefix in ("a", "ar", "arc")
}
SPECIAL_FUNCTIONS[make_variable("erfc", FUNCTION)] = "erfc"
INFINITIES = {INFINITY: INFINITY, MINUS_INFINITY: make_node("minus_oo")}
DISCRETE_OPS = frozenset({"sum", "product", "factorial", "binomial"})
PROBE_DISTANCE = make_number(1, 10**12)

type Translate = Callable[[Node, tuple[Node, ...]], Node]  # a term, and the variables that are newly bound in it


def resolve_special_functions(term: Node, context: StepContext) -> Node:
    """Return `term` with the kernel's operator for each of SPECIAL_FUNCTIONS that the text gives no other meaning."""
    if term.free.isdisjoint(SPECIAL_FUNCTIONS):
        return term
    term = map_arguments(term, lambda arg: resolve_special_functions(arg, context))
    if term.op != "apply" or term.args[0] not in SPECIAL_FUNCTIONS or len(term.args) != 2:
        return term
    name = term.args[0].name
    is_introduced = any(
        subject.name == name
        for fact in context.facts
        for subject in fact.subjects
        if fact.is_definition or fact.is_range
    )
    return term if is_introduced else make_node(SPECIAL_FUNCTIONS[term.args[0]], term.args[1])


def iter_presumptions(claim: Node, context: StepContext) -> Iterator[str]:
    """Yield what the translation of `claim` presumes and the text leaves open."""
    parts = list(iter_subterms(claim))
    gamma_count = sum(part.op == "gamma" for part in parts)
    is_described = any(GAMMA.name == subject.name for fact in context.facts for subject in fact.subjects)
    is_isolated = gamma_count == 1 and claim.ops.isdisjoint({"tex.definite", "factorial", "pi"})
    if gamma_count and (is_described or is_isolated):
        yield "Gamma is the gamma function"
    for name, x in iter_possible_dependences(claim, context.facts):
        yield f"{name.name} does not depend on {x.name}"
    for binder in (part for part in parts if part.op in CALCULUS_BINDERS):
        x = binder.args[0]
        # A name that also occurs outside an integral or a limit cannot depend on its variable.
        outside = frozenset() if binder.op == "tex.derivative" else substitute(claim, {binder: ZERO}).free
        for name in sorted((binder.args[1].free & claim.free) - outside - {x}, key=lambda name: name.name):
            # Next to a variable such as w_j, other sequences are often computed from it.
            is_implicit = x not in binder.args[1].free or (name.sort == FUNCTION and "_" in x.name)
            if is_implicit or (name.sort != FUNCTION and _may_depend_on(name, x, parts, context)):
                yield f"{name.name} does not depend on {x.name}"


def _may_depend_on(name: Node, x: Node, parts: list[Node], context: StepContext) -> bool:
    facts = [fact for fact in (*context.facts, *context.expired) if any(v.name == name.name for v in fact.formula.free)]
    function = make_variable(name.name, FUNCTION)
    if any(function in formula.free for formula in (*parts, *(fact.formula for fact in facts))):
        return True
    if any(fact.kind in ("function", "defined") and name in fact.subjects for fact in facts):
        return True
    equations = (fact.formula for fact in facts if fact.formula.op in ("eq", "tex.define") and not fact.steps)
    if any(
        x in equation.free and not any(x in part.args for part in equation.args if part.op == "apply")
        for equation in equations
    ):
        return True
    return name.name in DEPENDENT_NAMES and not any(fact.is_range or fact.is_definition for fact in facts)


def find_real_functions(claim: Node) -> frozenset[Node]:
    """Return the unnamed functions of one argument that `claim` differentiates, integrates or takes a limit of."""
    binders = (part for part in iter_subterms(claim) if part.op in CALCULUS_BINDERS)
    calls = (
        call
        for binder in binders
        for call in iter_subterms(binder.args[1])
        if call.op == "apply" and binder.args[0] in call.free
    )
    return frozenset(call.args[0] for call in calls if len(call.args) == 2)


def find_stationarity_condition(claim: Node) -> RefutationBlocker:
    """Return a blocker if `claim` is like f'(x) = 0, which usually selects a point and does not hold for every x."""
    for side, other in (claim.args, claim.args[::-1]) if claim.op in RELATIONS else ():
        points = (part.args[2] for part in iter_subterms(side) if part.op == "tex.derivative")
        if any(point.free & side.free and point.free.isdisjoint(other.free) for point in points):
            return RefutationBlocker(
                "it may be a condition on a point", is_uninformative=True, unless_always_false=True
            )
    return RefutationBlocker()


def translate_calculus(term: Node, sorts: SortTable, translate: Translate) -> Node:
    """Translate one of CALCULUS_BINDERS. Raise UnsupportedNotationError if it may not be about real numbers."""
    x, body, *limits = term.args
    if term.op == "tex.definite" and x.name[0].isupper() and len(x.name) == 1:
        raise UnsupportedNotationError("this variable")  # dW and dF may be stochastic or Stieltjes differentials
    # The body may depend on the variable implicitly, as y in dy/dx does, or through the law of an expectation.
    if x not in body.free and body.free and term.op != "tex.definite":
        raise UnsupportedNotationError("an implicit function")
    if any(x not in part.free and _is_opaque(part) for part in iter_subterms(body)):
        raise UnsupportedNotationError("an implicit function")
    body = translate(body, (x,))
    points = [INFINITIES[limit] if limit in INFINITIES else translate(limit, ()) for limit in limits]
    if term.op == "tex.limit":
        return _make_limit(x, body, points[0], term.data or _choose_sides(x, body, points[0], sorts.context))
    variable = make_variable(x.name)
    body = substitute(body, {x: variable})
    if term.op == "tex.derivative":
        return make_node("derivative", variable, body, *points)
    if points[0] is INFINITY or points[1].op == "minus_oo":
        return make_node("neg", make_node("integral", variable, body, *points[::-1]))
    return make_node("integral", variable, body, *points)


def _is_opaque(term: Node) -> bool:
    return term.op in PROBABILITY_OPS or (term.op == "tex.over" and term.data not in ("sum", "product"))


def _make_limit(x: Node, body: Node, point: Node, sides: str) -> Node:
    if point not in INFINITIES.values():
        return make_node("lim", x, body, point, data=sides)
    is_discrete = any(part.op in DISCRETE_OPS and x in part.free for part in iter_subterms(body))
    index = make_variable(x.name, INTEGER) if is_discrete or Spelling.INTEGER.matches(x.name) else x
    return make_node("lim", index, substitute(body, {x: index}), point, data="+")


def _choose_sides(x: Node, body: Node, point: Node, context: StepContext) -> str:
    """Return the one side of `point` that the stated range of `x` or the domain of `body` leaves, or else both."""
    for fact in context.facts:
        if (
            fact.is_stated
            and not fact.steps
            and fact.formula.op in ORDER_RELATIONS
            and {*fact.formula.args} == {x, point}
        ):
            return "+" if (fact.formula.args[0] is x) == (fact.formula.op in ("gt", "ge")) else "-"
    if point.free or point in INFINITIES.values():
        return "+-"
    variable, centre = to_kernel_term(x), lower_term(to_kernel_term(point))
    conditions = get_conjuncts(get_definedness_condition(lower_term(to_kernel_term(body))))
    for side, probe in (("+", centre - PROBE_DISTANCE), ("-", centre + PROBE_DISTANCE)):
        try:
            if not all(evaluate_formula(c, {variable: probe}) for c in conditions if c.free == {variable}):
                return side
        except UndefinedError, UndecidedError:
            continue
    return "+-"


def translate_infinite_relation(formula: Node, translate: Translate) -> Node | None:
    """Translate `lim f = oo`, or an integral that is less than oo. Return None for any other formula."""
    if len(formula.args) != 2 or formula.args[1] not in INFINITIES or formula.args[0].op not in CALCULUS_BINDERS:
        return None
    term = translate(formula.args[0], ())
    if formula.op == "eq" and term.op == "lim":
        return make_node("tendsto", *term.args, INFINITIES[formula.args[1]], data=term.data)
    if formula.op == "lt" and term.op == "integral" and formula.args[1] is INFINITY:
        return make_node("convergent", *term.args)
    return None


def list_one_sided_variants(goal: Node) -> list[Node]:
    """Return `goal` with its two-sided limits taken from each side, as an author may intend without saying so."""

    def restrict_limits(term: Node, side: str) -> Node:
        term = map_arguments(term, lambda arg: restrict_limits(arg, side))
        return (
            make_node(term.op, *term.args, data=side) if term.op in ("lim", "tendsto") and term.data == "+-" else term
        )

    variants = (restrict_limits(goal, side) for side in "+-") if not goal.ops.isdisjoint({"lim", "tendsto"}) else ()
    return [variant for variant in variants if variant is not goal]


def translate_cases(term: Node, translate_value: Translate, translate_condition: Translate) -> Node:
    """Translate a tex.cases that ends with "otherwise", or whose two conditions are each other's negation."""
    arguments = term.args
    values, conditions = arguments[::2], arguments[1::2]
    is_exhaustive = conditions[-1] is TRUE or (len(conditions) == 2 and _are_opposite(*conditions))
    if not is_exhaustive or TRUE in conditions[:-1] or len(values) < 2:
        raise UnsupportedNotationError("cases that may not be exhaustive")
    result = translate_value(values[-1], ())
    for value, condition in reversed(list(zip(values[:-1], conditions, strict=False))):
        result = make_node("piecewise", translate_condition(condition, ()), translate_value(value, ()), result)
    return result


def _are_opposite(first: Node, second: Node) -> bool:
    return first.args == second.args and {first.op, second.op} in ({"lt", "ge"}, {"le", "gt"}, {"eq", "ne"})
