"""The names of one problem in text: what `let` declares, and the hypotheses that follow from it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from symvc.errors import SymvcError
from symvc.kernel.probability.language import is_random
from symvc.kernel.sorts import MatrixSort
from symvc.kernel.terms import FUNCTION, INTEGER, REAL, Term, get_free_variables, make_variable
from symvc.syntax.assumptions import Assumptions, make_assumption_hypotheses, parse_assumptions
from symvc.syntax.linear_algebra.dimensions import list_dimension_variables
from symvc.syntax.linear_algebra.objects import FUNCTION_KEYWORDS, RealFunction
from symvc.syntax.linear_algebra.overloading import make_operation
from symvc.syntax.probability.builder import DeclaredTerm, TermBuilder, TextSymbol
from symvc.syntax.probability.classes import FunctionClass
from symvc.syntax.probability.random_variables import DeclaredFunction, Sample, VariableSequence


@dataclass(frozen=True)
class NumericFunction:
    """A sequence, or a function of numbers and matrices."""

    variable: Term

    def __call__(self, index: object, *other_indices: object) -> object:
        builder = TermBuilder()
        indices = map(builder.convert_expression, (index, *other_indices))
        return builder.wrap_term(make_operation("apply", self.variable, *indices))

    def __repr__(self) -> str:
        return f"the function {self.variable.name}"


class TextScope:
    def __init__(self, integer_names: Iterable[str], other_formulas: Sequence[Term]) -> None:
        """`other_formulas` are the parts of the problem that are not text. `let` cannot declare their variables."""
        other_variables = get_free_variables(*other_formulas)
        self.integer_names = {*integer_names, *(v.name for v in other_variables if v.sort == INTEGER)}
        self.undeclared_names = {variable.name for variable in other_variables}  # those that have been used
        self.objects: dict[str, object] = {}
        self.depths: dict[str, int] = {}  # the nesting depth of each object's declaration
        for variable in other_variables:
            if isinstance(variable.sort, MatrixSort):
                self.objects[variable.name], self.depths[variable.name] = TermBuilder().wrap_term(variable), 0
        self.assumptions: dict[Term, Assumptions] = {}
        self.declarations: dict[Term, None] = {}  # those of the objects in the claim and the hypotheses
        self.ghost_counts: Counter[Term] = Counter()  # by random variable
        self.copies_owners: dict[Term, str] = {}  # by random variable, the name whose declaration calls its `copies`

    def make_number_variable(self, name: str) -> Term:
        return make_variable(name, INTEGER if name in self.integer_names else REAL)

    def declare_symbol(self, name: str, /, **assumptions: object) -> TextSymbol:
        facts = parse_assumptions(assumptions)
        variable = make_variable(name, INTEGER) if facts.get("integer") else self.make_number_variable(name)
        symbol = TermBuilder().initialize_wrapper(TextSymbol(), variable)
        symbol.assumptions = self.assumptions[variable] = facts
        return symbol

    def declare_function(self, name: str, /, **assumptions: object) -> NumericFunction | RealFunction:
        if not assumptions.keys().isdisjoint(FUNCTION_KEYWORDS):
            return RealFunction(TermBuilder(), name, **assumptions)
        variable = make_variable(name, FUNCTION)
        self.assumptions[variable] = parse_assumptions(assumptions)
        return NumericFunction(variable)

    def declare_ghost(self, sample: Sample, name: str) -> Sample:
        """Return a copy of `sample` that is independent of it and of its earlier ghost samples."""
        stem = sample.get_name().rstrip("'")
        if not isinstance(sample, VariableSequence):
            return sample.make_independent_copy(name)
        # Dependent variables share their outcomes, so the k-th ghost samples of X and of Y must get the same name.
        self.ghost_counts[sample.model.term] += 1
        return sample.make_independent_copy(stem + "'" * self.ghost_counts[sample.model.term])

    def register_copies(self, variable: DeclaredTerm, name: str) -> None:
        """Record that the declaration of `name` calls `variable.copies`. A second one would get the same sample."""
        owner = self.copies_owners.setdefault(variable.term, name)
        if owner != name:
            raise SymvcError(
                f"'{name}' and '{owner}' would share the same copies of {variable}; declare the copies once and reuse "
                f"their name, or write {variable}.copies(...).ghost() for an independent sample"
            )

    def bind_name(self, name: str, value: object, depth: int) -> None:
        if name in self.objects:
            raise SymvcError(f"'{name}' is already declared")
        if name in self.undeclared_names:
            raise SymvcError(f"'{name}' is used before its declaration, or in a formula that is not text")
        if name in self.integer_names and not (isinstance(value, TextSymbol) and value.term.sort == INTEGER):
            raise SymvcError(f"'{name}' is listed among the integers, so it can only be declared as a Symbol")
        self.objects[name], self.depths[name] = value, depth

    def is_nonsymbol(self, name: str) -> bool:
        """Return whether `name` is declared as anything but a numeric variable."""
        return name in self.objects and not isinstance(self.objects[name], TextSymbol)

    def is_random_name(self, name: str) -> bool:
        value = self.objects.get(name)
        return isinstance(value, DeclaredTerm) and any(map(is_random, value.term.free))

    def get_copies(self, variable: DeclaredTerm) -> VariableSequence:
        """Return the declared copies of the random `variable`, whose entries `X[i]` denotes."""
        samples = {
            sample.count: sample
            for sample in self.objects.values()
            if isinstance(sample, VariableSequence)
            and sample.model is variable
            and sample.term.op == "var"
            and not sample.term.name.endswith("'")  # not a ghost sample
        }
        if len(samples) != 1:
            raise SymvcError(f"the number of copies of {variable} is not clear; write {variable}.copies(n)[i]")
        return samples.popitem()[1]

    def has_copies(self, variable: object) -> bool:
        return any(isinstance(value, VariableSequence) and value.model is variable for value in self.objects.values())

    def get_declared_terms(self) -> list[Term]:
        return [value.term for value in self.objects.values() if isinstance(value, DeclaredTerm)]

    def _list_dimension_symbols(self, terms: Sequence[Term]) -> list[Term]:
        names = {variable.name for variable in list_dimension_variables(*terms)}
        return [variable for variable in self.assumptions if variable.name in names and variable.sort != FUNCTION]

    def get_hypotheses(self, formulas: Sequence[Term]) -> list[Term]:
        """Return the hypotheses that the declarations state, whether or not `formulas` mention their objects."""
        declarations = dict(self.declarations)
        for value in self.objects.values():
            if isinstance(value, DeclaredTerm | FunctionClass):
                declarations.update(dict.fromkeys(value.declarations))
        variables = get_free_variables(*formulas, *declarations)
        for value in self.objects.values():
            if (
                isinstance(value, DeclaredFunction | RealFunction)
                and make_variable(value.name, FUNCTION) not in variables
            ):
                declarations.update(dict.fromkeys(value.get_existence_hypotheses()))
        terms = [*formulas, *declarations]
        hypotheses = []
        for variable in get_free_variables(*terms, *self._list_dimension_symbols(terms)):
            if variable in self.assumptions:
                hypotheses += make_assumption_hypotheses(variable, self.assumptions[variable], terms)
        return [*hypotheses, *declarations]
