"""The display form of probability terms, shared by the text and LaTeX printers."""

from collections.abc import Sequence

from symvc.kernel.probability.language import RandomBinding
from symvc.kernel.terms import Sort, Term, get_conjuncts, iter_subterms, make_term, make_variable, substitute

APPLICATIONS = frozenset({"apply", "matrix_apply"})
EXPECTATIONS = frozenset({"expect", "matrix_expect"})


def get_element_kind(term: Term) -> str:
    """Return the kind of an element's sort, such as "class" or "sample", or an empty string for a number."""
    sort = term.sort
    return sort.kind if isinstance(sort, Sort) else ""


def get_element_sort(term: Term) -> Sort | None:
    """Return the sort of an element or, for a sample, of its entries."""
    sort = term.sort
    if not isinstance(sort, Sort):
        return None
    return sort.of if sort.kind == "sample" and isinstance(sort.of, Sort) else sort


def is_outcome(term: Term) -> bool:
    """Return whether `term` is an outcome or a sample of outcomes. These are not printed: X(ω) appears as X."""
    return (sort := get_element_sort(term)) is not None and sort.kind == "outcome"


def get_element_domain(element: Term) -> Term:
    """Return the class of a member, or the distribution of a point or a sample, as a printable variable."""
    sort = get_element_sort(element)
    return make_variable(str(sort.of) if sort else "")


def split_application(application: Term) -> tuple[Term, list[Term], list[Term]]:
    """Return the displayed function, subscripts and arguments: h(z) for H(h, z), X for X(ω), and X_i for X(ω_i)."""
    function, *arguments = application.args
    if get_element_kind(arguments[0]) == "class" and get_element_domain(arguments[0]).name == function.name:
        function = arguments.pop(0)
    hidden = [argument for argument in arguments if is_outcome(argument) and _strip_entry(argument).op == "var"]
    if not hidden:
        is_renamed = function.op == "var" and function.name.endswith("_")  # a number has the same name
        return make_variable(function.name[:-1], function.sort) if is_renamed else function, [], arguments
    if function.op == "var":
        primes = "".join("'" * _strip_entry(argument).name.count("'") for argument in hidden)
        function = make_variable(function.name + primes, function.sort)
    indices = [argument.args[1] for argument in hidden if argument.op == "entry"]
    visible = [argument for argument in arguments if argument not in hidden]
    return function, list(dict.fromkeys([*visible, *indices])), []


def _strip_entry(element: Term) -> Term:
    return element.args[0] if element.op == "entry" else element


def unpack_unconditional(expectation: Term) -> tuple[list[RandomBinding], Term]:
    """Return the bindings of the directly nested expectations that are not conditional, and their body."""
    bindings, body = [], expectation
    while body.op in EXPECTATIONS and body.op == expectation.op and body.args[2].op != "posterior":
        bindings.append(RandomBinding(body.args[0], body.args[2]))
        body = body.args[1]
    return bindings, body


def split_conditional_expectation(expectation: Term) -> tuple[Term, list[Term]] | None:
    """Return the body and the keys of an expectation given random variables, or None for any other expectation.

    It consists of directly nested expectations over distinct outcomes, of which the innermost is conditional.
    """
    variables, keys, body = list[Term](), list[Term](), expectation
    while body.op == "expect" and all(body.args[0].sort != variable.sort for variable in variables):
        variable, inner, law = body.args
        if law.op == "posterior":
            keys += law.args[2:]
            inner = inner if law.args[1] in inner.free - {variable} else substitute(inner, {variable: law.args[1]})
        elif keys:
            break
        variables.append(variable)
        body = inner
    return (body, keys) if keys else None


def get_moment_name(term: Term, body: Term) -> tuple[str, Term]:
    """Return the operator under which the expectation or variance `term` of `body` is printed, and its argument."""
    body = body.args[1] if body.op == "where" else body
    if term.op == "variance":
        return "Var", body
    return ("Prob", body.args[0]) if body.op == "indicator" else ("Expect", body)


def hide_labelled_outcome(labels: Term) -> Term:
    """Return the value of `labels`. Its outcome is renamed, since a prime would print as an independent copy."""
    outcome, value = labels.args
    return substitute(value, {outcome: make_variable(outcome.name.rstrip("'"), outcome.sort)})


def split_expectation(expectation: Term) -> tuple[list[Term], Term]:
    """Return the displayed bound variables, and the body. Outcomes are displayed only if others remain free."""
    bindings, body = unpack_unconditional(expectation)
    bound_variables = [binding.variable for binding in bindings]
    if all(map(is_outcome, bound_variables)) and not any(map(is_outcome, expectation.free)):
        return [], body
    displayed = (v for bound in bound_variables for v in find_random_variables(bound, [body]) or [bound])
    return list(dict.fromkeys(displayed)), body


def find_random_variables(outcome: Term, terms: Sequence[Term]) -> list[Term]:
    """Return the functions in `terms` that depend on `outcome`, which is an outcome or a sample of outcomes."""
    if not is_outcome(outcome):
        return []
    uses = (
        part for part in iter_subterms(*terms) if part.op in APPLICATIONS and outcome in map(_strip_entry, part.args)
    )
    return list(dict.fromkeys(split_application(use)[0] for use in uses))


def get_free_random_name(variable: Term, terms: Sequence[Term]) -> str:
    """Return the displayed name of `variable`. For an outcome, return that of a random variable in which it is free."""
    pending = [term for term in terms if variable in term.free] if is_outcome(variable) else []
    while pending:
        term = pending.pop(0)
        if term.op in APPLICATIONS and variable in map(_strip_entry, term.args):
            return split_application(term)[0].name
        pending = [*(argument for argument in term.args if variable in argument.free), *pending]
    return variable.name


def get_visible_subterms(*terms: Term) -> list[Term]:
    """Return the subterms that are printed, which excludes the definitions of abbreviations."""
    seen: dict[Term, None] = {}

    def visit(term: Term) -> None:
        if term not in seen:
            seen[term] = None
            for argument in term.args[term.op == "named" :]:
                visit(argument)

    for term in terms:
        visit(term)
    return list(seen)


def get_printed_size(term: Term) -> int:
    """Estimate the number of printed symbols in `term`."""
    return len(get_visible_subterms(term)) if "named" in term.ops or "element" in term.ops else term.size


def is_abbreviation(term: Term) -> bool:
    """Return whether `term` is an abbreviation. The template "#1" only prevents merging with an outer expectation."""
    return term.op == "named" and term.data[1] != "#1"


def is_event(term: Term) -> bool:
    """Return whether `term` is an event A, encoded as the formula A(ω) > 0."""
    return term.op == "gt" and term.data == "event"


def get_labelled_class(member: Term, labels: Term) -> Term | None:
    """Return the class of `member` if `labels` are the member's own values, or else None."""
    point, value = labels.args
    if value.op == "apply" and split_application(value) == (member, [], [point]):
        return get_element_domain(member)
    return None


def get_restriction_samples(restriction: Term) -> list[Term]:
    return [argument for argument in restriction.args[1:] if get_element_kind(argument) == "sample"]


def match_value_set(value: Term, formula: Term) -> Term | None:
    """Return the finite set or closed interval S if `formula` states exactly that `value` is in S, or else None."""
    if formula.op == "or" and all(relation.op == "eq" and relation.args[0] is value for relation in formula.args):
        return make_term("set", *(relation.args[1] for relation in formula.args))
    conjuncts = get_conjuncts(formula)
    bounds = [part.args if part.op == "le" else part.args[::-1] for part in conjuncts if part.op in ("le", "ge")]
    if len(bounds) == len(conjuncts) == 2 and bounds[0][1] is value is bounds[1][0]:
        return make_term("interval", bounds[0][0], bounds[1][1])
    return None
