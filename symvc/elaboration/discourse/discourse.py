"""The effect of each clause on the scope: which frame its facts go to, and what it supersedes."""

from collections.abc import Sequence
from dataclasses import replace

from symvc.documents.formulas.declarations import ALL_NAMES, MARKS, NOTATIONS
from symvc.documents.formulas.surface_terms import ORDER_RELATIONS, is_plain
from symvc.documents.prose.syntax import CONDITIONING, QUANTIFYING, Clause, Mood
from symvc.elaboration.discourse.descriptions import guard_facts
from symvc.elaboration.discourse.facts import Fact, Lifetime
from symvc.elaboration.discourse.frames import FrameKind, ScopeFrame
from symvc.elaboration.discourse.interpretation import ClauseMeaning
from symvc.elaboration.discourse.marks import create_scope_mark
from symvc.elaboration.discourse.scopes import DocumentScope
from symvc.elaboration.discourse.structure import DocumentStructure
from symvc.kernel.trees import iter_subterms, negate_formula
from symvc.syntax.surface import RELATIONS, Node

CASE_MARKERS = frozenset({"case", "part", "otherwise", "general"})
SUPPOSING_MARKERS = frozenset({"case", "part", "contradiction", "example"})


class Discourse:
    def __init__(self, scope: DocumentScope, structure: DocumentStructure) -> None:
        self.scope, self.structure = scope, structure
        self.conditions = ScopeFrame(
            FrameKind.SENTENCE, is_open=False
        )  # "if" and "for all", up to the end of the sentence
        self.local_frames: list[ScopeFrame] = []  # the conditions, and those of the display that is being read
        self.cases: list[ScopeFrame] = []  # the suppositions and conditions that a new case would supersede
        self.supposition_start = 0  # the serial number at which the newest supposition was opened
        self.next_display_frame: ScopeFrame | None = None  # the marks that last until the next display
        # If only sentence fragments left them, the serial number of the last. A later paragraph's "Let" clears them.
        self.fragments_end: int | None = None
        self.standing_frame: ScopeFrame | None = None  # while a standing remark is read

    def open_conditions(self) -> None:
        self.close_conditions()
        self.conditions = self.open_local_frame(FrameKind.SENTENCE)

    def close_conditions(self) -> None:
        if not self.conditions.is_open:
            return
        self.close_local_frame(self.conditions)
        if any(entry.fact.mood is Mood.IF for entry in self.conditions.entries):
            self.cases = [*self.cases[-8:], self.conditions]
        theorem = self.structure.open_theorem
        if theorem is not None and self.conditions.entries:
            theorem.condition_frames.append(self.conditions)

    def close_next_display_frame(self) -> None:
        if self.next_display_frame is not None:
            self.next_display_frame.is_open = False

    def open_local_frame(self, kind: FrameKind) -> ScopeFrame:
        self.local_frames.append(frame := self.scope.create_frame(kind))
        return frame

    def close_local_frame(self, frame: ScopeFrame) -> None:
        frame.is_open = False
        self.local_frames.remove(frame)

    def demote_conditions(self) -> None:
        """Make the conditions assumed only: they governed a main clause, and may not govern the next one."""
        for entry in self.conditions.entries:
            entry.demote(self.conditions)

    def get_hypothesis_frame(self) -> ScopeFrame:
        """Return the frame in which "let" holds: the case, item, slide, theorem or proof, or else the paragraph."""
        if self.standing_frame is not None:
            return self.standing_frame
        frame = self.scope.current
        if frame.kind is FrameKind.PARAGRAPH and frame.parent is not None:
            kinds = (FrameKind.STATEMENT, FrameKind.PROOF, FrameKind.DEFINITION, FrameKind.ITEM, FrameKind.SLIDE)
            return frame.parent if frame.parent.kind in kinds else frame
        return frame

    def get_container(self) -> ScopeFrame:
        flowing = (FrameKind.PARAGRAPH, FrameKind.SUPPOSITION, FrameKind.LIST, FrameKind.ITEM)
        return next(frame for frame in self.scope.current.iterate_ancestors() if frame.kind not in flowing)

    def apply_markers(self, markers: set[str], is_first: bool) -> None:
        """`is_first` says that the markers open their sentence."""
        scope = self.scope
        if "global" in markers:
            self.standing_frame = scope.root
        elif "standing" in markers:
            self.standing_frame = self.get_container()
        if not markers.isdisjoint({"contrast", *CASE_MARKERS}):
            scope.start_passage()
        if not markers.isdisjoint(CASE_MARKERS):
            superseded = self.supersede_cases()
            if "general" in markers:
                scope.retract_hypotheses()
            if "otherwise" in markers:
                self._assume_negation(superseded)
        if (
            not markers.isdisjoint(SUPPOSING_MARKERS)
            and "otherwise" not in markers
            and (is_first or "example" not in markers)
        ):
            self._open_supposition(is_nested=markers.isdisjoint(CASE_MARKERS))

    def supersede_cases(self) -> list[Fact]:
        """End the open and the recent cases, and return the facts of the last one."""
        self.open_conditions()
        self._close_supposition()
        facts = [entry.fact for frame in self.cases[-1:] for entry in frame.entries]
        for frame in self.cases:
            frame.supersede()
        self.cases = []
        self.scope.start_passage()
        return facts

    def _assume_negation(self, facts: Sequence[Fact]) -> None:
        conditions = [fact for fact in facts if fact.formula.op in RELATIONS and is_plain(fact.formula)]
        self._open_supposition(is_nested=False)
        if len(conditions) != 1 or conditions[0].generic:  # it may go on to a contradiction
            self.scope.add_facts([create_scope_mark("tied", self.scope.offset)], self.scope.current)
        else:
            opposite = Fact(negate_formula(conditions[0].formula), conditions[0].offset, Mood.SUPPOSE, is_stated=False)
            self.scope.add_facts([opposite], self.scope.current)

    def _close_supposition(self) -> None:
        while self.scope.current.kind is FrameKind.SUPPOSITION:
            self.scope.close_frames(self.scope.current)

    def _open_supposition(self, is_nested: bool) -> None:
        if not is_nested or len(self.cases) > 8:
            self._close_supposition()
        self.cases = [*self.cases[-8:], self.scope.open_frame(FrameKind.SUPPOSITION)]
        self.supposition_start = self.scope.segment_start

    def prepare_supposition(self, markers: set[str]) -> ScopeFrame:
        """Return the frame for what "suppose" says. After a display, it starts a new case unless it says "also"."""
        frame, theorem = self.get_hypothesis_frame(), self.structure.open_theorem
        is_premise = theorem is not None and frame is theorem.frame and theorem.first_conclusion is None
        if self.standing_frame is not None or is_premise or "without_loss" in markers:
            return frame
        is_continued = "addition" in markers or self.supposition_start >= self.scope.passage_start
        if frame.kind is not FrameKind.SUPPOSITION or not (
            is_continued or self.supposition_start == self.scope.segment_start
        ):
            self._open_supposition(is_nested=False)
        return self.scope.current

    def apply_clause(self, clause: Clause, meaning: ClauseMeaning, frame: ScopeFrame | None = None) -> None:
        """Add what `clause` says. `frame` replaces the frame of the sentence's conditions."""
        scope, uncertainty = self.scope, meaning.uncertainty
        conditions = frame or self.conditions
        if uncertainty.is_retraction:
            scope.retract_hypotheses(is_lasting=self.standing_frame is not None or "contrast" in clause.markers)
        elif uncertainty.is_new_setting:
            scope.retract_hypotheses(before=max(scope.display_start, self.structure.paragraph_start))
        updated = (name for fact in meaning.facts if fact.kind == "tied" for name in fact.subjects)
        for name in (*uncertainty.demoted_names, *updated):
            scope.demote_name(name)
        target = self._choose_frame(clause, meaning, conditions)
        if clause.is_parsed:
            self.rebind_names(clause.mood, meaning.subjects, meaning.facts, target, "contrast" in clause.markers)
        notation = [fact for fact in (*meaning.facts, *uncertainty.marks) if fact.kind in NOTATIONS]
        facts = [fact for fact in meaning.facts if fact not in notation]
        scope.add_facts(facts if target is conditions else self.attach_conditions(facts), target)
        scope.add_facts(notation, self.get_container())
        for mark in (mark for mark in uncertainty.marks if mark not in notation):
            is_transient = mark.lifetime is Lifetime.PARAGRAPH
            is_local = target is conditions and ALL_NAMES not in mark.subjects and not is_transient
            is_in_paragraph = is_transient and not self.structure.open_theorem
            persistent_frame = conditions if is_local else self.get_hypothesis_frame()
            scope.add_facts([mark], self.structure.paragraph if is_in_paragraph else persistent_frame)
        scope.add_facts(uncertainty.sentence_marks, conditions)
        is_introduction = meaning.subjects and clause.is_parsed and clause.mood in (Mood.LET, Mood.FOR_ALL)
        if is_introduction and self.fragments_end is not None and self.fragments_end < self.structure.paragraph_start:
            self.close_next_display_frame()
        if uncertainty.next_display_marks:
            has_only_fragments = self.fragments_end is not None
            if self.next_display_frame is None or not self.next_display_frame.is_open:
                self.next_display_frame, has_only_fragments = scope.create_frame(FrameKind.PREVIEW), True
            self.fragments_end = scope.segment_start if has_only_fragments and uncertainty.is_fragment else None
            scope.add_facts(uncertainty.next_display_marks, self.next_display_frame)
        scope.add_facts(uncertainty.standing_marks, self.standing_frame or self.get_container())

    def assume_preview(self, meaning: ClauseMeaning, frame: ScopeFrame) -> None:
        """Assume what a later clause says, while `frame` is open."""
        uncertainty = meaning.uncertainty
        facts = (
            *meaning.facts,
            *uncertainty.marks,
            *uncertainty.sentence_marks,
            *uncertainty.next_display_marks,
            *uncertainty.standing_marks,
        )
        self.scope.add_facts((fact.as_assumed for fact in facts), frame)
        for name in uncertainty.demoted_names:
            self.scope.demote_name(name, frame)
        if uncertainty.is_retraction or uncertainty.is_about_validity:
            self.scope.retract_hypotheses()

    def _choose_frame(self, clause: Clause, meaning: ClauseMeaning, conditions: ScopeFrame) -> ScopeFrame:
        if clause.mood in CONDITIONING and self.standing_frame is None:
            return conditions
        is_choice = clause.mood is Mood.LET and any(fact.is_value for fact in meaning.facts)
        is_in_proof = self.get_hypothesis_frame().kind is FrameKind.PROOF
        if clause.mood is Mood.SUPPOSE or (is_in_proof and clause.mood is Mood.LET and (is_choice or clause.markers)):
            return self.prepare_supposition(clause.markers)
        return self.get_hypothesis_frame()

    def rebind_names(
        self,
        mood: Mood,
        subjects: Sequence[Sequence[Node]],
        facts: Sequence[Fact],
        frame: ScopeFrame,
        is_contrast: bool,
    ) -> None:
        """Override what was said of `subjects`, which has the names of each formula of a clause."""
        scope = self.scope
        defined = {name for fact in facts if fact.is_definition for name in fact.subjects}
        for names in subjects:
            # In "fix b > a", a name that is already known only bounds the new one.
            is_compared = any(
                fact.formula.op in ORDER_RELATIONS and len(fact.subjects & set(names)) > 1 for fact in facts
            )
            new_names = [name for name in names if not (is_compared and scope.is_introduced(name))] or names[:1]
            for name in (name for name in names if name not in defined):
                is_described = any(fact.kind and name in fact.subjects for fact in facts)
                is_specific = name.sort == "function" and not any(
                    name in fact.subjects and (fact.generic or fact.kind) for fact in facts
                )
                if name not in new_names or is_specific:
                    if is_contrast:
                        scope.demote_name(name)
                elif mood in (Mood.LET, Mood.FOR_ALL, Mood.EXISTS):
                    scope.introduce_name(name, facts, frame)
                elif mood in (Mood.FOR, Mood.IF, Mood.SUPPOSE, Mood.WHERE) or is_described:
                    scope.restrict_name(name, facts, frame, is_contrast or mood is Mood.FOR)

    def list_conditions(self) -> list[Fact]:
        entries = (entry for frame in self.local_frames for entry in frame.entries)
        return [entry.fact for entry in entries if entry.fact.mood in CONDITIONING or entry.fact.kind in MARKS]

    def attach_conditions(self, facts: Sequence[Fact]) -> list[Fact]:
        """Return `facts` under the conditions of their sentence: "for i > 1, let a_i > 0" or "if x > 0, set y = x"."""
        conditions = self.list_conditions()
        quantified = {name for condition in conditions if condition.mood in QUANTIFYING for name in condition.subjects}
        attached = []
        for fact in facts:
            arguments = {
                v
                for part in iter_subterms(fact.formula)
                if part.op == "apply"
                for arg in part.args[1:]
                for v in arg.free
            }
            bound = frozenset(quantified & arguments)
            relevant = [
                condition
                for condition in conditions
                if condition.mood is Mood.IF or not condition.names.isdisjoint(bound) or ALL_NAMES in condition.subjects
            ]
            if not relevant or fact.steps or (fact.mood in (Mood.REASON, Mood.CONSEQUENCE) and not bound):
                attached.append(fact)
            else:
                attached += (
                    replace(condition, serial=fact.serial) for condition in guard_facts([fact], relevant, bound)
                )
        return attached
