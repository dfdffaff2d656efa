"""The terms that each adjective, noun and predicate of the lexicon states of its subject."""

import re
from collections.abc import Sequence

from symvc.documents.formulas.declarations import ANY_SORT, EXAMPLES, make_declaration
from symvc.documents.formulas.measures import NOT_A_NUMBER, get_density_name, is_distribution_name
from symvc.documents.formulas.relations import GENERIC_INDEX, translate_membership
from symvc.documents.formulas.spaces import REALS, get_dimensions, get_entry_range, make_space
from symvc.documents.formulas.surface_terms import (
    get_symbol,
    is_name,
    iter_numeric_variables,
    make_binder,
    make_expectation,
)
from symvc.documents.prose.array_meanings import ARRAY_MEANINGS, Meaning
from symvc.documents.prose.distributions import bound_generating_function, describe_written_law, split_law
from symvc.kernel.trees import FUNCTION, REAL, get_conjuncts, iter_subterms
from symvc.syntax.latex.ranges import match_integer_range
from symvc.syntax.surface import (
    DOTS,
    ONE,
    TRUE,
    TWO,
    ZERO,
    Node,
    make_and,
    make_node,
    make_number,
    make_tex_list,
    make_variable,
)

GENERIC_LAW = re.compile(r"(?:[dpq]|mu|nu|rho)(?:_\w+)?")
# A formula that quantifies one of these spells out a declaration beside it, for steps on numbers.
PARAPHRASE_VARIABLES = frozenset(map(make_variable, ("lambda''", "h''", "x''", "y''")))
COUNT_LETTER = re.compile(r"[dklmnrstBDJKLMNT](?![a-z])|ell")


def _declare_kind(kind: str) -> Meaning:
    return lambda subject, *details: [make_declaration(kind, subject, *details)]


def _restrict_values(subject: Node, domain: Node) -> Sequence[Node]:
    formula = translate_membership(subject, domain)
    return [make_node("tex.in", subject, domain)] if formula is None else get_conjuncts(formula)


def _is_sign_choice(values: Node | None) -> bool:
    if values is None or values.op != "or":
        return False
    return {equation.args[-1] for equation in values.args} == {ONE, make_node("neg", ONE)}


def _is_sign_cube(domain: Node) -> bool:
    entries = get_entry_range(domain) if len(get_dimensions(domain)) == 1 else None
    return entries is not None and _is_sign_choice(translate_membership(GENERIC_INDEX, entries))


def _describe_uniform(subject: Node, domain: Node) -> Sequence[Node]:
    if subject.op == "var" and _is_sign_cube(domain):
        return [make_declaration("vector", subject, make_space(domain.args[1])), make_declaration("signs", subject)]
    if domain.op == "tex.tuple" and len(domain.args) == 2 and "oo" not in domain.ops:
        return describe_written_law(subject, "Uniform", *domain.args)
    values = translate_membership(subject, domain)
    if values is not None and _is_sign_choice(values):
        return [make_declaration("signs", subject), values]
    probability = make_expectation(make_node("eq", subject, make_variable("v")), "tex.P")
    terms = [make_declaration("uniform", subject, domain)]
    if values is not None:
        terms += get_conjuncts(values)
    if domain.op != "tex.tuple" or len(domain.args) == 1:
        probability_equation = make_node("eq", probability, make_node("div", ONE, _count_members(domain)))
        terms.append(
            make_binder(
                "forall", make_variable("v"), probability_equation, make_node("tex.in", make_variable("v"), domain)
            )
        )
    return terms


def _count_members(domain: Node) -> Node:
    if domain.op == "pow":
        return make_node("pow", _count_members(domain.args[0]), domain.args[1])
    if limits := match_integer_range(make_tex_list(make_node("tex.in", make_variable("v"), domain)), make_tex_list()):
        return limits[2] if limits[1] is ONE else make_node("add", limits[2], make_node("neg", limits[1]), ONE)
    is_listed = domain.op == "tex.set" and domain.ops <= {"tex.set", "num", "neg"}
    return make_number(len(domain.args)) if is_listed else make_node("abs", domain)


def _describe_mean(subject: Node, mean: Node) -> Sequence[Node]:
    return [make_declaration("random", subject), make_node("eq", make_expectation(subject), mean)]


def _describe_variance(op: str) -> Meaning:
    return lambda subject, value: [
        make_declaration("random", subject),
        make_node(op, make_expectation(subject, "tex.Var"), value),
    ]


def describe_law(subject: Node, law: Node) -> Sequence[Node]:
    """Return what `subject ~ law` states. A law that is only a letter is any law."""
    name = get_symbol(law).name.lower() if is_name(law) else ""
    terms = [make_declaration("law", subject, law)]
    kind, parameters = split_law(law)
    if kind:
        return [*terms, *describe_written_law(subject, kind, *parameters)]
    if law.op == "pow" and not _is_sign_cube(law):
        terms.append(make_declaration("iid", subject))
    if law.op == "apply" and name in ("bernoulli", "bern", "ber") and len(law.args) == 2:
        return [*terms, *_describe_bernoulli(subject, law.args[1])]
    if law.op == "apply" and name in ("n", "n_cal", "normal") and len(law.args) == 3:  # a random vector
        mean, variance = law.args[1:]
        terms += [*_describe_mean(subject, mean), *_describe_variance("eq")(subject, variance)]
        return [*terms, *bound_generating_function(subject, variance), make_declaration("gaussian", subject)]
    values = law.args[-1] if law.op == "apply" and name.startswith("unif") and len(law.args) == 2 else law
    if values.op == "tex.set" or _is_sign_cube(values):
        return [*terms, *_describe_uniform(subject, values)]
    base = law.args[0] if law.op == "pow" else law
    if base.op == "var" and GENERIC_LAW.fullmatch(base.name.lower()):
        return terms
    return [*terms, make_declaration("underspecified", subject)]


def _describe_bernoulli(subject: Node, *probability: Node) -> Sequence[Node]:
    means = [make_node("eq", make_expectation(subject), item) for item in probability]
    return [make_declaration("random", subject), *_restrict_values(subject, make_node("tex.set", ZERO, ONE)), *means]


def _describe_two_values(subject: Node, first: Node, probability: Node, second: Node) -> Sequence[Node]:
    complement = make_node("add", ONE, make_node("neg", probability))
    mean = make_node("add", make_node("mul", probability, first), make_node("mul", complement, second))
    return [*_describe_mean(subject, mean), *_restrict_values(subject, make_node("tex.set", first, second))]


def _describe_measurable(subject: Node, information: Node) -> Sequence[Node]:
    """A variable is measurable if and only if it is its own conditional expectation."""
    mean = make_node("tex.E", subject, make_tex_list(), make_tex_list(information))
    return [make_declaration("random", subject), make_node("eq", mean, subject)]


def _describe_unit_sum(subject: Node) -> Sequence[Node]:
    """The terms of a sequence sum to one. The range of the sum is that of the subject's run, if it has one."""
    if subject.op != "apply":
        return [make_declaration("tied", subject)]
    index = subject.args[-1] if subject.args[-1].op == "var" else None
    if index is None:
        return [make_declaration("tied", subject)]
    return [make_node("eq", make_binder("sum", index, subject, TRUE), ONE)]


def _describe_distribution(subject: Node, *size: Node) -> Sequence[Node]:
    """Declare a distribution and its density. The marks stop other interpretations from taking them to be numbers."""
    if not is_distribution_name(subject) or any(arg.op != "num" for arg in subject.args[1:]):
        return [make_declaration(kind, get_symbol(subject)) for kind in ("underspecified", "unsorted")]
    name = get_symbol(subject).name
    spellings = dict.fromkeys((name, get_density_name(name)))
    variables = [make_variable(spelling, sort) for spelling in spellings for sort in (REAL, FUNCTION)]
    kinds = ("underspecified", "unsorted")
    marks = [make_declaration(kind, variable, NOT_A_NUMBER) for variable in variables[:2] for kind in kinds]
    return [*(make_declaration("distribution", variable, *size) for variable in variables), *marks]


def _describe_support(subject: Node, *support: Node) -> Sequence[Node]:
    """Only a named set, or the real line, leaves the number of outcomes open."""
    is_open = all(name.op == "var" for name in support)
    return [] if is_open else [make_declaration("defined", get_symbol(subject), get_symbol(subject))]


def _describe_outcome_count(subject: Node, size: Node) -> Sequence[Node]:
    return _describe_distribution(subject, size) if size.op == "var" else _describe_support(subject, size)


def _describe_densities(subject: Node, *densities: Node) -> Sequence[Node]:
    names = {density.name for density in densities if density.op == "var"}
    is_conventional = subject.op == "var" and get_density_name(subject.name) in names
    return [] if is_conventional else [make_declaration("defined", get_symbol(subject), get_symbol(subject))]


def _describe_risk(kind: str, *maximum: Node) -> Meaning:
    """An error rate is the risk for the 0-1 loss, and has the `maximum` 1."""

    def describe(subject: Node, *_: Node) -> Sequence[Node]:
        if subject.op != "apply" or subject.args[-1].op != "var":
            return [
                *(item for limit in maximum for item in (ZERO <= subject, subject <= limit)),
                make_declaration("real", subject),
            ]
        ranges = [ZERO <= subject, *(subject <= limit for limit in maximum)]
        return [
            make_declaration(kind, subject, *maximum),
            *(make_binder("forall", subject.args[-1], item, TRUE) for item in ranges),
        ]

    return describe


def _describe_minimizer(subject: Node, objective: Node | None = None, *domain: Node) -> Sequence[Node]:
    if objective is None:
        return [make_declaration("minimizer", subject)]
    if DOTS in iter_subterms(objective) and is_name(subject):  # the placeholder is its argument
        return [make_declaration("minimizer", subject, objective, *domain)]
    if not is_name(objective) or not is_name(subject):
        return [make_declaration("tied", variable) for variable in subject.free]
    call = make_node("apply", make_variable(get_symbol(objective).name, FUNCTION), *objective.args[1:])
    last = call.args[-1]
    is_argument = bool(call.args[1:]) and last.op == "var" and last.name[0] == get_symbol(subject).name[0]
    prefix, other = call.args[:-1] if is_argument else call.args, make_variable("h''")
    guard = make_and(*(make_node("tex.in", other, member_set) for member_set in domain))
    minimality = make_node("apply", *prefix, subject) <= make_node("apply", *prefix, other)
    terms = [
        make_binder("forall", other, minimality, guard),
        make_declaration("minimizer", subject, objective, *domain),
    ]
    return [*terms, *(make_node("tex.in", subject, member_set) for member_set in domain)]


def _describe_lipschitz(subject: Node, constant: Node, *domain: Node) -> Sequence[Node]:
    declarations = [make_declaration("lipschitz", subject, constant)]
    if domain:
        return [*declarations, make_declaration("map", subject, *domain, REALS)]
    function, x, y = make_variable(get_symbol(subject).name, FUNCTION), make_variable("x''"), make_variable("y''")
    difference = make_node(
        "abs", make_node("add", make_node("apply", function, x), make_node("neg", make_node("apply", function, y)))
    )
    bound = difference <= make_node("mul", constant, make_node("tex.norm", make_node("add", x, make_node("neg", y))))
    return [
        *declarations,
        make_binder("forall", x, make_binder("forall", y, bound, TRUE), TRUE),
    ]


def _describe_parity(remainder: Node) -> Meaning:
    def describe(subject: Node) -> Sequence[Node]:
        half = make_node("div", make_node("add", subject, make_node("neg", remainder)), TWO)
        return [make_node("integer", subject), make_node("integer", half)]

    return describe


def _describe_count(subject: Node) -> Sequence[Node]:
    if subject.op != "var" or not COUNT_LETTER.match(subject.name):
        return [make_declaration("mentioned", variable) for variable in iter_numeric_variables(subject)]
    return [make_node("integer", subject), make_declaration("count", subject)]


def _describe_nothing(*_: Node) -> Sequence[Node]:
    return []


# These apply to any expression.
NUMERIC: frozendict[str, Meaning] = frozendict(
    positive=lambda subject: [ZERO < subject],
    negative=lambda subject: [subject < ZERO],
    nonnegative=lambda subject: [ZERO <= subject],
    nonpositive=lambda subject: [subject <= ZERO],
    nonzero=lambda subject: [make_node("ne", subject, ZERO)],
    integer=lambda subject: [make_node("integer", subject)],
    natural=lambda subject: [make_node("integer", subject), ZERO <= subject],
    even=_describe_parity(ZERO),
    odd=_describe_parity(ONE),
    probability=lambda subject: [ZERO <= subject, subject <= ONE],
    unit_interval=lambda subject: [ZERO <= subject, subject <= ONE],
    within=lambda subject, *domains: _restrict_values(subject, domains[-1]),
    between=lambda subject, low, high: [low <= subject, subject <= high],
    strictly_between=lambda subject, low, high: [low < subject, subject < high],
    at_most=lambda subject, limit: [subject <= limit],
    at_least=lambda subject, limit: [limit <= subject],
    less=lambda subject, limit: [subject < limit],
    greater=lambda subject, limit: [limit < subject],
    equal=lambda subject, value: [make_node("eq", subject, value)],
    unequal=lambda subject, value: [make_node("ne", subject, value)],
    absolute_at_most=lambda subject, limit: [make_node("abs", subject) <= limit],
    count_things=_describe_count,
    count_data=lambda subject: [*_describe_count(subject), make_declaration("size", EXAMPLES, subject)],
    one_of=lambda subject, *values: _restrict_values(subject, make_node("tex.set", *values)),
    nothing=_describe_nothing,
    generic=_describe_nothing,
    datum=_describe_nothing,
)
# These apply to a name.
DECLARATIVE: frozendict[str, Meaning] = frozendict(
    ARRAY_MEANINGS,
    real=_declare_kind("real"),
    arbitrary=lambda subject: [make_declaration("real", subject, ANY_SORT)],
    number=lambda subject: [make_declaration("fixed", subject), make_declaration("number", subject)],
    constant=_declare_kind("fixed"),
    parameter=_declare_kind("parameter"),
    count=lambda subject: [make_node("integer", subject), make_declaration("count", subject)],
    random=_declare_kind("random"),
    event=lambda subject: [make_declaration("random", subject), make_declaration("event", subject)],
    draws=_declare_kind("random"),
    independent_of=lambda subject, other: [
        make_declaration("independent_of", subject, other),
        *(make_declaration("independent_of", name, subject) for name in [other] if is_name(name)),
    ],
    independent_of_data=lambda subject: [make_declaration("independent_of", subject, EXAMPLES)],
    copy=_declare_kind("copy"),
    copy_of=_declare_kind("copy"),
    measurable=_describe_measurable,
    filtration=_describe_nothing,  # its notation implies that
    signs=_declare_kind("signs"),
    weighted=_declare_kind("weighted"),
    law=describe_law,
    uniform=_describe_uniform,
    bernoulli=_describe_bernoulli,
    success_probability=lambda subject, value: _describe_mean(subject, value),
    two_valued=_describe_two_values,
    mean=_describe_mean,
    centered=lambda subject: _describe_mean(subject, ZERO),
    variance=_describe_variance("eq"),
    unit_variance=lambda subject: _describe_variance("eq")(subject, ONE),
    variance_at_most=_describe_variance("le"),
    lipschitz=_describe_lipschitz,
    vector=_declare_kind("vector"),
    unit=lambda subject: [make_declaration("vector", subject), make_node("eq", make_node("tex.norm", subject), ONE)],
    weights=lambda subject: (
        [ZERO <= subject, *_describe_unit_sum(subject)] if subject.args else _describe_distribution(subject)
    ),
    distribution=_describe_distribution,
    distribution_on=lambda subject, support: [*_describe_distribution(subject), *_describe_support(subject, support)],
    support=_describe_support,
    densities=_describe_densities,
    outcome_count=_describe_outcome_count,
    sums_to_one=_describe_unit_sum,
    set=_declare_kind("set"),
    function=_declare_kind("function"),
    class_within=_declare_kind("class"),
    cardinality=lambda subject, size: [
        make_node("eq", make_node("abs", subject), size),
        make_declaration("set", subject),
    ],
    event_that=lambda subject, event: [make_node("tex.define", subject, make_node("tex.event", event))],
    empirical_error=_describe_risk("empirical risk", ONE),
    empirical_risk=_describe_risk("empirical risk"),
    error=_describe_risk("risk", ONE),
    risk=_describe_risk("risk"),
    empirical_minimizer=lambda subject: [make_declaration("minimiser", subject, ONE)],
    risk_minimizer=lambda subject, *_: [make_declaration("minimiser", subject, ZERO)],
    minimizer=_describe_minimizer,
    function_class=_declare_kind("class"),
)
# What authors usually mean as well, and do not state.
CONVENTIONAL: frozendict[str, Meaning] = frozendict(natural=lambda subject: [ONE <= subject])


def describe_function_values(subject: Node, domain: Node) -> Sequence[Node]:
    """Return that the function `subject` of one argument takes its values in `domain`."""
    call = make_node("apply", make_variable(get_symbol(subject).name, FUNCTION), make_variable("z''"))
    return [make_binder("forall", make_variable("z''"), item, TRUE) for item in _restrict_values(call, domain)]


def describe_sequence_sum(subject: Node, low: Node, high: Node) -> Node:
    return make_node(
        "eq", make_binder("sum", GENERIC_INDEX, subject, make_node("tex.span", GENERIC_INDEX, low, high)), ONE
    )
