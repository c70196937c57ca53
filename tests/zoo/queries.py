"""Exact and active learning: the slips of people who write a learner that asks."""

import numpy as np

from zoo import Case


class ConfirmsItsAnswer:
    """Ends with a query that can tell it nothing."""

    def __init__(self, d):
        self.d = d

    def identify(self, member):
        needed = [1 - member(np.arange(self.d) != j) for j in range(self.d)]
        assert member(needed)
        return needed


class ForgetsToRestore:
    """Leaves each variable off, so that after the first needed one every answer is 0."""

    def __init__(self, d):
        self.d = d

    def identify(self, member):
        x, needed = [1] * self.d, []
        for j in range(self.d):
            x[j] = 0
            needed.append(1 - member(x))
        return needed


class Angluin:
    def __init__(self):
        self.terms, self.positive = [], None

    def conjecture(self, member):
        if self.positive is not None:
            self.terms.append(self.reduced(self.positive.tolist(), member))
        return self.terms

    def update(self, x, y):
        self.positive = x


class StopsAtTheFirstNeededVariable(Angluin):
    """`break` where `continue` is due, so its terms are not minimal."""

    def reduced(self, x, member):
        for j in np.flatnonzero(x):
            if not member([*x[:j], 0, *x[j + 1 :]]):
                break
            x[j] = 0
        return x


class StartsOverAfterEachDrop(Angluin):
    """Asks again about variables that it knows are needed: correct, but quadratic."""

    def reduced(self, x, member):
        for j in np.flatnonzero(x):
            if member(lower := [*x[:j], 0, *x[j + 1 :]]):
                return self.reduced(lower, member)
        return x


class Majority:
    def study(self, table):
        self.rows = np.unique(table, axis=0)

    def conjecture(self):
        return 2 * self.rows.sum(axis=0) >= len(self.rows)

    def update(self, point, y):
        self.rows = self.rows[self.rows[:, point] == y]


class NearestToTheMajority(Majority):
    """Makes Halving proper, so that a counterexample may remove one concept alone."""

    def conjecture(self):
        return self.rows[(self.rows != super().conjecture()).sum(axis=1).argmin()]


class FirstThatFits(Majority):
    def conjecture(self):
        return self.rows[0]


class CountsRepeatedRows(Majority):
    """Its bound is in the number of rows, and not of concepts."""

    def study(self, table):
        self.rows = table


class KeepsTheMiddle:
    """`low = middle` needs a last query to settle the point that is left."""

    def classify(self, pool, label):
        order, low, high = np.argsort(pool), 0, len(pool)
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if label(order[middle]) else (middle, high)
        first = low if label(order[low]) else high
        return np.argsort(order) >= first


class HalvesTheInterval:
    """Splits the values in doubt at their midrange, and not at their median."""

    def classify(self, pool, label):
        low, high = -np.inf, np.inf
        while len(doubtful := np.flatnonzero((low < pool) & (pool < high))):
            values = pool[doubtful]
            i = doubtful[np.abs(values - (values.min() + values.max()) / 2).argmin()]
            low, high = (low, pool[i]) if label(i) else (pool[i], high)
        return pool >= high


class TakesThePoolForSorted:
    def classify(self, pool, label):
        low, high = 0, len(pool)
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if label(middle) else (middle + 1, high)
        return np.arange(len(pool)) >= low


CONJUNCTION = "membership-conjunctions", "membership_queries <= d"
EQUIVALENCES = "exact-monotone-dnf", "equivalence_queries <= terms + 1"
MEMBERSHIPS = "exact-monotone-dnf", "membership_queries <= d * terms"
HALVING = "equivalence-queries", "equivalence_queries <= floor(log2(size)) + 1"
LABELS = "active-thresholds", "labels <= ceil(log2(n + 1))"

CASES = [
    Case(
        "a conjunction is confirmed by one more query", ConfirmsItsAnswer, *CONJUNCTION, "refuted"
    ),
    Case("a tested variable stays off", ForgetsToRestore, *CONJUNCTION, "fault", says="the target"),
    Case("a term is not made minimal", StopsAtTheFirstNeededVariable, *EQUIVALENCES, "refuted"),
    Case("the walk down starts over", StartsOverAfterEachDrop, *MEMBERSHIPS, "refuted"),
    Case(
        "starting over finds the same terms", StartsOverAfterEachDrop, *EQUIVALENCES, "not-refuted"
    ),
    Case("Halving written for equivalence queries", Majority, *HALVING, "not-refuted"),
    Case("Halving made proper", NearestToTheMajority, *HALVING, "refuted"),
    Case("Halving counts repeated rows", CountsRepeatedRows, *HALVING, "refuted"),
    Case("any consistent conjecture is no Halving", FirstThatFits, *HALVING, "refuted"),
    Case("binary search keeps the middle", KeepsTheMiddle, *LABELS, "refuted"),
    Case("binary search on the values", HalvesTheInterval, *LABELS, "refuted"),
    Case("the pool is not sorted", TakesThePoolForSorted, *LABELS, "fault", says="whole pool"),
]
