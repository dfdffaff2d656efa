"""Bounds for a single binomial coefficient or factorial."""

from collections.abc import Iterator
from functools import partial

from symvc.automation.context import Context
from symvc.automation.tactics.sums.decorators import tactic
from symvc.automation.tactics.sums.estimates import Estimate, iter_estimates, iter_tagged_estimates, prove_by_estimates
from symvc.automation.tactics.sums.proof_steps import require_premises
from symvc.kernel.terms import ONE, Term, iter_subterms, make_and, make_term, substitute
from symvc.kernel.theorem import Theorem
from symvc.library import get_entry
from symvc.library.schemas import instantiate_entry


@tactic
def prove_by_single_term(context: Context, goal: Term) -> Theorem | None:
    """Prove `goal` by bounding one term of the binomial theorem, a binomial coefficient or a factorial."""
    parts = [part for part in iter_subterms(goal, under_binders=False) if part.args and part.args[-1].free]
    powers = {context.normalize(part.args[1]): part.args[0] for part in parts if part.op == "pow"}
    for n, k in (part.args for part in parts if part.op == "binomial"):
        x, y = (powers.get(context.normalize(exponent)) for exponent in (k, n - k))
        if x is None or y is None or not context.prove_quickly(make_and(0 <= x, 0 <= y, 0 <= k, k <= n)):
            continue
        estimated_goal = substitute(goal, {make_term("binomial", n, k): (x + y) ** n / x**k / y ** (n - k)})
        if not context.evaluator.is_refuted(estimated_goal):
            entry = get_entry("binomial_term_bound")
            rule = instantiate_entry(entry.name, n=n, k=k, x=x, y=y)
            fact = context.mark_side_condition(require_premises(context, rule))
            if theorem := context.with_theorems(fact).prove_quickly(goal):
                return context.annotate(theorem, f"{entry.explanation} ", fact.conclusion, ".")
    atoms = [part for part in parts if part.op in ("binomial", "factorial")]
    estimates = iter_estimates(context, goal, atoms, partial(_iter_atom_estimates, powers))
    return prove_by_estimates(context, goal, estimates)


def _iter_atom_estimates(
    powers: dict[Term, Term], context: Context, goal: Term, atom: Term, is_upper: bool
) -> Iterator[Estimate]:
    """Yield the library's estimates for `atom`. `powers` maps the exponent of each power in `goal` to its base."""
    if atom.op == "binomial":
        n, k = atom.args
        odds = [powers[k] / powers.get(context.normalize(n - k), ONE)] if k in powers else []
        tilts = dict.fromkeys(map(context.normalize, (*odds, k / n, k / (n - k)))) if is_upper else {}
        yield from iter_tagged_estimates(context, atom.op, atom, is_upper, [t for t in tilts if t is not ONE], n=n, k=k)
    elif "exp" in goal.ops:
        bases = list(dict.fromkeys([*powers.values(), *atom.args]))
        yield from iter_tagged_estimates(context, atom.op, atom, is_upper, bases, n=atom.args[0])
