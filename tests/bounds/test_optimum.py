import pytest

import symvc


@pytest.mark.parametrize(
    ("f", "x", "given", "at", "value"),
    [
        ("exp(-lam*t + lam**2*s**2/2)", "lam", ["lam > 0", "t > 0", "s > 0"], "t/s**2", "exp(-t**2/(2*s**2))"),
        ("log(N)/eta + eta*T/8", "eta", ["eta > 0", "N >= 2", "T >= 1"], "sqrt(8/T*log(N))", "sqrt(T/2*log(N))"),
        ("exp(mu*(exp(x) - 1) - x*t)", "x", ["x > 0", "0 < mu < t"], "log(t/mu)", "(mu/t)**t*exp(t - mu)"),
        ("Max(a*x, b/x)", "x", ["x > 0", "a > 0", "b > 0"], "sqrt(b/a)", "sqrt(a*b)"),
        ("x + 1/x", "x", ["x >= 2"], "2", "5/2"),
    ],
)
def test_minimum_is_proved(f, x, given, at, value):
    assert str(symvc.minimize(f, x, given)) == f"proved: the minimum is {value}, at {x} == {at}"


def test_a_product_of_powers_is_optimised_through_its_logarithm():
    optimum = symvc.minimize("exp(-lam*t)*cosh(lam)**n", "lam", ["0 < t < n", "lam > 0"])
    assert str(optimum).endswith("at lam == log((t + n)/(n - t))/2")


def test_a_maximum():
    assert str(symvc.maximize("p*(1 - p)", "p")) == "proved: the maximum is 1/4, at p == 1/2"


def test_minimizer_must_satisfy_the_hypotheses():
    optimum = symvc.minimize("lam**2 - 2*lam*t", "lam", "lam > 0")
    assert (str(optimum.at), [str(condition) for condition in optimum.conditions]) == ("t", ["t > 0"])


@pytest.mark.parametrize(("f", "given"), [("x**3 - 3*x", ()), ("1/x", "x > 0"), ("-x**2", ()), ("x", "x > 0")])
def test_a_local_or_unattained_minimum_is_not_proved(f, given):
    assert symvc.minimize(f, "x", given).status == "unknown"


def test_with_no_closed_form_the_optimum_is_enclosed():
    optimum = symvc.minimize("exp(x) + exp(-2*x) + x**2", "x", digits=6)
    assert optimum.status == "numeric"
    assert (optimum.at.endpoints, optimum.value.endpoints) == (("0.153237", "0.153238"), ("1.92512", "1.92513"))


def test_the_variable_must_occur_and_be_real():
    with pytest.raises(symvc.SymvcError, match="does not occur in the expression"):
        symvc.minimize("x**2", "y")
    with pytest.raises(symvc.SymvcError, match="is an integer"):
        symvc.minimize("n + 10/n", "n", integers="n")
