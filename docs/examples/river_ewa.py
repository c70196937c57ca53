"""River's EWARegressor over given experts, judged by the theorem for its algorithm.

    arena fuzz docs/examples/river_ewa.py:RiverEWA

A weighted mean at River's default rate of 1/2 has regret at most 2·log(N) under the squared loss.
But River 0.27.0 starts every weight at 1 and normalises only after an update, so its first
prediction is the sum of the advice. Two experts say 1, it says 2, and the verdict is a fault.
"""

from river import base, ensemble

import arena


class Adviser(base.Regressor):
    """Expert i as a River model: it repeats feature i."""

    def __init__(self, i):
        self.i = i

    def learn_one(self, x, y):
        pass

    def predict_one(self, x):
        return x[self.i]


class RiverEWA:
    claims = (arena.Claim("regret <= 2 * log(N)", problem="squared-experts"),)

    def __init__(self, N):
        self.model = ensemble.EWARegressor([Adviser(i) for i in range(N)])

    def predict(self, x):
        return self.model.predict_one(dict(enumerate(x)))

    def update(self, x, y):
        self.model.learn_one(dict(enumerate(x)), y)
