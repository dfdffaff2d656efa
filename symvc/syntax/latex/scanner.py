"""Convert expanded tokens to atoms. Commands consume their arguments here, and purely visual markup is dropped."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from symvc.syntax.latex import words
from symvc.syntax.latex.atoms import MathAtom, has_kind, make_error_atom, walk_atoms
from symvc.syntax.latex.brackets import is_transparent, pair_brackets
from symvc.syntax.latex.cursor import TokenCursor
from symvc.syntax.latex.lexicon import (
    ACCENTS,
    COMBINING_ACCENTS,
    CONSTRUCTS,
    DIGRAPHS,
    FONT_SWITCHES,
    FONTS,
    IGNORED,
    IGNORED_WITH_ARGUMENT,
    NEGATED,
    PAIRED_DELIMITERS,
    ROW_ENVIRONMENTS,
    SIZES,
    SPACES,
    SYMBOLS,
    TEXT_COMMANDS,
    WRAPPERS,
    AtomKind,
)
from symvc.syntax.latex.names import format_label
from symvc.syntax.latex.numerals import DIGITS, scan_numeral
from symvc.syntax.latex.source import FormulaTokens
from symvc.syntax.latex.spans import EMPTY_SPAN, Span
from symvc.syntax.latex.tokens import Token

UNICODE_SCRIPTS = {**dict.fromkeys("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ", "^"), **dict.fromkeys("₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₙₜ", "_")}
COUNTER = re.compile(r"\([a-z0-9]([-+][0-9])?\)")  # set as text, to tell it from a power
BIG_LETTERS = {"Sigma": "sum", "Pi": "product"}  # typed for the operators
DEFINING_LABEL = re.compile(r"(?i)\W*(def(n|inition)?|\\?delta|\\?triangle|△)\W*")


def scan_atoms(tokens: Sequence[Token]) -> list[MathAtom]:
    """Return the atoms of `tokens`.

    Raise LatexSyntaxError if braces are unbalanced or a limit is exceeded. Any other fault becomes an ERROR atom.
    """
    return pair_brackets(_AtomScanner(FormulaTokens(tokens), (0, len(tokens)), 0).scan_all(), is_top_level=True)


class _AtomScanner(TokenCursor):
    def scan_all(self) -> list[MathAtom]:
        texts = self.source.texts
        while self.position < self.stop:
            text = texts[self.position]
            self.position += 1
            if text != " " and text not in IGNORED:
                self.scan_token(text)
        return self.atoms

    def scan_token(self, text: str) -> None:
        atom = self.source.make_atom(self.position - 1)
        if symbol := SYMBOLS.get(text):
            atom.kind, atom.text = symbol
            self.scan_symbol(atom)
        elif command := COMMANDS.get(text):
            self.scan_command(command, atom)
        elif text.isascii() and text.isalpha():
            self.scan_letters()
        elif text in DIGITS:
            self.scan_number()
        elif not self.try_scan_comment(atom):
            self.emit(make_error_atom(self.source.tokens[self.position - 1].fault or f"cannot read {text}", atom))

    def scan_command(self, scan: Callable[[_AtomScanner, MathAtom], None], command: MathAtom) -> None:
        """Call `scan`. If that produces one atom, its span is the command with all its arguments."""
        start, atom_count = self.position - 1, len(self.atoms)
        scan(self, command)
        new_atoms = [atom for atom in self.atoms[atom_count:] if atom.span != EMPTY_SPAN]
        if len(new_atoms) == 1:
            new_atoms[0].span, new_atoms[0].superscript_start = (start, self.position), None

    def scan_generated_text(self, texts: Iterable[str], origin: MathAtom) -> list[MathAtom]:
        """Return the atoms of the tokens `texts`, which are not in the formula. They take the position of `origin`."""
        atoms = scan_atoms([Token(text, origin.offset) for text in texts])
        for atom in walk_atoms(atoms):
            atom.span, atom.superscript_start = (origin.span[0], self.position), None
        return atoms

    def try_scan_comment(self, command: MathAtom) -> bool:
        """Scan an unknown command with a prose argument at the end of a row as an annotation, or return False."""
        start = self.position
        if command.text[0] == "\\" and not self.depth and self.peek() == "{":
            comment = words.to_plain_text(self.source.get_text(self.read_argument_span()))
            if words.PHRASE.match(comment) and self.peek() in ("", "\\\\", r"\end", r"\label", r"\nonumber"):
                self.atoms.append(replace(command, kind=AtomKind.ANNOTATION, text=comment))
                return True
        self.position = start
        return False

    def scan_span(self, span: Span) -> list[MathAtom]:
        return _AtomScanner(self.source, span, self.depth + 1).scan_all()

    def scan_argument(self) -> list[MathAtom]:
        return pair_brackets(self.scan_span(self.read_argument_span()))

    def scan_symbol(self, atom: MathAtom) -> None:
        last, texts = self.atoms[-1] if self.atoms else None, self.source.texts
        if atom.kind is AtomKind.PERIOD and texts[self.position : min(self.position + 2, self.stop)] == [".", "."]:
            atom.kind, atom.text, self.position = AtomKind.CONSTANT, "tex.dots", self.position + 2
        elif texts[self.position - 1] == "." and self.position < self.stop and texts[self.position] in DIGITS:
            return self.scan_number()
        elif atom.text == "\\\\":
            self.skip_row_options()
        elif atom.text == "eq" and texts[max(self.position - 3, 0) : self.position - 1] == [" ", "!"]:
            cause = "ambiguous: != prints as a factorial and an equals sign; write \\ne"
            atom = make_error_atom(cause, self.atoms.pop() if last else atom)
        elif last and last.text == "tex.in" and texts[self.position - 1] in (r"\partial", "∂"):
            atom.kind, atom.text = AtomKind.FUNCTION, "subdifferential"
        elif last and (last.text, atom.text) in DIGRAPHS:
            self.extend_to_cursor(last).text = DIGRAPHS[last.text, atom.text]
            return None
        self.open_brackets += (atom.kind is AtomKind.OPEN) - (atom.kind is AtomKind.CLOSE)
        return self.emit(atom)

    def scan_letters(self) -> None:
        start, texts = self.position - 1, self.source.texts
        lookahead = texts[start : min(start + 7, self.stop)]
        if "." in lookahead[1:2] and (abbreviation := words.ABBREVIATION.match("".join(lookahead))):
            self.position = start + abbreviation.end()
            atom = replace(self.source.make_atom(start), kind=AtomKind.TEXT, text=abbreviation[0])
            return self.emit(self.extend_to_cursor(atom))
        while self.position < self.stop and texts[self.position].isascii() and texts[self.position].isalpha():
            self.position += 1
        offsets = [token.offset for token in self.source.tokens[start : self.position]]
        letters = "".join(texts[start : self.position])
        return self.emit(*words.split_italic_letters(letters, offsets, start, self.peek() in ("(", r"\left")))

    def scan_number(self) -> None:
        start = self.position - 1
        atom = self.source.make_atom(start)
        atom.kind, atom.text, self.position = scan_numeral(self.source.texts, start, self.stop, self.open_brackets > 0)
        self.emit(self.extend_to_cursor(atom))

    def scan_group(self, _: MathAtom) -> None:
        self.position -= 1
        self.scan_wrapper(self.source.make_atom(self.position))

    def scan_wrapper(self, command: MathAtom) -> None:
        if command.text == r"\smash":
            self.read_optional_span()
        content = self.scan_span(self.read_argument_span())
        if command.text.endswith(("brace", "bracket")) and (self.accept("_") or self.accept("^")):
            self.read_argument_span()
        after_function = bool(content and self.atoms) and self.atoms[-1].kind is AtomKind.FUNCTION
        if not is_transparent(content):
            content = pair_brackets(content)
            only = content[0]
            has_double_script = only.sup is not None and self.peek() == "^"
            if len(content) > 1 or has_double_script or (after_function and not only.is_bracket):
                content = [replace(command, kind=AtomKind.GROUP, text="group", parts=[content])]
        self.emit(*content)

    def scan_textcolor(self, command: MathAtom) -> None:
        self.read_optional_span()
        self.read_argument_span()
        self.scan_wrapper(command)

    def scan_script(self, mark: MathAtom, atoms: list[MathAtom] | None = None) -> None:
        atoms = self.scan_argument() if atoms is None else atoms
        if len(atoms) == 1 and mark.text == "^" and COUNTER.fullmatch(atoms[0].text):
            atoms = self.scan_generated_text(atoms[0].text, mark)
        base = self.atoms[-1] if self.atoms else None
        while base and atoms and atoms[0].text == r"\prime" and mark.text == "^":
            self.extend_to_cursor(base).primes += "'"
            del atoms[0]
        if not atoms:
            return
        if base is None or (base.sup if mark.text == "^" else base.sub) is not None:
            self.emit(make_error_atom("a script with nothing to stand on, or a double script", mark))
        elif base.kind is AtomKind.RELATION and len(atoms) == 1 and atoms[0].text == "()":
            self.extend_to_cursor(base).style = f"({format_label(atoms[0].content)})"
        elif mark.text == "^":
            self.extend_to_cursor(base).sup = atoms
            base.superscript_start = mark.span[0] if mark.span[0] > base.span[0] else None
        else:
            self.extend_to_cursor(base).sub = atoms
            base.superscript_start = None
            if base.text in BIG_LETTERS and has_kind(atoms, AtomKind.RELATION):
                base.kind, base.text = AtomKind.BIG_OPERATOR, BIG_LETTERS[base.text]

    def scan_unicode_script(self, first: MathAtom) -> None:
        start, texts, mark = self.position - 1, self.source.texts, UNICODE_SCRIPTS[first.text]
        while self.position < self.stop and UNICODE_SCRIPTS.get(texts[self.position]) == mark:
            self.position += 1
        normalized = [unicodedata.normalize("NFKC", text) for text in texts[start : self.position]]
        self.scan_script(replace(first, text=mark), self.scan_generated_text(normalized, first))

    def scan_prime(self, mark: MathAtom) -> None:
        self.scan_script(replace(mark, text="^"), [replace(mark, text=r"\prime")])

    def scan_construct(self, atom: MathAtom) -> None:
        atom.kind, atom.text = AtomKind.CONSTRUCT, CONSTRUCTS[atom.text]
        atom.parts = [self.scan_argument(), self.scan_argument()]
        self.emit(atom)

    def scan_paired_delimiter(self, atom: MathAtom) -> None:
        self.accept("*")
        self.emit(replace(atom, kind=AtomKind.FENCE, text=PAIRED_DELIMITERS[atom.text], parts=[self.scan_argument()]))

    def scan_vulgar_fraction(self, atom: MathAtom) -> None:
        operands = unicodedata.normalize("NFKC", atom.text).split("\N{FRACTION SLASH}")
        parts = [[replace(atom, kind=AtomKind.NUMBER, text=digits)] for digits in operands]
        self.emit(replace(atom, kind=AtomKind.CONSTRUCT, text="div", parts=parts))

    def scan_root(self, atom: MathAtom) -> None:
        degree = pair_brackets(self.scan_span(span)) if (span := self.read_optional_span()) else []
        atom.kind, atom.text, atom.parts = AtomKind.CONSTRUCT, "sqrt", [self.scan_argument(), *filter(None, [degree])]
        self.emit(atom)

    def scan_sized_delimiter(self, size: MathAtom) -> None:
        side, text = SIZES[size.text], self.peek()
        self.position += bool(text)
        if text == ".":
            return
        kind, text = SYMBOLS.get({"<": "⟨", ">": "⟩"}.get(text, text), (AtomKind.ERROR, ""))
        is_slash = text == "/" and size.text != r"\middle"
        if kind is AtomKind.BAR and side:
            kind = {"l": AtomKind.OPEN, "r": AtomKind.CLOSE, "m": AtomKind.MID}[side]
        elif kind not in (AtomKind.OPEN, AtomKind.CLOSE, AtomKind.BAR, AtomKind.MID) and not is_slash:
            kind, text = AtomKind.ERROR, f"{size.text} is not followed by a bracket"
        self.scan_symbol(MathAtom(kind, text, size.offset, size.span))

    def scan_font(self, command: MathAtom) -> None:
        if command.text in FONT_SWITCHES:
            span, self.position = (self.position, self.stop), self.stop
        else:
            self.accept("*")
            span = self.read_argument_span()
        font, letters = FONTS.get(command.text, ""), self.source.get_word(span)
        style = "variable" if command.text == r"\mathit" else "upright" if command.text in FONTS else "operator"
        if letters and (words.is_word(letters) if font else not re.fullmatch("d[a-z]", letters)):
            self.emit(words.make_word_atom(letters, style, command.offset, command.span))
        else:
            atoms = self.scan_span(span)
            self.emit(*(words.apply_font(atom, font) for atom in atoms) if command.text in FONTS else atoms)

    def scan_accent(self, command: MathAtom) -> None:
        self.emit(words.apply_accent(self.scan_argument(), ACCENTS[command.text], command))

    def scan_combining_accent(self, mark: MathAtom) -> None:
        base = [self.atoms.pop()] if self.atoms else []
        self.emit(self.extend_to_cursor(words.apply_accent(base, COMBINING_ACCENTS[mark.text], mark)))

    def scan_text(self, command: MathAtom) -> None:
        for is_mathematics, span in self.source.split_modes(self.read_argument_span()):
            if is_mathematics:
                self.emit(*self.scan_span(span))
            elif atom := words.make_text_atom(self.source.get_text(span), command.offset, span):
                self.emit(atom)

    def scan_stacked(self, command: MathAtom) -> None:
        label_span, base = self.read_argument_span(), self.scan_span(self.read_argument_span())
        if len(base) == 1 and base[0].kind in (AtomKind.RELATION, AtomKind.ARROW):
            sign = base[0]
            sign.style = words.to_plain_text(self.source.get_text(label_span))
            if sign.text == "eq" and DEFINING_LABEL.fullmatch(sign.style):
                sign.text = "tex.define"
        elif len(base) == 1 and base[0].kind in (AtomKind.BIG_OPERATOR, AtomKind.NAME):
            script = pair_brackets(self.scan_span(label_span))
            if "under" in command.text and base[0].sub:
                script, base[0].sub = [*base[0].sub, replace(command, kind=AtomKind.COMMA, text=","), *script], None
            self.emit(*base)
            return self.scan_script(replace(command, text="_" if "under" in command.text else "^"), script)
        elif not (len(base) == 1 and base[0].kind in (AtomKind.FENCE, AtomKind.CONSTRUCT, AtomKind.GROUP)):
            base = [make_error_atom(f"{command.text} is read only on a relation or an operator", command)]
        return self.emit(*base)

    def scan_substack(self, _: MathAtom) -> None:
        atoms = self.scan_span(self.read_argument_span())
        self.emit(*(replace(atom, kind=AtomKind.COMMA, text=",") if atom.text == "\\\\" else atom for atom in atoms))

    def scan_negation(self, atom: MathAtom) -> None:
        relation = NEGATED.get(SYMBOLS.get(self.source.get_text(self.read_argument_span()), ("", ""))[1])
        if relation:
            self.emit(replace(atom, kind=AtomKind.RELATION, text=relation))
        else:
            self.emit(make_error_atom("cannot read this \\not", atom))

    def scan_environment(self, atom: MathAtom) -> None:
        begin = self.position - 1
        name = self.source.get_text(self.read_argument_span()).strip(" *")
        if atom.text == r"\begin" and name in ("array", "alignat", "alignedat", "subarray"):
            self.read_optional_span()
            self.read_argument_span()
        if name in ROW_ENVIRONMENTS:
            option_span = self.source.find_optional(self.position, self.stop)
            if option_span and self.source.get_text(option_span) in ("t", "b", "c"):
                self.read_optional_span()
        elif atom.text == r"\begin" and (end := self.source.ends.get(begin, self.stop)) < self.stop:
            content = pair_brackets(self.scan_span((self.position, end)), is_top_level=True)
            self.position = end + 1
            self.read_argument_span()
            self.emit(replace(atom, kind=AtomKind.TABLE, text=name.removeprefix("d"), parts=[content]))
        else:
            self.emit(make_error_atom(f"the environment {name} is not balanced", atom))


COMMANDS: dict[str, Callable[[_AtomScanner, MathAtom], None]] = {
    "{": _AtomScanner.scan_group,
    r"\sqrt": _AtomScanner.scan_root,
    r"\textcolor": _AtomScanner.scan_textcolor,
    r"\substack": _AtomScanner.scan_substack,
    r"\not": _AtomScanner.scan_negation,
    **dict.fromkeys("^_", _AtomScanner.scan_script),
    **dict.fromkeys("'′’", _AtomScanner.scan_prime),
    **dict.fromkeys(UNICODE_SCRIPTS, _AtomScanner.scan_unicode_script),
    **dict.fromkeys(WRAPPERS, _AtomScanner.scan_wrapper),
    **dict.fromkeys(CONSTRUCTS, _AtomScanner.scan_construct),
    **dict.fromkeys(PAIRED_DELIMITERS, _AtomScanner.scan_paired_delimiter),
    **dict.fromkeys("½⅓⅔¼¾⅛", _AtomScanner.scan_vulgar_fraction),
    **dict.fromkeys(SIZES, _AtomScanner.scan_sized_delimiter),
    **dict.fromkeys((*FONTS, r"\operatorname", r"\mathop"), _AtomScanner.scan_font),
    **dict.fromkeys(ACCENTS, _AtomScanner.scan_accent),
    **dict.fromkeys(COMBINING_ACCENTS, _AtomScanner.scan_combining_accent),
    **dict.fromkeys(TEXT_COMMANDS, _AtomScanner.scan_text),
    **dict.fromkeys((r"\stackrel", r"\overset", r"\underset"), _AtomScanner.scan_stacked),
    **dict.fromkeys((r"\tag", r"\label", r"\intertext", r"\shortintertext"), _AtomScanner.scan_annotation),
    **dict.fromkeys(IGNORED_WITH_ARGUMENT, _AtomScanner.skip_command),
    **dict.fromkeys(SPACES, _AtomScanner.scan_space),
    **dict.fromkeys(
        (r"\hspace", r"\mspace", r"\kern", r"\mkern", r"\hskip", r"\mskip"), _AtomScanner.scan_measured_space
    ),
    **dict.fromkeys((r"\begin", r"\end"), _AtomScanner.scan_environment),
}
