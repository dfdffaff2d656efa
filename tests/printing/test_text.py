from hypothesis import given

from symvc.kernel.lowering import lower_term
from symvc.printing.text import to_text
from symvc.syntax.text import parse_expression, parse_formula
from tests.syntax.latex.test_round_trip import canonicalize, generate_formula, generate_term, randoms


@given(randoms)
def test_text_round_trips(random):
    for _ in range(5):
        expression, statement = generate_term(random, 3), generate_formula(random)
        assert canonicalize(parse_expression(to_text(expression))) is canonicalize(expression)
        assert canonicalize(parse_formula(to_text(statement))) is canonicalize(statement)


def test_written_form_is_preserved():
    typed = "1 <= d <= m ==> Sum(binomial(m, i), (i, 0, d)) <= (E*m/d)**d"
    assert to_text(parse_formula(typed)) == typed


def test_core_form_prints_fractions_and_roots():
    assert to_text(lower_term(parse_expression("-x/2 + sqrt(y)/n"))) == "sqrt(y)/n - x/2"
