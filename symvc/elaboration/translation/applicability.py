"""Decide whether a step is about real numbers in their usual notation, and record the presumptions that this needs."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from symvc.documents.formulas.declarations import ALL_NAMES, THEORIES
from symvc.documents.formulas.spelling import Spelling
from symvc.documents.formulas.surface_terms import PROBABILITY_OPS, get_symbol, is_name, split_binder
from symvc.elaboration.discourse.facts import DocumentStep, Fact, Lifetime, StepContext
from symvc.elaboration.sorts import SortTable
from symvc.elaboration.translation import calculus
from symvc.kernel.trees import get_sort_key, iter_subterms
from symvc.syntax.surface import CALCULUS_BINDERS, RANGE_BINDERS, Node, make_variable

CONVENTION_ORIGIN = "convention"
DIFFERENTIAL = re.compile(r"(?:^|\\[,;: ]|[=+-] ?)(?:d|\\mathrm ?\{?d\}?) ?[A-Za-z(\\]")
VECTOR_PRODUCT = re.compile(r"\\(?:times|otimes|odot|wedge)(?![a-z])")


@dataclass
class Applicability:
    unsupported_notation: str = ""  # why the step cannot be read as real arithmetic
    presumptions: dict[str, Fact | str] = field(default_factory=dict)  # each with its origin
    blocking_reason: str = ""  # why a counterexample would not be trusted

    def add_presumption(self, text: str, origin: Fact | str) -> None:
        """Record the presumption `text`, and block refutation, since a counterexample would depend on it."""
        self.presumptions[text] = origin
        self.blocking_reason = self.blocking_reason or f"it is not certain that {text}"


def list_operands(term: Node, is_inside_vectors: bool = False) -> Iterator[Node]:
    """Yield the names to which `term` applies arithmetic. With `is_inside_vectors`, also those inside norms."""
    if is_name(term):
        yield term
    elif term.op in PROBABILITY_OPS:
        yield from list_operands(term.args[0], is_inside_vectors)
    elif term.op == "tex.over":
        yield from list_operands(split_binder(term)[1], is_inside_vectors)
    elif not term.op.startswith("tex.") or term.op in ("tex.transpose", "tex.approx", "tex.cases", *CALCULUS_BINDERS):
        for argument in term.args[term.op in RANGE_BINDERS :]:
            yield from list_operands(argument, is_inside_vectors)
    elif is_inside_vectors and term.op in ("tex.norm", "tex.inner"):
        for argument in term.args[: 1 if term.op == "tex.norm" else 2]:
            yield from list_operands(argument, is_inside_vectors)


class ApplicabilityChecker:
    def __init__(self, step: DocumentStep, claim: Node, context: StepContext, arrays: Collection[str] = ()) -> None:
        """`claim` is a reading of `step` with its definitions unfolded, and `arrays` name its vectors and matrices."""
        self.step, self.claim, self.context = step, claim, context
        self.arrays = arrays
        self.parts = list(iter_subterms(claim))
        self.sorts = SortTable(claim, context)
        # An entry A_{ij} of a matrix is a number.
        operands = (operand for operand in list_operands(claim, is_inside_vectors=True) if len(operand.args) < 3)
        self.names = [operand for operand in operands if not self.sorts.is_function_call(operand)]
        self.operands = sorted(set(map(get_symbol, self.names)), key=get_sort_key)
        self.result = Applicability()

    def check_claim(self) -> Applicability:
        self.result.unsupported_notation = self._find_theory() or self._find_vector_product() or self._find_set_use()
        self._check_vector_notation()
        self._check_notation()
        self._check_names()
        for presumption in calculus.iter_presumptions(self.claim, self.context):
            self.result.add_presumption(presumption, CONVENTION_ORIGIN)
        return self.result

    def _find_theory(self) -> str:
        for fact in reversed(self.context.find_declarations(self.operands, THEORIES)):
            if fact.kind != "matrices" or get_symbol(fact.formula.args[0]).name not in self.arrays:
                return THEORIES[fact.kind]
        bounds = (
            fact.formula for fact in (*self.context.facts, *self.context.expired) if "tex.norm" in fact.formula.ops
        )
        radii = {name for bound in bounds if bound.op == "le" for name in list_operands(bound.args[1])}
        numbers = [name for name in self.names if get_symbol(name).name not in self.arrays and name not in radii]
        for fact in self.context.get_declarations(ALL_NAMES, *THEORIES):
            if fact.kind == "matrices":
                is_general = fact.lifetime is Lifetime.DOCUMENT and not all(map(self.sorts.is_number, numbers))
                if not self.arrays and (is_general or any(map(self.sorts.may_be_matrix, numbers))):
                    self.result.add_presumption(f"it is not about {THEORIES[fact.kind]}", fact)
            elif fact.is_stated:
                return THEORIES[fact.kind]
            else:
                self.result.add_presumption(f"it is not about {THEORIES[fact.kind]}", fact)
        return ""

    def _find_vector_product(self) -> str:
        """The parser reads a cross product as an ordinary one."""
        products = (part.args for part in self.parts if part.op == "mul")
        pairs = (pair for factors in products for pair in pairwise(factors) if "tex.transpose" not in pair[0].ops)
        has_pair = any(
            all(any(name.name in self.arrays and name.name[0].islower() for name in factor.free) for factor in pair)
            for pair in pairs
        )
        return "this product of vectors" if has_pair and VECTOR_PRODUCT.search(self.step.written) else ""

    def _find_set_use(self) -> str:
        sizes = {part.args[0] for part in self.parts if part.op == "abs"}
        events = {name for part in self.parts if part.op == "tex.P" for name in part.free}
        for name in (name for name in self.operands if name not in sizes and name not in events):
            if self.context.get_declarations(name, "set", "class") and not self.sorts.is_number(name):
                return "arithmetic on sets"
        return ""

    def _check_vector_notation(self) -> None:
        ops, context = self.claim.ops, self.context
        if "tex.inner" in ops:
            for fact in context.get_declarations(ALL_NAMES, "other_inner_product"):
                self.result.add_presumption("its inner product is the real dot product", fact)
        if "tex.transpose" in ops:
            for fact in context.get_declarations(ALL_NAMES, "row_vectors"):
                self.result.add_presumption("its vectors are columns", fact)

    def _check_notation(self) -> None:
        result, source = self.result, self.step.written
        bases = self.context.get_declarations(ALL_NAMES, "log_base", "unknown_base")
        has_logarithm = not self.claim.ops.isdisjoint({"log", "logbase"})
        is_explicit = r"\log" not in source and not self.step.readings[0].ops.isdisjoint({"log", "logbase"})
        if bases and has_logarithm and not is_explicit:
            if bases[-1].kind == "unknown_base":
                result.add_presumption("its logarithms are natural", bases[-1])
            elif not bases[-1].is_stated:
                result.add_presumption("its logarithms have the base given earlier", bases[-1])
        for fact in self.context.get_declarations(ALL_NAMES, "unusual_notation"):
            result.add_presumption("its notation has the usual meaning", fact)
        for fact in self.context.get_declarations(ALL_NAMES, "redefined"):
            if (sign := fact.formula.args[1].name) in source:
                result.add_presumption(f"{sign} has its usual meaning", fact)
        for name, ops in (("e", {"e", "exp"}), ("pi", {"pi"})):
            for fact in self.context.get_declarations(make_variable(name), "variable"):
                if not ops.isdisjoint(self.claim.ops):
                    result.add_presumption(f"{name} is the constant here", fact)
                elif make_variable(name) in self.claim.free and not fact.is_stated:
                    result.add_presumption(f"{name} is still a variable", fact)

    def _check_names(self) -> None:
        result, context = self.result, self.context
        scalars = {get_symbol(operand) for operand in list_operands(self.claim)} & _list_arithmetic(self.parts)
        for name in (name for name in self.operands if name in scalars and name.name not in self.arrays):
            declarations = context.get_declarations(name, "unsorted", "member")
            has_known_sort = self.sorts.is_number(name) or context.get_declarations(name, "vector", "random")
            if declarations and not has_known_sort:
                result.add_presumption(f"{name.name} is a real number", CONVENTION_ORIGIN)
        if any(
            fact.is_range and not fact.kind and name.name in self.arrays
            for fact in context.facts
            for name in fact.subjects
        ):
            for name in (name for name in self.operands if Spelling.MATRIX.matches(name.name)):
                if name.name not in self.arrays:  # in this text, A > 0 may say that A is positive definite
                    result.add_presumption(f"{name.name} is a real number", CONVENTION_ORIGIN)
        unintroduced = {name.name for name in self.claim.free if not any(name in f.subjects for f in context.facts)}
        unintroduced -= set(self.arrays)
        if make_variable("i") in self.operands and "i" in unintroduced:
            result.add_presumption("i is a real number", CONVENTION_ORIGIN)
        if make_variable("I") in self.operands and "I" in unintroduced:
            result.blocking_reason = result.blocking_reason or "I may be the identity"
        if "d" in unintroduced and len(DIFFERENTIAL.findall(self.step.written)) > 1:
            result.blocking_reason = result.blocking_reason or "d may be a differential"


def _list_arithmetic(parts: Iterable[Node]) -> set[Node]:
    """Return the names that are operands of something other than `abs`, which may be the size of a set."""
    operators = (part for part in parts if part.op != "abs" and not part.op.startswith("tex.") and part.op != "apply")
    return {get_symbol(argument) for part in operators for argument in part.args if is_name(argument)}
