"""The structure of names, the names that an operator binds, and the usage of each name in a display."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from symvc.syntax.latex.atoms import MathAtom, find_atom_index, has_kind, split_atoms, split_clauses, walk_atoms
from symvc.syntax.latex.lexicon import LABELS, AtomKind
from symvc.syntax.latex.statements import NameDeclarations

LABEL_REPLACEMENTS = {"ge": ">=", "gt": ">", "le": "<=", "lt": "<", "tex.colon": ":", "oo": "infty", "()": ""}
ARITHMETIC = frozenset({AtomKind.PLUS, AtomKind.TIMES, AtomKind.CONSTRUCT})
ELLIPSIS_WINDOW = 8  # atoms on each side of dots, which hold the terms next to them
NON_NUMERIC_OPERATORS = frozenset({"tex.in", "tex.sim", "tex.colon", "tex.to", "tex.circ", "forall", "exists"})


@dataclass(frozen=True)
class NameParts:
    """A name with its marks and primes, and the scripts that either label it or index it."""

    stem: str
    primes: str
    scripts: tuple[list[MathAtom], ...]
    has_power: bool  # the superscript is not part of the name

    @property
    def full_name(self) -> str:
        return "_".join([self.stem, *map(format_label, self.scripts)]) + self.primes

    @property
    def sequence_name(self) -> str:
        return self.stem + self.primes


def split_name(atom: MathAtom) -> NameParts:
    stem, scripts, has_power = atom.text, [], False
    for script in filter(None, (atom.sub, atom.sup)):
        mark = script[0].text if len(script) == 1 and not script[0].is_scripted else ""
        if mark in ("*", "+", "-") and atom.text != "e":
            stem += {"*": "_star", "+": "_plus", "-": "_minus"}[mark]
        elif atom.text.endswith("_bb") and [part.text for part in script] == ["+", "+"]:
            stem += "_plus_plus"
        elif _is_word(script) and (script is atom.sub or _may_be_label(atom, script)):
            stem += "_" + format_label(script)
        elif script is atom.sub or (mark == "()" and atom.text != "e" and is_counter(script[0].content)):
            scripts.append(script)
        else:
            has_power = True
    return NameParts(stem, atom.primes, tuple(scripts), has_power)


def _is_word(script: list[MathAtom]) -> bool:
    if len(script) == 1 and not script[0].is_scripted:
        only = script[0]
        if only.kind is AtomKind.NAME:
            return len(only.text) > 1 and bool(only.style)
        return only.kind in (AtomKind.TEXT, AtomKind.BIG_OPERATOR, AtomKind.FUNCTION)
    letters = "".join(atom.text for atom in script if not atom.is_scripted)
    return len(letters) == len(script) and (letters in LABELS or letters in ("0-1", "0/1"))


def _may_be_label(base: MathAtom, sup: list[MathAtom]) -> bool:
    return base.text != "e" and sup[0].style != "variable" and len(format_label(sup)) > 1


def is_counter(atoms: list[MathAtom]) -> bool:
    """Return whether `atoms` form a sequence counter, as in (i) and (t+1)."""
    shape = [atom.kind for atom in atoms if not atom.is_scripted]
    shapes = ([AtomKind.NAME], [AtomKind.NUMBER], [AtomKind.NAME, AtomKind.PLUS, AtomKind.NUMBER])
    return len(shape) == len(atoms) and shape in shapes


def format_label(script: Sequence[MathAtom]) -> str:
    """Format `script` as part of a name. Different scripts give different labels."""
    fragments = []
    for atom in script:
        is_name = atom.kind is AtomKind.NAME
        text = split_name(atom).full_name if is_name else LABEL_REPLACEMENTS.get(atom.text, atom.text)
        fragments.append(re.sub(r"\s", "", text) + "".join(f"({format_label(part)})" for part in atom.parts))
        if atom.sup and (not is_name or split_name(atom).has_power):
            fragments.append(f"^({format_label(atom.sup)})")
        if atom.sub and not is_name:
            fragments.append(f"_({format_label(atom.sub)})")
    return "".join(fragments)


def strip_parentheses(script: list[MathAtom]) -> list[MathAtom]:
    return script[0].content if len(script) == 1 and script[0].text == "()" and not script[0].is_scripted else script


def is_computed(script: list[MathAtom]) -> bool:
    atoms = strip_parentheses(script)
    return has_kind(atoms[1:], *ARITHMETIC) or atoms[0].kind is AtomKind.CONSTRUCT


def get_bound_names(limits: list[MathAtom] | None) -> list[str]:
    r"""Return the variables of a range: i in `i = 1`, `i \in S` and `1 \le i \le n`; w in `\|w\| \le 1`."""
    limits = limits or []
    bound_names = []
    end = find_atom_index(limits, lambda atom: atom.text == "tex.colon" or atom.kind is AtomKind.MID)
    for clause in split_clauses(limits[:end]):
        sides, signs = split_atoms(clause, AtomKind.RELATION)
        is_between = len(signs) > 1 and signs[0].text in ("lt", "le", "gt", "ge")
        names_by_side = list(filter(None, map(_collect_variables, sides[1:-1] if is_between else sides)))
        bound_names += [name for names in (names_by_side if is_between else names_by_side[:1]) for name in names]
    return bound_names


def get_range_indices(condition: list[MathAtom]) -> list[str]:
    r"""Return the index names if `condition` has the form `i = 1, ..., n` or `i \in [n]`."""
    is_range = any(
        atom.text == "tex.dots" or (atom.text == "[]" and len(atom.content) == 1) for atom in walk_atoms(condition)
    )
    return get_bound_names(condition) if is_range else []


def _collect_variables(atoms: list[MathAtom]) -> list[str]:
    names = []
    for atom in atoms:
        if atom.kind is AtomKind.NAME:
            names.append(split_name(atom).full_name)
        else:
            names += [name for part in atom.parts for name in _collect_variables(part)]
    return names


def has_free_name(atoms: Sequence[MathAtom], names: set[str]) -> bool:
    """Return whether one of `names` occurs in `atoms`, outside any operator that rebinds it."""
    for atom in atoms:
        if atom.kind is AtomKind.BIG_OPERATOR:
            names = names - set(get_bound_names(atom.sub))
        if not names:
            return False
        if atom.kind is AtomKind.NAME:
            spelling = split_name(atom)
            if spelling.full_name in names or spelling.sequence_name in names:
                return True
            scripts = [*spelling.scripts, *([atom.sup] if spelling.has_power and atom.sup else [])]
        else:
            scripts = list(atom.iter_children())
        if any(has_free_name(script, names) for script in scripts):
            return True
    return False


def is_argument_list(fence: MathAtom) -> bool:
    return has_kind(fence.content, AtomKind.COMMA, AtomKind.MID)


def is_lone_symbol(fence: MathAtom) -> bool:
    """Return whether `fence` would be redundant in a product, as in R(h) and f(0)."""
    content = fence.content
    if len(content) == 2 and content[0].kind is AtomKind.NAME and content[1].is_bracket:
        return is_lone_symbol(content[1]) or is_argument_list(content[1])
    if len(content) != 1 or content[0].kind not in (AtomKind.NAME, AtomKind.NUMBER, AtomKind.TIMES):
        return False
    return content[0].sup is None or (fence.sup is None and not split_name(content[0]).has_power)


def _find_ellipsis_sequences(before: list[MathAtom], after: list[MathAtom]) -> set[str]:
    """Return the names whose scripts change across the ellipsis of a sum or a product."""
    early, late = (
        [split_name(a) for a in walk_atoms(side) if a.kind is AtomKind.NAME and a.sub] for side in (before, after)
    )
    known = {spelling.full_name for spelling in early}
    changed = {spelling.sequence_name for spelling in late if spelling.full_name not in known}
    return changed & {spelling.sequence_name for spelling in early}


@dataclass
class NameUsage:
    """The roles of names: those declared by the caller, and those inferred from the display."""

    declared: NameDeclarations
    used_as_number: set[str] = field(default_factory=set)  # occur as a number
    called: set[str] = field(default_factory=set)  # are unambiguously applied
    sequences: set[str] = field(default_factory=set)
    letters: set[str] = field(default_factory=set)

    def analyze_atoms(self, atoms: list[MathAtom], indices: set[str]) -> None:
        self.sequences |= self.declared.sequences
        self._analyze_level(atoms, is_bracketed=False)
        scripted = []
        for atom in walk_atoms(atoms):
            for part in (*atom.parts, *filter(None, [atom.sup])):
                self._analyze_level(part, atom.kind is AtomKind.FENCE)
            if atom.kind is AtomKind.BIG_OPERATOR:
                indices.update(get_bound_names(atom.sub))
            elif atom.kind is AtomKind.NAME:
                self.letters.add(atom.text)
                if atom.is_scripted:
                    scripted.append(split_name(atom))
        for spelling in scripted:
            if any(is_computed(script) or has_free_name(script, indices) for script in spelling.scripts):
                self.sequences.add(spelling.sequence_name)

    def _analyze_level(self, atoms: list[MathAtom], is_bracketed: bool) -> None:
        for index, atom in enumerate(atoms):
            if atom.text == "tex.dots" and index and atoms[index - 1].kind is not AtomKind.COMMA:
                before = atoms[max(index - ELLIPSIS_WINDOW, 0) : index]
                self.sequences |= _find_ellipsis_sequences(before, atoms[index : index + ELLIPSIS_WINDOW])
            if atom.kind is not AtomKind.NAME:
                continue
            name = split_name(atom).full_name if atom.is_scripted else atom.text
            following = atoms[index + 1] if index + 1 < len(atoms) else None
            if following and following.is_bracket:
                if is_argument_list(following) or (is_lone_symbol(following) and not atom.sup):
                    self.called.add(name)
                continue
            neighbours = [other for other in atoms[max(index - 1, 0) : index + 2] if other is not atom]
            is_argument = is_bracketed and all(other.kind in (AtomKind.COMMA, AtomKind.MID) for other in neighbours)
            if not is_argument and not any(other.text in NON_NUMERIC_OPERATORS for other in neighbours):
                self.used_as_number.add(name)
