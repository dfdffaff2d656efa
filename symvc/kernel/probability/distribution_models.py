"""The certificate for a counterexample in which random variables have named distributions."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from symvc.kernel.definedness import make_sequent
from symvc.kernel.evaluator import UndecidedError, UndefinedError, evaluate_formula
from symvc.kernel.probability.distributions import get_density, make_support_condition
from symvc.kernel.problem import Problem
from symvc.kernel.sorts import get_kind
from symvc.kernel.terms import Term, get_conjuncts, is_number, make_and, make_forall, negate_formula, substitute
from symvc.kernel.theorem import Theorem, get_sort_conditions, require


def list_model_facts(laws: Iterable[Term]) -> tuple[Term, ...]:
    """Return the `distributed` formulas `laws`, and that each variable is in its support at every outcome."""
    facts = ((fact, make_forall(fact.args[0], make_support_condition(fact.args[1], fact.args[3]))) for fact in laws)
    return get_conjuncts(make_and(*(formula for pair in facts for formula in pair)))


def is_random_variable(value: Term, outcome: Term, law: Term) -> bool:
    """Return whether `value` is an arbitrary function of `outcome`, on an arbitrary probability space."""
    is_arbitrary_space = law.op == "var" and get_kind(outcome.sort) in ("outcome", "space")
    return is_arbitrary_space and value.op == "apply" and value.args[1:] == (outcome,)


@dataclass(frozen=True)
class DistributionCounterexample:
    """A counterexample to `problem`: rational values for its numbers, and distributions for its random variables.

    Different variables with valid distributions have a model, on a product space. The constructor checks that
    `theorems` derive, from the facts of that model alone, each hypothesis at `point` and the failure of the claim.
    """

    problem: Problem
    point: Mapping[Term, Term]
    laws: tuple[Term, ...]
    theorems: tuple[Theorem, ...]

    def __post_init__(self) -> None:
        for variable, value in self.point.items():
            is_valid = is_number(variable) and value.op == "num" and not get_sort_conditions(variable, value)
            require(is_valid, t"{value} is not a rational value for {variable}")
        for fact in self.laws:
            require(fact.op == "distributed", t"expected the distribution of a random variable, got {fact}")
            outcome, value, law, distribution = fact.args
            require(is_random_variable(value, outcome, law), t"{value} is not an arbitrary random variable")
            try:
                is_valid = not distribution.free and evaluate_formula(get_density(distribution)[1].condition, {})
            except UndefinedError, UndecidedError:
                is_valid = False
            require(is_valid, t"the parameters of {distribution} are not valid constants")
        functions = {fact.args[1].args[0] for fact in self.laws}
        require(len(functions) == len(self.laws), t"a variable has two distributions in {self.laws}")
        facts = set(list_model_facts(self.laws))
        proved = {theorem.conclusion for theorem in self.theorems if theorem.hypotheses <= facts and not theorem.cites}
        assumptions, goal = make_sequent(self.problem)
        for formula in (*get_conjuncts(assumptions), negate_formula(goal)):
            require(substitute(formula, self.point) in proved, t"{formula} is not proved at point {self.point}")
