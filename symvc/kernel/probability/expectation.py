"""The rules for expectations that inspect a term or take any number of arguments. The others are library entries."""

from collections.abc import Sequence

from symvc.kernel.probability.language import RADEMACHER_LAW, RADEMACHER_SORT, make_entry
from symvc.kernel.probability.occurrences import (
    BoundsEstimator,
    get_body_boundedness_condition,
    get_occurrence_condition,
    transform_occurrences,
)
from symvc.kernel.sums import quantify_over_range
from symvc.kernel.terms import (
    INTEGER,
    ONE,
    ZERO,
    Sort,
    Term,
    add,
    eq,
    is_number,
    iter_subterms,
    make_and,
    make_between,
    make_forall,
    make_fresh_variable,
    make_implies,
    make_term,
    make_variable,
    ne,
    replace_body,
    substitute,
)
from symvc.kernel.theorem import Theorem, make_integer_condition, make_theorem, require


def make_integrable(expectation: Term) -> Term:
    return make_term("integrable", *expectation.args)


def unpack_expectation(expectation: Term, *constants: Term) -> tuple[Term, Term, Term]:
    """Return the variable, body and law of `expectation`, whose variable must not be free in the law or in
    `constants`.
    """
    require(expectation.op == "expect", t"expected an expectation, got {expectation}")
    variable, body, law = expectation.args
    require(
        all(variable not in term.free for term in (law, *constants)),
        t"bound variable {variable} occurs free in one of {(law, *constants)}",
    )
    return variable, body, law


def _unpack_sample_expectation(expectation: Term, *constants: Term) -> tuple[Term, Term, Term, Term]:
    """Return the sample variable, the body, the law of one entry, and the sample size."""
    sample, body, law = unpack_expectation(expectation, *constants)
    require(law.op == "iid", t"expected an expectation over an i.i.d. sample, got law {law}")
    return sample, body, law.args[0], law.args[1]


def derive_finite_integrability(expectation: Term) -> Theorem:
    """Derive that any function of finitely many signs is integrable."""
    _, _, law, size = _unpack_sample_expectation(expectation)
    require(law is RADEMACHER_LAW, t"expected an expectation over signs, got the law {law}")
    condition = make_and(make_integer_condition(size), 0 <= size)
    return make_theorem("finite", make_implies(condition, make_integrable(expectation)))


def derive_bounded_integrability(expectation: Term, bounds: BoundsEstimator) -> Theorem:
    """Derive that a bounded body is integrable."""
    unpack_expectation(expectation)
    return make_theorem(
        "bounded",
        make_implies(get_body_boundedness_condition(expectation, frozenset(), bounds), make_integrable(expectation)),
    )


def derive_expectation_linearity(expectation: Term, constant: Term, terms: Sequence[tuple[Term, Term]]) -> Theorem:
    """Derive linearity for `constant` plus the (weight, body) pairs in `terms`, with the variable and law of
    `expectation`.
    """
    unpack_expectation(expectation, constant, *(weight for weight, _ in terms))
    combined = replace_body(expectation, add(constant, *(weight * body for weight, body in terms)))
    value = add(constant, *(weight * replace_body(expectation, body) for weight, body in terms))
    condition = make_and(*(make_integrable(replace_body(expectation, body)) for _, body in terms))
    return make_theorem(
        "linearity of expectation", make_implies(condition, make_and(eq(combined, value), make_integrable(combined)))
    )


def _make_joint_integrability(expectation: Term) -> Term:
    outer, inner, law = unpack_expectation(expectation)
    _, body, inner_law = unpack_expectation(inner, outer, law)
    unpack_expectation(expectation, inner_law)
    absolute_expectation = replace_body(expectation, replace_body(inner, make_term("abs", body)))
    return make_and(make_forall(outer, make_integrable(inner)), make_integrable(absolute_expectation))


def _make_fresh_point(sample: Term, *avoid: Term) -> Term:
    return make_fresh_variable(make_variable("z", make_entry(sample, ONE).sort), avoid)


def derive_entry_independence(expectation: Term, position: Term) -> Theorem:
    """Derive that the entry of a sample at `position` is independent of the other entries."""
    sample, body, law, size = _unpack_sample_expectation(expectation, position)
    point = _make_fresh_point(sample, expectation, body, position)
    new_body = substitute(body, {make_entry(sample, position): point})

    def get_distinctness_condition(subterm: Term) -> Term | None:
        is_entry = subterm.op == "entry" and subterm.args[0] is sample and sample not in subterm.args[1].free
        return ne(subterm.args[1], position) if is_entry else None

    split = replace_body(expectation, make_term("expect", point, new_body, law))
    range_condition = make_and(make_integer_condition(position, size), make_between(position, ONE, size))
    distinctness = get_occurrence_condition(new_body, sample, get_distinctness_condition, position)
    distinctness = (
        make_forall(point, distinctness) if point in distinctness.free else distinctness
    )  # an index may depend on the entry
    condition = make_and(range_condition, distinctness, _make_joint_integrability(split))
    return make_theorem(
        "independence", make_implies(condition, make_and(eq(expectation, split), make_integrable(expectation)))
    )


def derive_expectation_of_product(expectation: Term) -> Theorem:
    """Derive that the expectation of a product with one factor per sample entry is the product of the expectations."""
    sample, product, law, size = _unpack_sample_expectation(expectation)
    require(
        product.op == "product" and product.args[2:] == (ONE, size),
        t"expected a product from 1 to sample size {size}, got {product}",
    )
    index, body = product.args[:2]
    point = _make_fresh_point(sample, expectation, body)
    factor = make_term("expect", point, substitute(body, {make_entry(sample, index): point}), law)
    require(
        sample not in factor.free and index not in law.free | size.free,
        t"factor {body} must use {sample} only at index {index}, which must not be free in {law} or {size}",
    )
    condition = make_and(make_integer_condition(size), quantify_over_range(product, make_integrable(factor)))
    return make_theorem(
        "independence",
        make_implies(condition, make_and(eq(expectation, replace_body(product, factor)), make_integrable(expectation))),
    )


def derive_sample_prefix(expectation: Term, prefix_length: Term) -> Theorem:
    """Derive that the first `prefix_length` entries of an i.i.d. sample are an i.i.d. sample."""
    sample, body, law, size = _unpack_sample_expectation(expectation, prefix_length)
    prefix_expectation, index_condition = (
        make_term("expect", sample, body, make_term("iid", law, prefix_length)),
        _make_index_range_condition(body, sample, prefix_length),
    )
    require(sample not in index_condition.free, t"an entry index in {body} depends on sample {sample}")
    condition = make_and(
        make_integer_condition(prefix_length, size),
        make_between(prefix_length, ZERO, size),
        index_condition,
        make_integrable(prefix_expectation),
    )
    return make_theorem(
        "independence",
        make_implies(condition, make_and(eq(expectation, prefix_expectation), make_integrable(expectation))),
    )


def derive_replaced_entry(term: Term, entry_term: Term) -> Theorem:
    """Derive the value of `term` by cases on whether `entry_term` accesses the replaced position of its sample."""
    require(
        entry_term.op == "entry" and entry_term.args[0].op == "replaced",
        t"expected an entry of a sample with a replaced point, got {entry_term}",
    )
    (sample, position, point), index = entry_term.args[0].args, entry_term.args[1]
    old, new = substitute(term, {entry_term: make_entry(sample, index)}), substitute(term, {entry_term: point})
    return make_theorem("one point changes", eq(term, old + make_term("indicator", eq(index, position)) * (new - old)))


def derive_sign_flip(expectation: Term, index: Term, factor: Term) -> Theorem:
    """Derive that `expectation` is invariant when each sign is multiplied by `factor`, a fixed 1 or -1 for each
    `index`.
    """
    signs, body, law, size = _unpack_sample_expectation(expectation, factor)
    require(
        law is RADEMACHER_LAW and index.op == "var" and index.sort == INTEGER,
        t"expected a Rademacher sample and an integer index variable, got law {law} and index {index}",
    )
    require(index not in size.free, t"index {index} occurs free in sample size {size}")

    def flip_sign(subterm: Term) -> Term | None:
        position = _find_unique_index(subterm, {signs}) if subterm.op == "sign" else None
        is_sign = position is not None and subterm.args[0] is make_entry(signs, position)
        return substitute(factor, {index: subterm.args[0].args[1]}) * subterm if is_sign else None

    unit_condition = make_forall(index, make_implies(make_between(index, ONE, size), eq(factor * factor, 1)))
    condition = make_and(unit_condition, _make_index_range_condition(body, signs, size))
    other = replace_body(expectation, transform_occurrences(body, {signs}, flip_sign, factor))
    return make_theorem("flip the signs", make_implies(condition, eq(expectation, other)))


def derive_point_swap(expectation: Term, signs: Term) -> Theorem:
    """Derive that `expectation` is invariant when two samples with the same law swap entries wherever `signs` is -1."""
    first, inner, _, _ = _unpack_sample_expectation(expectation)
    second, body, _, _ = _unpack_sample_expectation(inner, first)
    require(
        inner.args[2] is expectation.args[2], t"samples have different laws: {expectation.args[2]} and {inner.args[2]}"
    )
    require(
        signs.op == "var" and signs.sort == Sort("sample", RADEMACHER_SORT),
        t"expected a Rademacher sample variable, got {signs}",
    )
    require(
        signs not in (first, second), t"sign sample {signs} must differ from the swapped samples {first} and {second}"
    )

    def swap_entry(subterm: Term) -> Term | None:
        if (position := _find_unique_index(subterm, {first, second})) is None:
            return None
        sign = make_term("sign", make_entry(signs, position))
        return ((1 + sign) * subterm + (1 - sign) * substitute(subterm, {first: second, second: first})) / 2

    other = replace_body(
        expectation, replace_body(inner, transform_occurrences(body, {first, second}, swap_entry, signs))
    )
    return make_theorem(
        "swap points with the ghost sample",
        make_implies(_make_joint_integrability(expectation), eq(expectation, other)),
    )


def _find_unique_index(term: Term, samples: set[Term]) -> Term | None:
    """Return the index at which the numeric `term` accesses `samples`, or None unless there is exactly one."""
    positions = {
        subterm.args[1] for subterm in iter_subterms(term) if subterm.op == "entry" and subterm.args[0] in samples
    }
    if len(positions) != 1 or not is_number(term):
        return None
    (position,) = positions
    entries = (make_entry(sample, position) for sample in samples)
    remainder = substitute(term, {entry: make_variable("z", entry.sort) for entry in entries})
    return position if samples.isdisjoint(remainder.free | position.free) else None


def _make_index_range_condition(body: Term, sample: Term, size: Term) -> Term:
    def get_range_condition(subterm: Term) -> Term | None:
        is_entry = subterm.op == "entry" and subterm.args[0] is sample
        return (
            make_and(make_integer_condition(subterm.args[1]), make_between(subterm.args[1], ONE, size))
            if is_entry
            else None
        )

    return get_occurrence_condition(body, sample, get_range_condition, size)
