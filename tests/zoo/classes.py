"""Online learners of Boolean classes, tables and thresholds."""

import itertools

import numpy as np

from zoo import Case

WINNOW = "mistakes <= 3 * k * ceil(log2(d)) + 1"
TEXTBOOK_WINNOW = "mistakes <= 2 + 3 * k * (1 + log2(d))"
CLAUSES = "mistakes <= comb(d, k) * (2**k - 1) + 1"
LISTS = "mistakes <= (4 * d + 2) * (d + 1)"
BISECTION = "mistakes <= floor(log2(n + 1))"
SPARSE = "monotone-disjunctions"

WORDS = ["0000", "1000", "0100", "1100", "1010", "0110", "1001", "0111"]
GAP = {"table": [[int(bit) for bit in word] for word in WORDS]}
SINGLETONS = {"table": np.eye(9, dtype=int).tolist()}


class Winnow:
    def __init__(self, d):
        self.d, self.w = d, np.ones(d)

    def predict(self, x):
        return int(self.w @ x >= self.d)

    def update(self, x, y):
        if self.predict(x) != y:
            (self.promote if y else self.demote)(x == 1)

    def promote(self, active):
        self.w[active] *= 2

    def demote(self, active):
        self.w[active] /= 2


class WinnowWithoutDemotion(Winnow):
    def demote(self, active):
        pass


class EagerWinnow(Winnow):
    def update(self, x, y):
        if y:
            self.promote(x == 1)
        elif self.predict(x):
            self.demote(x == 1)


class AdditiveWinnow(Winnow):
    def promote(self, active):
        self.w[active] += 1


class WinnowThatDemotesAll(Winnow):
    def demote(self, active):
        self.w /= 2


class ByteWinnow(Winnow):
    """A weight of 128 doubles to 0."""

    def __init__(self, d):
        self.d, self.w = d, np.ones(d, dtype=np.uint8)

    def demote(self, active):
        self.w[active] //= 2


class IntegerWinnow(Winnow):
    """Halving 1 gives 0, which does no harm: only irrelevant weights are ever halved."""

    def demote(self, active):
        self.w[active] //= 2


class StrictWinnow(Winnow):
    def predict(self, x):
        return int(self.w @ x > self.d)


class Literals:
    def __init__(self, d):
        self.kept = {(j, value) for j in range(d) for value in (0, 1)}

    def predict(self, x):
        return int(all(x[j] == value for j, value in self.kept))

    def update(self, x, y):
        if y:
            self.kept = {(j, value) for j, value in self.kept if x[j] == value}


class LiteralsOneAtATime(Literals):
    def update(self, x, y):
        if y and not self.predict(x):
            self.kept.remove(min((j, value) for j, value in self.kept if x[j] != value))


class LiteralsChangedWhileLooping(Literals):
    def update(self, x, y):
        for j, value in self.kept:
            if y and x[j] != value:
                self.kept.remove((j, value))


class NeighbouringClauses:
    """Only clauses on consecutive variables."""

    def __init__(self, d, k):
        patterns = list(itertools.product((0, 1), repeat=k))
        self.k, self.banned = k, [set(patterns) for _ in range(d - k + 1)]

    def predict(self, x):
        return int(all(tuple(x[j : j + self.k]) not in b for j, b in enumerate(self.banned)))

    def update(self, x, y):
        for j, banned in enumerate(self.banned):
            if y:
                banned.discard(tuple(x[j : j + self.k]))


class ListThatDeletesRules:
    """A rule that errs may still belong further down the list."""

    def __init__(self, d):
        self.rules = list(itertools.product(range(d), (0, 1), (0, 1)))

    def first(self, x):
        return next((rule for rule in self.rules if x[rule[0]] == rule[1]), None)

    def predict(self, x):
        return rule[2] if (rule := self.first(x)) else 0

    def update(self, x, y):
        if (rule := self.first(x)) and rule[2] != y:
            self.rules.remove(rule)


class ParityOverTheReals:
    def __init__(self, d):
        self.X, self.y, self.w = [], [], np.zeros(d)

    def predict(self, x):
        return round(self.w @ x) % 2

    def update(self, x, y):
        if self.predict(x) != y:
            self.X.append(x)
            self.y.append(y)
            self.w = np.linalg.lstsq(np.array(self.X), np.array(self.y))[0]


class Halving:
    def __init__(self, table):
        self.rows = table

    def predict(self, x):
        return int(2 * self.rows[:, x[0]].sum() > len(self.rows))

    def update(self, x, y):
        self.rows = self.rows[self.rows[:, x[0]] == y]


class HalvingWithTiesByPoint(Halving):
    def predict(self, x):
        return int(2 * self.rows[:, x[0]].sum() + x[0] % 2 > len(self.rows))


class LazyHalving(Halving):
    """A mistake still halves the rows that are kept."""

    def update(self, x, y):
        if self.predict(x) != y:
            super().update(x, y)


class FirstConsistentRow(Halving):
    def predict(self, x):
        return self.rows[0, x[0]]


class Bisection:
    """The threshold is one of low..high."""

    def __init__(self, n):
        self.low, self.high = 0, n

    def predict(self, x):
        return int(x[0] >= (self.low + self.high) // 2)

    def update(self, x, y):
        if y:
            self.high = min(self.high, x[0])
        else:
            self.low = max(self.low, x[0] + 1)


class BisectionOffByOne(Bisection):
    def update(self, x, y):
        if y:
            self.high = min(self.high, x[0])
        else:
            self.low = max(self.low, x[0])


class BisectionOnTheReals:
    def __init__(self):
        self.low, self.high = 0.0, 1.0

    def predict(self, x):
        return int(x[0] >= (self.low + self.high) / 2)

    update = BisectionOffByOne.update


def winnow(name, learner, claim, verdict="refuted"):
    return Case(name, learner, SPARSE, claim, verdict)


def table(name, learner, claim, params, verdict="refuted"):
    return Case(name, learner, "finite", claim, verdict, params=params)


CASES = [
    Case(
        "4: conjunctions-claim-d", "literal-elimination", "conjunctions", "mistakes <= d", "refuted"
    ),
    winnow("5: winnow-without-demotion", WinnowWithoutDemotion, WINNOW),
    winnow("11: winnow-claims-promotions", "winnow", "mistakes <= k * ceil(log2(d)) + 1"),
    table("12: halving-claims-ldim", "halving", "mistakes <= littlestone", GAP),
    winnow("33: winnow-promotes-when-right", EagerWinnow, TEXTBOOK_WINNOW),
    winnow("34: winnow-adds-one", AdditiveWinnow, TEXTBOOK_WINNOW),
    winnow("winnow-demotes-all", WinnowThatDemotesAll, TEXTBOOK_WINNOW),
    winnow("winnow-in-bytes", ByteWinnow, TEXTBOOK_WINNOW),
    winnow("elimination-claims-winnows-bound", "disjunction-elimination", WINNOW),
    Case(
        "literals-one-at-a-time", LiteralsOneAtATime, "conjunctions", "mistakes <= d + 1", "refuted"
    ),
    Case(
        "literals-changed-while-looping",
        LiteralsChangedWhileLooping,
        "conjunctions",
        "mistakes <= d + 1",
        "fault",
        says="RuntimeError",
    ),
    Case("neighbouring-clauses", NeighbouringClauses, "k-cnf", CLAUSES, "refuted"),
    Case("list-deletes-rules", ListThatDeletesRules, "decision-lists", LISTS, "refuted"),
    Case("parity-over-the-reals", ParityOverTheReals, "parities", "mistakes <= d", "refuted"),
    table("first-consistent-row", FirstConsistentRow, "mistakes <= log2(size)", SINGLETONS),
    Case("soa-claims-vc", "soa", "boolean-halfspaces", "mistakes <= vc", "refuted"),
    Case("bisection-off-by-one", BisectionOffByOne, "thresholds", BISECTION, "refuted"),
    Case(
        "real-thresholds-have-no-bound",
        BisectionOnTheReals,
        "thresholds",
        "mistakes <= 12",
        "refuted",
    ),
    winnow(
        "strict-winnow", StrictWinnow, "mistakes <= 3 * k * (floor(log2(d)) + 1) + 1", "not-refuted"
    ),
    winnow("integer-winnow", IntegerWinnow, WINNOW, "not-refuted"),
    table(
        "halving-ties-by-point",
        HalvingWithTiesByPoint,
        "mistakes <= floor(log2(size))",
        GAP,
        "not-refuted",
    ),
    Case(
        "lazy-halving",
        LazyHalving,
        "intervals",
        "mistakes <= floor(log2(size))",
        "not-refuted",
        params={"n": 14},
    ),
    Case("bisection", Bisection, "thresholds", BISECTION, "not-refuted"),
    Case(
        "literals-one-at-a-time-2d",
        LiteralsOneAtATime,
        "conjunctions",
        "mistakes <= 2 * d",
        "not-refuted",
    ),
]
