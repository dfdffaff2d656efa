"""What the formula parser has to be told of a name: a function, a number, or a variable that is called e or pi."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from symvc.documents.formulas.declarations import ALL_NAMES, MATRIX_PROPERTIES
from symvc.documents.formulas.formula import Formula
from symvc.documents.formulas.surface_terms import ORDER_RELATIONS, is_call, is_plain
from symvc.documents.prose.syntax import HYPOTHESIZING
from symvc.documents.prose.words import INLINE
from symvc.documents.segments import Maths
from symvc.elaboration.discourse.facts import Fact
from symvc.elaboration.discourse.interpretation import ParsedSentence
from symvc.elaboration.discourse.scopes import DocumentScope
from symvc.kernel.trees import FUNCTION
from symvc.syntax.latex import NameDeclarations
from symvc.syntax.surface import Node, make_variable

CONSTANTS = frozenset({"e", "pi"})
FUNCTION_KINDS = (
    "function",
    "map",
    "smooth",
    "strongly_convex",
    "differentiable",
    "projection",
    "conjugate",
    "bregman",
)


class NameTable:
    def __init__(self, scope: DocumentScope) -> None:
        self.scope, self.names = scope, NameDeclarations()

    def record_facts(self, facts: Iterable[Fact]) -> None:
        """Note whether c(x + 1) is an application or a product."""
        for fact in facts:
            functions, numbers, arrays = self.names.functions, self.names.numbers, self.names.arrays
            subjects = {name.name for name in fact.subjects}
            if fact.is_definition and fact.formula.args[0].op == "apply":
                name, *indices = fact.formula.args[0].args
                self.names = replace(self.names, index_counts=self.names.index_counts | {name.name: len(indices)})
            if (fact.is_definition and is_call(fact.formula.args[0])) or fact.kind in FUNCTION_KINDS:
                self._declare(functions | subjects, numbers - subjects, arrays - subjects)
            elif _is_array_fact(fact, arrays):
                plain_subjects = {name.name for name in fact.subjects if name.sort != FUNCTION}
                self.names = replace(self.names, plain_arrays=self.names.plain_arrays | plain_subjects)
                self._declare(functions - subjects, numbers - subjects, arrays | subjects)
            elif fact.is_stated and (fact.is_range or (fact.is_definition and is_plain(fact.formula.args[1]))):
                new_numbers = {name.name for name in fact.subjects if name.sort != FUNCTION} - CONSTANTS
                if not new_numbers <= numbers:
                    self._declare(functions - new_numbers, numbers | new_numbers, arrays)

    def _declare(self, functions: frozenset[str], numbers: frozenset[str], arrays: frozenset[str]) -> None:
        plain_arrays = self.names.plain_arrays & arrays
        self.names = replace(self.names, functions=functions, numbers=numbers, arrays=arrays, plain_arrays=plain_arrays)

    def find_variables(self) -> set[str]:
        """Return those of CONSTANTS that the text has made variables."""
        return {name for name in CONSTANTS if self.scope.get_declarations(make_variable(name), "variable")}

    def get_log_base(self) -> Node | None:
        bases = self.scope.get_declarations(ALL_NAMES, "log_base", "unknown_base")
        return bases[-1].formula.args[1] if bases and len(bases[-1].formula.args) > 1 else None

    def parse_formula(self, math_segment: Maths, new_variables: Iterable[str] = ()) -> Formula:
        variables = self.find_variables().union(new_variables)
        if "e" in variables and _has_exponential(math_segment):
            variables.remove("e")
        return Formula(math_segment, replace(self.names, numbers=self.names.numbers | variables), self.get_log_base())


def _is_array_fact(fact: Fact, arrays: frozenset[str]) -> bool:
    """Return whether `fact` declares a vector or a matrix, or defines a name by arithmetic on `arrays`."""
    if not fact.subjects or is_call(fact.formula.args[0]):
        return False
    if fact.is_definition:
        if len(fact.formula.args[0].args) > 2:  # g_i(t), or an entry
            return False
        return any(name.name in arrays for name in fact.formula.args[1].free - fact.generic)
    return fact.kind in ("vector", "matrix", *MATRIX_PROPERTIES)


def _has_exponential(math_segment: Maths) -> bool:
    """Return whether `e` has an exponent that is not a single digit."""
    texts = [token.text for token in math_segment.tokens if not token.is_blank]
    starts = (index + 2 for index, pair in enumerate(pairwise(texts)) if pair == ("e", "^"))
    return any(not "".join(texts[start : start + 3]).lstrip("{")[:1].isdigit() for start in starts)


def find_new_variables(parsed: ParsedSentence) -> Iterator[str]:
    """Yield those of CONSTANTS that `parsed` treats as a name of its own."""
    if "euler" in parsed.cues:
        return
    for clause in parsed.clauses:
        for word in parsed.chart.words[clause.start : clause.end]:
            if word.text == INLINE and word.value is not None:
                subjects = _list_subjects(word.value, clause.mood in HYPOTHESIZING)
                yield from (subject.op for subject in subjects if subject.op in CONSTANTS)


def _list_subjects(term: Node, is_hypothesis: bool) -> tuple[Node, ...]:
    if term.op == "tex.list":
        return term.args
    if term.op in ("tex.in", "tex.define"):
        return _list_subjects(term.args[0], is_hypothesis)
    if term.op == "and" and term.args[0].op in ORDER_RELATIONS and not term.free:  # 0 < e < 1
        return term.args[0].args[1:]
    if term.op in (*ORDER_RELATIONS, "eq") and is_hypothesis:
        left, right = term.args
        return (left,) if term.op == "eq" or not right.free else ()
    return (term,)
