"""Convert the assumptions of symbols, sequences and functions to hypotheses."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

lazy import sympy

from symvc.errors import SymvcError
from symvc.kernel.sorts import MatrixSort
from symvc.kernel.terms import FUNCTION, ONE, TWO, ZERO, Term, get_free_variables, make_term
from symvc.syntax.sequences import iter_accesses

type Assumptions = Mapping[str, bool]  # by SymPy's names, closed under consequence for those in `_EXPRESSIBLE`

# Whether the value may be negative, zero and positive.
_SIGNS = {
    (False, False, True): "gt",
    (False, True, True): "ge",
    (True, False, False): "lt",
    (True, True, False): "le",
    (True, False, True): "ne",
    (False, True, False): "eq",
}
_EXPRESSIBLE = ("negative", "zero", "positive", "integer", "even", "odd")
_EXCLUDED_SIGNS = {
    "positive": ("negative", "zero"),
    "negative": ("positive", "zero"),
    "nonnegative": ("negative",),
    "nonpositive": ("positive",),
    "nonzero": ("zero",),
}
_KEYWORDS = ("real", "integer", "even", "odd", *_EXCLUDED_SIGNS)


def get_symbol_key(variable: Term) -> str:
    """Return the lookup key of `variable`. A number and a sequence may share a name, as γ and γ[t] do, but not their
    assumptions.
    """
    return variable.name + "[]" * (variable.sort == FUNCTION)


def collect_assumptions(symbols: Mapping[str, Any], terms: Sequence[Term]) -> list[Term]:
    """Return the assumptions on the free variables of `terms` as hypotheses. Those of a summation index are ignored."""
    hypotheses: list[Term] = []
    for variable in get_free_variables(*terms):
        symbol = symbols.get(get_symbol_key(variable))
        if symbol is None or isinstance(variable.sort, MatrixSort):
            continue
        if isinstance(symbol, sympy.Idx) and symbol.lower is not None:
            raise SymvcError(
                f"'{variable.name}' is an Idx with a range; use a symbol, and give its range as hypotheses"
            )
        hypotheses += make_assumption_hypotheses(variable, get_symbol_assumptions(variable.name, symbol), terms)
    return list(dict.fromkeys(hypotheses))


def get_symbol_assumptions(name: str, symbol: Any) -> Assumptions:
    """Return the assumptions of the SymPy symbol, sequence or function `symbol`."""
    is_function = not isinstance(symbol, sympy.Symbol | sympy.IndexedBase)
    declared = symbol.default_assumptions if is_function else symbol.assumptions0
    return _normalize_assumptions(name, frozenset(item for item in declared.items() if item[1] is not None))


def make_assumption_hypotheses(variable: Term, facts: Assumptions, terms: Sequence[Term]) -> list[Term]:
    """Return the hypotheses that state `facts` of `variable`. For a sequence, they cover each access in `terms`."""
    if variable.sort != FUNCTION:
        return list(_iter_value_hypotheses(variable, facts))
    return [hypothesis for term in terms for hypothesis in _iter_sequence_hypotheses(variable, facts, term)]


def parse_assumptions(keywords: Mapping[str, object]) -> Assumptions:
    """Return the consequences of keyword arguments such as `positive=True`, without SymPy."""
    for keyword, value in keywords.items():
        if keyword not in _KEYWORDS or value is not True:
            raise SymvcError(f"cannot assume {keyword}={value!r}; any of {', '.join(_KEYWORDS)} may be True")
    signs, parities = keywords.keys() & _EXCLUDED_SIGNS.keys(), keywords.keys() & {"even", "odd"}
    if len(signs) > 1 or len(parities) > 1:
        raise SymvcError(f"assume at most one sign and one parity, not {', '.join(keywords)}")
    facts = {excluded: False for sign in signs for excluded in _EXCLUDED_SIGNS[sign]} | dict.fromkeys(parities, True)
    if parities or "integer" in keywords:
        facts["integer"] = True
    if "odd" in parities:
        facts["zero"] = False
    return facts


@lru_cache(maxsize=1024)
def _normalize_assumptions(name: str, declared: frozenset[tuple[str, bool]]) -> dict[str, bool]:
    """Return all consequences of the `declared` assumptions.

    Raise SymvcError if one cannot be expressed as a hypothesis, since ignoring it could refute a true claim.
    """
    if ("real", False) in declared:
        raise SymvcError(f"'{name}' is declared not real, but every variable is a real number")
    facts: dict[str, bool] = sympy.Dummy(**{**dict(declared), "real": True}).assumptions0
    expressed = sympy.Dummy(real=True, **{fact: facts[fact] for fact in _EXPRESSIBLE if fact in facts}).assumptions0
    if unsupported := sorted(facts.items() - expressed.items(), key=lambda item: (not item[1], item[0])):
        raise SymvcError(f"'{name}' has the assumption {unsupported[0][0]}={unsupported[0][1]}, which symvc cannot use")
    return facts


def _iter_value_hypotheses(value: Term, facts: Assumptions) -> Iterator[Term]:
    negative, zero, positive = (facts.get(sign) is not False for sign in ("negative", "zero", "positive"))
    if relation := _SIGNS.get((negative, zero, positive)):
        yield make_term(relation, value, ZERO)
    if facts.get("integer") is False:
        yield make_term("not", make_term("integer", value))
    elif facts.get("integer") and value.op != "var":  # a variable has the integer sort instead
        yield make_term("integer", value)
    for parity, even in (("even", value), ("odd", make_term("add", value, ONE))):
        is_even = make_term("integer", make_term("div", even, TWO))
        if facts.get(parity) and not facts.get("zero"):
            yield is_even
        elif facts.get(parity) is False and "integer" not in facts:
            yield make_term("not", is_even)


def _iter_sequence_hypotheses(function: Term, facts: Assumptions, term: Term) -> Iterator[Term]:
    for access in iter_accesses(term):
        if access.term.args[0] is function:
            yield from map(access.quantify, _iter_value_hypotheses(access.term, facts))
