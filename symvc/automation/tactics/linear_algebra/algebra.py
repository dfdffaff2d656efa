"""The normal form in one context: modulo its definitions, its symmetric matrices and its other matrix equations."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from symvc.automation.context import Context
from symvc.automation.proof_steps import split_conjunction
from symvc.automation.tactics.linear_algebra.atoms import is_parameter
from symvc.automation.tactics.linear_algebra.coefficients import Coefficient, accumulate, make_coefficient
from symvc.automation.tactics.linear_algebra.combination import check_combination
from symvc.automation.tactics.linear_algebra.completion import RewriteSystem, WordPolynomial
from symvc.automation.tactics.linear_algebra.letter_equations import iter_letter_equations
from symvc.automation.tactics.linear_algebra.linear_forms import Linearizer
from symvc.automation.tactics.linear_algebra.scalar_goals import ScalarView
from symvc.automation.tactics.linear_algebra.subterms import list_factors, list_free_subterms
from symvc.kernel.linear_algebra.coordinates import CoordinateNormalizer
from symvc.kernel.linear_algebra.language import (
    add_matrices,
    get_shape,
    is_matrix,
    make_matrix_equation,
    scale,
    transpose,
)
from symvc.kernel.linear_algebra.normal_form import MatrixNormalizer
from symvc.kernel.linear_algebra.words import Polynomial, polynomial_to_matrix, word_to_matrix
from symvc.kernel.probability.binding import apply_renaming
from symvc.kernel.terms import ONE, RELATIONS, TRUE, Term, add, eq, iter_subterms, mul, ne
from symvc.kernel.theorem import Theorem, apply_modus_ponens
from symvc.library.matrix_schemas import instantiate_matrix_entry

MAX_ROUNDS = 6
SPECTRAL_OPS = frozenset({"max_eigenvalue", "min_eigenvalue", "operator_norm"})
# The letters that an equation may define, with those that the others are built from first.
DEFINABLE_OPS = (
    *("var", "matrix_apply", "transpose", "matrix_expect", "gradient", "hessian"),
    *("inverse", "matrix_sum", "matrix_power"),
)


class Mode(NamedTuple):
    unfolds: bool = True  # otherwise an equation defines nothing but a dimension or a transpose
    expands_sums: bool = False
    uses_coordinates: bool = False


DEFAULT_MODE = Mode()


def get_algebra(context: Context, mode: Mode = DEFAULT_MODE) -> Algebra:
    """Return the algebra of `context`, or of an ancestor with the same matrix equations and properties."""
    while context.parent and not any(map(_affects_algebra, context.facts.keys() - context.parent.facts.keys())):
        context = context.parent
    return context.get_or_compute(("algebra", mode), lambda: Algebra(context, mode))


def _affects_algebra(fact: Term) -> bool:
    return fact.op not in ("le", "lt") or "det" in fact.ops or "trace" not in fact.ops


class Algebra:
    def __init__(self, context: Context, mode: Mode) -> None:
        self.context, self.mode = context, mode
        self.normalizer = (CoordinateNormalizer if mode.uses_coordinates else MatrixNormalizer)(mode.expands_sums)
        self.linearizer = Linearizer(context, self.normalizer)
        self.definitions: list[Theorem] = []
        self.derived_facts: list[Theorem] = []  # what the letters imply, other than equations
        self._relations: list[Theorem] = []
        self._system: RewriteSystem | None = None
        self._inputs: list[tuple[Theorem, bool]] = []  # of the system: each relation, and whether it is transposed
        self._visited: set[Term] = set()
        self._irreducible: set[Term] = set()
        self._normal_terms: set[Term] = set()
        self._normal_facts: dict[tuple[Theorem, Term], Theorem] = {}
        self._add_equations([*context.facts.values(), *self._iter_symmetries()])

    @cached_property
    def side_facts(self) -> list[Theorem]:
        """The facts that can show a coefficient to be nonzero."""
        return [
            fact
            for formula, fact in self.context.facts.items()
            if is_parameter(formula) or formula.op == "ne" or "trace" not in formula.ops
        ]

    def normalize(self, term: Term) -> Term:
        """Return the normal form of `term`, after learning what the context says about its letters and traces."""
        for _ in range(MAX_ROUNDS):
            normal = self.normalizer.normalize(term)
            if normal in self._normal_terms:
                return normal
            subterms = list_free_subterms(normal)
            if not self._visit_letters(subterms) and not self._reduce_traces(subterms):
                self._normal_terms.add(normal)
        return self.normalizer.normalize(term)

    def normalize_fact(self, fact: Theorem) -> Theorem:
        key = fact, self.normalize(fact.conclusion)
        if key not in self._normal_facts:
            self._normal_facts[key] = self.normalizer.derive_restatement(*key)
        return self._normal_facts[key]

    def restate(self, theorem: Theorem | None, goal: Term) -> Theorem | None:
        return theorem and self.normalizer.derive_restatement(theorem, goal)

    # Definitions

    def _iter_symmetries(self) -> Iterator[Theorem]:
        for formula, fact in self.context.facts.items():
            if formula.op in ("psd", "pd"):
                for name in ("pd_is_psd", "psd_symmetric")[formula.op == "psd" :]:
                    fact = apply_known_premise(name, {"A": formula.args[0]}, fact)
                yield fact

    def _add_equations(self, theorems: Iterable[Theorem]) -> None:
        equations = [theorem for theorem in theorems if theorem.conclusion.op in ("eq", "matrix_eq")]
        for equation in sorted(equations, key=_get_definition_order):
            formula = equation.conclusion
            definition = self._orient_numbers(equation) if formula.op == "eq" else self._orient_matrices(equation)
            if definition:
                self.normalizer.add_equation(definition)
                self.definitions += [definition] * (definition.conclusion.args[0].op not in ("transpose",))
            elif formula.op == "matrix_eq":
                self._relations.append(equation)
            self._system, self._irreducible, self._normal_terms = None, set(), set()

    def _orient_numbers(self, equation: Theorem) -> Theorem | None:
        for left, right in (equation.conclusion.args, equation.conclusion.args[::-1]):
            name, value = self.normalizer.normalize(left), self.normalizer.normalize(right)
            is_name = name.op == left.op and (name.op == "var" or (name.op == "apply" and is_parameter(name)))
            is_name |= name.op in SPECTRAL_OPS and value.op == "var"
            is_name |= name.op == "sup" and "sup" not in value.ops
            is_name |= name.op == "trace" and is_parameter(value) and value.op != "var"
            if is_name and (self.mode.unfolds or value.op == "dimension") and name not in set(iter_subterms(value)):
                return apply_renaming(equation, eq(left, right))
        return None

    def _orient_matrices(self, equation: Theorem) -> Theorem | None:
        """Return `equation` solved for a letter, preferably its left side."""
        normal = self.normalizer.normalize(equation.conclusion)
        if normal is TRUE:
            return None
        polynomial, shape = self.normalizer.to_polynomial(normal.args[0]), get_shape(normal.args[0])
        letters = [word[0] for monomial, word in polynomial if not monomial and len(word) == 1]
        sides = [self.normalizer.normalize(side) for side in equation.conclusion.args]
        for letter in sorted(letters, key=lambda letter: (letter is not sides[0], letter is not sides[1])):
            pivot = polynomial[(), (letter,)]
            rest: Polynomial = {key: -value / pivot for key, value in polynomial.items() if key != ((), (letter,))}
            value = polynomial_to_matrix(rest, shape)
            is_allowed = value is letter.args[0] if letter.op == "transpose" else self.mode.unfolds
            if is_allowed and letter.op in DEFINABLE_OPS and letter not in set(iter_subterms(value)):
                return self.normalizer.derive_restatement(equation, make_matrix_equation(letter, value))
        return None

    def _visit_letters(self, subterms: Iterable[Term]) -> bool:
        """Add the equations for the letters among `subterms`, and return whether there are any."""
        theorems: list[Theorem] = []
        letters = [term for term in subterms if is_matrix(term) and term not in self._visited]
        self._visited.update(letters)
        try:
            for letter in letters:
                theorems += (
                    part
                    for theorem in iter_letter_equations(self.context, letter)
                    for part in split_conjunction(theorem)
                )
        except BaseException:
            self._visited.difference_update(letters)
            raise
        self.derived_facts += [theorem for theorem in theorems if theorem.conclusion.op != "matrix_eq"]
        self._add_equations(theorems)
        return any(theorem.conclusion.op == "matrix_eq" for theorem in theorems)

    # Other equations

    def _get_system(self) -> RewriteSystem:
        if self._system is None:
            system, field = RewriteSystem(self._is_nonzero), self.linearizer.field
            relations = [
                self.normalizer.derive_restatement(r, self.normalizer.normalize(r.conclusion)) for r in self._relations
            ]
            inputs = [
                (r, is_transposed) for is_transposed in (False, True) for r in relations if r.conclusion is not TRUE
            ]
            for index, (relation, is_transposed) in enumerate(inputs):
                matrix = relation.conclusion.args[0]
                polynomial: WordPolynomial = {}
                for (monomial, word), value in self.normalizer.to_polynomial(
                    transpose(matrix) if is_transposed else matrix
                ).items():
                    accumulate(polynomial, {word: field.from_term(mul(*monomial))}, make_coefficient(value))
                system.add_equation(index, polynomial)
            system.complete()
            self._system, self._inputs = system, inputs
        return self._system

    def _is_nonzero(self, coefficient: Coefficient) -> bool:
        if coefficient.get_constant() is not None:
            return True
        term = self.linearizer.field.to_term(coefficient)
        return ScalarView(self.context, self._list_numeric_side_facts(), [term]).prove_quickly(ne(0, term)) is not None

    def _list_numeric_side_facts(self) -> list[Theorem]:
        normalizer = self.normalizer
        facts = (normalizer.derive_restatement(fact, normalizer.normalize(fact.conclusion)) for fact in self.side_facts)
        return [fact for fact in facts if fact.conclusion.op in RELATIONS]

    def _reduce_traces(self, subterms: Iterable[Term]) -> bool:
        """Add an equation for each reducible trace among `subterms`, and return whether there is one."""
        if not self._relations:
            return False
        traces = [term for term in subterms if term.op == "trace" and term not in self._irreducible]
        equations = list(filter(None, map(self._reduce_trace, traces)))
        has_progress = False
        for equation in equations:
            trace, value = equation.conclusion.args
            if self.normalizer.normalize(trace) is trace and trace not in set(
                iter_subterms(self.normalizer.normalize(value))
            ):
                self.normalizer.add_equation(equation)
                has_progress = True
        self._irreducible.update(traces)
        return has_progress

    def _reduce_trace(self, trace: Term) -> Theorem | None:
        field, cofactors = self.linearizer.field, dict[Theorem, list[Term]]()
        for (index, left, right), coefficient in (
            self._get_system().reduce_trace(tuple(list_factors(trace.args[0]))).items()
        ):
            relation, is_transposed = self._inputs[index]
            shape = get_shape(relation.conclusion.args[0])
            cofactor = scale(field.to_term(coefficient), word_to_matrix(right + left, shape.rows))
            cofactors.setdefault(relation, []).append(transpose(cofactor) if is_transposed else cofactor)
        if not cofactors:
            return None
        facts = []
        for relation, summands in cofactors.items():
            values = {"A": relation.conclusion.args[0], "C": add_matrices(*summands)}
            fact = apply_known_premise("trace_congruence", values, relation)
            facts.append(self.normalizer.derive_restatement(fact, self.normalizer.normalize(fact.conclusion)))
        facts = [fact for fact in facts if fact.conclusion is not TRUE]
        linearizer = Linearizer(self.context, self.normalizer, lambda factor: "trace" not in factor.ops)
        value = linearizer.simplify(add(trace, *(fact.conclusion.args[0] for fact in facts)))
        goal = eq(trace, value)
        view = ScalarView(self.context, self._list_numeric_side_facts(), [goal], facts)
        return check_combination(view, goal, [(-ONE, fact) for fact in facts])


def apply_known_premise(name: str, values: dict[str, Term], premise: Theorem) -> Theorem:
    return apply_modus_ponens(instantiate_matrix_entry(name, values), premise)


def _get_definition_order(equation: Theorem) -> tuple[int, int]:
    left = equation.conclusion.args[0]
    return DEFINABLE_OPS.index(left.op) if left.op in DEFINABLE_OPS[2:] else 0, left.size
