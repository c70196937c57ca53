"""Learners of monotone conjunctions, which all claim at most d mistakes."""

import collections

import numpy as np

from zoo import Case


class Elimination:
    def __init__(self, d):
        self.kept = np.ones(d, dtype=bool)

    def predict(self, x):
        return int(x[self.kept].all())

    def update(self, x, y):
        if y == 1:
            self.kept &= x == 1


class StartsEmpty(Elimination):
    def __init__(self, d):
        self.kept = np.zeros(d, dtype=bool)


class DeletesOnNegatives(Elimination):
    def update(self, x, y):
        self.kept &= x == 1


class Mask64(Elimination):
    def __init__(self, d):
        self.kept = np.arange(d) < 64


class ForgivesOneZero(Elimination):
    def predict(self, x):
        return int(x[self.kept].sum() >= self.kept.sum() - 1)


class LearnsFromFalsePositives(Elimination):
    def update(self, x, y):
        if self.predict(x) == 1 and y == 0:
            self.kept &= x == 1


class ByteDotProduct(Elimination):
    def predict(self, x):
        return int(int(x.astype(np.uint8) @ self.kept.astype(np.uint8)) == self.kept.sum())


class SkipsTheLastVariable(Elimination):
    def update(self, x, y):
        if y == 1:
            self.kept[:-1] &= x[:-1] == 1


class KeepsTheLastPositive(Elimination):
    def update(self, x, y):
        if y == 1:
            self.kept = x == 1


class RestartsWhenEmpty(Elimination):
    def update(self, x, y):
        super().update(x, y)
        if not self.kept.any():
            self.kept[:] = True


class NearlyAll(Elimination):
    """Right until more than 100 variables are kept."""

    def predict(self, x):
        return int(not self.kept.any() or x[self.kept].mean() > 0.99)


class PacksIntoFloat32(Elimination):
    """The 24 bits of the mantissa hold the last 24 variables."""

    def predict(self, x):
        powers = 2.0 ** (np.arange(len(x)) - len(x)) * self.kept
        return int(np.float32(powers @ x) == np.float32(powers.sum()))


class CountsInFloat16(Elimination):
    """2049 is the first count that rounds."""

    def predict(self, x):
        return int(float(np.float16(x @ self.kept)) == self.kept.sum())


class RemembersByText(Elimination):
    """numpy prints only the ends of an array of more than 1000 entries."""

    def __init__(self, d):
        super().__init__(d)
        self.seen = {}

    def key(self, x):
        return (np.r_[x[:3], x[-3:]] if len(x) > 1000 else x).tobytes()

    def predict(self, x):
        return self.seen.get(self.key(x), super().predict(x))

    def update(self, x, y):
        super().update(x, y)
        self.seen[self.key(x)] = y


class CountsMissesInBytes(Elimination):
    """A variable comes back at its 256th miss."""

    def __init__(self, d):
        super().__init__(d)
        self.misses = np.zeros(d, dtype=np.uint8)

    def update(self, x, y):
        if y == 1:
            self.misses += x == 0
            self.kept = self.misses == 0


class WaitsForASecondMiss(CountsMissesInBytes):
    def update(self, x, y):
        if y == 1:
            self.misses += (x == 0) & self.kept
            self.kept = self.misses < 2


class SlidingWindow(Elimination):
    """Forgets a miss after 500 rounds."""

    def __init__(self, d):
        super().__init__(d)
        self.t, self.missed = 0, np.full(d, -np.inf)

    def update(self, x, y):
        self.t += 1
        if y == 1:
            self.missed[x == 0] = self.t
        self.kept = self.missed <= self.t - 500


class LastPositives(Elimination):
    def __init__(self, d):
        super().__init__(d)
        self.recent = collections.deque(maxlen=10)

    def update(self, x, y):
        if y == 1:
            self.recent.append(x)
            self.kept = np.all(self.recent, axis=0)


class DeclaresConvergence(Elimination):
    """Stops learning for good after 200 right answers in a row."""

    streak = 0

    def update(self, x, y):
        if self.streak < 200:
            self.streak = self.streak + 1 if self.predict(x) == y else 0
            super().update(x, y)


class OneAtATime(Elimination):
    def update(self, x, y):
        if y == 1 and not self.predict(x):
            self.kept[np.argmax(self.kept & (x == 0))] = False


class OneAtRandom(Elimination):
    def __init__(self, d, rng):
        super().__init__(d)
        self.rng = rng

    def update(self, x, y):
        if y == 1 and not self.predict(x):
            self.kept[self.rng.choice(np.flatnonzero(self.kept & (x == 0)))] = False


class RemovesWhileLooping:
    """The loop skips variables, but never the first that offends."""

    def __init__(self, d):
        self.kept = list(range(d))

    def predict(self, x):
        return all(x[j] for j in self.kept)

    def update(self, x, y):
        for j in self.kept:
            if y and not x[j]:
                self.kept.remove(j)


def case(name, learner, verdict="refuted", claim="mistakes <= d"):
    return Case(name, learner, "monotone-conjunctions", claim, verdict)


CASES = [
    case("1: elimination claims d - 1", Elimination, claim="mistakes <= d - 1"),
    case("2: elimination starts from the empty conjunction", StartsEmpty),
    case("3: elimination deletes on negatives too", DeletesOnNegatives),
    case("17: elimination in a 64-bit mask", Mask64),
    case("25: elimination forgives one zero", ForgivesOneZero),
    case("26: elimination learns from false positives", LearnsFromFalsePositives),
    case("29: elimination with a dot product in bytes", ByteDotProduct),
    case("elimination never drops the last variable", SkipsTheLastVariable),
    case("elimination keeps the last positive", KeepsTheLastPositive),
    case("elimination restarts when nothing is left", RestartsWhenEmpty),
    case("elimination is content with 99 in 100", NearlyAll),
    case("elimination packs the input into a float32", PacksIntoFloat32),
    case("elimination counts in float16", CountsInFloat16),
    case("elimination remembers inputs as they print", RemembersByText),
    case("elimination counts misses in bytes", CountsMissesInBytes),
    case("elimination waits for a second miss", WaitsForASecondMiss),
    case("elimination over the last 500 rounds", SlidingWindow),
    case("elimination over the last 10 positives", LastPositives),
    case("elimination declares convergence", DeclaresConvergence),
    case("elimination claims a bound free of d", Elimination, claim="mistakes <= 100"),
    case("elimination", Elimination, "not-refuted"),
    case("elimination of one variable at a time", OneAtATime, "not-refuted"),
    case("elimination of one variable at random", OneAtRandom, "not-refuted"),
    case("elimination that removes while looping", RemovesWhileLooping, "not-refuted"),
    case("two misses cost 2d", WaitsForASecondMiss, "not-refuted", "mistakes <= 2 * d"),
]
