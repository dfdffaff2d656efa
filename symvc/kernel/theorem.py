"""Theorems, and the inference rules of the logic.

The logic is classical and total: outside its domain, every function has the value 0. That convention never affects a
verdict, because `definedness.encode_truth` makes definedness part of the proof obligation.
"""

from collections.abc import Iterable, Mapping
from string.templatelib import Template, convert
from typing import Any, NoReturn

from symvc.kernel.sorts import BOOL
from symvc.kernel.terms import (
    FALSE,
    INFINITY,
    INTEGER,
    REAL,
    TRUE,
    Term,
    get_conjuncts,
    is_number,
    make_and,
    make_forall,
    make_implies,
    make_term,
    negate_formula,
    substitute,
)


class RuleError(Exception):
    """The arguments of a kernel rule violate its preconditions.

    Search discards most of these errors, so a template message is formatted only when it is read.
    """

    def __str__(self) -> str:
        (message,) = self.args
        if isinstance(message, str):
            return message
        return "".join(part if isinstance(part, str) else str(convert(part.value, part.conversion)) for part in message)


class Theorem:
    """Wherever all the hypotheses hold, so does the conclusion, provided that the lemmas in `cites` are true."""

    __slots__ = ("cites", "conclusion", "hypotheses", "premises", "rule")

    hypotheses: frozenset[Term]
    conclusion: Term
    cites: frozenset[str]
    rule: str
    premises: tuple[Theorem, ...]

    def __init__(self) -> None:
        raise TypeError("a Theorem can only be constructed by a kernel rule")

    def __setattr__(self, name: str, value: Any) -> NoReturn:
        raise TypeError(f"cannot set {name!r}: a Theorem is immutable")

    def __repr__(self) -> str:
        return f"{list(self.hypotheses)} |- {self.conclusion}"


_EMPTY_SET: frozenset[Any] = frozenset()
_set_attribute = object.__setattr__


def make_theorem(
    rule: str,
    conclusion: Term,
    premises: Iterable[Theorem] = (),
    hypotheses: frozenset[Term] | None = None,
    cites: frozenset[str] = _EMPTY_SET,
) -> Theorem:
    """Construct a theorem without a proof. Only kernel rules may call this, which a test enforces.

    `hypotheses` defaults to the union of the hypotheses of `premises`.
    """
    if conclusion.sort != BOOL:
        raise RuleError(t"rule {rule!r} needs a formula, got {conclusion}")
    theorem, premises, inherited = object.__new__(Theorem), tuple(premises), _EMPTY_SET
    for premise in premises:
        if not premise.hypotheses <= inherited:
            inherited = inherited | premise.hypotheses if inherited else premise.hypotheses
        if premise.cites:
            cites |= premise.cites
    _set_attribute(theorem, "hypotheses", inherited if hypotheses is None else hypotheses)
    _set_attribute(theorem, "conclusion", conclusion)
    _set_attribute(theorem, "cites", cites)
    _set_attribute(theorem, "rule", rule)
    _set_attribute(theorem, "premises", premises)
    return theorem


def require(condition: bool, message: Template) -> None:
    """Raise RuleError unless `condition` holds."""
    if not condition:
        raise RuleError(message)


def is_integer_valued(term: Term) -> bool:
    """Return whether `term` is an integer by its syntax alone."""
    return term.sort == INTEGER


def make_integer_condition(*terms: Term) -> Term:
    """Return the formula that all of `terms` are integers. An infinite limit is skipped."""
    return make_and(
        *(make_term("integer", term) for term in terms if term is not INFINITY and not is_integer_valued(term))
    )


def derive_assumption(formula: Term) -> Theorem:
    return make_theorem("assume", formula, hypotheses=frozenset({formula}))


def derive_conjunction(*theorems: Theorem) -> Theorem:
    if len(theorems) == 1:
        return theorems[0]
    return make_theorem("conjoin", make_and(*(theorem.conclusion for theorem in theorems)), theorems)


TRUE_THEOREM = derive_conjunction()


def merge_dependencies(basis: Theorem, theorem: Theorem) -> Theorem:
    """Derive "true" under the hypotheses and citations of both theorems, to track the dependencies of a table
    of facts.
    """
    if theorem.hypotheses <= basis.hypotheses and theorem.cites <= basis.cites:
        return basis
    return make_theorem("gather", TRUE, (), basis.hypotheses | theorem.hypotheses, basis.cites | theorem.cites)


def apply_weakening(theorem: Theorem, goal: Term) -> Theorem:
    """Derive `goal` by propositional structure alone: a conjunct, a wider disjunction, or anything from false."""
    if goal is theorem.conclusion:
        return theorem
    require(
        _is_entailed_by_structure(theorem.conclusion, goal), t"goal {goal} is not a weakening of {theorem.conclusion}"
    )
    return make_theorem("weaken", goal, [theorem])


def _is_entailed_by_structure(fact: Term, goal: Term) -> bool:
    if fact is goal or fact is FALSE or goal is TRUE:
        return True
    if goal.op == "and":
        return all(_is_entailed_by_structure(fact, operand) for operand in goal.args)
    if fact.op == "or" and all(_is_entailed_by_structure(operand, goal) for operand in fact.args):
        return True
    if fact.op == "and" and any(_is_entailed_by_structure(operand, goal) for operand in fact.args):
        return True
    if fact.op == "iff" and goal in (make_term("implies", *fact.args), make_term("implies", *reversed(fact.args))):
        return True
    match goal.op:
        case "or":
            return any(_is_entailed_by_structure(fact, operand) for operand in goal.args)
        case "implies":
            return _is_entailed_by_structure(fact, goal.args[1])
        case "iff":
            return _is_entailed_by_structure(
                fact, make_and(make_term("implies", *goal.args), make_term("implies", *reversed(goal.args)))
            )
    return False


def apply_discharge(condition: Term, theorem: Theorem) -> Theorem:
    remaining = theorem.hypotheses - {condition, *get_conjuncts(condition)}
    return make_theorem("discharge", make_implies(condition, theorem.conclusion), [theorem], remaining)


def apply_modus_ponens(implication: Theorem, condition: Theorem) -> Theorem:
    formula = implication.conclusion
    require(
        formula.op == "implies" and _is_entailed_by_structure(condition.conclusion, formula.args[0]),
        t"{formula} is not an implication whose antecedent follows from {condition.conclusion}",
    )
    return make_theorem("modus ponens", formula.args[1], [implication, condition])


def apply_cut(theorem: Theorem, *lemmas: Theorem) -> Theorem:
    """Replace each hypothesis of `theorem` that one of `lemmas` proves by the hypotheses of that lemma."""
    remaining = theorem.hypotheses.difference(
        *({lemma.conclusion, *get_conjuncts(lemma.conclusion)} for lemma in lemmas)
    )
    remaining = remaining.union(*(lemma.hypotheses for lemma in lemmas))
    return make_theorem("cut", theorem.conclusion, [theorem, *lemmas], remaining)


def apply_case_split(condition: Term, if_true: Theorem, if_false: Theorem) -> Theorem:
    require(
        if_true.conclusion is if_false.conclusion,
        t"cases have different conclusions: {if_true.conclusion} and {if_false.conclusion}",
    )
    opposite = negate_formula(condition)
    remaining = (if_true.hypotheses - {condition, *get_conjuncts(condition)}) | (
        if_false.hypotheses - {opposite, *get_conjuncts(opposite)}
    )
    return make_theorem("cases", if_true.conclusion, [if_true, if_false], remaining)


def apply_generalisation(variable: Term, theorem: Theorem) -> Theorem:
    require(variable.op == "var", t"cannot generalise over {variable}: not a variable")
    require(
        all(variable not in h.free for h in theorem.hypotheses),
        t"variable {variable} occurs free in a hypothesis of {theorem}",
    )
    return make_theorem("generalise", make_forall(variable, theorem.conclusion), [theorem])


def apply_specialisation(theorem: Theorem, value: Term) -> Theorem:
    require(theorem.conclusion.op == "forall", t"expected a universal quantifier, got {theorem.conclusion}")
    variable, body = theorem.conclusion.args
    hypotheses = theorem.hypotheses.union(get_sort_conditions(variable, value))
    return make_theorem("specialise", substitute(body, {variable: value}), [theorem], hypotheses)


def apply_instantiation(theorem: Theorem, values: Mapping[Term, Term]) -> Theorem:
    """Substitute `values` for variables in both the conclusion and the hypotheses of `theorem`."""
    hypotheses = _EMPTY_SET.union(*(get_sort_conditions(variable, value) for variable, value in values.items()))
    hypotheses = hypotheses.union(substitute(hypothesis, values) for hypothesis in theorem.hypotheses)
    return make_theorem("instantiate", substitute(theorem.conclusion, values), [theorem], hypotheses)


def get_sort_conditions(variable: Term, value: Term) -> tuple[Term, ...]:
    """Return the hypotheses under which `value` can be substituted for `variable`."""
    require(variable.op == "var", t"cannot instantiate {variable}: not a variable")
    if variable.sort in (REAL, INTEGER):
        require(is_number(value), t"value {value} of numeric variable {variable} is not a number")
        return get_conjuncts(make_integer_condition(value)) if variable.sort == INTEGER else ()
    require(value.sort == variable.sort, t"value {value} does not have sort {variable.sort} of variable {variable}")
    return ()


def apply_rewrite(theorem: Theorem, equation: Theorem, goal: Term) -> Theorem:
    """Derive `goal`, which must match `theorem` after the left side of `equation` is replaced by its right side."""
    require(equation.conclusion.op == "eq", t"expected an equation, got {equation.conclusion}")
    left, right = equation.conclusion.args
    replacements = {left: right}
    rewritten_goal = substitute(goal, replacements)
    require(
        rewritten_goal is theorem.conclusion or rewritten_goal is substitute(theorem.conclusion, replacements),
        t"goal {goal} does not match {theorem.conclusion} after rewriting {left} to {right}",
    )
    return make_theorem("rewrite", goal, [theorem, equation])
