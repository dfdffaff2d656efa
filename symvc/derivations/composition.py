"""Compose the steps of a chain into one relation between its endpoints. Using a result as a lemma relies on this."""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise

from symvc.errors import SymvcError
from symvc.kernel.terms import Term
from symvc.syntax.linear_algebra.overloading import MATRIX_RELATIONS, make_operation

# Families of composable relations. The composition is the rightmost member that occurs in any step.
_RELATION_FAMILIES = (("eq", "le", "lt"), ("eq", "ge", "gt"), ("iff", "implies"))
_SCALAR_RELATIONS = frozendict({matrix_op: op for op, matrix_op in MATRIX_RELATIONS.items()})
_RELATION_SYMBOLS = frozendict(eq="=", le="<=", lt="<", ge=">=", gt=">", iff="<==>", implies="==>")


def compose_relations(first: str, second: str) -> str:
    for family in _RELATION_FAMILIES:
        if first in family and second in family:
            return max(first, second, key=family.index)
    symbols = " with ".join(_RELATION_SYMBOLS.get(relation, relation) for relation in (first, second))
    raise SymvcError(f"this chain mixes {symbols}, so it says nothing about its two ends")


def compose_claims(claims: Sequence[Term]) -> Term:
    if len(claims) == 1:
        return claims[0]
    relation = reduce(compose_relations, (_SCALAR_RELATIONS.get(claim.op, claim.op) for claim in claims))
    if any(first.args[1] is not second.args[0] for first, second in pairwise(claims)):
        raise SymvcError("a step of this chain does not start where the one before it ends")
    return make_operation(relation, claims[0].args[0], claims[-1].args[1])
