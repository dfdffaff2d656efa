"""The equations of one letter, such as the value of a gradient or the product of a matrix and its inverse."""

from collections.abc import Iterator

from symvc.automation.context import Context
from symvc.automation.order_rules import weaken_relation
from symvc.automation.proof_steps import split_conjunction
from symvc.automation.tactics.linear_algebra.atoms import is_parameter
from symvc.automation.tactics.linear_algebra.combination import check_combination
from symvc.automation.tactics.linear_algebra.entries import Values, get_sum_values, prove_speculatively, try_entry
from symvc.automation.tactics.linear_algebra.properties import iter_instances
from symvc.automation.tactics.linear_algebra.scalar_goals import ScalarView
from symvc.automation.tactics.linear_algebra.subterms import list_factors
from symvc.kernel.linear_algebra.language import (
    add_matrices,
    get_shape,
    make_inner_product,
    make_matrix_equation,
    make_trace,
    make_zero,
    multiply_matrices,
    scale,
    subtract_matrices,
    transpose,
)
from symvc.kernel.linear_algebra.normal_form import MatrixNormalizer
from symvc.kernel.linear_algebra.words import word_to_matrix
from symvc.kernel.schemas import Lambda
from symvc.kernel.sorts import MatrixSort
from symvc.kernel.terms import ONE, Term, eq, make_number, make_term, make_variable, mul
from symvc.kernel.theorem import (
    RuleError,
    Theorem,
    apply_generalisation,
    apply_instantiation,
    apply_modus_ponens,
    require,
)
from symvc.library.matrix_schemas import instantiate_matrix_entry
lazy from symvc.kernel.linear_algebra.differentials import derive_directional_derivative

IDENTITY_EFFORT = 60_000


def iter_letter_equations(context: Context, letter: Term) -> Iterator[Theorem]:
    yield from iter_instances(context, "equation", [letter])
    if letter.op in ("gradient", "hessian") and not is_unnamed_function(*letter.args[:2]):
        try:
            theorem = _derive_derivative_value(context, letter)
        except RuleError:
            return
        yield from filter(None, [theorem])
    elif letter.op == "matrix_sum" and context.prove_quickly(letter.args[3] < letter.args[2]):
        yield from filter(None, [try_entry(context, "matrix_sum_empty", get_sum_values(letter))])
    elif letter.op == "matrix_expect" and (value := _distribute_expectation(letter)) is not letter:
        yield from filter(None, [context.prove(make_matrix_equation(letter, value))])
    elif letter.op == "gradient":
        variable, body, point = letter.args
        if any(fact.op == "minimizer" and fact.args[3].op == "whole_space" for fact in context.facts):
            values: Values = {"f": Lambda((variable,), body), "x": variable, "y": point}
            yield from filter(None, [try_entry(context, "minimizer_stationary", values)])


def _distribute_expectation(expectation: Term) -> Term:
    """Return `expectation` as a sum in which no expectation has a constant factor."""
    variable, body, law = expectation.args
    normalizer, summands = MatrixNormalizer(), [make_zero(get_shape(body))]
    for (monomial, word), coefficient in normalizer.to_polynomial(body).items():
        constant = mul(make_number(coefficient), *(atom for atom in monomial if variable not in atom.free))
        weight = mul(*(atom for atom in monomial if variable in atom.free))
        positions = [position for position, letter in enumerate(word) if variable in letter.free]
        if positions:
            start, end = positions[0], positions[-1] + 1
            inner = make_term("matrix_expect", variable, scale(weight, multiply_matrices(*word[start:end])), law)
            summands.append(scale(constant, multiply_matrices(*word[:start], inner, *word[end:])))
        else:
            mean = weight if weight is ONE else make_term("expect", variable, weight, law)
            summands.append(scale(constant * mean, word_to_matrix(word, get_shape(body).rows)))
    return normalizer.normalize(add_matrices(*summands))


def is_unnamed_function(variable: Term, body: Term) -> bool:
    return body.op == "apply" and all(arg is variable or variable not in arg.free for arg in body.args)


def conclude_matrix_equation(orthogonality: Theorem, test: Term, left: Term, right: Term) -> Theorem:
    """Derive `left == right` from `inner(test, left - right) == 0` for the arbitrary variable `test`."""
    instance = apply_instantiation(orthogonality, {test: subtract_matrices(left, right)})
    rule = instantiate_matrix_entry("inner_self_definite", {"x": left, "y": right})
    premise = MatrixNormalizer().derive_restatement(weaken_relation(instance, "le"), rule.conclusion.args[0])
    return apply_modus_ponens(rule, premise)


def derive_derivative_facts(context: Context, letter: Term) -> tuple[list[Theorem], list[Term]]:
    """Return that the gradient or Hessian `letter` exists and its directional value, and the fresh directions."""
    names = ("h", "k") if letter.op == "hessian" else ("h",)
    directions = [context.make_fresh_variable(make_variable(name, letter.args[0].sort), letter) for name in names]
    rule: Theorem | None = derive_directional_derivative(letter, *directions)
    if rule and rule.conclusion.op == "implies":
        conditions = prove_speculatively(context, rule.conclusion.args[0])
        rule = conditions and apply_modus_ponens(rule, conditions)
    return split_conjunction(rule), directions


def _derive_derivative_value(context: Context, letter: Term) -> Theorem | None:
    facts, directions = derive_derivative_facts(context, letter)
    if not facts:
        return None
    slope, normalizer = facts[1], MatrixNormalizer(expands_sums=True)
    value = extract_coefficient(MatrixNormalizer(), slope.conclusion.args[1], directions[0])
    if letter.op == "hessian":
        value = _remove_last_factor(normalizer, value, directions[1])
    difference = subtract_matrices(letter, value)
    goal = eq(make_inner_product(directions[0], multiply_matrices(difference, *directions[1:])), 0)
    normal_goal = normalizer.normalize(goal)
    normal_slope = normalizer.derive_restatement(slope, normalizer.normalize(slope.conclusion))
    side_facts = [fact for formula, fact in context.facts.items() if is_parameter(formula)]
    view = ScalarView(context, side_facts, [normal_goal], [normal_slope])
    theorem = check_combination(view, normal_goal, [(ONE, normal_slope)])
    theorem = theorem and normalizer.derive_restatement(theorem, goal)
    if theorem is None:
        return None
    if letter.op == "gradient":
        return conclude_matrix_equation(theorem, directions[0], letter, value)
    rule = instantiate_matrix_entry("bilinear_form_zero", {"A": difference, "x": directions[0], "y": directions[1]})
    universal = apply_generalisation(directions[0], apply_generalisation(directions[1], theorem))
    zero = apply_modus_ponens(rule, normalizer.derive_restatement(universal, rule.conclusion.args[0]))
    return normalizer.derive_restatement(zero, make_matrix_equation(letter, value))


def _remove_last_factor(normalizer: MatrixNormalizer, vector: Term, direction: Term) -> Term:
    """Return the matrix whose product with `direction` is `vector`, which must be linear in it."""
    size, plain = get_shape(vector).rows, MatrixNormalizer()
    summands = [make_zero(MatrixSort(size, size))]
    for (monomial, word), coefficient in plain.to_polynomial(vector).items():
        factor = mul(make_number(coefficient), *monomial)
        if direction in factor.free:
            summands.append(multiply_matrices(*word, transpose(extract_coefficient(plain, factor, direction))))
        elif word[-1].op == "matrix_sum" and direction in word[-1].free:
            index, body, lo, hi = word[-1].args
            inner = make_term(
                "matrix_sum",
                index,
                _remove_last_factor(normalizer, multiply_matrices(*word[:-1], body), direction),
                lo,
                hi,
            )
            summands.append(scale(factor, inner))
        else:
            require(word[-1] is direction, t"{vector} is not linear in {direction}")
            summands.append(scale(factor, word_to_matrix(word[:-1], size)))
    return add_matrices(*summands)


def extract_coefficient(normalizer: MatrixNormalizer, number: Term, direction: Term) -> Term:
    """Return a matrix whose inner product with `direction` is `number`, which must be linear in it."""
    shape = get_shape(direction)
    summands = [make_zero(shape)]
    for (monomial, _), coefficient in normalizer.to_polynomial(number).items():
        dependent = [atom for atom in monomial if direction in atom.free]
        require(len(dependent) == 1, t"{number} is not linear in {direction}")
        factor = mul(make_number(coefficient), *(atom for atom in monomial if atom is not dependent[0]))
        summands.append(scale(factor, _extract_from_atom(normalizer, dependent[0], direction)))
    return normalizer.normalize(add_matrices(*summands))


def _extract_from_atom(normalizer: MatrixNormalizer, atom: Term, direction: Term) -> Term:
    if atom.op == "sum":
        index, body, lo, hi = atom.args
        return make_term("matrix_sum", index, extract_coefficient(normalizer, body, direction), lo, hi)
    require(atom.op == "trace", t"{atom} is not linear in {direction}")
    word = tuple(list_factors(atom.args[0]))
    positions = [position for position, letter in enumerate(word) if direction in letter.free]
    letter = word[positions[0]]
    require(len(positions) == 1, t"{atom} is not linear in {direction}")
    rest = word_to_matrix(word[positions[0] + 1 :] + word[: positions[0]], get_shape(letter).rows)
    if letter.op == "matrix_sum":
        index, body, lo, hi = letter.args
        return make_term(
            "matrix_sum", index, extract_coefficient(normalizer, make_trace(body, rest), direction), lo, hi
        )
    require(letter in (direction, transpose(direction)), t"{atom} is not linear in {direction}")
    return transpose(rest) if letter is direction else rest
