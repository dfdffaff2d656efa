"""Evaluate the written form of a term with vectors and matrices, at a point that is drawn as it is needed."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import batched
from typing import override

from symvc.kernel.linear_algebra.language import get_shape, is_matrix, make_size
from symvc.kernel.sorts import Dimension, MatrixSort
from symvc.kernel.terms import INTEGER, Term, make_number, make_term
from symvc.numeric.arithmetic import InconclusiveEvaluationError, UndefinedValueError, Value, is_exact
from symvc.numeric.evaluate import NumericEvaluator, is_numeric
from symvc.numeric.linear_algebra.arithmetic import MatrixArithmetic, Rows, list_entries, make_identity, transpose
from symvc.numeric.linear_algebra.sampling import ValueSampler, get_name

type Bindings = dict[Term, Value]

MAX_EXPONENT, MAX_SIZE = 50, 20
_UNKNOWNS = frozenset({"var", "dimension", "apply", "matrix_apply"})
_LOEWNER_RELATIONS = frozenset({"loewner_le", "loewner_lt", "loewner_ge", "loewner_gt"})
_FORMULAS = frozenset({"matrix_eq", "psd", "pd", "symmetric", "orthogonal", *_LOEWNER_RELATIONS})
_MATRIX_OPS = frozenset(
    {
        *("zero_matrix", "identity", "basis", "explicit_matrix", "matrix_add", "matrix_neg", "matrix_mul", "scale"),
        *("matrix_div", "transpose", "inverse", "matrix_sqrt", "matrix_power"),
    }
)
_NUMBER_OPS = frozenset(
    {
        *("trace", "as_number", "det", "component", "inner", "norm", "weighted_norm", "p_norm", "max_norm"),
        *("operator_norm", "eigenvalue", "max_eigenvalue", "min_eigenvalue"),
    }
)


def has_matrix_values(*terms: Term) -> bool:
    """Return whether `terms` can be evaluated. A gradient, a set, a supremum or an arbitrary norm cannot."""
    return is_numeric(
        *terms, extra_ops={"matrix_variable", "matrix_sum", *_UNKNOWNS, *_FORMULAS, *_MATRIX_OPS, *_NUMBER_OPS}
    )


class NumericMatrixEvaluator(NumericEvaluator, MatrixArithmetic):
    """An evaluator that adds a random value to `point` for each unknown that it lacks."""

    def __init__(
        self,
        point: dict[Term, Term],
        digits: int,
        budget: int,
        deadline: float,
        structures: Mapping[Term, str],
        seed: int,
    ) -> None:
        super().__init__(point, digits, budget, deadline, iter(()))
        self.structures, self.sampler = structures, ValueSampler(self, seed)

    @override
    def satisfy_hypothesis(self, hypothesis: Term) -> bool:
        try:
            self._assign_defined_unknowns(hypothesis, {})
        except UndefinedValueError:
            return False
        return self.is_true(hypothesis)

    def _assign_defined_unknowns(self, formula: Term, bindings: Bindings) -> None:
        """Make each equation such as `w[t + 1] == w[t] - g[t]` true, if its left side has no value yet."""
        if formula.op == "and":
            for part in formula.args:
                self._assign_defined_unknowns(part, bindings)
        elif formula.op == "every":
            for scope in self.iter_index_bindings(formula, bindings):
                self._assign_defined_unknowns(formula.args[1], scope)
        elif formula.op in ("eq", "matrix_eq") and formula.args[0].op in _UNKNOWNS - {"dimension"}:
            unknown, value = formula.args[0], self.evaluate_term(formula.args[1], bindings)
            if unknown.sort != INTEGER and all(map(is_exact, list_entries(value) if is_matrix(unknown) else [value])):
                self.point.setdefault(self._get_key(unknown, bindings), _to_term(value))

    def _get_key(self, unknown: Term, bindings: Bindings) -> Term:
        if not unknown.args:
            return unknown
        indices = [self.evaluate_term(index, bindings) for index in unknown.args[1:]]
        if not all(map(is_exact, indices)):  # a function of a vector is not sampled
            raise InconclusiveEvaluationError
        return make_term(unknown.op, unknown.args[0], *map(_to_term, indices), data=unknown.data)

    def get_size(self, dimension: Dimension) -> int:
        size: int = self.evaluate_term(make_size(dimension), {})
        if not 1 <= size <= MAX_SIZE:
            raise InconclusiveEvaluationError
        return size

    @override
    def look_up_value(self, unknown: Term, bindings: Bindings) -> Value:
        key = self._get_key(unknown, bindings)
        if key not in self.point and is_matrix(key):
            row_count, column_count = map(self.get_size, get_shape(key)[:2])
            matrix = self.sampler.draw_matrix(row_count, column_count, self.structures.get(get_name(key)))
            self.point[key] = _to_term(matrix)
        elif key not in self.point:
            self.point[key] = _to_term(self.sampler.draw_number(key))
        return self.evaluate_term(self.point[key], {})

    @override
    def evaluate_formula(self, formula: Term, bindings: Bindings) -> bool:
        if formula.op not in _FORMULAS:
            return super().evaluate_formula(formula, bindings)
        matrix, *others = (self.evaluate_term(arg, bindings) for arg in formula.args)
        match formula.op:
            case "matrix_eq":
                return self.are_equal(matrix, others[0])
            case "symmetric":
                return self.is_symmetric(matrix)
            case "orthogonal":
                return self.are_equal(self.multiply_matrices(transpose(matrix), matrix), make_identity(len(matrix)))
            case "loewner_le" | "loewner_lt":
                matrix = self.subtract_matrices(others[0], matrix)
            case "loewner_ge" | "loewner_gt":
                matrix = self.subtract_matrices(matrix, others[0])
        return self.is_semidefinite(matrix, is_strict=formula.op in ("pd", "loewner_lt", "loewner_gt"))

    @override
    def compute_value(self, term: Term, bindings: Bindings) -> Value:
        if term.op in _UNKNOWNS:
            return self.look_up_value(term, bindings)
        if term.op == "matrix_sum":
            summands = [self.evaluate_term(term.args[1], scope) for scope in self.iter_index_bindings(term, bindings)]
            return self.add_matrices(self._make_zero(term), *summands)
        if term.op not in _MATRIX_OPS and term.op not in _NUMBER_OPS:
            return super().compute_value(term, bindings)
        args = [self.evaluate_term(arg, bindings) for arg in term.args]
        return self._compute_matrix(term, args) if term.op in _MATRIX_OPS else self._compute_number(term.op, *args)

    def _make_zero(self, term: Term) -> Rows:
        row_count, column_count = map(self.get_size, get_shape(term)[:2])
        return [[0] * column_count for _ in range(row_count)]

    def _select_item(self, items: list[Value], index: Value) -> Value:
        position = self.require_integer(index)
        if not 1 <= position <= len(items):
            raise UndefinedValueError
        return items[position - 1]

    def _compute_matrix(self, term: Term, args: list[Value]) -> Rows:
        match term.op:
            case "zero_matrix":
                return self._make_zero(term)
            case "identity":
                return make_identity(self.get_size(term.data.rows))
            case "basis":
                return transpose([self._select_item(make_identity(self.get_size(term.data)), args[0])])
            case "explicit_matrix":
                return [list(row) for row in batched(args, term.data.columns, strict=True)]
            case "matrix_add":
                return self.add_matrices(*args)
            case "matrix_mul":
                return self.multiply_matrices(*args)
            case "scale":
                return self.scale_matrix(*args)
            case "matrix_neg":
                return self.scale_matrix(-1, args[0])
            case "matrix_div":
                return self.scale_matrix(self.power(args[1], -1), args[0])
            case "transpose":
                return transpose(args[0])
            case "inverse" | "matrix_sqrt":
                return self._raise_matrix(args[0], -1 if term.op == "inverse" else Fraction(1, 2))
        is_constant = not term.args[1].free and "dimension" not in term.args[1].ops
        if not is_constant and self.require_integer(args[1]) < 0:
            raise UndefinedValueError
        return self._raise_matrix(*args)

    def _raise_matrix(self, matrix: Rows, exponent: Value) -> Rows:
        if is_exact(exponent) and exponent.denominator == 2:
            matrix, exponent = self.map_spectrum(self._take_root, matrix), exponent.numerator
        count = self.require_integer(exponent)
        if abs(count) > MAX_EXPONENT:
            raise InconclusiveEvaluationError
        base = self.invert_matrix(matrix)[1] if count < 0 else matrix
        if base is None:
            raise UndefinedValueError
        return self.multiply_matrices(*[base] * abs(count)) if count else make_identity(len(matrix))

    def _take_root(self, value: Value) -> Value:
        return self.power(value, Fraction(1, 2))

    def _compute_number(self, op: str, matrix: Rows, *args: Value) -> Value:
        entries = list_entries(matrix)
        match op:
            case "trace" | "as_number":
                return self.add_values([row[index] for index, row in enumerate(matrix)])
            case "det":
                return self.invert_matrix(matrix)[0]
            case "component":
                return self._select_item(self._select_item(matrix, args[0]), args[1])
            case "inner":
                return self.dot(entries, list_entries(args[0]))
            case "norm":
                return self._take_root(self.dot(entries, entries))
            case "weighted_norm":
                return self._take_root(self.dot(entries, list_entries(self.multiply_matrices(args[0], matrix))))
            case "max_norm":
                return max(self.coerce_values(list(map(abs, entries))))
            case "p_norm" if args[0] < 1:
                raise UndefinedValueError
            case "p_norm":
                total = self.add_values([self.power(abs(entry), args[0]) for entry in entries])
                return self.power(total, self.normalize_value(self.power(args[0], -1)))
            case "operator_norm":
                gram_matrix = self.multiply_matrices(transpose(matrix), matrix)
                return self._take_root(self.decompose_symmetric(gram_matrix)[0][0])
        index = {"max_eigenvalue": 1, "min_eigenvalue": len(matrix)}.get(op) or args[0]
        return self._select_item(self.decompose_symmetric(matrix)[0], index)


def _to_term(value: Value) -> Term:
    """Return the term for an exact number or matrix."""
    if not isinstance(value, list):
        return make_number(value.numerator, value.denominator)
    return make_term("explicit_matrix", *map(_to_term, list_entries(value)), data=MatrixSort(len(value), len(value[0])))
