"""Batch learners of thresholds, intervals, boxes and tables."""

import numpy as np

from zoo import Case

PAC = "P[risk > eps] <= delta"
AGNOSTIC = "P[excess_risk > eps] <= delta"
USUAL = {"eps": 0.1, "delta": 0.05}
ONE_FACE = {"m": "ceil(log(1 / delta) / eps)"}
TWO_FACES = {"m": "ceil(2 * log(2 / delta) / eps)"}
ALL_FACES = {"m": "ceil(2 * d * log(2 * d / delta) / eps)"}
TABLE = {"table": [[int(x >= theta) for x in range(6)] for theta in range(7)]}
HOEFFDING = TABLE | {"m": "ceil(2 * log(size / delta) / eps**2)"}


class Threshold:
    def fit(self, X, y):
        self.theta = min(X[y == 1, 0], default=np.inf)
        return self

    def predict(self, X):
        return X[:, 0] >= self.theta


class StrictThreshold(Threshold):
    """It rejects the very point that it rests on, which no density reveals."""

    def predict(self, X):
        return X[:, 0] > self.theta


class ThresholdThatNeedsAPositive(Threshold):
    def fit(self, X, y):
        self.theta = X[y == 1, 0].min()
        return self


class RoundedThreshold(Threshold):
    def fit(self, X, y):
        self.theta = np.round(super().fit(X, y).theta, 2)
        return self


class MidpointThreshold(Threshold):
    """It can err on either side, each with probability at most (1 − eps)^m."""

    def fit(self, X, y):
        self.theta = (max(X[y == 0, 0], default=-np.inf) + min(X[y == 1, 0], default=9)) / 2
        return self


class Box:
    def fit(self, X, y):
        self.low = X[y == 1].min(axis=0, initial=2)
        self.high = X[y == 1].max(axis=0, initial=-1)
        return self

    def predict(self, X):
        return ((self.low <= X) & (self.high >= X)).all(axis=1)


class BoxWithoutAxis(Box):
    """One minimum and one maximum over all the coordinates."""

    def fit(self, X, y):
        self.low, self.high = X[y == 1].min(initial=2), X[y == 1].max(initial=-1)
        return self


class Erm:
    def __init__(self, table):
        self.table = table

    def fit(self, X, y):
        self.row = self.table[(self.table[:, X[:, 0]] != y).sum(axis=1).argmin()]
        return self

    def predict(self, X):
        return self.row[X[:, 0]]


class ErmOnDistinctExamples(Erm):
    def fit(self, X, y):
        distinct = np.unique(np.c_[X, y], axis=0)
        return super().fit(distinct[:, :1], distinct[:, 1])


CASES = [
    Case(
        "19: intervals-with-30",
        "tightest-interval",
        "intervals",
        PAC,
        "refuted",
        params=USUAL | {"m": 30},
    ),
    Case(
        "20: thresholds-with-28",
        "tightest-threshold",
        "thresholds",
        PAC,
        "refuted",
        params=USUAL | {"m": 28},
        budget=60_000_000,
    ),
    Case("boxes-with-no-d", "tightest-box", "boxes", PAC, "refuted", params=TWO_FACES),
    Case(
        "intervals-with-one-spacing",
        "tightest-interval",
        "intervals",
        "E[risk] <= 1 / (m + 1)",
        "refuted",
    ),
    Case("strict-threshold", StrictThreshold, "thresholds", PAC, "refuted", params=ONE_FACE),
    Case("rounded-threshold", RoundedThreshold, "thresholds", PAC, "refuted", params=ONE_FACE),
    Case(
        "threshold-needs-a-positive",
        ThresholdThatNeedsAPositive,
        "thresholds",
        PAC,
        "fault",
        params=ONE_FACE,
        says="ValueError",
    ),
    Case("box-without-axis", BoxWithoutAxis, "boxes", PAC, "refuted", params=ALL_FACES),
    Case("parities-with-no-d", "consistent", "parities", PAC, "refuted", params=ONE_FACE),
    Case(
        "erm-at-the-realizable-rate",
        "erm",
        "agnostic-finite",
        AGNOSTIC,
        "refuted",
        params=TABLE | {"m": "ceil(log(size / delta) / eps)"},
    ),
    Case(
        "erm-on-distinct-examples",
        ErmOnDistinctExamples,
        "agnostic-finite",
        AGNOSTIC,
        "refuted",
        params=HOEFFDING,
    ),
    Case(
        "thresholds-with-29", Threshold, "thresholds", PAC, "not-refuted", params=USUAL | {"m": 29}
    ),
    Case(
        "midpoint-threshold",
        MidpointThreshold,
        "thresholds",
        PAC,
        "not-refuted",
        params={"m": "ceil(log(2 / delta) / eps)"},
    ),
    Case("textbook-box", Box, "boxes", PAC, "not-refuted", params=ALL_FACES),
    Case("textbook-erm", Erm, "agnostic-finite", AGNOSTIC, "not-refuted", params=HOEFFDING),
]
