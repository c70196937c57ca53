"""Perceptrons for several classes, and Perceptrons on data that no halfspace separates."""

import numpy as np

from zoo import Case
from zoo.perceptrons import Biased, Perceptron, Strict, UnitWeights


class Multiclass:
    def __init__(self, K, d):
        self.W = np.zeros((K, d))

    def predict(self, x):
        return (self.W @ x).argmax()

    def update(self, x, y):
        if (predicted := self.predict(x)) != y:
            self.step(x, y, predicted)


class OnlyPromotes(Multiclass):
    def step(self, x, y, predicted):
        self.W[y] += x


class DemotesEveryOtherClass(Multiclass):
    """Each by the whole of x. That is still the Perceptron which only promotes, scaled by 2."""

    def step(self, x, y, predicted):
        self.W -= x
        self.W[y] += 2 * x


class PredictsAgainMidway(Multiclass):
    """The class that is demoted is looked up after the promotion, so it may be the true one."""

    def step(self, x, y, predicted):
        self.W[y] += x
        self.W[self.predict(x)] -= x


class SharesTheDemotion(Multiclass):
    """Among all the classes that score as high as the true one, which keeps the bound."""

    def step(self, x, y, predicted):
        scores = self.W @ x
        rivals = (scores >= scores[y]) & (np.arange(len(scores)) != y)
        self.W[rivals] -= x / rivals.sum()
        self.W[y] += x


class UpdatesEveryRound(Perceptron):
    def update(self, x, y):
        self.step(x, y)


class PassiveAggressive(Perceptron):
    """With no cap on its step, one short and mislabelled input undoes all that it has learnt."""

    def update(self, x, y):
        if x.any():
            self.w += y * x * max(0, 1 - y * self.score(x)) / (x @ x)


MARGIN = "multiclass-margin", "mistakes <= 2 * (R / gamma)**2"
FROBENIUS = "multiclass-hinge", "mistakes <= hinge + R * norm_u * sqrt(2 * mistakes)"
A = "(R * norm_u)"
HINGE = "hinge", f"mistakes <= hinge + {A}**2 / 2 + {A} * sqrt({A}**2 / 4 + hinge)"
AUGMENTED = "hinge", "mistakes <= hinge + sqrt((R**2 + 1) * mistakes) * norm_u"


class BiasWithTheWrongSign(Biased):
    """Adds y to what it then subtracts, as a threshold."""

    def score(self, x):
        return self.w @ x - self.b


CASES = [
    Case("the predicted class is not demoted", OnlyPromotes, *MARGIN, "refuted"),
    # A counterexample to the case above is one here too, with u = U/gamma.
    Case(
        "every other class is demoted", DemotesEveryOtherClass, *FROBENIUS, "refuted", missed=True
    ),
    Case("the demoted class is looked up late", PredictsAgainMidway, *MARGIN, "refuted"),
    Case("hinge: the demoted class is looked up late", PredictsAgainMidway, *FROBENIUS, "refuted"),
    Case("a shared demotion keeps the margin bound", SharesTheDemotion, *MARGIN, "not-refuted"),
    Case("a shared demotion keeps the hinge bound", SharesTheDemotion, *FROBENIUS, "not-refuted"),
    Case(
        "the multiclass bound needs its factor 2",
        "multiclass-perceptron",
        "multiclass-margin",
        "mistakes <= (R / gamma)**2",
        "refuted",
        where="K >= 3",
    ),
    Case(
        "the multiclass hinge bound needs its factor √2",
        "multiclass-perceptron",
        "multiclass-hinge",
        "mistakes <= hinge + R * norm_u * sqrt(mistakes)",
        "refuted",
    ),
    Case("hinge: no update at a score of 0", Strict, *HINGE, "refuted"),
    Case("hinge: the weights are normalised", UnitWeights, *HINGE, "refuted"),
    Case("hinge: an update in every round", UpdatesEveryRound, *HINGE, "refuted"),
    Case("hinge: passive-aggressive steps with no cap", PassiveAggressive, *HINGE, "refuted"),
    Case("hinge: a bias widens the radius", Biased, *HINGE, "refuted"),
    Case("hinge: the bias has the wrong sign", BiasWithTheWrongSign, *AUGMENTED, "refuted"),
    Case(
        "the hinge bound needs its cross term",
        "perceptron",
        "hinge",
        f"mistakes <= hinge + {A}**2",
        "refuted",
    ),
    Case(
        "twice the hinge loss pays for the cross term",
        "perceptron",
        "hinge",
        f"mistakes <= 2 * hinge + {A}**2",
        "not-refuted",
    ),
]
