"""Apply an entry of the library: prove its premises, and name it in the explanation."""

from collections.abc import Mapping

from symvc.automation.context import Context
from symvc.kernel.budget import run_with_effort_limit
from symvc.kernel.schemas import Lambda
from symvc.kernel.terms import Term
from symvc.kernel.theorem import RuleError, Theorem, apply_cut, apply_modus_ponens
from symvc.library.loader import get_entry
from symvc.library.matrix_schemas import Dimensions, instantiate_matrix_entry

type Values = dict[str, Term | Lambda]

PREMISE_EFFORT = 30_000
LOOKUP = "lookup"  # disabled, likewise, within the proof of a premise of such a premise
SPECULATION = "speculation"  # disabled within the proof of a premise that may well be false


def prove_speculatively(context: Context, goal: Term) -> Theorem | None:
    """Prove `goal` with little effort, and without the tactics that guess. A nested call only looks facts up."""
    theorem = context.prove_quickly(goal)
    if theorem is None and LOOKUP not in context.search.disabled:
        with context.search.disable_tactics(LOOKUP if SPECULATION in context.search.disabled else SPECULATION):
            theorem = run_with_effort_limit(PREMISE_EFFORT, lambda: context.prove(goal))
    return theorem and context.mark_side_condition(theorem)


def try_entry(
    context: Context,
    name: str,
    values: Mapping[str, Term | Lambda],
    dimensions: Dimensions | None = None,
    norm: str = "",
) -> Theorem | None:
    """Return the claim of the entry `name` at `values`, if its premises have a short proof."""
    try:
        theorem = instantiate_matrix_entry(name, values, dimensions, norm)
    except RuleError:
        return None
    if theorem.conclusion.op == "implies":
        if not (premise := prove_speculatively(context, theorem.conclusion.args[0])):
            return None
        theorem = apply_modus_ponens(theorem, premise)
    return _annotate_instance(context, name, theorem)


def apply_entry(context: Context, name: str, values: Mapping[str, Term | Lambda], norm: str = "") -> Theorem | None:
    """Return the claim of the entry `name` at `values`, with a full search for the proof of its premises."""
    theorem = instantiate_matrix_entry(name, values, norm=norm)
    if theorem.conclusion.op == "implies":
        if not (premise := context.prove(theorem.conclusion.args[0])):
            return None
        theorem = apply_modus_ponens(theorem, premise)
    return _annotate_instance(context, name, theorem)


def _annotate_instance(context: Context, name: str, theorem: Theorem) -> Theorem:
    if explanation := get_entry(name).explanation:
        context.search.reasons[theorem := apply_cut(theorem)] = explanation
    return theorem


def get_sum_values(summation: Term) -> Values:
    """Return the values at which `Sum(x[k], (k, a, b))` in an entry is `summation`."""
    index, body, lo, hi = summation.args
    return {"x": Lambda((index,), body), "a": lo, "b": hi}
