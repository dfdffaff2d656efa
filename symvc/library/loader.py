"""Load and validate the library's TOML files. Loading parses no statement and proves nothing."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any
lazy import tomllib

from symvc.errors import SymvcError
from symvc.library.entry import Entry, EntryStatus

TOPIC_DIRECTORY = Path(__file__).with_name("topics")

# In dependency order: an entry may use only the entries above it in its file, and those of earlier topics.
TOPICS = (
    "special_functions",
    "sums",
    "series",
    "trigonometry",
    "calculus",
    "combinatorics",
    "means",
    "expectation",
    "vectors",
    "matrices",
    "convexity",
    "information",
    "elementary",
    "concentration",
    "tails",
    "martingales",
    "sub_gaussian",
    "complexity",
    "vc_theory",
    "linear_models",
)

_STRING_KEYS = ("claim", "status", "derivation", "source", "explanation")
_LIST_KEYS = ("let", "given", "integers", "aliases", "tags", "using", "values")


def get_entry(name: str) -> Entry:
    """Return the entry `name`, without reading the topics after its own."""
    for topic_count in range(1, len(TOPICS) + 1):
        if name in (entries := _load_topics(topic_count)):
            return entries[name]
    raise SymvcError(f"the library has no entry named '{name}'")


def get_topic(topic: str) -> tuple[Entry, ...]:
    """Return the entries of `topic`, without reading the topics after it."""
    position = TOPICS.index(topic)
    return tuple(_load_topics(position + 1).values())[len(_load_topics(position)) :]


def list_entries(tag: str | None = None) -> tuple[Entry, ...]:
    """Return the entries that have `tag`, or all entries, in dependency order."""
    return tuple(entry for entry in _load_topics(len(TOPICS)).values() if tag is None or tag in entry.tags)


@cache
def _load_topics(topic_count: int) -> frozendict[str, Entry]:
    """Return the entries of the first `topic_count` topics."""
    if topic_count == 0:
        return frozendict()
    return load_entries([TOPIC_DIRECTORY / f"{TOPICS[topic_count - 1]}.toml"], _load_topics(topic_count - 1))


def load_entries(paths: Iterable[Path], earlier_entries: Mapping[str, Entry] = frozendict()) -> frozendict[str, Entry]:
    """Return `earlier_entries` and then those in `paths`, by name. Each table of a file is an entry, keyed by name."""
    entries = dict(earlier_entries)
    for path in paths:
        try:
            tables = tomllib.loads(path.read_text(encoding="utf-8"))
        except tomllib.TOMLDecodeError as error:
            raise SymvcError(f"{path.name}: {error}") from error
        for name, table in tables.items():
            try:
                entry = _make_entry(name, table)
                _validate_entry(entry, entries)
            except ValueError as error:
                raise SymvcError(f"{path.name}: entry '{name}': {error}") from error
            entries[name] = entry
    return frozendict(entries)


def _make_entry(name: str, table: object) -> Entry:
    if not isinstance(table, dict):
        raise ValueError(f"expected a table, found {table!r}")
    fields: dict[str, Any] = {}
    for key, value in table.items():
        if key in _STRING_KEYS:
            if not isinstance(value, str):
                raise ValueError(f"'{key}' must be a string, not {value!r}")
            fields[key] = value
        elif key in _LIST_KEYS:
            if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
                raise ValueError(f"'{key}' must be a list of strings, not {value!r}")
            fields[key] = tuple(value)
        else:
            raise ValueError(f"unknown key '{key}'")
    if "claim" not in fields:
        raise ValueError("'claim' is missing")
    if fields.get("status") not in EntryStatus:
        raise ValueError(f"'status' must be one of {', '.join(EntryStatus)}, not {fields.get('status')!r}")
    return Entry(name, status=EntryStatus(fields.pop("status")), **fields)


def _validate_entry(entry: Entry, earlier_entries: Mapping[str, Entry]) -> None:
    if entry.name in earlier_entries:
        raise ValueError("an earlier entry has the same name")
    if bool(entry.source) != (entry.status == EntryStatus.CITED):
        raise ValueError("an entry has a 'source' if and only if its status is 'cited'")
    if entry.status != EntryStatus.PROVED and (entry.using or entry.derivation):
        raise ValueError(f"'using' and 'derivation' describe a proof, but the status is '{entry.status}'")
    for name in entry.using:
        if name not in earlier_entries:
            raise ValueError(f"'using' names '{name}', which is not an earlier entry")
