"""Generate claims as text: instances of true claims, near misses of them, and random claims."""

import re

from tests.automation.tactics.linear_algebra.claims import read_claims
from tests.linear_algebra.corpus import read_lines

# Pairs of a line and its declarations, which are None for those of `corpus.py`.
TRUE_CLAIMS = [(line, None) for line in read_lines("true_claims.txt")]
TRUE_CLAIMS += [(claim.line.replace(" | ", "; "), claim.let) for claim in read_claims()]
# The alternatives for each kind of term. `{s}` is a scalar, `{v}` a vector and `{m}` a square matrix.
LEAVES = {"s": ["a", "a", "c", "1", "2", "(1/2)", "d"], "v": ["x", "x", "y", "z"], "m": ["A", "A", "B", "Identity(d)"]}
BRANCHES = {
    "s": [
        *("({s} + {s})", "({s} - {s})", "{s}*{s}", "({s})**2", "Abs({s})", "Max({s}, {s})", "({s}/({s}))", "sqrt({s})"),
        *(
            "inner({v}, {v})",
            "inner({v}, {v})",
            "norm({v})",
            "norm({v})",
            "norm({v})**2",
            "norm({v}, 1)",
            "norm({v}, oo)",
        ),
        *("inner({v}, {m}*{v})", "Trace({m})", "Trace({m})", "det({m})", "norm({m})", "operator_norm({m})", "({v})[1]"),
        *("max_eigenvalue({m})", "min_eigenvalue({m})", "named_norm({v}, N)", "dual_norm({v}, N)", "f({v})"),
        *("Sum(inner(v[t], {v}), (t, 1, T))", "norm({v}, {m})"),
    ],
    "v": [
        *("({v} + {v})", "({v} - {v})", "({v} - {v})", "({s}*{v})", "({m}*{v})", "({m}*{v})", "projection(K, {v})"),
        *("grad(f, {v})", "Sum(v[t], (t, 1, T))", "Basis(1, d)"),
    ],
    "m": [
        *("({m} + {m})", "({m} - {m})", "({m}*{m})", "({m}*{m})", "({m}).T", "({s}*{m})", "({v}*({v}).T)"),
        *("Inverse({m})", "sqrt({m})", "({m})**2"),
    ],
}
FORMULAS = [
    *("{s} <= {s}", "{s} <= {s}", "0 <= {s}", "0 < {s}", "{s} == {s}", "{v} == {v}", "{m} == {m}", "{m} <= {m}"),
    *("psd({m})", "pd({m})", "symmetric({m})", "contains(K, {v})", "convex({s}, x)", "lipschitz({s}, x, 2)"),
    *("Gradient({s}, x) == {v}", "smooth({s}, x, 2)"),
]
HYPOTHESES = [
    *("psd(A)", "psd(B)", "pd(A)", "pd(B)", "symmetric(A)", "symmetric(B)", "orthogonal(A)", "A*A == A", "A <= B"),
    *("det(A) != 0", "A*B == B*A", "A*x == a*x", "a > 0", "c >= 1", "0 <= a", "a <= 1", "T >= 1", "x != 0", "d >= 2"),
    *("norm(x) == 1", "norm(y) <= 1", "inner(x, y) == 0", "contains(K, x)", "contains(K, y)", "convex(f(x), x)"),
    *("smooth(f(x), x, 2)", "lipschitz(f(x), x, 1)", "minimizer(f(x), x, y)", "subgradient(f(x), x, y, z)"),
]
REPLACEABLE_NAMES = [*zip("xyzu", "vvvv", strict=True), ("A", "m"), ("B", "m"), ("a", "s"), ("c", "s")]
MUTATIONS = [
    *((r"(?<![\w.])\d+", new) for new in ("0", "1", "2", "3", "4")),
    *((r" (<=|>=|<|>|==|!=) ", f" {new} ") for new in ("<=", ">=", "<", ">", "==")),
    *((r" \+ ", " - "), (r" - ", " + "), (r"\.T\b", ""), (r"\*\*2", ""), (r"\b(sqrt|Inverse|Abs)\(", "("), (r"/", "*")),
    *((r"\b[xyz]\b", new) for new in "xyz"),
    *((r"\b[ABC]\b", new) for new in ("A", "B", "A.T")),
    *((r"\b([ABC])\*([ABC])\b", r"\2*\1"), (r"\bpd\b", "psd"), (r"\bpsd\b", "symmetric"), (r"\bpsd\b", "pd")),
    *((r", (1|oo)\)", ")"), (r"\boperator_norm\b", "norm"), (r"\bdual_norm\b", "named_norm"), (r"\bmax_", "min_")),
    *((r"\bmin_", "max_"), (r"\bsmooth\b", "lipschitz"), (r"\bTrace\b", "det"), (r"\bd\b(?!\))", "1")),
    *((r"\[t \+ 1\]", "[t]"), (r"\(t, 1,", "(t, 0,"), (r"\(t, 1,", "(t, 2,"), (r"\bK\b", "WholeSpace(d)")),
]


def expand_template(random, template, depth):
    def generate_term(match):
        options = BRANCHES if depth > 0 and random.random() < 0.75 else LEAVES
        return expand_template(random, random.choice(options[match[1]]), depth - 1)

    return re.sub(r"\{([svm])\}", generate_term, template)


def generate_instance(random):
    """Return a true claim in which a free name may be replaced by a term, which can make it undefined."""
    line, let = random.choice(TRUE_CLAIMS)
    name, kind = random.choice(
        [pair for pair in REPLACEABLE_NAMES if re.search(rf"\b{pair[0]}\b", line)] or [("x", "v")]
    )
    term = expand_template(random, random.choice(BRANCHES[kind]), random.randint(0, 1))
    return re.sub(rf"\b{name}\b", f"({term})", line), let


def generate_near_miss(random):
    """Return a true claim without one of its hypotheses, or with one or two small changes."""
    line, let = generate_instance(random) if random.random() < 0.3 else random.choice(TRUE_CLAIMS)
    claim, *given = line.split("; ")
    if given and random.random() < 0.25:
        del given[random.randrange(len(given))]
        return "; ".join([claim, *given]), let
    for _ in range(random.choice((1, 1, 2))):
        pattern, new = random.choice([mutation for mutation in MUTATIONS if re.search(mutation[0], line)] or MUTATIONS)
        if matches := list(re.finditer(pattern, line)):
            match = random.choice(matches)
            line = line[: match.start()] + match.expand(new) + line[match.end() :]
    return line, let


def generate_random_claim(random):
    claim = expand_template(random, random.choice(FORMULAS), random.randint(1, 3))
    names = set(re.findall(r"\b\w\b", claim))
    relevant = [hypothesis for hypothesis in HYPOTHESES if names & set(re.findall(r"\b\w\b", hypothesis))]
    return "; ".join([claim, *random.sample(relevant, min(len(relevant), random.randint(0, 4)))]), None
