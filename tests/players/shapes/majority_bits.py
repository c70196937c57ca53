"""Calls the number of experts `d`, compares advice with `==`, and learns only from mistakes."""

import matplotlib.pyplot as plt
import numpy as np


class WeightedMajority:
    def __init__(self, d, eps):
        self.w, self.kept, self.wrong = np.ones(d), 1 - eps, []

    def predict(self, xt):
        return 1 if 2 * self.w[xt == 1].sum() > self.w.sum() else 0

    def update(self, xt, yt):
        self.wrong.append(self.predict(xt) != yt)
        if self.wrong[-1]:
            self.w[xt != yt] *= self.kept

    def weight(self):
        return self.w

    def mistakeHistory(self):
        return self.wrong


class RunExperiment:
    def __init__(self, x, y, eps=0.1):
        self.pairs, self.algo = zip(x, y, strict=True), WeightedMajority(len(x[0]), eps)

    def run(self):
        for pair in self.pairs:
            self.algo.update(*pair)
        return self.algo.mistakeHistory()


if __name__ == "__main__":
    plt.plot(np.cumsum(RunExperiment(np.loadtxt("x.txt"), np.loadtxt("y.txt")).run()))
    plt.show()
