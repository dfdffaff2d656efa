"""Decide whether the hypotheses of a step give the property to which unparsed words appeal, as in "by convexity"."""

from collections.abc import Sequence, Set

from symvc.elaboration.discourse.facts import StepContext
from symvc.kernel.linear_algebra.language import get_shape, is_matrix
from symvc.kernel.terms import ZERO, Term, iter_subterms

# The operators of the hypotheses that give each property of a function or a square matrix.
FUNCTION_EVIDENCE = frozendict(
    convex={"convex", "strongly_convex"},
    smooth={"smooth", "hessian"},
    lipschitz={"lipschitz", "smooth", "gradient"},
)
MEANS = frozenset({"expect", "matrix_expect"})
LOEWNER_OPS = frozenset({"psd", "pd", "loewner_le", "loewner_lt", "loewner_ge", "loewner_gt"})
MATRIX_EVIDENCE = frozendict(
    symmetric={"symmetric", "matrix_eq", *LOEWNER_OPS}, definite=LOEWNER_OPS, projection={"matrix_eq"}
)


def is_appeal_met(name: str, goal: Term, hypotheses: Sequence[Term], context: StepContext) -> bool:
    """Return False if `goal` has an object that may have the property `name`, and no hypothesis says so."""
    parts = list(iter_subterms(goal))
    if name in FUNCTION_EVIDENCE:
        functions = {part.args[0] for part in parts if part.op == "apply" and any(map(is_matrix, part.args[1:]))}
        return all(_has_evidence(function, FUNCTION_EVIDENCE[name], hypotheses) for function in functions)
    if name in MATRIX_EVIDENCE:
        arrays = (part for part in parts if part.op in ("var", "matrix_apply") and is_matrix(part))
        squares = {(array.args or (array,))[0] for array in arrays if get_shape(array).rows == get_shape(array).columns}
        evidence = [_has_evidence(matrix, MATRIX_EVIDENCE[name], hypotheses) for matrix in squares & goal.free]
        is_projected = name == "projection" and not evidence and goal.op != "le" and len(hypotheses) == 0
        return (not evidence or any(evidence)) and not is_projected
    operators = frozenset().union(*(hypothesis.ops for hypothesis in hypotheses))
    is_random = not goal.ops.isdisjoint(MEANS)
    match name:
        case "choice":
            return True
        case "orthogonal":
            equations = (part for part in iter_subterms(*hypotheses) if part.op == "eq" and ZERO in part.args)
            return (
                "inverse" in goal.ops or bool(operators & {"orthogonal", "matrix_eq"}) or any(True for _ in equations)
            )
        case "minimizer":
            return "minimizer" in operators or "inverse" in goal.ops or "projection" in goal.ops
        case "independent":
            return not is_random or any(
                fact.kind in ("independent", "iid", "independent_of", "signs") for fact in context.facts
            )
        case "centered":
            return "sign" in goal.ops or not operators.isdisjoint(MEANS) or (not is_random and bool(hypotheses))
    return False


def _has_evidence(symbol: Term, operators: Set[str], hypotheses: Sequence[Term]) -> bool:
    return any(symbol in hypothesis.free and not hypothesis.ops.isdisjoint(operators) for hypothesis in hypotheses)
