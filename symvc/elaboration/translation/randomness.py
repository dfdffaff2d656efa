"""Infer which names of a step are random, and on which random bindings they depend.

Where the text does not say, a name is taken to depend on all of them. That can lose a proof but never create one. It
blocks refutation, since a counterexample may then use a dependence that the text excludes.
"""

import re
from collections.abc import Iterator
from functools import cached_property

from symvc.documents.formulas.declarations import EXAMPLES
from symvc.documents.formulas.printing import format_notation
from symvc.documents.formulas.relations import get_run_length, list_member_terms
from symvc.documents.formulas.spelling import Spelling
from symvc.documents.formulas.surface_terms import (
    PROBABILITY_OPS,
    VALUE_FUNCTION,
    get_symbol,
    is_name,
    iter_numeric_variables,
    split_binder,
)
from symvc.elaboration.discourse.facts import StepContext
from symvc.kernel.probability.language import RADEMACHER_SORT, RandomBinding, make_random_binding, make_sample_binding
from symvc.kernel.terms import Sort
from symvc.kernel.trees import FUNCTION, get_sort_key, iter_subterms
from symvc.syntax.conversion import to_kernel_term
from symvc.syntax.surface import DOTS, ONE, Node, is_statement, make_variable

OUTCOME_SORT, POINT_SORT = Sort("outcome", "P"), Sort("space", "D")
RANDOM_CONDITION = re.compile(r"[XYZ]|F_cal")
RANDOM_KINDS = ("random", "iid", "independent", "independent_of", "signs", "copy", "law", "uniform", "weighted", "part")


def get_primes(name: Node) -> str:
    return "'" * name.name.count("'")


def get_base_name(name: Node) -> str:
    return name.name.rstrip("'")


def list_random_conditions(term: Node) -> list[Node]:
    """Return what the E, P or Var `term` conditions on, other than events. After P, most names are events."""
    conditions = [item for item in term.args[2].args if not is_statement(item)] if term.op in PROBABILITY_OPS else []
    if term.op == "tex.P":
        return [item for item in conditions if is_name(item) and RANDOM_CONDITION.fullmatch(get_symbol(item).name)]
    return conditions


def has_random_condition(formula: Node) -> bool:
    return any(map(list_random_conditions, iter_subterms(formula)))


def has_common_law(family: Node, context: StepContext) -> bool:
    """Return whether every term of the sequence `family` has one named distribution."""
    laws = (fact for fact in context.facts if fact.formula.op == "tex.distributed" and fact.generic)
    return any(
        get_symbol(subject) is family and all(fact.generic.isdisjoint(parameter.free) for parameter in parameters)
        for fact in laws
        for subject, *parameters in [fact.formula.args]
    )


class RandomnessModel:
    def __init__(self, claim: Node, context: StepContext) -> None:
        self.claim, self.context = claim, context
        self.blocking_reasons: list[str] = []
        self._is_random: dict[Node, bool] = {}
        self.presumptions: dict[str, None] = {}  # what the notation implies and the text does not say
        parts = list(iter_subterms(claim))
        self.probability_terms = [part for part in parts if part.op in PROBABILITY_OPS]
        self.outer_variables = collect_outer_variables(claim)
        self.laws: dict[Node, set[Node]] = {}  # of the names in the subscript of an E or a P
        for name, law in (item for part in self.probability_terms for item in _iter_subscript_laws(part)):
            self.laws.setdefault(name, set()).update([law] if law is not None else [])
        self.averages_sample = any(Spelling.SAMPLE.matches(name.name) for name in self.laws)
        self.bound = {split_binder(part)[0] for part in parts if part.op == "tex.over"}
        arguments = (get_symbol(arg) for part in parts if part.op == "apply" for arg in part.args[1:] if is_name(arg))
        self.space = POINT_SORT if any(Spelling.DATA.matches(name.name) for name in arguments) else OUTCOME_SORT
        self.events = {
            get_symbol(event)
            for part in self.probability_terms
            if part.op == "tex.P"
            for event in _iter_event_names(part.args[0])
        }

    def get_declarations(self, name: Node, *kinds: str) -> list[Node]:
        return [fact.formula for fact in self.context.get_declarations(name, *kinds)]

    def is_random(self, name: Node) -> bool:
        if name not in self._is_random:
            self._is_random[name] = self._infer_randomness(name)
        return self._is_random[name]

    def _infer_randomness(self, name: Node) -> bool:
        if (
            name is VALUE_FUNCTION
            or name in self.bound
            or not self.probability_terms
            or any(name in laws for laws in self.laws.values())
        ):
            return False
        if (
            name in self.events
            or name in self.laws
            or self.get_declarations(name, *RANDOM_KINDS, "tuple", "empirical risk")
        ):
            return True
        if self.is_fixed(name):
            return self._is_point(name)
        if self.find_original(name) is not None or Spelling.RANDOM.matches(name.name) or self._is_data(name):
            return True
        if (
            name in self.outer_variables
            or name not in self.claim.free
            or self.get_declarations(name, "risk", "class", "member", "real")
        ):
            return False
        if name.sort == FUNCTION:
            arguments = {v for call in self._list_calls(name) for arg in call.args[1:] for v in arg.free} - {name}
            return not any(self.is_source(v) for v in arguments) and not Spelling.CONSTANT.matches(name.name)
        is_number = any(name in iter_numeric_variables(part.args[0]) for part in self.probability_terms)
        return Spelling.SAMPLE.matches(name.name) or (is_number and not Spelling.CONSTANT.matches(name.name))

    def is_fixed(self, name: Node) -> bool:
        is_averaged = name in self.laws or self.averages_sample
        return (
            bool(self.get_declarations(name, "fixed", "real"))
            and not is_averaged
            and not self.get_declarations(name, *RANDOM_KINDS)
        )

    def _is_point(self, name: Node) -> bool:
        """Return whether `name` is fixed data passed to a function. It is modelled as a sample that is not averaged
        over.
        """
        argument_lists = (part.args[1:] for part in iter_subterms(self.claim) if part.op == "apply")
        return (
            name.sort == FUNCTION
            and self._is_data(name)
            and any(get_symbol(a) is name for args in argument_lists for a in args)
        )

    def is_source(self, name: Node) -> bool:
        """Return whether `name` is random in itself, and not as a function of other random names."""
        is_known = (
            name in self.laws
            or self.get_declarations(name, *RANDOM_KINDS, "tuple")
            or self.find_original(name) is not None
        )
        return (
            bool(is_known or self._is_data(name) or Spelling.RANDOM_SOURCE.matches(name.name))
            and name not in self.bound
        )

    def get_group_key(self, name: Node) -> object:
        """Return a key shared by all names to which a fact about `name` applies: X, X_i and X'_i, if they are i.i.d."""
        is_shared = (
            self.is_iid(make_variable(name.name, FUNCTION))
            or self.find_original(name) is not None
            or Spelling.MEMBER.matches(name.name)
        )
        return get_base_name(name) if is_shared else (name.name, name.sort == FUNCTION)

    def is_declared(self, name: Node) -> bool:
        variants = (name, make_variable(name.name, FUNCTION), make_variable(name.name))
        return (
            any(self.get_declarations(variant, *RANDOM_KINDS, "tuple", "fixed") for variant in variants)
            or self.find_original(name) is not None
        )

    def _list_calls(self, name: Node) -> list[Node]:
        return [part for part in iter_subterms(self.claim) if part.op == "apply" and get_symbol(part) is name]

    def _is_data(self, name: Node) -> bool:
        """Return whether `name` is a data point, as z_i is in a step that averages over the sample S."""
        is_sampled = self.averages_sample or name not in self.outer_variables
        return Spelling.DATA.matches(name.name) and is_sampled and name not in self.bound

    def find_original(self, name: Node) -> Node | None:
        """Return the declared i.i.d. sequence Z_i of which `name`, such as Z or Z'_i, is a copy, or None."""
        family = make_variable(get_base_name(name), FUNCTION)
        return family if family is not name and self._has_declaration(family, "iid") else None

    def _has_declaration(self, family: Node, *kinds: str) -> bool:
        tuples = [declaration.args[1] for declaration in self.get_declarations(family, "part")]
        return any(self.get_declarations(name, *kinds) for name in (family, *tuples))

    def is_signs(self, name: Node) -> bool:
        return bool(self.get_declarations(name, "signs")) or (name in self.laws and Spelling.SIGNS.matches(name.name))

    def is_iid(self, family: Node) -> bool:
        if family.sort != FUNCTION or self.is_signs(family) or any(len(c.args) != 2 for c in self._list_calls(family)):
            return False
        if self._has_declaration(family, "iid") or self.find_original(family) is not None:
            return True
        if self._has_declaration(family, "independent") and has_common_law(family, self.context):
            return True
        if self.is_fixed(family):
            return self._is_point(family)
        is_sampled = self._is_data(family) and self.averages_sample
        if family in self.laws or is_sampled:
            self.blocking_reasons.append(f"the text does not give the law of {family.name}")
            self.presumptions[f"the terms of {family.name} are i.i.d., as a sample is"] = None
        return family in self.laws or is_sampled

    def is_independent(self, family: Node) -> bool:
        return family.sort == FUNCTION and self._has_declaration(family, "independent") and not self.is_signs(family)

    @cached_property
    def families(self) -> list[Node]:
        """The sequences whose terms are drawn independently."""
        return [v for v in sorted(self.claim.free, key=get_sort_key) if self.is_iid(v) or self.is_independent(v)]

    @cached_property
    def sample_size(self) -> Node:
        sequences = {v for v in self.claim.free if v in self.families or self.is_signs(v)}
        sequences = sequences or {v for v in self.claim.free if v.sort == FUNCTION}
        summed = [
            part.args[3]
            for part in iter_subterms(self.claim)
            if part.op in ("sum", "product") and part.args[2] is ONE and sequences & part.args[1].free
        ]
        run_lengths = [get_run_length(part) for part in iter_subterms(self.claim) if DOTS in part.args]
        lengths = [
            declaration.args[1]
            for name in sorted(sequences, key=get_sort_key)
            for declaration in self.get_declarations(name, "length")
        ]
        stated = [*lengths, *(declaration.args[1] for declaration in reversed(self.get_declarations(EXAMPLES, "size")))]
        candidates = [*(n for n in stated if n in summed), *summed, *(n for n in run_lengths if n is not None), *stated]
        return next(iter(candidates), make_variable("n"))

    def make_sample_binding(self, suffix: str) -> RandomBinding:
        if self.families:
            return make_sample_binding(f"S{suffix}", self.space, to_kernel_term(self.sample_size))
        return make_random_binding(f"S{suffix}", Sort("outcome", "D"))

    @cached_property
    def joint_groups(self) -> dict[Node, list[Node]]:
        """The names that share a random binding: X and Y under E_{(X,Y) ~ D}, or under E_{X,Y} unless declared
        otherwise.
        """
        groups = []
        for items in (operator_term.args[1].args for operator_term in self.probability_terms):
            subjects = (
                each for item in items if item.op in ("tex.sim", "tex.in") for each in list_member_terms(item.args[0])
            )
            groups += [item.args for item in (*subjects, *items) if item.op == "tex.tuple"] + [items]
        groups_by_name: dict[Node, list[Node]] = {}
        for group in groups:
            names = [name for name in group if name.op == "var" and self._may_depend(name)]
            joined = list(dict.fromkeys(item for name in names for item in groups_by_name.get(name, [name])))
            if len(set(map(get_base_name, joined))) > 1:
                groups_by_name |= dict.fromkeys(joined, joined)
        return groups_by_name

    def _may_depend(self, name: Node) -> bool:
        is_separate = name not in self.laws or Spelling.SAMPLE.matches(name.name) or self.is_signs(name)
        return not (is_separate or self.get_declarations(name, "independent", "independent_of", "copy", "tuple"))

    def get_own_binding(self, name: Node, law: Node | None = None) -> RandomBinding | None:
        """Return the random binding of which `name` is the variable or the sequence. None if it may depend on
        several.
        """
        if self.is_signs(name):
            return (
                make_sample_binding(name.name, RADEMACHER_SORT, to_kernel_term(self.sample_size))
                if name.sort == FUNCTION
                else make_random_binding(name.name, RADEMACHER_SORT)
            )
        if (first := self.joint_groups.get(name, [name])[0]) is not name:
            return self.get_own_binding(first, law)
        if name.sort == FUNCTION:
            return (
                self.make_sample_binding(get_primes(name)) if self.is_iid(name) or self.is_independent(name) else None
            )
        if self.get_declarations(name, "tuple") or Spelling.SAMPLE.matches(name.name):
            return self.make_sample_binding(get_primes(name))
        is_like_sample = any(get_base_name(family) == get_base_name(name) for family in self.families)
        is_like_sample |= self.find_original(name) is not None
        if is_like_sample and len(self.laws.get(name, ())) < 2:
            return make_random_binding(
                name.name.lower() if self.space is POINT_SORT else f"w{get_primes(name)}", self.space
            )
        if self.space is POINT_SORT and [v for v in self.claim.free if self.is_source(v)] == [name] and not self.laws:
            return make_random_binding(name.name.lower(), POINT_SORT)
        if name in self.laws or self.get_declarations(name, "independent", "independent_of", "copy"):
            law = law if law is not None else min(self.laws.get(name, ()), key=get_sort_key, default=None)
            return make_random_binding(
                name.name, Sort("outcome", get_base_name(name) if law is None else format_notation(law))
            )
        return None

    def list_dependencies(self, name: Node) -> list[RandomBinding]:
        """Return the random bindings on which `name` may depend. `name` is random and has no binding of its own."""
        is_of_sample = Spelling.ESTIMATE.matches(name.name) or self.averages_sample
        if self.families or (is_of_sample and self.laws):
            self.blocking_reasons.append(f"the text does not say how {name.name} depends on the sample")
            bindings = [self.make_sample_binding(get_primes(name))]
        else:
            bindings = []
        if not bindings or not Spelling.ESTIMATE.matches(name.name):
            bindings += (
                binding for other in sorted(self.laws, key=get_sort_key) if (binding := self.get_own_binding(other))
            )
        others = (
            other for other in sorted(self.claim.free - self.laws.keys(), key=get_sort_key) if self.is_random(other)
        )
        if unrelated := [
            binding for other in others if (binding := self.get_own_binding(other)) and binding not in bindings
        ]:
            self.blocking_reasons.append(f"the text does not say how {name.name} depends on the other random variables")
        return list(dict.fromkeys([*(bindings or [make_random_binding("w", OUTCOME_SORT)]), *unrelated]))

    def list_subscript_bindings(self, operator_term: Node) -> list[tuple[Node, RandomBinding]]:
        return [
            (name, self.get_own_binding(name, law) or self.make_sample_binding(get_primes(name)))
            for name, law in _iter_subscript_laws(operator_term)
        ]


def _iter_subscript_laws(operator_term: Node) -> Iterator[tuple[Node, Node | None]]:
    """Yield each name in the subscript of an E or a P, with its law."""

    def iter_names(term: Node) -> Iterator[Node]:
        if is_name(term):  # E_σ averages over the sequence σ_i
            sequence = make_variable(get_symbol(term).name, FUNCTION)
            yield (
                sequence
                if sequence in operator_term.args[0].free and term not in operator_term.args[0].free
                else get_symbol(term)
            )
        elif term.op in ("tex.list", "tex.tuple", "tex.set"):
            yield from (name for item in term.args for name in iter_names(item))

    for item in operator_term.args[1].args:
        subject, law = item.args if item.op in ("tex.sim", "tex.in") else (item, None)
        yield from ((name, law) for member in list_member_terms(subject) for name in iter_names(member))


def collect_outer_variables(term: Node) -> frozenset[Node]:
    """Return the free variables of `term` that occur outside every E, P and Var."""
    if term.op in PROBABILITY_OPS or PROBABILITY_OPS.isdisjoint(term.ops):
        return frozenset() if term.op in PROBABILITY_OPS else term.free
    return frozenset().union(*map(collect_outer_variables, term.args)) & term.free


def _iter_event_names(event: Node) -> Iterator[Node]:
    """Yield the names in `event` that denote events."""
    if is_name(event):
        yield event
    elif event.op == "tex.over" and event.data != "setof":
        yield from _iter_event_names(split_binder(event)[1])
    elif event.op in ("tex.event", "tex.cup", "tex.cap", "tex.setminus", "and", "or", "not", "pow"):
        for arg in event.args[: 1 if event.op == "pow" else None]:
            yield from _iter_event_names(arg)
