"""Decide polynomial arithmetic and propositional logic with Z3. Any non-polynomial term is abstracted to an unknown."""

from collections.abc import Iterable, Sequence
from time import monotonic

from flint import fmpq

from symvc.kernel.budget import get_deadline, spend_effort
from symvc.kernel.oracles import z3_process
from symvc.kernel.terms import FORMULAS, MINUS_ONE, Term, make_number, make_term, negate_formula
from symvc.kernel.theorem import Theorem, is_integer_valued, make_theorem

MAX_DEGREE, MAX_ROOT, MAX_SIZE = 40, 12, 20_000
SMT_OPERATORS = {
    "add": "+", "mul": "*", "lt": "<", "le": "<=", "eq": "=", "ne": "distinct",
    "and": "and", "or": "or", "not": "not", "implies": "=>", "iff": "=",
}  # fmt: skip
REAL_STRATEGY = "(then simplify elim-term-ite solve-eqs (using-params simplify :elim_and true) tseitin-cnf-core nlsat)"
# The search of `smt` depends on the identifiers of terms, and so on earlier queries. `par-or` copies the query into a
# new term manager, which makes the result reproducible at a fraction of the cost of a reset.
INTEGER_STRATEGY = "(par-or (then simplify solve-eqs smt) fail)"


class SmtQuery:
    """A satisfiability query for `formulas`. Unless `integers` is set, integer terms are relaxed to reals."""

    def __init__(self, formulas: Iterable[Term], integers: bool = False) -> None:
        self.integers = integers
        self.unknowns: dict[Term, str] = {}
        self._lines: list[str] = []
        self._translations: dict[Term, str] = {}
        for formula in formulas:
            if formula.size <= MAX_SIZE:
                self._lines.append(f"(assert {self._translate_cached(formula)})")

    @property
    def script(self) -> str:
        return "".join(self._lines)

    def check_sat(self, effort: int, extra_commands: str = "") -> str:
        """Return Z3's reply, whose first line is sat, unsat or unknown. `extra_commands` run after the check."""
        strategy = INTEGER_STRATEGY if self.integers else REAL_STRATEGY
        check_command = f"(set-option :rlimit {effort})(check-sat-using {strategy})(set-option :rlimit 0)"
        spend_effort(600)
        # Z3's rlimit does not count all of its work, so a deadline applies too.
        reply = z3_process.run_script(
            self.script + check_command + extra_commands, min(get_deadline(), monotonic() + 0.3 + effort / 2e5)
        )
        spend_effort(0 if reply and reply.startswith(("sat", "unsat")) else effort // 4 if reply else 300_000)
        return reply or "unknown"

    def _declare_unknown(self, term: Term, constraint: str = "", sort: str = "Real") -> str:
        if sort == "Real" and self.integers and is_integer_valued(term):
            sort = "Int"
        self.unknowns[term] = name = f"v{len(self.unknowns)}"
        text = f"(to_real {name})" if sort == "Int" else name
        self._lines.append(f"(declare-const {name} {sort})")
        if constraint:
            self._lines.append(f"(assert {constraint.replace('?', text)})")
        return text

    def _translate_cached(self, term: Term) -> str:
        if term not in self._translations:
            text = self._translate_term(term)
            if len(text) > 200:  # named, so that nested powers do not multiply the length
                name = f"t{len(self._translations)}"
                self._lines.append(f"(define-fun {name} () {'Bool' if term.op in FORMULAS else 'Real'} {text})")
                text = name
            self._translations[term] = text
        return self._translations[term]

    def _translate_term(self, term: Term) -> str:
        spend_effort(2)
        match term.op, term.args:
            case "num", _:
                return _format_rational(term.data)
            case "true" | "false", _:
                return term.op
            case op, args if op in SMT_OPERATORS:
                return f"({SMT_OPERATORS[op]} {' '.join(map(self._translate_cached, args))})"
            case "pow", (base, exponent) if exponent.op == "num":
                if abs(exponent.data.p) <= MAX_DEGREE and exponent.data.q <= MAX_ROOT:
                    return self._translate_power(term, base, exponent.data)
            case "abs", (x,):
                return self._translate_cached(make_term("max", x, -x))
            case "max" | "min", (first, *rest):
                a, b = (
                    self._translate_cached(first),
                    self._translate_cached(make_term(term.op, *rest) if rest[1:] else rest[0]),
                )
                return f"(ite ({'>' if term.op == 'max' else '<'} {a} {b}) {a} {b})"
            case "indicator", (event,):
                return f"(ite {self._translate_cached(event)} 1.0 0.0)"
            case "piecewise", args:
                return f"(ite {' '.join(map(self._translate_cached, args))})"
            case "floor", (x,):
                return self._declare_unknown(
                    term, f"(and (<= ? {self._translate_cached(x)}) (< {self._translate_cached(x)} (+ ? 1.0)))"
                )
            case "integer", (x,) if self.integers:
                return f"(is_int {self._translate_cached(x)})"
            case op, _ if op in FORMULAS:
                return self._declare_unknown(term, sort="Bool")
        return self._declare_unknown(term)

    def _translate_power(self, term: Term, base: Term, exponent: fmpq) -> str:
        """Translate a rational power as a product of one reciprocal or root, which is an unknown with a guarded
        definition.
        """
        numerator, degree = int(exponent.p), int(exponent.q)
        if numerator == -1 and degree == 1:
            return self._declare_unknown(
                term, f"(or (= {self._translate_cached(base)} 0.0) (= (* ? {self._translate_cached(base)}) 1.0))"
            )
        if numerator == 1 and degree > 1:
            radicand = self._translate_cached(base)
            return self._declare_unknown(
                term, f"(and (>= ? 0.0) (or (< {radicand} 0.0) (= (*{' ?' * degree}) {radicand})))"
            )
        factor = base if degree == 1 else make_term("pow", base, make_number(1, degree))
        factor = factor if numerator >= 0 else make_term("pow", factor, MINUS_ONE)
        return f"(* 1.0{f' {self._translate_cached(factor)}' * abs(numerator)})" if numerator else "1.0"


def _format_rational(value: fmpq) -> str:
    numerator, denominator = value.p.str(), value.q.str()
    digits = numerator.removeprefix("-")
    magnitude = f"{digits}.0" if denominator == "1" else f"(/ {digits}.0 {denominator}.0)"
    return magnitude if digits == numerator else f"(- {magnitude})"


def derive_by_arithmetic(
    premises: Sequence[Theorem], goal: Term, effort: int, integers: bool = False
) -> Theorem | None:
    return decide_arithmetic(premises, goal, effort, integers)[0]


def decide_arithmetic(
    premises: Sequence[Theorem], goal: Term, effort: int, integers: bool = False
) -> tuple[Theorem | None, bool]:
    """Return a theorem for `goal` if it follows from `premises`, and whether Z3 answered sat or unsat."""
    query = SmtQuery([*(premise.conclusion for premise in premises), negate_formula(goal)], integers)
    reply = query.check_sat(effort).strip()  # any other output, such as an error, means unknown
    return make_theorem("arithmetic", goal, premises) if reply == "unsat" else None, reply in ("sat", "unsat")
