"""The normal form of terms with matrices: the laws of a ring with transposition, a cyclic trace, and linear sums.

Every step is an identity of the total logic, so it has no side condition. `A * inverse(A) == I` is not one of them.
"""

from collections import Counter
from collections.abc import Iterable
from functools import reduce
from operator import and_

from symvc.kernel.budget import spend_effort
from symvc.kernel.linear_algebra.language import (
    LINEAR_ALGEBRA_OPS,
    get_shape,
    is_matrix,
    make_matrix_equation,
    make_size,
    make_trace,
    make_zero,
    subtract_matrices,
    transpose,
)
from symvc.kernel.linear_algebra.words import (
    UNIT,
    Polynomial,
    Word,
    add_polynomials,
    find_unit_boundaries,
    get_word_key,
    make_atom_polynomial,
    make_word_polynomial,
    monomial_to_number,
    polynomial_to_matrix,
    polynomial_to_number,
    sort_summands,
    word_to_matrix,
)
from symvc.kernel.probability.canonical import get_binder_height
from symvc.kernel.schemas import CONSTRUCTORS
from symvc.kernel.sorts import Dimension, MatrixSort
from symvc.kernel.terms import (
    BINDERS,
    INFINITY,
    INTEGER,
    MINUS_ONE,
    ONE,
    TRUE,
    Term,
    get_sort_key,
    is_number,
    make_fresh_variable,
    make_term,
    make_variable,
    mul,
    substitute,
)
from symvc.kernel.theorem import Theorem, make_theorem, require

MAX_EXPANDED_POWER = 8
NORM_OPS = frozenset({"p_norm", "max_norm", "operator_norm", "named_norm", "dual_norm"})


class MatrixNormalizer:
    """Normalizes terms modulo equations. With `expands_sums`, the trace of a sum of matrices is a sum of traces."""

    def __init__(self, expands_sums: bool = False) -> None:
        self._expands_sums = expands_sums
        self._equations: dict[Term, Theorem] = {}  # by the normal form of the left side
        self._equation_variables: frozenset[Term] = frozenset()
        self._used_equations: dict[Theorem, None] = {}
        self._terms: dict[Term, Term] = {}
        self._polynomials: dict[Term, Polynomial] = {}

    def add_equation(self, equation: Theorem) -> None:
        """Replace the left side of `equation`, a letter or an atom, by its right side from now on."""
        require(equation.conclusion.op in ("eq", "matrix_eq"), t"expected an equation, got {equation.conclusion}")
        self._equations[self.normalize(equation.conclusion.args[0])] = equation
        self._equation_variables |= equation.conclusion.free
        self._terms, self._polynomials = {}, {}

    def derive_restatement(self, theorem: Theorem, goal: Term) -> Theorem:
        """Derive `goal`, which must have the same normal form as the conclusion of `theorem`."""
        if goal is theorem.conclusion:
            return theorem
        fact_form, goal_form = self.normalize(theorem.conclusion), self.normalize(goal)
        require(
            goal_form in (TRUE, fact_form, theorem.conclusion) or fact_form is goal,
            t"goal {goal} and {theorem.conclusion} have different normal forms",
        )
        return make_theorem("matrix algebra", goal, [theorem, *self._used_equations])

    def normalize(self, term: Term) -> Term:
        """Return the normal form of a term of any sort. The arithmetic outside all matrices keeps its structure."""
        if term not in self._terms:
            spend_effort(3)
            self._terms[term] = self._compute_term(term)
        return self._terms[term]

    def to_polynomial(self, term: Term) -> Polynomial:
        """Return the normal form of a matrix or a number."""
        if term not in self._polynomials:
            spend_effort(3)
            polynomial = self._expand_matrix(term) if is_matrix(term) else self._expand_number(self.normalize(term))
            self._polynomials[term] = polynomial
        return self._polynomials[term]

    def multiply(self, factors: Iterable[Polynomial]) -> Polynomial:
        return reduce(self._multiply_pair, factors, make_word_polynomial())

    def _get_replacement(self, term: Term) -> Term | None:
        if (equation := self._equations.get(term)) is None:
            return None
        self._used_equations[equation] = None
        return equation.conclusion.args[1]

    def _compute_term(self, term: Term) -> Term:
        if is_matrix(term):
            return polynomial_to_matrix(self.to_polynomial(term), get_shape(term))
        if term.op == "var":
            replacement = self._get_replacement(term)
            return term if replacement is None else self.normalize(replacement)
        if not term.args:
            return term
        if term.op == "trace":
            return polynomial_to_number(self._expand_trace(term.args[0]))
        if term.op == "det":
            return self._normalize_determinant(term.args[0])
        if term.op in NORM_OPS:
            return self._normalize_norm(term)
        if term.op == "matrix_eq":
            factor, difference = self._extract_content(subtract_matrices(*term.args), with_monomial=False)
            return TRUE if factor.data == 0 else make_matrix_equation(difference, make_zero(get_shape(difference)))
        if term.op in LINEAR_ALGEBRA_OPS or term.op == "apply" or (term.op != "forall" and is_matrix(term.args[0])):
            return self._normalize_atom(term)
        if term.op in BINDERS:
            variable, *rest = self._rename_bound_variable(term, term.args[0].name).args
            args = [variable, *map(self.normalize, rest)]
        else:
            args = list(map(self.normalize, term.args))
        if term.op == "eq" and args[0] is args[1]:
            return TRUE
        return CONSTRUCTORS[term.op](*args) if term.op in CONSTRUCTORS else make_term(term.op, *args, data=term.data)

    def _normalize_atom(self, term: Term) -> Term:
        node = self._canonicalize_node(term)
        replacement = self._get_replacement(node)
        return node if replacement is None else self.normalize(replacement)

    def _canonicalize_node(self, term: Term) -> Term:
        """Return `term` with expanded arguments, and with a bound variable that is named by the height of its body."""
        if term.op not in BINDERS:
            return make_term(term.op, *map(self._expand_argument, term.args), data=term.data)
        height = get_binder_height(self.normalize(self._rename_bound_variable(term, term.args[0].name).args[1]))
        variable, *rest = self._rename_bound_variable(term, f"${height}").args
        return make_term(term.op, variable, *map(self._expand_argument, rest), data=term.data)

    def _expand_argument(self, argument: Term) -> Term:
        if argument.op == "where":
            return make_term("where", *map(self._expand_argument, argument.args))
        return polynomial_to_number(self.to_polynomial(argument)) if is_number(argument) else self.normalize(argument)

    def _rename_bound_variable(self, binder: Term, name: str, *avoid: Term) -> Term:
        """Return `binder` with a variable that is named after `name`, and free in no equation and none of `avoid`."""
        old, body, *rest = binder.args
        new = make_fresh_variable(make_variable(name, old.sort), [binder, *avoid, *self._equation_variables])
        return make_term(binder.op, new, substitute(body, {old: new}), *rest, data=binder.data)

    # Numbers

    def _expand_number(self, term: Term) -> Polynomial:
        """Expand the arithmetic in the normal form `term`. A reciprocal is an atom, since x/x is 0 at 0."""
        match term.op, term.args:
            case "num", _:
                return {((), ()): term.data} if term.data else {}
            case "add", args:
                return add_polynomials(map(self._expand_number, args))
            case "mul", args:
                return self.multiply(map(self._expand_number, args))
            case "pow", (base, n) if n.op == "num" and n.sort == INTEGER and abs(n.data) <= MAX_EXPANDED_POWER:
                polynomial = self._expand_number(base)
                return self.multiply([polynomial if n.data > 0 else self._invert_number(polynomial)] * int(abs(n.data)))
            case "sum", (_, _, _, hi) if hi is not INFINITY:
                return self._expand_sum(term)
        is_normal = term.op in LINEAR_ALGEBRA_OPS or not term.args
        return make_atom_polynomial(term if is_normal else self._canonicalize_node(term))

    def _invert_number(self, polynomial: Polynomial) -> Polynomial:
        if len(polynomial) != 1:
            return make_atom_polynomial(polynomial_to_number(polynomial) ** MINUS_ONE) if polynomial else {}
        (((monomial, _), coefficient),) = polynomial.items()
        factors = [
            self._expand_number(atom.args[0])
            if atom.op == "pow" and atom.args[1] is MINUS_ONE
            else make_atom_polynomial(atom**MINUS_ONE)
            for atom in monomial
        ]
        return self.multiply([{((), ()): 1 / coefficient}, *factors])

    def _expand_trace(self, matrix: Term) -> Polynomial:
        return add_polynomials(
            self._multiply_pair({(monomial, ()): coefficient}, self._expand_word_trace(word, get_shape(matrix).rows))
            for (monomial, word), coefficient in self.to_polynomial(matrix).items()
        )

    def _expand_word_trace(self, word: Word, rows: Dimension) -> Polynomial:
        """Return the trace of `word` by its least rotation or reflection, which starts with a row if it has one."""
        if not word:
            return self._expand_number(make_size(rows))
        position = next((position for position, letter in enumerate(word) if letter.op == "matrix_sum"), None)
        if self._expands_sums and position is not None:
            index, body, lo, hi = self._rename_bound_variable(word[position], "i", *word).args
            summand = self.normalize(make_trace(*word[:position], body, *word[position + 1 :]))
            return self._expand_number(make_term("sum", index, summand, lo, hi))
        variants = [word]
        match list(self._transpose_word(word).items()):
            case [(((), reflection), coefficient)] if coefficient == 1 and reflection:
                variants.append(reflection)
        rotations = [
            variant[start:] + variant[:start]
            for variant in variants
            for start in find_unit_boundaries(variant) or range(len(variant))
        ]
        word = min(rotations, key=get_word_key)
        if len(word) == 2 and word[0].op == "transpose" and word[0].args[0].op == word[1].op == "basis":
            i, j, size = word[0].args[0].args[0], word[1].args[0], word[1].data
            if i.op == j.op == "num" and i is not j:
                return {}
            if i is j and i.op == "num" and i.sort == INTEGER and 1 <= i.data <= (1 if isinstance(size, str) else size):
                return make_word_polynomial()
        replacement = self._get_replacement(atom := make_trace(*word))
        return make_atom_polynomial(atom) if replacement is None else self.to_polynomial(replacement)

    def _normalize_determinant(self, matrix: Term) -> Term:
        shape, summands = get_shape(matrix), sort_summands(self.to_polynomial(matrix))
        if shape.rows == 1 or not summands:
            return self.normalize(make_trace(matrix))
        if len(summands) > 1:
            return make_term("det", self._get_least_reflection(matrix))
        ((monomial, word, coefficient),) = summands
        factor = monomial_to_number(coefficient, monomial)
        factors = [] if factor is ONE else [factor ** make_size(shape.rows)]
        for block in _split_square_word(word, shape.rows):
            if block.op == "inverse":
                factors.append(self._normalize_determinant(block.args[0]) ** MINUS_ONE)
            else:
                factors.append(make_term("det", self._get_least_reflection(block)))
        return mul(*factors)

    def _get_least_reflection(self, matrix: Term) -> Term:
        forms = self.normalize(matrix), self.normalize(transpose(matrix))
        return min(forms, key=lambda form: (form.size, form.key))

    def _normalize_norm(self, norm: Term) -> Term:
        factor, matrix = self._extract_content(norm.args[0], with_monomial=True)
        magnitude = factor.make_number(abs(factor.data)) if factor.op == "num" else make_term("abs", factor)
        if factor.op == "num" and not factor.data:
            return magnitude
        return magnitude * self._normalize_atom(make_term(norm.op, matrix, *norm.args[1:], data=norm.data))

    def _extract_content(self, matrix: Term, with_monomial: bool) -> tuple[Term, Term]:
        """Return a number and a matrix whose product is `matrix`. The matrix has the leading coefficient 1."""
        summands = sort_summands(self.to_polynomial(matrix))
        if not summands:
            return matrix.coerce(0), matrix
        if with_monomial and len({word for _, word, _ in summands}) == 1:
            factor: Polynomial = {(monomial, ()): coefficient for monomial, _, coefficient in summands}
            return polynomial_to_number(factor), word_to_matrix(summands[0][1], get_shape(matrix).rows)
        common = reduce(and_, (Counter(monomial if with_monomial else ()) for monomial, _, _ in summands))
        reduced = {
            (tuple((Counter(monomial) - common).elements()), word): coefficient
            for monomial, word, coefficient in summands
        }
        leading = sort_summands(reduced)[0][2]
        monic = {key: coefficient / leading for key, coefficient in reduced.items()}
        return monomial_to_number(leading, tuple(common.elements())), polynomial_to_matrix(monic, get_shape(matrix))

    # Matrices

    def _expand_matrix(self, term: Term) -> Polynomial:
        match term.op, term.args:
            case "zero_matrix", _:
                return {}
            case "identity", _:
                return make_word_polynomial()
            case "basis", (index,) if index is ONE and term.data == 1:
                return make_word_polynomial()
            case "matrix_add", args:
                return add_polynomials(map(self.to_polynomial, args))
            case "matrix_mul" | "scale", args:
                return self.multiply(map(self.to_polynomial, args))
            case "transpose", (matrix,):
                return add_polynomials(
                    self._multiply_pair({(monomial, ()): coefficient}, self._transpose_word(word))
                    for (monomial, word), coefficient in self.to_polynomial(matrix).items()
                )
            case "inverse", (matrix,):
                return self._expand_inverse(matrix)
            case "matrix_sum", _:
                return self._expand_sum(term)
        return self._expand_letter(self._canonicalize_node(term) if term.args else term)

    def _expand_letter(self, letter: Term) -> Polynomial:
        if (replacement := self._get_replacement(letter)) is not None:
            return self.to_polynomial(replacement)
        if letter.sort == MatrixSort(1, 1):
            return make_atom_polynomial(make_trace(letter))
        return make_word_polynomial((letter,))

    def _multiply_pair(self, left: Polynomial, right: Polynomial) -> Polynomial:
        """Multiply two polynomials. A subword of shape 1 x 1 becomes a number."""
        spend_effort(2 * len(left) * len(right))
        products = []
        for (left_monomial, left_word), left_coefficient in left.items():
            for (right_monomial, right_word), right_coefficient in right.items():
                monomial, word = tuple(sorted(left_monomial + right_monomial, key=get_sort_key)), left_word + right_word
                coefficient = left_coefficient * right_coefficient
                if left_word and right_word and len(boundaries := find_unit_boundaries(word)) == 2:
                    start, end = boundaries
                    rest = {(monomial, word[:start] + word[end:]): coefficient}
                    products.append(self._multiply_pair(rest, self._expand_word_trace(word[start:end], 1)))
                else:
                    products.append({(monomial, word): coefficient})
        return add_polynomials(products)

    def _transpose_word(self, word: Word) -> Polynomial:
        """Return the transpose of `word`, in which no subword becomes a number."""
        product = make_word_polynomial()
        for letter in reversed(word):
            factor = self._transpose_letter(letter)
            if len(factor) == len(product) == 1 and not any(monomial for monomial, _ in (*factor, *product)):
                (((_, left), a),), (((_, right), b),) = product.items(), factor.items()
                product = {((), left + right): a * b}
            else:
                product = self._multiply_pair(product, factor)
        return product

    def _transpose_letter(self, letter: Term) -> Polynomial:
        match letter.op, letter.args:
            case "transpose", (matrix,):
                return make_word_polynomial((matrix,))
            case "matrix_sqrt" | "hessian", _:
                return make_word_polynomial((letter,))
            case "inverse" | "matrix_power", (matrix, *rest):
                return self.to_polynomial(make_term(letter.op, transpose(matrix), *rest))
            case "matrix_sum" | "matrix_expect", (variable, body, *rest):
                return self.to_polynomial(make_term(letter.op, variable, transpose(body), *rest))
        return (
            make_word_polynomial((letter,))
            if letter.sort == MatrixSort(1, 1)
            else self._expand_letter(transpose(letter))
        )

    def _expand_inverse(self, matrix: Term) -> Polynomial:
        summands = sort_summands(self.to_polynomial(matrix))
        if get_shape(matrix).rows == 1 or not summands:
            return self._invert_number(self.to_polynomial(matrix))
        if len(summands) > 1:
            return self._expand_letter(make_term("inverse", self.normalize(matrix)))
        ((monomial, word, coefficient),) = summands
        blocks = reversed(_split_square_word(word, get_shape(matrix).rows))
        inverses = (self._expand_letter(make_term("inverse", block)) for block in blocks)
        return self.multiply([self._invert_number({(monomial, ()): coefficient}), *inverses])

    def _expand_sum(self, summation: Term) -> Polynomial:
        """Split a finite sum of numbers or matrices, and move out the factors that do not depend on its index."""
        index, body, lo, hi = self._canonicalize_node(summation).args
        summands = []
        for (monomial, word), coefficient in self.to_polynomial(body).items():
            constant: Polynomial = {(tuple(atom for atom in monomial if index not in atom.free), ()): coefficient}
            weight = tuple(atom for atom in monomial if index in atom.free)
            positions = [position for position, letter in enumerate(word) if index in letter.free]
            if positions:
                start, end = positions[0], positions[-1] + 1
                shape = MatrixSort(get_shape(word[start]).rows, get_shape(word[end - 1]).columns)
                summand = polynomial_to_matrix({(weight, word[start:end]): UNIT}, shape)
                inner = self._expand_letter(self._canonicalize_node(make_term("matrix_sum", index, summand, lo, hi)))
            else:
                start = end = 0
                atom = self._canonicalize_node(make_term("sum", index, monomial_to_number(UNIT, weight), lo, hi))
                inner = make_atom_polynomial(atom)
            outer = make_word_polynomial(word[:start]), make_word_polynomial(word[end:])
            summands.append(self.multiply([constant, outer[0], inner, outer[1]]))
        return add_polynomials(summands)


def _split_square_word(word: Word, size: Dimension) -> list[Term]:
    """Return the shortest subwords of shape `size` x `size` whose product is `word`."""
    blocks, start = [], 0
    for end, letter in enumerate(word, start=1):
        if get_shape(letter).columns == size:
            blocks.append(word_to_matrix(word[start:end], size))
            start = end
    return blocks
