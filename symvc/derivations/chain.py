"""`calc`: a chain in which each step specifies only its relation and its right-hand side."""

import sys
from collections.abc import Iterable
from typing import Self

from symvc.derivations.composition import compose_relations
from symvc.derivations.model import Derivation, DerivationStep
from symvc.derivations.recording import get_frame_location
from symvc.derivations.scope import get_current_scope
from symvc.errors import SymvcError
from symvc.syntax.linear_algebra.overloading import make_operation

type UsedResults = Derivation | Iterable[Derivation]


class CalcChain:
    """Each method appends a step, with its justification in `why` and the results that it may use in `using`."""

    def __init__(self, first: object) -> None:
        self.scope = get_current_scope()
        self.first = first
        self.steps: list[DerivationStep] = []
        self.relation = ""

    def eq(self, side: object, why: str = "", using: UsedResults = ()) -> Self:
        return self._add_step("eq", side, why, using)

    def le(self, side: object, why: str = "", using: UsedResults = ()) -> Self:
        return self._add_step("le", side, why, using)

    def lt(self, side: object, why: str = "", using: UsedResults = ()) -> Self:
        return self._add_step("lt", side, why, using)

    def ge(self, side: object, why: str = "", using: UsedResults = ()) -> Self:
        return self._add_step("ge", side, why, using)

    def gt(self, side: object, why: str = "", using: UsedResults = ()) -> Self:
        return self._add_step("gt", side, why, using)

    def implies(self, relation: object, why: str = "", using: UsedResults = ()) -> Self:
        return self._add_step("implies", relation, why, using)

    def iff(self, relation: object, why: str = "", using: UsedResults = ()) -> Self:
        return self._add_step("iff", relation, why, using)

    def _add_step(self, relation: str, side: object, why: str, using: UsedResults) -> Self:
        overall_relation = compose_relations(self.relation or relation, relation)
        parse_side = self.scope.parse_formula if relation in ("implies", "iff") else self.scope.parse_expression
        left = self.steps[-1].claim.args[1] if self.steps else parse_side(self.first)
        if not isinstance(why, str):
            raise SymvcError("why is a few words of text; earlier results go in using=[...]")
        claim = make_operation(relation, left, parse_side(side))
        location = get_frame_location(sys._getframe(2))
        self.steps.append(DerivationStep(claim, location, why, normalize_used_results(using)))
        self.relation = overall_relation
        return self


def calc(first: object) -> CalcChain:
    """Start a chain at an expression (continue with `.eq .le .lt .ge .gt`) or a relation (`.implies .iff`)."""
    return CalcChain(first)


def normalize_used_results(using: UsedResults) -> tuple[Derivation, ...]:
    results = tuple(using) if isinstance(using, Iterable) and not isinstance(using, str) else (using,)
    for result in results:
        if not isinstance(result, Derivation):
            raise SymvcError(f"using takes derivations and cited theorems, not {result!r}")
    return tuple(result for result in results if isinstance(result, Derivation))
