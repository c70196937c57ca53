"""How far an empirical distribution strays, and the tests that follow from it.

With m draws from n points its mean total variation is at most ½√((n − 1)/m). One draw moves it by
at most 1/m, so by McDiarmid's inequality it exceeds its mean by t with probability at most
exp(−2mt²). A distance to a property moves by no more than the distribution does.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from arena import Array

RADIUS = "(sqrt(n - 1) / 2 + sqrt(log(1 / delta) / 2))"
"""For claims: with probability 1 − delta the total variation is at most this, over √m."""

LEARNING_SIZE = f"floor({RADIUS}**2 / eps**2) + 1"
TESTING_SIZE = f"floor(4 * {RADIUS}**2 / eps**2) + 1"


def chance_of_straying(distance: float, samples: Sequence[Array]) -> float:
    """A bound on the chance that these samples' errors in total variation sum to `distance`."""
    sizes = [int(counts.sum()) for counts in samples]
    mean = sum(math.sqrt((samples[0].size - 1) / m) / 2 for m in sizes)
    return math.exp(-2 * max(0, distance - mean) ** 2 / sum(1 / m for m in sizes))
