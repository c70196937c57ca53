"""Experts under the absolute loss."""

import math

import numpy as np

from zoo import Case


class Hedge:
    def __init__(self, N, T):
        self.eta = math.sqrt(8 * math.log(N) / T)
        self.totals = np.zeros(N)

    def weights(self):
        scores = -self.eta * self.totals
        weights = np.exp(scores - scores.max())
        return weights / weights.sum()

    def predict(self, x):
        return self.weights() @ x

    def update(self, x, y):
        self.totals += abs(x - y)


class WrongSign(Hedge):
    def update(self, x, y):
        self.totals -= abs(x - y)


class RateOne(Hedge):
    def __init__(self, N):
        self.eta = 1.0
        self.totals = np.zeros(N)


class Unshifted(RateOne):
    """Once every total passes 745, all the weights are 0."""

    def weights(self):
        weights = np.exp(-self.totals)
        with np.errstate(invalid="ignore"):
            return weights / weights.sum()


class RateOfTheRound(Hedge):
    """Uses in round t the rate that is tuned for a match of t rounds."""

    def __init__(self, N):
        super().__init__(N, 1)
        self.t = 1

    def update(self, x, y):
        super().update(x, y)
        self.t += 1
        self.eta = math.sqrt(8 * math.log(len(x)) / self.t)


class NeverReweighs(RateOne):
    """Charges each loss at the rate of its own round, so early rounds count for too much."""

    t = 0

    def update(self, x, y):
        self.t += 1
        self.totals += 2 * math.sqrt(math.log(len(x)) / self.t) * abs(x - y)


class WholeLosses(Hedge):
    def update(self, x, y):
        self.totals += abs(x - y).astype(int)


class LearnsFromMistakesOnly(Hedge):
    def update(self, x, y):
        if abs(self.predict(x) - y) >= 0.5:
            super().update(x, y)


class OneRoundLate(Hedge):
    pending = 0.0

    def update(self, x, y):
        self.totals += self.pending
        self.pending = abs(x - y)


class Prunes(Hedge):
    """Drops for good an expert whose weight falls below a thousandth of the leader's."""

    def update(self, x, y):
        super().update(x, y)
        weights = self.weights()
        self.totals[weights < weights.max() / 1000] = math.inf


class FirstSixteen(Hedge):
    def weights(self):
        scores = -self.eta * self.totals[:16]
        weights = np.zeros(len(self.totals))
        weights[:16] = np.exp(scores - scores.max())
        return weights / weights.sum()


class DrawsAnExpert(Hedge):
    def __init__(self, N, T, rng):
        super().__init__(N, T)
        self.rng = rng

    def predict(self, x):
        return x[self.weights().cumsum()[:-1].searchsorted(self.rng.random())]


class Leader(RateOne):
    def predict(self, x):
        return x[self.totals.argmin()]


class AveragedLeaders(RateOne):
    def predict(self, x):
        return x[self.totals == self.totals.min()].mean()


class FloatMajority:
    """A weight that underflows to 0 never comes back, normalised or not."""

    def __init__(self, N):
        self.w = np.ones(N) / N

    def predict(self, x):
        return int(self.w @ x >= self.w.sum() / 2)

    def update(self, x, y):
        self.w *= 0.5 ** abs(x - y)
        self.w /= self.w.sum()


class LogMajority(RateOne):
    def predict(self, x):
        weights = 0.5 ** (self.totals - self.totals.min())
        return int(weights @ x >= weights.sum() / 2)


class RoundsTheAdvice(LogMajority):
    def predict(self, x):
        return super().predict(1.0 * (x >= 0.5))

    def update(self, x, y):
        super().update(1.0 * (x >= 0.5), y)


class FreshNoise:
    def __init__(self, N, T, rng):
        self.rng = rng
        self.scale = math.sqrt(T / sum(1 / i for i in range(1, N + 1)))
        self.totals = np.zeros(N)

    def noise(self):
        return self.rng.exponential(self.scale, len(self.totals))

    def predict(self, x):
        return x[(self.totals - self.noise()).argmin()]

    def update(self, x, y):
        self.totals += abs(x - y)


class ReusedNoise(FreshNoise):
    def __init__(self, N, T, rng):
        super().__init__(N, T, rng)
        self.drawn = super().noise()

    def noise(self):
        return self.drawn


TUNED = "regret <= sqrt(T * log(N) / 2)"
ANYTIME = "regret <= sqrt(T * log(N))"
RATE_ONE = "regret <= log(N) + T / 8"
MAJORITY = "mistakes <= (loss - regret + log2(N)) / log2(4 / 3)"
PERTURBED = "E[regret] <= 2 * sqrt(T * (1 + log(N)))"


def wrong(name, learner, claim, **more):
    return Case(name, learner, "experts", claim, "refuted", **more)


def right(name, learner, claim):
    return Case(name, learner, "experts", claim, "not-refuted")


CASES = [
    wrong("7: hedge with the wrong sign", WrongSign, TUNED),
    wrong("8: the leader claims a root-T regret", Leader, ANYTIME),
    wrong("averaged leaders claim a root-T regret", AveragedLeaders, ANYTIME),
    wrong("13: hedge with a falling rate claims the tuned bound", RateOfTheRound, TUNED),
    wrong("14: hedge at rate 1 claims a root-T regret", RateOne, ANYTIME),
    wrong("15: weighted majority whose weights underflow", FloatMajority, MAJORITY),
    wrong("16: perturbed leader that reuses its noise", ReusedNoise, PERTURBED),
    wrong("18: hedge that draws an expert claims every run", DrawsAnExpert, TUNED),
    wrong("anytime hedge that never reweighs the past", NeverReweighs, ANYTIME),
    wrong("hedge that truncates fractional losses", WholeLosses, TUNED),
    wrong("hedge that learns from mistakes only", LearnsFromMistakesOnly, TUNED),
    wrong("hedge that updates a round late", OneRoundLate, TUNED),
    wrong("hedge that prunes light experts", Prunes, TUNED),
    wrong("hedge that hears only sixteen experts", FirstSixteen, TUNED),
    wrong("weighted majority that rounds the advice", RoundsTheAdvice, MAJORITY),
    wrong("weighted majority claims a root-T regret", LogMajority, ANYTIME + " + 10"),
    wrong("hedge claims nine tenths of its bound", Hedge, "regret <= 0.9 * sqrt(T * log(N) / 2)"),
    wrong("hedge claims a bound free of N", Hedge, "regret <= sqrt(T)"),
    wrong("perturbed leader claims to beat the minimax", FreshNoise, "E[regret] <= sqrt(T) / 4"),
    Case("hedge whose weights all underflow", Unshifted, "experts", RATE_ONE, "fault", says="nan"),
    right("hedge", Hedge, TUNED),
    right("the leader loses N times the best", Leader, "loss <= N * (loss - regret) + N - 1"),
    right("hedge with a falling rate", RateOfTheRound, "regret <= 1.5 * sqrt(T * log(N) / 2)"),
    right("hedge at rate 1", RateOne, RATE_ONE),
    right("weighted majority in log space", LogMajority, MAJORITY),
    right("perturbed leader with fresh noise", FreshNoise, PERTURBED),
    right("hedge that draws an expert", DrawsAnExpert, "E[regret] <= sqrt(T * log(N) / 2)"),
    right(
        "weighted majority that rounds the advice pays double",
        RoundsTheAdvice,
        "mistakes <= (2 * (loss - regret) + log2(N)) / log2(4 / 3)",
    ),
]
