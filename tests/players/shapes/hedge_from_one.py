"""Ignores a context, takes rewards, and draws an action that it counts from 1."""

import numpy as np


class Policy:
    def __init__(self, num_contexts, num_arms):
        self.num_contexts, self.num_arms = num_contexts, num_arms


class Hedge(Policy):
    def __init__(self, num_contexts, num_arms, T):
        super().__init__(num_contexts, num_arms)
        self.earned, self.rate = np.zeros(num_arms), (np.log(num_arms) / T) ** 0.5

    def decision(self, context=None):
        raw = np.exp(self.rate * self.earned)
        return 1 + np.random.choice(self.num_arms, p=raw / raw.sum())

    def feedback(self, rewards):
        self.earned += rewards
