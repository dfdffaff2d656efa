"""The problems that decide a step. They contain no line numbers, so an unchanged step has an equal interpretation."""

from dataclasses import dataclass

from symvc.kernel.problem import Problem
from symvc.kernel.terms import INTEGER, REAL, Term, get_free_variables, make_variable, substitute

INTERNAL_ERROR_REASON = "symvc failed on this step"

# One kind of side condition that the text may omit, from its strongest form to its weakest.
type SideConditionForms = tuple[tuple[Term, ...], ...]


def add_hypotheses(problem: Problem, *hypotheses: Term) -> Problem:
    """Return `problem` with `hypotheses`. A variable that is an integer in either becomes one in both."""
    formulas = (*problem.given, *hypotheses)
    declarations = {term for term in formulas if term.op == "integer" and term.args[0].op == "var"}
    free = get_free_variables(problem.claim, *formulas)
    names = {term.args[0].name for term in declarations} | {term.name for term in free if term.sort == INTEGER}
    retyped = {term: make_variable(term.name, INTEGER) for term in free if term.sort == REAL and term.name in names}
    retyped_hypotheses = (substitute(term, retyped) for term in formulas if term not in declarations)
    return Problem(substitute(problem.claim, retyped), tuple(dict.fromkeys(retyped_hypotheses)))


@dataclass(frozen=True)
class Obligation:
    """A claim, with the hypotheses that the text states kept apart from those that are only assumed."""

    stated: Problem
    assumed: tuple[Term, ...] = ()  # the likeliest first
    required: tuple[Term, ...] = ()  # under which the definitions in the claim apply
    presumptions: tuple[str, ...] = ()  # assumptions that the translation of the claim rests on, in words
    reasons: tuple[Term, ...] = ()  # those of `assumed` that the text gives as true of one variable, and may get wrong
    is_partial: bool = False  # it leaves out definitions, which an added hypothesis might contradict
    ranged: frozenset[str] = frozenset()  # the names whose range the text states
    quantified: frozenset[str] = frozenset()  # those of them that the step's own sentence ranges over

    @property
    def problem(self) -> Problem:
        return add_hypotheses(self.stated, *self.assumed, *self.required)


@dataclass(frozen=True)
class RefutationBlocker:
    """A reason not to trust a counterexample. An empty `reason` blocks nothing."""

    reason: str = ""  # why a counterexample would not be trusted
    unless_always_false: bool = False  # no omitted range makes a step true that fails at every point
    is_uninformative: bool = False  # a counterexample is meaningless, since the step's subject was abstracted


def choose_strongest_blocker(*blockers: RefutationBlocker) -> RefutationBlocker:
    """Return the one of `blockers` that trusts a counterexample least."""
    return max(
        blockers, key=lambda blocker: (bool(blocker.reason), blocker.is_uninformative, not blocker.unless_always_false)
    )


@dataclass(frozen=True)
class RefutationQuery:
    """An obligation whose counterexample refutes the step, if there is one under each of `side_conditions` too."""

    obligation: Obligation  # with all that the text says
    blocker: RefutationBlocker
    signs: tuple[Term, ...] = ()  # that the variables with no range are positive
    side_conditions: tuple[SideConditionForms, ...] = ()
    expired: tuple[Term, ...] = ()  # hypotheses that the author may still have in mind
    is_lenient: bool = False  # the problem is weaker than the step, so its proof does not prove the step
    variants: tuple[Term, ...] = ()  # other things that the step may mean


@dataclass(frozen=True)
class Interpretation:
    """The proof obligations and refutation queries for one reading of a step."""

    obligations: tuple[Obligation, ...] = ()  # any one establishes it
    refutation_queries: tuple[RefutationQuery, ...] = ()
    is_vague: bool = False

    def __add__(self, other: Interpretation) -> Interpretation:
        obligations = tuple(dict.fromkeys(self.obligations + other.obligations))
        return Interpretation(
            obligations, self.refutation_queries + other.refutation_queries, self.is_vague or other.is_vague
        )
