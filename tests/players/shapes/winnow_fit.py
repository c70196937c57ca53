"""One pass in `fit`, whose arguments are in lower case, with predictions as floats."""

import numpy as np


class Winnow:
    def __init__(self):
        self.weights = None

    def fit(self, x, y):
        self.weights = np.ones(x.shape[1])
        for i, row in enumerate(x):
            if self.predict(row) != y[i]:
                self.weights[row == 1] *= 2 if y[i] == 1 else 0.5

    def predict(self, x):
        return 1.0 * (np.dot(x, self.weights) >= self.weights.size)

    def score(self, x, y):
        return (y == self.predict(x)).mean()
