"""Use the lemmas about vectors and matrices that a step cites, in any dimensions that the goal has."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice, product

from symvc.automation.context import Context
from symvc.automation.lemmas import MAX_INSTANCES, iter_substitutions
from symvc.automation.patterns import LemmaPattern, derive_instance, make_pattern
from symvc.automation.tactics.linear_algebra.entries import SPECULATION
from symvc.kernel.budget import run_with_effort_limit
from symvc.kernel.linear_algebra.dimensions import apply_dimension_instantiation, substitute_dimensions
from symvc.kernel.linear_algebra.language import has_linear_algebra
from symvc.kernel.sorts import Dimension, MatrixSort, SortError
from symvc.kernel.terms import Term, iter_subterms
from symvc.kernel.theorem import RuleError, Theorem

LEMMAS = "lemmas"
MAX_LEMMAS, MAX_RENAMINGS, PREMISE_EFFORT = 12, 4, 100_000


def prove_by_lemmas(context: Context, goal: Term) -> Theorem | None:
    """Prove `goal` with instances of the lemmas at its subterms as further facts."""
    search = context.search
    lemmas = [
        lemma for lemma in search.index.lemmas if has_linear_algebra(lemma.statement.claim, *lemma.statement.given)
    ]
    if not lemmas or not search.disabled.isdisjoint({LEMMAS, SPECULATION, (LEMMAS, goal)}):
        return None
    with search.disable_tactics(LEMMAS):
        patterns = [
            pattern for lemma in lemmas[:MAX_LEMMAS] for pattern in _iter_renamings(make_pattern(lemma), goal, context)
        ]
        extended = context
        for pattern in patterns:  # in order, since one lemma may prove a premise of the next
            instances = [i for i in _iter_instances(extended, pattern, goal) if i.conclusion not in extended.proved]
            extended = extended.with_theorems(*instances) if instances else extended
    with search.disable_tactics((LEMMAS, goal)):
        return extended.prove(goal) if extended is not context else None


def _list_dimensions(*terms: Term) -> list[Dimension]:
    sorts = (part.sort for part in iter_subterms(*terms) if isinstance(part.sort, MatrixSort))
    return list(dict.fromkeys(size for sort in sorts for size in sort[:2] if size != 1))


def _iter_renamings(pattern: LemmaPattern, goal: Term, context: Context) -> Iterator[LemmaPattern]:
    """Yield `pattern` with its named dimensions replaced by those of the problem, in a few ways."""
    names = [size for size in _list_dimensions(pattern.theorem.conclusion) if isinstance(size, str)]
    sizes = _list_dimensions(goal, *context.facts) or [1]
    choices = [sorted(sizes, key=lambda size: size != name) for name in names]
    for images in islice(product(*choices), MAX_RENAMINGS):
        renaming = dict(zip(names, images, strict=True))
        with suppress(RuleError):
            claim, displayed_claim, *hypotheses = (
                substitute_dimensions(term, renaming)
                for term in (pattern.claim, pattern.displayed_claim, *pattern.hypotheses)
            )
            theorem = apply_dimension_instantiation(pattern.theorem, renaming)
            yield LemmaPattern(pattern.name, theorem, claim, tuple(hypotheses), displayed_claim)


def _iter_instances(context: Context, pattern: LemmaPattern, goal: Term) -> Iterator[Theorem]:
    goal_subterms = [part for part in iter_subterms(goal, under_binders=False) if part.args]
    all_subterms = [part for part in iter_subterms(goal, *context.facts, under_binders=False) if part.args]
    with suppress(RuleError, SortError):
        for substitution in islice(iter_substitutions(pattern, goal_subterms, all_subterms), MAX_INSTANCES):
            if instance := run_with_effort_limit(
                PREMISE_EFFORT, partial(derive_instance, context, pattern, substitution)
            ):
                yield instance
