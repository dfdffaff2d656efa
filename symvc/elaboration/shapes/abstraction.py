"""Hide the arrays of a formula inside opaque numbers, for the translators that know only numbers."""

from symvc.documents.formulas.relations import LOEWNER_RELATIONS
from symvc.elaboration.shapes.unification import ShapedNode
from symvc.syntax.conversion import UnsupportedNotationError
from symvc.syntax.surface import CALCULUS_BINDERS, Node, make_node, multiply_factors


def hide_arrays(shaped: ShapedNode) -> Node:
    """Return `shaped` with each product such as x^T y as one `tex.` node. Raise if an array remains an operand."""
    node = shaped.node
    if shaped.shape.is_array or node.op in LOEWNER_RELATIONS:
        raise UnsupportedNotationError("this operation on vectors or matrices")
    if not shaped.has_array:
        return node
    if node.op in CALCULUS_BINDERS:
        raise UnsupportedNotationError("calculus on vectors or matrices")
    if node.op == "mul" and shaped.runs:
        runs = [sum(shaped.runs, ())] if shaped.is_dot_product else shaped.runs
        products = (make_node("tex.function", *(node.args[index] for index in run), data="product") for run in runs)
        return multiply_factors(
            [*(hide_arrays(factor) for factor in shaped.args if not factor.shape.is_array), *products]
        )
    if node.op == "tex.over" and node.data in ("sum", "product", "forall"):
        body, condition = shaped.args[1].args
        return make_node(
            node.op, node.args[0], make_node("tex.list", hide_arrays(body), condition.node), data=node.data
        )
    if node.op == "apply" or (node.op.startswith("tex.") and node.op != "tex.cases"):
        return node
    return make_node(node.op, *map(hide_arrays, shaped.args), data=node.data)
