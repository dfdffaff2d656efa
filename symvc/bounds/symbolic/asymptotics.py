"""The leading term of an expression as x tends to infinity. It is a heuristic that supplies goals for the prover."""

from dataclasses import dataclass
from math import lcm

from symvc.automation.rationals import fold_constants
from symvc.bounds.symbolic.assumptions import Assumptions, SolveFailure
from symvc.bounds.symbolic.monomials import collect_monomials, split_by_variable, sum_monomials
from symvc.kernel.binomial_sums import match_binomial_sum
from symvc.kernel.budget import spend_effort
from symvc.kernel.terms import HALF, ONE, PI, ZERO, Term, add, exp, log, make_term, mul
from symvc.printing.simplification import get_factors, get_summands, simplify_term, split_power

MAX_DEPTH = 40
MAX_EVALUATED_FACTORIAL = 6  # a larger factorial stays symbolic


@dataclass
class AsymptoticAnalyzer:
    """Computes leading terms. Raises `SolveFailure` if leading terms cancel, or for an unsupported function."""

    assumptions: Assumptions
    depth: int = 0

    @property
    def x(self) -> Term:
        return self.assumptions.x

    def get_leading_term(self, term: Term) -> Term:
        """Return a product that is asymptotically equal to `term`."""
        spend_effort(20)
        if self.x not in term.free or term is self.x:
            return simplify_term(term)
        if self.depth > MAX_DEPTH:
            raise SolveFailure
        self.depth += 1
        try:
            return simplify_term(self._expand_by_operator(simplify_term(term)))
        finally:
            self.depth -= 1

    def _expand_by_operator(self, term: Term) -> Term:
        match term.op, term.args:
            case "add", _:
                return self._expand_sum(term)
            case "mul", args:
                return mul(*map(self.get_leading_term, args))
            case "pow", (base, exponent) if self.x not in exponent.free:
                constant, varying = split_by_variable(self.get_leading_term(base), self.x, "mul")
                powers = map(split_power, get_factors(varying))
                return mul(constant**exponent, *(b ** (exponent * e) for b, e in powers))
            case "pow", (base, exponent):
                return self._expand_exp(exponent * log(base))
            case "exp", (argument,):
                return self._expand_exp(argument)
            case "log", (argument,):
                return self._expand_log(argument)
            case "abs", (argument,):
                return self.get_eventual_sign(argument) * self.get_leading_term(argument)
            case "max" | "min", (first, *rest):
                other = make_term(term.op, *rest) if rest[1:] else rest[0]
                is_first_larger = self.get_eventual_sign(first - other) > 0
                return self.get_leading_term(first if is_first_larger == (term.op == "max") else other)
            case "floor", (argument,) if self.get_trend(argument) > 0:
                return self.get_leading_term(argument)
            case "factorial", (n,):
                return self.get_leading_term((2 * PI * n) ** HALF * exp(n * log(n) - n))
        n, k = term.args if term.op == "binomial" else match_binomial_sum(term) or (ZERO, self.x)
        if self.x not in k.free:
            is_small = k.op == "num" and 0 <= k.data <= MAX_EVALUATED_FACTORIAL
            factorial = make_term("factorial", k)
            return self.get_leading_term(n**k / (fold_constants(factorial) if is_small else factorial))
        if term.op == "binomial":
            numerator, first, second = (make_term("factorial", argument) for argument in (n, k, n - k))
            return self.get_leading_term(numerator / first / second)
        if term is self.x or self.x not in term.free:
            return term
        raise SolveFailure

    def get_eventual_sign(self, term: Term) -> int:
        """Return the sign of `term` for all large x."""
        return self.assumptions.ensure_sign(split_by_variable(self.get_leading_term(term), self.x, "mul")[0])

    def get_trend(self, term: Term) -> int:
        """Return 1 if |`term`| tends to infinity, -1 if it tends to 0, and 0 if it has a finite nonzero limit."""
        varying = split_by_variable(self.get_leading_term(term), self.x, "mul")[1]
        logs = collect_monomials(simplify_term(log(varying)), self.x, expand_logs=True)
        logs.pop(ONE, None)
        if not logs:
            return 0
        if all(_is_iterated_log(part, self.x) for part in logs):
            return self.assumptions.ensure_sign(logs[min(logs, key=lambda part: part.size)])
        return self.get_eventual_sign(sum_monomials(logs))

    def _expand_sum(self, sum_term: Term) -> Term:
        dominant_terms: list[Term] = []
        for part in map(self.get_leading_term, get_summands(sum_term)):
            order = self.get_trend(part / dominant_terms[0]) if dominant_terms else 1
            if order > 0:
                dominant_terms = [part]
            elif order == 0:
                dominant_terms.append(part)
        growth_factor = split_by_variable(dominant_terms[0], self.x, "mul")[1]
        coefficient = simplify_term(add(*(self._get_limit(part / growth_factor) for part in dominant_terms)))
        if self.assumptions.context.normalize(coefficient) is not ZERO:
            return coefficient * growth_factor
        if len(sum_term.args) == 2:
            return self._expand_difference(*sum_term.args)
        return self._expand_if_changed(self._distribute(sum_term), sum_term)

    def _distribute(self, term: Term) -> Term:
        return sum_monomials(collect_monomials(term, self.x, expand_logs=True))

    def _expand_if_changed(self, term: Term, previous: Term) -> Term:
        if term is previous:
            raise SolveFailure
        return self.get_leading_term(term)

    def _expand_difference(self, a: Term, minus_b: Term) -> Term:
        """If a/b tends to 1, a - b is asymptotic to b*log(a/b). A power of the ratio eliminates its roots."""
        b = simplify_term(-minus_b)
        coefficient, first = split_by_variable(a, self.x, "mul")
        _, second = split_by_variable(minus_b, self.x, "mul")
        if first.op == second.op == "log" and simplify_term(coefficient * second) is b:
            return coefficient * self._expand_log(simplify_term(first.args[0] / second.args[0]))
        degree = lcm(*(int(split_power(factor)[1].q) for factor in get_factors(simplify_term(a / b))))
        if degree > 1:
            return self.get_leading_term(b) * self._expand_log(simplify_term((a / b) ** degree)) / degree
        return self._expand_if_changed(self._distribute(a + minus_b), simplify_term(a + minus_b))

    def _get_limit(self, term: Term) -> Term:
        """Return the limit of a product whose powers of x cancel."""
        return split_by_variable(simplify_term(term), self.x, "mul")[0]

    def _expand_log(self, argument: Term) -> Term:
        if _is_iterated_log(log(argument), self.x):
            return log(argument)
        inner = self.get_leading_term(argument)
        return self.get_leading_term(argument - 1 if inner is ONE else self._distribute(log(inner)))

    def _expand_exp(self, argument: Term) -> Term:
        """Return the leading term of exp(`argument`). An unbounded summand of the exponent must be kept exactly."""
        monomials = collect_monomials(argument, self.x, expand_logs=True)
        parts = [simplify_term(coefficient * part) for part, coefficient in monomials.items()]
        trends = [(part, self.get_trend(part)) for part in parts]
        return exp(add(*(part if trend else self.get_leading_term(part) for part, trend in trends if trend >= 0)))


def _is_iterated_log(term: Term, x: Term) -> bool:
    return term.op == "log" and (term.args[0] is x or _is_iterated_log(term.args[0], x))
