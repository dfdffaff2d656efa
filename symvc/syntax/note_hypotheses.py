"""Parse a hypothesis on notes, given as text, into the surface AST that the same formula has in LaTeX."""

from typing import override

from symvc.kernel.terms import FUNCTION, INTEGER, Term, make_term, make_variable, substitute
from symvc.syntax.conversion import to_surface_node
from symvc.syntax.surface import Node, make_node
from symvc.syntax.text import TextParser, TextToken

SURFACE_OPERATORS = frozendict(Expect="tex.E", Prob="tex.P", Var="tex.Var")


def parse_note_hypothesis(text: str) -> Node:
    """The document determines which names are random, so `Expect`, `Prob` and `Var` need no declarations."""
    formula = _HypothesisParser(text, {}).parse_input(is_formula=True)
    untyped = substitute(formula, {v: make_variable(v.name) for v in formula.free if v.sort == INTEGER})
    return _restore_operators(to_surface_node(untyped))


class _HypothesisParser(TextParser):
    """Encodes a probability operator as a function of its operand and its condition, and an event as an indicator."""

    @override
    def parse_call(self, name: TextToken) -> Term:
        if name.text not in SURFACE_OPERATORS:
            return super().parse_call(name)
        operands = [self.parse_event() if name.text == "Prob" else self.parse_operand(0)]
        if name.text != "Var" and self.accept(","):
            self.expect("given")
            self.expect("=")
            operands.append(self.parse_event())
        self.expect(")")
        return make_term("apply", make_variable(SURFACE_OPERATORS[name.text], FUNCTION), *operands)

    def parse_event(self) -> Term:
        return make_term("indicator", self.parse_operand(0, is_formula=True))


def _restore_operators(node: Node) -> Node:
    if not node.args:
        return node
    args = list(map(_restore_operators, node.args))
    if node.op != "apply" or args[0].name not in SURFACE_OPERATORS.values():
        return make_node(node.op, *args, data=node.data)
    operator, operand, *conditions = args
    body = operand.args[0] if operator.name == "tex.P" else operand
    events = (condition.args[0] for condition in conditions)
    return make_node(operator.name, body, make_node("tex.list"), make_node("tex.list", *events))
