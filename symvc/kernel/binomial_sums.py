"""Fast evaluation of partial sums of binomial coefficients, which may have very many terms."""

from flint import arb, ctx, fmpq

from symvc.kernel.budget import spend_effort
from symvc.kernel.oracles import balls
from symvc.kernel.terms import ZERO, Term


def match_binomial_sum(term: Term) -> tuple[Term, Term] | None:
    """Return (n, d) if `term` is Sum(binomial(n, i), (i, 0, d)), and None otherwise."""
    if term.op != "sum" or term.args[1].op != "binomial" or term.args[2] is not ZERO:
        return None
    index, (n, k), d = term.args[0], term.args[1].args, term.args[3]
    return (n, d) if k is index and index not in n.free and d.op != "oo" else None


def evaluate_binomial_sum(n: fmpq, d: int, exact_bits: int) -> fmpq | arb | None:
    """Return Sum(binomial(n, i), (i, 0, d)), exactly if that takes about `exact_bits` bits or fewer.

    Otherwise return a ball, or None if the terms can differ in sign.
    """
    if d < 0:
        return fmpq(0)
    is_natural = n.q == 1 and n >= 0
    if d * n.height_bits() <= exact_bits or (is_natural and n <= exact_bits):
        term = total = fmpq(1)
        for i in range(min(d, int(n.p)) if is_natural else d):
            spend_effort(2)
            term = term * (n - i) / (i + 1)
            total += term
        return total
    if n >= 2 * d:
        return _sum_descending(arb(n), d)
    return arb(2) ** arb(n) - evaluate_binomial_sum(n, int(n.p) - d - 1, exact_bits) if is_natural else None


def _sum_descending(n: arb, d: int) -> arb:
    """Enclose the sum for n >= 2d, from its last term downwards: both the terms and their ratios decrease that way."""
    term = total = arb(1)
    tolerance = arb(2) ** -ctx.prec
    for i in range(d, 0, -1):
        spend_effort(3)
        term *= i / (n - i + 1)
        if term * i < tolerance:
            total += (term * i).union(arb(0))  # encloses the i remaining terms; `term` is the largest
            break
        total += term
    return total * balls.binomial(n, arb(d))
