"""One thing that the text says of its names: a relation, a definition or a declaration."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from itertools import count

from symvc.documents.formulas.declarations import MARKS, PARAMETRIC_PROPERTIES, PROPERTIES
from symvc.documents.formulas.surface_terms import ORDER_RELATIONS, get_symbol, is_name
from symvc.documents.prose.syntax import Mood
from symvc.kernel.trees import FUNCTION, REAL
from symvc.syntax.latex import Token
from symvc.syntax.surface import TRUE, Node, make_variable

COMMAND_LINE_OFFSET = -1  # the offset of a fact that has no position in the text
serial_numbers = count()


class Lifetime(Enum):
    """How long a fact is carried after the scope that states it has closed."""

    PARAGRAPH = auto()
    SECTION = auto()
    DOCUMENT = auto()


class MarkStrength(Enum):
    """How much a mark weighs on a step on vectors, whose symbols the text introduces with their hypotheses."""

    INCIDENTAL = auto()  # its words have no cue of a restriction, and do not describe its subject
    DESCRIPTIVE = auto()  # they have no such cue, and describe its subject, which matters unless a formula defines it
    RESTRICTING = auto()


@dataclass(eq=False, frozen=True)
class Fact:
    formula: Node  # a relation, a declaration, or tex.define(name, body)
    offset: int
    mood: Mood = Mood.LET
    is_stated: bool = True  # or only assumed: a proof that needs it is conditional
    generic: frozenset[Node] = frozenset()  # it holds for all values of these that meet the `guard`
    guard: Node = TRUE
    steps: tuple[DocumentStep, ...] = ()  # for a claim, those that must be established
    hypotheses: tuple[Fact, ...] = ()  # for a claim, those in force where it was made
    source: Fact | None = None  # for a definition that may be a result instead, that result as a claim
    is_directive: bool = False
    lifetime: Lifetime = Lifetime.DOCUMENT
    strength: MarkStrength = MarkStrength.RESTRICTING
    serial: int = field(default_factory=serial_numbers.__next__)

    @property
    def is_transient_mark(self) -> bool:
        """Whether it is a mark from an incidental mention, which lasts for one paragraph."""
        return self.kind in MARKS and self.lifetime is Lifetime.PARAGRAPH

    @cached_property
    def kind(self) -> str:
        return str(self.formula.data) if self.formula.op == "is" else ""

    @property
    def is_definition(self) -> bool:
        return self.formula.op == "tex.define"

    @property
    def is_value(self) -> bool:
        """Whether it sets a name to a constant, as an example does."""
        return self.is_definition and not self.formula.args[1].free

    @cached_property
    def as_assumed(self) -> Fact:
        return replace(self, is_stated=False) if self.is_stated else self

    @cached_property
    def subjects(self) -> frozenset[Node]:
        """The names that it defines, declares, or compares with something."""
        sides = self.formula.args if self.formula.op in ORDER_RELATIONS else self.formula.args[:1]
        is_about_name = self.formula.op in (*ORDER_RELATIONS, "is", "tex.define", "integer", "or")
        if self.formula.op == "or":
            sides = sides[0].args[:1]
        return frozenset(get_symbol(side) for side in sides if is_about_name and is_name(side) and not self.steps)

    @cached_property
    def names(self) -> frozenset[Node]:
        """The names under which the fact is indexed."""
        if self.kind in PROPERTIES:  # what is said of f bears on f(x), and that f is L-smooth bears on L
            variants = (make_variable(name.name, sort) for name in self.subjects for sort in (REAL, FUNCTION))
            parameters = self.formula.args[1:] if self.kind in (*PARAMETRIC_PROPERTIES, "eigenvalues") else ()
            return frozenset(variants).union(*(parameter.free for parameter in parameters))
        if self.formula.op in ("is", "tex.define"):
            return self.subjects
        return self.formula.free - self.generic

    @property
    def is_range(self) -> bool:
        return bool(self.subjects) and (self.formula.op in (*ORDER_RELATIONS, "or") or self.kind == "real")


@dataclass(frozen=True)
class StepContext:
    """The facts that are relevant to one step, oldest first."""

    facts: tuple[Fact, ...] = ()
    expired: tuple[Fact, ...] = ()  # out of scope, though the author may still have them in mind

    @cached_property
    def _declarations(self) -> dict[str, list[Fact]]:
        """The declarations, indexed by the name of their subject."""
        declarations: dict[str, list[Fact]] = {}
        for fact in (fact for fact in self.facts if fact.kind):
            for subject in fact.subjects:
                declarations.setdefault(subject.name, []).append(fact)
        return declarations

    def get_declarations(self, name: Node, *kinds: str) -> list[Fact]:
        facts = self._declarations.get(name.name, ()) if name.op == "var" else ()
        return [fact for fact in facts if fact.kind in kinds and name in fact.subjects]

    def find_declarations(self, names: Iterable[Node], kinds: Collection[str]) -> list[Fact]:
        """Return the declarations of `kinds` on any of `names`, taking a number and a sequence of one name alike."""
        spellings = dict.fromkeys(name.name for name in names)
        return [fact for spelling in spellings for fact in self._declarations.get(spelling, ()) if fact.kind in kinds]


@dataclass(frozen=True)
class Regime:
    """What the text says of the asymptotic notation in one step."""

    limits: frozendict[str, str] = frozendict()  # the point that each name tends to: "oo", "0", "0+", or "" for another
    fixed: frozenset[str] = frozenset()  # the names on which a hidden constant may depend
    constants: frozenset[str] = frozenset()  # the names of constants that are only said to exist
    is_universal: bool = False  # `constants` depend on nothing
    hides_factors: bool = False  # an order may hide logarithms
    mentioned: frozenset[str] = frozenset()  # the names that have tended to a limit anywhere in the text
    excused_reasons: frozenset[str] = frozenset()  # the blocking reasons that do not apply to an order


@dataclass(eq=False)
class DocumentStep:
    """One relation sign or arrow of a display, and what the text around it allows."""

    offset: int  # of its sign
    written: str
    tokens: tuple[Token, ...] = ()  # its sides and its sign
    sign_tokens: tuple[Token, ...] = ()
    readings: tuple[Node, ...] = ()  # none if it is skipped
    reason: str = ""  # why it is skipped; with readings, why it is if it cannot be proved
    context: StepContext = field(default_factory=StepContext)
    cues: frozenset[str] = frozenset()  # the lexicon's cues in the words before and after its display
    is_standalone: bool = True  # not a link of a longer chain
    is_inline: bool = False  # it stands in running text
    is_asserted: bool = False  # the words before it announce a consequence
    is_announced: bool = True  # nothing suggests that it is a condition, if it stands alone
    is_explicit_claim: bool = False  # a `claim` comment says that no hypothesis is omitted
    is_disclaimed: bool = False  # the text does not assert it, so later steps may not use it
    is_restatement: bool = False  # of the condition before it, which it may strengthen or weaken
    blocking_reason: str = ""  # why no counterexample could be trusted
    theorem: str = ""  # the theorem that it states, if no proof follows
    quantified: frozenset[Node] = frozenset()  # the variables that its own sentence ranges over
    regime: Regime = Regime()
    serial: int = field(default_factory=serial_numbers.__next__, init=False)  # its position in the argument
