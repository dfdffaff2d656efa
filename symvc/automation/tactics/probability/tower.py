"""Apply the tower property: condition the expectations in a goal on what the goal or a hypothesis conditions on."""

from symvc.automation.context import Context
from symvc.automation.proof_steps import discharge_premises, get_first_conjunct, prove_rewritten_goal, reverse_equation
from symvc.automation.tactics.probability.instantiation import iter_relevant_instances
from symvc.automation.tactics.probability.universals import list_random_facts, list_universals
from symvc.automation.term_analysis import collect_values, get_atoms, is_linear
from symvc.kernel.probability.binding import apply_renaming
from symvc.kernel.probability.canonical import canonicalize_term
from symvc.kernel.probability.conditioning import derive_tower_property, make_refinement
from symvc.kernel.sorts import get_kind
from symvc.kernel.terms import INTEGER, Term, eq, iter_subterms, substitute
from symvc.kernel.theorem import Theorem

MAX_CANDIDATES = 4
type Keys = tuple[Term, ...]


def prove_by_tower_property(context: Context, goal: Term) -> Theorem | None:
    if "tower" in context.search.disabled:
        return None
    means = [atom for atom in get_atoms(goal) if atom.op == "expect" and get_kind(atom.args[0].sort) == "outcome"]
    for posterior in _list_posteriors(context, goal)[:MAX_CANDIDATES]:
        equations = [equation for mean in means if (equation := _derive_tower_equation(context, mean, posterior))]
        with context.search.disable_tactics("tower", "time induction"):
            if equations and (theorem := prove_rewritten_goal(goal, equations, context.prove)):
                return theorem
    return None


def prove_by_conditional_means(context: Context, goal: Term) -> Theorem | None:
    """Replace a value by the conditional mean that a hypothesis equates it with, as Jensen's inequality needs."""
    if "conditional means" in context.search.disabled or "posterior" not in goal.ops:
        return None
    equations = []
    for fact in iter_relevant_instances(context, goal):
        if fact.conclusion.op == "eq" and fact.conclusion.args[0].op == "expect":
            value = fact.conclusion.args[1]
            if value.op == "apply" and value in get_atoms(goal) and not is_linear(goal, value):
                equations.append(reverse_equation(fact))
    with context.search.disable_tactics("conditional means"):
        return prove_rewritten_goal(goal, equations[:1], context.prove) if equations else None


def _list_posteriors(context: Context, goal: Term) -> list[Term]:
    """Return one law for each set of keys in `goal`, and in the hypotheses at the indices of `goal`."""
    formulas = [goal, *(fact.conclusion for fact in list_random_facts(context))]
    indices = collect_values(INTEGER, goal)
    indices += (part.args[3] for part in iter_subterms(goal) if part.op == "sum" and part.args[3].sort == INTEGER)
    for universal in list_universals(context):
        variables = [variable for variable in universal.variables if variable.sort == INTEGER]
        if "posterior" in universal.body.ops and len(variables) <= 1:
            substitutions = [{variables[0]: index} for index in indices] if variables else [{}]
            formulas += (substitute(universal.body, substitution) for substitution in substitutions)
    posteriors: dict[Keys, Term] = {}
    for formula in formulas:
        for part in iter_subterms(formula):
            if part.op == "posterior" and all(key.free <= formula.free for key in part.args[2:]):
                posteriors.setdefault(tuple(map(canonicalize_term, part.args[2:])), part)
    return list(posteriors.values())


def _derive_tower_equation(context: Context, mean: Term, posterior: Term) -> Theorem | None:
    """Equate `mean` with an iterated expectation, if `posterior` conditions on strictly more than `mean` does."""
    law, keys = mean.args[2], posterior.args[2:]
    if law.op == "posterior":
        if law.args[0] is not posterior.args[0] or context.prove(make_refinement(law.args[2:], keys)):
            return None
    elif law is not posterior.args[0]:
        return None
    theorem = discharge_premises(context, derive_tower_property(context.rename_bound_variable(mean), keys))
    if theorem is None:
        return None
    equation = get_first_conjunct(theorem)
    return apply_renaming(equation, eq(mean, equation.conclusion.args[1]))
