"""Find the marks that an unparsed clause, or an opaque description in a parsed one, leaves on names and on its
scope.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile

from symvc.documents.formulas.declarations import ALL_NAMES, MARKS
from symvc.documents.formulas.relations import get_subjects
from symvc.documents.formulas.surface_terms import get_symbol
from symvc.documents.prose.lexicon import PhraseChart
from symvc.documents.prose.syntax import CONDITIONING, HYPOTHESIZING, QUANTIFYING, Clause, Mood, Opaque
from symvc.documents.prose.words import DISPLAY, INLINE
from symvc.elaboration.discourse.appeals import RESTRICTING_CUES, UNKNOWN_STRUCTURE, AppealInspector, set_strength
from symvc.elaboration.discourse.facts import Fact, Lifetime, MarkStrength
from symvc.elaboration.discourse.marks import Uncertainty, create_marks, create_scope_mark, list_word_mentions
from symvc.elaboration.discourse.notation import NotationInspector, list_formula_theories
from symvc.syntax.surface import Node, make_variable

DECLARING_RELATIONS = ("tex.in", "tex.subset", "tex.maps")
DEFINITE_DETERMINERS = ("the", "this", "these", "its", "their", "our")
GENERIC_OPENERS = ("a", "an", "any", "every", "given", "being", "with")
MAX_FRAGMENT_WORDS = 2
MAX_SUBJECT_WORDS = 3  # before the formula or the noun that a clause is about
QUALIFYING_CUES = frozenset({*RESTRICTING_CUES, "nonveridical", "varying_constant"})
SIGNIFICANT_CUES = frozenset({*QUALIFYING_CUES, "retraction"})


def inspect_opaque(
    sentence: NotationInspector, opaque: Opaque, names: Sequence[Node], head_end: int, uncertainty: Uncertainty
) -> None:
    """`opaque` describes `names`, and its noun ends at `head_end`."""
    chart, offset = sentence.chart, sentence.offset
    cues = chart.find_cues(opaque.start, opaque.end)
    appeals, first_mark = AppealInspector(chart, opaque.start, opaque.end), len(uncertainty.marks)
    is_restricting = appeals.is_restricting or bool(appeals.properties)
    kinds = ["tied" if "varying_constant" in cues else "underspecified"]
    if opaque.is_head:
        kinds.append("unsorted")
    for match in chart.find_matches("theories", max(opaque.start - 1, 0), opaque.end):
        if match.start < head_end or match.meaning != "matrices":  # an eigenvalue of a matrix is not one
            kinds.append(match.meaning)
    for index in range(opaque.start, opaque.end):
        mentions = list_word_mentions(chart.words[index])
        if "constraint" in cues:
            uncertainty.marks += create_marks("underspecified", mentions, offset)
        elif "bound" in cues or not _is_named_parameter(chart, index):
            uncertainty.marks += create_marks("mentioned", mentions, offset, Lifetime.PARAGRAPH)
        kinds += list_formula_theories(chart.words[index])
    marks = [mark for kind in kinds for mark in create_marks(kind, names, offset)]
    if not is_restricting:
        uncertainty.marks[first_mark:] = set_strength(uncertainty.marks[first_mark:], MarkStrength.INCIDENTAL)
    if appeals.restricting_cues == {"bound"}:
        uncertainty.marks += create_marks("bounded", names, offset)
    is_constrained = "constraint" in appeals.restricting_cues
    uncertainty.marks += set_strength(marks, MarkStrength.RESTRICTING if is_constrained else MarkStrength.DESCRIPTIVE)
    sentence.inspect_span(opaque.start, opaque.end, uncertainty, is_description=True)


def _is_named_parameter(chart: PhraseChart, index: int) -> bool:
    """Return whether the words beside the formula at `index` say what it is: "margin g", "m points"."""
    nouns = chart.find_matches("nouns", max(index - 2, 0), index)
    is_parameter = any(noun.end == index and noun.meaning == "parameter" for noun in nouns)
    return is_parameter or bool(chart.get_matches("counted", index + 1))


@dataclass
class ClauseInspector:
    sentence: NotationInspector
    clause: Clause
    is_lead: bool  # it directly introduces a display
    assumed_indices: Collection[int]  # of the words that were parsed as phrases, which a counterexample must meet
    referents: Mapping[str, Sequence[Node]]  # the names that a noun or, under "", a pronoun may mean
    uncertainty: Uncertainty

    def __post_init__(self) -> None:
        self.chart, self.offset = self.sentence.chart, self.sentence.offset
        self.indices = range(self.clause.start, self.clause.end)
        self.has_formula = any(self.chart.words[index].formula for index in self.indices)
        self.has_subject = False  # a formula is its subject
        self.described_names: set[str] = set()  # those that it says something of, beyond its formulas
        self.unread_marks: set[Node] = set()  # from formulas that were not read
        self.restricts_array = self._has_array_restriction()
        self.cues = self._find_cues()
        self.is_restricting = not RESTRICTING_CUES.isdisjoint(self.cues)
        self.kind = "bounded" if self.cues & RESTRICTING_CUES == {"bound"} else "underspecified"

    @cached_property
    def content_end(self) -> int:
        """The end of the clause, without a phrase such as "is at most" that leads to a display."""
        chart, start, end = self.chart, self.clause.body_start, self.clause.end
        endings = chart.find_matches("endings", start, end) if self.is_lead else ()
        return min(
            (ending.start for ending in endings if ending.end == end and ending.meaning == "narrative"), default=end
        )

    def _has_array_restriction(self) -> bool:
        """Return whether unknown words may restrict an array, as in "for a rank-one matrix"."""
        chart, start, end = self.chart, self.clause.body_start, self.content_end
        appeals = AppealInspector(chart, start, end, self.assumed_indices)
        unknown = {index for index in range(start, end) if appeals.is_unknown(index)}
        for noun in chart.find_matches("array_nouns", start, end):
            modifiers = set(takewhile(appeals.is_content_word, range(noun.start - 1, start - 1, -1)))
            compounds = (match for match in chart.find_matches("nouns", start, noun.end) if match.end == noun.end)
            head_start = min((match.start for match in compounds), default=noun.start)  # of "design matrix"
            if any(index < head_start for index in modifiers & unknown):
                return True
            if chart.skip_words(noun.end, "copula", "have", "with", "relative") and max(unknown, default=0) > noun.end:
                return True
        return False

    def _find_cues(self) -> set[str]:
        """Words in another script may say anything."""
        chart, start, end = self.chart, self.clause.body_start, self.content_end
        cues = set()
        for match in chart.find_matches("cues", start, end):
            if match.meaning not in RESTRICTING_CUES or match.start not in self.assumed_indices:
                cues.add(match.meaning)
        if self.restricts_array or any(word.is_foreign for word in chart.words[start:end]):
            cues.add("constraint")
        return cues

    def inspect_clause(self) -> None:
        if all(index in self.assumed_indices for index in self.indices) or self._is_naming_complement():
            return
        self._add_marks()
        self._weigh_marks()

    def _weigh_marks(self) -> None:
        """Set the strength of the marks, and add those for the properties to which the clause appeals."""
        clause, uncertainty = self.clause, self.uncertainty
        appeals = AppealInspector(self.chart, clause.body_start, clause.end, self.assumed_indices)
        is_hypothesis = clause.mood in (Mood.LET, Mood.SUPPOSE, Mood.IF) or self._is_standing_remark()
        # In "the error is small:", the words describe the display that follows.
        is_summary = self.is_lead and clause.mood in (Mood.NARRATIVE, Mood.CONSEQUENCE) and self.has_verb
        is_summary &= not self.has_formula and not self.chart.skip_words(clause.start, "preposition")
        if appeals.opens_with_appeal and appeals.ends_with_appeal and not appeals.properties:
            uncertainty.standing_marks = set_strength(uncertainty.standing_marks, MarkStrength.INCIDENTAL)
        if not appeals.restricting_cues - ({"bound"} if is_summary else set()):
            for marks in (uncertainty.marks, uncertainty.sentence_marks, uncertainty.next_display_marks):
                marks[:] = [self._weigh_mark(mark, appeals, is_hypothesis) for mark in marks]
        is_lasting = (is_hypothesis and clause.has_opener) or (
            self.has_verb and not (self.is_lead or self.is_commentary)
        )
        lifetime = Lifetime.SECTION if is_lasting else Lifetime.PARAGRAPH
        uncertainty.marks += appeals.create_marks(self.offset, lifetime)
        if self.restricts_array or self._is_unnamed_condition(appeals):
            structure = make_variable(UNKNOWN_STRUCTURE)
            uncertainty.marks.append(create_scope_mark("appeal", self.offset, lifetime, structure))

    def _is_unnamed_condition(self, appeals: AppealInspector) -> bool:
        """Return whether the clause is like "for one-hot inputs" or "since it is one-hot", and has unknown words."""
        chart, clause, start = self.chart, self.clause, self.clause.body_start
        if self.has_formula:
            return False
        is_generic = clause.has_opener and clause.mood in QUANTIFYING
        if not clause.has_opener and self.cues.isdisjoint({"method", "result", "commentary"}):
            is_generic = chart.get_text(start) in GENERIC_OPENERS  # "an outer product has"
            is_generic |= any(chart.skip_words(index, "satisfy") for index in self.indices)
        is_generic &= chart.get_text(start) not in DEFINITE_DETERMINERS
        is_case = clause.mood in QUANTIFYING and chart.get_text(clause.end - 1) == "case"
        is_anaphoric = clause.mood is Mood.REASON and bool(chart.skip_words(start, "pronoun"))
        return (is_generic or is_case or is_anaphoric) and any(map(appeals.is_unknown, range(start, self.content_end)))

    def _weigh_mark(self, mark: Fact, appeals: AppealInspector, is_hypothesis: bool) -> Fact:
        if mark.kind not in MARKS or mark.formula in self.unread_marks:
            return mark
        if ALL_NAMES in mark.subjects:
            is_setting = mark.kind == "tied" and not appeals.opens_with_appeal  # "on the boundary"
            is_setting &= self.chart.get_text(self.clause.start) != "to"
            is_described = is_hypothesis and not self.has_formula
            return mark if is_setting or is_described else replace(mark, strength=MarkStrength.INCIDENTAL)
        if "choice" in appeals.properties:
            return mark
        is_described = is_hypothesis or any(name.name in self.described_names for name in mark.subjects)
        is_described &= self.has_formula or not appeals.ends_with_appeal  # the appeal has its own mark
        has_relation = any(self.chart.words[index].is_relation for index in self.indices)
        is_described |= has_relation and "nonveridical" in self.cues and self.clause.mood is not Mood.CONSEQUENCE
        is_described &= "restatement" not in self.clause.markers or not appeals.properties
        return replace(mark, strength=MarkStrength.DESCRIPTIVE if is_described else MarkStrength.INCIDENTAL)

    def _add_marks(self) -> None:
        chart, clause, cues, uncertainty = self.chart, self.clause, self.cues, self.uncertainty
        uncertainty.is_retraction = "retraction" in cues
        uncertainty.is_about_validity = "validity" in cues
        self.sentence.inspect_span(clause.start, clause.end, uncertainty, is_description=False)
        if chart.get_matches("cues", clause.start, "operation") and SIGNIFICANT_CUES.isdisjoint(cues):
            return
        uncertainty.is_new_setting = "bound" in cues and not self.has_formula
        for index in range(clause.body_start, clause.end):
            if chart.get_text(index) == INLINE:
                self._inspect_mention(index)
        if not self.has_subject:
            self._inspect_reference()
        self._mark_scope()
        if not self.has_subject and not clause.has_opener:
            self._inspect_setting()
        is_new_topic = not self.has_formula and clause.start == 0 and clause.mood in (Mood.LET, *CONDITIONING)
        has_object = any(chart.skip_words(index, "object_pronoun") for index in self.indices[1:])  # "we double it"
        uncertainty.is_retraction |= is_new_topic or (has_object and not self.is_lead and not self.is_commentary)

    def _is_naming_complement(self) -> bool:
        """Return whether the clause only names the display before it, as in "we call DISPLAY the margin"."""
        chart, start = self.chart, self.clause.start
        if start < 2 or chart.get_text(start - 1) != DISPLAY or not chart.skip_words(start - 2, "naming_verb"):
            return False
        is_noun_phrase = bool(chart.skip_words(start, "determiner")) and not (self.has_verb or self.has_formula)
        return is_noun_phrase and not self.cues

    @cached_property
    def has_verb(self) -> bool:
        return any(self.chart.skip_words(index, "finite_verb") for index in self.indices)

    @cached_property
    def is_commentary(self) -> bool:
        """Whether the clause is about the argument itself, and not about its quantities."""
        chart, start = self.chart, self.clause.body_start
        limit = min(self.clause.end, start + (MAX_SUBJECT_WORDS + 1 if chart.skip_words(start, "determiner") else 1))
        end = next((index for index in range(start, limit) if chart.skip_words(index, "finite_verb")), limit)
        is_demonstrative = chart.get_text(start) in ("this", "that") and end == start + 1
        return is_demonstrative or "commentary" in chart.find_cues(start, end)

    @property
    def is_predication(self) -> bool:
        """Whether the clause says what something that it does not name is or has."""
        is_definite = self.chart.get_text(self.clause.body_start) not in ("a", "an", "what", "we")
        return self.has_verb and is_definite and not (self.is_lead or self.has_subject or self.is_commentary)

    def _is_subject(self, index: int) -> bool:
        chart, before = self.chart, range(self.clause.body_start, index)
        if len(before) > MAX_SUBJECT_WORDS or chart.get_matches("counted", index + 1):
            return False
        if before and (index + 1 == self.clause.end or chart.skip_words(before[0], "preposition")):
            return self.clause.mood in HYPOTHESIZING
        texts = [chart.get_text(word_index) for word_index in before]
        has_verb = "we" in texts or any(text.endswith("ing") for text in texts)
        return not has_verb and not any(chart.skip_words(word_index, "finite_verb") for word_index in before)

    def _inspect_mention(self, index: int) -> None:
        """Mark the names of the formula at `index`."""
        chart, clause, cues, uncertainty = self.chart, self.clause, self.cues, self.uncertainty
        word, is_subject, is_significant = chart.words[index], self._is_subject(index), bool(SIGNIFICANT_CUES & cues)
        subjects = [] if word.value is None else [get_symbol(name) for name in get_subjects(word.value)]
        names = subjects if word.is_relation and subjects and not is_significant else list_word_mentions(word)
        if word.formula is not None and word.value is None:
            uncertainty.marks += (Fact(term, self.offset) for term in word.formula.iter_marks())
            self.unread_marks.update(word.formula.iter_marks())
        if is_subject and (word.value is None or not word.is_relation or word.value.op in DECLARING_RELATIONS):
            is_object = not subjects and index == clause.body_start + 1 and not self.has_verb  # "split b - Ac into"
            self.described_names.update(() if is_object else (name.name for name in subjects or names))
        if not is_significant and not is_subject and (_is_named_parameter(chart, index) or word.is_relation):
            return
        # The d of "is below d" is a limit, and the words restrict something else.
        bounds = chart.find_matches("cues", max(clause.body_start, index - MAX_SUBJECT_WORDS), index)
        is_limit = any(match.meaning == "bound" and abs(match.end - index) <= 1 for match in bounds)
        is_expression = word.value is not None and not subjects
        is_passing = is_limit or is_expression or QUALIFYING_CUES.isdisjoint(cues)
        if is_passing and not is_subject and clause.mood not in HYPOTHESIZING:
            uncertainty.marks += create_marks("mentioned", names, self.offset, Lifetime.PARAGRAPH)
            is_direct_object = not (is_limit or chart.skip_words(index - 1, "preposition") or self.is_commentary)
            if is_direct_object or "retraction" in cues:
                uncertainty.demoted_names += subjects
            return
        is_bounded = "constraint" not in cues and ("bound" in cues or not is_subject or not subjects)
        uncertainty.marks += create_marks("bounded" if is_bounded else "underspecified", names, self.offset)
        has_preposition = is_subject and any(
            chart.skip_words(word_index, "preposition") for word_index in range(clause.start, index)
        )
        if is_significant or (is_subject and not has_preposition):
            uncertainty.demoted_names += names
        if is_subject and not word.is_relation:
            uncertainty.marks += create_marks("unsorted", subjects, self.offset)
        self.has_subject |= is_subject

    def _inspect_reference(self) -> None:
        """Mark the names that a pronoun or a noun at the start of the clause may refer to."""
        chart, start = self.chart, self.clause.body_start
        is_pronoun = bool(chart.skip_words(start, "pronoun"))
        is_about = self.is_restricting or self.is_predication or "retraction" in self.cues
        if not is_about and (self.is_lead or not is_pronoun):
            return
        names = list(self.referents.get("", ())) if is_pronoun else []
        for index in range(start, min(self.clause.end, start + MAX_SUBJECT_WORDS + 1)):
            if not chart.skip_words(index) and (noun := chart.get_text(index).removesuffix("s")):
                names += self.referents.get(noun, ())
        self.uncertainty.marks += create_marks(self.kind, names, self.offset)
        self.uncertainty.demoted_names += names
        self.described_names.update(name.name for name in names if self.has_verb and not self.is_lead)

    def _is_standing_remark(self) -> bool:
        """A sentence such as "In this section we study X" only announces a topic."""
        if self.chart.get_matches("cues", self.clause.start, "standing"):
            return True
        is_announcement = self.chart.get_text(0) == "in" and self.chart.get_text(1) in ("this", "these")
        is_assertion = self.has_verb or self.is_restricting or "definition" in self.cues
        return self.sentence.is_standing and (is_assertion or not is_announcement)

    def _mark_scope(self) -> None:
        """Mark every name, since the clause may speak of one that it does not mention."""
        chart, clause, uncertainty, kind, offset = self.chart, self.clause, self.uncertainty, self.kind, self.offset
        is_condition = clause.has_opener and clause.mood in (*CONDITIONING, Mood.WHERE, Mood.REASON)
        is_relative = clause.mood in (Mood.WHERE, Mood.FOR) and chart.get_text(clause.end) == DISPLAY  # "where it is"
        is_general = bool(chart.skip_words(clause.start, "every")) or "constraint" in self.cues
        if "varying_constant" in self.cues:
            uncertainty.standing_marks.append(create_scope_mark("tied", offset))
        if self._is_standing_remark():
            kind = "underspecified" if self.is_restricting else "tied"
            lifetime = Lifetime.DOCUMENT if "wide" in chart.cues else Lifetime.SECTION
            uncertainty.standing_marks.append(create_scope_mark(kind, offset, lifetime))
        elif clause.mood is Mood.SUPPOSE and (self.is_restricting or not self.has_subject):
            uncertainty.marks.append(create_scope_mark(kind, offset))
            if not self.is_restricting:  # what follows may be meant to be false
                uncertainty.marks.append(create_scope_mark("tied", offset, Lifetime.PARAGRAPH))
        elif is_condition and not self.has_subject and (self.is_restricting or not is_relative):
            kinds = {} if self.is_restricting else {Mood.FOR: "bounded", Mood.IF: "tied"}
            uncertainty.sentence_marks.append(create_scope_mark(kinds.get(clause.mood, kind), offset))
            if clause.mood is Mood.IF or self.is_restricting:
                uncertainty.marks.append(create_scope_mark(kind, offset, Lifetime.PARAGRAPH))
        elif self.is_restricting and self.is_lead and chart.get_text(clause.start).endswith("ing"):
            uncertainty.sentence_marks.append(
                create_scope_mark(kind, offset, Lifetime.PARAGRAPH)
            )  # "setting it to zero"
        elif self.is_predication and is_general and not self.has_formula:
            uncertainty.marks.append(create_scope_mark(kind, offset))
        elif self.is_restricting or self.is_predication:
            uncertainty.marks.append(create_scope_mark(kind, offset, Lifetime.PARAGRAPH))

    def _inspect_setting(self) -> None:
        """Any words may say where the next display holds: "at the optimum", "clip it", "in binary"."""
        chart, clause, uncertainty = self.chart, self.clause, self.uncertainty
        cues = chart.find_cues(clause.start, clause.end)
        is_justification = not cues.isdisjoint({"method", "result"})
        if chart.skip_words(clause.start, "preposition") and not is_justification:
            is_locative = bool(chart.skip_words(clause.start, "locative")) and "and" not in clause.separators
            kind = "tied" if is_locative and "commentary" not in cues else "underspecified"
            kind = "bounded" if self.has_formula else kind
            uncertainty.sentence_marks.append(create_scope_mark(kind, self.offset, Lifetime.PARAGRAPH))
            uncertainty.is_retraction |= not self.has_formula and chart.get_text(clause.start) not in ("with", "by")
            return
        endings = (
            ending for ending in chart.find_matches("endings", clause.start, clause.end) if ending.end == clause.end
        )
        is_evaluation = any(ending.meaning != "consequence" or ending.start == clause.start for ending in endings)
        if (self.is_commentary and "nonveridical" not in cues) or (
            self.is_lead and (is_evaluation or is_justification)
        ):
            return
        kind = "mentioned" if self.is_lead else "underspecified"
        uncertainty.next_display_marks.append(create_scope_mark(kind, self.offset, Lifetime.PARAGRAPH))
        word_count = sum(word.text.isalpha() for word in chart.words)
        uncertainty.is_fragment = word_count <= MAX_FRAGMENT_WORDS and not chart.has_formula and not cues
        uncertainty.is_new_setting |= not self.has_formula and not self.is_lead
        is_separate = not chart.has_formula or (self.is_lead and chart.get_text(clause.end) == ",")
        uncertainty.is_retraction |= is_separate and not self.has_formula and clause.start == 0
