"""Marks: the uncertainty that unparsed words leave on names and scopes. A mark is never a stated hypothesis."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from symvc.documents.formulas.declarations import ALL_NAMES, make_declaration
from symvc.documents.formulas.surface_terms import list_mentions
from symvc.documents.prose.words import Word
from symvc.elaboration.discourse.facts import Fact, Lifetime
from symvc.kernel.trees import FUNCTION
from symvc.syntax.surface import Node, make_variable


@dataclass
class Uncertainty:
    """The marks that some words leave, by the scope that they belong to."""

    marks: list[Fact] = field(default_factory=list)  # where a hypothesis would be
    sentence_marks: list[Fact] = field(default_factory=list)
    next_display_marks: list[Fact] = field(default_factory=list)
    standing_marks: list[Fact] = field(default_factory=list)
    demoted_names: list[Node] = field(default_factory=list)  # earlier hypotheses on these may no longer hold
    is_fragment: bool = False  # the sentence is too short to state a restriction, as "Remark." is
    is_new_setting: bool = False  # the hypotheses of earlier displays may no longer hold
    is_retraction: bool = False  # any earlier hypothesis may no longer hold
    is_about_validity: bool = False  # after a display, the words may say that it holds more widely


def create_marks(kind: str, names: Iterable[Node], offset: int, lifetime: Lifetime = Lifetime.DOCUMENT) -> list[Fact]:
    """Return a mark of `kind` on each of `names`. A mark on `f` also applies to `f(x)` and `f_i`."""
    variants = (variant for name in names for variant in (make_variable(name.name), make_variable(name.name, FUNCTION)))
    return [Fact(make_declaration(kind, name), offset, lifetime=lifetime) for name in dict.fromkeys(variants)]


def create_scope_mark(kind: str, offset: int, lifetime: Lifetime = Lifetime.SECTION, *details: Node) -> Fact:
    """Return a mark on every name."""
    return Fact(make_declaration(kind, ALL_NAMES, *details), offset, lifetime=lifetime)


def list_word_mentions(word: Word) -> list[Node]:
    if word.formula is None:
        return []
    return list_mentions(word.value) if word.value is not None else word.formula.list_variables()
