"""A bound: one relation between a sample size m, an accuracy eps and a confidence delta. Any two fix the third."""

import re
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Literal

from symvc.automation.rationals import fold_constants
from symvc.bounds.display import DisplayableResult, join_terms
from symvc.bounds.query import VariableQuery, get_sympy_assumptions, is_true, substitute_values, to_expression_term
from symvc.bounds.solution import Solution, solve_query
from symvc.errors import ContradictoryHypotheses, OutsideConditions, ParseError, SymvcError
from symvc.kernel.definedness import get_definedness_condition
from symvc.kernel.lowering import lower_term
from symvc.kernel.problem import Problem
from symvc.kernel.terms import (
    FORMULAS,
    INTEGER,
    Term,
    get_conjuncts,
    get_free_variables,
    make_number,
    make_term,
    make_variable,
    substitute,
)
from symvc.printing.prose import ProseLine, make_prose_line
from symvc.printing.text import to_text
from symvc.syntax.problem import parse_problem, to_list
from symvc.syntax.text import parse_formula

M, EPS, DELTA = make_variable("m", INTEGER), make_variable("eps"), make_variable("delta")
STANDARD_RANGES = frozendict({M: "m >= 1", EPS: "eps > 0", DELTA: "0 < delta < 1"})
MAX_DIGITS = 1000
VARIABLE_ALIASES = frozendict({"epsilon": "eps", "ε": "eps", "ϵ": "eps", "δ": "delta", "n": "m"})


class Bound(DisplayableResult):
    """A relation between m, eps and delta.

    `statement` is text or SymPy: a formula for eps, delta or m, or an inequality between them.
    """

    def __init__(
        self,
        statement: object,
        given: Iterable[object] | str = (),
        integers: Iterable[object] | str = (),
        name: str = "",
        *,
        says: str = "",
        sides: Literal["one-sided", "two-sided", ""] = "",
        source: str = "",
        failure: Fraction | None = None,
    ) -> None:
        """If `failure` is set, this is a lower bound: the error exceeds eps with at least that probability."""
        self._inputs = statement, given, integers
        self.name = name or (statement if isinstance(statement, str) else to_text(self.problem.claim))
        self.says, self.sides, self.source, self.failure = says, sides, source, failure
        self._solution_cache: dict[Term, Solution] = {}

    @cached_property
    def problem(self) -> Problem:
        statement, given, integers = self._inputs
        term = _parse_statement(statement)
        parsed = parse_problem(
            term if term.op in FORMULAS else make_term("le", term, term),
            [*get_sympy_assumptions([statement]), *to_list(given)],
            integers,
        )
        names = {v.name for v in parsed.variables}
        aliases = {alias: name for alias, name in VARIABLE_ALIASES.items() if name not in names}
        renaming = {v: s for v in parsed.variables for s in STANDARD_RANGES if aliases.get(v.name, v.name) == s.name}
        claim, *conditions = (substitute(formula, renaming) for formula in (parsed.claim, *parsed.given))
        claim = claim if term.op in FORMULAS else _make_inequality(claim.args[0])
        if M not in claim.free or claim.op not in ("lt", "le", "gt", "ge"):
            raise SymvcError("a bound is a formula in m, eps or delta, or an inequality in which m occurs")
        return parse_problem(claim, [*(STANDARD_RANGES[v] for v in STANDARD_RANGES if v in claim.free), *conditions])

    @property
    def quantities(self) -> list[Term]:
        return [v for v in STANDARD_RANGES if v in self.problem.claim.free]

    @property
    def parameters(self) -> list[Term]:
        return [v for v in self.problem.variables if v not in STANDARD_RANGES]

    def get_conditions_on(self, variable: Term) -> list[Term]:
        """Return the conditions that mention `variable`, other than its standard range."""
        standard_range = get_conjuncts(_make_standard_range(variable, variable))
        conditions = (part for hypothesis in self.problem.given for part in get_conjuncts(hypothesis))
        return [condition for condition in conditions if variable in condition.free and condition not in standard_range]

    def is_invalid_at(self, delta: Term | None) -> bool:
        """Whether this is a lower bound whose failure probability is less than `delta`."""
        if not self.failure or delta is None:
            return False
        return not is_true(make_term("le", delta, make_number(*self.failure.as_integer_ratio())))

    def formula(self, quantity: object) -> Solution:
        """Solve the bound symbolically for the variable `quantity`."""
        x = quantity if isinstance(quantity, Term) else self.find_variable(str(quantity))
        if x is None:
            raise SymvcError(f"'{quantity}' does not occur in {self.name}")
        if x not in self._solution_cache:
            self._solution_cache[x] = solve_query(VariableQuery(self.problem, x))
        return self._solution_cache[x]

    def find_variable(self, name: str) -> Term | None:
        variables_by_name = {v.name: v for v in self.problem.variables}
        return variables_by_name.get(name, variables_by_name.get(resolve_alias(name)))

    def bind_values(self, values: Mapping[str, object]) -> dict[Term, Term]:
        """Map the bound's variables to their exact `values`. A value may refer to another variable, as in `10*d`."""
        point = {}
        for name, value in parse_exact_values(values).items():
            if (variable := self.find_variable(name)) is not None:
                if variable.sort == INTEGER and (value.op != "num" or value.data.q != 1):
                    is_too_large = is_true(make_term("gt", value, make_number(10**MAX_DIGITS)))
                    size_limit_text = f" of at most {MAX_DIGITS:,} digits" if is_too_large else ""
                    raise SymvcError(f"{variable.name} must be an integer{size_limit_text}, not {values[name]}")
                point[variable] = value
        if missing := [v.name for v in self.parameters if v not in point]:
            raise SymvcError(f"{self.name} needs a value for {', '.join(missing)}")
        return point

    def instantiate(self, point: Mapping[Term, Term]) -> Problem:
        try:
            return substitute_values(self.problem, point)
        except ContradictoryHypotheses as error:
            raise OutsideConditions(f"{self.name}: {error}") from None

    def iter_sentences(self) -> Iterator[ProseLine]:
        yield make_prose_line(t"{self.name}: {self.problem.claim}")
        yield from self.iter_metadata_sentences()
        for quantity in self.quantities:
            solution = self.formula(quantity)
            sufficient = solution.sufficient.inversion if solution.sufficient else None
            for inversion in filter(None, (solution.inversion, sufficient)):
                label = "equivalent: " if inversion.is_equivalent else "sufficient: "
                proviso = t", provided {join_terms(inversion.conditions)}" if inversion.conditions else t""
                if lower_term(inversion.answer) is not lower_term(self.problem.claim):
                    yield make_prose_line(t"{label}{inversion.answer}{proviso}", depth=1)

    def iter_metadata_sentences(self) -> Iterator[ProseLine]:
        if self.says:
            yield make_prose_line(f"{self.sides or 'meaning'}: {self.says}", depth=1)
        yield make_prose_line(t"conditions: {join_terms(self.problem.given)}", depth=1)
        if self.source:
            yield make_prose_line(f"source: {self.source}", depth=1)


def _parse_statement(statement: object) -> Term:
    if isinstance(statement, str) and any(sign in statement for sign in "<>=≤≥"):
        return parse_formula(statement)
    if getattr(statement, "is_Relational", False):
        return parse_problem(statement).claim
    return to_expression_term(statement)


def _make_standard_range(quantity: Term, value: Term) -> Term:
    """Return the formula that `value` is in the standard range of `quantity`."""
    return substitute(parse_formula(STANDARD_RANGES[quantity]), {make_variable(quantity.name): value})


def resolve_alias(name: str) -> str:
    return VARIABLE_ALIASES.get(name, name)


def _make_inequality(formula: Term) -> Term:
    """Return the inequality that bounds by `formula` whichever of m, eps and delta does not occur in it."""
    if M not in formula.free:
        return make_term("ge", M, formula) if formula.free & {EPS, DELTA} else make_term("le", formula, formula)
    if {EPS, DELTA} <= formula.free:
        raise SymvcError("the formula has all of m, eps and delta in it; write the bound as an inequality")
    return make_term("le", formula, DELTA) if EPS in formula.free else make_term("ge", EPS, formula)


def describe_invalid_bounds(bounds: Iterable[Bound], settings: Iterable[Mapping[str, Term]]) -> list[str]:
    """Return a warning for each lower bound that does not hold at the delta of one of the `settings`."""
    deltas = [value for row in settings for name, value in row.items() if resolve_alias(name) == DELTA.name]
    return [
        f"{bound.name} is a lower bound only for delta <= {bound.failure}"
        for bound in bounds
        if any(map(bound.is_invalid_at, deltas))
    ]


def parse_exact_values(values: Mapping[str, object]) -> dict[str, Term]:
    """Convert `values` to closed terms. A float is read as its printed decimal representation."""
    parsed = {name: _parse_exact_value(name, value) for name, value in values.items() if value is not None}
    constants = {make_variable(name): value for name, value in parsed.items() if not value.free}
    exact = {}
    for name, value in parsed.items():
        value = substitute(value, constants)
        if value.free:
            unbound = get_free_variables(value)[0]
            raise SymvcError(f"{name} = {values[name]} is not a number: '{unbound.name}' has no value")
        if not is_true(get_definedness_condition(lower_term(value))):
            raise SymvcError(f"{name} = {values[name]} is not a real number")
        folded = fold_constants(lower_term(value))
        exact[name] = folded if folded.op == "num" and folded.data.q == 1 else value
    for quantity, text in STANDARD_RANGES.items():
        for name, value in exact.items():
            is_quantity = resolve_alias(name) == quantity.name and name != "n"
            if is_quantity and not is_true(_make_standard_range(quantity, value)):
                raise SymvcError(f"{text} is required, but {name} = {values[name]}")
    return exact


def _parse_exact_value(name: str, value: object) -> Term:
    if isinstance(value, int) and not isinstance(value, bool):
        return make_number(value)
    text = re.sub(r"^\s*\.", "0.", str(value)) if isinstance(value, str | float | Fraction | Decimal) else None
    try:
        return to_expression_term(text or value)
    except ParseError as error:
        raise SymvcError(f"{name} = {value!r} is not a number: {error.cause}") from None
