"""Lists, a helper for its rate, and methods that only report."""

from math import e, exp, log, sqrt

import numpy as np


def computeGamma(arms, rounds):
    return min(1, sqrt(arms * log(arms) / rounds / (e - 1)))


class Exp3Algo:
    def __init__(self, K, T):
        self.K, self.gamma, self.weights = K, computeGamma(K, T), [1.0] * K
        self.chances = self.pulled = None

    def get_next_arm(self):
        scale = (1 - self.gamma) / sum(self.weights)
        self.chances = [scale * each + self.gamma / self.K for each in self.weights]
        self.pulled = np.random.choice(list(range(self.K)), p=self.chances)
        return self.pulled

    def give_reward(self, reward):
        gain = reward / self.chances[self.pulled]
        self.weights[self.pulled] *= exp(gain * self.gamma / self.K)

    def get_log_headers(self):
        return [f"arm {i}" for i in range(self.K)]

    def get_timestep_log(self):
        return list(self.weights)
