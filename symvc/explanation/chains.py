"""Expand a step into a chain of proved relations, each rewriting one subterm by a hypothesis or a standard bound."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from symvc.automation.context import Context
from symvc.automation.scalar_decision import ScalarProver
from symvc.automation.tactics.arithmetic.strategy import create_context
from symvc.automation.uninterpreted import INTERPRETED_OPS
from symvc.kernel.budget import DeadlineExceeded, run_with_effort_limit, time_limit
from symvc.kernel.certificate import Proof
from symvc.kernel.definedness import make_sequent
from symvc.kernel.lowering import lower_term
from symvc.kernel.problem import Problem
from symvc.kernel.terms import ONE, Term, get_conjuncts, iter_subterms, make_term, substitute
from symvc.kernel.theorem import derive_assumption
from symvc.printing.prose import ProseLine
from symvc.printing.written_form import DIRECTIONS, to_written_form
from symvc.prover import decide
from symvc.verdict import Status

TIMEOUT, EFFORT_LIMIT, MAX_LINKS = 3, 1_000_000, 4


def find_chain(problem: Problem) -> tuple[Term, ...]:
    """Return relations that lead from the left side of the claim to its right side; empty if none are found."""
    assumption, goal = make_sequent(problem)
    if problem.claim.op not in DIRECTIONS or not (assumption.ops | goal.ops) <= INTERPRETED_OPS:
        return ()
    with suppress(DeadlineExceeded, RecursionError), time_limit(TIMEOUT):
        context = create_context().with_facts(map(derive_assumption, get_conjuncts(assumption)))
        links = run_with_effort_limit(EFFORT_LIMIT, lambda: _find_links(context, problem, MAX_LINKS))
        return tuple(links) if links and links[1:] else ()
    return ()


def explain_with_tactics(problem: Problem) -> tuple[ProseLine, ...]:
    with suppress(DeadlineExceeded, RecursionError), time_limit(TIMEOUT):
        prover = ScalarProver(problem)
        if isinstance(proof := run_with_effort_limit(EFFORT_LIMIT // 20, prover.run_tactics), Proof):
            return prover.make_proved_verdict(proof).argument
    return ()


def _find_links(context: Context, problem: Problem, max_links: int) -> list[Term]:
    claim, evaluator = problem.claim, context.evaluator
    left, right = claim.args
    weak_relation = {"lt": "le", "gt": "ge"}.get(claim.op, claim.op)

    def make_link(relation: str, a: Term, b: Term) -> Term:
        is_equation = relation in ("le", "ge") and evaluator.is_always_zero(lower_term(a) - lower_term(b))
        return make_term("eq" if is_equation else relation, a, b)

    def is_proved(relation: Term) -> bool:
        return decide(Problem(relation, problem.given), timeout=1).status == Status.PROVED

    for side in (left, right) if max_links > 1 else ():
        for middle in _iter_variants(context, side, problem.given):
            first, second = make_link(weak_relation, left, middle), make_link(claim.op, middle, right)
            if _get_fingerprint(middle) in map(_get_fingerprint, claim.args):
                continue
            is_plausible = all(evaluator.is_plausible(lower_term(link)) for link in (first, second))
            if is_plausible and is_proved(first) and is_proved(second):
                if side is left:
                    return [first, *_find_links(context, Problem(second, problem.given), max_links - 1)]
                return [*_find_links(context, Problem(first, problem.given), max_links - 1), second]
    return [claim]


def _get_fingerprint(term: Term) -> list[int]:
    """Return a key that is equal for terms that differ only in the order of their operands."""
    return [lower_term(term).size, *sorted(part.key for part in iter_subterms(lower_term(term)) if not part.args)]


def _iter_variants(context: Context, side: Term, hypotheses: Sequence[Term]) -> Iterator[Term]:
    parts = list(iter_subterms(side, under_binders=False))
    for part in parts:
        yield from (substitute(side, {part: bound}) for bound in _iter_standard_bounds(part) if part.free)
    for hypothesis in (part for formula in hypotheses for part in get_conjuncts(formula) if part.op in DIRECTIONS):
        for old, new in (hypothesis.args, hypothesis.args[::-1]):
            if old in parts and old.free and new.free and (old.size > 1 or new.size > 1):
                yield substitute(side, {old: new})
    simplified = to_written_form(context.normalize(lower_term(side)))
    if 4 * simplified.size < 3 * side.size:
        yield simplified


def _iter_standard_bounds(term: Term) -> Iterator[Term]:
    match term.op, term.args:
        case "add", (first, other) if first is ONE:
            yield make_term("exp", other)
        case "pow", (base, exponent) if base.op == "exp":
            yield to_written_form(make_term("exp", lower_term(exponent) * lower_term(base.args[0])))
        case "log", (argument,) if argument.op == "add" and argument.args[0] is ONE and len(argument.args) == 2:
            yield argument.args[1]
        case "sqrt", (radicand,) if radicand.op == "add":
            yield make_term("add", *(make_term("sqrt", part) for part in radicand.args))
        case "floor" | "ceiling", (argument,):
            yield from (argument, make_term("add", argument, ONE if term.op == "ceiling" else make_term("neg", ONE)))
