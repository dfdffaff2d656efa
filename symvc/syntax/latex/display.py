"""Parse a display into statements, with every reading of each side."""

from collections.abc import Sequence
from functools import partial

from symvc.errors import ParseError
from symvc.syntax.latex import logic
from symvc.syntax.latex.atoms import MathAtom, get_atoms_span, has_kind, split_atoms, split_clauses
from symvc.syntax.latex.grammar import Grammar
from symvc.syntax.latex.layout import RawAnnotation, RawStatement, split_statements
from symvc.syntax.latex.lexicon import AtomKind
from symvc.syntax.latex.macros import Macros
from symvc.syntax.latex.names import NameUsage, get_range_indices
from symvc.syntax.latex.occurrences import ParseFunction, build_occurrence_tree
from symvc.syntax.latex.parser import FormulaParser
from symvc.syntax.latex.scanner import scan_atoms
from symvc.syntax.latex.source import MAX_DEPTH
from symvc.syntax.latex.statements import (
    MAX_READINGS,
    NameDeclarations,
    ParsedChain,
    ParsedSide,
    ParsedStatement,
    RelationSign,
    StatementAnnotation,
)
from symvc.syntax.latex.tokens import LatexSyntaxError, Token, describe_internal_error, tokenize
from symvc.syntax.surface import Node

FormulaSource = str | Sequence[Token]  # tokens have already been expanded
NO_NAMES = NameDeclarations()


class FormulaInternalError(ParseError):
    """The grammar raised an unexpected exception on one formula. The caller reports it and continues."""


def parse_display(
    tex: FormulaSource, macros: Macros | None = None, names: NameDeclarations = NO_NAMES
) -> tuple[ParsedStatement, ...]:
    """Parse `tex` into statements.

    Raise ParseError for unbalanced braces or an exceeded limit, and FormulaInternalError for a bug in the grammar.

    A token that depends on an undecided conditional makes every side unparsed, since it may expand to a sign or a
    condition. Any other fault affects only its own side.
    """
    text = tex if isinstance(tex, str) else ""
    tokens = list((macros or Macros()).expand(tokenize(tex))) if isinstance(tex, str) else tex
    try:
        return _parse_statements(tokens, text, names)
    except ParseError:
        raise
    except Exception as error:
        column = tokens[0].offset + 1 if tokens else 1
        raise FormulaInternalError(describe_internal_error(error, "this formula"), text, column) from error


def _parse_statements(tokens: Sequence[Token], text: str, names: NameDeclarations) -> tuple[ParsedStatement, ...]:
    try:
        atoms = scan_atoms(tokens)
        _check_depth(atoms)
    except LatexSyntaxError as syntax_error:
        raise ParseError(syntax_error.cause, text, syntax_error.offset + 1) from None
    raw_statements = split_statements(atoms)
    annotations = {id(raw): raw for statement in raw_statements for raw in statement.annotations}.values()
    usage = NameUsage(names)
    usage.analyze_atoms(atoms, indices={name for raw in annotations for name in get_range_indices(raw.atoms)})
    undecided = next((token for token in tokens if token.is_undecided), None)
    return tuple(map(_DisplayParser(text, usage, undecided).parse_statement, raw_statements))


def _check_depth(level: list[MathAtom]) -> None:
    for _ in range(MAX_DEPTH):
        if not (level := [inner for atom in level for child in atom.iter_children() for inner in child]):
            return
    raise LatexSyntaxError(f"nested more than {MAX_DEPTH} deep", level[0].offset)


class _DisplayParser:
    def __init__(self, text: str, usage: NameUsage, undecided: Token | None) -> None:
        self.text, self.usage, self.undecided = text, usage, undecided

    def parse_statement(self, raw_statement: RawStatement) -> ParsedStatement:
        segments, arrows = split_atoms(raw_statement.atoms, AtomKind.ARROW)
        anchor = raw_statement.atoms[0]
        chains = tuple(self.parse_chain(logic.trim_punctuation(segment), anchor) for segment in segments)
        annotations = [self.parse_annotation(raw_annotation) for raw_annotation in raw_statement.annotations]
        for colon in (sign for chain in chains for sign in chain.signs if sign.op == "tex.colon"):
            annotations.append(StatementAnnotation("other", ":", (), colon.offset))
        return ParsedStatement(chains, tuple(map(_make_sign, arrows)), tuple(annotations))

    def parse_annotation(self, raw: RawAnnotation) -> StatementAnnotation:
        conjuncts = split_atoms(raw.atoms, AtomKind.LOGIC, "and")[0]
        cells = (logic.trim_punctuation(cell) for part in conjuncts for cell in split_atoms(part, AtomKind.GAP)[0])
        clauses = (logic.trim_punctuation(clause) for cell in cells for clause in split_clauses(cell))
        chains = tuple(self.parse_chain(clause, clause[0]) for clause in clauses if clause)
        return StatementAnnotation(raw.kind, raw.words, chains, raw.offset)

    def parse_chain(self, atoms: list[MathAtom], anchor: MathAtom) -> ParsedChain:
        if has_kind(atoms, AtomKind.LOGIC, AtomKind.QUANTIFIER, AtomKind.ARROW) or len(split_clauses(atoms)) > 1:
            return ParsedChain((self.parse_side(atoms, logic.parse_formula),), ())
        segments, signs = split_atoms(atoms, AtomKind.RELATION)
        sides = []
        for segment, previous_sign in zip(segments, [None, *signs], strict=True):
            if segment and not (previous_sign and previous_sign.is_scripted):
                is_set = previous_sign is not None and previous_sign.text in logic.SET_RELATIONS
                parse = partial(_parse_relation_operand, is_set=is_set) if signs else logic.parse_formula
                sides.append(self.parse_side(segment, parse))
            elif previous_sign:
                cause = "cannot read the script on this sign" if segment else "nothing follows this sign"
                error = self.to_parse_error(LatexSyntaxError(cause, previous_sign.offset))
                sides.append(ParsedSide((), error, previous_sign.offset))
            else:
                sides.append(ParsedSide((), None, anchor.offset))
        return ParsedChain(tuple(sides), tuple(map(_make_sign, signs)))

    def parse_side(self, atoms: list[MathAtom], parse: ParseFunction) -> ParsedSide:
        """Parse `atoms` repeatedly, until every option at every choice point has been tried."""
        offset, span = atoms[0].offset, get_atoms_span(atoms)
        if self.undecided is not None:
            error = self.to_parse_error(LatexSyntaxError(self.undecided.fault, self.undecided.offset))
            return ParsedSide((), error, offset, span)
        readings: dict[Node, list[int]] = {}  # with the first choices that give each
        parse_count, ambiguity = 0, None
        choices: list[int] | None = []
        try:
            while choices is not None:
                parser = Grammar(self.usage, choices, atoms[0])
                readings.setdefault(parse(parser, atoms), choices)
                parse_count += 1
                ambiguity = ambiguity or next((syntax_error for _, syntax_error in parser.choice_points), None)
                choices = _advance_choices(choices, [option_count for option_count, _ in parser.choice_points])
                if ambiguity and parse_count > MAX_READINGS:
                    raise ambiguity
        except LatexSyntaxError as syntax_error:
            return ParsedSide((), self.to_parse_error(syntax_error), offset, span)
        return ParsedSide(
            tuple(readings),
            self.to_parse_error(ambiguity) if ambiguity and len(readings) > 1 else None,
            offset,
            span,
            lambda reading: build_occurrence_tree(parse, atoms, self.usage, readings[reading]),
        )

    def to_parse_error(self, syntax_error: LatexSyntaxError) -> ParseError:
        return ParseError(syntax_error.cause, self.text, syntax_error.offset + 1)


def _parse_relation_operand(parser: FormulaParser, atoms: list[MathAtom], is_set: bool) -> Node:
    return parser.parse_side(atoms, is_set)


def _make_sign(atom: MathAtom) -> RelationSign:
    return RelationSign(atom.text, atom.offset, atom.span, atom.style)


def _advance_choices(choices: list[int], option_counts: list[int]) -> list[int] | None:
    choices = choices + [0] * (len(option_counts) - len(choices))
    while choices and choices[-1] + 1 == option_counts[len(choices) - 1]:
        choices.pop()
    return [*choices[:-1], choices[-1] + 1] if choices else None
