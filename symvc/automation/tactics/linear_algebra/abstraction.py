"""Replace atoms by variables, and atoms under binders by functions of their indices."""

from collections.abc import Callable, Iterable
from functools import lru_cache

from symvc.automation.tactics.linear_algebra.atoms import list_occurrences
from symvc.kernel.linear_algebra.language import has_linear_algebra
from symvc.kernel.schemas import Lambda
from symvc.kernel.sorts import ELEMENT_KINDS, get_kind
from symvc.kernel.terms import BINDERS, FUNCTION, REAL, Term, is_number, make_term, make_variable, substitute

INDEXED_OPS = frozenset({"matrix_apply", "apply", "basis", "eigenvalue", "matrix_power", "matrix_sum"})

type Indices = tuple[Term, ...]


@lru_cache(maxsize=4096)
def _split_indices(atom: Term, bound_variables: frozenset[Term]) -> tuple[Lambda, Indices]:
    """Return `atom` as a function of its indices, and those indices. A bound variable is always in an index."""
    parameters: list[Term] = []
    indices: list[Term] = []

    def visit(term: Term, is_index: bool, local_variables: frozenset[Term]) -> Term:
        is_value = is_number(term) or get_kind(term.sort) in ELEMENT_KINDS
        is_extractable = (is_index and is_value and not has_linear_algebra(term)) or term in bound_variables
        if is_extractable and term.free.isdisjoint(local_variables):
            parameters.append(make_variable(f"@{len(indices)}", REAL if is_number(term) else term.sort))
            indices.append(term)
            return parameters[-1]
        if not term.args:
            return term
        if term.op not in BINDERS:
            args = [visit(arg, term.op in INDEXED_OPS, local_variables) for arg in term.args]
            return make_term(term.op, *args, data=term.data)
        variable, body, *rest = term.args
        limits = [visit(arg, term.op in INDEXED_OPS, local_variables) for arg in rest]
        return make_term(term.op, variable, visit(body, False, local_variables | {variable}), *limits, data=term.data)

    body = visit(atom, False, frozenset())
    return Lambda(tuple(parameters), body), tuple(indices)


class AtomAbstraction:
    """An abstraction of the opaque subterms of `terms`. `values` maps each new variable back to what it stands for."""

    def __init__(self, terms: Iterable[Term], is_opaque: Callable[[Term], bool]) -> None:
        self._is_opaque = is_opaque
        self.values: dict[Term, Term | Lambda] = {}
        self._replacements: dict[Term, Term] = {}
        families: dict[Lambda, dict[Term, Indices]] = {}
        bound_variables: dict[Lambda, frozenset[Term]] = {}
        for occurrence in (occurrence for term in terms for occurrence in list_occurrences(term, is_opaque)):
            function, indices = _split_indices(occurrence.atom, occurrence.bound_variables)
            families.setdefault(function, {})[occurrence.atom] = indices
            bound_variables[function] = bound_variables.get(function, frozenset()) | occurrence.bound_variables
        for function, members in families.items():
            if bound_variables[function]:
                self._add_function(function, members, bound_variables[function])
            else:
                for atom in members:
                    self._replacements[atom] = variable = make_variable(_make_name(atom), atom.sort)
                    self.values[variable] = atom

    def _add_function(self, function: Lambda, members: dict[Term, Indices], bound_variables: frozenset[Term]) -> None:
        """Abstract `members` by one function, with a parameter for each distinct index that varies among them."""
        positions: dict[Indices, int] = {}
        fixed: dict[Term, Term] = {}
        for position, column in enumerate(zip(*members.values(), strict=True)):
            parameter = function.parameters[position]
            if len(set(column)) == 1 and column[0].free.isdisjoint(bound_variables):
                fixed[parameter] = column[0]
            else:
                fixed[parameter] = function.parameters[positions.setdefault(column, position)]
        body = substitute(function.body, fixed)
        variable = make_variable(_make_name(body), FUNCTION)
        self.values[variable] = Lambda(tuple(function.parameters[position] for position in positions.values()), body)
        for atom, indices in members.items():
            self._replacements[atom] = make_term("apply", variable, *(indices[index] for index in positions.values()))

    def abstract_term(self, term: Term) -> Term:
        if self._is_opaque(term):
            return self._replacements[term]
        if not has_linear_algebra(term) and "expect" not in term.ops:
            return term
        return make_term(term.op, *map(self.abstract_term, term.args), data=term.data)


def _make_name(term: Term) -> str:
    return f"@{term.key % 2**40:x}"
