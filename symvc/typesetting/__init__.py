"""Typeset checked derivations as lecture notes: `builder` creates one `NotesDocument`, which each format renders."""
