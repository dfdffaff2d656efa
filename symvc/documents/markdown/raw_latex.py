"""LaTeX in the prose of a Markdown text, which Pandoc passes on after taking its macros."""

import re

from symvc.documents.markdown.formulas import MAX_FORMULA, PARAGRAPH_END, SECTION_END, find_closer
from symvc.documents.markdown.state import PageState
from symvc.documents.segments import LIST, REFERENCE, Heading
from symvc.documents.tex.commands import HEADINGS, REFERENCES, SILENT, SYMBOLS
from symvc.documents.tex.environments import UNREAD
from symvc.documents.tex.formulas import DISPLAYS
from symvc.documents.tex.includes import INCLUDES, PACKAGE_SUFFIXES
from symvc.documents.tex.state import LISTS
from symvc.syntax.latex import tokenize
from symvc.syntax.latex.expansion import definitions, environments
from symvc.syntax.latex.expansion.meanings import Macro
from symvc.syntax.latex.expansion.table import Assignments

MAX_BARE_DEFINITION = 200  # characters of a definition before its first brace

DEFINERS = frozenset({*definitions.EXECUTABLE, *environments.EXECUTABLE, r"\global"}) - {r"\begin", r"\end"}
TEX_COMMANDS = frozenset({*INCLUDES, *PACKAGE_SUFFIXES, r"\newtheorem"})
GROUP = r"\{(?:[^{}]|\{[^{}]*\}){0,2000}+\}"
OPTIONAL = r"\[[^\[\]\n]{0,500}\]"
ARGUMENT_PATTERNS = {"s": r"\*?", "o": f"(?:{OPTIONAL})?", "m": f"(?:{GROUP})?", "c": f"(?:{GROUP})?"}
ARGUMENTS = re.compile(rf"\*?(?:{OPTIONAL}|{GROUP})+")
TITLE = re.compile(rf"\*?(?:{OPTIONAL})?({GROUP})")
BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
ANOTHER_ARGUMENT = re.compile(r"\s*[{\[]")
DISPLAY_OPENER = re.compile(rf"\\\[|\$\$|\\begin\{{(?:{'|'.join(map(re.escape, sorted(DISPLAYS)))})\}}")
CONDITIONAL = re.compile(r"\\if(?!f$)[a-z]*")


class RawLatex:
    def __init__(self, page: PageState) -> None:
        self.page, self.text, self.writer = page, page.text, page.writer
        self.context = page.document.macros.context
        self.open_groups = 0  # of commands whose argument is ordinary text
        self._conditionals: list[list[Assignments]] = []  # the ended branches of each open one
        self._unbalanced_end = 0  # before this index, a failed search for a closing brace is not repeated
        self._last_fi = self.text.rfind(r"\fi")

    def read_command(self, match: re.Match[str], stop: int) -> int:
        """Returns the index after the command, and after those of its arguments that are not text."""
        name, (start, end) = match[0], match.span()
        offset = self.page.start + start
        meaning = self.context.table.meanings.get(name)
        if name in DEFINERS and (definition_end := self._read_definition(start, stop)) > start:
            return definition_end
        if name in TEX_COMMANDS and (arguments := ARGUMENTS.match(self.text, end, stop)):
            return self._read_as_tex(start, arguments.end())
        if isinstance(meaning, Macro) and DISPLAY_OPENER.match("".join(map(str, meaning.body)).lstrip()):
            paragraph_end = PARAGRAPH_END.search(self.text, start, stop)
            return self._read_as_tex(start, paragraph_end.start() if paragraph_end else stop)
        if name in HEADINGS and (title := TITLE.match(self.text, end, stop)):
            self.writer.add_segment(Heading(max(HEADINGS[name] - 1, 1), title[1][1:-1]))
            return title.end()
        if self._read_conditional(name, start):
            return end
        if name == r"\item":
            self.writer.add_item(offset)
        elif name in REFERENCES:
            self.writer.add_words(REFERENCE, offset)
            return self._skip_arguments(REFERENCES[name], end, stop)
        elif name in SILENT:
            end = self._skip_arguments(SILENT[name], end, stop)
            if self.text.startswith("{", end):
                self.open_groups += 1
                return end + 1
        else:
            self.writer.add_words(SYMBOLS.get(name, name), offset)
        return end

    def read_environment(self, match: re.Match[str], stop: int) -> int:
        r"""For \begin{NAME} and \end{NAME}, where NAME is not a standard display."""
        name, (start, end) = match["environment"], match.span()
        if match[0].startswith(r"\end"):
            self.writer.end_block(("environment", name))
            return end
        closer = rf"\end{{{name}}}"
        is_tex = name in UNREAD or name in ("comment", "verbatim") or rf"\end{name}" in self.context.table.meanings
        if is_tex and (index := find_closer(self.text, closer, end, stop, SECTION_END)) is not None:
            return self._read_as_tex(start, index + len(closer))
        if self.text.find(closer, end, end + 5 * MAX_FORMULA) < 0:
            self.writer.add_words(match[0], self.page.start + start)
            return end
        title_end = self._skip_arguments("o", end, stop)
        kind = LIST if name in LISTS else self.page.reader.tex.theorem_kinds.get(name, name.rstrip("*").lower())
        title = "" if kind == LIST else self.text[end:title_end][1:-1]
        self.writer.begin_block(("environment", name), kind, title, self.page.start + start)
        return title_end

    def _skip_arguments(self, signature: str, start: int, stop: int) -> int:
        pattern = re.compile("".join(ARGUMENT_PATTERNS[letter] for letter in signature))
        match = pattern.match(self.text, start, stop)
        return match.end() if match else start

    def _read_as_tex(self, start: int, end: int) -> int:
        self.page.reader.tex.read_text(self.page.path, self.text[start:end], self.page.start + start)
        return end

    def _read_definition(self, start: int, stop: int) -> int:
        """Execute the definitions at `start`. Returns the index after them, which is `start` if there is none."""
        if not re.compile(r"\\[A-Za-z@]+\*?\s*[{\\]").match(self.text, start):
            return start
        end = self._find_definition_end(start, min(stop, start + MAX_FORMULA))
        tokens = tokenize(self.text[start:end], self.page.start + start)
        output = self.page.document.macros.create_expander(tokens).run()
        following = next((token for token in output if not token.text.isspace() or "\n" in token.text), None)
        return following.offset - self.page.start if following else end

    def _find_definition_end(self, start: int, stop: int) -> int:
        depth = 0
        bare_end = min(stop, start + MAX_BARE_DEFINITION)
        if "{" not in self.text[start:bare_end]:
            line_end = self.text.find("\n", start, bare_end)
            return bare_end if line_end < 0 else line_end
        if start < self._unbalanced_end:
            return bare_end
        for match in BRACE.finditer(self.text, start, stop):
            depth += (match[0] == "{") - (match[0] == "}")
            if match[0] == "}" and depth <= 0 and not ANOTHER_ARGUMENT.match(self.text, match.end(), stop):
                return match.end()
        self._unbalanced_end = min(stop, start + MAX_FORMULA // 10)
        return bare_end

    def _read_conditional(self, name: str, start: int) -> bool:
        """Pandoc obeys a conditional for PDF and ignores it for HTML, so every branch is undecided."""
        table = self.context.table
        if CONDITIONAL.fullmatch(name) and start < self._last_fi:
            self._conditionals.append([])
        elif name in (r"\else", r"\fi") and self._conditionals:
            self.writer.end_undecided()
            self._conditionals[-1].append(table.end_branch())
            if name == r"\fi":
                table.merge_branches([*self._conditionals.pop(), {}])
                return True
        else:
            return False
        table.begin_branch()
        self.writer.begin_undecided(self.page.start + start)
        return True

    def close_conditionals(self) -> None:
        while self._conditionals:
            self._read_conditional(r"\fi", len(self.text))
