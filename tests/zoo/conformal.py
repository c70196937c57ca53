"""Online conformal prediction, with the infinite thresholds that its proof needs left out."""

import math

import numpy as np

from zoo import Case


class Interpolated:
    """ACI with numpy's quantile. The guarantee does not depend on which quantile that is."""

    def __init__(self, alpha, gamma):
        self.alpha, self.gamma, self.level, self.scores = alpha, gamma, alpha, []

    def threshold(self):
        if not 0 <= self.level <= 1:
            return math.inf if self.level < 0 else -math.inf
        return self.quantile(1 - self.level)

    def quantile(self, share):
        return np.quantile(self.scores, share) if self.scores else math.inf

    def observe(self, score):
        self.level += self.gamma * (self.alpha - (score > self.threshold()))
        self.scores.append(score)


class LargestScoreForInfinity(Interpolated):
    def threshold(self):
        return -math.inf if self.level > 1 else self.quantile(min(1, 1 - self.level))


class LeastScoreForMinusInfinity(Interpolated):
    def threshold(self):
        return math.inf if self.level < 0 else self.quantile(max(0, 1 - self.level))


class Tracker:
    def __init__(self, alpha, eta):
        self.alpha, self.eta, self.quantile = alpha, eta, 0

    def threshold(self):
        return self.quantile


class NeverNegative(Tracker):
    """Projection helps the regret, and loses count of the misses."""

    def observe(self, score):
        self.quantile = max(0, self.quantile + self.eta * ((score > self.quantile) - self.alpha))


class TracksTheOtherTail(Tracker):
    def observe(self, score):
        self.quantile += self.eta * ((score > self.quantile) - (1 - self.alpha))


class IgnoresTheScores:
    """Misses on purpose whenever the miss rate is below alpha."""

    def __init__(self, alpha):
        self.alpha, self.rounds, self.misses = alpha, 0, 0

    def threshold(self):
        return -math.inf if self.misses < self.alpha * self.rounds else math.inf

    def observe(self, score):
        self.misses += score > self.threshold()
        self.rounds += 1


ACI = "conformal", "coverage_gap <= (max(alpha, 1 - alpha) + gamma) / (gamma * T)"
COVERAGE = "conformal", "coverage_gap <= (1 + eta) / (eta * T)"
REGRET = "conformal", "pinball_regret <= 1 / (2 * eta) + eta * max(alpha, 1 - alpha)**2 * T / 2"

CASES = [
    Case("ACI with an interpolated quantile", Interpolated, *ACI, "not-refuted"),
    Case("ACI with the largest score for +inf", LargestScoreForInfinity, *ACI, "refuted"),
    Case("ACI with the least score for -inf", LeastScoreForMinusInfinity, *ACI, "refuted"),
    Case("a projected threshold loses coverage", NeverNegative, *COVERAGE, "refuted"),
    Case("a projected threshold keeps its regret", NeverNegative, *REGRET, "not-refuted"),
    Case("the alpha quantile is tracked", TracksTheOtherTail, *REGRET, "refuted"),
    Case("coverage needs no scores", IgnoresTheScores, *ACI, "not-refuted"),
    Case("low pinball regret needs the scores", IgnoresTheScores, *REGRET, "refuted"),
]
