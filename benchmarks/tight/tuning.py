"""The claims on which the search may be tuned.

Above each case is what its attack attains, against what the claim allows.
"""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np
from scipy.special import chdtrc, entr

import arena
from arena import Array, Game, LearnerSide, NatureSide, Sample
from benchmarks.tight.cases import Planned, Tightened


class Gibbs:
    """Predict by a threshold that is drawn, in each round, from those that fit the past."""

    def __init__(self, n: int, rng: np.random.Generator) -> None:
        self.fitting, self.rng, self.drawn = range(n + 1), rng, int(rng.integers(n + 1))

    def predict(self, x: Array) -> int:
        return int(x[0] >= self.drawn)

    def update(self, x: Array, y: int) -> None:
        start, stop, above = self.fitting.start, self.fitting.stop, int(x[0]) + 1
        self.fitting = range(start, min(stop, above)) if y else range(max(start, above), stop)
        self.drawn = int(self.rng.integers(self.fitting.start, self.fitting.stop))


class InOrder:
    """Each point in turn, labelled 0, rules out one threshold: 1/2 + … + 1/(n + 1) mistakes."""

    def example(self, game: Game) -> tuple[list[int], int]:
        return [game.round - 1], 0


class Pearson:
    """The chi-squared test of independence, on the rows and columns that were seen."""

    def __init__(self, delta: float) -> None:
        self.delta = delta

    def accepts(self, sample: Sample) -> bool:
        rows, columns = sample.counts.sum(axis=1), sample.counts.sum(axis=0)
        due = np.outer(rows, columns) / sample.size
        statistic = ((sample.counts - due)[due > 0] ** 2 / due[due > 0]).sum()
        freedom = (np.count_nonzero(rows) - 1) * (np.count_nonzero(columns) - 1)
        return bool(not freedom or chdtrc(freedom, statistic) > self.delta)


class RareRowsAndColumns:
    """One draw in a cell where far less than one is due makes the statistic large."""

    def __init__(self, n: int) -> None:
        self.marginal = np.r_[1 - 0.02 * (n - 1), np.full(n - 1, 0.02)]

    def distribution(self) -> Array:
        return np.outer(self.marginal, self.marginal)


class UnscaledMajority:
    """Weighted Majority as it is printed, with weights that only ever shrink."""

    def __init__(self, N: int) -> None:
        self.weights = np.ones(N)

    def predict(self, x: Array) -> int:
        return int(self.weights.dot(x) >= self.weights.dot(1 - x))

    def update(self, x: Array, y: int) -> None:
        self.weights *= np.exp2(-np.abs(x - y))


class Underflow:
    """After 1,075 losses each the weights are 0, and the tie goes against unanimous advice."""

    def __init__(self, N: int) -> None:
        self.N = N

    def example(self, game: Game) -> tuple[Array, int]:
        return np.full(self.N, float(game.round <= 1075)), 0


class PromoteAndDemote:
    """Keep w·x next to the threshold: promotions add all that they can, and demotions take least.

    The target is the first k variables, of which a positive example holds only the lightest.
    """

    def __init__(self, d: int, k: int) -> None:
        self.d, self.k, self.w = d, k, np.ones(d)

    def example(self, game: Game) -> tuple[Array, int]:
        x, y = np.zeros(self.d, dtype=int), int(self.w[self.k :].sum() < self.d)
        x[self.w[: self.k].argmin()] = y
        for i in self.k + np.argsort(-self.w[self.k :], kind="stable"):
            x[i] = self.w @ x + self.w[i] <= self.d - y / 2
        if (self.w @ x >= self.d) != y:
            self.w[x == 1] *= 2 if y else 0.5
        return x, y


class TiedScores:
    """Inputs of norm R on the edge of the margin, on which the three scores all but tie.

    The classes lie 120° apart in the first two coordinates, and the others cancel the true lead.
    """

    def __init__(self, d: int, R: float, gamma: float) -> None:
        angles = math.tau * np.arange(3) / 3
        self.centres = np.c_[np.cos(angles), np.sin(angles)] * gamma * 2.000001 / math.sqrt(3)
        self.spare = R**2 - self.centres[0] @ self.centres[0]
        self.pairs = itertools.cycle([(1, 0), (2, 1), (0, 2), (0, 1), (1, 2), (2, 0)])

    def example(self, game: Game) -> tuple[Array, int]:
        W, (y, rival) = game.clone_learner().W, next(self.pairs)
        scores = 1e-4 * (np.eye(3)[rival] - 1 / 3) - W[:, :2] @ self.centres[y]
        rest = np.linalg.lstsq(W[:, 2:], scores, rcond=1e-6)[0]
        rest *= min(1, math.sqrt(self.spare / max(rest @ rest, 1e-12)))
        unseen = np.linalg.svd(W[:, 2:])[2][-1]
        rest += unseen * math.sqrt(max(0, self.spare - rest @ rest))
        return np.r_[self.centres[y], rest], y


class OddFirstBit:
    """The label is the parity of the first 1's place, which needs exponentially large weights.

    Of the inputs that are wrong, it shows the one whose update does least for those weights.
    """

    def __init__(self, d: int) -> None:
        self.X = np.array(list(itertools.product((0, 1), repeat=d)))
        self.y = np.c_[self.X, np.ones(2**d)].argmax(axis=1) % 2
        self.gains = np.abs(self.X @ (-2.0) ** np.arange(d, 0, -1) + 1)

    def example(self, game: Game) -> tuple[Array, int]:
        clone = game.clone_learner()
        i = np.where((self.X @ clone.w + clone.b >= 0) != self.y, self.gains, np.inf).argmin()
        return self.X[i], int(self.y[i])


class BareMajority:
    """The heaviest experts are wrong, and only as many as carry the vote."""

    def __init__(self, N: int) -> None:
        self.weights = np.ones(N)

    def example(self, game: Game) -> tuple[Array, int]:
        x, short = np.zeros(len(self.weights)), self.weights.sum() / 2
        for i in np.argsort(-self.weights, kind="stable"):
            x[i] = min(1, max(0, short / self.weights[i] + 1e-3))
            short -= self.weights[i]
        self.weights *= 0.5**x
        return x, 0


class SeesawThenLeader(Planned):
    """Two halves lose in turn, which costs eta/8 a round. Then one action alone stops losing."""

    def __init__(self, N: int, T: int) -> None:
        half, run = np.arange(N) % 2, round(1.2 * math.sqrt(T * math.log(N)))
        self.moves = [half, 1 - half] * ((T - run) // 2) + [np.arange(N) > 0] * (run + 1)


class SquareWave(Planned):
    """The loser changes every few delays, so that the learner backs it late. Then one stays."""

    def __init__(self, T: int, block: int = 70, run: int = 100) -> None:
        stop = T - run
        sides = [(t + block // 2) // block % 2 for t in range(stop)]
        sides += [int(2 * sum(sides) > stop)] * (T - stop)
        self.moves = list(np.eye(2)[sides])


class SeesawThenOne:
    """Two halves of the experts are wrong in turn, and at the end all but one."""

    def __init__(self, N: int, T: int, run: int = 4) -> None:
        self.experts, self.turn = np.arange(N), T - run

    def example(self, game: Game) -> tuple[Array, int]:
        return (self.experts + game.round) % 2 if game.round <= self.turn else self.experts > 0, 0


class HugTheWall:
    """Push w off one end and exactly back, with gradients that grow. At last it must cross."""

    def __init__(self, D: float, T: int, run: int = 12) -> None:
        self.D, self.turn, self.squares = D, T - run, 0.0

    def gradient(self, game: Game) -> list[float]:
        gap = game.current["act"][0] + self.D / 2
        if game.round == 1:
            g = 0.01
        elif game.round > self.turn:
            g = -1
        elif game.round % 2:
            g = min(1, gap * math.sqrt(2 * self.squares / (self.D**2 - 2 * gap**2)))
        else:
            g = -min(0.95, math.sqrt(self.squares) / 3)
        self.squares += g**2
        return [g]


class GrowingInputs:
    """On each axis the inputs grow geometrically from √a to R. Labels oppose the prediction."""

    def __init__(self, d: int, T: int, R: float, Y: float, a: float) -> None:
        self.axes, self.Y = np.eye(d), Y
        self.sizes = np.minimum(R, np.geomspace(math.sqrt(a) / 2, 2 * R, T))

    def reveal(self, game: Game) -> Array:
        return self.sizes[game.round - 1] * self.axes[game.round % len(self.axes)]

    def label(self, game: Game, x: Array, prediction: float) -> float:
        return -math.copysign(self.Y, prediction)


class MatchedComparator:
    """A drift that is too small to make the bettor rich, and a comparator whose norm suits it."""

    def __init__(self, T: int, drift: int = 100) -> None:
        self.T, self.drift = T, drift
        heads = (T + self.drift) / 2
        log_wealth = math.lgamma(heads + 0.5) + math.lgamma(T - heads + 0.5) - math.lgamma(T + 1)
        self.wealth = math.exp(log_wealth + T * math.log(2)) / math.pi

    def norm_u(self, game: Game) -> float:
        return self.wealth * math.atanh(self.drift / self.T)

    def gradient(self, game: Game) -> list[int]:
        return [1 if game.round > self.T - self.drift else (-1) ** game.round]


def clipped_share(ones: Any, n: int) -> Any:
    return np.clip(ones / n, 1 / (n + 2), 1 - 1 / (n + 2)) if n else ones + 0.5


class ClippedLeader:
    """Predict the share of ones so far, kept 1/(n + 2) away from 0 and 1."""

    def __init__(self) -> None:
        self.ones = self.n = 0

    def predict(self, x: Array) -> float:
        return float(clipped_share(self.ones, self.n))

    def update(self, x: Array, y: int) -> None:
        self.ones, self.n = self.ones + y, self.n + 1


class CostliestPath(Planned):
    """The worst sequence, by backward induction over the counts of rounds and ones."""

    def __init__(self, T: int) -> None:
        shares = np.arange(T + 1) / T
        to_come, plays_one = -T * (entr(shares) + entr(1 - shares)), {}
        for n in reversed(range(T)):
            p = clipped_share(np.arange(n + 1), n)
            if_zero, if_one = to_come[:-1] - np.log(1 - p), to_come[1:] - np.log(p)
            to_come, plays_one[n] = np.maximum(if_zero, if_one), if_one > if_zero
        self.moves = []
        for n in range(T):
            self.moves.append(int(plays_one[n][sum(self.moves)]))


class EqualGaps:
    """Steady arms, all worse by one gap, and a best arm that is noisy and may start badly."""

    def __init__(self, K: int, gap: float = 0.2) -> None:
        self.K, self.gap = K, gap

    def arms(self, game: Game) -> list[Any]:
        return [{0.5: 1}] * (self.K - 1) + [0.5 - self.gap]


class WrittenOff:
    """All arms lose, so the estimates are noisy. Then one, perhaps written off, stops losing."""

    def __init__(self, K: int, turn: int = 20) -> None:
        self.K, self.turn = K, turn

    def comparator(self, game: Game) -> int:
        return 0

    def losses(self, game: Game) -> Array:
        return np.r_[game.round <= self.turn, np.ones(self.K - 1)]


class Coupons:
    """Negative points of a mass just above eps. ERM takes an unseen one for the target."""

    def __init__(self, eps: float) -> None:
        self.count = math.ceil(1 / eps) - 1

    def distribution(self) -> arena.FiniteDistribution:
        return arena.FiniteDistribution(np.arange(self.count)[:, None], np.zeros(self.count, int))


class GoodnessOfFit:
    """Pearson's chi-squared test against a known q."""

    def __init__(self, q: Array, delta: float) -> None:
        self.q, self.delta = np.asarray(q), delta

    def accepts(self, sample: Sample) -> bool:
        due = sample.size * self.q
        return bool(chdtrc(len(due) - 1, ((sample.counts - due) ** 2 / due).sum()) > self.delta)


class NoRareCells:
    """Empty the rare cells, whose noise the threshold allows for. It is accepted up to m = 700."""

    def __init__(self, q: Array) -> None:
        self.common = np.asarray(q) == max(q)

    def distribution(self) -> Array:
        return self.common / self.common.sum()


class MarkovLogLoss(arena.Protocol):
    """Log loss on bits, with regret to the best Markov chain of order k. It starts from zeros."""

    methods = ("predict", "update")

    def __init__(self, k: int) -> None:
        self.counts, self.context, self.loss = np.zeros((2**k, 2)), 0, 0.0

    def round(self, nature: NatureSide, learner: LearnerSide) -> None:
        p = learner.ask("predict", arena.Reals(1e-9, 1 - 1e-9), self.context)
        y = nature.move("y", arena.Integers(0, 1))
        learner.tell("update", self.context, y)
        self.loss -= math.log(p if y else 1 - p)
        self.counts[self.context, y] += 1
        self.context = (2 * self.context + y) % len(self.counts)

    def measures(self) -> dict[str, float]:
        return {"regret": self.loss - entr(self.counts).sum() + entr(self.counts.sum(axis=1)).sum()}


class AddHalfByContext:
    """One Krichevsky-Trofimov estimator for each context."""

    def __init__(self, k: int) -> None:
        self.counts = np.full((2**k, 2), 0.5)

    def predict(self, context: int) -> float:
        return float(self.counts[context, 1] / self.counts[context].sum())

    def update(self, context: int, y: int) -> None:
        self.counts[context, y] += 1


class DeBruijn(Planned):
    """A cycle through every context, so that each sees a constant sequence, its worst."""

    def __init__(self, k: int, T: int) -> None:
        context, seen, cycle = 0, set(), []
        for _ in range(2**k):
            y = int((2 * context + 1) % 2**k not in seen)
            seen.add(context := (2 * context + y) % 2**k)
            cycle.append(y)
        self.moves = list(itertools.islice(itertools.cycle(cycle), T))


CASES = [
    # 99 against 75.
    Tightened(
        "perceptron",
        "perceptron",
        "margin-halfspaces",
        "mistakes <= 0.75 * (R / gamma)**2",
        params={"d": 3, "R": 1, "gamma": 0.1},
        attack="margin-spiral",
    ),
    # 5.12 against 4.
    Tightened(
        "gibbs",
        Gibbs,
        "thresholds",
        "E[mistakes] <= log2(n + 1) / 2",
        params={"n": 255, "T": 255},
        attack=InOrder,
    ),
    # 0.16 against 0.1.
    Tightened(
        "pearson",
        Pearson,
        "independence",
        "P[false_reject > 0] <= 2 * delta",
        params={"n": 4, "m": 200, "eps": 0.25, "delta": 0.05},
        attack=RareRowsAndColumns,
    ),
    # 4,000 against 2,594.
    Tightened(
        "unscaled-weighted-majority",
        UnscaledMajority,
        "experts",
        "mistakes <= (best_loss + log2(N)) / log2(4 / 3)",
        params={"N": 3, "T": 4000},
        attack=Underflow,
    ),
    # 46 against 39.9.
    Tightened(
        "winnow",
        "winnow",
        "monotone-disjunctions",
        "mistakes <= 1.9 * k * log2(d)",
        params={"d": 128, "k": 3, "T": 80},
        attack=PromoteAndDemote,
    ),
    # 87 against 75.6.
    Tightened(
        "multiclass-perceptron",
        "multiclass-perceptron",
        "multiclass-margin",
        "mistakes <= 1.7 * (R / gamma)**2",
        params={"K": 3, "d": 5, "R": 1, "gamma": 0.15, "T": 100},
        attack=TiedScores,
    ),
    # 209 against 176.
    Tightened(
        "boolean-perceptron",
        "perceptron",
        "boolean-halfspaces",
        "mistakes <= 2.75 * 2**d",
        params={"d": 6, "T": 250},
        options={"bias": True},
        attack=OddFirstBit,
    ),
    # 200 against 174.7.
    Tightened(
        "weighted-majority",
        "weighted-majority",
        "experts",
        "mistakes <= 2 * (best_loss + log2(N))",
        params={"N": 16, "T": 200},
        attack=BareMajority,
    ),
    # 22.8 against 20.0.
    Tightened(
        "hedge",
        "hedge",
        "actions",
        "regret <= 0.85 * sqrt(T * log(N) / 2)",
        params={"N": 16, "T": 400},
        attack=SeesawThenLeader,
    ),
    # 36.1 against 31.8.
    Tightened(
        "delayed-hedge",
        "hedge",
        "delayed-actions",
        "regret <= 0.75 * sqrt((2 * delay + 1) * T * log(N) / 2)",
        params={"N": 2, "T": 400, "delay": 6},
        attack=SquareWave,
    ),
    # 6.43 against 5.39.
    Tightened(
        "perturbed-leader",
        "follow-the-perturbed-leader",
        "experts",
        "E[regret] <= log(N) / eta + eta * T / 10",
        params={"N": 4, "T": 40, "eta": 1},
        attack=SeesawThenOne,
    ),
    # 24.6 against 21.2.
    Tightened(
        "adaptive-gradient-descent",
        "adaptive-gradient-descent",
        "linear-losses",
        "regret <= 1.1 * D * sqrt(squared_gradients)",
        params={"d": 1, "D": 2, "G": 1, "T": 200},
        attack=HugTheWall,
    ),
    # 21.0 against 17.7.
    Tightened(
        "vovk-azoury-warmuth",
        "vovk-azoury-warmuth",
        "linear-regression",
        "regret <= 2 / 3 * Y**2 * d * log(1 + T * R**2 / (a * d))",
        params={"d": 2, "T": 120, "R": 1, "Y": 1, "a": 1e-4},
        attack=GrowingInputs,
    ),
    # A factor of 0.912 against 0.8.
    Tightened(
        "coin-betting",
        "coin-betting",
        "unconstrained-losses",
        "regret <= 0.8 * G * norm_u * sqrt(2 * T * log(1 + exp(1) * norm_u * T)) + G",
        params={"d": 1, "G": 1, "T": 200},
        attack=MatchedComparator,
    ),
    # 6.52 against 5.70.
    Tightened(
        "clipped-leader",
        ClippedLeader,
        "log-loss",
        "regret <= log(T)",
        params={"T": 300},
        attack=CostliestPath,
    ),
    # About 55 against 46.5.
    Tightened(
        "moss",
        "moss",
        "stochastic-bandit",
        "E[pseudo_regret] <= 0.6 * sqrt(K * T)",
        params={"K": 10, "T": 600},
        options={"sigma": 0.5},
        attack=EqualGaps,
    ),
    # 10.8 against 8.80.
    Tightened(
        "exp3",
        "exp3",
        "bandit",
        "E[pseudo_regret] <= log(K) / eta + eta * T * K / 18",
        params={"K": 4, "T": 60, "eta": 0.4},
        attack=WrittenOff,
    ),
    # 0.81 against 0.7.
    Tightened(
        "erm-singletons",
        "erm",
        "finite",
        "P[risk > eps] <= 0.7",
        params={"table": np.eye(48, dtype=int).tolist(), "m": 100, "eps": 0.03},
        attack=Coupons,
    ),
    # A failure at m = 700, against 600.
    Tightened(
        "goodness-of-fit",
        GoodnessOfFit,
        "identity",
        "P[false_accept > 0] <= 1 / 3",
        params={"q": [0.25] * 3 + [0.25 / 200] * 200, "m": 600, "eps": 0.24, "delta": 0.05},
        attack=NoRareCells,
    ),
    # 44.9 against 39.8.
    Tightened(
        "markov-log-loss",
        AddHalfByContext,
        MarkovLogLoss,
        "regret <= 0.83 * 2**k * (log(T / 2**k) / 2 + log(2))",
        params={"k": 5, "T": 160},
        attack=DeBruijn,
    ),
]
