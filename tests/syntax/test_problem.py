import pytest
from sympy import IndexedBase, Symbol, symbols

from symvc.errors import SymvcError
from symvc.kernel.terms import INTEGER
from symvc.printing.text import to_text
from symvc.syntax.problem import parse_problem


def format_hypotheses(claim, *given):
    return [to_text(hypothesis) for hypothesis in parse_problem(claim, given).given]


@pytest.mark.parametrize("integers", ["m,d", "m d", " m; d ", ["m", "d"], ["m, d"], symbols("m d"), {"m", "d", "k"}])
def test_integer_list_formats(integers):
    problem = parse_problem("d <= m + x", "d >= 1", integers)
    assert [v.name for v in problem.variables if v.sort == INTEGER] == ["d", "m"]


@pytest.mark.parametrize("integers", ["m>=1", [3], "[m,d]"])
def test_integers_must_be_names(integers):
    with pytest.raises(SymvcError, match="is not a name"):
        parse_problem("m >= 0", (), integers)


def test_text_and_sympy_share_their_variables():
    n = Symbol("n", integer=True, positive=True)
    problem = parse_problem("n**2 >= n", [n <= 5])
    assert [(v.name, v.sort) for v in problem.variables] == [("n", INTEGER)]
    assert list(map(to_text, problem.given)) == ["n > 0", "n <= 5"]


def test_distinct_symbols_with_same_name_are_rejected():
    with pytest.raises(SymvcError, match="both named 'x'"):
        parse_problem(Symbol("x") > 0, [Symbol("x", positive=True) < 1])


def test_subscripts_are_terms_of_a_sequence_only_under_its_sum():
    problem = parse_problem("Sum(a_i, (i, 1, n)) >= a_1 + a_n + a_max + b_1")
    assert to_text(problem.claim) == "Sum(a[i], (i, 1, n)) >= a[1] + a[n] + a_max + b_1"


@pytest.mark.parametrize(
    ("claim", "given", "spelled"),
    [
        ("Sum(a[i], (i, 1, n)) >= a[0]", ["a[i] >= 0"], ["ForAll(a[i] >= 0, (i, 1, n))", "a[0] >= 0"]),
        ("Sum(a_i, (i, 1, n)) >= a_bar", ["a_i >= 0"], ["ForAll(a[i] >= 0, (i, 1, n))"]),
        (
            "Sum(a[i], (i, 1, n)) >= 0",
            ["b[i] >= 0", "a[i] >= b[i]"],
            ["ForAll(b[i] >= 0, (i, 1, n))", "ForAll(a[i] >= b[i], (i, 1, n))"],
        ),
        ("Sum(a[i], (i, 1, n)) >= 0", ["a[i] <= a[i + 1]"], ["ForAll(a[i] <= a[i + 1], (i, 1, n))"]),
        (
            "Sum(a[i, j], (j, 1, i), (i, 1, n)) >= 0",
            ["a[i, j] > 0"],
            ["ForAll(ForAll(a[i, j] > 0, (j, 1, i)), (i, 1, n))"],
        ),
        ("Sum(a[i], (i, 1, n)) >= a[k]", ["a[k] >= 0"], ["a[k] >= 0"]),
    ],
)
def test_indexed_hypothesis_is_instantiated_at_every_access(claim, given, spelled):
    assert format_hypotheses(claim, *given) == spelled


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("Sum(a[i], (i, 1, n)) >= 0", ["a[i] >= 0", "2 <= i"]),
        ("Sum(a[i], (i, 1, n)) >= 0", ["a[2*i] >= 0"]),
        ("Sum(a[i]*a[j], (i, 1, n), (j, 1, n)) >= 0", ["a[i]*a[j] >= 0"]),
        ("Sum(a[j], (j, 1, n)) + Sum(i, (i, 1, n)) <= n*a[j]", ["a[i] <= a[j]"]),
    ],
)
def test_ambiguous_range_is_rejected(claim, given):
    with pytest.raises(SymvcError, match=r"give the range of 'i'.*ForAll"):
        parse_problem(claim, given)


@pytest.mark.parametrize("name", ["a_ij", "a_i_j", "a_i'"])
def test_compound_subscript_with_index_is_rejected(name):
    with pytest.raises(SymvcError, match="stands under a sum over"):
        parse_problem(f"Sum({name}, (i, 1, n), (j, 1, n)) == n**2*{name}")


def test_a_sequence_is_not_a_number():
    with pytest.raises(SymvcError, match="both as a number and as a sequence"):
        parse_problem("a[1] > 0", "a > 0")
    with pytest.raises(SymvcError, match="is a sequence"):
        parse_problem("a[1] > 0", (), "a")
    with pytest.raises(SymvcError, match="is a sequence"):
        parse_problem("Sum(a_i**2 - a_i, (i, 1, n)) >= 0", (), "a_i")


def test_a_number_may_share_its_name_with_a_sequence():
    problem = parse_problem("Sum(n[i], (i, 1, k)) >= n", ["n[i] >= n", "n >= 0"], "n, k")
    assert to_text(problem.claim) == "Sum(n[i], (i, 1, k)) >= n"
    assert len({v.name for v in problem.variables}) == 3
    assert {v.name for v in problem.variables if v.sort == INTEGER} == {"n", "k"}


def test_a_number_and_a_sequence_of_one_name_keep_their_own_assumptions():
    problem = parse_problem(IndexedBase("a")[1] < Symbol("a", positive=True))
    assert list(map(to_text, problem.given)) == ["a > 0"]
