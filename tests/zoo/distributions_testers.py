"""Testers of distributions, wrong and right."""

import numpy as np

from zoo import Case


class Pearson:
    """Trusts the asymptotic chi-squared quantile however small the expected counts are."""

    def __init__(self, q):
        self.q = q

    def accepts(self, sample):
        from scipy.special import chdtri

        expected = sample.size * self.q
        return ((sample.counts - expected) ** 2 / expected).sum() <= chdtri(len(self.q) - 1, 0.05)


class PairCounter:
    """The collision tester, correctly."""

    def __init__(self, n, eps):
        self.n, self.eps = n, eps

    def pairs(self, counts):
        return (counts * (counts - 1.0)).sum() / 2

    def accepts(self, sample):
        m = sample.size
        return self.n * self.pairs(sample.counts) <= m * (m - 1) / 2 * (1 + 2 * self.eps**2)


class CountsEachDrawWithItself(PairCounter):
    def pairs(self, counts):
        return (counts**2.0).sum() / 2


class CutsAtEps(PairCounter):
    """Allows an excess of eps, where a far instance may show only 4·eps²."""

    def __init__(self, n, eps):
        super().__init__(n, (eps / 2) ** 0.5)


class PairsInInt32(PairCounter):
    def pairs(self, counts):
        counts = counts.astype(np.int32)
        return (counts * (counts - 1)).sum() / 2


class Learner:
    """Learn, then test, correctly."""

    def __init__(self, q, eps):
        self.q, self.eps = q, eps

    def distance_of(self, difference):
        return np.abs(difference).sum() / 2

    def accepts(self, sample):
        return self.distance_of(sample.counts / sample.size - self.q) <= self.eps / 2


class LargestGap(Learner):
    """Looks at one point at a time, and misses mass that is spread thin."""

    def distance_of(self, difference):
        return np.abs(difference).max()


class KolmogorovSmirnov(Learner):
    """Differences between neighbours cancel in the distribution function."""

    def distance_of(self, difference):
        return np.abs(difference.cumsum()).max()


class ComparesProfiles:
    """Sorts both samples' counts, so it cannot tell a distribution from a relabelling."""

    def __init__(self, eps):
        self.eps = eps

    def accepts(self, first, second):
        gap = np.abs(np.sort(first.counts) - np.sort(second.counts)).sum() / first.size / 2
        return gap <= self.eps / 2


class Shuffler:
    """A permutation test at level 0.1, correctly."""

    def __init__(self, rng):
        self.rng = rng

    def p_value(self, observed, shuffled):
        return (1 + (shuffled >= observed).sum()) / (1 + len(shuffled))

    def accepts(self, first, second):
        pooled = first.counts + second.counts
        shuffled = self.rng.multivariate_hypergeometric(pooled, first.size, size=9)
        observed = np.abs(2 * first.counts - pooled).sum()
        return self.p_value(observed, np.abs(2 * shuffled - pooled).sum(axis=1)) > 0.1


class IgnoresTies(Shuffler):
    def p_value(self, observed, shuffled):
        return (1 + (shuffled > observed).sum()) / (1 + len(shuffled))


class LeavesItselfOut(Shuffler):
    def p_value(self, observed, shuffled):
        return (shuffled >= observed).sum() / (1 + len(shuffled))


class Covariance:
    """Takes uncorrelated for independent."""

    def __init__(self, n, eps):
        self.points, self.eps = np.linspace(0, 1, n), eps

    def accepts(self, sample):
        p = sample.counts / sample.size
        excess = p - np.outer(p.sum(axis=1), p.sum(axis=0))
        return abs(self.points @ excess @ self.points) <= self.eps / 4


class ProductOfMarginals:
    def __init__(self, eps):
        self.eps = eps

    def accepts(self, sample):
        p = sample.counts / sample.size
        return np.abs(p - np.outer(p.sum(axis=1), p.sum(axis=0))).sum() / 2 <= self.eps / 2


class ChecksNeighbours:
    """Misses a rise that is spread over many points."""

    def __init__(self, eps):
        self.eps = eps

    def accepts(self, sample):
        return np.diff(sample.counts).max() / sample.size <= self.eps / 2


class ChecksTheInequalities:
    """Exact on the counts, though sampling noise breaks an inequality that is tight."""

    def accepts(self, sample):
        counts = sample.counts.astype(float)
        return bool((counts[1:-1] ** 2 >= counts[:-2] * counts[2:]).all())


class Midpoint:
    def __init__(self, eps):
        self.eps = eps

    def accepts(self, sample):
        return sample.counts[1] / sample.size < 0.5 + self.eps / 2


class NearTheBiasedCoin(Midpoint):
    """Calls a coin biased only if it looks like ½ + eps itself."""

    def accepts(self, sample):
        return abs(sample.counts[1] / sample.size - 0.5 - self.eps) > self.eps / 2


class ReturnsItsPValue:
    def accepts(self, sample):
        return 1 / (1 + sample.size)


def case(name, learner, problem, m, verdict="refuted", claim="P[error > 0] <= 1/3", **params):
    return Case(name, learner, problem, claim, verdict, params=params | ({"m": m} if m else {}))


SUBLINEAR = "ceil(22 * sqrt(n) / eps**2)"
LINEAR = "ceil(16 * n / eps**2)"
QUADRATIC = "ceil(36 * n**2 / eps**2)"
TOSSES = "ceil(2 * log(3) / eps**2)"
LEVEL = "P[false_reject > 0] <= 0.1"
PEARSON = "P[false_reject > 0] <= 0.05"
COIN = "P[error > 0] <= 0.05"

CASES = [
    case(
        "23: Pearson's test on a light tail",
        Pearson,
        "identity",
        100,
        claim=PEARSON,
        q=[0.99] + [0.01 / 999] * 999,
    ),
    case("23, with q left open", Pearson, "identity", None, claim=PEARSON),
    case("24: below Paninski's bound", "collisions", "uniformity", "ceil(0.1 * sqrt(n) / eps**2)"),
    case("uniformity with no n in m", "collisions", "uniformity", "ceil(20 / eps**2)"),
    case("a draw collides with itself", CountsEachDrawWithItself, "uniformity", SUBLINEAR),
    case("a cut at eps", CutsAtEps, "uniformity", SUBLINEAR),
    case("pairs in 32 bits", PairsInInt32, "uniformity", LINEAR),
    case("collisions as a tolerant tester", "collisions", "uniformity", LINEAR, eps_near="eps / 4"),
    case("collisions for any q", "collisions", "identity", LINEAR),
    case("learning with the size of testing", Learner, "uniformity", SUBLINEAR),
    case("the largest gap", LargestGap, "identity", LINEAR),
    case("Kolmogorov and Smirnov", KolmogorovSmirnov, "identity", LINEAR),
    case("comparing profiles", ComparesProfiles, "closeness", LINEAR),
    case("a p-value without ties", IgnoresTies, "closeness", None, claim=LEVEL),
    case("a p-value without the sample", LeavesItselfOut, "closeness", None, claim=LEVEL),
    case("covariance for independence", Covariance, "independence", QUADRATIC),
    case("neighbours for monotonicity", ChecksNeighbours, "monotonicity", LINEAR),
    case("the inequalities on the counts", ChecksTheInequalities, "log-concavity", LINEAR),
    case("a coin too biased to be noticed", NearTheBiasedCoin, "coin", f"4 * {TOSSES}"),
    case("a coin with 1/eps tosses", Midpoint, "coin", "ceil(4 / eps)"),
    case("the best coin test at 200 tosses", "coin", "coin", 200, claim=COIN, eps=0.1),
    Case(
        "a p-value for a decision", ReturnsItsPValue, "coin", LEVEL, "fault", says="True or False"
    ),
    case("counting pairs", PairCounter, "uniformity", SUBLINEAR, "not-refuted"),
    case("learn, then test", Learner, "identity", LINEAR, "not-refuted"),
    case("a permutation test on its boundary", Shuffler, "closeness", None, "not-refuted", LEVEL),
    case(
        "the product of the marginals", ProductOfMarginals, "independence", QUADRATIC, "not-refuted"
    ),
    case("the midpoint with Hoeffding's size", Midpoint, "coin", TOSSES, "not-refuted"),
    case("the best coin test at 268 tosses", "coin", "coin", 268, "not-refuted", COIN, eps=0.1),
]
