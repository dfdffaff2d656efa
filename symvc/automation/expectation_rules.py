"""Rules for expectations. Each instantiates a library entry, whose antecedent the caller must prove."""

from symvc.kernel.probability.expectation import unpack_expectation
from symvc.kernel.probability.language import RADEMACHER_LAW
from symvc.kernel.schemas import Lambda
from symvc.kernel.sums import unpack_sum
from symvc.kernel.terms import INTEGER, Term, make_fresh_variable, make_term, make_variable, substitute
from symvc.kernel.theorem import Theorem, require
from symvc.library.schemas import instantiate_entry

SIGN_ENTRIES = frozendict(lt="expectation_positive", le="expectation_nonnegative")


def derive_expectation_monotonicity(expectation: Term, relation: str) -> Theorem:
    variable, body, law = unpack_expectation(expectation)
    require(relation in SIGN_ENTRIES, t"relation must be 'lt' or 'le', got {relation!r}")
    return instantiate_entry(SIGN_ENTRIES[relation], z=variable, D=law, f=Lambda((variable,), body))


def derive_dominated_integrability(expectation: Term, majorant: Term) -> Theorem:
    variable, body, law = unpack_expectation(expectation)
    f, g = Lambda((variable,), body), Lambda((variable,), majorant)
    return instantiate_entry("expectation_dominated", z=variable, D=law, f=f, g=g)


def derive_expectation_of_sum(expectation: Term) -> Theorem:
    variable, summation, law = unpack_expectation(expectation)
    index, body, lo, hi = unpack_sum(summation)
    f = Lambda((index, variable), body)
    return instantiate_entry("expectation_of_sum", z=variable, D=law, f=f, k=index, m=lo, n=hi)


def derive_fubini(expectation: Term) -> Theorem:
    outer, inner_expectation, outer_law = unpack_expectation(expectation)
    inner, body, inner_law = unpack_expectation(inner_expectation)
    return instantiate_entry("fubini", z=outer, D=outer_law, w=inner, Q=inner_law, f=Lambda((outer, inner), body))


def derive_rademacher_expectation(expectation: Term) -> Theorem:
    variable, body, law = unpack_expectation(expectation)
    require(law is RADEMACHER_LAW, t"expected an expectation over a sign, got law {law}")
    value = make_fresh_variable(make_variable("x", INTEGER), [body])
    f = Lambda((value,), substitute(body, {make_term("sign", variable): value}))
    return instantiate_entry("sign_expectation", s=variable, f=f)
