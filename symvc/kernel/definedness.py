"""The semantics of a claim: the conditions under which its terms are defined, and the formula to prove."""

from functools import lru_cache

from symvc.kernel.analysis.language import make_local
from symvc.kernel.linear_algebra.operators import LOCAL_BINDERS
from symvc.kernel.lowering import lower_term
from symvc.kernel.operator_definition import make_true
from symvc.kernel.problem import Problem
from symvc.kernel.signature import OPERATORS, get_operator_domain
from symvc.kernel.terms import (
    BINDERS,
    INFINITY,
    TRUE,
    Term,
    get_conjuncts,
    iter_subterms,
    make_and,
    make_between,
    make_forall,
    make_implies,
    make_or,
    negate_formula,
    substitute,
)
from symvc.kernel.theorem import make_integer_condition

TOTAL_OPS = frozenset(op for op, operator in OPERATORS.items() if operator.domain is make_true) - BINDERS
TOTAL_OPS |= {"element", "matrix_variable"}
# The quantifier under which the body of each binder of calculus must be defined.
BODY_QUANTIFIERS = frozendict(
    dict.fromkeys(("derivative", "differentiable", "near"), "near")
    | dict.fromkeys(("limit", "tends", "eventually"), "eventually")
    | dict.fromkeys(("integral", "convergent", "almost"), "almost")
)


@lru_cache(maxsize=1024)
def get_definedness_condition(term: Term) -> Term:
    """Return the condition under which every subterm of the core `term` has a real value, innermost subterms first."""
    if term.ops <= TOTAL_OPS:
        return TRUE
    if term.op == "piecewise":
        cases = term.args[0], negate_formula(term.args[0])
        condition, *branch_conditions = map(get_definedness_condition, term.args)
        return make_and(condition, *map(make_implies, cases, branch_conditions, strict=True))
    conditions: list[Term] = []
    subterms = iter_subterms(term, under_binders=False)
    if "piecewise" in term.ops:  # a subterm of a branch need not be defined everywhere
        conditions += map(get_definedness_condition, term.args[2:] if term.op in BINDERS else term.args)
        subterms = iter([term])
    for subterm in subterms:
        if subterm.op in BINDERS:
            conditions.append(_get_body_definedness(subterm))
        if subterm.op not in TOTAL_OPS:
            conditions.append(get_operator_domain(subterm))
    return make_and(*conditions)


def _get_body_definedness(binder: Term) -> Term:
    """Return the condition that the body of `binder` is defined at each value of its variable that is in range."""
    variable, body, *limits = binder.args
    if binder.op in LOCAL_BINDERS:
        return substitute(get_definedness_condition(body), {variable: limits[0]})
    if binder.op in ("sum", "product", "converges", "matrix_sum"):
        lo, hi = (*limits, INFINITY)[:2]
        body_condition = make_implies(make_between(variable, lo, hi), get_definedness_condition(body))
        return make_and(make_integer_condition(*limits), make_forall(variable, body_condition))
    if quantifier := BODY_QUANTIFIERS.get(binder.op):
        condition = get_definedness_condition(body)
        at_point = substitute(condition, {variable: limits[0]}) if quantifier == "near" else TRUE
        return make_and(
            at_point, make_local(quantifier, variable, condition, *(() if binder.op == "tends" else limits))
        )
    if body.op in ("implies", "where"):
        guard, guarded = body.args
        guarded_condition = make_implies(guard, get_definedness_condition(guarded))
        return _quantify_condition(variable, make_and(get_definedness_condition(guard), guarded_condition))
    return _quantify_condition(variable, get_definedness_condition(body))


def _quantify_condition(variable: Term, condition: Term) -> Term:
    """Quantify `condition` over `variable`. Conjuncts without `variable` stay outside, which is sound as no sort is
    empty.
    """
    conditions = get_conjuncts(condition)
    dependent = make_and(*(conjunct for conjunct in conditions if variable in conjunct.free))
    return make_and(
        *(conjunct for conjunct in conditions if variable not in conjunct.free), make_forall(variable, dependent)
    )


@lru_cache(maxsize=256)
def encode_truth(formula: Term) -> Term:
    """Return the formula that the core `formula` is defined and true. An antecedent is treated as a hypothesis."""
    match formula.op, formula.args:
        case "and", operands:
            return make_and(*map(encode_truth, operands))
        case "or", operands:
            return make_or(*map(encode_truth, operands))
        case "not", (operand,):
            return encode_falsity(operand)
        case "implies", (condition, consequence):
            return make_implies(encode_truth(condition), encode_truth(consequence))
        case "iff", (left, right):
            return make_and(get_definedness_condition(formula), make_implies(left, right), make_implies(right, left))
        case "forall", (variable, body):
            return make_forall(variable, encode_truth(body))
    return make_and(get_definedness_condition(formula), formula)


def encode_falsity(formula: Term) -> Term:
    """Return the formula that the core `formula` is defined and false."""
    match formula.op, formula.args:
        case "and", operands:
            return make_or(*map(encode_falsity, operands))
        case "or", operands:
            return make_and(*map(encode_falsity, operands))
        case "not", (operand,):
            return encode_truth(operand)
        case "implies", (condition, consequence):
            return make_and(encode_truth(condition), encode_falsity(consequence))
        case "forall", (variable, body):
            return negate_formula(make_forall(variable, negate_formula(encode_falsity(body))))
    return make_and(get_definedness_condition(formula), negate_formula(formula))


@lru_cache(maxsize=64)
def make_sequent(problem: Problem) -> tuple[Term, Term]:
    """Return the assumptions and the goal of `problem` in core form, including their definedness conditions."""
    return make_and(*(encode_truth(lower_term(hypothesis)) for hypothesis in problem.given)), encode_truth(
        lower_term(problem.claim)
    )
