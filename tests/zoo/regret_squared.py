"""Experts and linear regression under the squared loss."""

import numpy as np

from zoo import Case


class WeightedMean:
    eta = 0.5

    def __init__(self, N):
        self.totals = np.zeros(N)

    def weights(self):
        weights = np.exp(self.eta * (self.totals.min() - self.totals))
        return weights / weights.sum()

    def predict(self, x):
        return self.weights() @ x

    def update(self, x, y):
        self.totals += (x - y) ** 2


class HastyMean(WeightedMean):
    """The rate 2 is safe for the aggregating algorithm's prediction, but not for the mean."""

    eta = 2


class Aggregating(HastyMean):
    def predict(self, x):
        g = [-np.log(self.weights() @ np.exp(-2 * (x - y) ** 2)) / 2 for y in (0, 1)]
        return 0.5 + (g[0] - g[1]) / 2


class ChargesAbsoluteLoss(Aggregating):
    def update(self, x, y):
        self.totals += abs(x - y)


class RoundsTheOutcome(Aggregating):
    def update(self, x, y):
        super().update(x, round(y))


class ForgetsToHalve(Aggregating):
    def predict(self, x):
        return 2 * super().predict(x) - 0.5


class SquaredLeader(WeightedMean):
    def predict(self, x):
        return x[self.totals.argmin()]


class Ridge:
    def __init__(self, d, a):
        self.A = a * np.eye(d)
        self.b = np.zeros(d)

    def predict(self, x):
        return x @ np.linalg.solve(self.A, self.b)

    def update(self, x, y):
        self.A += np.outer(x, x)
        self.b += y * x


class ClippedRidge(Ridge):
    def __init__(self, d, a, Y):
        super().__init__(d, a)
        self.Y = Y

    def predict(self, x):
        return min(max(super().predict(x), -self.Y), self.Y)


class Forward(Ridge):
    def predict(self, x):
        return x @ np.linalg.solve(self.A + np.outer(x, x), self.b)


class IgnoresThePenalty(Forward):
    def __init__(self, d):
        super().__init__(d, 1.0)


class Diagonal(Ridge):
    def predict(self, x):
        return x @ (self.b / (self.A.diagonal() + x * x))


class Forgetful(Forward):
    def update(self, x, y):
        self.b *= 0.99
        super().update(x, y)


class WidrowHoff:
    """The step 1/(2a) makes the usual term |u|²/(2·step) the comparator's own penalty."""

    def __init__(self, d, a):
        self.w = np.zeros(d)
        self.a = a

    def predict(self, x):
        return self.w @ x

    def update(self, x, y):
        self.w += (y - self.w @ x) * x / self.a


class NormalEquations:
    def fit(self, X, y):
        self.w = np.linalg.inv(X.T @ X) @ X.T @ y
        return self

    def predict(self, X):
        return X @ self.w


MIXABLE = "regret <= log(N) / 2"
FORWARD = "regret <= Y**2 * d * log(1 + T * R**2 / (a * d))"
CLIPPED = "regret <= 4 * Y**2 * d * log(1 + T * R**2 / (a * d))"


def experts(name, learner, claim, verdict="refuted", **more):
    return Case(name, learner, "squared-experts", claim, verdict, **more)


def regression(name, learner, claim, verdict="refuted", **more):
    return Case(name, learner, "linear-regression", claim, verdict, **more)


CASES = [
    experts("the weighted mean at the aggregating rate", HastyMean, MIXABLE),
    experts("the weighted mean claims the aggregating bound", WeightedMean, MIXABLE),
    experts("aggregating that charges the absolute loss", ChargesAbsoluteLoss, MIXABLE),
    experts("aggregating that rounds the outcome", RoundsTheOutcome, MIXABLE),
    experts("the leader claims a log regret", SquaredLeader, "regret <= 8 * (1 + log(T))"),
    experts(
        "aggregating that forgets to halve",
        ForgetsToHalve,
        "regret <= T",
        "fault",
        says="numbers in [0, 1]",
    ),
    experts("the weighted mean", WeightedMean, "regret <= 2 * log(N)", "not-refuted"),
    experts("aggregating", Aggregating, MIXABLE, "not-refuted"),
    regression("online ridge claims the forward bound", Ridge, FORWARD),
    regression("online ridge without clipping", Ridge, CLIPPED),
    regression("clipped ridge claims the forward bound", ClippedRidge, FORWARD),
    regression("forward ridge that ignores the penalty", IgnoresThePenalty, FORWARD),
    regression("forward ridge with a diagonal matrix", Diagonal, FORWARD),
    regression("forward ridge that forgets old labels", Forgetful, FORWARD),
    regression(
        "forward ridge claims a bound free of d", Forward, "regret <= Y**2 * log(1 + T * R**2 / a)"
    ),
    regression(
        "forward ridge claims a bound linear in Y",
        Forward,
        "regret <= Y * d * log(1 + T * R**2 / (a * d))",
    ),
    regression("Widrow-Hoff claims a log regret", WidrowHoff, FORWARD, where="a >= R**2"),
    regression(
        "least squares claims the Gaussian rate for every distribution",
        "least-squares",
        "E[excess_risk] <= 4 * Y**2 * d / m",
    ),
    regression(
        "normal equations on a singular sample",
        NormalEquations,
        "training_error >= 0",
        "fault",
        says="Singular",
    ),
    regression("forward ridge", Forward, FORWARD, "not-refuted"),
    regression("clipped ridge", ClippedRidge, CLIPPED, "not-refuted"),
    regression(
        "Widrow-Hoff", WidrowHoff, "regret <= R**2 * loss / a", "not-refuted", where="a >= R**2"
    ),
]
