"""`bound`: solve a bound for whichever of m, eps and delta is omitted."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from string.templatelib import Template

from symvc.bounds.bound import DELTA, EPS, Bound, M, parse_exact_values, resolve_alias
from symvc.bounds.catalogue import resolve_bound
from symvc.bounds.certified.enclosure import DEFAULT_DIGITS, Enclosure, compute_enclosure, try_enclose, validate_digits
from symvc.bounds.certified.partition import TruthPartition
from symvc.bounds.display import DisplayableResult, join_terms
from symvc.bounds.query import DEFAULT_TIMEOUT, is_true, suppress_timeout
from symvc.errors import ContradictoryHypotheses, OutsideConditions, SymvcError
from symvc.kernel.definedness import get_definedness_condition
from symvc.kernel.intervals import Interval
from symvc.kernel.lowering import lower_term
from symvc.kernel.problem import Problem
from symvc.kernel.terms import Term, get_conjuncts, make_number, make_term, substitute
from symvc.printing.prose import ProseLine, make_prose_line


def bound(
    spec: object, /, *, digits: int = DEFAULT_DIGITS, timeout: float = DEFAULT_TIMEOUT, **values: object
) -> Guarantee:
    """Solve `spec`, a catalogue name, a formula or a `Bound`, for whichever of m, eps and delta is omitted."""
    resolved = resolve_bound(spec)
    validate_parameter_names([resolved], values)
    if resolved.is_invalid_at(parse_exact_values(values).get("delta")):
        requirement = f"delta <= {resolved.failure} is required"
        raise OutsideConditions(f"{resolved.name}: {requirement}, but delta = {values['delta']}")
    return compute_guarantee(resolved, resolved.bind_values(values), validate_digits(digits), timeout)


def validate_parameter_names(bounds: list[Bound], values: Mapping[str, object]) -> None:
    """Raise for a name in `values` that is neither m, eps, delta or d nor a variable of one of `bounds`."""
    for name in values:
        is_standard = resolve_alias(name) in ("m", "eps", "delta", "d")
        if not is_standard and all(b.find_variable(name) is None for b in bounds):
            known_names = dict.fromkeys(v.name for b in bounds for v in b.problem.variables)
            raise SymvcError(f"there is no parameter '{name}'; the variables are {', '.join(known_names)}")


def get_unknown_quantity(bound: Bound, point: Mapping[Term, Term]) -> Term:
    missing = [quantity for quantity in bound.quantities if quantity not in point]
    if len(missing) != 1:
        names = ", ".join(quantity.name for quantity in bound.quantities)
        raise SymvcError(f"{bound.name}: give all but one of {names}; the one that is left out is solved for")
    return missing[0]


def get_common_quantity(quantities: Iterable[Term]) -> Term:
    quantity, *others = set(quantities)
    if others:
        raise SymvcError("these bounds do not give the same quantity")
    return quantity


def compute_guarantee(
    bound: Bound, point: Mapping[Term, Term], digits: int, timeout: float = DEFAULT_TIMEOUT
) -> Guarantee:
    x, problem = get_unknown_quantity(bound, point), bound.instantiate(point)
    value: Enclosure | int | None = None
    status = "unknown"
    with suppress_timeout(timeout):
        if x is not M and (value := _evaluate_closed_form(bound, x, point, digits)):
            status = "proved"
        else:
            status, threshold = _find_threshold(problem, x, digits)
            if threshold and x is M:
                value = int(threshold.lo or 0)
            elif threshold:
                value = Enclosure.from_bounds(threshold.lo, threshold.hi, digits)
    return Guarantee(bound, dict(point), x, value, status)


def _find_threshold(problem: Problem, x: Term, digits: int) -> tuple[str, Interval | None]:
    """Like `TruthPartition.find_threshold`, but ignore values of eps or delta at which the inequality is undefined."""
    status, threshold = TruthPartition(problem, x, digits).find_threshold()
    definedness = get_definedness_condition(lower_term(problem.claim))
    domain = [condition for condition in get_conjuncts(definedness) if x in condition.free]
    if status == "unknown" and x is not M and domain:
        with suppress(ContradictoryHypotheses):
            return TruthPartition(Problem(problem.claim, (*problem.given, *domain)), x, digits).find_threshold()
    return status, threshold


def find_closed_form(bound: Bound, x: Term) -> tuple[Term, tuple[Term, ...]] | None:
    """Return the least eps or delta as a written term, with its side conditions, if the bound is equivalent to that.

    The side conditions include that this value meets the bound's own conditions on `x`.
    """
    inversion = bound.formula(x).inversion
    if not (inversion and inversion.is_equivalent) or any(x in condition.free for condition in inversion.conditions):
        return None
    answer = inversion.answer
    if answer.op not in ("ge", "gt") or answer.args[0] is not x:
        return None
    value = answer.args[1]
    own_conditions = [substitute(condition, {x: value}) for condition in bound.get_conditions_on(x)]
    return value, (*inversion.conditions, *own_conditions)


def _evaluate_closed_form(bound: Bound, x: Term, point: Mapping[Term, Term], digits: int) -> Enclosure | None:
    core_point = {variable: lower_term(value) for variable, value in point.items()}
    closed_form = find_closed_form(bound, x)
    if closed_form is None or not all(is_true(condition, core_point) for condition in closed_form[1]):
        return None
    return try_enclose(closed_form[0], digits, core_point)


@dataclass(frozen=True, repr=False)
class Guarantee(DisplayableResult):
    bound: Bound
    point: dict[Term, Term]
    unknown: Term
    value: Enclosure | int | None
    status: str  # "proved"; "never", if no value satisfies the inequality; or "unknown"

    @property
    def m(self) -> int | None:
        if isinstance(self.value, int):
            return self.value
        return int(self.point[M].data.p) if M in self.point else None

    @property
    def eps(self) -> Enclosure | None:
        return self.get_enclosure(EPS)

    @property
    def delta(self) -> Enclosure | None:
        if failure := self.bound.failure:
            return compute_enclosure(make_number(*failure.as_integer_ratio()), DEFAULT_DIGITS)
        return self.get_enclosure(DELTA)

    def get_enclosure(self, variable: Term) -> Enclosure | None:
        if variable is self.unknown:
            return self.value if isinstance(self.value, Enclosure) else None
        return compute_enclosure(lower_term(self.point[variable]), DEFAULT_DIGITS) if variable in self.point else None

    @property
    def vacuous(self) -> bool:
        """Whether the result is trivial for a risk or a probability, which cannot exceed 1."""
        return self.status == "never" or any(value and value.is_at_least_one for value in (self.eps, self.delta))

    @property
    def value_term(self) -> Term | None:
        """The value as a term, for printing."""
        if self.value is None:
            return None
        return make_number(self.value) if isinstance(self.value, int) else self.value.term

    def format_headline(self) -> Template:
        x = self.unknown
        if self.value_term is not None:
            return t"{x.name} = {self.value_term}"
        if self.status == "never":
            return t"no delta below 1 is guaranteed" if x is DELTA else t"no {x.name} is enough"
        return t"unknown: {x.name} could not be established"

    def iter_sentences(self) -> Iterator[ProseLine]:
        yield make_prose_line(self.format_headline())
        statement = t"{self.bound.name}: {self.bound.problem.claim}"
        if self.point:
            statement += t", at {join_terms(make_term('eq', *assignment) for assignment in self.point.items())}"
        yield make_prose_line(statement, depth=1)
        if self.vacuous and self.value is not None:
            yield make_prose_line("vacuous: a risk and a probability are at most 1 in any case", depth=1)
        if explanation := self._explain_value():
            yield make_prose_line(explanation, depth=1)
        yield from self.bound.iter_metadata_sentences()

    def _explain_value(self) -> str:
        if isinstance(self.value, int) and self.bound.failure:
            return "necessary: with fewer points, the lower bound is above eps"
        if isinstance(self.value, int):
            scope = ", within the conditions on m" if self.bound.get_conditions_on(M) else ""
            return f"proved: this is the least m from which the inequality holds for good{scope}"
        if self.status == "unknown":
            return f"it was not shown to hold from some {self.unknown.name} on; solve finds where it does hold"
        return "" if self.value is None or self.value.is_exact else f"certified enclosure: {self.value!r}"
