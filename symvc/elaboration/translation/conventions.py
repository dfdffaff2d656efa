"""The conventional ranges of variables to which the text gives no range."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from symvc.documents.formulas.spelling import Spelling
from symvc.documents.formulas.surface_terms import ORDER_RELATIONS
from symvc.kernel.terms import (
    ONE,
    REAL,
    ZERO,
    Term,
    get_conjuncts,
    get_free_variables,
    is_number,
    iter_subterms,
    make_term,
)
from symvc.kernel.trees import Tree


@dataclass
class BoundedVariables[T: Tree]:
    """Which variables the hypotheses bound, and on which side."""

    below: set[T] = field(default_factory=set)
    above: set[T] = field(default_factory=set)
    negative: set[T] = field(default_factory=set)
    fractional: set[T] = field(default_factory=set)  # `m > 0` is how a real number is introduced

    @classmethod
    def from_hypotheses(cls, hypotheses: Iterable[T]) -> BoundedVariables[T]:
        ranges = cls()
        for hypothesis in hypotheses:
            ranges.add_formula(hypothesis)
        return ranges

    def add_formula(self, formula: T) -> None:
        if formula.op in ("every", "forall"):
            self.add_formula(formula.args[1])
        elif formula.op in ("and", "or"):
            for part in formula.args:
                self.add_formula(part)
        elif formula.op in (*ORDER_RELATIONS, "eq"):
            low, high = formula.args[::-1] if formula.op in ("gt", "ge") else formula.args
            low, high = (side.args[0] if side.op == "apply" else side for side in (low, high))
            if low.op == "abs" or formula.op == "eq":
                self.below |= {low.args[0] if low.op == "abs" else low}
                self.above |= {high}
            self.below.add(high)
            self.above.add(low)
            if high is high.coerce(0) or (high.op == "neg" and not high.free):
                self.negative.add(low)
            if formula.op in ("lt", "gt") and low is low.coerce(0):
                self.fractional.add(high)


def list_conventions(
    claim: Term, hypotheses: Sequence[Term], sorted_names: Collection[str], counts: Collection[str]
) -> list[Term]:
    """Return the hypotheses to assume. None applies to `sorted_names`, to which the text gives a sort of its own."""
    ranges = BoundedVariables.from_hypotheses(hypotheses)
    assumed = [make_term("integer", variable) for variable in find_forced_integers(*hypotheses)]
    for variable in get_free_variables(claim, *hypotheses):
        if not is_number(variable) or variable in ranges.negative or variable.name in sorted_names:
            continue
        is_count = variable.name in counts or (
            Spelling.COUNT.matches(variable.name) and variable not in ranges.fractional
        )
        is_count = is_count and not any(_is_below_one(variable, hypothesis) for hypothesis in hypotheses)
        if is_count and variable.sort == REAL:
            assumed.append(make_term("integer", variable))
        if variable in ranges.below:
            continue
        if is_count or Spelling.GROWTH_FUNCTION.matches(variable.name):
            assumed.append(ONE <= variable)
        elif Spelling.POSITIVE.matches(variable.name):
            assumed.append(ZERO < variable)
        if Spelling.CONFIDENCE.matches(variable.name) and variable not in ranges.above:
            assumed.append(variable < ONE)
    return assumed


def find_forced_integers(*formulas: Term) -> list[Term]:
    """Return the real variables that occur in a summation limit, a binomial coefficient or a factorial."""
    forced = set(_iter_integer_arguments(iter_subterms(*formulas)))
    return [variable for variable in get_free_variables(*formulas) if variable in forced and variable.sort == REAL]


def _iter_integer_arguments(parts: Iterable[Term]) -> Iterator[Term]:
    """Yield the variables in argument positions that require an integer, such as summation limits."""
    for part in parts:
        integer_arguments = {
            "sum": part.args[2:],
            "product": part.args[2:],
            "matrix_sum": part.args[2:],
            "every": part.args[2:],
            "factorial": part.args,
        }
        integer_arguments |= {"binomial": part.args[1:], "entry": part.args[1:], "iid": part.args[1:]}
        for argument in integer_arguments.get(part.op, ()):
            if argument.ops <= {"var", "num", "add", "neg", "mul"}:
                yield from argument.free


def _is_below_one(variable: Term, hypothesis: Term) -> bool:
    for part in get_conjuncts(hypothesis):
        if part.op in ORDER_RELATIONS:
            low, high = part.args[::-1] if part.op in ("gt", "ge") else part.args
            if low is variable and not high.free and (high.op != "num" or high.data <= 1):
                return True
    return False
