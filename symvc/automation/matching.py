"""Match a pattern against a term, up to the order of commutative operands and the names of bound variables.

A metavariable stands for a term, a function or a sort. An exact match makes the pattern equal to the term. An
approximate match, for terms in normal form, may ignore summands and move factors. The kernel checks every instance, so
soundness depends on neither.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache, reduce
from itertools import combinations, permutations
from operator import and_

from symvc.automation.inversion import guess_solutions
from symvc.automation.term_analysis import expand_summands, is_scalar
from symvc.kernel.budget import spend_effort
from symvc.kernel.probability.binding import (
    NAMED_SORT_KINDS,
    apply_function_instantiation,
    apply_sort_instantiation,
    map_sort,
    substitute_function,
    substitute_sorts,
)
from symvc.kernel.probability.canonical import canonicalize_term
from symvc.kernel.schemas import Lambda
from symvc.kernel.terms import (
    BINDERS,
    FUNCTION,
    MINUS_ONE,
    ONE,
    REAL,
    RELATIONS,
    Sort,
    Term,
    add,
    get_relation_difference,
    is_number,
    iter_subterms,
    make_term,
    make_variable,
    mul,
    substitute,
)
from symvc.kernel.theorem import Theorem, apply_instantiation, is_integer_valued
from symvc.printing.written_form import has_negative_coefficient

HOMOGENEOUS_OPERATORS = frozenset({"abs", "sup", "sum", "expect"})  # a positive factor can move inside these
COMMUTATIVE_OPS = frozenset({"add", "mul", "max", "min", "eq"})
SOLVABLE_OPS = frozenset({"num", "var", "add", "mul", "pi"})
MAX_PAIRED, MAX_PERMUTED, MAX_GROUPED = 3, 4, 6
type Summand = tuple[Term, tuple[Term, ...]]


def is_metavariable(variable: Term) -> bool:
    return variable.op == "var" and variable.name.startswith("?")


def make_metavariable(variable: Term) -> Term:
    return make_variable(f"?{variable.name}", variable.sort)


@dataclass(frozen=True)
class Substitution:
    sorts: Mapping[Sort, Sort] = field(default_factory=dict)
    values: Mapping[Term, Term] = field(default_factory=dict)
    functions: Mapping[Term, Lambda] = field(default_factory=dict)
    equations: tuple[tuple[Term, Term], ...] = ()  # constant parts of the pattern, with what they should equal
    is_exact: bool = False

    def find_unassigned(self, term: Term) -> list[Term]:
        metavariables = (
            v for v in term.free if is_metavariable(v) and v not in self.values and v not in self.functions
        )
        return sorted(metavariables, key=lambda v: v.name)

    def assign_value(self, variable: Term, value: Term) -> Substitution:
        return replace(self, values={**self.values, variable: value})

    def assign_by_name(self, pattern: Term, terms: Iterable[Term]) -> Substitution:
        """Assign each unassigned metavariable of `pattern` the free variable of `terms` that has its name and sort."""
        variables = {(v.name, is_number(v) or v.sort): v for term in terms for v in term.free}
        values = dict(self.values)
        for metavariable in self.find_unassigned(pattern):
            key = metavariable.name[1:], is_number(metavariable) or self.retype_variable(metavariable).sort
            if key in variables:
                values[metavariable] = variables[key]
        return replace(self, values=values)

    def instantiate(self, theorem: Theorem) -> Theorem:
        if self.sorts:
            theorem = apply_sort_instantiation(theorem, self.sorts)
        for function, value in self.functions.items():
            theorem = apply_function_instantiation(theorem, function, value)
        return apply_instantiation(theorem, {self.retype_variable(v): value for v, value in self.values.items()})

    @property
    def cost(self) -> int:
        """The rank of the match, lowest first. It is lowest if each function maps to a function of the same name."""
        bodies = self.functions.items()
        return sum(2 * body.size + (body.op != "apply" or body.args[0].name != f.name[1:]) for f, (_, body) in bodies)

    def retype_variable(self, variable: Term) -> Term:
        return make_variable(variable.name, map_sort(variable.sort, self.sorts))

    def apply_to(self, term: Term) -> Term:
        if self.sorts:
            term = substitute_sorts(term, self.sorts)
        for function, value in self.functions.items():
            term = substitute_function(term, function, value) if function in term.free else term
        return substitute(term, {self.retype_variable(variable): value for variable, value in self.values.items()})


def _unify_sorts(pattern: Hashable, sort: Hashable, substitution: Substitution) -> Substitution | None:
    if not isinstance(pattern, Sort) or not isinstance(sort, Sort):
        return substitution if pattern == sort else None
    if pattern.kind in NAMED_SORT_KINDS and str(pattern.of).startswith("?"):
        is_consistent = substitution.sorts.get(pattern, sort) == sort and sort.kind not in ("law", "choice")
        return replace(substitution, sorts={**substitution.sorts, pattern: sort}) if is_consistent else None
    return _unify_sorts(pattern.of, sort.of, substitution) if pattern.kind == sort.kind else None


def match_exactly(pattern: Term, term: Term, substitution: Substitution | None = None) -> Iterator[Substitution]:
    """Yield the extensions of `substitution` under which `pattern` equals `term`."""
    return match_term(pattern, term, replace(substitution or Substitution(), is_exact=True))


def match_term(
    pattern: Term, term: Term, substitution: Substitution, bound: frozenset[Term] = frozenset(), scale: Term = ONE
) -> Iterator[Substitution]:
    """Yield substitutions under which `pattern` resembles `scale * term`. Both share the `bound` variables."""
    if substitution.is_exact:
        yield from _match_structure(pattern, term, substitution, bound)
    elif pattern.op == "var":
        yield from _match_variable(pattern, term, substitution, bound)
    elif pattern.op == "apply" and pattern.args[0] in substitution.find_unassigned(pattern):
        yield from _match_function(pattern, scale * term, substitution, bound)
    elif pattern.op in ("add", "mul") or (is_number(pattern) and pattern.op != term.op):
        yield from _match_arithmetic(pattern, scale * term, substitution, bound)
    elif pattern.op in RELATIONS and term.op in RELATIONS:
        for side in (get_relation_difference(term), -get_relation_difference(term)):
            yield from _match_arithmetic(get_relation_difference(pattern), side, substitution, bound)
    elif "not" in (pattern.op, term.op):
        pattern, term = (operand.args[0] if operand.op == "not" else operand for operand in (pattern, term))
        yield from match_term(pattern, term, substitution, bound)
    elif pattern.op == term.op and len(pattern.args) == len(term.args):
        yield from (_match_binder if pattern.op in BINDERS else _match_arguments)(
            pattern, term, substitution, bound, scale
        )


def _match_structure(
    pattern: Term, term: Term, substitution: Substitution, bound: frozenset[Term]
) -> Iterator[Substitution]:
    """Yield the exact matches."""
    spend_effort(3)
    unassigned = substitution.find_unassigned(pattern)
    if not unassigned:
        if _canonicalize(substitution.apply_to(pattern)) is _canonicalize(term):
            yield substitution
            return
        if is_scalar(pattern) or not pattern.args:  # otherwise the sort of a bound variable may be unassigned
            return
    if pattern.op == "var":
        yield from _match_variable(pattern, term, substitution, bound)
        return
    if (pattern.op, pattern.data, len(pattern.args)) == (term.op, term.data, len(term.args)):
        if pattern.op in BINDERS:
            yield from _match_binder(pattern, term, substitution, bound, ONE)
            return
        is_permuted = pattern.op in COMMUTATIVE_OPS and len(term.args) <= MAX_PERMUTED
        for args in permutations(term.args) if is_permuted else (term.args,):
            yield from _match_pairs([*zip(pattern.args, args, strict=True)], substitution, bound)
    if not is_number(term):
        return
    if pattern.op == "apply" and pattern.args[0] in unassigned:
        yield from _match_function(pattern, term, substitution, bound)
    if pattern.op == term.op == "mul" and len(pattern.args) < len(term.args) <= MAX_GROUPED:
        for factors in combinations(term.args, len(pattern.args) - 1):  # one operand matches the remaining factors
            remainder = mul(*(arg for arg in term.args if arg not in factors))
            yield from _match_structure(pattern, make_term("mul", *factors, remainder), substitution, bound)
    if len(unassigned) == 1 and pattern.ops <= SOLVABLE_OPS:  # as m - 1 matches n
        for value in guess_solutions(substitution.apply_to(pattern), unassigned[0], term)[:1]:
            yield from _match_variable(unassigned[0], value, substitution, bound)


@lru_cache(maxsize=4096)
def _canonicalize(term: Term) -> Term:
    """Return the canonical form of `term`, after flattening the sums and products that substitution nested."""
    if not term.args:
        return term
    args = [_canonicalize(arg) for arg in term.args]
    if term.op in ("add", "mul"):
        return canonicalize_term(add(*args) if term.op == "add" else mul(*args))
    return canonicalize_term(make_term(term.op, *args, data=term.data))


def _match_variable(
    pattern: Term, term: Term, substitution: Substitution, bound: frozenset[Term]
) -> Iterator[Substitution]:
    is_exact = substitution.is_exact
    if not is_metavariable(pattern):
        is_match = pattern is term
    elif pattern in substitution.values:
        is_match = is_number(pattern) or substitution.values[pattern] is term
    elif pattern.sort == FUNCTION and not is_exact:
        is_match = pattern in substitution.functions
    elif not bound.isdisjoint(term.free):
        is_match = False
    elif is_number(pattern):
        # The user of an exact match proves that the value of an integer metavariable is an integer.
        is_match = is_number(term) and (is_exact or pattern.sort == REAL or is_integer_valued(term))
        substitution = substitution.assign_value(pattern, term)
    else:
        typed = _unify_sorts(pattern.sort, term.sort, substitution)
        is_match = typed is not None
        substitution = (typed or substitution).assign_value(pattern, term)
    if is_match:
        yield substitution


def _match_function(
    pattern: Term, term: Term, substitution: Substitution, bound: frozenset[Term]
) -> Iterator[Substitution]:
    """Assign `term` to the function metavariable, with a parameter for each argument that occurs in `term`."""
    function, *arguments = pattern.args
    for argument in (
        candidate for candidate in arguments if substitution.find_unassigned(candidate) and not is_number(candidate)
    ):
        similar_terms = (part for part in iter_subterms(term) if part.op == argument.op and part.free <= term.free)
        substitution = next(
            (extended for part in similar_terms for extended in match_term(argument, part, substitution, bound)),
            substitution,
        )
    parameters = []
    for index, argument in enumerate(arguments):
        sort = argument.sort
        parameters.append(make_variable(f"%p{index}", map_sort(sort, substitution.sorts)))
    body = substitute(term, {substitution.apply_to(a): p for a, p in zip(arguments, parameters, strict=True) if a.free})
    if is_number(body) and bound.isdisjoint(body.free):
        yield replace(substitution, functions={**substitution.functions, function: Lambda(tuple(parameters), body)})


def _match_binder(
    pattern: Term, term: Term, substitution: Substitution, bound: frozenset[Term], scale: Term
) -> Iterator[Substitution]:
    typed = _unify_sorts(pattern.args[0].sort, term.args[0].sort, substitution)
    if typed is not None:
        shared = make_variable(f"%b{len(bound)}", term.args[0].sort)
        bodies = [substitute(binder.args[1], {binder.args[0]: shared}) for binder in (pattern, term)]
        for extended in _match_pairs([*zip(pattern.args[2:], term.args[2:], strict=True)], typed, bound):
            yield from match_term(bodies[0], bodies[1], extended, bound | {shared}, scale)


def _match_arguments(
    pattern: Term, term: Term, substitution: Substitution, bound: frozenset[Term], scale: Term
) -> Iterator[Substitution]:
    if pattern.op == "apply" and pattern.args[0] in substitution.functions:
        yield substitution
    elif pattern.op in ("abs", "where"):
        for signed in (scale, -scale) if pattern.op == "abs" else (scale,):
            yield from match_term(pattern.args[-1], term.args[-1], substitution, bound, signed)
    elif pattern.op != "num" or pattern is term:
        yield from _match_pairs([*zip(pattern.args, term.args, strict=True)], substitution, bound)


def _match_pairs(
    pairs: list[tuple[Term, Term]], substitution: Substitution, bound: frozenset[Term]
) -> Iterator[Substitution]:
    if not pairs:
        yield substitution
        return
    if substitution.is_exact:  # the most constrained operand first
        pairs = sorted(pairs, key=lambda pair: (len(substitution.find_unassigned(pair[0])), -pair[0].size))
    for first in match_term(*pairs[0], substitution, bound):
        yield from _match_pairs(pairs[1:], first, bound)


def _match_arithmetic(
    pattern: Term, term: Term, substitution: Substitution, bound: frozenset[Term]
) -> Iterator[Substitution]:
    """Match two sums. The constant parts form an equation; of the others, one summand of `pattern` is matched."""
    pattern_summands, term_summands = expand_summands(pattern, bound), expand_summands(term, bound)
    constants = [
        add(*(weight for weight, factors in side if not factors)) for side in (pattern_summands, term_summands)
    ]
    if substitution.find_unassigned(constants[0]):
        substitution = replace(substitution, equations=(*substitution.equations, (constants[0], constants[1])))
    pattern_summands, term_summands = (
        [summand for summand in side if summand[1]] for side in (pattern_summands, term_summands)
    )
    keys = [summand for summand in pattern_summands if substitution.find_unassigned(mul(summand[0], *summand[1]))]
    if not keys:
        if bool(pattern_summands) == bool(term_summands) or not substitution.find_unassigned(pattern):
            yield substitution
        return
    functions = {v for _, factors in keys for v in substitution.find_unassigned(mul(*factors)) if v.sort == FUNCTION}
    if len(functions) > 1 and len(keys) > 1 and len(pattern_summands) == len(term_summands) <= MAX_PAIRED:
        for order in permutations(term_summands):
            yield from _match_summand_pairs([*zip(pattern_summands, order, strict=True)], substitution, bound)
    key = max(keys, key=lambda summand: (len(mul(*summand[1]).free & bound), -mul(*summand[1]).size))
    yield from _match_factors(key, term_summands, substitution, bound)


def _match_summand_pairs(
    pairs: list[tuple[Summand, Summand]], substitution: Substitution, bound: frozenset[Term]
) -> Iterator[Substitution]:
    """Match summands one to one, as is needed when the pattern has several function metavariables."""
    if not pairs:
        yield substitution
        return
    pattern_summand, term_summand = pairs[0]
    unassigned = substitution.find_unassigned(mul(*pattern_summand[1]))
    for first in _match_factors(pattern_summand, [term_summand], substitution, bound) if unassigned else [substitution]:
        yield from _match_summand_pairs(pairs[1:], first, bound)


def _match_factors(
    pattern_summand: Summand, term_summands: list[Summand], substitution: Substitution, bound: frozenset[Term]
) -> Iterator[Substitution]:
    weight, factors = pattern_summand
    flexible = [factor for factor in factors if substitution.find_unassigned(factor)]
    rigid = Counter(
        substitution.apply_to(factor)
        for factor in factors
        if factor not in flexible[:1] and not substitution.find_unassigned(factor)
    )
    term_summands = [(w, tuple((Counter(f) - rigid).elements())) for w, f in term_summands if rigid <= Counter(f)]
    if not flexible and term_summands and not any(rest for _, rest in term_summands):
        yield from _match_summand(weight, ONE, term_summands, substitution, bound)
    elif len(flexible) == 1 and term_summands:
        yield from _match_summand(weight, flexible[0], term_summands, substitution, bound)


def _match_summand(
    weight: Term, core: Term, term_summands: list[Summand], substitution: Substitution, bound: frozenset[Term]
) -> Iterator[Substitution]:
    for metavariable in (v for v in substitution.find_unassigned(weight) if v.sort == REAL):
        if any(
            v.sort == FUNCTION for v in substitution.find_unassigned(core)
        ):  # the function absorbs the non-common factors
            value = mul(*reduce(and_, (Counter(_get_symbolic_factors(term)) for term, _ in term_summands)).elements())
        else:
            value = add(*(_divide_terms(term, substitute(weight, {metavariable: ONE})) for term, _ in term_summands))
        substitution = substitution.assign_value(metavariable, value)
    if core is ONE:
        yield substitution
        return
    if substitution.find_unassigned(weight) and core.op not in HOMOGENEOUS_OPERATORS:
        return
    if core.op == "apply" and core.args[0] in substitution.find_unassigned(core):
        yield from _match_function(
            core,
            add(*(mul(_divide_terms(w, substitution.apply_to(weight)), *f) for w, f in term_summands)),
            substitution,
            bound,
        )
        return
    similar_terms = [(w, f[0]) for w, f in term_summands if len(f) == 1 and f[0].op == core.op]
    if (
        core.op in ("sum", "expect")
        and similar_terms
        and all(term.args[2:] == similar_terms[0][1].args[2:] for _, term in similar_terms)
    ):
        variable = make_variable(f"%m{len(bound)}", similar_terms[0][1].args[0].sort)
        body = add(*(w * substitute(term.args[1], {term.args[0]: variable}) for w, term in similar_terms))
        similar_terms = [(ONE, make_term(core.op, variable, body, *similar_terms[0][1].args[2:]))]
    for term_weight, term in similar_terms:
        scale = (
            _divide_terms(term_weight, substitution.apply_to(weight))
            if core.op in HOMOGENEOUS_OPERATORS and not substitution.find_unassigned(weight)
            else ONE
        )
        if (
            core.op in ("sum", "expect")
            or core.op not in HOMOGENEOUS_OPERATORS
            or has_negative_coefficient(term_weight) == has_negative_coefficient(weight)
        ):
            yield from match_term(core, term, substitution, bound, scale)


def _divide_terms(numerator: Term, denominator: Term) -> Term:
    """Return `numerator / denominator` with common factors cancelled, since they may be zero."""
    top, bottom = (Counter(term.args if term.op == "mul" else (term,)) for term in (numerator, denominator))
    inverses = (f.args[0] if f.op == "pow" and f.args[1] is MINUS_ONE else 1 / f for f in (bottom - top).elements())
    return mul(*(top - bottom).elements(), *inverses)


def _get_symbolic_factors(weight: Term) -> list[Term]:
    return [factor for factor in (weight.args if weight.op == "mul" else (weight,)) if factor.op != "num"]
