"""The admission of library entries, and the axiom schemes that no single entry can state."""

from symvc.kernel.lowering import lower_term
from symvc.kernel.problem import Lemma
from symvc.kernel.terms import (
    INFINITY,
    INTEGER,
    TRUE,
    Term,
    eq,
    make_and,
    make_forall,
    make_implies,
    make_term,
    mul,
    substitute,
)
from symvc.kernel.theorem import Theorem, is_integer_valued, make_integer_condition, make_theorem, require


def derive_library_entry(lemma: Lemma) -> Theorem:
    """Admit the statement of `lemma` without proof or citation. It must be true in the kernel's total logic.

    Only `symvc.library.schemas` may call this, for entries of the packaged library, which a test enforces.
    """
    antecedent = make_and(*map(lower_term, lemma.statement.given))
    return make_theorem(lemma.name, make_implies(antecedent, lower_term(lemma.statement.claim)))


def derive_integer_closure(term: Term) -> Theorem:
    """Derive that a sum, a product or a natural power of integers is an integer."""
    require(term.op in ("add", "mul", "pow"), t"expected a sum, a product or a power, got {term}")
    exponent_condition = 0 <= term.args[1] if term.op == "pow" else TRUE
    return make_theorem(
        "integers",
        make_implies(make_and(make_integer_condition(*term.args), exponent_condition), make_term("integer", term)),
    )


def derive_induction(statement: Term, n: Term, base: Term) -> Theorem:
    require(
        n.op == "var" and n.sort == INTEGER and n not in base.free,
        t"induction variable {n} must be an integer variable that is not free in base {base}",
    )
    require(base is not INFINITY, t"induction base must be finite, got {base}")
    step = make_forall(n, make_implies(make_and(base <= n, statement), substitute(statement, {n: n + 1})))
    condition = make_and(make_integer_condition(base), substitute(statement, {n: base}), step)
    return make_theorem("induction", make_implies(condition, make_forall(n, make_implies(base <= n, statement))))


def derive_power_of_product(base: Term, n: Term) -> Theorem:
    """Distribute the integer exponent `n` over the factors of `base`. If `n` is negative, a zero factor gives 0."""
    powers = []
    for factor in base.args if base.op == "mul" else (base,):
        is_power = factor.op == "pow" and is_integer_valued(factor.args[1])
        powers.append(factor.args[0] ** (factor.args[1] * n) if is_power else factor**n)
    return make_theorem("powers", make_implies(make_integer_condition(n), eq(make_term("pow", base, n), mul(*powers))))


def derive_power_of_abs(x: Term, n: Term) -> Theorem:
    equation = eq(make_term("pow", make_term("abs", x), n), make_term("abs", make_term("pow", x, n)))
    return make_theorem("powers", make_implies(make_integer_condition(n), equation))
