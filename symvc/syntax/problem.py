"""Parse a claim and its hypotheses, from text or SymPy, into a `Problem` in which each name has one meaning."""

import re
from collections.abc import Iterable, Sequence

from symvc.errors import SymvcError
from symvc.kernel.linear_algebra.language import has_linear_algebra
from symvc.kernel.probability.language import CONDITIONING_OPS, make_law
from symvc.kernel.problem import Problem
from symvc.kernel.terms import (
    FUNCTION,
    INTEGER,
    REAL,
    Sort,
    Term,
    get_free_variables,
    iter_subterms,
    make_variable,
    substitute,
)
from symvc.syntax.calculus import require_constant_parameters, retype_sequence_limits
from symvc.syntax.sequences import get_index_names, instantiate_schemas, rename_clashing_sequences, resolve_subscripts
from symvc.syntax.text import NAME, TextParser
lazy from symvc.syntax.declarations import parse_declaration, parse_scoped_formula
lazy from symvc.syntax.linear_algebra.coordinates import quantify_coordinates
lazy from symvc.syntax.linear_algebra.dimensions import is_trivial_size_bound, resolve_dimensions
lazy from symvc.syntax.linear_algebra.names import require_consistent_shapes
lazy from symvc.syntax.probability.conditioning import close_hypotheses
lazy from symvc.syntax.probability.random_variables import SHARED_OUTCOME_SORT
lazy from symvc.syntax.scope import TextScope
lazy from symvc.syntax.sympy import SympyConverter


def parse_problem(claim: object, given: object = (), integers: object = (), let: object = ()) -> Problem:
    """Build a problem from formulas that are text, SymPy relations or terms, under the text declarations `let`.

    `given`, `integers` and `let` are one item or an iterable.
    """
    sources, integer_names = [claim, *to_list(given)], parse_names(integers)
    declarations = to_list(let)
    if not declarations and (plain_formulas := _parse_plain_formulas(sources, integer_names)):
        return assemble_problem(plain_formulas[0], plain_formulas[1:], integer_names)
    converter = None if all(isinstance(source, str | Term) for source in sources) else SympyConverter()
    terms = {index: source for index, source in enumerate(sources) if isinstance(source, Term)}
    if converter:
        for index, source in enumerate(sources):
            if not isinstance(source, str | Term):
                terms[index] = converter.convert_formula(source)

    scope = TextScope(integer_names, [*terms.values(), *(converter.declared if converter else ())])
    for declaration in declarations:
        parse_declaration(declaration, scope)
    formulas = [
        parse_scoped_formula(source, scope) if isinstance(source, str) else terms[index]
        for index, source in enumerate(sources)
    ]
    if isinstance(claim, str):
        _require_no_hypothesis_on_bound_variable(formulas[0], formulas[1:])
    assumptions = converter.get_assumptions(*formulas) if converter else []
    hypotheses = [*scope.get_hypotheses(formulas), *assumptions, *formulas[1:]]
    return assemble_problem(formulas[0], hypotheses, integer_names, scope.get_declared_terms())


def _parse_plain_formulas(sources: list[object], integer_names: list[str]) -> list[Term] | None:
    """Parse `sources` without a scope, which is slow to load. Return None unless all are text that needs none."""
    if not all(isinstance(source, str) for source in sources):
        return None
    try:
        return [TextParser(str(source), {}, integer_names).parse_input(is_formula=True) for source in sources]
    except SymvcError:
        return None


def _require_no_hypothesis_on_bound_variable(claim: Term, given: list[Term]) -> None:
    """Raise SymvcError for the claim `Inf(s, ...)` given `s > 0`, which would not restrict the bound `s`."""
    binder_ops = {"sup", "inf", "bounded", "forall", "exists", "convex", "strongly_convex", "smooth", "lipschitz"}
    if binder_ops.isdisjoint(claim.ops):
        return
    bound_variables = {term.args[0] for term in iter_subterms(claim) if term.op in binder_ops} - claim.free
    index_names = get_index_names(claim)  # a hypothesis such as a[i] >= 0 holds for every i
    for variable in get_free_variables(*given):
        name = variable.name
        is_restrictable = not isinstance(variable.sort, Sort) or variable.sort.kind == "class"
        if variable in bound_variables and is_restrictable and name not in index_names:
            raise SymvcError(
                f"the claim binds '{name}', so a hypothesis on '{name}' does not apply to it; restrict it where it is "
                f"bound, as in where=..., write the hypothesis as Every({name}, ...), or rename one of them"
            )


def to_list(items: object) -> list[object]:
    if items is None:
        return []
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]


def parse_names(sources: object) -> list[str]:
    """Return the names in `"m, d"`, `["m", "d"]` or a list of symbols."""
    names = []
    for source in to_list(sources):
        symbol = getattr(source, "name", None)
        for name in [symbol] if isinstance(symbol, str) else re.findall(r"[^\s,;]+", str(source)):
            if name is not symbol and not re.fullmatch(NAME, name):
                raise SymvcError(f"the integers are a list of names, such as m,d; {name!r} is not a name")
            names.append(name)
    return names


def assemble_problem(
    claim: Term, given: Iterable[Term], integers: Iterable[str] = (), declared_terms: Sequence[Term] = ()
) -> Problem:
    """Make a name an integer everywhere if it is one anywhere, and instantiate the hypotheses on sequences.

    A name is a dimension everywhere if it is one in a formula or in `declared_terms`.
    """
    written = [claim, *given]
    formulas = resolve_subscripts(written)
    if has_matrices := has_linear_algebra(*formulas, *declared_terms):
        require_consistent_shapes(formulas)
    free, written_variables = get_free_variables(*formulas), get_free_variables(*written)
    integer_names = {*integers, *(v.name for v in written_variables if v.sort == INTEGER)}
    # a_i is a[i]
    stems = {v.name.rpartition("_")[0] for v in written_variables if v not in free and v.name in integer_names}
    sequences = {v.name for v in free if v.sort == FUNCTION}
    numbers = {v.name for v in free if v.sort != FUNCTION and not _is_hidden_law(v)}
    if shared_names := sequences & numbers:
        _require_distinct_meanings(shared_names, formulas)
        formulas = [substitute(formula, rename_clashing_sequences(free)) for formula in formulas]
    if integer_sequences := sequences & (stems | (integer_names - numbers)):
        name = min(integer_sequences)
        raise SymvcError(f"'{name}' is a sequence; to make its terms integers, give floor({name}[i]) == {name}[i]")
    if retyped := {v: make_variable(v.name, INTEGER) for v in free if v.sort == REAL and v.name in integer_names}:
        formulas = [substitute(formula, retyped) for formula in formulas]
    formulas = [retype_sequence_limits(formula, integer_names) for formula in formulas]
    require_constant_parameters(formulas[0], formulas[1:])
    claim, *hypotheses = formulas
    if has_matrices:
        claim, *hypotheses = resolve_dimensions(formulas, declared_terms)
        hypotheses = [hypothesis for hypothesis in hypotheses if not is_trivial_size_bound(hypothesis)]
        hypotheses = quantify_coordinates(claim, hypotheses)
    hypotheses = instantiate_schemas(claim, hypotheses)
    if any(CONDITIONING_OPS & formula.ops for formula in formulas):
        hypotheses = close_hypotheses(claim, hypotheses)
    return Problem(claim, tuple(dict.fromkeys(hypotheses)))


def _is_hidden_law(variable: Term) -> bool:
    """Return whether `variable` is the law of the shared outcome, whose name is never printed."""
    return isinstance(variable.sort, Sort) and variable is make_law(SHARED_OUTCOME_SORT)


def _require_distinct_meanings(names: set[str], formulas: list[Term]) -> None:
    """Raise SymvcError unless each of `names` clearly denotes both a number and a sequence, as in `gamma[t] >= gamma`.

    A separate `a > 0` is ambiguous: it may refer to every term of `a`.
    """
    for name in sorted(names):
        sequence = make_variable(name, FUNCTION)
        with_number = [f for f in formulas if any(v.name == name and v is not sequence for v in f.free)]
        is_random = any(part.args[:1] == (sequence,) and "element" in part.ops for part in iter_subterms(*formulas))
        if is_random or not any(sequence in formula.free for formula in with_number):
            advice = f"write {name}[i] for every term, or rename one of them"
            raise SymvcError(f"'{name}' is used both as a number and as a sequence; {advice}")
