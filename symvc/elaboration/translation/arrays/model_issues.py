"""Find what the text says of a step on arrays that its translation lacks. A counterexample is then meaningless."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from symvc.documents.formulas.spaces import is_real_line, is_whole_space
from symvc.documents.formulas.spelling import Spelling, get_stem
from symvc.documents.formulas.surface_terms import PROBABILITY_OPS, is_name
from symvc.elaboration.discourse.facts import Fact
from symvc.elaboration.translation.arrays.conditioning import list_iterates
from symvc.elaboration.translation.arrays.selection import ResolvedPremise
from symvc.elaboration.translation.arrays.statements import ArrayStatements
from symvc.elaboration.translation.randomness import RandomnessModel, collect_outer_variables
from symvc.kernel.linear_algebra.language import get_shape, is_matrix
from symvc.kernel.terms import FUNCTION, Sort, Term, get_free_variables, iter_subterms
from symvc.syntax.surface import ZERO, Node, make_variable

UNTRANSLATED_KINDS = ("uniform", "weighted", "class", "minimiser", "full_rank")
MAX_GAUSSIAN_DEGREE = 2  # the mean and the covariance determine the moments up to this degree
MEANS = ("expect", "matrix_expect")
MULTILINEAR_OPS = frozenset({"mul", "matrix_mul", "scale", "inner"})
LINEAR_OPS = frozenset(
    {"add", "matrix_add", "neg", "matrix_neg", "transpose", "trace", "as_number", "component", "sum", "matrix_sum"}
)


class ModelInspector:
    def __init__(
        self, statements: ArrayStatements, model: RandomnessModel, goal: Term, hypotheses: Sequence[Term]
    ) -> None:
        self.statements, self.context, self.model = statements, statements.context, model
        self.goal, self.hypotheses = goal, hypotheses
        self.symbols = [name for name in get_free_variables(goal, *hypotheses) if not isinstance(name.sort, Sort)]
        self.iterates = list_iterates(self.context)

    def find_issue(self, dropped: Sequence[ResolvedPremise]) -> str:
        """Return a reason, or "". `dropped` are the premises that were not translated."""
        issues = (self._iter_dropped_issues(dropped), self._iter_symbol_issues(), self._iter_random_issues())
        return next((issue for group in issues for issue in group), "")

    def _iter_dropped_issues(self, dropped: Sequence[ResolvedPremise]) -> Iterator[str]:
        """A moment does not restrict the values of its random variables, but may restrict the other names in it."""
        hypotheses = [item for item in dropped if not item.fact.steps or _may_be_hypothesis(item)]
        for item in hypotheses:
            if PROBABILITY_OPS.isdisjoint(item.premise.formula.ops) or self.model.probability_terms:
                yield "a hypothesis on it could not be used"
        claimed = {name.name for name in self.statements.claim.free} - {"I", *self.statements.table.names.dimensions}
        for item in hypotheses:
            outer = collect_outer_variables(item.premise.formula) - item.premise.generic
            names = {name.name for name in outer if not Spelling.GENERIC_INDEX.matches(name.name)}
            if not names.isdisjoint(claimed) and not _gives_mean(item.premise.formula):
                yield "a hypothesis on an expectation could not be used"

    def _iter_symbol_issues(self) -> Iterator[str]:
        """Yield the reasons why a symbol may not be free to take every value that its hypotheses allow."""
        unfolded = {name for fact in self.statements.definitions for name in fact.subjects} - self.iterates
        unexpanded = {name.name for fact in self.statements.expander.unexpanded for name in fact.subjects}
        for symbol in self.symbols:
            name = make_variable(symbol.name, FUNCTION) if symbol.sort == FUNCTION else make_variable(symbol.name)
            declarations = self.context.find_declarations([name], (*UNTRANSLATED_KINDS, "map", "tuple"))
            has_defined_entry = is_matrix(symbol) and make_variable(symbol.name, FUNCTION) in unfolded
            if name in unfolded or (has_defined_entry and not self._is_array_sequence(symbol.name)):
                yield f"the definition of {symbol.name} could not be used"
            if symbol.name in unexpanded or not all(self._is_translated(fact, symbol) for fact in declarations):
                yield f"what the text says of {symbol.name} could not be used"
        yield from self._iter_letter_issues()
        if self.statements.fixes_past and self._has_invariant():
            yield "the earlier iterates may be restricted by their recurrence"
        if self._has_unordered_eigenvalue():
            yield "the text does not say how the eigenvalues are ordered"

    def _is_array_sequence(self, name: str) -> bool:
        shape = self.statements.table.names.shapes.get((name, 1))
        return shape is not None and shape.is_array

    def _iter_letter_issues(self) -> Iterator[str]:
        """Yield the symbols that are used with two numbers of indices, or may be the rows of a matrix."""
        index_counts = defaultdict(set)
        for part in iter_subterms(self.goal, *self.hypotheses):
            if part.op in ("apply", "matrix_apply"):
                index_counts[part.args[0].name].add(sum(not isinstance(arg.sort, Sort) for arg in part.args[1:]))
        matrices = (name for name in self.goal.free if is_matrix(name) and get_shape(name).columns != 1)
        letters = {get_stem(make_variable(name.name)).lower() for name in matrices}
        for name, counts in index_counts.items():
            symbol = make_variable(name, FUNCTION)
            is_row = get_stem(symbol).lower() in letters and counts != {0} and symbol not in self.iterates
            is_row |= (
                counts != {0}
                and bool(self.context.get_declarations(make_variable(name), "matrix"))
                and symbol not in self.iterates
            )
            if len(counts) > 1 or is_row:
                yield f"{name} may be related to another symbol with its letter"

    def _is_translated(self, declaration: Fact, symbol: Term) -> bool:
        if declaration.kind == "tuple":
            return not is_matrix(symbol)
        spaces = self.statements.table.names.spaces
        codomains = declaration.formula.args[2:]
        is_unrestricted = all(is_real_line(space) or is_whole_space(space) or space in spaces for space in codomains)
        return declaration.kind == "map" and is_unrestricted

    def _has_invariant(self) -> bool:
        facts = [fact for fact in self.statements.facts if not self.iterates.isdisjoint(fact.formula.free)]
        initial = (fact for fact in facts if not any(Spelling.GENERIC_INDEX.matches(v.name) for v in fact.formula.free))
        return any(initial) or "projection" in self.goal.ops

    def _has_unordered_eigenvalue(self) -> bool:
        orders = [fact.formula.args[2] for fact in self.context.facts if fact.kind == "eigenvalues"]
        values = (part for part in iter_subterms(self.goal) if part.op == "eigenvalue")
        return (ZERO in orders or not orders) and any(value.args[1].free <= self.goal.free for value in values)

    def _iter_random_issues(self) -> Iterator[str]:
        model = self.model
        yield from model.blocking_reasons
        if any(hypothesis.op == "fixed" for hypothesis in self.hypotheses):
            yield "a random quantity stands outside every expectation"
        described = {
            name.name for hypothesis in self.hypotheses if not _is_existence(hypothesis) for name in hypothesis.free
        }
        for name in sorted(filter(model.is_random, model.claim.free), key=repr):
            if not (model.is_declared(name) or name.name in described):
                yield f"the text does not say what {name.name} is"
            if name.sort == FUNCTION and model.get_own_binding(name) is None and not self.statements.fixes_past:
                yield f"the text does not say how the terms of {name.name} are related"
            if self.context.find_declarations([name], ["gaussian"]):
                means = (part for part in iter_subterms(self.goal) if part.op in MEANS)
                if any(_compute_degree(mean.args[1], name.name) > MAX_GAUSSIAN_DEGREE for mean in means):
                    yield f"only the mean and the covariance of {name.name} were used"


def _is_existence(hypothesis: Term) -> bool:
    return hypothesis.op in ("eq", "matrix_eq") and hypothesis.args[0] is hypothesis.args[1]


def _may_be_hypothesis(claim: ResolvedPremise) -> bool:
    step = claim.fact.steps[0]
    return not claim.premise.is_accepted and step.is_standalone and not step.is_asserted


def _gives_mean(formula: Node) -> bool:
    return formula.op == "eq" and formula.args[0].op == "tex.E" and is_name(formula.args[0].args[0])


def _compute_degree(term: Term, name: str) -> float:
    """Return a bound on the degree of `term` as a polynomial in the random variable `name`. It may be infinite."""
    if all(variable.name != name for variable in term.free) or term.op in MEANS:
        return 0
    if term.op == "var":
        return 1
    degrees = [_compute_degree(argument, name) for argument in term.args]
    if term.op in ("apply", "matrix_apply") and term.args[0].name == name:
        return 1
    if term.op in MULTILINEAR_OPS:
        return sum(degrees)
    if term.op in LINEAR_OPS or (term.op in ("div", "matrix_div") and not degrees[1]):
        return max(degrees)
    if term.op != "pow" or term.args[1].op != "num" or term.args[1].data.q != 1 or term.args[1].data < 1:
        return float("inf")
    base, exponent = term.args[0], int(term.args[1].data.p)
    if base.op in ("norm", "weighted_norm") and exponent % 2 == 0:
        weight_degree = sum(_compute_degree(weight, name) for weight in base.args[1:])
        return exponent * (_compute_degree(base.args[0], name) + weight_degree)
    return exponent * degrees[0]
