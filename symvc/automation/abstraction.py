"""Replace opaque subterms by variables, so that a simpler theory can prove a goal, and substitute them back."""

from collections.abc import Callable

from symvc.kernel.terms import BINDERS, Term, make_term
from symvc.kernel.theorem import Theorem, apply_cut, apply_instantiation, derive_assumption


class Abstraction:
    def __init__(self, is_opaque: Callable[[Term], bool], make_variable: Callable[[Term, int], Term]) -> None:
        """`make_variable` receives an opaque subterm and the number of variables so far, and returns a fresh one."""
        self._is_opaque, self._make_variable = is_opaque, make_variable
        self.variables: dict[Term, Term] = {}  # by subterm

    def abstract_term(self, term: Term) -> Term:
        """Return `term` with a variable for each outermost opaque subterm that is not under a binder."""
        if self._is_opaque(term):
            if term not in self.variables:
                self.variables[term] = self._make_variable(term, len(self.variables))
            return self.variables[term]
        if not term.args or term.op in BINDERS:
            return term
        return make_term(term.op, *map(self.abstract_term, term.args), data=term.data)

    def assume_fact(self, fact: Theorem) -> Theorem:
        return derive_assumption(self.abstract_term(fact.conclusion))

    def concretize_theorem(self, theorem: Theorem, *facts: Theorem) -> Theorem:
        """Substitute the subterms back into `theorem`, and discharge the assumptions that abstract `facts`."""
        values = {variable: term for term, variable in self.variables.items()}
        return apply_cut(apply_instantiation(theorem, values), *facts)
