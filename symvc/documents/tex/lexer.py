"""The text of a LaTeX file to tokens, with the constructs that change TeX's category codes."""

import re

from symvc.syntax.latex import Token

MAX_BRACE_DEPTH = 100

VERBATIM_TEXT = r"\verb|"  # the prefix of a token that holds literal text
FILE_CONTENTS = r"\filecontents|"  # the prefix of a token that holds a filecontents environment, from its name on

VERBATIM_ENVIRONMENTS = r"verbatim|[BL]?Verbatim|semiverbatim|lstlisting|minted|alltt|filecontents|pycode|sageblock"
_BRACED = r"\{(?:[^{}\n]|\{[^{}\n]*\}){0,2000}+\}"
_OPTIONS = r"(?:\[[^\]\n]{0,500}\])?"
SPECIAL = (
    rf"(?P<environment>\\begin[ \t]*\{{(?P<name>(?:{VERBATIM_ENVIRONMENTS})\*?)\}})"
    rf"|(?P<inline>\\(?:[vV]erb\*?|lstinline{_OPTIONS}|mintinline{_OPTIONS}\{{\w+\}})"
    rf"(?:(?P<braced>(?<!erb){_BRACED})|(?P<fence>[^A-Za-z@\s{{}}\\])(?P<fenced>[^\n]{{0,2000}}?)(?P=fence)))"
    rf"|(?P<link>\\(?:url|href|nolinkurl))[ \t]*{_OPTIONS}(?P<address>{_BRACED}|\|[^|\n]{{0,2000}}\|)"
)
# A comment includes the line break that it removes. An @ is always a letter, as \makeatletter may be in another file.
_TOKEN = rf"[^\\%\s]|\s+|%[^\n]*(?:\n[ \t]*+(?!\n))?|{SPECIAL}|\\(?:[LETTERS]+|.|\Z)"
# The pattern that applies after each of these commands.
PATTERNS = {
    r"\ExplSyntaxOff": re.compile(_TOKEN.replace("LETTERS", "A-Za-z@"), re.DOTALL),
    r"\ExplSyntaxOn": re.compile(_TOKEN.replace("LETTERS", "A-Za-z@_:"), re.DOTALL),
}


def tokenize_file(text: str, start: int) -> list[Token]:
    """`start` is the offset of `text` in its document."""
    tokens: list[Token] = []
    pattern = PATTERNS[r"\ExplSyntaxOff"]
    unclosed_names: set[str] = set()
    index = 0
    while index < len(text):
        for match in pattern.finditer(text, index):
            if match.lastgroup is not None:
                index = _append_special(tokens, match, start, unclosed_names)
                break
            source = match[0]
            tokens.append(Token(source, start + match.start()))
            if source in PATTERNS:
                pattern, index = PATTERNS[source], match.end()
                break
        else:
            break
    return _mark_unbalanced_braces(tokens)


def _append_special(tokens: list[Token], match: re.Match[str], start: int, unclosed_names: set[str]) -> int:
    """Returns the index at which the text continues."""
    offset = start + match.start()
    if match["inline"]:
        content = match["braced"][1:-1] if match["braced"] else match["fenced"]
        tokens.append(Token(VERBATIM_TEXT + content, offset))
    elif match["link"]:
        texts = (match["link"], "{", VERBATIM_TEXT + match["address"][1:-1], "}")
        tokens += (Token(text, offset) for text in texts)
    else:
        name = match["name"]
        closer = None
        if name not in unclosed_names:
            closer = re.compile(rf"\\end[ \t]*\{{{re.escape(name)}\}}").search(match.string, match.end())
        if closer is None:
            unclosed_names.add(name)
            tokens.append(Token("?", offset, f"the environment {name} is never closed"))
            return match.end()
        if name.startswith("filecontents"):
            tokens.append(Token(FILE_CONTENTS + match.string[match.end() : closer.start()], start + match.end()))
        else:
            tokens.append(Token(" ", offset))
        return closer.end()
    return match.end()


def _mark_unbalanced_braces(tokens: list[Token]) -> list[Token]:
    """A brace with no partner becomes a fault, so that it affects its own formula and no other."""
    opened, unmatched = [], []
    for index, token in enumerate(tokens):
        if token.text == "{":
            opened.append(index)
        elif token.text == "}":
            if len(opened) > MAX_BRACE_DEPTH:
                cause = f"braces are nested more than {MAX_BRACE_DEPTH} deep"
                for brace_index in (opened.pop(), index):
                    tokens[brace_index] = Token("?", tokens[brace_index].offset, cause)
            elif opened:
                opened.pop()
            else:
                unmatched.append(index)
    for index in (*opened, *unmatched):
        tokens[index] = Token("?", tokens[index].offset, f"unbalanced braces: this '{tokens[index].text}' has no pair")
    return tokens
