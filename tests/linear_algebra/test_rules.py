"""The kernel's rules for vectors and matrices agree with the oracle, and reject invalid applications."""

import os
from contextlib import suppress
from random import Random

import numpy as np
import pytest

from symvc.kernel.linear_algebra.coordinates import CoordinateNormalizer
from symvc.kernel.linear_algebra.differentials import derive_directional_derivative
from symvc.kernel.linear_algebra.dimensions import apply_dimension_instantiation
from symvc.kernel.linear_algebra.expectation import derive_expected_trace, derive_matrix_integrability
from symvc.kernel.linear_algebra.language import make_identity, make_zero
from symvc.kernel.linear_algebra.normal_form import MatrixNormalizer
from symvc.kernel.lowering import lower_term
from symvc.kernel.probability.expectation import derive_finite_integrability
from symvc.kernel.probability.language import RADEMACHER_SORT, make_expectation, make_sample_binding
from symvc.kernel.schemas import Lambda
from symvc.kernel.sorts import MatrixSort, Sort
from symvc.kernel.terms import FUNCTION, INTEGER, ONE, TRUE, get_conjuncts, make_number, make_term, make_variable
from symvc.kernel.theorem import TRUE_THEOREM, RuleError, derive_assumption
from symvc.library.matrix_schemas import instantiate_matrix_entry
from symvc.syntax.problem import parse_problem
from tests.linear_algebra.oracle import APPROXIMATE_TOLERANCE, Oracle, UnsupportedError, is_close
from tests.linear_algebra.random_models import RandomModel

DECLARATIONS = [
    *("x, y, h, g = Vector(d)", "A, B, H = Matrix(d, d)", "M = Matrix(m, d)", "b = Vector(m)"),
    *("v = VectorFunction(d)", "X = RandomVector(d)", "f = Function()"),
]
INDEX = make_variable("k", INTEGER)


def parse_formula(text):
    return lower_term(parse_problem(text, (), ["k"], DECLARATIONS).claim)


def parse_term(text):
    return parse_formula(f"{text} == {text}").args[0]


def are_equal(oracle, left, right):
    return is_close(*(np.float64(oracle.evaluate(term)) for term in (left, right)), APPROXIMATE_TOLERANCE)


class TermGenerator:
    """Generates core terms whose matrices have the dimensions `sizes`. Singular and 1 x 1 matrices are frequent."""

    def __init__(self, seed, sizes):
        self.random, self.sizes = Random(seed), sizes

    def make_index(self):
        return self.random.choice([INDEX, INDEX + 1, ONE, make_number(2)])

    def make_number(self, depth):
        choice, size = self.random.choice, self.random.choice(self.sizes)
        if depth == 0:
            return choice([make_variable("c"), INDEX, make_number(choice([-1, 0, 2]), choice([1, 2]))])
        square, vector = MatrixSort(size, size), MatrixSort(size)
        return choice(
            [
                lambda: self.make_number(depth - 1) * self.make_number(depth - 1) + self.make_number(0),
                lambda: self.make_number(depth - 1) ** choice([-2, -1, 0, 2]),
                lambda: make_term(choice(["trace", "trace", "det"]), self.make_matrix(square, depth)),
                lambda: make_term(choice(["max_norm", "operator_norm"]), self.make_matrix(vector, depth - 1)),
                lambda: make_term("sum", INDEX, self.make_number(depth - 1), ONE, self.make_index()),
            ]
        )()

    def make_matrix(self, shape, depth):
        choice, (rows, columns, _) = self.random.choice, shape
        if depth == 0:
            leaves = [make_variable(choice("PQ"), shape), make_variable("P", shape)]
            leaves.append(make_term("matrix_apply", make_variable("F", FUNCTION), self.make_index(), data=shape))
            leaves += [make_identity(rows)] if rows == columns else [make_zero(shape)]
            return choice(leaves + ([make_term("basis", self.make_index(), data=rows)] if columns == 1 else []))

        def make_operand(operand_shape=shape):
            return self.make_matrix(operand_shape, self.random.randrange(depth))

        middle = choice(self.sizes)
        makers = [
            lambda: make_term("matrix_add", make_operand(), make_operand()),
            lambda: make_term("scale", self.make_number(depth - 1), make_operand()),
            lambda: make_term("transpose", make_operand(MatrixSort(columns, rows))),
            lambda: make_term("matrix_sum", INDEX, make_operand(), ONE, self.make_index()),
            *[
                lambda: make_term(
                    "matrix_mul", make_operand(MatrixSort(rows, middle)), make_operand(MatrixSort(middle, columns))
                )
            ]
            * 3,
        ]
        return choice(makers + [lambda: make_term("inverse", make_operand())] * (rows == columns))()


@pytest.mark.parametrize(
    ("make_normalizer", "sizes"),
    [
        (MatrixNormalizer, ("d", "m", 1)),
        (lambda: MatrixNormalizer(True), ("d", 1)),
        (CoordinateNormalizer, (2, 1, "d")),
    ],
)
def test_normal_form_has_same_value_in_total_reading(make_normalizer, sizes):
    changed_count = 0
    for seed in range(int(os.environ.get("SYMVC_TERM_COUNT", 250))):
        term = TermGenerator(seed, sizes).make_number(3)
        normal, oracle = make_normalizer().normalize(term), Oracle(RandomModel(seed), is_strict=False)
        with suppress(UnsupportedError):
            assert are_equal(oracle, term, normal), (seed, term, normal)
            changed_count += normal is not term
    assert changed_count > 100


@pytest.mark.parametrize(
    "text",
    [
        "A*B == B*A",
        "A*Inverse(A) == Identity(d)",
        "Inverse(Inverse(A)) == A",
        "c/c*x == x",
        "Trace(A*B*H) == Trace(A*H*B)",
        "det(M.T*M) == det(M*M.T)",
        "det(2*A) == 2*det(A)",
        "norm(c*x, 1) == c*norm(x, 1)",
        "inner(Basis(2, d), Basis(2, d)) == 1",
        "Expect(A*X) == A*Expect(X)",
        "Sum(a[k]*v[k], (k, 1, 3)) == a[k]*Sum(v[k], (k, 1, 3))",
    ],
)
def test_restatement_rejects_what_is_not_an_identity(text):
    with pytest.raises(RuleError):
        MatrixNormalizer().derive_restatement(TRUE_THEOREM, parse_formula(text))


def test_restatement_depends_on_the_equations_that_it_uses():
    normalizer, equation = MatrixNormalizer(), parse_formula("A.T == A")
    normalizer.add_equation(derive_assumption(equation))
    theorem = normalizer.derive_restatement(TRUE_THEOREM, parse_formula("inner(x, A*y) == inner(y, A*x)"))
    assert theorem.hypotheses == {equation}


def test_equation_does_not_apply_to_a_bound_variable():
    normalizer = MatrixNormalizer()
    normalizer.add_equation(derive_assumption(lower_term(make_term("matrix_eq", parse_term("v[k]"), parse_term("x")))))
    assert normalizer.normalize(parse_formula("v[k] == x")) is TRUE
    for text in ("Sum(v[k] - x, (k, 1, 2)) == 0", "ForAll(v[k] == x, (k, 1, 2))"):
        assert normalizer.normalize(parse_formula(text)) is not TRUE


def test_only_an_equation_defines_a_term():
    with pytest.raises(RuleError):
        MatrixNormalizer().add_equation(derive_assumption(parse_formula("Trace(A) <= 1")))


DERIVATIVES = [
    "Gradient(norm(M*x - b)**2*inner(x, y), x, g)",
    "Gradient(log(1 + exp(inner(x, y))) + norm(x), x, g)",
    "Gradient(Sum(inner(v[k], x)**3, (k, 1, 2))/inner(x, A*x), x, g)",
    "Gradient(det(A) + Trace(Inverse(A)*H), A, B)",
    "Gradient(f(A*x + y), x, g)",
    "Hessian(exp(inner(x, y))*norm(x)**2, x, g)",
    "Hessian(f(A*x), x, g)",
]


@pytest.mark.parametrize("text", DERIVATIVES)
def test_directional_derivative_agrees_with_finite_differences(text):
    derivative = parse_term(text)
    directions = [make_variable(name, derivative.args[0].sort) for name in "uw"[: 1 + (derivative.op == "hessian")]]
    formula = derive_directional_derivative(derivative, *directions).conclusion
    condition, conclusion = formula.args if formula.op == "implies" else (TRUE, formula)
    (existence, value), checked_count = conclusion.args, 0
    for seed in range(25):
        oracle = Oracle(RandomModel(seed), is_strict=False)
        with suppress(UnsupportedError):
            if oracle.is_true(condition) and oracle.is_true(existence):  # differences do not settle on a steep slope
                assert are_equal(oracle, *value.args), oracle.model
                checked_count += 1
    assert checked_count >= 5


@pytest.mark.parametrize(
    ("text", "condition"),
    [
        ("Gradient(norm(x), x, y)", "0 < inner(y, y)"),
        ("Gradient(log(inner(x, g)), x, y)", "0 < inner(y, g)"),
        ("Gradient(Trace(Inverse(A)), A, B)", "0 != det(B)"),
        ("Gradient(f(2*x), x, y)", "has_gradient(f(x), x, 2*y)"),
        ("Hessian(f(2*x), x, y)", "has_hessian(f(x), x, 2*y)"),
    ],
)
def test_directional_derivative_has_its_condition(text, condition):
    derivative, normalize = parse_term(text), MatrixNormalizer().normalize
    directions = [make_variable("u", derivative.args[0].sort)] * (1 + (derivative.op == "hessian"))
    antecedent = derive_directional_derivative(derivative, *directions).conclusion.args[0]
    assert normalize(parse_formula(condition)) in get_conjuncts(normalize(antecedent))


@pytest.mark.parametrize(
    "body", ["norm(x, 1)", "Max(0, inner(x, y))", "f(x, x)", "floor(inner(x, y))", "Sum(k, (k, 1, floor(norm(x))))"]
)
def test_directional_derivative_rejects_other_operators(body):
    with pytest.raises(RuleError):
        derive_directional_derivative(parse_term(f"Gradient({body}, x, y)"), parse_term("h"))


def test_directional_derivative_rejects_wrong_directions():
    for directions in ([], [parse_term("b")], [parse_term("h")] * 2):
        with pytest.raises(RuleError):
            derive_directional_derivative(parse_term("Gradient(norm(x)**2, x, y)"), *directions)


def test_expected_trace_agrees_with_oracle():
    rule = derive_expected_trace(parse_term("Expect(X*(X + y).T)"), parse_term("A")).conclusion
    assert rule.args[0].op == "matrix_integrable"
    assert all(Oracle(RandomModel(seed)).is_true(rule.args[1]) for seed in range(20))


def test_rules_for_expectations_reject_a_factor_that_is_not_constant_or_not_arbitrary():
    expectation = parse_term("Expect(X*(X + A*y).T)")
    with pytest.raises(RuleError):
        derive_expected_trace(expectation, expectation.args[1])
    for factor in ("A", "2*B"):
        with pytest.raises(RuleError):
            derive_matrix_integrability(make_term("matrix_integrable", *expectation.args), parse_term(factor))


def test_only_functions_of_signs_are_always_integrable():
    size = make_variable("n")
    rule = derive_finite_integrability(make_expectation(ONE, make_sample_binding("s", RADEMACHER_SORT, size)))
    assert set(get_conjuncts(rule.conclusion.args[0])) == {make_term("integer", size), 0 <= size}
    with pytest.raises(RuleError):
        derive_finite_integrability(make_expectation(ONE, make_sample_binding("S", Sort("space", "D"), size)))


def test_dimension_changes_in_sorts_and_numbers_together():
    identity = MatrixNormalizer().derive_restatement(TRUE_THEOREM, parse_formula("Trace(Identity(d)) == d"))
    instance = apply_dimension_instantiation(identity, {"d": 3}).conclusion
    assert instance.args == (make_term("trace", make_identity(3)), make_number(3))


def test_dimension_instantiation_rejects_invalid_applications():
    first, second = make_variable("x", MatrixSort("d")), make_variable("x", MatrixSort("m"))
    norms = make_term("max_norm", first) + make_term("max_norm", second)
    theorem = MatrixNormalizer().derive_restatement(TRUE_THEOREM, make_term("eq", norms, norms))
    for premise, dimensions in [(theorem, {"d": "m"}), (theorem, {"d": 0}), (derive_assumption(0 < norms), {"d": 2})]:
        with pytest.raises(RuleError):
            apply_dimension_instantiation(premise, dimensions)


def test_function_into_numbers_cannot_have_a_matrix_value():
    x, y = parse_term("x"), parse_term("y")
    with pytest.raises(RuleError):
        Lambda((x,), x).apply_to([y])
    with pytest.raises(RuleError):
        instantiate_matrix_entry("cauchy_schwarz_squared", {"x": x, "y": parse_term("b")})
