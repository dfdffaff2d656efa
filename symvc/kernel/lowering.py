"""Lower the written form to the core form. Both forms have the same domain, and are equal on it."""

from dataclasses import dataclass
from functools import lru_cache

from symvc.kernel.probability.language import lower_written_operator
from symvc.kernel.signature import OPERATORS
from symvc.kernel.terms import (
    Term,
    make_term,
    rename_bound_variable,
    substitute,
)


@dataclass(frozen=True)
class Definition:
    """An abbreviation such as κ(m, d). A `call` term denotes `body` with its arguments substituted for `parameters`."""

    name: str
    parameters: tuple[Term, ...]
    body: Term
    latex: str = ""

    def __call__(self, *arguments: Term) -> Term:
        return make_term("call", *arguments, data=self)

    def __post_init__(self) -> None:
        # Any other free variable of the body would escape substitution.
        if not self.body.free <= set(self.parameters):
            raise ValueError(f"the body of {self.name} has a variable that is not a parameter")


@lru_cache(maxsize=256)
def lower_term(term: Term) -> Term:
    cache: dict[Term, Term] = {}

    def visit(subterm: Term) -> Term:
        if subterm not in cache:
            cache[subterm] = _lower_operator(subterm, [visit(arg) for arg in subterm.args])
        return cache[subterm]

    return visit(term)


def _lower_operator(term: Term, args: list[Term]) -> Term:
    if term.op in ("num", "var"):
        return term
    if term.op == "call":
        return lower_term(substitute(term.data.body, dict(zip(term.data.parameters, args, strict=True))))
    operator, rebuilt = OPERATORS[term.op], make_term(term.op, *args, data=term.data)
    if operator.is_binder:
        rebuilt = rename_bound_variable(rebuilt)
    if operator.lower:
        lowered: Term = operator.lower(rebuilt, *rebuilt.args)
        return lowered
    return lower_written_operator(term.op, args) if operator.is_written else rebuilt
