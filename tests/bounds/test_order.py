import pytest

import symvc
from symvc.printing.text import to_text


@pytest.mark.parametrize(
    ("f", "expected"),
    [
        ("sqrt(8/n*log(4*((2*n)**3 + 1)/0.05))", "sqrt(24/n*log(n))"),
        ("Sum(binomial(n, i), (i, 0, 3))", "n**3/6"),
        ("2**n + n**5", "2**n"),
        ("log(n + 1) - log(n)", "1/n"),
        ("5 - n**2", "-n**2"),
    ],
)
def test_leading_term_is_proved_within_a_constant_factor(f, expected):
    result = symvc.order(f, "n", given="n >= 1", integers="n")
    assert (result.status, to_text(result.leading_term)) == ("proved", expected)


@pytest.mark.parametrize(
    ("f", "g", "constant", "threshold"),
    [("3*n**2 + 5*n + 7", "n**2", 4, 7), ("log(n)**2", "sqrt(n)", 2, 188), ("1 + 1/(n - 3)**2", "1", 2, 4)],
)
def test_big_o_has_a_constant_and_a_threshold(f, g, constant, threshold):
    result = symvc.order(f, "n", g)
    assert (result.status, result.constant, result.threshold) == ("proved", constant, threshold)


def test_the_threshold_is_past_a_point_where_f_is_undefined():
    assert symvc.order("n/n", "n", "1").threshold == 1


def test_the_constant_and_the_threshold_may_depend_on_parameters():
    assert str(symvc.order("a*n + b", "n", "n", ["a > 0", "b > 0"]).constant) == "a + b"
    result = symvc.order("log(m/delta)", "m", "log(m)", ["0 < delta < 1"])
    assert (result.status, {symbol.name for symbol in result.threshold.free_symbols}) == ("proved", {"delta"})


def test_a_false_big_o_is_refuted_by_an_unbounded_factor():
    result = symvc.order("n*log(n)", "n", "n")
    assert (result.status, result.constant) == ("refuted", None)
    assert "n*log(n) >= sqrt(log(n))*n for n >= 3" in str(result)


def test_a_bounded_variable_is_rejected():
    with pytest.raises(symvc.SymvcError, match="grow without bound"):
        symvc.order("n**2", "n", "n", "n <= 5")
