"""Results that derivations can build on. All are derived, apart from those in `cited`."""

from symvc.theory.cited import mcdiarmid
from symvc.theory.complexity import ghost_sample_lemma, massart, symmetrisation
from symvc.theory.concentration import (
    chebyshev,
    chernoff,
    hoeffding,
    hoeffding_lemma,
    hoeffding_sum,
    hoeffding_two_sample,
    hoeffding_two_sided,
    markov,
)
lazy from symvc.theory.martingales import azuma, azuma_two_sided
lazy from symvc.theory.tails import (
    bennett,
    bernstein,
    bernstein_two_sided,
    cantelli,
    chernoff_lower_tail,
    chernoff_upper_tail,
    multiplicative_chernoff,
    paley_zygmund,
)

__all__ = [
    "azuma",
    "azuma_two_sided",
    "bennett",
    "bernstein",
    "bernstein_two_sided",
    "cantelli",
    "chebyshev",
    "chernoff",
    "chernoff_lower_tail",
    "chernoff_upper_tail",
    "ghost_sample_lemma",
    "hoeffding",
    "hoeffding_lemma",
    "hoeffding_sum",
    "hoeffding_two_sample",
    "hoeffding_two_sided",
    "markov",
    "massart",
    "mcdiarmid",
    "multiplicative_chernoff",
    "paley_zygmund",
    "symmetrisation",
]
