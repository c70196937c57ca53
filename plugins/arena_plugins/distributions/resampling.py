"""Monte-Carlo and permutation p-values, which are valid at every sample size.

Under the null the observed statistic and B simulated ones are exchangeable, so the share of all
B + 1 that are at least the observed one is a p-value. Ties count against rejection, and every call
simulates afresh, since a reused table would tie one test's errors to the next one's.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

import attrs
import numpy as np

from arena import TOLERANCE, Array, Unfit, UsageError

RESAMPLES = 999
"""How many simulations a p-value rests on, unless its caller says otherwise."""

_LEAST_DELTA = 1e-6
_BATCH_CELLS = 2**20
_NUMPY_POPULATION = 10**9


def check_resolution(delta: float) -> None:
    if delta < _LEAST_DELTA:
        raise Unfit(f"A test by resampling needs delta ≥ {_LEAST_DELTA:g}, not {delta:g}.")


@attrs.frozen
class Resampling:
    """An observed statistic, large against the null, and a way to simulate it under the null."""

    observed: float
    simulate: Callable[[int], Array]
    """Gives that many independent values."""
    cells: int
    """How many numbers one simulation holds at a time."""

    def p_value(self, resamples: int) -> float:
        if not isinstance(resamples, int | np.integer) or resamples < 1:
            raise UsageError(f"resamples must be a whole number from 1, not {resamples!r}.")
        *_, reached = self._tally(resamples)
        return (1 + reached) / (resamples + 1)

    def accepts(self, delta: float) -> bool:
        """Is the p-value above delta? It takes about 5/delta simulations, or stops once it is."""
        check_resolution(delta)
        resamples = math.ceil(5 / delta - TOLERANCE) - 1
        return any(1 + r > delta * (resamples + 1) + TOLERANCE for r in self._tally(resamples))

    def _tally(self, resamples: int) -> Iterator[int]:
        """After each batch, how many simulations so far have reached the observed value."""
        bar = self.observed - TOLERANCE * max(1, abs(self.observed))
        done = reached = 0
        while done < resamples:
            batch = min(resamples - done, max(20, 4 * done), max(1, _BATCH_CELLS // self.cells))
            reached += int((self.simulate(batch) >= bar).sum())
            done += batch
            yield reached


def random_subsets(totals: Array, size: int, count: int, rng: np.random.Generator) -> Array:
    """`count` rows, each the counts of `size` items drawn without replacement from `totals`."""
    population = int(totals.sum())
    if population < _NUMPY_POPULATION:
        if population < 8 * len(totals):
            return rng.multivariate_hypergeometric(totals, size, count, method="count")
        return rng.multivariate_hypergeometric(totals, size, count)
    # Add or drop items by independent coins until the size is right. No step tells one item from
    # another, so all subsets of that size are equally likely.
    taken = np.zeros((count, len(totals)), dtype=np.int64)
    while (short := size - taken.sum(axis=1, keepdims=True)).any():
        pool = np.where(short > 0, totals - taken, taken)
        chance = np.abs(short) / np.maximum(1, pool.sum(axis=1, keepdims=True))
        taken += np.sign(short) * rng.binomial(pool, chance)
    return taken


def earlier_equals(draws: Array) -> tuple[Array, Array]:
    """Each row sorted, and for each draw how many before it are equal: its colliding pairs."""
    draws, index = np.sort(draws, axis=1), np.arange(draws.shape[1])
    firsts = np.where(np.diff(draws, axis=1, prepend=-1), index, 0)
    return draws, index - np.maximum.accumulate(firsts, axis=1)
