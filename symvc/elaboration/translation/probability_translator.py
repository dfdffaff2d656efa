"""Translate a step with E, P or sup into the language of the probability calculus."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from symvc.documents.formulas.printing import format_notation
from symvc.documents.formulas.relations import list_member_terms, translate_membership
from symvc.documents.formulas.spelling import Spelling, get_stem
from symvc.documents.formulas.surface_terms import (
    PROBABILITY_OPS,
    VALUE_FUNCTION,
    collect_atoms,
    get_symbol,
    is_name,
    iter_numeric_variables,
    rewrite_member_calls,
    split_binder,
)
from symvc.elaboration.discourse.facts import Fact, StepContext
from symvc.elaboration.member_classes import ClassTable, find_bound_class
from symvc.elaboration.sorts import SortTable
from symvc.elaboration.translation.calculus import INFINITIES
from symvc.elaboration.translation.opaque_terms import OpaqueTerms, make_placeholder
from symvc.elaboration.translation.randomness import OUTCOME_SORT, RandomnessModel, get_base_name, get_primes
from symvc.kernel.linear_algebra.language import is_matrix
from symvc.kernel.probability.language import (
    RADEMACHER_SORT,
    RandomBinding,
    is_probabilistic,
    is_random,
    make_application,
    make_cardinality,
    make_entry,
    make_expectation,
    make_random_binding,
    make_supremum,
    make_variance,
)
from symvc.kernel.terms import (
    FUNCTION,
    INFINITY,
    INTEGER,
    ONE,
    TRUE,
    ZERO,
    Sort,
    Term,
    get_sort_key,
    iter_subterms,
    make_and,
    make_between,
    make_forall,
    make_implies,
    make_term,
    make_variable,
    substitute,
)
from symvc.syntax import surface
from symvc.syntax.conversion import UnsupportedNotationError, convert_operator, to_kernel_term, to_surface_node
from symvc.syntax.probability.distributions import list_law_hypotheses
from symvc.syntax.surface import DOTS, Node, is_statement, make_tex_list

Bindings = Mapping[Node, Term | RandomBinding]  # what each bound name stands for

BOUND_VARIABLE = make_variable("some_bound")
EXTREMA = {"sup": "sup", "max": "sup", "inf": "inf", "min": "inf"}
OPAQUE_OPS = frozenset({"tex.norm", "tex.inner", "tex.function"})
CONNECTIVES = {"tex.cup": "or", "tex.cap": "and", "and": "and", "or": "or", "not": "not", "implies": "implies"}
CONNECTIVES |= {"iff": "iff"}


def needs_probability_prover(term: Node) -> bool:
    return any(
        part.op in PROBABILITY_OPS or (part.op == "tex.over" and part.data in EXTREMA) for part in iter_subterms(term)
    )


def has_related_extremum(hypothesis: Node, claim: Node) -> bool:
    """Return whether `hypothesis` has a supremum or an infimum over the values of a function in `claim`."""
    extrema = (atom for atom in collect_atoms(hypothesis) if atom.op == "tex.over" and atom.data in EXTREMA)
    return any(name.sort == FUNCTION for extremum in extrema for name in extremum.free & claim.free)


def _get_class_sort(domain: Node) -> Sort:
    """Return the sort of the members of `domain`. F and its calligraphic form denote the same class."""
    return Sort("class", re.sub("_(cal|bb|scr)", "", format_notation(domain)))


class ProbabilityTranslator:
    def __init__(self, claim: Node, context: StepContext, random_model: RandomnessModel | None = None) -> None:
        self.context, self.random_model = context, random_model or RandomnessModel(claim, context)
        self.sorts, self.opaque_terms = SortTable(claim, context), OpaqueTerms(claim, context)
        self.classes = ClassTable(claim, self.sorts)
        self.fixed_points: list[Term] = []  # the random elements that are free in the claim
        self.positive_times: dict[Term, None] = {}
        self.cardinalities: dict[Term, None] = {}
        self.random_bindings: dict[Term, RandomBinding] = {}  # by their variables

    def translate_claim(self, term: Node) -> Term:
        translated = self.translate_formula(self._rewrite_class_calls(term), {})
        self.fixed_points = sorted(filter(is_random, translated.free), key=get_sort_key)
        return translated

    def translate_hypothesis(self, term: Node, generic: frozenset[Node], guard: Node) -> Term:
        """Translate `term` under `guard`, quantified over its `generic` variables and its random variables."""
        classes = {name: self.classes.letter_classes.get(get_stem(name)) for name in generic}
        for name in generic:
            term = rewrite_member_calls(term, name) if classes[name] is not None else term
        term = self.remove_iid_indices(self._rewrite_class_calls(term), generic)
        bindings: dict[Node, Term | RandomBinding] = {}
        for name in sorted(generic & term.free - self.random_model.sample_size.free, key=get_sort_key):
            is_point = Spelling.POINT.matches(name.name) and name not in iter_numeric_variables(term)
            if (domain := classes[name]) is not None:
                bindings[name] = make_variable(name.name, _get_class_sort(domain))
            elif is_point and self.random_model.probability_terms:
                bindings[name] = make_variable(name.name, self.random_model.space)
            elif not self.sorts.is_set(name):
                bindings[name] = make_variable(
                    name.name, INTEGER if Spelling.SAMPLE_INDEX.matches(name.name) else "real"
                )
        translated = make_implies(self.translate_formula(guard, bindings), self.translate_formula(term, bindings))
        for variable in sorted(translated.free, key=get_sort_key):
            if variable in bindings.values() and variable.sort == INTEGER:
                translated = make_term(
                    "every", variable, translated, ONE, to_kernel_term(self.random_model.sample_size)
                )
            elif variable in bindings.values():
                translated = make_forall(variable, translated)
        return _quantify_formula(sorted(filter(is_random, translated.free), key=get_sort_key)[::-1], translated)

    def remove_iid_indices(self, term: Node, generic: frozenset[Node]) -> Node:
        """Restate a fact about every element of an i.i.d. sequence as a fact about one random variable."""
        calls = [
            part for part in iter_subterms(term) if part.op == "apply" and self.random_model.is_iid(get_symbol(part))
        ]
        indices = {call.args[1:] for call in calls}
        if len(indices) != 1 or indices.isdisjoint((index,) for index in (*generic, surface.ONE)):
            return term
        return substitute(term, {call: Node.make_variable(get_symbol(call).name) for call in calls})

    def _rewrite_class_calls(self, term: Node) -> Node:
        for name in (v for v in term.free if v.sort == FUNCTION and Spelling.MEMBER.matches(v.name)):
            if self.classes.get_class(name) is not None:
                term = rewrite_member_calls(term, Node.make_variable(name.name))
        return term

    def translate_formula(self, term: Node, bindings: Bindings) -> Term:
        match term.op:
            case "true":
                return TRUE
            case "tex.event":
                return self.translate_formula(term.args[0], bindings)
            case "tex.over" if term.data == "setof":
                return self.translate_formula(split_binder(term)[1], bindings)
            case "tex.over" if term.data in ("forall", "intersection", "exists", "union"):
                member, condition, body, inner_bindings = self._enter_binder(term, bindings)
                if term.data in ("forall", "intersection"):
                    return make_forall(member, make_implies(condition, self.translate_formula(body, inner_bindings)))
                return make_term("exists", member, make_and(condition, self.translate_formula(body, inner_bindings)))
            case "tex.distributed":
                return self._translate_distribution(term, bindings)
            case "tex.in" | "tex.notin":
                membership = self._translate_membership(term.args[0], term.args[1], bindings)
                return membership if term.op == "tex.in" else make_term("not", membership)
            case "tex.set" if len(term.args) == 1:
                return self.translate_formula(term.args[0], bindings)
            case "tex.setminus":
                return make_and(
                    self.translate_formula(term.args[0], bindings),
                    make_term("not", self.translate_formula(term.args[1], bindings)),
                )
            case "pow" if term.args[1].op == "var" and term.args[1].name in ("c", "C"):
                return make_term("not", self.translate_formula(term.args[0], bindings))
            case op if op in CONNECTIVES:
                return make_term(CONNECTIVES[op], *(self.translate_formula(arg, bindings) for arg in term.args))
            case "var" if isinstance(bindings.get(term), Term):
                raise UnsupportedNotationError("the probability of a single member")
            case "var" | "apply":
                return make_term("gt", self.translate_number(term, bindings), ZERO, data="event")
            case op if is_statement(term) and not op.startswith("tex.") and op not in Node.binders:
                return convert_operator(term, [self.translate_number(arg, bindings) for arg in term.args])
        raise UnsupportedNotationError("this event")

    def _translate_distribution(self, term: Node, bindings: Bindings) -> Term:
        subscripts = (item for part in self.random_model.probability_terms for item in part.args[1].args)
        if not all(is_name(item) and get_symbol(item).name == get_symbol(term.args[0]).name for item in subscripts):
            raise UnsupportedNotationError("this distribution")  # the subscript may select another one
        value, *parameters = (self.translate_number(arg, bindings) for arg in term.args)
        outcomes = [self.random_bindings[v] for v in value.free & self.random_bindings.keys()]
        if len(outcomes) != 1 or is_probabilistic(*parameters):
            raise UnsupportedNotationError("this distribution")
        (outcome,) = outcomes
        if outcome.law.op == "iid":  # it is about one entry, which is a point of the same space
            point = value.args[-1]
            outcome = RandomBinding(make_variable("z", point.sort), outcome.law.args[0])
            value = substitute(value, {point: outcome.variable})
        if value.op != "apply" or value.args[-1] is not outcome.variable:
            raise UnsupportedNotationError("this distribution")
        return make_and(*list_law_hypotheses(value, outcome, make_term("distribution", *parameters, data=term.data)))

    def _translate_integral(self, term: Node, bindings: Bindings) -> Term:
        x, body, *limits = term.args
        is_stieltjes = x.name[0].isupper()  # as in dF or dP
        if is_stieltjes or (body.free and x not in body.free) or limits[0].op == "oo":
            raise UnsupportedNotationError("this integral")
        variable = make_variable(x.name)
        ends = (
            to_kernel_term(INFINITIES[end]) if end in INFINITIES else self.translate_number(end, bindings)
            for end in limits
        )
        return make_term("integral", variable, self.translate_number(body, {**bindings, x: variable}), *ends)

    def _translate_membership(self, member: Node, domain: Node, bindings: Bindings) -> Term:
        if (expanded := translate_membership(member, domain)) is not None:
            return TRUE if expanded.op == "is" else self.translate_formula(expanded, bindings)
        if domain.data == "setof":
            variable, predicate, _ = split_binder(domain)
            return self.translate_formula(predicate, {**bindings, variable: self._translate_argument(member, bindings)})
        element = bindings.get(member)
        if is_name(domain) and isinstance(element, Term) and element.sort == _get_class_sort(domain):
            return TRUE
        return make_application(format_notation(domain), self._translate_argument(member, bindings)) > ZERO

    def translate_number(self, term: Node, bindings: Bindings) -> Term:
        if term.op in PROBABILITY_OPS:
            return self._translate_expectation(term, bindings)
        if term.op == "tex.over" and term.data in (*EXTREMA, "sum", "product"):
            return self._translate_binder(term, bindings)
        if term.op in ("sum", "product"):
            index, body, *limits = term.args
            variable = to_kernel_term(index)
            translated_body = self.translate_number(body, {**bindings, index: variable})
            return convert_operator(term, [variable, translated_body, *self._translate_limits(limits, bindings)])
        if term.op == "tex.definite":
            return self._translate_integral(term, bindings)
        if term.op == "indicator":
            return make_term("indicator", self.translate_formula(term.args[0], bindings))
        if term.op == "abs" and self.sorts.is_set(term.args[0]):
            is_variable = any(name in bindings or self.random_model.is_random(name) for name in term.free)
            if is_variable and term.args[0].op != "var":
                raise UnsupportedNotationError("the size of this set")
            return self._make_cardinality(make_variable("h", _get_class_sort(term.args[0])))
        if is_name(term):
            return self._translate_name(term, bindings)
        if term.op in OPAQUE_OPS:
            opaque = self._abstract_term(term, bindings)
            return make_term("abs", opaque) if term.op == "tex.norm" else opaque
        if term.op.startswith("tex.") or term.op == "oo" or is_statement(term):
            raise UnsupportedNotationError("this notation")
        return convert_operator(term, [self.translate_number(arg, bindings) for arg in term.args])

    def _abstract_term(self, term: Node, bindings: Bindings) -> Term:
        """Return an opaque function of the operands of `term`."""
        self.random_model.blocking_reasons.append("it has a vector or a function whose laws are not known here")
        operands, functions = list(term.args), list[Node]()
        if term.data in (
            "nabla",
            "hessian",
        ):  # a gradient depends on the function and the point, and not only on the value
            functions = [get_symbol(term.args[0])]
            operands += term.args[0].args[1:] if term.args[0].op == "apply" else ()
        arguments = [self._translate_argument(operand, bindings) for operand in operands]
        pattern = Node.make(term.op, *functions, *map(make_placeholder, range(len(arguments))), data=term.data)
        symbol = self.opaque_terms.get_symbol(
            pattern, tuple(map(_get_argument_sort, arguments)), term.data or term.op.removeprefix("tex.")
        )
        return make_application(symbol.name, *arguments)

    def _translate_limits(self, limits: Iterable[Node], bindings: Bindings) -> list[Term]:
        return [INFINITY if limit.op == "oo" else self.translate_number(limit, bindings) for limit in limits]

    def _make_cardinality(self, member: Term) -> Term:
        self.cardinalities[make_cardinality(member)] = None
        return make_cardinality(member)

    def _translate_name(self, term: Node, bindings: Bindings) -> Term:
        name = get_symbol(term)
        if name is VALUE_FUNCTION:
            member, *points = (self._translate_argument(arg, bindings) for arg in term.args[1:])
            sort = member.sort if member.op == "var" else None
            return make_application(str(sort.of) if isinstance(sort, Sort) else "value", member, *points)
        bound_value = bindings.get(name)
        if isinstance(bound_value, Term):
            if "element" not in bound_value.ops:
                return bound_value
            if not Spelling.AVERAGED_MEMBER.matches(name.name):
                return make_application(f"[{get_base_name(name)}]", bound_value)
            point = self._register_binding(make_random_binding("z", self.random_model.space))
            return make_application(str(_get_argument_sort(bound_value).of), bound_value, point)
        source_arguments = term.args[1:]
        if (
            DOTS in source_arguments
            and len(source_arguments) == 3
            and len(run := list_member_terms(make_tex_list(*source_arguments))) == 1
        ):  # f(X_1, ..., X_n)
            family, model = get_symbol(run[0]), self.random_model
            sample_binding = model.get_own_binding(family) or model.make_sample_binding(get_primes(family))
            return make_application(name.name, self._register_binding(sample_binding))
        arguments = [item for source in source_arguments for item in self._translate_arguments(source, bindings)]
        if bound_value is None and not self.random_model.is_random(name):
            return make_application(name.name, *arguments) if arguments else to_kernel_term(term)
        if (binding := bound_value or self.random_model.get_own_binding(name)) is None:
            if any(is_random(v) for argument in arguments for v in argument.free) and not self.random_model.is_source(
                name
            ):
                return make_application(name.name, *arguments)
            return make_application(
                name.name, *arguments, *map(self._register_binding, self.random_model.list_dependencies(name))
            )
        point = binding.variable if self.random_model.is_fixed(name) else self._register_binding(binding)
        if binding.law.op == "iid" and len(arguments) == 1:
            point = make_entry(point, arguments[0])
        elif arguments:
            raise UnsupportedNotationError("a sample that is indexed in this way")
        if binding.variable.sort in (RADEMACHER_SORT, Sort("sample", RADEMACHER_SORT)):
            return make_term("sign", point)
        return make_application(get_base_name(name), *arguments * (not self.random_model.is_iid(name)), point)

    def _register_binding(self, binding: RandomBinding) -> Term:
        self.random_bindings[binding.variable] = binding
        return binding.variable

    def _translate_arguments(self, term: Node, bindings: Bindings) -> Iterator[Term]:
        if term.op in ("tex.tuple", "tex.list") and DOTS not in term.args:
            yield from (argument for arg in term.args for argument in self._translate_arguments(arg, bindings))
        else:
            yield self._translate_argument(term, bindings)

    def _translate_argument(self, term: Node, bindings: Bindings) -> Term:
        """Translate a class member or a data point as an element, and any other argument as a number."""
        if not is_name(term):
            return self.translate_number(term, bindings)
        name = get_symbol(term)
        if term is name and isinstance(element := bindings.get(name), Term):
            return element
        if term is name and name not in bindings and (domain := self.classes.get_class(name)) is not None:
            sort = _get_class_sort(domain)
            if self.classes.is_default(name):
                self.random_model.presumptions[f"{name.name} is in {format_notation(domain)}"] = None
            if not Spelling.ESTIMATE.matches(name.name) or not self.random_model.probability_terms:
                return make_variable(name.name, sort)
            self.random_model.blocking_reasons.append(f"the text does not say how {name.name} is chosen")
            return make_term(
                "chosen",
                make_variable(name.name, Sort("choice", sort)),
                self._register_binding(self.random_model.make_sample_binding("")),
            )
        translated = self.translate_number(term, bindings)
        base_names = {get_base_name(family) for family in self.random_model.families}
        is_point = translated.op == "apply" and len(translated.args) == 2 and "element" in translated.args[1].ops
        is_entire_point = (
            base_names <= {get_base_name(name)}
            or bool(self.random_model.get_declarations(name, "tuple"))
            or Spelling.SAMPLE.matches(name.name)
        )
        is_entire_point &= name not in self.random_model.joint_groups
        if is_point and is_entire_point and self.random_model.get_own_binding(name):
            return translated.args[1]
        return translated

    def _translate_expectation(self, term: Node, bindings: Bindings) -> Term:
        body, _, conditions = term.args
        subscript_bindings = self.random_model.list_subscript_bindings(term)
        inner_bindings = {**bindings, **dict(subscript_bindings)}
        events = [
            self.translate_formula(event, inner_bindings)
            for event in conditions.args
            if is_statement(event) or term.op == "tex.P"
        ]
        if len(events) < len(conditions.args):
            raise UnsupportedNotationError("conditioning on a random variable")
        if term.op == "tex.P":
            inner = make_term(
                "indicator", self.translate_formula(Node.make_and(*list_member_terms(body)), inner_bindings)
            )
        else:
            inner = self.translate_number(body, inner_bindings)
        inner = make_term("where", make_and(*events), inner) if events else inner
        averaged = [binding for _, binding in subscript_bindings] or [
            self.random_bindings[v] for v in sorted(inner.free & self.random_bindings.keys(), key=get_sort_key)
        ]
        random_bindings = list(dict.fromkeys(averaged)) or [make_random_binding("w", OUTCOME_SORT)]
        if term.op == "tex.Var":
            if events:
                raise UnsupportedNotationError("a conditional variance")
            return make_variance(inner, *random_bindings)
        mean = self._make_mean(inner, *random_bindings)
        return make_term("conditional", mean) if events else mean

    def _make_mean(self, body: Term, *random_bindings: RandomBinding) -> Term:
        return make_expectation(body, *random_bindings)

    def _enter_binder(self, term: Node, bindings: Bindings) -> tuple[Term, Term, Node, Bindings]:
        member, body, condition = split_binder(term)
        domain = find_bound_class(member, condition)
        if condition is surface.TRUE and domain is None and Spelling.SAMPLE_INDEX.matches(member.name):
            condition = Node.make("tex.span", member, surface.ONE, self.random_model.sample_size)
        if condition.op == "tex.span":
            variable = make_variable(member.name, INTEGER)
            lo, hi = self._translate_limits(condition.args[1:], bindings)
            return variable, make_between(variable, lo, hi), body, {**bindings, member: variable}
        if domain is not None and condition is surface.TRUE:
            domain = self.classes.letter_classes.get(get_stem(member), domain)
        variable = make_variable(member.name, "real" if domain is None else _get_class_sort(domain))
        inner_bindings = {**bindings, member: variable}
        return variable, self.translate_formula(condition, inner_bindings), body, inner_bindings

    def _translate_binder(self, term: Node, bindings: Bindings) -> Term:
        member, condition, source_body, inner_bindings = self._enter_binder(term, bindings)
        body = self.translate_number(source_body, inner_bindings)
        if term.data in EXTREMA:
            return make_supremum(member, body, condition, EXTREMA[term.data])
        if member.sort == INTEGER and len(condition.args) == 2 and condition.op == "and":
            return make_term(term.data, member, body, condition.args[0].args[0], condition.args[1].args[1])
        if term.data == "product" or not isinstance(member.sort, Sort):
            raise UnsupportedNotationError("a sum or product over this range")
        summand = body if condition is TRUE else make_term("mul", make_term("indicator", condition), body)
        return make_term("over", member, summand, self._make_cardinality(member))

    def iter_class_ranges(self, claim: Term) -> Iterator[tuple[Term, Fact]]:
        """Yield the range of the members of each class as a hypothesis, with the fact that states it."""
        calls = [p for p in iter_subterms(claim) if p.op == "apply" and len(p.args) > 2 and "element" in p.args[1].ops]
        for sort in dict.fromkeys(map(_get_class_sort, self.classes.letter_classes.values())):
            facts = [f for f in self.context.facts if f.kind == "class" and _get_class_sort(f.formula.args[0]) == sort]
            ranged = [fact for fact in facts if len(fact.formula.args) > 1]
            if (call := next((call for call in calls if call.args[0].name == sort.of), None)) is None:
                continue
            generic = [make_variable("z" + "'" * n, _get_argument_sort(arg)) for n, arg in enumerate(call.args[2:])]
            any_value = make_application(str(sort.of), make_variable("h", sort), *generic)
            if (
                not ranged
                or (value_range := translate_membership(to_surface_node(any_value), ranged[-1].formula.args[1])) is None
                or value_range.op == "is"
            ):
                self.random_model.blocking_reasons.append(f"the text gives no range for the functions in {sort.of}")
                continue
            yield _quantify_formula(any_value.args[1:], to_kernel_term(value_range)), ranged[-1]


def iter_boundedness_hypotheses(claim: Term, hypotheses: Iterable[Term]) -> Iterator[Term]:
    """Yield that each function of elements is bounded, unless `hypotheses` give its range, so every E and sup
    exists.
    """
    ranged = {
        call.args[0]
        for hypothesis in hypotheses
        if "distributed" in hypothesis.ops
        or (
            hypothesis.op == "forall"
            and hypothesis.ops.isdisjoint({"expect", "matrix_expect", "matrix_eq", "contains"})
        )
        for call in _iter_element_calls(hypothesis)
    }
    for call in {call.args[0]: call for call in _iter_element_calls(claim) if call.args[0] not in ranged}.values():
        generic = [make_variable("z" + "'" * index, _get_argument_sort(arg)) for index, arg in enumerate(call.args[1:])]
        any_value = make_term(call.op, call.args[0], *generic, data=call.data)
        if call.op == "matrix_apply":
            formula = make_term("norm", any_value) <= BOUND_VARIABLE
        else:
            formula = make_and(make_term("neg", BOUND_VARIABLE) <= any_value, any_value <= BOUND_VARIABLE)
        yield _quantify_formula(generic, formula)


def _quantify_formula(variables: Sequence[Term], formula: Term) -> Term:
    for variable in reversed(variables):
        formula = make_forall(variable, formula)
    return formula


def _iter_element_calls(term: Term) -> Iterator[Term]:
    calls = (part for part in iter_subterms(term) if part.op in ("apply", "matrix_apply") and "element" in part.ops)
    keys = (part.args[1] for part in iter_subterms(term) if part.op == "labels" and part.args[1].op == "apply")
    sigma_algebras = {key for key in keys if Spelling.SET.matches(key.args[0].name)}
    return (call for call in calls if call not in sigma_algebras and not any(map(is_matrix, call.args[1:])))


def _get_argument_sort(argument: Term) -> Any:
    return sort if isinstance(sort := argument.sort, Sort) else "real"
