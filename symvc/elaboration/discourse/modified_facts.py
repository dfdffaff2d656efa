"""Remove the facts whose meaning the unparsed words of their sentence may change, as "truncated" does a Gaussian's."""

from collections.abc import Sequence

from symvc.documents.formulas.declarations import MARKS, PROPERTIES
from symvc.documents.prose.distributions import LAW_DETAILS
from symvc.documents.prose.lexicon import PhraseChart
from symvc.documents.prose.syntax import Clause
from symvc.elaboration.discourse.facts import Fact
from symvc.elaboration.discourse.marks import create_marks

LAW_MEANINGS = frozenset({*LAW_DETAILS, "bernoulli", "signs", "sign_vector"})
RANDOM_KINDS = ("random", "law", "signs", "gaussian")
SORT_KINDS = frozenset({"random", "vector", "matrix", "length", "map"})


def has_named_law(facts: Sequence[Fact]) -> bool:
    """Return whether `facts` give a distribution with parameters, and not only a letter for one."""
    return any(
        "tex.distributed" in fact.formula.ops or (fact.kind == "law" and fact.formula.args[1].op == "apply")
        for fact in facts
    )


def has_law_phrase(chart: PhraseChart, clause: Clause) -> bool:
    """Return whether the words of `clause` name a distribution."""
    matches = (m for table in ("adjectives", "nouns") for m in chart.find_matches(table, clause.start, clause.end))
    return any(match.meaning in LAW_MEANINGS for match in matches)


def remove_laws(facts: Sequence[Fact], offset: int) -> list[Fact]:
    """Return `facts` with marks instead of the distributions, moments and ranges of their random variables."""
    subjects = [name for fact in facts if fact.kind in RANDOM_KINDS for name in fact.subjects]
    spellings = {name.name for name in subjects}
    removed = [
        fact
        for fact in facts
        if fact.kind not in SORT_KINDS | MARKS and any(name.name in spellings for name in fact.formula.free)
    ]
    parameters = (name for fact in removed for name in fact.formula.free - fact.generic)
    marks = [*create_marks("tied", subjects, offset), *create_marks("bounded", parameters, offset)]
    return [*(fact for fact in facts if fact not in removed), *marks]


def remove_properties(facts: Sequence[Fact], offset: int) -> list[Fact]:
    """Return `facts` with marks instead of the properties of their matrices, functions and sets."""
    removed = [fact for fact in facts if fact.kind in PROPERTIES - SORT_KINDS]
    marks = create_marks("underspecified", (name for fact in removed for name in fact.subjects), offset)
    return [*(fact for fact in facts if fact not in removed), *marks]
