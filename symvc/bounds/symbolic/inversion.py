"""Solve a claim for one variable in closed form, with a kernel proof of the result."""

from collections.abc import Sequence
from dataclasses import dataclass

from symvc.automation.context import Context
from symvc.automation.refutation.point_sampler import is_constant_bound, sample_points
from symvc.automation.sum_rules import derive_split, derive_sum_sign
from symvc.automation.tactics.arithmetic.strategy import create_context
from symvc.bounds.symbolic import collection, lambert, relax
from symvc.bounds.symbolic.assumptions import (
    DEFAULT_EFFORT,
    LOW_EFFORT,
    Assumptions,
    SolveFailure,
    prove_or_fail,
    try_prove,
)
from symvc.bounds.symbolic.isolate import SolveMethod, VariableIsolator, invert_outer_operation
from symvc.bounds.symbolic.lemmas import CONVERSE
from symvc.bounds.symbolic.transformations import (
    Transformation,
    make_identity,
    transform_by_algebra,
    transform_by_logic,
    transform_operands,
)
from symvc.errors import ContradictoryHypotheses
from symvc.kernel.arithmetic import derive_by_arithmetic
from symvc.kernel.binomial_sums import match_binomial_sum
from symvc.kernel.certificate import Proof
from symvc.kernel.definedness import encode_truth, get_definedness_condition, make_sequent
from symvc.kernel.lowering import lower_term
from symvc.kernel.problem import Problem
from symvc.kernel.terms import (
    FALSE,
    TRUE,
    Term,
    get_conjuncts,
    iter_subterms,
    make_and,
    make_or,
    make_term,
    negate_formula,
    substitute,
)
from symvc.kernel.theorem import (
    Theorem,
    apply_cut,
    apply_discharge,
    apply_instantiation,
    apply_weakening,
    derive_assumption,
    derive_conjunction,
)
from symvc.printing.simplification import to_textbook_form
from symvc.prover import decide
from symvc.verdict import Status

WITNESS_EFFORT = 1  # in seconds of work
EXACT_METHODS: Sequence[SolveMethod] = (
    invert_outer_operation,
    collection.combine_like_terms,
    lambert.solve_log_linear,
    lambert.solve_exp_linear,
    collection.solve_by_logarithms,
    collection.combine_logarithms,
    collection.solve_by_root,
    collection.clear_denominators,
    collection.solve_quadratic,
    collection.solve_by_squaring,
)
SUFFICIENT_METHODS: Sequence[SolveMethod] = (
    relax.relax_by_sauer,
    invert_outer_operation,
    collection.combine_like_terms,
    lambert.solve_by_tangent_bound,
    collection.solve_by_logarithms,
    collection.solve_by_root,
    relax.clear_denominators_if_rootless,
    collection.solve_quadratic,
    relax.exponentiate_log_of_sum,
    relax.relax_by_equal_split,
    collection.clear_denominators,
    collection.solve_by_squaring,
)


@dataclass(frozen=True)
class Inversion:
    answer: Term  # in written form, as are the conditions
    conditions: tuple[Term, ...]  # beyond the problem's hypotheses
    is_equivalent: bool  # else the answer is only sufficient
    steps: tuple[tuple[str, Term], ...]


def invert(
    problem: Problem, x: Term, methods: Sequence[SolveMethod] = EXACT_METHODS, side_conditions: tuple[Term, ...] = ()
) -> Inversion | None:
    claim = lower_term(problem.claim)
    context = create_context(make_sequent(problem)[0], *side_conditions)
    assumptions = Assumptions(_add_binomial_sum_facts(context, claim), x, side_conditions)
    try:
        assumptions.ensure(get_definedness_condition(claim), is_domain=True)
        isolator = VariableIsolator(assumptions, methods)
        solved = isolator.solve(claim)
        if solved.after.op in ("and", "or") and solved.after.free == {x}:
            solved = isolator.try_decide(claim) or solved
        solved = _merge_bounds(_drop_empty_branch(solved, assumptions), assumptions)
        if solved.forward is None and solved.after is FALSE:
            return None
        answer = to_display_form(solved.after, x)
        solved = solved.compose(_restate_formula(assumptions.context, solved.after, lower_term(answer)))
        if solved.forward:
            statement = make_term("iff", problem.claim, answer)
        else:
            statement = make_term("implies", answer, problem.claim)
        conditions = certify(problem, statement, _prove_statement(solved, assumptions), assumptions)
    except SolveFailure:
        return None
    if solved.forward is None and not _is_satisfiable((*problem.given, *conditions, answer)):
        return None  # an answer that no point meets would imply any claim
    assumed = assumptions.side_conditions
    if answer in (TRUE, FALSE) and not side_conditions and assumed and assumed[-1].op == "lt":
        # The last assumed sign made the claim constant, so retry with the opposite sign.
        smaller, larger = assumed[-1].args
        alternative = invert(problem, x, methods, (*assumed[:-1], larger < smaller))
        if alternative and alternative.answer not in (TRUE, FALSE):
            return alternative
    return Inversion(answer, conditions, solved.forward is not None, solved.steps)


def _is_satisfiable(formulas: tuple[Term, ...]) -> bool:
    """Whether a point is found at which all the written `formulas` hold."""
    problem = Problem(FALSE, formulas)
    try:
        return bool(sample_points(problem, 1)) or decide(problem, effort=WITNESS_EFFORT).status == Status.REFUTED
    except ContradictoryHypotheses:
        return False


def _add_binomial_sum_facts(context: Context, claim: Term) -> Context:
    """Add the fact that each partial sum of binomials in `claim` is at least 1, which the prover is slow to derive."""
    for summation in (part for part in iter_subterms(claim, under_binders=False) if match_binomial_sum(part)):
        index, body, lo, hi = summation.args
        rules = derive_split(summation, lo), derive_sum_sign(make_term("sum", index, body, lo + 1, hi), "le")
        facts = [context.discharge_condition(rule, quickly=True) for rule in rules]
        facts.append(context.prove_quickly(1 <= make_term("sum", index, body, lo, lo)))
        if all(facts) and (positive := derive_by_arithmetic([*filter(None, facts)], 1 <= summation, DEFAULT_EFFORT)):
            context = context.with_theorems(positive)
    return context


def certify(problem: Problem, statement: Term, theorem: Theorem, assumptions: Assumptions) -> tuple[Term, ...]:
    """Check the written `statement` with the kernel, and return the side conditions that it needs."""
    conditions = _minimize_conditions(problem, assumptions)
    final_problem = Problem(statement, (*problem.given, *conditions))
    hypothesis, goal = make_sequent(final_problem)
    Proof(final_problem, _restrict_hypotheses(hypothesis, apply_weakening(theorem, goal)))
    has_only_constant_bounds = all(map(is_constant_bound, get_conjuncts(hypothesis)))
    if conditions and not has_only_constant_bounds and not sample_points(final_problem, 1):
        raise SolveFailure  # the conditions might contradict each other
    return conditions


def to_display_form(formula: Term, x: Term | None = None) -> Term:
    """Convert a core formula to written form, with `x` (by default, any variable) on the left of each relation."""
    if formula.op in ("and", "or"):
        return make_term(formula.op, *(to_display_form(part, x) for part in formula.args))
    if formula.op not in CONVERSE:
        return formula
    left, right = formula.args
    is_reversed = not left.free if x is None else x in right.free and (x not in left.free or right is x)
    if is_reversed:
        return make_term(CONVERSE[formula.op], to_textbook_form(right), to_textbook_form(left))
    return make_term(formula.op, to_textbook_form(left), to_textbook_form(right))


def _restate_formula(context: Context, before: Term, after: Term) -> Transformation:
    if before is after:
        return make_identity(before)
    if before.op in ("and", "or"):
        operands = [_restate_formula(context, *pair) for pair in zip(before.args, after.args, strict=True)]
        return transform_operands(before, operands)
    return transform_by_algebra(context, before, after)


def _prove_statement(transformation: Transformation, assumptions: Assumptions) -> Theorem:
    """Convert `transformation` to the theorem that the answer is equivalent to the claim, or sufficient for it."""
    claim, answer = transformation.before, transformation.after
    claim_domain = assumptions.ensure(get_definedness_condition(claim), is_domain=True)
    answer_domain = assumptions.ensure(get_definedness_condition(answer))
    if transformation.forward is None:
        backward = apply_weakening(derive_conjunction(claim_domain, transformation.backward), encode_truth(claim))
        condition = encode_truth(answer)
        answer_proof = prove_or_fail(assumptions.context.with_assumptions(condition), answer)
        return apply_discharge(condition, apply_cut(backward, answer_proof))
    implications = apply_discharge(claim, transformation.forward), apply_discharge(answer, transformation.backward)
    proof = derive_conjunction(claim_domain, answer_domain, *implications)
    return apply_weakening(proof, encode_truth(make_term("iff", claim, answer)))


def _minimize_conditions(problem: Problem, assumptions: Assumptions) -> tuple[Term, ...]:
    """Return the side conditions, without those that follow quickly from the others."""
    remaining = list(assumptions.side_conditions)
    for condition in assumptions.side_conditions[:-1]:
        others = [other for other in remaining if other is not condition]
        if any(condition.free <= other.free for other in others):
            context = create_context(make_sequent(problem)[0], *others)
            prove = context.ranges.derive_relation if is_constant_bound(condition) else context.prove_quickly
            if prove(condition):
                remaining = others
    return tuple(map(to_display_form, remaining))


def _restrict_hypotheses(hypothesis: Term, theorem: Theorem) -> Theorem:
    """Return `theorem` with the conjuncts of `hypothesis` as its only hypotheses."""
    parts = get_conjuncts(hypothesis)
    proofs = [derive_conjunction(*map(derive_assumption, parts))]
    if other_hypotheses := theorem.hypotheses - {hypothesis, *parts}:
        context = create_context(*parts)
        proofs += (prove_or_fail(context, other) for other in other_hypotheses)
    return apply_cut(theorem, *proofs)


def _drop_empty_branch(transformation: Transformation, assumptions: Assumptions) -> Transformation:
    """Drop a branch `x <= r`, which is empty if the claim fails at the least x that the hypotheses allow."""
    x, context, answer = assumptions.x, assumptions.context, transformation.after
    lower_branches = [part for part in answer.args if part.op in ("lt", "le") and part.args[0] is x]
    if answer.op != "or" or len(lower_branches) != 1:
        return transformation
    (branch,) = lower_branches
    claim_proof = apply_cut(transformation.backward, apply_weakening(derive_assumption(branch), answer))
    implication = apply_discharge(branch, claim_proof)
    other_branches = make_or(*(part for part in answer.args if part is not branch))
    lower_limits = [fact.args[0] for fact in context.facts if fact.op == "le" and fact.args[1] is x]
    for limit in (limit for limit in lower_limits if x not in limit.free):
        instance = apply_instantiation(implication, {x: limit})
        goals = negate_formula(substitute(transformation.before, {x: limit})), limit <= x
        if proof := try_prove(context, make_and(*goals, *instance.hypotheses), LOW_EFFORT):
            facts = [apply_weakening(proof, goal) for goal in goals]
            step = transform_by_logic(answer, other_branches, apply_cut(instance, proof), *facts)
            return transformation.compose(step.with_justification("the hypotheses rule out the other branch"))
    return transformation


def _merge_bounds(transformation: Transformation, assumptions: Assumptions) -> Transformation:
    """Rewrite `x >= a and x >= b` as `x >= max(a, b)`."""
    x, parts = assumptions.x, get_conjuncts(transformation.after)
    if len(parts) < 2 or any(part.op != parts[0].op or part.op == "eq" for part in parts):
        return transformation
    for side, op in ((1, "max"), (0, "min")):
        if all(part.args[side : side + 1] == (x,) for part in parts):
            bound = make_term(op, *(part.args[1 - side] for part in parts))
            merged = make_term(parts[0].op, bound, x) if side else make_term(parts[0].op, x, bound)
            return transformation.compose(transform_by_logic(transformation.after, merged))
    return transformation
