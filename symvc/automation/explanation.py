"""Summarize a proof as a short list of sentences."""

from collections.abc import Iterator
from itertools import pairwise

from symvc.automation.search_state import SearchState
from symvc.automation.tactics.arithmetic.factors import KNOWN_SIGNS_SUFFIX
from symvc.automation.tactics.arithmetic.quick import RANGES_PREFIX
from symvc.kernel.terms import Term, substitute
from symvc.kernel.theorem import Theorem
from symvc.printing.prose import ProseLine, make_prose_line
from symvc.printing.simplification import denormalize_term

MAX_LINES, MAX_CASE_LINES = 14, 4


def explain_proof(search: SearchState, theorem: Theorem) -> tuple[ProseLine, ...]:
    names = {y: _get_display_variable(search, y) for y in search.display_variables}
    seen: set[Theorem] = set()

    def iter_lines(step: Theorem, depth: int) -> Iterator[ProseLine]:
        if step in seen or step in search.side_conditions:
            return
        seen.add(step)
        for annotation in search.annotations.get(step, ()):
            parts = make_prose_line(*annotation).parts
            fragments = (p if isinstance(p, str) else denormalize_term(substitute(p, names)) for p in parts)
            yield ProseLine(tuple(fragments), depth)
            if isinstance(parts[-1], str) and parts[-1].endswith(":"):
                depth += 1
        premises = step.premises
        if step.rule == "algebra":
            premises = premises[:-1]  # the side conditions
        elif step.rule == "cut":
            premises = (*premises[1:], premises[0])
        elif step.rule == "ranges":
            premises = ()
        for premise in premises:
            yield from iter_lines(premise, depth)

    steps = _collect_steps(theorem) if theorem.cites else set()
    # The last instance of each lemma is shown.
    uses = sorted(search.lemma_instances.items(), key=lambda use: use[0] in steps)
    used_lemmas = {name: claim for use, (name, claim) in uses if name in theorem.cites and use.cites <= theorem.cites}
    sentences = [ProseLine((f"By {name}, ", substitute(claim, names), ".")) for name, claim in used_lemmas.items()]
    for line in iter_lines(theorem, 0):
        if not sentences or not _is_redundant(line, sentences[-1]):
            sentences.append(line)
    sentences = _truncate_lines(sentences)
    return tuple(map(_fix_line_ending, sentences, [*sentences[1:], None], strict=False))


def _is_redundant(line: ProseLine, previous: ProseLine) -> bool:
    """Return whether `line` repeats `previous`, or only states a sign that is evident from it."""
    if line == previous or line.parts[0] == RANGES_PREFIX:
        return True
    shows_factors = previous.depth < line.depth and any(isinstance(p, Term) and p.op == "mul" for p in previous.parts)
    return shows_factors and line.parts[-1] == KNOWN_SIGNS_SUFFIX


def _truncate_lines(lines: list[ProseLine]) -> list[ProseLine]:
    """Reduce `lines` towards `MAX_LINES`.

    Remove the details of statements, deepest and last first; then keep only the first lines of each case.
    """
    while len(lines) > MAX_LINES:
        parent_indices = [n for n, (line, next_line) in enumerate(pairwise(lines)) if next_line.depth > line.depth]
        statements = [n for n in parent_indices if lines[n].parts[-1] != ":"]
        if not statements:
            top_level = [n for n, line in enumerate(lines) if not line.depth]
            return [line for n, line in enumerate(lines) if any(0 <= n - top <= MAX_CASE_LINES for top in top_level)]
        start = max(statements, key=lambda n: (lines[n].depth, n))
        end = next((n for n in range(start + 1, len(lines)) if lines[n].depth <= lines[start].depth), len(lines))
        lines = lines[: start + 1] + lines[end:]
    return lines


def _collect_steps(theorem: Theorem) -> set[Theorem]:
    visited, pending = {theorem}, [theorem]
    while pending:
        unvisited = set(pending.pop().premises) - visited
        visited |= unvisited
        pending += unvisited
    return visited


def _get_display_variable(search: SearchState, variable: Term) -> Term:
    while variable in search.display_variables:
        variable = search.display_variables[variable]
    return variable


def _fix_line_ending(line: ProseLine, next_line: ProseLine | None) -> ProseLine:
    """Replace a final colon if no details follow, and mark a final "it suffices" subgoal as clear."""
    *leading_parts, last = line.parts
    if isinstance(last, str) and last.endswith(":") and (next_line is None or next_line.depth <= line.depth):
        return ProseLine((*leading_parts, last[:-1] + (" is immediate." if last == ":" else ".")), line.depth)
    is_last = next_line is None or next_line.depth < line.depth
    if is_last and last == "." and any(isinstance(part, str) and "suffices" in part for part in leading_parts):
        return ProseLine((*leading_parts, ", which is clear."), line.depth)
    return line
