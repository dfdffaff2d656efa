"""Adapters for the benchmarked provers. Each function prepares the input, and returns the call to time."""

from symvc.automation.tactics.arithmetic.abstraction import iter_atoms
from symvc.kernel.arithmetic import SmtQuery
from symvc.kernel.definedness import make_sequent
from symvc.kernel.lowering import lower_term
from symvc.kernel.terms import INTEGER, exp, log, make_and, negate_formula
from symvc.syntax.problem import parse_problem


class ExponentialQuery(SmtQuery):
    """A query that uses cvc5's built-in exp."""

    def _translate_term(self, term):
        match term.op, term.args:
            case "exp", (x,):
                return f"(exp {self._translate_cached(x)})"
            case "log", (x,):
                return self._declare_unknown(
                    term, f"(or (<= {self._translate_cached(x)} 0.0) (= (exp ?) {self._translate_cached(x)}))"
                )
            case "pow", (base, exponent) if exponent.op != "num":
                base_text, power_text = map(self._translate_cached, (base, exp(exponent * log(base))))
                return f"(ite (> {base_text} 0.0) {power_text} {self._declare_unknown(term)})"
        return super()._translate_term(term)


def _make_script(claim, query_class):
    """Return the SMT-LIB script and the status for each reply.

    Other provers need not prove definedness. A model is a refutation only if no symbol is uninterpreted.
    """
    problem = parse_problem(claim.text, claim.given, claim.integers)
    formulas = [make_sequent(problem)[0], negate_formula(lower_term(problem.claim))]
    has_integers = "floor" in make_and(*formulas).ops or any(v.sort == INTEGER for v in problem.variables)
    interpreted_ops = (
        {"var", "floor", "integer"} if query_class is SmtQuery else {"var", "floor", "integer", "exp", "log"}
    )
    is_exact = all(leaf.op in interpreted_ops for leaf in iter_atoms(*formulas)) and all(
        part.op in interpreted_ops or (part.op == "pow" and part.args[1].op == "num" and abs(part.args[1].data.p) == 1)
        for part in query_class(formulas, has_integers).unknowns
    )
    return query_class(formulas, has_integers).script, {"unsat": "proved", "sat": "refuted" if is_exact else "unknown"}


def prepare_symvc(claim, timeout):
    return lambda: str(claim.decide(timeout).status)


def prepare_z3(claim, timeout):
    import z3

    script, status_by_reply = _make_script(claim, SmtQuery)

    def run_prover():
        solver = z3.Solver()
        solver.set(timeout=int(1000 * timeout))
        solver.from_string(script)
        return status_by_reply.get(str(solver.check()), "unknown")

    return run_prover


def prepare_cvc5(claim, timeout):
    import cvc5

    script, status_by_reply = _make_script(claim, ExponentialQuery)

    def run_prover():
        solver = cvc5.Solver(cvc5.TermManager())
        solver.setOption("tlimit-per", str(int(1000 * timeout)))
        parser = cvc5.InputParser(solver)
        parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, f"(set-logic ALL){script}(check-sat)", "claim")
        while not (command := parser.nextCommand()).isNull():
            reply = command.invoke(solver, parser.getSymbolManager())
        return status_by_reply.get(reply.strip(), "unknown")

    return run_prover


def prepare_sympy(claim, timeout):
    """Use `simplify` with each variable's sign as its assumption; for one variable, also `solveset` on the negation."""
    import sympy

    from symvc.printing.sympy import to_sympy

    problem = parse_problem(claim.text, claim.given, claim.integers)
    relation, given = to_sympy(problem.claim), sympy.And(*map(to_sympy, problem.given))

    def run_prover():
        signs = {x: _make_signed_symbol(x, given) for x in relation.free_symbols}
        if sympy.simplify(relation.subs(signs).doit()) == sympy.true:
            return "proved"
        if len(signs) == 1 and not claim.integers and given.free_symbols <= signs.keys():
            domain = sympy.Reals if given == sympy.true else given.as_set()
            failures = sympy.solveset(~relation, *signs, domain)
            return {True: "proved", False: "refuted", None: "unknown"}[failures.is_empty]
        return "unknown"

    return run_prover


def _make_signed_symbol(x, given):
    import sympy

    bounds = [h.canonical for h in given.atoms(sympy.Rel) if h.canonical.lhs == x and h.canonical.rhs.is_nonnegative]
    bounds = [bound for bound in bounds if bound.rel_op in (">", ">=")]
    is_positive = any(bound.rel_op == ">" or bound.rhs.is_positive for bound in bounds)
    sign = "positive" if is_positive else "nonnegative" if bounds else "real"
    return sympy.Symbol(x.name, integer=x.is_integer, **{sign: True})
