"""Random terms about one space and one class, and random finite models to evaluate them in."""

from flint import fmpq

from symvc.kernel.probability.language import (
    RADEMACHER_LAW,
    RADEMACHER_SORT,
    make_application,
    make_entry,
    make_law,
    make_supremum,
)
from symvc.kernel.probability.models import FiniteModel, is_true_in_model
from symvc.kernel.terms import FUNCTION, INTEGER, ONE, Sort, make_number, make_term, make_variable

SPACE, CLASS = Sort("space", "D"), Sort("class", "H")
D = make_law(SPACE)
z, w, h, g = make_variable("z", SPACE), make_variable("w", SPACE), make_variable("h", CLASS), make_variable("g", CLASS)
S, T = make_variable("S", Sort("sample", SPACE)), make_variable("T", Sort("sample", SPACE))
rademacher_variable, sigma = (
    make_variable("s", RADEMACHER_SORT),
    make_variable("sigma", Sort("sample", RADEMACHER_SORT)),
)
x, m, i, k = make_variable("x"), make_variable("m", INTEGER), make_variable("i", INTEGER), make_variable("k", INTEGER)
A = make_variable("A", Sort("choice", CLASS))
LAWS = {
    z: D,
    w: D,
    rademacher_variable: RADEMACHER_LAW,
    S: make_term("iid", D, m),
    T: make_term("iid", D, m),
    sigma: make_term("iid", RADEMACHER_LAW, m),
}
LABELS = make_term("labels", z, make_application("H", h, z))
VALUES = [fmpq(n, 2) for n in (-4, -2, 0, 1, 2, 6)]


def make_mean(variable, body):
    return make_term("expect", variable, body, LAWS[variable])


def make_sample_sum(body, op="sum"):
    return make_term(op, i, body, ONE, m)


def make_sign(index):
    return make_term("sign", make_entry(sigma, index))


class RandomTables(dict):
    def __init__(self, random, members):
        self.random, self.members = random, members

    def __missing__(self, row):
        labels = [fmpq(1), fmpq(-1)] if row[0].name in ("H", "y") else VALUES
        self[row] = self.random.choice(labels if row[0].sort == FUNCTION else self.members)
        return self[row]


def generate_model(random, max_size=2):
    """Return a random model in which H and y are 1 or -1, every module variable has a value, and i and k are valid
    indices.
    """
    size, point_count = random.randint(1, max_size), random.randint(2, max_size)
    empty = FiniteModel({SPACE: point_count, CLASS: random.randint(1, 3)}, size, {})
    weights = [random.randint(0, 3) + (position == 0) for position in range(point_count)]
    values = {D: tuple(fmpq(weight, sum(weights)) for weight in weights), m: fmpq(size), x: random.choice(VALUES)}
    values |= {index: fmpq(random.randint(1, size)) for index in (i, k)}
    values |= {v: random.choice(empty.get_elements(v.sort)) for v in (z, w, h, g, S, T, rademacher_variable, sigma)}
    return FiniteModel(empty.sizes, size, values, RandomTables(random, empty.get_elements(CLASS)))


def make_leaves(points=(), members=(), others=()):
    labels = [make_application("H", member, point) for member in members for point in points]
    return [
        *(make_application(name, point) for name in "fy" for point in points),
        *labels,
        *others,
        x,
        make_number(2),
        make_number(-1),
    ]


def generate_term(random, operands, depth=2):
    """Return a random combination of `operands`, using only operations that keep every value rational."""
    if depth == 0 or random.random() < 0.2:
        return random.choice(operands)
    a, b = generate_term(random, operands, depth - 1), generate_term(random, operands, depth - 1)
    return random.choice(
        [a + b, a - b, a * b, a * b, make_term("abs", a), make_term("max", a, b), make_term("indicator", a < b)]
    )


def generate_closed_term(random, depth=3, points=(), members=(), samples=()):
    """Return a random term with binders, whose only free random elements are `points`, `members` and `samples`."""
    kind = random.choice(["point", "sample", "sum", "sup", "arithmetic", "arithmetic"]) if depth else "leaf"
    if kind == "point":
        point = random.choice([z, w])
        return make_mean(point, generate_closed_term(random, depth - 1, (*points, point), members, samples))
    if kind == "sample" or (kind == "sum" and not samples):
        sample = random.choice([S, T, sigma])
        return make_mean(
            sample, generate_closed_term(random, depth - (kind == "sample"), points, members, (*samples, sample))
        )
    if kind == "sum":
        entries = [make_entry(sample, i) for sample in samples if sample is not sigma]
        return make_sample_sum(
            generate_term(random, make_leaves([*points, *entries], members, [make_sign(i)] * 3 * (sigma in samples)), 1)
        )
    if kind == "sup":
        return make_supremum(h, generate_closed_term(random, depth - 1, points, (*members, h), samples))
    if kind == "arithmetic":
        return generate_term(
            random, [generate_closed_term(random, depth - 1, points, members, samples) for _ in range(2)], 1
        )
    entries = [make_entry(sample, ONE) for sample in samples if sample is not sigma]
    return generate_term(random, make_leaves([*points, *entries], members), 1)


def check_theorem(theorem, finite_model):
    """Assert that `theorem` is true in `finite_model`, and return whether its antecedent holds there."""
    assert not theorem.hypotheses
    assert is_true_in_model(finite_model, theorem.conclusion), theorem
    return theorem.conclusion.op != "implies" or is_true_in_model(finite_model, theorem.conclusion.args[0])
