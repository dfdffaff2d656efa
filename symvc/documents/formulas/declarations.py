"""Declarations: terms that say what a name is. They are of these kinds:

real, vector, set, function     a number of any size or sign; a vector (its space, if given); a set; a function
number, count, parameter        some number; a number of things; one whose name suggests a range, as "accuracy" does
fixed                           not random
member (set), class (range)     an element of a set; a set of functions, with the range of their values if it is given
random, law (its name)          a random variable; one with a law that is only named
event                           an event, which is also declared random
iid, independent (the group)    the terms of a sequence, or the members of the group, are so
independent_of (name), signs    independent of another name; uniform on -1 and 1
copy (the original)             has the law of the original
tuple (a term), part (a tuple)  S is Z_1, ..., Z_n; Z_i is in S
length (n), size (n)            a sequence has n terms; there are n examples
distribution (its size)         a probability distribution, or its density
weighted (i, p_i), uniform (set)  a random index
risk, empirical risk            of a hypothesis; with the bound 1 if it is an error rate
minimiser (1 or 0)              of the empirical risk, or of the risk
variable                        `e` or `pi` is not the constant
matrix (its space), space       a matrix; an inner product space
map (domain, codomain)          a function between these sets, if they are given
initial                         the element at which a sequence starts
PROPERTIES                      of a matrix, a function or a set, with their parameters
continued                       words that were not parsed continue its description, which a step on arrays heeds
appeal (a property)             words that were not parsed rely on the property, or on an unknown "structure"
MARKS                           what was said of the name was not understood
THEORIES, NOTATIONS             the name, or all the notation of a scope, is not that of real arithmetic
"""

from symvc.syntax.surface import Node, make_node, make_variable

EXAMPLES = make_variable("the examples")  # the subject under which the sample size is stored
ALL_NAMES = make_variable("every name")  # the subject of a declaration about a whole scope
ANY_SORT = make_variable("any sort")  # the detail of `real` for "arbitrary", which is also said of vectors
LAST_SET = make_variable("the set")  # the subject under which sets of vectors are stored, for "the projection"

MATRIX_PROPERTIES = frozenset(
    {"symmetric", "psd", "pd", "idempotent", "projector", "invertible", "square", "identity", "orthonormal_columns"}
    | {"full_rank", "full_column_rank", "full_row_rank"}
)
FUNCTION_PROPERTIES = frozenset(
    {"convex", "concave", "strongly_convex", "smooth", "lipschitz", "differentiable", "twice_differentiable"}
)
PARAMETRIC_PROPERTIES = frozenset({"strongly_convex", "smooth", "lipschitz", "diameter", "diameter_equal"})
# Only a step on vectors can use these. To any other step, their subject is underspecified.
PROPERTIES = frozenset(
    {*MATRIX_PROPERTIES, *FUNCTION_PROPERTIES, "orthogonal", "orthonormal", "closed", "diameter", "diameter_equal"}
    | {"minimizer", "maximizer", "projection", "eigenvalues", "conjugate", "bregman", "gaussian", "map"}
    | {"rows", "columns", "rank", "eigenvectors"}
)
MARKS = frozenset(
    {
        "mentioned",  # it may be bounded, which could make an inequality true
        "bounded",  # it may be bounded or given a sign, which could make a rearrangement true too
        "underspecified",  # it may be restricted in any way, so only a claim that fails at every point is refuted
        "tied",  # it may be fixed or redefined, so nothing is refuted
        "defined",  # it has a definition that was not read, in terms of the names that follow
        "chosen",  # it is only said to exist
        "unsorted",  # it may not be a number
    }
)
THEORIES = frozendict(
    matrices="matrices",
    complex_numbers="complex numbers",
    modular_arithmetic="modular arithmetic",
    other_algebra="arithmetic that is not that of the real numbers",
)
VECTOR_NOTATIONS = ("other_inner_product", "row_vectors")
# What a norm with no subscript is, for vectors and for matrices; and that one with a subscript has its own definition.
VECTOR_NORMS, MATRIX_NORMS = ("euclidean", "non_euclidean", "any_norm"), ("operator_norm", "frobenius_norm")
NORM_NOTATIONS = (*VECTOR_NORMS, *MATRIX_NORMS, "other_weighted_norm")
NOTATIONS = frozenset({"log_base", "unknown_base", "redefined", "unusual_notation", *VECTOR_NOTATIONS, *NORM_NOTATIONS})
NOTATIONS |= {"continuous_outcomes"}  # entropies and divergences may be integrals


def make_declaration(kind: str, subject: Node, *details: Node) -> Node:
    return make_node("is", subject, *details, data=kind)
