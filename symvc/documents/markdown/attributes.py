"""What the opening line of a fenced block or a division says that it is."""

import re
from dataclasses import dataclass
from enum import Enum, auto

QUARTO_KINDS = {
    "thm": "theorem", "lem": "lemma", "cor": "corollary", "prp": "proposition", "cnj": "conjecture",
    "def": "definition", "exm": "example", "exr": "exercise", "sol": "solution", "rem": "remark",
}  # fmt: skip
THEOREM_KINDS = frozenset(
    {*QUARTO_KINDS.values(), "proof", "hypothesis", "assumption", "axiom", "claim", "fact", "observation", "property"}
)
# MyST directives and knitr engines whose content is Markdown, in addition to the theorems.
_PROSE_DIRECTIVES = """admonition attention caution danger error hint important note seealso tip warning dropdown toggle
    margin sidebar aside topic epigraph card grid grid-item grid-item-card tab-set tab-item div container figure table
    list-table algorithm criterion block block2 asis"""
PROSE_DIRECTIVES = THEOREM_KINDS | frozenset(_PROSE_DIRECTIVES.split())
CODE_DIRECTIVES = frozenset({"code", "code-block", "code-cell", "sourcecode", "literalinclude", "raw", "mermaid"})

DIRECTIVE = re.compile(r"\{(?:prf:)?([A-Za-z][\w-]*)([\s,][^\n]*?)?\}(.*)")
NAME_ATTRIBUTE = re.compile(r"""\b(?:name|title)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
TYPE_ATTRIBUTE = re.compile(r"""\btype\s*=\s*["'](\w+)""")
CHILD_ATTRIBUTE = re.compile(r"""\bchild\s*[=:]\s*(c\([^()]*\)|"[^"]*"|'[^']*'|[^\s,}]+)""")
QUOTED = re.compile(r""""[^"]*"|'[^']*'""")


class Content(Enum):
    CODE = auto()
    MATH = auto()
    PROSE = auto()
    LATEX = auto()
    INCLUDE = auto()


@dataclass(frozen=True)
class Attributes:
    content: Content
    kind: str = ""
    title: str = ""
    files: tuple[str, ...] = ()


def parse_fence(info: str, body: str = "") -> Attributes:
    """`info` follows the backticks. `body` is searched for knitr's `#| child:` option."""
    info = info.strip()
    if info.strip("{}. ") == "math":
        return Attributes(Content.MATH)
    if info in ("{=latex}", "{=tex}", "{=beamer}") or re.fullmatch(r"\{raw\}\s+(?:latex|tex)", info):
        return Attributes(Content.LATEX)
    if (match := DIRECTIVE.fullmatch(info)) is None:
        return Attributes(Content.CODE)
    name, options, argument = match[1].lower(), match[2] or "", match[3].strip()
    if name == "math":
        return Attributes(Content.MATH, title=argument)
    if name == "include" and not re.search(r"^\s*:(?:literal|code|start-|end-)", body, re.MULTILINE):
        return Attributes(Content.INCLUDE, files=(argument,))
    chunk_options = options + "\n" + "\n".join(re.findall(r"^#\|(.*)", body, re.MULTILINE))
    if name == "r" and (child := CHILD_ATTRIBUTE.search(chunk_options)):
        names = [text[1:-1] for text in QUOTED.findall(child[1])] or [child[1]]
        is_literal = all("." in file_name for file_name in names) and not re.search(r"eval\s*[=:]", chunk_options)
        return Attributes(Content.INCLUDE, files=tuple(names)) if is_literal else Attributes(Content.CODE)
    if name in PROSE_DIRECTIVES:
        block_type = TYPE_ATTRIBUTE.search(options)
        return Attributes(Content.PROSE, block_type[1].lower() if block_type else name, argument or _find_name(options))
    return Attributes(Content.CODE)


def parse_division(info: str) -> Attributes:
    """`info` follows the colons: Pandoc's `{#thm-name .class}` or a bare class, or MyST's `{directive} Title`."""
    info = info.strip().rstrip(": ")
    match = DIRECTIVE.fullmatch(info)
    if match and not match[2]:
        attributes = parse_fence(info)
        if attributes.content is not Content.CODE or match[1] in CODE_DIRECTIVES:
            return attributes
        return Attributes(Content.PROSE, match[1].lower(), match[3].strip())
    unquoted = QUOTED.sub("", info).lower()
    classes = re.findall(r"(?<![#\w=-])\.?([a-z][\w-]*)(?![\w=-])", unquoted)
    prefixes = [QUARTO_KINDS[prefix] for prefix in re.findall(r"#([a-z]+)-", unquoted) if prefix in QUARTO_KINDS]
    kinds = [*(name for name in classes if name in THEOREM_KINDS), *prefixes, *classes, "div"]
    return Attributes(Content.PROSE, QUARTO_KINDS.get(kinds[0], kinds[0]), _find_name(info))


def _find_name(options: str) -> str:
    match = NAME_ATTRIBUTE.search(options)
    return match[1] or match[2] or "" if match else ""
