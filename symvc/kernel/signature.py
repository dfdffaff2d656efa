"""The operator table. One entry defines an operator: its sorts, its lowering, its domain and its values.

A function in an entry that builds or inspects terms is called as `function(term, *term.args)`. It builds terms by the
methods of `term`, so this module need not import `terms.py`, whose constructors read the table.
"""

from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import partial, reduce
from itertools import chain, cycle
from math import prod

from flint import arb, arb_series, fmpq

from symvc.kernel import intervals
from symvc.kernel.intervals import NONNEGATIVE, RATIONAL_ONE, RATIONAL_ZERO, REAL_LINE, Interval
from symvc.kernel.linear_algebra.operators import LINEAR_ALGEBRA_OPERATORS, is_euclidean_norm
from symvc.kernel.operator_definition import Operator, Parameter, RangeFunction, make_true
from symvc.kernel.oracles import balls
from symvc.kernel.sorts import (
    BOOL,
    DISTRIBUTION,
    ELEMENT_KINDS,
    FUNCTION,
    GUARDED,
    HISTORY,
    INTEGER,
    LABELLING,
    MATRIX,
    NOTATION,
    NUMERIC_SORTS,
    RADEMACHER_SORT,
    REAL,
    RESTRICTION,
    UNBOUNDED,
    UNBOUNDED_BELOW,
    VARIABLE_KINDS,
    Sort,
    SortError,
    TermSort,
    format_sort,
    get_kind,
)
from symvc.kernel.trees import Tree, make_fresh_variable, substitute

NUMBER, FORMULA, ELEMENT, SAMPLE = NUMERIC_SORTS, (BOOL,), ELEMENT_KINDS, ("sample",)
INDEX, UPPER_LIMIT, VALUE = (INTEGER,), (*NUMBER, UNBOUNDED), (*NUMBER, *ELEMENT, "law", MATRIX)
ANYTHING = (*VARIABLE_KINDS, BOOL, NOTATION)
CLASS_KEY = (*ELEMENT, RESTRICTION)


def _join_sorts(*sorts: TermSort) -> TermSort:
    return INTEGER if all(sort == INTEGER for sort in sorts) else REAL


_define_binder = partial(Operator, is_binder=True)
_define_written = partial(Operator, is_written=True, domain=None)
_define_variadic = partial(Operator, result=_join_sorts, rest=(NUMBER,))


def _make_integer_condition(x: Tree) -> Tree:
    return x.make("true") if x.sort == INTEGER else x.make("integer", x)


def _make_nonzero_condition(x: Tree) -> Tree:
    return x.make("ne", x.coerce(0), x)


def _lift_range(function: Callable[[Interval], Interval]) -> Callable[..., Interval]:
    return lambda get_range, _, x: function(get_range(x))


def _fold_ranges(function: Callable[[Interval, Interval], Interval]) -> Callable[..., Interval]:
    return lambda get_range, _, *args: reduce(function, map(get_range, args))


def _get_product_range(get_range: RangeFunction, term: Tree, first: Tree, *rest: Tree) -> Interval:
    if first.op == "num":
        return intervals.scale(get_range(term.make("mul", *rest) if rest[1:] else rest[0]), first.data)
    return reduce(intervals.multiply, map(get_range, term.args))


def _get_power_domain(term: Tree, base: Tree, exponent: Tree) -> Tree:
    if base.op == "num" and base.data > 0:
        return term.make("true")
    if exponent.op == "num" and exponent.sort == INTEGER:
        return term.make("true") if exponent.data >= 0 else _make_nonzero_condition(base)
    if exponent.op == "num":
        return 0 <= base if exponent.data > 0 else 0 < base
    if exponent.sort == INTEGER:
        return term.make_or(0 <= exponent, _make_nonzero_condition(base))
    integer_case = term.make_and(_make_nonzero_condition(base), _make_integer_condition(exponent))
    return term.make_or(0 < base, term.make_and(0 <= base, 0 <= exponent), integer_case)


def _get_power_range(get_range: RangeFunction, _: Tree, base: Tree, exponent: Tree) -> Interval:
    if exponent.op == "num":
        return intervals.power(get_range(base), exponent.data)
    if base.op == "num" and base.data == -1:
        return Interval(-RATIONAL_ONE, RATIONAL_ONE)
    if get_range(base).is_positive:
        return intervals.exp(intervals.multiply(get_range(exponent), intervals.log(get_range(base))))
    return NONNEGATIVE if get_range(base).is_nonnegative else REAL_LINE


def _get_factorial_range(get_range: RangeFunction, _: Tree, n: Tree) -> Interval | None:
    if not n.free:
        return None
    return Interval(RATIONAL_ONE) if n.sort == INTEGER and get_range(n).is_nonnegative else NONNEGATIVE


def _get_binomial_range(get_range: RangeFunction, term: Tree, n: Tree, _: Tree) -> Interval | None:
    return NONNEGATIVE if term.free and n.sort == INTEGER and get_range(n).is_nonnegative else None


def _make_lambert_condition(relation: str, term: Tree, x: Tree) -> Tree:
    lower_bound = term.make(relation, -term.make("exp", term.coerce(-1)), x)
    return lower_bound if term.data == 0 else term.make_and(lower_bound, x < 0)


def _get_lambert_range(get_range: RangeFunction, term: Tree, x: Tree) -> Interval | None:
    direction, argument_range = RATIONAL_ONE if term.data == 0 else -RATIONAL_ONE, get_range(x)
    image = intervals.map_increasing(lambda end: direction * arb(end).lambertw(term.data), argument_range)
    is_in_domain = image.lo is not None and (term.data == 0 or argument_range.is_negative)
    return intervals.scale(image, direction) if is_in_domain and x.free else None


def _get_gamma_range(get_range: RangeFunction, _: Tree, x: Tree) -> Interval | None:
    """Enclose gamma on positive numbers. It is convex there, and its minimum exceeds 7/8."""
    argument_range = get_range(x)
    lo, hi = argument_range.lo, argument_range.hi
    if not (x.free and argument_range.is_positive):
        return None
    if not lo or hi is None:
        return Interval(fmpq(7, 8))
    with balls.WorkingPrecision(intervals.BITS):
        return Interval(fmpq(7, 8), intervals.enclose_ball(arb(lo).gamma().max(arb(hi).gamma())).hi)


def _lower_arcsine(_: Tree, x: Tree) -> Tree:
    return 2 * x.make("atan", x / (1 + (1 - x**2) ** fmpq(1, 2)))


def _list_approaches(term: Tree, x: Tree, body: Tree, point: Tree) -> list[tuple[Tree, Tree]]:
    """Return the written limit `term` as one at oo for each of its sides: a real variable and a function of it."""
    t = make_fresh_variable(x, [term], REAL)
    step = t.make("floor", t) if x.sort == INTEGER else t
    if point.sort in (UNBOUNDED, UNBOUNDED_BELOW):
        return [(t, substitute(body, {x: step if point.sort == UNBOUNDED else -step}))]
    if x.sort == INTEGER:
        raise SortError(f"the integer variable {x!r} cannot tend to the finite point {point!r}")
    return [(t, substitute(body, {x: point + (1 if side == "+" else -1) / t})) for side in term.data]


def _lower_limit(term: Tree, *args: Tree) -> Tree:
    """Lower a limit. A two-sided one is divided by the indicator that its sides agree, so it is defined only then."""
    value, *others = (term.make("limit", *approach) for approach in _list_approaches(term, *args))
    return value / term.make("indicator", term.make("eq", value, *others)) if others else value


def _lower_tendency(term: Tree, x: Tree, body: Tree, point: Tree, value: Tree) -> Tree:
    if value.sort == UNBOUNDED_BELOW:
        body, value = -body, term.make("oo")
    return term.make_and(*(term.make("tends", *pair, value) for pair in _list_approaches(term, x, body, point)))


def _reject_order(*_: Tree) -> Tree:
    raise SortError("an order such as O(...) can only occur in the claim of 'prove' or in notes")


def _lower_power(term: Tree, base: Tree, exponent: Tree) -> Tree:
    if exponent.op == "num" and exponent.data == 2 and is_euclidean_norm(base):
        return base.args[0]
    is_exponential = base.op == "exp" and base.args[0] is term.coerce(1)
    return term.make("exp", exponent) if is_exponential else base**exponent


def _lower_every(term: Tree, index: Tree, formula: Tree, lo: Tree, hi: Tree) -> Tree:
    guard = lo <= index if hi.sort == UNBOUNDED else term.make_and(lo <= index, index <= hi)
    return term.make("forall", index, term.make("implies", guard, formula))


def _lower_infimum(term: Tree, variable: Tree, where: Tree) -> Tree:
    condition, body = where.args
    return -term.make("sup", variable, term.make("where", condition, -body))


def _lower_class_sum(term: Tree, member: Tree, body: Tree, count: Tree) -> Tree:
    index = make_fresh_variable(term.make_variable("k", INTEGER), [body, count])
    summand = substitute(body, {member: term.make("representative", *count.args, index)})
    return term.make("sum", index, summand, term.coerce(1), count)


_FUNCTIONS = {
    "pi": Operator((), ball=arb.pi),
    "add": _define_variadic(
        lower=lambda term, *args: term.add(*args),
        ball=lambda first, *rest: sum(rest, first),
        exact=lambda _, first, *rest: sum(rest, first),
        range=_fold_ranges(intervals.add),
    ),
    "mul": _define_variadic(
        lower=lambda term, *args: term.mul(*args),
        ball=lambda first, *rest: prod(rest, start=first),
        exact=lambda _, first, *rest: prod(rest, start=first),
        range=_get_product_range,
    ),
    "pow": Operator(
        (NUMBER, NUMBER),
        _join_sorts,
        is_integer=lambda _, exponent: exponent.op == "num" and exponent.data >= 0,
        lower=_lower_power,
        domain=_get_power_domain,
        ball=balls.power,
        exact=balls.compute_exact_power,
        range=_get_power_range,
    ),
    "max": _define_variadic(
        ball=partial(balls.fold_finite, arb.max),
        exact=lambda _, *values: max(values),
        range=_fold_ranges(intervals.maximum),
        regularity=make_true,
    ),
    "min": _define_variadic(
        ball=partial(balls.fold_finite, arb.min),
        exact=lambda _, *values: min(values),
        range=_fold_ranges(intervals.minimum),
        regularity=make_true,
    ),
    "abs": Operator(
        result=_join_sorts,
        ball=abs,
        exact=lambda _, x: abs(x),
        range=_lift_range(intervals.absolute),
        regularity=make_true,
    ),
    "floor": Operator(
        result=INTEGER, ball=arb.floor, exact=lambda _, x: fmpq(x.floor()), range=_lift_range(intervals.floor)
    ),
    "exp": Operator(
        ball=arb.exp,
        range=_lift_range(intervals.exp),
        regularity=make_true,
        derivative=lambda term, _: term,
        series=arb_series.exp,
    ),
    "log": Operator(
        domain=lambda _, x: 0 < x,
        ball=arb.log,
        range=_lift_range(intervals.log),
        regularity=lambda _, x: 0 < x,
        derivative=lambda _, x: x**-1,
        series=arb_series.log,
    ),
    "erf": Operator(
        ball=arb.erf,
        exact=lambda _, x: x if x == 0 else None,
        range=lambda get_range, _, x: intervals.intersect(
            intervals.map_increasing(lambda endpoint: arb(endpoint).erf(), get_range(x)),
            Interval(-RATIONAL_ONE, RATIONAL_ONE, lo_open=True, hi_open=True),
        ),
        regularity=make_true,
        derivative=lambda _, x: 2 * x.make("exp", -(x**2)) / x.make("pi") ** fmpq(1, 2),
        series=arb_series.erf,
    ),
    "sin": Operator(
        ball=arb.sin,
        exact=lambda _, x: x if x == 0 else None,
        range=_lift_range(intervals.sin),
        regularity=make_true,
        derivative=lambda _, x: x.make("cos", x),
        series=arb_series.sin,
    ),
    "cos": Operator(
        ball=arb.cos,
        exact=lambda _, x: RATIONAL_ONE if x == 0 else None,
        range=_lift_range(intervals.cos),
        regularity=make_true,
        derivative=lambda _, x: -x.make("sin", x),
        series=arb_series.cos,
    ),
    "atan": Operator(
        ball=arb.atan,
        exact=lambda _, x: x if x == 0 else None,
        range=lambda get_range, _, x: intervals.intersect(
            intervals.map_increasing(lambda endpoint: arb(endpoint).atan(), get_range(x)),
            Interval(fmpq(-11, 7), fmpq(11, 7)),
        ),
        regularity=make_true,
        derivative=lambda _, x: (1 + x**2) ** -1,
        series=arb_series.atan,
    ),
    "gamma": Operator(
        domain=lambda term, x: term.make_or(0 < x, term.make("ne", term.make("floor", x), x)),
        ball=arb.gamma,
        exact=lambda max_bits, x: balls.compute_exact_factorial(max_bits, x - 1),
        range=_get_gamma_range,
        regularity=lambda _, x: 0 < x,
        series=arb_series.gamma,
    ),
    "lambertw": Operator(
        accepts_data=lambda branch: branch in (0, -1),
        domain=partial(_make_lambert_condition, "le"),
        ball=arb.lambertw,
        range=_get_lambert_range,
        regularity=partial(_make_lambert_condition, "lt"),
        derivative=lambda term, _: (term.make("exp", term) * (1 + term)) ** -1,
    ),
    "factorial": Operator(
        result=INTEGER,
        domain=lambda term, n: term.make_and(_make_integer_condition(n), 0 <= n),
        ball=balls.factorial,
        exact=balls.compute_exact_factorial,
        range=_get_factorial_range,
    ),
    "binomial": Operator(
        (NUMBER, NUMBER),
        _join_sorts,
        domain=lambda _, n, k: _make_integer_condition(k),
        ball=balls.binomial,
        exact=balls.compute_exact_binomial,
        range=_get_binomial_range,
    ),
}

_WRITTEN_FUNCTIONS = {
    "decimal": _define_written(
        (),
        accepts_data=lambda digits: isinstance(digits, str),
        lower=lambda term: term.make_number(*Decimal(term.data).as_integer_ratio()),
    ),
    "e": _define_written((), lower=lambda term: term.make("exp", term.coerce(1))),
    "neg": _define_written(lower=lambda _, x: -x),
    "div": _define_written((NUMBER, NUMBER), lower=lambda _, x, y: x / y),
    "sqrt": _define_written(lower=lambda _, x: x ** fmpq(1, 2)),
    "logbase": _define_written((NUMBER, NUMBER), lower=lambda _, x, base: x.make("log", x) / x.make("log", base)),
    "ceiling": _define_written(lower=lambda _, x: -x.make("floor", -x)),
    "cosh": _define_written(lower=lambda _, x: (x.make("exp", x) + x.make("exp", -x)) / 2),
    "sinh": _define_written(lower=lambda _, x: (x.make("exp", x) - x.make("exp", -x)) / 2),
    "tanh": _define_written(lower=lambda _, x: 1 - 2 / (x.make("exp", 2 * x) + 1)),
    "tan": _define_written(lower=lambda _, x: x.make("sin", x) / x.make("cos", x)),
    "asin": _define_written(lower=_lower_arcsine),
    "acos": _define_written(lower=lambda term, x: x.make("pi") / 2 - _lower_arcsine(term, x)),
    "asinh": _define_written(lower=lambda _, x: x.make("log", x + (x**2 + 1) ** fmpq(1, 2))),
    "acosh": _define_written(lower=lambda _, x: x.make("log", x + (x**2 - 1) ** fmpq(1, 2))),
    "atanh": _define_written(lower=lambda _, x: (x.make("log", 1 + x) - x.make("log", 1 - x)) / 2),
    "erfc": _define_written(lower=lambda _, x: 1 - x.make("erf", x)),
}

_LOGIC = {
    **dict.fromkeys(("true", "false"), Operator((), BOOL)),
    **dict.fromkeys(("lt", "le", "eq", "ne"), Operator((NUMBER, NUMBER), BOOL)),
    **dict.fromkeys(("and", "or"), Operator((FORMULA,), BOOL, rest=(FORMULA,))),
    **dict.fromkeys(("implies", "iff"), Operator((FORMULA, FORMULA), BOOL)),
    "not": Operator((FORMULA,), BOOL),
    "integer": Operator(result=BOOL),
    "forall": _define_binder((VARIABLE_KINDS, FORMULA), BOOL),
    "ge": _define_written((NUMBER, NUMBER), BOOL, lower=lambda _, x, y: y <= x),
    "gt": _define_written(
        (NUMBER, NUMBER), BOOL, accepts_data=lambda tag: tag in (None, "event"), lower=lambda _, x, y: y < x
    ),
    "every": _define_written((INDEX, FORMULA, NUMBER, UPPER_LIMIT), BOOL, is_binder=True, lower=_lower_every),
    "exists": _define_written((VARIABLE_KINDS, FORMULA), BOOL, is_binder=True),
}

_STRUCTURE = {
    # `make_number` and `make_variable` build these, whose data is an fmpq, or a name and a sort.
    **dict.fromkeys(("num", "var"), Operator((), accepts_data=lambda _: False)),
    "oo": Operator((), UNBOUNDED),
    "indicator": Operator((FORMULA,), INTEGER, range=lambda *_: Interval(RATIONAL_ZERO, RATIONAL_ONE)),
    # (condition, value if true, value if false). `definedness.py` requires only the selected value to be defined.
    "piecewise": Operator(
        (FORMULA, NUMBER, NUMBER), range=lambda get_range, _, __, *values: intervals.get_hull(*map(get_range, values))
    ),
    "apply": Operator(((FUNCTION,), VALUE), rest=(VALUE,)),
    # The data is a `lowering.Definition`.
    "call": _define_written((), rest=(NUMBER,), accepts_data=lambda definition: definition is not None),
    # (index, body, lo, hi). `definedness.py` requires the limits to be integers.
    "sum": _define_binder(
        (INDEX, NUMBER, NUMBER, UPPER_LIMIT),
        lambda _, body, lo, hi: REAL if hi == UNBOUNDED else body,
        domain=lambda term, *args: term.make("converges", *args[:3]) if args[3].sort == UNBOUNDED else make_true(term),
    ),
    "product": _define_binder((INDEX, NUMBER, NUMBER, NUMBER), lambda _, body, lo, hi: body),
    "converges": _define_binder((INDEX, NUMBER, NUMBER), BOOL),
}

_REAL_VARIABLE, _POINT = (REAL,), (*NUMBER, UNBOUNDED, UNBOUNDED_BELOW)
_INTEGRATION_LIMITS = (*NUMBER, UNBOUNDED_BELOW), UPPER_LIMIT
_define_limit = partial(_define_written, is_binder=True, accepts_data=lambda sides: sides in ("+", "-", "+-"))

# `analysis/language.py` says what these mean.
_CALCULUS = {
    "minus_oo": Operator((), UNBOUNDED_BELOW),
    "derivative": _define_binder(
        (_REAL_VARIABLE, NUMBER, NUMBER), domain=lambda term, *args: term.make("differentiable", *args)
    ),
    "integral": _define_binder(
        (_REAL_VARIABLE, NUMBER, *_INTEGRATION_LIMITS), domain=lambda term, *args: term.make("convergent", *args)
    ),
    "limit": _define_binder((_REAL_VARIABLE, NUMBER), domain=lambda term, *args: term.make("tends", *args, term)),
    "differentiable": _define_binder((_REAL_VARIABLE, NUMBER, NUMBER), BOOL),
    "convergent": _define_binder((_REAL_VARIABLE, NUMBER, *_INTEGRATION_LIMITS), BOOL),
    "tends": _define_binder((_REAL_VARIABLE, NUMBER, UPPER_LIMIT), BOOL),
    "near": _define_binder((_REAL_VARIABLE, FORMULA, NUMBER), BOOL),
    "eventually": _define_binder((_REAL_VARIABLE, FORMULA), BOOL),
    "almost": _define_binder((_REAL_VARIABLE, FORMULA, *_INTEGRATION_LIMITS), BOOL),
    "lim": _define_limit((NUMBER, NUMBER, _POINT), lower=_lower_limit),
    # `analysis/orders.py` says what these two mean.
    "order": _define_written(accepts_data=lambda notation: notation is not None, lower=_reject_order),
    "universal": _define_written(
        (FORMULA,), BOOL, rest=(NUMBER,), accepts_data=lambda notation: notation is not None, lower=_reject_order
    ),
    "tendsto": _define_limit((NUMBER, NUMBER, _POINT, _POINT), BOOL, lower=_lower_tendency),
}

_EXPECTATION_PARAMETERS: tuple[Parameter, ...] = (ELEMENT, (*NUMBER, GUARDED), partial(Sort, "law"))

_KEY = (LABELLING, HISTORY)


def _validate_keys(space: TermSort, keys: Sequence[Tree]) -> None:
    for key in keys:
        labels = key.args[1] if key.op == "history" else key
        if get_kind(space) != "outcome" or labels.args[0].sort != space:
            raise SortError(f"cannot condition on {labels.args[1]!r}: expected a function of the same outcome")
        if any(get_kind(variable.sort) not in (FUNCTION, INTEGER) for variable in labels.free):
            raise SortError(f"cannot condition on {labels.args[1]!r}: its parameters must be integers")


def _infer_posterior_sort(_: None, law: Tree, outcome: Tree, *keys: Tree) -> TermSort:
    if law.op != "var":
        raise SortError(f"the law to condition must be a variable, got {law!r}")
    _validate_keys(outcome.sort, keys)
    return law.sort


def _infer_determined_sort(_: None, labels: Tree, *keys: Tree) -> TermSort:
    _validate_keys(labels.args[0].sort, keys)
    return BOOL


# `probability/conditioning.py` says what these mean.
_CONDITIONING = {
    "history": _define_binder((INDEX, (LABELLING,), NUMBER, NUMBER), HISTORY),
    "posterior": Operator((("law",), lambda law: law.of, _KEY), rest=(_KEY,), infer=_infer_posterior_sort),
    "determined": Operator(((LABELLING,), _KEY), BOOL, rest=(_KEY,), infer=_infer_determined_sort),
}

# `probability/language.py` says what these mean, and lowers the written ones that have no `lower`.
_PROBABILITY = {
    "where": Operator((FORMULA, NUMBER), GUARDED),
    "expect": _define_binder(
        _EXPECTATION_PARAMETERS,
        lambda _, body, law: GUARDED if body == GUARDED else REAL,
        domain=lambda term, *args: term.make("integrable", *args),
    ),
    "integrable": _define_binder(_EXPECTATION_PARAMETERS, BOOL),
    "sup": _define_binder((VALUE, (GUARDED,)), domain=lambda term, *args: term.make("bounded", *args)),
    "bounded": _define_binder((VALUE, (GUARDED,)), BOOL),
    # `probability/distributions.py` says what these two mean.
    "distribution": Operator(result=DISTRIBUTION, rest=(NUMBER,), accepts_data=lambda name: isinstance(name, str)),
    "distributed": _define_binder((ELEMENT, NUMBER, partial(Sort, "law"), (DISTRIBUTION,)), BOOL),
    "sign": Operator((("toss",),), INTEGER),
    "coin": Operator((), Sort("law", RADEMACHER_SORT)),
    "iid": Operator(
        (("law",), NUMBER),
        lambda law, _: Sort("law", Sort("sample", law.of)),
        domain=lambda term, _, size: term.make_and(_make_integer_condition(size), 0 <= size),
    ),
    "entry": Operator((SAMPLE, NUMBER), lambda sample, _: sample.of),
    "replaced": Operator((SAMPLE, NUMBER, lambda sample: sample.of), lambda sample, *_: sample),
    "chosen": Operator((("choice",),), lambda choice, *_: choice.of, rest=(VALUE,)),
    "labels": _define_binder((ELEMENT, NUMBER), LABELLING),
    "restricted": Operator(((LABELLING,), SAMPLE, NUMBER), RESTRICTION, rest=(SAMPLE, NUMBER)),
    "representative": _define_binder((ELEMENT, CLASS_KEY, NUMBER), lambda member, *_: member),
    "count": _define_binder((ELEMENT, CLASS_KEY), INTEGER, domain=lambda term, *_: 1 <= term),
    "growth": _define_binder((ELEMENT, (LABELLING,), NUMBER), INTEGER, domain=lambda term, *_: 1 <= term),
    "vcdim": _define_binder((ELEMENT, (LABELLING,)), INTEGER, domain=lambda term, *_: 0 <= term),
    "maxgrowth": Operator((NUMBER, NUMBER), INTEGER),
    "inf": _define_written((VALUE, (GUARDED,)), is_binder=True, lower=_lower_infimum),
    "over": _define_written((ELEMENT, NUMBER, NUMBER), is_binder=True, lower=_lower_class_sum),
    **dict.fromkeys(("variance", "conditional"), _define_written(((GUARDED,),))),
    "fixed": _define_written((ELEMENT,), BOOL, lower=make_true),
    "named": _define_written(
        rest=(VALUE,), accepts_data=lambda names: isinstance(names, tuple), lower=lambda _, value, *arguments: value
    ),
}

# Notation that documents print among terms. It has no lowering, so it cannot occur in a claim.
_NOTATION = {
    **dict.fromkeys(
        ("member", "counted", "interval", "set", "indexed", "listed", "tuple", "mapping", "assigned"),
        _define_written((), NOTATION, rest=(ANYTHING,), accepts_data=lambda _: True),
    ),
    "throughout": _define_written((FORMULA,), BOOL, rest=(VARIABLE_KINDS,)),
}

OPERATORS = frozendict(_FUNCTIONS | _WRITTEN_FUNCTIONS | _LOGIC | _STRUCTURE | _PROBABILITY | _NOTATION)
OPERATORS |= _CONDITIONING | _CALCULUS | LINEAR_ALGEBRA_OPERATORS
# The functions of one number that are written by their name, as in `cosh(x)`. Parsers and printers have a default rule.
NAMED_FUNCTIONS = tuple(
    op
    for op, operator in (_FUNCTIONS | _WRITTEN_FUNCTIONS).items()
    if operator.parameters == (NUMBER,) and not (operator.rest or operator.accepts_data or op == "neg")
)


def infer_sort(op: str, args: Sequence[Tree]) -> TermSort:
    """Return the sort of `op` applied to arguments with the sorts of `args`. Raise SortError if they do not fit."""
    if op not in OPERATORS:
        raise SortError(f"unknown operator '{op}'")
    operator, sorts = OPERATORS[op], [arg.sort for arg in args]
    extra_count = len(args) - len(operator.parameters)
    if extra_count < 0 or (extra_count % len(operator.rest) if operator.rest else extra_count):
        raise SortError(f"'{op}' has {len(operator.parameters)} required parameter(s), got the arguments {list(args)}")
    parameters = chain(operator.parameters, cycle(operator.rest))
    for position, (arg, parameter) in enumerate(zip(args, parameters, strict=False), start=1):
        expected = (parameter(sorts[0]),) if callable(parameter) else parameter
        if arg.sort not in expected and get_kind(arg.sort) not in expected:
            raise SortError(
                f"argument {position} of '{op}' is {arg!r} of sort {format_sort(arg.sort)}, "
                f"expected {' or '.join(map(format_sort, expected))}"
            )
    return operator.result(*sorts) if callable(operator.result) else operator.result


def get_ball_function(term: Tree) -> Callable[..., arb] | None:
    """Return the function on Arb balls that `term` applies to its arguments, or None if there is none."""
    function = OPERATORS[term.op].ball
    if function is None or term.data is None:
        return function
    return lambda *values: function(*values, term.data)


def get_operator_domain[T: Tree](term: T) -> T:
    """Return the formula under which the core `term` has a value, given that its arguments do."""
    domain = OPERATORS[term.op].domain
    if domain is None:
        raise SortError(f"'{term.op}' cannot occur in a claim, as it does in {term!r}")
    condition: T = domain(term, *term.args)
    return condition
