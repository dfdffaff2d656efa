"""The terms that words about vectors, matrices, sets and functions of vectors state of their subject."""

from collections.abc import Callable, Sequence

from symvc.documents.formulas.declarations import ALL_NAMES, LAST_SET, make_declaration
from symvc.documents.formulas.relations import GENERIC_INDEX, get_subjects, list_members
from symvc.documents.formulas.spaces import REALS, get_dimensions, make_space
from symvc.documents.formulas.surface_terms import find_index_variables, get_symbol, is_call, is_name, list_mentions
from symvc.documents.prose.syntax import Property
from symvc.documents.prose.words import Word
from symvc.kernel.trees import FUNCTION
from symvc.syntax.surface import (
    DOTS,
    INFINITY,
    ONE,
    TWO,
    ZERO,
    Node,
    is_statement,
    make_node,
    make_number,
    make_tex_list,
    make_variable,
)

type Meaning = Callable[..., Sequence[Node]]

IDENTITY = make_variable("I''")  # which no text can redefine
ORDERS = frozendict(ge=1, le=-1)


def _declare_kinds(*kinds: str) -> Meaning:
    return lambda subject, *details: [make_declaration(kind, subject, *details) for kind in kinds]


def _declare_on_domain(kind: str, parameter_count: int = 0) -> Meaning:
    """Declare a property of a function. An argument after its parameters is the set on which it holds."""

    def describe(subject: Node, *details: Node) -> Sequence[Node]:
        domains = (make_declaration("map", subject, domain, REALS) for domain in details[parameter_count:])
        return [make_declaration(kind, subject, *details[:parameter_count]), *domains]

    return describe


def _declare_partly(kind: str) -> Meaning:
    """Declare `kind` for words that say more than it does."""
    return lambda subject: [make_declaration(kind, subject), make_declaration("underspecified", subject)]


def _describe_shape(subject: Node, shape: Node) -> Sequence[Node]:
    if shape.op != "mul" or len(shape.args) != 2:
        return [make_declaration("matrix", subject), make_declaration("underspecified", subject)]
    return [make_declaration("matrix", subject, make_space(*shape.args))]


def describe_subset(subject: Node, space: Node) -> Sequence[Node]:
    if not get_dimensions(space):
        return [make_declaration("set", subject), make_node("tex.subset", subject, space)]
    return [make_declaration("set", subject, space), make_declaration("last_set", LAST_SET, subject)]


def _describe_closed_set(subject: Node) -> Sequence[Node]:
    return [make_declaration("closed", subject), make_declaration("last_set", LAST_SET, subject)]


def _describe_norm(op: str, *order: Node) -> Meaning:
    return lambda subject, value: [make_node(op, make_node("tex.norm", subject, *order), value)]


def _define_as(name: str) -> Meaning:
    """Define the subject as the function `name` of the argument."""
    return lambda subject, *operands: [
        make_node("tex.define", subject, make_node("tex.function", *operands, data=name))
    ]


def _describe_eigenvector(subject: Node, matrix: Node, value: Node) -> Sequence[Node]:
    equation = make_node("eq", make_node("mul", matrix, subject), make_node("mul", value, subject))
    length = ZERO < make_node("tex.norm", subject, TWO)
    kinds = [make_declaration("vector", subject), make_declaration("matrix", matrix), make_declaration("number", value)]
    return [*kinds, equation, length] if is_name(matrix) and is_name(value) else [kinds[0], equation, length]


def _describe_subgradient(subject: Node, function: Node, point: Node) -> Sequence[Node]:
    if not is_name(function):
        return [make_declaration("underspecified", subject)]
    call = make_node("apply", make_variable(get_symbol(function).name, FUNCTION), *function.args[1:], point)
    return [make_node("tex.in", subject, make_node("tex.function", call, data="subdifferential"))]


def _describe_covariance(subject: Node, covariance: Node) -> Sequence[Node]:
    operator = make_node("tex.function", subject, data="Cov")
    return [make_declaration("random", subject), make_node("eq", operator, covariance)]


def _describe_minimum(subject: Node, minimizer: Node) -> Sequence[Node]:
    """`subject` is a function that has the minimizer `minimizer`."""
    if not is_name(minimizer):
        return [make_declaration("underspecified", subject)]
    return [make_declaration("minimizer", minimizer, subject)]


def describe_eigenvalues(subjects: Sequence[Word], noun: Property) -> Sequence[Node]:
    """Declare an element, its matrix, and the order: 1 if they decrease, -1 if they increase, and otherwise 0."""
    listing, matrix = (subjects[0].value, noun.arguments[0].value)[:: 1 if noun.meaning == "eigenvalues" else -1]
    assert listing is not None and matrix is not None
    links = listing.args if listing.op == "and" else ()
    orders = {ORDERS.get(link.op, 0) for link in links if DOTS in link.args}
    items = (links[0].args[0], *(link.args[1] for link in links)) if links else (listing,)
    run = make_tex_list(*(item for item in items if item is DOTS or item.op == "apply")) if links else listing
    members = list_members(run)
    matrices = get_subjects(matrix) if is_statement(matrix) else [matrix]
    is_run = len(members) == 1 and members[0].term.op == "apply" and len(members[0].term.args) == 2
    if len(subjects) > 1 or not is_run or len(matrices) != 1 or (members[0].limits or (ONE,))[0] is not ONE:
        return [make_declaration("underspecified", name) for name in (*list_mentions(listing), *list_mentions(matrix))]
    order = make_number(orders.pop() if len(orders) == 1 else 0)
    lengths = [make_declaration("length", members[0].term, members[0].limits[1])] if members[0].limits else []
    return [make_declaration("eigenvalues", members[0].term, matrices[0], order), *lengths]


def _describe_eigenbasis(matrix: Node, listing: Node) -> Sequence[Node]:
    members = list_members(listing)
    if len(members) > 1 or members[0].limits is None:
        return [make_declaration("underspecified", name) for name in (matrix, *list_mentions(listing))]
    vector = members[0].term
    return [make_declaration("eigenvectors", vector, matrix), make_declaration("orthonormal", vector, vector)]


def _describe_entries(op: str) -> Meaning:
    return lambda subject: [make_node(op, ZERO, make_node("tex.function", subject, GENERIC_INDEX, data="coordinate"))]


def describe_lines(kind: str, matrix: Node, listing: Node) -> Sequence[Node]:
    """Define `matrix` by its "rows" or its "columns". `listing` is a run of vectors, or a general one."""
    members = list_members(listing)
    vector, limits = members[0]
    vector = (
        vector.args[0]
        if vector.op == "tex.transpose" or (vector.op == "pow" and vector.args[1] is make_variable("T"))
        else vector
    )
    indices = find_index_variables(vector)
    if len(members) > 1 or len(indices) != 1 or not is_name(matrix) or (limits is not None and limits[0] is not ONE):
        return [make_declaration("underspecified", name) for name in (*list_mentions(matrix), *list_mentions(listing))]
    vectors = [make_declaration("vector", vector)] if is_name(vector) and not is_call(vector) else []
    return [make_declaration("matrix", matrix), *vectors, make_declaration(kind, matrix, vector, *(limits or ())[1:])]


def describe_matrix(kind: str, matrix: Node) -> Node:
    """Return the formula for the property `kind`, one of MATRIX_PROPERTIES."""
    transposed = make_node("tex.transpose", matrix)
    column_gram, row_gram = make_node("mul", transposed, matrix), make_node("mul", matrix, transposed)
    return {
        "symmetric": make_node("tex.function", matrix, data="symmetric"),
        "projector": make_node("tex.function", matrix, data="symmetric"),
        "psd": make_node("tex.succeq", matrix, ZERO),
        "pd": make_node("tex.succ", matrix, ZERO),
        "idempotent": make_node("eq", make_node("mul", matrix, matrix), matrix),
        "invertible": make_node("ne", make_node("tex.function", matrix, data="det"), ZERO),
        "square": make_node("tex.function", matrix, data="square"),
        "identity": make_node("tex.define", matrix, IDENTITY),
        "orthonormal_columns": make_node("eq", column_gram, IDENTITY),
        "full_rank": make_node("tex.succ", column_gram, ZERO),
        "full_column_rank": make_node("tex.succ", column_gram, ZERO),
        "full_row_rank": make_node("tex.succ", row_gram, ZERO),
    }[kind]


SIMPLE_PROPERTIES = (
    "symmetric psd pd idempotent invertible square full_rank full_column_rank full_row_rank orthonormal_columns "
    "identity matrix space diameter diameter_equal conjugate bregman"
)
ARRAY_MEANINGS: frozendict[str, Meaning] = frozendict(
    {kind: _declare_kinds(kind) for kind in SIMPLE_PROPERTIES.split()},
    **{kind: _declare_on_domain(kind) for kind in ("convex", "concave", "differentiable", "twice_differentiable")},
    **{kind: _declare_on_domain(kind, 1) for kind in ("smooth", "strongly_convex")},
    shaped=_describe_shape,
    has_eigenvectors=_describe_eigenbasis,
    eigenvectors=_declare_kinds("vector", "eigenvectors"),
    rank=_declare_kinds("rank"),
    ones=lambda subject: [
        make_declaration("vector" if subject.op == "var" and subject.name.startswith("1_") else "tied", subject)
    ],
    nonnegative_entries=_describe_entries("le"),
    positive_entries=_describe_entries("lt"),
    rows=lambda subject, *values: describe_lines("rows", subject, values[-1]),
    columns=lambda subject, *values: describe_lines("columns", subject, values[-1]),
    maximizer=_declare_kinds("maximizer"),
    orthogonal_projector=_declare_kinds("symmetric", "idempotent"),
    projector=lambda subject: [make_declaration("idempotent", subject), make_declaration("projector", subject)],
    strictly_convex=_declare_partly("convex"),
    somewhat_smooth=_declare_partly("differentiable"),
    function_on=lambda subject, domain: [make_declaration("map", subject, domain, REALS)],
    feature_map=_declare_kinds("map"),
    closed=_describe_closed_set,
    subset_of=describe_subset,
    projection=lambda subject, *sets: [make_declaration("projection", subject, *(sets or [LAST_SET]))],
    norm_at_most=_describe_norm("le"),
    euclidean_norm_at_most=_describe_norm("le", TWO),
    norm_equal=_describe_norm("eq"),
    unit_euclidean=lambda subject: _describe_norm("eq", TWO)(subject, ONE),
    max_norm_at_most=_describe_norm("le", INFINITY),
    in_euclidean_norm=lambda _: [make_declaration("euclidean", ALL_NAMES)],
    largest_eigenvalue=_define_as("lambda_max"),
    smallest_eigenvalue=_define_as("lambda_min"),
    eigenvector=_describe_eigenvector,
    orthogonal_to=lambda subject, other: [make_node("tex.perp", subject, other)],
    subgradient=_describe_subgradient,
    covariance=_describe_covariance,
    has_minimizer=_describe_minimum,
    sign_vector=_declare_kinds("vector", "signs"),
)
