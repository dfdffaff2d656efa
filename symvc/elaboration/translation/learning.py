"""Define quantities that notes introduce only in prose: the true risk, the empirical risk and a random index."""

from collections.abc import Iterator

from symvc.documents.formulas.declarations import EXAMPLES, make_declaration
from symvc.documents.formulas.printing import format_notation
from symvc.documents.formulas.spelling import Spelling
from symvc.documents.formulas.surface_terms import get_symbol, make_binder, make_expectation
from symvc.elaboration.discourse.facts import Fact, StepContext
from symvc.kernel.trees import FUNCTION, INTEGER, iter_subterms, substitute
from symvc.syntax.surface import ONE, ZERO, Node, make_node, make_or, make_tex_list, make_variable, map_arguments

HYPOTHESIS, POINT, INDEX = make_variable("h"), make_variable("z"), make_variable("i", INTEGER)
OTHER_HYPOTHESIS = make_variable("h''")
LOSS, SAMPLE = make_variable("loss", FUNCTION), make_variable("z", FUNCTION)


def add_risk_definitions(claim: Node, context: StepContext) -> StepContext:
    """Return `context` with its risks defined. The range of a risk is removed, since that of its loss implies it."""
    added = [fact.as_assumed for fact in _iter_risk_facts(claim, context)]
    names = {name for fact in added if fact.is_definition for name in fact.subjects}
    retained = (fact for fact in context.facts if not (fact.is_range and fact.generic and fact.names <= names))
    return StepContext((*retained, *added), context.expired)


def _iter_risk_facts(claim: Node, context: StepContext) -> Iterator[Fact]:
    """Define each risk for which the text gives no formula as the mean of one loss in [0, 1]."""
    defined = {name for fact in context.facts if fact.is_definition for name in fact.subjects}
    named = [fact for fact in context.facts if fact.kind in ("risk", "empirical risk") and not fact.subjects & defined]
    sizes = [item.formula.args[1] for item in context.get_declarations(EXAMPLES, "size")]
    empirical = [fact for fact in named if fact.kind == "empirical risk" and fact.subjects <= claim.free]
    if not empirical or not sizes:
        return
    size, offset = next((n for n in reversed(sizes) if n in claim.free), sizes[-1]), empirical[-1].offset
    loss = make_node("apply", LOSS, HYPOTHESIS, POINT)
    item = substitute(loss, {POINT: make_node("apply", SAMPLE, INDEX)})
    average = make_node("mul", make_node("div", ONE, size), make_node("sum", INDEX, item, ONE, size))
    for fact in named:
        name = fact.formula.args[0]
        if name.op == "apply" and (last := name.args[-1]).op == "var":
            body = make_expectation(loss) if fact.kind == "risk" else average
            definition = make_node("tex.define", name, substitute(body, {HYPOTHESIS: last}))
            yield Fact(definition, fact.offset, generic=frozenset({last}))
    is_error = any(len(fact.formula.args) > 1 for fact in named)
    values = [make_or(make_node("eq", loss, ZERO), make_node("eq", loss, ONE))] * is_error
    for formula in (ZERO <= loss, loss <= ONE, *values):
        yield Fact(formula, offset, generic=frozenset({HYPOTHESIS, POINT}))
    yield Fact(make_declaration("iid", make_node("apply", SAMPLE, INDEX)), offset)
    yield Fact(make_declaration("length", make_node("apply", SAMPLE, INDEX), size), offset)


def iter_minimizer_facts(claim: Node, context: StepContext) -> Iterator[Fact]:
    """Yield that the risk of a minimizer is at most that of any other hypothesis."""
    for fact in (fact for fact in context.facts if fact.kind == "minimiser"):
        minimizer, is_empirical = fact.formula.args[0], fact.formula.args[1] is ONE
        for call in (part for part in iter_subterms(claim) if part.op == "apply" and part.args[-1] is minimizer):
            is_named = Spelling.EMPIRICAL_RISK.matches(get_symbol(call).name) or make_variable("S") in call.args[1:-1]
            if is_empirical == bool(is_named or context.get_declarations(get_symbol(call), "empirical risk")):
                minimality = call <= make_node("apply", *call.args[:-1], OTHER_HYPOTHESIS)
                yield Fact(minimality, fact.offset, is_stated=False, generic=frozenset({OTHER_HYPOTHESIS}))


def expand_weighted_sums(term: Node, context: StepContext) -> Node:
    """Rewrite E[g(I)] as the sum of p_i g(i), where I is i with probability p_i."""
    for fact in (fact for fact in context.facts if fact.kind == "weighted"):
        random_index, index, weight = fact.formula.args
        if random_index in term.free and index.op == "var" and index in weight.free:
            term = _expand_weighted_sum(term, get_symbol(random_index), index, weight)
    return term


def describe_assumed_weights(context: StepContext) -> dict[str, Fact]:
    facts = (fact for fact in context.facts if fact.kind == "weighted" and not fact.is_stated)
    return {"{} is {} with probability {}".format(*map(format_notation, fact.formula.args)): fact for fact in facts}


def _expand_weighted_sum(term: Node, random_index: Node, index: Node, weight: Node) -> Node:
    term = map_arguments(term, lambda arg: _expand_weighted_sum(arg, random_index, index, weight))
    if (
        term.op not in ("tex.E", "tex.P")
        or random_index not in term.args[0].free
        or term.args[2] is not make_tex_list()
    ):
        return term
    body = term.args[0] if term.op == "tex.E" else make_node("indicator", term.args[0])
    return make_binder(
        "sum", index, make_node("mul", weight, substitute(body, {random_index: index})), make_node("true")
    )
