"""Find the words and the forms that may make a step on arrays true, although it has a counterexample.

Authors introduce vectors and matrices with their hypotheses. So for symbols that the text has introduced, unparsed
words matter only if they describe one, have a cue of a restriction, or appeal to a property that is missing.
"""

from collections.abc import Iterator, Sequence

from symvc.documents.formulas.declarations import ALL_NAMES, MARKS, PROPERTIES
from symvc.documents.formulas.surface_terms import get_symbol, is_name
from symvc.elaboration.discourse.facts import Fact, MarkStrength
from symvc.elaboration.translation.arrays.appeals import is_appeal_met
from symvc.elaboration.translation.arrays.conditioning import list_iterates
from symvc.elaboration.translation.arrays.index_ranges import iter_accesses
from symvc.elaboration.translation.arrays.statements import ArrayStatements
from symvc.kernel.linear_algebra.language import get_shape, has_linear_algebra, is_matrix
from symvc.kernel.terms import Sort, Term, get_free_variables, is_number, iter_subterms
from symvc.syntax.surface import make_variable

PIECEWISE_OPS = frozenset({"abs", "max", "min", "p_norm", "max_norm", "sup", "inf", "projection", "indicator"})
INTRODUCING_KINDS = frozenset({"vector", "matrix", "member", "set", "signs", "real", *PROPERTIES})
EQUATIONS = ("eq", "matrix_eq")
COMPOUND_OPS = ("implies", "iff", "and", "or", "forall", "not")


class ContextInspector:
    def __init__(self, statements: ArrayStatements, goal: Term, hypotheses: Sequence[Term]) -> None:
        self.statements, self.step, self.context = statements, statements.step, statements.context
        self.goal, self.hypotheses = goal, hypotheses
        self.defined = {name.name for fact in statements.facts if fact.is_definition for name in fact.subjects}
        subgradients = (part for part in iter_subterms(*hypotheses) if part.op == "subgradient")
        self.defined |= {name.name for part in subgradients for name in part.args[3].free}
        self.symbols = [name for name in get_free_variables(goal) if not isinstance(name.sort, Sort)]
        self.sides = [side.free for side in goal.args] if len(goal.args) == 2 else [goal.free, frozenset()]
        self.constrained = frozenset().union(*(hypothesis.free for hypothesis in hypotheses))
        self.undeclared = [name for name in self.symbols if not is_number(name) and not self._is_introduced(name)]

    def _is_introduced(self, symbol: Term) -> bool:
        declarations = self.context.find_declarations([make_variable(symbol.name)], INTRODUCING_KINDS)
        return symbol in self.constrained or bool(declarations)

    def find_issue(self) -> str:
        """Return a reason not to trust a counterexample, or ""."""
        if self.step.blocking_reason:
            return self.step.blocking_reason
        issues = (self._iter_mark_issues(), self._iter_role_issues(), self._iter_symbol_issues())
        return next((issue for group in issues for issue in group), "")

    def _iter_mark_issues(self) -> Iterator[str]:
        names = {name.name for name in self.goal.free | self.constrained}
        names |= {name.name for name in self.step.readings[0].free} | self.statements.table.names.dimensions.keys()
        names |= {name.name for fact in self.statements.used_definitions for name in fact.subjects}
        for fact in self.context.facts:
            subject = fact.formula.args[0] if fact.kind else ALL_NAMES
            if fact.kind == "appeal":
                if not is_appeal_met(fact.formula.args[1].name, self.goal, self.hypotheses, self.context):
                    yield "the text appeals to a property that its hypotheses do not give"
            elif fact.kind == "continued" and subject.name in names - self.defined:
                yield f"what the text says of {subject.name} was not understood"
            elif fact.kind not in MARKS or self._is_harmless(fact):
                continue
            elif subject is ALL_NAMES:
                yield "words that may bear on it were not understood"
            elif is_name(subject) and (name := get_symbol(subject).name) in names and not self._is_settled(fact, name):
                yield f"what the text says of {name} was not understood"

    def _is_harmless(self, mark: Fact) -> bool:
        if mark.kind == "mentioned" and ALL_NAMES in mark.subjects and not self.step.is_standalone:
            return True
        is_identity = self.goal.op in EQUATIONS and PIECEWISE_OPS.isdisjoint(self.goal.ops)
        is_only_bound = is_identity and mark.kind in ("bounded", "mentioned")  # which makes no false identity true
        return not self.undeclared and (is_only_bound or mark.strength is MarkStrength.INCIDENTAL)

    def _is_settled(self, mark: Fact, name: str) -> bool:
        """Return whether a formula says what the words that left `mark` on `name` may have said."""
        if mark.kind == "chosen":  # "there is a unit vector u such that", whose condition was read
            return any(symbol.name == name and is_matrix(symbol) for symbol in self.constrained)
        if mark.kind == "unsorted":
            return all(symbol.name != name for symbol in self.undeclared)
        is_determined = name in self.defined or name in self.statements.table.names.dimensions
        return is_determined and mark.strength is not MarkStrength.RESTRICTING

    def _iter_role_issues(self) -> Iterator[str]:
        """Yield the reasons why the step may be a condition or a definition."""
        step = self.step
        if self.goal.op in COMPOUND_OPS:
            yield "it is not a single relation"
        if "chance" in step.cues:
            yield "it may hold only on some event"
        if not step.is_standalone:
            return
        if self.goal.op in EQUATIONS and "equation" in step.cues:
            yield "it may be an equation to solve"
        if not step.is_asserted and ("condition" in step.cues or (self.undeclared and not step.is_announced)):
            yield "it may be a condition"
        if not step.is_asserted and self._may_redefine():
            yield "it may be a new definition"

    def _may_redefine(self) -> bool:
        """Return whether the step equates a defined name with new symbols, or gives another update."""
        reading = self.step.readings[0]
        if reading.op != "eq" or not is_name(reading.args[0]):
            return False
        name = get_symbol(reading.args[0])
        if name in list_iterates(self.context):
            return name in reading.args[1].free
        return name.name in self.defined and not self.sides[1] <= self.sides[0]

    def _iter_symbol_issues(self) -> Iterator[str]:
        """Yield the symbols of which the step may use a fact that the text omits, as one on one side only suggests."""
        sequences = {part.args[0] for part in iter_subterms(self.goal) if part.op == "matrix_apply"}
        for symbol in self.undeclared:
            is_vector = symbol in sequences or (is_matrix(symbol) and get_shape(symbol).columns == 1)
            if not is_vector or not all(symbol in side for side in self.sides):
                yield f"the text does not say what {symbol.name} is"
        relations = (term for term in self.hypotheses if has_linear_algebra(term) or len(term.free) > 1)
        linked = {name.name for relation in relations for name in relation.free}
        linked |= {name.name for name in self.step.quantified}
        linked |= {name.name for fact in self.statements.used_definitions for name in fact.formula.args[1].free}
        linked |= {name.name for access in iter_accesses(self.goal) for name in access.first.free | access.last.free}
        if not all(self.sides) and any(symbol.name in linked for symbol in self.symbols):
            return
        for symbol in self.symbols:
            if (symbol in self.sides[0]) != (symbol in self.sides[1]) and symbol.name not in linked:
                yield f"the text may say more of {symbol.name} than was understood"
