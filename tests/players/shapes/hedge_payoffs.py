"""Long names, the size last, payoffs for losses, and a share of uniform play."""

import numpy as np


class Exp3G:
    def __init__(self, gamma, eta, experts_count):
        self.share, self.rate, self.weights = gamma, eta, np.ones(experts_count)

    def get_current_expert_probabilities(self):
        greedy = self.weights / self.weights.sum()
        return greedy + self.share * (1 / greedy.size - greedy)

    def update_weights(self, expert_payoffs):
        self.weights = self.weights * np.exp(self.rate * expert_payoffs)
