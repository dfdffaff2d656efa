"""YAML front matter and project files, of which only the macros matter."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import yaml

MAX_METADATA = 200_000  # characters of YAML

# For Pandoc, an opening line that a blank line follows is a horizontal rule.
FRONT_MATTER = re.compile(r"\s*?^---[ \t]*\n(?![ \t]*\n)((?:.*\n)*?)(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
FIRST_KEY = re.compile(r"(?:[ \t]*(?:#.*)?\n)*[\w-]+:(?:\s|$)")
DISPLAY = re.compile(r"^[ \t]*(?:\$\$|\\\[|\\begin\{)", re.MULTILINE)
HEADER_KEYS = frozenset({"header-includes", "include-in-header", "include-before-body", "in_header", "before_body"})
MACRO_KEYS = frozenset({"math", "macros", "Macros"})


@dataclass
class Metadata:
    line_count: int = 0  # of the front matter
    definitions: list[str] = field(default_factory=list)  # LaTeX source
    files: list[str] = field(default_factory=list)  # that hold more of it


def parse_front_matter(text: str) -> Metadata:
    """The text between two rules is front matter only if it is a YAML mapping, or a malformed one with no display."""
    match = FRONT_MATTER.match(text, 0, MAX_METADATA)
    if match is None or not FIRST_KEY.match(match[1]):
        return Metadata()
    metadata = parse_metadata(match[1])
    if metadata is None:
        if DISPLAY.search(match[1]) or "$$" in match[1]:
            return Metadata()
        metadata = Metadata(definitions=[match[1]])
    metadata.line_count = match[0].count("\n") + 1
    return metadata


def parse_metadata(text: str) -> Metadata | None:
    """None if `text` is not a YAML mapping."""
    try:
        root = yaml.load(text[:MAX_METADATA], yaml.BaseLoader)
    except yaml.YAMLError, RecursionError:
        return None
    if not isinstance(root, dict):
        return None
    metadata = Metadata()
    for keys, value in _list_strings(root):
        if MACRO_KEYS.intersection(keys[-3:-1]) and (name := _find_macro_name(keys)):
            parameter_count = max(map(int, re.findall(r"#([1-9])", value)), default=0)
            metadata.definitions.append(rf"\renewcommand{{{name}}}[{parameter_count}]{{{value}}}")
        elif HEADER_KEYS.intersection(keys):
            (metadata.definitions if "\\" in value else metadata.files).append(value)
    return metadata


def _find_macro_name(keys: tuple[str, ...]) -> str | None:
    r"""MyST writes `'\R': '\mathbb{R}'`, or `'\R': {macro: '\mathbb{R}'}`."""
    name = keys[-2] if keys[-1] == "macro" else keys[-1]
    return name if re.fullmatch(r"\\[A-Za-z]+", name) else None


def _list_strings(root: object) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each string, with the last keys that lead to it. A node that has several aliases is visited once."""
    stack: list[tuple[tuple[str, ...], object]] = [((), root)]
    visited: set[int] = set()
    while stack:
        keys, node = stack.pop()
        if id(node) in visited and (not isinstance(node, str) or len(node) > 1):
            continue
        visited.add(id(node))
        if isinstance(node, str):
            yield keys, node
        elif isinstance(node, dict):
            stack += (((*keys[-5:], str(key)), value) for key, value in reversed(node.items()))
        elif isinstance(node, list):
            stack += ((keys, value) for value in reversed(node))
