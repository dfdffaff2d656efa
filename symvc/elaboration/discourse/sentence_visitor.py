"""One sentence: its clauses are applied to the scope in order, and its displays are read as steps."""

from collections.abc import Sequence
from dataclasses import replace

from symvc.documents.formulas.formula import Formula
from symvc.documents.formulas.surface_terms import is_name
from symvc.documents.prose.roles import DisplayRole, find_role
from symvc.documents.prose.syntax import CONDITIONING, QUANTIFYING, Clause, Mood
from symvc.elaboration.discourse.assertions import FactBuilder
from symvc.elaboration.discourse.displays import DisplayReader
from symvc.elaboration.discourse.facts import DocumentStep, Fact, Lifetime, serial_numbers
from symvc.elaboration.discourse.frames import FrameKind, ScopeFrame
from symvc.elaboration.discourse.inline_claims import is_announced_result, iter_inline_steps
from symvc.elaboration.discourse.interpretation import ClauseMeaning, ParsedSentence
from symvc.elaboration.discourse.marks import create_scope_mark
from symvc.elaboration.discourse.notation import classify_norm_definition, defines_inner_product
from symvc.elaboration.discourse.qualifiers import find_qualifiers, preview_clauses
from symvc.elaboration.discourse.stance import find_cue
from symvc.elaboration.discourse.state import ReaderState
from symvc.elaboration.discourse.structure import CITABLE, EXERCISE
from symvc.syntax.surface import RELATIONS


class SentenceVisitor:
    def __init__(self, state: ReaderState, parsed: ParsedSentence, following: Sequence[ParsedSentence]) -> None:
        self.state, self.parsed, self.following = state, parsed, following
        self.scope, self.discourse, self.clauses = state.scope, state.discourse, parsed.clauses
        self.interpreter = state.create_interpreter(parsed)
        self.interpreter.next_sentence = next(iter(following), None)
        self.directives = list(parsed.sentence.directives)
        self.role: DisplayRole | None = None  # of the last display
        self.has_main_clause = False  # since the last condition
        self.is_after_display = False

    def visit_clauses(self) -> None:
        index = 0
        while index < len(self.clauses):
            clause = self.clauses[index]
            self._apply_directives(clause.start)
            self._apply_markers(clause, is_first=index == 0)
            if clause.is_display:
                index = self._visit_display(index)
            else:
                self._visit_clause(index)
                index += 1
        self._apply_directives(len(self.parsed.chart.words))
        theorem = self.state.structure.open_theorem
        if theorem is not None and (self.parsed.has_display or any(c.mood is Mood.CONSEQUENCE for c in self.clauses)):
            theorem.conclusion_count += self.role is None or self.role.mood not in (Mood.LET, Mood.SUPPOSE)

    def _apply_directives(self, word_index: int) -> None:
        """Apply the comments that stand before the word at `word_index`."""
        words = self.parsed.chart.words
        formula = next((word.formula for word in words[word_index:] if word.formula is not None), None)
        limit = len(self.parsed.formulas) if formula is None else self.parsed.formulas.index(formula)
        while self.directives and self.directives[0][0] <= limit:
            self.state.apply_directive(self.directives.pop(0)[1], self.parsed.sentence.is_undecided)

    def _apply_markers(self, clause: Clause, is_first: bool) -> None:
        discourse = self.discourse
        is_coordinated = clause.is_coordinated and "consequence" not in clause.markers
        is_new_condition = clause.mood in CONDITIONING and clause.has_opener and not clause.is_display
        if "contrast" in clause.markers or (is_new_condition and self.is_after_display):
            discourse.open_conditions()
        elif self.has_main_clause and (is_coordinated or is_new_condition or clause.mood is Mood.SUPPOSE):
            discourse.demote_conditions()
        if is_new_condition:
            self.has_main_clause = self.is_after_display = False
        discourse.apply_markers(clause.markers, is_first)
        if "adoption" in clause.markers and (requirement := self.state.chain_state.requirement) is not None:
            facts = FactBuilder(requirement[1], Mood.SUPPOSE).build_facts(requirement[0])
            self.scope.add_facts(facts, discourse.prepare_supposition({"addition"}))

    def _visit_clause(self, index: int, frame: ScopeFrame | None = None) -> None:
        clause, meaning, state = self.clauses[index], self.interpreter.interpret_clause(index), self.state
        theorem = state.structure.open_theorem
        if theorem is not None and theorem.first_conclusion is None and clause.mood is Mood.CONSEQUENCE:
            theorem.first_conclusion = next(serial_numbers)
        if state.names.names.arrays:
            self._add_inline_steps(index, meaning)
        self.discourse.apply_clause(clause, meaning, frame)
        state.names.record_facts(meaning.facts)
        state.referents.update(meaning.nouns)
        if clause.mood not in CONDITIONING and self.discourse.conditions.entries:
            self.has_main_clause |= not clause.is_parsed or clause.mood in (Mood.CONSEQUENCE, Mood.NARRATIVE)
        for fact in meaning.facts:
            is_imposed = fact.mood in (Mood.LET, Mood.UNCERTAIN) and fact.formula.op in RELATIONS
            if is_imposed and not is_name(fact.formula.args[0]) and len(fact.formula.free) > 1:
                state.chain_state.condition = fact.formula

    def _add_inline_steps(self, index: int, meaning: ClauseMeaning) -> None:
        """Add the steps in the clause at `index`. The facts of one that may be refuted are dropped if it is."""
        state, chart = self.state, self.parsed.chart
        if not state.document.is_reported(state.document.sources.get_location(self.parsed.sentence.offset)):
            return
        is_result = is_announced_result(chart, self.clauses, index, state.lists_results)
        template = self._create_template(index, DisplayRole(Mood.CONSEQUENCE), is_explicit_claim=False)
        template.is_asserted, template.theorem, template.cues = is_result, "", chart.cues
        steps = list(iter_inline_steps(chart, self.clauses[index], self.scope, template))
        state.steps += steps
        if (theorem := state.structure.open_theorem) is not None:
            theorem.steps += steps
        if len(steps) == 1 and steps[0].is_asserted:
            source = Fact(steps[0].readings[0], steps[0].offset, steps=(steps[0],))
            meaning.facts = [fact if fact.kind else replace(fact, source=source) for fact in meaning.facts]

    def _visit_display(self, index: int) -> int:
        """Read the display at `index` under its qualifiers, and return the index of the clause after them."""
        state, discourse, chart = self.state, self.discourse, self.parsed.chart
        clause = self.clauses[index]
        role = self._find_role(index)
        qualifiers = find_qualifiers(self.clauses, index, has_conditions=bool(discourse.conditions.entries))
        conditions = discourse.open_local_frame(FrameKind.SENTENCE)
        self.scope.start_segment()
        for later in qualifiers:
            self._visit_clause(later, conditions)
        preview = self.scope.create_frame(FrameKind.PREVIEW)
        next_sentence = state.create_interpreter(self.following[0]) if self.following else None
        for meaning in preview_clauses(self.interpreter, qualifiers.stop, next_sentence):
            discourse.assume_preview(meaning, preview)
        formula = chart.words[clause.start].formula
        assert formula is not None
        if formula.log_base is not state.names.get_log_base() or formula.arrays != state.names.names.arrays:
            formula = state.names.parse_formula(formula.math_segment)
        self._read_display(index, formula, role)
        if formula.term is not None and defines_inner_product(formula.term):
            mark = create_scope_mark("other_inner_product", formula.offset, Lifetime.DOCUMENT)
            self.scope.add_facts([mark], discourse.get_container())
        is_defining = role.mood in (Mood.LET, Mood.WHERE, Mood.SUPPOSE) or "definition" in self.parsed.cues
        is_defining |= formula.term is not None and formula.term.op == "tex.define"
        if is_defining and formula.term is not None and (kind := classify_norm_definition(formula.term)):
            mark = create_scope_mark(kind, formula.offset, Lifetime.DOCUMENT)
            self.scope.add_facts([mark], discourse.get_container())
        preview.is_open = False
        discourse.close_local_frame(conditions)
        if (theorem := state.structure.open_theorem) is not None and conditions.entries:
            theorem.condition_frames.append(conditions)
        self.role = role
        if role.mood not in (Mood.LET, Mood.SUPPOSE, Mood.IF):
            self.is_after_display, self.has_main_clause = True, False
            self.scope.start_passage()
            self.scope.display_start = self.scope.passage_start
            discourse.close_next_display_frame()
        self.scope.start_segment()
        return qualifiers.stop

    def _find_role(self, index: int) -> DisplayRole:
        structure, clauses = self.state.structure, self.clauses
        role = find_role(self.parsed.chart, clauses, index, self.role)
        if index == 0 and not clauses[0].markers and self.state.announced_role is not None:
            role = self.state.announced_role
        is_antecedent = index + 1 < len(clauses) and self.parsed.chart.get_text(clauses[index].end) == "then"
        if is_antecedent and role.mood not in (Mood.CONSEQUENCE, Mood.IF, Mood.SUPPOSE, Mood.LET):
            role = DisplayRole(Mood.IF, is_parsed=False)
        is_definition = self.discourse.get_container().kind is FrameKind.DEFINITION
        is_assumption = structure.environment.startswith(("ass", "notation"))
        if (is_definition or is_assumption) and self.state.pending_verb != "claim":
            role = DisplayRole(Mood.SUPPOSE, is_parsed=False)
        return role

    def _read_display(self, index: int, formula: Formula, role: DisplayRole) -> None:
        state, chart, display = self.state, self.parsed.chart, self.clauses[index]
        verb, state.pending_verb = state.pending_verb, ""
        skip_reason = "a comment says to skip it" if verb == "skip" else ""
        if formula.offset in self.parsed.sentence.undecided_offsets:
            skip_reason = "it depends on a conditional that was not evaluated"
        theorem = state.structure.open_theorem
        if theorem is not None and theorem.first_conclusion is None and role.mood not in (Mood.LET, Mood.SUPPOSE):
            theorem.first_conclusion = next(serial_numbers)
        segment = self.parsed.find_segment(index)
        lead_start = self.clauses[segment.start - 1].end if segment.start else 0
        template = self._create_template(index, role, is_explicit_claim=verb == "claim")
        template.cues = chart.find_cues(lead_start, self.clauses[segment.stop - 1].end)
        lead_cues = chart.find_cues(lead_start, display.start)
        is_reported = state.document.is_reported(state.document.sources.get_location(formula.offset))
        reader = DisplayReader(
            formula, self.discourse, state.chain_state, role, lead_cues, template, skip_reason, is_reported
        )
        reader.is_law_modified = self.interpreter.may_modify_law(index)
        steps = reader.read_steps()
        state.names.record_facts(reader.facts)
        state.steps += steps
        if theorem is not None:
            theorem.steps += steps

    def _create_template(self, index: int, role: DisplayRole, is_explicit_claim: bool) -> DocumentStep:
        """Return what the steps of the display at `index` have in common."""
        state, theorem = self.state, self.state.structure.open_theorem
        kind = theorem.frame.name if theorem is not None else ""
        conditions = self.discourse.list_conditions()
        template = DocumentStep(
            0, "", is_explicit_claim=is_explicit_claim, is_asserted=role.mood is Mood.CONSEQUENCE or bool(kind)
        )
        template.quantified = frozenset(
            name for fact in conditions if fact.mood in QUANTIFYING for name in fact.subjects
        )
        template.is_announced = role.is_announced
        if theorem is not None and CITABLE.fullmatch(kind):
            template.theorem = f"{kind.title()} ({theorem.title})".removesuffix(" ()")
        if is_explicit_claim:
            return template
        template.blocking_reason = state.stance.find_blocking_reason(
            self.parsed, self.clauses[index].start, self.following
        )
        if not state.structure.get_title_cues().isdisjoint({"disclaimer", "rebuttal", "task"}):
            template.blocking_reason = "its title says that it may not be a claim"
        if EXERCISE.fullmatch(kind) and "request" not in self.parsed.cues:
            template.blocking_reason = "it is part of an exercise"
        if self.parsed.sentence.is_undecided:
            template.blocking_reason = "its sentence depends on a conditional that was not evaluated"
        template.is_disclaimed = bool(template.blocking_reason)
        template.blocking_reason = template.blocking_reason or find_cue(self.parsed, ("approximation",))
        for other in self.following[:1]:
            if other.chart.get_matches("cues", 0, "reference") and not other.has_display:
                template.blocking_reason = template.blocking_reason or find_cue(other, ("approximation",))
        return template
