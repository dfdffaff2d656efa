"""Sequences: parse `a_i` as `a[i]`, and instantiate hypotheses such as `a[i] >= 0`, which hold for every term."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, NoReturn

from symvc.errors import SymvcError
from symvc.kernel.linear_algebra.language import has_linear_algebra
from symvc.kernel.sorts import MatrixSort
from symvc.kernel.terms import (
    BINDERS,
    FUNCTION,
    Term,
    get_conjuncts,
    get_free_variables,
    is_number,
    iter_subterms,
    make_number,
    make_term,
    make_variable,
    substitute,
)
from symvc.printing.text import to_text

_RANGE_BINDERS = frozenset({"sum", "product", "every", "matrix_sum"})
_ACCESSES = frozenset({"apply", "matrix_apply"})


class SequenceAccess(NamedTuple):
    """A term of a sequence, with its enclosing binders, outermost first."""

    term: Term
    binders: tuple[Term, ...]

    def quantify(self, formula: Term) -> Term:
        """Quantify `formula` over the ranges of the enclosing binders."""
        for binder in reversed(self.binders):
            index = binder.args[0]
            if index in formula.free and binder.op in _RANGE_BINDERS:
                formula = make_term("every", index, formula, *binder.args[2:])
            elif index in formula.free:
                formula = make_term("forall", index, formula)
        return formula


def _has_access(term: Term) -> bool:
    return not _ACCESSES.isdisjoint(term.ops)


def iter_accesses(term: Term, binders: tuple[Term, ...] = ()) -> Iterator[SequenceAccess]:
    if term.op in _ACCESSES:
        yield SequenceAccess(term, binders)
    for position, arg in enumerate(term.args):
        if _has_access(arg):
            yield from iter_accesses(arg, (*binders, term) if position == 1 and term.op in BINDERS else binders)


def get_index_names(*terms: Term) -> set[str]:
    binder_terms = (term for term in terms if not _RANGE_BINDERS.isdisjoint(term.ops))
    return {part.args[0].name for part in iter_subterms(*binder_terms) if part.op in _RANGE_BINDERS}


def resolve_subscripts(formulas: list[Term]) -> list[Term]:
    """Replace `a_i` by `a[i]` if a sum runs over i. `a_1` and `a_n` are then replaced too, but `a_max` remains a
    number.
    """
    free = get_free_variables(*formulas)
    subscripted = {v: v.name.rpartition("_")[::2] for v in free if "_" in v.name[1:-1] and v.sort != FUNCTION}
    if not subscripted:
        return formulas
    sequences, indices = {v.name for v in free if v.sort == FUNCTION}, get_index_names(*formulas)
    for binder in (part for part in iter_subterms(*formulas) if part.op in _RANGE_BINDERS):
        index, body = binder.args[:2]
        sequences |= {subscripted[v][0] for v in body.free if v in subscripted and subscripted[v][1] == index.name}
        for v in body.free & subscripted.keys():
            _require_plain_subscript(v.name, index.name, indices)
            if isinstance(v.sort, MatrixSort) and subscripted[v][1] == index.name:
                raise SymvcError(
                    f"'{v.name}' would not depend on {index.name}; declare a VectorFunction for a sequence"
                )
    index_candidates = indices | {v.name for v in free}
    entries = {
        v: (stem, sub)
        for v, (stem, sub) in subscripted.items()
        if stem in sequences and (sub in index_candidates or sub.isdecimal() or len(sub) == 1)
        if not isinstance(v.sort, MatrixSort)
    }

    def visit(term: Term, bound: dict[str, Term]) -> Term:
        if term in entries:
            stem, sub = entries[term]
            return make_term(
                "apply",
                make_variable(stem, FUNCTION),
                make_number(int(sub)) if sub.isdecimal() else bound.get(sub, make_variable(sub)),
            )
        if term.free.isdisjoint(entries):
            return term
        inner = {**bound, term.args[0].name: term.args[0]} if term.op in BINDERS else bound
        args = (visit(arg, inner if position < 2 else bound) for position, arg in enumerate(term.args))
        return make_term(term.op, *args, data=term.data)

    return [visit(formula, {}) for formula in formulas]


def rename_clashing_sequences(free: Sequence[Term]) -> dict[Term, Term]:
    """Return a renaming of each sequence that shares its name with a number. The added underscore is not printed."""
    numbers, used_names = {v.name for v in free if is_number(v)}, {v.name for v in free}
    renamed = {}
    for sequence in (v for v in free if v.sort == FUNCTION and v.name in numbers):
        name = sequence.name
        while name in used_names:
            name += "_"
        used_names.add(name)
        renamed[sequence] = make_variable(name, FUNCTION)
    return renamed


def _require_plain_subscript(name: str, index: str, indices: set[str]) -> None:
    """Raise SymvcError for names such as a_ij, a_i_j and a_i' under a sum over i, which would be parsed as
    constants.
    """
    _, *subscripts = name.split("_")
    letters = subscripts[0] if len(subscripts) == 1 and set(subscripts[0]) <= indices else ()
    mentions_index = index in (*letters, *(subscript.rstrip("'") for subscript in subscripts))
    if (mentions_index and subscripts[-1] not in indices) or index in subscripts[:-1]:
        raise SymvcError(f"'{name}' stands under a sum over {index}; write a sequence as in a[i, j] or a'[i]")


def instantiate_schemas(claim: Term, given: Sequence[Term]) -> list[Term]:
    """Return `given`, with each hypothesis such as `a[i] >= 0`, where i is only an index, instantiated at every access
    to `a`.
    """
    if not any(map(_has_access, given)):
        return list(given)
    indices = get_index_names(claim, *given) - {v.name for v in claim.free}
    free_indices = {hypothesis: {v for v in hypothesis.free if v.name in indices} for hypothesis in given}
    schemas = {
        h: _HypothesisSchema(h, generic, given) for h, generic in free_indices.items() if generic and _has_access(h)
    }
    pending = list(
        dict.fromkeys(item for part in (claim, *given) if part not in schemas for item in iter_accesses(part))
    )
    in_claim = set(iter_accesses(claim))
    pending = [access for access in pending if access in in_claim or not _is_generic_access(access)]
    seen = set(pending)
    for access in pending:
        for instance in (item for schema in schemas.values() for item in schema.instantiate(access)):
            # a[i] >= b[i] accesses b too. Only the same indices count, or a[i] <= a[i + 1] would not terminate.
            for term, inner in iter_accesses(instance):
                derived_access = SequenceAccess(term, access.binders)
                if not inner and derived_access not in seen and set(term.args[1:]) <= set(access.term.args[1:]):
                    seen.add(derived_access)
                    pending.append(derived_access)
    return [item for h in given for item in (schemas[h].instances if h in schemas else [h])]


def _is_generic_access(access: SequenceAccess) -> bool:
    """Return whether `access` has an arbitrary real index, as in the hypothesis that every f(t, x) is convex in x."""
    binders = (binder for binder in access.binders if binder.op not in _RANGE_BINDERS and has_linear_algebra(binder))
    indices = [argument for argument in access.term.args[1:] if is_number(argument)]
    return any(binder.args[0] in index.free for binder in binders for index in indices)


class _HypothesisSchema:
    """A hypothesis about every term of a sequence. An ambiguous index range is an error."""

    def __init__(self, hypothesis: Term, generic: set[Term], given: Sequence[Term]) -> None:
        self.hypothesis, self.generic = hypothesis, generic
        self.patterns = [
            part for part in iter_subterms(hypothesis) if part.op in _ACCESSES and generic <= set(part.args)
        ]
        self.instances: list[Term] = []
        # With mean=mu[k], one random variable would get the mean of every k.
        random = [part for part in iter_subterms(hypothesis) if part.op in _ACCESSES and "element" in part.ops]
        if random and all(generic.isdisjoint(part.free) for part in random):
            name = min(v.name for v in generic)
            raise SymvcError(
                f"'{name}' is both the index of a sum, product or ForAll, and a free variable in "
                f"'{to_text(hypothesis)}'; rename one of them (in independent_variables, the index must be i)"
            )
        if not self.patterns or any(not _has_access(other) and generic & other.free for other in given):
            self.raise_ambiguous_range()

    def instantiate(self, access: SequenceAccess) -> Iterator[Term]:
        term, other_names = access.term, {v.name for v in self.hypothesis.free - self.generic}
        for pattern in self.patterns:
            if pattern.args[0] is term.args[0] and len(pattern.args) == len(term.args):
                if any(binder.args[0].name in other_names for binder in access.binders):
                    self.raise_ambiguous_range()
                instance = substitute(self.hypothesis, {v: term.args[pattern.args.index(v)] for v in self.generic})
                self.instances += map(access.quantify, get_conjuncts(instance))
                yield instance

    def raise_ambiguous_range(self) -> NoReturn:
        text, name = to_text(self.hypothesis), min(v.name for v in self.generic)
        raise SymvcError(f"give the range of '{name}' with the hypothesis, as in ForAll({text}, ({name}, 1, n))")
