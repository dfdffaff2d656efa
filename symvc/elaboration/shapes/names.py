"""The shapes of names, as far as declarations give them."""

from symvc.documents.formulas.declarations import ANY_SORT, FUNCTION_PROPERTIES, MATRIX_PROPERTIES
from symvc.documents.formulas.printing import format_notation
from symvc.documents.formulas.relations import translate_membership
from symvc.documents.formulas.spaces import get_dimensions
from symvc.documents.formulas.spelling import Spelling
from symvc.documents.formulas.surface_terms import get_symbol, is_name
from symvc.elaboration.discourse.facts import Fact, StepContext
from symvc.elaboration.shapes.unification import Axis, Shape
from symvc.kernel.trees import FUNCTION
from symvc.syntax.surface import ZERO, Node

type NameKey = tuple[str, int]  # x_1 and x_t have one shape, and x and x_{t,i} may have others


def get_key(name: Node) -> NameKey:
    """Return the key of `name`. A function symbol stands for the elements of a sequence."""
    if name.op == "var":
        return name.name, int(name.sort == FUNCTION)
    return get_symbol(name).name, len(name.args) - 1


class NameShapes:
    def __init__(self, context: StepContext) -> None:
        self.context = context
        self.shapes: dict[NameKey, Shape] = {}
        self.declared: set[NameKey] = set()  # those of which the text says whether they are arrays
        self.dimensions: dict[str, Node] = {}  # the expression that each named dimension stands for
        self.spaces = {name for fact in context.facts if fact.kind == "space" for name in fact.subjects}
        self._arguments: dict[tuple[NameKey, int], Shape] = {}
        self._members: dict[Node, Shape] = {}
        declarations = [fact for fact in reversed(context.facts) if fact.kind and fact.subjects]  # the newest wins
        for declare in (self._declare_set, self._declare_array, self._declare_function, self._declare_property):
            for fact in declarations:
                declare(fact, *fact.formula.args)

    def get_shape(self, key: NameKey, is_call: bool = False) -> Shape:
        if key not in self.shapes:
            may_be_matrix = is_call or Spelling.MATRIX.matches(key[0]) or Spelling.IDENTITY.matches(key[0])
            self.shapes[key] = Shape() if may_be_matrix else Shape.make_column()
        return self.shapes[key]

    def get_argument_shape(self, key: NameKey, position: int) -> Shape:
        return self._arguments.setdefault((key, position), Shape())

    def get_member_shape(self, domain: Node) -> Shape:
        """Return the shape of the members of `domain`."""
        if dimensions := get_dimensions(domain):
            rows, *columns = map(self.make_axis, dimensions)
            return Shape(rows, *(columns or [Axis(1)]))
        if domain in self.spaces:
            return Shape(Axis(domain.name), Axis(1))
        if translate_membership(ZERO, domain) is not None:
            return Shape.make_number()
        return self._members.setdefault(domain, Shape()) if domain.op == "var" else Shape()

    def is_function(self, name: Node) -> bool:
        """Return whether the text declares `name` a function, or a member of a class of functions."""
        domains = [fact.formula.args[1] for fact in self.context.get_declarations(name, "member")]
        is_member = any(self.context.get_declarations(domain, "class") for domain in domains)
        is_member |= bool(domains) and Spelling.FUNCTION.matches(name.name)
        return is_member or bool(self.context.get_declarations(name, "function", "map"))

    def make_axis(self, dimension: Node) -> Axis:
        if dimension.op == "num" and dimension.data.q == 1 and dimension.data >= 1:
            return Axis(int(dimension.data.p))
        name = format_notation(dimension)
        self.dimensions[name] = dimension
        return Axis(name)

    def _declare_shape(self, name: Node, shape: Shape) -> None:
        key = get_key(name)
        if name.op == "var" and (name.name, 0) in self.declared:
            key = name.name, 0
        self.shapes.setdefault(key, Shape()).unify(shape)
        self.declared.add(key)

    def _declare_set(self, fact: Fact, subject: Node, *details: Node) -> None:
        if fact.kind == "set" and details:
            condition = details[0].args[1].args[1] if details[0].op == "tex.over" else None
            self.get_member_shape(subject).unify(self.get_member_shape(condition.args[1] if condition else details[0]))

    def _declare_array(self, fact: Fact, subject: Node, *details: Node) -> None:
        if fact.kind in ("vector", "matrix", "member") and details and details[0].op != "apply":
            shape = self.get_member_shape(details[0])
            if shape.is_array or fact.kind != "member":
                self._declare_shape(subject, shape)
            else:
                self.get_shape(get_key(subject)).unify(shape)

    def _declare_function(self, fact: Fact, subject: Node, *details: Node) -> None:
        if fact.kind != "map" or not details:
            return
        domains = details[0].args if details[0].op == "mul" else details[:1]
        index_count = len(subject.args[1:])
        key = get_symbol(subject).name, index_count + len(domains)
        for position, domain in enumerate(domains, index_count):
            self.get_argument_shape(key, position).unify(self.get_member_shape(domain))
        self.get_shape(key, is_call=True).unify(self.get_member_shape(details[1]))
        self.declared.add(key)

    def _declare_property(self, fact: Fact, subject: Node, *details: Node) -> None:
        if fact.kind == "vector":
            shape = Shape.make_column()
        elif fact.kind == "matrix" or (fact.kind in MATRIX_PROPERTIES and self._may_be_matrix(subject)):
            shape = Shape()
        elif fact.kind in ("real", "count") and fact.is_stated and ANY_SORT not in details:
            shape = Shape.make_number()
        else:
            return
        shape.lengthen()
        if shape.is_array or get_key(subject) not in self.declared:
            self._declare_shape(subject, shape)

    def _may_be_matrix(self, subject: Node) -> bool:
        """A random variable, a function or a set may be symmetric or invertible too."""
        kinds = ("random", "iid", "independent", "function", "map", "set", *FUNCTION_PROPERTIES)
        name = get_symbol(subject)
        return (
            is_name(subject)
            and Spelling.MATRIX.matches(name.name)
            and not self.context.find_declarations([name], kinds)
        )
