"""Decide a claim about distributions on a finite set, with the library's inequalities instantiated at them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import combinations, permutations, product
from typing import override

from symvc.automation.context import Context
from symvc.automation.proof_steps import restate_in_sign_form, split_conjunction
from symvc.automation.refutation.finite_distributions import search_distributions
from symvc.automation.scalar_decision import ScalarProver
from symvc.automation.search_state import ROUND_DEPTHS
from symvc.automation.tactics.sums.abstraction import prove_by_abstracting_sums
from symvc.kernel.budget import run_with_effort_limit
from symvc.kernel.certificate import Counterexample, Proof, derive_citation
from symvc.kernel.lowering import lower_term
from symvc.kernel.problem import Lemma, Problem
from symvc.kernel.schemas import Lambda, apply_schema_instantiation
from symvc.kernel.terms import (
    FUNCTION,
    INTEGER,
    ONE,
    RELATIONS,
    ZERO,
    Term,
    get_conjuncts,
    iter_subterms,
    make_variable,
    substitute,
)
from symvc.kernel.theorem import RuleError, Theorem, apply_weakening, derive_conjunction
from symvc.library import get_entry
from symvc.library.selection import is_information_lemma
from symvc.syntax.problem import parse_problem

DIRECT_EFFORT, INSTANCE_EFFORT, COMBINATION_EFFORT = 60_000, 150_000, 400_000
MAX_DISTRIBUTIONS, MAX_FUNCTIONS, MAX_RANDOM_VARIABLES = 3, 3, 4
INDEX = make_variable("#outcome", INTEGER)  # the parameter of each distribution, function and random variable
type Bindings = dict[str, Term]  # by the name of a lemma's variable; that of a sequence is a term in INDEX


class InformationProver(ScalarProver):
    def __init__(self, problem: Problem, lemmas: Sequence[Lemma] = ()) -> None:
        super().__init__(problem, [lemma for lemma in lemmas if not is_information_lemma(lemma)])
        self.inequalities = [lemma for lemma in lemmas if is_information_lemma(lemma)]

    @override
    def run(self) -> Proof | Counterexample | None:
        self._require_consistency()
        return (
            self._search_counterexample(0)
            or self._search_distributions()
            or run_with_effort_limit(DIRECT_EFFORT, partial(self._search_proof, self.context.prove, ROUND_DEPTHS[:1]))
            or self._prove_from_instances()
            or self._run_other_methods()
        )

    def _search_distributions(self) -> Counterexample | None:
        for size, entries in list(self._list_distributions().items())[:1]:
            return search_distributions(self.problem, size, {entry.args[0] for entry in entries})
        return None

    def _run_other_methods(self) -> Proof | Counterexample | None:
        if self._list_random_variables():  # the tactics for sums are slow on an entropy's double sum, and never succeed
            return self._search_counterexample(1) or self._search_counterexample(2)
        return super().run()

    @cached_property
    def sums(self) -> list[Term]:
        """The sums from 1 in the problem, those of the claim first."""
        return [part for part in iter_subterms(self.goal, self.assumption) if part.op == "sum" and part.args[2] is ONE]

    def _prove_from_instances(self) -> Proof | None:
        """Try the instances of each lemma, with those that came before it, so that a proof uses few of them."""
        facts: list[Theorem] = []
        for lemma in self.inequalities:
            theorems = [x for size, bindings in self._iter_bindings(lemma) for x in self._derive(lemma, size, bindings)]
            facts += theorems
            groups = [theorems, facts] if lemma is self.inequalities[-1] else [theorems]
            for group in (group for group in groups if group):
                prove = partial(_prove_by_abstraction, self.context.with_theorems(*group))
                effort = INSTANCE_EFFORT if group is theorems and len(group) < 9 else COMBINATION_EFFORT
                if proof := run_with_effort_limit(effort, partial(self._search_proof, prove, ROUND_DEPTHS[:4])):
                    return proof
        return None

    def _iter_bindings(self, lemma: Lemma) -> Iterator[tuple[Term, Bindings]]:
        """Yield the number of outcomes and the sequences of each candidate instance of `lemma`."""
        names = {variable.name for variable in lemma.statement.variables if variable.sort == FUNCTION}
        for size, distributions in self._list_distributions().items():
            variables = self._list_random_variables()
            if ("X" in names) != bool(variables):
                continue
            for choice in permutations(distributions[:MAX_DISTRIBUTIONS], 2 if "q" in names else 1):
                bindings = dict(zip("pq", choice, strict=False))
                if "Z" in names:
                    yield from ((size, bindings | x) for x in _iter_variable_choices(variables))
                elif "X" in names:  # M is the number of values of X
                    choices = product(permutations(variables, 2), self._list_logarithm_arguments())
                    yield from ((size, bindings | {"X": x, "Y": y, "M": count}) for (x, y), count in choices)
                elif "A" in names:
                    yield from ((size, bindings | {"A": event}) for event in self._list_events())
                elif "f" in names:
                    yield from ((size, bindings | {"f": f}) for f in self._list_functions(distributions))
                else:
                    yield size, bindings

    def _list_distributions(self) -> dict[Term, list[Term]]:
        """Return the sequences whose sum a hypothesis fixes or bounds below, by their length."""
        distributions: dict[Term, list[Term]] = {}
        for fact in (fact for fact in get_conjuncts(self.assumption) if fact.op in ("eq", "lt")):
            for total in (side for side in fact.args if side in self.sums and side.args[1].op == "apply"):
                distributions.setdefault(total.args[3], []).append(_get_summand(total))
        if not distributions:  # a lemma may need no more than signs
            summands = (part for total in self.sums for part in iter_subterms(_get_summand(total)))
            entries = dict.fromkeys(x for x in summands if x.op == "apply" and x.args[1:] == (INDEX,))
            return {self.sums[0].args[3]: list(entries)} if self.sums else {}
        return {size: list(dict.fromkeys(sequences)) for size, sequences in distributions.items()}

    def _list_functions(self, distributions: Sequence[Term]) -> list[Term]:
        """Return the exponents, the indicators and the other sequences under the sums."""
        parts = [x for total in self.sums for x in iter_subterms(_get_summand(total)) if INDEX in x.free]
        exponents = [part.args[0] for part in parts if part.op == "exp"]
        others = [part for part in parts if part.op in ("indicator", "apply") and part not in distributions]
        others.sort(key=lambda part: part.op == "apply")
        tests = [1 - part for part in others[:1]]
        return list(dict.fromkeys(exponents or (*others[:1], *tests, *others[1:])))[:MAX_FUNCTIONS]

    def _list_events(self) -> list[Term]:
        """Return each term whose being positive is the condition of an indicator."""
        parts = (part for total in self.sums for part in iter_subterms(_get_summand(total)))
        conditions = (part.args[0] for part in parts if part.op == "indicator" and INDEX in part.free)
        return list(dict.fromkeys(x.args[1] for x in conditions if x.op == "lt" and x.args[0] is ZERO))[:MAX_FUNCTIONS]

    def _list_logarithm_arguments(self) -> list[Term]:
        parts = iter_subterms(self.goal, under_binders=False)
        return [part.args[0] for part in parts if part.op == "log" and part.free and "sum" not in part.ops]

    def _list_random_variables(self) -> list[Term]:
        """Return the terms whose values at two outcomes an entropy compares."""
        variables: list[Term] = []
        for total in (total for total in self.sums if "sum" in total.args[1].ops):
            equations = (part.args[0] for part in iter_subterms(_get_summand(total)) if part.op == "indicator")
            variables += (x.args[0] for x in equations if x.op == "eq" and INDEX in x.args[0].free - x.args[1].free)
        return list(dict.fromkeys(variables))[:MAX_RANDOM_VARIABLES]

    def _derive(self, lemma: Lemma, size: Term, bindings: Bindings) -> list[Theorem]:
        """Return the relations that the instance of `lemma` concludes, if its premises are proved."""
        context, texts = self.context, get_entry(lemma.name).values
        equations = (lower_term(parse_problem(text, integers="n").claim) for text in texts)
        values: dict[Term, Term | Lambda] = {make_variable("n", INTEGER): size}
        for variable in (variable for variable in lemma.statement.variables if variable.name in bindings):
            value = bindings[variable.name]
            values[variable] = Lambda((INDEX,), value) if variable.sort == FUNCTION else value
        with suppress(RuleError), self.search.use_depth(1):
            rule = apply_schema_instantiation(derive_citation(lemma), {x.args[0]: x.args[1] for x in equations})
            rule = apply_schema_instantiation(rule, values)
            if theorem := run_with_effort_limit(INSTANCE_EFFORT, partial(context.discharge_condition, rule)):
                parts = [x for x in split_conjunction(theorem) if x.conclusion.op in RELATIONS]
                for part in parts[-1:]:
                    parts[-1] = context.annotate(part, t"By {lemma.name}, {part.conclusion}.") or part
                return list(filter(None, map(partial(restate_in_sign_form, context), parts)))
        return []


def _get_summand(total: Term) -> Term:
    return substitute(total.args[1], {total.args[0]: INDEX})


def _iter_variable_choices(variables: Sequence[Term]) -> Iterator[Bindings]:
    """Yield the arguments of each I(X; Y | Z, W) whose sign is a basic inequality. A constant is no condition."""
    for x, y in combinations(variables, 2):
        others = [z for z in variables if z is not x and z is not y]
        for known in (subset for count in range(len(others) + 1) for subset in combinations(others, count)):
            yield dict(zip("XYZW", (x, y, *known, ZERO, ZERO), strict=False))
    for x in variables:  # I(X; X | Z, W) is H(X | Z, W)
        others = [z for z in variables if z is not x]
        for known in combinations(others, min(len(others), 2)):
            yield dict(zip("XYZW", (x, x, *known, ZERO, ZERO), strict=False))


def _prove_by_abstraction(context: Context, goal: Term) -> Theorem | None:
    """Prove `goal` with a variable for each sum. A condition on the terms of a sum is proved by every tactic."""
    theorems = []
    for part in get_conjuncts(goal)[::-1]:
        theorem = context.prove_quickly(part)
        if not theorem and part.op in RELATIONS and "sum" in part.ops:
            theorem = context.restate(prove_by_abstracting_sums(context, context.to_sign_form(part)), part)
        elif not theorem:
            theorem = context.prove(part)
        if not theorem:
            return None
        theorems.append(theorem)
    return apply_weakening(derive_conjunction(*theorems), goal)
