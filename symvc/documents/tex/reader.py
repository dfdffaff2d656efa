"""Read a LaTeX document: the loop over the tokens of each file."""

from contextlib import nullcontext
from pathlib import Path

from symvc.documents.segments import Break
from symvc.documents.tex import commands, environments, formulas, includes, prose
from symvc.documents.tex.lexer import FILE_CONTENTS, tokenize_file
from symvc.documents.tex.state import FileState, TexState
from symvc.documents.tex.stream import get_branch_change
from symvc.syntax.latex import Macros, Token
from symvc.syntax.latex.expansion.expander import OPENING_CODE_END
from symvc.syntax.latex.tokens import INTERNAL_ERROR, describe_internal_error

EXPORT_MARKS = frozenset(rf"\symvc{name}" for name in ("why", "warn", "proved", "refuted", "unknown"))
RESERVED = frozenset(
    {
        *EXPORT_MARKS,
        *includes.INCLUDES,
        *includes.PACKAGE_SUFFIXES,
        *(f"\\{name}" for name in ("chapter", "section", "subsection", "subsubsection", "newtheorem", "par")),
        *(f"\\{name}" for name in ("begin", "end", "item", "document", "enddocument", "left", "right")),
        *(f"\\{name}" for name in ("itemize", "enumerate", "description", "equation", "eqnarray", "displaymath")),
    }
)
STANDARD = frozenset(
    {*commands.HEADINGS, *commands.REFERENCES, *commands.SILENT, *commands.FOOTNOTES, *formulas.CLOSERS}
    | {r"\]", r"\)", "\\\\", r"\endequation", r"\endeqnarray", r"\and", r"\ensuremath"}
)


def create_macros() -> Macros:
    return Macros(RESERVED, STANDARD)


class TexReader(TexState):
    def read_document(self, path: Path, preamble_file: Path | None = None) -> None:
        if preamble_file is not None:
            self.base_directory, self.stops_after_preamble = preamble_file.parent, True
            with self.writer.mute():
                self.read_file(preamble_file, include_offset=None)
            self.end_preamble()
            self.import_directories.append(path.parent)
            self.stops_after_preamble = self.has_ended_document = False
        start = self.read_file(path, include_offset=None)
        for name, offset in self.unread_environments:
            self.document.add_fault(offset, f"the environment {name} is never closed")
        if self.context.is_in_preamble and self.writer.has_muted_display:
            self.document.add_fault(start, r"the formulas are not checked, because \begin{document} is never reached")

    def read_text(self, path: Path, text: str, start: int, package_options: list[str] | None = None) -> None:
        is_package = package_options is not None
        self.context.record_declarations(text)
        reader = FileReader(self, path, tokenize_file(text, start), is_package)
        reader.expander.package_options = package_options or []
        with self.writer.mute() if is_package else nullcontext():
            reader.run()


class FileReader(FileState):
    def has_file(self, name: str) -> bool:
        return includes.has_file(self, name)

    def run(self) -> None:
        for token in self.stream:
            offset = token.offset
            if token.text.isalnum() and not token.fault:
                self.writer.add_words(token.text, offset)
                continue
            try:
                self._dispatch(token)
            except Exception as error:
                self.expander.is_math_mode = False
                self.document.add_fault(offset, describe_internal_error(error, token.text[:40]))
            if self._branch_depth != self.stream.branch_depth:
                self._synchronize_branches(offset)
        while self._deferred:
            self._deferred.pop()[1]()

    def _synchronize_branches(self, offset: int) -> None:
        while self._branch_depth < self.stream.branch_depth:
            self._branch_depth += 1
            self.writer.begin_undecided(offset)
        while self._branch_depth > self.stream.branch_depth:
            self._branch_depth -= 1
            self.writer.end_undecided()

    def _dispatch(self, token: Token) -> None:
        text = token.text
        if token.fault:
            self._read_fault(token)
        elif text in formulas.CLOSERS:
            formulas.read_delimited_formula(self, token)
        elif text[0] == "\\":
            self._read_command(token)
        elif text[0] == "%":
            self.writer.add_comment(text.lstrip("%"), token.offset)
        elif text == "{":
            self._brace_depth += 1
        elif text == "}":
            self._brace_depth -= 1
            while self._deferred and self._deferred[-1][0] > self._brace_depth:
                self._deferred.pop()[1]()
        elif len(text) > 1 and token.is_paragraph_break:
            self.writer.add_segment(Break())
        else:
            self.writer.add_words(commands.SYMBOLS.get(text, text), token.offset)

    def _read_fault(self, token: Token) -> None:
        if not token.is_undecided:
            is_severe = token.fault.startswith(INTERNAL_ERROR) or r"never closed by \fi" in token.fault
            if is_severe or ("without end" in token.fault and not self.is_package):
                self.document.add_fault(token.offset, token.fault)
            else:
                self.add_fault(token.offset, token.fault)
        elif token.text.startswith(r"\begin{"):
            environments.begin_undecided_environment(self, token.text[7:-1], token)
        elif not get_branch_change(token):
            prose.add_unknown_command(self, token if token.is_command else token._replace(text=r"\csname"))

    def _read_command(self, token: Token) -> None:
        match token.text:
            case r"\begin":
                environments.begin_environment(self, token)
            case r"\end":
                environments.end_environment(self, self.stream.read_name())
            case r"\item" | r"\question" | r"\subpart":
                environments.read_item(self, token)
            case r"\part" if "parts" in self.shared.environments:
                environments.read_item(self, token)
            case r"\trivlist":
                environments.begin_block(self, "trivlist", None, "", token)
            case r"\endtrivlist":
                environments.end_environment(self, "trivlist")
            case r"\par":
                self.writer.add_segment(Break())
            case r"\ensuremath":
                formulas.read_ensuremath(self, token)
            case r"\newlist":
                environments.declare_list(self)
            case r"\PassOptionsToPackage" | r"\PassOptionsToClass":
                includes.pass_options(self, token)
            case name if name in environments.THEOREM_DECLARATIONS or name == r"\declaretheorem":
                environments.declare_theorem(self, token)
            case name if name in includes.INCLUDES:
                includes.read_include(self, token)
                if self.shared.has_ended_document:
                    self.expander.end_input(finishes_line=False)
            case name if name in includes.PACKAGE_SUFFIXES:
                includes.load_packages(self, token)
            case name if name[1:] in formulas.DISPLAYS:
                formulas.read_formula_environment(self, token, name[1:])
            case name if name == OPENING_CODE_END:
                environments.finish_opening_code(self)
            case name if name.startswith(r"\begin{"):
                environments.begin_author_environment(self, name[7:-1], token)
            case name if name.startswith(r"\end{"):
                environments.end_environment(self, name[5:-1])
            case name if name.startswith(FILE_CONTENTS):
                includes.record_file_contents(self, token)
            case _:
                prose.read_command(self, token)
