"""The entries tagged "schema" as theorems, which tactics use as inference rules without citing them.

This is the only module that may call `derive_library_entry`, and it reads only the packaged library.
"""

from functools import cache, lru_cache

from symvc.errors import SymvcError
from symvc.kernel.axioms import derive_library_entry
from symvc.kernel.probability.binding import NAMED_SORT_KINDS, apply_sort_instantiation
from symvc.kernel.schemas import Lambda, apply_schema_instantiation
from symvc.kernel.terms import Sort, Term, iter_subterms
from symvc.kernel.theorem import Theorem
lazy from symvc.library.entry import EntryStatus
lazy from symvc.library.loader import get_entry

type IndexedSchema = tuple[Theorem, frozendict[str, Term]]  # with its variables by name


def instantiate_entry(name: str, /, **values: Term | Lambda) -> Theorem:
    """Return the entry `name` as an implication, with `values` for the free, bound and function variables so named.

    The sort of a random element of the entry becomes that of its value.
    """
    schema, variables = load_schema(name)
    sorts = {
        sort: value.sort
        for key, value in values.items()
        if isinstance(sort := variables[key].sort, Sort) and sort.kind in NAMED_SORT_KINDS and isinstance(value, Term)
    }
    if sorts:
        schema, variables = _instantiate_sorts(schema, frozendict(sorts))
    return apply_schema_instantiation(schema, {variables[key]: value for key, value in values.items()})


@cache
def load_schema(name: str) -> IndexedSchema:
    entry = get_entry(name)
    if "schema" not in entry.tags or entry.status == EntryStatus.CITED:
        raise SymvcError(f"library entry '{name}' must be cited: it is not a proved or axiomatic schema")
    return _index_variables(derive_library_entry(entry.lemma))


@lru_cache(maxsize=256)
def _instantiate_sorts(schema: Theorem, sorts: frozendict[Sort, Sort]) -> IndexedSchema:
    return _index_variables(apply_sort_instantiation(schema, sorts))


def _index_variables(theorem: Theorem) -> IndexedSchema:
    return theorem, frozendict({term.name: term for term in iter_subterms(theorem.conclusion) if term.op == "var"})
