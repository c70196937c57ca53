"""Draws one action with numpy's global coins, sees every loss, and has an unguarded demo."""

import matplotlib.pyplot as plt
import numpy as np


class WeightedMajority:
    def __init__(self, n_arms, eta=0.2):
        self.weights, self.eta = np.ones(n_arms), eta

    def select_arm(self):
        return np.random.choice(len(self.weights), p=self.weights / sum(self.weights))

    def update(self, loss_vector):
        self.weights *= np.power(1 - self.eta, loss_vector)


def simulate_weighted_majority(T=10000, K=10):
    player, paid = WeightedMajority(K), []
    for row in np.random.rand(T, K):
        paid.append(row[player.select_arm()])
        player.update(row)
    return paid


plt.plot(np.cumsum(simulate_weighted_majority()))
plt.savefig("plots/losses.png")
