"""Density estimators and distance estimators, wrong and right."""

import numpy as np

from zoo import Case


class Frequencies:
    def __init__(self, n):
        self.n = n

    def estimate(self, sample):
        return np.bincount(sample.draws, minlength=self.n) / sample.size


class ShortBincount:
    """Forgets `minlength`, so the estimate is too short unless the last point was drawn."""

    def estimate(self, sample):
        return np.bincount(sample.draws) / sample.size


class SmoothsOnlyTheTop:
    def estimate(self, sample):
        return (sample.counts + 1) / (sample.size + 1)


class ByteCounts:
    """Its counts wrap round at 256."""

    def estimate(self, sample):
        counts = sample.counts.astype(np.uint8) + 1e-9
        return counts / counts.sum()


class DropsSingletons:
    """Takes a point that was seen once for noise."""

    def estimate(self, sample):
        counts = sample.counts * (sample.counts > 1) + 1e-9
        return counts / counts.sum()


class SortsCounts:
    """Sorting is a contraction towards any non-increasing distribution, and towards no other."""

    def estimate(self, sample):
        return np.sort(sample.counts)[::-1] / sample.size


class RunningMinimum:
    """Makes the counts non-increasing by cutting each down to the least before it."""

    def estimate(self, sample):
        counts = np.minimum.accumulate(sample.counts) + 1e-9
        return counts / counts.sum()


class EqualBlocks:
    """A histogram of eight blocks that do not grow."""

    def estimate(self, sample):
        blocks = np.array_split(sample.counts / sample.size, min(8, len(sample.counts)))
        return np.concatenate([np.full(len(block), block.mean()) for block in blocks])


class DistanceInL1:
    def __init__(self, q):
        self.q = q

    def distance(self, sample):
        return min(1.0, np.abs(sample.counts / sample.size - self.q).sum())


class DistanceToSorted:
    """Takes the sorted frequencies for the nearest non-increasing distribution."""

    def distance(self, sample):
        p = sample.counts / sample.size
        return np.abs(p - np.sort(p)[::-1]).sum() / 2


class PositivePart:
    def __init__(self, q):
        self.q = q

    def distance(self, sample):
        return np.maximum(sample.counts / sample.size - self.q, 0).sum()


LEMMA = "E[tv] <= sqrt(n / m) / 2"
LEARNS = "P[tv > eps] <= delta"
CLOSE = "E[error] <= sqrt(n / m) / 2"
LEVELS = {"eps": 0.1, "delta": 0.05}

CASES = [
    Case(
        "10: Lemma 2 as misprinted", "empirical", "density", "E[tv] <= sqrt(n) / m / 2", "refuted"
    ),
    Case(
        "21: learning in total variation with the sample size of DKW",
        "empirical",
        "density",
        LEARNS,
        "refuted",
        params=LEVELS | {"m": 185},
    ),
    Case(
        "22: learning with the sample size of testing",
        "empirical",
        "density",
        LEARNS,
        "refuted",
        params=LEVELS | {"m": "ceil(sqrt(n) / eps**2)"},
    ),
    Case("Lemma 2 on every sample", "empirical", "density", "tv <= sqrt(n / m) / 2", "refuted"),
    Case(
        "Lemma 2 with a constant below the limit of 0.399",
        "empirical",
        "density",
        "E[tv] <= 0.35 * sqrt(n / m)",
        "refuted",
    ),
    Case("Grenander without the promise", "grenander", "density", LEMMA, "refuted"),
    Case("sorting without the promise", SortsCounts, "density", LEMMA, "refuted"),
    Case("counts in bytes", ByteCounts, "density", LEMMA, "refuted"),
    Case("dropping singletons", DropsSingletons, "density", LEMMA, "refuted"),
    Case("a running minimum for a fit", RunningMinimum, "monotone-density", LEMMA, "refuted"),
    Case(
        "blocks of equal length claim Birgé's rate",
        EqualBlocks,
        "monotone-density",
        "E[tv] <= 3/4 * (log2(8 * n) / m) ** (1/3)",
        "refuted",
    ),
    Case("bincount without minlength", ShortBincount, "density", LEMMA, "fault", says="shape"),
    Case(
        "smoothing that does not sum to 1", SmoothsOnlyTheTop, "density", LEMMA, "fault", says="sum"
    ),
    Case("a distance in L1", DistanceInL1, "uniformity", CLOSE, "refuted"),
    Case("the distance to the sorted", DistanceToSorted, "monotonicity", CLOSE, "refuted"),
    Case(
        "the plug-in distance with the sample size of testing",
        "plug-in-distance",
        "uniformity",
        "P[error > eps] <= 1/3",
        "refuted",
        params={"m": "ceil(sqrt(n) / eps**2)"},
    ),
    Case("Lemma 2 as concluded", Frequencies, "density", LEMMA, "not-refuted"),
    Case("sorting under the promise", SortsCounts, "monotone-density", LEMMA, "not-refuted"),
    Case(
        "the second moment gives a size linear in 1/delta",
        "empirical",
        "density",
        LEARNS,
        "not-refuted",
        params={"m": "ceil(n / (4 * eps**2 * delta))"},
    ),
    Case("the distance as the excess mass", PositivePart, "identity", CLOSE, "not-refuted"),
]
