"""Remembers its own pull, so that the update takes the reward alone."""

import numpy as np


class Exp3:
    def __init__(self, num_arms, gamma=0.0):
        self.weights, self.gamma, self.K = np.ones(num_arms), gamma, num_arms

    def sample(self):
        self.p = self.gamma / self.K + (1 - self.gamma) * self.weights / self.weights.sum()
        self.last = np.random.choice(self.K, p=self.p)
        return self.last

    def update_weights(self, reward):
        estimate = reward / self.p[self.last]
        self.weights[self.last] *= np.exp(estimate * self.gamma / self.K)
