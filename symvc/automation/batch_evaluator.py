"""Evaluate terms at many sample points at once, to estimate signs and reject false subgoals."""

import operator
from collections.abc import Callable, Sequence

from flint import arb

from symvc.kernel.analysis.language import CALCULUS_TERMS
from symvc.kernel.budget import spend_effort
from symvc.kernel.oracles import balls
from symvc.kernel.signature import get_ball_function
from symvc.kernel.terms import INFINITY, MINUS_ONE, TWO, ZERO, Term, get_guard_bounds

PRECISION_BITS = 128
MAX_TERMS = SERIES_TERMS = 80
ZERO_TOLERANCE = arb(2) ** -60

type Column = list[arb]
type TruthValue = bool | None  # None where ball arithmetic is inconclusive
# Supplies the values of a variable, of a sequence at given indices, or of an uninterpreted term.
type ValueSource = Callable[[Term, Sequence[Column], Sequence[int]], Column]
BINARY_OPERATORS = {"add": operator.add, "mul": operator.mul}


def make_nan_column(unknown: Term, indices: Sequence[Column], rows: Sequence[int]) -> Column:
    return [balls.NAN] * len(rows)


class BatchEvaluator:
    """A table with one row per sample point and one column per term. An undefined value is NaN."""

    def __init__(
        self,
        rows: Sequence[int],
        columns: dict[Term, Column],
        source: ValueSource = make_nan_column,
        bits: int = PRECISION_BITS,
    ) -> None:
        self.rows, self.columns, self.source, self.bits = rows, columns, source, bits
        self.max_terms = MAX_TERMS
        self._outer: tuple[BatchEvaluator, int, Term] | None = None  # in a binder: (parent, row, index)

    def __len__(self) -> int:
        return len(self.rows)

    def select_rows(self, mask: Sequence[bool]) -> BatchEvaluator:
        if all(mask):
            return self
        positions = [position for position, is_selected in enumerate(mask) if is_selected]
        spend_effort(len(self.columns))
        columns = {term: [column[position] for position in positions] for term, column in self.columns.items()}
        selected = BatchEvaluator([self.rows[position] for position in positions], columns, self.source, self.bits)
        selected.max_terms = self.max_terms
        return selected

    def select_satisfying(self, formula: Term, use_tolerance: bool = False) -> BatchEvaluator:
        return self.select_rows([truth is True for truth in self.evaluate_formula(formula, use_tolerance)])

    def evaluate(self, term: Term) -> Column:
        with balls.WorkingPrecision(self.bits):
            return self._get_column(term)

    def evaluate_formula(self, formula: Term, use_tolerance: bool = False) -> list[TruthValue]:
        """Return the truth value of `formula` in each row. With `use_tolerance`, nearly equal sides count as equal."""
        with balls.WorkingPrecision(self.bits):
            return self._evaluate_formula(formula, use_tolerance)

    def is_refuted(self, formula: Term) -> bool:
        return False in self.evaluate_formula(formula)

    def is_plausible(self, formula: Term) -> bool:
        """Return whether `formula` is false at no sample point and true at one or more."""
        truth_values = self.evaluate_formula(formula, use_tolerance=True)
        return True in truth_values and not self.is_refuted(formula)

    def estimate_sign(self, term: Term) -> int:
        """Return 1 or -1 if `term` takes only that nonzero sign at the sample points; 0 if it takes both or neither."""
        column = self.evaluate(term)
        return any(value > balls.ZERO for value in column) - any(value < balls.ZERO for value in column)

    def has_zero(self, term: Term) -> bool:
        return any(map(is_near_zero, self.evaluate(term)))

    def is_always_zero(self, term: Term) -> bool:
        column = self.evaluate(term)
        return any(map(is_near_zero, column)) and not any(value > 0 or value < 0 for value in column)

    def _get_column(self, term: Term) -> Column:
        column = self.columns.get(term)
        if column is None:
            spend_effort(2 + len(self.rows) * (1 + self.bits // 300) // 3)
            column = self.columns[term] = self._compute_column(term)
        return column

    def _compute_column(self, term: Term) -> Column:
        op = term.op
        if op == "num":
            return [arb(term.data)] * len(self.rows)
        if self._outer and self._outer[2] not in term.free:
            return [self._outer[0]._get_column(term)[self._outer[1]]] * len(self.rows)
        if op in BINARY_OPERATORS:
            column = self._get_column(term.args[0])
            for arg in term.args[1:]:
                column = list(map(BINARY_OPERATORS[op], column, self._get_column(arg), strict=False))
            return column
        if op == "pow" and term.args[1] is TWO:  # the two most common powers need no call per row
            return [value * value for value in self._get_column(term.args[0])]
        if op == "pow" and term.args[1] is MINUS_ONE:
            return list(map(arb(1).__truediv__, self._get_column(term.args[0])))
        if op in ("sum", "product"):
            return [self._evaluate_fold(term, position) for position in range(len(self.rows))]
        if op == "indicator":
            truths = self._evaluate_formula(term.args[0], use_tolerance=False)
            return [balls.NAN if truth is None else arb(int(truth)) for truth in truths]
        if op == "piecewise":
            truths = self._evaluate_formula(term.args[0], use_tolerance=False)
            rows = zip(truths, *map(self._get_column, term.args[1:]), strict=True)
            return [balls.NAN if truth is None else if_true if truth else if_false for truth, if_true, if_false in rows]
        function = get_ball_function(term)
        if op in CALCULUS_TERMS:
            return [balls.NAN] * len(self.rows)
        if function is None:
            indices = [self._get_column(arg) for arg in term.args[1:]] if op == "apply" else []
            return self.source(term, indices, self.rows)
        if not term.args:
            return [function()] * len(self.rows)
        columns = map(self._get_column, term.args)
        return list(map(_evaluate_binomial if op == "binomial" else function, *columns, strict=False))

    def _enter_binder(self, index: Term, position: int, lo: arb, hi: arb) -> BatchEvaluator | None:
        """Return an evaluator for the point at `position`, with one row per value of `index` from `lo` to `hi`."""
        if not (lo.is_integer() and hi.is_integer() and hi - lo < self.max_terms):
            return None
        count = int((hi - lo).unique_fmpz()) + 1 if hi >= lo else 0
        spend_effort(count // 2)
        columns = {index: [lo + k for k in range(count)]}
        inner = BatchEvaluator([self.rows[position]] * count, columns, self.source, self.bits)
        inner._outer = self, position, index
        inner.max_terms = min(MAX_TERMS, 2 * self.max_terms // (count + 1) + 1)  # bounds the cost of nested sums
        return inner

    def _evaluate_fold(self, term: Term, position: int) -> arb:
        index, body, lo, hi = term.args
        start = self._get_column(lo)[position]
        end = start + (SERIES_TERMS - 1) if hi is INFINITY else self._get_column(hi)[position]
        inner = self._enter_binder(index, position, start, end)
        if inner is None:
            return balls.NAN
        result, terms = arb(int(term.op == "product")), inner._get_column(body)
        for value in terms:
            result = result + value if term.op == "sum" else result * value
        if hi is not INFINITY:
            return result
        # Heuristic tail bound for terms that appear to decay geometrically.
        last, middle = (abs(terms[position]) + abs(terms[position - 1]) for position in (-1, SERIES_TERMS // 2))
        if last * 10**4 <= middle:
            return result + arb(0, 100) * last
        # Heuristic tail bound for terms that appear to decay faster than index^-1.4.
        return result + arb(0, 200) * last if abs(start) < 5 and last * 5 <= middle * 2 else balls.NAN

    def _evaluate_formula(self, formula: Term, use_tolerance: bool) -> list[TruthValue]:
        op, row_count = formula.op, len(self.rows)
        if op in COMPARISONS:
            spend_effort(2 + row_count // 2)
            left, right = formula.args
            differences = self._get_column(right)
            if left is not ZERO:
                differences = list(map(operator.sub, differences, self._get_column(left), strict=False))
            return _compare_with_zero(op, differences, is_near_zero if use_tolerance else arb.is_zero)
        if op in ("and", "or"):
            rows = zip(*(self._evaluate_formula(part, use_tolerance) for part in formula.args), strict=True)
            return [_combine_truth_values(row, absorbing=op == "or") for row in rows]
        if op in ("not", "implies", "iff"):
            parts = [self._evaluate_formula(part, use_tolerance) for part in formula.args]
            return list(map(CONNECTIVES[op], *parts, strict=False))
        if op == "integer":
            values = self._get_column(formula.args[0])
            return [v.is_integer() or (None if not v.is_finite() or v.contains_integer() else False) for v in values]
        if op == "forall":
            return self._evaluate_forall(formula.args[0], formula.args[1], use_tolerance)
        return [op == "true" if op in ("true", "false") else None] * row_count

    def _evaluate_forall(self, index: Term, body: Term, use_tolerance: bool) -> list[TruthValue]:
        lower_bound, upper_bound = get_guard_bounds(index, body)
        if lower_bound is None:
            return [None] * len(self.rows)
        truth_values: list[TruthValue] = []
        for position, lo in enumerate(self._get_column(lower_bound)):
            hi = lo + 20 if upper_bound is None else self._get_column(upper_bound)[position]
            inner = self._enter_binder(index, position, lo, hi)
            row = [None] if inner is None else inner._evaluate_formula(body, use_tolerance)
            truth_values.append(_combine_truth_values(row, absorbing=False))
        return truth_values


# The truth value of `0 op difference` for a positive, zero and negative difference.
COMPARISONS = frozendict(
    lt=(True, False, False), le=(True, True, False), eq=(False, True, False), ne=(True, False, True)
)
CONNECTIVES: dict[str, Callable[..., TruthValue]] = {
    "not": lambda p: None if p is None else not p,
    "implies": lambda p, q: True if p is False or q else None if p is None else q,
    "iff": lambda p, q: None if p is None or q is None else p == q,
}


def _compare_with_zero(op: str, differences: Column, is_zero: Callable[[arb], bool]) -> list[TruthValue]:
    if_positive, if_zero, if_negative = COMPARISONS[op]
    zero = balls.ZERO
    return [
        if_positive if d > zero else if_negative if d < zero else if_zero if is_zero(d) else None for d in differences
    ]


def _combine_truth_values(truths: Sequence[TruthValue], absorbing: bool) -> TruthValue:
    """Return the disjunction of `truths` if `absorbing` is true, else their conjunction."""
    return absorbing if absorbing in truths else None if None in truths else not absorbing


def is_near_zero(value: arb) -> bool:
    return bool(value.contains(balls.ZERO) and value.rad() < ZERO_TOLERANCE)


def _evaluate_binomial(n: arb, k: arb) -> arb:
    """Return the binomial coefficient, using log-gamma for large `k`, where Arb would multiply `k` factors."""
    if k > 200 and n >= k and k.is_integer():
        return ((n + 1).lgamma() - (k + 1).lgamma() - (n - k + 1).lgamma()).exp()
    return balls.NAN if k > 200 and not n.is_integer() else balls.binomial(n, k)
