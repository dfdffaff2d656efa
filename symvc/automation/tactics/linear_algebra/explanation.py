"""Summarize a proof about vectors or matrices by the named facts that it uses."""

from symvc.automation.search_state import SearchState
from symvc.kernel.linear_algebra.operators import is_euclidean_norm
from symvc.kernel.terms import BINDERS, Term, make_fresh_variable, make_term, make_variable, substitute
from symvc.kernel.theorem import Theorem
from symvc.printing.prose import ProseLine, make_prose_line

MAX_LINES, MAX_FORMULA_SIZE = 8, 120


def explain_proof(search: SearchState, theorem: Theorem) -> tuple[ProseLine, ...]:
    lines: dict[ProseLine, None] = {}
    visited: set[Theorem] = set()
    pending = [(theorem, theorem.conclusion)]
    while pending:
        step, parent_formula = pending.pop()
        if step in visited or step in search.side_conditions:
            continue
        visited.add(step)
        if lemma := search.lemma_instances.get(step):
            lines[make_prose_line(t"By {lemma.name}, {lemma.claim}.")] = None
        if reason := search.reasons.get(step):
            formula = parent_formula if parent_formula in step.conclusion.args else step.conclusion
            is_short = formula.size <= MAX_FORMULA_SIZE
            lines[make_prose_line(t"{reason}: {_to_written_form(formula)}." if is_short else f"{reason}.")] = None
        pending += [(premise, step.conclusion) for premise in reversed(step.premises)]
    summary = "The rest is linear algebra and arithmetic." if lines else "Expand both sides and collect terms."
    return (*list(lines)[:MAX_LINES], make_prose_line(summary))


def _to_written_form(term: Term) -> Term:
    """Return the core `term` with norms and inner products in place of traces."""
    if is_euclidean_norm(term):
        return make_term("norm", _to_written_form(term.args[0].args[0].args[1]))
    if term.op == "trace" and term.args[0].op == "matrix_mul" and term.args[0].args[0].op == "transpose":
        left, *right = map(_to_written_form, (term.args[0].args[0].args[0], *term.args[0].args[1:]))
        if right == [left]:
            return make_term("norm", left) ** 2
        if len(right) == 1:
            return make_term("inner", left, *right)
    if term.op in BINDERS and term.args[0].name.startswith("$"):
        variable = make_fresh_variable(
            make_variable("i" if term.op.endswith("sum") else "v", term.args[0].sort), [term]
        )
        term = make_term(term.op, variable, substitute(term.args[1], {term.args[0]: variable}), *term.args[2:])
    return make_term(term.op, *map(_to_written_form, term.args), data=term.data) if term.args else term
