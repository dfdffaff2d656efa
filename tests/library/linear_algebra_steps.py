"""The steps of the proofs of those entries about vectors and matrices that one call to the prover does not find."""

from functools import reduce

from symvc.automation.proof_steps import discharge_premises
from symvc.automation.tactics.arithmetic.strategy import create_context
from symvc.automation.tactics.linear_algebra.entries import apply_entry
from symvc.automation.tactics.linear_algebra.numeric_goals import NumericGoal
from symvc.kernel.budget import run_with_effort_limit
from symvc.kernel.certificate import derive_citation
from symvc.kernel.lowering import lower_term
from symvc.kernel.probability.suprema import derive_bounded_above, derive_supremum_upper_bound
from symvc.kernel.schemas import Lambda
from symvc.kernel.terms import make_variable, negate_formula
from symvc.kernel.theorem import (
    apply_case_split,
    apply_discharge,
    apply_generalisation,
    apply_instantiation,
    apply_specialisation,
)
from symvc.library import get_entry
from symvc.syntax.problem import parse_problem

STEP_EFFORT = 2_000_000


class Prover:
    """Proves formulas that are written in the notation of one entry."""

    def __init__(self, name):
        self.entry = get_entry(name)

    def parse_formula(self, text):
        let = [*self.entry.let, *EXTRA_DECLARATIONS.get(self.entry.name, ())]
        return lower_term(parse_problem(text, (), [*self.entry.integers, "i", "j", "k"], let).claim)

    def parse_value(self, text):
        """Parse a term, or a function such as `k: x[k]`."""
        parameter, _, body = text.rpartition(": ")
        formula = f"contains({body}, y)" if body.startswith(("WholeSpace", "K")) else f"{body} == {body}"
        term = self.parse_formula(formula).args[0]
        return Lambda((self.parse_value(parameter),), term) if parameter else term

    def prove(self, context, goal, steps=()):
        for step in steps:
            fact = step(self, context) if callable(step) else self.prove(context, self.parse_formula(step))
            assert fact is not None, step
            context = context.with_theorems(fact)
        theorem = run_with_effort_limit(STEP_EFFORT, lambda: context.prove(goal))
        assert theorem is not None, goal
        return theorem


def use(name, **values):
    """Return the step that applies the entry `name`."""
    return lambda prover, context: apply_entry(context, name, {k: prover.parse_value(v) for k, v in values.items()})


def cite(name, **values):
    """Return the step that cites the entry `name`. A variable that has no value stands for itself."""

    def prove(prover, context):
        theorem = derive_citation(get_entry(name).lemma)
        variables = {variable.name: variable for variable in theorem.conclusion.free}
        instance = apply_instantiation(theorem, {variables[k]: prover.parse_value(v) for k, v in values.items()})
        return context.discharge_condition(instance)

    return prove


def have(formula, *steps):
    """Return the step that proves `formula` after `steps`, which may use its bound variable and its antecedent."""

    def prove(prover, context, goal):
        if goal.op == "forall":
            return apply_generalisation(goal.args[0], prove(prover, context, goal.args[1]))
        if goal.op == "implies":
            return apply_discharge(goal.args[0], prove(prover, context.with_assumptions(goal.args[0]), goal.args[1]))
        return prover.prove(context, goal, steps)

    return lambda prover, context: prove(prover, context, prover.parse_formula(formula))


def specialize(*values):
    """Return the step that instantiates the latest universal fact at `values`."""

    def prove(prover, context):
        universal = [fact for formula, fact in context.facts.items() if formula.op == "forall"][-1]
        return context.discharge_condition(reduce(apply_specialisation, map(prover.parse_value, values), universal))

    return prove


def prove_scalar(formula):
    """Return the step that passes `formula` straight to the scalar tactics, which saves the other attempts."""
    return lambda prover, context: NumericGoal(context, prover.parse_formula(formula)).prove_by_scalar_tactics(
        STEP_EFFORT
    )


def use_scalar_fact(implication, **values):
    """Return the step that proves `implication` about real variables, and then substitutes `values` for them."""

    def prove(prover, context):
        theorem = create_context().prove(prover.parse_formula(implication))
        terms = {make_variable(name): prover.parse_value(value) for name, value in values.items()}
        return context.discharge_condition(apply_instantiation(theorem, terms))

    return prove


def split_cases(formula, condition, if_true=(), if_false=()):
    def prove(prover, context):
        goal, case = prover.parse_formula(formula), prover.parse_formula(condition)
        branches = zip((case, negate_formula(case)), (if_true, if_false), strict=True)
        return apply_case_split(
            case, *(prover.prove(context.with_assumptions(c), goal, steps) for c, steps in branches)
        )

    return prove


def bound_supremum(prover, context):
    """Derive that the supremum on the left of the claim is bounded by the right side."""
    supremum, value = lower_term(prover.entry.lemma.statement.claim).args
    return discharge_premises(context, derive_bounded_above(supremum, prover.parse_value("0*y"), value))


def evaluate_supremum(witness):
    def prove(prover, context):
        supremum = lower_term(prover.entry.lemma.statement.claim).args[0]
        return discharge_premises(context, derive_supremum_upper_bound(supremum, prover.parse_value(witness)))

    return prove


def square(vector):
    return use("inner_self_nonnegative", x=vector)


def prove_in_coordinates(*formulas):
    return [f"ForAll({formula}, (k, 1, d))" for formula in formulas]


SUM, NORM_SUM = "Sum(x[j], (j, a, b))", "Sum(norm(x[k]), (k, a, b))"
MEAN = "Sum(p[j]*y[j], (j, a, b))"
JENSEN_GAP = f"Sum(p[k]*f(y[k]), (k, a, b)) - f({MEAN})"
GRADIENT_Y, GRADIENT_Z = "Gradient(f(x), x, y)", "Gradient(f(x), x, z)"
GRADIENT_STEP = f"z - ({GRADIENT_Z} - {GRADIENT_Y})/L"
DESCENT_GAP = f"f(u) - inner({GRADIENT_Y}, u) - L/2*norm(u - y)**2"
SEGMENT_POINT = "y + t*(z - y)"
SQUARE_SUM = "norm(x)**2 == Sum(x[k]**2, (k, 1, d))"
ONE_NORM_SUPREMUM = "Sup(x, c + inner(x, y), where=norm(x, 1) <= r)"
SIGNED_SUM, SIGNED_COORDINATE = "Sum(sigma[i]*x[i], (i, 1, n))", "Sum(sigma[i]*x[i][j], (i, 1, n))"
SOFT_TERM = f"exp(lambda*{SIGNED_COORDINATE}) + exp(-lambda*{SIGNED_COORDINATE})"
SOFT_MAXIMUM = f"Sum({SOFT_TERM}, (j, 1, d))"
MGF_BOUND, COSH_PRODUCT = "exp(n*lambda**2*r**2/2)", "Product(cosh(lambda*x[i][j]), (i, 1, n))"
GROWTH_GAP, GROWTH = "f(z) + r*norm(z)**2 - f(y) - r*norm(y)**2", "r*norm(z - y)**2"


SEGMENT_STEPS = [
    use("minimizer_contains", f="x: f(x) + r*norm(x)**2", x="x", y="y", K="K"),
    use("convex_set_combination", K="K", y="z", z="y", t="t"),
    use("minimizer_inequality", f="x: f(x) + r*norm(x)**2", x="x", y="y", z="t*z + (1 - t)*y", K="K"),
    use("convex_combination", f="x: f(x)", x="x", y="z", z="y", t="t"),
]
LOG_DET_SUM = "Sum(2*(log(det(V[k])) - log(det(V[k - 1]))), (k, 1, T))"
POWER_SUM = "Sum(Abs(x[k])**p, (k, 1, d))"
DUAL_POWER_SUM = "Sum(Abs(y[k])**q, (k, 1, d))"
YOUNG_BOUND = "Abs(x[k])**p/(p*a**p) + Abs(y[k])**q/(q*b**q)"
YOUNG = (
    "1 < p and 1 < q and 1/p + 1/q == 1 and 0 < a and 0 < b and 0 <= u and 0 <= v ==> "
    "u*v/(a*b) <= u**p/(p*a**p) + v**q/(q*b**q)"
)
HOLDER = "Abs(inner(x, y)) <= norm(x, p)*norm(y, q)"
EXTRA_DECLARATIONS = {
    "jensen_vectors": ["g = Matrix(m, n)"],
    "operator_norm_le_frobenius": ["z = Vector(n)"],
    "descent_lemma": ["u = Matrix(m, n)"],
    "matrix_determinant_lemma": ["X = Matrix(d, d)"],
    "inverse_unique": ["X = Matrix(d, d)"],
    **dict.fromkeys(("pd_invertible", "pd_inverse", "pd_sqrt", "pd_min_eigenvalue"), ("z = Vector(d)",)),
    "psd_complement_product": ["z = Vector(d)"],
    "operator_norm_form": ["z = Vector(d)"],
}
STEPS = {
    "rademacher_l2": [
        cite("rademacher_l2_by_norms"),
        "Sum(norm(x[i])**2, (i, 1, n)) <= n*R**2",
        use_scalar_fact(
            "0 <= B and 0 <= R and 1 <= m and 0 <= s and s <= m*R**2 ==> B*sqrt(s)/m <= B*R/sqrt(m)",
            s="Sum(norm(x[i])**2, (i, 1, n))",
            m="n",
        ),
    ],
    "elliptical_potential_determinant": [
        have(
            "ForAll(Min(1, x[k].T*Inverse(V[k - 1])*x[k]) <= 2*(log(det(V[k])) - log(det(V[k - 1]))), (k, 1, T))",
            use("pd_det", A="V[k - 1]"),
            "0 <= x[k].T*Inverse(V[k - 1])*x[k]",
            use("matrix_determinant_lemma", A="V[k - 1]", u="x[k]", v="x[k]"),
            use_scalar_fact(
                "0 < a and 0 <= u and b == a*(1 + u) ==> Min(1, u) <= 2*(log(b) - log(a))",
                a="det(V[k - 1])",
                b="det(V[k])",
                u="Trace(x[k].T*Inverse(V[k - 1])*x[k])",
            ),
        ),
        prove_scalar(f"Sum(Min(1, x[k].T*Inverse(V[k - 1])*x[k]), (k, 1, T)) <= {LOG_DET_SUM}"),
        prove_scalar(f"{LOG_DET_SUM} == 2*(log(det(V[T])) - log(det(V[0])))"),
    ],
    "gradient_descent_nonconvex_rate": [
        "ForAll(norm(grad(f, x[t]))**2 <= 2*L*(f(x[t]) - f(x[t + 1])), (t, 0, T - 1))",
    ],
    "p_norm_power": [
        use("p_norm_in_coordinates", x="x", p="p"),
        f"0 <= {POWER_SUM}",
        use_scalar_fact("1 < p and 0 <= s and r == s**(1/p) ==> r**p == s", s=POWER_SUM, r="norm(x, p)"),
        have(
            "norm(x, p) <= 0 ==> inner(x, x) <= 0",
            "norm(x, p) == 0",
            f"{POWER_SUM} == 0",
            have("ForAll(x[k] == 0, (k, 1, d))", "Abs(x[k])**p <= Sum(Abs(x[j])**p, (j, 1, d))", "Abs(x[k])**p <= 0"),
            SQUARE_SUM,
        ),
    ],
    "holder": [
        have(
            "Every(a, Every(b, 0 < a and 0 < b ==> Abs(inner(x, y))/(a*b) <= "
            f"{POWER_SUM}/(p*a**p) + {DUAL_POWER_SUM}/(q*b**q)))",
            have(
                f"ForAll(Abs(x[k])*Abs(y[k])/(a*b) <= {YOUNG_BOUND}, (k, 1, d))",
                use_scalar_fact(YOUNG, u="Abs(x[k])", v="Abs(y[k])"),
            ),
            f"Sum(Abs(x[k])*Abs(y[k]), (k, 1, d))/(a*b) <= {POWER_SUM}/(p*a**p) + {DUAL_POWER_SUM}/(q*b**q)",
            "Abs(inner(x, y)) <= Sum(Abs(x[k])*Abs(y[k]), (k, 1, d))",
        ),
        use("p_norm_power", x="x", p="p"),
        use("p_norm_power", x="y", p="q"),
        split_cases(
            HOLDER,
            "0 < norm(x, p) and 0 < norm(y, q)",
            [specialize("norm(x, p)", "norm(y, q)"), "Abs(inner(x, y))/(norm(x, p)*norm(y, q)) <= 1"],
            [use("cauchy_schwarz_squared", x="x", y="y"), square("x"), square("y"), prove_scalar("inner(x, y) == 0")],
        ),
    ],
    "psd_complement_product": [
        "0 <= Trace(A + B)/d",
        have(
            "Every(z, 0 <= Trace(z.T*A*B*z))",
            use("psd_form", A="A", z="B*z"),
            use("psd_form", A="B", z="A*z"),
            split_cases(
                "0 <= Trace(z.T*A*B*z)",
                "0 < Trace(A + B)/d",
                ["0 <= Trace(A + B)/d*Trace(z.T*A*B*z)"],
                [
                    "Trace(A + B)/d == 0",
                    *(use("psd_form", A=matrix, z="z") for matrix in "AB"),
                    "Trace(z.T*A*z) == 0",
                    use("weighted_cauchy_schwarz", A="A", x="z", y="B*z"),
                ],
            ),
        ),
    ],
    "minimizer_quadratic_growth": [
        use("minimizer_inequality", f="x: f(x) + r*norm(x)**2", x="x", y="y", z="z", K="K"),
        have(f"Every(t, 0 < t and t <= 1 ==> (1 - t)*{GROWTH} <= {GROWTH_GAP})", *SEGMENT_STEPS),
        split_cases(
            f"{GROWTH} <= {GROWTH_GAP}",
            f"{GROWTH} <= {GROWTH_GAP}",
            if_false=[specialize(f"(1 - ({GROWTH_GAP})/({GROWTH}))/2")],
        ),
    ],
    "signed_max_norm": [
        have(
            f"ForAll(Expect({SOFT_TERM}) <= 2*{MGF_BOUND}, (j, 1, d))",
            have("ForAll(Abs(x[i][j]) <= r, (i, 1, n))", use("max_norm_upper_bound", x="x[i]")),
            have(
                "ForAll(cosh(lambda*x[i][j]) <= exp(lambda**2*r**2/2), (i, 1, n))",
                prove_scalar("cosh(lambda*x[i][j]) <= exp((lambda*x[i][j])**2/2)"),
                "(lambda*x[i][j])**2/2 <= lambda**2*r**2/2",
            ),
            f"{COSH_PRODUCT} <= Product(exp(lambda**2*r**2/2), (i, 1, n))",
            f"{COSH_PRODUCT} <= {MGF_BOUND}",
            *(f"Expect(exp({sign}lambda*{SIGNED_COORDINATE})) == {COSH_PRODUCT}" for sign in ("", "-")),
        ),
        f"Sum(Expect({SOFT_TERM}), (j, 1, d)) <= 2*d*{MGF_BOUND}",
        f"Expect({SOFT_MAXIMUM}) == Sum(Expect({SOFT_TERM}), (j, 1, d))",
        f"Expect({SOFT_MAXIMUM}) <= 2*d*{MGF_BOUND}",
        have(
            f"Every(sigma, log({SOFT_MAXIMUM}) <= log(2*d*{MGF_BOUND}) + {SOFT_MAXIMUM}/(2*d*{MGF_BOUND}) - 1)",
            f"0 < {SOFT_MAXIMUM}",
        ),
        f"Expect(log({SOFT_MAXIMUM})) <= log(2*d*{MGF_BOUND}) + Expect({SOFT_MAXIMUM})/(2*d*{MGF_BOUND}) - 1",
        f"Expect(log({SOFT_MAXIMUM})) <= log(2*d) + n*lambda**2*r**2/2",
        have(
            f"Every(sigma, norm({SIGNED_SUM}, oo) <= log({SOFT_MAXIMUM})/lambda)",
            cite("max_norm_soft_bound", v=SIGNED_SUM),
        ),
        f"Expect(norm({SIGNED_SUM}, oo)) <= Expect(log({SOFT_MAXIMUM}))/lambda",
    ],
    "rademacher_l1": [
        cite("rademacher_l1_value"),
        cite("signed_max_norm", **{"lambda": "sqrt(2*log(2*d)/n)/r"}),
    ],
    "cauchy_schwarz_squared": [
        split_cases(
            "inner(x, y)**2 <= inner(x, x)*inner(y, y)",
            "0 < inner(y, y)",
            [square("inner(y, y)*x - inner(x, y)*y")],
            ["y == 0"],
        )
    ],
    "norm_of_sum": [
        f"ForAll(inner({SUM}, x[k]) <= norm({SUM})*norm(x[k]), (k, a, b))",
        f"Sum(inner({SUM}, x[k]), (k, a, b)) <= norm({SUM})*{NORM_SUM}",
        f"norm({SUM})**2 == Sum(inner({SUM}, x[k]), (k, a, b))",
        f"0 <= {NORM_SUM}",
    ],
    "squared_norm_of_sum": [
        use("cauchy_schwarz_sum", f="k: 1", g="k: norm(x[k])**2", h="k: norm(x[k])", m="a", n="b"),
        f"{NORM_SUM}**2 <= (b - a + 1)*Sum(norm(x[k])**2, (k, a, b))",
        use("norm_of_sum", x="k: x[k]", a="a", b="b"),
    ],
    "max_norm_comparison": [
        SQUARE_SUM,
        *prove_in_coordinates("x[k]**2 <= Sum(x[j]**2, (j, 1, d))", "Abs(x[k]) <= norm(x)"),
        use("max_norm_least_bound", x="x", c="norm(x)"),
        use("max_norm_upper_bound", x="x"),
        *prove_in_coordinates("x[k]**2 <= norm(x, oo)**2"),
    ],
    "one_norm_comparison": [
        SQUARE_SUM,
        use("one_norm_in_coordinates", x="x"),
        "Sum(Abs(x[k]), (k, 1, d))**2 <= d*Sum(x[k]**2, (k, 1, d))",
        *prove_in_coordinates("Abs(x[k]) <= Sum(Abs(x[j]), (j, 1, d))", "Abs(x[k]) <= norm(x, 1)"),
        use("max_norm_least_bound", x="x", c="norm(x, 1)"),
        use("holder_one_max", x="x", y="x"),
    ],
    "one_norm_triangle": [
        *(use("one_norm_in_coordinates", x=vector) for vector in ("x", "y", "x + y", "x - y")),
        *(
            f"Sum(Abs(x[k] {sign} y[k]), (k, 1, d)) <= Sum(Abs(x[k]), (k, 1, d)) + Sum(Abs(y[k]), (k, 1, d))"
            for sign in "+-"
        ),
    ],
    "sup_over_ball": [
        bound_supremum,
        split_cases(
            "c + r*norm(y) <= Sup(x, c + inner(x, y), where=norm(x) <= r)",
            "0 < norm(y)",
            [evaluate_supremum("r*y/norm(y)")],
            [evaluate_supremum("0*y")],
        ),
    ],
    "sup_over_one_norm_ball": [
        bound_supremum,
        evaluate_supremum("0*y"),
        have(
            f"ForAll(r*Abs(y[k]) <= {ONE_NORM_SUPREMUM} - c, (k, 1, d))",
            "ForAll(inner(Basis(j, d), Basis(k, d)) == Piecewise((1, j == k), (0, True)), (j, 1, d))",
            use("one_norm_in_coordinates", x="Basis(k, d)"),
            "norm(Basis(k, d), 1) == Sum(Piecewise((1, j == k), (0, True)), (j, 1, d))",
            "norm(Basis(k, d), 1) == 1",
            evaluate_supremum("r*Basis(k, d)"),
            evaluate_supremum("-r*Basis(k, d)"),
        ),
        split_cases(
            f"c + r*norm(y, oo) <= {ONE_NORM_SUPREMUM}",
            "0 < r",
            [use("max_norm_least_bound", x="y", c=f"({ONE_NORM_SUPREMUM} - c)/r")],
        ),
    ],
    "sup_of_quadratic": [bound_supremum, evaluate_supremum("y/(2*r)")],
    "inverse_unique": [use("function_congruence", f="X: det(X)", y="A*B", z="Identity(d)"), "0 != det(A)"],
    "weighted_cauchy_schwarz": [use("cauchy_schwarz_squared", x="sqrt(A)*x", y="sqrt(A)*y")],
    "psd_trace_product": [use("psd_form", A="A", z="sqrt(B)")],
    "bilinear_form_zero": [
        "Every(y, A*y == 0)",
        "ForAll(A*Basis(k, d) == 0, (k, 1, d))",
        "ForAll(norm(A*Basis(k, d))**2 == 0, (k, 1, d))",
        use("trace_in_coordinates", A="A.T*A"),
        "Trace(A.T*A) == 0",
    ],
    "pd_invertible": [
        have(
            "Every(z, A*z == 0 ==> inner(z, z) <= 0)",
            split_cases("inner(z, z) <= 0", "0 < inner(z, z)", [use("pd_form", A="A", z="z")]),
        ),
    ],
    "pd_inverse": [
        have(
            "Every(z, 0 < inner(z, z) ==> 0 < Trace(z.T*Inverse(A)*z))",
            split_cases("0 < norm(Inverse(A)*z)**2", "0 < norm(Inverse(A)*z)**2", (), ["Inverse(A)*z == 0"]),
            use("pd_form", A="A", z="Inverse(A)*z"),
        )
    ],
    "pd_sqrt": [
        use("matrix_sqrt_square", A="A"),
        have(
            "Every(z, 0 < inner(z, z) ==> 0 < Trace(z.T*sqrt(A)*z))",
            use("pd_form", A="A", z="z"),
            use("psd_form", A="sqrt(A)", z="z"),
            use("weighted_cauchy_schwarz", A="sqrt(A)", x="z", y="sqrt(A)*z"),
        ),
    ],
    "psd_eigenvalues": [use("min_eigenvalue_greatest_bound", A="A", c="0"), use("eigenvalue_order", A="A")],
    "pd_min_eigenvalue": [
        have(
            "Every(z, A*z == eigenvalue(A, d)*z and inner(z, z) == 1 ==> 0 < eigenvalue(A, d))",
            use("pd_form", A="A", z="z"),
        ),
        use("eigenvector_exists", A="A", k="d", c="eigenvalue(A, d)"),
        use("eigenvalue_order", A="A"),
    ],
    "pd_det": [
        use("pd_min_eigenvalue", A="A"),
        use("eigenvalue_order", A="A"),
        "ForAll(0 < eigenvalue(A, k), (k, 1, d))",
        "0 < Product(eigenvalue(A, k), (k, 1, d))",
        use("det_of_eigenvalues", A="A"),
    ],
    "det_trace_bound": [
        use("psd_eigenvalues", A="A"),
        "0 <= Product(eigenvalue(A, k), (k, 1, d))",
        prove_scalar("Product(eigenvalue(A, k), (k, 1, d)) <= (Sum(eigenvalue(A, k), (k, 1, d))/d)**d"),
        use("det_of_eigenvalues", A="A"),
        use("trace_in_eigenbasis", A="A", M="A", g="k: eigenvalue(A, k)"),
    ],
    "matrix_determinant_lemma": [
        use("sylvester_determinant", A="Inverse(A)*u", B="v.T"),
        use("det_product", A="A", B="Identity(d) + Inverse(A)*u*v.T"),
        use("function_congruence", f="X: det(X)", y="A*(Identity(d) + Inverse(A)*u*v.T)", z="A + u*v.T"),
    ],
    "sherman_morrison": [
        use("inverse_unique", A="A + u*v.T", B="Inverse(A) - Inverse(A)*u*v.T*Inverse(A)/(1 + Trace(v.T*Inverse(A)*u))")
    ],
    "operator_norm_form": [
        have(
            "Every(z, Abs(inner(z, A*z)) <= operator_norm(A)*norm(z)**2)",
            use("operator_norm_product", A="A", x="z"),
            use("cauchy_schwarz_vectors", x="z", y="A*z"),
        )
    ],
    "operator_norm_le_frobenius": [
        have("Every(z, norm(A*z) <= norm(A)*norm(z))", use("frobenius_norm_product", A="A", x="z"))
    ],
    "frobenius_norm_product": [use("cauchy_schwarz_squared", x="A", y="A*x*x.T")],
    "jensen_vectors": [
        have(
            f"Every(g, subgradient(f(x), x, {MEAN}, g) ==> 0 <= {JENSEN_GAP})",
            have(
                f"ForAll(p[k]*(f({MEAN}) + inner(g, y[k] - {MEAN})) <= p[k]*f(y[k]), (k, a, b))",
                use("subgradient_inequality", f="x: f(x)", x="x", y=MEAN, z="y[k]", g="g"),
            ),
            f"Sum(p[k]*(f({MEAN}) + inner(g, y[k] - {MEAN})), (k, a, b)) <= Sum(p[k]*f(y[k]), (k, a, b))",
            f"Sum(p[k]*inner(g, y[k]), (k, a, b)) == inner(g, {MEAN})",
        ),
        use("subgradient_exists", f="x: f(x)", x="x", y=MEAN, c=JENSEN_GAP),
    ],
    "lipschitz_subgradient": [
        use("subgradient_inequality", f="x: f(x)", x="x", y="y", z="y + g", g="g"),
        use("lipschitz_inequality", f="x: f(x)", x="x", y="y + g", z="y", L="L"),
        "norm(g)**2 <= L*norm(g)",
    ],
    "lipschitz_gradient": [
        use("subgradient_criterion", f="x: f(x)", x="x", y="y", g=GRADIENT_Y),
        use("lipschitz_subgradient", f="x: f(x)", x="x", y="y", g=GRADIENT_Y, L="L"),
    ],
    "descent_lemma": [
        have(
            f"Every(t, 0 <= t and t <= 1 ==> inner(Gradient({DESCENT_GAP}, u, {SEGMENT_POINT}), z - y) <= 0)",
            f"norm(Gradient(f(x), x, {SEGMENT_POINT}) - {GRADIENT_Y}) <= L*t*norm(z - y)",
            use("cauchy_schwarz_vectors", x=f"Gradient(f(x), x, {SEGMENT_POINT}) - {GRADIENT_Y}", y="z - y"),
        ),
        use("gradient_mean_value", f=f"u: {DESCENT_GAP}", x="u", y="y", z="z"),
    ],
    "smooth_convex_lower_bound": [
        use("descent_lemma", f="x: f(x)", x="x", y="z", z=GRADIENT_STEP, L="L"),
        use("convex_gradient_inequality", f="x: f(x)", x="x", y="y", z=GRADIENT_STEP),
    ],
    "minimizer_stationary": [
        use("minimizer_first_order", f="x: f(x)", x="x", y="y", z=f"y - {GRADIENT_Y}", K="WholeSpace(m, n)")
    ],
}
