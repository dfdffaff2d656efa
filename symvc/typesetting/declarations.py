"""Declare classes, random variables and samples in prose: "Let G be a class of functions into [0, 1]"."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from symvc.kernel.lowering import lower_term
from symvc.kernel.terms import ONE, Sort, Term, iter_subterms, make_term, make_variable
from symvc.printing.elements import (
    APPLICATIONS,
    EXPECTATIONS,
    find_random_variables,
    get_element_domain,
    get_element_kind,
    get_element_sort,
    get_restriction_samples,
    get_visible_subterms,
    is_event,
    is_outcome,
    match_value_set,
)
from symvc.printing.linear_algebra.patterns import make_space
from symvc.typesetting.model import RichText, Span, join_list

INDEPENDENCE_SUFFIX = ", independent of the others"
PLURALS: frozendict[Span, str] = frozendict(
    {
        " be an event": " be events",
        " be a random variable": " be random variables",
        " be any fixed sample": " be any fixed samples",
    }
)


class SymbolDescription(NamedTuple):
    name: Term
    key: Term  # identical for identical descriptions
    text: RichText


@dataclass
class DeclarationBuilder:
    """Builds the clauses that follow "let". A hypothesis that a clause expresses is removed from `facts`."""

    facts: list[Term]
    claims: Sequence[Term]  # a claim, followed by its steps
    # Each sample's law and each function's range, as last declared.
    introduced: dict[Term, Term] = field(default_factory=dict)

    def build_clauses(self) -> list[RichText]:
        terms = [*self.claims, *self.facts]
        if not any("element" in term.ops for term in terms):
            return []
        subterms = list(iter_subterms(*terms))
        class_variables = [part for part in subterms if part.op == "var" and get_element_kind(part) == "class"]
        members = {get_element_domain(variable): variable for variable in class_variables}
        descriptions = [self._describe_class(member, subterms) for member in members.values()]
        descriptions += self._describe_functions(subterms, {class_term.name for class_term in members})
        rules = {part.args[0]: get_element_domain(part) for part in subterms if part.op == "chosen"}
        for rule, class_term in rules.items():
            text = (" be any rule that picks a member of ", class_term)
            descriptions.append(SymbolDescription(rule, class_term, text))
        repeated_names = [(name,) for name, key, _ in descriptions if self.introduced.get(name) is key]
        clauses = [(*join_list(repeated_names), " be as before")] if repeated_names else []
        clauses += ((name, *text) for name, _, text in descriptions if (name,) not in repeated_names)
        self.introduced.update((name, key) for name, key, _ in descriptions)
        clauses += ((make_term("member", v),) for v in class_variables if any(v in term.free for term in terms))
        clauses += _merge_clauses(self._declare_fixed_elements())
        clauses += _merge_clauses(self._declare_random_variables(subterms))
        return [*clauses, *self.declare_samples()]

    def declare_samples(self) -> list[RichText]:
        """Return clauses for the samples, signs and symbols of the claim and `facts` that are not yet introduced."""
        clauses, laws = [], _collect_laws(list(iter_subterms(*self.claims, *self.facts)))
        # A single point needs no declaration: it is printed with its distribution.
        visible = get_visible_subterms(*self.claims[:1], *self.facts)
        printed = [v for v in visible if v in laws and not is_outcome(v) and get_element_kind(v) != "space"]
        for variable in sorted(printed, key=lambda v: (_is_rademacher(v), v.name)):
            if self.introduced.get(variable) is not laws[variable]:
                clauses.append(self._declare_sample(variable, laws[variable]))
                self.introduced[variable] = laws[variable]
        return [*clauses, *self._declare_notation()]

    def _declare_notation(self) -> Iterator[RichText]:
        """Yield a definition of each uncommon symbol at its first occurrence."""
        for term in get_visible_subterms(*self.claims[:1], *self.facts):
            count = term.args[2] if term.op == "over" else term
            if term.op == "replaced" and term not in self.introduced:
                sample, index, point = term.args
                yield (term, " be ", sample, " with ", make_term("entry", sample, index), " replaced by ", point)
                self.introduced[term] = term
            elif count.op == "count" and count.args[1].op == "restricted" and count not in self.introduced:
                samples = join_list([(element,) for element in get_restriction_samples(count.args[1])])
                yield (make_term("counted", count), " hold one member for each way of labelling ", *samples)
                self.introduced[count] = count

    def _describe_class(self, member: Term, subterms: Sequence[Term]) -> SymbolDescription:
        class_term = get_element_domain(member)
        finiteness_facts = [fact for fact in self.facts if _is_finiteness_fact(lower_term(fact), member)]
        self.facts = [fact for fact in self.facts if fact not in finiteness_facts]
        size, values = "finite " if finiteness_facts else "", self._extract_range(class_term.name)
        if any(subterm.op == "apply" and subterm.args[0].name == class_term.name for subterm in subterms):
            return _make_description(class_term, f" be a {size}class of functions", values)
        return _make_description(class_term, f" be a {size or 'nonempty '}set", None)

    def _describe_functions(self, subterms: Sequence[Term], classes: set[str]) -> list[SymbolDescription]:
        """Describe the functions of points and samples, excluding members of `classes`."""
        applications = (part.args for part in subterms if part.op == "apply" and not any(map(is_outcome, part.args)))
        functions = (function.name for function, *arguments in applications if any(map(get_element_kind, arguments)))
        names = [name for name in dict.fromkeys(functions) if name not in classes]
        return [_make_description(make_variable(name), " be a function", self._extract_range(name)) for name in names]

    def _extract_range(self, name: str) -> Term | None:
        """Remove a hypothesis that restricts all values of the function `name`, and return that range."""
        for fact in self.facts:
            bound_variables, body = split_universal_prefix(fact)
            applications = [subterm for subterm in iter_subterms(body) if subterm.op == "apply"]
            if len(applications) != 1:
                continue
            function, *arguments = applications[0].args
            if function.name != name or arguments != bound_variables:
                continue
            values = match_value_set(applications[0], body)
            if values is not None and values.free.isdisjoint(bound_variables):
                self.facts.remove(fact)
                return values
        return None

    def _declare_fixed_elements(self) -> Iterator[RichText]:
        for fact in [fact for fact in self.facts if fact.op == "fixed"]:
            self.facts.remove(fact)
            element = fact.args[0]
            self.introduced.pop(element, None)
            noun = "sample" if get_element_kind(element) == "sample" else "outcome" if is_outcome(element) else "point"
            yield (element, " be any fixed " + ("choice of signs" if _is_rademacher(element) else noun))

    def _declare_random_variables(self, subterms: Sequence[Term]) -> Iterator[RichText]:
        laws = _collect_laws(subterms)
        outcomes = [part for part in subterms if part.op == "var" and is_outcome(part)]
        spaces = {function: get_element_sort(v) for v in outcomes for function in find_random_variables(v, subterms)}
        all_samples = [variable for variable in laws if get_element_kind(variable) == "sample"]
        applications = [subterm for subterm in subterms if subterm.op in APPLICATIONS and subterm.args[0] in spaces]
        indexed = {subterm.args[0] for subterm in applications if len(subterm.args) > 2}
        events = {subterm.args[0].args[0] for subterm in subterms if is_event(subterm)}
        single_outcome = {subterm.args[0] for subterm in applications if subterm.args[-1].op == "var"}
        shapes = {subterm.args[0]: subterm.data for subterm in applications if subterm.op == "matrix_apply"}
        for function, space in spaces.items():
            kind = "variable" if function not in shapes else "vector" if shapes[function].columns == 1 else "matrix"
            samples = [sample for sample in all_samples if function in find_random_variables(sample, subterms)]
            # Variables are independent exactly if their outcomes come from different spaces.
            is_independent = len(spaces) > 1 and list(spaces.values()).count(space) == 1
            suffix = (INDEPENDENCE_SUFFIX,) if is_independent else ()
            is_single = function in single_outcome and not (samples and function in indexed)
            if is_single:
                article, noun = ("an", "event") if function in events else ("a", f"random {kind}")
                noun = f"a family of {noun}s" if function in indexed else f"{article} {noun}"
                values = make_space(shapes[function]) if function in shapes else self._extract_range(function.name)
                yield (function, f" be {noun}", *((" with values in ", values) if values is not None else ()), *suffix)
            for sample in samples:
                first, last = (make_term("indexed", function, index) for index in (ONE, laws[sample].args[1]))
                copies = make_term("listed", first, last)
                if is_single:
                    yield (copies, " be independent copies of ", function)
                else:
                    adjectives = "independent" if function in indexed else "independent, identically distributed"
                    nouns = (" random elements of ", make_space(shapes[function])) if function in shapes else ()
                    yield (copies, f" be {adjectives}", *(nouns or [" random variables"]), *suffix)

    def _declare_sample(self, variable: Term, law: Term) -> RichText:
        if law.op != "iid":
            return (variable, " be a uniform random sign")
        entries = make_term("listed", make_term("entry", variable, ONE), make_term("entry", variable, law.args[1]))
        if _is_rademacher(variable):
            return (entries, " be independent uniform signs")
        same_law = (other for other, other_law in self.introduced.items() if other_law is law and other is not variable)
        original = next(same_law, None)
        if original is not None and variable.name.startswith(original.name + "'"):
            return (variable, " be an independent copy of ", original)
        return (make_term("tuple", variable, entries), " be drawn independently from ", law.args[0])


def _make_description(name: Term, noun: str, values: Term | None) -> SymbolDescription:
    if values is None:
        return SymbolDescription(name, make_term("set", data=noun), (noun,))
    return SymbolDescription(name, make_term("set", values, data=noun), (noun, " into ", values))


def split_universal_prefix(formula: Term) -> tuple[list[Term], Term]:
    """Return the variables of the leading universal quantifiers of `formula`, and its body."""
    variables = []
    while formula.op == "forall":
        variables.append(formula.args[0])
        formula = formula.args[1]
    return variables, formula


def move_quantifiers_to_end(formula: Term) -> Term:
    """Rewrite `formula` so that its "for all" is printed at the end, as in a sentence."""
    if formula.op == "every":
        return make_term("every", formula.args[0], move_quantifiers_to_end(formula.args[1]), *formula.args[2:])
    variables, body = split_universal_prefix(formula)
    printed = [variable for variable in variables if not is_outcome(variable)]
    return make_term("throughout", body, *printed) if printed else body


def _merge_clauses(clauses: Iterable[RichText]) -> Iterator[RichText]:
    """Merge adjacent clauses with the same predicate, as in "let A and B be events"."""
    for predicate, group in groupby(clauses, key=lambda clause: clause[1:]):
        subjects = [clause[:1] for clause in group]
        if len(subjects) > 1 and predicate[0] in PLURALS and INDEPENDENCE_SUFFIX not in predicate:
            yield (*join_list(subjects), PLURALS[predicate[0]], *predicate[1:])
        else:
            yield from ((*subject, *predicate) for subject in subjects)


def _collect_laws(subterms: Sequence[Term]) -> dict[Term, Term]:
    return {subterm.args[0]: subterm.args[2] for subterm in subterms if subterm.op in EXPECTATIONS}


def _is_rademacher(element: Term) -> bool:
    return get_element_sort(element) == Sort("toss", "")


def _is_finiteness_fact(fact: Term, member: Term) -> bool:
    count = fact.args[1] if fact.op == "le" and fact.args[0] is ONE else fact
    return count.op == "count" and count.args[0] is count.args[1] and count.args[0].sort == member.sort
