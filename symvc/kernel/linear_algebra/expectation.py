"""The expectation of a matrix is defined by those of its linear functions."""

from symvc.kernel.linear_algebra.language import make_trace
from symvc.kernel.terms import Term, eq, make_and, make_forall, make_implies, make_term
from symvc.kernel.theorem import Theorem, make_theorem, require


def derive_expected_trace(expectation: Term, factor: Term) -> Theorem:
    """Derive that the trace of the constant `factor` times an integrable matrix commutes with its `expectation`."""
    require(expectation.op == "matrix_expect", t"expected the expectation of a matrix, got {expectation}")
    variable, body, law = expectation.args
    require(variable not in factor.free, t"the factor {factor} depends on {variable}")
    trace = variable, make_trace(factor, body), law
    value = make_and(make_term("integrable", *trace), eq(make_term("expect", *trace), make_trace(factor, expectation)))
    return make_theorem("expected trace", make_implies(make_term("matrix_integrable", *expectation.args), value))


def derive_matrix_integrability(formula: Term, factor: Term) -> Theorem:
    """Derive the `matrix_integrable` formula if its trace with every value of the variable `factor` is integrable."""
    require(formula.op == "matrix_integrable", t"expected the integrability of a matrix, got {formula}")
    variable, body, law = formula.args
    require(factor.op == "var" and factor not in formula.free, t"{factor} must be a variable that is not in {formula}")
    traces = make_forall(factor, make_term("integrable", variable, make_trace(factor, body), law))
    return make_theorem("integrable traces", make_implies(traces, formula))
