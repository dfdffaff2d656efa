"""Declare vectors, matrices and functions in prose: "let x, y ∈ R^d, and let f: R^d → R be convex and L-smooth"."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from symvc.kernel.linear_algebra.language import get_dimension_names, get_shape, is_matrix, make_size
from symvc.kernel.sorts import CONVEX_SET, MatrixSort
from symvc.kernel.terms import INTEGER, ONE, REAL, Term, is_number, iter_subterms, make_term, make_variable, substitute
from symvc.printing.elements import is_outcome
from symvc.printing.linear_algebra.patterns import get_bound_function, make_space
from symvc.typesetting.model import RichText, join_list, join_texts

MATRIX_ADJECTIVES = frozendict(
    symmetric="symmetric", psd="positive semidefinite", pd="positive definite", orthogonal="orthogonal"
)
# Each follows the property's constant, if it has one.
FUNCTION_ADJECTIVES = frozendict(
    convex="convex",
    has_gradient="differentiable",
    strongly_convex="-strongly convex",
    smooth="-smooth",
    lipschitz="-Lipschitz",
)


def declare_dimensions(facts: Sequence[Term], claims: Sequence[Term]) -> list[Term]:
    """Return `facts`, with each dimension of them or of `claims` as an integer variable that is at least 1."""
    variables = {make_size(name): make_variable(name, INTEGER) for name in sorted(get_dimension_names(*facts, *claims))}
    bounds = [make_term("ge", variable, ONE) for variable in variables.values()]
    return [*bounds, *(substitute(fact, variables) for fact in facts)] if variables else list(facts)


def build_matrix_clauses(facts: list[Term], claims: Sequence[Term]) -> list[RichText]:
    """Return the clauses that follow "let". A hypothesis that a clause expresses is removed from `facts`."""
    terms = [*claims, *facts]
    subterms, free_variables = list(iter_subterms(*terms)), {*term.free for term in terms}
    variables = [part for part in subterms if part in free_variables and isinstance(part.sort, MatrixSort)]
    return [
        *_declare_variables(variables, facts),
        *_declare_matrix_functions(subterms),
        *_declare_real_functions(subterms, facts),
        *_declare_norms(subterms),
    ]


def _declare_variables(variables: Sequence[Term], facts: list[Term]) -> Iterator[RichText]:
    groups: dict[tuple[object, RichText], list[Term]] = {}
    for variable in variables:
        properties = [fact for fact in facts if _describe_matrix(fact, variable)]
        facts[:] = [fact for fact in facts if fact not in properties]
        adjectives = join_list([(_describe_matrix(fact, variable),) for fact in properties])
        if get_shape(variable).kind == CONVEX_SET:
            adjectives = ("nonempty, closed and convex",)
        groups.setdefault((variable.sort, adjectives), []).append(variable)
    for (_, adjectives), (*others, last) in groups.items():
        names = join_texts(", ", *((variable,) for variable in others), (make_term("member", last),))
        yield join_texts(" be ", names, adjectives)


def _describe_matrix(fact: Term, matrix: Term) -> str:
    """Return the adjective by which `fact` describes `matrix`, or an empty string."""
    if fact.op in MATRIX_ADJECTIVES and fact.args[0] is matrix:
        return MATRIX_ADJECTIVES[fact.op]
    left, right = fact.args if fact.op in ("ne", "matrix_eq") else (fact, fact)
    if fact.op == "ne" and (left.op, left.args) == ("det", (matrix,)) and right is fact.coerce(0):
        return "invertible"
    is_idempotent = fact.op == "matrix_eq" and (left.op, left.args) == ("matrix_mul", (matrix, matrix))
    return "idempotent" if is_idempotent and right is matrix else ""


def _declare_matrix_functions(subterms: Sequence[Term]) -> Iterator[RichText]:
    """Declare each sequence or map. `DeclarationBuilder` declares the random ones."""
    applications = [part for part in subterms if part.op == "matrix_apply" and not any(map(is_outcome, part.args))]
    examples = {application.args[0]: application for application in applications}
    for (is_sequence, sort), group in groupby(examples.values(), lambda x: (all(map(is_number, x.args[1:])), x.data)):
        names = [(application.args[0],) for application in group]
        noun, preposition = ("sequence", "in") if is_sequence else ("map", "into")
        nouns = f"{noun}s" if names[1:] else f"a {noun}"
        yield (*join_list(names), f" be {nouns} {preposition} ", make_space(sort))


def _declare_real_functions(subterms: Sequence[Term], facts: list[Term]) -> Iterator[RichText]:
    applications = [part for part in subterms if part.op == "apply" and is_matrix(part.args[-1])]
    for function in dict.fromkeys(application.args[0] for application in applications):
        signatures = {_get_signature(use) for use in subterms if use.op == "apply" and use.args[0] is function}
        *parameters, domain = next(iter(signatures))
        if len(signatures) > 1 or parameters not in ([], [REAL]) or not isinstance(domain, MatrixSort):
            continue
        properties = {fact: adjective for fact in facts if (adjective := _describe_function(fact, function))}
        facts[:] = [fact for fact in facts if fact not in properties]
        name = make_term("indexed", function, make_variable("t")) if parameters else function
        mapping = make_term("mapping", name, make_space(domain))
        subject: RichText = ("each ", mapping) if parameters else (mapping,)
        yield join_texts(" be ", subject, join_list(list(properties.values())) or ("a function",))


def _get_signature(application: Term) -> tuple[object, ...]:
    return tuple(REAL if is_number(argument) else argument.sort for argument in application.args[1:])


def _describe_function(fact: Term, function: Term) -> RichText:
    """Return the adjective by which `fact` describes `function` at all its arguments, or no text."""
    variables = []
    while fact.op == "forall":
        variables.append(fact.args[0])
        fact = fact.args[1]
    bound_function = get_bound_function(fact) if fact.op in FUNCTION_ADJECTIVES else None
    if bound_function is None or bound_function[0] is not function:
        return ()
    points, constants = (fact.args[2:], ()) if fact.op == "has_gradient" else ((), fact.args[2:])
    if variables != [*bound_function[1], *points] or any(constant.free & {*variables} for constant in constants):
        return ()
    if any(constant.args for constant in constants):
        return ()  # a compound constant needs brackets, which the formula has
    return (*constants, FUNCTION_ADJECTIVES[fact.op])


def _declare_norms(subterms: Sequence[Term]) -> Iterator[RichText]:
    uses = [part for part in subterms if part.op in ("named_norm", "dual_norm")]
    for name, shape in dict.fromkeys((use.data, get_shape(use.args[0])) for use in uses):
        norm, dual = (make_term(op, make_variable("·", shape), data=name) for op in ("named_norm", "dual_norm"))
        has_dual = any(use.op == "dual_norm" and use.data == name for use in uses)
        yield (norm, " be a norm on ", make_space(shape), *((" with dual ", dual) if has_dual else ()))
