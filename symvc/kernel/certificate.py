"""Certificates for verdicts: a proof of a problem in written form, or a counterexample to it."""

from collections.abc import Iterable
from dataclasses import dataclass

from symvc.kernel.definedness import get_definedness_condition, make_sequent
from symvc.kernel.evaluator import PRECISIONS, Point, UndecidedError, UndefinedError, evaluate_formula
from symvc.kernel.problem import Lemma, Problem
from symvc.kernel.terms import (
    FUNCTION,
    INTEGER,
    REAL,
    Term,
    get_conjuncts,
    is_number,
    make_implies,
    negate_formula,
    substitute,
)
from symvc.kernel.theorem import Theorem, make_integer_condition, make_theorem, require


@dataclass(frozen=True)
class Proof:
    """A proof of `problem`. The constructor checks that `theorem` derives its goal from its hypotheses."""

    problem: Problem
    theorem: Theorem

    def __post_init__(self) -> None:
        assumptions, goal = make_sequent(self.problem)
        require(self.theorem.conclusion is goal, t"conclusion {self.theorem.conclusion} differs from goal {goal}")
        require(
            self.theorem.hypotheses <= set(get_conjuncts(assumptions)),
            t"theorem {self.theorem} has a hypothesis that is not a conjunct of {assumptions}",
        )


@dataclass(frozen=True)
class Counterexample:
    """A counterexample to `problem`.

    The constructor checks that `point` satisfies each hypothesis, and makes the claim false or undefined. Where
    evaluation is undecided (an exact equality, an infinite sum), one of `theorems` must state the closed formula.
    """

    problem: Problem
    point: Point
    theorems: tuple[Theorem, ...] = ()
    precisions: tuple[int, ...] = PRECISIONS

    def __post_init__(self) -> None:
        facts = {theorem.conclusion for theorem in self.theorems if not theorem.hypotheses and not theorem.cites}
        for formula in iter_obligations(self.problem, self.point):
            if not (facts and substitute(formula, self.point) in facts):
                try:
                    require(
                        evaluate_formula(formula, self.point, self.precisions),
                        t"point {self.point} is not a counterexample: {formula} is false",
                    )
                except UndefinedError, UndecidedError:
                    require(False, t"cannot evaluate {formula} at point {self.point}")


def iter_obligations(problem: Problem, point: Point) -> Iterable[Term]:
    """Yield the formulas that must be true for `point` to be a counterexample to `problem`."""
    for variable in problem.variables:
        require(variable.sort == FUNCTION or variable in point, t"variable {variable} has no value in point {point}")
    for unknown, value in point.items():
        is_entry = unknown.op == "apply" and all(arg.op == "num" for arg in unknown.args[1:])
        require(
            is_entry or (unknown.op == "var" and unknown.sort in (REAL, INTEGER)),
            t"{unknown} is neither a numeric variable nor a sequence entry",
        )
        require(is_number(value) and not value.free, t"value {value} of {unknown} is not a closed numeric term")
        yield from get_conjuncts(get_definedness_condition(value))
        if not is_entry and unknown.sort == INTEGER:
            yield from get_conjuncts(make_integer_condition(value))
    assumptions, goal = make_sequent(problem)
    yield from get_conjuncts(assumptions)
    yield negate_formula(goal)


def derive_citation(lemma: Lemma) -> Theorem:
    """Derive the statement of `lemma` without proof. Its name propagates to the `cites` of every dependent theorem."""
    statement: Term = make_implies(*make_sequent(lemma.statement))
    return make_theorem("cite", statement, cites=frozenset({lemma.name}))
