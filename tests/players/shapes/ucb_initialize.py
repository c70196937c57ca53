"""Has no state until `initialize`, and breaks ties with numpy's global coins."""

import numpy as np


class UCB1:
    def __init__(self, K):
        self.K = K

    def initialize(self):
        self.pulls, self.means = np.zeros(self.K), np.zeros(self.K)

    def select_arm(self):
        if not self.pulls.all():
            return self.pulls.argmin()
        index = self.means + np.sqrt(2 * np.log(self.pulls.sum()) / self.pulls)
        return np.random.choice(np.flatnonzero(index == index.max()))

    def update(self, arm, reward):
        self.pulls[arm] += 1
        self.means[arm] += (reward - self.means[arm]) / self.pulls[arm]
