"""Compare problems from different front ends."""

from symvc.kernel.lowering import lower_term


def normalize_problem(problem):
    """Return the terms that the kernel receives for `problem`, with its hypotheses as a set.

    SymPy and text place the sign of `-2*x` differently, which lowering undoes. It would also erase `fixed`.
    """
    hypotheses = {hypothesis if hypothesis.op == "fixed" else lower_term(hypothesis) for hypothesis in problem.given}
    return lower_term(problem.claim), hypotheses
