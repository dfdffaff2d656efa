"""Build the blocks that state and prove one definition, derivation, slip or computation."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from symvc.derivations.model import Computation, DefinitionItem, Derivation, DerivationStep, Slip
from symvc.derivations.report import ESTABLISHED, DerivationReport, StepReport, StepStatus
from symvc.errors import SymvcError
from symvc.kernel.linear_algebra.language import has_linear_algebra
from symvc.kernel.probability.language import is_probabilistic
from symvc.kernel.terms import INTEGER, REAL, Term, get_free_variables, iter_subterms, make_term
from symvc.printing.elements import is_outcome
from symvc.printing.latex import RELATIONS
from symvc.printing.latex.linear_algebra import MATRIX_RELATIONS
from symvc.printing.latex.printer import LatexPrinter
from symvc.typesetting.declarations import DeclarationBuilder
from symvc.typesetting.evidence import build_prose_proof, describe_counterexample, describe_refutation, expand_step
from symvc.typesetting.hypotheses import (
    append_qualifier,
    describe_hypotheses,
    describe_missing_hypotheses,
    fits_inline,
    join_let_clauses,
    split_conclusion,
)
from symvc.typesetting.model import (
    WE_HAVE,
    Block,
    BulletList,
    ChainBlock,
    ChainLink,
    CitationSpan,
    DisplayBlock,
    NumberedLabel,
    ParagraphBlock,
    ReferenceSpan,
    ResultBlock,
    RichText,
    StatusMark,
    StyledSpan,
    concatenate_blocks,
    join_list,
    join_texts,
    make_paragraphs,
)
from symvc.typesetting.prose import DocstringParser
from symvc.typesetting.settings import ExportSettings

RELATION_SYMBOLS = frozendict({**RELATIONS, **MATRIX_RELATIONS, "implies": r"\implies", "iff": r"\iff"})
MARKS = frozendict(
    {
        StepStatus.PROVED: StatusMark.PROVED,
        StepStatus.REFUTED: StatusMark.REFUTED,
        StepStatus.UNKNOWN: StatusMark.UNKNOWN,
    }
)
MAX_LISTED_FACTS = 8
VARIABLE_PATTERN = re.compile(r"(?<![\w'’.-])[b-zB-HJ-Z](?![\w'’.-])")
WE_WRITE = ParagraphBlock(("We write",))


@dataclass(frozen=True)
class ResultBuilder:
    settings: ExportSettings
    parser: DocstringParser
    printer: LatexPrinter
    label_keys: Mapping[Derivation, str]  # the label key of each result
    introduced: dict[Term, Term] = field(default_factory=dict)  # symbols already declared; see DeclarationBuilder

    def build_definition(self, item: DefinitionItem, label: NumberedLabel) -> ResultBlock:
        definition = item.definition
        formula = ChainBlock(definition(*definition.parameters), (ChainLink(":=", definition.body),))
        statement = concatenate_blocks(self.parser.parse_paragraphs(item.prose), [WE_WRITE, formula])
        return ResultBlock(label, self.parser.parse_inline(item.title), statement)

    def build_abbreviations(self, terms: Sequence[Term], label: NumberedLabel) -> ResultBlock:
        opening = self._prepend_sample_declarations([term.args[0] for term in terms], WE_WRITE)
        return ResultBlock(label, (), (opening, _build_definition_chain(terms)), directives=("skip",))

    def build_derivation(
        self, derivation: Derivation, report: DerivationReport | None, label: NumberedLabel, local_terms: Sequence[Term]
    ) -> ResultBlock:
        """Build the result, unmarked if `report` is None. The proof starts by defining `local_terms`."""
        claims = [step.claim for step in derivation.steps]
        step_reports = report.steps if report else (None,) * len(claims)
        result = self.build_statement(derivation, report, label)
        steps = zip(derivation.steps, step_reports, strict=True)
        links = [link for step, step_report in steps for link in self._build_links(derivation, step, step_report)]
        failure_blocks: list[Block] = []
        for number, step_report in enumerate(report.steps if report else (), 1):
            failure_blocks += _describe_failure(step_report, f"Step {number}" if len(claims) > 1 else "This")
        if len(links) > 1:
            chain = ChainBlock(claims[0].args[0], tuple(links))
            return replace(result, proof=(*self._build_chain_lead_in(claims, local_terms), chain, *failure_blocks))
        # A chain would only repeat the statement.
        reason = self.parser.parse_inline(derivation.steps[0].why)
        statement = (*_attach_mark(result.statement, reason, links[0].mark), *failure_blocks)
        proof = self._build_single_step_proof(derivation, step_reports[0]) if result.established else ()
        return replace(result, statement=statement, proof=proof)

    def _build_chain_lead_in(self, claims: Sequence[Term], local_terms: Sequence[Term]) -> tuple[Block, ...]:
        equations = [make_term("eq", term, term.args[0]) for term in local_terms]
        if all(map(fits_inline, equations)):
            definitions = ("Let ", *join_list([(equation,) for equation in equations])) if local_terms else ()
            paragraph = ParagraphBlock(join_texts(". ", definitions, WE_HAVE.text))
            return (self._prepend_sample_declarations(claims, paragraph),)
        opening = self._prepend_sample_declarations(claims, WE_WRITE)
        return opening, _build_definition_chain(local_terms), ParagraphBlock(("Then",))

    def _prepend_sample_declarations(self, terms: Sequence[Term], paragraph: ParagraphBlock) -> ParagraphBlock:
        """Return `paragraph`, preceded by declarations of the samples that first occur in `terms`."""
        if not is_probabilistic(*terms):
            return paragraph
        clauses = DeclarationBuilder([], terms, self.introduced).declare_samples()
        return ParagraphBlock(join_texts(". ", join_let_clauses(clauses), paragraph.text))

    def _build_single_step_proof(self, derivation: Derivation, step_report: StepReport | None) -> tuple[Block, ...]:
        lemma_references = self._make_references(get_referenced_results(derivation, derivation.steps[0], step_report))
        verdict = step_report.verdict if self.settings.expand and step_report else None
        reasons = () if verdict is None else verdict.reasons
        citation = ("This follows from ", *join_list(lemma_references), ".") if lemma_references else ()
        return concatenate_blocks(make_paragraphs(citation), build_prose_proof(reasons))

    def build_statement(
        self, derivation: Derivation, report: DerivationReport | None, label: NumberedLabel
    ) -> ResultBlock:
        problem, claims = derivation.statement, [step.claim for step in derivation.steps]
        self._require_distinct_symbols(derivation)
        is_established = report is None or report.status in ESTABLISHED
        source = ("cited from ", CitationSpan(derivation.source, derivation.where)) if derivation.source else ()
        warning = () if is_established else (StyledSpan("bold", ("not established",)),)
        title = join_texts("; ", self.parser.parse_inline(derivation.title), source, warning)
        if derivation.kind == "theorem":
            self.introduced.clear()  # a theorem can be read on its own
        qualifier, claim = split_conclusion(problem.claim)
        lead_in = append_qualifier(("Then",), qualifier)
        fallback = append_qualifier((*WE_HAVE.text, " that"), qualifier) if qualifier else WE_HAVE.text
        opening = describe_hypotheses(problem.given, [problem.claim, *claims], lead_in, fallback, self.introduced)
        prose = self.parser.parse_paragraphs(derivation.prose) if derivation.kind == "example" else ()
        statement = (*concatenate_blocks(prose, opening), DisplayBlock(claim, "."))
        return ResultBlock(label, title, statement, (), is_established, self._build_directives(derivation))

    def build_imported_result(
        self, derivation: Derivation, report: DerivationReport | None, label: NumberedLabel
    ) -> ResultBlock:
        """Build the statement of a result that is derived outside these notes."""
        result = self.build_statement(derivation, report, label)
        if derivation.source or not result.established:
            return result
        mark = StatusMark.PROVED if report and self.settings.marks else StatusMark.NONE
        statement = _attach_mark(result.statement, ("derived elsewhere",), mark)
        return replace(result, statement=statement, directives=("skip",))

    def _make_references(self, results: Sequence[Derivation]) -> list[RichText]:
        return [(ReferenceSpan(self.label_keys.get(result, result.name)),) for result in results]

    def _build_links(
        self, derivation: Derivation, step: DerivationStep, step_report: StepReport | None
    ) -> list[ChainLink]:
        mark = MARKS.get(step_report.status, StatusMark.NONE) if step_report else StatusMark.NONE
        if mark == StatusMark.PROVED and not self.settings.marks:
            mark = StatusMark.NONE
        lemma_references = self._make_references(get_referenced_results(derivation, step, step_report))
        why = self.parser.parse_inline(step.why)
        reason = join_texts("; ", why, join_texts(", ", *(name for name in lemma_references if name[0] not in why)))
        if step.claim.op not in RELATION_SYMBOLS:
            return [ChainLink("", step.claim, reason, mark)]
        verdict = step_report.verdict if self.settings.expand and step_report else None
        prover_links = () if verdict is None else verdict.chain
        return [
            ChainLink(RELATION_SYMBOLS[relation.op], relation.args[1], () if index else reason, mark)
            for index, relation in enumerate(expand_step(step.claim, prover_links))
        ]

    def build_slip(self, derivation: Derivation, slip: Slip, report: StepReport, label: NumberedLabel) -> ResultBlock:
        statement, variant, result = derivation.statement, slip.problem, ReferenceSpan(self.label_keys[derivation])
        has_same_claim = variant.claim is statement.claim
        default_title = "Why the condition is needed" if has_same_claim else "A tempting variant"
        title = self.parser.parse_inline(slip.title or default_title)
        dropped = describe_missing_hypotheses(statement.given, variant.given)
        added = describe_missing_hypotheses(variant.given, statement.given)
        blocks: list[Block]
        if report.verdict is None or report.status != StepStatus.REFUTED:
            outcome = "is proved" if report.status == StepStatus.PROVED else "was not refuted"
            blocks = describe_hypotheses(variant.given, [variant.claim], ("The variant",), ("The variant",))
            warning = StyledSpan("bold", (f"should be false, but {outcome}.",))
            blocks += [DisplayBlock(variant.claim), ParagraphBlock((warning,))]
        elif has_same_claim and dropped:
            change = (" if we replace ", *dropped, " by ", *added) if added else (" without ", *dropped)
            opening = ParagraphBlock((result, " fails", *change, "."))
            blocks = [*concatenate_blocks([opening], describe_counterexample(report.verdict))]
        else:
            blocks = [ParagraphBlock(("The hypotheses of ", result, " do not give"))]
            if dropped or added or not statement.given:
                denial = ("It does not follow that",)
                blocks = describe_hypotheses(variant.given, [variant.claim], denial, ("It is false that",))
            blocks += [DisplayBlock(variant.claim, "."), *describe_counterexample(report.verdict)]
        is_caught = report.status == StepStatus.REFUTED
        body = concatenate_blocks(self.parser.parse_paragraphs(slip.why), blocks)
        return ResultBlock(label, title, body, established=is_caught, directives=("skip",))

    def build_computation(self, computation: Computation, label: NumberedLabel) -> ResultBlock:
        # The scope is also shown in a terminal, so its variables are rarely delimited by dollar signs.
        scope = computation.scope if "$" in computation.scope else VARIABLE_PATTERN.sub(r"$\g<0>$", computation.scope)
        facts = computation.facts
        is_short = len(facts) <= MAX_LISTED_FACTS
        listed_facts = [fact for fact in facts if is_short or not fact.holds]
        items: list[RichText] = []
        for number, fact in enumerate(listed_facts, 1):
            warning = () if fact.holds else (StyledSpan("bold", ("false:",)), " ")
            description = self.parser.parse_inline(fact.description.rstrip("."))
            items.append((*warning, *description, "." if number == len(listed_facts) else ";"))
        if not computation.holds:
            phrase = "Exact computation contradicts this"
        elif is_short:
            phrase = "By exact computation"
        else:
            phrase = f"Exact computation confirms this in all {len(facts):,} cases"
        opening = join_texts(", ", (phrase,), self.parser.parse_inline(scope))
        blocks: list[Block] = [ParagraphBlock((*opening, ":")), BulletList(tuple(items))]
        if len(items) < 2:
            blocks = [ParagraphBlock((*opening, ": ", *items[0]) if items else (*opening, "."))]
        statement = concatenate_blocks(self.parser.parse_paragraphs(computation.prose), blocks)
        title = self.parser.parse_inline(computation.title)
        return ResultBlock(label, title, statement, established=computation.holds, directives=("skip",))

    def _build_directives(self, derivation: Derivation) -> tuple[str, ...]:
        hypotheses, claims = derivation.statement.given, [step.claim for step in derivation.steps]
        # The notation of probability and of matrices omits too much to be parsed back.
        is_lossy = is_probabilistic(*hypotheses, *claims) or any("maxgrowth" in term.ops for term in claims)
        if derivation.source or is_lossy or has_linear_algebra(*hypotheses, *claims):
            return ("skip",)
        latex = self.printer.to_latex
        variables = get_free_variables(*claims, *hypotheses)
        names = {sort: [latex(v) for v in variables if v.sort == sort] for sort in (INTEGER, REAL)}
        declarations = (f"{sort} {', '.join(names[sort])}" for sort in names if names[sort])
        return (*declarations, *(f"assume {latex(hypothesis)}" for hypothesis in hypotheses), "claim")

    def _require_distinct_symbols(self, derivation: Derivation) -> None:
        """Raise if two variables print identically, as when m is renamed to n in a result that also has an n."""
        names_by_latex: dict[str, str] = {}
        for term in iter_subterms(*(step.claim for step in derivation.steps), *derivation.statement.given):
            if term.op == "var" and not is_outcome(term):
                latex = self.printer.to_latex(term)
                if names_by_latex.setdefault(latex, term.name) != term.name:
                    message = f"'{names_by_latex[latex]}' and '{term.name}' would both be printed as {latex}"
                    raise SymvcError(f"{derivation.location}: {message}; give one another symbol in notes.toml")


def get_referenced_results(
    derivation: Derivation, step: DerivationStep, step_report: StepReport | None
) -> list[Derivation]:
    """Return the results to cite beside `step`. One passed to every step is cited only where the proof used it."""
    return [
        result
        for result in dict.fromkeys(step.using)
        if (result.name in step_report.uses if step_report else len(derivation.steps) == 1)
        or not all(result in other.using for other in derivation.steps)
    ]


def _build_definition_chain(terms: Sequence[Term]) -> ChainBlock:
    return ChainBlock(None, tuple(ChainLink(":=", term.args[0], left=term) for term in terms))


def _attach_mark(statement: tuple[Block, ...], reason: RichText, mark: StatusMark) -> tuple[Block, ...]:
    *opening, claim = statement
    assert isinstance(claim, DisplayBlock) and isinstance(claim.formula, Term)
    return (*opening, ChainBlock(None, (ChainLink("", claim.formula, reason, mark),)))


def _describe_failure(step_report: StepReport, subject: str) -> Iterator[Block]:
    if step_report.status == StepStatus.REFUTED and step_report.verdict is not None:
        evidence = describe_refutation(step_report.verdict, step_report.hints)
        yield from concatenate_blocks([ParagraphBlock((StyledSpan("bold", (f"{subject} is false.",)),))], evidence)
