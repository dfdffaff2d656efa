"""Gosper's algorithm with unknown weights, which is also the inner step of Zeilberger's."""

from collections.abc import Sequence
from functools import reduce
from itertools import product

from symvc.automation.tactics.sums.hypergeometric import HypergeometricField, HypergeometricTerm
from symvc.automation.tactics.sums.rational_functions import (
    INDEX,
    MAX_DEGREE,
    ONE_POLYNOMIAL,
    ZERO_POLYNOMIAL,
    NotApplicableError,
    Polynomial,
    RationalFunction,
    check_size,
    factor_polynomial,
    get_coefficient,
    get_degree,
    shift_polynomial,
)


def find_telescoper(
    field: HypergeometricField, parts: Sequence[HypergeometricTerm]
) -> tuple[list[RationalFunction], HypergeometricTerm] | None:
    """Return weights free of the index, and G, such that the weighted sum of a prefix of `parts` is G(k + 1) - G(k).

    The prefix is as short as possible, and its last weight is 1.
    """
    rationals = [ratio for part in parts if (ratio := field.find_rational_quotient(part, parts[0])) is not None]
    if len(rationals) < len(parts):
        return None
    common = reduce(lambda a, b: a * (b / a.gcd(b)), (rational.denominator for rational in rationals))
    common_term = HypergeometricTerm(
        RationalFunction.from_polynomials(ONE_POLYNOMIAL, common), parts[0].special_factors
    )
    a, b, c = _to_gosper_form(field.get_term_ratio(common_term))
    sides = [c * rational.numerator * (common / rational.denominator) for rational in rationals]
    if (solution := _solve_gosper_equation(a, shift_polynomial(b, -1), sides)) is None:
        return None
    x, *weights = solution
    potential = RationalFunction.from_polynomials(shift_polynomial(b, -1) * x, c * common * weights[-1])
    normalized_weights = [RationalFunction.from_polynomials(weight, weights[-1]) for weight in weights]
    return normalized_weights, HypergeometricTerm(potential, parts[0].special_factors)


def _to_gosper_form(ratio: RationalFunction) -> tuple[Polynomial, Polynomial, Polynomial]:
    """Write `ratio` as a(k)/b(k) * c(k + 1)/c(k), where no b(k + h) with h >= 0 has a factor in common with a(k)."""
    a, b, c = ratio.numerator, ratio.denominator, ONE_POLYNOMIAL
    distances = (_find_shift(f, g) for (f, _), (g, _) in product(factor_polynomial(a)[1], factor_polynomial(b)[1]))
    for h in sorted({distance for distance in distances if distance is not None and distance > 0}):
        if h > MAX_DEGREE:
            raise NotApplicableError
        common = a.gcd(shift_polynomial(b, h))
        a, b = a / common, b / shift_polynomial(common, -h)
        for step in range(1, h + 1):
            c = check_size(c * shift_polynomial(common, -step))
    return a, b, c


def _find_shift(f: Polynomial, g: Polynomial) -> int | None:
    """Return the only integer h for which f(k) can be a multiple of g(k + h), or None."""
    if (n := get_degree(f)) != get_degree(g) or n < 1:
        return None
    numerator = get_coefficient(f, n - 1) * get_coefficient(g, n) - get_coefficient(g, n - 1) * get_coefficient(f, n)
    return _find_integer_quotient(numerator, n * get_coefficient(f, n) * get_coefficient(g, n))


def _find_integer_quotient(numerator: Polynomial, denominator: Polynomial) -> int | None:
    value = numerator.leading_coefficient() / denominator.leading_coefficient() if numerator != 0 else 0
    return int(value) if numerator == denominator * value and value == int(value) else None


def _solve_gosper_equation(a: Polynomial, b: Polynomial, sides: Sequence[Polynomial]) -> list[Polynomial] | None:
    """Return a polynomial x and weights w, the last nonzero, with a(k) x(k + 1) - b(k) x(k) = the sum of w * side."""
    n = max(get_degree(a), get_degree(b))
    max_degree = max(map(get_degree, sides)) - n
    if get_degree(a - b) < n:  # the leading terms cancel, and for one degree of x so do the next
        cancelling_degree = _find_integer_quotient(get_coefficient(b - a, n - 1), get_coefficient(a, n)) if n else None
        max_degree = max(max_degree + 1, cancelling_degree or 0)
    if max_degree > MAX_DEGREE:
        raise NotApplicableError
    # A row is a x(k + 1) - b x(k) - the sum of w * side, then x, then w. Rows are kept with distinct degrees.
    pivots: dict[int, list[Polynomial]] = {}
    for power in range(max_degree + 1):
        image = a * (INDEX + 1) ** power - b * INDEX**power
        _insert_row([image, INDEX**power, *[ZERO_POLYNOMIAL] * len(sides)], pivots)
    for side_index, side in enumerate(sides):
        weights = [ONE_POLYNOMIAL if column == side_index else ZERO_POLYNOMIAL for column in range(len(sides))]
        row = _insert_row([-side, ZERO_POLYNOMIAL, *weights], pivots)
        if row[0] == 0:
            return row[1 : side_index + 3]
    return None


def _insert_row(row: list[Polynomial], pivots: dict[int, list[Polynomial]]) -> list[Polynomial]:
    while (n := get_degree(row[0])) in pivots:
        row_leading, pivot_leading = get_coefficient(row[0], n), get_coefficient(pivots[n][0], n)
        common = row_leading.gcd(pivot_leading)
        row = [
            check_size(pivot_leading / common * x - row_leading / common * y)
            for x, y in zip(row, pivots[n], strict=True)
        ]
    if row[0] != 0:
        pivots[n] = row
    return row
