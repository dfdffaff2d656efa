"""Rules for sums, products and series. Each instantiates a library entry, whose antecedent the caller must prove."""

from symvc.kernel.schemas import Lambda
from symvc.kernel.sums import unpack_sum
from symvc.kernel.terms import INFINITY, ONE, ZERO, Term, make_number, make_term, rename_bound_variable
from symvc.kernel.theorem import Theorem, require
from symvc.library.schemas import instantiate_entry

AGGREGATE_OPS = frozenset({"sum", "product"})
SIGN_ENTRIES = {"lt": "positive", "le": "nonnegative", "eq": "zero"}


def instantiate_for_sum(name: str, summation: Term, /, **values: Term | Lambda) -> Theorem:
    """Instantiate the entry `name` so that its sum or product of f[k] from m to n, or to oo, is `summation`."""
    index, body, lo, hi = summation.args
    limits = {"m": lo} if hi is INFINITY else {"m": lo, "n": hi}
    return instantiate_entry(name, k=index, f=Lambda((index,), body), **limits, **values)


def _get_entry_prefix(summation: Term) -> str:
    hi = unpack_sum(summation, ops=AGGREGATE_OPS)[3]
    return "series" if hi is INFINITY else summation.op


def _require_series(summation: Term) -> None:
    require(_get_entry_prefix(summation) == "series", t"expected an infinite series, got {summation}")


def derive_split(summation: Term, split_index: Term) -> Theorem:
    """Derive the split of `summation` into the terms up to `split_index`, and those after it."""
    unpack_sum(summation, split_index, ops=AGGREGATE_OPS)
    return instantiate_for_sum(f"{_get_entry_prefix(summation)}_split", summation, p=split_index)


def derive_reindexing(summation: Term, new_index: Term, offset: Term = ZERO, reverse: bool = False) -> Theorem:
    """Derive the change of index to `new_index + offset`, or to `offset - new_index` if `reverse`."""
    prefix = _get_entry_prefix(rename_bound_variable(summation))
    require(new_index not in summation.free, t"new index {new_index} occurs free in {summation}")
    require(not (reverse and prefix == "series"), t"cannot reverse the infinite series {summation}")
    return instantiate_for_sum(f"{prefix}_reverse" if reverse else f"{prefix}_shift", summation, j=new_index, c=offset)


def derive_congruence(summation: Term, other: Term) -> Theorem:
    """Derive that two sums or products with equal limits and equal terms are equal."""
    prefix = _get_entry_prefix(summation)
    index, body, lo, hi = other.args
    require(
        _get_entry_prefix(other) == prefix and index is summation.args[0],
        t"{summation} and {other} must have the same operator and index, and be both finite or both infinite",
    )
    limits = {"p": lo} if hi is INFINITY else {"p": lo, "q": hi}
    return instantiate_for_sum(f"{prefix}_congruence", summation, g=Lambda((index,), body), **limits)


def derive_product_monotonicity(product: Term, larger_body: Term) -> Theorem:
    index = unpack_sum(product, ops=("product",))[0]
    return instantiate_for_sum("product_monotone", product, g=Lambda((index,), larger_body))


def derive_sum_sign(summation: Term, relation: str) -> Theorem:
    """Derive `0 relation summation` from `0 relation body` at every index, for "lt", "le" or "eq"."""
    require(
        relation in ("lt", "le") or (relation == "eq" and summation.op == "sum"),
        t"cannot derive relation {relation!r} between 0 and {summation} from its terms",
    )
    return instantiate_for_sum(f"{_get_entry_prefix(summation)}_{SIGN_ENTRIES[relation]}", summation)


def derive_sum_exchange(summation: Term, offset: Term = ZERO) -> Theorem:
    """Derive the exchange of two nested finite sums. One inner limit may be the outer index plus `offset`."""
    outer_index, inner_sum, lo, hi = unpack_sum(summation)
    inner_index, body, inner_lo, inner_hi = unpack_sum(inner_sum)
    if inner_hi is outer_index + offset:
        name, limits = "sum_exchange_lower_triangle", {"c": offset, "p": inner_lo}
    elif inner_lo is outer_index + offset:
        name, limits = "sum_exchange_upper_triangle", {"c": offset, "q": inner_hi}
    else:
        name, limits = "sum_exchange", {"p": inner_lo, "q": inner_hi}
    summand = Lambda((outer_index, inner_index), body)
    return instantiate_entry(name, j=outer_index, k=inner_index, f=summand, m=lo, n=hi, **limits)


def derive_telescoping_sum(index: Term, antidifference: Term, lo: Term, hi: Term) -> Theorem:
    """Derive the value of the finite sum of F(k) - F(k + 1), where F is `antidifference`."""
    return instantiate_entry("sum_telescope", k=index, f=Lambda((index,), antidifference), m=lo, n=hi)


def derive_telescoping_series(index: Term, antidifference: Term, lo: Term, power: int = 1) -> Theorem:
    """Derive the value of the series of F(k) - F(k + 1). F tends to 0 because the series of F**`power` converges."""
    series = make_term("sum", index, antidifference, lo, INFINITY)
    return instantiate_for_sum("series_telescope", series, p=make_number(power))


def derive_monotone_telescoping(index: Term, antidifference: Term, lo: Term) -> Theorem:
    """Derive that the series of F(k) - F(k + 1) converges to at most F(lo), if F is nonincreasing and nonnegative."""
    return instantiate_for_sum("series_monotone_telescope", make_term("sum", index, antidifference, lo, INFINITY))


def derive_comparison_test(series: Term, majorant: Term) -> Theorem:
    """Derive that `series` converges if a convergent series of `majorant` bounds its terms in absolute value."""
    _require_series(series)
    return instantiate_for_sum("comparison_test", series, g=Lambda((series.args[0],), majorant))


def derive_divergence(series: Term, scale: Term) -> Theorem:
    """Derive that `series` diverges, as its terms times `scale` are at least 1/k, or at least 1 in absolute value."""
    _require_series(series)
    return instantiate_for_sum("divergence_test", series, c=scale)


def derive_power_series(name: str, index: Term, x: Term, r: Term = ONE) -> Theorem:
    """Derive the power series `name`: that of exp(x), cosh(x), sinh(x), -log(1 - x), artanh(x) or (1 - x)^-r."""
    if name == "binomial":
        return instantiate_entry("binomial_series", k=index, x=x, r=r)
    return instantiate_entry(f"{name}_series", k=index, x=x)
