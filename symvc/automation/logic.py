"""Connectives, quantifiers and cases."""

from functools import partial
from itertools import product

from symvc.automation.context import Context, ProofMethod
from symvc.automation.term_analysis import is_scalar
from symvc.automation.uninterpreted import INTERPRETED_OPS, find_applications, get_function_symbol, has_function_symbol
from symvc.kernel.arithmetic import derive_by_arithmetic
from symvc.kernel.axioms import derive_integer_closure
from symvc.kernel.terms import (
    FALSE,
    RELATIONS,
    TRUE,
    Term,
    eq,
    is_number,
    make_and,
    make_or,
    make_term,
    negate_formula,
    substitute,
)
from symvc.kernel.theorem import (
    TRUE_THEOREM,
    Theorem,
    apply_case_split,
    apply_cut,
    apply_discharge,
    apply_generalisation,
    apply_rewrite,
    apply_specialisation,
    apply_weakening,
    derive_assumption,
    derive_conjunction,
)

PROPOSITIONAL_RLIMIT = 20_000  # Z3 resource limit for a purely propositional step


def prove_fully(context: Context, goal: Term) -> Theorem | None:
    return context.prove(goal)


def prove_quickly(context: Context, goal: Term) -> Theorem | None:
    return context.prove_quickly(goal)


def prove_propositionally(goal: Term, *premises: Theorem) -> Theorem | None:
    return derive_by_arithmetic(premises, goal, PROPOSITIONAL_RLIMIT)


def negate_implication(formula: Term) -> Term:
    """Like `negate_formula`, but the negation of an implication is a conjunction."""
    if formula.op == "implies":
        return make_and(formula.args[0], negate_formula(formula.args[1]))
    return negate_formula(formula)


def prove_by_decomposition(context: Context, goal: Term, method: ProofMethod) -> Theorem | None:
    """Decompose a `goal` that is not a relation by its connective, and apply `method` to the subgoals."""
    match goal.op, goal.args:
        case "true", _:
            return TRUE_THEOREM
        case "and", parts:
            return _prove_conjuncts(context, parts, goal, method)
        case "or", parts:
            theorem = next(filter(None, map(context.prove_quickly, parts)), None)
            return theorem and apply_weakening(theorem, goal)
        case "implies", (condition, consequence):
            theorem = method(context.with_assumptions(condition), consequence)
            return theorem and apply_weakening(apply_discharge(condition, theorem), goal)
        case "iff", (left, right):
            implications = make_term("and", make_term("implies", left, right), make_term("implies", right, left))
            theorem = method(context, implications)
            return theorem and apply_weakening(theorem, goal)
        case "forall", (variable, body):
            return prove_forall(context, variable, body, method)
        case "not", (part,) if part.op == "implies" or negate_formula(part).op != "not":
            theorem = method(context, negate_implication(part))
            return theorem and prove_propositionally(goal, theorem)
        case "integer", (term,):
            return _prove_integrality(context, term, goal)
    return None


def _prove_conjuncts(context: Context, parts: tuple[Term, ...], goal: Term, method: ProofMethod) -> Theorem | None:
    """Prove `parts` in order. A nontrivial part becomes a fact, since a domain condition can simplify later parts."""
    theorems, is_sampled = [], context.search.depth is None
    for part in parts:
        theorem = context.prove_quickly(part)
        needs_search = theorem is None
        if needs_search and not is_sampled and context.evaluator.is_refuted(goal):
            return None
        is_sampled |= needs_search
        theorem = theorem or method(context, part)
        if theorem is None:
            return None
        is_claim = part is parts[-1] or part in context.search.claims
        theorems.append(theorem if is_claim else context.mark_side_condition(theorem))
        if part is not parts[-1] and _is_useful_fact(context, part, needs_search):
            context = context.with_theorems(context.mark_side_condition(theorem))
    return apply_weakening(derive_conjunction(*theorems), goal)


def _is_useful_fact(context: Context, condition: Term, needs_search: bool) -> bool:
    """Return whether to add `condition` as a fact. Range analysis may lose a logarithm's sign once it is expanded."""
    if not is_scalar(condition):
        return needs_search and condition.op in RELATIONS
    if condition.op in ("integer", "implies") or not condition.free:
        return False
    return "log" in condition.ops or context.ranges.derive_relation(condition) is None


def prove_forall(context: Context, variable: Term, body: Term, method: ProofMethod) -> Theorem | None:
    fresh_variable = context.make_fresh_variable(variable, body) if variable in context.used_variables else variable
    renamed = substitute(body, {variable: fresh_variable})
    condition, consequence = renamed.args if renamed.op == "implies" else (TRUE, renamed)
    theorem = method(context.enter_binder(fresh_variable, condition), consequence)
    if theorem is None:
        return None
    universal = apply_generalisation(fresh_variable, apply_weakening(apply_discharge(condition, theorem), renamed))
    if fresh_variable is variable:
        return universal
    # `variable` may be free in the hypotheses of `universal`, so the renaming is derived from an assumption.
    instance = apply_specialisation(derive_assumption(universal.conclusion), variable)
    return apply_cut(apply_generalisation(variable, instance), universal)


def _prove_integrality(context: Context, term: Term, goal: Term) -> Theorem | None:
    theorem = context.simplifier.derive_trivial(goal)
    if theorem is None and term.op in ("add", "mul", "pow"):
        theorem = context.discharge_condition(derive_integer_closure(term), quickly=True)
    if theorem is None and (normalized := context.normalize(term)) is not term:
        equality = context.simplifier.derive_trivial(eq(term, normalized))
        integrality = context.prove_quickly(make_term("integer", normalized))
        theorem = equality and integrality and apply_rewrite(integrality, equality, goal)
    return theorem


def prove_by_cases(context: Context, condition: Term, goal: Term, method: ProofMethod = prove_fully) -> Theorem | None:
    """Prove `goal` by cases on `condition`. A case with no sample point is first tested for inconsistency."""
    branches = []
    for case in (condition, negate_formula(condition)):
        inner = context.with_assumptions(case)
        negation = context.prove_quickly(negate_formula(case))
        if not negation and not len(inner.evaluator):
            negation = context.prove(negate_formula(case))
        if negation:
            return method(context.with_theorems(context.mark_side_condition(negation)), goal)
        branches.append((case, inner))
    theorems = []
    for case, inner in branches:
        theorem = method(inner, goal)
        if theorem is None:
            return None
        theorems.append(context.annotate(apply_cut(theorem), t"Case {case}:"))
    return apply_case_split(condition, *filter(None, theorems))


def prove_by_disjunct(context: Context, goal: Term) -> Theorem | None:
    """Prove one disjunct of `goal` directly, or the remaining disjuncts assuming that the first is false."""
    for part in goal.args:
        if not context.evaluator.is_refuted(part) and (theorem := context.prove(part)):
            return apply_weakening(theorem, goal)
    return prove_by_excluding_disjunct(context, goal)


def prove_by_excluding_disjunct(context: Context, goal: Term) -> Theorem | None:
    """Prove the other disjuncts of `goal`, assuming that the first is false."""
    first, remaining = goal.args[0], make_or(*goal.args[1:])
    theorem = context.with_assumptions(negate_formula(first)).prove(remaining)
    if_first = apply_weakening(derive_assumption(first), goal)
    return theorem and apply_case_split(first, if_first, apply_weakening(theorem, goal))


def prove_by_disjunctive_fact(context: Context, goal: Term) -> Theorem | None:
    """Prove `goal` by cases on a fact that is a disjunction, an implication or an equivalence."""
    for formula, fact in context.facts.items():
        parts = _get_disjuncts(formula)
        is_relevant = not formula.free.isdisjoint(goal.free or formula.free)
        if parts and is_relevant and not any(map(context.prove_quickly, parts)):
            return _prove_in_all_cases(context, fact, parts, goal)
    return None


def _get_disjuncts(formula: Term) -> tuple[Term, ...]:
    match formula.op, formula.args:
        case "or", parts:
            return parts
        case "implies", (condition, consequence):
            return negate_formula(condition), consequence
        case "iff", (left, right):
            return make_term("and", left, right), make_term("and", negate_formula(left), negate_formula(right))
    return ()


def _prove_in_all_cases(context: Context, fact: Theorem, parts: tuple[Term, ...], goal: Term) -> Theorem | None:
    other_facts = [other for other in context.facts.values() if other is not fact]

    def make_case_context(part: Term) -> Context:
        return context.with_facts([*other_facts, derive_assumption(part)])

    implications = []
    for part in parts:
        inner = context.get_or_compute(("disjunct", fact, part), partial(make_case_context, part))
        theorem = (None if len(inner.evaluator) else inner.prove(FALSE)) or inner.prove(goal)
        if theorem is None:
            return None
        case = context.annotate(apply_discharge(part, apply_weakening(theorem, goal)), t"Case {part}:")
        implications.append(case or theorem)
    return prove_propositionally(goal, fact, *implications)


def prove_by_contradiction(context: Context, goal: Term) -> Theorem | None:
    """Refute one fact from the others. This applies when no sample point satisfies all facts."""
    rigid_symbols = context.search.index.rigid_symbols
    for formula, fact in reversed(context.facts.items()):
        if formula.op in ("lt", "le", "eq", "ne") and not has_function_symbol(formula, rigid_symbols):
            other_facts = [other for other in context.facts.values() if other is not fact]
            reduced_context = context.get_or_compute(("without", formula), partial(context.make_root, other_facts))
            if len(reduced_context.evaluator) and (opposite := reduced_context.prove(negate_formula(formula))):
                return prove_propositionally(goal, fact, opposite)
    return None


def instantiate_sequence_facts(context: Context, goal: Term) -> list[Theorem]:
    """Return the instances of universally quantified facts at the sequence elements in `goal`."""
    applications = find_applications(goal, under_binders=False)
    instances: dict[Term, Theorem] = {}
    for formula, fact in list(context.facts.items()):
        if formula.op == "forall" and not formula.ops <= INTERPRETED_OPS:
            variable, body = formula.args
            patterns = [part for part in find_applications(body) if variable in part.args]
            pairs = [pair for pair in product(patterns, applications) if _has_same_function(*pair)]
            values = (application.args[pattern.args.index(variable)] for pattern, application in pairs)
            for value in dict.fromkeys(v for v in values if is_number(v) and is_number(variable)):
                instances.update((instance.conclusion, instance) for instance in context.instantiate_fact(fact, value))
    return [theorem for formula, theorem in instances.items() if formula not in context.proved]


def _has_same_function(left: Term, right: Term) -> bool:
    return get_function_symbol(left) == get_function_symbol(right) and len(left.args) == len(right.args)
