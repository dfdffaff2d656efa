"""The hypotheses of a problem, with the side conditions that are added while solving it."""

from collections.abc import Iterator, Sequence

from symvc.automation.context import Context
from symvc.automation.function_rules import derive_exp_monotonicity
from symvc.automation.refutation.point_sampler import is_constant_bound
from symvc.kernel.budget import run_with_effort_limit
from symvc.kernel.lowering import lower_term
from symvc.kernel.terms import (
    ONE,
    ZERO,
    Term,
    exp,
    get_conjuncts,
    get_free_variables,
    get_relation_difference,
    iter_subterms,
    make_implies,
    make_term,
    mul,
    negate_formula,
)
from symvc.kernel.theorem import Theorem, apply_modus_ponens, apply_weakening, derive_conjunction
from symvc.printing.simplification import (
    get_factors,
    is_syntactically_negative,
    is_typically_negative,
    simplify_term,
    split_power,
    to_textbook_form,
)

DEFAULT_EFFORT, LOW_EFFORT = 600_000, 60_000


class SolveFailure(Exception):
    """The current solving method cannot make progress."""


def try_prove(context: Context, goal: Term, effort: int = DEFAULT_EFFORT) -> Theorem | None:
    return context.prove_quickly(goal) or run_with_effort_limit(effort, lambda: context.prove(goal))


def require_proof(theorem: Theorem | None) -> Theorem:
    if theorem is None:
        raise SolveFailure
    return theorem


def prove_or_fail(context: Context, goal: Term, effort: int = DEFAULT_EFFORT) -> Theorem:
    return require_proof(try_prove(context, goal, effort))


class Assumptions:
    """A context that accumulates side conditions. Positivity of variables is tried before any other condition."""

    def __init__(self, context: Context, x: Term, side_conditions: tuple[Term, ...] = ()) -> None:
        self.context, self.x, self.side_conditions = context, x, side_conditions

    def copy(self) -> Assumptions:
        return Assumptions(self.context, self.x, self.side_conditions)

    def is_provable(self, formula: Term) -> bool:
        return self.context.prove_quickly(formula) is not None

    def ensure(self, formula: Term, is_domain: bool = False) -> Theorem:
        """Prove `formula`, adding side conditions if necessary. Unless `is_domain`, the only one on x is `0 < x`."""
        proofs = [self._ensure_any([part], is_domain) for part in get_conjuncts(formula)]
        return apply_weakening(derive_conjunction(*proofs), formula)

    def ensure_sign(self, term: Term) -> int:
        options = [0 < term, term < 0]
        for sign, option in zip((1, -1), options, strict=True):
            if self.context.ranges.derive_relation(option):
                return sign
        proof = self._ensure_any(options[::-1] if is_typically_negative(term) else options, is_domain=False)
        return 1 if proof.conclusion is options[0] else -1

    def _ensure_any(self, options: Sequence[Term], is_domain: bool) -> Theorem:
        if options[0].op in ("lt", "le", "ne"):
            mentioned = self.context.used_variables | {self.x}
            if signs := [0 < v for v in _get_variable_factors(options[0]) if v not in mentioned]:
                self.context = self.context.with_assumptions(*signs)
                self.side_conditions = (*self.side_conditions, *signs)
        for quick_prover in (self.context.ranges.derive_relation, self.context.prove_quickly):
            if proof := next(filter(None, map(quick_prover, options)), None):
                return proof
        options = [option for option in options if not self.is_provable(negate_formula(option))]
        for conditions in self._iter_candidate_conditions(options, is_domain):
            context = self.context.with_assumptions(*conditions) if conditions else self.context
            context = _add_logarithm_signs(context, options)
            for option in options:
                if not context.ranges.is_contradictory and (proof := try_prove(context, option, LOW_EFFORT)):
                    self.context = context if context.ranges.derive_relation(option) else context.with_theorems(proof)
                    self.side_conditions = (*self.side_conditions, *conditions)
                    return proof
        raise SolveFailure

    def _iter_candidate_conditions(self, options: Sequence[Term], is_domain: bool) -> Iterator[tuple[Term, ...]]:
        """Yield candidate tuples of side conditions, the weakest first."""
        if not options:
            return
        yield ()
        variables = get_free_variables(*options)
        unsigned = [v for v in variables if not (self.is_provable(0 < v) or self.is_provable(v <= 0))]
        parameters = tuple(0 < v for v in unsigned if v is not self.x)
        yield from ((condition,) for condition in parameters)
        if len(parameters) > 1:
            yield parameters
        if self.x in unsigned:
            yield (0 < self.x,)
            yield (*parameters, 0 < self.x)
        goal = options[0].args[0] if options[0].op == "or" else options[0]
        may_be_assumed = goal.free and (is_domain or self.x not in goal.free) and goal.op != "forall"
        if may_be_assumed and not try_prove(self.context, negate_formula(goal), LOW_EFFORT):
            yield (self._simplify_condition(goal),)
            yield (goal,)

    def _simplify_condition(self, condition: Term) -> Term:
        """Simplify `condition`, for example from `0 <= 8/n*log(4*g/delta)` to `1 <= 4*g/delta`."""
        if condition.op not in ("lt", "le", "ne"):
            return condition
        op = "lt" if condition.op == "ne" and self.x not in condition.free else condition.op
        left, right = map(simplify_term, condition.args)
        if is_syntactically_negative(left) and (is_syntactically_negative(right) or right is ZERO):
            left, right = simplify_term(-right), simplify_term(-left)
        if left is ZERO:
            right = mul(*(factor for factor in get_factors(right) if not self.is_provable(0 < factor)))
            if right.op == "pow" and right.args[1].op == "num" and self.is_provable(0 <= right.args[0]):
                right = right.args[0]
            if right.op == "log":
                base, exponent = split_power(right.args[0])
                left, right = (base, ONE) if exponent < 0 else (ONE, right.args[0])
            elif right.op == "add" and any(map(is_syntactically_negative, right.args)):
                left = simplify_term(-make_term("add", *filter(is_syntactically_negative, right.args)))
                right = simplify_term(right + left)
        # Use the form that the final statement has.
        return make_term(op, lower_term(to_textbook_form(left)), lower_term(to_textbook_form(right)))


def _add_logarithm_signs(context: Context, options: Sequence[Term]) -> Context:
    """Add the sign of each logarithm in `options`, which the normal form loses when it expands the logarithm."""
    if all(map(is_constant_bound, context.facts)):
        return context
    facts, op = [], "le" if options[0].op == "le" else "lt"
    for part in iter_subterms(*options, under_binders=False):
        if part.op != "log" or context.ranges.derive_relation(0 < part):
            continue
        if argument_bound := context.prove_quickly(make_term(op, ONE, part.args[0])):
            implication = make_implies(make_term(op, exp(ZERO), exp(part)), make_term(op, ZERO, part))
            order = apply_weakening(derive_exp_monotonicity(ZERO, part, op), implication)
            if condition := context.restate(argument_bound, order.conclusion.args[0]):
                facts.append(apply_modus_ponens(order, condition))
    return context.with_theorems(*facts) if facts else context


def _get_variable_factors(relation: Term) -> list[Term]:
    """Return the variable factors whose signs determine the sign of the difference of `relation`."""
    powers = map(split_power, get_factors(simplify_term(get_relation_difference(relation))))
    return [base for base, e in powers if base.op == "var" and (relation.op != "le" or e.p % 2 or e < 0)]
