"""Split the segments of a document into sentences, in which each formula is one character."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from symvc.documents.prose.words import DISPLAY, INLINE
from symvc.documents.segments import (
    FOOTNOTE,
    UNDECIDED_BRANCH,
    Begin,
    Break,
    Directive,
    DocumentSegment,
    End,
    Heading,
    Item,
    Maths,
    Words,
)

ABBREVIATIONS = r"(?<!\.[A-Za-z])(?<!\b[Ee]q)(?<!\b[Ee]qn)(?<!\bcf)(?<!\bvs)(?<!\bresp)(?<!\bThm)(?<!\bal)(?<!\b\d)"
LAWS = "Bernoulli|Gaussian|Rademacher|Poisson|Normal|Uniform|Binomial"  # these go on from "i.i.d."
FULL_STOP = re.compile(rf"(?:{ABBREVIATIONS}\.|[?!])\)?(?=\s|$)|(?<=[a-z\d])\.\s+(?=[A-Z][a-z]*\b)(?!{LAWS})|。")
# A theorem that is marked by its first word, as in Markdown.
RUN_IN = re.compile(
    r"\W*(Theorem|Lemma|Proposition|Corollary|Claim|Fact|Definition|Assumption|Example|Remark|Proof|Exercise|Problem"
    r"|Question|Solution|Conjecture)"
    r"( of (?:the )?[A-Za-z]\w+)?(?: [A-Z]?[\d.]*\d| ※)? ?(\([^()]*\))?\s*(?:[.:]|$|(?<=[\d)])\s+(?=[A-Z]))"
)
USUAL_KIND = re.compile("theorem|lemma|proposition|corollary|definition|assumption|example|remark|proof")
TRANSPARENT_KINDS = frozenset({"center", "subequations", "math"})
CONTINUATION = re.compile(r"[-\d(a-z]|Then|Moreover|In particular|Furthermore")
END_OF_PROOF = re.compile(r"[∎□■◻]|\bQ\.?E\.?D\b|\\(?:black)?square\b|\\qed\b|\\Box\b")
MAX_FORMULAS = 40  # in one sentence; a longer run is cut


@dataclass
class Sentence:
    text: str = ""
    offset: int = 0
    formulas: list[Maths] = field(default_factory=list)
    directives: list[tuple[int, Directive]] = field(default_factory=list)  # each before the formula of that index
    is_footnote: bool = False
    is_undecided: bool = False  # part of it is in a branch of a conditional that was not evaluated
    undecided_offsets: set[int] = field(default_factory=set)  # of the formulas that are


type Passage = Sentence | Break | Item | Heading | Begin | End


def split_passages(segments: Iterable[DocumentSegment]) -> list[Passage]:
    return list(_mark_run_in_theorems(list(SentenceSplitter().split_segments(segments))))


class SentenceSplitter:
    def __init__(self) -> None:
        self.sentence = Sentence()
        self.has_break = False  # a blank line came, which ends nothing if it only sets off a display
        self.undecided_depth = 0
        self.postponed: list[Passage] = []

    def split_segments(self, segments: Iterable[DocumentSegment]) -> Iterator[Passage]:
        remaining = _join_words(segments)
        for segment in remaining:
            match segment:
                case Words(text, offset):
                    yield from self._add_words(re.sub(rf"[\s{INLINE}{DISPLAY}]+", " ", text), offset)
                case Maths():
                    yield from self._add_maths(segment)
                case Directive():
                    self.sentence.is_undecided |= self.undecided_depth > 0
                    self.sentence.directives.append((len(self.sentence.formulas), segment))
                case Break():
                    self.has_break = True
                case Begin(kind) if kind == FOOTNOTE:
                    yield from self._split_footnote(remaining)
                case Begin(kind) | End(kind) if kind == UNDECIDED_BRANCH:
                    self.undecided_depth += 1 if isinstance(segment, Begin) else -1
                case Begin(kind) | End(kind) if kind in TRANSPARENT_KINDS:
                    pass
                case Begin(kind) | End(kind) if usual := USUAL_KIND.search(kind):  # mytheorem, lemmabox
                    yield from self._flush_sentence()
                    yield replace(segment, kind=usual[0])
                case _:
                    yield from self._flush_sentence()
                    self.has_break &= not isinstance(segment, Item)
                    yield from self._end_paragraph() if isinstance(segment, Heading) and self.postponed else ()
                    yield segment
        yield from self._flush_sentence()
        yield from self.postponed

    def _end_paragraph(self) -> Iterator[Passage]:
        footnotes, self.postponed = self.postponed, []
        yield from footnotes
        yield Break()

    def _split_footnote(self, remaining: Iterator[DocumentSegment]) -> Iterator[Sentence]:
        """A footnote may qualify its sentence, so it comes first. One with a display is a block after its paragraph."""
        splitter, segments, depth = SentenceSplitter(), list[DocumentSegment](), 1
        splitter.undecided_depth = self.undecided_depth
        for segment in remaining:
            if isinstance(segment, Begin | End) and segment.kind == FOOTNOTE:
                depth += 1 if isinstance(segment, Begin) else -1
            else:
                segments.append(segment)
            if not depth:
                break
        sentences = [passage for passage in splitter.split_segments(segments) if isinstance(passage, Sentence)]
        if any(math_segment.displayed for sentence in sentences for math_segment in sentence.formulas):
            self.postponed += (Begin(FOOTNOTE, "", 0), *sentences, End(FOOTNOTE))
        else:
            yield from (replace(sentence, is_footnote=True) for sentence in sentences)

    def _append_text(self, text: str, offset: int) -> None:
        if text.strip():
            self.sentence.is_undecided |= self.undecided_depth > 0
            if not self.sentence.text.strip():
                self.sentence.offset = offset
        self.sentence.text = (self.sentence.text + text).lstrip()

    def _add_words(self, text: str, offset: int) -> Iterator[Passage]:
        if text.strip():
            follows_display = self.sentence.text.rstrip().endswith(DISPLAY)
            is_new = text.lstrip()[0].isupper()
            if (follows_display and is_new) or (self.has_break and not follows_display):
                yield from self._flush_sentence()
            if self.has_break and not self.sentence.text:
                yield from self._end_paragraph()
            self.has_break = False
        start = 0
        for stop in FULL_STOP.finditer(text):
            self._append_text(text[start : stop.end()], offset)
            start = stop.end()
            yield from self._flush_sentence()
        self._append_text(text[start:], offset)

    def _add_maths(self, math_segment: Maths) -> Iterator[Passage]:
        if self.has_break and not math_segment.displayed and not self.sentence.text.rstrip().endswith((DISPLAY, ":")):
            yield from self._flush_sentence()
            yield from self._end_paragraph()
        self.has_break = False
        self._append_text(DISPLAY if math_segment.displayed else INLINE, math_segment.offset)
        if not self.sentence.formulas:
            self.sentence.offset = math_segment.offset
        self.sentence.formulas.append(math_segment)
        if self.undecided_depth:
            self.sentence.undecided_offsets.add(math_segment.offset)
        ending = _get_final_character(math_segment)
        if ending == "?":
            self.sentence.text += ending
        if ending in (".", "?") or len(self.sentence.formulas) >= MAX_FORMULAS:
            yield from self._flush_sentence()

    def _flush_sentence(self) -> Iterator[Sentence]:
        sentence, self.sentence = self.sentence, Sentence()
        if sentence.text.strip() or sentence.directives:
            sentence.text = " ".join(sentence.text.split())
            yield sentence


def _join_words(segments: Iterable[DocumentSegment]) -> Iterator[DocumentSegment]:
    run: list[Words] = []
    for segment in segments:
        if isinstance(segment, Words):
            run.append(segment)
            continue
        if run:
            yield Words("".join(words.text for words in run), run[0].offset)
            run = []
        yield segment
    if run:
        yield Words("".join(words.text for words in run), run[0].offset)


def _get_final_character(math_segment: Maths) -> str:
    ending = "".join(token.text for token in math_segment.tokens[-120:] if not token.is_blank)
    ending = re.sub(r"\\(?:label|tag\*?|end|text)\{(?:[^{}]|\{[^{}]*\})*\}|\\nonumber|\\q?quad|\\\\|&", "", ending)
    return "" if ending.endswith((r"\right.", "..")) else ending[-1:]


def _get_words(passage: Passage) -> str:
    return passage.text if isinstance(passage, Sentence) else passage.title if isinstance(passage, Heading) else ""


def _has_proof_end(passage: Passage) -> bool:
    if not isinstance(passage, Sentence):
        return False
    endings = ("".join(token.text for token in math_segment.tokens[-4:]) for math_segment in passage.formulas[-1:])
    return any(END_OF_PROOF.search(text) for text in (passage.text, *endings))


def _is_terminated(passages: Sequence[Passage], start: int) -> bool:
    """Return whether the proof that opens at `start` has an end mark before the next theorem or heading."""
    for index in range(start, len(passages)):
        passage = passages[index]
        if index > start and (isinstance(passage, Heading) or RUN_IN.match(_get_words(passage))):
            return False
        if _has_proof_end(passage):
            return True
    return False


def _mark_run_in_theorems(passages: Sequence[Passage]) -> Iterator[Passage]:
    """Such a theorem ends with its paragraph, unless the next one continues it. A proof may end with a mark."""
    kind, is_empty, has_break, awaits_mark, depth = "", False, False, False, 0
    for index, passage in enumerate(passages):
        words = _get_words(passage)
        opening = RUN_IN.match(words)
        has_ended = has_break and bool(words) and not awaits_mark and not is_empty and not CONTINUATION.match(words)
        is_outside = isinstance(passage, Heading) or (isinstance(passage, End | Item) and not depth)
        is_outside |= isinstance(passage, Begin) and USUAL_KIND.fullmatch(passage.kind) is not None
        if kind and (opening or is_outside or (has_ended and not depth)):
            yield End(kind)
            kind = ""
        depth += isinstance(passage, Begin) - isinstance(passage, End)
        if opening:
            kind, depth = opening[1].lower(), 0
            awaits_mark = kind == "proof" and _is_terminated(passages, index)
            yield Begin(kind, (opening[3] or opening[2] or "").strip(" ()"), 0)
        if words:
            is_empty = opening is not None and DISPLAY not in words and len(words) - opening.end() < 3
        has_break = isinstance(passage, Break)
        if opening and isinstance(passage, Sentence):
            label = opening[0]
            yield passage if INLINE in label or DISPLAY in label else replace(passage, text=words[opening.end() :])
        elif not opening:
            yield passage
        if kind == "proof" and _has_proof_end(passage):
            yield End(kind)
            kind = ""
    if kind:
        yield End(kind)
