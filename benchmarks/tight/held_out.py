"""Ten claims drawn at random from the thirty, and counted apart. The search has seen them too.

Above each case is what its attack attains, against what the claim allows.
"""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np

import arena
from arena import Array, Game, LearnerSide, NatureSide
from benchmarks.tight.cases import Planned, Tightened


class FewestDemotions:
    """Of the inputs that an alternating list makes wrong, show one that demotes fewest rules."""

    def __init__(self, d: int) -> None:
        self.X = np.array(list(itertools.product((0, 1), repeat=d)))
        self.y = np.c_[self.X, np.ones(2**d)].argmax(axis=1) % 2
        self.holds = np.c_[1 - self.X, self.X, np.ones(2**d)] == 1

    def example(self, game: Game) -> tuple[Array, int]:
        levels = np.where(self.holds, game.clone_learner().levels[:, None], np.inf)
        first = levels.min(axis=2)
        demoted = (levels == first[..., None]).sum(axis=2)[1 - self.y, np.arange(len(self.y))]
        i = np.where((first[1] < first[0]) != self.y, demoted, np.inf).argmin()
        return self.X[i], int(self.y[i])


class ByWeight:
    """The inputs with at most k ones, lightest first. Each falsifies a clause still kept."""

    def __init__(self, d: int, k: int) -> None:
        self.d = d
        self.sets = [s for j in range(k + 1) for s in itertools.combinations(range(d), j)]

    def example(self, game: Game) -> tuple[Array, int]:
        return np.isin(np.arange(self.d), self.sets[(game.round - 1) % len(self.sets)]), 1


class Reigns(Planned):
    """Two halves lose in turn. Then actions reign, each until the learner has come to trust it."""

    def __init__(self, N: int, T: int, switches: int, run: int = 12) -> None:
        half = np.arange(N) % 2
        self.moves = [half, 1 - half] * ((T - run * (switches + 1)) // 2)
        for best in range(switches + 1):
            self.moves += [np.arange(N) != best] * run


class SlightlyBetter:
    """Every expert is nearly as wrong as can be, where the loss is least exp-concave.

    One is better by a little, so that the learner takes the whole match to find it.
    """

    def __init__(self, N: int, T: int) -> None:
        self.advice = 12 / T * (np.arange(N) == 0)

    def example(self, game: Game) -> tuple[Array, int]:
        return self.advice, 1


class RareLosses:
    """The best arm always loses a little. The others lose 1 so seldom that they look better."""

    def __init__(self, K: int, eps: float) -> None:
        self.K, self.eps = K, eps

    def arms(self, game: Game) -> list[Any]:
        return [self.eps + 0.002] * (self.K - 1) + [{0.001: 1}]


class RareZeros:
    """Each variable is 0 in one positive example of mass 1/(m + 1), which is often not drawn."""

    def __init__(self, d: int, m: int) -> None:
        self.d, self.weights = d, np.r_[np.ones(d), m + 1 - d] / (m + 1)

    def distribution(self) -> arena.FiniteDistribution:
        X = 1 - np.eye(self.d + 1, self.d, dtype=int)
        return arena.FiniteDistribution(X, np.ones(self.d + 1, dtype=int), self.weights)


class FaintLabels:
    """Each shattered point leans to the label 1, against ERM's ties, by too little to be seen."""

    def distribution(self) -> arena.FiniteDistribution:
        X, y = np.repeat(np.arange(6), 2)[:, None], np.tile([0, 1], 6)
        return arena.FiniteDistribution(X, y, np.where(y, 0.63, 0.37) / 6)


class StepsInsideBlocks:
    """A staircase that falls in the middle of some of the histogram's blocks."""

    def __init__(self, n: int, m: int) -> None:
        growth, starts = (math.log2(8 * n) / m) ** (1 / 3), [0]
        while starts[-1] < n:
            starts.append(starts[-1] + max(1, math.floor(growth * starts[-1])))
        middles = [(a + b) // 2 for a, b in itertools.pairwise(starts[:-1])]
        self.p = np.mean([(np.arange(n) < end) / end for end in middles[-1:-14:-4]], axis=0)

    def distribution(self) -> Array:
        return self.p


class MissingMass(arena.Protocol):
    """Estimate, from the counts of m draws, the mass of the points that were not drawn."""

    methods = ("estimate",)

    def __init__(self, n: int, m: int, rng: np.random.Generator) -> None:
        self.n, self.m, self.rng, self.error = n, m, rng, 0.0

    def start(self, nature: NatureSide, learner: LearnerSide) -> None:
        p = nature.move("p", arena.Simplex(self.n))
        counts = self.rng.multinomial(self.m, p / p.sum())
        guess = learner.ask("estimate", arena.Reals(0, 1), counts)
        self.error = min(1.0, abs(guess - p[counts == 0].sum()))

    def measures(self) -> dict[str, float]:
        return {"error": self.error}

    def ranges(self) -> dict[str, tuple[float, float]]:
        return {"error": (0, 1)}


class GoodTuring:
    def estimate(self, counts: Array) -> float:
        return float((counts == 1).sum() / counts.sum())


class AboutMPoints:
    """Uniform on 0.85·m points, where the estimate and the missing mass differ most."""

    def __init__(self, n: int, m: int) -> None:
        self.support = np.arange(n) < 0.85 * m

    def p(self, game: Game) -> Array:
        return self.support / self.support.sum()


class Proportion(arena.Protocol):
    """Give an interval for a coin's bias, from the number of ones in m tosses."""

    methods = ("interval",)

    def __init__(self, m: int, rng: np.random.Generator) -> None:
        self.m, self.rng, self.missed = m, rng, False

    def start(self, nature: NatureSide, learner: LearnerSide) -> None:
        bias = nature.move("bias", arena.Reals(0, 1))
        low, high = learner.ask("interval", None, int(self.rng.binomial(self.m, bias)))
        self.missed = not low - arena.TOLERANCE <= bias <= high + arena.TOLERANCE

    def measures(self) -> dict[str, float]:
        return {"missed": self.missed}

    def ranges(self) -> dict[str, tuple[float, float]]:
        return {"missed": (0, 1)}


class Wilson:
    """The score interval at 95%."""

    def __init__(self, m: int) -> None:
        self.m = m

    def interval(self, ones: int) -> tuple[float, float]:
        z = 1.96
        centre, half = ones + z**2 / 2, z * math.sqrt(ones * (1 - ones / self.m) + z**2 / 4)
        return (centre - half) / (self.m + z**2), (centre + half) / (self.m + z**2)


class JustBelowOneHead:
    """A bias just under the interval for a single one, so that any one at all is a miss."""

    def __init__(self, m: int) -> None:
        self.m = m

    def bias(self, game: Game) -> float:
        return 0.999 * Wilson(self.m).interval(1)[0]


CASES = [
    # 34 against 28.8.
    Tightened(
        "decision-list",
        "decision-list",
        "decision-lists",
        "mistakes <= 0.45 * d**2",
        params={"d": 8, "T": 150},
        attack=FewestDemotions,
    ),
    # 130 against 109.2.
    Tightened(
        "clause-elimination",
        "clause-elimination",
        "k-cnf",
        "mistakes <= 1.3 * comb(d, k)",
        params={"d": 9, "k": 3, "T": 140},
        attack=ByWeight,
    ),
    # 47.2 against 39.9.
    Tightened(
        "fixed-share",
        "fixed-share",
        "actions",
        "shifting_regret <= 0.5 * sqrt(T * switches * log(N * T))",
        params={"N": 4, "T": 300, "switches": 3},
        attack=Reigns,
    ),
    # 4.16 against 3.54.
    Tightened(
        "squared-hedge",
        "hedge",
        "squared-experts",
        "regret <= 1.7 * log(N)",
        params={"N": 8, "T": 200},
        options={"eta": 0.5},
        attack=SlightlyBetter,
    ),
    # 0.94 against 0.8.
    Tightened(
        "successive-rejects",
        "successive-rejects",
        "best-arm",
        "P[simple_regret > eps] <= 0.8",
        params={"K": 4, "T": 60, "eps": 0.03},
        attack=RareLosses,
    ),
    # 0.219 against 0.188.
    Tightened(
        "consistent-conjunction",
        "consistent",
        "monotone-conjunctions",
        "E[risk] <= 0.32 * d / (m + 1)",
        params={"d": 30, "m": 50},
        attack=RareZeros,
    ),
    # 0.0658 against 0.0553.
    Tightened(
        "agnostic-erm",
        "erm",
        "agnostic-finite",
        "E[excess_risk] <= 0.175 * sqrt(6 / m)",
        params={"table": [list(row) for row in itertools.product((0, 1), repeat=6)], "m": 60},
        attack=FaintLabels,
    ),
    # 0.163 against 0.140.
    Tightened(
        "birge",
        "birge",
        "monotone-density",
        "E[tv] <= 0.39 * (log2(8 * n) / m) ** (1 / 3)",
        params={"n": 2000, "m": 300},
        attack=StepsInsideBlocks,
    ),
    # 0.0963 against 0.0791.
    Tightened(
        "good-turing",
        GoodTuring,
        MissingMass,
        "E[error] <= 0.5 / sqrt(m)",
        params={"n": 600, "m": 40},
        attack=AboutMPoints,
    ),
    # 0.162 against 0.135.
    Tightened(
        "wilson-interval",
        Wilson,
        Proportion,
        "P[missed > 0] <= 0.135",
        params={"m": 100},
        attack=JustBelowOneHead,
    ),
]
