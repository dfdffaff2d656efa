import pytest
from sympy import Sum, symbols

from symvc import derivation
from symvc.kernel.terms import Term
from symvc.printing.latex import to_latex
from symvc.probability import Distribution, Every, Expect, FunctionClass, RandomVariable, Some, with_probability
from symvc.syntax.problem import parse_problem
from symvc.typesetting.hypotheses import describe_hypotheses, split_conclusion
from symvc.typesetting.model import DisplayBlock

m, i = symbols("m i", integer=True)


def format_spans(text):
    return "".join(to_latex(span, inline=True) if isinstance(span, Term) else span for span in text)


def format_hypotheses(problem, introduced=None):
    blocks = describe_hypotheses(problem.given, [problem.claim], ("Then",), ("We have",), introduced)
    return " ".join("[display]" if isinstance(block, DisplayBlock) else format_spans(block.text) for block in blocks)


@pytest.mark.parametrize(
    ("claim", "given", "expected"),
    [
        ("1 < 2", [], "We have"),
        ("x**2 >= 0", [], "Let x be a real number. Then"),
        ("m > x", ["m > 0", "x > 0", "x < 1"], r"Let m \ge 1 be an integer, and let 0 < x < 1. Then"),
        ("m >= d", ["m > 0", "1 <= d <= m"], r"Let d and m be integers with 1 \le d \le m. Then"),
        ("x > 0", ["y > 1", "x == 2*y"], "Let y > 1 and x = 2y. Then"),
        (
            "Sum(a[i], (i, 1, m)) <= m",
            ["0 < a[i] <= 1"],
            r"Let m be an integer. Suppose that 0 < a_i \le 1 \text{ for } i = 1, \dots, m. Then",
        ),
        ("x > 0", ["x > 1", "x > 2"], "Let x > 2. Then"),
        (
            "x < y",
            ["0 < x < 1", "y >= 1", "y <= m"],
            r"Let m be an integer, let y be a real number, and let 0 < x < 1. Suppose that 1 \le y \le m. Then",
        ),
        ("x > 0", ["x == x**2 + 1"], "Let x be a real number with x = x^2 + 1. Then"),
        (
            "x > 0",
            ["x > " + "+".join(f"x**{k}" for k in range(9))],
            "Let x be a real number. Suppose that [display] Then",
        ),
    ],
)
def test_hypotheses_are_rendered_as_prose(claim, given, expected):
    assert format_hypotheses(parse_problem(claim, given, "m d")) == expected


def test_classes_and_samples_are_described_only_once():
    D = Distribution("D")
    S, g = D.sample("S", m), FunctionClass("G", D, range=(0, 1)).member("g")
    problem = derivation(lambda: with_probability(1 - symbols("delta"), Every(g, g(S[1]) <= 1))).statement
    introduced = {}
    opening = r"Let m \ge 1 be an integer, and let \delta be a real number."
    described = (
        r"Let G be a class of functions into [0, 1], and let S = (z_1, \dots, z_m) be drawn independently from D"
    )
    assert format_hypotheses(problem, introduced) == f"{opening} {described}. Then"
    assert format_hypotheses(problem, introduced) == f"{opening} Let G be as before. Then"
    qualifier, event = split_conclusion(problem.claim)
    assert format_spans(qualifier) == r"with probability at least 1 - \delta over S, for all g \in G,"
    assert to_latex(event) == r"g(z_1) \le 1"


def test_random_variables_are_introduced_with_their_ranges_and_independence():
    X, Y = RandomVariable("X", range=(0, 1), mean=0), RandomVariable("Y", range=(0, None), independent=True)
    problem = derivation(lambda: Expect(Y * Sum(X.copies(m)[i], (i, 1, m))) <= 1).statement
    for part in ("with values in [0, 1]", "copies of X", "independent of the others", r"0 \le Y", r"\mathbb{E}[X] = 0"):
        assert part in format_hypotheses(problem)


def test_an_existential_claim_is_rendered_as_prose():
    D = Distribution("D")
    g = FunctionClass("G", D).member("g")
    qualifier, formula = split_conclusion(Some(D, Some(g, Expect(g(D.point("z"))) > 0)).term)
    assert format_spans(qualifier) == r"there are a distribution D and g \in G such that"
    assert formula.op == "gt"
