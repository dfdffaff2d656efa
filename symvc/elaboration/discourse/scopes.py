"""The scope of each fact: where it is stated, where it is only carried as an assumption, and where it has expired."""

from collections import defaultdict, deque
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from symvc.documents.formulas.declarations import (
    ALL_NAMES,
    EXAMPLES,
    MARKS,
    NOTATIONS,
    PARAMETRIC_PROPERTIES,
    PROPERTIES,
    THEORIES,
    make_declaration,
)
from symvc.documents.formulas.surface_terms import ORDER_RELATIONS, get_symbol, match_pattern
from symvc.documents.prose.syntax import CONDITIONING, Mood
from symvc.elaboration.discourse.facts import Fact, Lifetime, MarkStrength, StepContext, serial_numbers
from symvc.elaboration.discourse.frames import (
    ENCLOSING_KINDS,
    FLOW_KINDS,
    OUTER_KINDS,
    EntryStatus,
    FrameKind,
    ScopeEntry,
    ScopeFrame,
    is_open_frame,
)
from symvc.kernel.trees import FUNCTION, get_sort_key
from symvc.syntax.surface import Node, make_variable

# Bounds on what one step looks at, which keep the time linear in the length of the notes.
MAX_FACTS_PER_NAME = 16  # of each kind
MAX_MARKS_PER_NAME = 4
MAX_CLAIMS_PER_NAME = 8
MAX_CARRIED_PER_NAME = 6  # of the relations from closed scopes
MAX_NAMES = 40
MAX_HOPS = 2  # from a step's own names, through hypotheses, to other names


class QueueKey(NamedTuple):
    """Each sort of fact has its own queue, so that a long calculation does not push out the declarations."""

    kind: str
    is_claim: bool
    is_definition: bool
    lifetime: Lifetime
    is_standing: bool
    strength: MarkStrength


class DocumentScope:
    def __init__(self) -> None:
        self.root = self.current = ScopeFrame(FrameKind.DOCUMENT, level=-2)
        self.segment_start = 0  # serial numbers: of the first fact since the last sentence or display,
        self.passage_start = 0  # and of the first since the last display, paragraph break or contrast
        self.display_start = 0  # of the last display that made a claim
        self.offset = 0  # of the current sentence
        self._cited_before = 0  # a theorem that was cited before this serial number may be the one being proved
        self._rebound_at: dict[Node, int] = {}
        self._entries: dict[Node, dict[QueueKey, deque[ScopeEntry]]] = defaultdict(dict)

    def open_frame(self, kind: FrameKind, name: str = "", level: int = 0) -> ScopeFrame:
        self.current = self.create_frame(kind, name, level)
        return self.current

    def create_frame(self, kind: FrameKind, name: str = "", level: int = 0) -> ScopeFrame:
        """Return an open frame inside the current one. It does not become the current frame."""
        frame = ScopeFrame(kind, self.current, name, level)
        self.current.children.append(frame)
        return frame

    def reopen_frame(self, frame: ScopeFrame) -> None:
        frame.is_open, frame.parent = True, self.current
        self.current = frame

    def close_frames(self, last: ScopeFrame) -> None:
        """Close the open frames from the innermost one to `last`."""
        while last.is_open and self.current.parent is not None:
            self.current.is_open = False
            self.current = self.current.parent

    def find_frame(self, *kinds: FrameKind) -> ScopeFrame | None:
        return next((frame for frame in self.current.iterate_ancestors() if frame.kind in kinds), None)

    def start_segment(self) -> None:
        self.segment_start = next(serial_numbers)

    def demote_cited_claims(self) -> None:
        self._cited_before = next(serial_numbers)

    def start_passage(self) -> None:
        self.passage_start = next(serial_numbers)

    def add_facts(self, facts: Iterable[Fact], frame: ScopeFrame) -> None:
        for fact in facts:
            if fact.is_definition:
                self._replace_definitions(fact, frame)
            entry = ScopeEntry(fact, frame)
            frame.entries.append(entry)
            is_standing = frame.kind in OUTER_KINDS
            key = QueueKey(fact.kind, bool(fact.steps), fact.is_definition, fact.lifetime, is_standing, fact.strength)
            is_mark = fact.kind in (*MARKS, *THEORIES)
            limit = MAX_CLAIMS_PER_NAME if fact.steps else MAX_MARKS_PER_NAME if is_mark else MAX_FACTS_PER_NAME
            for name in fact.names:
                entries = self._entries[name].setdefault(key, deque())
                entries.append(entry)
                if len(entries) > limit:
                    entries.remove(self._choose_evicted(entries))

    def _choose_evicted(self, entries: deque[ScopeEntry]) -> ScopeEntry:
        """Return the oldest of `entries` that is hidden, else the oldest whose frame has closed, else the oldest."""
        hidden = (entry for entry in entries if self._get_status(entry) is EntryStatus.HIDDEN)
        closed = (entry for entry in entries if not entry.frame.is_open)
        return next(chain(hidden, closed, entries))

    def _list_visible(self, name: Node) -> list[tuple[ScopeEntry, EntryStatus]]:
        """Return the entries on `name` that are not hidden. Those that can never return are removed."""
        visible: list[tuple[ScopeEntry, EntryStatus]] = []
        for entries in self._entries.get(name, {}).values():
            for entry in list(entries):
                if (status := self._get_status(entry)) is not EntryStatus.HIDDEN:
                    visible.append((entry, status))
                elif entry.hidden_in is self.root or (not is_open_frame(entry.hidden_in) and entry.frame.is_final):
                    entries.remove(entry)
        return visible

    def _find_hypotheses(self, name: Node) -> list[ScopeEntry]:
        """Return the visible entries on `name` that the prose can override: no claims and no comments."""
        variants = dict.fromkeys((name, make_variable(name.name), make_variable(name.name, FUNCTION)))
        entries = dict.fromkeys(entry for variant in variants for entry, _ in self._list_visible(variant))
        return [
            entry
            for entry in entries
            if not (entry.fact.steps or entry.fact.is_directive or entry.fact.offset < 0)
            and (name in entry.fact.names or entry.fact.kind in MARKS)
        ]

    def is_introduced(self, name: Node) -> bool:
        """Return whether a scope that is still open has said what `name` is."""
        return any(
            entry.frame.is_open and entry.fact.lifetime is not Lifetime.PARAGRAPH and name in entry.fact.subjects
            for entry in self._find_hypotheses(name)
        )

    def introduce_name(self, name: Node, new_facts: Iterable[Fact], frame: ScopeFrame) -> None:
        """Make `name` a new symbol in `frame`. `new_facts` are those that introduce it."""
        new_facts = [fact for fact in new_facts if name in fact.subjects]
        new_sides = {_is_upper_bound(fact, name) for fact in new_facts if fact.formula.op in ORDER_RELATIONS}
        is_real = any(fact.kind == "real" for fact in new_facts)
        is_local = frame.kind in (FrameKind.SENTENCE, FrameKind.PREVIEW)
        is_sorted = bool(new_sides) or any(fact.kind and fact.kind not in MARKS for fact in new_facts)
        for entry in self._find_hypotheses(name):
            old = entry.fact
            is_live = all(
                ancestor.is_open or ancestor.kind not in ENCLOSING_KINDS for ancestor in entry.frame.iterate_ancestors()
            )
            is_refined = old.serial > self.passage_start and entry.frame.is_open and not is_real
            if old.serial > self.segment_start or (is_refined and not is_local):
                continue
            if (old.is_definition or old.is_range) and not is_local:
                self._rebound_at[name] = self.segment_start
            is_standing = entry.frame.is_open and entry.frame.kind in OUTER_KINDS
            # "For all n >= 3" may well keep the earlier "n is an integer", and "for all x <= 1" the earlier "x > 0".
            is_retained_sort = (
                (old.formula.op == "integer" or old.kind in ("vector", "matrix")) and is_live and not is_real
            )
            is_retained_sort |= old.kind in THEORIES and (entry.frame.is_open or not is_sorted)
            is_retained_sort |= old.kind in MARKS and entry.frame.is_open and is_local and not is_real
            is_retained_sort |= (
                old.kind in PARAMETRIC_PROPERTIES and name not in old.subjects and name.sort != FUNCTION and is_live
            )
            is_other_side = old.formula.op in ORDER_RELATIONS and new_sides == {not _is_upper_bound(old, name)}
            if is_standing or is_retained_sort or (is_other_side and entry.frame.is_open):
                entry.demote(frame.find_container())
            else:
                if self._may_outlast_introduction(entry, name):
                    kind = (
                        "underspecified"
                        if old.kind in PROPERTIES
                        else old.kind or ("tied" if old.is_value else "bounded")
                    )
                    mark = Fact(
                        make_declaration(kind, name), old.offset, lifetime=Lifetime.SECTION, strength=old.strength
                    )
                    self.add_facts([mark], frame)
                entry.hide(frame.find_container())
                entry.demote(self.current.find_container())

    def _may_outlast_introduction(self, entry: ScopeEntry, name: Node) -> bool:
        """Return whether `entry` restricts `name` in earlier words of this section, which a new "let" may take as read.

        A parsed restriction does so only until a display has used it.
        """
        fact, frames = entry.fact, list(entry.frame.iterate_ancestors())
        if any(
            not frame.is_open and frame.kind in (*ENCLOSING_KINDS, FrameKind.SECTION, FrameKind.SLIDE)
            for frame in frames
        ):
            return False
        if fact.kind:
            return fact.kind in ("bounded", "underspecified", "tied") or (
                fact.kind in PROPERTIES and fact.kind != "map"
            )
        is_unused = self.display_start < fact.serial and fact.mood in (Mood.SUPPOSE, Mood.NARRATIVE, Mood.UNCERTAIN)
        return is_unused and name in fact.subjects and (fact.is_range or fact.is_value)

    def restrict_name(self, name: Node, new_facts: Iterable[Fact], frame: ScopeFrame, is_contrast: bool) -> None:
        """Start a new case on `name`: earlier cases end, and a bound that `new_facts` may replace is only assumed."""
        new_facts = [fact for fact in new_facts if name in fact.subjects]
        new_sides = {_is_upper_bound(fact, name) for fact in new_facts if fact.formula.op in ORDER_RELATIONS}
        is_described = any(fact.kind for fact in new_facts)
        for entry in self._find_hypotheses(name):
            old = entry.fact
            if old.serial > self.segment_start or not (old.is_range or old.is_definition) or name not in old.subjects:
                continue
            is_case = old.mood in (*CONDITIONING, Mood.SUPPOSE) and not entry.frame.is_open
            is_same_side = old.formula.op in ORDER_RELATIONS and _is_upper_bound(old, name) in new_sides
            if self._get_status(entry) is EntryStatus.EXPIRED or (is_case and (is_same_side or is_contrast)):
                entry.hide(frame.find_container())
            elif (
                is_contrast
                or old.is_value
                or (old.is_definition and is_described)
                or (is_same_side and old.serial < self.passage_start)
            ):
                entry.demote(self.current.find_container())

    def demote_name(self, name: Node, frame: ScopeFrame | None = None) -> None:
        """Earlier hypotheses on `name` are only assumed from here on, or while `frame` is open."""
        for entry in self._find_hypotheses(name):
            if entry.fact.serial < self.segment_start:
                entry.demote(frame or self.current.find_container())

    def forget_name(self, name: Node, is_real: bool, frame: ScopeFrame) -> None:
        """A comment declares `name`, and overrides what closed scopes, values and unparsed words said of it."""
        for entry in self._find_hypotheses(name):
            old = entry.fact
            is_overridden = old.is_value or old.kind in (*MARKS, *THEORIES) or (is_real and old.formula.op == "integer")
            if is_overridden or not entry.frame.is_open:
                entry.hide(frame.find_container())

    def retract_hypotheses(self, before: int | None = None, is_lasting: bool = False) -> None:
        """Only assume the hypotheses before the current sentence, or before the serial number `before`.

        That lasts to the end of the paragraph or the environment, or with `is_lasting`, of the section.
        """
        frames = list(self.current.iterate_ancestors())
        frame = next(frame for frame in frames if frame.kind not in FLOW_KINDS)
        if frame.kind in OUTER_KINDS and not is_lasting and frame is not self.current:
            frame = frames[frames.index(frame) - 1]
        frame.retracted_before = max(frame.retracted_before, self.segment_start if before is None else before)

    def _replace_definitions(self, new: Fact, frame: ScopeFrame) -> None:
        defined = new.formula.args[0]
        name = get_symbol(defined)
        for entry in self._find_hypotheses(name):
            old = entry.fact
            if old.is_definition:
                is_initial = name in new.formula.args[1].free and not old.generic and old.serial > self.passage_start
                is_replaced = match_pattern(defined, old.formula.args[0], new.generic, {}) and not is_initial
                if is_replaced and old.formula is not new.formula:
                    self._rebound_at[name] = self.segment_start
                    entry.hide(frame.find_container())
            elif defined.op != "var" or not new.is_stated or old.serial > self.segment_start:
                continue
            elif not entry.frame.is_open and old.kind not in THEORIES:
                entry.hide(frame.find_container())
            elif old.serial < self.passage_start and old.is_range:
                entry.demote(frame.find_container())

    def _get_status(self, entry: ScopeEntry) -> EntryStatus:
        fact = entry.fact
        if is_open_frame(entry.hidden_in):
            return EntryStatus.HIDDEN
        status = EntryStatus.IN_FORCE if entry.frame.is_open else entry.get_closed_status()
        if status is not EntryStatus.IN_FORCE or fact.is_directive or fact.offset < 0:
            return status
        is_cited = fact.serial < self._cited_before and any(step.theorem for step in fact.steps)
        if is_open_frame(entry.demoted_in) or is_cited:
            return EntryStatus.CARRIED
        if fact.steps or fact.kind in (*THEORIES, *NOTATIONS) or (fact.is_definition and not entry.frame.is_open):
            return status
        is_retracted = any(fact.serial < frame.retracted_before for frame in self.current.iterate_ancestors())
        return EntryStatus.CARRIED if is_retracted else status

    def get_facts(self, name: Node) -> StepContext:
        facts, carried, expired = list[Fact](), list[Fact](), list[Fact]()
        for entry, status in self._list_visible(name):
            fact = entry.fact
            if status is EntryStatus.EXPIRED:
                expired.append(fact.as_assumed)
            elif fact.is_definition and self._is_stale(fact):
                facts += [fact.as_assumed, Fact(make_declaration("tied", name), fact.offset, serial=fact.serial)]
            elif status is EntryStatus.IN_FORCE:
                facts.append(fact)
            else:
                is_relation = not (fact.kind or fact.is_definition or fact.steps or entry.frame.is_open)
                (carried if is_relation else facts).append(fact.as_assumed)
        facts += _drop_repetitions(carried)[-MAX_CARRIED_PER_NAME:]
        return StepContext(_drop_repetitions(facts), _drop_repetitions(expired)[-MAX_CARRIED_PER_NAME:])

    def get_declarations(self, name: Node, *kinds: str) -> tuple[Fact, ...]:
        """Return the declarations of `kinds` on `name` that are in force or carried, oldest first."""
        queues = (entries for key, entries in self._entries.get(name, {}).items() if key.kind in kinds)
        entries = (entry for queue in queues for entry in queue if self._get_status(entry) is not EntryStatus.HIDDEN)
        return _sort_facts(entry.fact for entry in entries)

    def _is_stale(self, definition: Fact) -> bool:
        """Return whether a name in the body of `definition` has since been given another meaning."""
        names = definition.formula.args[1].free - definition.generic - definition.subjects
        return any(self._rebound_at.get(name, 0) > definition.serial for name in names)

    def find_definition(self, term: Node) -> Fact | None:
        definitions = (fact for fact in reversed(self.get_facts(get_symbol(term)).facts) if fact.is_definition)
        return next((fact for fact in definitions if match_pattern(fact.formula.args[0], term, fact.generic, {})), None)

    def collect_context(self, names: Iterable[Node]) -> StepContext:
        """Return the facts on `names`. Definitions are followed to the end, and other facts for MAX_HOPS."""
        hops = dict.fromkeys((*sorted(names, key=get_sort_key), ALL_NAMES, EXAMPLES), 0)
        queue, facts, expired = deque(hops), list[Fact](), list[Fact]()
        while queue:
            name = queue.popleft()
            context = self.get_facts(name)
            facts += (fact for fact in context.facts if not fact.steps or hops[name] < MAX_HOPS)
            expired += context.expired
            for fact in reversed(context.facts):
                distance = hops[name] + (fact.formula.op not in ("tex.define", "is"))
                if fact.steps or distance > MAX_HOPS or name is EXAMPLES:
                    continue
                others = fact.formula.free | fact.guard.free
                if fact.kind in ("vector", "matrix") and name.sort != FUNCTION:  # the facts on its entries
                    others |= {make_variable(name.name, FUNCTION)}
                for other in sorted(others - fact.generic - hops.keys(), key=get_sort_key):
                    if len(hops) < MAX_NAMES:
                        hops[other] = distance
                        (queue.append if distance > hops[name] else queue.appendleft)(other)
        return StepContext(_sort_facts(facts), _sort_facts(expired))


def _sort_facts(facts: Iterable[Fact]) -> tuple[Fact, ...]:
    return tuple(sorted(dict.fromkeys(facts), key=lambda fact: fact.serial))


def _drop_repetitions(facts: Iterable[Fact]) -> tuple[Fact, ...]:
    """Keep the newest of the facts that say the same thing, and sort them."""
    newest = {
        (fact.formula, fact.generic, fact.guard, fact.is_stated, fact.lifetime, fact.steps, fact.strength): fact
        for fact in _sort_facts(facts)
    }
    return _sort_facts(newest.values())


def _is_upper_bound(fact: Fact, name: Node) -> bool:
    return (get_symbol(fact.formula.args[0]) is name) == (fact.formula.op in ("lt", "le"))
