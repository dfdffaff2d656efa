"""Infer the class of functions or hypotheses to which a name belongs."""

from symvc.documents.formulas.relations import translate_membership
from symvc.documents.formulas.spelling import Spelling, get_stem
from symvc.documents.formulas.surface_terms import iter_numeric_variables, split_binder
from symvc.elaboration.discourse.unfolding import Unfolder
from symvc.elaboration.sorts import SortTable
from symvc.kernel.trees import iter_subterms
from symvc.syntax.surface import TRUE, Node, make_variable


def find_bound_class(member: Node, condition: Node) -> Node | None:
    """Return the class over which the bound variable `member` ranges under `condition`, or None if it is a number."""
    if condition is TRUE:
        return make_variable(member.name[0].upper()) if Spelling.BOUND_MEMBER.matches(member.name) else None
    if condition.op != "tex.in" or translate_membership(*condition.args) is not None:
        return None
    domain = condition.args[1]
    return find_bound_class(member, split_binder(domain)[2]) if domain.data == "setof" else domain


class ClassTable:
    """A declared member has its declared class. By default, any other name has the class of its letter."""

    def __init__(self, claim: Node, sorts: SortTable) -> None:
        self.sorts = sorts
        self.letter_classes: dict[str, Node] = {}
        self._declared: dict[str, tuple[Node, bool]] = {}  # by name: its class, and whether that is stated
        for part in (part for part in iter_subterms(claim) if part.op == "tex.over"):
            member, _, condition = split_binder(part)
            if (domain := find_bound_class(member, condition)) is not None:
                self.letter_classes.setdefault(get_stem(member), domain)
        unfolder = Unfolder(sorts.context.facts)
        for fact in (fact for fact in reversed(sorts.context.facts) if fact.kind == "member"):
            name = fact.formula.args[0]
            domain = find_bound_class(name, Node.make("tex.in", name, unfolder(fact.formula.args[1])))
            if name.op != "var" or domain is None:
                continue
            if Spelling.MEMBER.matches(name.name):
                self.letter_classes.setdefault(get_stem(name), domain)
            if get_stem(name) in self.letter_classes or domain in self.letter_classes.values():
                self._declared.setdefault(name.name, (domain, fact.is_stated))
        self._named_letters = set(self.letter_classes)
        for name in claim.free - set(iter_numeric_variables(claim)):
            if Spelling.HYPOTHESIS.matches(name.name) and name is make_variable(name.name):
                self.letter_classes.setdefault(name.name, make_variable(name.name.upper()))

    def get_class(self, name: Node) -> Node | None:
        """Return the class of the free variable or function symbol `name`, or None if it is not a member of one."""
        if name.name in self._declared:
            return self._declared[name.name][0]
        return None if self.sorts.is_number(name) else self.letter_classes.get(get_stem(name))

    def is_default(self, name: Node) -> bool:
        """Return whether `name` is put in a class that the text names, though the text does not state that."""
        if name.name in self._declared:
            return not self._declared[name.name][1]
        return get_stem(name) in self._named_letters
