"""Choose entries: for a proof, by a search query, or as the citations behind a proof."""

import unicodedata
from collections.abc import Iterable
lazy from difflib import get_close_matches

from symvc.kernel.probability.language import is_probabilistic
from symvc.kernel.problem import Lemma, Problem
from symvc.kernel.terms import ONE, get_conjuncts
lazy from symvc.library.entry import Entry, EntryStatus
lazy from symvc.library.loader import get_entry, get_topic, list_entries

# The entries that a probabilistic claim may use without naming them, in the order in which the search tries them.
STANDARD_ENTRY_NAMES = (
    *("hoeffding_two_sided", "hoeffding", "hoeffding_sum", "mcdiarmid", "chebyshev"),
    *("hoeffding_lemma", "symmetrisation", "massart", "ghost_sample_lemma"),
)


def list_standard_lemmas(problem: Problem) -> tuple[Lemma, ...]:
    """Return the lemmas that notes and `prove` offer to the proof of `problem`."""
    if not is_probabilistic(problem.claim):
        entries = get_topic("information") if _has_distribution(problem) else ()
        return tuple(entry.lemma for entry in entries if "information" in entry.tags)
    return tuple(get_entry(name).lemma for name in (*STANDARD_ENTRY_NAMES, *_list_tail_bound_names(problem)))


def _list_tail_bound_names(problem: Problem) -> list[str]:
    """Return the tail bounds whose premises `problem` may meet. Each costs time to load and to try."""
    ops = problem.claim.ops.union(*(hypothesis.ops for hypothesis in problem.given))
    if "history" in ops:
        return ["azuma", "azuma_two_sided", "azuma_moment_bound"] if "sum" in problem.claim.ops else []
    if "indicator" not in problem.claim.ops or "sup" in problem.claim.ops:
        return []
    if "iid" not in ops:
        return ["cantelli", "paley_zygmund"]
    return [
        "bernstein",
        "bernstein_two_sided",
        "bennett",
        "multiplicative_chernoff",
        "chernoff_upper_tail",
        "chernoff_lower_tail",
    ]


def _has_distribution(problem: Problem) -> bool:
    """Return whether a hypothesis says that the terms of a sequence add up to 1."""
    if "sum" not in problem.claim.ops or problem.claim.ops.isdisjoint({"call", "log", "logbase", "abs", "sqrt"}):
        return False
    equations = (x.args for formula in problem.given for x in get_conjuncts(formula) if x.op == "eq")
    return any(total.op == "sum" and "apply" in total.ops and value is ONE for total, value in equations)


def is_information_lemma(lemma: Lemma) -> bool:
    """Return whether `lemma` is an entry of the library about entropies or divergences."""
    claim = lemma.statement.claim
    return "sum" in claim.ops and any(x.name == lemma.name and x.lemma == lemma for x in get_topic("information"))


def list_citations(names: Iterable[str]) -> tuple[str, ...]:
    """Return the names of the cited entries on which the entries `names` rest, directly or through their proofs."""
    citations: list[str] = []
    for entry in map(get_entry, names):
        citations += [entry.name] if entry.status == EntryStatus.CITED else list_citations(entry.using)
    return tuple(dict.fromkeys(citations))


def search_entries(query: str) -> tuple[Entry, ...]:
    """Return the entries with a name or an alias that contains every word of `query`.

    Case, accents, punctuation and a possessive 's are ignored.
    """
    words = _split_words(query)

    def is_match(name: str) -> bool:
        letters = "".join(_split_words(name))
        return all(word in letters or word.removesuffix("s") in _split_words(name) for word in words)

    if query.strip() and not words:
        return ()
    return tuple(entry for entry in list_entries() if any(map(is_match, (entry.name, *entry.aliases))))


def suggest_entry_names(query: str) -> list[str]:
    """Return the names of the entries that match `query` once each misspelled word is corrected."""
    vocabulary = {
        word for entry in list_entries() for name in (entry.name, *entry.aliases) for word in _split_words(name)
    }
    corrections = [get_close_matches(word, vocabulary, n=1, cutoff=0.75) for word in _split_words(query)]
    if not corrections or not all(corrections):
        return []
    return [entry.name for entry in search_entries(" ".join(matches[0] for matches in corrections))]


def _split_words(text: str) -> list[str]:
    folded = unicodedata.normalize("NFKD", text).casefold().replace("’", "'").replace("'s", "")
    characters = (character for character in folded if not unicodedata.combining(character))
    return "".join(character if character.isalnum() else " " for character in characters).split()
