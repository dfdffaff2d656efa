"""Read the `symvc:` comments, which state what the prose omits."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from symvc.documents.formulas.declarations import make_declaration
from symvc.documents.formulas.formula import Formula
from symvc.documents.formulas.relations import find_definition, get_subjects
from symvc.documents.prose.syntax import Mood
from symvc.documents.prose.words import INLINE, Word
from symvc.documents.segments import Directive, Maths
from symvc.elaboration.discourse.assertions import FactBuilder
from symvc.elaboration.discourse.descriptions import StatementTranslator
from symvc.elaboration.discourse.facts import Fact
from symvc.errors import SymvcError
from symvc.kernel.trees import get_conjuncts
from symvc.syntax.surface import Node, is_statement, make_node

NEXT_DISPLAY_VERBS = ("skip", "claim")
DECLARATIONS = ("integer", "real", "vector", "random", "iid", "independent", "signs", "class")
VERBS = ("assume", "let", *DECLARATIONS, *NEXT_DISPLAY_VERBS)


def read_directive(directive: Directive, parse_formula: Callable[[Maths], Formula]) -> list[Fact]:
    """Return the facts that `directive` states. Raise SymvcError if it cannot be parsed."""
    if directive.verb not in VERBS:
        raise SymvcError(f"unknown comment 'symvc: {directive.verb}'; the verbs are {', '.join(VERBS)}")
    formula = parse_formula(Maths(directive.tokens, directive.offset, displayed=False))
    if formula.term is None:
        errors = (chain.error.cause for statement in formula.statements for chain in statement.chains if chain.error)
        raise SymvcError(f"cannot read this comment: {formula.error or next(errors, 'it needs one formula')}")
    return [replace(fact, is_directive=True) for fact in _build_facts(directive.verb, formula, formula.term)]


def _build_facts(verb: str, formula: Formula, term: Node) -> Iterator[Fact]:
    builder = FactBuilder(formula.offset, Mood.SUPPOSE, may_define=False)
    relations = StatementTranslator(builder).translate_formula(Word(INLINE, term, formula))
    if verb == "let":
        for part in get_conjuncts(term):
            if (definition := find_definition(part)) is None:
                raise SymvcError("'symvc: let' takes a definition, such as f(x) = x^2")
            yield from FactBuilder(formula.offset, Mood.LET).build_definition(definition)
    elif verb == "assume":
        if not is_statement(term) and term.op != "tex.over":
            raise SymvcError("'symvc: assume' takes a relation, such as 0 < x")
        yield from relations
    elif not (subjects := get_subjects(term)):
        raise SymvcError(f"'symvc: {verb}' takes names")
    elif verb == "class":
        values = term.args[1:2] if is_statement(term) else ()
        yield from (builder.create_fact(make_declaration(verb, name, *values)) for name in subjects)
    else:
        yield from relations
        group = subjects if verb in ("iid", "independent", "signs") else ()
        for name in subjects:
            yield builder.create_fact(
                make_node(verb, name) if verb == "integer" else make_declaration(verb, name, *group)
            )
            if verb == "signs":
                yield builder.create_fact(make_declaration("independent", name, *group))
