"""Recognize an assumption that would make a conditional verdict circular."""

from symvc.kernel.terms import RELATIONS, Term


def is_restatement(hypothesis: Term, claim: Term, is_added: bool) -> bool:
    """Return whether `hypothesis`, from which `claim` was proved, says no less than `claim` by its form.

    It does if it compares the same two sides. With `is_added`, it comes from neither the text nor a convention, and
    also does if both are linear in the same single unknown, as `k > 0` and `2*k + 1 >= 0` are.
    """
    if hypothesis.op not in RELATIONS or claim.op not in RELATIONS:
        return False
    if {*hypothesis.args} == {*claim.args}:
        return hypothesis.op != "ne"
    unknowns = _find_linear_unknowns(claim)
    return is_added and len(unknowns) == 1 and unknowns == _find_linear_unknowns(hypothesis)


def _find_linear_unknowns(term: Term) -> set[Term]:
    """Return the subterms of which `term`, or each side of the relation `term`, is an affine combination."""
    operands = [argument for argument in term.args if argument.free]
    is_scaled = (term.op == "mul" and len(operands) == 1) or (term.op == "div" and not term.args[1].free)
    if is_scaled or term.op in (*RELATIONS, "add", "neg"):
        return {unknown for operand in operands for unknown in _find_linear_unknowns(operand)}
    return {term}
