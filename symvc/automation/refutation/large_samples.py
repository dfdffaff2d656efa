"""Sample models with two points and many draws, where a wrong constant in a tail bound shows."""

from typing import override

from flint import fmpq

from symvc.automation.refutation.finite_models import FiniteModelSampler
from symvc.kernel.terms import INTEGER, REAL

SAMPLE_SIZES = [fmpq(size) for size in (10, 16, 20, 20, 40, 40, 100, 200)]
REAL_LITERALS = "1/100 1/50 1/20 1/10 1/10 3/20 1/5 1/4 3/10 2/5 1/2 3/4 1 1 2 3 5 8 10 20"
REAL_VALUES = [fmpq(*map(int, item.split("/"))) for item in REAL_LITERALS.split()]
ODDS = (1, 1, 1, 3, 9, 49)


class LargeSampleSampler(FiniteModelSampler):
    @override
    def _choose_limits(self, attempt: int) -> tuple[int, int]:
        return 2, 20_000

    @override
    def _get_value_pools(self, max_size: int) -> dict[str, list[fmpq]]:
        return {REAL: REAL_VALUES, INTEGER: SAMPLE_SIZES}

    @override
    def _get_length(self, sample_sizes: list[int]) -> int:
        return 1  # the kernel evaluates a longer sample by its counts

    @override
    def _sample_weights(self, point_count: int, max_weight_count: int) -> list[int]:
        return self.random.sample([1, self.random.choice(ODDS)], 2)
