"""What the reader of a document carries from one sentence to the next."""

from collections.abc import Iterable

from symvc.documents.prose.roles import DisplayRole
from symvc.documents.segments import Directive, Document
from symvc.elaboration.discourse.directives import NEXT_DISPLAY_VERBS, read_directive
from symvc.elaboration.discourse.discourse import Discourse
from symvc.elaboration.discourse.displays import ChainState
from symvc.elaboration.discourse.facts import DocumentStep, Fact
from symvc.elaboration.discourse.interpretation import ParsedSentence, SentenceInterpreter
from symvc.elaboration.discourse.names import NameTable
from symvc.elaboration.discourse.scopes import DocumentScope
from symvc.elaboration.discourse.stance import StanceTracker
from symvc.elaboration.discourse.structure import DocumentStructure
from symvc.errors import SymvcError
from symvc.syntax.surface import Node


class ReaderState:
    def __init__(self, document: Document, initial_facts: Iterable[Fact]) -> None:
        self.document, self.scope = document, DocumentScope()
        self.scope.add_facts(initial_facts, self.scope.root)
        self.structure = DocumentStructure(self.scope)
        self.discourse = Discourse(self.scope, self.structure)
        self.names, self.stance, self.chain_state = NameTable(self.scope), StanceTracker(), ChainState()
        self.steps: list[DocumentStep] = []
        self.pending_verb = ""  # a `skip` or `claim` comment, waiting for its display
        self.announced_role: DisplayRole | None = None  # from a sentence such as "Assume the following."
        self.lists_results = False  # the sentence before the current list announces results
        self.referents: dict[str, list[Node]] = {}  # the names that a noun or, under "", a pronoun may mean

    def create_interpreter(self, parsed: ParsedSentence) -> SentenceInterpreter:
        return SentenceInterpreter(
            parsed, self.scope.is_introduced, self.referents, self.structure.open_theorem is not None
        )

    def apply_directive(self, directive: Directive, is_undecided: bool) -> None:
        if directive.verb in NEXT_DISPLAY_VERBS:
            self.pending_verb = directive.verb
            return
        try:
            facts = read_directive(directive, self.names.parse_formula)
        except SymvcError as error:
            self.document.add_fault(directive.offset, str(error))
            return
        frame = self.discourse.get_container()
        for fact in (fact for fact in facts if fact.kind or fact.formula.op == "integer"):
            self.scope.forget_name(next(iter(fact.subjects), fact.formula), fact.kind == "real", frame)
        self.scope.add_facts((fact.as_assumed if is_undecided else fact for fact in facts), frame)
        self.names.record_facts(facts)
