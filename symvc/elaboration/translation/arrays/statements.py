"""The claim of a step and the hypotheses that may bear on it, unfolded and with their shapes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from symvc.documents.formulas.declarations import FUNCTION_PROPERTIES, MARKS, PROPERTIES, make_declaration
from symvc.documents.formulas.spelling import Spelling
from symvc.documents.formulas.surface_terms import ORDER_RELATIONS, get_symbol, is_index, is_name
from symvc.documents.prose.meanings import PARAPHRASE_VARIABLES
from symvc.elaboration.discourse.facts import DocumentStep, Fact, StepContext
from symvc.elaboration.discourse.unfolding import Unfolder, is_recurrence
from symvc.elaboration.shapes.abstraction import hide_arrays
from symvc.elaboration.shapes.constraints import FormulaConstraints
from symvc.elaboration.shapes.table import ShapeTable, get_root
from symvc.elaboration.shapes.unification import ShapedNode
from symvc.elaboration.sorts import SortTable
from symvc.elaboration.translation.arrays.conditioning import fixes_past
from symvc.elaboration.translation.arrays.notation import NotationRewriter
from symvc.elaboration.translation.arrays.properties import POINT, PropertyExpander, make_call
from symvc.elaboration.translation.premises import ClaimStatusLookup, Premise, list_premises
from symvc.kernel.trees import FUNCTION, get_conjuncts, iter_subterms, substitute
from symvc.syntax.surface import DOTS, TRUE, Node, make_and, make_node, make_variable

ARRAY_OPS = frozenset(
    f"tex.{name}" for name in ("norm", "inner", "transpose", "matrix", "perp", "preceq", "succeq", "prec", "succ")
)
ARRAY_FUNCTIONS = frozenset({"tr", "det", "nabla", "hessian", "subdifferential"})
ARRAY_KINDS = frozenset({"vector", "matrix", "matrices", "space", "closed", *PROPERTIES})
OPTIMIZER_KINDS = frozendict(argmin="minimizer", argmax="maximizer")
DOT_SIGNS = (r"\cdot", "·", "⋅")


def may_have_arrays(reading: Node, context: StepContext) -> bool:
    """Return False if nothing in `reading` or `context` suggests a vector or a matrix."""
    if any(fact.kind in ARRAY_KINDS for fact in context.facts):
        return True
    formulas = (reading, *(fact.formula for fact in context.facts if not fact.kind))
    if any(not ARRAY_OPS.isdisjoint(formula.ops) for formula in formulas):
        return True
    names = {name.name for formula in formulas for name in formula.free}
    if any(Spelling.VECTOR.matches(name) or Spelling.SPECTRAL.matches(name) for name in names):
        return True
    functions = (formula for formula in formulas if "tex.function" in formula.ops)
    return any(part.op == "tex.function" and part.data in ARRAY_FUNCTIONS for part in iter_subterms(*functions))


@dataclass(frozen=True)
class ShapedPremise:
    premise: Premise  # its formula includes its guard
    constraints: FormulaConstraints
    is_recurrence: bool = False

    @property
    def fact(self) -> Fact:
        return self.premise.fact


class ArrayStatements:
    """The names in `folded` are not replaced by their definitions, of which only the shapes are used."""

    def __init__(
        self, step: DocumentStep, reading: Node, context: StepContext, folded: frozenset[Node] = frozenset()
    ) -> None:
        self.step, self._reading, self.context = step, reading, context
        plain = Unfolder(fact for fact in context.facts if fact.is_definition and not is_recurrence(fact))
        self.fixes_past = fixes_past(plain(reading), context)  # each recurrence is then unfolded once
        self.rewriter = NotationRewriter(context)
        self.expander = PropertyExpander(context, self.rewriter)
        rewritten = self.rewriter.rewrite(self._spell_out_optimizer(reading))
        self.presumptions = list(self.rewriter.presumptions)
        self.facts = [self._rewrite_fact(fact) for fact in self._iter_facts()]
        self.definitions = [fact for fact in self.facts if fact.is_definition and not self._is_hypothesis(fact)]
        self.unfolder = Unfolder(
            (
                *(fact for fact in self.definitions if folded.isdisjoint(fact.subjects)),
                *(fact for fact in context.facts if fact.kind),
            )
        )
        self.claim = self.unfolder(rewritten)
        self.used_definitions, self.conditions = list(self.unfolder.used_definitions), dict(self.unfolder.conditions)
        self.sorts = SortTable(self.claim, context)
        self.table = ShapeTable(self.sorts)
        has_dot = self.claim is not rewritten or any(sign in step.written for sign in DOT_SIGNS)
        self._claim_constraints = self.table.add_formula(self.claim, allows_dot_product=has_dot)
        self.hypotheses = [self._add_hypothesis(fact) for fact in reversed(self.facts) if fact not in self.definitions]
        expired = (
            fact
            for fact in reversed(context.expired)
            if not fact.steps and PARAPHRASE_VARIABLES.isdisjoint(fact.generic)
        )
        self.hypotheses += (self._add_hypothesis(self._rewrite_fact(fact), is_accepted=False) for fact in expired)
        for fact in self.definitions:  # a name that is not unfolded has the shape of its value
            self.table.add_formula(
                make_node("eq", fact.formula.args[0], self.unfolder(fact.formula.args[1])), fact.generic
            )
        self.table.solve()

    @property
    def shaped_claim(self) -> ShapedNode:
        """Raises ShapeError if the claim is ill shaped."""
        return get_root(self._claim_constraints)

    def hide_arrays(self, formula: Node) -> Node:
        """Return `formula` for a translator that knows only numbers, or raise UnsupportedNotationError."""
        return hide_arrays(self.table.infer_formula(formula))

    def list_array_names(self) -> frozendict[str, bool]:
        """Return the names of the arrays in the written or unfolded claim, each with whether it is a matrix."""
        names = {name.name for name in self.claim.free | self._reading.free}
        shapes = [(key[0], shape) for key, shape in self.table.names.shapes.items() if key[0] in names]
        shapes += ((get_symbol(name.node).name, name.shape) for name in self._claim_constraints.occurrences)
        return frozendict({name: shape.is_matrix for name, shape in shapes if shape.is_array})

    def list_bulky_definitions(self) -> frozenset[Node]:
        """Return the arrays that the claim unfolds to a sum or an inverse, which a proof often does not need."""
        names = [fact.formula.args[0] for fact in self.used_definitions if fact.formula.args[0].op == "var"]
        arrays = (name for name in names if self.table.names.get_shape((name.name, 0)).is_array)
        return frozenset(name for name in arrays if not self.unfolder(name).ops.isdisjoint({"sum", "pow"}))

    def list_conventions(self) -> list[str]:
        """Return the defaults that decided the shapes of the names in the claim."""
        names = {name.name for name in self.claim.free}
        return [text for key, text in self.table.conventions.items() if key[0] in names]

    def has_array(self, formula: Node) -> bool:
        return self.table.infer_formula(formula).has_array

    def _spell_out_optimizer(self, reading: Node) -> Node:
        """Return `arg min f = v` as the statement that v minimises f."""
        for optimum, point in (reading.args, reading.args[::-1]) if reading.op == "eq" else ():
            if optimum.data in OPTIMIZER_KINDS and point.data not in OPTIMIZER_KINDS:
                declaration = make_declaration(OPTIMIZER_KINDS[optimum.data], point, optimum)
                self.rewriter.presumptions[f"the {optimum.data} is unique"] = None
                formula = next(self.expander.expand_declaration(Fact(declaration, self.step.offset))).formula
                return reading if formula.op == "tex.define" else formula
        return reading

    def _iter_facts(self) -> Iterator[Fact]:
        spelled_out = {fact.offset for fact in self.context.facts if fact.kind in ("minimizer", "maximizer")}
        eigenvalues = (fact.formula.args[0] for fact in self.context.facts if fact.kind == "eigenvalues")
        listed = set(map(get_symbol, eigenvalues))
        yield from self._iter_function_sums()
        for fact in self.context.facts:
            if fact.kind:
                instances = self._list_instances(fact)
                yield from (formula for item in instances for formula in self.expander.expand_declaration(item))
                continue
            is_paraphrase = not PARAPHRASE_VARIABLES.isdisjoint(fact.generic)
            is_paraphrase |= fact.offset in spelled_out and bool(fact.generic) and fact.formula.op in ORDER_RELATIONS
            sides = (side for side in fact.formula.args if side is not DOTS)
            is_paraphrase |= fact.formula.op in ("le", "ge") and all(get_symbol(side) in listed for side in sides)
            if not (fact.steps or is_paraphrase):
                yield fact

    def _list_instances(self, declaration: Fact) -> list[Fact]:
        """Return `declaration`, or its instances in the step if it defines a function such as prox(v) by a minimum."""
        subject = declaration.formula.args[0]
        if declaration.kind not in OPTIMIZER_KINDS.values() or subject.op != "apply" or subject.args[-1].op != "var":
            return [declaration]
        if is_index(subject.args[-1]) or any(
            fact.is_definition for fact in self.expander.expand_declaration(declaration)
        ):
            return [declaration]
        return list(self.expander.iter_optimizer_instances(declaration, [Unfolder(self.context.facts)(self._reading)]))

    def _iter_function_sums(self) -> Iterator[Fact]:
        """Yield `F(x) = f(x) + g(x)` for each definition `F = f + g` whose terms are functions."""
        for fact in (fact for fact in self.context.facts if fact.is_definition and fact.formula.args[1].op == "add"):
            name, body = fact.formula.args
            terms = [term.args[-1] if term.op in ("mul", "neg") else term for term in body.args]
            if name.op == "var" and all(
                term.op == "var" and self.context.find_declarations([term], FUNCTION_PROPERTIES | {"map"})
                for term in terms
            ):
                value = substitute(body, {term: make_call(term, POINT) for term in terms})
                yield replace(
                    fact, formula=make_node("tex.define", make_call(name, POINT), value), generic=frozenset({POINT})
                )

    def _rewrite_fact(self, fact: Fact) -> Fact:
        self.rewriter.presumptions.clear()
        if fact.is_definition:
            formula = make_node("tex.define", fact.formula.args[0], self.rewriter.rewrite(fact.formula.args[1]))
        else:
            formula = self.rewriter.rewrite(fact.formula)
        guard = self.rewriter.rewrite(fact.guard)
        return replace(fact, formula=formula, guard=guard, is_stated=fact.is_stated and not self.rewriter.presumptions)

    def _is_hypothesis(self, definition: Fact) -> bool:
        """Return whether `definition` is an equation to assume: a recurrence, or the entries of an array."""
        name = definition.formula.args[0]
        symbol = get_symbol(name)
        if name.op == "var":
            return False
        if self.context.get_declarations(make_variable(symbol.name), "matrix") and len(name.args) == 3:
            return True
        is_entry = definition.generic and all(
            Spelling.SAMPLE_INDEX.matches(v.name) and v.name != "k" for v in definition.generic
        )
        if is_entry and self.context.get_declarations(make_variable(symbol.name), "vector"):
            return True
        siblings = (fact for fact in self.context.facts if fact.is_definition and symbol in fact.subjects)
        return not self.fixes_past and any(fact.generic and is_recurrence(fact) for fact in siblings)

    def _add_hypothesis(self, fact: Fact, is_accepted: bool = True) -> ShapedPremise:
        formula = make_node("eq", *fact.formula.args) if fact.is_definition else fact.formula
        shaped = self.add_premise(Premise(formula, fact, is_accepted, fact.generic, fact.guard))
        return replace(shaped, is_recurrence=fact.is_definition and is_recurrence(fact) and bool(fact.generic))

    def add_premise(self, premise: Premise) -> ShapedPremise:
        formula = Node.make_implies(premise.guard, premise.formula)
        fact = premise.fact.as_assumed if self.unfolder.has_assumed_definition(formula) else premise.fact
        formula = self.unfolder(formula)
        # After "given x_1, ..., x_n", a fact is about that sequence, and not about every one.
        generic = frozenset(name for name in premise.generic & formula.free if name.sort != FUNCTION)
        premise = replace(premise, formula=formula, fact=fact, generic=generic, guard=TRUE)
        return ShapedPremise(premise, self.table.add_formula(formula, premise.generic))

    def list_claims(self, get_claim_status: ClaimStatusLookup) -> list[ShapedPremise]:
        """Return the earlier claims, newest first, each generalised over its free indices and quantified names."""
        recurrences = {fact.formula for fact in self.context.facts if fact.is_definition}
        claims = []
        for premise in list_premises(self.context, Unfolder(()), get_claim_status):
            fact = premise.fact
            used = (other for other in fact.hypotheses if other.is_definition and is_recurrence(other))
            if fact.steps and all(other.formula in recurrences for other in used):
                claims.append(self.add_premise(self._restate_claim(premise)))
        self.table.solve()
        return claims

    def _restate_claim(self, premise: Premise) -> Premise:
        """Return the claim as it was written, with the definitions of its own position but not the recurrences."""
        fact = premise.fact
        first, last = fact.steps[0].readings[0], fact.steps[-1].readings[0]
        reading = first if len(fact.steps) == 1 else make_node(fact.formula.op, first.args[0], last.args[1])
        current = {other.formula for other in self.context.facts if other.is_definition}
        own = [other for other in fact.hypotheses if other.is_definition and not is_recurrence(other)]
        is_current = all(other.formula in current for other in own)
        formula = Unfolder(() if is_current else map(self._rewrite_fact, own))(
            self.rewriter.rewrite(self._spell_out_optimizer(reading))
        )
        indexed = {
            v for part in iter_subterms(formula) if part.op == "apply" for arg in part.args[1:] for v in arg.free
        }
        candidates = {
            v for v in formula.free & indexed if v.sort != FUNCTION and Spelling.GENERIC_INDEX.matches(v.name)
        }
        candidates |= formula.free & frozenset().union(*(step.quantified for step in fact.steps))
        carried = {other.formula for other in self.context.facts if not other.is_stated}
        conditions = [condition for condition in get_conjuncts(premise.guard) if condition not in carried]
        generic, origin = set(), fact if len(conditions) == len(get_conjuncts(premise.guard)) else fact.as_assumed
        for variable in sorted(candidates, key=repr):
            constraints = [other for other in fact.hypotheses if _may_constrain(other, variable)]
            is_index = variable.sort != FUNCTION and Spelling.GENERIC_INDEX.matches(variable.name)
            guards = [guard for other in constraints if (guard := _to_guard(other, variable)) is not None]
            if len(guards) == len(constraints) or is_index:
                generic.add(variable)
                conditions += guards
                origin = origin if len(guards) == len(constraints) else fact.as_assumed
        guard = self.rewriter.rewrite(make_and(*conditions))
        return replace(premise, formula=formula, fact=origin, generic=frozenset(generic), guard=guard)


def _may_constrain(hypothesis: Fact, variable: Node) -> bool:
    """Return whether `hypothesis` speaks of `variable` or its coordinates, and is not unfolded."""
    is_unfolded = hypothesis.is_definition and not is_recurrence(hypothesis)
    names = {name.name for name in hypothesis.formula.free - hypothesis.generic}
    return variable.name in names and hypothesis.kind not in MARKS and not is_unfolded


def _to_guard(hypothesis: Fact, variable: Node) -> Node | None:
    """Return `hypothesis` as a condition on `variable`, or None if it describes something else."""
    if variable not in hypothesis.subjects or hypothesis.generic:
        return None
    if hypothesis.kind in ("member", "vector", "matrix") and len(hypothesis.formula.args) > 1:
        return make_node("tex.in", *hypothesis.formula.args)
    if hypothesis.kind:
        return (
            TRUE if hypothesis.kind in ("vector", "matrix", "real", "fixed", "number", "count", "parameter") else None
        )
    return hypothesis.formula if all(is_name(side) or not side.free for side in hypothesis.formula.args) else None
