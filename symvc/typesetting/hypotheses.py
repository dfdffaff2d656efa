"""Render hypotheses as prose: "Let m ≥ 1 be an integer, and let 0 < δ < 1. Suppose that ..."."""

from collections.abc import Iterable, Sequence

from symvc.kernel.lowering import lower_term
from symvc.kernel.terms import INTEGER, ONE, REAL, ZERO, Term, get_conjuncts, iter_subterms, make_and, make_term
from symvc.printing.elements import get_element_kind, get_printed_size, is_outcome, split_expectation
from symvc.printing.written_form import MIRRORED, group_chains, orient_chains, to_written_form
from symvc.typesetting.declarations import DeclarationBuilder, move_quantifiers_to_end
from symvc.typesetting.linear_algebra import build_matrix_clauses, declare_dimensions
from symvc.typesetting.model import Block, DisplayBlock, ParagraphBlock, RichText, join_list, join_texts

QUANTIFIERS = ("every", "throughout")
MAX_INLINE_SIZE = 20  # in nodes; a larger condition is displayed


def describe_hypotheses(
    hypotheses: Iterable[Term],
    claims: Sequence[Term],
    lead_in: RichText,
    fallback: RichText,
    introduced: dict[Term, Term] | None = None,
) -> list[Block]:
    """Introduce each variable of `claims`, state the remaining `hypotheses`, and end with `lead_in`.

    If there is nothing to state, return only `fallback`. Symbols in `introduced` are not described again.
    """
    facts = _flatten_hypotheses(declare_dimensions(list(hypotheses), claims))
    free_variables = {*term.free for term in (*facts, *claims)}
    scalars = [v for v in iter_subterms(*facts, *claims) if v in free_variables and v.sort in (INTEGER, REAL)]
    matrix_clauses = build_matrix_clauses(facts, claims)
    declarations = DeclarationBuilder(facts, claims, {} if introduced is None else introduced)
    object_clauses = [*matrix_clauses, *declarations.build_clauses()]
    groups = _group_into_chains(declarations.facts)
    ranges = {variable: bounds for variable in scalars if (bounds := _find_constant_bounds(variable, groups))}
    values = _find_defining_equations([v for v in scalars if v not in ranges and v.sort == REAL], groups)
    used_facts = {*values.values(), *(fact for bounds in ranges.values() for fact in bounds)}
    unused_groups = [group for group in groups if not used_facts.issuperset(group)]
    conditions = _merge_shared_ranges(move_quantifiers_to_end(make_and(*group)) for group in unused_groups)

    def format_variable(variable: Term) -> RichText:
        return (_make_range_formula(variable, ranges[variable]) if variable in ranges else variable,)

    integers = [format_variable(variable) for variable in scalars if variable.sort == INTEGER]
    reals = [variable for variable in scalars if variable.sort == REAL and variable not in values]
    bounded = [*(format_variable(term) for term in reals if term in ranges), *((fact,) for fact in values.values())]
    clauses = [
        _make_type_clause(integers, "an integer", "integers"),
        _make_type_clause([(term,) for term in reals if term not in ranges], "a real number", "real numbers"),
        join_list(bounded),
    ]
    clauses = list(filter(None, clauses))
    first_sentence = join_let_clauses(clauses)
    if len(clauses) == 1 and not bounded:
        inline_conditions = [term for term in conditions if fits_inline(term) and term.free.issubset(scalars)]
        inline_conditions = [term for term in inline_conditions if not term.ops & {"element", *QUANTIFIERS}]
        first_sentence = join_texts(" with ", first_sentence, join_list([(term,) for term in inline_conditions]))
        conditions = [term for term in conditions if term not in inline_conditions]
    opening = join_texts(". ", first_sentence, join_let_clauses(object_clauses))
    if conditions:
        return _build_suppositions(join_texts(". ", opening, ("Suppose that",)), conditions, lead_in)
    return [ParagraphBlock(join_texts(". ", opening, lead_in) if opening else fallback)]


def join_let_clauses(clauses: Sequence[RichText]) -> RichText:
    return join_list([("let " if index else "Let ", *clause) for index, clause in enumerate(clauses)], ", and ")


def fits_inline(condition: Term) -> bool:
    inner = condition.args[0 if condition.op == "throughout" else 1] if condition.op in QUANTIFIERS else condition
    printed = inner if condition.op == "every" and inner.op == "and" else condition
    return get_printed_size(printed) <= MAX_INLINE_SIZE and not inner.ops & {"throughout", "forall", "exists"}


def _merge_shared_ranges(conditions: Iterable[Term]) -> list[Term]:
    """Merge adjacent short conditions over the same range: "0 < a_i <= 1 for i = 1, ..., n"."""
    merged: list[Term] = []
    for condition in conditions:
        last = merged[-1] if merged else condition
        has_same_index = merged and last.op == condition.op == "every" and last.args[0] is condition.args[0]
        if has_same_index and last.args[2:] == condition.args[2:] and fits_inline(condition):
            body = make_and(last.args[1], condition.args[1])
            has_connective = not body.ops.isdisjoint({"or", "implies", "iff", *QUANTIFIERS})
            if get_printed_size(body) <= MAX_INLINE_SIZE and not has_connective:
                merged[-1] = make_term("every", last.args[0], body, *last.args[2:])
                continue
        merged.append(condition)
    return merged


def _build_suppositions(opening: RichText, conditions: Sequence[Term], lead_in: RichText) -> list[Block]:
    """Build the "Suppose that" blocks. Quantified conditions come last, so that their scope is unambiguous."""
    conditions = sorted(conditions, key=lambda condition: condition.op in QUANTIFIERS)
    inline: list[RichText] = [(condition,) for condition in conditions if fits_inline(condition)]
    displayed = [condition for condition in conditions if not fits_inline(condition)]
    has_words = any(condition.ops & {"or", *QUANTIFIERS} for condition in conditions)
    last_separator = ", and that" if has_words else " and"
    if not displayed:
        return [ParagraphBlock((*opening, " ", *join_list(inline, last_separator + " "), ". ", *lead_in))]
    blocks: list[Block] = []
    prefix = join_texts(" ", opening, join_list([*inline, ()], last_separator))
    for condition in displayed:
        quantifier_text, formula = _split_quantifiers(condition)
        blocks.append(ParagraphBlock(append_qualifier(prefix, quantifier_text)))
        blocks.append(DisplayBlock(formula, "." if condition is displayed[-1] else ","))
        prefix = ("and that",)
    return [*blocks, ParagraphBlock(lead_in)]


def append_qualifier(opening: RichText, qualifier: RichText) -> RichText:
    """Join `opening` and `qualifier`, with a comma in "Then, for all h," but not in "Then there is h such that"."""
    return join_texts(", " if qualifier and str(qualifier[-1]).endswith(",") else " ", opening, qualifier)


def _split_quantifiers(formula: Term) -> tuple[RichText, Term]:
    """Return the leading quantifiers of `formula` as prose, and its body."""
    op, variables, body = formula.op, [], formula
    if op == "throughout":
        body, *variables = formula.args
    while op in ("forall", "exists") and body.op == op and not is_outcome(body.args[0]):
        variables.append(body.args[0])
        body = body.args[1]
    if not variables:
        return (), formula
    names = join_list(
        [("a distribution ", v) if get_element_kind(v) == "law" else (make_term("member", v),) for v in variables]
    )
    text: RichText = ("for all ", *names, ",")
    if op == "exists":
        text = ("there is " if len(variables) == 1 else "there are ", *names, " such that")
    inner_text, body = _split_quantifiers(body)
    return join_texts(" ", text, inner_text), body


def split_conclusion(claim: Term) -> tuple[RichText, Term]:
    """Split `claim` into prose, such as "with probability at least 1 - δ over S, for all h in H,", and a formula."""
    qualifier: RichText = ()
    if claim.op in ("ge", "le"):
        probability, lower_bound = claim.args if claim.op == "ge" else claim.args[::-1]
        if probability.op == "expect" and lower_bound.op == "add" and lower_bound.args[0] is ONE:
            variables, body = split_expectation(probability)
            if body.op == "indicator" and "indicator" not in lower_bound.ops:
                samples = (" over ", *join_list([(variable,) for variable in variables])) if variables else ()
                qualifier, claim = ("with probability at least ", lower_bound, *samples, ","), body.args[0]
    quantifier_text, body = _split_quantifiers(claim)
    return join_texts(" ", qualifier, quantifier_text), body


def describe_missing_hypotheses(hypotheses: Iterable[Term], other: Iterable[Term]) -> RichText:
    """Return the `hypotheses` that are not in `other`, as an English list."""
    shared = {lower_term(part) for hypothesis in other for part in get_conjuncts(hypothesis)}
    missing = [fact for fact in _flatten_hypotheses(hypotheses) if lower_term(fact) not in shared]
    return join_list([(move_quantifiers_to_end(make_and(*group)),) for group in _group_into_chains(missing)])


def _flatten_hypotheses(hypotheses: Iterable[Term]) -> list[Term]:
    facts = dict.fromkeys(part for hypothesis in hypotheses for part in get_conjuncts(to_written_form(hypothesis)))
    return _remove_implied_bounds(list(facts))


def _group_into_chains(facts: Sequence[Term]) -> list[list[Term]]:
    """Group `facts` into chains such as `1 <= d <= m`. A shared constant, as in `x < 1` and `1 <= y`, is no link."""
    groups: list[list[Term]] = []
    for chain in group_chains(orient_chains(facts)):
        groups.append(chain[:1])
        for link in chain[1:]:
            if not link.args[0].free:
                groups.append([])
            groups[-1].append(link)
    return groups


def _find_defining_equations(variables: Sequence[Term], groups: Sequence[Sequence[Term]]) -> dict[Term, Term]:
    """Map each of `variables` to a short hypothesis that defines it in terms of the others, if there is one."""
    equations: dict[Term, Term] = {}
    for fact, *rest in groups:
        if fact.op == "eq" and not rest and fact.size <= MAX_INLINE_SIZE:
            variable, value = fact.args
            if variable in variables and not any(variable in term.free for term in (value, *equations.values())):
                equations[variable] = fact
    return equations


def _make_type_clause(names: Sequence[RichText], singular: str, plural: str) -> RichText:
    return (*join_list(names), f" be {singular if len(names) == 1 else plural}") if names else ()


def _orient_bound(fact: Term, variable: Term) -> Term | None:
    """Return `fact` with `variable` on the left, or None unless it compares `variable` with a constant."""
    if fact.op not in MIRRORED:
        return None
    left, right = fact.args
    if left is variable and not right.free:
        return fact
    return make_term(MIRRORED[fact.op], right, left) if right is variable and not left.free else None


def _find_constant_bounds(variable: Term, groups: Sequence[Sequence[Term]]) -> list[Term]:
    """Return at most one lower and one upper constant bound on `variable`, from groups with no other facts."""
    sides: dict[bool, Term] = {}
    for group in groups:
        oriented = ((fact, _orient_bound(fact, variable)) for fact in group)
        bounds = {bound.op in ("gt", "ge"): fact for fact, bound in oriented if bound is not None}
        if len(bounds) == len(group) and sides.keys().isdisjoint(bounds):
            sides |= bounds
    return [sides[is_lower] for is_lower in (True, False) if is_lower in sides]


def _make_range_formula(variable: Term, facts: Sequence[Term]) -> Term:
    first, *rest = (bound for fact in facts if (bound := _orient_bound(fact, variable)) is not None)
    if variable.sort == INTEGER and first is make_term("gt", variable, ZERO):
        first = make_term("ge", variable, ONE)
    return make_term("and", make_term(MIRRORED[first.op], first.args[1], variable), *rest) if rest else first


def _remove_implied_bounds(facts: list[Term]) -> list[Term]:
    """Remove a bound such as `m > 0`, from a SymPy assumption, if other facts such as `1 <= d <= m` imply it."""

    def is_implied(fact: Term) -> bool:
        if fact.op not in ("gt", "ge") or fact.args[0].op != "var" or fact.args[1].op != "num":
            return False
        others = [other for other in facts if other is not fact and other in remaining and other.op in MIRRORED]
        steps = [o if o.op in ("lt", "le") else make_term(MIRRORED[o.op], *o.args[::-1]) for o in others]
        lower_terms = [(fact.args[0], False)]  # terms that the variable is at least, and whether strictly
        for term, is_strict in lower_terms:
            predecessors = [(step.args[0], is_strict or step.op == "lt") for step in steps if step.args[1] is term]
            lower_terms += [entry for entry in predecessors if entry not in lower_terms]
        bounds = [(term.data, is_strict) for term, is_strict in lower_terms if term.op == "num"]
        return any(bound >= (fact.args[1].data, fact.op == "gt") for bound in bounds)

    remaining = list(facts)
    for fact in facts:
        if is_implied(fact):
            remaining.remove(fact)
    return remaining
