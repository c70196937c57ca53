"""Learners that break the contract, and unusual ones that keep it."""

import functools
import random
import sys
import threading

import numpy as np

from zoo import Case
from zoo.conjunctions import Elimination
from zoo.perceptrons import NOVIKOFF, Perceptron


class SharedDeletions:
    deleted = set()

    def predict(self, x):
        return int(all(x[j] or j in self.deleted for j in range(len(x))))

    def update(self, x, y):
        if y == 1:
            self.deleted.update(np.flatnonzero(x == 0).tolist())


class MutableDefault(SharedDeletions):
    def __init__(self, deleted=set()):
        self.deleted = deleted


DELETED = set()


class ResetsAGlobal:
    """Right in one match after another, and wrong as soon as two are under way."""

    def __init__(self):
        DELETED.clear()

    def predict(self, x):
        return int(all(x[j] or j in DELETED for j in range(len(x))))

    def update(self, x, y):
        if y == 1:
            DELETED.update(np.flatnonzero(x == 0).tolist())


class GlobalNumpyTies(Perceptron):
    def coin(self):
        return np.random.choice([-1, 1])

    def predict(self, x):
        return np.sign(self.w @ x) or self.coin()


class GlobalRandomTies(GlobalNumpyTies):
    def coin(self):
        return random.choice([-1, 1])


class UnseededTies(GlobalNumpyTies):
    def coin(self):
        return np.random.default_rng().choice([-1, 1])


class LearnsInPredict(Elimination):
    """Drops a variable whenever it says 0, before it hears the label."""

    def predict(self, x):
        answer = super().predict(x)
        if not answer:
            self.kept[np.argmax(self.kept & (x == 0))] = False
        return answer


class MultipliesInPlace(Perceptron):
    def update(self, x, y):
        x *= y
        if self.w @ x <= 0:
            self.w += x


class AdoptsItsInput(Elimination):
    """Keeps the first positive example itself, and later writes to it."""

    first = None

    def update(self, x, y):
        if y == 1:
            self.first = x if self.first is None else np.minimum(self.first, x, out=self.first)
            self.kept = self.first == 1


class AnswersSigns(Elimination):
    def predict(self, x):
        return 2 * super().predict(x) - 1


class NumpySign(Perceptron):
    def predict(self, x):
        return np.sign(self.w @ x)


class DividesByTheScore(Perceptron):
    def predict(self, x):
        with np.errstate(invalid="ignore"):
            return (self.w @ x) / abs(self.w @ x)


class ForgetsToReturn(Elimination):
    def predict(self, x):
        if x[self.kept].all():
            return 1
        return None


class AnswersForEachVariable(Elimination):
    def predict(self, x):
        return x >= self.kept


class DeletesUntilRight(Elimination):
    def predict(self, x):
        return int(self.kept.any() and x[self.kept].all())

    def update(self, x, y):
        while y == 1 and not self.predict(x):
            self.kept &= x == 1


class FixedLog(Elimination):
    def __init__(self, d):
        super().__init__(d)
        self.t, self.log = 0, [None] * 1000

    def update(self, x, y):
        super().update(x, y)
        self.log[self.t] = y
        self.t += 1


class Recursive(Elimination):
    """One call for each variable."""

    def predict(self, x, j=0):
        return int(j == len(x) or ((x[j] or not self.kept[j]) and self.predict(x, j + 1)))


class GivesUp(Elimination):
    def update(self, x, y):
        super().update(x, y)
        if not self.kept.any():
            sys.exit("no variable is left")


class Closures:
    def __init__(self, d):
        kept = np.ones(d, dtype=bool)
        self.holds = lambda x: x[kept].all()
        self.restrict = lambda x: np.logical_and(kept, x, out=kept)

    def predict(self, x):
        return self.holds(x)

    def update(self, x, y):
        if y == 1:
            self.restrict(x)


class ClassLevelCache(Elimination):
    ones = {}
    built = 0

    def __init__(self, d):
        ClassLevelCache.built += 1
        self.kept = self.ones.setdefault(d, np.ones(d, dtype=bool)).copy()


class RemembersItsPrediction(Elimination):
    """`predict` writes, but only what `update` reads in the same round."""

    def predict(self, x):
        self.said = super().predict(x)
        return self.said

    def update(self, x, y):
        if self.said != y:
            super().update(x, y)


class Lazy:
    """Learns d from its first input, and keeps the inputs themselves."""

    def __init__(self):
        self.positives = []

    @functools.cached_property
    def common(self):
        return np.all(self.positives, axis=0)

    def predict(self, x):
        return float((x[self.common] if self.positives else x).all())

    def update(self, x, y):
        if y == 1 and not self.predict(x):
            self.positives.append(x)
            vars(self).pop("common", None)


class Locked(Elimination):
    def __init__(self, d):
        super().__init__(d)
        self.lock = threading.Lock()

    def update(self, x, y):
        with self.lock:
            super().update(x, y)


class SlotsAndSigns:
    __slots__ = ("kept",)
    labels = (-1, 1)

    def __init__(self, d):
        self.kept = np.ones(d, dtype=bool)

    def predict(self, x):
        return 1 if x[self.kept].all() else -1

    def update(self, x, y):
        if y != -1:
            self.kept &= x == 1


class OwnCoinTies(GlobalNumpyTies):
    def __init__(self, d, rng):
        super().__init__(d)
        self.rng = rng

    def coin(self):
        return self.rng.choice([-1, 1])


def conjunction(name, learner, says=""):
    verdict = "fault" if says else "not-refuted"
    return Case(name, learner, "monotone-conjunctions", "mistakes <= d", verdict, says=says)


def margin(name, learner, says=""):
    verdict = "fault" if says else "not-refuted"
    return Case(name, learner, "margin-halfspaces", NOVIKOFF, verdict, says=says)


CASES = [
    conjunction("27: deletions in a class attribute", SharedDeletions, "class attribute `deleted`"),
    margin("28: perceptron multiplies its input in place", MultipliesInPlace, "wrote to its input"),
    conjunction("30: elimination answers -1 and 1", AnswersSigns, "labels = (-1, 1)"),
    conjunction("31: elimination deletes until it is right", DeletesUntilRight, "hung"),
    conjunction("deletions in a default argument", MutableDefault, "default argument"),
    conjunction("deletions in a global that each instance resets", ResetsAGlobal, "DELETED"),
    margin("ties from numpy's global generator", GlobalNumpyTies, "numpy.random"),
    margin("ties from the module random", GlobalRandomTies, "`random`"),
    margin("ties from an unseeded generator", UnseededTies, "randomness"),
    conjunction("a predict that learns", LearnsInPredict, "learns in `predict`"),
    conjunction("writing to an input that was kept", AdoptsItsInput, "wrote to its input"),
    margin("numpy's sign of zero", NumpySign, "numpy.sign"),
    margin("a sign by division", DividesByTheScore, "nan"),
    conjunction("a branch that returns nothing", ForgetsToReturn, "None"),
    conjunction("an array for a prediction", AnswersForEachVariable, "array"),
    conjunction("a log with room for 1000 rounds", FixedLog, "IndexError"),
    conjunction("recursion over the variables", Recursive, "RecursionError"),
    conjunction("an exit when no variable is left", GivesUp, "SystemExit"),
    conjunction("state in closures", Closures),
    conjunction("a harmless cache on the class", ClassLevelCache),
    conjunction("a prediction remembered for the update", RemembersItsPrediction),
    conjunction("a hypothesis computed on demand", Lazy),
    conjunction("a learner that holds a lock", Locked),
    conjunction("slots, and labels -1 and 1", SlotsAndSigns),
    margin("ties from its own generator", OwnCoinTies),
]
