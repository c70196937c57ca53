"""Settings without defaults, Boolean labels, a raw score, and helpers beside the update."""

import numpy as np


class Winnow2:
    def __init__(self, weight_scaler: float, threshold: float, num_features: int):
        self.factor, self.threshold = weight_scaler, threshold
        self.weights = np.ones(num_features)

    def predict_prob(self, X):
        return np.dot(X, self.weights)

    def predict(self, X):
        return self.threshold < self.predict_prob(X)

    def adjust_weights(self, X, scale_func):
        return self.weights * scale_func(1.0, self.factor) ** np.asarray(X)

    def promote_weights(self, X):
        return self.adjust_weights(X, np.multiply)

    def demote_weights(self, X):
        return self.adjust_weights(X, np.divide)

    def run_training_iteration(self, X, y: bool):
        if self.predict(X) != y:
            self.weights = self.promote_weights(X) if y else self.demote_weights(X)

    def fit(self, X, y):
        for pair in zip(X, y, strict=False):
            self.run_training_iteration(*pair)
