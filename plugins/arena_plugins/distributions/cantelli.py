"""Where to cut an unbiased estimate of a squared distance."""

from __future__ import annotations

import math


def cut(gap: float, variance: float, delta: float | None) -> float:
    """Halfway from the null's mean, 0, to the least mean of a far instance, `gap`.

    Given delta, no lower than the null exceeds with that probability, by Cantelli's inequality.
    """
    if delta is None:
        return gap / 2
    return max(gap / 2, math.sqrt(variance * (1 - delta) / delta)) if delta else math.inf


def cantelli_size(pairs: str, triples: str) -> str:
    """For claims: an m at which both errors are at most delta.

    The variance at the gap, over the square of half the gap, must be at most
    pairs/(m − 1)² + triples/(m − 1). Cantelli's inequality needs that to be delta/(1 − delta).
    """
    odds = "(1 - delta) / delta"
    return f"ceil(1 + {triples} * {odds} + sqrt({pairs} * {odds}))"
