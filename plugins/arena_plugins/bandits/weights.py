"""Exponential weights, and a draw from them."""

from __future__ import annotations

import numpy as np

from arena import Array


def exponential_weights(losses: Array, rate: float) -> Array:
    """Probabilities in proportion to exp(−rate·loss), made afresh so that none overflows."""
    weights = np.exp(rate * (losses[losses.argmin()] - losses))
    return np.asarray(weights / np.add.reduce(weights))


def draw(p: Array, rng: np.random.Generator) -> int:
    """An index of positive probability, several times as fast as `rng.choice`."""
    edges = np.add.accumulate(p)
    return int(edges.searchsorted(rng.random() * edges[-1], side="right"))
