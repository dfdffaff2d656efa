"""Parse a query about one variable. A hypothesis such as `d == 10` is substituted into the claim."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

lazy import sympy

from symvc.automation.rationals import fold_constants
from symvc.automation.refutation.point_sampler import is_constant_bound, make_ranges, sample_points
from symvc.errors import ContradictoryHypotheses, SymvcError
from symvc.kernel.budget import DeadlineExceeded, time_limit
from symvc.kernel.definedness import encode_truth, make_sequent
from symvc.kernel.evaluator import UndecidedError, UndefinedError, evaluate_formula
from symvc.kernel.linear_algebra.language import has_linear_algebra
from symvc.kernel.lowering import lower_term
from symvc.kernel.problem import Problem
from symvc.kernel.terms import (
    FALSE,
    FUNCTION,
    INTEGER,
    ZERO,
    Term,
    get_conjuncts,
    get_free_variables,
    make_term,
    substitute,
)
from symvc.printing.text import to_text
from symvc.prover import decide, require_valid_timeout
from symvc.syntax.problem import parse_problem, to_list
from symvc.syntax.text import parse_expression
from symvc.verdict import Status
lazy from symvc.printing.sympy import to_sympy
lazy from symvc.syntax.sympy import SympyConverter, convert_sympy_expression

DEFAULT_TIMEOUT = 10


@dataclass(frozen=True)
class VariableQuery:
    problem: Problem
    x: Term
    symbols: tuple[Any, ...] = ()  # the caller's SymPy symbols, which are reused in the result

    @property
    def is_numeric(self) -> bool:
        """Whether `x` is the only variable in the claim and in the hypotheses that mention `x`."""
        return all(formula.free <= {self.x} for formula in (self.problem.claim, *self.restricted_problem.given))

    @property
    def restricted_problem(self) -> Problem:
        """The problem with only the hypotheses that mention `x`."""
        return Problem(self.problem.claim, tuple(h for h in self.problem.given if self.x in h.free))

    def to_expression(self, term: Term) -> Any:
        result = to_sympy(term)
        by_name = {symbol.name: symbol for symbol in self.symbols}
        replacements = {s: by_name[s.name] for s in result.free_symbols if by_name.get(s.name, s) != s}
        with sympy.evaluate(False):
            return result.xreplace(replacements)


def parse_query(claim: object, variable: object, given: object, integers: object, *sources: object) -> VariableQuery:
    problem, name = parse_problem(claim, given, integers), str(variable).strip()
    if has_linear_algebra(problem.claim, *problem.given):
        raise SymvcError("a bound cannot contain a vector or a matrix; use a variable for each norm or trace")
    variables_by_name = {v.name: v for v in get_free_variables(problem.claim) if v.sort != FUNCTION}
    if name not in variables_by_name:
        hint = f"its variables are {', '.join(variables_by_name)}" if variables_by_name else "it has no variables"
        raise SymvcError(f"'{name}' does not occur in {'the expression' if sources else 'the claim'}; {hint}")
    problem = _substitute_equalities(problem, variables_by_name[name])
    _check_consistency(problem)
    symbols = (s for source in (claim, *sources) for s in getattr(source, "free_symbols", ()))
    return VariableQuery(problem, variables_by_name[name], tuple(symbols))


def parse_expression_query(
    expressions: Sequence[object], variable: object, given: object, integers: object
) -> VariableQuery:
    """Parse a query about one or two `expressions`, which become the sides of its claim."""
    sides = [*map(to_expression_term, expressions), ZERO][:2]
    hypotheses = [*get_sympy_assumptions(expressions), *to_list(given)]
    return parse_query(make_term("le", *sides), variable, hypotheses, integers, *expressions)


def get_sympy_assumptions(sources: Sequence[object]) -> list[Term]:
    """Return the assumptions of the SymPy symbols in `sources`."""
    if not (sympy_sources := [source for source in sources if hasattr(source, "free_symbols")]):
        return []
    converter = SympyConverter()
    return converter.get_assumptions(*map(converter.convert, sympy_sources))


def to_expression_term(source: object) -> Term:
    if isinstance(source, Term):
        return source
    if isinstance(source, str):
        return parse_expression(source)
    return convert_sympy_expression(source)


def _substitute_equalities(problem: Problem, x: Term) -> Problem:
    for hypothesis in (part for formula in problem.given for part in get_conjuncts(formula) if part.op == "eq"):
        for variable, value in (hypothesis.args, hypothesis.args[::-1]):
            if variable.op == "var" and variable is not x and variable not in value.free:
                if variable.sort == INTEGER and not value.free:
                    if not is_true(make_term("integer", value)):
                        raise SymvcError(f"{variable.name} is an integer, so it cannot be {to_text(value)}")
                    value = fold_constants(lower_term(value))
                return _substitute_equalities(substitute_values(problem, {variable: value}), x)
    return problem


def substitute_values(problem: Problem, values: Mapping[Term, Term]) -> Problem:
    """Substitute `values` into `problem`.

    A hypothesis that becomes true is dropped; one that becomes false raises `ContradictoryHypotheses`.
    """
    remaining = []
    for hypothesis in (part for formula in problem.given for part in get_conjuncts(formula)):
        instance = substitute(hypothesis, values)
        if instance.op == "eq" and instance.args[0] is instance.args[1]:
            continue
        if instance.free:
            remaining.append(instance)
        elif not is_true(instance):
            assignments = ", ".join(f"{v.name} = {to_text(values[v])}" for v in get_free_variables(hypothesis))
            raise ContradictoryHypotheses(f"{to_text(hypothesis)} is required, but {assignments or 'it is false'}")
    return Problem(substitute(problem.claim, values), tuple(remaining))


def is_true(formula: Term, point: Mapping[Term, Term] | None = None) -> bool:
    """Whether a written formula is defined and true. It is False if the precision is insufficient to decide it."""
    try:
        return evaluate_formula(encode_truth(lower_term(formula)), point)
    except UndefinedError, UndecidedError:
        return False


def _check_consistency(problem: Problem) -> None:
    hypotheses = get_conjuncts(make_sequent(problem)[0])
    if all(map(is_constant_bound, hypotheses)) and not make_ranges(hypotheses).is_contradictory:
        return
    if not sample_points(problem, 1):
        decide(Problem(FALSE, problem.given))


def is_proved(claim: Term, given: Iterable[Term], timeout: float) -> bool:
    """Whether the prover proves `claim`. Contradictory hypotheses give False."""
    try:
        return decide(Problem(claim, tuple(given)), timeout=timeout).status == Status.PROVED
    except ContradictoryHypotheses:
        return False


@contextmanager
def suppress_timeout(seconds: float) -> Iterator[None]:
    """Run the block with a time limit of `seconds`. On timeout it ends silently, and its partial results remain."""
    require_valid_timeout(seconds)
    with suppress(DeadlineExceeded), time_limit(seconds):
        yield
