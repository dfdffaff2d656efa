"""Solve a relation for x by a sequence of reversible steps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from symvc.bounds.symbolic import lemmas
from symvc.bounds.symbolic.assumptions import LOW_EFFORT, Assumptions, SolveFailure, try_prove
from symvc.bounds.symbolic.lemmas import A, B, C, N
from symvc.bounds.symbolic.monomials import split_by_variable
from symvc.bounds.symbolic.oriented_relation import OrientedRelation
from symvc.bounds.symbolic.transformations import (
    Transformation,
    make_identity,
    transform_by_algebra,
    transform_by_logic,
    transform_operands,
)
from symvc.kernel.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    eq,
    log,
    make_and,
    make_number,
    make_or,
    make_term,
    negate_formula,
)
from symvc.kernel.theorem import is_integer_valued
from symvc.printing.simplification import simplify_term

type SolveMethod = Callable[[OrientedRelation], Transformation | None]
MAX_STEPS = 40
MAX_ROOT_DEGREE = 12  # higher roots are taken through logarithms


@dataclass
class VariableIsolator:
    assumptions: Assumptions
    methods: Sequence[SolveMethod]  # the first that applies is used

    def solve(self, formula: Term, depth: int = 0) -> Transformation:
        """Transform `formula` into one in which each relation has x isolated on one side."""
        if formula.op in ("and", "or"):
            transformation = transform_operands(formula, [self._solve_branch(part, depth) for part in formula.args])
            simplified = _fold_constants(transformation.after)
            if simplified is not transformation.after:
                transformation = transformation.compose(transform_by_logic(transformation.after, simplified))
            return transformation.with_justification("solve each part")
        if formula.op not in ("lt", "le", "eq") or depth > MAX_STEPS:
            raise SolveFailure
        relation = OrientedRelation.from_formula(formula, self.assumptions)
        if relation.x not in relation.formula.free:
            return self.try_decide(formula) or transform_by_algebra(self.assumptions.context, formula, relation.formula)
        if relation.left is relation.x and relation.x not in relation.right.free:
            return transform_by_algebra(self.assumptions.context, formula, relation.formula)
        saved_state = self.assumptions.context, self.assumptions.side_conditions
        for method in self.methods:
            try:
                if step := method(relation):
                    start = transform_by_algebra(self.assumptions.context, formula, relation.formula)
                    return start.compose(step).compose(self.solve(step.after, depth + 1))
            except SolveFailure:
                self.assumptions.context, self.assumptions.side_conditions = saved_state
                break
        if decided := self.try_decide(formula):
            return decided
        raise SolveFailure

    def _solve_branch(self, formula: Term, depth: int) -> Transformation:
        transformation = make_identity(formula) if formula in (TRUE, FALSE) else self.solve(formula, depth + 1)
        decided = self.try_decide(transformation.after, 0 if "lambertw" in transformation.after.ops else LOW_EFFORT)
        return transformation.compose(decided) if decided else transformation

    def try_decide(self, formula: Term, effort: int = LOW_EFFORT) -> Transformation | None:
        """Transform `formula` into TRUE or FALSE, if the hypotheses decide it."""
        if formula in (TRUE, FALSE):
            return None
        for goal, value in ((formula, TRUE), (negate_formula(formula), FALSE)):
            if proof := try_prove(self.assumptions.context, goal, effort):
                return transform_by_logic(formula, value, proof)
        return None


def _fold_constants(formula: Term) -> Term:
    if formula.op not in ("and", "or"):
        return formula
    absorbing, join = (FALSE, make_and) if formula.op == "and" else (TRUE, make_or)
    parts = [operand for part in formula.args for operand in (part.args if part.op == formula.op else (part,))]
    return absorbing if absorbing in parts else join(*dict.fromkeys(p for p in parts if p not in (TRUE, FALSE)))


def invert_outer_operation(relation: OrientedRelation) -> Transformation | None:
    """Invert the outermost operation, if x occurs on the left side only."""
    left, right, x = relation.left, relation.right, relation.x
    if x in right.free:
        return None
    match left.op, left.args:
        case "add", _ if (parts := split_by_variable(left, x, "add"))[0] is not ZERO:
            target = relation.with_sides(parts[1], right - parts[0])
            return relation.rearrange_to(target).with_justification("rearrange")
        case "mul", _ if (parts := split_by_variable(left, x, "mul"))[0] is not ONE:
            return relation.divide_sides(*parts)[0].with_justification("rearrange")
        case "exp", (argument,):
            return relation.apply_log(argument)
        case "log", _:
            return relation.apply_exp()[0]
        case "pow", (base, exponent):
            return _invert_power(relation, base, exponent)
        case "abs", (argument,):
            lemma = lemmas.get_abs_lemma(relation.sense)
            return relation.apply_lemma(lemma, {A: argument, B: right}).with_justification("take both signs")
        case "floor", (argument,) if relation.sense != "eq" and is_integer_valued(right):
            lemma = lemmas.get_floor_lemma(relation.sense)
            return relation.apply_lemma(lemma, {A: argument, N: right}).with_justification("drop the rounding")
        case "max" | "min", (first, *rest) if relation.sense != "eq":
            others = make_term(left.op, *rest) if rest[1:] else rest[0]
            lemma = lemmas.get_extremum_lemma(relation.sense, left.op)
            return relation.apply_lemma(lemma, {A: first, B: right, C: others}).with_justification("split")
    return None


def _invert_power(relation: OrientedRelation, base: Term, exponent: Term) -> Transformation:
    if exponent.op != "num" or max(abs(exponent.data.p), exponent.data.q) > MAX_ROOT_DEGREE:
        relation.assumptions.ensure(0 < base)
        return relation.apply_log(exponent * log(base))
    if exponent.data > 0 and relation.right is ZERO and exponent.data.p % 2 == 0 and relation.sense in ("le", "eq"):
        step = transform_by_algebra(relation.assumptions.context, relation.formula, eq(base, 0))
        return step.with_justification("take roots")
    if exponent.data < 0:
        inverse = simplify_term(base ** make_number(-exponent.data))
        relation.assumptions.ensure_sign(inverse)
        relation.assumptions.ensure_sign(relation.right)
        step, _ = relation.multiply_sides(inverse / relation.right, 1 / relation.right, inverse)
        return step.with_justification("take reciprocals")
    if exponent.data.q == 1:
        return relation.take_root(base, int(exponent.data.p))
    return relation.raise_to_power(int(exponent.data.q))
