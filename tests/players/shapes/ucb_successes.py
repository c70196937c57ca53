"""Counts a pull when it selects, and is told of successes only."""

import numpy as np


class UCB1:
    def __init__(self, n_arms):
        self.pulls, self.wins = np.zeros(n_arms), np.zeros(n_arms)

    def select(self):
        arm = self._index().argmax() if self.pulls.all() else self.pulls.argmin()
        self.pulls[arm] += 1
        return arm

    def _index(self):
        return self.wins / self.pulls + np.sqrt(2 * np.log(self.pulls.sum()) / self.pulls)

    def reward(self, chosen_arm):
        self.wins[chosen_arm] += 1
