"""The normal form: field arithmetic with the laws of exp, log, powers, factorials and finite sums.

A law is applied only after an untrusted scope has supplied a theorem for its side condition. Otherwise the term is left
unchanged, and the condition is recorded as *unresolved*: a candidate for a case split during proof search.
"""

from functools import reduce
from typing import Protocol

from flint import fmpq, fmpz

from symvc.kernel.budget import spend_effort
from symvc.kernel.oracles.polynomials import (
    CONSTANT_MONOMIAL,
    MAX_NUMBER_BITS,
    Exponent,
    Monomial,
    Poly,
    PolynomialAlgebra,
    Powers,
    exponent_to_rational,
    get_constant_value,
    make_atom_poly,
    make_constant_poly,
    monomial_to_term,
    poly_to_term,
    powers_to_term,
    rational_to_exponent,
    scale_poly,
    sort_powers,
    sum_polys,
)
from symvc.kernel.probability.canonical import canonicalize_term
from symvc.kernel.ranges import RangeAnalysis
from symvc.kernel.signature import OPERATORS
from symvc.kernel.terms import (
    BINDERS,
    FORMULAS,
    INFINITY,
    INTEGER,
    MINUS_ONE,
    ONE,
    RELATIONS,
    ZERO,
    Term,
    add,
    eq,
    exp,
    get_conjuncts,
    get_relation_difference,
    get_sort_key,
    log,
    make_between,
    make_number,
    make_term,
    make_variable,
    mul,
    ne,
    negate_formula,
    substitute,
)
from symvc.kernel.theorem import (
    TRUE_THEOREM,
    Theorem,
    apply_discharge,
    is_integer_valued,
    make_integer_condition,
    make_theorem,
    merge_dependencies,
    require,
)

MAX_UNROLLED = 40
IMPLIED_RELATIONS = {"lt": ("lt", "le", "ne"), "le": ("le",), "eq": ("eq", "le"), "ne": ("ne",)}


class SimplifierScope(Protocol):
    ranges: RangeAnalysis
    simplifier: Simplifier

    def prove_quickly(self, formula: Term) -> Theorem | None: ...

    def enter_binder(self, index: Term, condition: Term) -> SimplifierScope: ...


class Simplifier(PolynomialAlgebra):
    def __init__(self, scope: SimplifierScope, parent: Simplifier | None = None, depth: int = 0) -> None:
        self._scope, self._parent, self.depth = scope, parent, depth
        self._basis = TRUE_THEOREM
        self._cache: dict[Term, tuple[Poly, tuple[Term, ...]]] = {}
        self._unresolved_conditions: list[Term] = []

    # Theorems

    def get_basis(self) -> Theorem:
        return merge_dependencies(self._basis, self._parent.get_basis()) if self._parent else self._basis

    def derive_restatement(self, theorem: Theorem, goal: Term) -> Theorem | None:
        """Derive `goal` if its normal form equals, or is weaker than, that of `theorem`; otherwise return None."""
        if goal is theorem.conclusion:
            return theorem
        return (
            make_theorem("algebra", goal, [theorem, self.get_basis()])
            if self._is_implied(theorem.conclusion, goal)
            else None
        )

    def _is_implied(self, fact: Term, goal: Term) -> bool:
        if fact.op in RELATIONS:
            if goal.op not in IMPLIED_RELATIONS[fact.op]:
                return False
            signs = (-1, 1) if fact.op == "eq" or goal.op == "ne" else (-1,)
            goal_poly, fact_poly = (
                self.to_poly(get_relation_difference(goal)),
                self.to_poly(get_relation_difference(fact)),
            )
            return any(self.is_zero(sum_polys([goal_poly, scale_poly(fact_poly, sign)])) for sign in signs)
        return self.normalize_formula(fact) is self.normalize_formula(goal)

    def derive_trivial(self, goal: Term) -> Theorem | None:
        """Derive `goal` if it is an identity, or states that a syntactically integer normal form is an integer."""
        if goal.op == "integer":
            is_trivial = is_integer_valued(self.normalize_term(goal.args[0]))
        else:
            is_trivial = goal.op in ("eq", "le") and self.is_zero(self.to_poly(get_relation_difference(goal)))
        return make_theorem("algebra", goal, [self.get_basis()]) if is_trivial else None

    def derive_normal_form(self, term: Term) -> Theorem:
        """Derive that `term` equals its normal form."""
        equation = eq(term, self.normalize_term(term))
        return make_theorem("algebra", equation, [self.get_basis()])

    def derive_factorization(self, term: Term) -> tuple[Theorem, fmpq, Powers]:
        """Return the theorem that `term` equals its factored form, with the coefficient and the powers of that form."""
        coefficient, powers = self._factor_poly(self.to_poly(term))
        product = mul(make_number(coefficient), powers_to_term(powers.items())) if coefficient else ZERO
        return make_theorem("algebra", eq(term, product), [self.get_basis()]), coefficient, powers

    # Normal forms

    def normalize_term(self, term: Term) -> Term:
        return self._to_base_term(self.to_poly(term), self.get_unresolved_conditions(term))

    def normalize_formula(self, formula: Term) -> Term:
        if formula.op in RELATIONS:
            return make_term(formula.op, ZERO, self.normalize_term(get_relation_difference(formula)))
        if formula.op == "not" and formula.args[0].op in RELATIONS:
            return self.normalize_formula(negate_formula(formula.args[0]))
        if formula.op in BINDERS or formula.op == "integer":
            return formula
        return make_term(formula.op, *map(self.normalize_formula, formula.args))

    def get_unresolved_conditions(self, term: Term) -> tuple[Term, ...]:
        self.to_poly(term)
        return self._cache[term][1]

    def _to_base_term(self, poly: Poly, unresolved_conditions: tuple[Term, ...] = ()) -> Term:
        term = poly_to_term(poly)
        if term not in self._cache:
            base_conditions = (
                condition
                for monomial in poly
                for base, _ in sort_powers(monomial)
                for condition in self._get_base_conditions(base)
            )
            self._cache[term] = poly, tuple(dict.fromkeys([*base_conditions, *unresolved_conditions]))
        return term

    def _get_base_conditions(self, base: Term) -> tuple[Term, ...]:
        return self.get_unresolved_conditions(base) if base.args else ()

    def to_poly(self, term: Term) -> Poly:
        entry = self._cache.get(term) or self._get_inherited_entry(term)
        if entry is None:
            spend_effort(6)
            outer_conditions, self._unresolved_conditions = self._unresolved_conditions, []
            try:
                entry = self._compute_poly(term), tuple(dict.fromkeys(self._unresolved_conditions))
            finally:
                self._unresolved_conditions = outer_conditions
        self._cache[term] = entry
        self._unresolved_conditions += entry[1]
        return entry[0]

    def _get_inherited_entry(self, term: Term) -> tuple[Poly, tuple[Term, ...]] | None:
        """Return an ancestor's cache entry for `term`, unless it has unresolved conditions or `term` contains a binder.

        More hypotheses can resolve a condition, and the index of an outer sum has a different name inside a binder.
        """
        ancestor = self._parent if term.ops.isdisjoint(BINDERS) else None
        while ancestor is not None and term not in ancestor._cache:
            ancestor = ancestor._parent
        return ancestor._cache[term] if ancestor and not ancestor._cache[term][1] else None

    def _prove_condition(self, formula: Term) -> bool:
        outer_conditions, self._unresolved_conditions = self._unresolved_conditions, []
        try:
            theorem = self._scope.prove_quickly(formula)
        finally:
            self._unresolved_conditions = outer_conditions
        if theorem is not None:
            require(theorem.conclusion is formula, t"scope proved {theorem.conclusion} instead of {formula}")
            self._basis = merge_dependencies(self._basis, theorem)
        return theorem is not None

    def _record_unresolved(self, formula: Term, term: Term) -> Poly:
        self._unresolved_conditions.append(formula)
        return make_atom_poly(term)

    def _compute_poly(self, term: Term) -> Poly:
        match term.op, term.args:
            case "num", _:
                return make_constant_poly(term.data)
            case "add", args:
                return sum_polys(map(self.to_poly, args))
            case "mul", (first, other) if first.op == "num":
                return scale_poly(self.to_poly(other), first.data)
            case "mul", args:
                return reduce(self.multiply, map(self.to_poly, args))
            case "pow", (base, exponent):
                return self._normalize_power(base, exponent)
            case "exp", (argument,):
                return self._normalize_exp(self.to_poly(argument))
            case "log", (argument,):
                return self._normalize_log(argument)
            case "abs", (argument,):
                return self._normalize_absolute_power(self.to_poly(argument), 1)
            case "max" | "min", args:
                return self._normalize_extremum(term.op, args)
            case "floor", (argument,):
                return self._normalize_floor(self._cancel_common_factors(self.to_poly(argument)))
            case "factorial", (n,):
                return self._normalize_factorial(self.normalize_term(n))
            case "binomial", (n, k):
                return self._normalize_binomial(self.normalize_term(n), self.normalize_term(k))
            case "indicator", (event,):
                if self._prove_condition(event):
                    return make_constant_poly(1)
                return (
                    {}
                    if self._prove_condition(negate_formula(event))
                    else self._record_unresolved(event, make_term(term.op, self.normalize_formula(event)))
                )
            case "piecewise", (condition, if_true, if_false):
                if self._prove_condition(condition):
                    return self.to_poly(if_true)
                if self._prove_condition(negate_formula(condition)):
                    return self.to_poly(if_false)
                return self._record_unresolved(condition, term)
            case "sum" | "product", (_, _, _, hi) if hi is not INFINITY:
                return self._normalize_fold(term)
            case "growth", (member, labels, size):
                return make_atom_poly(canonicalize_term(make_term("growth", member, labels, self.normalize_term(size))))
            case "expect" | "sup" | "count" | "vcdim" | "representative" | "derivative" | "integral" | "limit", _:
                return make_atom_poly(canonicalize_term(term))
            case op, _ if op in ("apply", "maxgrowth", "entry", "sign") or OPERATORS[op].ball:
                return self._normalize_application(term)
        require(term.op not in FORMULAS and term is not INFINITY, t"expected a finite numeric term, got {term}")
        return make_atom_poly(term)

    def _normalize_application(self, term: Term) -> Poly:
        """Normalize the arguments of a function that has no algebraic laws. A rational value replaces the term."""
        args = [self._to_base_term(self._cancel_common_factors(self.to_poly(arg))) for arg in term.args]
        compute_exact = OPERATORS[term.op].exact
        if compute_exact and all(arg.op == "num" for arg in args):
            value = compute_exact(MAX_NUMBER_BITS, *(arg.data for arg in args))
            if value is not None:
                return make_constant_poly(value)
        return make_atom_poly(make_term(term.op, *args, data=term.data))

    def _cancel_common_factors(self, poly: Poly) -> Poly:
        if len(poly) > 1 and any(base.op == "add" and e < 0 for monomial in poly for base, e in monomial):
            coefficient, powers = self._factor_poly(poly)
            return min(self.make_monomial(powers, coefficient) if coefficient else {}, poly, key=len)
        return poly

    # Powers and logarithms

    def _split_sign(self, base: Term) -> tuple[int, Term] | None:
        """Return a sign and a nonnegative term whose product is `base`, or None if the sign is unknown."""
        if base.op in ("exp", "abs") or self._prove_condition(0 <= base):
            return 1, base
        opposite = self._to_base_term(scale_poly(self.to_poly(base), -1))
        return (-1, opposite) if self._prove_condition(0 <= opposite) else None

    def _factor_absolute_value(self, poly: Poly) -> Powers:
        """Return the absolute value of `poly` as powers of nonnegative bases."""
        coefficient, powers = self._factor_poly(poly)
        if not coefficient:
            return {ZERO: 1}
        result: Powers = {}
        for base, exponent in sort_powers(powers.items()):
            if base.op == "pow" and base.args[0] is MINUS_ONE and is_integer_valued(base.args[1]):
                continue
            signed_base = (1, base) if exponent.denominator != 1 else self._split_sign(base)
            if signed_base is None:
                self._unresolved_conditions.append(0 <= base)
            magnitude = make_term("abs", base) if signed_base is None else signed_base[1]
            result[magnitude] = result.get(magnitude, 0) + exponent
        for integer, direction in ((abs(coefficient.p), 1), (coefficient.q, -1)):
            for prime, multiplicity in integer.factor_smooth(16) if integer < 2**200 else [(integer, 1)]:
                result[make_number(prime)] = result.get(make_number(prime), 0) + direction * int(multiplicity)
        return result

    def _normalize_absolute_power(self, poly: Poly, exponent: Exponent) -> Poly:
        """Return abs(poly) to the power `exponent`, which must be positive unless `poly` is nonzero."""
        powers = self._factor_absolute_value(poly)
        return {} if ZERO in powers else self.make_monomial({base: e * exponent for base, e in powers.items()})

    def _normalize_integer_power(self, poly: Poly, n: Exponent) -> Poly:
        """Return `poly` to the integer power `n`. If `n` is negative, `poly` must be nonzero."""
        if n == 0 or not poly:
            return make_constant_poly(int(n == 0))
        if len(poly) > 1 and n > 0:
            return self.make_monomial({self._to_base_term(poly): n})
        coefficient, powers = self._factor_poly(poly) if len(poly) > 1 else (next(iter(poly.values())), dict(*poly))
        if not coefficient:
            return {}  # the hypotheses are contradictory
        result: Powers = {}
        for base, exponent in sort_powers(powers.items()):
            if base.op == "add" and exponent.denominator == 1 and (signed_base := self._split_sign(base)):
                coefficient, base = coefficient * signed_base[0] ** (int(exponent) % 2), signed_base[1]
            result[base] = result.get(base, 0) + exponent * n
        if abs(coefficient) == 1 or abs(n) * coefficient.height_bits() <= MAX_NUMBER_BITS:
            return self.make_monomial(result, coefficient ** int(n % 2 if abs(coefficient) == 1 else n))
        result[make_number(abs(coefficient))] = result.get(make_number(abs(coefficient)), 0) + n
        return self.make_monomial(result, fmpq(-1 if coefficient < 0 and n % 2 else 1))

    def _normalize_power(self, base: Term, exponent: Term) -> Poly:
        poly, exponent_poly = self.to_poly(base), self._cancel_common_factors(self.to_poly(exponent))
        constant_exponent = get_constant_value(exponent_poly)
        if constant_exponent is not None and constant_exponent.q == 1:
            condition = ne(0, base)
            if constant_exponent >= 0 or self._prove_condition(condition):
                return self._normalize_integer_power(poly, int(constant_exponent.p))
        elif constant_exponent is not None:
            condition = 0 <= base if constant_exponent > 0 else 0 < base
            if self._prove_condition(condition):
                return self._normalize_absolute_power(poly, rational_to_exponent(constant_exponent))
        elif self._prove_condition(0 < base):
            return self._normalize_exp(self.multiply(exponent_poly, self._normalize_log(base)))
        elif self.is_zero(poly):
            condition = 0 < exponent
            if self._prove_condition(condition):
                return {}
        else:
            condition = 0 < base if self._prove_condition(ne(0, base)) else eq(0, base)
            if is_integer_valued(self._to_base_term(exponent_poly)) and self._prove_condition(base < 0):
                signs = {
                    make_term("pow", MINUS_ONE, monomial_to_term(m)): int(w.p) for m, w in exponent_poly.items() if m
                }
                magnitude = self._normalize_exp(self.multiply(exponent_poly, self._normalize_log(-base)))
                return self.multiply(
                    self.make_monomial({**signs}, fmpq(-1) ** int(exponent_poly.get(CONSTANT_MONOMIAL, fmpq(0)).p % 2)),
                    magnitude,
                )
        return self._record_unresolved(
            condition, make_term("pow", self.normalize_term(base), self._to_base_term(exponent_poly))
        )

    def _normalize_exp(self, poly: Poly) -> Poly:
        powers: Powers = {}
        algebraic = []
        for monomial, coefficient in self.reduce_fractions(poly).items():
            summand = monomial_to_term(monomial)
            if summand.op == "log" and self._prove_condition(0 < summand.args[0]):
                algebraic.append(
                    self._normalize_absolute_power(self.to_poly(summand.args[0]), rational_to_exponent(coefficient))
                )
            else:
                powers[exp(summand)] = powers.get(exp(summand), 0) + rational_to_exponent(coefficient)
        return reduce(self.multiply, algebraic, self.make_monomial(powers))

    def _normalize_log(self, argument: Term) -> Poly:
        if not self._prove_condition(0 < argument):
            return self._record_unresolved(0 < argument, log(self.normalize_term(argument)))
        powers = self._factor_absolute_value(self.to_poly(argument))
        logs = (
            (self.to_poly(b.args[0]) if b.op == "exp" else make_atom_poly(log(b)), e)
            for b, e in sort_powers(powers.items())
        )
        return sum_polys(scale_poly(log_poly, exponent_to_rational(exponent)) for log_poly, exponent in logs)

    # Order and integers

    def _normalize_extremum(self, op: str, args: tuple[Term, ...]) -> Poly:
        def is_dominant(a: Term, b: Term) -> bool:
            return self._prove_condition(b <= a if op == "max" else a <= b)

        undominated: list[Term] = []
        for candidate in sorted(dict.fromkeys(map(self.normalize_term, args)), key=get_sort_key):
            if not any(is_dominant(other, candidate) for other in undominated):
                undominated = [*(other for other in undominated if not is_dominant(candidate, other)), candidate]
        return (
            self.to_poly(undominated[0])
            if len(undominated) == 1
            else self._record_unresolved(undominated[0] <= undominated[1], make_term(op, *undominated))
        )

    def _normalize_floor(self, poly: Poly) -> Poly:
        integer_part = {
            m: fmpq(w.floor())
            for m, w in poly.items()
            if not m or (w.q == 1 and is_integer_valued(monomial_to_term(m)))
        }
        remainder = self._to_base_term(sum_polys([poly, scale_poly(integer_part, -1)]))
        lo, hi, _, _ = self._scope.ranges.get_range(remainder)
        remainder_floor = lo.floor() if lo is not None and hi is not None and hi <= lo.floor() + 1 else None
        if (
            remainder_floor is not None
            and self._prove_condition(make_number(remainder_floor) <= remainder)
            and self._prove_condition(remainder < make_number(remainder_floor + 1))
        ):
            return sum_polys([integer_part, make_constant_poly(remainder_floor)])
        if lo is not None and hi is not None and lo.floor() + 1 < hi <= lo + 2:
            self._unresolved_conditions.append(make_number(lo.floor() + 1) <= remainder)
        return sum_polys([integer_part, make_atom_poly(make_term("floor", remainder))])

    def _normalize_factorial(self, n: Term) -> Poly:
        """Express (m + c)! in terms of the factorial nearest to m! that is provably defined."""
        if n.op == "num" and is_integer_valued(n) and 0 <= n.data <= 2000:
            return make_constant_poly(fmpz.fac_ui(int(n.data.p)))
        shift = self.to_poly(n).get(CONSTANT_MONOMIAL, fmpq(0))
        if is_integer_valued(n) and 0 < abs(shift) <= MAX_UNROLLED:
            if shift > 0 and self._prove_condition(1 <= n):
                return self.multiply(self.to_poly(n), self._normalize_factorial(self.normalize_term(n - 1)))
            if shift < 0 and self._prove_condition(0 <= n):
                return self.to_poly(make_term("factorial", n + 1) / (n + 1))
            self._unresolved_conditions.append(1 <= n if shift > 0 else 0 <= n)
        return make_atom_poly(make_term("factorial", n))

    def _normalize_binomial(self, n: Term, k: Term) -> Poly:
        term = make_term("binomial", n, k)
        if not is_integer_valued(k):
            return make_atom_poly(term)
        if k.op == "num" and 0 <= k.data <= (2000 if n.op == "num" else 12):
            return self.to_poly(mul(*((n - i) / (i + 1) for i in range(int(k.data.p)))))
        if not self._prove_condition(0 <= k):
            return {} if self._prove_condition(k < 0) else self._record_unresolved(0 <= k, term)
        if not is_integer_valued(n):
            return make_atom_poly(term)
        if self._prove_condition(k <= n):
            return self.to_poly(make_term("factorial", n) / make_term("factorial", k) / make_term("factorial", n - k))
        if self._prove_condition(n < k):
            return (
                {}
                if self._prove_condition(0 <= n)
                else make_atom_poly(term)
                if self._prove_condition(n < 0)
                else self._record_unresolved(0 <= n, term)
            )
        return self._record_unresolved(k <= n, term)

    # Finite sums and products

    def _normalize_fold(self, term: Term) -> Poly:
        index, body, lo, hi = (
            term.args[0],
            term.args[1],
            self.normalize_term(term.args[2]),
            self.normalize_term(term.args[3]),
        )
        term_count = self.normalize_term(hi - lo + 1)
        if not any(
            all(map(self._prove_condition, get_conjuncts(make_integer_condition(*limits))))
            for limits in ((lo, hi), term.args[2:])
        ):
            return make_atom_poly(term)
        if self._prove_condition(term_count <= 0):
            return make_constant_poly(int(term.op == "product"))
        if term_count.op == "num" and term_count.data <= MAX_UNROLLED:
            terms = [substitute(body, {index: lo + i}) for i in range(int(term_count.data.p))]
            return self.to_poly(add(*terms) if term.op == "sum" else mul(*terms))
        # Sums at the same depth share an index, so that equal sums become the same term.
        shared_index = make_variable(f"#{self.depth}", INTEGER)
        if shared_index in term.free:
            return make_atom_poly(term)
        body, range_condition = substitute(body, {index: shared_index}), make_between(shared_index, lo, hi)
        inner = self._scope.enter_binder(shared_index, range_condition).simplifier
        is_additive = term.op == "sum" or (shared_index in body.free and inner._prove_condition(0 < body))
        poly = inner.to_poly(log(body) if term.op == "product" and is_additive else body)
        basis = apply_discharge(range_condition, inner.get_basis())
        if any(shared_index in hypothesis.free for hypothesis in basis.hypotheses):
            return make_atom_poly(term)
        self._basis = merge_dependencies(self._basis, basis)
        self._unresolved_conditions += [
            condition for condition in inner.get_unresolved_conditions(body) if shared_index not in condition.free
        ]
        if is_additive:
            result = sum_polys(
                self._sum_monomial(shared_index, powers, coefficient, lo, hi) for powers, coefficient in poly.items()
            )
            return result if term.op == "sum" else self._normalize_exp(result)
        body = poly_to_term(poly)
        if shared_index not in body.free and self._prove_condition(0 <= term_count):
            return self._normalize_power(body, term_count)
        return make_atom_poly(make_term("product", shared_index, body, lo, hi))

    def _sum_monomial(self, index: Term, monomial: Monomial, coefficient: fmpq, lo: Term, hi: Term) -> Poly:
        """Sum one monomial over `index`.

        The constant factor is normalized again, because conditions proved inside the range need not hold outside it.
        """
        constant_factor = self.to_poly(powers_to_term(pair for pair in monomial if index not in pair[0].free))
        body = powers_to_term(pair for pair in monomial if index in pair[0].free)
        summation = (
            self._normalize_extremum("max", (ZERO, hi - lo + 1))
            if body is ONE
            else make_atom_poly(make_term("sum", index, body, lo, hi))
        )
        return scale_poly(self.multiply(constant_factor, summation), coefficient)
