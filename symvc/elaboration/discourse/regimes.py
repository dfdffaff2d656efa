"""What the prose says of asymptotic notation: which variables tend to a limit, and on which a constant may depend."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from symvc.documents.formulas.formula import Formula, get_likeliest_reading
from symvc.documents.formulas.relations import list_member_terms
from symvc.documents.prose.lexicon import PhraseChart, PhraseMatch
from symvc.elaboration.discourse.facts import DocumentStep, Regime
from symvc.elaboration.discourse.interpretation import ParsedSentence
from symvc.elaboration.discourse.stance import find_cue
from symvc.syntax.latex import ParsedChain
from symvc.syntax.surface import INFINITY, ZERO, is_statement

POINTS = frozendict(large="oo", small="0")
UNKNOWN_POINT = ""
ARROW = re.compile(r"\\(?:to|rightarrow|downarrow|searrow|uparrow|nearrow)(?![a-z])")
LIMIT_FROM_ABOVE = re.compile(r"\\?[A-Za-z]+ ?\\(?:(?:downarrow|searrow) ?0|(?:to|rightarrow) ?0\^?\{?\+\}?)")
ASIDE_REASON = "the words beside it were not understood: as"


class RegimeTracker:
    def __init__(self) -> None:
        self.standing = Regime()
        self.previous = Regime()  # of the last sentence, if it had no display

    def start_paragraph(self) -> None:
        self.previous = Regime()

    def read_sentence(self, parsed: ParsedSentence, steps: Sequence[DocumentStep]) -> None:
        """Give `steps`, which are those of `parsed`, their regime."""
        chart = parsed.chart
        matches = chart.find_matches("regimes", 0, len(chart.words))
        meanings = {match.meaning for match in matches}
        limits = dict(_iter_limits(parsed, matches))
        is_negated = "negation" in parsed.cues
        local = Regime(
            limits=frozendict(dict.fromkeys(limits, UNKNOWN_POINT) if is_negated else limits),
            fixed=frozenset(() if is_negated else _iter_names(chart, matches, "fixed")),
            constants=frozenset(_iter_names(chart, matches, "universal", "constant")),
            is_universal="universal" in meanings and "fixed" not in meanings,
            hides_factors="hidden_factors" in meanings and not _has_tilde(parsed),
        )
        standing, previous = self.standing, self.previous
        excused_reasons = [ASIDE_REASON] if limits else []
        if _is_exact(chart, matches):
            excused_reasons.append(find_cue(parsed, ("approximation",)))
        for step in steps:
            names = {variable.name for reading in step.readings for variable in reading.free}
            candidates = (regime.limits for regime in (local, previous, standing))
            step.regime = replace(
                local,
                limits=next((limits for limits in candidates if not names.isdisjoint(limits)), frozendict()),
                fixed=local.fixed | previous.fixed | standing.fixed,
                constants=frozenset(name for name in local.constants if _is_used_once(name, steps)),
                hides_factors=local.hides_factors or previous.hides_factors or standing.hides_factors,
                mentioned=standing.mentioned | local.limits.keys(),
                excused_reasons=frozenset(excused_reasons),
            )
        is_standing = "notation" in meanings or not parsed.markers.isdisjoint({"standing", "global"})
        self.previous = Regime() if parsed.has_display else local
        self.standing = replace(standing, mentioned=standing.mentioned | local.limits.keys())
        if is_standing or (local.hides_factors and not parsed.has_display):
            self.standing = replace(
                self.standing,
                limits=local.limits or standing.limits,
                fixed=(standing.fixed - local.limits.keys()) | local.fixed,
                hides_factors=standing.hides_factors or local.hides_factors,
            )


def _iter_limits(parsed: ParsedSentence, matches: Sequence[PhraseMatch]) -> Iterator[tuple[str, str]]:
    """Yield each name that tends to a limit, with the point. That of `d/n \\to 1` is unknown for both names."""
    for meaning, point in POINTS.items():
        yield from ((name, point) for name in _iter_names(parsed.chart, matches, meaning))
    for formula in parsed.formulas:
        asides = (aside for statement in formula.statements for aside in statement.annotations)
        chains = [chain for aside in asides for chain in aside.chains]
        if not formula.is_step:
            chains += (chain for statement in formula.statements for chain in statement.chains)
        for chain in chains:
            yield from _iter_chain_limits(formula, chain)


def _iter_chain_limits(formula: Formula, chain: ParsedChain) -> Iterator[tuple[str, str]]:
    source, term = formula.get_source(chain.span), get_likeliest_reading(chain)
    if term is not None and term.op == "tex.to":
        subject, target = term.args
        is_plain = all(member.op == "var" for member in list_member_terms(subject))
        point = {INFINITY: "oo", ZERO: "0"}.get(target, UNKNOWN_POINT) if is_plain else UNKNOWN_POINT
        yield from ((name.name, point) for name in subject.free)
    elif ARROW.search(source) and r"\lim" not in source and ":" not in source:
        point = "0+" if LIMIT_FROM_ABOVE.fullmatch(source) else UNKNOWN_POINT
        yield from ((name.name, point) for name in formula.list_variables(chain.span))


def _iter_names(chart: PhraseChart, matches: Sequence[PhraseMatch], *meanings: str) -> Iterator[str]:
    """Yield the variables that the phrases with one of `meanings` describe, and those that are listed with them."""
    for match in (match for match in matches if match.meaning in meanings and match.arguments):
        positions = [index for index in range(match.start, match.end) if chart.words[index] is match.arguments[0]]
        step = 1 if positions[0] == match.end - 1 else -1 if positions[0] == match.start else 0
        index = positions[0]
        while 0 <= index < len(chart.words):
            word = chart.words[index]
            if word.value is not None:
                subject = word.value.args[0] if is_statement(word.value) and word.value.args else word.value
                yield from (member.name for member in list_member_terms(subject) if member.op == "var")
            if not step or (word.value is None and word.text not in (",", "and")):
                break
            index += step


def _is_used_once(name: str, steps: Sequence[DocumentStep]) -> bool:
    """Return whether `name` is on one side of one of `steps`. Otherwise its value must suit several bounds."""
    sides = (side for step in steps for reading in step.readings[:1] for side in reading.args)
    return sum(any(variable.name == name for variable in side.free) for side in sides) == 1


def _has_tilde(parsed: ParsedSentence) -> bool:
    return any("tilde" in formula.get_source() for formula in parsed.formulas)


def _is_exact(chart: PhraseChart, matches: Sequence[PhraseMatch]) -> bool:
    """Return whether each word of approximation in the sentence says only what an order says."""
    starts = {match.start for match in matches if match.meaning == "order"}
    cues = chart.find_matches("cues", 0, len(chart.words))
    return all(cue.start in starts for cue in cues if cue.meaning == "approximation")
