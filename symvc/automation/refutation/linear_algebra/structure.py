"""What the hypotheses of a problem say about its unknowns: definitions, recurrences and classes of matrices."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice, permutations
from typing import NamedTuple

from flint import fmpq

from symvc.kernel.definedness import encode_truth, make_sequent
from symvc.kernel.evaluator import PRECISIONS, UndecidedError, UndefinedError, evaluate_formula
from symvc.kernel.linear_algebra.language import (
    has_linear_algebra,
    is_matrix,
    multiply_matrices,
    subtract_matrices,
    transpose,
)
from symvc.kernel.linear_algebra.models import (
    APPLICATIONS,
    MatrixModel,
    Recurrence,
    get_head,
    require_well_founded,
    split_offset,
)
from symvc.kernel.linear_algebra.properties import PROPERTIES, unfold_property
from symvc.kernel.lowering import lower_term
from symvc.kernel.probability.binding import get_named_sorts
from symvc.kernel.problem import Problem
from symvc.kernel.sorts import MatrixSort
from symvc.kernel.terms import (
    HALF,
    INTEGER,
    MINUS_ONE,
    ONE,
    REAL,
    TWO,
    Sort,
    Term,
    get_conjuncts,
    get_free_variables,
    get_guard_bounds,
    is_number,
    iter_subterms,
    make_number,
    make_term,
)
from symvc.kernel.theorem import RuleError

MAX_ORDERINGS = 24  # of mutually recursive sequences


class Clause(NamedTuple):
    """The formula that `atom` holds for all `variables` that meet the `guards`."""

    variables: tuple[Term, ...]
    guards: tuple[Term, ...]
    atom: Term


class Rule(NamedTuple):
    """A way to compute `target`, a variable or an application, for all `variables` that meet the `guards`.

    By `kind`, the "value" is `body`; the "entry" at the last two variables is `body`; or a random vector has the
    "covariance" `body` and the given `mean`, with the outcome as the last variable.
    """

    kind: str
    variables: tuple[Term, ...]
    guards: tuple[Term, ...]
    target: Term
    body: Term
    mean: Term | None = None


def iter_clauses(formula: Term, variables: tuple[Term, ...] = (), guards: tuple[Term, ...] = ()) -> Iterator[Clause]:
    match formula.op, formula.args:
        case "and", operands:
            for operand in operands:
                yield from iter_clauses(operand, variables, guards)
        case "forall", (variable, body):
            yield from iter_clauses(body, (*variables, variable), guards)
        case "implies", (guard, body):
            yield from iter_clauses(body, variables, (*guards, guard))
        case _:
            yield Clause(variables, guards, formula)


def get_unknown(term: Term) -> Term | None:
    """Return the variable that `term` is, or the head that it applies; otherwise None."""
    return term if term.op == "var" else get_head(term) if term.op in APPLICATIONS else None


def _is_unbounded(term: Term) -> bool:
    return term.op == "forall" and term.args[0].sort == INTEGER and None in get_guard_bounds(*term.args)


class ProblemStructure:
    def __init__(self, problem: Problem) -> None:
        assumptions, goal = make_sequent(problem)
        self.goal, self.free_variables = goal, assumptions.free | goal.free
        self.hypotheses = sorted(
            get_conjuncts(assumptions), key=lambda formula: ("forall" in formula.ops, formula.size)
        )
        self.goals = list(self._iter_goals(lower_term(problem.claim))) or [Clause((), (), goal)]
        subterms = list(iter_subterms(assumptions, goal))
        shapes = [term.sort for term in subterms if isinstance(term.sort, MatrixSort)]
        names = {name for shape in shapes for name in shape[:2] if isinstance(name, str)}
        self.dimensions = sorted(names | {term.data for term in subterms if term.op == "dimension"})
        self.norms = sorted({term.data for term in subterms if term.op in ("named_norm", "dual_norm")})
        self.sorts = sorted({sort for term in subterms if term.op == "var" for sort in get_named_sorts(term.sort)})
        self.sample_sizes = [term.args[1] for term in subterms if term.op == "iid"]
        quantified = dict.fromkeys(term.args[0] for term in subterms if term.op == "forall")
        self.continuous_variables = [x for x in quantified if is_matrix(x) or (is_number(x) and x.sort != INTEGER)]
        self.has_unbounded_range = any(map(_is_unbounded, iter_subterms(assumptions)))
        self.applications = [term for term in subterms if term.op in APPLICATIONS]
        self.integer_variables = self._find_integer_variables(subterms)
        self.index_positions = self._find_index_positions()
        self.features: dict[Term, set[str]] = defaultdict(set)  # of each unknown, such as "psd" or "smooth"
        self.rules: dict[Term, list[Rule]] = defaultdict(list)
        clauses = [clause for formula in get_conjuncts(assumptions) for clause in iter_clauses(formula)]
        if len(self.goals) == 1:
            clauses += [clause for guard in self.goals[0].guards for clause in iter_clauses(guard)]
        for clause in clauses:
            self._add_features(clause.atom)
        self.enumerations = dict(filter(None, (_match_enumeration(clause.atom) for clause in clauses)))
        self.bound_directions = dict(bound for clause in clauses for bound in self._iter_bounds(clause))
        self._dependencies: dict[frozenset[Term], frozenset[Term]] = {}
        self._admissibility: dict[tuple[Term, int, int], bool] = {}
        for rule in self._iter_rules(clauses):
            if (unknown := get_unknown(rule.target)) is not None and unknown not in rule.variables:
                self.rules[unknown].append(rule)
        # The rule for a subgradient must succeed at every index of an unbounded range, so it needs a gradient.
        derivative_ops = {"derivative", "gradient", "hessian", "has_gradient"} | (
            {"subgradient"} if self.has_unbounded_range else set()
        )
        for term in (term for term in subterms if term.op in derivative_ops):
            self._add_function_feature(term, "gradient")

    def _iter_goals(self, claim: Term) -> Iterator[Clause]:
        """Yield clauses, each of which refutes `claim` if it fails at some values of its variables."""
        for variables, guards, atom in iter_clauses(claim):
            parts = iter_clauses(unfold_property(atom)) if atom.op in PROPERTIES else [Clause((), (), atom)]
            for part in parts:
                all_variables = (*variables, *part.variables)
                if len({*all_variables} - self.free_variables) < len(all_variables):  # one shadows another
                    yield Clause((), (), claim)
                else:
                    yield Clause(all_variables, tuple(map(encode_truth, (*guards, *part.guards))), part.atom)

    def _find_integer_variables(self, subterms: list[Term]) -> list[Term]:
        """Return the variables that are integers by their sort, or because they serve as an index or as a limit."""
        counts = [term.args[0] for term in subterms if term.op == "integer"]
        for term in (term for term in subterms if term.op == "forall"):
            counts += (limit for limit in get_guard_bounds(*term.args) if limit is not None)
        arguments = [(get_head(term), *item) for term in self.applications for item in enumerate(term.args[1:])]
        indexed = {(head, position) for head, position, argument in arguments if argument.sort == INTEGER}
        counts += (argument for head, position, argument in arguments if (head, position) in indexed)
        counters = {split_offset(count)[0] for count in counts}
        variables = get_free_variables(*self.free_variables, *(x for goal in self.goals for x in goal.variables))
        return [variable for variable in variables if variable.sort == INTEGER or variable in counters]

    def is_integer(self, variable: Term) -> bool:
        return variable.sort == INTEGER or variable in self.integer_variables

    def _find_index_positions(self) -> dict[Term, tuple[int, ...]]:
        positions: dict[Term, set[int]] = defaultdict(set)
        continuous: set[tuple[Term, int]] = set()
        for application in self.applications:
            head = get_head(application)
            for position, argument in enumerate(application.args[1:]):
                if not is_number(argument) or not all(map(self.is_integer, argument.free)):
                    continuous.add((head, position))
                else:
                    positions[head].add(position)
        return {
            head: tuple(i for i in sorted(found) if (head, i) not in continuous) for head, found in positions.items()
        }

    def _iter_bounds(self, clause: Clause) -> Iterator[tuple[Term, int]]:
        """Yield each real variable that bounds a quantity in `clause`, with 1 for an upper bound and -1 for a lower."""
        atom = clause.atom
        if not has_linear_algebra(atom) or atom.op not in ("le", "lt", "smooth", "lipschitz", "convex"):
            return
        sides = [(atom.args[-1], 1), (atom.args[0], -1)]
        if atom.op == "convex":  # the modulus of strong convexity
            sides = [(x, -1) for x in get_free_variables(atom)] if atom.args[1].op == "add" else []
        for side, direction in sides:
            variable = side.args[0] if side.op == "pow" and side.args[1] is TWO else side
            if variable.sort == REAL and variable in self.free_variables and not self.is_integer(variable):
                yield variable, direction

    def is_admissible(self, unknown: Term, value: fmpq) -> bool:
        """Return False if `value` violates a scalar hypothesis in which `unknown` is the only variable."""
        key = unknown, int(value.p), int(value.q)
        if key not in self._admissibility:
            formulas = (x for x in self.hypotheses if x.free == {unknown} and not has_linear_algebra(x))
            self._admissibility[key] = True
            with suppress(UndecidedError, UndefinedError):
                point = {unknown: make_number(value)}
                self._admissibility[key] = all(evaluate_formula(x, point, PRECISIONS[:1]) for x in formulas)
        return self._admissibility[key]

    def _add_features(self, atom: Term) -> None:
        if atom.op in PROPERTIES:
            self._add_function_feature(atom, atom.op)
        for matrix in iter_subterms(atom, under_binders=False):
            if is_matrix(matrix) and (unknown := get_unknown(matrix)) is not None:
                self.features[unknown].update(_iter_matrix_features(atom, matrix))

    def _add_function_feature(self, binder: Term, feature: str) -> None:
        for term in iter_subterms(binder.args[1]):
            if term.op == "apply":
                is_shifted = feature == "convex" and term is not binder.args[1]
                self.features[get_head(term)].add("strongly_convex" if is_shifted else feature)

    def _iter_rules(self, clauses: list[Clause]) -> Iterator[Rule]:
        equations = [
            (clause, clause.atom.args[side], clause.atom.args[1 - side])
            for side in (0, 1)
            for clause in clauses
            if clause.atom.op in ("eq", "matrix_eq")
        ]
        means = {get_unknown(left.args[1]): right for _, left, right in equations if left.op == "matrix_expect"}
        defining: set[Clause] = set()
        for clause, left, right in equations:
            variables, guards, _ = clause
            if clause in defining:
                continue
            if get_unknown(left) is not None and left not in iter_subterms(right) and left not in variables:
                defining.add(clause)
                yield Rule("value", variables, guards, left, right)
            elif (entry := _match_entry(left, variables)) is not None:
                matrix, row, column = entry
                others = (variable for variable in variables if variable not in (row, column))
                yield Rule("entry", (*others, row, column), (), matrix, right)
            elif left.op == "matrix_expect" and right.op != "var" and (vector := _match_second_moment(left.args[1])):
                target, is_centered = vector
                mean = means.get(get_unknown(target))
                if mean is not None and not is_centered:
                    right = subtract_matrices(right, multiply_matrices(mean, transpose(mean)))
                yield Rule("covariance", (*variables, left.args[0]), guards, target, right, mean)
        for variables, guards, atom in clauses:
            if atom.op == "subgradient":
                yield Rule("value", variables, guards, atom.args[3], make_term("gradient", *atom.args[:3]))

    @cached_property
    def has_covariance(self) -> bool:
        return any(rule.kind == "covariance" for rules in self.rules.values() for rule in rules)

    def get_dependencies(self, *terms: Term) -> frozenset[Term]:
        """Return the variables on which `terms` depend, directly or through a rule."""
        variables = frozenset[Term]().union(*(term.free for term in terms))
        if variables not in self._dependencies:
            self._dependencies[variables] = self._close_under_rules(variables)
        return self._dependencies[variables]

    def _close_under_rules(self, variables: frozenset[Term]) -> frozenset[Term]:
        while True:
            rules = (rule for unknown, found in self.rules.items() if unknown.free & variables for rule in found)
            parts = (part for rule in rules for part in (rule.target, rule.body, *rule.guards, rule.mean))
            extended = variables.union(*(part.free for part in parts if part is not None))
            if extended == variables:
                return variables
            variables = extended

    @cached_property
    def recurrences(self) -> dict[Term, Recurrence]:
        """The rules that can define a function everywhere, or at all large indices, in a well-founded order."""
        candidates = {
            head: Recurrence(rule.target, rule.body)
            for head, rules in self.rules.items()
            for rule in reversed(rules)
            if self._is_recurrence(rule)
        }
        reachable = {head: self._find_reachable(head, candidates) for head in candidates}
        accepted: dict[Term, Recurrence] = {}
        for group in sorted(dict.fromkeys(reachable[head] | {head} for head in candidates), key=len):
            members = [head for head in candidates if reachable[head] | {head} == group]
            for ordering in islice(permutations(members), MAX_ORDERINGS):
                extended = accepted | {head: candidates[head]._replace(rank=len(group)) for head in ordering}
                with suppress(RuleError):
                    require_well_founded(
                        MatrixModel({}, 0, {}, index_positions=self.index_positions, recurrences=extended)
                    )
                    accepted = extended
                    break
        return accepted

    @cached_property
    def recursive_heads(self) -> frozenset[Term]:
        """The heads whose recurrence uses their own earlier entries directly."""
        return frozenset(head for head, found in self.recurrences.items() if head in _list_heads(found.body))

    def _is_recurrence(self, rule: Rule) -> bool:
        if rule.kind != "value" or rule.target.op == "var":
            return False
        parameters = [split_offset(argument)[0] for argument in rule.target.args[1:]]
        if not set(parameters) <= set(rule.variables) or not (rule.body.free & set(rule.variables)) <= set(parameters):
            return False
        if self.index_positions.get(get_head(rule.target)):
            has_continuum = any(x.sort != INTEGER and not isinstance(x.sort, Sort) for x in parameters)
            return self.has_unbounded_range and not has_continuum and not _has_upper_bound(rule)
        return not all(isinstance(parameter.sort, Sort) for parameter in parameters)

    @staticmethod
    def _find_reachable(start: Term, recurrences: dict[Term, Recurrence]) -> frozenset[Term]:
        reachable: set[Term] = set()
        pending = [start]
        while pending:
            found = (_list_heads(recurrences[pending.pop()].body) & recurrences.keys()) - reachable
            reachable |= found
            pending += found
        return frozenset(reachable)


def _list_heads(term: Term) -> set[Term]:
    return {get_head(subterm) for subterm in iter_subterms(term) if subterm.op in APPLICATIONS}


def _has_upper_bound(rule: Rule) -> bool:
    relations = (relation for guard in rule.guards for relation in get_conjuncts(guard))
    return any(relation.op in ("le", "lt") and relation.args[0] in rule.variables for relation in relations)


def _iter_matrix_features(atom: Term, matrix: Term) -> Iterator[str]:
    transposed, sides = transpose(matrix), set(atom.args)
    gram = multiply_matrices(transposed, matrix)
    if atom.op in ("psd", "pd"):
        if matrix.sort == atom.args[0].sort:
            yield atom.op if atom.args[0] is matrix else "ordered"
    elif atom.op == "matrix_eq":
        if any(side.op == "identity" for side in sides) and sides & {gram, multiply_matrices(matrix, transposed)}:
            yield "orthonormal"
        elif matrix.sort == transposed.sort and sides == {matrix, transposed}:
            yield "symmetric"
        elif matrix.sort == transposed.sort and sides == {matrix, multiply_matrices(matrix, matrix)}:
            yield "idempotent"
    elif atom.op == "eq":
        squared_norm = make_term("trace", gram)
        if sides & {squared_norm, squared_norm**HALF}:
            yield "unit" if ONE in sides else "rational_norm"


def _match_enumeration(atom: Term) -> tuple[Term, list[fmpq]] | None:
    """Return the unknown and its values, if `atom` has the form `y == 1 or y == -1`."""
    if atom.op != "or" or not all(part.op == "eq" and part.args[1].op == "num" for part in atom.args):
        return None
    unknown, *others = {get_unknown(part.args[0]) for part in atom.args}
    return None if unknown is None or others else (unknown, [part.args[1].data for part in atom.args])


def _match_entry(term: Term, variables: tuple[Term, ...]) -> tuple[Term, Term, Term] | None:
    """Return the matrix, the row and the column, if `term` is the entry of a matrix at quantified indices."""
    if term.op != "trace" or term.args[0].op != "matrix_mul" or len(term.args[0].args) != 3:
        return None
    left, matrix, right = term.args[0].args
    if left.op != "transpose" or left.args[0].op != "basis" or right.op != "basis":
        return None
    row, column = left.args[0].args[0], right.args[0]
    is_general = row in variables and (column is ONE or column in variables) and row is not column
    return (matrix, row, column) if is_general else None


def _match_second_moment(body: Term) -> tuple[Term, bool] | None:
    """Return the random vector x, and whether it is centered, if `body` is `x x^T` or `(x - m) (x - m)^T`."""
    if body.op != "matrix_mul" or len(body.args) != 2 or body.args[1] is not transpose(vector := body.args[0]):
        return None
    is_centered = vector.op == "matrix_add" and vector.args[-1].op == "scale" and vector.args[-1].args[0] is MINUS_ONE
    target = vector.args[0] if is_centered else vector
    return (target, is_centered) if target.op == "matrix_apply" else None
