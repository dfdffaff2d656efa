"""Print probability terms in the notation of `symvc.probability`. A claim parses back under its declarations."""

from collections.abc import Callable, Iterator, Sequence

from symvc.kernel.probability.language import RandomBinding, is_random
from symvc.kernel.terms import TRUE, ZERO, Term, iter_subterms, make_term
from symvc.printing.elements import (
    APPLICATIONS,
    EXPECTATIONS,
    find_random_variables,
    get_element_domain,
    get_labelled_class,
    get_moment_name,
    get_restriction_samples,
    hide_labelled_outcome,
    is_outcome,
    split_application,
    split_conditional_expectation,
    unpack_unconditional,
)

type TermFormatter = Callable[[Term], str]


def _format_call(name: str, format_term: TermFormatter, *arguments: Term, **keywords: Sequence[str]) -> str:
    """Format a call. A keyword with no items is omitted, and one with several has a list."""
    parts = list(map(format_term, arguments))
    for keyword, items in keywords.items():
        if items:
            parts.append(f"{keyword}=[{', '.join(items)}]" if items[1:] else f"{keyword}={items[0]}")
    return f"{name}({', '.join(parts)})"


def format_expectation(term: Term, format_term: TermFormatter) -> str:
    """Format an expectation, a conditional expectation or a variance."""
    expectation = term if term.op in EXPECTATIONS else term.args[0]
    if conditional := split_conditional_expectation(expectation):
        body, keys = conditional
        name, argument = get_moment_name(term, body)
        return _format_call(name, format_term, argument, given=list(map(format_term, keys)))
    bindings, body = unpack_unconditional(expectation)
    over: list[str] = []
    if not all(is_outcome(variable) for variable, _ in bindings) or any(map(is_random, term.free)):
        over = [name for binding in bindings for name in _iter_binding_names(binding, body, format_term)]
    given = [format_term(body.args[0])] if term.op == "conditional" else []
    name, argument = get_moment_name(term, body)
    return _format_call(name, format_term, argument, over=over, given=given)


def _iter_binding_names(binding: RandomBinding, body: Term, format_term: TermFormatter) -> Iterator[str]:
    """Yield the names that select `binding` in `over=`. An outcome has no name, so its random variables stand in."""
    outcome, law = binding
    # The entries of `X.copies(n)` print as X[i], but X alone is another variable.
    copied_functions = {
        split_application(subterm)[0]
        for subterm in iter_subterms(body)
        if subterm.op in APPLICATIONS and len(subterm.args) == 2 and not outcome.name.endswith("'")
    }
    for variable in find_random_variables(outcome, [body]) or [outcome]:
        is_copied = law.op == "iid" and variable in copied_functions
        yield f"{variable.name}.copies({format_term(law.args[1])})" if is_copied else variable.name


def _format_extremum(term: Term, format_term: TermFormatter) -> str:
    condition, body = term.args[1].args
    where = [] if condition is TRUE else [format_term(condition)]
    return _format_call(term.op.capitalize(), format_term, term.args[0], body, where=where)


def _format_class(member: Term, labels: Term, format_term: TermFormatter) -> str:
    domain = get_labelled_class(member, labels)
    return f"{{{format_term(labels.args[1])} for {member.name}}}" if domain is None else domain.name


def _format_count(count: Term, format_term: TermFormatter) -> str:
    member, key = count.args
    if key is member:
        return f"{get_element_domain(member).name}.size"
    function_class = _format_class(member, key.args[0], format_term)
    return _format_call(f"{function_class}.dichotomies", format_term, *get_restriction_samples(key))


def _format_class_sum(term: Term, format_term: TermFormatter) -> str:
    member, body, count = term.args
    samples = get_restriction_samples(count.args[1])
    return _format_call("SumOver", format_term, member, body, on=list(map(format_term, samples)))


def _format_abbreviation(term: Term, format_term: TermFormatter) -> str:
    name, spelling = term.data
    if spelling == "#1":
        return format_term(term.args[1])
    return _format_call(name, format_term, *term.args[1:]) if term.args[1:] else str(name)


def format_application(term: Term, format_term: TermFormatter) -> str:
    function, subscripts, arguments = split_application(term)
    name = format_term(function)
    if subscripts:
        name += f"[{', '.join(map(format_term, subscripts))}]"
    return _format_call(name, format_term, *arguments) if arguments else name


def _format_history(history: Term, format_term: TermFormatter) -> str:
    """Format a level of a filtration, which starts at 0, or the first variables of a sequence."""
    _, labels, first, last = history.args
    name = format_term(labels.args[1].args[0])
    return f"{name}[{format_term(last)}]" if first is ZERO else _format_call(f"{name}.up_to", format_term, last)


RULES: dict[str, Callable[[Term, TermFormatter], str]] = {
    "expect": format_expectation,
    "variance": format_expectation,
    "conditional": format_expectation,
    "history": _format_history,
    "labels": lambda term, format_term: format_term(hide_labelled_outcome(term)),
    "determined": lambda term, format_term: _format_call(
        "Measurable", format_term, term.args[0], given=list(map(format_term, term.args[1:]))
    ),
    "sup": _format_extremum,
    "inf": _format_extremum,
    "exists": lambda term, format_term: _format_call("Some", format_term, *term.args),
    "sign": lambda term, format_term: format_term(term.args[0]),
    "entry": lambda term, format_term: "{}[{}]".format(*map(format_term, term.args)),
    "replaced": lambda term, format_term: _format_call(
        f"{format_term(term.args[0])}.replacing", format_term, *term.args[1:]
    ),
    "chosen": lambda term, format_term: _format_call(term.args[0].name, format_term, *term.args[1:]),
    "representative": lambda term, format_term: f"{term.args[0].name}[{format_term(term.args[2])}]",
    "count": _format_count,
    "growth": lambda term, format_term: _format_call(
        f"{_format_class(term.args[0], term.args[1], format_term)}.growth", format_term, term.args[2]
    ),
    "vcdim": lambda term, format_term: f"{_format_class(term.args[0], term.args[1], format_term)}.vcdim",
    "maxgrowth": lambda term, format_term: _format_call("max_growth", format_term, *term.args),
    "over": _format_class_sum,
    "named": _format_abbreviation,
    "distribution": lambda term, format_term: _format_call(term.data, format_term, *term.args),
    "distributed": lambda term, format_term: f"{format_term(term.args[1])} ~ {format_term(term.args[3])}",
    "integrable": lambda term, format_term: _format_call("exists", format_term, make_term("expect", *term.args)),
    "bounded": lambda term, format_term: _format_call("exists", format_term, make_term("sup", *term.args)),
}
