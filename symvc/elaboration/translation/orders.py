"""Interpret a step that has O(...), one of its relatives, or a universal constant."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from symvc.automation.orders.comparisons import split_order_claim
from symvc.automation.orders.regimes import PARAMETER_NAME, SAMPLE_SIZE
from symvc.documents.formulas.declarations import ALL_NAMES
from symvc.documents.formulas.surface_terms import is_name
from symvc.elaboration.discourse.facts import StepContext
from symvc.elaboration.discourse.unfolding import Unfolder
from symvc.elaboration.translation.applicability import CONVENTION_ORIGIN, ApplicabilityChecker
from symvc.elaboration.translation.blockers import RESTRICTIONS, find_underspecified
from symvc.elaboration.translation.obligations import (
    Interpretation,
    Obligation,
    RefutationBlocker,
    RefutationQuery,
    choose_strongest_blocker,
)
from symvc.elaboration.translation.problem_builder import ProblemBuilder
from symvc.errors import SymvcError
from symvc.kernel.analysis.orders import ORDER_KINDS, OrderNotation
from symvc.kernel.terms import FUNCTION, Term, get_free_variables, is_number, iter_subterms, make_term, substitute
from symvc.syntax.surface import RELATIONS, Node, is_order_statement, make_node, map_arguments

UNIFORM_RELATIONS = frozendict(
    {"tex.lesssim": ("le", "O"), "tex.gtrsim": ("ge", "Omega"), "tex.asymp": ("eq", "Theta")}
)


class OrderInterpreter:
    """Translates the sides of a step as those of any other, and then gives its claim a regime."""

    def __init__(self, builder: ProblemBuilder, reading: Node) -> None:
        self.builder, self.step, self.regime, self.reading = builder, builder.step, builder.step.regime, reading
        self.unfolder = Unfolder(self.step.context.facts)
        self.claim = self.unfolder(reading)
        names = {variable.name for variable in self.claim.free}
        self.limits = {name: point for name, point in self.regime.limits.items() if name in names}
        # A quantity that is a whole side, such as an error or a regret, is a function of the other variables.
        quantities = {side for side in self.claim.args if is_name(side)}
        numbers = (name for name in self.claim.free - quantities if name.sort != FUNCTION)
        self.parameters = {name.name for name in numbers}
        self.notation = OrderNotation(
            limits=tuple(self.limits.items()),
            fixed=tuple(sorted((self.regime.fixed & self.parameters) - self.limits.keys())),
            is_uniform=reading.op in UNIFORM_RELATIONS,
        )

    def interpret(self, translate: Callable[[Node], Interpretation]) -> Interpretation:
        if not is_order_statement(self.reading):
            return self._interpret_constants(translate(self.reading))
        kinds = {part.data for part in iter_subterms(self.reading) if part.op == "tex.O"}
        if not kinds <= set(ORDER_KINDS) or not all(self.limits.values()):
            self.builder.unsupported_notation = "an order of magnitude in this regime"
            return Interpretation()
        plain = translate(self._convert_orders(self.reading))
        try:
            obligations = tuple(variant for obligation in plain.obligations for variant in self._vary(obligation))
        except SymvcError:
            self.builder.unsupported_notation = "this use of an order of magnitude"
            return Interpretation()
        return Interpretation(obligations, tuple(map(self._convert_query, plain.refutation_queries)))

    def _convert_orders(self, term: Node) -> Node:
        term = map_arguments(term, self._convert_orders)
        if term.op == "tex.O":
            return make_node("order", *term.args, data=self.notation._replace(kind=term.data))
        if term.op in UNIFORM_RELATIONS:
            op, kind = UNIFORM_RELATIONS[term.op]
            return make_node(op, term.args[0], make_node("order", term.args[1], data=self.notation._replace(kind=kind)))
        return term

    def _vary(self, obligation: Obligation) -> Iterator[Obligation]:
        """Yield `obligation`, and then its form in which the constant may depend on parameters of the text."""
        claim = obligation.stated.claim
        scale = split_order_claim(claim).scale
        yield obligation
        fixed = set(self.notation.fixed or ())
        variables = [x for x in get_free_variables(claim) if x.name not in fixed and is_number(x)]
        # Where no limit is stated, a bound is meant to hold uniformly in each variable that it shows.
        shown = {x.name for x in scale.free} or {x.name for x in variables if SAMPLE_SIZE.fullmatch(x.name)}
        varying = self.limits.keys() or shown - fixed
        others = [x.name for x in variables if x.name not in varying]
        functions = {name.name for fact in self.step.context.facts if fact.kind == "function" for name in fact.subjects}
        if others and varying and (self.parameters - functions).issuperset(others):
            text = (
                f"{', '.join(others)} {'does' if len(others) == 1 else 'do'} not depend on {', '.join(sorted(varying))}"
            )
            self.builder.origins[text] = CONVENTION_ORIGIN
            stated = replace(obligation.stated, claim=_fix_names(claim, tuple(sorted({*fixed, *others}))))
            yield replace(obligation, stated=stated, presumptions=(*obligation.presumptions, text))

    def _interpret_constants(self, plain: Interpretation) -> Interpretation:
        """Add the reading in which the constants are only said to exist."""
        notation = self.notation._replace(is_uniform=self.regime.is_universal)

        def quantify(obligation: Obligation) -> Obligation:
            claim = obligation.stated.claim
            constants = [x for x in get_free_variables(claim) if x.name in self.regime.constants and is_number(x)]
            if not constants or claim.op not in RELATIONS or claim.op in ("eq", "ne"):
                return obligation
            universal = make_term("universal", claim, *constants, data=notation)
            presumptions = set(obligation.presumptions) - {f"{x.name} is a real number" for x in constants}
            stated = replace(obligation.stated, claim=universal)
            return replace(obligation, stated=stated, presumptions=tuple(sorted(presumptions)))

        quantified = tuple(map(quantify, plain.obligations))
        if quantified == plain.obligations:
            return plain
        queries = (replace(query, obligation=quantify(query.obligation)) for query in plain.refutation_queries)
        queries = (self._convert_query(query) for query in queries if query.obligation.stated.claim.op == "universal")
        return Interpretation(plain.obligations + quantified, tuple(queries), plain.is_vague)

    def _convert_query(self, query: RefutationQuery) -> RefutationQuery:
        """Replace the safeguards of a counterexample at one point by those of an unbounded ratio."""
        regime, step, claim = self.regime, self.step, query.obligation.stated.claim
        # No bound on the other variables makes an unbounded ratio bounded, so a mark on a whole scope is ignored.
        explained = {ALL_NAMES.name, *regime.mentioned, *regime.fixed, *regime.constants}
        is_settled = bool(self.limits) and self.parameters <= regime.fixed | self.limits.keys()
        kinds = (*RESTRICTIONS, "chosen", "parameter", "unsorted")
        marks = (fact for fact in step.context.facts if fact.kind in kinds)
        ignored = {mark for mark in marks if explained.issuperset(name.name for name in mark.subjects)}
        ignored.update(step.context.get_declarations(ALL_NAMES, "tied") if is_settled else ())
        context = StepContext(tuple(fact for fact in step.context.facts if fact not in ignored))
        is_excused = step.blocking_reason in regime.excused_reasons and not step.is_disclaimed
        excused_step = replace(step, blocking_reason="") if is_excused else step
        blockers = [
            query.blocker if query.blocker.is_uninformative else RefutationBlocker(),
            find_underspecified(excused_step, self.claim, context, list(self.unfolder.used_definitions)),
            RefutationBlocker(ApplicabilityChecker(step, self.claim, context).check_claim().blocking_reason),
            RefutationBlocker(self._find_doubt(claim.args[0] if claim.op == "universal" else claim)),
        ]
        blocker = replace(choose_strongest_blocker(*blockers), unless_always_false=False)
        return RefutationQuery(query.obligation, blocker, query.signs, expired=query.expired)

    def _find_doubt(self, claim: Term) -> str:
        """Return why an unbounded ratio might not refute `claim`, or ""."""
        regime = self.regime
        if regime.hides_factors:
            return "the text says that its orders hide some factors"
        names = {variable.name for variable in claim.free} - regime.constants
        if not all(self.limits.values()):
            return "its limit was not understood"
        if not self.limits and not all(map(SAMPLE_SIZE.fullmatch, names & regime.mentioned)):
            return "the text also takes a limit in another of its variables"
        shared = set.intersection(*({variable.name for variable in side.free} for side in claim.args))
        varying, shown = names - regime.fixed, {variable.name for variable in claim.args[1].free} - regime.constants
        if len(varying) > 1 and not self.limits:
            has_unshown_size = any(map(SAMPLE_SIZE.fullmatch, varying - shown))
            if has_unshown_size or not shown & shared or (self.step.is_standalone and not self.step.is_announced):
                return "it may be a condition that relates its variables"
        known = shared | regime.fixed | self.limits.keys()
        for name in sorted(names):
            is_known = name in known or SAMPLE_SIZE.fullmatch(name) or PARAMETER_NAME.fullmatch(name)
            if name not in self.parameters or not is_known:
                return f"{name} may depend on the other variables"
        return ""


def _fix_names(claim: Term, names: tuple[str, ...]) -> Term:
    orders = (part for part in iter_subterms(claim) if part.op == "order")
    return substitute(claim, {x: make_term("order", *x.args, data=x.data._replace(fixed=names)) for x in orders})
