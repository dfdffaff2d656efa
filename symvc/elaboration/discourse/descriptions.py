"""The facts that a parsed statement asserts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from symvc.documents.formulas.declarations import ALL_NAMES, MARKS, NORM_NOTATIONS, make_declaration
from symvc.documents.formulas.relations import MEMBERSHIPS, ListMember, get_subjects, list_members, list_subjects
from symvc.documents.formulas.spaces import get_dimensions
from symvc.documents.formulas.surface_terms import (
    ORDER_RELATIONS,
    get_symbol,
    is_call,
    is_name,
    is_plain,
    list_mentions,
)
from symvc.documents.prose import meanings
from symvc.documents.prose.array_meanings import describe_eigenvalues, describe_lines, describe_matrix, describe_subset
from symvc.documents.prose.distributions import LAW_DETAILS, describe_in_words, is_law_detail
from symvc.documents.prose.statements import get_subject_terms
from symvc.documents.prose.syntax import (
    Alternatives,
    Conjunction,
    Description,
    Disjunction,
    Guarded,
    Mood,
    Opaque,
    Property,
    Remark,
    Statement,
    SuchThat,
)
from symvc.documents.prose.words import Word
from symvc.elaboration.discourse.assertions import FactBuilder, expand_guard
from symvc.elaboration.discourse.facts import Fact, Lifetime
from symvc.kernel.trees import FUNCTION, REAL, negate_formula
from symvc.syntax.surface import (
    INFINITY,
    ONE,
    TWO,
    ZERO,
    Node,
    is_statement,
    make_and,
    make_node,
    make_or,
    make_variable,
)

ARRAY_NOUNS = ("vector", "matrix", "space", "symmetric", "psd", "pd")
EXPRESSION_PROPERTIES = ("psd", "pd", "invertible", "idempotent", "full_column_rank")  # as in "X^T X is invertible"
IID_LABELS = ("iid", "i.i.d")
DISTRIBUTION_MEANINGS = frozenset({"support", "densities", "outcome_count"})
RANDOM_MEANINGS = frozenset({"random", "draws", "iid", "independent", "bernoulli", "datum", "copy_of", "signs"})


@dataclass
class StatementTranslator:
    """Translates the statement of one clause."""

    builder: FactBuilder
    opaque: list[tuple[Opaque, list[Node]]] = field(default_factory=list)  # with the names that they describe

    def translate_statement(self, statement: Statement) -> list[Fact]:
        match statement:
            case Description():
                return list(self._translate_description(statement))
            case Conjunction(parts):
                return [fact for part in parts for fact in self.translate_statement(part)]
            case Disjunction(options):
                return self._translate_disjunction(options)
            case Guarded():
                return self._translate_guarded(statement)
            case Remark():
                return list(self._translate_remark(statement))

    def _copy_with_builder(self, builder: FactBuilder) -> StatementTranslator:
        return StatementTranslator(builder, self.opaque)

    def _mark_names(self, facts: Sequence[Fact]) -> list[Fact]:
        names = dict.fromkeys(name for fact in facts for name in fact.names)
        return [self.builder.create_fact(make_declaration("underspecified", name)) for name in names]

    def _translate_disjunction(self, options: Sequence[Statement]) -> list[Fact]:
        inner = self._copy_with_builder(
            replace(self.builder, mood=Mood.IF, is_stated=True, is_introduced=lambda _: True)
        )
        translated = [inner.translate_statement(option) for option in options]
        facts = [fact for option in translated for fact in option]
        if not all(translated) or any(fact.kind or fact.generic or not fact.is_stated for fact in facts):
            return self._mark_names(facts)
        formula = make_or(*(make_and(*(fact.formula for fact in option)) for option in translated))
        return [self.builder.create_fact(formula)]

    def _translate_guarded(self, statement: Guarded) -> list[Fact]:
        guard_builder = replace(self.builder, mood=Mood.IF, is_stated=True, is_introduced=lambda _: True)
        conditions = self._copy_with_builder(guard_builder).translate_statement(statement.guard)
        subjects = [subject for term in get_subject_terms(statement.guard) for subject in get_subjects(term)[:2]]
        bound = find_quantified_names(subjects, self.builder) if statement.is_universal else frozenset()
        builder = replace(
            self.builder, is_introduced=lambda name: name not in bound and self.builder.is_introduced(name)
        )
        if not statement.is_universal:
            builder = replace(builder, may_define=False, mood=Mood.IF)
        elif builder.mood is Mood.SUPPOSE:
            builder = replace(builder, may_define=False)
        return guard_facts(self._copy_with_builder(builder).translate_statement(statement.body), conditions, bound)

    def _translate_remark(self, remark: Remark) -> Iterator[Fact]:
        values = [word.value for word in remark.arguments if word.value is not None]
        if remark.meaning == "confidence":
            for name in values[0].free if values[0].op == "add" and values[0].args[0] is ONE else ():
                yield replace(self.builder.create_fact(name < ONE), is_stated=False, lifetime=Lifetime.PARAGRAPH)
        elif remark.meaning in ("rows_of", "columns_of"):
            yield from (fact for word in remark.arguments for fact in self.translate_formula(word))
            terms = describe_lines(remark.meaning.removesuffix("_of"), _get_value(values[0]), values[1])
            yield from map(self.builder.create_fact, terms)
        elif remark.meaning == "usual_norms":
            yield from (
                self.builder.create_fact(make_declaration(kind, ALL_NAMES)) for kind in ("euclidean", "operator_norm")
            )
        elif remark.meaning in NORM_NOTATIONS:
            yield self.builder.create_fact(make_declaration(remark.meaning, ALL_NAMES))
        elif remark.meaning == "binary_log":
            yield self.builder.create_fact(make_declaration("log_base", ALL_NAMES, TWO))
        elif remark.meaning == "natural_log" or values[0].op == "e":
            yield self.builder.create_fact(make_declaration("log_base", ALL_NAMES))
        elif values[0].op == "num" and values[0].data.q == 1 and values[0].data > 1:
            yield self.builder.create_fact(make_declaration("log_base", ALL_NAMES, values[0]))
        else:
            yield self.builder.create_fact(make_declaration("unknown_base", ALL_NAMES))

    def _translate_description(self, description: Description) -> Iterator[Fact]:
        properties = [item for item in description.modifiers if isinstance(item, Property)]
        is_generic = any(item.meaning == "generic" and not item.is_entailed for item in properties)
        subjects: list[tuple[ListMember, bool]] = []
        for word in description.subjects:
            yield from self.translate_formula(word, is_entailed=not is_generic)
            subjects += _list_described_members(word, description.is_plural)
        for argument in (word for item in properties if item.meaning != "event_that" for word in item.arguments):
            yield from self.translate_formula(argument)
        names = [member.term for member, _ in subjects]
        for modifier in description.modifiers:
            match modifier:
                case Opaque():
                    self.opaque.append((modifier, [name for term in names for name in list_mentions(term)]))
                case SuchThat(statement):
                    yield from self._translate_condition(statement, names)
                case Property("independent" | "iid", is_negated=False):
                    builder = self._get_builder(description.subjects[0], modifier.is_entailed)
                    group = [name for name in names if is_name(name)]
                    yield from (builder.create_fact(make_declaration(modifier.meaning, name, *group)) for name in group)
                    if modifier.meaning == "iid" and len(group) > 1 and not subjects[0][0].limits:
                        # The model of separate names has no identical laws.
                        yield from (
                            builder.create_fact(make_declaration("independent", name, *group)) for name in group
                        )
                        yield from (builder.create_fact(make_declaration("underspecified", name)) for name in group)
                case Property("orthogonal" | "orthonormal", is_negated=False) if all(map(is_name, names)):
                    builder = self._get_builder(description.subjects[0], modifier.is_entailed)
                    yield from (builder.create_fact(make_declaration(modifier.meaning, name, *names)) for name in names)
                case Property("eigenvalues" | "has_eigenvalues", is_negated=False):
                    builder = self._get_builder(description.subjects[0], modifier.is_entailed)
                    yield from map(builder.create_fact, describe_eigenvalues(description.subjects, modifier))
                case Property("sums_to_one", is_negated=False) if len(names) > 1 and not subjects[0][0].limits:
                    yield self.builder.create_fact(make_node("eq", make_node("add", *names), ONE))
                case _:
                    for member, is_entailed in subjects:
                        builder = self._get_builder(description.subjects[0], is_entailed)
                        yield from _translate_modifier(modifier, member, properties, builder)

    def _translate_condition(self, statement: Statement, names: Sequence[Node]) -> list[Fact]:
        """Translate what follows "such that" or "with": it restricts `names`, and defines none of them."""
        mood = Mood.SUPPOSE if self.builder.mood is Mood.LET else self.builder.mood
        defines_other = self.builder.mood is Mood.LET and all(
            term.op != "eq" or term.args[0] not in names for term in get_subject_terms(statement)
        )
        builder = replace(self.builder, mood=Mood.WHERE) if defines_other else replace(self.builder, mood=mood)
        is_introduced = builder.is_introduced
        builder = replace(builder, is_introduced=lambda name: name in names or is_introduced(name), may_define=False)
        return self._copy_with_builder(builder).translate_statement(statement)

    def _get_builder(self, word: Word, is_entailed: bool = True) -> FactBuilder:
        offset = self.builder.offset if word.formula is None else word.formula.offset
        return replace(self.builder, offset=offset, is_stated=self.builder.is_stated and is_entailed)

    def translate_formula(self, word: Word, is_entailed: bool = True) -> Iterator[Fact]:
        """Yield what the formula itself asserts: its relation, and the length of a run in it."""
        if word.value is None or word.formula is None:
            return
        builder = self._get_builder(word, is_entailed)
        if word.is_relation:
            yield from builder.build_facts(word.value)
        if any(label in item for item in word.formula.list_sign_labels() for label in IID_LABELS):
            group = get_subjects(word.value)
            yield from (builder.create_fact(make_declaration("iid", name, *group)) for name in group)
        for member in (item for part in (word.value, *word.value.args[:2]) for item in list_members(part)):
            if member.limits is None or member.limits[1] is INFINITY or not is_name(member.term):
                continue
            low, high = member.limits
            if low is ONE:
                yield builder.create_fact(make_declaration("length", member.term, high))
            if high.op == "var":
                yield from (builder.create_fact(make_node("integer", high)), builder.create_fact(low <= high))


def find_quantified_names(subjects: Sequence[Node], builder: FactBuilder) -> frozenset[Node]:
    """Return the variables that a quantifier binds. In "for all i <= n", it does not bind the known n."""
    names = [subject for subject in subjects if subject.op == "var"]
    return frozenset([name for name in names if not builder.is_introduced(name)] or names[:1])


def guard_facts(facts: Sequence[Fact], conditions: Sequence[Fact], bound: frozenset[Node]) -> list[Fact]:
    """Return `facts` for all values of `bound` that meet `conditions`."""
    formulas = [condition.formula for condition in conditions if not condition.kind and not condition.generic]
    memberships = (condition.formula for condition in conditions if condition.kind in MEMBERSHIPS)
    formulas += [make_node("tex.in", *membership.args) for membership in memberships if len(membership.args) > 1]
    formulas = [
        make_node("eq", *condition.args) if condition.op == "tex.define" else condition for condition in formulas
    ]
    is_complete = all(
        condition.kind in ("", *MEMBERSHIPS, "real", "fixed", "number", "parameter", "count")
        for condition in conditions
    )
    guard = expand_guard(make_and(*formulas))
    guarded = []
    for fact in facts:
        if bound and bound.isdisjoint(fact.formula.free):
            guarded.append(fact)
        elif fact.kind:
            covers_all_indices = (
                bool(bound) and is_complete and not any(condition.op != "integer" for condition in formulas)
            )
            guarded.append(fact if covers_all_indices or fact.kind in MARKS else fact.as_assumed)
        else:
            generic = fact.generic | bound
            is_stated = fact.is_stated and is_complete
            guarded.append(replace(fact, generic=generic, guard=make_and(guard, fact.guard), is_stated=is_stated))
    return guarded


def _list_described_members(word: Word, is_plural: bool) -> list[tuple[ListMember, bool]]:
    """Return the terms that words about this formula describe, each with whether it is certain that they do."""
    if word.value is None:
        return []
    if not word.is_relation:
        return [(member, True) for member in list_members(word.value) if member.term.op != "tex.dots"]
    subjects = list_subjects(word.value)
    is_chain = word.value.op in (*ORDER_RELATIONS, "and")
    is_list = any(side.op == "tex.list" for part in (word.value, *word.value.args) for side in part.args)
    if not is_chain or is_list or is_plural or len(subjects) < 2:
        return [(member, True) for member in subjects]
    # "Let m >= d be an integer" describes m, and "let 1 <= d <= m be an integer" describes d.
    described = word.value.args[0].args[1] if word.value.op == "and" else subjects[0].term
    return [(member, member.term is described) for member in subjects]


def _translate_modifier(
    modifier: Property | Alternatives, member: ListMember, properties: Sequence[Property], builder: FactBuilder
) -> Iterator[Fact]:
    subject = member.term
    options = modifier.options if isinstance(modifier, Alternatives) else (modifier,)
    translated = [_translate_property(option, member, properties) for option in options]
    is_compound = len(options) > 1 or options[0].is_negated
    is_numeric = all(
        terms and all(term.op in (*ORDER_RELATIONS, "eq", "ne", "integer", "or") and is_plain(term) for term in terms)
        for terms in translated
    )
    if None in translated or (is_compound and not is_numeric):
        yield from (builder.create_fact(make_declaration("underspecified", name)) for name in list_mentions(subject))
        return
    terms = translated[0] or []
    if is_compound:
        formula = make_or(*(make_and(*(option or ())) for option in translated))
        terms = [negate_formula(formula) if options[0].is_negated else formula]
    # "Between a and b" does not say which of them is the smaller.
    is_unordered = "between" in options[0].meaning and all(
        word.value is not None and word.value.free for word in options[0].arguments
    )
    builder = replace(builder, is_stated=builder.is_stated and options[0].is_entailed and not is_unordered)
    for term in terms:
        is_definition = term.op == "tex.define" or (
            term.op == "eq" and builder.mood is Mood.LET and term.args[0] is subject
        )
        mood = builder.mood if builder.mood is not Mood.REASON and builder.mood is not Mood.CONSEQUENCE else Mood.WHERE
        yield from replace(builder, may_define=is_definition, mood=mood).build_facts(member.quantify(term))
    if not is_compound and (convention := meanings.CONVENTIONAL.get(options[0].meaning)):
        yield from (builder.create_fact(term).as_assumed for term in convention(subject) if subject.sort == REAL)


def _translate_property(option: Property, member: ListMember, properties: Sequence[Property]) -> Sequence[Node] | None:
    """Return None if the property has no known meaning for this subject."""
    subject, meaning = member.term, option.meaning
    others = {other.meaning for other in properties}
    values = [word.value for word in option.arguments if word.value is not None]
    if meaning != "event_that":
        values = [_get_value(value) for value in values]
        if any(map(is_statement, values)):
            return None
    if meaning == "count" and is_call(subject):  # "the index U(a)" of an arm
        return None
    if meaning == "setting":  # "with step size $\eta > 0$", whose formula speaks for itself
        return []
    if meaning == "initial" or (meaning == "law" and subject.args and get_symbol(values[0]) is get_symbol(subject)):
        return [make_declaration("initial", values[0])] if values[0].op == "apply" else None
    if meaning == "lipschitz" and subject.data == "nabla" and is_name(subject.args[0]):
        return meanings.DECLARATIVE["smooth"](subject.args[0], *values)
    if meaning in EXPRESSION_PROPERTIES and not is_name(subject):
        return [describe_matrix(meaning, subject)]
    if meaning == "symmetric" and "random" in others and "matrix" not in others:  # its law is symmetric
        return None
    if not others.isdisjoint({"function_class", "set", "function", *ARRAY_NOUNS}) and meaning in meanings.NUMERIC:
        return _translate_range(meaning, subject, values, others)
    if meaning in meanings.NUMERIC:
        return meanings.NUMERIC[meaning](subject, *values)
    if is_law_detail(meaning, others):
        return []
    if meaning in LAW_DETAILS and is_name(subject):
        words = {other.meaning: other.arguments for other in properties if not other.is_negated}
        details = {key: [_get_value(w.value) for w in words[key] if w.value is not None] for key in words}
        return describe_in_words(subject, meaning, details) if meaning in details else None
    if (
        meaning not in meanings.DECLARATIVE
        or not is_name(subject)
        or (meaning in DISTRIBUTION_MEANINGS and others.isdisjoint({"distribution", "distribution_on", "weights"}))
        or (meaning == "success_probability" and "bernoulli" not in others)
    ):
        return None
    if meaning == "cardinality" and not others.isdisjoint(RANDOM_MEANINGS):  # "a sample of size m"
        return meanings.NUMERIC["count_data"](*values)
    if meaning in ("number", "real", "arbitrary") and not others.isdisjoint({"random", "function", *ARRAY_NOUNS}):
        return []
    if meaning in ("sums_to_one", "weights") and member.limits and member.limits[1] is not INFINITY:
        sum_constraint = meanings.describe_sequence_sum(subject, *member.limits)
        return (
            [sum_constraint]
            if meaning == "sums_to_one"
            else [*meanings.NUMERIC["nonnegative"](subject), sum_constraint]
        )
    if meaning == "draws" and "independent" in others:
        return [make_declaration("iid", subject, subject)]
    if meaning == "copy_of" and "independent" in others:
        return [make_declaration("copy", subject, *values), make_declaration("iid", subject, subject)]
    return meanings.DECLARATIVE[meaning](subject, *values)


def _get_value(term: Node) -> Node:
    """Return the m of "with mean m > 0"."""
    if not is_statement(term):
        return term
    if term.op in ORDER_RELATIONS and not term.args[1].free:
        return term.args[0]
    return next(iter(get_subjects(term)), term)


def _translate_range(meaning: str, subject: Node, values: Sequence[Node], nouns: set[str]) -> Sequence[Node] | None:
    """Translate a property of numbers that is said of a class, a set, a function or a vector."""
    if meaning in ("nothing", "generic", "datum"):
        return []
    if meaning == "nonzero" and "vector" in nouns:
        return [ZERO < make_node("tex.norm", subject, TWO)]
    if meaning != "within" or not is_name(subject):
        return None
    if "function_class" in nouns:
        return [make_declaration("class", subject, values[-1])]
    if "function" in nouns:
        return meanings.describe_function_values(make_variable(get_symbol(subject).name, FUNCTION), values[-1])
    if "set" in nouns:
        return describe_subset(subject, values[-1]) if get_dimensions(values[-1]) else None
    is_space = values[-1].op == "pow" or is_name(values[-1])
    return [make_node("tex.in", subject, values[-1])] if is_space and not nouns.isdisjoint(ARRAY_NOUNS) else None
