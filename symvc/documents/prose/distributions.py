"""What the name of a distribution, in a formula or in words, states of a random variable.

The statement is the relation tex.distributed (subject, parameters...), whose data is the kernel's name for it.
"""

import re
from collections.abc import Collection, Mapping, Sequence

from symvc.documents.formulas.declarations import make_declaration
from symvc.documents.formulas.surface_terms import get_symbol, is_name, make_binder, make_expectation
from symvc.kernel.trees import FUNCTION, iter_subterms
from symvc.syntax.surface import ONE, PI, TRUE, TWO, ZERO, Node, make_node, make_number, make_variable

# The detail of a mark that holds only where the variable's distribution is not used.
LAW_MARK = make_variable("its distribution")
AMBIGUOUS = "tex.ambiguous"  # the operator around a statement that is only assumed
# The lexicon's names of distributions, each with the features that give its parameters and have no other meaning.
LAW_DETAILS = frozendict(
    dict.fromkeys(("standard_normal", "normal_density", "normal_cdf"), ())
    | dict.fromkeys(("poisson", "exponential"), ("success_probability", "rate"))
    | dict.fromkeys(("binomial", "sub_exponential"), ("parameters",)),
    normal=("deviation",),
    geometric=("success_probability",),
    chi_squared=("degrees",),
    sub_gaussian=("success_probability", "variance_proxy"),
)
# Each spelling in lower case, with the number of parameters.
SPELLINGS = frozendict(
    Normal=("n|normal|norm|gaussian|gauss", 2),
    Uniform=("u|unif|uniform", 2),
    Exponential=("exp|expo|exponential", 1),
    ChiSquared=("chi", 1),
    Binomial=("b|bi|bin|binom|binomial", 2),
    Poisson=("po|poi|pois|poiss|poisson", 1),
    Geometric=("geo|geom|geometric", 1),
    SubGaussian=("subg|sg|subgaussian", 1),
)
MATRIX_NAME = re.compile(r"(I|Id|Sigma|Lambda|K|C|V|A)(_.*|'*)")
COUNT_NAME = re.compile(r"[dkmnKMN]")
SIGMA_NAME = re.compile(r"sigma(_\w+)?")
NON_NUMBERS = frozenset({"vector", "set", "function", "function_class", "within"})


def split_law(law: Node) -> tuple[str, Sequence[Node]]:
    """Return the kernel's name for the distribution `law` and its parameters as written, or an empty name."""
    if law.op == "pow" and law.args[1] is TWO and is_name(base := law.args[0]):
        stem, _, subscript = get_symbol(base).name.partition("_")
        degrees = [make_number(int(subscript)) if subscript.isdigit() else make_variable(subscript)]
        is_chi = stem == "chi" and (subscript.isalnum() if base.op == "var" else len(base.args) == 2)
        return ("ChiSquared", base.args[1:] or degrees) if is_chi else ("", ())
    *letters, call = law.args if law.op == "mul" else (law,)  # without a font, Bin(n, p) is a product of letters
    if call.op not in ("apply", "exp") or any(letter.op != "var" for letter in letters):
        return "", ()
    name, arguments = (call.args[0].name, call.args[1:]) if call.op == "apply" else ("exp", call.args)
    spelling = "".join([*(letter.name for letter in letters), name]).removesuffix("_cal").lower()
    if len(arguments) == 1 and arguments[0].op == "tex.tuple":
        arguments = arguments[0].args
    for kind, (pattern, parameter_count) in SPELLINGS.items():
        if re.fullmatch(pattern, spelling) and len(arguments) == parameter_count and kind != "ChiSquared":
            return (kind, arguments) if all(map(_is_number, arguments)) else ("", ())
    return "", ()


def is_named_law(term: Node | None) -> bool:
    """Return whether `term` can only be a distribution. B(x, r) may be a ball, and exp(x) a number."""
    if term is None or not (kind := split_law(term)[0]):
        return False
    return kind in ("Normal", "ChiSquared") or (term.op == "apply" and len(term.args[0].name.removesuffix("_cal")) > 2)


def _is_number(term: Node) -> bool:
    has_matrix = any(MATRIX_NAME.fullmatch(name.name) or name.name.endswith("_bf") for name in term.free)
    return not has_matrix and not any(op.startswith("tex.") or op == "oo" for op in term.ops)


def _has_square(term: Node) -> bool:
    return any(part.op == "pow" and part.args[1] is TWO for part in iter_subterms(term))


def _mark_ambiguous(subject: Node, terms: Sequence[Node]) -> list[Node]:
    """Return `terms` as assumptions, which cannot refute a step."""
    assumed = (term if term.op == "is" else make_node(AMBIGUOUS, term) for term in terms)
    return [*assumed, make_declaration("underspecified", subject)]


def describe_distribution(subject: Node, kind: str, *parameters: Node) -> list[Node]:
    """Return that `subject` has the distribution `kind`. The second parameter of a Normal is its variance."""
    terms = [make_declaration("random", subject), make_declaration("underspecified", subject, LAW_MARK)]
    if kind == "Normal":
        mean, variance = parameters
        terms.append(make_node("eq", make_expectation(subject), mean))
        terms.append(make_node("eq", make_expectation(subject, "tex.Var"), variance))
        is_square = variance.op == "pow" and variance.args[1] is TWO and is_name(variance.args[0])
        if is_square and SIGMA_NAME.fullmatch(get_symbol(variance.args[0]).name):
            parameters = mean, variance.args[0]
        elif variance is not ONE:
            parameters = mean, make_node("sqrt", variance)
    if kind == "Uniform":
        terms += (parameters[0] <= subject, subject <= parameters[1])
    return [*terms, make_node("tex.distributed", subject, *parameters, data=kind)]


def describe_written_law(subject: Node, kind: str, *parameters: Node) -> list[Node]:
    """Return what `subject ~ kind(parameters)` states. Where authors differ on the parameters, it is only assumed."""
    last = parameters[-1]
    if kind == "SubGaussian":
        return describe_sub_gaussian(subject, last, is_proxy=True)
    is_ambiguous = {
        "Normal": last is not ONE and not _has_square(last),  # a variance or a standard deviation
        "Exponential": last is not ONE,  # a rate or a mean
        "Geometric": True,  # from 0 or from 1
        "Uniform": parameters[0] in (ZERO, ONE) and last.op == "var" and bool(COUNT_NAME.fullmatch(last.name)),
    }.get(kind)
    terms = describe_distribution(subject, kind, *parameters)
    return _mark_ambiguous(subject, terms) if is_ambiguous else terms


def bound_generating_function(subject: Node, proxy: Node, scale: Node | None = None) -> list[Node]:
    rate = make_variable("lambda''")
    deviation = make_node("add", subject, make_node("neg", make_expectation(subject)))
    moment = make_expectation(make_node("exp", make_node("mul", rate, deviation)))
    bound = make_node("exp", make_node("div", make_node("mul", make_node("pow", rate, TWO), proxy), TWO))
    guard = TRUE if scale is None else make_node("abs", rate) <= make_node("div", ONE, scale)
    return [make_declaration("random", subject), make_binder("forall", rate, moment <= bound, guard)]


def describe_sub_gaussian(subject: Node, parameter: Node, is_proxy: bool = False) -> list[Node]:
    """Return the bound for `parameter`: a variance proxy if `is_proxy` or if it is a square, and else its root."""
    is_square = parameter.op != "sqrt" and _has_square(parameter)
    terms = bound_generating_function(subject, parameter if is_proxy or is_square else make_node("pow", parameter, TWO))
    is_sigma = parameter.op == "sqrt" or any(SIGMA_NAME.fullmatch(name.name) for name in parameter.free)
    is_clear = parameter is ONE or is_square or is_sigma != is_proxy
    return terms if is_clear else [*terms, make_declaration("underspecified", subject)]


def _describe_sub_exponential(subject: Node, parameters: Sequence[Node]) -> list[Node] | None:
    if len(parameters) != 2:
        return None
    first, scale = parameters
    terms = bound_generating_function(subject, first if _has_square(first) else make_node("pow", first, TWO), scale)
    return [*terms, make_declaration("underspecified", subject)]  # some authors have the variance proxy first


def _define_normal_function(subject: Node, meaning: str) -> list[Node] | None:
    x = make_variable("x") if subject.op == "var" else subject.args[-1]
    if x.op != "var" or len(subject.args) > 2:
        return None
    if meaning == "normal_density":
        height = make_node("exp", make_node("neg", make_node("div", make_node("pow", x, TWO), TWO)))
        body = make_node("div", height, make_node("sqrt", make_node("mul", TWO, PI)))
    else:
        body = make_node(
            "div", make_node("add", ONE, make_node("erf", make_node("div", x, make_node("sqrt", TWO)))), TWO
        )
    call = make_node("apply", make_variable(get_symbol(subject).name, FUNCTION), x)
    return [make_node("tex.define", call, body)]


def is_law_detail(meaning: str, meanings: Collection[str]) -> bool:
    """Return whether `meaning` only completes the name of a distribution among `meanings`."""
    return any(meaning in (*LAW_DETAILS[name], "density") for name in meanings if name in LAW_DETAILS)


def describe_in_words(subject: Node, meaning: str, details: Mapping[str, Sequence[Node]]) -> Sequence[Node] | None:
    """Return what the lexicon's `meaning` states, or None. `details` are the phrase's meanings, with their values."""
    values = {name: arguments[0] for name, arguments in details.items() if arguments}
    values |= {
        name: x for name, x, word in (("mean", ZERO, "centered"), ("variance", ONE, "unit_variance")) if word in details
    }
    parameter = values.get(meaning, values.get("success_probability"))
    if meaning in ("normal_density", "normal_cdf"):
        return _define_normal_function(subject, meaning)
    if not NON_NUMBERS.isdisjoint(details):
        return None
    match meaning:
        case "standard_normal":
            return describe_distribution(subject, "Normal", ZERO, ONE)
        case "normal" if "mean" in values and values.keys() & {"variance", "deviation"}:
            variance = values["variance"] if "variance" in values else make_node("pow", values["deviation"], TWO)
            is_scalar = _is_number(variance) and _is_number(values["mean"])
            return describe_distribution(subject, "Normal", values["mean"], variance) if is_scalar else None
        case "exponential" if "rate" in values or "mean" in values:
            rate = values["rate"] if "rate" in values else make_node("div", ONE, values["mean"])
            return describe_distribution(subject, "Exponential", rate)
        case "poisson" if (mean := values.get("mean", values.get("rate", parameter))) is not None:
            return describe_distribution(subject, "Poisson", mean)
        case "exponential" | "geometric" if parameter is not None:
            return describe_written_law(subject, meaning.capitalize(), parameter)
        case "binomial" if len(details.get("parameters", ())) == 2:
            return describe_distribution(subject, "Binomial", *details["parameters"])
        case "chi_squared" if "degrees" in values:
            return describe_distribution(subject, "ChiSquared", values["degrees"])
        case "sub_gaussian" if "variance_proxy" in values:
            return describe_sub_gaussian(subject, values["variance_proxy"], is_proxy=True)
        case "sub_gaussian" if parameter is not None:
            return describe_sub_gaussian(subject, parameter)
        case "sub_exponential":
            pair = details.get("parameters") or details[meaning]
            return _describe_sub_exponential(
                subject, pair[0].args if len(pair) == 1 and pair[0].op == "tex.tuple" else pair
            )
    return None
