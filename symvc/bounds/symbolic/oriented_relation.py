"""A relation with the unknown on its left side, and the operations that apply to both of its sides."""

from dataclasses import dataclass

from symvc.bounds.symbolic import lemmas
from symvc.bounds.symbolic.assumptions import Assumptions
from symvc.bounds.symbolic.lemmas import CONVERSE, A, B, C, make_relation
from symvc.bounds.symbolic.transformations import Transformation, transform_by_algebra, transform_by_theorem
from symvc.kernel.terms import Term, exp, log, make_number, make_term, substitute
from symvc.kernel.theorem import Theorem, apply_cut, apply_instantiation
from symvc.printing.simplification import is_syntactically_negative, normalize_log_sign, simplify_term


@dataclass(frozen=True)
class OrientedRelation:
    left: Term
    sense: str
    right: Term
    assumptions: Assumptions

    @classmethod
    def from_formula(cls, relation: Term, assumptions: Assumptions) -> OrientedRelation:
        left, right = map(simplify_term, relation.args)
        oriented = cls(left, relation.op, right, assumptions)
        return oriented if assumptions.x in left.free else oriented.swap_sides()

    @property
    def x(self) -> Term:
        return self.assumptions.x

    @property
    def formula(self) -> Term:
        return make_relation(self.left, self.sense, self.right)

    def swap_sides(self) -> OrientedRelation:
        return OrientedRelation(self.right, CONVERSE[self.sense], self.left, self.assumptions)

    def with_sides(self, left: Term, right: Term, sign: int = 1) -> OrientedRelation:
        sense = self.sense if sign > 0 else CONVERSE[self.sense]
        return OrientedRelation(simplify_term(left), sense, simplify_term(right), self.assumptions)

    def rearrange_to(self, target: OrientedRelation) -> Transformation:
        return transform_by_algebra(self.assumptions.context, self.formula, target.formula)

    def apply_lemma(
        self, lemma: Theorem, values: dict[Term, Term], target: OrientedRelation | None = None, reverse: bool = False
    ) -> Transformation:
        """Apply `lemma`, one side of which is this relation up to algebra, and the other side `target`."""
        conditions = sorted((substitute(h, values) for h in lemma.hypotheses), key=lambda h: (h.size, h.key))
        instance = apply_cut(apply_instantiation(lemma, values), *map(self._prove_condition, conditions))
        transformation, context = transform_by_theorem(instance, reverse), self.assumptions.context
        transformation = transform_by_algebra(context, self.formula, transformation.before).compose(transformation)
        if target is None:
            return transformation
        return transformation.compose(transform_by_algebra(context, transformation.after, target.formula))

    def _prove_condition(self, condition: Term) -> Theorem:
        if proof := self.assumptions.context.prove_quickly(condition):
            return proof
        simplified = make_term(condition.op, *map(simplify_term, condition.args))
        proof = self.assumptions.ensure(simplified)
        return apply_cut(transform_by_algebra(self.assumptions.context, simplified, condition).forward or proof, proof)

    def multiply_sides(self, factor: Term, left: Term, right: Term) -> tuple[Transformation, OrientedRelation]:
        """Multiply both sides by `factor`; `left` and `right` are the resulting sides."""
        sign = self.assumptions.ensure_sign(factor := simplify_term(factor))
        target = self.with_sides(left, right, sign)
        lemma = lemmas.get_scaling_lemma(self.sense, sign)
        return self.apply_lemma(lemma, {A: self.left, B: self.right, C: factor}, target), target

    def divide_sides(self, divisor: Term, left: Term) -> tuple[Transformation, OrientedRelation]:
        self.assumptions.ensure_sign(divisor)
        return self.multiply_sides(1 / divisor, left, self.right / divisor)

    def apply_log(self, left: Term) -> Transformation:
        """Take logarithms of both sides; `left` is the resulting left side."""
        self.assumptions.ensure(0 < self.left)
        self.assumptions.ensure(0 < self.right)
        target = self.with_sides(left, log(self.right))
        if is_syntactically_negative(target.left):
            target = self.with_sides(-left, normalize_log_sign(-log(self.right)), -1)
        lemma = lemmas.get_exp_lemma(self.sense)
        transformation = self.apply_lemma(lemma, {A: log(self.left), B: log(self.right)}, target, reverse=True)
        return transformation.with_justification("take logarithms")

    def apply_exp(self) -> tuple[Transformation, OrientedRelation]:
        target = self.with_sides(exp(self.left), exp(self.right))
        transformation = self.apply_lemma(lemmas.get_exp_lemma(self.sense), {A: self.left, B: self.right}, target)
        return transformation.with_justification("take exponentials"), target

    def raise_to_power(self, n: int) -> Transformation:
        target = self.with_sides(self.left**n, self.right**n)
        transformation = self.apply_lemma(lemmas.get_power_lemma(self.sense, n), {A: self.left, B: self.right}, target)
        return transformation.with_justification("square" if n == 2 else f"raise to the power {n}")

    def take_root(self, base: Term, n: int) -> Transformation:
        """Take the `n`-th root of both sides. The left side is `base` to the power `n`."""
        if n % 2 and not self.assumptions.is_provable(0 <= self.right) and self.assumptions.ensure_sign(self.right) < 0:
            root = -(simplify_term(-self.right) ** make_number(1, n))
        else:
            self.assumptions.ensure(0 <= self.right)
            root = self.right ** make_number(1, n)
        new_left = base if n % 2 or self.assumptions.is_provable(0 <= base) else make_term("abs", base)
        target = self.with_sides(new_left, root)
        lemma = lemmas.get_power_lemma(self.sense, n)
        transformation = self.apply_lemma(lemma, {A: new_left, B: target.right}, target, reverse=True)
        return transformation.with_justification("take roots")
