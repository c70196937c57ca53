"""No sizes: a class gets its weights when its label first comes."""

import numpy as np


class OnlinePerceptron:
    def __init__(self):
        self.rows = {}

    def partial_fit_one(self, x, y):
        x = np.array(x, dtype=float)
        self.rows.setdefault(y, np.zeros(len(x)))
        if (said := self.predict_one(x)) != y:
            self.rows[y] += x
            self.rows[said] -= x

    def predict_one(self, x):
        return max(self.rows, key=lambda label: np.dot(self.rows[label], x), default=0)

    def predict_proba_one(self, x):
        return {label: float(label == self.predict_one(x)) for label in self.rows}
