"""Sample short sequences that satisfy their hypotheses: bounds on entries, recurrences and constraints on sums."""

from collections.abc import Collection, Iterator, Sequence

from symvc.automation.batch_evaluator import BatchEvaluator, Column
from symvc.automation.refutation.point_sampler import MODERATE_PROFILE, PointSampler, make_ranges, split_quantifiers
from symvc.automation.term_analysis import split_integer_offset
from symvc.kernel.oracles import balls
from symvc.kernel.ranges import RangeAnalysis
from symvc.kernel.terms import (
    INTEGER,
    ONE,
    Term,
    get_conjuncts,
    get_free_variables,
    is_number,
    iter_subterms,
    make_number,
    make_term,
    make_variable,
    substitute,
)
from symvc.kernel.theorem import derive_assumption

ROW_COUNT, MAX_LENGTH, MAX_INDEX = 24, 7, 100
ANY_INDEX = make_variable("#i", INTEGER)
type EntryPosition = tuple[int, ...]


def sample_with_sequences(sampler: PointSampler, facts: Collection[Term]) -> BatchEvaluator:
    """Return points that satisfy the hypotheses of `sampler`, with values for the variables of `facts`."""
    return _LazySequenceSampler(sampler, facts).make_evaluator()


def extend_sequence_sample(evaluator: BatchEvaluator, facts: Collection[Term], sampler: PointSampler) -> BatchEvaluator:
    """Reuse the points of `evaluator`, which satisfy `facts`, for the further hypotheses of `sampler`."""
    columns = {x: evaluator.evaluate(x) for x in get_free_variables(*facts) if is_number(x)}
    new_facts = [fact for fact in sampler.hypotheses if fact not in facts]
    points = BatchEvaluator(evaluator.rows, columns, evaluator.source)
    return PointSampler(new_facts, sampler.ranges).extend_points(points)


class _LazySequenceSampler:
    """Samples each sequence entry on first access, at all points at once."""

    def __init__(self, sampler: PointSampler, facts: Collection[Term]) -> None:
        self.facts = [fact for fact in sampler.hypotheses if "apply" in fact.ops]
        scalar_facts = [fact for fact in sampler.hypotheses if "apply" not in fact.ops]
        scalar_sampler = PointSampler(scalar_facts, sampler.ranges, sampler.rigid_symbols, profile=MODERATE_PROFILE)
        scalars = scalar_sampler.sample(3 * ROW_COUNT)
        numbers = [x for x in get_free_variables(*facts) if is_number(x)]
        sizes = [scalars.evaluate(x) for x in numbers if x.sort == INTEGER]
        positions = range(len(scalars))
        short_positions = [p for p in positions if not any(abs(size[p]) > MAX_LENGTH for size in sizes)]
        selected = (short_positions or positions)[:ROW_COUNT]
        scalars = scalars.select_rows([position in selected for position in positions])
        self.rigid_symbols = sampler.rigid_symbols
        self.scalars, self.row_positions = scalars, {row: position for position, row in enumerate(scalars.rows)}
        self.evaluator = BatchEvaluator(scalars.rows, {x: scalars.evaluate(x) for x in numbers}, self._get_values)
        universals = (f for f in self.facts if f.op == "forall" and is_number(f.args[0]))
        instances = (substitute(f.args[1], {f.args[0]: ANY_INDEX}) for f in universals)
        bodies = (instance.args[1] if instance.op == "implies" else instance for instance in instances)
        parts = [derive_assumption(part) for body in bodies for part in get_conjuncts(body)]
        self.entry_ranges = RangeAnalysis()
        for part in 2 * parts:
            self.entry_ranges.add_fact(part)
        self.entry_cache: dict[tuple[Term, EntryPosition], Column] = {}
        self.scales: dict[Term, Column | None] = {}

    def make_evaluator(self) -> BatchEvaluator:
        facts = [fact for fact in self.facts if "converges" not in fact.ops]
        rows = zip(*(self.evaluator.evaluate_formula(fact, use_tolerance=True) for fact in facts), strict=True)
        return self.evaluator.select_rows([False not in truths for truths in rows])

    def _get_values(self, unknown: Term, indices: Sequence[Column], rows: Sequence[int]) -> Column:
        if unknown.op != "apply" or unknown.args[0] in self.rigid_symbols:
            return self.scalars.source(unknown, indices, rows)
        function, column = unknown.args[0], []
        scale = self._get_scale(function)
        for row, *position in zip(rows, *indices, strict=True):
            if all(index.is_integer() and abs(index) < MAX_INDEX for index in position):
                entries = self._sample_entry(function, tuple(int(index.unique_fmpz()) for index in position))
                entry = entries[self.row_positions[row]]
                column.append(entry if scale is None else entry * scale[self.row_positions[row]])
            else:
                column.append(balls.NAN)
        return column

    def _sample_entry(self, function: Term, position: EntryPosition) -> Column:
        if (function, position) not in self.entry_cache:
            self.entry_cache[function, position] = [balls.NAN] * len(self.evaluator)  # guards against cycles
            variable = make_variable(f"{function.name}{position}")
            constraints = [c for f in self.facts for c in _iter_entry_constraints(f, function, position, variable)]
            unary_constraints = [constraint for constraint in constraints if constraint.free == {variable}]
            ranges = make_ranges([*unary_constraints, *self._iter_implied_bounds(function, variable)])
            sampler = PointSampler(constraints, ranges, profile=MODERATE_PROFILE)
            evaluator = self._make_uncached_evaluator()
            self.entry_cache[function, position] = sampler.sample_column(evaluator, variable, constraints)
        return self.entry_cache[function, position]

    def _iter_implied_bounds(self, function: Term, variable: Term) -> Iterator[Term]:
        """Yield the bounds implied through other sequences, as in a[i] <= b[i] <= 1."""
        lo, hi, lo_open, hi_open = self.entry_ranges.get_range(make_term("apply", function, ANY_INDEX))
        if lo is not None:
            yield make_number(lo) < variable if lo_open else make_number(lo) <= variable
        if hi is not None:
            yield variable < make_number(hi) if hi_open else variable <= make_number(hi)

    def _make_uncached_evaluator(self) -> BatchEvaluator:
        columns = {x: column for x, column in self.evaluator.columns.items() if x.op == "var"}
        return BatchEvaluator(self.evaluator.rows, columns, self._get_values)

    def _get_scale(self, function: Term) -> Column | None:
        """Return the factor by which to scale the entries of `function` to satisfy a hypothesis on a sum of powers."""
        if function not in self.scales:
            self.scales[function] = None
            for fact in (fact for fact in self.facts if fact.op in ("eq", "le")):
                for total, target in (fact.args, fact.args[::-1]) if fact.op == "eq" else (fact.args,):
                    power = _get_entry_exponent(total.args[1], function) if total.op == "sum" else None
                    if power is not None and function not in target.free:
                        scale = (target / total) ** (1 / power)
                        self.scales[function] = self._make_uncached_evaluator().evaluate(scale)
        return self.scales[function]


def _get_entry_exponent(body: Term, function: Term) -> Term | None:
    entry, power = body.args if body.op == "pow" and body.args[1].op == "num" else (body, ONE)
    entry = entry.args[0] if entry.op == "abs" else entry
    return power if entry.op == "apply" and entry.args[0] is function else None


def _iter_entry_constraints(fact: Term, function: Term, position: EntryPosition, variable: Term) -> Iterator[Term]:
    """Yield the constraints of `fact` whose last entry is the one at `position`. Quantifier ranges are ignored."""
    bound_variables, body = split_quantifiers(fact)
    for part in (part for part in get_conjuncts(body) if part.op in ("lt", "le", "eq")):
        entries = [entry for entry in iter_subterms(part, under_binders=False) if entry.op == "apply"]
        last = max(entries, key=lambda e: (e.args[0].name, split_integer_offset(e.args[-1])[1]), default=None)
        if last is None or last.args[0] is not function or len(last.args) != len(position) + 1:
            continue
        shifts = [split_integer_offset(index) for index in last.args[1:]]
        values = {start: make_number(index - shift) for (start, shift), index in zip(shifts, position, strict=True)}
        if all(start in bound_variables or start is value for start, value in values.items()):
            bindings = {start: value for start, value in values.items() if start in bound_variables}
            instance = substitute(substitute(part, {last: variable}), bindings)
            is_first = any(other.args[0] is function and min(position) <= 0 for other in entries if other is not last)
            if instance.free.isdisjoint(bound_variables) and not is_first:
                yield instance
