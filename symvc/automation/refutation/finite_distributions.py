"""Refute a claim about distributions by drawing small rational ones, and random variables with few values."""

from collections.abc import Collection
from contextlib import suppress
from random import Random

from symvc.kernel.budget import spend_effort
from symvc.kernel.certificate import Counterexample
from symvc.kernel.problem import Problem
from symvc.kernel.terms import FUNCTION, INTEGER, Term, make_number, make_term
from symvc.kernel.theorem import RuleError

OUTCOME_COUNTS = (2, 2, 3, 4, 4, 4)
DRAWS_PER_COUNT, DRAW_EFFORT = 8, 500
WEIGHTS = (1, 1, 1, 2, 3, 9, 99)
VALUE_POOLS = ((1, 2), (1, 2), (-5, -1, 0, 1, 5))  # two values make ties, on which entropies depend
NUMBERS = (make_number(1, 2), make_number(1), make_number(1, 10), make_number(2))


def search_distributions(problem: Problem, size: Term, distributions: Collection[Term]) -> Counterexample | None:
    """`distributions` are the sequences whose terms from 1 to `size` add up to 1."""
    random = Random(0)
    for count in (count for count in OUTCOME_COUNTS for _ in range(DRAWS_PER_COUNT)):
        spend_effort(DRAW_EFFORT)
        count = int(size.data) if size.op == "num" and size.data <= max(OUTCOME_COUNTS) else count
        point, pool = dict[Term, Term](), random.choice(VALUE_POOLS)
        for variable in problem.variables:
            if variable.sort == FUNCTION:
                is_distribution = variable in distributions
                values = random.choices(WEIGHTS if is_distribution else pool, k=count)
                for index, value in enumerate(values, start=1):
                    entry = make_term("apply", variable, make_number(index))
                    point[entry] = make_number(value, sum(values) if is_distribution else 1)
            else:
                point[variable] = make_number(count) if variable.sort == INTEGER else random.choice(NUMBERS)
        with suppress(RuleError):
            return Counterexample(problem, point, precisions=(64,))
    return None
