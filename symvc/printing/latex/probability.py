"""LaTeX rules for expectations, probabilities, suprema, samples and the cardinalities of classes."""

from collections.abc import Sequence

from symvc.kernel.terms import INTEGER, TRUE, ZERO, Term, make_term, make_variable
from symvc.printing.elements import (
    get_element_domain,
    get_element_kind,
    get_labelled_class,
    get_moment_name,
    get_restriction_samples,
    hide_labelled_outcome,
    match_value_set,
    split_conditional_expectation,
    split_expectation,
)
from symvc.printing.latex.functions import format_call, format_subscripted
from symvc.printing.latex.logic import format_declaration
from symvc.printing.latex.printer import (
    TALL_CONSTRUCT,
    LatexFragment,
    LatexPrinter,
    PrintRule,
    add_delimiters,
    make_template_rule,
)
from symvc.printing.symbols import brace_script
from symvc.printing.written_form import Precedence

# `Notation.symbols` can override each of these by name.
OPERATORS = {"Expect": r"\mathbb{E}", "Prob": r"\mathbb{P}", "Var": r"\operatorname{Var}", "growth": r"\Pi"}


def _get_operator_symbol(printer: LatexPrinter, name: str) -> str:
    return printer.notation.symbols.get(name) or OPERATORS[name]


def _format_moment(printer: LatexPrinter, name: str, variables: list[Term], body: str) -> LatexFragment:
    names = []
    for variable in variables:
        names.append(printer.format_term(variable))
        if get_element_kind(variable) == "space":
            names[-1] += rf" \sim {printer.format_term(get_element_domain(variable))}"
    subscript = f"_{brace_script(','.join(names))}" if variables else ""
    argument = add_delimiters(body, "[", "]") if name == "Expect" else add_delimiters(body)
    return LatexFragment(_get_operator_symbol(printer, name) + subscript + argument, Precedence.POWER)


def _format_keys(printer: LatexPrinter, keys: Sequence[Term]) -> str:
    return ", ".join(printer.format_term(hide_labelled_outcome(key) if key.op == "labels" else key) for key in keys)


def _format_given(printer: LatexPrinter, name: str, variables: list[Term], body: Term, *given: Term) -> LatexFragment:
    left, right = printer.format_term(body), _format_keys(printer, given)
    bar = r" \;\middle\vert\; " if TALL_CONSTRUCT.search(left + right) else r" \mid "
    return _format_moment(printer, name, variables, left + bar + right)


def _format_history(printer: LatexPrinter, history: Term) -> LatexFragment:
    """Format a level of a filtration, which starts at 0, or the first variables of a sequence."""
    _, labels, first, last = history.args
    name = printer.format_term(make_variable(labels.args[1].args[0].name), Precedence.ATOM)
    entries = [format_subscripted(printer, name, [index]) for index in (first, last)]
    return LatexFragment(entries[1] if first is ZERO else r", \dots, ".join(entries))


def _format_measurability(printer: LatexPrinter, formula: Term) -> LatexFragment:
    variable, keys = _format_keys(printer, formula.args[:1]), _format_keys(printer, formula.args[1:])
    return LatexFragment(rf"{variable} \in \sigma({keys})", Precedence.RELATION)


def _format_expectation(printer: LatexPrinter, term: Term) -> LatexFragment:
    if conditional := split_conditional_expectation(term.args[0] if term.op == "variance" else term):
        name, argument = get_moment_name(term, conditional[0])
        return _format_given(printer, name, [], argument, *conditional[1])
    variables, body = split_expectation(term.args[0] if term.op == "variance" else term)
    name, argument = get_moment_name(term, body)
    return _format_moment(printer, name, variables, printer.format_term(argument))


def _format_conditional(printer: LatexPrinter, term: Term) -> LatexFragment:
    variables, guarded = split_expectation(term.args[0])
    name, argument = get_moment_name(term, guarded)
    return _format_given(printer, name, variables, argument, guarded.args[0])


def _format_extremum(printer: LatexPrinter, term: Term) -> LatexFragment:
    variable, (condition, body) = term.args[0], term.args[1].args
    subscripts = [format_declaration(printer.inline_printer, variable)]
    if (values := match_value_set(variable, condition)) is not None and values.op == "set":
        subscripts = [rf"{printer.format_term(variable)} \in {printer.inline_printer.format_term(values)}"]
    elif condition is not TRUE:
        # A condition on the variable alone also declares it, as in sup over 0 < x < 1.
        if condition.free == {variable} and not get_element_kind(variable) and variable.sort != INTEGER:
            subscripts.clear()
        subscripts.append(printer.inline_printer.format_term(condition))
    limits, text = brace_script(r",\, ".join(subscripts)), printer.format_term(body, Precedence.QUOTIENT)
    space = r"\, " if text.startswith(r"\lvert") else " "
    return LatexFragment(rf"\{term.op}_{limits}{space}{text}", Precedence.PRODUCT, greedy=True)


def _format_sample_entry(printer: LatexPrinter, term: Term) -> LatexFragment:
    """Format the entries of S as z_1, z_2..., and those of S' as z_1', z_2'..."""
    sample, index = term.args
    if sample.op == "var" and sample.name.rstrip("'") == "S":
        sample = make_variable("z" + sample.name[1:])
    return LatexFragment(format_subscripted(printer, printer.format_term(sample, Precedence.ATOM), [index]))


def _format_replaced_sample(printer: LatexPrinter, term: Term) -> LatexFragment:
    sample, index, point = map(printer.inline_printer.format_term, term.args)
    return LatexFragment(rf"{sample}[{index} \mapsto {point}]")


def _format_chosen_member(printer: LatexPrinter, term: Term) -> LatexFragment:
    """Format a member h that is chosen from S as h_S, and the output of an algorithm A as A(S)."""
    rule, *arguments = term.args
    if rule.name[0].islower() and "#" not in printer.format_term(rule):
        return LatexFragment(format_subscripted(printer, printer.format_term(rule), arguments))
    return format_call(printer, rule.name, arguments)


def _format_class(printer: LatexPrinter, member: Term, labels: Term) -> str:
    if (domain := get_labelled_class(member, labels)) is not None:
        return printer.format_term(domain)
    return rf"\{{{printer.inline_printer.format_term(labels)} : {format_declaration(printer, member)}\}}"


def _format_counted_set(printer: LatexPrinter, count: Term) -> str:
    """Format the class, or its restriction to a sample."""
    member, key = count.args
    if key is member:
        return printer.format_term(get_element_domain(member))
    samples = r" \cup ".join(map(printer.format_term, get_restriction_samples(key)))
    return rf"{_format_class(printer, member, key.args[0])}\vert_{brace_script(samples)}"


def _format_cardinality(printer: LatexPrinter, term: Term) -> LatexFragment:
    if term.args[0] is term.args[1]:
        return LatexFragment(rf"\lvert {_format_counted_set(printer, term)} \rvert")
    return LatexFragment(rf"\bigl\lvert {_format_counted_set(printer, term)} \bigr\rvert")


def _format_growth_function(printer: LatexPrinter, term: Term) -> LatexFragment:
    member, labels, size = term.args
    spelling, name = _get_operator_symbol(printer, "growth"), _format_class(printer, member, labels)
    if "#" not in spelling and "_" not in spelling:
        spelling += "_" + brace_script(name)
    return LatexFragment(spelling.replace("#1", f"{{{name}}}") + add_delimiters(printer.format_term(size)))


def _format_vc_dimension(printer: LatexPrinter, term: Term) -> LatexFragment:
    spelling = printer.notation.symbols.get("vcdim") or r"\operatorname{VCdim}"
    name = _format_class(printer, *term.args)
    return LatexFragment(spelling.replace("#1", f"{{{name}}}") if "#" in spelling else f"{spelling}({name})")


def _format_class_sum(printer: LatexPrinter, term: Term) -> LatexFragment:
    member, body, count = term.args
    limits = rf"_{{{printer.format_term(member)} \in {_format_counted_set(printer, count)}}}"
    summand = printer.format_term(body, Precedence.QUOTIENT)
    return LatexFragment(rf"\sum{limits} {summand}", Precedence.PRODUCT, greedy=True)


def _format_abbreviation(printer: LatexPrinter, term: Term) -> LatexFragment:
    name, spelling = term.data
    if spelling == "#1":
        return printer.format_fragment(term.args[1])
    return format_call(printer, name, term.args[1:], spelling)


def _format_distribution(printer: LatexPrinter, term: Term) -> LatexFragment:
    name, parameters = rf"\operatorname{{{term.data}}}", term.args
    if term.data == "Normal":  # by convention, the second parameter is the variance
        mean, deviation = parameters
        variance = deviation.args[0] if deviation.op == "sqrt" else deviation**2
        name, parameters = r"\mathcal{N}", (mean, variance)
    return LatexFragment(name + add_delimiters(printer.format_list(parameters)))


def _make_existence_rule(op: str) -> PrintRule:
    return lambda printer, term: LatexFragment(
        printer.format_term(make_term(op, *term.args)) + r" \text{ exists}", Precedence.RELATION
    )


RULES: dict[str, PrintRule] = {
    "expect": _format_expectation,
    "variance": _format_expectation,
    "history": _format_history,
    "determined": _format_measurability,
    "conditional": _format_conditional,
    "sup": _format_extremum,
    "inf": _format_extremum,
    "sign": lambda printer, term: printer.format_fragment(term.args[0]),
    **dict.fromkeys(("entry", "indexed"), _format_sample_entry),
    "replaced": _format_replaced_sample,
    "chosen": _format_chosen_member,
    "representative": lambda printer, term: LatexFragment(
        format_subscripted(printer, printer.format_term(term.args[0]), term.args[2:])
    ),
    "labels": make_template_rule(r"%s \mapsto %s", Precedence.RELATION),
    "count": _format_cardinality,
    "growth": _format_growth_function,
    "vcdim": _format_vc_dimension,
    "maxgrowth": lambda printer, term: format_call(printer, "max_growth", term.args, "B"),
    "counted": lambda printer, term: LatexFragment(_format_counted_set(printer, term.args[0])),
    "over": _format_class_sum,
    "named": _format_abbreviation,
    "integrable": _make_existence_rule("expect"),
    "bounded": _make_existence_rule("sup"),
    "fixed": make_template_rule(r"%s \text{ is fixed}", Precedence.RELATION),
    "distribution": _format_distribution,
    "distributed": lambda printer, term: LatexFragment(
        rf"{printer.format_term(term.args[1])} \sim {printer.format_term(term.args[3])}", Precedence.RELATION
    ),
    "coin": make_template_rule(r"\{\pm 1\}"),
    "iid": make_template_rule("%s^{%s}"),
}
