"""The phrases of lexicon.toml as a trie, and their matches in a sentence."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

from symvc.documents.prose.words import NUMERAL, Word

ARGUMENT = "_"
PATTERN_TOKEN = re.compile(r"[()\[\]|]|[^()\[\]|]+")
PHRASE_TOKEN = re.compile(r"[a-z]+(?=n't)|[a-z]+(?:'[a-z]+)?|\S")


@dataclass(frozen=True)
class PhraseMatch:
    meaning: str
    start: int
    end: int
    arguments: tuple[Word, ...]


@dataclass
class TrieNode:
    children: dict[str, TrieNode] = field(default_factory=dict)
    entries: list[tuple[str, str]] = field(default_factory=list)  # table and meaning


def expand_pattern(pattern: str) -> list[str]:
    """Return the phrases that `pattern` abbreviates with (a|b) and [a]."""
    return _expand_choices(iter(PATTERN_TOKEN.findall(pattern)))


def _expand_choices(tokens: Iterator[str]) -> list[str]:
    """Consume `tokens` up to a closing bracket."""
    finished, current = list[str](), [""]
    for token in tokens:
        if token in (")", "]"):
            break
        if token == "|":
            finished, current = finished + current, [""]
            continue
        endings = [token] if token not in ("(", "[") else _expand_choices(tokens)
        if token == "[":
            endings.append("")
        current = [start + ending for start in current for ending in endings]
    return finished + current


@cache
def load_trie() -> TrieNode:
    root = TrieNode()
    tables = tomllib.loads(files(__package__).joinpath("lexicon.toml").read_text(encoding="utf-8"))
    for table, meanings in tables.items():
        for meaning, patterns in meanings.items():
            for phrase in {phrase for pattern in patterns for phrase in expand_pattern(pattern)}:
                node = root
                for token in PHRASE_TOKEN.findall(phrase):
                    node = node.children.get(token) or node.children.setdefault(token, TrieNode())
                if (table, meaning) not in node.entries:
                    node.entries.append((table, meaning))
    return root


class PhraseChart:
    """The words of one sentence, and every phrase of the lexicon that occurs in them."""

    def __init__(self, words: Sequence[Word]) -> None:
        self.words = words
        self._matches: dict[tuple[str, int], list[PhraseMatch]] = defaultdict(list)
        for start in range(len(words)):
            for table, match in self._match_phrases(load_trie(), start, start, ()):
                self._matches[table, start].append(match)
        for matches in self._matches.values():
            matches.sort(key=lambda match: -match.end)
        self.cues = self.find_cues()
        self.has_formula = any(word.formula for word in words)

    def _match_phrases(
        self, node: TrieNode, start: int, index: int, arguments: tuple[Word, ...]
    ) -> Iterator[tuple[str, PhraseMatch]]:
        for table, meaning in node.entries:
            yield table, PhraseMatch(meaning, start, index, arguments)
        if index == len(self.words):
            return
        word = self.words[index]
        spellings = [word.text]
        if word.text == NUMERAL and word.value is not None:
            spellings.append(str(word.value.data))
        for spelling in spellings:
            if child := node.children.get(spelling):
                yield from self._match_phrases(child, start, index + 1, arguments)
        if word.value is not None and (child := node.children.get(ARGUMENT)):
            yield from self._match_phrases(child, start, index + 1, (*arguments, word))

    def get_text(self, index: int) -> str:
        """Return the word at `index`, or "" outside the sentence."""
        return self.words[index].text if 0 <= index < len(self.words) else ""

    def get_matches(self, table: str, start: int, *meanings: str) -> list[PhraseMatch]:
        """Return the phrases of `table` that begin at `start`, longest first. `meanings` selects among them."""
        matches = self._matches.get((table, start), [])
        return [match for match in matches if match.meaning in meanings] if meanings else matches

    def skip_words(self, start: int, *meanings: str) -> list[int]:
        """Return the index after each function word with one of `meanings` that begins at `start`."""
        return [match.end for match in self.get_matches("function_words", start, *meanings)]

    def find_matches(self, table: str, start: int, end: int) -> list[PhraseMatch]:
        """Return the phrases of `table` that begin between `start` and `end`."""
        return [match for index in range(start, end) for match in self.get_matches(table, index)]

    def find_cues(self, start: int = 0, end: int | None = None) -> frozenset[str]:
        return frozenset(
            match.meaning for match in self.find_matches("cues", start, len(self.words) if end is None else end)
        )
