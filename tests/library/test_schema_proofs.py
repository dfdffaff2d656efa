"""Every proved schema has a kernel proof, which uses only the entries before it.

The prover finds most proofs. For the others, a function in SCRIPTS supplies the steps.
"""

import re
import sys
from functools import partial

import pytest

from symvc.automation.context import Context
from symvc.automation.expectation_rules import derive_expectation_monotonicity
from symvc.automation.order_rules import derive_product_sign
from symvc.automation.proof_steps import discharge_premises
from symvc.automation.sum_rules import derive_split, derive_sum_sign
from symvc.automation.tactics.analysis.asymptotics import LimitFinder
from symvc.automation.tactics.arithmetic.strategy import create_context
from symvc.automation.tactics.probability.scalar_abstraction import prove_from_facts
from symvc.automation.tactics.probability.strategy import PROBABILITY
from symvc.automation.tactics.sums.proof_steps import (
    derive_equation,
    prove_by_adding,
    require_premises,
    to_difference_form,
)
from symvc.automation.tactics.sums.rational_functions import NotApplicableError
from symvc.automation.tactics.sums.termwise import prove_member_bound
from symvc.kernel.arithmetic import derive_by_arithmetic
from symvc.kernel.axioms import derive_induction
from symvc.kernel.budget import time_limit
from symvc.kernel.calculus import derive_mean_value
from symvc.kernel.linear_algebra.language import has_linear_algebra
from symvc.kernel.sums import derive_sum_linearity
from symvc.kernel.terms import (
    FALSE,
    INTEGER,
    ONE,
    TRUE,
    ZERO,
    eq,
    exp,
    get_conjuncts,
    make_and,
    make_implies,
    make_term,
    make_variable,
    replace_body,
    substitute,
)
from symvc.kernel.theorem import (
    RuleError,
    apply_discharge,
    apply_generalisation,
    apply_instantiation,
    apply_modus_ponens,
    apply_rewrite,
    apply_specialisation,
    apply_weakening,
    derive_assumption,
    derive_conjunction,
)
from symvc.library import list_entries, schemas
from symvc.library.schemas import instantiate_entry
from tests.kernel.oracle import j, k, m, n, parse_core_formula, parse_core_term, x, y, z

NAMES = [entry.name for entry in list_entries("schema")]
PROVED_NAMES = [
    entry.name
    for entry in list_entries("schema")
    if entry.status == "proved" and not has_linear_algebra(entry.lemma.statement.claim)
]
RLIMIT = 10**6


def prove_by_arithmetic(context, goal, *facts):
    return derive_by_arithmetic([*context.facts.values(), *facts], goal, RLIMIT)


def prove_all(context, *texts):
    return [context.prove(parse_core_formula(text)) for text in texts]


def prove_exp_increasing(context, goal):
    case = context.with_assumptions(x < y)
    increasing = apply_discharge(x < y, case.discharge_condition(derive_mean_value(exp(z), z, x, y, "lt")))
    return prove_from_both_orders(increasing, context, goal)


def prove_from_both_orders(theorem, context, goal):
    equality = parse_core_formula("x == y")
    congruence = apply_rewrite(
        context.prove(parse_core_formula("exp(y) == exp(y)")),
        derive_assumption(equality),
        parse_core_formula("exp(x) == exp(y)"),
    )
    converse = apply_instantiation(theorem, {x: y, y: x})
    return prove_by_arithmetic(context, goal, theorem, converse, apply_discharge(equality, congruence))


def prove_exp_order(context, goal):
    return prove_from_both_orders(instantiate_entry("exp_lt_exp"), context, goal)


def prove_absorption(context, goal):
    steps = instantiate_entry("binomial_next_column", x=x + 1), instantiate_entry("binomial_next_row")
    return prove_by_arithmetic(context, goal, *steps)


def prove_series_positive(context, goal):
    split = derive_equation(context, derive_split(goal.args[1], m))
    first_term, tail = split.conclusion.args[1].args
    tail_sign = require_premises(context, derive_sum_sign(tail, "le"))
    return prove_by_arithmetic(context, goal, split, tail_sign, context.prove(0 < first_term))


def prove_series_zero(context, goal):
    series = goal.args[1]
    negation = derive_equation(context, derive_sum_linearity([(-ONE, series)]))
    signs = [require_premises(context, derive_sum_sign(s, "le")) for s in (series, negation.conclusion.args[1])]
    return prove_by_arithmetic(context, goal, negation, *signs)


def prove_binomial_term_bound(context, goal):
    row = require_premises(context, instantiate_entry("binomial_theorem", k=j))
    return prove_by_arithmetic(context, goal, row, prove_member_bound(context, row.conclusion.args[0], k))


def prove_binomial_half_row(context, goal):
    row = require_premises(context, instantiate_entry("binomial_theorem", k=j, n=n - 1, x=ONE, y=ONE))
    first = derive_equation(context, derive_split(row.conclusion.args[0], k - 2))
    head, rest = first.conclusion.args[1].args
    second = derive_equation(context, derive_split(rest, k))
    pair, tail = second.conclusion.args[1].args
    signs = [require_premises(context, derive_sum_sign(part, "le")) for part in (head, tail)]
    return prove_by_arithmetic(context, goal, row, first, second, *signs, context.prove(goal.args[0] <= pair))


def prove_binomial_row(base, context, goal):
    term_bound = require_premises(context, instantiate_entry("binomial_term_bound", x=base, y=ONE))
    return prove_by_adding(
        context, goal, derive_product_sign(to_difference_form(term_bound), context.prove(0 <= base**-k))
    )


def prove_from_stirling(context, goal):
    bounds = require_premises(context, instantiate_entry("stirling"))
    return prove_by_arithmetic(context, goal, bounds, *prove_all(context, "1/(12*n + 1) > 0", "log(n) + log(2*pi) > 0"))


def prove_jensen_log(context, goal):
    exponential = require_premises(context, instantiate_entry("jensen_sum_exp"))
    weight, moment, mass = (parse_core_term(f"Sum({body}, (k, m, n))") for body in ("f[k]", "f[k]*u[k]", "g[k]"))
    scalar = create_context(parse_core_formula("x*exp(y/x) <= z and 0 < x and 0 < z"))
    theorem = scalar.prove(parse_core_formula("y <= x*log(z/x)"))
    instance = apply_instantiation(apply_discharge(make_and(*scalar.facts), theorem), {x: weight, y: moment, z: mass})
    return prove_by_arithmetic(context, goal, exponential, instance)


def prove_second_moment(context, goal):
    weights = ("-1", "f[k]*u[k]**2"), ("a + b", "f[k]*u[k]"), ("-a*b", "f[k]")
    pairs = [(parse_core_term(weight), parse_core_term(f"Sum({body}, (k, m, n))")) for weight, body in weights]
    linearity = derive_equation(context, derive_sum_linearity(pairs))

    def prove_term(inner, term_goal):
        return prove_by_arithmetic(inner, term_goal, *prove_all(inner, "0 <= f[k]", "a <= u[k]", "u[k] <= b"))

    sign = require_premises(context, derive_sum_sign(linearity.conclusion.args[1], "le"), prove_term)
    return prove_by_arithmetic(context, goal, linearity, sign)


def prove_binomial_partial_sum(context, goal):
    """Induct on n, with bounds on the last term beside the bound on the sum."""
    total, last = "Sum(binomial(x, k), (k, 0, n))", "binomial(x, n)"
    bounds = [f"(x - n)**n <= {last}*n!", f"{last}*n! <= x**n", f"{last} <= {total}", f"{total}*n! <= (x + n)**n"]
    rule = derive_induction(make_implies(n < x, make_and(*map(parse_core_formula, bounds))), n, ZERO)
    base, step = rule.conclusion.args[0].args
    hypothesis, successor = step.args[1].args
    step_context = create_context(0 <= n, n + 1 < x)
    facts = prove_all(
        step_context,
        "0 < n! and (n + 1)! == (n + 1)*n!",
        f"Sum(binomial(x, k), (k, 0, n + 1)) == {total} + binomial(x, n + 1)",
        "0 < (x - n)**n and (x - (n + 1))**(n + 1) <= (x - n)*(x - n)**n",
        "x**(n + 1) == x*x**n and x**n <= (x + n)**n",
        "(x + n + 1)*(x + n)**n <= (x + n + 1)**(n + 1)",
    )
    premises = [derive_assumption(hypothesis), instantiate_entry("binomial_next_column", k=n), *facts]
    flat_bounds = [parse_core_formula(re.sub(r"\bn\b", "(n + 1)", bound)) for bound in bounds]
    next_bounds = [
        step_context.restate(prove_by_arithmetic(step_context, flat, *premises), bound)
        for flat, bound in zip(flat_bounds, successor.args[1].args, strict=True)
    ]
    step_theorem = apply_discharge(hypothesis, apply_discharge(n + 1 < x, derive_conjunction(*next_bounds)))
    induction = apply_modus_ponens(
        rule, derive_conjunction(create_context().prove(base), apply_generalisation(n, step_theorem))
    )
    d = make_variable("d", INTEGER)
    instance = require_premises(context, require_premises(context, apply_specialisation(induction, d)))
    scalings = [
        context.prove(substitute(parse_core_formula(text), {n: d}))
        for text in ("0 < x**n and 0 < n!", "(1 - n/x)**n*x**n == (x - n)**n", "(1 + n/x)**n*x**n == (x + n)**n")
    ]
    return prove_by_arithmetic(context, goal, instance, *scalings)


def prove_cauchy_schwarz_expectation(scalar_context, goal):
    """The expectations of four squares are nonnegative."""
    context = Context(PROBABILITY).with_assumptions(*scalar_context.facts)
    mixed, (first, second) = goal.args[0].args[0], goal.args[1].args
    f, g = mixed.args[1].args
    roots = (f + g, f - g, mixed * f - first * g, second * f - mixed * g)
    rules = (derive_expectation_monotonicity(replace_body(mixed, root**2), "le") for root in roots)
    signs = [discharge_premises(context, rule) for rule in rules]
    return context.restate(prove_from_facts(context, context.to_sign_form(goal), signs), goal)


def prove_pythagorean_identity(context, goal):
    return context.restate(instantiate_entry("cos_difference", y=x), goal)


def prove_exact_angle(differences, context, goal):
    """Derive the sine and cosine of an angle from the formulas for `differences`, pairs of multiples of pi."""
    angle = goal.args[0].args[0].args[0]
    facts = [instantiate_entry("right_angle"), instantiate_entry("pythagorean_identity", x=angle)]
    for first, second in differences:
        for op in ("sin", "cos"):
            fact = instantiate_entry(f"{op}_difference", x=parse_core_term(first), y=parse_core_term(second))
            facts.append(context.restate(fact, eq(*map(context.normalize, fact.conclusion.args))))
    signs = [context.prove_quickly(0 < part.args[0]) for part in goal.args]
    return prove_by_arithmetic(context, goal, *facts, *signs)


def prove_gamma_factorial(context, goal):
    rule = derive_induction(goal, n, ZERO)
    base, step = rule.conclusion.args[0].args
    hypothesis, successor = step.args[1].args
    step_context = create_context(0 <= n)
    recurrence = require_premises(step_context, instantiate_entry("gamma_recurrence", x=n + 1))
    facts = [derive_assumption(hypothesis), recurrence, *prove_all(step_context, "(n + 1)! == (n + 1)*n!")]
    flat = prove_by_arithmetic(step_context, eq(recurrence.conclusion.args[0], parse_core_term("(n + 1)!")), *facts)
    step_theorem = apply_generalisation(n, apply_discharge(hypothesis, step_context.restate(flat, successor)))
    induction = apply_modus_ponens(rule, derive_conjunction(create_context().prove(base), step_theorem))
    return require_premises(context, apply_specialisation(induction, n))


def prove_gamma_limit(context, goal):
    """The error of Stirling's formula is at most 1/t."""
    t, ratio, value = goal.args
    finder = LimitFinder(context, t)
    error = (ratio - value) * t
    bounds = derive_conjunction(finder.inner.prove(0 <= error), finder.inner.prove(error <= 1))
    magnitude = prove_by_arithmetic(context, make_term("abs", error) <= 1, bounds)
    vanishing = finder.derive_bounded_product(error, ONE, finder.find_limit(1 / t).theorem, magnitude)
    return finder.restate(finder.combine("add", vanishing, finder.derive_constant(value)), ratio, value=value)


SCRIPTS = {
    "limit_gamma": prove_gamma_limit,
    "pythagorean_identity": prove_pythagorean_identity,
    "half_right_angle": partial(prove_exact_angle, [("pi/2", "pi/4")]),
    "third_right_angle": partial(prove_exact_angle, [("pi/2", "pi/6"), ("pi/3", "pi/6")]),
    "gamma_factorial": prove_gamma_factorial,
    "cauchy_schwarz_expectation": prove_cauchy_schwarz_expectation,
    "binomial_partial_sum": prove_binomial_partial_sum,
    "series_positive": prove_series_positive,
    "series_zero": prove_series_zero,
    "exp_lt_exp": prove_exp_increasing,
    **dict.fromkeys(("exp_le_exp", "exp_eq_exp", "exp_ne_exp"), prove_exp_order),
    "binomial_absorption": prove_absorption,
    "binomial_term_bound": prove_binomial_term_bound,
    "binomial_le_half_row": prove_binomial_half_row,
    "binomial_le_row": partial(prove_binomial_row, ONE),
    "binomial_le_tilted_row": partial(prove_binomial_row, parse_core_term("t")),
    **{name: prove_from_stirling for name in NAMES if name.startswith("log_factorial")},
    "jensen_sum_log": prove_jensen_log,
    "second_moment_bound": prove_second_moment,
}


def clear_theorem_caches():
    for name, module in list(sys.modules.items()):
        if name.startswith("symvc.automation."):
            for value in list(vars(module).values()):
                if type(value).__name__ == "_lru_cache_wrapper" and value.__module__ == name:
                    value.cache_clear()


@pytest.fixture
def allowed_names(monkeypatch):
    """The entries that a proof may use. Any other gets the premise FALSE, or is rejected if it has no premise."""
    names, load_schema = set(), schemas.load_schema

    def load_allowed_schema(name):
        theorem, variables = load_schema(name)
        if name in names:
            return theorem, variables
        if theorem.conclusion.op != "implies":
            raise RuleError(f"entry {name} is not allowed")
        antecedent, consequent = theorem.conclusion.args
        absurdity = make_and(FALSE, antecedent)
        return apply_discharge(absurdity, apply_weakening(derive_assumption(absurdity), consequent)), variables

    clear_theorem_caches()
    monkeypatch.setattr(schemas, "load_schema", load_allowed_schema)
    yield names
    clear_theorem_caches()


def prove_entry(name):
    statement = STATEMENTS[name]
    antecedent, goal = statement.args if statement.op == "implies" else (TRUE, statement)
    context = create_context(antecedent)
    with time_limit(120):
        theorem = SCRIPTS[name](context, goal) if name in SCRIPTS else context.prove(goal)
    assert theorem is not None
    assert theorem.conclusion is goal
    assert theorem.hypotheses <= {antecedent, *get_conjuncts(antecedent)}
    assert not theorem.cites


STATEMENTS = {name: schemas.load_schema(name)[0].conclusion for name in PROVED_NAMES}


@pytest.mark.parametrize("name", PROVED_NAMES)
def test_schema_is_proved_from_earlier_entries(name, allowed_names):
    allowed_names.update(NAMES[: NAMES.index(name)])
    prove_entry(name)


@pytest.mark.parametrize(("name", "error"), [("exp_le_exp", RuleError), ("series_zero", NotApplicableError)])
def test_a_proof_fails_without_the_earlier_entries(name, error, allowed_names):
    with pytest.raises(error):
        prove_entry(name)
