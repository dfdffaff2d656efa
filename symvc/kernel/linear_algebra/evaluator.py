"""Evaluate core terms in a `MatrixModel`, in the total reading. A result is exact, or UndecidedError is raised.

A quantifier over a continuum binds its variable to symbols, and leaves a residual formula that must be valid.
"""

import operator
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cmp_to_key, lru_cache, partial, reduce
from itertools import combinations, count
from typing import Any

from flint import fmpq

from symvc.kernel.budget import spend_effort
from symvc.kernel.calculus import differentiate_term
from symvc.kernel.evaluator import PRECISIONS, Evaluator, PrecisionError, UndecidedError
from symvc.kernel.linear_algebra import values
from symvc.kernel.linear_algebra.language import get_shape, is_matrix
from symvc.kernel.linear_algebra.models import (
    SYMBOL_PREFIX,
    Ball,
    Box,
    MatrixModel,
    MaximizerSearch,
    get_head,
    iter_coordinates,
    split_offset,
)
from symvc.kernel.linear_algebra.properties import (
    GLOBAL_PROPERTIES,
    PROPERTIES,
    make_gradient_criterion,
    unfold_property,
)
from symvc.kernel.linear_algebra.residuals import is_valid, join_formulas, select_local_branches
from symvc.kernel.linear_algebra.values import (
    NUMBER_HALF,
    NUMBER_ONE,
    NUMBER_ZERO,
    Matrix,
    Number,
    add_numbers,
    apply_function,
    list_entries,
    make_matrix,
    multiply_numbers,
    raise_number,
    scale_matrix,
    subtract_numbers,
    sum_matrices,
)
from symvc.kernel.probability.models import ModelEvaluator
from symvc.kernel.ranges import RangeAnalysis
from symvc.kernel.signature import OPERATORS, get_operator_domain
from symvc.kernel.sorts import TermSort
from symvc.kernel.terms import (
    FALSE,
    FUNCTION,
    INTEGER,
    REAL,
    TRUE,
    Sort,
    Term,
    coerce_term,
    get_free_variables,
    get_guard_bounds,
    is_number,
    make_implies,
    make_term,
    make_variable,
    negate_formula,
)
from symvc.kernel.theorem import RuleError

EXISTENCE_CONDITIONS = frozendict(
    bounded="sup", differentiable="derivative", has_gradient="gradient", has_hessian="hessian"
)
DUAL_EXPONENTS = frozendict({1: None, 2: 2, None: 1})

_differentiate = lru_cache(maxsize=512)(differentiate_term)


class MatrixEvaluator(ModelEvaluator):
    """Use it inside `balls.WorkingPrecision(PRECISIONS[0])`."""

    model: MatrixModel
    parent: MatrixEvaluator | None

    def __init__(self, model: MatrixModel, find_maximizer: MaximizerSearch) -> None:
        super().__init__(model, PRECISIONS[0])
        self.root, self.find_maximizer = self, find_maximizer
        self.bound_variables: frozenset[Term] = frozenset()
        self.constants, self.ranges = Evaluator({}, self.bits), RangeAnalysis()
        self.symbol_numbers = count()
        self.unknown_functions: dict[Hashable, Term] = {}

    # Variables

    def bind_index(self, index: Term, value: Any) -> MatrixEvaluator:
        return self.bind_variables({index: fmpq(value) if type(value) is int else value})

    def bind_variables(self, bindings: Mapping[Term, Any]) -> MatrixEvaluator:
        spend_effort(6)
        child = object.__new__(type(self))
        vars(child).update(vars(self))
        child.parent, child.bound_variables, child.cache = self, frozenset(bindings), dict(bindings)
        child.bindings = self.bindings | child.cache
        return child

    def get_owner(self, term: Term) -> MatrixEvaluator:
        """Return the outermost evaluator in which `term` has the same value."""
        owner = self
        while owner.parent is not None and owner.bound_variables.isdisjoint(term.free):
            owner = owner.parent
        return owner

    def make_symbol(self, sort: TermSort = REAL) -> Term:
        return make_variable(f"{SYMBOL_PREFIX}{next(self.symbol_numbers)}", sort)

    def make_value(self, like: Term, make_entry: Callable[[int], Number]) -> Any:
        """Return the number or the matrix with the sort of `like` whose entries are `make_entry(position)`."""
        if is_number(like):
            return make_entry(0)
        if not is_matrix(like):
            raise UndecidedError
        row_count, column_count = map(self.model.get_size, get_shape(like)[:2])
        return make_matrix(map(make_entry, range(row_count * column_count)), column_count)

    def bind_symbols(self, variable: Term) -> tuple[tuple[Term, ...], MatrixEvaluator]:
        value = self.make_value(variable, lambda _: self.make_symbol())
        return tuple(map(coerce_term, flatten_value(value))), self.bind_index(variable, value)

    def make_unknown(self, like: Term, key: Hashable, arguments: Sequence[Any], parameters: Sequence[Term]) -> Any:
        """Return an uninterpreted value that depends only on `key` and on the `arguments` for `parameters`."""
        numbers: list[Term] = []
        elements = []
        for parameter, argument in zip(parameters, arguments, strict=True):
            if isinstance(parameter.sort, Sort):
                elements.append(argument)
            else:
                numbers += map(coerce_term, flatten_value(argument))

        def make_entry(position: int) -> Term:
            function = self.unknown_functions.setdefault((key, position, *elements), self.make_symbol(FUNCTION))
            return make_term("apply", function, *numbers, coerce_term(0))

        return self.make_value(like, make_entry)

    # Terms

    def evaluate_term(self, term: Term) -> Any:
        if term.op == "num":
            return term.data
        owner = self.get_owner(term)
        if (value := owner.cache.get(term)) is None:
            spend_effort(4)
            value = owner.cache[term] = owner.compute_value(term)
        return value

    def compute_value(self, term: Term) -> Any:
        match term.op, term.args:
            case "var", _:
                return term if term.name.startswith(SYMBOL_PREFIX) else self.model.values[term]
            case "apply", (function, *args) if function.name.startswith(SYMBOL_PREFIX):
                return make_term("apply", function, *(coerce_term(self.evaluate_term(arg)) for arg in args))
            case "apply" | "matrix_apply", _:
                return self.evaluate_application(term)
            case "sign", _:
                return super().compute_value(term)
            case "indicator", (event,):
                formula = self.reduce_formula(event)
                return make_term("indicator", formula) if formula.args else fmpq(int(formula is TRUE))
            case "sum" | "product" | "matrix_sum", _:
                return self.evaluate_fold(term)
            case "expect" | "matrix_expect", (variable, body, law):
                outcomes = [(w, self.bind_index(variable, x).evaluate_term(body)) for x, w in self.evaluate_law(law)]
                return self.combine_linearly(term, outcomes)
            case "sup", _:
                return self.evaluate_supremum(term)
            case "piecewise", (condition, *branches):
                return self.evaluate_term(branches[0 if self.evaluate_formula(condition) else 1])
            case "derivative" | "gradient" | "hessian", _:
                return self.evaluate_derivative(term)
        if OPERATORS[term.op].is_binder:
            raise UndecidedError
        arguments = [self.evaluate_term(arg) for arg in term.args]
        return (self.apply_scalar_operator if OPERATORS[term.op].ball else self.apply_matrix_operator)(term, arguments)

    def apply_scalar_operator(self, term: Term, arguments: list[Any]) -> Number:
        if term.op in ("add", "mul"):
            return add_numbers(arguments) if term.op == "add" else multiply_numbers(*arguments)
        if term.op == "pow":
            return raise_number(*arguments)
        value = apply_function(term.op, *arguments, data=term.data)
        if isinstance(value, Term) and not value.free and type(exact := self.constants.evaluate_term(value)) is fmpq:
            return exact
        return value

    def apply_matrix_operator(self, term: Term, arguments: list[Any]) -> Any:
        if term.op != "inverse" and (domain := get_operator_domain(term)) is not TRUE:
            self.require_formula(domain)
        operation: tuple[Any, ...] = (term.op, *arguments)
        match operation:
            case "matrix_mul", *factors:
                return reduce(values.compute_product, factors)
            case "matrix_add", *summands:
                return sum_matrices(*summands)
            case "scale", factor, matrix:
                return scale_matrix(factor, matrix)
            case "transpose", matrix:
                return values.transpose_matrix(matrix)
            case "trace", matrix:
                return add_numbers(row[i] for i, row in enumerate(matrix))
            case "det", matrix:
                return values.compute_determinant(matrix)
            case "inverse", matrix:
                return values.compute_inverse(matrix)
            case ("dimension",):
                return fmpq(self.model.get_size(term.data))
            case ("zero_matrix",):
                return self.make_value(term, lambda _: NUMBER_ZERO)
            case ("identity",):
                return values.make_identity_matrix(self.model.get_size(term.data.rows))
            case "basis", fmpq() as index:
                return self.make_value(term, lambda position: fmpq(int(index == position + 1)))
            case "matrix_power", matrix, fmpq() as exponent:
                copies = (matrix for _ in range(int(exponent.p)))
                return reduce(values.compute_product, copies, values.make_identity_matrix(len(matrix)))
            case "matrix_sqrt", matrix:
                return self.compute_square_root(matrix)
            case "max_eigenvalue" | "min_eigenvalue", matrix:
                return self.sort_eigenvalues(matrix)[0 if term.op == "max_eigenvalue" else -1]
            case "eigenvalue", matrix, fmpq() as index:
                return self.sort_eigenvalues(matrix)[int(index.p) - 1]
            case "operator_norm", matrix:
                wide, tall = sorted((matrix, values.transpose_matrix(matrix)), key=len)
                return raise_number(self.sort_eigenvalues(values.compute_product(wide, tall))[0], NUMBER_HALF)
            case "p_norm" | "max_norm", matrix, *exponents:
                return values.compute_norm(list_entries(matrix), exponents[0] if exponents else None)
            case "named_norm" | "dual_norm", matrix:
                exponent, factor = self.model.norms[term.data]
                if term.op == "dual_norm":
                    exponent, factor = DUAL_EXPONENTS[exponent], 1 / factor
                return multiply_numbers(factor, values.compute_norm(list_entries(matrix), exponent and fmpq(exponent)))
            case ("whole_space",):
                row_count, column_count = map(self.model.get_size, term.data[:2])
                return Box(((None, None),) * (row_count * column_count))
            case "ball", center, radius:
                return Ball(center, radius)
            case "projection", convex_set, point:
                return project_point(convex_set, point)
        raise UndecidedError

    def combine_linearly(self, like: Term, summands: Sequence[tuple[Number, Any]]) -> Any:
        rows = [(weight, flatten_value(value)) for weight, value in summands]
        return self.make_value(like, lambda i: add_numbers(multiply_numbers(weight, row[i]) for weight, row in rows))

    def evaluate_fold(self, term: Term) -> Any:
        index, body, *limits = term.args
        lo, hi = map(self.evaluate_term, limits)
        tail: list[tuple[Number, Any]] = []
        if isinstance(hi, Term) and term.op != "product" and (tail := self.find_constant_tail(term, lo, hi)):
            hi = fmpq(self.model.horizon)
        if type(lo) is not fmpq or type(hi) is not fmpq:
            variables = [variable for variable in get_free_variables(term) if variable in self.bindings]
            return self.make_unknown(term, (term, *variables), [self.bindings[x] for x in variables], variables)
        if lo.q != 1 or hi.q != 1:
            raise UndecidedError
        operands = [self.bind_index(index, i).evaluate_term(body) for i in self.get_index_range(lo, hi)]
        if term.op == "product":
            return multiply_numbers(*operands)
        return self.combine_linearly(term, [(NUMBER_ONE, operand) for operand in operands] + tail)

    def find_constant_tail(self, term: Term, lo: Number, hi: Term) -> list[tuple[Number, Any]]:
        """Return the count and the value of the summands of `term` beyond the horizon, if they are all equal."""
        horizon = self.model.horizon
        if type(lo) is fmpq and lo <= horizon + 1 and hi.sort == INTEGER and self.ranges.derive_relation(horizon <= hi):
            symbol = self.make_symbol(INTEGER)
            with suppress(UndecidedError):
                value = self.bind_index(term.args[0], make_term("abs", symbol) + horizon + 1).evaluate_term(
                    term.args[1]
                )
                if all(symbol not in coerce_term(entry).free for entry in flatten_value(value)):
                    return [(hi - horizon, value)]
        return []

    def evaluate_application(self, term: Term) -> Any:
        head, parameters = get_head(term), term.args[1:]
        positions = self.model.index_positions.get(head, ())
        arguments = [
            self.evaluate_padded_element(arg) if isinstance(arg.sort, Sort) else self.evaluate_term(arg)
            for arg in parameters
        ]
        regions = [self.locate_index(arguments[position]) for position in positions]
        if None in regions:
            return self.make_unknown(term, head, arguments, parameters)
        if head in self.model.recurrences and regions[:1] in ([], [1]):
            application, body, _ = self.model.recurrences[head]
            bindings = {}
            for (variable, offset), argument in zip(map(split_offset, application.args[1:]), arguments, strict=True):
                bindings[variable] = add_numbers((argument, fmpq(-offset))) if offset else argument
            return self.root.bind_variables(bindings).evaluate_term(body)
        key: list[Hashable] = []
        coordinates: list[Number] = []
        for position, (parameter, argument) in enumerate(zip(parameters, arguments, strict=True)):
            is_element = isinstance(parameter.sort, Sort)
            key.append(argument if is_element or (position in positions and not any(regions)) else None)
            coordinates += () if is_element or position in positions else flatten_value(argument)
        row = self.lookup_row(head, tuple(key))
        if not coordinates:
            return row
        inner = self.root.bind_variables(dict(zip(iter_coordinates(), coordinates, strict=False)))
        entries = flatten_value(row)
        return self.make_value(term, lambda position: inner.evaluate_term(coerce_term(entries[position])))

    def lookup_row(self, head: Term, key: tuple[Hashable, ...]) -> Any:
        row = self.model.tables.get((head, key))
        return self.make_value(head, lambda _: NUMBER_ZERO) if row is None else row

    def locate_index(self, index: Number) -> int | None:
        """Return 0 for a rational within the horizon, 1 above it, -1 below it, and None if that is not known."""
        horizon = self.model.horizon
        lo, hi = self.ranges.get_range(index)[:2] if isinstance(index, Term) else (index, index)
        if lo is not None and lo > horizon:
            return 1
        if hi is not None and hi < -horizon:
            return -1
        return None if isinstance(index, Term) else 0

    def evaluate_supremum(self, term: Term) -> Number:
        """Return the supremum `term`. Raise UndecidedError unless it is shown to be attained."""
        variable, (condition, body) = term.args[0], term.args[1].args
        if variable.sort == INTEGER or isinstance(variable.sort, Sort):
            if not (candidates := [inner.evaluate_term(body) for inner in self.get_admissible_bindings(term)]):
                raise UndecidedError
            return self.sort_numbers(candidates)[0]
        symbols, inner = self.bind_symbols(variable)
        constraint, objective = inner.reduce_formula(condition), coerce_term(inner.evaluate_term(body))
        point = self.find_maximizer(symbols, constraint, objective)
        if not all(coerce_term(entry).free.isdisjoint(symbols) for entry in point):
            raise UndecidedError
        at_point = self.bind_index(variable, self.make_value(variable, point.__getitem__))
        at_point.require_formula(condition)
        maximum: Number = at_point.evaluate_term(body)
        if not self.is_valid(make_implies(constraint, objective <= maximum)):
            raise UndecidedError
        return maximum

    def expand_function(self, variable: Term, body: Term) -> tuple[tuple[Term, ...], Term]:
        """Return symbols for the entries of `variable`, and `body` as a residual in them."""
        key = make_term("convex", variable, body)  # has the free variables of the function
        owner = self.get_owner(key)
        if key not in owner.cache:
            symbols, inner = owner.bind_symbols(variable)
            owner.cache[key] = symbols, coerce_term(inner.evaluate_term(body))
        expansion: tuple[tuple[Term, ...], Term] = owner.cache[key]
        return expansion

    def evaluate_derivative(self, term: Term) -> Any:
        """Return the derivative, gradient or Hessian `term`. Raise UndecidedError unless it is shown to exist."""
        symbols, body = self.expand_function(*term.args[:2])
        point = flatten_value(self.evaluate_term(term.args[2]))
        spend_effort(4 * len(symbols) * body.size)
        try:
            body, condition = select_local_branches(body, symbols, tuple(map(coerce_term, point)), term.op != "hessian")
            derivatives = [_differentiate(body, symbol) for symbol in symbols]
            if term.op == "hessian":
                derivatives = [_differentiate(derivative, symbol) for derivative in derivatives for symbol in symbols]
        except RuleError:
            raise UndecidedError from None
        at_point = self.root.bind_variables(dict(zip(symbols, point, strict=True)))
        at_point.require_formula(condition)
        return self.make_value(term, lambda position: at_point.evaluate_term(derivatives[position]))

    def sort_numbers(self, numbers: Sequence[Number]) -> list[Number]:
        """Return `numbers` in decreasing order."""
        return sorted(numbers, key=cmp_to_key(lambda left, right: -1 if self.is_related("lt", right, left) else 1))

    def sort_eigenvalues(self, matrix: Matrix) -> list[Number]:
        eigenvalues = values.list_eigenvalues(matrix)
        return eigenvalues if len(matrix) <= 2 else self.sort_numbers(eigenvalues)

    def compute_square_root(self, matrix: Matrix) -> Matrix:
        """Return the root of the positive semidefinite `matrix`, by interpolation at its distinct eigenvalues."""
        nodes: list[Number] = []
        for eigenvalue in values.list_eigenvalues(matrix):
            if not any(self.is_related("eq", eigenvalue, node) for node in nodes):
                nodes.append(eigenvalue)
        identity, summands = values.make_identity_matrix(len(matrix)), []
        for node in nodes:
            summand = scale_matrix(raise_number(node, NUMBER_HALF), identity)
            for other in (other for other in nodes if other is not node):
                factor = raise_number(subtract_numbers(node, other), -NUMBER_ONE)
                shifted = sum_matrices(matrix, scale_matrix(-other, identity))
                summand = values.compute_product(summand, scale_matrix(factor, shifted))
            summands.append(summand)
        return sum_matrices(*summands)

    # Formulas

    def is_valid(self, residual: Term) -> bool:
        return is_valid(residual)

    def decide_residual(self, residual: Term) -> bool:
        if residual is not FALSE and self.is_valid(residual):
            return True
        if self.is_valid(negate_formula(residual)):
            return False
        raise UndecidedError

    def evaluate_formula(self, formula: Term, strict: bool = False) -> bool:
        return self.decide_residual(self.reduce_formula(formula))

    def require_formula(self, formula: Term) -> None:
        if not self.is_valid(self.reduce_formula(formula)):
            raise UndecidedError

    def is_related(self, op: str, left: Number, right: Number) -> bool:
        return self.decide_residual(self.reduce_relation(op, left, right))

    def reduce_relation(self, op: str, left: Number, right: Number) -> Term:
        if left is right:
            left = right = NUMBER_ZERO
        if isinstance(left, Term) or isinstance(right, Term):
            sides = coerce_term(left), coerce_term(right)
            relation = make_term(op, *sides)
            if relation.free:
                if self.ranges.derive_relation(relation):
                    return TRUE
                return FALSE if self.ranges.derive_relation(negate_formula(relation)) else relation
            try:
                return TRUE if self.constants.evaluate_formula(relation) else FALSE
            except PrecisionError:
                if not self.is_valid(make_term("eq", *sides)):
                    raise
            left = right = NUMBER_ZERO
        return TRUE if getattr(operator, op)(left, right) else FALSE

    def reduce_relations(self, relations: Iterator[tuple[str, Number, Number]]) -> Term:
        return join_formulas("and", (partial(self.reduce_relation, *relation) for relation in relations))

    def reduce_formula(self, formula: Term) -> Term:
        """Return TRUE, FALSE, or a residual that is equivalent to `formula`."""
        spend_effort(4)
        match formula.op, formula.args:
            case "lt" | "le" | "eq" | "ne", (left, right):
                return self.reduce_relation(formula.op, self.evaluate_term(left), self.evaluate_term(right))
            case "and" | "or", operands:
                return join_formulas(formula.op, (partial(self.reduce_formula, operand) for operand in operands))
            case "true" | "false", _:
                return formula
            case "not", (operand,):
                return negate_formula(self.reduce_formula(operand))
            case "implies", (condition, consequence):
                return self.reduce_formula(make_term("or", negate_formula(condition), consequence))
            case "iff", (left, right):
                return self.reduce_formula(make_term("and", make_implies(left, right), make_implies(right, left)))
            case "forall", _:
                return join_formulas("and", self.iter_cases(formula))
            case "integer", (argument,):
                number = coerce_term(self.evaluate_term(argument))
                is_integer = number.sort == INTEGER or self.is_integer(self.constants.evaluate_term(number))
                return TRUE if is_integer else FALSE
            case "integrable" | "matrix_integrable", (_, _, law):
                self.evaluate_law(law)  # finite, unless it raises
                return TRUE
            case op, args if op in EXISTENCE_CONDITIONS:
                self.evaluate_term(make_term(EXISTENCE_CONDITIONS[op], *args))
                return TRUE
            case "matrix_eq" | "psd" | "pd" | "contains", args:
                return self.reduce_relations(iter_relations(formula.op, *map(self.evaluate_term, args)))
            case op, _ if op in PROPERTIES:
                with suppress(UndecidedError):
                    if op in GLOBAL_PROPERTIES and self.evaluate_formula(make_gradient_criterion(formula)):
                        return TRUE
                return self.reduce_formula(unfold_property(formula))
        raise UndecidedError

    def iter_cases(self, formula: Term) -> Iterator[Callable[[], Term]]:
        """Yield reducers of formulas whose conjunction is equivalent to the universal `formula`."""
        variable, body = formula.args
        instances: Sequence[Any] = self.model.instances.get(variable, ())
        limits = [None if x is None else self.evaluate_term(x) for x in get_guard_bounds(variable, body)]
        if isinstance(variable.sort, Sort):
            instances = self.model.get_elements(variable.sort)
        elif variable.sort == INTEGER:
            end = fmpq(self.model.tail_start)
            lo, hi = (x if type(x) is fmpq else None for x in limits)
            instances = self.get_index_range(1 - end if lo is None else lo, end - 1 if hi is None else hi)
        for instance in instances:
            yield partial(self.bind_index(variable, instance).reduce_formula, body)
        if variable.sort == INTEGER:
            for limit, direction in ((lo, -1), (hi, 1)):
                if limit is None:
                    yield partial(self.reduce_tail, variable, body, direction)
        elif not isinstance(variable.sort, Sort):
            yield partial(self.reduce_continuum, variable, body)

    def reduce_tail(self, index: Term, body: Term, direction: int) -> Term:
        """Reduce `body` for every `index` that lies beyond the horizon in the given `direction`, 1 or -1."""
        symbol = self.make_symbol(INTEGER)
        value = direction * make_term("abs", symbol) + direction * (self.model.tail_start)
        return _quantify([symbol], self.bind_index(index, value).reduce_formula(body))

    def reduce_continuum(self, variable: Term, body: Term) -> Term:
        symbols, inner = self.bind_symbols(variable)
        return _quantify(symbols, inner.reduce_formula(body))


def _quantify(symbols: Sequence[Term], residual: Term) -> Term:
    for symbol in symbols:
        residual = make_term("forall", symbol, residual) if symbol in residual.free else residual
    return residual


def flatten_value(value: Any) -> list[Number]:
    return list_entries(value) if type(value) is tuple else [value]


def iter_relations(op: str, first: Any, second: Any = None) -> Iterator[tuple[str, Number, Number]]:
    """Yield scalar relations whose conjunction is the formula `op` of the values `first` and `second`."""
    if op == "matrix_eq":
        yield from (("eq", *pair) for pair in zip(list_entries(first), list_entries(second), strict=True))
    elif op in ("psd", "pd"):
        indices = range(len(first))
        yield from (("eq", first[i][j], first[j][i]) for i, j in combinations(indices, 2))
        for size in range(1, len(first) + 1):
            for subset in combinations(indices, size) if op == "psd" else [indices[:size]]:
                minor = values.compute_determinant(tuple(tuple(first[i][j] for j in subset) for i in subset))
                yield "le" if op == "psd" else "lt", NUMBER_ZERO, minor
    elif isinstance(first, Ball):
        offsets = map(subtract_numbers, list_entries(second), list_entries(first.center), strict=True)
        yield "le", add_numbers(multiply_numbers(x, x) for x in offsets), multiply_numbers(first.radius, first.radius)
    else:
        for (lo, hi), entry in zip(first.ranges, list_entries(second), strict=True):
            yield from (("le", left, right) for left, right in ((lo, entry), (entry, hi)) if None not in (left, right))


def project_point(convex_set: Ball | Box, point: Matrix) -> Matrix:
    if isinstance(convex_set, Ball):
        center, radius = convex_set
        offset = sum_matrices(point, scale_matrix(-NUMBER_ONE, center))
        divisor = apply_function("max", radius, values.compute_norm(list_entries(offset), fmpq(2)))
        factor = NUMBER_ZERO if radius == 0 else multiply_numbers(radius, raise_number(divisor, -NUMBER_ONE))
        return sum_matrices(center, scale_matrix(factor, offset))
    entries = []
    for (lo, hi), entry in zip(convex_set.ranges, list_entries(point), strict=True):
        entry = entry if lo is None else apply_function("max", lo, entry)
        entries.append(entry if hi is None else apply_function("min", hi, entry))
    return make_matrix(entries, len(point[0]))
