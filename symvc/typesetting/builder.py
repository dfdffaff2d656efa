"""Build a document from a report."""

import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

from symvc.derivations.model import Computation, DefinitionItem, Derivation
from symvc.derivations.report import ESTABLISHED, Report, StepStatus
from symvc.kernel.lowering import Definition
from symvc.kernel.terms import Term, make_number
from symvc.printing.exhibits import Cell, PlainText, Table
from symvc.printing.formatting import pluralize
from symvc.printing.latex import create_printer
from symvc.typesetting.model import (
    Block,
    BulletList,
    FloatBlock,
    HeadingBlock,
    MathSpan,
    NotesDocument,
    NumberedLabel,
    ParagraphBlock,
    ReferenceSpan,
    RichText,
    TableGrid,
    join_list,
    join_texts,
)
from symvc.typesetting.outline import (
    AbbreviationGroup,
    DocumentOutline,
    ImportedResult,
    NumberedEntry,
    OutlineSection,
    SlipRemark,
    sort_modules,
)
from symvc.typesetting.prose import DocstringParser
from symvc.typesetting.results import ResultBuilder
from symvc.typesetting.settings import ExportSettings

MAX_NAMED_FAILURES = 6
THOUSANDS_PATTERN = re.compile(r"(?<=[0-9])(?=(?:[0-9]{3})+$)")
NUMERAL_PATTERN = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?")


class DocumentBuilder:
    def __init__(self, report: Report, settings: ExportSettings) -> None:
        self.report, self.settings = report, settings
        modules = sort_modules(report, settings.order)
        # The title defaults to that of the only file.
        self.title = settings.title or (modules[0].title if len(modules) == 1 else "")
        self.by_section = len(modules) > 1 or any(module.title not in ("", self.title) for module in modules)
        self.outline = outline = DocumentOutline(report, modules, self.by_section)
        default_latex = {item.name: item.latex for item in outline.stated if isinstance(item, Definition)}
        self.parser = DocstringParser(settings.notation, default_latex)
        claims = [step.claim for derivation in outline.label_keys for step in derivation.steps]
        self.printer = create_printer(settings.notation, *claims)
        self.result_builder = ResultBuilder(settings, self.parser, self.printer, outline.label_keys)

    def build_document(self) -> NotesDocument:
        preface = self.parser.parse_paragraphs(self.settings.preface)
        blocks = [block for section in self.outline.sections for block in self.build_section(section)]
        names = [derivation.source for derivation in self.outline.label_keys if derivation.source]
        sources = {name: self.parser.parse_inline(name) for name in names}
        return NotesDocument(
            self.printer,
            self.settings,
            tuple(blocks),
            self.parser.parse_inline(self.title),
            tuple(preface),
            self.build_legend(),
            tuple(self.build_cited_results()),
            self.outline.labels,
            sources,
            self.by_section,
        )

    def build_section(self, section: OutlineSection) -> Iterator[Block]:
        self.parser.aliases = section.label_keys
        self.result_builder.introduced.clear()
        if self.by_section:
            title = section.module.title or _get_default_title(section.module.path)
            yield HeadingBlock(1, self.parser.parse_inline(title))
        for entry in (section.module.prose, *section.entries):
            yield from self.parser.parse_blocks(entry) if isinstance(entry, str) else self.build_entry(*entry)

    def build_entry(self, entry: NumberedEntry, label: NumberedLabel) -> Iterator[Block]:
        match entry:
            case Derivation():
                if entry.kind != "example":  # the prose of an example is part of its statement
                    yield from self.parser.parse_blocks(entry.prose)
                local_terms = self.outline.local_abbreviations[entry]
                yield self.result_builder.build_derivation(entry, self.report.results.get(entry), label, local_terms)
            case ImportedResult(derivation):
                # A cited theorem's prose may define its symbols; a lemma's refers to context that is missing here.
                if derivation.source:
                    yield from self.parser.parse_blocks(derivation.prose)
                yield self.result_builder.build_imported_result(derivation, self.report.results.get(derivation), label)
            case SlipRemark(derivation, slip, slip_report):
                yield self.result_builder.build_slip(derivation, slip, slip_report, label)
            case AbbreviationGroup(terms):
                yield self.result_builder.build_abbreviations(terms, label)
            case DefinitionItem():
                yield self.result_builder.build_definition(entry, label)
            case Computation():
                yield self.result_builder.build_computation(entry, label)
            case _:
                content = self.build_grid(entry) if isinstance(entry, Table) else entry
                yield FloatBlock(label, self.build_cell(entry.caption), content)

    def build_grid(self, table: Table) -> TableGrid:
        def build_row(cells: Iterable[Cell]) -> tuple[RichText, ...]:
            return tuple(map(self.build_cell, cells))

        columns = range(len(table.header))
        is_text = [any(isinstance(cells[column], str | Term) for cells in table.rows) for column in columns]
        align = table.align or "".join("l" if text else "r" for text in is_text)
        groups = tuple((self.build_cell(heading), span) for heading, span in table.groups)
        return TableGrid(build_row(table.header), tuple(map(build_row, table.rows)), align, groups, tuple(table.rules))

    def build_cell(self, cell: Cell) -> RichText:
        if isinstance(cell, int | Fraction) and not isinstance(cell, bool):
            cell = make_number(cell.numerator, cell.denominator)
        numeral = self.printer.to_latex(cell) if isinstance(cell, Term) else cell
        if isinstance(numeral, str) and not isinstance(cell, PlainText) and NUMERAL_PATTERN.fullmatch(numeral):
            is_long = isinstance(cell, Term) and len(numeral) > 4 and "." not in numeral  # the text 01100 is no number
            return (MathSpan(THOUSANDS_PATTERN.sub(r"\\,", numeral) if is_long else numeral),)
        if isinstance(cell, PlainText):
            return (" ".join(cell.split()),)
        return (cell,) if isinstance(cell, Term) else self.parser.parse_inline(str(cell))

    def build_legend(self) -> RichText:
        """Build the text that explains the marks and lists the failed results."""
        reports = [self.report.results[result] for result in self.outline.label_keys if result in self.report.results]
        sentences: list[RichText] = []
        if self.settings.marks and any(step.status == StepStatus.PROVED for result in reports for step in result.steps):
            sentences.append(("Each step marked ", MathSpan(r"\checkmark"), " was proved by symvc."))
        failed = [self.make_reference(result.derivation) for result in reports if result.status not in ESTABLISHED]
        if len(failed) > MAX_NAMED_FAILURES:
            sentences.append((f"In all, {len(failed):,} results are not established, and are marked so.",))
        elif failed:
            sentences.append((*join_list(failed), f" {'is' if len(failed) == 1 else 'are'} not established."))
        return join_texts(" ", *sentences)

    def build_cited_results(self) -> Iterator[Block]:
        """Yield a list of the theorems cited without proof, each with the results that depend on it."""
        dependents: dict[str, list[RichText]] = {}
        for derivation, key in self.outline.label_keys.items():
            if not derivation.source and derivation in self.report.results:
                for name in self.report.results[derivation].cites:
                    dependents.setdefault(name, []).append((ReferenceSpan(key, is_number=True),))
        items = []
        for derivation in (derivation for derivation in self.outline.label_keys if derivation.source):
            title = (" (", *self.parser.parse_inline(derivation.title), ")") if derivation.title else ()
            uses: RichText = (" is not used in any proof",)
            if references := dependents.get(derivation.name):
                uses = (f" supports {pluralize('result', len(references))} ", *join_list(references))
            items.append((*self.make_reference(derivation), *title, *uses, "."))
        if items:
            yield ParagraphBlock(("These results are cited without proof.",))
            yield BulletList(tuple(items))

    def make_reference(self, derivation: Derivation) -> RichText:
        return (ReferenceSpan(self.outline.label_keys[derivation]),)


def _get_default_title(path: Path) -> str:
    return path.stem.replace("_", " ").strip().capitalize() or "Further results"
