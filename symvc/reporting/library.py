"""Format library entries for the terminal and as JSON."""

from collections.abc import Iterable, Iterator
from typing import Any

from symvc.library import Entry, list_citations
from symvc.reporting.terminal import style_label


def format_entries(entries: Iterable[Entry]) -> Iterator[str]:
    for entry in entries:
        yield f"{style_label(entry.status)}: {entry.name}"
        details = {"aliases": "; ".join(entry.aliases), **entry.get_statement_parts(), "source": entry.source}
        details["rests on"] = ", ".join(list_citations(entry.using))
        yield from (f"  {label}: {text}" for label, text in details.items() if text)


def serialize_entry(entry: Entry) -> dict[str, Any]:
    return {
        "name": entry.name,
        "statement": "\n".join(f"{label}: {text}" for label, text in entry.get_statement_parts().items() if text),
        "status": entry.status.value,
        "aliases": list(entry.aliases),
    }
