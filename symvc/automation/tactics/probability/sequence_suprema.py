"""Pass a goal about sums and the supremum of a sequence to the scalar prover, with a variable for the supremum."""

from symvc.automation.context import Context
from symvc.automation.search_state import ROUND_DEPTHS
from symvc.automation.tactics.probability.instantiation import prove_value_below_supremum
from symvc.automation.tactics.probability.scalar_abstraction import get_scalar_context
from symvc.automation.tactics.probability.universals import list_random_facts
from symvc.automation.term_analysis import get_atoms, is_scalar
from symvc.kernel.budget import run_with_effort_limit
from symvc.kernel.terms import INTEGER, RELATIONS, Term, make_variable, substitute
from symvc.kernel.theorem import Theorem, apply_cut, apply_generalisation, apply_instantiation

EFFORT = 150_000


def prove_by_sequence_suprema(context: Context, goal: Term) -> Theorem | None:
    facts = [fact for fact in list_random_facts(context) if fact.conclusion.op in RELATIONS]
    atoms = (atom for formula in (goal, *(fact.conclusion for fact in facts)) for atom in get_atoms(formula))
    suprema = dict.fromkeys(atom for atom in atoms if _is_sequence_supremum(atom))
    variables = {sup: context.make_fresh_variable(make_variable(f"@sup{n}"), goal) for n, sup in enumerate(suprema)}
    abstract_goal = substitute(goal, variables)
    if not suprema or not is_scalar(abstract_goal):
        return None
    for sup in suprema:
        index = context.rename_bound_variable(sup, goal).args[0]
        if bound := prove_value_below_supremum(context, sup, index):
            facts.append(apply_generalisation(index, bound))
    assumptions = filter(is_scalar, (substitute(fact.conclusion, variables) for fact in facts))
    scalar_context = get_scalar_context(context).with_assumptions(*assumptions)
    theorem = run_with_effort_limit(
        EFFORT,
        lambda: context.search.run_iterative_deepening(lambda: scalar_context.prove(abstract_goal), ROUND_DEPTHS[:5]),
    )
    values = {variable: sup for sup, variable in variables.items()}
    return theorem and apply_cut(apply_instantiation(theorem, values), *facts)


def _is_sequence_supremum(term: Term) -> bool:
    return term.op == "sup" and term.args[0].sort == INTEGER and "apply" in term.ops and is_scalar(term.args[1])
