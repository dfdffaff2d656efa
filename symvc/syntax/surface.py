"""The surface AST: what an author wrote, before its sorts are known. Nodes are immutable and hash-consed.

A `Node` is not a kernel `Term`, and need not be well sorted; `conversion.to_kernel_term` checks and converts one.
Arithmetic, relations and connectives have the operator names of the kernel's written form. The parser adds these,
which bind nothing:

tex.E, tex.P, tex.Var                    (body, under, given)
tex.sup, inf, max, min, argmax, argmin, sum, product, union, intersection, lim, limsup, liminf, integral,
tex.forall, tex.exists                   (body, under, over)
    `under`, `over` and `given` are a tex.list, perhaps empty. An integral's `under` is x, x = lo, or x in a set
tex.norm (x, and p if written), tex.inner (a, b, and a subscript if written)
tex.transpose, tex.pm, tex.scripted (an application, a superscript)
tex.O (data: O, o, Omega, O_tilde...), tex.function (data: sin, sign, nabla, hessian, subdifferential...)
tex.list, tex.set, tex.tuple (data: its brackets, so also an interval), tex.setof (member, condition), tex.dots
tex.cup, tex.cap, tex.setminus, tex.circ, tex.given (a, b), tex.event (a formula used as a set)
tex.matrix (a tex.list for each row), tex.cases (value, condition, value, condition...), tex.words (data: the text)
tex.leibniz (body, variable, and the point if written), for a derivative
the relations in TEX_RELATIONS

`symvc.documents.formulas` adds the binder tex.over, its range tex.span, the CALCULUS_BINDERS, and the declaration `is`.
"""

from collections.abc import Callable, Sequence

from symvc.kernel.trees import Tree, iter_subterms

RANGE_BINDERS = frozenset({"sum", "product", "every"})  # (index, body, lo, hi)
CALCULUS_BINDERS = frozenset({"tex.definite", "tex.derivative", "tex.limit"})  # (variable, body, limits or point)
RELATIONS = frozenset({"lt", "le", "eq", "ne", "gt", "ge"})
ORDER_SIGNS = frozenset({"tex.lesssim", "tex.gtrsim", "tex.asymp"})
CONNECTIVES = frozenset({"and", "or", "not", "implies", "iff"})
TEX_RELATIONS = frozenset(
    f"tex.{name}"
    for names in (
        ("define", "defines", "approx", "lesssim", "gtrsim", "asymp", "propto", "ll", "gg", "preceq", "succeq"),
        ("prec", "succ", "maps"),
        ("in", "notin", "subset", "supset", "sim", "perp", "to", "gets", "mapsto", "colon"),
        ("distributed",),  # no formula has it: see `documents/prose/distributions.py`
    )
    for name in names
)
STATEMENT_OPS = (
    RELATIONS | CONNECTIVES | TEX_RELATIONS | {"true", "false", "integer", "every", "tex.forall", "tex.exists"}
)


class Node(Tree):
    """A node of the surface AST."""

    __slots__ = ()
    binders = RANGE_BINDERS | CALCULUS_BINDERS | {"tex.over", "derivative", "integral", "convergent", "lim", "tendsto"}


make_node, make_number, make_variable = Node.make, Node.make_number, Node.make_variable
add, make_and, make_or = Node.add, Node.make_and, Node.make_or

ZERO, ONE, TWO = make_number(0), make_number(1), make_number(2)
PI, INFINITY, TRUE, DOTS = make_node("pi"), make_node("oo"), make_node("true"), make_node("tex.dots")


def make_tex_list(*items: Node) -> Node:
    return make_node("tex.list", *items)


def multiply_factors(factors: Sequence[Node]) -> Node:
    return make_node("mul", *factors) if len(factors) > 1 else factors[0]


def map_arguments(node: Node, transform: Callable[[Node], Node]) -> Node:
    return make_node(node.op, *map(transform, node.args), data=node.data) if node.args else node


def is_statement(node: Node) -> bool:
    return node.op in STATEMENT_OPS


def is_order_statement(node: Node) -> bool:
    return "tex.O" in node.ops or node.op in ORDER_SIGNS


def is_scalar(node: Node) -> bool:
    """Return whether `node` has only the kernel's operators, with infinity only as the upper limit of a range."""
    if any(op.startswith("tex.") for op in node.ops) or node is INFINITY:
        return False
    ranges = ("sum", "every")
    return "oo" not in node.ops or not any(
        INFINITY in part.args[: 3 if part.op in ranges else None] for part in iter_subterms(node)
    )
