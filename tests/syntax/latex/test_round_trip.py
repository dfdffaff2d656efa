"""All printer output parses, and its most likely reading is the printed term."""

from hypothesis import given, settings
from hypothesis import strategies as st

from symvc.kernel.lowering import lower_term
from symvc.kernel.terms import FUNCTION, INFINITY, INTEGER, PI, make_number, make_term, make_variable, substitute
from symvc.printing.latex import Notation, to_latex
from symvc.printing.written_form import to_written_form
from symvc.syntax.conversion import to_kernel_term
from symvc.syntax.latex import parse_readings

NAMES = "a b c d k m n p s t x y B C K L M N R T alpha delta epsilon gamma lambda mu sigma ell"
DECORATED = "delta_1 x_0 x_12 R_hat mu_bar d_VC lambda_star delta' E_in margin"
INDEX = make_variable("i", INTEGER)

VARIABLES = [make_variable(name) for name in f"{NAMES} {DECORATED}".split()]
NUMBERS = [*map(make_number, (2, 3, 10, 128)), make_term("decimal", data="0.5"), PI, make_term("e")]
INDEXED = [
    INDEX,
    make_term("apply", make_variable("w", FUNCTION), INDEX),
    make_term("apply", make_variable("f", FUNCTION), INDEX),
]
LIMITS = [
    make_number(0),
    make_number(1),
    make_variable("n"),
    make_term("add", make_variable("m"), make_term("neg", make_number(1))),
]
UNARY = ["neg", "sqrt", "exp", "log", "abs", "floor", "ceiling", "factorial", "cosh", "sinh", "tanh"]
BINARY = ["div", "div", "pow", "pow", "binomial", "logbase", "max", "min"]

randoms = st.randoms(use_true_random=True)  # seeded by Hypothesis, and far more varied than its recursive trees


def generate_term(random, depth, in_range=False):
    if depth == 0 or random.random() < 0.15:
        return random.choice(random.choice([VARIABLES, NUMBERS, INDEXED if in_range else VARIABLES]))
    kind = random.random()
    if kind < 0.1 and not in_range:
        op = random.choice(["sum", "product"])
        hi = random.choice([*LIMITS, INFINITY] if op == "sum" else LIMITS)
        return make_term(op, INDEX, generate_term(random, depth - 1, in_range=True), random.choice(LIMITS), hi)
    ops, count = (["add", "mul"], random.choice([2, 3])) if kind < 0.5 else (BINARY, 2) if kind < 0.75 else (UNARY, 1)
    op, arguments = random.choice(ops), [generate_term(random, depth - 1, in_range) for _ in range(count)]
    return arguments[0] if op == "abs" == arguments[0].op else make_term(op, *arguments)  # ||x|| is read as a norm


def generate_relation(random, depth, in_range=False):
    op = random.choice(["lt", "le", "eq", "ne", "gt", "ge"])
    return make_term(op, generate_term(random, depth, in_range), generate_term(random, depth, in_range))


def generate_formula(random):
    match op := random.choice(["relation", "and", "or", "implies", "iff", "every", "indicator"]):
        case "relation":
            return generate_relation(random, 2)
        case "every":
            return make_term(op, INDEX, generate_relation(random, 1, in_range=True), *random.sample(LIMITS, 2))
        case "indicator":
            return make_term("le", make_term(op, generate_relation(random, 1)), generate_term(random, 1))
    return make_term(op, generate_relation(random, 1), generate_relation(random, 1))


def canonicalize(term):
    """Return the core form with sorted summands, which is independent of bracketing and of the order of a sum."""
    core = lower_term(term)
    arguments = [canonicalize(argument) for argument in core.args]
    if core.op in ("add", "and"):
        arguments = sorted(set(arguments) if core.op == "and" else arguments, key=lambda part: part.key)
    return make_term(core.op, *arguments, data=core.data) if arguments else core


def assert_round_trips(term, **style):
    latex = to_latex(term, **style)
    readings = [canonicalize(to_kernel_term(reading)) for reading in parse_readings(latex)]
    assert canonicalize(term) in (readings if "^T" in latex else readings[:1]), latex  # x^T y is likelier a transpose


@settings(max_examples=600)
@given(randoms, st.booleans())
def test_expression_round_trips(random, inline):
    assert_round_trips(generate_term(random, 3), inline=inline)


@settings(max_examples=300)
@given(randoms)
def test_formula_round_trips(random):
    assert_round_trips(generate_formula(random), notation=Notation(log="ln"))


@settings(max_examples=200)
@given(randoms)
def test_core_term_round_trips(random):
    assert_round_trips(to_written_form(lower_term(generate_term(random, 2))))


def test_canonical_form_distinguishes_terms():
    term = make_term("div", make_variable("a"), make_term("mul", make_variable("b"), make_variable("c")))
    assert canonicalize(term) is not canonicalize(to_kernel_term(parse_readings("(a/b) c")[0]))
    assert canonicalize(term) is not canonicalize(substitute(term, {make_variable("c"): make_variable("d")}))
