"""The facts that the prose grammar takes from one sentence."""

import pytest

from symvc.documents.formulas.declarations import MARKS
from symvc.documents.formulas.formula import Formula
from symvc.documents.formulas.printing import format_notation
from symvc.documents.prose.lexicon import expand_pattern
from symvc.documents.prose.words import INLINE
from symvc.documents.segments import Maths
from symvc.elaboration.discourse.interpretation import ParsedSentence, SentenceInterpreter
from symvc.elaboration.discourse.sentences import Sentence
from symvc.syntax.latex import NameDeclarations, tokenize


def interpret_text(text):
    parts = text.split("$")
    formulas = [Formula(Maths(tuple(tokenize(part)), 0, displayed=False), NameDeclarations()) for part in parts[1::2]]
    parsed = ParsedSentence(Sentence(INLINE.join(parts[::2])), formulas)
    interpreter = SentenceInterpreter(parsed, lambda _: False, {})
    return [interpreter.interpret_clause(index) for index in range(len(parsed.clauses))]


def list_stated_relations(text):
    facts = (fact for meaning in interpret_text(text) for fact in meaning.facts)
    return {format_notation(fact.formula) for fact in facts if fact.is_stated and not fact.kind}


def list_marked_names(text):
    marks = (mark for meaning in interpret_text(text) for mark in (*meaning.facts, *meaning.uncertainty.marks))
    return {name.name for mark in marks if mark.kind in MARKS for name in mark.subjects}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Let $x$ and $y$ be positive reals.", {"0 < x", "0 < y"}),
        ("Let $x$ be real and $y$ positive.", {"0 < y"}),
        ("Let $x$ be at most 0.25.", {"x <= 1/4"}),
        ("Assume that $x$ is at least 1/3.", {"1/3 <= x"}),
        ("Assume that $x$ is less than 20%.", {"x < 1/5"}),
        ("Assume that $x$ is greater than three quarters.", {"3/4 < x"}),
        ("Let $x$ be at most 2,000.", {"x <= 2000"}),
        ("Suppose that $x$ is not negative.", {"0 <= x"}),
        ("Suppose that $x < 0$ or $y < 0$.", {"x < 0 or y < 0"}),
        ("Let $y$ be either $1$ or $-1$.", {"y == 1 or y == -1"}),
        ("Suppose that $x + y$ is nonzero.", {"x + y != 0"}),
        ("Let $X$ be a random variable with mean 0.25.", {"E[X] == 1/4"}),
        (r"Let $X$ have mean $\mu > 0$.", {"E[X] == mu", "mu > 0"}),
        ("Let $x > 0$ (typically $x < 1$).", {"x > 0"}),
        ("Let $r > 0$ be the hit rate of the cache.", {"r > 0"}),
        ("Let $x > 0$ and set $y = 2x$.", {"x > 0", "define(y, 2*x)"}),
        ("设 $x > 0$。", {"x > 0"}),
    ],
)
def test_a_parsed_clause_states_its_relations(text, expected):
    assert list_stated_relations(text) == expected


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Let $q$ be the negative predictive value.", "q"),
        ("Let $x$ be an integer part.", "x"),
        ("Let $x$ be at most 2 million.", "x"),
        ("We do not assume that $x > 0$.", "x"),
        ("Let $x > 0$, except in the last round.", "x"),
        ("Suppose that $a_i > 0$ for some $i$.", "a"),
        ("Suppose that $x > 0$ and $y > 0$ or $z > 0$.", "x"),
        ("Let $X$ and $Y$ be conditionally independent.", "X"),
    ],
)
def test_an_unparsed_clause_states_nothing_and_marks_its_names(text, name):
    assert not list_stated_relations(text)
    assert name in list_marked_names(text)


def test_an_index_range_is_the_guard_of_its_fact():
    (meaning,) = interpret_text(r"Let $a_i \ge 0$ for $i \ge 2$.")
    (fact,) = meaning.facts
    assert (format_notation(fact.formula), format_notation(fact.guard), fact.is_stated) == ("a_i >= 0", "i >= 2", True)


def test_a_pattern_expands_to_each_choice():
    phrases = {" ".join(phrase.split()) for phrase in expand_pattern("[we] (fix|(take|pick) any) real[s]")}
    assert len(phrases) == 12
    assert {"fix real", "we pick any reals"} <= phrases


def test_a_very_long_sentence_is_left_unparsed():
    text = "Let " + " and ".join(f"$x_{{{index}}} > 0$" for index in range(150)) + "."
    assert not list_stated_relations(text)
