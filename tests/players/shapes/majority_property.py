"""Takes rewards, shows its distribution as a property, and can draw from it."""

import numpy as np


class Wmr:
    def __init__(self, num_items: int, eta: float):
        assert 0 <= eta <= 0.5
        self._raw, self._eta = np.ones(num_items), eta

    @property
    def weights(self):
        return self._raw / self._raw.sum()

    def update(self, rewards):
        assert rewards.shape == self._raw.shape
        self._raw = self.weights * (1 + rewards * self._eta)

    def sample(self) -> int:
        return np.random.choice(self._raw.size, p=self.weights)
