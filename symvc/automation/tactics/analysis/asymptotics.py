"""Find and prove the limit of an explicit function as t increases, from the leading terms of its subterms.

A leading term is a constant times a scale exp(L). Two scales are compared by the limit of the difference of their
logarithms. Where leading terms cancel, L'Hôpital's rule gives the next one from that of the derivative.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from symvc.automation.context import Context
from symvc.automation.order_rules import derive_floor_bounds, derive_sum_sign
from symvc.automation.polynomial_forms import collect_coefficients
from symvc.automation.tactics.analysis.limit_laws import LimitLaws, get_function, get_value
from symvc.automation.tactics.analysis.special_functions import derive_simplification
from symvc.automation.tactics.analysis.steps import StepFailed, attempt, expect, factor_term, find_sign, get_conjunct
from symvc.kernel.analysis.language import is_infinite
from symvc.kernel.analysis.limits import derive_lhopital
from symvc.kernel.budget import spend_effort
from symvc.kernel.calculus import differentiate_term, get_regularity_condition
from symvc.kernel.oracles.polynomials import monomial_to_term, poly_to_term
from symvc.kernel.terms import (
    BINDERS,
    INFINITY,
    MINUS_INFINITY,
    ONE,
    RELATIONS,
    ZERO,
    Term,
    add,
    eq,
    exp,
    get_conjuncts,
    get_relation_difference,
    iter_subterms,
    log,
    make_number,
    make_term,
    make_variable,
    ne,
    negate_formula,
    substitute,
)
from symvc.kernel.theorem import Theorem, is_integer_valued
from symvc.library.schemas import instantiate_entry

MAX_NESTING, MAX_CANCELLATIONS, MAX_SIZE = 45, 8, 1500
ZERO_FUNCTION_ORDER = -20  # the function 0 is recorded as being of smaller order than this power of t
LIMITED_OPS = ("atan", "erf")  # the odd functions with a finite limit at oo
COLLECTED_OPS = ("log", *LIMITED_OPS)  # differentiation removes these
BRANCHING_OPS = frozenset({"abs", "max", "min", "piecewise", "indicator"})


class Limit(NamedTuple):
    value: Term  # which may be oo or -oo
    theorem: Theorem


class LeadingTerm(NamedTuple):
    """`theorem` states that the function times exp(-`log_scale`) tends to the coefficient, which may be 0."""

    log_scale: Term
    theorem: Theorem

    @property
    def coefficient(self) -> Term:
        return get_value(self.theorem)


def _rescale(function: Term, log_scale: Term) -> Term:
    return function if log_scale is ZERO else function * exp(-log_scale)


class LimitFinder(LimitLaws):
    def __init__(self, context: Context, t: Term) -> None:
        super().__init__(context, t)
        self._limits: dict[Term, Limit | None] = {t: Limit(INFINITY, self.apply_entry("limit_identity"))}
        self._leading_terms: dict[Term, LeadingTerm] = {}
        self._refined: set[Term] = set()
        self._expanded: set[Term] = set()  # the functions whose cancellation algebra cannot resolve
        self._oscillating: set[Term] = set()  # the subterms of which only a bound is known
        self._nesting = self._cancellations = 0

    @contextmanager
    def _nest(self, function: Term) -> Iterator[None]:
        if self._nesting >= MAX_NESTING or function.size > MAX_SIZE:
            raise StepFailed
        spend_effort(40)
        self._nesting += 1
        try:
            yield
        finally:
            self._nesting -= 1

    # Limits

    def find_limit(self, function: Term) -> Limit:
        if function not in self._limits:
            self._limits[function] = None  # set first, to prevent recursion on the same function
            try:
                with self._nest(function):
                    self._limits[function] = attempt(self._find_direct_limit, function) or attempt(
                        self._find_limit_of_leading_term, function
                    )
            except BaseException:
                del self._limits[function]
                raise
        return expect(self._limits[function])

    def record_limit(self, theorem: Theorem) -> None:
        self._limits[get_function(theorem)] = Limit(get_value(theorem), theorem)
        self._leading_terms[get_function(theorem)] = LeadingTerm(ZERO, theorem)

    def _make_finite_limit(self, theorem: Theorem, function: Term) -> Limit:
        theorem = self.restate(theorem, function)
        return Limit(get_value(theorem), theorem)

    def _find_direct_limit(self, function: Term) -> Limit:
        """Find the limit of `function` from those of its arguments."""
        if self.t not in function.free:
            return self._make_finite_limit(self.derive_constant(function), function)
        if function.op in BINDERS or function.op in ("piecewise", "indicator"):
            raise StepFailed
        limits = [self.find_limit(arg) for arg in function.args if self.t in arg.free]
        if not any(is_infinite(limit.value) for limit in limits):
            theorem = self.apply_continuity(function, *(limit.theorem for limit in limits))
            return self._make_finite_limit(theorem, function)
        value, theorem = limits[0]
        match function.op:
            case "exp" if value is INFINITY:
                tangent = get_conjunct(instantiate_entry("exp_convex", x=function.args[0], y=ZERO), 0)
                slack = expect(self.inner.restate(tangent, 0 <= function - function.args[0] - 1))
                bound = derive_sum_sign(slack, expect(self.inner.prove_quickly(0 <= ONE)))
                return Limit(INFINITY, self.restate_infinite(theorem, function, bound))
            case "exp":
                growth = self.find_limit(exp(get_function(theorem))).theorem
                return self._make_finite_limit(self.derive_reciprocal(growth), function)
            case "log" if value is INFINITY:
                return Limit(INFINITY, self.compose(self.apply_entry("limit_log"), theorem))
            case op if op in LIMITED_OPS:
                positive = self.compose(self.apply_entry(f"limit_{function.op}"), theorem)
                if value is INFINITY:
                    return self._make_finite_limit(positive, function)
                parity = instantiate_entry(f"{function.op}_odd", x=get_function(theorem))
                negative = self.restate(self.scale(positive, -ONE), function, parity)
                return Limit(get_value(negative), negative)
        raise StepFailed

    def _find_limit_of_leading_term(self, function: Term) -> Limit:
        leading = self.find_leading_term(function)
        scale = self._find_scale_limit(leading.log_scale) if leading.log_scale is not ZERO else None
        if scale and scale.value is INFINITY and leading.coefficient is ZERO:
            leading = self.find_nonzero_leading_term(function)
            scale = self._find_scale_limit(leading.log_scale)
        if scale is None:
            return Limit(leading.coefficient, leading.theorem)
        if scale.value is not INFINITY:
            return self._make_finite_limit(self.combine("mul", leading.theorem, scale.theorem), function)
        sign = expect(find_sign(self.context, leading.coefficient) or None)
        product = self.derive_infinite_product(self.scale(leading.theorem, make_number(sign)), scale.theorem)
        if sign > 0:
            return Limit(INFINITY, self.restate_infinite(product, function))
        return Limit(MINUS_INFINITY, self.restate_infinite(product, -function))

    def _get_log_depth(self, term: Term) -> int | None:
        """Return n if `term` is the n-fold logarithm of t."""
        depth = 0
        while term.op == "log":
            term, depth = term.args[0], depth + 1
        return depth if term is self.t else None

    def _find_scale_limit(self, log_scale: Term) -> Limit:
        return expect(attempt(self._find_direct_limit, exp(log_scale)))

    def _find_scale_ratio(self, numerator: Term, denominator: Term) -> Theorem | None:
        """Return the limit of the ratio of two scales, given by their logarithms, or None if it is infinite."""
        numerator_depth, denominator_depth = self._get_log_depth(numerator), self._get_log_depth(denominator)
        if numerator_depth and denominator_depth and numerator_depth != denominator_depth:
            if numerator_depth < denominator_depth:
                return None
            factors, inner = [], numerator.args[0]
            while inner is not denominator.args[0]:
                inner = inner.args[0]
                factors.append(self.compose(self.apply_entry("limit_log_ratio"), self.find_limit(inner).theorem))
            return self.combine("mul", *factors)
        difference = self.inner.normalize(numerator - denominator)
        if difference is ZERO:
            return self.derive_constant(ONE)
        limit = self._find_scale_limit(difference)
        return None if limit.value is INFINITY else limit.theorem

    # Leading terms

    def find_leading_term(self, function: Term) -> LeadingTerm:
        if function not in self._leading_terms:
            with self._nest(function):
                leading = attempt(self._compute_leading_term, function) or self._bound_function(function)
            self._leading_terms[function] = leading
        return self._leading_terms[function]

    def find_nonzero_leading_term(self, function: Term) -> LeadingTerm:
        """Like `find_leading_term`, but resolve a cancellation. The coefficient is 0 only if that fails."""
        leading = self.find_leading_term(function)
        if leading.coefficient is ZERO and function not in self._refined and self._cancellations < MAX_CANCELLATIONS:
            self._refined.add(function)
            self._cancellations += 1
            try:
                leading = attempt(self._resolve_cancellation, function, leading) or leading
            finally:
                self._cancellations -= 1
            self._leading_terms[function] = leading
        return leading

    def _make_leading_term(self, function: Term, log_scale: Term, theorem: Theorem, *facts: Theorem) -> LeadingTerm:
        log_scale = self.inner.normalize(log_scale)
        return LeadingTerm(log_scale, self.restate(theorem, _rescale(function, log_scale), *facts))

    def _transfer(self, function: Term, leading: LeadingTerm, *facts: Theorem) -> LeadingTerm:
        """Return the leading term of `function`, given that of an equal function."""
        return self._make_leading_term(function, *leading, *facts)

    def _compute_leading_term(self, function: Term) -> LeadingTerm:
        if self.t not in function.free:
            return LeadingTerm(ZERO, self.find_limit(function).theorem)
        if self._get_log_depth(function) is not None:
            return self._make_leading_term(function, log(function), self.derive_constant(ONE))
        match function.op, function.args:
            case "add", _:
                return self._add_leading_terms(function)
            case "mul", args:
                factors = [self.find_nonzero_leading_term(arg) for arg in args]
                product = self.combine("mul", *(factor.theorem for factor in factors))
                return self._make_leading_term(function, add(*(factor.log_scale for factor in factors)), product)
            case "pow", (base, exponent) if self.t in exponent.free:
                self.require_eventually(0 < base)
                return self._transfer(function, self.find_leading_term(exp(exponent * log(base))))
            case "pow", (base, exponent):
                return self._raise_leading_term(function, base, exponent)
            case "log", (argument,):
                self.require_eventually(0 < argument)
                log_scale, theorem = self.find_nonzero_leading_term(argument)
                if log_scale is not ZERO:
                    remainder = self._make_log_remainder(theorem)
                    return self._transfer(function, self.find_leading_term(make_term("add", remainder, log_scale)))
            case op, _ if op in BRANCHING_OPS and (branch := attempt(self._select_branch, function)) is not None:
                return self._transfer(function, self.find_leading_term(branch))
        limit = attempt(self._find_direct_limit, function)
        if limit and not is_infinite(limit.value) and not (function.op == "exp" and limit.value is ZERO):
            return LeadingTerm(ZERO, limit.theorem)
        return self._find_growth(function)

    def _find_growth(self, function: Term) -> LeadingTerm:
        """Return the leading term of a function whose argument has no finite limit."""
        match function.op, function.args:
            case "exp", (argument,):
                return self._make_leading_term(function, argument, self.derive_constant(ONE))
            case "floor", (argument,):
                error = make_term("add", function, -argument)
                self._leading_terms[error] = self._apply_bound(error, ONE, derive_floor_bounds(argument))
                return self._transfer(function, self.find_leading_term(make_term("add", argument, error)))
            case "gamma", (argument,) if (limit := self.find_limit(argument)).value is INFINITY:
                self.require_eventually(0 < argument)
                stirling = self.compose(self.apply_entry("limit_gamma"), limit.theorem)
                return self._make_leading_term(function, (argument - ONE / 2) * log(argument) - argument, stirling)
        raise StepFailed

    def _add_leading_terms(self, function: Term) -> LeadingTerm:
        summands = [self.find_leading_term(arg) for arg in function.args]
        dominant = summands[0].log_scale
        for summand in summands[1:]:
            if self._find_scale_ratio(summand.log_scale, dominant) is None:
                dominant = summand.log_scale
        parts = (
            self.combine("mul", s.theorem, expect(self._find_scale_ratio(s.log_scale, dominant))) for s in summands
        )
        return self._make_leading_term(function, dominant, self.combine("add", *parts))

    def _raise_leading_term(self, function: Term, base: Term, exponent: Term) -> LeadingTerm:
        log_scale, theorem = self.find_nonzero_leading_term(base)
        if exponent.op != "num" or not is_integer_valued(exponent):
            self.require_eventually(0 < base)
        elif exponent.data < 0:
            self.require_eventually(ne(0, base))
        power = self.combine("pow", theorem, self.derive_constant(exponent))
        return self._make_leading_term(function, exponent * log_scale, power)

    def _select_branch(self, function: Term) -> Term:
        """Return the branch that `function` eventually takes."""
        while (branch := self.inner.normalize(function)).op == function.op or function.op in branch.ops:
            conditions = [c for c in self.inner.simplifier.get_unresolved_conditions(function) if self.t in c.free]
            condition = expect(next((c for c in conditions if c not in self.eventual_facts), None))
            if not attempt(self.require_eventually, condition):
                if negate_formula(condition) in self.eventual_facts:
                    raise StepFailed
                self.require_eventually(negate_formula(condition))
        return branch

    def _bound_function(self, function: Term) -> LeadingTerm:
        lo, hi, _, _ = self.inner.ranges.get_range(function)
        self._oscillating.add(function)
        return self._apply_bound(function, make_number(max(abs(expect(lo)), abs(expect(hi)))))

    def _apply_bound(self, function: Term, bound: Term, *facts: Theorem) -> LeadingTerm:
        """Record that the bounded `function` is of smaller order than log(log(t))."""
        log_scale = log(log(log(self.t)))
        decay = self._find_scale_limit(-log_scale).theorem
        return self._make_leading_term(function, log_scale, self.derive_bounded_product(function, bound, decay, *facts))

    def _resolve_cancellation(self, function: Term, leading: LeadingTerm) -> LeadingTerm:
        simplification = derive_simplification(self.inner, function)
        simplified = simplification.conclusion.args[1]
        if simplified is ZERO:
            return self._make_leading_term(
                function, ZERO_FUNCTION_ORDER * log(self.t), self.derive_constant(ZERO), simplification
            )
        if function not in self._expanded and function.op not in ("log", *LIMITED_OPS):
            expansion = self._expand(simplified)
            self._expanded.update((expansion, *(expansion.args if expansion.op == "mul" else ())))
            if expansion is not function:
                return self._transfer(function, self.find_nonzero_leading_term(expansion), simplification)
        if not self._oscillating.isdisjoint(iter_subterms(function, under_binders=False)):
            raise StepFailed
        if leading.log_scale is not ZERO and (scale := self._find_scale_limit(leading.log_scale)).value is ZERO:
            # The derivative of the quotient by the scale would contain `function` again.
            leading = self._make_leading_term(function, ZERO, self.combine("mul", leading.theorem, scale.theorem))
        numerator = get_function(leading.theorem)
        self.require_eventually(get_regularity_condition(numerator, self.t, smooth=True))
        slope = self._collect(differentiate_term(numerator, self.t))
        log_scale = self._integrate_scale(self.find_nonzero_leading_term(slope).log_scale)
        decay = self._find_scale_limit(log_scale)
        if decay.value is not ZERO:
            raise StepFailed
        denominator = exp(log_scale)
        denominator_slope = differentiate_term(denominator, self.t)
        self.require_eventually(get_regularity_condition(denominator, self.t, smooth=True))
        self.require_eventually(ne(0, denominator_slope))
        quotient = self.find_limit(make_term("mul", slope, denominator_slope**-1))
        if is_infinite(quotient.value):
            raise StepFailed
        rule = derive_lhopital(self.t, numerator, denominator, quotient.value)
        slope_limit = self.restate(quotient.theorem, get_function(get_conjuncts(rule.conclusion.args[0])[-1]))
        theorem = self.discharge(rule, leading.theorem, decay.theorem, slope_limit)
        return self._make_leading_term(function, leading.log_scale + log_scale, theorem)

    def _collect(self, function: Term) -> Term:
        """Return `function` as a combination of its logarithms and special functions, with factored coefficients."""
        poly = self.inner.simplifier.to_poly(function)
        groups = collect_coefficients(poly, lambda base, _: base.op in COLLECTED_OPS and self.t in base.free)
        return add(
            *(factor_term(self.inner, poly_to_term(weight)) * monomial_to_term(m) for m, weight in groups.items())
        )

    def _expand(self, function: Term) -> Term:
        """Return `function` factored, after cancelling the leading terms of its logarithms and of `LIMITED_OPS`."""
        replacements: dict[Term, Term] = {}
        remainders: dict[Term, Term] = {}
        for part in iter_subterms(function, under_binders=False):
            if self.t in part.free and (split := attempt(self._split_leading_term, part)):
                variable = make_variable(f"#remainder{len(remainders)}")
                replacements[part], remainders[variable] = split[0] + variable, split[1]
                self._expanded.add(split[1])
        abstracted = self.inner.normalize(substitute(function, replacements))
        factored = factor_term(self.inner, abstracted)
        return substitute(factored if factored.size <= abstracted.size else abstracted, remainders)

    def _split_leading_term(self, function: Term) -> tuple[Term, Term] | None:
        """Return two terms whose sum is `function`, of which the second has a finite limit."""
        if function.op == "log" and self._get_log_depth(function) is None:
            log_scale, theorem = self.find_nonzero_leading_term(function.args[0])
            return None if log_scale is ZERO else (log_scale, self._make_log_remainder(theorem))
        if function.op in LIMITED_OPS and is_infinite(self.find_limit(function.args[0]).value):
            value = self.find_limit(function).value
            return value, function - value
        return None

    def _make_log_remainder(self, limit: Theorem) -> Term:
        """Return the logarithm of the function of `limit`, which is finite and positive, and record its limit."""
        remainder = log(get_function(limit))
        if remainder not in self._leading_terms:
            self.record_limit(self.restate(self.apply_continuity(remainder, limit), remainder))
        return remainder

    def _integrate_scale(self, log_scale: Term) -> Term:
        """Return the logarithm of a scale whose derivative has the order of exp(`log_scale`)."""
        rate = self.inner.normalize(differentiate_term(log_scale, self.t))
        if not is_infinite(self.find_limit(self.inner.normalize(self.t * rate)).value):
            return self.inner.normalize(log_scale + log(self.t))
        return self.inner.normalize(log_scale - self.find_nonzero_leading_term(rate).log_scale)

    # Signs

    def derive_eventually(self, formula: Term) -> Theorem:
        """Derive that `formula` holds for all large t. A strict relation is decided by a leading term."""
        if theorem := self.inner.prove_quickly(formula):
            return self.lift(theorem)
        if formula.op == "and":
            for part in formula.args:
                self.require_eventually(part)
        elif formula.op == "or":
            any(attempt(self.require_eventually, part) for part in formula.args)
        elif formula.op in RELATIONS and formula.op != "eq" and self.t in formula.free:
            attempt(self._require_sign, get_relation_difference(formula), formula.op == "ne")
        return self.lift(expect(self.inner.prove(formula)))

    def _require_sign(self, function: Term, may_be_negative: bool) -> None:
        leading = self.find_nonzero_leading_term(function)
        sign = find_sign(self.context, leading.coefficient)
        if sign > 0 or (sign and may_be_negative):
            self.record_sign(function, sign, *leading)
        elif may_be_negative and self.context.prove(ne(0, leading.coefficient)):
            self.record_positivity(self.combine("abs", leading.theorem))
        elif leading.coefficient is not ZERO or not self.inner.prove_quickly(eq(0, function)):
            raise StepFailed
