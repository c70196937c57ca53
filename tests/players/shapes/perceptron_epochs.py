"""A batch `fit` that starts afresh, keeps the bias first among its weights, and prints."""

import numpy as np


class Perceptron:
    def __init__(self, l_rate=0.01, n_iter=10):
        self.rate, self.passes = l_rate, n_iter

    def fit(self, X, y):
        self.theta = np.zeros(len(X[0]) + 1)
        for done in range(self.passes):
            before = self.theta.copy()
            for row, label in zip(X, y, strict=True):
                if self.predict(row) != label:
                    self.theta += self.rate * label * np.append(1, row)
            print("pass", done)
            if (before == self.theta).all():
                break
        return self

    def predict(self, xi):
        return np.where(self.theta[0] + xi @ self.theta[1:] < 0, -1, 1)
