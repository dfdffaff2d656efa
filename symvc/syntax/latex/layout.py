"""Split the rows, columns and text of a display into statements and their annotations."""

import re
from dataclasses import dataclass, field, replace

from symvc.syntax.latex import logic
from symvc.syntax.latex.atoms import (
    CLAUSE_KINDS,
    INFIXES,
    MathAtom,
    collect_names,
    find_atom_index,
    has_kind,
    make_error_atom,
    split_atoms,
    split_clauses,
    walk_atoms,
)
from symvc.syntax.latex.lexicon import AtomKind
from symvc.syntax.latex.spans import EMPTY_SPAN

ANNOTATION_PATTERNS = {
    "forall": r"for (all|any|every|each)( (integers?|reals?))?",
    "exists": r"for some|there (exists?|is)",
    "if": r"if|for|when(ever)?|provided( that)?|assuming( that)?|as long as|given( that)?",
    "where": r"where|with",
    "so": r"(and )?(so|thus|hence|therefore|then)|i\.e|we have|that is|(which )?(implies|gives|yields)( that)?",
    "reason": r"(by|since|because|using|from|via|due to|apply(ing)?|see|recall)\b.*|as (required|desired|claimed)",
}
QUALIFIER_PATTERN = re.compile(
    r"(?i)\b(probab|w\.?p\b|w\.?h\.?p|a\.s\b|almost|large|small|enough|suffic|if\b|for\b|when|unless|only|assum|some\b"
    r"|otherwise|provided|approx|roughly|where|false|wrong|not\b|subject|s\.t|such that|as\b)|[$?]"
)
PROBABILITY_PATTERN = re.compile(r"(?i)with (high )?(prob|confidence)|\bw\.?p\b")
TAG_SYMBOL_PATTERN = re.compile(r"[$({ ]*(\\[a-z]+ ?)+[$)} ]*")  # such as a star
IGNORABLE_KINDS = frozenset({"reason", "tag", "label"})


@dataclass
class RawAnnotation:
    kind: str
    words: str
    offset: int
    atoms: list[MathAtom] = field(default_factory=list)


@dataclass
class RawStatement:
    """The atoms of one statement, before parsing."""

    atoms: list[MathAtom]
    annotations: list[RawAnnotation] = field(default_factory=list)


def split_statements(atoms: list[MathAtom]) -> list[RawStatement]:
    tables = [atom for atom in logic.trim_punctuation(atoms) if atom.kind is not AtomKind.ANNOTATION]
    if len(tables) == 1 and tables[0].kind is AtomKind.TABLE and tables[0].text == "array":
        atoms = tables[0].content
    statements: list[RawStatement] = []
    leading: list[RawAnnotation] = []  # these apply to all later statements
    is_closed = False  # the last row ended with a comma or a full stop
    for row in split_atoms(atoms, AtomKind.GAP, "\\\\")[0]:
        main, before, after = _RowSplitter(row).split_row()
        (statements[-1].annotations if statements and not main else leading).extend(before)
        if statements and [atom.text for atom in main] == ["tex.dots"]:  # omitted steps
            main.insert(0, replace(main[0], kind=AtomKind.RELATION, text="eq"))
        parts = _split_row_statements(main, after)
        first_changed = len(statements)
        if parts and statements and _is_continuation(statements[-1], parts[0], row, is_closed):
            first_changed -= 1
            _append_row(statements, parts.pop(0))
        statements += [RawStatement(part, list(leading)) for part in parts]
        for statement in statements[first_changed:] or statements[-1:]:
            statement.annotations += after
        if not statements:
            leading += after
        content = [atom for atom in row if atom.kind not in (AtomKind.GAP, AtomKind.ANNOTATION)]
        is_closed = content[-1].kind in (AtomKind.COMMA, AtomKind.PERIOD) if content else is_closed
    _propagate_last_conditions(statements)
    return statements


def classify_annotation(words: str, is_separated: bool) -> str:
    core = words.strip("()[],.;: ").lower()
    kind = next((kind for kind, pattern in ANNOTATION_PATTERNS.items() if re.fullmatch(pattern, core)), None)
    return kind or ("reason" if (is_separated or words[:1] in "([") and not QUALIFIER_PATTERN.search(core) else "other")


def _is_reason_prefix(words: str) -> bool:
    return words[:1] in "([" or classify_annotation(words, is_separated=False) == "reason"


class _RowSplitter:
    """Splits a row into its mathematics, its leading annotations and its trailing annotations."""

    def __init__(self, atoms: list[MathAtom]) -> None:
        self.annotations = [_make_command_annotation(atom) for atom in atoms if atom.kind is AtomKind.ANNOTATION]
        self.atoms = _normalize_gaps([atom for atom in atoms if atom.kind is not AtomKind.ANNOTATION])

    def split_row(self) -> tuple[list[MathAtom], list[RawAnnotation], list[RawAnnotation]]:
        atoms, before = self.atoms, []
        while atoms and self.is_annotation(atoms, 0):
            annotation = _make_annotation(atoms[0], is_separated=False)
            atoms = logic.trim_punctuation(atoms[1:])
            if annotation.kind in ("forall", "exists", "if"):
                then = find_atom_index(atoms, lambda a: a.kind is AtomKind.TEXT and a.text.strip(", ") == "then")
                if then < len(atoms):
                    annotation.atoms, atoms = map(logic.trim_punctuation, (atoms[:then], atoms[then + 1 :]))
                else:
                    annotation.atoms, atoms = logic.split_range_and_body(atoms)
            elif annotation.kind in ("where", "reason") and not annotation.words.endswith(":"):
                annotation.atoms, atoms = atoms, []
            if annotation.kind != "so":
                before.append(annotation)
        main: list[MathAtom] = []
        after: list[RawAnnotation] = []
        current = main
        for index, atom in enumerate(atoms):
            if after and atom.kind is AtomKind.TEXT and not atom.text.strip(")].,; "):
                continue  # it closes the annotation
            if not (index and self.is_annotation(atoms, index)):
                current.append(atom)
                continue
            annotation = _make_annotation(atom, is_separated=atoms[index - 1].kind is AtomKind.GAP)
            if annotation.kind == "so" and current is main:
                main.append(replace(atom, kind=AtomKind.ARROW, text="implies"))
            elif after and after[-1].kind == "reason" and annotation.kind != "forall":
                current = []  # the reason continues
            else:
                after.append(replace(annotation, kind="other") if annotation.kind == "so" else annotation)
                current = after[-1].atoms
        for annotation in after:
            if annotation.words.lower() == "(as" and not any(atom.text == "tex.to" for atom in annotation.atoms):
                annotation.kind = "reason"
            has_formula = bool(logic.trim_punctuation(annotation.atoms))
            if annotation.kind == "reason" and has_formula and not _is_reason_prefix(annotation.words):
                annotation.kind = "other"  # unrecognized text connects two formulas
        return logic.trim_punctuation(_normalize_gaps(main)), before, after + self.annotations

    @staticmethod
    def is_annotation(atoms: list[MathAtom], index: int) -> bool:
        atom = atoms[index]
        before = atoms[index - 1] if index else None
        following = atoms[index + 1] if index + 1 < len(atoms) else None
        if before and before.kind in INFIXES:
            return False
        if atom.kind is AtomKind.QUANTIFIER:
            return True
        if atom.kind is AtomKind.TEXT and PROBABILITY_PATTERN.search(atom.text):
            return True  # although a relation sign may follow
        if atom.kind is AtomKind.TEXT:
            is_operand = following and following.kind in INFIXES and following.text not in ("-", "tex.colon")
            return not (is_operand or atom.is_scripted) or (before is not None and before.kind is not AtomKind.GAP)
        if before is None or (following and following.kind not in (AtomKind.GAP, AtomKind.PERIOD, AtomKind.COMMA)):
            return False
        is_separated = before.kind is AtomKind.GAP or atom.space > 1
        if atom.is_bracket and not atom.is_scripted:
            takes_argument = before.kind in (AtomKind.NAME, AtomKind.FUNCTION, AtomKind.BIG_OPERATOR)
            if takes_argument and not before.sup and not is_separated:
                return False
            if any(part.kind is AtomKind.TEXT or part.style == "text" for part in atom.content[:1]):
                return True
            return is_separated and (has_kind(atom.content, *CLAUSE_KINDS, AtomKind.TEXT) or len(atom.content) < 2)
        return atom.style == "text" and is_separated and not atom.is_scripted


def _make_command_annotation(atom: MathAtom) -> RawAnnotation:
    text_kind = classify_annotation(atom.text, is_separated=True)
    kind = atom.style if atom.style in IGNORABLE_KINDS else text_kind
    if kind == "tag" and not TAG_SYMBOL_PATTERN.fullmatch(atom.text) and text_kind != "reason":
        kind = "other"
    return RawAnnotation(kind if kind in IGNORABLE_KINDS else "other", atom.text, atom.offset)


def _make_annotation(atom: MathAtom, is_separated: bool) -> RawAnnotation:
    if atom.kind is AtomKind.QUANTIFIER:
        return RawAnnotation(atom.text if not atom.is_scripted else "other", "", atom.offset)
    if atom.kind is not AtomKind.FENCE:
        return RawAnnotation(classify_annotation(atom.text, is_separated), atom.text, atom.offset)
    first = atom.content[0] if atom.content else atom
    if first.kind in (AtomKind.TEXT, AtomKind.QUANTIFIER) or first.style == "text":
        annotation = _make_annotation(first, is_separated=True)
        return replace(annotation, words=f"({annotation.words})" if annotation.words else "", atoms=atom.content[1:])
    if has_kind(atom.content, AtomKind.TEXT):
        words = " ".join(part.text for part in atom.content if part.kind is AtomKind.TEXT)
        return RawAnnotation("other" if QUALIFIER_PATTERN.search(words) else "reason", words, atom.offset)
    if has_kind(atom.content, *CLAUSE_KINDS):
        return RawAnnotation("if", "", atom.offset, atom.content)
    return RawAnnotation("tag", first.text, atom.offset)


def _normalize_gaps(row: list[MathAtom]) -> list[MathAtom]:
    """Collapse separating gaps to one, and remove gaps that only align."""
    output: list[MathAtom] = []
    gap = None
    for index, atom in enumerate(row):
        if atom.kind is AtomKind.GAP:
            gap = atom
            continue
        if gap and output and output[-1].kind not in INFIXES:
            opens_clause = atom.text == "-" and all(has_kind(part, AtomKind.RELATION) for part in (output, row[index:]))
            if atom.kind not in INFIXES or opens_clause:
                output.append(gap)
        if atom.kind in (AtomKind.ARROW, AtomKind.LOGIC) and output and output[-1].kind is AtomKind.COMMA:
            output.pop()
        output.append(atom)
        gap = None
    return output


def _split_row_statements(main: list[MathAtom], after: list[RawAnnotation]) -> list[list[MathAtom]]:
    """Return the statements of one row. A short condition that follows a statement is moved to `after`."""
    comma = MathAtom(AtomKind.COMMA, ",", 0, EMPTY_SPAN)
    statements: list[list[MathAtom]] = []
    conditions: list[RawAnnotation] = []
    for cell in filter(None, map(logic.trim_punctuation, split_atoms(main, AtomKind.GAP)[0])):
        is_compound = has_kind(cell, AtomKind.ARROW) or any(a.kind is AtomKind.LOGIC and a.text == "or" for a in cell)
        conjoined = [cell] if is_compound else split_atoms(cell, AtomKind.LOGIC, "and")[0]
        if not all(has_kind(segment, *CLAUSE_KINDS) for segment in conjoined if segment):
            conjoined = [cell]
        for index, segment in enumerate(conjoined):
            clauses = [segment] if is_compound else map(logic.trim_punctuation, split_clauses(segment))
            for clause in filter(None, clauses):
                if statements and not (has_kind(clause, *CLAUSE_KINDS) and has_kind(statements[-1], *CLAUSE_KINDS)):
                    error = make_error_atom("ambiguous: a gap may be a product or a break", clause[0])
                    statements[-1] += [error, *clause]
                elif statements and not index and _is_condition(clause, statements[-1]):
                    conditions.append(RawAnnotation("if", "", clause[0].offset, clause))
                elif statements and has_kind(clause, AtomKind.ARROW) and not has_kind(statements[-1], AtomKind.ARROW):
                    statements = [[*(atom for earlier in statements for atom in (*earlier, comma)), *clause]]
                else:
                    statements.append(clause)
    after[:0] = conditions
    return statements


def _is_condition(clause: list[MathAtom], statement: list[MathAtom]) -> bool:
    """Return whether `clause` only constrains variables of `statement`, as `x > 0` and `i = 1, ..., n` do."""
    sides, signs = split_atoms(clause, AtomKind.RELATION)
    if has_kind(clause, AtomKind.ARROW) or not signs or signs[0].text in ("tex.define", "tex.defines"):
        return False
    statement_names, size = collect_names(statement), sum(1 for _ in walk_atoms(clause))
    constrains_name = any(
        names <= statement_names
        and all(atom.kind in (AtomKind.NAME, AtomKind.COMMA) for atom in side)
        and len(names) == len(side[::2])
        for side in sides
        if (names := {atom.text for atom in side if atom.kind is AtomKind.NAME})
    )
    if signs[0].text == "eq":
        return constrains_name and len(sides[0]) == 1 and not sides[0][0].is_scripted
    if constrains_name:
        return True
    return collect_names(clause) <= statement_names and 2 * size <= sum(1 for _ in walk_atoms(statement)) + 4


def _is_continuation(statement: RawStatement, first: list[MathAtom], row: list[MathAtom], is_closed: bool) -> bool:
    """Return whether `row` continues `statement` from the rows above."""
    opener, last = first[0], statement.atoms[-1]
    continuing_kinds = (AtomKind.RELATION, AtomKind.ARROW, AtomKind.TIMES, AtomKind.SET_OPERATOR)
    if opener.kind in continuing_kinds or last.kind in INFIXES:
        return True
    if is_closed:
        return False
    if not has_kind(first, *CLAUSE_KINDS):
        return opener.kind is AtomKind.PLUS or has_kind(statement.atoms, *CLAUSE_KINDS)
    if opener.kind is not AtomKind.PLUS:
        return False
    index = find_atom_index(row, lambda atom: atom.kind is AtomKind.RELATION)
    is_aligned = any(atom.text == "&" for atom in row[max(index - 1, 0) : index + 2])
    return not is_aligned or not has_kind(statement.atoms, *CLAUSE_KINDS)


def _append_row(statements: list[RawStatement], row: list[MathAtom]) -> None:
    statement = statements[-1]
    opener, last = row[0], statement.atoms[-1]
    are_clauses = has_kind(row, *CLAUSE_KINDS) and has_kind(statement.atoms, *CLAUSE_KINDS)
    if opener.kind is AtomKind.ARROW and len(statements) > 1:
        statement.annotations.append(RawAnnotation("other", "the arrow may rest on several rows", opener.offset))
    if opener.kind in INFIXES and (opener.kind, opener.text) == (last.kind, last.text) and opener.text != "-":
        statement.atoms.pop()  # a sign repeated at the break
    elif opener.text == last.text == "-" or (opener.kind not in INFIXES and last.kind not in INFIXES):
        statement.atoms.append(make_error_atom("ambiguous: how this row goes on from the one above", opener))
    elif opener.text == "-" and last.kind not in INFIXES and are_clauses:
        cause = "ambiguous: this row may go on from the one above, or start afresh"
        statement.atoms.append(make_error_atom(cause, opener))
    statement.atoms += row


def _propagate_last_conditions(statements: list[RawStatement]) -> None:
    """Copy the conditions of the last row to the rows above, to which they may apply too."""
    annotations = statements[-1].annotations if statements else []
    conditions = [annotation for annotation in annotations if annotation.kind not in IGNORABLE_KINDS]
    for statement in statements[:-1]:
        if all(annotation.kind in IGNORABLE_KINDS for annotation in statement.annotations):
            statement.annotations += [replace(r, kind="where" if r.kind == "where" else "other") for r in conditions]
