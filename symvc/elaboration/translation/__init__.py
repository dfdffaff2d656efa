"""Translate a step into the problems that prove or refute it. The entry point is `elaborator`."""
