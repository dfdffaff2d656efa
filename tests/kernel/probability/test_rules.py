"""Each rule holds in finite models, and either rejects invalid arguments or derives a side condition for them."""

from random import Random

import pytest

from symvc.automation.expectation_rules import (
    derive_dominated_integrability,
    derive_expectation_monotonicity,
    derive_expectation_of_sum,
    derive_fubini,
    derive_rademacher_expectation,
)
from symvc.automation.proof_steps import prove_alpha_equivalent
from symvc.kernel.evaluator import UndefinedError
from symvc.kernel.probability import binding, expectation, suprema
from symvc.kernel.probability.canonical import canonicalize_term
from symvc.kernel.probability.language import (
    RADEMACHER_SORT,
    make_application,
    make_cardinality,
    make_entry,
    make_supremum,
)
from symvc.kernel.probability.models import is_true_in_model
from symvc.kernel.schemas import Lambda
from symvc.kernel.terms import (
    FUNCTION,
    INFINITY,
    ONE,
    TRUE,
    Sort,
    eq,
    get_conjuncts,
    make_between,
    make_forall,
    make_number,
    make_term,
    make_variable,
    ne,
    substitute,
)
from symvc.kernel.theorem import (
    RuleError,
    apply_discharge,
    apply_generalisation,
    apply_instantiation,
    apply_rewrite,
    apply_specialisation,
    derive_assumption,
)
from symvc.library.schemas import instantiate_entry
from tests.kernel.probability.random_models import (
    CLASS,
    LABELS,
    LAWS,
    SPACE,
    A,
    D,
    S,
    T,
    check_theorem,
    g,
    generate_closed_term,
    generate_model,
    generate_term,
    h,
    i,
    k,
    m,
    make_leaves,
    make_mean,
    make_sample_sum,
    make_sign,
    rademacher_variable,
    sigma,
    w,
    x,
    z,
)

f, placeholder = make_variable("f", FUNCTION), make_variable("t")
SAMPLE_FUNCTION = make_application("f", S)


def make_dichotomy_count(*samples_and_sizes):
    return make_term("count", h, make_term("restricted", LABELS, *samples_and_sizes))


COUNT_ON_S, COUNT_ON_S_AND_T = make_dichotomy_count(S, m), make_dichotomy_count(S, m, T, m)


def generate_point_term(random, *points, members=(), others=()):
    return generate_term(random, make_leaves(points, members, others))


def generate_sample_term(random, *samples, members=(), others=()):
    """Return a random term that accesses `samples` both under a sum and at the index k."""
    summand = generate_point_term(random, *(make_entry(s, i) for s in samples), members=members, others=others)
    return generate_term(
        random,
        [
            make_sample_sum(summand),
            generate_point_term(random, *(make_entry(s, k) for s in samples), members=members),
            x,
        ],
        1,
    )


def get_fixed_bounds(_term):
    return make_number(-2), make_number(3)


def generate_supremum(random, *points):
    if random.random() < 0.3:
        return make_supremum(i, generate_point_term(random, make_entry(S, i)), make_between(i, ONE, m))
    return make_supremum(
        h,
        generate_point_term(random, z, *points, members=[h]),
        random.choice([TRUE, make_application("H", h, w) <= make_application("H", g, w)]),
    )


def generate_supremum_and_witness(random):
    sup = generate_supremum(random)
    return sup, g if sup.args[0] is h else k


def generate_theorem(random):
    """Return a random theorem in which f, x and the sorts are free."""
    body = generate_point_term(random, z, w, others=[make_mean(w, make_application("f", w))])
    return derive_expectation_monotonicity(make_mean(z, make_term("abs", body)), "le")


RULES = {
    "bounded_mean": lambda r: expectation.derive_bounded_integrability(
        make_mean(S, generate_sample_term(r, S, members=[h])), get_fixed_bounds
    ),
    "dominated_mean": lambda r: derive_dominated_integrability(
        make_mean(z, generate_point_term(r, z)), generate_point_term(r, z)
    ),
    "linearity": lambda r: expectation.derive_expectation_linearity(
        make_mean(z, x),
        generate_point_term(r, w),
        [(generate_point_term(r, w), generate_point_term(r, z, w)) for _ in range(2)],
    ),
    "mean_of_sum": lambda r: derive_expectation_of_sum(
        make_mean(S, make_sample_sum(generate_point_term(r, make_entry(S, i), make_entry(S, k))))
    ),
    "monotonicity": lambda r: derive_expectation_monotonicity(
        make_mean(z, generate_point_term(r, z, w)), r.choice(["lt", "le"])
    ),
    "fubini": lambda r: derive_fubini(
        make_mean(z, make_mean(S, generate_sample_term(r, S, others=[make_application("f", z)])))
    ),
    "one_entry": lambda r: expectation.derive_entry_independence(
        make_mean(S, generate_point_term(r, make_entry(S, i), make_entry(S, k), z)), k
    ),
    "one_entry, under a sum": lambda r: expectation.derive_entry_independence(
        make_mean(S, generate_sample_term(r, S)), k
    ),
    "mean_of_product": lambda r: expectation.derive_expectation_of_product(
        make_mean(S, make_sample_sum(generate_point_term(r, make_entry(S, i), make_entry(T, i)), "product"))
    ),
    "first_entries": lambda r: expectation.derive_sample_prefix(
        make_mean(S, make_term("sum", i, generate_point_term(r, make_entry(S, i)), ONE, k) ** 2), k
    ),
    "changed_entry": lambda r: expectation.derive_replaced_entry(
        generate_point_term(r, read := make_entry(make_term("replaced", S, k, z), i), make_entry(S, i)), read
    ),
    "sign_values": lambda r: instantiate_entry("sign_values", s=r.choice([rademacher_variable, make_entry(sigma, i)])),
    "one_toss": lambda r: derive_rademacher_expectation(
        make_mean(rademacher_variable, generate_point_term(r, z, others=[make_term("sign", rademacher_variable)] * 4))
    ),
    "flip_signs": lambda r: expectation.derive_sign_flip(
        make_mean(sigma, make_supremum(h, generate_sample_term(r, S, members=[h], others=[make_sign(i)] * 5))),
        i,
        r.choice(
            [
                make_number(-1),
                make_application("y", make_entry(S, i)),
                make_application("f", make_entry(S, i)),
                make_application("H", h, make_entry(S, i)),
            ]
        ),
    ),
    "swap_points": lambda r: expectation.derive_point_swap(
        make_mean(S, make_mean(T, make_supremum(h, generate_sample_term(r, S, T, members=[h])))), sigma
    ),
    "bounded_above": lambda r: suprema.derive_bounded_above(
        *generate_supremum_and_witness(r), generate_point_term(r, w)
    ),
    "bounded_body": lambda r: suprema.derive_bounded_body(*generate_supremum_and_witness(r), get_fixed_bounds),
    "upper_bound": lambda r: suprema.derive_supremum_upper_bound(*generate_supremum_and_witness(r)),
    "approached": lambda r: suprema.derive_supremum_limit(
        generate_supremum(r),
        placeholder,
        generate_point_term(r, w) * placeholder + make_term("abs", placeholder) <= generate_point_term(r, w),
    ),
    "scaled_supremum": lambda r: suprema.derive_supremum_scaling(
        generate_supremum(r), generate_point_term(r, w), generate_point_term(r, w)
    ),
    "covered": lambda r: suprema.derive_from_representatives(
        COUNT_ON_S_AND_T, 0 <= generate_sample_term(r, S, T, members=[h])
    ),
    "covered, all members": lambda r: suprema.derive_from_representatives(
        make_cardinality(h), 0 <= generate_point_term(r, z, w, members=[h])
    ),
    "at_most_growth": lambda r: suprema.derive_growth_bound(r.choice([COUNT_ON_S, COUNT_ON_S_AND_T])),
    "two_labels": lambda r: suprema.derive_binary_growth_bound(
        make_term("growth", h, LABELS, m), make_number(1), make_number(r.choice([-1, 0]))
    ),
    "same_value": lambda r: prove_alpha_equivalent(t := generate_closed_term(r), canonicalize_term(t)),
    "renamed": lambda r: binding.apply_renaming(theorem := generate_theorem(r), canonicalize_term(theorem.conclusion)),
    "equal_bodies": lambda r: binding.derive_binder_congruence(
        make_mean(z, body := generate_point_term(r, z)), r.choice([body + 0 * x, generate_point_term(r, z)])
    ),
    "equal_bodies, of a supremum": lambda r: binding.derive_binder_congruence(
        generate_supremum(r), generate_point_term(r, z, members=[h])
    ),
    "with_function": lambda r: binding.apply_function_instantiation(
        generate_theorem(r),
        f,
        Lambda((z,), generate_point_term(r, z, w, others=[make_mean(z, make_application("f", z))])),
    ),
    "with_sorts": lambda r: binding.apply_sort_instantiation(
        apply_discharge(TRUE, suprema.derive_supremum_upper_bound(make_supremum(h, make_application("f", h)), g)),
        {Sort("class", "other"): SPACE},
    ),
    # The general inference rules must not let a binder capture a random element.
    "instantiate": lambda r: apply_instantiation(generate_theorem(r), {w: z, x: make_application("f", z)}),
    "specialise": lambda r: apply_specialisation(
        apply_generalisation(w, generate_theorem(r)), r.choice([z, make_entry(S, k)])
    ),
}


@pytest.mark.parametrize("name", RULES)
def test_rule_holds_in_finite_models(name):
    random = Random(name)
    antecedent_results = [
        check_theorem(RULES[name](random), generate_model(random, 3 if trial % 8 == 0 else 2)) for trial in range(1, 49)
    ]
    assert sum(antecedent_results) >= 3, f"the antecedent of {name} held in only {sum(antecedent_results)} models"


f_z, f_i = make_application("f", z), make_application("f", make_entry(S, i))
INVALID_APPLICATIONS = {
    "a weight that is random": lambda: expectation.derive_expectation_linearity(make_mean(z, x), x, [(f_z, f_z)]),
    "a sum over a random range": lambda: derive_expectation_of_sum(
        make_mean(S, make_term("sum", k, x, ONE, COUNT_ON_S))
    ),
    "Fubini on one variable": lambda: derive_fubini(make_mean(z, make_mean(z, f_z))),
    "an entry beside the whole sample": lambda: expectation.derive_entry_independence(
        make_mean(S, f_i * SAMPLE_FUNCTION), i
    ),
    "an entry beside a chosen member": lambda: expectation.derive_entry_independence(
        make_mean(S, make_application("H", make_term("chosen", A, S), make_entry(S, i))), i
    ),
    "factors that share an entry": lambda: expectation.derive_expectation_of_product(
        make_mean(S, make_sample_sum(f_i * make_application("f", make_entry(S, ONE)), "product"))
    ),
    "a product that is too short": lambda: expectation.derive_expectation_of_product(
        make_mean(S, make_term("product", i, f_i, ONE, k))
    ),
    "first entries for the whole sample": lambda: expectation.derive_sample_prefix(make_mean(S, SAMPLE_FUNCTION), k),
    "first entries at a random index": lambda: expectation.derive_sample_prefix(
        make_mean(S, make_application("f", make_entry(S, f_i))), k
    ),
    "a Rademacher variable as a function argument": lambda: derive_rademacher_expectation(
        make_mean(rademacher_variable, make_application("f", rademacher_variable))
    ),
    "a sign that is not fair": lambda: derive_rademacher_expectation(
        make_term("expect", rademacher_variable, x, make_variable("Q", Sort("law", RADEMACHER_SORT)))
    ),
    "a flip that depends on the signs": lambda: expectation.derive_sign_flip(
        make_mean(sigma, make_sign(ONE)), i, make_sign(i)
    ),
    "a flip of signs that a function reads": lambda: expectation.derive_sign_flip(
        make_mean(sigma, make_application("f", sigma)), i, make_number(-1)
    ),
    "signs without a ghost sample": lambda: expectation.derive_point_swap(
        make_mean(S, make_mean(z, make_sample_sum(f_i - f_z))), sigma
    ),
    "a swap of samples of two sizes": lambda: expectation.derive_point_swap(
        make_mean(S, make_term("expect", T, make_sample_sum(f_i), make_term("iid", D, k))), sigma
    ),
    "a swap inside a function of the sample": lambda: expectation.derive_point_swap(
        make_mean(S, make_mean(T, SAMPLE_FUNCTION)), sigma
    ),
    "bounds that vary": lambda: expectation.derive_bounded_integrability(make_mean(z, f_z), lambda leaf: (leaf, leaf)),
    "a bound that varies": lambda: suprema.derive_bounded_above(
        make_supremum(h, make_application("f", h)), g, make_application("f", h)
    ),
    "a witness of another sort": lambda: suprema.derive_supremum_upper_bound(
        make_supremum(h, make_application("f", h)), z
    ),
    "a strict bound on a supremum": lambda: suprema.derive_supremum_limit(
        make_supremum(h, make_application("f", h)), placeholder, placeholder < 1
    ),
    "a jump at the supremum": lambda: suprema.derive_supremum_limit(
        make_supremum(h, make_application("f", h)), placeholder, make_term("indicator", 1 <= placeholder) <= 0
    ),
    "a root at the supremum": lambda: suprema.derive_supremum_limit(
        make_supremum(h, make_application("f", h)), placeholder, (1 - placeholder) ** x <= 0
    ),
    "a jump under a sum at the supremum": lambda: suprema.derive_supremum_limit(
        make_supremum(h, make_application("f", h)), placeholder, make_sample_sum(make_term("floor", placeholder)) <= 0
    ),
    "a supremum under an expectation": lambda: suprema.derive_supremum_limit(
        make_supremum(h, make_application("f", h)), placeholder, make_mean(z, placeholder * f_z) <= 0
    ),
    "a pole at the supremum": lambda: suprema.derive_supremum_limit(
        make_supremum(h, make_application("f", h)), placeholder, 1 <= 1 / (1 - placeholder)
    ),
    "a scale that varies": lambda: suprema.derive_supremum_scaling(make_supremum(h, x), make_application("f", h), x),
    "dichotomies that miss the true risk": lambda: suprema.derive_from_representatives(
        COUNT_ON_S, 0 <= make_mean(z, make_application("H", h, z))
    ),
    "dichotomies that miss the ghost sample": lambda: suprema.derive_from_representatives(
        COUNT_ON_S, 0 <= make_application("H", h, make_entry(T, k))
    ),
    "dichotomies of a sample that is drawn again": lambda: suprema.derive_from_representatives(
        COUNT_ON_S, 0 <= make_mean(S, make_application("H", h, make_entry(S, k)))
    ),
    "labels that vary": lambda: suprema.derive_binary_growth_bound(
        make_term("growth", h, LABELS, m), make_application("H", h, z), x
    ),
    "a free point for a bound one": lambda: prove_alpha_equivalent(make_mean(z, f_z), make_mean(w, f_z)),
    "a goal with a different canonical form": lambda: binding.apply_renaming(
        derive_assumption(0 <= make_mean(z, f_z)), 0 < make_mean(z, f_z)
    ),
    "a sort for the signs": lambda: binding.apply_sort_instantiation(
        instantiate_entry("sign_values", s=rademacher_variable), {RADEMACHER_SORT: SPACE}
    ),
    "two variables made one": lambda: binding.apply_sort_instantiation(
        prove_alpha_equivalent(t := make_application("f", z, make_variable("z", CLASS)), t), {CLASS: SPACE}
    ),
    "a function that is free in a hypothesis": lambda: binding.apply_function_instantiation(
        derive_assumption(0 <= f_z), f, Lambda((z,), x)
    ),
    "the mean of a supremum's parts": lambda: derive_expectation_monotonicity(make_supremum(h, x), "le"),
    "a mean that is only nonzero": lambda: derive_expectation_monotonicity(make_mean(z, f_z), "ne"),
    "the mean of a series": lambda: derive_expectation_of_sum(make_mean(z, make_term("sum", k, f_z, ONE, INFINITY))),
    "an index that is the sample's size": lambda: derive_expectation_of_sum(
        make_mean(S, make_term("sum", m, f_i, ONE, k))
    ),
    "a range that reads the sample": lambda: expectation.derive_entry_independence(
        make_mean(
            S,
            make_term("sum", k, make_application("f", make_entry(S, k)), ONE, make_application("y", make_entry(S, m))),
        ),
        ONE,
    ),
    "an entry that was not changed": lambda: expectation.derive_replaced_entry(f_i, make_entry(S, i)),
    "a flip of points": lambda: expectation.derive_sign_flip(make_mean(S, f_i), i, make_number(-1)),
    "a flip whose index is the size": lambda: expectation.derive_sign_flip(make_mean(sigma, make_sign(ONE)), m, m),
    "a swap by points": lambda: expectation.derive_point_swap(
        make_mean(S, make_mean(T, f_i)), make_variable("U", S.sort)
    ),
    "a swap by the signs that are swapped": lambda: expectation.derive_point_swap(
        make_mean(sigma, make_term("expect", make_variable("tau", sigma.sort), make_sign(i), LAWS[sigma])), sigma
    ),
    "an infimum for a supremum": lambda: suprema.derive_supremum_upper_bound(
        make_supremum(h, make_application("f", h), op="inf"), g
    ),
    "a growth function for a count": lambda: suprema.derive_from_representatives(
        make_term("growth", h, LABELS, m), 0 <= x
    ),
    "the growth of a growth function": lambda: suprema.derive_growth_bound(make_term("growth", h, LABELS, m)),
    "the growth of the whole class": lambda: suprema.derive_growth_bound(make_cardinality(h)),
    "a sample that the member chooses": lambda: suprema.derive_growth_bound(
        make_dichotomy_count(S, make_application("f", h))
    ),
    "a sample of signs to label": lambda: suprema.derive_growth_bound(make_dichotomy_count(sigma, m)),
    "a sample that is counted once for two sizes": lambda: suprema.derive_growth_bound(
        make_dichotomy_count(S, m, S, ONE)
    ),
    "two labels for a count": lambda: suprema.derive_binary_growth_bound(COUNT_ON_S, x, x),
    "equal bodies of a sum": lambda: binding.derive_binder_congruence(make_sample_sum(x), x),
    "a law for a point": lambda: binding.apply_sort_instantiation(
        prove_alpha_equivalent(f_z, f_z), {SPACE: Sort("law", SPACE)}
    ),
    "another sort under a hypothesis": lambda: binding.apply_sort_instantiation(
        derive_assumption(0 <= f_z), {SPACE: RADEMACHER_SORT}
    ),
    "a formula for a function": lambda: binding.apply_function_instantiation(
        prove_alpha_equivalent(f_z, f_z), f, Lambda((z,), TRUE)
    ),
    "a parameter twice": lambda: binding.apply_function_instantiation(
        prove_alpha_equivalent(f_z, f_z), f, Lambda((z, z), x)
    ),
    "too many parameters": lambda: binding.apply_function_instantiation(
        prove_alpha_equivalent(f_z, f_z), f, Lambda((z, w), x)
    ),
    "a member for a point": lambda: binding.apply_function_instantiation(
        prove_alpha_equivalent(f_z, f_z), f, Lambda((h,), x)
    ),
    "a number for a point": lambda: apply_instantiation(derive_assumption(0 <= f_z), {z: x}),
    "a point for a number": lambda: apply_instantiation(derive_assumption(0 <= x), {x: make_entry(S, i)}),
    "a fact about one point, for all": lambda: apply_generalisation(z, derive_assumption(0 <= f_z)),
    "an equation at one point, under the mean": lambda: apply_rewrite(
        prove_alpha_equivalent(t := make_mean(z, f_z), t),
        derive_assumption(eq(f_z, 0)),
        eq(t, make_mean(z, make_number(0))),
    ),
}


@pytest.mark.parametrize("name", INVALID_APPLICATIONS)
def test_invalid_application_is_rejected(name):
    with pytest.raises(RuleError):
        INVALID_APPLICATIONS[name]()


CONDITIONS = {
    "two entries must differ": lambda: expectation.derive_entry_independence(
        make_mean(S, f_i * make_application("f", make_entry(S, k))), k
    ),
    "a flip must be by 1 or -1": lambda: expectation.derive_sign_flip(make_mean(sigma, make_sign(ONE) ** 2), i, x),
    "a scale must not be negative": lambda: suprema.derive_supremum_scaling(
        make_supremum(h, make_application("f", h)), x, x
    ),
    "a witness must be admitted": lambda: suprema.derive_supremum_upper_bound(
        make_supremum(h, make_application("f", h), make_application("f", h) <= x), g
    ),
    "each value must be positive": lambda: derive_expectation_monotonicity(make_mean(z, f_z), "lt"),
    "each value must meet the condition": lambda: suprema.derive_supremum_limit(
        make_supremum(h, make_application("f", h)), placeholder, placeholder <= x
    ),
    "the bodies must be equal": lambda: binding.derive_binder_congruence(make_mean(z, f_z), make_application("y", z)),
    "there must be only two labels": lambda: suprema.derive_binary_growth_bound(
        make_term("growth", h, make_term("labels", z, make_application("f", h, z)), m), ONE, make_number(-1)
    ),
    "dichotomies must cover the accessed indices": lambda: suprema.derive_from_representatives(
        substitute(COUNT_ON_S, {m: ONE}), 0 <= make_application("H", h, make_entry(S, m))
    ),
}


@pytest.mark.parametrize("name", CONDITIONS)
def test_side_condition_is_required(name):
    theorem, random = CONDITIONS[name](), Random(0)
    finite_models = [generate_model(random, 3) for _ in range(150)]
    for finite_model in finite_models:
        try:
            check_theorem(theorem, finite_model)
            if not is_true_in_model(finite_model, theorem.conclusion.args[1]):
                return
        except UndefinedError:
            continue
    pytest.fail(f"{name}: the consequent is true in every model")


def test_entry_dependent_index_must_differ_for_every_entry():
    first = make_application("f", make_entry(S, ONE))
    theorem = expectation.derive_entry_independence(
        make_mean(S, first * make_application("f", make_entry(S, 1 + make_term("indicator", 0 < first)))), ONE
    )
    assert make_forall(z, ne(1 + make_term("indicator", 0 < f_z), 1)) in theorem.conclusion.args[0].args


def test_first_entries_must_be_in_the_sample_and_the_only_ones_read():
    """No finite model can test this, since it gives no value to an entry beyond the sample."""
    condition = expectation.derive_sample_prefix(make_mean(S, f_i), k).conclusion.args[0]
    assert {k <= m, ONE <= i, i <= k} <= set(condition.args)


def test_boundedness_is_required_of_every_varying_function():
    """No finite model can test this, since everything in one is bounded."""
    body = make_sample_sum(f_i * make_application("H", h, make_entry(S, i))) / (
        1 + make_application("g", make_entry(S, ONE)) ** 2
    ) + make_application("fixed", z)
    condition = expectation.derive_bounded_integrability(make_mean(S, body), get_fixed_bounds).conclusion.args[0]
    point = make_variable("u1", SPACE)
    assert (
        make_forall(point, make_between(make_application("f", point), make_number(-2), make_number(3)))
        in condition.args
    )
    assert {variable.name for variable in condition.free} == {"f", "H", "g"}


@pytest.mark.parametrize(
    ("body", "needed"),
    [
        (1 / f_z, make_forall(z, make_between(1 / f_z, make_number(-2), make_number(3)))),
        (f_z**x, 0 <= x),
        (x**f_z, 0 < x),
        (
            make_term("sum", k, x, ONE, f_z),
            make_forall(
                u := make_variable("u1", SPACE), make_between(make_application("f", u), make_number(-2), make_number(3))
            ),
        ),
        (
            make_supremum(k, k * make_term("indicator", k < f_z)),
            make_forall(k, make_between(k, make_number(-2), make_number(3))),
        ),
    ],
)
def test_poles_sum_limits_and_unbounded_indices_require_bounds(body, needed):
    assert needed in get_conjuncts(
        expectation.derive_bounded_integrability(make_mean(z, body), get_fixed_bounds).conclusion.args[0]
    )


def test_fubini_requires_absolute_integrability():
    absolute_expectation = make_mean(z, make_mean(w, make_term("abs", make_application("f", z, w))))
    assert (
        expectation.make_integrable(absolute_expectation)
        in derive_fubini(make_mean(z, make_mean(w, make_application("f", z, w)))).conclusion.args[0].args
    )


def test_sort_can_be_instantiated_to_rademacher():
    theorem = binding.apply_sort_instantiation(
        derive_expectation_monotonicity(make_mean(z, f_z), "le"), {SPACE: RADEMACHER_SORT}
    )
    instance = apply_instantiation(theorem, {make_variable("D", Sort("law", RADEMACHER_SORT)): make_term("coin")})
    instance = binding.apply_function_instantiation(
        instance, f, Lambda((rademacher_variable,), 1 + make_term("sign", rademacher_variable))
    )
    assert check_theorem(instance, generate_model(Random(0)))
