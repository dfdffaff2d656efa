"""Unparsed words that may change what the notation means: matrices, a modulus, another norm or another base."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from symvc.documents.formulas.declarations import THEORIES, VECTOR_NOTATIONS
from symvc.documents.formulas.relations import classify_domain, get_subjects
from symvc.documents.formulas.spelling import Spelling, get_stem
from symvc.documents.formulas.surface_terms import get_symbol, is_name
from symvc.documents.prose.lexicon import PhraseChart, PhraseMatch
from symvc.documents.prose.words import SHAPE, Word
from symvc.elaboration.discourse.facts import Fact, Lifetime
from symvc.elaboration.discourse.marks import Uncertainty, create_marks, create_scope_mark, list_word_mentions
from symvc.kernel.trees import iter_subterms
from symvc.syntax.surface import ONE, TWO, ZERO, Node, make_node, make_variable, multiply_factors

MAX_MODIFIERS = 3
USUAL_SUBSCRIPTS = frozenset({"p", "q", "F", "op", "*"})  # of a norm
OPERATOR = re.compile(r"[-+<>=/]|\\(?:cdot|times|leq?|geq?|oplus|sqrt|exp|max|min|sum|ln|ast|star|circ)|\| ?\\cdot ?\|")
LOEWNER_SIGN = re.compile(r"\\(?:succ|prec)")
MODULUS = re.compile(r"\\[pb]?mod\b|\\(?:mathrm|text|operatorname) ?\{[\\ ]*mod\b")


@dataclass
class NotationInspector:
    """Inspects the spans of one sentence."""

    chart: PhraseChart
    offset: int
    is_standing: bool  # the sentence is a standing remark

    def inspect_span(self, start: int, end: int, uncertainty: Uncertainty, is_description: bool) -> None:
        """With `is_description`, the words describe a name, and the caller marks that name and not the scope."""
        for match in self.chart.find_matches("theories", start, end):
            if match.meaning == "matrices":
                uncertainty.marks += create_marks("matrices", self._list_matrices(match, start, end), self.offset)
        scope_marks = uncertainty.standing_marks if self.is_standing else uncertainty.marks
        scope_marks += self._list_scope_marks(start, end, is_description)

    def list_vector_marks(self, start: int, end: int) -> list[Fact]:
        """Return marks if the words, parsed or not, may give inner products or transposes another meaning."""
        matches = self.chart.find_matches("inner_products", start, end)
        kinds = {match.meaning for match in matches if match.meaning in VECTOR_NOTATIONS}
        words = self.chart.words[start:end]
        is_modified = any(match.meaning == "product" and self._has_unusual_modifier(match.start) for match in matches)
        is_complex = any("complex_numbers" in list_formula_theories(word) for word in words)
        if (
            is_modified
            or is_complex
            or any(word.value is not None and defines_inner_product(word.value) for word in words)
        ):
            kinds.add("other_inner_product")
        kinds |= {kind for word in words if word.value is not None and (kind := classify_norm_definition(word.value))}
        return [create_scope_mark(kind, self.offset, Lifetime.DOCUMENT) for kind in sorted(kinds)]

    def list_outcome_marks(self, start: int, end: int) -> list[Fact]:
        """Return a mark if the words, parsed or not, speak of continuous distributions."""
        is_continuous = bool(self.chart.find_matches("outcomes", start, end))
        lifetime = Lifetime.DOCUMENT if self.is_standing else Lifetime.SECTION
        return [create_scope_mark("continuous_outcomes", self.offset, lifetime)] if is_continuous else []

    def _has_unusual_modifier(self, noun_index: int) -> bool:
        """Return whether a word between the noun at `noun_index` and its determiner is not a usual modifier."""
        chart = self.chart
        for start in range(noun_index - 1, max(noun_index - MAX_MODIFIERS - 1, 0) - 1, -1):
            if chart.skip_words(start, "determiner"):
                matches = chart.find_matches("inner_products", start + 1, noun_index)
                usual_count = sum(match.end - match.start for match in matches if match.meaning == "usual_modifier")
                return usual_count < noun_index - start - 1
        return False

    def _list_scope_marks(self, start: int, end: int, is_description: bool) -> Iterator[Fact]:
        chart, words = self.chart, self.chart.words[start:end]
        lifetime = Lifetime.DOCUMENT if self.is_standing else Lifetime.SECTION
        kinds = [match.meaning for match in chart.find_matches("theories", start, end)]
        if is_description:
            kinds = [kind for kind in kinds if kind == "modular_arithmetic"]
        else:
            kinds += (theory for word in words for theory in list_formula_theories(word))
            if "notation" in chart.find_cues(start, end):
                kinds.append("unusual_notation")
        yield from (create_scope_mark(kind, self.offset, lifetime) for kind in kinds)
        for word in words:
            if (
                word.formula is not None
                and word.value is None
                and OPERATOR.fullmatch(source := word.formula.get_source())
            ):
                yield create_scope_mark("redefined", self.offset, lifetime, make_variable(source.split()[0][:4]))
        if "bits" in chart.cues or {"logarithm", "base"} <= chart.cues:
            yield create_scope_mark("unknown_base", self.offset, Lifetime.DOCUMENT)
        if chart.find_matches("norms", start, end) and self._names_other_norm:
            yield create_scope_mark("non_euclidean", self.offset, Lifetime.DOCUMENT)

    @cached_property
    def _names_other_norm(self) -> bool:
        matches = self.chart.find_matches("norms", 0, len(self.chart.words))
        orders = [word.value for match in matches for word in match.arguments if word.value is not None]
        is_two_norm = bool(orders) and all((order.args or (order,))[-1].data == 2 for order in orders)
        return {match.meaning for match in matches} == {"other"} and not is_two_norm

    def _list_matrices(self, match: PhraseMatch, start: int, end: int) -> Iterator[Node]:
        """Yield the names between `start` and `end` that the word `match` may describe."""
        for word in self.chart.words[match.end : end]:
            if word.formula is None and word.text != "and":
                break
            if word.value is not None:
                yield from map(get_symbol, get_subjects(word.value))
        for word in self.chart.words[start:end]:
            yield from (name for name in list_word_mentions(word) if Spelling.MATRIX.matches(name.name))


def defines_inner_product(formula: Node) -> bool:
    """Return whether `formula` equates an inner product with an expression that may not be the dot product."""
    if formula.op not in ("eq", "tex.define") or formula.args[0].op != "tex.inner":
        return False
    if not all(map(is_name, formula.args[0].args[:2])):
        return False
    (left, right), value = formula.args[0].args[:2], formula.args[1]
    is_dot_product = value.op == "mul" and value.args == (make_node("tex.transpose", left), right)
    stems = {name.name.partition("_")[0] for name in value.free}  # x_1 is a coordinate of x
    has_both = all(get_symbol(operand).name.partition("_")[0] in stems for operand in (left, right))
    is_trace = value.data == "tr" and value.args[0].op == "mul" and len(value.args[0].args) == 2
    is_trace = is_trace and "tex.transpose" in value.ops
    return not (is_dot_product or is_trace) and has_both and "tex.norm" not in value.ops and not _is_weighted(formula)


def _is_weighted(definition: Node) -> bool:
    """Return whether `definition` is like `<x, y>_A = x^T A y`, or the same for the square of a norm."""
    notation, value = definition.args
    if notation.op == "pow" and notation.args[1] is TWO:
        notation = notation.args[0]
    elif notation.op == "tex.norm":
        is_root = value.op == "sqrt" or (value.op == "pow" and value.args[1] is make_node("div", ONE, TWO))
        value = value.args[0] if is_root else ZERO
    operands = notation.args if notation.op == "tex.inner" else (notation.args[0], *notation.args)
    left, right, *weights = operands
    image = multiply_factors([*weights, right])
    return (
        value
        in (
            make_node("mul", make_node("tex.transpose", left), *weights, right),
            make_node("tex.inner", left, image),
            make_node("tex.inner", image, left),
            make_node("tex.inner", left, right, *weights),
        )
        and value is not notation
    )


def classify_norm_definition(formula: Node) -> str:
    """Return the kind of mark that `formula` leaves if it may give a norm an unusual meaning, or an empty string."""
    if formula.op not in ("eq", "tex.define"):
        return ""
    left, value = formula.args
    norm = left.args[0] if left.op == "pow" else left
    if norm.op != "tex.norm" or norm.args[0].op != "var" or _is_weighted(formula):
        return ""
    stem = get_stem(norm.args[0])
    if all(get_stem(name) != stem for name in value.free):
        return ""
    if len(norm.args) > 1:
        subscript = norm.args[1]
        is_usual = not subscript.free or (subscript.op == "var" and subscript.name in USUAL_SUBSCRIPTS)
        return "" if is_usual else "other_weighted_norm"
    if value.op == "tex.norm" and value.args[1:] == (TWO,):
        return "euclidean"
    is_squared_sum = any(part.op == "pow" and part.args[1] is TWO for part in iter_subterms(value))
    is_definition = formula.op == "tex.define" or value.op in ("tex.over", "sum", "tex.norm", "sqrt")
    return "non_euclidean" if is_definition and not is_squared_sum else ""


def list_formula_theories(word: Word) -> list[str]:
    """Return the theories that a formula such as F_2, C, `n \\times n` or `a mod p` refers to."""
    if word.formula is None:
        return []
    source = word.formula.get_source()
    if MODULUS.search(source):
        return ["modular_arithmetic"]
    if word.value is None:
        return ["matrices"] if LOEWNER_SIGN.search(source) else []
    if word.is_relation:
        return []
    if SHAPE.fullmatch(source):
        return ["matrices"]
    kinds = (classify_domain(part) for part in iter_subterms(word.value) if _has_set(part))
    return ["matrices" if kind == "matrix" else kind for kind in kinds if kind in (*THEORIES, "matrix")]


def _has_set(term: Node) -> bool:
    return any("_bb" in variable.name or variable.name == "GF" for variable in term.free)
