"""Hypothesis strategies for core terms, and a minimal scope for the simplifier."""

from hypothesis import strategies as st

from symvc.kernel.normal_form import Simplifier
from symvc.kernel.ranges import RangeAnalysis
from symvc.kernel.terms import exp, get_conjuncts, log, make_number, make_term
from symvc.kernel.theorem import apply_weakening, derive_assumption
from tests.kernel.oracle import k, m, n, parse_core_formula, x, y

numbers = st.sampled_from(
    [
        make_number(0),
        make_number(1),
        make_number(-1),
        make_number(2),
        make_number(-3),
        make_number(1, 2),
        make_number(-2, 3),
        make_number(12),
    ]
)
exponents = st.sampled_from(
    [
        make_number(2),
        make_number(3),
        make_number(-1),
        make_number(-2),
        make_number(0),
        make_number(1, 2),
        make_number(-1, 2),
        make_number(3, 2),
        n,
        x,
        n - 1,
    ]
)
limits = st.sampled_from(
    [make_number(0), make_number(1), make_number(3), make_number(-1), n, m, n - 1, n + m, 2 * n, x]
)
relations = st.sampled_from(["lt", "le", "eq", "ne"])


def extend_smooth(operands):
    return st.one_of(
        st.builds(lambda a, b: a + b, operands, operands),
        st.builds(lambda a, b: a - b, operands, operands),
        st.builds(lambda a, b: a * b, operands, operands),
        st.builds(lambda a, b: a / b, operands, operands),
        st.builds(lambda a, b: a**b, operands, exponents),
        st.builds(exp, operands),
        st.builds(log, operands),
    )


def extend_any(operands):
    return st.one_of(
        extend_smooth(operands),
        extend_smooth(operands).map(lambda operand: operand),  # a distinct strategy, so that it is drawn twice as often
        st.builds(make_term, st.sampled_from(["abs", "floor", "factorial"]), operands),
        st.builds(make_term, st.sampled_from(["max", "min", "binomial"]), operands, operands),
        st.builds(lambda a, b: make_term("indicator", a <= b), operands, operands),
    )


def make_term_strategy(leaves, extend=extend_any, max_leaves=5):
    return st.recursive(st.sampled_from(leaves) | numbers, extend, max_leaves=max_leaves)


smooth_terms = make_term_strategy([x, x, y], extend_smooth)
scalars = make_term_strategy([x, y, n, m, n + 1, x - 1])
summands = make_term_strategy([k, k, k + 1, n - k, n, x], max_leaves=4)
summations = st.builds(make_term, st.sampled_from(["sum", "product"]), st.just(k), summands, limits, limits)
terms = scalars | summations | extend_any(summations | scalars)
inequalities = st.builds(make_term, relations, scalars, scalars)
CONDITIONS = ["x > 0", "x >= 0", "x < 0", "x <= 1", "x >= 1", "y > 0", "y <= 0", "x <= y", "x + y < 2", "Abs(x) <= 1"]
CONDITIONS += ["n >= 0", "n >= 1", "m >= 0", "m <= n", "n < m", "n < 0", "x*y >= 1", "x == 2", "2*n < 3", "x != 0"]
hypotheses = st.lists(st.sampled_from([parse_core_formula(text) for text in CONDITIONS]), max_size=3)


class StubScope:
    """Proves only the assumptions, and what follows from them by range analysis."""

    def __init__(self, assumptions=(), parent=None):
        self.facts = dict(parent.facts) if parent else {}
        self.ranges = RangeAnalysis(parent and parent.ranges)
        self.simplifier = Simplifier(self, parent and parent.simplifier, parent.simplifier.depth + 1 if parent else 0)
        for hypothesis in assumptions:
            for conjunct in get_conjuncts(hypothesis):
                self.facts[conjunct] = apply_weakening(derive_assumption(hypothesis), conjunct)
                self.ranges.add_fact(self.facts[conjunct])

    def prove_quickly(self, claim):
        return self.facts.get(claim) or self.ranges.derive_relation(claim)

    def enter_binder(self, index, condition):
        return StubScope([condition], self)
