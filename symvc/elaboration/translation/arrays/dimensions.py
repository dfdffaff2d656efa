"""Tie the letters of dimensions to the kernel's constants for them."""

from collections.abc import Iterable, Iterator

from symvc.elaboration.discourse.facts import Fact
from symvc.elaboration.translation.applicability import CONVENTION_ORIGIN
from symvc.elaboration.translation.arrays.statements import ArrayStatements
from symvc.elaboration.translation.problem_builder import IMPLICIT_ORIGIN, HypothesisOrigins, Origin, merge_hypotheses
from symvc.kernel.linear_algebra.language import make_size
from symvc.kernel.sorts import MatrixSort
from symvc.kernel.terms import ONE, TRUE, Term, eq, iter_subterms, substitute
from symvc.syntax.conversion import to_kernel_term
from symvc.syntax.surface import Node, is_scalar


class DimensionBinder:
    """Binds the dimensions that occur in the sorts of `terms`."""

    def __init__(self, statements: ArrayStatements, terms: Iterable[Term]) -> None:
        self.statements, declared = statements, statements.table.names.dimensions
        sorts = (part.sort for part in iter_subterms(*terms) if isinstance(part.sort, MatrixSort))
        names = (size for sort in sorts for size in sort[:2] if isinstance(size, str) and size in declared)
        self.expressions = {name: declared[name] for name in names}
        letters = {name: value for name, value in self.expressions.items() if value.op == "var"}
        self.sizes = {to_kernel_term(letter): make_size(name) for name, letter in letters.items()}

    def bind_term(self, term: Term) -> Term:
        return substitute(term, self.sizes)

    def bind_hypotheses(self, *groups: HypothesisOrigins) -> HypothesisOrigins:
        hypotheses = merge_hypotheses(*groups, self._iter_equations())
        bound = ((self.bind_term(term), origin) for term, origin in hypotheses.items())
        return merge_hypotheses((term, origin) for term, origin in bound if not _is_trivial(term))

    def _iter_equations(self) -> Iterator[tuple[Term, Origin]]:
        """Yield the value of each dimension that is written as an expression, or whose letter has a definition."""
        for name, expression in self.expressions.items():
            value = self.statements.unfolder(expression)
            if is_scalar(value) and (value.op != "var" or value.name != name):
                origin = IMPLICIT_ORIGIN if value is expression else CONVENTION_ORIGIN
                yield eq(make_size(name), to_kernel_term(value)), origin

    def list_square_conventions(self, goal: Term) -> HypothesisOrigins:
        """A matrix whose shape the text omits may be square, so a counterexample must be."""
        fresh = set(self.statements.table.fresh_dimensions)
        sorts = (part.sort for part in iter_subterms(goal) if part.op in ("var", "matrix_apply"))
        shapes = (sort for sort in sorts if isinstance(sort, MatrixSort) and sort.rows != sort.columns)
        rectangles = (shape for shape in shapes if shape.rows in fresh and shape.columns in fresh)
        return {eq(make_size(shape.rows), make_size(shape.columns)): CONVENTION_ORIGIN for shape in rectangles}

    def list_presumptions(self) -> dict[str, Origin]:
        """Return one for each letter that the claim uses as a number, unless it is certainly still the dimension."""
        facts, presumptions = self.statements.context.facts, dict[str, Origin]()
        for letter in (letter for letter in self.expressions.values() if letter in self.statements.claim.free):
            declarations = [fact for fact in facts if _declares_dimension(fact, letter)]
            newest = max((fact.serial for fact in declarations if fact.is_stated), default=None)
            is_reused = newest is None or any(fact.serial > newest and _gives_range(fact, letter) for fact in facts)
            if declarations and is_reused:
                presumptions[f"{letter.name} is the dimension"] = declarations[-1].as_assumed
        return presumptions


def _declares_dimension(fact: Fact, letter: Node) -> bool:
    return bool(fact.kind) and any(space.op == "pow" and letter in space.free for space in fact.formula.args[1:])


def _gives_range(fact: Fact, letter: Node) -> bool:
    """Return whether `fact` introduces `letter` as a real number."""
    is_real = fact.kind in ("real", "parameter", "number") or fact.formula.op in ("lt", "gt")
    return is_real and fact.formula.free == {letter}


def _is_trivial(hypothesis: Term) -> bool:
    """Return whether `hypothesis` only says that a dimension is a positive integer."""
    if hypothesis.op == "integer":
        return hypothesis.args[0].op == "dimension"
    if hypothesis.op == "le" and hypothesis.args[1].op == "dimension":
        return hypothesis.args[0] in (ONE, hypothesis.args[1])
    return hypothesis is TRUE
