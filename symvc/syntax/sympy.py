"""Convert SymPy objects to written terms, through an allowlist. Only the tree is inspected: SymPy decides nothing.

An object with a method `to_term(read)` converts itself, calling `read` on its parts.
"""

from decimal import Decimal
from fractions import Fraction
from math import isfinite
from numbers import Integral, Rational
from typing import Any

import sympy
from sympy.core.function import AppliedUndef
from sympy.core.parameters import global_parameters

from symvc.errors import SymvcError
from symvc.kernel.signature import NAMED_FUNCTIONS
from symvc.kernel.terms import (
    FORMULAS,
    FUNCTION,
    INFINITY,
    INTEGER,
    MINUS_INFINITY,
    ONE,
    PI,
    REAL,
    TRUE,
    Term,
    make_number,
    make_term,
    make_variable,
    substitute,
)
from symvc.syntax import calculus
from symvc.syntax.assumptions import collect_assumptions, get_symbol_key
from symvc.syntax.functions import FUNCTIONS, make_piecewise
from symvc.syntax.linear_algebra.contraction import contract_sum
from symvc.syntax.linear_algebra.dimensions import list_dimension_variables
from symvc.syntax.linear_algebra.overloading import make_operation, to_number
from symvc.syntax.linear_algebra.sympy import MATRIX_TYPES, convert_matrix_expression, require_subscripts_in_range
from symvc.syntax.probability.builder import DeclaredTerm
from symvc.syntax.text import MAX_DEPTH, MAX_SIZE
lazy from symvc.syntax.probability.sympy_stats import convert_random_symbol, convert_statistic

_OPERATORS = {
    getattr(sympy, name): name.lower()
    for name in (*NAMED_FUNCTIONS, "binomial", "Abs", "Max", "Min", "Lt", "Le", "Eq", "Ne", "Gt", "Ge")
    if hasattr(sympy, name) and name != "log"  # which may have a base
}
_INFINITIES = {sympy.oo: INFINITY, -sympy.oo: MINUS_INFINITY}
_CONNECTIVES = {sympy.And: "and", sympy.Or: "or", sympy.Not: "not", sympy.Implies: "implies"}


def convert_sympy_expression(source: object) -> Term:
    return to_number(SympyConverter().convert_expression(source))


class SympyConverter:
    """Converts any number of objects, across which each name denotes one symbol."""

    def __init__(self) -> None:
        self.symbols: dict[str, Any] = {}
        self.free: set[str] = set()  # the names that have a free occurrence
        self.declared: dict[Term, None] = {}  # the ranges and means of the random objects that were read
        self.random_symbols: dict[Term, DeclaredTerm] = {}  # those of sympy.stats
        self.depth = 0
        self.cache: dict[int, tuple[object, Term]] = {}  # by identity, as hashing a deep tree overflows the stack

    def convert_formula(self, source: object) -> Term:
        term = self.convert(source)
        if term.op not in FORMULAS:
            raise SymvcError("expected a relation such as 'a <= b', found an expression")
        return term

    def convert_expression(self, source: object) -> Term:
        term = self.convert(source)
        if term.op in FORMULAS:
            raise SymvcError("expected an expression, found a relation")
        if term is INFINITY:
            raise SymvcError("'oo' can only be the upper limit of a Sum, a limit of an Integral, or part of a Limit")
        return term

    def convert_sequence(self, base: object) -> Term:
        """Convert an `IndexedBase` that text refers to by name."""
        variable = self._convert_symbol(base, FUNCTION)
        self.free.add(get_symbol_key(variable))
        return variable

    def get_assumptions(self, *terms: Term) -> list[Term]:
        free = self.free.union(get_symbol_key(variable) for formula in self.declared for variable in formula.free)
        dimensions = list_dimension_variables(*terms, *self.declared)
        free.update(map(get_symbol_key, dimensions))
        symbols = {name: self.symbols[name] for name in free & self.symbols.keys()}
        return [*collect_assumptions(symbols, (*terms, *self.declared, *dimensions)), *self.declared]

    def convert(self, source: object) -> Term:
        if id(source) not in self.cache:
            if self.depth >= MAX_DEPTH:
                raise SymvcError(f"the expression is nested more than {MAX_DEPTH} deep")
            self.depth += 1
            try:
                term = self._convert_uncached(source)
            finally:
                self.depth -= 1
            if term.size > MAX_SIZE:
                raise SymvcError(f"the expression has more than {MAX_SIZE:,} parts")
            self.cache[id(source)] = source, term
        term = self.cache[id(source)][1]
        if not self.depth:
            self.free.update(map(get_symbol_key, term.free))
        return term

    def _convert_uncached(self, source: Any) -> Term:
        if hasattr(type(source), "to_term"):
            self.declared.update(dict.fromkeys(getattr(source, "declarations", ())))
            converted: Term = source.to_term(self.convert)
            return converted
        if isinstance(source, Term):
            return source
        if str(type(source).__module__).startswith("sympy.stats"):  # it is None for an undefined function
            return self._convert_statistic(source)
        if isinstance(source, MATRIX_TYPES):
            return convert_matrix_expression(source, self.convert_expression)
        if not isinstance(source, sympy.Basic) or source.is_Atom:
            return self._convert_atom(source)
        kind, args = type(source), source.args
        is_infinite_limit = kind is sympy.Eq and isinstance(args[0], sympy.Limit) and args[1] in _INFINITIES
        if is_infinite_limit or kind in (sympy.Derivative, sympy.Integral, sympy.Limit, sympy.Subs):
            try:
                return self._convert_calculus(source)
            except ValueError as error:
                raise SymvcError(str(error)) from None
        if kind in _OPERATORS:
            return make_operation(_OPERATORS[kind], *map(self.convert_expression, args))
        if kind in _CONNECTIVES:
            return make_term(_CONNECTIVES[kind], *map(self.convert_formula, args))
        match source:
            case sympy.Add():
                return make_operation("add", *map(self.convert_expression, _flatten_left(args, sympy.Add)))
            case sympy.Mul():
                return self._convert_product(args)
            case sympy.Pow():
                return self._convert_power(*args)
            case sympy.log():
                return make_operation("log" if len(args) == 1 else "logbase", *map(self.convert_expression, args))
            case sympy.Sum() | sympy.Product():
                return self._convert_big_operator(source)
            case sympy.LambertW() if args[1:] in ((), (0,), (-1,)):
                return make_term("lambertw", self.convert_expression(args[0]), data=-1 if args[1:] == (-1,) else 0)
            case sympy.harmonic() | sympy.sign() | sympy.Mod() if len(args) <= FUNCTIONS[kind.__name__].max_args:
                return FUNCTIONS[kind.__name__].build(*map(self.convert_expression, args))
            case sympy.Equivalent() if len(args) == 2:
                return make_term("iff", *map(self.convert_formula, args))
            case sympy.Contains() if args[1] is sympy.Integers:
                return make_term("integer", self.convert_expression(args[0]))
            case sympy.Piecewise():
                return self._convert_piecewise(args)
            case sympy.UnevaluatedExpr():
                return self.convert(args[0])
            case AppliedUndef():
                return make_operation(
                    "apply", self._convert_symbol(kind, FUNCTION), *map(self.convert_expression, args)
                )
        raise SymvcError(f"unknown function '{kind.__name__}'; the reference lists the functions that symvc reads")

    def _convert_statistic(self, source: Any) -> Term:
        if type(source).__name__ != "RandomSymbol":
            return convert_statistic(source, self.convert)
        variable = convert_random_symbol(source, self.convert_expression)
        if self.random_symbols.setdefault(variable.term, variable).declarations != variable.declarations:
            raise SymvcError(f"two different random variables are both named '{source}'")
        self.declared.update(dict.fromkeys(variable.declarations))
        return variable.term

    def _convert_atom(self, source: Any) -> Term:
        match source:
            case bool() | sympy.logic.boolalg.BooleanAtom():
                raise SymvcError(
                    f"a bare {source} is not a claim: SymPy or Python has already evaluated the relation; "
                    "give it as text, or write Eq(a, b) for a == b and build it under sympy.evaluate(False)"
                )
            case sympy.Indexed():
                return make_term(
                    "apply", self._convert_symbol(source.base, FUNCTION), *map(self.convert_expression, source.indices)
                )
            case sympy.Symbol() | sympy.Idx():
                return self._convert_symbol(source, INTEGER if source.is_integer else REAL)
            case Integral() | Rational():
                return _make_rational(int(source.numerator), int(source.denominator))
            case float() | sympy.Float() if isfinite(source):
                raise SymvcError(f"{float(source)!r} is a float, which is not exact; write {_format_exact(source)}")
            case Decimal() if source.is_finite():
                digits = make_term("decimal", data=str(source.copy_abs()))
                return make_term("neg", digits) if source < 0 else digits
        for constant, term in ((sympy.E, make_term("e")), (sympy.pi, PI), (sympy.oo, INFINITY)):
            if source is constant:
                return term
        if isinstance(source, sympy.Expr | float | complex) and not isinstance(source, sympy.IndexedBase):
            raise SymvcError(f"'{source}' is not a real number that symvc knows; its constants are E and pi")
        raise SymvcError(f"expected a SymPy expression or text, found {type(source).__name__}")

    def _convert_symbol(self, symbol: Any, sort: str) -> Term:
        variable = make_variable(symbol.name, sort)
        if self.symbols.setdefault(get_symbol_key(variable), symbol) != symbol:
            raise SymvcError(f"two different symbols are both named '{symbol.name}'; create it in one place")
        return variable

    def _convert_power(self, base: Any, exponent: Any) -> Term:
        if exponent is sympy.S.Half:
            return make_operation("sqrt", self.convert_expression(base))
        if exponent is sympy.S.NegativeOne:
            return make_operation("div", ONE, self.convert_expression(base))
        return make_operation("pow", self.convert_expression(base), self.convert_expression(exponent))

    def _convert_product(self, args: tuple[Any, ...]) -> Term:
        """Convert a product. SymPy represents -x as (-1)*x and x/y as x*y**-1."""
        factors, sign_count = _flatten_left(args, sympy.Mul), 0
        while factors[0].is_Rational and factors[0].p < 0 and len(factors) > 1:
            magnitude = () if factors[0] is sympy.S.NegativeOne else (sympy.Rational(-factors[0].p, factors[0].q),)
            factors, sign_count = _flatten_left((*magnitude, *factors[1:]), sympy.Mul), sign_count + 1
        if global_parameters.evaluate:
            product = self._convert_to_fraction(factors)
        else:
            numerators = [self.convert_expression(factors[0])]
            for factor in factors[1:]:
                if factor.is_Pow and factor.exp is sympy.S.NegativeOne:
                    numerators = [
                        make_operation("div", _make_product(numerators), self.convert_expression(factor.base))
                    ]
                else:
                    numerators.append(self.convert_expression(factor))
            product = _make_product(numerators)
        return make_operation("neg", product) if sign_count % 2 else product

    def _convert_to_fraction(self, factors: list[Any]) -> Term:
        """Convert `factors` to one fraction, as SymPy prints them. Outside a derivation SymPy has already reordered
        them.
        """
        numerators, denominators = [], []
        for factor in factors:
            if factor.is_Rational and factor.q > 1:
                numerators += [_make_rational(factor.p, 1)] * (factor.p != 1)
                denominators.append(make_number(factor.q))
            elif factor.is_Pow and factor.exp is sympy.S.NegativeOne:
                denominators.append(self.convert_expression(factor.base))
            else:
                numerators.append(self.convert_expression(factor))
        return (
            make_operation("div", _make_product(numerators), _make_product(denominators))
            if denominators
            else _make_product(numerators)
        )

    def _convert_piecewise(self, pairs: tuple[Any, ...]) -> Term:
        branches = [
            (self.convert_expression(value), TRUE if condition is sympy.true else self.convert_formula(condition))
            for value, condition in pairs
        ]
        try:
            return make_piecewise(branches)
        except ValueError as error:
            raise SymvcError(str(error)) from None

    def _convert_extended_real(self, source: Any) -> Term:
        return _INFINITIES[source] if source in _INFINITIES else self.convert_expression(source)

    def _convert_calculus(self, source: Any) -> Term:
        match source:
            case sympy.Eq():
                return calculus.make_infinite_relation("eq", self.convert(source.lhs), _INFINITIES[source.rhs])
            case sympy.Limit():
                body, variable, point = map(self._convert_extended_real, source.args[:3])
                return calculus.make_limit(body, variable, point, str(source.args[3]))
            case sympy.Subs():
                variables, values = (map(self.convert_expression, part) for part in (source.variables, source.point))
                return substitute(self.convert_expression(source.expr), dict(zip(variables, values, strict=True)))
            case sympy.Derivative():
                term = self.convert_expression(source.expr)
                for symbol, order in source.variable_count:
                    if not sympy.sympify(order).is_Integer:
                        raise ValueError(f"the order of a Derivative must be a whole number, not {order}")
                    term = calculus.make_derivative(term, self.convert_expression(symbol), int(order))
                return term
        term = self._convert_body(source)
        for symbol, *limits in source.limits:
            if len(limits) != 2 or not isinstance(symbol, sympy.Symbol):
                raise ValueError("an Integral needs a variable and two limits, as in (x, 0, 1)")
            term = calculus.make_integral(term, self.convert(symbol).name, *map(self._convert_extended_real, limits))
        return term

    def _convert_body(self, source: Any) -> Term:
        body = source.function
        while body.is_Mul and len(body.args) == 2 and body.args[0] is sympy.S.One:
            body = body.args[1]  # unevaluated, a Sum or an Integral multiplies its body by 1
        return self.convert_expression(body)

    def _convert_big_operator(self, source: Any) -> Term:
        op = "sum" if isinstance(source, sympy.Sum) else "product"
        if op == "sum" and (product := contract_sum(source, self.convert_expression)) is not None:
            return product
        term = self._convert_body(source)
        for symbol, *limits in source.limits:
            if len(limits) != 2 or not isinstance(symbol, sympy.Symbol | sympy.Idx):
                raise SymvcError(f"a {op} needs an index and two limits, as in (i, 1, n)")
            lo = self.convert_expression(limits[0])
            hi = INFINITY if op == "sum" and limits[1] is sympy.oo else self.convert_expression(limits[1])
            index = make_variable(symbol.name, INTEGER)
            term = make_operation(op, index, substitute(term, {self.convert(symbol): index}), lo, hi)
            require_subscripts_in_range(term)
        return term


def _flatten_left(args: tuple[Any, ...], kind: Any) -> list[Any]:
    """Flatten left nesting, since Python parses a + b + c as (a + b) + c. Other nesting is the author's and is
    preserved.
    """
    reversed_args: list[Any] = []
    while type(args[0]) is kind and len(reversed_args) <= MAX_SIZE:
        reversed_args += args[:0:-1]
        args = args[0].args
    return [*args, *reversed(reversed_args)]


def _make_product(factors: list[Term]) -> Term:
    return make_operation("mul", *factors) if len(factors) > 1 else factors[0] if factors else ONE


def _make_rational(p: int, q: int) -> Term:
    magnitude = make_number(abs(p)) if q == 1 else make_term("div", make_number(abs(p)), make_number(q))
    return make_term("neg", magnitude) if p < 0 else magnitude


def _format_exact(number: Any) -> str:
    simple = Fraction(float(number)).limit_denominator(1000)
    value = simple if float(simple) == float(number) else Fraction(repr(float(number)))
    return str(value) if value.denominator == 1 else f"Rational({value.numerator}, {value.denominator})"
