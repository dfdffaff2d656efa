"""Parse one formula into one term, or into a SymPy object."""

from collections.abc import Sequence
from typing import Any, NoReturn

from symvc.errors import ParseError, SymvcError
from symvc.kernel.trees import INTEGER, iter_subterms, substitute
from symvc.syntax.latex.display import NO_NAMES, FormulaSource, parse_display
from symvc.syntax.latex.layout import IGNORABLE_KINDS
from symvc.syntax.latex.macros import Macros
from symvc.syntax.latex.ranges import match_integer_range
from symvc.syntax.latex.statements import (
    NameDeclarations,
    ParsedChain,
    ParsedSide,
    ParsedStatement,
    StatementAnnotation,
    combine_readings,
    make_arrow,
)
from symvc.syntax.surface import Node, is_statement, make_and, make_node, make_tex_list, make_variable
lazy from symvc.printing.sympy import to_sympy

DEFINITION_OPS = frozenset({"tex.define", "tex.defines"})
SYMPY_FUNCTIONS = frozenset({"sin", "cos", "tan", "cot", "sec", "csc", "coth"})


def parse_latex(tex: str, macros: str = "") -> Any:
    """A SymPy expression or relation; a chain is an And. `macros` is LaTeX that defines the commands used.

    Raises ParseError, with its column, if any part is unreadable or has more than one reading.
    """
    if not isinstance(tex, str) or not isinstance(macros, str):
        raise SymvcError("parse_latex takes a formula and its macros as text")
    table = Macros()
    table.load_definitions(macros)
    builder = _FormulaBuilder(tex)
    term = builder.build_readings(parse_display(_strip_delimiters(tex), table), unambiguous=True)[0]
    if not DEFINITION_OPS.isdisjoint(term.ops):
        equations = {part: make_node("eq", *part.args) for part in iter_subterms(term) if part.op in DEFINITION_OPS}
        term = substitute(term, equations)
    for part in iter_subterms(term) if any(op.startswith("tex.") for op in term.ops) else ():
        is_known = part.op == "tex.function" and part.data in SYMPY_FUNCTIONS and len(part.args) == 1
        if part.op.startswith("tex.") and part.op != "tex.list" and not is_known:
            builder.fail(f"'{part.data or part.op[4:]}' is read in notes, but has no SymPy form here", builder.start)
    if "tex.list" in term.ops:
        builder.fail("a list is not one formula", builder.start)
    return to_sympy(term)


def parse_readings(
    tex: FormulaSource, macros: Macros | None = None, names: NameDeclarations = NO_NAMES
) -> tuple[Node, ...]:
    """Return every reading of a formula, the most likely first. Raise ParseError unless it is parsed completely."""
    return _FormulaBuilder(tex).build_readings(parse_display(tex, macros, names), unambiguous=False)


def _strip_delimiters(tex: str) -> str:
    """Blank out the $ or \\[ around a formula, keeping every column."""
    core = tex.strip()
    for left, right in (("$$", "$$"), ("$", "$"), (r"\[", r"\]"), (r"\(", r"\)")):
        if core.startswith(left) and core[len(left) :].endswith(right):
            return tex.replace(left, " " * len(left), 1).rstrip().removesuffix(right)
    return tex


class _FormulaBuilder:
    def __init__(self, tex: FormulaSource) -> None:
        self.text = tex if isinstance(tex, str) else ""
        self.start = 0 if isinstance(tex, str) or not tex else tex[0].offset
        self.ambiguities: list[ParseError] = []

    def fail(self, cause: str, offset: int) -> NoReturn:
        raise ParseError(cause, self.text, offset + 1)

    def build_readings(self, statements: Sequence[ParsedStatement], unambiguous: bool) -> tuple[Node, ...]:
        if not statements:
            self.fail("there is no formula here", self.start)
        sides = [_make_side(self.build_statement(statement)) for statement in statements]
        readings = combine_readings(sides, self.build_conjunction)
        if not readings or (unambiguous and len(readings) > 1):
            raise self.ambiguities[0]
        return readings

    def build_conjunction(self, terms: Sequence[Node]) -> Node:
        if len(terms) > 1 and not all(map(is_statement, terms)):
            self.fail("several expressions are not one formula", self.start)
        return make_and(*terms) if len(terms) > 1 else terms[0]

    def build_chain(self, chain: ParsedChain) -> ParsedSide:
        for side in chain.sides:
            if not side.readings:
                raise side.error or ParseError("nothing stands before this sign", self.text, side.offset + 1)
            self.ambiguities += filter(None, [side.error])
        return _make_side(chain.readings)

    def build_statement(self, statement: ParsedStatement) -> tuple[Node, ...]:
        def link_chains(parts: Sequence[Node]) -> Node:
            links = []
            for arrow, left, right in zip(statement.arrows, parts, parts[1:], strict=False):
                if not (is_statement(left) and is_statement(right)):
                    self.fail("an arrow needs a relation on each side", arrow.offset)
                links.append(make_arrow(arrow.op, left, right))
            return self.build_conjunction(links or parts)

        readings = combine_readings(map(self.build_chain, statement.chains), link_chains)
        for annotation in statement.annotations:
            if annotation.kind not in IGNORABLE_KINDS:
                sides = [_make_side(readings), *map(self.build_chain, annotation.chains)]
                readings = combine_readings(sides, lambda terms: self.apply_annotation(annotation, *terms))  # noqa: B023
        return readings

    def apply_annotation(self, annotation: StatementAnnotation, body: Node, *conditions: Node) -> Node:
        if annotation.kind == "other" or not conditions or not is_statement(body):
            cause = f"cannot read the words '{annotation.words}'" if annotation.words else "cannot read this condition"
            self.fail(cause, annotation.offset)
        limits = None
        if annotation.kind != "exists":
            limits = match_integer_range(make_tex_list(*conditions), make_tex_list())
        if limits and conditions[0].op in ("eq", "tex.in"):
            index = make_variable(limits[0].name, INTEGER)
            return make_node("every", index, substitute(body, {limits[0]: index}), *limits[1:])
        if annotation.kind == "exists" or (annotation.kind == "forall" and not all(map(is_statement, conditions))):
            return make_node(f"tex.{annotation.kind}", body, make_tex_list(*conditions), make_tex_list())
        if not all(map(is_statement, conditions)):
            self.fail("a condition needs a relation", annotation.offset)
        return make_node("implies", make_and(*conditions), body)


def _make_side(readings: tuple[Node, ...]) -> ParsedSide:
    return ParsedSide(readings, None)
