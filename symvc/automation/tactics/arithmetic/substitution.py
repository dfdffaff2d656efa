"""Eliminate a variable with an equation, or change variables to reduce their number."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, permutations
from typing import NamedTuple

from symvc.automation.context import Context, ProofMethod
from symvc.automation.inversion import guess_solutions
from symvc.automation.logic import prove_fully
from symvc.automation.order_rules import derive_zero_product
from symvc.automation.polynomial_forms import split_linear_part
from symvc.automation.proof_steps import restate_in_sign_form
from symvc.automation.refutation.point_sampler import is_constant_bound
from symvc.automation.tactics.arithmetic.factors import SignFactorization
from symvc.kernel.oracles.polynomials import monomial_to_term, poly_to_term
from symvc.kernel.terms import (
    INTEGER,
    REAL,
    Term,
    eq,
    get_free_variables,
    is_number,
    iter_subterms,
    make_number,
    make_variable,
    ne,
    substitute,
)
from symvc.kernel.theorem import (
    Theorem,
    apply_cut,
    apply_instantiation,
    apply_rewrite,
    derive_assumption,
    is_integer_valued,
)

INTEGER_OPS = frozenset({"sum", "product", "binomial", "factorial", "floor", "integer", "forall"})


class RewriteEquation(NamedTuple):
    theorem: Theorem  # `old == new`
    source: Term | None = None  # the fact that it restates


def find_defining_equation(context: Context, goal: Term) -> RewriteEquation | None:
    for equation in context.get_or_compute("equations", lambda: list(_iter_equations(context))):
        x, value = equation.theorem.conclusion.args
        if x.sort == REAL or is_integer_valued(value) or goal.ops.isdisjoint(INTEGER_OPS):
            others = (fact for fact in context.facts if fact is not equation.source and not is_constant_bound(fact))
            if x in goal.free or any(x in fact.free for fact in others) or equation.source is not None:
                return equation
    return None


def _iter_equations(context: Context) -> Iterator[RewriteEquation]:
    """Yield equations, simplest first: for a variable with a single value, an isolated one, then a linear one."""
    for x in filter(is_number, get_free_variables(*context.facts)):
        lo, hi, _, _ = context.ranges.get_range(x)
        if lo is not None and lo == hi and (equality := context.ranges.derive_relation(eq(x, lo))):
            yield RewriteEquation(equality)
    facts = [(formula, fact) for formula, fact in context.facts.items() if formula.op == "eq"]
    for formula, fact in facts:
        for x, value in (formula.args, formula.args[::-1]):
            is_isolated = x.op == "var" and is_number(x) and x not in value.free
            if is_isolated and (equality := context.restate(fact, eq(x, value))):
                yield RewriteEquation(equality, formula)
    stated = [fact for fact in context.iter_relations() if facts and fact.conclusion.op == "eq"]
    for fact in (*stated, *_iter_implied_equations(context)):
        term = fact.conclusion.args[1]
        for x in sorted(filter(is_number, get_free_variables(term)), key=lambda x: x.sort == INTEGER):
            linear = split_linear_part(context.simplifier.to_poly(term), x)
            if not linear or linear.exponent != 1:
                continue
            slope, intercept = poly_to_term(linear.coefficient), poly_to_term(linear.remainder)
            if x not in slope.free | intercept.free and context.prove_quickly(ne(0, slope)):
                scaled = derive_zero_product(fact, 1 / slope)
                if equality := context.restate(scaled, eq(x, context.normalize(-intercept / slope))):
                    yield RewriteEquation(equality)


def _iter_implied_equations(context: Context) -> Iterator[Theorem]:
    """Yield the equations that follow from two opposite inequalities."""
    for formula in context.facts:
        if formula.op == "le" and not is_constant_bound(formula) and formula.size < 16 and len(formula.free) > 1:
            equality = context.ranges.derive_relation(eq(*formula.args))
            if equality and (fact := restate_in_sign_form(context, equality)):
                yield fact


def eliminate_variable(context: Context, equation: RewriteEquation) -> Context:
    """Return `context` with the left side of `equation` replaced by its right side in every fact."""

    def make_context() -> Context:
        old, new = equation.theorem.conclusion.args
        facts = []
        for formula, fact in context.facts.items():
            substituted = substitute(formula, {old: new})
            if substituted is formula:
                facts.append(fact)
            elif formula is equation.source:
                continue
            elif substituted.op != "eq" or not context.simplifier.derive_trivial(substituted):
                facts.append(apply_rewrite(fact, equation.theorem, substituted))
        inner = context.with_facts(facts)
        inner.used_variables |= equation.theorem.conclusion.free
        return inner

    return context.get_or_compute(("eliminated", equation.theorem.conclusion), make_context)


def prove_by_equation(
    context: Context, equation: RewriteEquation, goal: Term, method: ProofMethod = prove_fully
) -> Theorem | None:
    old, new = equation.theorem.conclusion.args
    substituted = substitute(goal, {old: new})
    theorem = method(eliminate_variable(context, equation), substituted)
    if theorem is None or substituted is goal:
        return theorem
    return context.annotate(
        apply_rewrite(theorem, context.mark_side_condition(equation.theorem), goal), t"Substitute {eq(old, new)}."
    )


class VariableChange(NamedTuple):
    """A new `variable` equal to `definition`, under which `old` is rewritten to `new`."""

    variable: Term
    definition: Term
    old: Term
    new: Term
    facts: Sequence[Theorem] = ()  # facts about `definition`

    def transform_context(self, context: Context) -> Context:
        def make_context() -> Context:
            assumptions = [substitute(fact.conclusion, {self.definition: self.variable}) for fact in self.facts]
            inner = context.with_assumptions(*assumptions, eq(self.old, self.new))
            return eliminate_variable(inner, self._make_equation())

        return context.get_or_compute(("transformed", self.old, self.new), make_context)

    def _make_equation(self) -> RewriteEquation:
        return RewriteEquation(derive_assumption(eq(self.old, self.new)), eq(self.old, self.new))

    def prove(self, context: Context, goal: Term, method: ProofMethod = prove_fully) -> Theorem | None:
        theorem = method(self.transform_context(context), substitute(goal, {self.old: self.new}))
        bindings = {self.variable: self.definition}
        equality = theorem and context.prove_quickly(eq(self.old, substitute(self.new, bindings)))
        if not (theorem and equality):
            return None
        theorem = apply_instantiation(apply_rewrite(theorem, self._make_equation().theorem, goal), bindings)
        theorem = apply_cut(theorem, *map(context.mark_side_condition, (equality, *self.facts)))
        return context.annotate(theorem, t"Put {eq(self.variable, self.definition)}.")


def prove_by_change_of_variable(context: Context, goal: Term) -> Theorem | None:
    if goal.ops.isdisjoint({"exp", "log", "pow"}) or not goal.ops.isdisjoint(INTEGER_OPS | {"apply"}):
        return None
    changes = context.get_or_compute(("variable_changes", goal), lambda: list(_iter_variable_changes(context, goal)))
    return context.search.try_in_order(partial(change.prove, context, goal) for change in changes)


def _iter_variable_changes(context: Context, goal: Term) -> Iterator[VariableChange]:
    variable, change_count = context.make_fresh_variable(make_variable("u"), goal), 0
    for definition in list(dict.fromkeys(_iter_candidate_definitions(context, goal)))[:8]:
        signs = map(context.prove_quickly, (0 < definition, 0 <= definition, definition < 0))
        facts = list(islice(filter(None, signs), 1))
        for x in get_free_variables(definition):
            values = guess_solutions(definition, x, variable)
            if values and context.prove_quickly(eq(x, substitute(values[0], {variable: definition}))):
                change = VariableChange(variable, definition, x, values[0], facts)
                inner = change.transform_context(context)
                term = inner.normalize(substitute(goal.args[1], {x: values[0]}))
                if len(SignFactorization(inner, term, is_strict=False).core.free) < len(goal.free):
                    change_count += 1
                    yield change
                    break
        if change_count == 2:
            break
    for x in get_free_variables(goal):
        # The reciprocal maps infinity to 0, which can be the anchor of a monotonicity proof.
        is_candidate = context.ranges.get_range(x).hi is None and x not in context.search.reciprocal_variables
        if is_candidate and (sign := context.prove_quickly(0 < 1 / x)):
            inverse = context.make_fresh_variable(make_variable("w"), goal)
            context.search.reciprocal_variables.add(inverse)
            yield VariableChange(inverse, 1 / x, x, 1 / inverse, [sign])


def _iter_candidate_definitions(context: Context, goal: Term) -> Iterator[Term]:
    """Yield products and quotients of variables that might replace those variables in `goal`."""
    if len(goal.free) < 2:
        return
    for part in iter_subterms(goal):
        if part.op in ("log", "pow", "exp") and len(part.args[0].free) > 1:
            monomials = [monomial_to_term(monomial) for monomial in context.simplifier.to_poly(part.args[0])]
            monomials.sort(key=lambda term: (term.size, term.key))
            if part.op == "exp":
                yield from (term for term in monomials if len(term.free) > 1)
            elif len(monomials) == 2 and context.prove_quickly(ne(0, monomials[0])):
                yield context.normalize(monomials[1] / monomials[0])
    for x, y in permutations(get_free_variables(goal), 2) if len(goal.free) <= 3 else ():
        if context.ranges.get_range(y).is_positive and (x.name < y.name or not context.ranges.get_range(x).is_positive):
            yield x * y ** make_number(-1)
