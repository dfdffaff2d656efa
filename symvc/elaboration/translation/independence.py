"""List the presumptions that the model of a step's random variables makes beyond what the text states."""

from collections.abc import Iterator
from itertools import combinations

from symvc.documents.formulas.declarations import EXAMPLES, MARKS
from symvc.documents.formulas.surface_terms import ORDER_RELATIONS, VALUE_FUNCTION, get_symbol, list_mentions
from symvc.elaboration.discourse.facts import Fact
from symvc.elaboration.translation.applicability import CONVENTION_ORIGIN
from symvc.elaboration.translation.randomness import RANDOM_KINDS, RandomnessModel, get_base_name
from symvc.kernel.trees import FUNCTION, get_sort_key, iter_subterms
from symvc.syntax.surface import Node

type Presumption = tuple[str, Fact | str]  # in words, with its origin

KIND_DESCRIPTIONS = frozendict(iid="i.i.d.", independent="independent", signs="uniform signs", copy="a copy")


def list_presumptions(random_model: RandomnessModel) -> Iterator[Presumption]:
    names = sorted(random_model.claim.free - {VALUE_FUNCTION}, key=get_sort_key)
    yield from ((text, CONVENTION_ORIGIN) for text in random_model.presumptions)
    for fact in random_model.context.find_declarations(names, KIND_DESCRIPTIONS):
        if not fact.is_stated and not _is_stated(random_model, fact):
            yield f"{get_symbol(fact.formula.args[0]).name}: {KIND_DESCRIPTIONS[fact.kind]}", fact
    yield from _list_constants(random_model)
    yield from _list_laws(random_model, [name for name in names if random_model.is_random(name)])


def _is_stated(random_model: RandomnessModel, fact: Fact) -> bool:
    return any(
        declaration.is_stated for declaration in random_model.context.find_declarations(fact.subjects, [fact.kind])
    )


def _list_constants(random_model: RandomnessModel) -> Iterator[Presumption]:
    """Yield that each name under E or P that is not modelled as random is presumed constant."""
    laws = {name for name_laws in random_model.laws.values() for law in name_laws for name in law.free}
    for operator_term in random_model.probability_terms:
        names = set(list_mentions(operator_term.args[0])) & random_model.claim.free - laws
        has_randomness = any(map(random_model.is_random, operator_term.free))
        for name in sorted(names, key=get_sort_key):
            if not random_model.is_random(name) and not (is_stated_constant(random_model, name) and has_randomness):
                yield f"{name.name} is not random", CONVENTION_ORIGIN


def is_stated_constant(random_model: RandomnessModel, name: Node) -> bool:
    facts = [fact for fact in random_model.context.facts if any(subject.name == name.name for subject in fact.subjects)]
    if any(
        fact.kind in (*MARKS, *RANDOM_KINDS, "minimizer", "maximizer") and not fact.is_transient_mark for fact in facts
    ):
        return False
    kinds = {fact.kind or fact.formula.op for fact in facts if fact.is_stated}
    if not kinds.isdisjoint({"fixed", "real", "function", "member", "class"}):
        return True
    # "A loss in [0, 1]" may well be random, unless the step also uses it outside every expectation.
    is_number = not kinds.isdisjoint({*ORDER_RELATIONS, "integer"}) and (
        "parameter" not in kinds or name in random_model.outer_variables
    )
    is_moment = any(
        name in fact.formula.free and fact.is_stated and fact.formula.op == "eq" and name in fact.formula.args[1].free
        for fact in random_model.context.facts
    )
    return is_number or is_moment or any(name.name == get_base_name(member) for member in random_model.bound)


def _list_laws(random_model: RandomnessModel, names: list[Node]) -> Iterator[Presumption]:
    context = random_model.context
    sources = [name for name in names if random_model.get_own_binding(name) is not None]
    for name in sources:
        if random_model.is_signs(name) and not context.get_declarations(name, "signs"):
            yield f"{name.name}: uniform signs", CONVENTION_ORIGIN
        if (
            random_model.is_signs(name)
            and name.sort == FUNCTION
            and not context.get_declarations(name, "independent", "iid")
        ):
            yield f"{name.name}: independent", CONVENTION_ORIGIN
        is_copy = context.find_declarations([name], ["copy"])
        if random_model.find_original(name) is not None and not is_copy:
            yield f"{name.name} has the law of each {get_base_name(name)}_i", CONVENTION_ORIGIN
        lengths = [fact.formula.args[1] for fact in context.get_declarations(name, "length")]
        if lengths and not _has_only_length(random_model, name, lengths[-1]):
            yield f"what is said of {name.name} holds for all its terms here", CONVENTION_ORIGIN
    groups = [
        {get_symbol(argument) for argument in fact.formula.args}
        for fact in context.facts
        if fact.kind in ("independent", "iid")
    ]
    if len(set(map(random_model.get_own_binding, sources))) > 2 and not any(
        group.issuperset(sources) for group in groups
    ):
        yield f"{', '.join(name.name for name in sources)} are jointly independent", CONVENTION_ORIGIN
        return
    for first, second in combinations(sources, 2):
        is_shared = random_model.get_own_binding(first) == random_model.get_own_binding(second)
        if is_shared and not (first.sort == second.sort == FUNCTION):
            continue
        if not _are_independent(random_model, first, second, is_pair=len(sources) == 2, is_shared=is_shared):
            yield f"{first.name} and {second.name} are drawn independently", CONVENTION_ORIGIN


def _has_only_length(random_model: RandomnessModel, name: Node, length: Node) -> bool:
    limits = {
        part.args[3]
        for part in iter_subterms(random_model.claim)
        if part.op in ("sum", "product") and name in part.free
    }
    return limits <= {length}


def _are_independent(random_model: RandomnessModel, first: Node, second: Node, is_pair: bool, is_shared: bool) -> bool:
    """Return whether the text states it. Independence of two names does not extend to a third."""
    for fact in (fact for fact in random_model.context.facts if fact.is_stated and fact.kind):
        group = {get_symbol(declaration) for declaration in fact.formula.args}
        is_joint = fact.kind in ("independent", "iid")
        if {first, second} <= group and (is_joint or (is_pair and fact.kind == "independent_of")):
            return True
        if is_pair and fact.kind == "independent_of" and EXAMPLES in group and not group.isdisjoint({first, second}):
            return True
    tuples = (
        {declaration.args[1] for declaration in random_model.get_declarations(name, "part")} for name in (first, second)
    )
    return is_shared and bool(set.intersection(*tuples))
