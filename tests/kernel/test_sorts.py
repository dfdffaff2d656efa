import pickle

import pytest
from sympy import sympify

from symvc import ForAll, prove
from symvc.errors import SymvcError
from symvc.kernel.probability.language import make_application, make_law, make_sample_binding
from symvc.kernel.sorts import BOOL, FUNCTION, INTEGER, REAL, Sort, SortError
from symvc.kernel.terms import INFINITY, ONE, TRUE, eq, make_term, make_variable, substitute
from symvc.kernel.theorem import RuleError, derive_assumption
from symvc.probability import Distribution, named
from tests.kernel.oracle import k, n, parse_core_formula, parse_core_term, x

SPACE, CLASS = Sort("space", "D"), Sort("class", "H")
z, h, f = make_variable("z", SPACE), make_variable("h", CLASS), make_variable("f", FUNCTION)
S, SAMPLE_LAW = make_sample_binding("S", SPACE, n)

ILL_SORTED_TERMS = [
    (lambda: make_term("add", TRUE, ONE), r"argument 1 of 'add' is true\(\) of sort formula, expected real or integer"),
    (lambda: make_term("add", *[x] * 10, TRUE), "argument 11 of 'add'"),
    (lambda: make_term("exp"), r"'exp' has 1 required parameter\(s\), got the arguments \[\]"),
    (lambda: make_term("exp", x, x), r"'exp' has 1 .* \[x, x\]"),
    (lambda: make_term("tex.matrix", x), "unknown operator 'tex.matrix'"),
    (lambda: make_term("and", TRUE, x), "argument 2 of 'and' is x of sort real, expected formula"),
    (lambda: z + 1, r"argument 1 of 'add' is z of sort space\(D\)"),
    (lambda: eq(n, INFINITY), "argument 2 of 'eq' is oo"),
    (lambda: make_term("mul", ONE, INFINITY), "argument 2 of 'mul' is oo"),
    (lambda: make_term("product", k, x, ONE, INFINITY), "argument 4 of 'product' is oo"),
    (lambda: make_term("sum", x, x, ONE, n), "argument 1 of 'sum' is x of sort real, expected integer"),
    (lambda: make_term("sum", k + 1, x, ONE, n), "argument 1 of 'sum' .* expected a variable"),
    (lambda: make_term("expect", h, x, make_law(SPACE)), r"argument 3 of 'expect' .* expected law\(class\(H\)\)"),
    (lambda: make_term("replaced", S, ONE, h), r"argument 3 of 'replaced' .* expected space\(D\)"),
    (lambda: make_term("restricted", make_term("labels", z, x), S, n, S), "'restricted' has 3"),
    (lambda: make_application("g", f), "argument 2 of 'apply' is f of sort function"),
    (lambda: make_term("lambertw", x, data=1), "'lambertw' does not accept the data 1"),
    (lambda: make_term("exp", x, data=1), "'exp' does not accept the data 1"),
    (lambda: make_term("num"), "'num' does not accept the data None"),
    (lambda: make_variable("p", BOOL), "'var' does not accept the data"),
    (lambda: substitute(0 < x, {x: TRUE}), "argument 2 of 'lt'"),
]


@pytest.mark.parametrize(("build_term", "message"), ILL_SORTED_TERMS)
def test_ill_sorted_term_is_rejected(build_term, message):
    for _ in range(2):  # the first attempt must leave nothing in a cache
        with pytest.raises(SortError, match=message):
            build_term()
    assert issubclass(SortError, SymvcError)


def test_a_number_cannot_be_assumed():
    with pytest.raises(RuleError, match="needs a formula, got 1"):
        derive_assumption(ONE)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((text, INTEGER) for text in ("2", "n + k", "n*k**2", "floor(x)", "Abs(n)", "Sum(k, (k, 1, n))")),
        *((text, REAL) for text in ("1/2", "n + x", "n/2", "n**-1", "n**k", "exp(n)", "Sum(k, (k, 1, oo))")),
    ],
)
def test_numeric_sort_is_inferred(text, expected):
    assert parse_core_term(text).sort == expected


def test_other_sorts_are_inferred():
    assert parse_core_formula("x < 1 or n == 2").sort == BOOL
    assert make_term("entry", S, k).sort == SPACE
    assert Sort("law", S.sort) == SAMPLE_LAW.sort
    assert pickle.loads(pickle.dumps(SAMPLE_LAW)) is SAMPLE_LAW


@pytest.mark.parametrize(
    ("body", "limits", "message"),
    [
        ("x", ("i", 1, 3), "argument 2 of 'every' is x of sort real, expected formula"),
        ("x > 0", ("i", "oo", 3), "argument 3 of 'every' is oo"),
        ("x > 0", (2, 1, 3), "the index of a ForAll must be a symbol, found 2"),
    ],
)
def test_ill_sorted_input_is_an_input_error(body, limits, message):
    with pytest.raises(SymvcError, match=message):
        prove(ForAll(sympify(body), sympify(limits)))


def test_an_abbreviation_may_take_a_distribution():
    assert prove(named("L", 1, Distribution("D")) > 0).status == "proved"
