"""Select, order and number the entries of the notes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from symvc.derivations.model import (
    Computation,
    DefinitionItem,
    Derivation,
    DerivationModule,
    IncludedContent,
    ModuleItem,
    Slip,
    SourceLocation,
)
from symvc.derivations.report import DerivationReport, Report, StepReport
from symvc.errors import SymvcError
from symvc.kernel.lowering import Definition
from symvc.kernel.terms import Term, iter_subterms
from symvc.printing.elements import is_abbreviation
from symvc.printing.exhibits import Figure, Table
from symvc.typesetting.model import NumberedLabel
from symvc.typesetting.results import get_referenced_results


class ImportedResult(NamedTuple):
    """A result from outside the exported files. It is stated, without its proof, before its first use."""

    derivation: Derivation


class SlipRemark(NamedTuple):
    derivation: Derivation
    slip: Slip
    report: StepReport


class AbbreviationGroup(NamedTuple):
    """Named quantities, such as R(h). They are defined where they are included, or else before their first use."""

    terms: tuple[Term, ...]


type NumberedEntry = (
    Derivation | ImportedResult | SlipRemark | AbbreviationGroup | DefinitionItem | Computation | Table | Figure
)


@dataclass
class OutlineSection:
    module: DerivationModule
    entries: list[str | tuple[NumberedEntry, NumberedLabel]] = field(default_factory=list)
    label_keys: dict[str, str] = field(default_factory=dict)  # label keys, by the names that this section's prose uses


class DocumentOutline:
    def __init__(self, report: Report, modules: Sequence[DerivationModule], by_section: bool) -> None:
        self.report = report
        self.labels: dict[str, NumberedLabel] = {}
        self.label_keys: dict[Derivation, str] = {}  # each result's key in `labels`
        self.local_abbreviations: dict[Derivation, tuple[Term, ...]] = {}  # those that only a result's proof uses
        unowned = [*module.derivations for module in modules if not module.path.name]
        self._files = {str(module.path) for module in modules} | {derivation.location.file for derivation in unowned}
        self._anchors: set[str] = set()
        self._abbreviated: set[object] = set()
        self._counts: Counter[str] = Counter()
        self._cited_by_name = {entry.name: entry for entry in report.results if entry.source}
        items = [item for module in modules for item in module.items]
        self.stated: set[Derivation | Definition] = {item for item in items if isinstance(item, Derivation)}
        self.stated |= {item.definition for item in items if isinstance(item, DefinitionItem)}
        numbered = enumerate(modules, 1)
        self.sections = [self._build_section(module, f"{number}." if by_section else "") for number, module in numbered]

    def _build_section(self, module: DerivationModule, prefix: str) -> OutlineSection:
        section = OutlineSection(module)
        for entry in self._iter_entries(module.items):
            if isinstance(entry, str):
                section.entries.append(entry)
                continue
            name, kind = _get_name_and_kind(entry)
            counter = kind if isinstance(entry, Table | Figure) else prefix
            self._counts[counter] += 1
            key = self._add_label(name, kind, prefix if counter == prefix else "", self._counts[counter])
            section.label_keys[name] = key
            section.entries.append((entry, self.labels[key]))
            if isinstance(entry, Derivation | ImportedResult):
                self.label_keys[entry if isinstance(entry, Derivation) else entry.derivation] = key
        return section

    def _add_label(self, name: str, kind: str, prefix: str, count: int) -> str:
        anchor = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-") or kind
        if anchor in self._anchors:
            anchor = f"{anchor}--{kind}-{prefix.replace('.', '-')}{count}"
        key = anchor if name in self.labels else name
        self._anchors.add(anchor)
        self.labels[key] = NumberedLabel(kind, f"{prefix}{count}", anchor)
        return key

    def _iter_entries(self, items: Iterable[ModuleItem]) -> Iterator[NumberedEntry | str]:
        for item in items:
            entry = _resolve_content(item.content, item.location) if isinstance(item, IncludedContent) else item
            if isinstance(entry, Derivation):
                yield from self._iter_with_dependencies(entry)
            elif isinstance(entry, AbbreviationGroup):
                self._abbreviated -= {term.data for term in entry.terms}
                terms = [self._written_abbreviations.get(_get_abbreviation_key(term), term) for term in entry.terms]
                yield from self._introduce_notation(terms, item.location)
            else:
                yield entry

    @cached_property
    def _written_abbreviations(self) -> dict[object, Term]:
        """The named quantities as written in derivations. Outside a derivation, SymPy rearranges their terms."""
        steps = [*derivation.steps for derivation in self.report.results]
        claims = (step.claim for step in steps if "named" in step.claim.ops)
        return {_get_abbreviation_key(term): term for term in iter_subterms(*claims) if term.op == "named"}

    def _iter_with_dependencies(self, derivation: Derivation) -> Iterator[NumberedEntry]:
        report = self.report.results.get(derivation)
        # A result included from another module is exported with the proofs of its lemmas.
        is_included = derivation.location.file not in self._files
        for dependency in self._iter_dependencies(report) if report else ():
            if dependency not in self.stated:
                self.stated.add(dependency)
                if is_included:
                    yield from self._iter_with_dependencies(dependency)
                else:
                    statement = dependency.statement
                    yield from self._introduce_notation([statement.claim, *statement.given], dependency.location)
                    yield ImportedResult(dependency)
        statement, claims = derivation.statement, [step.claim for step in derivation.steps]
        yield from self._introduce_definitions(claims, derivation.location)
        yield from self._introduce_notation([statement.claim, *statement.given], derivation.location)
        self.local_abbreviations[derivation] = self._find_new_abbreviations(claims)
        yield derivation
        for slip, step_report in zip(derivation.slips, report.slips if report else (), strict=False):
            yield from self._introduce_notation([slip.problem.claim, *slip.problem.given], slip.location)
            yield SlipRemark(derivation, slip, step_report)

    def _iter_dependencies(self, report: DerivationReport) -> Iterator[Derivation]:
        for step, step_report in zip(report.derivation.steps, report.steps, strict=True):
            yield from get_referenced_results(report.derivation, step, step_report)
        yield from (self._cited_by_name[name] for name in report.cites if name in self._cited_by_name)

    def _introduce_notation(
        self, terms: Sequence[Term], location: SourceLocation
    ) -> Iterator[DefinitionItem | AbbreviationGroup]:
        yield from self._introduce_definitions(terms, location)
        if abbreviations := self._find_new_abbreviations(terms):
            self._abbreviated.update(term.data for term in abbreviations)
            yield AbbreviationGroup(abbreviations)

    def _introduce_definitions(self, terms: Sequence[Term], location: SourceLocation) -> Iterator[DefinitionItem]:
        """Yield the definitions in `terms` that are not yet stated, in dependency order."""
        for term in iter_subterms(*(term for term in terms if "call" in term.ops)):
            if term.op == "call" and term.data not in self.stated:
                self.stated.add(term.data)
                yield from self._introduce_definitions([term.data.body], location)
                yield DefinitionItem(term.data, location)

    def _find_new_abbreviations(self, terms: Sequence[Term]) -> tuple[Term, ...]:
        """Return one occurrence in `terms` of each named quantity that is not yet defined."""
        abbreviations: dict[object, Term] = {}
        for term in iter_subterms(*(term for term in terms if "named" in term.ops)):
            if is_abbreviation(term) and term.data not in self._abbreviated:
                abbreviations.setdefault(term.data, term)
        return tuple(abbreviations.values())


def sort_modules(report: Report, order: Sequence[str]) -> list[DerivationModule]:
    """Return the modules of `report`: first those in `order`, and last the derivations that belong to no file."""
    ranks = {Path(name).stem: index for index, name in enumerate(order)}
    modules = sorted(report.modules, key=lambda module: ranks.get(module.path.stem, len(ranks)))
    in_files = {derivation for module in modules for derivation in module.derivations}
    unowned = tuple(result.derivation for result in report.derivations if result.derivation not in in_files)
    if unowned:
        modules.append(DerivationModule(Path(), "", "", unowned))
    return modules


def _get_abbreviation_key(named: Term) -> object:
    return named.data, named.args[1:], named.args[0].free


def _resolve_content(content: object, location: SourceLocation) -> str | Table | Figure | AbbreviationGroup:
    try:
        content = content() if callable(content) else content
    except Exception as error:
        raise SymvcError(f"{location}: the included function raised {type(error).__name__}: {error}") from error
    quantities = [getattr(item, "term", None) for item in (content if isinstance(content, list) else [content])]
    if quantities and all(isinstance(term, Term) and is_abbreviation(term) for term in quantities):
        return AbbreviationGroup(tuple(term for term in quantities if term is not None))
    if not isinstance(content, str | Table | Figure):
        expected = "text, a Table, a Figure, a result or named quantities"
        raise SymvcError(f"{location}: include takes {expected}, not {type(content).__name__}")
    return content


def _get_name_and_kind(entry: NumberedEntry) -> tuple[str, str]:
    match entry:
        case ImportedResult(derivation):
            return _get_name_and_kind(derivation)
        case SlipRemark(derivation):
            return f"{derivation.name}-slip", "remark"
        case AbbreviationGroup(terms):
            return terms[-1].data[0], "definition"
        case Derivation():
            return entry.name, entry.kind
        case DefinitionItem():
            return entry.definition.name, "definition"
        case Computation():
            return entry.name, "example"
    kind = "table" if isinstance(entry, Table) else "figure"
    return entry.name or f"the-{kind}", kind
