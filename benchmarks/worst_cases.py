"""How much of Hedge's exact worst case `arena worst` finds, with Hedge as a black box."""

import functools
import itertools
import math
import time

import numpy as np

import arena
from benchmarks.measuring import show
from benchmarks.players import AnytimeHedge, Hedge

SIZES = ((2, 10), (2, 50), (2, 200), (3, 10), (3, 50), (4, 10), (4, 50))


def exact(N: int, T: int, anytime: bool) -> float:
    """By dynamic programming over the gaps between the experts' totals, for 0/1 losses."""
    losses = np.array(list(itertools.product((0, 1), repeat=N))[:-1])

    @functools.cache
    def regret(t: int, gaps: tuple[int, ...]) -> float:
        if t > T:
            return 0.0
        weights = np.exp(-math.sqrt(8 * math.log(N) / (t if anytime else T)) * np.array(gaps))
        costs, after = losses @ weights / weights.sum(), np.sort(losses + gaps).tolist()
        return max(
            cost - row[0] + regret(t + 1, tuple(gap - row[0] for gap in row))
            for cost, row in zip(costs.tolist(), after, strict=True)
        )

    return regret(1, (0,) * N)


def hedge() -> None:
    rows = []
    for (N, T), learner in itertools.product(SIZES, (Hedge, AnytimeHedge)):
        started = time.perf_counter()
        found = arena.worst(learner, problem="experts", params={"N": N, "T": T})
        seconds, best = time.perf_counter() - started, exact(N, T, learner is AnytimeHedge)
        theorem = math.sqrt(T * math.log(N) / 2) * (1.5 if learner is AnytimeHedge else 1)
        assert found.value <= theorem
        figures = f"{best:.3f}", f"{found.value:.3f}", f"{found.value / best:.1%}"
        rows.append([learner.__name__, N, T, *figures, found.exact, f"{seconds:.0f}"])
    show("Worst regret", ["", "N", "T", "0/1 optimum", "found", "share", "exact", "s"], rows)


MEASURES = (hedge,)
