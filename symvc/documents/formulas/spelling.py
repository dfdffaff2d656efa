"""The table of defaults: what the spelling of a name suggests, where neither a declaration nor a use decides."""

import re
from enum import Enum

from symvc.syntax.surface import Node

_SUFFIX = r"(?:_\w+)?'*"
_UNDECORATED_SUFFIX = r"(?:_(?!hat|bar|bf|cal|bb)\w+)?'*"
_END_OF_STEM = r"(?![a-z]).*"


class Spelling(Enum):
    """Each value is a regular expression for a whole name, such as `x_bf` or `h_hat'`."""

    # Sorts
    VECTOR = r".*_(?:bf|vec).*"
    MATRIX = r"[A-Z].*(?<!_bb)(?<!_cal)(?<!_scr)"
    IDENTITY = r"(?:I|Id|I_bf|I_bb|I'')"
    DIAGONAL = "[dD]iag"
    SPECTRAL = "(?:lambda|sigma)_(?:max|min)"
    HILBERT_SPACE = "H|H_cal|H_scr|F_cal"
    NORM_LABEL = "F|L"  # a subscript that is not a matrix
    EXPONENT = "[pqr]'*"  # of a norm
    SET = r".*_cal.*"
    FUNCTION = rf"(?:[fF]|Pi|Phi|Psi|phi|varphi|psi|tau|kappa|value|m_H|N_cal){_SUFFIX}"
    MEMBER = rf"[fgh]{_END_OF_STEM}"  # of a class of functions
    AVERAGED_MEMBER = rf"[fg]{_END_OF_STEM}"  # E[f] is E[f(z)]
    HYPOTHESIS = "h"  # a member, even if no class is named
    BOUND_MEMBER = rf"[fghuvw]{_END_OF_STEM}|theta"  # under a supremum without a range

    # Indices
    SUBSCRIPT = r"[i-nstIKMNT]'*"  # x(n) is then an element of a sequence
    GENERIC_INDEX = r"[ijklst]'*"  # a fact about x_i then holds for every i
    SAMPLE_INDEX = "[ijk]"  # it runs from 1 to the sample size

    # Randomness
    CONSTANT = (
        rf"(?:[a-dk-np-tBCKLMNT]|alpha|beta|gamma|delta|epsilon|eta|lambda|mu|rho|sigma|tau|theta|kappa){_SUFFIX}"
    )
    RANDOM = rf"[XYZ]{_SUFFIX}|\w+_(?:hat|bar){_SUFFIX}"
    RANDOM_SOURCE = r"[XYZS]'*"  # not a function of other random variables
    SAMPLE = r"[SD](?:_cal)?'*"
    DATA = r"[xyzXYZ](?:_bf)?'*"
    POINT = "[xyz]"
    SIGNS = r"sigma'*"
    ESTIMATE = r".*_hat.*"  # it depends on the sample
    EMPIRICAL_RISK = r".*_(?:hat|in|emp|train).*"

    # Conventional ranges
    COUNT = rf"[mndNTK]{_UNDECORATED_SUFFIX}"
    POSITIVE = rf"(?:epsilon|varepsilon|eps|delta|eta|gamma|sigma){_UNDECORATED_SUFFIX}"
    CONFIDENCE = rf"delta{_UNDECORATED_SUFFIX}"
    GROWTH_FUNCTION = r"(?:(?:Pi|tau)(?:_\w+)?\(|m(?:_H_cal\(|\(H, )|N_cal\().*"

    # Ranges that a counterexample must survive
    LABEL = rf"(?:[yYXZfgh]|sigma|xi|ell|sign){_END_OF_STEM}"  # it may take only two values
    TOLERANCE = rf"(?:epsilon|delta){_END_OF_STEM}"
    INTEGER = rf"(?:[DKLMNTdijklmn]|VC\w*){_END_OF_STEM}"

    def __init__(self, pattern: str) -> None:
        self._pattern = re.compile(pattern)

    def matches(self, name: str) -> bool:
        return self._pattern.fullmatch(name) is not None


def get_stem(name: Node) -> str:
    """Return the name of the variable `name` without its decorations: `h` for `h_hat'`."""
    return name.name.partition("_")[0].rstrip("'")
