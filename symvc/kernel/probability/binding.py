"""Inference rules for binders and uninterpreted functions."""

from collections.abc import Mapping

from symvc.kernel.probability.canonical import canonicalize_term
from symvc.kernel.probability.language import make_supremum
from symvc.kernel.probability.occurrences import transform_occurrences
from symvc.kernel.schemas import Lambda
from symvc.kernel.sorts import TermSort
from symvc.kernel.terms import (
    Sort,
    Term,
    eq,
    is_number,
    iter_subterms,
    make_and,
    make_forall,
    make_implies,
    make_term,
    make_variable,
)
from symvc.kernel.theorem import Theorem, make_theorem, require

EXISTENCE_OPS = {"expect": "integrable", "sup": "bounded"}
NAMED_SORT_KINDS = ("space", "outcome", "class")


def apply_renaming(theorem: Theorem, goal: Term) -> Theorem:
    """Derive `goal`, which differs from `theorem` only in the names of bound variables and the order of operands."""
    if goal is theorem.conclusion:
        return theorem
    require(
        canonicalize_term(goal) is canonicalize_term(theorem.conclusion),
        t"goal {goal} and {theorem.conclusion} have different canonical forms",
    )
    return make_theorem("rename", goal, [theorem])


def derive_binder_congruence(binder: Term, body: Term) -> Theorem:
    """Derive that expectations or suprema of equal bodies are equal, and that both or neither exist."""
    require(
        binder.op in EXISTENCE_OPS and is_number(body),
        t"expected an expectation or a supremum and a numeric body, got {binder} and {body}",
    )
    variable, old_body = binder.args[:2]
    if binder.op == "sup":
        condition, other = (
            make_implies(old_body.args[0], eq(old_body.args[1], body)),
            make_supremum(variable, body, old_body.args[0]),
        )
    else:
        condition, other = eq(old_body, body), make_term("expect", variable, body, binder.args[2])
    existence_equivalence = make_term(
        "iff", *(make_term(EXISTENCE_OPS[binder.op], *term.args) for term in (binder, other))
    )
    return make_theorem(
        "equal bodies",
        make_implies(make_forall(variable, condition), make_and(eq(binder, other), existence_equivalence)),
    )


def apply_sort_instantiation(theorem: Theorem, sorts: Mapping[Sort, Sort]) -> Theorem:
    """Replace named sorts in `theorem` by other named, Rademacher or sample sorts, according to `sorts`."""
    require(
        all(old.kind in NAMED_SORT_KINDS for old in sorts),
        t"only sorts of a kind in {NAMED_SORT_KINDS} can be replaced, got {sorts}",
    )
    require(
        all(new.kind in (*NAMED_SORT_KINDS, "toss", "sample") for new in sorts.values()),
        t"each replacement must be a named, Rademacher or sample sort, got {sorts}",
    )
    require(not theorem.hypotheses, t"cannot instantiate sorts in a theorem with hypotheses: {theorem}")
    return make_theorem("instantiate", substitute_sorts(theorem.conclusion, sorts), [theorem])


def substitute_sorts(term: Term, sorts: Mapping[Sort, Sort]) -> Term:
    cache: dict[Term, Term] = {}
    for subterm in iter_subterms(term):
        if subterm.op == "var":
            cache[subterm] = make_variable(subterm.name, map_sort(subterm.sort, sorts))
        else:
            cache[subterm] = (
                make_term(subterm.op, *map(cache.__getitem__, subterm.args), data=subterm.data)
                if subterm.args
                else subterm
            )
    images = [image for subterm, image in cache.items() if subterm.op == "var"]
    require(len(set(images)) == len(images), t"sort substitution {sorts} merges distinct variables of {term}")
    return cache[term]


def get_named_sorts(sort: TermSort) -> list[Sort]:
    if not isinstance(sort, Sort):
        return []
    return [sort] if sort.kind in NAMED_SORT_KINDS else get_named_sorts(sort.of)


def map_sort(sort: TermSort, sorts: Mapping[Sort, Sort]) -> TermSort:
    if not isinstance(sort, Sort) or sort.kind in NAMED_SORT_KINDS:
        return sorts.get(sort, sort)  # type: ignore[arg-type]
    return Sort(sort.kind, map_sort(sort.of, sorts))


def apply_function_instantiation(theorem: Theorem, function: Term, value: Lambda) -> Theorem:
    """Substitute `value` for the variable `function` in `theorem`, renaming binders to avoid capture."""
    require(
        all(function not in hypothesis.free for hypothesis in theorem.hypotheses),
        t"function {function} occurs free in a hypothesis of {theorem}",
    )
    return make_theorem("instantiate", substitute_function(theorem.conclusion, function, value), [theorem])


def substitute_function(term: Term, function: Term, value: Lambda) -> Term:
    def replace_application(subterm: Term) -> Term | None:
        if subterm.op != "apply" or subterm.args[0] is not function:
            return None
        return value.apply_to([substitute_function(arg, function, value) for arg in subterm.args[1:]])

    return transform_occurrences(term, {function}, replace_application, *value.free)
