"""Rules for suprema, and for counting the members of a class that a term can distinguish."""

from symvc.kernel.calculus import get_regularity_condition
from symvc.kernel.probability.language import make_representative, make_supremum
from symvc.kernel.probability.occurrences import (
    BoundsEstimator,
    get_body_boundedness_condition,
    get_occurrence_condition,
)
from symvc.kernel.terms import (
    INTEGER,
    ONE,
    REAL,
    TRUE,
    Sort,
    Term,
    add,
    eq,
    get_relation_difference,
    make_and,
    make_between,
    make_forall,
    make_fresh_variable,
    make_implies,
    make_or,
    make_term,
    make_variable,
    substitute,
)
from symvc.kernel.theorem import (
    RuleError,
    Theorem,
    get_sort_conditions,
    make_integer_condition,
    make_theorem,
    require,
)


def make_bounded(sup: Term) -> Term:
    return make_term("bounded", *sup.args)


def _unpack_supremum(sup: Term, *constants: Term) -> tuple[Term, Term, Term]:
    """Return the variable, condition and body of `sup`, whose variable must not be free in `constants`."""
    require(sup.op == "sup" and sup.args[1].op == "where", t"expected a supremum, got {sup}")
    variable, (condition, body) = sup.args[0], sup.args[1].args
    require(
        all(variable not in term.free for term in constants),
        t"bound variable {variable} occurs free in one of {constants}",
    )
    return variable, condition, body


def _make_witness_condition(sup: Term, witness: Term) -> Term:
    variable, condition, _ = _unpack_supremum(sup)
    return make_and(*get_sort_conditions(variable, witness), substitute(condition, {variable: witness}))


def derive_bounded_above(sup: Term, witness: Term, bound: Term) -> Theorem:
    variable, condition, body = _unpack_supremum(sup, bound)
    bound_condition = make_forall(variable, make_implies(condition, body <= bound))
    return make_theorem(
        "bounded", make_implies(make_and(_make_witness_condition(sup, witness), bound_condition), make_bounded(sup))
    )


def derive_bounded_body(sup: Term, witness: Term, bounds: BoundsEstimator) -> Theorem:
    condition = make_and(
        _make_witness_condition(sup, witness), get_body_boundedness_condition(sup, frozenset(), bounds)
    )
    return make_theorem("bounded", make_implies(condition, make_bounded(sup)))


def derive_supremum_upper_bound(sup: Term, witness: Term) -> Theorem:
    variable, _, body = _unpack_supremum(sup)
    condition = make_and(make_bounded(sup), _make_witness_condition(sup, witness))
    return make_theorem(
        "a supremum is an upper bound", make_implies(condition, substitute(body, {variable: witness}) <= sup)
    )


def derive_supremum_limit(sup: Term, placeholder: Term, formula: Term) -> Theorem:
    """Derive that `sup`, a limit of values of its body, satisfies a closed condition on `placeholder` that all of them
    do.
    """
    variable, condition, body = _unpack_supremum(sup, formula)
    require(
        placeholder.op == "var" and placeholder.sort == REAL and is_closed_condition(formula, placeholder),
        t"{formula} is not a topologically closed condition on a real variable {placeholder}",
    )
    pointwise_condition = make_forall(variable, make_implies(condition, substitute(formula, {placeholder: body})))
    return make_theorem(
        "bound each value",
        make_implies(make_and(make_bounded(sup), pointwise_condition), substitute(formula, {placeholder: sup})),
    )


def is_closed_condition(formula: Term, placeholder: Term) -> bool:
    if placeholder not in formula.free:
        return True
    if formula.op in ("and", "or"):
        return all(is_closed_condition(operand, placeholder) for operand in formula.args)
    if formula.op not in ("le", "eq"):
        return False
    try:
        return get_regularity_condition(get_relation_difference(formula), placeholder, smooth=False) is TRUE
    except RuleError:
        return False


def derive_supremum_scaling(sup: Term, weight: Term, constant: Term) -> Theorem:
    variable, condition, body = _unpack_supremum(sup, weight, constant)
    scaled = make_supremum(variable, constant + weight * body, condition)
    value = make_and(eq(scaled, constant + weight * sup), make_bounded(scaled))
    return make_theorem("scale the supremum", make_implies(make_and(make_bounded(sup), 0 <= weight), value))


def derive_from_representatives(count: Term, formula: Term) -> Theorem:
    """Derive `formula` for all members from one representative per key, if it depends on a member only through
    its key.
    """
    require(count.op == "count", t"expected a count term, got {count}")
    member, key = count.args
    index = make_fresh_variable(make_variable("k", INTEGER), [count, formula])
    instance = substitute(formula, {member: make_representative(count, index)})
    condition = make_and(
        1 <= count,
        TRUE if key is member else _make_label_dependence_condition(member, key, formula),
        make_forall(index, make_implies(make_between(index, ONE, count), instance)),
    )
    return make_theorem("one member for each dichotomy", make_implies(condition, make_forall(member, formula)))


def _unpack_restriction(member: Term, key: Term) -> tuple[Term, dict[Term, Term]]:
    """Return the labelling of `key`, and the size of each sample that it is restricted to."""
    require(key.op == "restricted", t"expected a labelling restricted to samples, got {key}")
    labels, *sample_args = key.args
    require(
        all(member not in arg.free for arg in sample_args),
        t"class member {member} occurs free in the samples or sizes {sample_args}",
    )
    require(
        all(s.sort == Sort("sample", labels.args[0].sort) for s in sample_args[::2]),
        t"a sample in {key} has the wrong sort",
    )
    sizes = dict(zip(sample_args[::2], sample_args[1::2], strict=True))
    require(2 * len(sizes) == len(sample_args), t"duplicate sample in {key}")
    return labels, sizes


def _make_label_dependence_condition(member: Term, key: Term, formula: Term) -> Term:
    labels, sizes = _unpack_restriction(member, key)
    point, label = labels.args

    def get_range_condition(subterm: Term) -> Term | None:
        for arg in subterm.args:
            is_entry = arg.op == "entry" and arg.args[0] in sizes and member not in arg.free
            if is_entry and subterm is substitute(label, {point: arg}):
                return make_and(make_integer_condition(arg.args[1]), make_between(arg.args[1], ONE, sizes[arg.args[0]]))
        return None

    return get_occurrence_condition(formula, member, get_range_condition, key)


def make_growth_for_count(count: Term) -> Term:
    require(count.op == "count", t"expected a count term, got {count}")
    labels, sizes = _unpack_restriction(*count.args)
    return make_term("growth", count.args[0], labels, add(*sizes.values()))


def derive_growth_bound(count: Term) -> Theorem:
    growth, sizes = make_growth_for_count(count), _unpack_restriction(*count.args)[1].values()
    condition = make_and(make_integer_condition(*sizes), *(0 <= size for size in sizes), 1 <= growth)
    return make_theorem("the growth function", make_implies(condition, make_and(1 <= count, count <= growth)))


def derive_binary_growth_bound(growth: Term, first: Term, second: Term) -> Theorem:
    require(growth.op == "growth", t"expected a growth function, got {growth}")
    member, labels, size = growth.args
    point, label = labels.args
    require(
        {member, point}.isdisjoint(first.free | second.free),
        t"labels {first} and {second} must not depend on {member} or {point}",
    )
    binary = make_forall(member, make_forall(point, make_or(eq(label, first), eq(label, second))))
    value = make_and(1 <= growth, growth <= make_term("pow", ONE + ONE, size))
    return make_theorem("two labels", make_implies(make_and(make_integer_condition(size), 0 <= size, binary), value))
