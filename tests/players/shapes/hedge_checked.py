"""Checks its inputs, returns the next distribution, and has a subclass that draws."""

from __future__ import annotations

import numpy as np


class Hedge:
    def __init__(self, n_experts: int, learning_rate: float) -> None:
        if not learning_rate > 0:
            raise ValueError("the rate is not positive")
        self.totals, self.rate = np.zeros(n_experts), learning_rate

    def distribution(self) -> np.ndarray:
        raw = np.exp(self.rate * (self.totals.min() - self.totals))
        return raw / raw.sum()

    def expected_loss(self, losses: np.ndarray) -> float:
        return float(np.dot(losses, self.distribution()))

    def update(self, losses: np.ndarray) -> np.ndarray:
        if np.shape(losses) != self.totals.shape:
            raise ValueError("one loss for each expert")
        self.totals += losses
        return self.distribution()


class RandomizedWeightedMajority(Hedge):
    def sample(self, rng: np.random.Generator) -> int:
        return int(rng.multinomial(1, self.distribution()).argmax())
