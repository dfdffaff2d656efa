"""Pair brackets and bars, and decide which of TeX's braces group a visible operand."""

from dataclasses import replace

from symvc.syntax.latex.atoms import (
    CLAUSE_KINDS,
    INFIXES,
    OPERAND_ENDS,
    MathAtom,
    find_atom_index,
    get_atoms_span,
    has_kind,
    make_error_atom,
)
from symvc.syntax.latex.lexicon import AtomKind

PAIRS = frozenset({"()", "[]", "{}", "⌊⌋", "⌈⌉", "⟨⟩", "⟦⟧", "||", "‖‖", "(]", "[)"})
SEPARATOR_KINDS = CLAUSE_KINDS | {AtomKind.COMMA, AtomKind.GAP, AtomKind.ANNOTATION, AtomKind.TEXT, AtomKind.PERIOD}


def pair_brackets(atoms: list[MathAtom], is_top_level: bool = False) -> list[MathAtom]:
    """Turn bracketed ranges into fence atoms. Row and column separators are preserved only if `is_top_level`."""
    stack: list[tuple[MathAtom, list[MathAtom]]] = []
    level: list[MathAtom] = []
    for atom in _normalize_bars(atoms):
        if atom.kind is AtomKind.OPEN:
            stack.append((atom, level))
            level = []
        elif atom.kind is not AtomKind.CLOSE:
            level.append(atom)
        elif stack:
            (opener, enclosing), content = stack.pop(), level
            level = enclosing
            level.append(_make_fence(opener, _finish_level(content), atom))
        else:
            _invalidate_row(level, make_error_atom(f"'{atom.text}' closes nothing", atom))
    while stack:
        (opener, enclosing), content = stack.pop(), level
        level = enclosing
        level += _recover_unclosed(opener, content)
    return _finish_level(level, is_top_level)


def _normalize_bars(atoms: list[MathAtom]) -> list[MathAtom]:
    r"""Turn \lvert and \rvert into plain bars if they are unbalanced, since they print identically."""
    sided = [atom for atom in atoms if atom.text in ("|", "‖") and atom.kind in (AtomKind.OPEN, AtomKind.CLOSE)]
    if 2 * sum(atom.kind is AtomKind.OPEN for atom in sided) == len(sided):
        return atoms
    unsided = set(sided)
    return [replace(atom, kind=AtomKind.BAR) if atom in unsided else atom for atom in atoms]


def _make_fence(opener: MathAtom, content: list[MathAtom], closer: MathAtom) -> MathAtom:
    pair = opener.text + closer.text
    if pair not in PAIRS or opener.is_scripted:
        return make_error_atom(f"'{opener.text}' is closed by '{closer.text}'", opener, closer)
    only = content[0] if len(content) == 1 else None
    if pair == "||" and only and only.text == "||" and not only.is_scripted:
        pair, content = "‖‖", only.content
    span = opener.span[0], closer.span[1]
    return replace(
        closer, kind=AtomKind.FENCE, text=pair, offset=opener.offset, span=span, parts=[content], space=opener.space
    )


def _invalidate_row(level: list[MathAtom], error: MathAtom) -> None:
    """Replace the current row by `error`. The missing opener may be anywhere in it, so it cannot be split."""
    start = len(level) - find_atom_index(level[::-1], lambda atom: atom.text == "\\\\")
    leading_kinds = (AtomKind.GAP, AtomKind.RELATION, AtomKind.ARROW)
    start += find_atom_index(level[start:], lambda atom: atom.kind not in leading_kinds)
    level[start:] = [error]


def _recover_unclosed(opener: MathAtom, content: list[MathAtom]) -> list[MathAtom]:
    if opener.text == "{" and content and content[0].kind is AtomKind.TABLE:
        return [replace(content[0], text="cases"), *content[1:]]
    stop = None
    for index, atom in enumerate(content):
        if atom.text == "\\\\":
            stop = index
        elif stop is not None and atom.kind in (AtomKind.RELATION, AtomKind.ARROW):
            return [make_error_atom(f"'{opener.text}' is never closed", opener), *content[stop:]]
        elif atom.kind is not AtomKind.GAP:
            stop = None
    return [make_error_atom(f"'{opener.text}' is never closed", opener)]


def _finish_level(level: list[MathAtom], is_top_level: bool = False) -> list[MathAtom]:
    kinds = {atom.kind for atom in level}
    for kind in (AtomKind.MID, AtomKind.BAR):  # Markdown's authors write \mid x \mid, since | would start a table
        if kind in kinds:
            level = _pair_bars(level, kind)
    if AtomKind.OVER in kinds:
        index = find_atom_index(level, lambda atom: atom.kind is AtomKind.OVER)
        operands = [_strip_layout(level[:index]), _strip_layout(level[index + 1 :])]
        return [MathAtom(AtomKind.CONSTRUCT, level[index].text, level[0].offset, get_atoms_span(level), operands)]
    return level if is_top_level or kinds.isdisjoint((AtomKind.GAP, AtomKind.ANNOTATION)) else _strip_layout(level)


def _strip_layout(level: list[MathAtom]) -> list[MathAtom]:
    """Remove annotations, and every gap except one that separates two operands or follows a comma."""
    output: list[MathAtom] = []
    gap = None
    for atom in level:
        if atom.kind is AtomKind.GAP:
            gap = atom
        elif atom.kind is not AtomKind.ANNOTATION:
            if gap and output and output[-1].kind not in INFIXES and atom.kind not in INFIXES:
                output.append(gap)
            output.append(atom)
            gap = None
    return output


def _pair_bars(level: list[MathAtom], kind: AtomKind) -> list[MathAtom]:
    """Pair bars into fences. A bar closes an open one if it follows an operand; an unpaired bar is a separator."""
    output: list[MathAtom] = []
    open_indices: list[int] = []
    for index, atom in enumerate(level):
        if atom.kind is not kind:
            if atom.kind in CLAUSE_KINDS:
                open_indices.clear()
            output.append(atom)
        elif open_indices and _is_closing_bar(output, open_indices[-1], atom, level[index + 1 : index + 2]):
            start = open_indices.pop()
            fence = _make_fence(output[start], _finish_level(output[start + 1 :]), atom)
            output[start:] = [fence]
        else:
            open_indices.append(len(output))
            output.append(atom)
    return _merge_restrictions([replace(atom, kind=AtomKind.MID) if atom.kind is kind else atom for atom in output])


def _merge_restrictions(level: list[MathAtom]) -> list[MathAtom]:
    """Rewrite H|_S, the restriction of H to S, as the name H_S."""
    output: list[MathAtom] = []
    for atom in level:
        last = output[-1] if output else None
        if atom.kind is AtomKind.MID and atom.sub and last and last.kind is AtomKind.NAME and last.sub is None:
            span = get_atoms_span([last, atom])
            output[-1] = replace(last, sub=atom.sub, sup=last.sup or atom.sup, span=span, superscript_start=None)
        else:
            output.append(atom)
    return output


def _is_closing_bar(output: list[MathAtom], start: int, bar: MathAtom, lookahead: list[MathAtom]) -> bool:
    """Return whether `bar` closes `output[start]`. The second bar of |2|x| - 1| opens, although after an operand."""
    follows_number = len(output) == start + 2 and output[-1].kind is AtomKind.NUMBER
    is_coefficient = follows_number and has_kind(lookahead, AtomKind.NAME)
    return output[start].text == bar.text and output[-1].kind in OPERAND_ENDS and not is_coefficient


def is_transparent(content: list[MathAtom]) -> bool:
    """Return whether braces around `content` only colour, box or space it, and do not form an operand."""
    if has_kind(content, AtomKind.OVER):
        return False
    if not content or content[0].kind in INFIXES - {AtomKind.PLUS} or content[0].text == "+":
        return True
    if content[-1].kind in INFIXES | {AtomKind.FUNCTION, AtomKind.BIG_OPERATOR}:
        return True
    depth = 0
    for atom in content:
        depth += (atom.kind is AtomKind.OPEN) - (atom.kind is AtomKind.CLOSE)
        if depth < 0 or (depth == 0 and atom.kind in SEPARATOR_KINDS):
            return True
    return depth != 0 or sum(atom.kind is AtomKind.BAR for atom in content) % 2 == 1
