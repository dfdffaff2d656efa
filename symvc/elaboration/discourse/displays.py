"""Read one display as steps, and classify each sign as a claim, a definition, a hypothesis or a description."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from symvc.documents.formulas.declarations import MARKS, PROPERTIES, THEORIES
from symvc.documents.formulas.formula import Formula, get_likeliest_reading, get_readings
from symvc.documents.formulas.measures import get_density_name, get_measure_kind, has_measure, is_distribution_name
from symvc.documents.formulas.relations import LOEWNER_RELATIONS, find_definition, get_parameters, get_subjects
from symvc.documents.formulas.surface_terms import (
    ORDER_RELATIONS,
    collect_atoms,
    get_symbol,
    is_call,
    is_name,
    is_plain,
    normalize_surface_term,
)
from symvc.documents.prose.lexicon import PhraseChart
from symvc.documents.prose.roles import DisplayRole
from symvc.documents.prose.syntax import QUANTIFYING, Mood
from symvc.documents.prose.words import tokenize_text
from symvc.elaboration.discourse.assertions import FactBuilder
from symvc.elaboration.discourse.calculus import is_prime_derivative
from symvc.elaboration.discourse.claims import build_claims
from symvc.elaboration.discourse.discourse import Discourse
from symvc.elaboration.discourse.facts import DocumentStep, Fact, Lifetime, StepContext
from symvc.elaboration.discourse.frames import FrameKind, ScopeFrame
from symvc.elaboration.discourse.marks import create_marks, create_scope_mark
from symvc.elaboration.discourse.modified_facts import has_named_law, remove_laws
from symvc.elaboration.discourse.notation import MODULUS
from symvc.elaboration.discourse.scopes import DocumentScope
from symvc.elaboration.discourse.unfolding import Unfolder, is_recurrence
from symvc.kernel.trees import FUNCTION, REAL, iter_subterms
from symvc.syntax.latex import ParsedChain, ParsedStatement, RelationSign, StatementAnnotation
from symvc.syntax.latex.layout import QUALIFIER_PATTERN
from symvc.syntax.latex.spans import Span, join_spans
from symvc.syntax.latex.statements import MAX_READINGS
from symvc.syntax.surface import CALCULUS_BINDERS, ORDER_SIGNS, RELATIONS, Node, is_statement, make_node, make_variable

SIGNS = {"lt": "<", "le": r"\le", "eq": "=", "ne": r"\ne", "gt": ">", "ge": r"\ge", "implies": r"\implies"}
SIGNS |= {"iff": r"\iff", "tex.define": ":=", "tex.defines": "=:", "tex.colon": ":", "tex.subset": r"\subseteq"}
ASIDE_MOODS = frozendict(
    {"forall": Mood.FOR_ALL, "if": Mood.FOR, "where": Mood.WHERE, "reason": Mood.REASON, "other": Mood.UNCERTAIN}
)
ASSUMING_MOODS = frozenset({Mood.LET, Mood.SUPPOSE, Mood.IF, Mood.WHERE})
UNASSERTED_MOODS = frozenset({*ASSUMING_MOODS, Mood.GOAL, Mood.MENTION})
EXPORT_MARK_PATTERN = re.compile(r"\\symvc|^✓$")  # the marks of `symvc export`
DEFINITION, CONDITION = "a definition", "a condition"
MAX_REASON_WORDS = 4
MAY_BE_CONDITION = "it may be a condition"


@dataclass
class ChainState:
    """What the last display ended with, for one that goes on from it."""

    side: tuple[Node, ...] = ()
    statement: Node | None = None
    condition: Node | None = None  # one that the text is solving
    requirement: tuple[Node, int] | None = None  # a bound on a name, with its offset, which "for such m" takes up


@dataclass
class DisplayReader:
    formula: Formula
    discourse: Discourse
    chain_state: ChainState
    role: DisplayRole
    lead_cues: frozenset[str]
    template: DocumentStep  # what its steps have in common
    skip_reason: str = ""
    is_reported: bool = True  # False in a file that is only read for its definitions and hypotheses
    is_law_modified: bool = False  # unparsed words may change the meaning of a distribution that it names
    steps: list[DocumentStep] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)  # the definitions and hypotheses that it added

    def __post_init__(self) -> None:
        self.scope, self.mood = self.discourse.scope, self.role.mood
        self.is_certain = (
            not self.skip_reason and not self.template.is_disclaimed
        )  # that its hypotheses are the author's

    def read_steps(self) -> list[DocumentStep]:
        formula = self.formula
        if MODULUS.search(formula.get_source()):
            self.skip_reason = self.skip_reason or f"cannot check {THEORIES['modular_arithmetic']}"
            mark = create_scope_mark("modular_arithmetic", formula.offset).as_assumed
            self.scope.add_facts([mark], self.discourse.structure.paragraph)
        if formula.error:
            self._mark_unread()
            return [
                DocumentStep(
                    formula.offset,
                    formula.get_source(),
                    formula.tokens,
                    reason=self.skip_reason or f"cannot read: {formula.error}",
                )
            ]
        # "where" may stand on a row of its own, after the rows that need it.
        asides = dict.fromkeys(aside for statement in formula.statements for aside in statement.annotations)
        for aside in (aside for aside in asides if aside.kind == "where"):
            self._add_facts(self._translate_aside(aside), Mood.WHERE)
        for statement in formula.statements:
            self._read_statement(statement)
            if self.mood is Mood.LET and self.steps and self.steps[-1].reason == CONDITION:
                self.mood = Mood.CONSEQUENCE  # the rows below rearrange it
        for step in self.steps if self.skip_reason else ():
            step.readings, step.reason = (), self.skip_reason
        return self.steps

    def _mark_unread(self) -> None:
        """A hypothesis that was not read may restrict any of its names."""
        if self.mood in (*ASSUMING_MOODS, Mood.GOAL, Mood.UNCERTAIN):
            self._add_facts(
                create_marks("underspecified", self.formula.list_variables(), self.formula.offset), Mood.LET
            )

    def _create_builder(self, offset: int, mood: Mood, is_stated: bool) -> FactBuilder:
        return FactBuilder(offset, mood, is_stated and self.is_certain, self.scope.is_introduced)

    def _add_facts(self, facts: Iterable[Fact], mood: Mood) -> None:
        discourse, facts = self.discourse, list(facts)
        if self.is_law_modified and has_named_law(facts):
            facts = remove_laws(facts, self.formula.offset)
        self.facts += facts
        if mood is Mood.IF:
            self.scope.add_facts(facts, discourse.conditions)
        elif mood is Mood.GOAL:
            self.scope.add_facts((replace(fact, lifetime=Lifetime.PARAGRAPH) for fact in facts), self.scope.current)
        else:
            frame = discourse.prepare_supposition(set()) if mood is Mood.SUPPOSE else discourse.get_hypothesis_frame()
            self.scope.add_facts(discourse.attach_conditions(facts), frame)

    def _translate_aside(self, aside: StatementAnnotation) -> Iterator[Fact]:
        mood = ASIDE_MOODS.get(aside.kind)
        for chain in aside.chains if mood is not None else ():
            if (term := get_likeliest_reading(chain)) is None:
                yield from (Fact(mark, aside.offset) for mark in self.formula.iter_chain_marks(chain))
            elif mood is not None:
                is_stated = mood not in (Mood.REASON, Mood.UNCERTAIN)
                yield from FactBuilder(aside.offset, mood, is_stated, self.scope.is_introduced).build_facts(term)
                if "integer" in aside.words:
                    yield from (Fact(make_node("integer", name), aside.offset, mood) for name in get_subjects(term)[:1])

    def _apply_asides(
        self, asides: Sequence[StatementAnnotation], template: DocumentStep, frame: ScopeFrame
    ) -> DocumentStep:
        """Add what `asides` say to `frame`, and return `template` with their blocking reasons."""
        template = replace(template)
        for aside in (aside for aside in asides if aside.kind != "where"):
            facts = list(self._translate_aside(aside))
            if (mood := ASIDE_MOODS.get(aside.kind)) in QUANTIFYING:
                terms = (term for chain in aside.chains if (term := get_likeliest_reading(chain)) is not None)
                subjects = [[get_symbol(name) for name in get_subjects(term)] for term in terms]
                self.discourse.rebind_names(mood, subjects, facts, frame, is_contrast=False)
                template.quantified |= {name for fact in facts for name in fact.subjects}
            chart = PhraseChart(tokenize_text(aside.words))
            cues = chart.cues
            template.cues |= cues
            self.scope.add_facts(facts, frame)
            # The words of an \intertext govern the rows after it.
            is_method = bool({"by", "using"} & {chart.get_text(0), chart.get_text(1)}) or bool(
                chart.get_matches("cues", 0, "operation")
            )
            is_sentence = len(aside.words.split()) > MAX_REASON_WORDS and aside.kind != "label" and not is_method
            is_setting = any(chart.skip_words(index, "preposition") for index in (0, 1)) and not aside.chains
            if (
                is_sentence or (is_setting and not is_method) or not cues.isdisjoint({"bound", "constraint"})
            ) and not EXPORT_MARK_PATTERN.search(aside.words):
                mark = create_scope_mark("underspecified", aside.offset)
                self.scope.add_facts([mark], self.discourse.conditions if is_sentence else frame)
            if _may_qualify(aside) or not cues.isdisjoint({"disclaimer", "approximation"}):
                self.is_certain = False
                reason = f"the words beside it were not understood: {aside.words or 'there exists'}"
                template.blocking_reason = template.blocking_reason or reason
        return template

    def _read_statement(self, statement: ParsedStatement) -> None:
        row = self.discourse.open_local_frame(FrameKind.PREVIEW)
        shared = [aside for aside in statement.annotations if _is_shared(aside, statement)]
        template = self._apply_asides(shared, self.template, row)
        if statement.arrows:
            self._read_arrows(statement, template)
        else:
            self._read_chain(statement, template)
        self.discourse.close_local_frame(row)

    def _read_arrows(self, statement: ParsedStatement, template: DocumentStep) -> None:
        parts = [tuple(map(normalize_surface_term, chain.readings)) for chain in statement.chains]
        if not parts[0] and not statement.chains[0].error and self.chain_state.statement is not None:
            parts[0] = (self.chain_state.statement,)
        for index, arrow in enumerate(statement.arrows):
            chains = statement.chains[index : index + 2]
            pairs = [(left, right) for left in parts[index] for right in parts[index + 1]][:MAX_READINGS]
            step = self._create_step(template, arrow, [chain.span for chain in chains])
            if not pairs or not all(is_statement(part) for pair in pairs for part in pair):
                step.reason = _explain_unread(chains)
            elif self.mood is Mood.SUPPOSE:
                step.reason = CONDITION
                self._mark_unread()
            else:
                op, direction = ("implies", -1) if arrow.op == "tex.impliedby" else (arrow.op, 1)
                if self.mood is Mood.MENTION:
                    step.blocking_reason = step.blocking_reason or "it is only mentioned"
                self._add_claim(step, tuple(make_node(op, *pair[::direction]) for pair in pairs))
            self.steps.append(step)
        self.chain_state.side, self.chain_state.statement = (), next(iter(parts[-1]), None)

    def _read_chain(self, statement: ParsedStatement, template: DocumentStep) -> None:
        chain, state = statement.chains[0], self.chain_state
        sides = [get_readings(side) for side in chain.sides]
        is_continued = not sides[0] and not chain.sides[0].error
        sides[0] = state.side if is_continued else sides[0]
        if not chain.signs:
            source, tokens = self.formula.get_source(chain.span), self.formula.get_tokens(chain.span)
            step = replace(template, offset=chain.sides[0].offset, written=source, tokens=tokens)
            if chain.error and not sides[0]:
                self._mark_unread()
                self.steps.append(DocumentStep(step.offset, source, tokens, reason=_explain_unread([chain])))
            elif sides[0] and (is_statement(sides[0][0]) or sides[0][0].data == "forall"):
                self._read_compound(step, sides[0])
            state.side = sides[0]
            return
        template = replace(
            template, is_standalone=(len(chain.signs) == 1 or self._is_range_condition(chain)) and not is_continued
        )
        start, offsets = len(self.steps), [sign.offset for sign in chain.signs]
        rows: dict[int, list[StatementAnnotation]] = {}
        for aside in (aside for aside in statement.annotations if not _is_shared(aside, statement)):
            rows.setdefault(bisect_right(offsets, aside.offset) - 1, []).append(aside)
        for index, sign in enumerate(chain.signs):
            pair = chain.sides[index : index + 2]
            row = self.discourse.open_local_frame(FrameKind.PREVIEW)
            row_template = self._apply_asides(rows.get(index, ()), template, row)
            step = self._create_step(row_template, sign, [side.span for side in pair])
            if "?" in sign.label or "!" in sign.label:
                step.blocking_reason, step.is_disclaimed = f"its sign is marked '{sign.label}'", True
            links = [make_node(sign.op, one, other) for one in sides[index] for other in sides[index + 1]]
            if links:
                self._read_link(step, tuple(links[:MAX_READINGS]), chain, is_first=index == 0 and not is_continued)
            else:
                step.reason = _explain_unread([ParsedChain(pair, (sign,))])
                self._mark_unread()
                if index == 0:
                    marks = self.formula.iter_chain_marks(ParsedChain(pair, (sign,)))
                    self._add_facts((Fact(doubt, sign.offset) for doubt in marks), Mood.LET)
            self.steps.append(step)
            self.discourse.close_local_frame(row)
        self._record_claims(self.steps[start:])
        last = get_likeliest_reading(chain)
        is_bound = (
            last is not None and last.op in ORDER_RELATIONS and (last.args[0].op == "var" or self.mood is Mood.GOAL)
        )
        state.side, state.statement = sides[-1], last
        state.requirement = (last, offsets[0]) if last is not None and is_bound else None

    def _record_claims(self, steps: Sequence[DocumentStep]) -> None:
        if not self.skip_reason:
            self.scope.add_facts(build_claims(steps), self.discourse.get_hypothesis_frame())

    def _read_compound(self, step: DocumentStep, readings: tuple[Node, ...]) -> None:
        if self.mood in UNASSERTED_MOODS and not step.is_explicit_claim:
            self._add_condition(step, readings[0])
        else:
            self._add_claim(step, readings)
            self._record_claims([step])
        self.steps.append(step)

    def _read_link(self, step: DocumentStep, links: tuple[Node, ...], chain: ParsedChain, is_first: bool) -> None:
        link = links[0]
        left, right = link.args
        definition = find_definition(link) if is_first or link.op != "eq" else None
        if link.op == "eq" and self.mood is not Mood.LET and self._is_derivative(left, step):
            definition = None
        if get_measure_kind(left) and has_measure(right) and link.op == "eq" and self.mood is not Mood.LET:
            definition = None  # an identity, such as the chain rule
        is_law = link.op in RELATIONS and not is_name(left) and collect_atoms(left) == collect_atoms(right)
        is_hypothesis = self.role.is_parsed and self.mood in ASSUMING_MOODS
        if right.data in ("argmin", "argmax") and is_name(left):
            step.reason = DEFINITION
            self._add_facts(self._create_builder(step.offset, Mood.LET, True).build_facts(link), Mood.LET)
        elif "tex.O" in link.ops or link.op in (*ORDER_SIGNS, "tex.ll", "tex.gg"):
            self._read_order(step, links)
        elif link.op == "tex.approx":
            step.reason = "an approximation"
            self._add_claim(step, links)
        elif definition is not None and not step.is_explicit_claim and self.mood not in (Mood.MENTION, Mood.IF):
            self._read_definition(step, links, definition)
        elif link.op == "tex.gets" or (is_first and not step.is_explicit_claim and self._is_update(link)):
            step.reason = "an equation or an assignment"
            self.scope.demote_name(get_symbol(left))
            self._add_facts(create_marks("tied", filter(is_name, [get_symbol(left)]), step.offset), Mood.LET)
        elif link.op not in RELATIONS | LOEWNER_RELATIONS:
            step.reason = DEFINITION if link.op.startswith("tex.define") else "not a relation between numbers"
            is_stated = is_hypothesis or link.op == "tex.define"
            mood = self.mood if self.mood in ASSUMING_MOODS else Mood.LET
            if self.mood is not Mood.MENTION:
                self._add_facts(self._create_builder(step.offset, mood, is_stated).build_facts(link), mood)
        elif step.is_explicit_claim or (not step.is_standalone and (is_law or self._is_calculation(chain))):
            if not step.is_explicit_claim and self.mood in (Mood.MENTION, Mood.SUPPOSE, Mood.IF):
                step.blocking_reason = step.blocking_reason or MAY_BE_CONDITION
            self._add_claim(step, links)
        elif is_first and self._is_implicit_definition(link):
            step.reason = DEFINITION
            self._add_facts(self._create_builder(step.offset, Mood.LET, is_hypothesis).build_facts(link), Mood.LET)
        elif (condition := self.chain_state.condition) is not None and self._is_restatement(step, link, condition):
            step.reason, step.is_restatement = CONDITION, True
            self._add_claim(step, tuple(make_node("iff", condition, reading) for reading in links))
            self._add_condition(step, link)
        elif self.mood in UNASSERTED_MOODS:
            if is_law:
                step.blocking_reason = step.blocking_reason or MAY_BE_CONDITION
                self._add_claim(step, links)
            self._add_condition(step, link)
        else:
            if self.mood is Mood.UNCERTAIN and step.is_standalone:
                step.blocking_reason = step.blocking_reason or MAY_BE_CONDITION
            if link.op == "eq" and step.is_standalone and "equation" in self.lead_cues:
                step.reason, step.blocking_reason = "an equation to solve", "it may be an equation to solve"
            self._add_claim(step, links)

    def _is_derivative(self, term: Node, step: DocumentStep) -> bool:
        is_derivative = is_prime_derivative(term, step.written, lambda symbol: self.scope.get_facts(symbol).facts)
        return is_derivative and "definition" not in self.lead_cues

    def _read_order(self, step: DocumentStep, links: tuple[Node, ...]) -> None:
        """An order of a quantity that has no definition is a statement about it, which nothing here can check."""
        left = links[0].args[0]
        is_undefined = is_name(left) and step.is_standalone and self.scope.find_definition(left) is None
        if self.mood in UNASSERTED_MOODS or is_undefined or links[0].op not in (*RELATIONS, *ORDER_SIGNS):
            step.reason = "an order of magnitude"
            self._mark_unread()
        else:
            self._add_claim(step, links)

    def _is_update(self, link: Node) -> bool:
        """Return whether `link` is like `t = t + 1`, outside a hypothesis."""
        left, right = link.args
        is_equation = link.op in ("eq", "tex.define") and self.mood not in (Mood.SUPPOSE, Mood.IF)
        return is_equation and left.op == "var" and left in right.free

    def _is_implicit_definition(self, link: Node) -> bool:
        """Return whether `link` defines notation that is not a name, such as a norm."""
        is_defining = self.mood is Mood.LET and "definition" in self.lead_cues
        return is_defining and link.op == "eq" and not is_plain(link.args[0])

    def _is_range_condition(self, chain: ParsedChain) -> bool:
        """`a <= x <= b` after words such as "in the range" is as much a condition as one link would be."""
        is_asserted = self.mood in (Mood.CONSEQUENCE, Mood.NARRATIVE)
        return len(chain.signs) == 2 and not self._is_calculation(chain) and not is_asserted

    def _is_calculation(self, chain: ParsedChain) -> bool:
        """A condition is at most `a <= x <= b`, whatever the words before it."""
        is_hypothesis = self.mood is Mood.IF or (self.mood is Mood.LET and self.role.is_parsed)
        if self.mood is Mood.SUPPOSE or (is_hypothesis and chain.signs[0].op != "eq"):
            return False
        return len(chain.signs) > 2 or any(sign.op == "eq" for sign in chain.signs) or self.mood is Mood.LET

    def _is_restatement(self, step: DocumentStep, link: Node, condition: Node) -> bool:
        return step.is_standalone and link.free == condition.free and "restatement" in self.lead_cues

    def _read_definition(self, step: DocumentStep, links: tuple[Node, ...], definition: Node) -> None:
        """`name = body` is a claim if the text has already defined the name."""
        name, body = definition.args
        is_explicit = links[0].op != "eq" or self.mood in ASSUMING_MOODS or "definition" in self.lead_cues
        earlier = self.scope.find_definition(name)
        if earlier is None and not is_explicit and self._is_closed_form(name, body):
            self._add_claim(step, links)
            return
        if earlier is not None and links[0].op == "eq":
            is_value = not get_parameters(definition) and bool(earlier.generic) and name is not earlier.formula.args[0]
            if not is_explicit and self._is_array_result(step, earlier, body):
                self._add_claim(step, links)
                return
            if is_value or (earlier.mood is Mood.LET and not is_explicit and (earlier.is_stated or is_call(name))):
                if self.mood in (Mood.GOAL, Mood.UNCERTAIN, Mood.SUPPOSE):
                    step.blocking_reason = step.blocking_reason or MAY_BE_CONDITION
                step.blocking_reason = step.blocking_reason or (
                    "" if earlier.is_stated else "its definition is far away"
                )
                self._add_claim(step, links)
                return
        step.reason, condition, source = DEFINITION, self.chain_state.condition, None
        if not is_explicit and condition is not None and condition.op == "eq" and name in iter_subterms(condition):
            step.is_restatement, source = True, Fact(links[0], step.offset, steps=(step,))
            self._add_claim(step, tuple(make_node("iff", condition, reading) for reading in links))
        elif earlier is not None and links[0].op == "eq" and not (is_explicit and self.mood is Mood.LET):
            step.blocking_reason, source = "it may be a new definition", Fact(links[0], step.offset, steps=(step,))
            self._add_claim(step, links)
        # An equation for a name that the text has described is a result, which nothing here has checked.
        described = self.scope.get_facts(get_symbol(name)).facts
        is_result = not is_explicit and any(fact.is_range or fact.kind in MARKS | PROPERTIES for fact in described)
        is_stated = (
            not is_result and self.mood is not Mood.GOAL and (self.role.is_parsed or self.mood is not Mood.SUPPOSE)
        )
        is_stated |= self.discourse.get_container().kind is FrameKind.DEFINITION
        builder = self._create_builder(step.offset, Mood.LET if is_explicit else Mood.NARRATIVE, is_stated)
        is_circular = name.op == "var" and name in Unfolder(self.scope.collect_context(body.free).facts)(body).free
        if is_circular:
            self._add_facts([builder.create_fact(make_node("eq", name, body)).as_assumed], Mood.GOAL)
        elif self.mood is Mood.SUPPOSE and self.role.is_parsed:
            self._add_facts(replace(builder, mood=Mood.SUPPOSE).build_facts(links[0]), Mood.SUPPOSE)
        else:
            self._add_facts((replace(fact, source=source) for fact in builder.build_definition(definition)), Mood.LET)

    def _is_closed_form(self, name: Node, body: Node) -> bool:
        """Return whether the text has introduced `name` as a minimiser or an eigenvalue, so that `body` is a result."""
        declarations = self.scope.get_declarations(get_symbol(name), "minimizer", "maximizer", "eigenvalues")
        is_introduced = any(
            fact.kind == "eigenvalues" or fact.formula.args[0] is name
            for fact in declarations
            if fact.serial > self.discourse.structure.section_start
        )
        has_arrays = any(variable.name in self.formula.arrays for variable in body.free)
        return is_introduced and has_arrays and self.mood is not Mood.GOAL

    def _is_array_result(self, step: DocumentStep, earlier: Fact, body: Node) -> bool:
        """Return whether `body` is derived from the `earlier` definition, which is in this section and has arrays."""
        if earlier.serial < self.discourse.structure.section_start or self.mood in (Mood.GOAL, Mood.SUPPOSE):
            return False
        unfolder = Unfolder(self.scope.collect_context(earlier.formula.free | body.free).facts)
        old, new = unfolder(earlier.formula.args[1]), unfolder(body)
        if old.ops.isdisjoint({"tex.transpose", "tex.norm", "tex.inner"}) or is_recurrence(earlier):
            return False
        has_same_names = {name.name for name in new.free} <= {
            "I",
            *(name.name for name in earlier.formula.free | old.free),
        }
        return has_same_names or not step.is_standalone

    def _add_condition(self, step: DocumentStep, condition: Node) -> None:
        step.reason = "an event, or a goal" if self.mood is Mood.MENTION else CONDITION
        if self.mood is Mood.MENTION:
            return
        self.chain_state.condition = condition
        mood = self.mood if self.mood in ASSUMING_MOODS and not step.is_restatement else Mood.GOAL
        builder = self._create_builder(step.offset, mood, self.role.is_parsed and mood is not Mood.GOAL)
        facts = list(builder.build_facts(condition))
        if mood in (Mood.SUPPOSE, Mood.IF):
            subjects = [[get_symbol(name) for name in get_subjects(condition)]]
            self.discourse.rebind_names(mood, subjects, facts, self.scope.current, is_contrast=False)
        self._add_facts(facts, mood)

    def _add_claim(self, step: DocumentStep, readings: tuple[Node, ...]) -> None:
        if self.is_reported:
            step.readings, step.context = readings, collect_step_context(readings, step.written, self.scope)

    def _create_step(self, template: DocumentStep, sign: RelationSign, side_spans: Sequence[Span]) -> DocumentStep:
        return replace(
            template,
            offset=sign.offset,
            written=f" {_format_sign(sign.op)} ".join(map(self.formula.get_source, side_spans)).strip(),
            tokens=self.formula.get_tokens(join_spans([sign.span, *side_spans])),
            sign_tokens=self.formula.get_tokens(sign.span),
        )


def collect_step_context(readings: Sequence[Node], written: str, scope: DocumentScope) -> StepContext:
    names = {name for reading in readings for name in reading.free}
    stems = {name.name for name in names if scope.get_declarations(make_variable(name.name), "vector", "matrix")}
    names |= {make_variable(stem, sort) for stem in stems for sort in (REAL, FUNCTION)}  # x_i may be a coordinate of x
    names |= {part.args[0] for part in iter_subterms(*readings) if part.op in CALCULUS_BINDERS}  # for their sorts
    if has_measure(readings[0]):  # what is said of the density p bears on the distribution P
        names |= {make_variable(get_density_name(name.name)) for name in names if is_distribution_name(name)}
    # What is said of X_i bears on X, and what is said of h bears on h(x) and on h'(x).
    if "'(" in written or not is_plain(readings[0]):
        names |= {make_variable(name.name.rstrip("'"), sort) for name in names for sort in (REAL, FUNCTION)}
    names |= {
        make_variable(op) for op in ("e", "pi") if op in readings[0].ops or (op == "e" and "exp" in readings[0].ops)
    }
    return scope.collect_context(names)


def _is_shared(aside: StatementAnnotation, statement: ParsedStatement) -> bool:
    """Return whether `aside` speaks of the whole statement, and not of the row that it stands on."""
    signs = statement.chains[0].signs
    if statement.arrows or len(signs) < 2 or aside.offset < signs[0].offset:
        return True
    return aside.offset > signs[-1].offset and aside.kind != "reason"


def _may_qualify(aside: StatementAnnotation) -> bool:
    is_reason = (
        aside.words.isascii() and re.search("[a-z]{2}", aside.words) and not QUALIFIER_PATTERN.search(aside.words)
    )
    is_unrecognized = aside.kind == "other" and not is_reason and not EXPORT_MARK_PATTERN.search(aside.words)
    return aside.kind in ("exists", "or") or is_unrecognized


def _format_sign(op: str) -> str:
    return SIGNS.get(op) or "\\" + op.removeprefix("tex.")


def _explain_unread(chains: Iterable[ParsedChain]) -> str:
    causes = (chain.error.cause for chain in chains if chain.error and not chain.readings)
    return f"cannot read: {next(causes, 'a side is missing, or is not a relation')}"
