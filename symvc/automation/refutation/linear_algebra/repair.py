"""Change one value of a candidate so that a violated formula may hold."""

from bisect import bisect_left
from contextlib import suppress
from typing import Any

from flint import arb, fmpq

from symvc.automation.rationals import find_simplest_between
from symvc.automation.refutation.linear_algebra.candidate import (
    MAX_DRAWS,
    Candidate,
    Cell,
    SearchEvaluator,
    get_variable,
)
from symvc.automation.refutation.linear_algebra.maximizers import find_maximizer
from symvc.automation.refutation.linear_algebra.quadratics import Quadratic, expand_quadratic, solve_linear_system
from symvc.automation.refutation.linear_algebra.structure import get_unknown
from symvc.kernel.evaluator import UndecidedError, UndefinedError
from symvc.kernel.linear_algebra.evaluator import MatrixEvaluator, flatten_value, iter_relations
from symvc.kernel.linear_algebra.language import get_shape, is_matrix, make_matrix_equation
from symvc.kernel.linear_algebra.values import NUMBER_HALF, Number, is_rational, raise_number, subtract_numbers
from symvc.kernel.terms import (
    INTEGER,
    REAL,
    RELATIONS,
    TRUE,
    Term,
    coerce_term,
    is_number,
    iter_subterms,
    make_fresh_variable,
    make_term,
    make_variable,
)

SOLVE_PROBABILITY = 0.7  # otherwise the value is sampled again
MAX_SOLUTION_BITS = 24
BOUNDS = (fmpq(1, 4), fmpq(1, 2), *map(fmpq, (1, 2, 3, 4, 5, 6, 8, 9, 12, 16, 32)))
NONLINEAR_OPS = frozenset({"sup", "inverse", "matrix_sqrt", "projection", "p_norm", "max_norm", "operator_norm"})
RELATIVE_SLACK = fmpq(1, 8)  # of a rational that replaces an irrational or strict bound


def repair_violation(evaluator: SearchEvaluator, bindings: dict[Term, Any], atom: Term, is_goal: bool) -> Cell | None:
    """Change a value that `atom` reads under `bindings`, and return its cell. Return None if there is none.

    `evaluator` has found `atom` false. If `is_goal`, the bounds that are kept tight are changed only indirectly.
    """
    candidate = evaluator.candidate
    structure, random = candidate.structure, candidate.sampler.random
    if bindings:  # a new evaluator reads only the entries of sequences that this instance needs
        evaluator = candidate.make_evaluator()
        with suppress(UndecidedError, UndefinedError):
            evaluator.bind_variables(bindings).reduce_formula(atom)
    dependencies = structure.get_dependencies(atom)
    bounds = [cell for cell in evaluator.trace.sampled if cell[0] in candidate.tight_bounds and cell[0] in dependencies]
    if bounds and is_goal:  # a tight bound moves with the quantities that it bounds
        dependencies |= structure.get_dependencies(
            *(x for x in structure.hypotheses if x.free & {y for y, _ in bounds})
        )
    elif bounds and random.random() < 0.9:
        cell = random.choice(bounds)
        value = _solve_formula(evaluator, cell, bindings, atom)
        if (value := _relax_bound(candidate, cell, bindings, atom) if value is None else value) is not None:
            candidate.cells[cell] = value
            return cell
    known_cells = candidate.cells if is_goal else evaluator.trace.sampled
    cells = [cell for cell in known_cells if get_variable(cell) in dependencies and cell not in bounds] or bounds
    if not cells:
        return None
    [cell] = random.choices(cells, [_get_weight(candidate, cell, bindings, atom) for cell in cells])
    is_solved = not bounds and random.random() < SOLVE_PROBABILITY
    value = _solve_formula(evaluator, cell, bindings, atom) if is_solved else None
    if value is None:
        samples = (candidate.sample_value(cell[0]) for _ in range(MAX_DRAWS))
        value = next((sample for sample in samples if sample != candidate.cells[cell]), candidate.cells[cell])
    candidate.cells[cell] = value
    return cell


def _get_weight(candidate: Candidate, cell: Cell, bindings: dict[Term, Any], atom: Term) -> float:
    """Return how promising it is to change `cell` in order to repair `atom`."""
    unknown, key = cell
    if unknown in map(get_unknown, atom.args[2:3] if atom.op == "minimizer" else atom.args[-2:]):
        return 4  # it stands alone as an argument, so it is easy to solve for
    if candidate.structure.is_integer(unknown):
        return 0.2  # a shorter range meets any hypothesis, but rarely refutes
    if not key and unknown not in candidate.structure.get_dependencies(candidate.structure.goal):
        return 3  # the claim does not depend on it, so a change cannot undo progress
    return 4 if any(type(index) is fmpq and index in bindings.values() for index in key) else 1


def _solve_formula(evaluator: SearchEvaluator, cell: Cell, bindings: dict[Term, Any], atom: Term) -> Any:
    """Return a simple value for `cell` at which `atom` holds, or None."""
    candidate, unknown, value = evaluator.candidate, cell[0], None
    if not _is_solvable(candidate, unknown, atom):
        return None
    if atom.op in ("psd", "pd") and is_matrix(unknown):  # solve for a random matrix of that class
        shape = get_shape(atom.args[0])
        target = make_fresh_variable(make_variable("target", shape), [atom])
        bindings = {**bindings, target: candidate.sampler.sample_symmetric(candidate.get_sizes(shape)[0], atom.op)}
        atom = make_matrix_equation(atom.args[0], target)
    with suppress(UndecidedError, UndefinedError):
        if atom.op in ("le", "lt", "eq", "matrix_eq"):
            nonlinear_parts = (term for term in iter_subterms(atom) if term.op in NONLINEAR_OPS)
            if get_variable(cell) not in candidate.structure.get_dependencies(*nonlinear_parts):
                value = _solve_relation(candidate, cell, bindings, atom)
        elif atom.op == "contains" and get_unknown(atom.args[1]) is unknown:
            value = evaluator.bind_variables(bindings).evaluate_term(make_term("projection", *atom.args))
        elif atom.op == "minimizer" and get_unknown(atom.args[2]) is unknown:
            value = _find_minimizer(evaluator.bind_variables(bindings), atom)
    if value is None or not all(map(_is_simple, flatten_value(value))):
        return None
    return None if type(value) is fmpq and not candidate.structure.is_admissible(unknown, value) else value


def _relax_bound(candidate: Candidate, cell: Cell, bindings: dict[Term, Any], atom: Term) -> fmpq | None:
    """Return the strictest of BOUNDS for `cell` at which `atom` holds, by bisection, or None."""
    options = BOUNDS[:: candidate.structure.bound_directions[cell[0]]]

    def is_sufficient(value: fmpq) -> bool:
        evaluator = SearchEvaluator(candidate, candidate.template)
        evaluator.trace.values[cell] = value
        with suppress(UndecidedError, UndefinedError):
            return evaluator.bind_variables(bindings).reduce_formula(atom) is TRUE
        return False

    if atom.op in RELATIONS or not is_sufficient(options[-1]):
        return None
    admissible = [
        value
        for value in options[bisect_left(options, True, key=is_sufficient) :]
        if candidate.structure.is_admissible(cell[0], value)
    ]
    return admissible[0] if admissible else None


def _is_solvable(candidate: Candidate, unknown: Term, atom: Term) -> bool:
    """Return whether `unknown` is a number or a matrix whose special class, if any, a solution of `atom` may keep."""
    structure = candidate.structure
    if not (is_number(unknown) or is_matrix(unknown)) or candidate.count_coordinates(unknown):
        return False
    compatible_features = {"ordered", "symmetric", "psd", "pd"} if atom.op in ("psd", "pd") else {"ordered"}
    return compatible_features.issuperset(structure.features.get(unknown, ())) and unknown not in structure.enumerations


def _is_simple(number: Number) -> bool:
    if isinstance(number, Term):
        return not number.free and number.size <= MAX_SOLUTION_BITS
    return bool(number.height_bits() <= MAX_SOLUTION_BITS)


def _find_minimizer(evaluator: MatrixEvaluator, atom: Term) -> Any:
    variable, body, _, convex_set = atom.args
    symbols, objective = evaluator.expand_function(variable, body)
    point = evaluator.make_value(variable, symbols.__getitem__)
    constraint = evaluator.reduce_relations(iter_relations("contains", evaluator.evaluate_term(convex_set), point))
    return evaluator.make_value(variable, find_maximizer(symbols, constraint, -objective).__getitem__)


def _solve_relation(candidate: Candidate, cell: Cell, bindings: dict[Term, Any], relation: Term) -> Any:
    """Return a value for `cell` at which `relation` holds tightly, if it is affine or a scalar quadratic in that."""
    evaluator, unknown = SearchEvaluator(candidate, candidate.template), cell[0]
    value = evaluator.trace.values[cell] = evaluator.make_value(
        unknown, lambda _: evaluator.make_symbol(unknown.sort if is_number(unknown) else REAL)
    )
    symbols = list(map(coerce_term, flatten_value(value)))
    left, right = (flatten_value(evaluator.bind_variables(bindings).evaluate_term(side)) for side in relation.args)
    equations = [expand_quadratic(subtract_numbers(*pair), symbols) for pair in zip(right, left, strict=True)]
    polynomials = [equation for equation in equations if equation is not None]
    if len(polynomials) < len(equations):
        return None
    if len(symbols) == len(polynomials) == 1:
        root = _solve_scalar(evaluator, polynomials[0], relation.op, candidate.structure.is_integer(unknown))
        return None if root is None else evaluator.make_value(unknown, lambda _: root)
    if not all(polynomial.is_affine for polynomial in polynomials):
        return None
    constants = [subtract_numbers(x.constant, NUMBER_HALF * (relation.op == "lt")) for x in polynomials]
    solution = solve_linear_system([x.gradient for x in polynomials], constants, flatten_value(candidate.cells[cell]))
    return evaluator.make_value(unknown, solution.__getitem__) if solution and is_rational(solution) else None


def _solve_scalar(evaluator: SearchEvaluator, polynomial: Quadratic, op: str, is_integer: bool) -> Number | None:
    """Return an x, at or near a root, for which `0 op polynomial` holds. The polynomial is a*x + c or a*x**2 + c."""
    slope = polynomial.gradient[0] if polynomial.is_affine else polynomial.hessian[0][0] / 2
    if slope == 0 or not (polynomial.is_affine or polynomial.gradient[0] == 0):
        return None
    root = evaluator.evaluate_term(coerce_term(-polynomial.constant) / slope)
    root = root if polynomial.is_affine else raise_number(root, NUMBER_HALF)
    if op in ("eq", "matrix_eq"):
        return None if is_integer and coerce_term(root).sort != INTEGER else root
    direction = 1 if evaluator.is_related("lt", fmpq(0), slope) else -1
    bound: fmpq = arb(evaluator.constants.evaluate_term(root)).mid().fmpq() if isinstance(root, Term) else root
    bound *= direction
    if is_integer:
        return direction * fmpq(bound.floor() + 1 if op == "lt" else bound.ceil())
    if op == "le" and bound.height_bits() <= MAX_SOLUTION_BITS // 3:
        return root
    slack = abs(bound) * RELATIVE_SLACK or fmpq(1)
    return direction * find_simplest_between(bound + slack / 1000, bound + slack)
