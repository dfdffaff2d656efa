"""Infer which names of a step on arrays are random. A name that nothing shows to be random is presumed constant."""

from collections.abc import Sequence
from dataclasses import replace

from symvc.documents.formulas.declarations import FUNCTION_PROPERTIES, make_declaration
from symvc.documents.formulas.relations import GENERIC_INDEX
from symvc.documents.formulas.spelling import Spelling
from symvc.documents.formulas.surface_terms import PROBABILITY_OPS, VALUE_FUNCTION, get_symbol, is_name, list_mentions
from symvc.elaboration.discourse.facts import StepContext
from symvc.elaboration.shapes.table import ShapeTable
from symvc.elaboration.translation.randomness import RANDOM_KINDS, RandomnessModel, collect_outer_variables
from symvc.kernel.trees import FUNCTION, iter_subterms
from symvc.syntax.surface import Node, make_node, make_variable

CONSTANT_KINDS = ("fixed", "set", "space", "closed", "map", *FUNCTION_PROPERTIES)


def declare_sign_coordinates(table: ShapeTable) -> StepContext:
    """Return the context of `table`, in which the coordinates of each vector of signs are independent signs."""
    facts = list(table.context.facts)
    for fact in (fact for fact in table.context.facts if fact.kind == "signs" and fact.formula.args[0].op == "var"):
        name = fact.formula.args[0].name
        if (shape := table.names.shapes.get((name, 0))) is not None and shape.is_vector:
            sign = make_node("apply", make_variable(name, FUNCTION), GENERIC_INDEX)
            facts += (replace(fact, formula=make_declaration(kind, sign, sign)) for kind in ("signs", "independent"))
    return StepContext(tuple(facts), table.context.expired)


class ArrayRandomnessModel(RandomnessModel):
    """`hypotheses` are the formulas of the context, and `constants` are fixed by what the step conditions on."""

    def __init__(
        self,
        claim: Node,
        context: StepContext,
        table: ShapeTable,
        hypotheses: Sequence[Node],
        constants: frozenset[Node],
    ) -> None:
        self.table, self.constants = table, constants
        super().__init__(claim, context)
        self.known_random = self._find_random_names(hypotheses)

    def _is_declared_random(self, name: Node) -> bool:
        return name in self.laws or bool(self.get_declarations(name, *RANDOM_KINDS))

    def _is_declared_constant(self, name: Node) -> bool:
        if name in self.constants or name in self.table.names.dimensions.values():
            return True
        return not self._is_declared_random(name) and bool(self.context.find_declarations([name], CONSTANT_KINDS))

    def _is_array(self, name: Node) -> bool:
        shapes = self.table.names.shapes.items()
        return any(
            key[0] == name.name and bool(key[1]) == (name.sort == FUNCTION) and shape.is_array for key, shape in shapes
        )

    def _find_random_names(self, hypotheses: Sequence[Node]) -> set[Node]:
        """Return the names that are declared random, have a moment in a hypothesis, or are computed from those."""
        names = self.claim.free.union(*(hypothesis.free for hypothesis in hypotheses))
        known = set(filter(self._is_declared_random, names))
        for hypothesis in hypotheses:
            for moment in (part for part in iter_subterms(hypothesis) if part.op in PROBABILITY_OPS):
                candidates = set(list_mentions(moment.args[0])) - collect_outer_variables(hypothesis)
                candidates = {name for name in candidates if not self._is_declared_constant(name)}
                if known.isdisjoint(moment.args[0].free):
                    known |= {
                        name for name in candidates if self._is_array(name) or not Spelling.CONSTANT.matches(name.name)
                    }
        equations = [
            part for part in iter_subterms(*hypotheses) if part.op in ("eq", "minimizer") and is_name(part.args[0])
        ]
        for equation in equations * len(equations):
            if not known.isdisjoint(collect_outer_variables(equation.args[1])):
                known.add(get_symbol(equation.args[0]))
        return {name for name in known if name not in self.constants}

    def is_fixed(self, name: Node) -> bool:
        return False

    def _infer_randomness(self, name: Node) -> bool:
        if (
            name is VALUE_FUNCTION
            or name in self.bound
            or not self.probability_terms
            or self._is_declared_constant(name)
        ):
            return False
        if name in self.known_random or self._is_declared_random(name):
            return True
        is_minimizer = name.op == "var" and name.sort != FUNCTION and bool(self.get_declarations(name, "minimizer"))
        if (
            name in self.outer_variables
            or name not in self.claim.free
            or (is_minimizer and not Spelling.ESTIMATE.matches(name.name))
        ):
            return False
        sources = [
            self.known_random & term.args[0].free for term in self.probability_terms if name in term.args[0].free
        ]
        if sources and all(found and all(map(self.is_signs, found)) for found in sources):
            return False
        if not self._is_array(name):
            return super()._infer_randomness(name)
        return not all(sources) or name.sort == FUNCTION or Spelling.ESTIMATE.matches(name.name)
