"""The relations that a clause asserts in running text, as steps. Only those on vectors or matrices are checked.

An inline relation is as often a hypothesis as a claim. Unless the words announce it as a result, it is never refuted,
and is reported only if it is established.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symvc.documents.formulas.formula import Formula, get_readings
from symvc.documents.formulas.relations import LOEWNER_RELATIONS, find_definition, is_range
from symvc.documents.prose.lexicon import PhraseChart
from symvc.documents.prose.syntax import QUANTIFYING, Clause, Mood
from symvc.elaboration.discourse.displays import collect_step_context
from symvc.elaboration.discourse.facts import DocumentStep
from symvc.elaboration.discourse.scopes import DocumentScope
from symvc.syntax.latex.spans import join_spans
from symvc.syntax.latex.statements import MAX_READINGS
from symvc.syntax.surface import RELATIONS, Node, make_node

ASSERTING_MOODS = frozenset({Mood.NARRATIVE, Mood.CONSEQUENCE, Mood.REASON, Mood.UNCERTAIN})


def is_announced_result(chart: PhraseChart, clauses: Sequence[Clause], index: int, is_listed_result: bool) -> bool:
    """Return whether `clauses[index]` is one relation that ends its sentence, after "hence" or in a list of results."""
    clause = clauses[index]
    if clause.statement is None or clause.end - clause.body_start != 1 or index + 1 < len(clauses):
        return False
    if index == 0 and clause.mood is Mood.NARRATIVE:
        return is_listed_result
    is_conditional = any(other.mood in (Mood.SUPPOSE, Mood.UNCERTAIN, Mood.EXISTS) for other in clauses)
    is_marked = clause.has_opener or "consequence" in clause.markers
    return clause.mood is Mood.CONSEQUENCE and is_marked and not is_conditional and "restatement" not in clause.markers


def announces_results(chart: PhraseChart, clauses: Sequence[Clause]) -> bool:
    """Return whether a sentence that ends in a colon introduces results, and not hypotheses or definitions."""
    is_narrative = all(
        clause.mood in (Mood.NARRATIVE, Mood.CONSEQUENCE, Mood.REASON, *QUANTIFYING) for clause in clauses
    )
    has_result = not chart.cues.isdisjoint({"result", "method", "results"})
    is_setting = not chart.cues.isdisjoint({"condition", "constraint", "definition", "negation"})
    return chart.get_text(len(chart.words) - 1) == ":" and is_narrative and has_result and not is_setting


def iter_inline_steps(
    chart: PhraseChart, clause: Clause, scope: DocumentScope, template: DocumentStep
) -> Iterator[DocumentStep]:
    """Yield the steps of `clause`. `scope` must not yet have its facts."""
    if clause.mood not in ASSERTING_MOODS:
        return
    for word in chart.words[clause.start : clause.end]:
        if word.formula is not None and word.is_relation and len(word.formula.statements) == 1:
            yield from _iter_links(word.formula, scope, template)


def _iter_links(formula: Formula, scope: DocumentScope, template: DocumentStep) -> Iterator[DocumentStep]:
    chain = formula.statements[0].chains[0]
    for index, sign in enumerate(chain.signs):
        left, right = chain.sides[index : index + 2]
        links = [make_node(sign.op, one, other) for one in get_readings(left) for other in get_readings(right)]
        if links and sign.op in RELATIONS | LOEWNER_RELATIONS and _may_be_claim(links[0], scope):
            span = join_spans([left.span, sign.span, right.span])
            readings = tuple(links[:MAX_READINGS])
            step = replace(template, offset=sign.offset, written=formula.get_source(span), is_inline=True)
            step.tokens, step.sign_tokens = formula.get_tokens(span), formula.get_tokens(sign.span)
            step.is_asserted &= formula.term is not None and formula.term.op == sign.op  # it has no qualifier
            step.readings, step.context = readings, collect_step_context(readings, step.written, scope)
            yield step


def _may_be_claim(link: Node, scope: DocumentScope) -> bool:
    """Return False for the definition or the range of a name that has no definition yet."""
    if "tex.list" in (side.op for side in link.args):
        return False
    is_introduction = find_definition(link) is not None or is_range(link)
    return not is_introduction or any(side.op in ("var", "apply") and scope.find_definition(side) for side in link.args)
