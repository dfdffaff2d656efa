"""Display hooks for results.

A result is defined in a lower layer than the code that renders it, so `symvc/__init__.py` registers the renderers.
"""

from collections.abc import Callable
from typing import Any, Literal

renderers: dict[Literal["markdown", "text"], Callable[[Any], str]] = {}


class MarkdownDisplay:
    """A mixin for results that Jupyter displays as Markdown with math."""

    def _repr_markdown_(self) -> str:
        return renderers["markdown"](self)
