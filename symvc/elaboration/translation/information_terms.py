"""Translate entropies, divergences, and sums and expectations over distributions, into sums over a finite set."""

import re

from symvc.documents.formulas.measures import (
    get_density_name,
    get_measure_kind,
    get_pair,
    is_distribution_name,
    split_variables,
)
from symvc.documents.formulas.printing import format_notation
from symvc.documents.formulas.surface_terms import get_symbol, is_name, split_binder
from symvc.elaboration.discourse.facts import StepContext
from symvc.elaboration.discourse.unfolding import Unfolder
from symvc.kernel import terms
from symvc.kernel.terms import Term, make_term
from symvc.kernel.trees import FUNCTION, INTEGER, iter_subterms
from symvc.syntax.conversion import UnsupportedNotationError, convert_operator
from symvc.syntax.information import Outcomes, make_binary_divergence
from symvc.syntax.surface import ONE, TRUE, Node, make_node, make_variable

BERNOULLI, GAUSSIAN = re.compile("Ber(?:n|noulli)?"), re.compile("N(?:_cal)?|Normal")
OUTCOME, JOINT = terms.make_variable("x", INTEGER), "P"
OUTCOME_COUNT = terms.make_variable("|outcomes|", INTEGER)


class InformationTranslator:
    """`names` are those of the distributions. Each method raises UnsupportedNotationError for other notation."""

    def __init__(self, context: StepContext, names: set[str], size: Term, log_base: Term | None) -> None:
        self.unfolder, self.names, self.log_base = Unfolder(context.facts), names, log_base
        self.outcomes = Outcomes(OUTCOME, terms.ONE, size)
        self.sequences: dict[Term, None] = {}  # the distributions that were used, and have no definition
        self.variation_factor, self.hellinger_factor = terms.ONE, terms.ONE

    def translate(self, term: Node, point: Node | None = None) -> Term:
        """`point` is the variable that ranges over the outcomes."""
        if kind := get_measure_kind(term):
            return self._translate_measure(kind, term)
        if term.op == "apply" and term.args[0].name == "H" and len(term.args) == 2 and self._is_mixture(term.args[1]):
            p = self._translate_distribution(term.args[1])
            return self._in_base(make_term("neg", self.outcomes.make_sum(_multiply(p, make_term("log", p)))))
        if term.op in ("sum", "tex.over", "tex.E") and point is None:
            return self._translate_average(term)
        if term.op == "tex.P" and not term.args[2].args:
            term = make_node("apply", make_variable("P", FUNCTION), *term.args[1].args, term.args[0])
        if is_name(term):
            return self._translate_name(term, point)
        if term.op.startswith("tex.") or term.op in Node.binders:
            raise UnsupportedNotationError("this notation beside an entropy or a divergence")
        return convert_operator(term, [self.translate(arg, point) for arg in term.args])

    def _translate_name(self, term: Node, point: Node | None) -> Term:
        symbol = get_symbol(term)
        is_distribution = get_density_name(symbol.name) in self.names
        if is_distribution and term.op == "apply":
            *indices, last = term.args[1:]
            distribution = make_node("apply", symbol, *indices) if indices else make_variable(symbol.name)
            if last is point:
                return self._translate_distribution(distribution)
            if point is None and symbol.name[0].isupper():
                return self.outcomes.make_sum(_multiply(self._translate_distribution(distribution), _make_event(last)))
        elif (unfolded := self._unfold_name(term)) is not term:
            return self.translate(unfolded, point)
        elif term.op == "apply" and len(term.args) == 2 and term.args[1] is point:
            return _make_sequence(symbol.name)
        elif not is_distribution and point not in term.free and all(arg.op == "num" for arg in term.args[1:]):
            return terms.make_variable(format_notation(term))
        raise UnsupportedNotationError(f"{format_notation(term)} beside an entropy or a divergence")

    def _unfold_name(self, term: Node) -> Node:
        return self.unfolder(term) if get_symbol(term) in self.unfolder.definitions else term

    def _is_mixture(self, term: Node) -> bool:
        return any(get_density_name(variable.name) in self.names for variable in term.free)

    def _translate_distribution(self, term: Node) -> Term:
        """Return the probability of OUTCOME under a named distribution, or under a linear combination of them."""
        if not self._is_mixture(term):
            raise UnsupportedNotationError(f"the distribution {format_notation(term)}")
        if is_distribution_name(term) and all(arg.op in ("num", "var") for arg in term.args[1:]):
            name, point = get_density_name(get_symbol(term).name), make_variable("x''")
            density = make_node("apply", make_variable(name, FUNCTION), *term.args[1:], point)
            if (definition := self._unfold_name(density)) is not density:
                return self._translate_body(definition, point)
            if (definition := self._unfold_name(term)) is not term:
                return self._translate_distribution(definition)
            sequence = _make_sequence("_".join((name, *map(format_notation, term.args[1:]))))
            self.sequences[sequence] = None
            return sequence
        has_mixture = list(map(self._is_mixture, term.args))
        is_linear = term.op in ("add", "neg") and all(has_mixture)
        if not (is_linear or (term.op == "mul" and sum(has_mixture) == 1) or (term.op, has_mixture) == ("div", [1, 0])):
            raise UnsupportedNotationError(f"the distribution {format_notation(term)}")
        parts = (self._translate_distribution(x) if self._is_mixture(x) else self.translate(x) for x in term.args)
        return make_term(term.op, *parts)

    def _translate_average(self, term: Node) -> Term:
        """Translate a sum or an integral over all outcomes, an expectation, or a supremum over all events."""
        if term.op == "tex.E":
            body, subscript, given = term.args
            if len(subscript.args) == 1 and not given.args:
                law = subscript.args[0]
                arguments = {part.args[1] for part in iter_subterms(body) if part.op == "apply" and len(part.args) == 2}
                points = [law.args[0]] if law.op == "tex.sim" else [x for x in arguments if x.op == "var"]
                if len(points) == 1:
                    p = self._translate_distribution(law.args[1] if law.op == "tex.sim" else law)
                    return self.outcomes.make_sum(_multiply(p, self._translate_body(body, points[0])))
        elif term.op == "sum":
            if term.args[2] is ONE and term.args[3].op == "var" and term.args[3].name == self.outcomes.hi.name:
                return self.outcomes.make_sum(self._translate_body(term.args[1], term.args[0]))
        else:
            member, body, condition = split_binder(term)
            is_whole = condition is TRUE or (condition.op == "tex.in" and "_cal" in repr(condition.args[1]))
            if is_whole and term.data in ("sum", "integral") and self._has_density(body):
                return self.outcomes.make_sum(self._translate_body(body, member))
            if condition is TRUE and term.data in ("sup", "max") and (pair := self._match_event_gap(member, body)):
                return self.outcomes.make_total_variation(*pair)
        raise UnsupportedNotationError("this sum or expectation beside an entropy or a divergence")

    def _has_density(self, term: Node) -> bool:
        return "tex.P" in term.ops or self._is_mixture(term)

    def _translate_body(self, body: Node, point: Node) -> Term:
        """Translate a function of `point`. Its subterms without `point` may have sums of their own."""
        if point not in body.free:
            return self.translate(body)
        if is_name(body) and (unfolded := self._unfold_name(body)) is not body and not self._is_mixture(body):
            return self._translate_body(unfolded, point)
        if is_name(body) or body.op.startswith("tex.") or body.op in Node.binders:
            return self.translate(body, point)
        return convert_operator(body, [self._translate_body(arg, point) for arg in body.args])

    def _match_event_gap(self, event: Node, gap: Node) -> list[Term]:
        """Return P and Q if `gap` is |P(A) - Q(A)|, whose supremum is the other definition of total variation."""
        gap = gap.args[0] if gap.op == "abs" else gap
        if gap.op != "add" or len(gap.args) != 2 or gap.args[1].op != "neg":
            return []
        sums = [self.translate(side) for side in (gap.args[0], gap.args[1].args[0])]
        if not all(total.op == "sum" and total.args[1].args[1:] == (_make_event(event),) for total in sums):
            return []
        return [total.args[1].args[0] for total in sums]

    def _translate_measure(self, kind: str, term: Node) -> Term:
        outcomes = self.outcomes
        if kind in ("H", "I"):
            return self._in_base(self._translate_entropy(kind, term))
        if term.op == "tex.norm":
            gap = make_term("abs", self._translate_distribution(term.args[0]))
            return _multiply(self.variation_factor, make_term("div", outcomes.make_sum(gap), terms.TWO))
        pair = get_pair(term.args[0] if term.op == "pow" else term)
        if kind == "KL" and not all(map(self._is_mixture, pair)):
            return self._in_base(self._translate_named_divergence(*pair))
        p, q = map(self._translate_distribution, pair)
        if kind == "KL":
            return self._in_base(outcomes.make_sum(_multiply(p, make_term("log", make_term("div", p, q)))))
        if kind == "TV":
            return _multiply(self.variation_factor, outcomes.make_total_variation(p, q))
        if kind == "chi":
            return outcomes.make_chi_square(p, q)
        return _multiply(self.hellinger_factor, outcomes.make_squared_hellinger(p, q))

    def _translate_entropy(self, kind: str, call: Node) -> Term:
        groups = split_variables(call) or ([], [])
        variables, conditions = ([_make_sequence(format_notation(x)) for x in group] for group in groups)
        p = _make_sequence(JOINT)
        self.sequences[p] = None
        if kind == "H":
            return self.outcomes.make_conditional_entropy(p, variables, conditions)
        if len(variables) != 2:  # the parser does not tell a semicolon from a comma
            raise UnsupportedNotationError("the mutual information of a group of variables")
        return self.outcomes.make_information(p, variables[:1], variables[1:], conditions)

    def _translate_named_divergence(self, first: Node, second: Node) -> Term:
        """Translate the divergence of two Gaussian or Bernoulli laws. A number stands for a Bernoulli law."""
        laws = [(x.args[0].name, x.args[1:]) if x.op == "apply" else ("", ()) for x in (first, second)]
        if all(GAUSSIAN.fullmatch(name) and len(parameters) == 2 for name, parameters in laws):
            point = terms.make_variable("x''")
            p, q = (_make_gaussian_log_density(point, *map(self.translate, parameters)) for _, parameters in laws)
            integrand = _multiply(make_term("exp", p), make_term("add", p, make_term("neg", q)))
            return make_term("integral", point, integrand, terms.MINUS_INFINITY, terms.INFINITY)
        if all(BERNOULLI.fullmatch(name) and len(parameters) == 1 for name, parameters in laws):
            first, second = (parameters[0] for _, parameters in laws)
        return make_binary_divergence(self.translate(first), self.translate(second))

    def _in_base(self, nats: Term) -> Term:
        return nats if self.log_base is None else make_term("div", nats, make_term("log", self.log_base))


def _multiply(left: Term, right: Term) -> Term:
    return right if left is terms.ONE else make_term("mul", left, right)


def _make_sequence(name: str) -> Term:
    return make_term("apply", terms.make_variable(name, FUNCTION), OUTCOME)


def _make_event(event: Node) -> Term:
    """Return the indicator of a named event, or of its complement."""
    if event.op == "tex.event":
        return _make_event(event.args[0])
    if event.op == "not" or (event.op == "pow" and event.args[1] is make_variable("c")):
        return make_term("add", terms.ONE, make_term("neg", _make_event(event.args[0])))
    if event.op != "var" or not re.fullmatch(r"[ABEFS]'*", event.name):
        raise UnsupportedNotationError("the probability of this event")
    return make_term("indicator", make_term("gt", _make_sequence(event.name), terms.ZERO))


def _make_gaussian_log_density(point: Term, mean: Term, variance: Term) -> Term:
    return -((point - mean) ** 2) / (2 * variance) - terms.log(2 * terms.PI * variance) / 2
