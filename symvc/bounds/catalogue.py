"""The named bounds. To add one, add it to `CATALOGUE`."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from fractions import Fraction

from symvc.bounds.bound import Bound
from symvc.errors import SymvcError

_CONFIDENCE = "with probability at least 1 - delta, "
_TWO_SIDED = _CONFIDENCE + "the true and the empirical risk of every hypothesis differ by at most eps"
_ONE_SIDED = _CONFIDENCE + "the true risk of every hypothesis exceeds its empirical risk by at most eps"
_MEAN_DESCRIPTION = _CONFIDENCE + "the mean of m independent draws in [0, 1] is within eps of its expectation"
_VC_SUFFIX = ", in a class of VC dimension d"
_VC_TAIL_SOURCE = "derived as vc_tail in proofs/ghost_sample.py, with Sauer's lemma from proofs/sauer.py"
_LEARNING_FROM_DATA = (
    "Abu-Mostafa, Magdon-Ismail and Lin, Learning from Data, Problem 2.20, as restated in"
    " github.com/niuers/Learning-From-Data-A-Short-Course; with n**d + 1 for the growth function"
)
_FOUNDATIONS = "Mohri, Rostamizadeh and Talwalkar, Foundations of Machine Learning, 2nd edition, Theorem "

CATALOGUE = {
    bound.name: bound
    for bound in (
        Bound(
            "4*((2*m)**d + 1)*exp(-m*eps**2/8)",
            given="d >= 1",
            integers="d",
            name="vc-polynomial",
            says=_TWO_SIDED + _VC_SUFFIX,
            sides="two-sided",
            source=_VC_TAIL_SOURCE,
        ),
        Bound(
            "4*Sum(binomial(2*m, i), (i, 0, d))*exp(-m*eps**2/8)",
            given="d >= 1",
            integers="d",
            name="vc-sauer",
            says=_TWO_SIDED + _VC_SUFFIX,
            sides="two-sided",
            source=_VC_TAIL_SOURCE,
        ),
        Bound(
            "4*(2*E*m/d)**d*exp(-m*eps**2/8)",
            given=["d >= 1", "m >= d"],
            integers="d",
            name="vc-exponential",
            says=_TWO_SIDED + _VC_SUFFIX,
            sides="two-sided",
            source=_VC_TAIL_SOURCE,
        ),
        Bound(
            "sqrt(2*d*log(E*m/d)/m) + sqrt(log(2/delta)/(2*m))",
            given=["d >= 1", "m >= d"],
            integers="d",
            name="vc-rademacher",
            says=_ONE_SIDED + _VC_SUFFIX,
            sides="one-sided",
            source="derived as vc_rademacher_bound in proofs/rademacher.py",
        ),
        Bound(
            "2*exp(-2*m*eps**2)",
            name="hoeffding",
            says=_MEAN_DESCRIPTION,
            sides="two-sided",
            source="derived as hoeffding_two_sided in symvc/theory/concentration.py",
        ),
        Bound(
            "2*exp(-m*eps**2/(2*variance + 2*eps/3))",
            given="0 <= variance <= 1/4",
            name="bernstein",
            says=_MEAN_DESCRIPTION + ", if each has at most this variance",
            sides="two-sided",
            source="en.wikipedia.org/wiki/Bernstein_inequalities_(probability_theory), inequality 1, for each tail",
        ),
        Bound(
            "2*size*exp(-2*m*eps**2)",
            given="size >= 1",
            integers="size",
            name="finite-agnostic",
            says=_TWO_SIDED + ", in a class of this size",
            sides="two-sided",
            source="derived as finite_class_tail in proofs/ghost_sample.py",
        ),
        Bound(
            "size*exp(-m*eps)",
            given="size >= 1",
            integers="size",
            name="finite-realizable",
            says=_CONFIDENCE
            + "every hypothesis with no empirical error has a risk of at most eps, in a class of this size",
            sides="one-sided",
            source="Mitchell, Machine Learning, as restated in www.cs.tufts.edu/comp/250P/classpages/hypotheses.html",
        ),
        Bound(
            "2*complexity + 3*sqrt(log(2/delta)/(2*m))",
            given="0 <= complexity <= 1",
            name="rademacher",
            says=_ONE_SIDED
            + ", for losses in [0, 1] whose class has this empirical Rademacher complexity on the sample",
            sides="one-sided",
            source="derived as empirical_rademacher_bound in proofs/rademacher.py",
        ),
        Bound(
            "eps >= sqrt((4*eps*(1 + eps) + log(4*(m**(2*d) + 1)/delta))/(2*m))",
            given=["d >= 1", "m >= 3"],
            integers="d",
            name="devroye",
            says=_ONE_SIDED + _VC_SUFFIX,
            sides="one-sided",
            source=_LEARNING_FROM_DATA,
        ),
        Bound(
            "eps >= sqrt((2*eps + log(6*((2*m)**d + 1)/delta))/m)",
            given="d >= 1",
            integers="d",
            name="parrondo",
            says=_ONE_SIDED + _VC_SUFFIX + " (Parrondo and Van den Broeck)",
            sides="one-sided",
            source=_LEARNING_FROM_DATA,
        ),
        Bound(
            "(d - 1)/(32*m)",
            given=["d >= 2", "m >= (d - 1)/4", "eps <= 1/8"],
            integers="d",
            name="lower-realizable",
            says="a lower bound; for any learner and class of VC dimension d, some realizable problem leaves"
            " a risk above eps with probability at least 1/100",
            sides="one-sided",
            source=_FOUNDATIONS + "3.20",
            failure=Fraction(1, 100),
        ),
        Bound(
            "sqrt(d/(320*m))",
            given=["d >= 2", "m >= 64*d/5", "eps <= 1/64"],
            integers="d",
            name="lower-agnostic",
            says="a lower bound; for any learner and class of VC dimension d, some problem leaves"
            " an excess risk above eps with probability at least 1/64",
            sides="one-sided",
            source=_FOUNDATIONS + "3.23",
            failure=Fraction(1, 64),
        ),
    )
}


def resolve_bounds(specs: Sequence[object]) -> list[Bound]:
    if not specs:
        raise SymvcError("name at least one bound")
    return list(dict.fromkeys(map(resolve_bound, specs)))


def resolve_bound(spec: object, given: Sequence[str] = (), integers: Sequence[str] = ()) -> Bound:
    """Return the bound for `spec`: a catalogue name, a `Bound`, or a formula with the conditions `given`."""
    if isinstance(spec, Bound):
        return spec
    if not isinstance(spec, str) or not re.fullmatch(r"[^\W\d][\w -]*", spec.strip()):
        return Bound(spec, given, integers)
    if given or integers:
        raise SymvcError(f"{spec} has its own conditions; --given and --int are for a formula")
    name = re.sub("[_ ]", "-", spec.strip().lower())
    if name not in CATALOGUE:
        close_matches = get_close_matches(name, CATALOGUE, n=1)
        hint = f"did you mean '{close_matches[0]}'?" if close_matches else f"the names are {', '.join(CATALOGUE)}"
        raise SymvcError(f"there is no bound named '{spec}'; {hint}")
    return CATALOGUE[name]
