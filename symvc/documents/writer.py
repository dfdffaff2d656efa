"""Appends segments to a document, and keeps every Begin and End properly nested."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from symvc.documents.segments import (
    LIST,
    REFERENCE,
    UNDECIDED_BRANCH,
    Begin,
    Break,
    Directive,
    Document,
    End,
    Heading,
    Item,
    Maths,
    Words,
)
from symvc.syntax.latex import Token, detokenize, tokenize
from symvc.syntax.latex.tokens import INTERNAL_ERROR, UNDECIDED

MAX_OPEN_BLOCKS = 100

DIRECTIVE = re.compile(r"\s*symvc\s*:\s*([A-Za-z]*)", re.IGNORECASE)
ONLY_REFERENCE = re.compile(r"\s*\(?\\(?:eq|c|C|auto)?ref\s*\{[^{}]*\}\)?\s*")
EXTERNAL_FAULT = f"{UNDECIDED} a file outside the repository, which supplies only macros"
LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”", "`": "‘", "\N{NO-BREAK SPACE}": " "}


def replace_ligatures(text: str) -> str:
    for source, character in LIGATURES.items():
        text = text.replace(source, character)
    return text


@dataclass
class Block:
    key: Hashable  # identifies it to `end_block`
    begin: Begin | None  # None if it produces no pieces


class SegmentWriter:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.mute_depth = 0  # while it is positive, only undecided branches and directives are written
        self.is_external = False  # of the file being read
        self.has_muted_display = False
        self.title_parts: list[str] | None = None  # if it is a list, words and inline formulas go there
        self._blocks: list[Block] = []
        self._ignored_keys: Counter[Hashable] = Counter()  # of the blocks beyond MAX_OPEN_BLOCKS
        self._words: list[str] = []
        self._words_offset = 0
        self._external_formulas: set[bool] = set()  # whether each formula of an external file was displayed

    @property
    def is_muted(self) -> bool:
        return self.mute_depth > 0 or self.is_external

    @contextmanager
    def mute(self) -> Iterator[None]:
        self.mute_depth += 1
        try:
            yield
        finally:
            self.mute_depth -= 1

    @contextmanager
    def open_file(self, path: Path, include_offset: int | None) -> Iterator[None]:
        """An external file is muted. If it has formulas, a placeholder at `include_offset` shows that it is unread."""
        was_external = self.is_external
        with self.document.enter_file(path):
            self.flush()
            self.is_external = self.document.is_external(path)
            try:
                yield
            finally:
                self.flush()
                self.is_external = was_external
        if include_offset is not None and not was_external:
            if True in self._external_formulas:
                self.add_external_placeholder(include_offset)
            elif self._external_formulas:
                self.add_words(r" \input ", include_offset)
            self._external_formulas.clear()

    def add_external_placeholder(self, offset: int) -> None:
        unknown = Token("?", offset, EXTERNAL_FAULT)
        self.add_formula([unknown, Token("=", offset), unknown], offset, is_displayed=True)

    def add_words(self, text: str, offset: int) -> None:
        if self.is_muted or not text:
            return
        if self.title_parts is not None:
            self.title_parts.append(text)
            return
        if not self._words:
            self._words_offset = offset
        self._words.append(text)

    def has_open_sentence(self) -> bool:
        """Return whether the text so far ends in a word, with no punctuation or formula after it."""
        return "".join(self._words).rstrip()[-1:].isalnum()

    def flush(self) -> None:
        if self._words:
            self.document.segments.append(Words(replace_ligatures("".join(self._words)), self._words_offset))
            self._words = []

    def add_segment(self, segment: Break | Heading | Item | Maths) -> None:
        if not self.is_muted:
            self.flush()
            self.document.segments.append(segment)

    def add_formula(self, tokens: Sequence[Token], offset: int, is_displayed: bool) -> None:
        for token in tokens:
            if token.fault.startswith(INTERNAL_ERROR):
                self.document.add_fault(token.offset, token.fault)
        if all(token.is_blank for token in tokens):
            return
        if self.is_muted:
            self.has_muted_display |= is_displayed and not self.is_external
            if self.is_external and not self.mute_depth:
                self._external_formulas.add(is_displayed)
        elif not is_displayed and len(tokens) < 200 and ONLY_REFERENCE.fullmatch(detokenize(tokens)):
            self.add_words(REFERENCE, offset)
        elif not is_displayed and self.title_parts is not None:
            self.title_parts.append(f"${detokenize(tokens)}$")
        else:
            self.add_segment(Maths(tuple(tokens), offset, is_displayed))

    def add_comment(self, text: str, offset: int) -> None:
        """Keep a comment if it is addressed to symvc."""
        if (match := DIRECTIVE.match(text)) and not self.is_external:
            self.flush()
            tokens = self.document.macros.expand(tokenize(text[match.end() :], offset + match.end()))
            content = tuple(token for token in tokens if token.text != "$")
            self.document.segments.append(Directive(match[1].lower(), content, offset))

    def add_item(self, offset: int) -> None:
        """Outside any list, the item starts one, which ends with the enclosing block."""
        if not any(block.begin and block.begin.kind == LIST for block in self._blocks):
            self.begin_block(LIST, LIST, "", offset)
        self.add_segment(Item())

    def begin_block(self, key: Hashable, kind: str | None, title: str, offset: int) -> None:
        """If `kind` is None, the block produces no pieces, but still ends those inside it."""
        is_first_undecided = kind == UNDECIDED_BRANCH and not self.is_open(UNDECIDED_BRANCH)
        if len(self._blocks) >= MAX_OPEN_BLOCKS and not is_first_undecided:
            if not self._ignored_keys and not self.is_muted:
                self.document.add_fault(offset, f"environments are nested more than {MAX_OPEN_BLOCKS} deep")
            self._ignored_keys[key] += 1
        elif kind is None or (self.is_muted and kind != UNDECIDED_BRANCH):
            self._open(Block(key, None))
        else:
            self._open(Block(key, Begin(kind, title, offset)))

    def is_open(self, key: Hashable) -> bool:
        return any(block.key == key for block in self._blocks)

    def set_title(self, key: Hashable, title: str) -> None:
        """Change the title of the innermost open block that has `key`."""
        block = next((block for block in reversed(self._blocks) if block.key == key), None)
        segments = self.document.segments
        if block is not None and block.begin is not None:
            index = next(index for index in reversed(range(len(segments))) if segments[index] is block.begin)
            block.begin = segments[index] = replace(block.begin, title=title)

    def end_block(self, key: Hashable) -> None:
        """End the innermost block that has `key`, if there is one, and the blocks inside it.

        Conditionals and environments need not nest in TeX, so a block of the other class begins again afterwards.
        """
        if key in self._ignored_keys:
            self._ignored_keys -= Counter([key])
            return
        if not self.is_open(key):
            return
        interrupted = []
        while (block := self._close()).key != key:
            if UNDECIDED_BRANCH in (key, block.key):
                interrupted.append(block)
        for block in reversed(interrupted):
            self._open(block)

    def begin_undecided(self, offset: int) -> None:
        self.begin_block(UNDECIDED_BRANCH, UNDECIDED_BRANCH, "", offset)

    def end_undecided(self) -> None:
        self.end_block(UNDECIDED_BRANCH)

    def finish(self) -> None:
        while self._blocks:
            self._close()
        self.flush()

    def _open(self, block: Block) -> None:
        self._blocks.append(block)
        if block.begin is not None:
            self.flush()
            self.document.segments.append(block.begin)

    def _close(self) -> Block:
        block, segments = self._blocks.pop(), self.document.segments
        if block.begin is None:
            return block
        if block.key == UNDECIDED_BRANCH and segments[-1] is block.begin and not "".join(self._words).strip():
            segments.pop()  # the branch printed nothing
        else:
            self.flush()
            segments.append(End(block.begin.kind))
        return block
