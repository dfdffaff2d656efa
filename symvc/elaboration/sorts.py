"""Decide whether a name is a real number, a set or a function. `shapes` finds the vectors and the matrices."""

from symvc.documents.formulas.declarations import ANY_SORT
from symvc.documents.formulas.spelling import Spelling
from symvc.documents.formulas.surface_terms import ORDER_RELATIONS, get_symbol, is_call, is_index, is_name
from symvc.elaboration.discourse.facts import Fact, StepContext
from symvc.kernel.trees import iter_subterms
from symvc.syntax.surface import Node

NUMERIC_KINDS = ("real", "count", "number", "parameter")
NUMERIC_ARGUMENTS = frozendict(sum=slice(2, 4), product=slice(2, 4), log=slice(0, 1), div=slice(1, 2))


class SortTable:
    """The sorts of the names of `claim`."""

    def __init__(self, claim: Node, context: StepContext) -> None:
        self.context = context
        self._numbers = {name for fact in filter(_is_numeric, context.facts) for name in fact.subjects}
        self._sets = {fact.formula.args[1] for fact in context.facts if fact.kind == "member"}
        self._sets |= {fact.formula.args[0] for fact in context.facts if fact.kind in ("class", "set")}
        for part in iter_subterms(claim):
            self._numbers.update(arg for arg in part.args[NUMERIC_ARGUMENTS.get(part.op, slice(0))] if arg.op == "var")
            if part.op == "tex.in":
                self._sets.add(part.args[1])

    def is_number(self, name: Node) -> bool:
        """Return whether a hypothesis, or a position that only a real number can take, shows that `name` is one."""
        return get_symbol(name) in self._numbers

    def may_be_matrix(self, node: Node) -> bool:
        if not is_name(node) or len(node.args) > 2 or self.is_function_call(node) or self.is_number(node):
            return False
        return Spelling.MATRIX.matches(get_symbol(node).name)

    def is_set(self, node: Node) -> bool:
        if node in self._sets or node.data == "setof":
            return True
        return node.op == "var" and not self.is_number(node) and Spelling.SET.matches(node.name)

    def is_function_call(self, node: Node) -> bool:
        """Return whether `node` is a call such as R(h), and not an element of a sequence such as w_t."""
        if node.op != "apply":
            return False
        if self.context.get_declarations(node.args[0], "vector", "matrix", "matrices"):
            return not all(map(is_index, node.args[1:]))
        return bool(self.context.get_declarations(node.args[0], "function")) or is_call(node)


def _is_numeric(fact: Fact) -> bool:
    if fact.kind == "signs":
        return bool(fact.formula.args[0].args)
    if fact.kind:
        return fact.kind in NUMERIC_KINDS and ANY_SORT not in fact.formula.args
    return fact.formula.op in (*ORDER_RELATIONS, "integer", "or")
