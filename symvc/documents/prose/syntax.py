"""The trees that the prose grammar builds."""

from dataclasses import dataclass, field
from enum import Enum, auto

from symvc.documents.prose.words import Word


class Mood(Enum):
    """What a clause does with its statements, or a sentence with its display."""

    NARRATIVE = auto()  # no opening phrase
    LET = auto()
    SUPPOSE = auto()
    IF = auto()
    FOR_ALL = auto()
    FOR = auto()
    WHERE = auto()
    EXISTS = auto()
    REASON = auto()
    CONSEQUENCE = auto()
    GOAL = auto()  # a condition that may or may not be met
    MENTION = auto()  # an event, a question or a quotation
    UNCERTAIN = auto()  # governed by words that were not parsed


QUANTIFYING = frozenset({Mood.FOR_ALL, Mood.FOR})
# The hypotheses of these moods hold for one sentence.
CONDITIONING = frozenset({Mood.IF, *QUANTIFYING})
HYPOTHESIZING = frozenset({Mood.LET, Mood.SUPPOSE, Mood.WHERE, *CONDITIONING})


@dataclass(frozen=True)
class Property:
    """An adjective, noun or predicate of the lexicon."""

    meaning: str
    arguments: tuple[Word, ...] = ()
    is_negated: bool = False
    is_entailed: bool = True  # False if opaque words beside it may change its meaning


@dataclass(frozen=True)
class Alternatives:
    options: tuple[Property, ...]


@dataclass(frozen=True)
class Opaque:
    """Words that describe the subject and are not in the lexicon."""

    start: int
    end: int
    is_head: bool  # they include the noun, so the subject's sort is unknown


@dataclass(frozen=True)
class SuchThat:
    statement: Statement


type Modifier = Property | Alternatives | Opaque | SuchThat


@dataclass(frozen=True)
class Description:
    """Formulas, and what the words say of the names in them. A formula that is a relation is itself asserted."""

    subjects: tuple[Word, ...]
    modifiers: tuple[Modifier, ...] = ()
    is_plural: bool = False
    nouns: tuple[str, ...] = ()  # by which later clauses may refer to the subjects


@dataclass(frozen=True)
class Conjunction:
    parts: tuple[Statement, ...]


@dataclass(frozen=True)
class Disjunction:
    options: tuple[Statement, ...]


@dataclass(frozen=True)
class Guarded:
    """`body` holds wherever `guard` does. With `is_universal`, for all values of the guard's subjects."""

    body: Statement
    guard: Statement
    is_universal: bool


@dataclass(frozen=True)
class Remark:
    """A clause about notation."""

    meaning: str
    arguments: tuple[Word, ...]


type Statement = Description | Conjunction | Disjunction | Guarded | Remark


@dataclass
class Clause:
    start: int
    end: int
    mood: Mood
    statement: Statement | None = None
    is_parsed: bool = True  # with no statement, the clause is only an opening phrase or a display
    has_opener: bool = False
    body_start: int = 0  # the index after the opening phrase
    markers: set[str] = field(default_factory=set)  # the markers before it
    separators: set[str] = field(default_factory=set)  # the punctuation and "and" before it
    is_display: bool = False

    @property
    def is_coordinated(self) -> bool:
        return not self.separators.isdisjoint({"and", ";"})
