"""The laws of limits as steps on theorems, for a variable t that increases without bound."""

from symvc.automation.context import Context
from symvc.automation.order_rules import derive_product_sign
from symvc.automation.tactics.analysis.special_functions import derive_simplification
from symvc.automation.tactics.analysis.steps import discharge, expect
from symvc.kernel.analysis.limits import apply_locally, derive_continuous_limit
from symvc.kernel.schemas import Lambda
from symvc.kernel.terms import (
    INFINITY,
    ONE,
    TRUE,
    ZERO,
    Term,
    eq,
    exp,
    get_conjuncts,
    make_number,
    make_term,
    substitute,
)
from symvc.kernel.theorem import TRUE_THEOREM, Theorem, apply_rewrite
from symvc.library.schemas import instantiate_entry

THRESHOLD = make_number(10**7)  # above it, four nested logarithms of t are positive
FUNCTION_NAMES = ("f", "g")  # the function variables of the library's entries


def get_function(limit: Theorem | Term) -> Term:
    return (limit.conclusion if isinstance(limit, Theorem) else limit).args[1]


def get_value(limit: Theorem) -> Term:
    return limit.conclusion.args[2]


class LimitLaws:
    """`inner` is a context that assumes facts about t, each of which has been proved to hold eventually."""

    def __init__(self, context: Context, t: Term) -> None:
        """`t` must not be in `context.used_variables`."""
        self.context, self.t = context, t
        self.inner = context.enter_binder(t, THRESHOLD < t)
        self.eventual_facts: dict[Term, Theorem] = {}
        identity = self.apply_entry("limit_identity")
        self.eventual_facts[THRESHOLD < t] = self.apply_entry("limit_unbounded", identity, f=t, b=THRESHOLD)

    def apply_entry(self, name: str, /, *known: Theorem, **values: Term) -> Theorem:
        """Return the conclusion of the entry `name`. The values of its function variables are terms in t."""
        functions = {key: Lambda((self.t,), value) for key, value in values.items() if key in FUNCTION_NAMES}
        return self.discharge(instantiate_entry(name, t=self.t, **(values | functions)), *known)

    def discharge(self, rule: Theorem, *known: Theorem) -> Theorem:
        conditions = get_conjuncts(rule.conclusion.args[0]) if rule.conclusion.op == "implies" else ()
        proved = {theorem.conclusion for theorem in known}
        eventual = [self.derive_eventually(c.args[1]) for c in conditions if c.op == "eventually" and c not in proved]
        return discharge(self.context, rule, *known, *eventual)

    # Facts that hold eventually

    def lift(self, theorem: Theorem, *premises: Theorem) -> Theorem:
        """Derive that the conclusion of `theorem` holds eventually. It may assume `inner` and `premises` at t."""
        recorded = (self.eventual_facts[h] for h in theorem.hypotheses if h in self.eventual_facts)
        return apply_locally(make_term("eventually", self.t, theorem.conclusion), theorem, *recorded, *premises)

    def derive_eventually(self, formula: Term) -> Theorem:
        return self.lift(expect(self.inner.prove(formula)))

    def record_fact(self, eventual: Theorem) -> Theorem:
        formula = eventual.conclusion.args[1]
        if formula not in self.eventual_facts and self.t in formula.free:
            self.eventual_facts.update(dict.fromkeys((formula, *get_conjuncts(formula)), eventual))
            if not self.inner.ranges.derive_relation(formula):
                self.inner = self.inner.with_assumptions(formula)
        return eventual

    def require_eventually(self, formula: Term) -> Theorem:
        """Derive that `formula` holds eventually, and make it available in `inner`."""
        if formula is TRUE:
            return self.lift(TRUE_THEOREM)
        return self.eventual_facts.get(formula) or self.record_fact(self.derive_eventually(formula))

    def record_positivity(self, limit: Theorem) -> Theorem:
        """Record that a function with a positive `limit` is eventually positive."""
        values = {"f": get_function(limit), "a": get_value(limit), "b": ZERO}
        return self.record_fact(self.apply_entry("limit_order", limit, **values))

    def record_sign(self, function: Term, sign: int, log_scale: Term, limit: Theorem) -> None:
        """Record the sign of `function`, given the `limit` of its quotient by exp(`log_scale`)."""
        ratio_sign = self.record_positivity(self.scale(limit, make_number(sign))).conclusion.args[1]
        signs = (expect(self.inner.prove_quickly(formula)) for formula in (ratio_sign, 0 < exp(log_scale)))
        goal = 0 < (function if sign > 0 else -function)
        self.record_fact(self.lift(expect(self.inner.restate(derive_product_sign(*signs), goal))))

    # Limits

    def derive_constant(self, value: Term) -> Theorem:
        return self.apply_entry("limit_constant", a=value)

    def apply_continuity(self, function: Term, *limits: Theorem) -> Theorem:
        """Derive the limit of `function` from the finite `limits` of its arguments."""
        if self.t not in function.free:
            return self.derive_constant(function)
        values = {get_function(limit): get_value(limit) for limit in limits}
        return self.discharge(derive_continuous_limit(self.t, function, values), *limits)

    def combine(self, op: str, *limits: Theorem) -> Theorem:
        """Derive the limit of `op` applied to the functions of `limits`."""
        return self.apply_continuity(make_term(op, *map(get_function, limits)), *limits)

    def scale(self, limit: Theorem, factor: Term) -> Theorem:
        return limit if factor is ONE else self.combine("mul", self.derive_constant(factor), limit)

    def _derive_relation(self, relation: Term, facts: tuple[Theorem, ...]) -> Theorem:
        """Derive that `relation` holds eventually, by algebra and the equations or inequalities in `facts`."""
        if relation.op == "eq" and relation.args[0] is relation.args[1]:
            return self.lift(TRUE_THEOREM)
        for fact in facts:
            if theorem := self.inner.restate(fact, relation):
                return self.lift(theorem)
            if fact.conclusion.op == "eq" and self.t in fact.conclusion.args[0].free:
                rewritten = substitute(relation, {fact.conclusion.args[0]: fact.conclusion.args[1]})
                if theorem := self.inner.simplifier.derive_trivial(rewritten):
                    return self.lift(apply_rewrite(theorem, fact, relation))
        if theorem := self.inner.simplifier.derive_trivial(relation):
            return self.lift(theorem)
        return self.lift(expect((self.inner.with_theorems(*facts) if facts else self.inner).prove_quickly(relation)))

    def restate(self, limit: Theorem, function: Term, *facts: Theorem, value: Term | None = None) -> Theorem:
        """Derive the limit of `function`, which eventually equals that of `limit`, as `value` or in simplest form."""
        if value is None:
            equation = derive_simplification(self.context, get_value(limit))
        else:
            equation = expect(self.context.prove(eq(get_value(limit), value)))
        old_value, new_value = equation.conclusion.args
        if function is get_function(limit) and old_value is new_value:
            return limit
        agreement = self._derive_relation(eq(function, get_function(limit)), facts)
        values = {"f": function, "g": get_function(limit), "a": new_value, "b": old_value}
        return self.apply_entry("limit_congruence", limit, agreement, equation, **values)

    def restate_infinite(self, limit: Theorem, function: Term, *facts: Theorem) -> Theorem:
        """Derive that `function` tends to oo, as it is eventually at least the function of `limit`."""
        order = self._derive_relation(get_function(limit) <= function, facts)
        return self.apply_entry("limit_comparison", limit, order, f=function, g=get_function(limit))

    def compose(self, outer: Theorem, inner: Theorem) -> Theorem:
        """Substitute the function of `inner`, which tends to oo, for t in the limit `outer`."""
        functions = {"f": get_function(outer), "g": get_function(inner)}
        if get_function(inner) is self.t:
            return outer
        if get_value(outer) is INFINITY:
            return self.apply_entry("limit_infinite_composition", outer, inner, **functions)
        return self.apply_entry("limit_composition", outer, inner, a=get_value(outer), **functions)

    def derive_reciprocal(self, infinite: Theorem) -> Theorem:
        return self.apply_entry("limit_reciprocal", infinite, f=get_function(infinite))

    def derive_infinite_product(self, positive: Theorem, infinite: Theorem) -> Theorem:
        values = {"f": get_function(positive), "g": get_function(infinite), "a": get_value(positive)}
        return self.apply_entry("limit_infinite_product", positive, infinite, **values)

    def derive_bounded_product(self, function: Term, bound: Term, vanishing: Theorem, *facts: Theorem) -> Theorem:
        boundedness = self._derive_relation(make_term("abs", function) <= bound, facts)
        values = {"f": function, "g": get_function(vanishing), "a": bound}
        return self.apply_entry("limit_bounded_product", boundedness, vanishing, **values)
