"""The lemma library: named statements, stored as text in `topics/*.toml`."""

from symvc.library.selection import list_citations, list_standard_lemmas, search_entries, suggest_entry_names
lazy from symvc.library.entry import Entry, EntryStatus
lazy from symvc.library.loader import get_entry, list_entries

__all__ = [
    "Entry",
    "EntryStatus",
    "get_entry",
    "list_citations",
    "list_entries",
    "list_standard_lemmas",
    "search_entries",
    "suggest_entry_names",
]
