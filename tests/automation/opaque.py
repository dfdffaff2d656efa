"""Problems about a function that only lemmas describe. A sequence would not do: a lemma holds for every sequence."""

from symvc.kernel.problem import Problem
from symvc.kernel.terms import FUNCTION, ZERO, make_term, make_variable
from symvc.syntax.problem import parse_problem


def parse_opaque_problem(claim, given=(), integers=()):
    """Parse a problem, and read `f[x]` and `f[x, y]` as the operator `maxgrowth`, which no tactic interprets."""
    problem = parse_problem(claim, given, integers)
    return Problem(_replace_function(problem.claim), tuple(map(_replace_function, problem.given)))


def _replace_function(term):
    args = [_replace_function(arg) for arg in term.args]
    if term.op == "apply" and args[0] is make_variable("f", FUNCTION):
        return make_term("maxgrowth", *[*args[1:], ZERO][:2])
    return make_term(term.op, *args, data=term.data) if args else term
