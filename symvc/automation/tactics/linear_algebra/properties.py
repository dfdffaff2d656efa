"""Instantiate the entries that are tagged "OPERATOR ROLE" at the subterms with that operator.

In such an entry, each subterm with a tagged operator whose arguments are variables or numerals is a trigger. Any other
matrix variable ranges over the given candidates.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from symvc.automation.context import Context
from symvc.automation.tactics.linear_algebra.entries import try_entry
from symvc.kernel.sorts import MatrixSort
from symvc.kernel.terms import Term, get_free_variables, iter_subterms
from symvc.kernel.theorem import Theorem
from symvc.library.entry import Entry
from symvc.library.loader import list_entries
from symvc.library.matrix_schemas import Dimensions, unify_shapes

MAX_INSTANCES, MAX_EAGER_INSTANCES = 20, 60  # of one entry


class Match(NamedTuple):
    values: dict[str, Term]
    dimensions: Dimensions
    norm: str = ""

    def extend(self, pattern: Term, term: Term) -> Match | None:
        """Return this match, extended so that the variable or flat `pattern` becomes `term`."""
        values, dimensions = dict(self.values), dict(self.dimensions)
        pairs = [(pattern, term)] if pattern.op == "var" else zip(pattern.args, term.args, strict=True)
        for parameter, value in pairs:
            is_equal = values.setdefault(parameter.name, value) if parameter.op == "var" else parameter
            if is_equal is not value or not unify_shapes(parameter.sort, value.sort, dimensions):
                return None
        norm = term.data if term.op in ("named_norm", "dual_norm") else self.norm
        is_consistent = self.norm in ("", norm) and unify_shapes(pattern.sort, term.sort, dimensions)
        return Match(values, dimensions, norm) if is_consistent else None


@cache
def list_tagged_entries(role: str) -> list[tuple[Entry, frozenset[str]]]:
    """Return each entry with tags that end in `role`, and the operators that those tags name."""
    tagged = [
        (entry, frozenset(tag.removesuffix(f" {role}") for tag in entry.tags if tag.endswith(f" {role}")))
        for entry in list_entries()
    ]
    return [(entry, operators) for entry, operators in tagged if operators]


@cache
def list_triggers(entry: Entry, operators: frozenset[str]) -> list[Term]:
    statement = entry.lemma.statement
    parts = (part for part in iter_subterms(statement.claim, *statement.given) if part.op in operators)
    triggers, covered = [], frozenset[Term]()
    for part in sorted(parts, key=lambda part: -len(part.free)):
        if not any(arg.args for arg in part.args) and not part.free <= covered:
            triggers.append(part)
            covered |= part.free
    return triggers


def iter_instances(
    context: Context, role: str, subterms: Iterable[Term], candidates: Sequence[Term] = (), is_eager: bool = False
) -> Iterator[Theorem]:
    """Yield the instances at `subterms` of the entries for `role`. Earlier subterms are preferred."""
    by_operator: dict[str, list[Term]] = {}
    for term in dict.fromkeys(subterms):
        by_operator.setdefault(term.op, []).append(term)
    for entry, operators in list_tagged_entries(role):
        if operators <= by_operator.keys():
            triggers, statement = list_triggers(entry, operators), entry.lemma.statement
            variables = get_free_variables(statement.claim, *statement.given)
            others = [v for v in variables if isinstance(v.sort, MatrixSort) and all(v not in t.free for t in triggers)]
            matches = _iter_matches([*triggers, *others], by_operator | {"var": list(candidates)}, Match({}, {}))
            for match in islice(matches, MAX_EAGER_INSTANCES if is_eager else MAX_INSTANCES):
                key = ("instance", entry.name, match.norm, *match.values.values(), *match.dimensions.values())
                if theorem := context.inherit_or_compute(key, partial(try_entry, context, entry.name, *match)):
                    yield theorem


def _iter_matches(
    patterns: Sequence[Term], targets: Mapping[str, list[Term]], match: Match, start: int = 0
) -> Iterator[Match]:
    """Yield the matches of `patterns`. Two in a row with one operator match each pair of targets in one order only."""
    if not patterns:
        yield match
        return
    pattern, *rest = patterns
    is_repeated = bool(rest) and rest[0].op == pattern.op != "basis" and rest[0].args[0].sort == pattern.args[0].sort
    for position, target in enumerate(targets[pattern.op][start:], start + 1):
        if extended := match.extend(pattern, target):
            yield from _iter_matches(rest, targets, extended, position if is_repeated else 0)
