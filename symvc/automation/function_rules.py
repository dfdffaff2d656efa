"""Rules for the exponential and special functions, as instances of library entries."""

from symvc.kernel.terms import Term
from symvc.kernel.theorem import Theorem, require
from symvc.library.schemas import instantiate_entry
lazy from symvc.library.loader import get_entry


def derive_exp_monotonicity(a: Term, b: Term, relation: str) -> Theorem:
    """Derive that `a relation b` is equivalent to `exp(a) relation exp(b)`."""
    require(relation in ("lt", "le", "eq", "ne"), t"relation must be 'lt', 'le', 'eq' or 'ne', got {relation!r}")
    return instantiate_entry(f"exp_{relation}_exp", x=a, y=b)


def derive_exp_tangent(x: Term, point: Term) -> Theorem:
    """Derive that exp(x) is at least its tangent at `point`, and strictly greater unless `x` is `point`."""
    return instantiate_entry("exp_convex", x=x, y=point)


def derive_lambert_equation(term: Term) -> Theorem:
    require(term.op == "lambertw", t"expected an application of Lambert's W, got {term}")
    return instantiate_entry("lambert_w_principal" if term.data == 0 else "lambert_w_lower", x=term.args[0])


def derive_function_property(name: str, *arguments: Term) -> Theorem:
    """Derive the entry `name` with `arguments` for its variables, in alphabetical order."""
    names = (variable.name for variable in get_entry(name).lemma.statement.variables)
    return instantiate_entry(name, **dict(zip(names, arguments, strict=True)))
