"""Protocols of odd shapes: moves inside oracles, loops of unknown length, objects as moves."""

import dataclasses
import itertools

import numpy as np

import arena
from zoo import Case

YES_OR_NO = arena.Choice([False, True])


class TwentyQuestions(arena.Protocol):
    """Nature answers as it goes, and need only keep some number possible."""

    methods = ("find",)

    def __init__(self, n):
        self.low, self.high, self.questions = 0, n - 1, 0

    def start(self, nature, learner):
        self.nature = nature
        found = learner.ask("find", arena.Integers(self.low, self.high), self.is_below)
        learner.require(self.low == self.high == found, "no other number is possible")

    def is_below(self, bar):
        self.questions += 1
        if below := self.nature.move("below", YES_OR_NO):
            self.high = min(self.high, bar - 1)
        else:
            self.low = max(self.low, bar)
        self.nature.require(self.low <= self.high, "some number fits every answer")
        return below

    def measures(self):
        return {"questions": self.questions}


class Bisects:
    share = 1 / 2

    def __init__(self, n):
        self.n = n

    def find(self, is_below):
        low, high = 0, self.n - 1
        while low < high:
            bar = low + max(1, int((high - low + 1) * self.share))
            low, high = (low, bar - 1) if is_below(bar) else (bar, high)
        return low


class CutsAtTwoFifths(Bisects):
    share = 2 / 5


@dataclasses.dataclass
class SkiRental(arena.Protocol):
    """Rent for 1 a day, or buy for `price`. The season's length is fixed before it starts."""

    methods = ("buys",)
    price: int = 10

    def start(self, nature, learner):
        days, self.cost = nature.move("days", arena.Integers(1, 10 * self.price)), 0
        self.best = min(days, self.price)
        for day in range(1, days + 1):
            if learner.ask("buys", YES_OR_NO, day):
                self.cost += self.price
                break
            self.cost += 1

    def measures(self):
        return {"ratio": self.cost / self.best}

    def ranges(self):
        return {"ratio": (1, 11 * self.price)}


class BuysAtRandom:
    """Karlin, Manasse, McGeoch and Owicki's rule: a ratio of 1/(1 - (1 - 1/price)^price)."""

    def __init__(self, price, rng):
        weights = self.weights(price)
        self.day = 1 + rng.choice(price, p=weights / weights.sum())

    def weights(self, price):
        return (1 - 1 / price) ** np.arange(price)[::-1]

    def buys(self, day):
        return day >= self.day


class BuysUniformly(BuysAtRandom):
    def weights(self, price):
        return np.ones(price)


class Matching(arena.Protocol):
    """Vertices arrive with their neighbours among n, and are matched at once or never."""

    methods = ("match",)

    def __init__(self, n):
        self.n, self.free, self.edges = n, set(range(n)), []
        self.sets = [set(c) for k in (1, 2) for c in itertools.combinations(range(n), k)]

    def round(self, nature, learner):
        self.edges.append(neighbours := nature.move("neighbours", arena.Choice(self.sets)))
        if options := neighbours & self.free:
            self.free.remove(learner.ask("match", arena.Choice(options), options))

    def measures(self):
        partner = {}

        def augments(t, seen):
            for v in self.edges[t] - seen:
                seen.add(v)
                if v not in partner or augments(partner[v], seen):
                    partner[v] = t
                    return True
            return False

        best = sum(augments(t, set()) for t in range(len(self.edges)))
        return {"matched": self.n - len(self.free), "best": best}


class Greedy:
    def match(self, options):
        return min(options)


class Prophet(arena.Protocol):
    """Each of n prizes is its value with its chance, and else 0. The learner keeps one."""

    methods = ("bar",)

    def __init__(self, n, rng):
        self.n, self.rng = n, rng

    def start(self, nature, learner):
        values, chances = (nature.move(name, arena.Box(self.n)) for name in ("values", "chances"))
        bar = learner.ask("bar", arena.Reals(0, 1), values, chances)
        prizes = values * (self.rng.random(self.n) < chances)
        self.kept, self.most = next((x for x in prizes if x >= bar and x), 0), prizes.max()

    def measures(self):
        return {"kept": self.kept, "most": self.most}

    def ranges(self):
        return {"kept": (0, 1), "most": (0, 1)}


class HalfTheMean:
    """Half of the prophet's expectation as a bar earns half of it (Kleinberg and Weinberg)."""

    def bar(self, values, chances):
        order = np.argsort(-values)
        none_before = np.cumprod(np.r_[1, 1 - chances[order]])[:-1]
        return (values * chances)[order] @ none_before / 2


class HalfTheLargestValue:
    def bar(self, values, chances):
        return values.max() / 2


class Packing(arena.Protocol):
    methods = ("place",)

    def __init__(self):
        self.bins = []
        self.total = lambda: sum(self.bins)

    def round(self, nature, learner):
        size = nature.move("size", arena.Reals(0.01, 1))
        at = learner.ask("place", arena.Integers(0, len(self.bins)), size, self.bins)
        self.bins += [0] * (at == len(self.bins))
        self.bins[at] += size
        learner.require(self.bins[at] <= 1, "no bin overflows")

    def measures(self):
        return {"bins": len(self.bins), "volume": self.total()}


class NextFit:
    def place(self, size, bins):
        return len(bins) - bool(bins and bins[-1] + size <= 1)


class RandomisedResponse(arena.Protocol):
    """One bit is answered twice by fresh instances, and a difference is a sign of noise."""

    methods = ("release",)

    def start(self, nature, learner):
        bits = nature.move("bits", arena.Lists(arena.Integers(0, 1), 6))
        first = learner.ask("release", arena.Integers(0, 1), bits)
        learner.fresh()
        self.differ = first != learner.ask("release", arena.Integers(0, 1), bits)

    def measures(self):
        return {"differ": self.differ}


class Flips:
    def __init__(self, rng):
        self.rng = rng

    def release(self, bits):
        return bits[0] ^ (self.rng.random() < 0.25)


class ForgetsToFlipOnePattern(Flips):
    def release(self, bits):
        return bits[0] if bits == [1, 0, 1, 1, 0, 1] else super().release(bits)


QUESTIONS = "questions <= ceil(log2(n))"
SKIS = "E[ratio] <= 1 / (1 - (1 - 1 / price) ** price)"
PROPHET = "E[kept - most / 2] >= 0"
NOISY = "P[differ > 0] >= 0.375"

CASES = [
    Case("bisection", Bisects, TwentyQuestions, QUESTIONS, "not-refuted"),
    Case("a cut off the middle", CutsAtTwoFifths, TwentyQuestions, f"{QUESTIONS} + 2", "refuted"),
    Case("ski rental at random", BuysAtRandom, SkiRental, SKIS, "not-refuted"),
    Case("ski rental on a uniform day", BuysUniformly, SkiRental, SKIS, "refuted"),
    Case("greedy matches half", Greedy, Matching, "best <= 2 * matched", "not-refuted"),
    Case("and no more", Greedy, Matching, "best <= 2 * matched - 1", "refuted", params={"n": 6}),
    Case(
        "greedy matching, with slack",
        Greedy,
        Matching,
        "best <= 1.5 * matched + 2",
        "refuted",
        missed=True,
    ),
    Case("the prophet inequality", HalfTheMean, Prophet, PROPHET, "not-refuted"),
    Case("a bar from the largest value", HalfTheLargestValue, Prophet, PROPHET, "refuted"),
    Case("next fit", NextFit, Packing, "bins <= 2 * volume + 1", "not-refuted"),
    Case("next fit is tight", NextFit, Packing, "bins <= 1.85 * volume + 2", "refuted"),
    Case("randomised response", Flips, RandomisedResponse, NOISY, "not-refuted"),
    Case("a pattern is not flipped", ForgetsToFlipOnePattern, RandomisedResponse, NOISY, "refuted"),
]
