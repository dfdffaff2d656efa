import pytest

import symvc


@pytest.mark.parametrize(
    ("names", "values", "crossovers"),
    [
        (("devroye", "parrondo"), {"d": 50, "delta": 0.05}, [9]),
        (("hoeffding", "bernstein"), {"variance": 0.1, "delta": 0.05}, [10]),
        (("vc-polynomial", "parrondo"), {"d": 10, "eps": 0.1}, [70]),
        (("vc-sauer", "vc-exponential"), {"d": 20, "delta": 0.05}, []),
        (("vc-polynomial", "vc-rademacher"), {"d": 10, "delta": 0.05}, []),
        (("sqrt(d/m)", "3*sqrt(d/m)*log(m)/10 + 1/m"), {"d": 3}, [18]),
    ],
)
def test_each_m_is_decided_and_the_order_changes_at_the_crossovers(names, values, crossovers):
    comparison = symvc.compare(*names, timeout=120, **values)
    assert (comparison.status, comparison.crossovers) == ("proved", crossovers)
    values_per_bound = [{k: v for k, v in values.items() if k != "variance" or name == "bernstein"} for name in names]
    for interval in comparison.pairs[0].intervals:
        for m in (interval.lo, interval.hi or 10**5):
            first, second = (symvc.bound(names[i], m=m, **values_per_bound[i]).value for i in (0, 1))
            assert first.hi < second.lo if interval.outcome == "holds" else second.hi < first.lo


def test_equal_bounds_are_reported_as_tighter_or_equal():
    assert "is tighter or equal for m >= 1" in str(symvc.compare("vc-polynomial", "vc-sauer", d=1, delta=0.1))


def test_ratio_to_a_lower_bound():
    assert "ratio is 25.3*sqrt(log(m))" in str(symvc.compare("vc-rademacher", "lower-agnostic", d=10, delta=0.05))
    ranking = symvc.compare("vc-rademacher", "lower-agnostic", d=10, eps=0.01, delta=0.01)
    assert [result.m for result in ranking.guarantees] == [313, 3307322]


def test_comparison_requires_two_distinct_bounds():
    with pytest.raises(symvc.SymvcError, match="at least two"):
        symvc.compare("hoeffding", "hoeffding", delta=0.1)
