"""The visual structure of a formula: symbols with their scripts and their enclosed content."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from symvc.syntax.latex.lexicon import AtomKind
from symvc.syntax.latex.spans import Span, join_spans

FACTORS = frozenset(
    {
        AtomKind.NUMBER,
        AtomKind.NAME,
        AtomKind.CONSTANT,
        AtomKind.FUNCTION,
        AtomKind.BIG_OPERATOR,
        AtomKind.CONSTRUCT,
        AtomKind.GROUP,
        AtomKind.FENCE,
        AtomKind.TABLE,
    }
)
OPERAND_ENDS = FACTORS - {AtomKind.FUNCTION, AtomKind.BIG_OPERATOR} | {AtomKind.POSTFIX, AtomKind.ERROR}
INFIXES = frozenset(
    {
        AtomKind.PLUS,
        AtomKind.TIMES,
        AtomKind.SET_OPERATOR,
        AtomKind.RELATION,
        AtomKind.ARROW,
        AtomKind.LOGIC,
        AtomKind.MID,
    }
)
CLAUSE_KINDS = frozenset({AtomKind.RELATION, AtomKind.ARROW, AtomKind.LOGIC, AtomKind.QUANTIFIER})


@dataclass(slots=True, eq=False)
class MathAtom:
    kind: AtomKind
    text: str
    offset: int  # in the source, for error messages
    span: Span  # with its scripts
    parts: Sequence[list[MathAtom]] = ()
    sub: list[MathAtom] | None = None
    sup: list[MathAtom] | None = None
    primes: str = ""
    space: int = 0  # width of the explicit space before it
    style: str = ""  # of a name: its font, as "upright"; of a relation: its label; of an annotation: its command
    superscript_start: int | None = None  # the index of its `^` token, if the superscript comes last

    @property
    def content(self) -> list[MathAtom]:
        return self.parts[0]

    @property
    def base_span(self) -> Span:
        """The span without a final superscript."""
        return self.span if self.superscript_start is None else (self.span[0], self.superscript_start)

    @property
    def is_scripted(self) -> bool:
        return self.sub is not None or self.sup is not None or bool(self.primes)

    @property
    def is_bracket(self) -> bool:
        return self.kind is AtomKind.FENCE and self.text in ("()", "[]", "{}")

    def iter_children(self) -> Iterator[list[MathAtom]]:
        return filter(None, (*self.parts, self.sub, self.sup))


def make_error_atom(cause: str, first: MathAtom, last: MathAtom | None = None) -> MathAtom:
    return MathAtom(AtomKind.ERROR, cause, first.offset, (first.span[0], (last or first).span[1]))


def get_atoms_span(atoms: Iterable[MathAtom]) -> Span:
    return join_spans(atom.span for atom in atoms)


def has_kind(atoms: Sequence[MathAtom], *kinds: AtomKind) -> bool:
    return any(atom.kind in kinds for atom in atoms)


def find_atom_index(atoms: Sequence[MathAtom], predicate: Callable[[MathAtom], bool]) -> int:
    """Return the index of the first atom that satisfies `predicate`, or `len(atoms)`."""
    return next((index for index, atom in enumerate(atoms) if predicate(atom)), len(atoms))


def split_atoms(
    atoms: Sequence[MathAtom], kind: AtomKind, text: str | None = None
) -> tuple[list[list[MathAtom]], list[MathAtom]]:
    """Return the segments between the atoms of `kind`, and those separator atoms."""
    segments: list[list[MathAtom]] = [[]]
    separators = []
    for atom in atoms:
        if atom.kind is kind and text in (None, atom.text):
            separators.append(atom)
            segments.append([])
        else:
            segments[-1].append(atom)
    return segments, separators


def walk_atoms(atoms: Sequence[MathAtom]) -> Iterator[MathAtom]:
    pending = list(reversed(atoms))
    while pending:
        yield (atom := pending.pop())
        for child in atom.iter_children():
            pending += reversed(child)


def collect_names(atoms: Sequence[MathAtom]) -> set[str]:
    return {atom.text for atom in walk_atoms(atoms) if atom.kind is AtomKind.NAME}


def split_clauses(atoms: Sequence[MathAtom]) -> list[list[MathAtom]]:
    """Split at the commas between relations, but not at those of `x, y > 0` or `i = 1, ..., n`."""
    segments, commas = split_atoms(atoms, AtomKind.COMMA)
    relation_indices = (index for index, segment in enumerate(segments) if has_kind(segment, *CLAUSE_KINDS))
    last_relation = max(relation_indices, default=-1)
    clauses, has_relation, after_dots = [segments[0]], has_kind(segments[0], *CLAUSE_KINDS), False
    for index, (comma, segment) in enumerate(zip(commas, segments[1:], strict=True), 1):
        is_relation, is_dots = has_kind(segment, *CLAUSE_KINDS), bool(segment) and segment[0].text == "tex.dots"
        are_numbers = all(atom.kind is AtomKind.NUMBER for atom in segment)
        continues_list = not is_relation and (is_dots or after_dots or are_numbers)
        if not has_relation or continues_list or index > last_relation:
            clauses[-1] += [comma, *segment]
            has_relation |= is_relation
        else:
            clauses.append(segment)
            has_relation = is_relation
        after_dots = is_dots
    return clauses
