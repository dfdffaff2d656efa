"""The lemma index: finds the few lemmas that may apply to a goal, in a time that does not grow with their number.

Each lemma is stored under sets of features, such as "a log around an exp", that a goal must have for one of its
subterms to match. Sets, unlike the paths of a discrimination tree, do not depend on the order of commutative operands.
"""

from collections.abc import Collection, Hashable, Iterator, Sequence
from functools import lru_cache

from symvc.automation.term_analysis import get_atoms, is_scalar
from symvc.automation.uninterpreted import find_applications
from symvc.kernel.lowering import lower_term
from symvc.kernel.probability.language import is_probabilistic, unpack_expectations
from symvc.kernel.problem import Lemma
from symvc.kernel.terms import FORMULAS, RELATIONS, Term, get_conjuncts, iter_subterms

MAX_CANDIDATES = 12
TRANSPARENT_OPS = FORMULAS | {"add", "mul", "apply"}  # these also match other terms, so they are not features

type Key = frozenset[Hashable]


class SetTrie:
    """Integers stored under sets, and retrieved by a superset."""

    def __init__(self) -> None:
        self.values: list[int] = []
        self.children: dict[Hashable, SetTrie] = {}

    def insert(self, key: Key, value: int) -> None:
        node = self
        for feature in sorted(key, key=repr):
            node = node.children.setdefault(feature, SetTrie())
        if value not in node.values[-1:]:
            node.values.append(value)

    def iter_subsets(self, features: Collection[Hashable], key_size: int = 0) -> Iterator[tuple[int, list[int]]]:
        """Yield the size and the values of each key that is a subset of `features`."""
        yield key_size, self.values
        for feature in self.children.keys() & features:
            yield from self.children[feature].iter_subsets(features, key_size + 1)


class LemmaIndex:
    def __init__(self, lemmas: Sequence[Lemma]) -> None:
        self.lemmas = lemmas
        self.scalar_lemmas: list[Lemma] = []
        self._scalar_trie, self._probabilistic_trie = SetTrie(), SetTrie()
        rigid_symbols: set[str] = set()
        for position, lemma in enumerate(lemmas):
            claim = lower_term(lemma.statement.claim)
            if is_probabilistic(claim, *lemma.statement.given):
                trie, keys = self._probabilistic_trie, _iter_probabilistic_keys(claim)
            else:
                trie, keys = self._scalar_trie, _iter_scalar_keys(claim)
                self.scalar_lemmas.append(lemma)
                rigid_symbols.update(part.op for part in find_applications(claim) if part.op != "apply")
            for key in keys:
                trie.insert(key, position)
        # The uninterpreted operators that the lemmas constrain. Random values for them could violate the lemmas.
        self.rigid_symbols = frozenset(rigid_symbols)

    def find_scalar_lemmas(self, *terms: Term) -> list[Lemma]:
        """Return the scalar lemmas to try on `terms`. A short list is returned whole: a lemma may match by name."""
        if len(self.scalar_lemmas) <= MAX_CANDIDATES:
            return self.scalar_lemmas
        return self._find_lemmas(self._scalar_trie, terms)

    def find_probabilistic_lemmas(self, *terms: Term) -> list[Lemma]:
        if len(self.scalar_lemmas) == len(self.lemmas):
            return []
        return self._find_lemmas(self._probabilistic_trie, terms)

    def _find_lemmas(self, trie: SetTrie, terms: Sequence[Term]) -> list[Lemma]:
        """Return the lemmas with the largest keys that `terms` match, in their original order."""
        features = frozenset().union(*map(_get_features, terms), *map(_get_details, terms))
        ranked = sorted(
            (-key_size, position)
            for key_size, positions in trie.iter_subsets(features)
            for position in positions[:MAX_CANDIDATES]
        )
        best_positions = list(dict.fromkeys(position for _, position in ranked))[:MAX_CANDIDATES]
        return [self.lemmas[position] for position in sorted(best_positions)]


@lru_cache(maxsize=64)
def get_lemma_index(lemmas: tuple[Lemma, ...]) -> LemmaIndex:
    return LemmaIndex(lemmas)


def _iter_scalar_keys(claim: Term) -> Iterator[Key]:
    """Yield a key for each subterm that can trigger the lemma, and larger keys that only a close match has."""
    if not _get_features(claim):
        yield frozenset()
    for part in iter_subterms(claim, under_binders=False):
        if part.args and part.free:
            features = _get_features(part)
            if features:
                yield features
                yield features | _get_numerals(part)
            if features or part.op in RELATIONS or part in claim.args:
                yield features | _get_details(part)


def _iter_probabilistic_keys(claim: Term) -> Iterator[Key]:
    """Like `_iter_scalar_keys`, but the smaller keys have only the features that normalization preserves."""
    if not any(part.op in RELATIONS and not is_scalar(part) for part in get_conjuncts(claim)):
        yield frozenset()  # it is used as a fact, whatever the goal
    for atom in get_atoms(claim):
        body = unpack_expectations(atom)[1]
        if atom.op == "expect" and body.op in ("indicator", "exp"):
            yield frozenset({("expect",), (body.op,)})
        else:
            yield frozenset({(op,) for op in ("expect", "sup") if op == atom.op})
        yield _get_features(atom)


@lru_cache(maxsize=4096)
def _get_features(term: Term) -> frozenset[tuple[str, ...]]:
    """Return each operator of `term`, alone and paired with each operator in its arguments."""
    features = frozenset().union(*map(_get_features, term.args))
    if not term.args or term.op in TRANSPARENT_OPS:
        return features
    return features | {(term.op,), *((term.op, *inner) for inner in features if len(inner) == 1)}


def _get_details(term: Term) -> Key:
    """Return the numerals and the names of the variables in `term`. A match does not need them, but they rank it."""
    return _get_numerals(term) | {variable.name for variable in term.free}


def _get_numerals(term: Term) -> Key:
    return frozenset(part for part in iter_subterms(term) if part.op == "num")
