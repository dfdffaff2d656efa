"""Syntactic analysis of terms. The results only guide the search; soundness does not depend on them."""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache

from symvc.kernel.probability.language import PROBABILISTIC_OPS, RADEMACHER_SORT
from symvc.kernel.terms import BINDERS, INTEGER, ONE, RELATIONS, Sort, Term, is_number, iter_subterms, make_term, mul
from symvc.kernel.theorem import is_integer_valued

AVERAGE_OPERATORS = frozenset({"expect", "sup", "sum", "product"})
OPAQUE_OPERATORS = frozenset({"expect", "sup", "count", "growth", "vcdim", "sign", "maxgrowth"})


def is_scalar(term: Term) -> bool:
    return PROBABILISTIC_OPS.isdisjoint(term.ops)


def get_conventional_name(variable: Term) -> str:
    sort = variable.sort
    if not isinstance(sort, Sort):
        return "i" if sort == INTEGER else "x"
    if RADEMACHER_SORT in (sort, sort.of):
        return "sigma"
    if sort.kind == "class":
        return str(sort.of).lstrip("?")[0].lower()
    return "S" if sort.kind == "sample" else "z"


def is_atom(term: Term) -> bool:
    """Return whether `term` must be replaced by an abstraction variable for the scalar prover."""
    if term.op == "indicator":
        return any(part.op == "forall" for part in list_outer_subterms(term.args[0])) and not is_scalar(term)
    return term.op in OPAQUE_OPERATORS or (term.op in ("apply", "sum", "product") and not is_scalar(term))


def list_outer_subterms(term: Term, stop: Callable[[Term], bool] | None = None) -> list[Term]:
    """Return the subterms of `term` that are not under a binder or inside a subterm for which `stop` is true."""
    result, pending = [], [term]
    while pending:
        result.append(part := pending.pop())
        if part.args and part.op not in BINDERS and not (stop and stop(part)):
            pending += reversed(part.args)
    return result


@lru_cache(maxsize=4096)
def get_atoms(term: Term) -> tuple[Term, ...]:
    """Return the atoms of `term`, the largest first."""
    unique_atoms = dict.fromkeys(part for part in list_outer_subterms(term, is_atom) if is_atom(part))
    return tuple(sorted(unique_atoms, key=lambda atom: -atom.size))


def has_subterm(term: Term, part: Term) -> bool:
    return term is part or (part.size < term.size and part.ops <= term.ops and part in set(iter_subterms(term)))


def replace_under_operators(term: Term, replacements: Mapping[Term, Term], operators: frozenset[str]) -> Term:
    """Apply `replacements` only to occurrences whose ancestors all have an operator in `operators`."""
    if term in replacements:
        return replacements[term]
    if term.op not in operators:
        return term
    return make_term(term.op, *(replace_under_operators(arg, replacements, operators) for arg in term.args))


@lru_cache(maxsize=4096)
def estimate_polarity(term: Term, part: Term) -> int:
    """Return 1 if `term` appears to increase with `part`, -1 if to decrease, else 0.

    The other factors of a product are assumed positive, unless they are numbers.
    """
    signs = set(_iter_polarities(term, part))
    return signs.pop() if len(signs) == 1 else 0


def orient_relation(relation: str, left: Term, right: Term, polarity: int) -> Term:
    """Return `left R right` if `polarity` is 1, and `right R left` if it is -1."""
    return make_term(relation, left, right) if polarity > 0 else make_term(relation, right, left)


def _iter_polarities(term: Term, part: Term) -> Iterator[int]:
    if term is part:
        yield 1
    elif term.op not in BINDERS and part.size < term.size:
        for position, arg in enumerate(term.args):
            yield from (sign * get_argument_polarity(term, position) for sign in _iter_polarities(arg, part))


def get_argument_polarity(term: Term, position: int) -> int:
    match term.op:
        case "mul":
            return -1 if sum(arg.op == "num" and bool(arg.data < 0) for arg in term.args) % 2 else 1
        case "pow" if position == 0 and term.args[1].op == "num":
            return 1 if term.args[1].data > 0 else -1
        case "lt" | "le" | "implies":
            return 1 if position else -1
        case "not":
            return -1
    return 0 if term.op in ("abs", "eq", "ne", "iff") else 1


@lru_cache(maxsize=4096)
def is_linear(term: Term, part: Term) -> bool:
    """Return whether `part` occurs only in sums, in relations, and in products with scalar factors."""
    if term is part or part not in list_outer_subterms(term):
        return True
    if term.op == "mul" and sum(not is_scalar(arg) for arg in term.args) > 1:
        return False
    return term.op in {"add", "mul", "and", *RELATIONS} and all(is_linear(arg, part) for arg in term.args)


def expand_summands(term: Term, varying: frozenset[Term]) -> list[tuple[Term, tuple[Term, ...]]]:
    """Expand `term` in the `varying` variables, and return each summand's constant factor and its other factors."""
    if varying.isdisjoint(term.free):
        return [(term, ())]
    if term.op == "add":
        return [summand for arg in term.args for summand in expand_summands(arg, varying)]
    if term.op != "mul":
        return [(ONE, (term,))]
    result: list[tuple[Term, tuple[Term, ...]]] = [(ONE, ())]
    for arg in term.args:
        result = [(mul(a, b), (*f, *g)) for a, f in result for b, g in expand_summands(arg, varying)]
    return result


def collect_values(sort: object, *terms: Term) -> list[Term]:
    """Return the elements of `sort`, or else the integer indices, that occur in `terms` without bound variables."""
    values = []
    for term in terms:
        for part in iter_subterms(term):
            if isinstance(sort, Sort):
                if part.sort == sort and part.free <= term.free:
                    values.append(part)
            elif part.op == "history" and part.free <= term.free:
                values.append(part.args[3] + 1)  # a hypothesis on the next step conditions on this history
            elif part.op in ("apply", "entry", "representative"):
                indices = part.args[2:] if part.op == "representative" else part.args[1:]
                values += [i for i in indices if is_number(i) and is_integer_valued(i) and i.free <= term.free]
    return list(dict.fromkeys(values))


def split_integer_offset(normal: Term) -> tuple[Term, int]:
    """Split a normal form into a remainder and the integer part of its constant term."""
    last = normal.args[-1] if normal.op == "add" else normal
    shift = int(last.data.floor()) if last.op == "num" else 0
    return normal - shift, shift
