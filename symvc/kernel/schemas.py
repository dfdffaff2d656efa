"""Second-order instantiation, by which one statement about `f[k]` becomes an inference rule for any summand."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from symvc.kernel.sorts import MatrixSort
from symvc.kernel.terms import (
    BINDERS,
    TRUE,
    Term,
    add,
    get_conjuncts,
    is_number,
    make_and,
    make_forall,
    make_implies,
    make_term,
    mul,
    power,
    substitute,
)
from symvc.kernel.theorem import RuleError, Theorem, get_sort_conditions, make_theorem, require

# These flatten, fold constants and drop trivial conditions, so an instance has the form that Python's operators build.
CONSTRUCTORS: frozendict[str, Callable[..., Term]] = frozendict(
    {"add": add, "mul": mul, "pow": power, "and": make_and, "implies": make_implies, "forall": make_forall}
)


class Lambda(NamedTuple):
    """The function that maps the variables in `parameters` to `body`."""

    parameters: tuple[Term, ...]
    body: Term

    @property
    def free(self) -> frozenset[Term]:
        return self.body.free.difference(self.parameters)

    def apply_to(self, args: Sequence[Term], shape: MatrixSort | None = None) -> Term:
        """Return the value at `args`, which must be a number, or a matrix of `shape` if that is given.

        A numeric parameter accepts any number, even if it is an integer variable.
        """
        parameters, body = self
        require(
            len({p for p in parameters if p.op == "var"}) == len(parameters) == len(args),
            t"expected {len(args)} distinct parameter variables, got {parameters}",
        )
        require(body.sort == shape if shape else is_number(body), t"expected a {shape or 'numeric'} body, got {body}")
        replacements = {p: arg for p, arg in zip(parameters, args, strict=True) if p is not arg}
        for parameter, arg in replacements.items():
            get_sort_conditions(parameter, arg)
        return substitute(body, replacements) if replacements else body


type SchemaValues = Mapping[Term, Term | Lambda]


def apply_schema_instantiation(schema: Theorem, values: SchemaValues) -> Theorem:
    """Substitute `values` simultaneously for the free, bound and function variables of `schema`.

    The antecedent gains the condition that the value of each integer variable is an integer. A binder that would
    capture a variable is an error.
    """
    require(not schema.hypotheses, t"schema {schema} has hypotheses")
    conditions: list[Term] = []
    for variable, value in values.items():
        if not isinstance(value, Lambda):
            conditions += get_sort_conditions(variable, value)
    formula = schema.conclusion
    antecedent, consequent = formula.args if formula.op == "implies" else (TRUE, formula)
    conditions += (_instantiate_term(premise, values, is_premise=True) for premise in get_conjuncts(antecedent))
    instance = make_implies(make_and(*conditions), _instantiate_term(consequent, values, is_premise=False))
    return make_theorem("instantiate", instance, [schema])


def _instantiate_term(term: Term, values: SchemaValues, is_premise: bool) -> Term:
    """Return the instance of `term`. If `is_premise`, an equation between identical terms becomes TRUE."""
    if not term.args:
        value = values.get(term, term)
        if isinstance(value, Lambda):
            raise RuleError(t"{term} is not applied, so its value cannot be a function")
        return value
    if term.op in ("apply", "matrix_apply") and isinstance(function := values.get(term.args[0]), Lambda):
        return function.apply_to([_instantiate_term(arg, values, is_premise) for arg in term.args[1:]], term.data)
    args = [_instantiate_term(arg, values, is_premise) for arg in term.args]
    if term.op in BINDERS:
        variable, body = term.args[:2]
        require(args[0].op == "var" and args[0].sort == variable.sort, t"cannot rename {variable} to {args[0]}")
        for other in body.free - {variable}:
            require(args[0] not in values.get(other, other).free, t"{args[0]} occurs free in the value of {other}")
    if is_premise and term.op == "eq" and args[0] is args[1]:
        return TRUE
    return CONSTRUCTORS[term.op](*args) if term.op in CONSTRUCTORS else make_term(term.op, *args, data=term.data)
