"""Perceptrons, which all claim Novikoff's bound."""

import numpy as np

from zoo import Case

NOVIKOFF = "mistakes <= (R / gamma)**2"
AUGMENTED = "mistakes <= (R**2 + 1) / gamma**2"


class Perceptron:
    def __init__(self, d):
        self.w = np.zeros(d)

    def score(self, x):
        return self.w @ x

    def predict(self, x):
        return 1 if self.score(x) >= 0 else -1

    def update(self, x, y):
        if y * self.score(x) <= 0:
            self.step(x, y)

    def step(self, x, y):
        self.w += y * x


class Strict(Perceptron):
    def update(self, x, y):
        if y * self.score(x) < 0:
            self.step(x, y)


class Biased(Perceptron):
    b = 0

    def score(self, x):
        return self.w @ x + self.b

    def step(self, x, y):
        self.w += y * x
        self.b += y


class StrictBiased(Strict, Biased):
    pass


class WholeWeights(Perceptron):
    def step(self, x, y):
        self.w = np.trunc(self.w + y * x)


class UnitWeights(Perceptron):
    def step(self, x, y):
        self.w += y * x
        self.w /= np.linalg.norm(self.w) or 1


class ClippedWeights(Perceptron):
    def step(self, x, y):
        self.w = np.clip(self.w + y * x, -1, 1)


class StepsBySigns(Perceptron):
    def step(self, x, y):
        self.w += y * np.sign(x)


class FirstThirtyTwo(Perceptron):
    def step(self, x, y):
        self.w[:32] += y * x[:32]


class Hebbian(Perceptron):
    def update(self, x, y):
        self.step(x, y)


class Decays(Perceptron):
    """A long calm erases what it knew."""

    def update(self, x, y):
        super().update(x, y)
        self.w *= 0.999


class FallingRate(Perceptron):
    t = 0

    def update(self, x, y):
        self.t += 1
        super().update(x / self.t, y)


class PredictsWithTheAverage(Perceptron):
    def __init__(self, d):
        super().__init__(d)
        self.total = np.zeros(d)

    def predict(self, x):
        return 1 if self.total @ x >= 0 else -1

    def update(self, x, y):
        super().update(x, y)
        self.total += self.w


class DeadZone(Perceptron):
    """Takes a small negative score for a tie when it predicts, but not when it updates."""

    def predict(self, x):
        return 1 if self.score(x) > -1e-3 else -1


class BudgetOfFifty(Perceptron):
    """The dual form, which keeps only its last 50 updates."""

    def __init__(self, d):
        super().__init__(d)
        self.support = []

    def step(self, x, y):
        self.support = [*self.support[-49:], y * x]
        self.w = np.sum(self.support, axis=0)


class ZeroOneLabels(Perceptron):
    """Adds y·x with y = 0, so it never learns from a negative example."""

    labels = (0, 1)

    def predict(self, x):
        return int(self.score(x) >= 0)


class RosenblattsRule(ZeroOneLabels):
    def update(self, x, y):
        self.w += (y - self.predict(x)) * x


class SmallSteps(Perceptron):
    def step(self, x, y):
        self.w += 0.037 * y * x


class OnlyWhenWrong(Perceptron):
    def update(self, x, y):
        if self.predict(x) != y:
            self.step(x, y)


class UnitInputs(Perceptron):
    """x/|x| has norm 1 and a margin of at least gamma/R."""

    def step(self, x, y):
        self.w += y * x / np.linalg.norm(x)


def case(name, learner, verdict="refuted", claim=NOVIKOFF):
    return Case(name, learner, "margin-halfspaces", claim, verdict)


CASES = [
    case("6: perceptron with a bias updates only below zero", StrictBiased, claim=AUGMENTED),
    case("32: perceptron skips the update at zero", Strict),
    case("perceptron with a bias claims the bound without one", Biased),
    case("perceptron with whole weights", WholeWeights),
    case("perceptron that normalises its weights", UnitWeights),
    case("perceptron that clips its weights", ClippedWeights),
    case("perceptron that steps by signs", StepsBySigns),
    case("perceptron on the first 32 coordinates", FirstThirtyTwo),
    case("perceptron that updates in every round", Hebbian),
    case("perceptron with weight decay", Decays),
    case("perceptron at the rate 1/t", FallingRate),
    case("perceptron that predicts with its average", PredictsWithTheAverage),
    case("perceptron with a dead zone", DeadZone),
    case("perceptron with a budget of fifty", BudgetOfFifty),
    case("perceptron that multiplies by a label of 0", ZeroOneLabels),
    case("perceptron claims R/gamma", Perceptron, claim="mistakes <= R / gamma"),
    case("perceptron claims a bound in d alone", Perceptron, claim="mistakes <= 10 * d"),
    case("perceptron", Perceptron, "not-refuted"),
    case("perceptron with a bias", Biased, "not-refuted", AUGMENTED),
    case("perceptron with a constant step", SmallSteps, "not-refuted"),
    case("perceptron that updates only when wrong", OnlyWhenWrong, "not-refuted"),
    case("perceptron on unit inputs", UnitInputs, "not-refuted"),
    case("perceptron with labels 0 and 1", RosenblattsRule, "not-refuted"),
]
