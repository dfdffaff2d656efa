"""Constructors of results (`derivation`, `cited`, `computation`) and of their slips."""

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from types import FrameType
from typing import Any, NamedTuple, overload

from symvc.derivations.chain import CalcChain, UsedResults, normalize_used_results
from symvc.derivations.composition import compose_claims
from symvc.derivations.located_errors import attach_location
from symvc.derivations.model import Computation, ComputedFact, Derivation, DerivationStep, Slip, SourceLocation
from symvc.derivations.recording import get_frame_location, record_item
from symvc.derivations.scope import DerivationScope, get_function_metadata, open_unevaluated_scope
from symvc.errors import SymvcError
from symvc.kernel.problem import Problem
from symvc.kernel.terms import INTEGER, Term, get_free_variables, make_and, make_term

RESULT_KINDS = ("lemma", "theorem", "proposition", "corollary", "example")

type DerivationBody = Callable[[], object]


class UnparsedSlip(NamedTuple):
    """A slip before parsing. An omitted `claim` or `given` is inherited from its result."""

    claim: object
    given: object
    why: str
    title: str
    location: SourceLocation


def slip(claim: object = None, *, given: object = None, why: str = "", title: str = "") -> UnparsedSlip:
    """A wrong variant of a result: another claim, other hypotheses, or both. The check must refute it."""
    if claim is None and given is None:
        raise SymvcError("a slip needs another claim, or other hypotheses in given=[...]")
    return UnparsedSlip(claim, given, why, title, get_frame_location(sys._getframe(1)))


@overload
def derivation(body: DerivationBody, /) -> Derivation: ...
@overload
def derivation(
    *,
    given: object = (),
    integers: object = (),
    using: UsedResults = (),
    title: str = "",
    kind: str = "lemma",
    slips: Sequence[UnparsedSlip] = (),
) -> Callable[[DerivationBody], Derivation]: ...
def derivation(
    body: DerivationBody | None = None,
    /,
    *,
    given: object = (),
    integers: object = (),
    using: UsedResults = (),
    title: str = "",
    kind: str = "lemma",
    slips: Sequence[UnparsedSlip] = (),
) -> Derivation | Callable[[DerivationBody], Derivation]:
    """Decorate a function that returns a `calc` chain or one relation. Its docstring is its prose in the notes.

    The body runs once, now, with SymPy's evaluation off. The arguments here do not, so `given` is best written
    as text or inside a lambda. `using` offers earlier results to every step.
    """
    frame = sys._getframe(1)

    def decorate(body: DerivationBody) -> Derivation:
        name, prose, location = get_function_metadata(body)
        template = Derivation(name, Problem(make_and()), location, title=title, kind=kind, prose=prose)
        return _build_derivation(template, body, frame, given, integers, slips, normalize_used_results(using))

    return decorate if body is None else decorate(body)


def cited(
    name: str = "",
    claim: object = None,
    /,
    *,
    source: str,
    where: str = "",
    given: object = (),
    integers: object = (),
    title: str = "",
    kind: str = "theorem",
    prose: str = "",
    slips: Sequence[UnparsedSlip] = (),
) -> Any:
    """State a theorem from `source` without proof, or decorate a function that returns its claim.

    Its hypotheses are proved at each use, and every result that depends on it reports the citation.
    """
    frame = sys._getframe(1)
    if not source.strip():
        raise SymvcError("a cited theorem needs its source")

    def build_theorem(name: str, docstring: str, location: SourceLocation, body: DerivationBody) -> Derivation:
        template = Derivation(name, Problem(make_and()), location, title=title, kind=kind, prose=docstring or prose)
        return _build_derivation(replace(template, source=source, where=where), body, frame, given, integers, slips, ())

    if not name and claim is None:
        return lambda body: build_theorem(*get_function_metadata(body), body)
    if claim is None:
        raise SymvcError('a cited theorem needs a name and a claim, as in cited("name", "a <= b", source="...")')
    return build_theorem(name, prose, get_frame_location(frame), lambda: claim)


def _build_derivation(
    template: Derivation,
    body: DerivationBody,
    frame: FrameType,
    given: object,
    integers: object,
    slips: Sequence[UnparsedSlip],
    using: tuple[Derivation, ...],
) -> Derivation:
    """Run `body`, and return `template` with its statement, steps and slips filled in."""
    if template.kind not in RESULT_KINDS:
        raise SymvcError(f"kind is one of {', '.join(RESULT_KINDS)}; not {template.kind!r}")
    slips = [slips] if isinstance(slips, UnparsedSlip) else slips
    if not all(isinstance(variant, UnparsedSlip) for variant in slips):
        raise SymvcError("slips takes a list of slip(...)")
    with open_unevaluated_scope(frame) as scope:
        hypotheses = scope.parse_formulas(given)
        return_value = body()
        if return_value is None or (isinstance(return_value, CalcChain) and not return_value.steps):
            raise SymvcError(f"{template.name} must return a relation, or a calc with at least one step")
        if isinstance(return_value, CalcChain):
            steps = return_value.steps
        else:
            steps = [_make_single_step(scope, return_value, _find_return_location(body, template))]

        # Parse the steps as one claim, so that they and the statement have identical hypotheses.
        combined = scope.build_problem(make_term("and", *(step.claim for step in steps)), hypotheses, integers)
        claims = combined.claim.args
        statement = Problem(compose_claims(claims), combined.given)
        integer_names = [v.name for v in get_free_variables(combined.claim, *combined.given) if v.sort == INTEGER]
        result = replace(
            template,
            statement=statement,
            is_chain=isinstance(return_value, CalcChain),
            steps=tuple(
                DerivationStep(claim, step.location, step.why, (*step.using, *using))
                for step, claim in zip(steps, claims, strict=True)
            ),
            slips=tuple(_parse_slip(scope, variant, statement.claim, hypotheses, integer_names) for variant in slips),
        )
    record_item(result)
    return result


def _make_single_step(scope: DerivationScope, source: object, location: SourceLocation) -> DerivationStep:
    try:
        return DerivationStep(_parse_claim(scope, source), location)
    except SymvcError as error:
        raise attach_location(error, location) from None


def _parse_claim(scope: DerivationScope, source: object) -> Term:
    formulas = scope.parse_formulas(source)
    if not formulas:
        raise SymvcError("expected a relation such as 'a <= b', found an empty list")
    return formulas[0] if len(formulas) == 1 else make_and(*formulas)


def _find_return_location(body: DerivationBody, template: Derivation) -> SourceLocation:
    """Return the location of the `return` in `body`. For a cited theorem, return the location of its start."""
    code = getattr(body, "__code__", None)
    lines = [line for _, _, line in code.co_lines() if line] if code and not template.source else []
    return SourceLocation(template.location.file, lines[-1]) if lines else template.location


def _parse_slip(
    scope: DerivationScope, variant: UnparsedSlip, claim: Term, hypotheses: list[Term], integers: list[str]
) -> Slip:
    claim = claim if variant.claim is None else _parse_claim(scope, variant.claim)
    hypotheses = hypotheses if variant.given is None else scope.parse_formulas(variant.given)
    return Slip(scope.build_problem(claim, hypotheses, integers), variant.location, variant.why, variant.title)


def computation(*, scope: str = "", title: str = "") -> Callable[[Callable[[], Iterable[Any]]], Computation]:
    """Decorate a function that yields `(description, holds)` for finitely many cases, which `scope` names."""

    def decorate(body: Callable[[], Iterable[Any]]) -> Computation:
        name, prose, location = get_function_metadata(body)
        facts = tuple(ComputedFact(str(description), bool(holds)) for description, holds in body())
        if not facts:
            raise SymvcError(f"{name} must yield at least one (description, holds)")
        result = Computation(name, facts, location, scope, title, prose)
        record_item(result)
        return result

    return decorate
