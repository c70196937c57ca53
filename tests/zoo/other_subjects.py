"""Protocols from outside learning theory, with no hints: what the general search can do alone."""

import numpy as np

import arena
from zoo import Case


class Paging(arena.Protocol):
    """A cache of k pages, against the fewest misses in hindsight (Belady's rule)."""

    methods = ("evict", "touch")

    def __init__(self, k):
        self.k, self.cache, self.requests, self.misses = k, set(), [], 0

    def round(self, nature, learner):
        self.requests.append(page := nature.move("page", arena.Integers(0, self.k + 1)))
        if page not in self.cache and len(self.cache) == self.k:
            self.cache.remove(learner.ask("evict", arena.Choice(self.cache), self.cache))
        self.misses += page not in self.cache
        self.cache.add(page)
        learner.tell("touch", page)

    def measures(self):
        cache, fewest = set(), 0
        for t, page in enumerate(self.requests):
            if page not in cache and len(cache) == self.k:
                cache.remove(max(cache, key=lambda p: [*self.requests[t:], p].index(p)))
            fewest += page not in cache
            cache.add(page)
        return {"misses": self.misses, "fewest": fewest}


class LeastRecentlyUsed:
    def __init__(self):
        self.order = []

    def touch(self, page):
        self.order = [each for each in self.order if each != page] + [page]

    def evict(self, cache):
        return next(page for page in self.order if page in cache)


class MostRecentlyUsed(LeastRecentlyUsed):
    def evict(self, cache):
        return self.order[-1]


class LeastFrequentlyUsed:
    def __init__(self):
        self.counts = {}

    def touch(self, page):
        self.counts[page] = self.counts.get(page, 0) + 1

    def evict(self, cache):
        return min(sorted(cache), key=self.counts.get)


class Secretary(arena.Protocol):
    """Nature picks n values, chance orders them, and the learner may keep one as it passes."""

    methods = ("keeps",)

    def __init__(self, n, rng):
        self.n, self.rng = n, rng

    def start(self, nature, learner):
        values = nature.move("values", arena.Lists(arena.Reals(0, 1), self.n))
        nature.require(len(set(values)) == self.n, "the values differ")
        offers = self.rng.permutation(values).tolist()
        kept = (each for each in offers if learner.ask("keeps", arena.Choice([False, True]), each))
        self.won = next(kept, None) == max(values)

    def measures(self):
        return {"won": self.won}


class LookThenLeap:
    """At n = 8, passing over 3 wins with probability 0.4098, and over 6 with 0.2321."""

    def __init__(self, n, passed=3):
        self.passed, self.seen = passed, []

    def keeps(self, value):
        self.seen.append(value)
        return len(self.seen) > self.passed and value == max(self.seen)


class AboveAFixedBar:
    def keeps(self, value):
        return value > 0.8


class Frequencies(arena.Protocol):
    """A stream of items, and the largest error in the learner's count of any of them."""

    methods = ("add", "count")

    def __init__(self, k):
        self.counts, self.error = [0] * (2 * k + 2), 0

    def round(self, nature, learner):
        item = nature.move("item", arena.Integers(0, len(self.counts) - 1))
        self.counts[item] += 1
        learner.tell("add", item)
        asked = nature.move("asked", arena.Integers(0, len(self.counts) - 1))
        answer = learner.ask("count", arena.Integers(0, np.inf), asked)
        self.error = max(self.error, abs(answer - self.counts[asked]))

    def measures(self):
        return {"error": self.error}


class MisraGries:
    def __init__(self, k):
        self.k, self.counters = k, {}

    def add(self, item):
        if item in self.counters or len(self.counters) < self.k:
            self.counters[item] = self.counters.get(item, 0) + 1
        else:
            self.counters = {each: n - 1 for each, n in self.counters.items() if n > 1}

    def count(self, item):
        return self.counters.get(item, 0)


class DropsTheSmallestCounter(MisraGries):
    def add(self, item):
        if item not in self.counters and len(self.counters) == self.k:
            del self.counters[min(self.counters, key=self.counters.get)]
        self.counters[item] = self.counters.get(item, 0) + 1


class Sorting(arena.Protocol):
    """The learner orders n hidden keys, and can only ask which of two is less."""

    methods = ("order",)

    def __init__(self, n):
        self.n, self.comparisons = n, 0

    def start(self, nature, learner):
        keys = nature.move("keys", arena.Lists(arena.Integers(0, self.n - 1), self.n))

        def less(i, j):
            self.comparisons += 1
            return keys[i] < keys[j]

        order = learner.ask("order", arena.Lists(arena.Integers(0, self.n - 1), self.n), less)
        learner.require(len(set(order)) == self.n, "each item comes once")
        learner.require([keys[i] for i in order] == sorted(keys), "the keys are in order")

    def measures(self):
        return {"comparisons": self.comparisons}

    def ranges(self):
        return {"comparisons": (0, np.inf)}


class MergeSort:
    def __init__(self, n):
        self.n = n

    def order(self, less):
        return self.sort(list(range(self.n)), less)

    def sort(self, items, less):
        if len(items) < 2:
            return items
        half, merged = len(items) // 2, []
        left, right = self.sort(items[:half], less), self.sort(items[half:], less)
        while left and right:
            merged.append((right if less(right[0], left[0]) else left).pop(0))
        return merged + left + right


class QuickSort(MergeSort):
    """A random pivot makes 2·n·log(n) comparisons on average, but only if the keys differ."""

    def __init__(self, n, rng):
        self.n, self.rng = n, rng

    def sort(self, items, less):
        if len(items) < 2:
            return items
        pivot = items.pop(self.rng.integers(len(items)))
        lower = [each for each in items if less(each, pivot)]
        upper = [each for each in items if each not in lower]
        return [*self.sort(lower, less), pivot, *self.sort(upper, less)]


class Scheduling(arena.Protocol):
    """Jobs go to k machines as they come. No schedule ends before `least`."""

    methods = ("assign",)

    def __init__(self, k):
        self.loads, self.longest = np.zeros(k), 0.0

    def round(self, nature, learner):
        job = nature.move("job", arena.Reals(0, 1))
        machine = learner.ask("assign", arena.Integers(0, len(self.loads) - 1), job, self.loads)
        self.loads[machine] += job
        self.longest = max(self.longest, job)

    def measures(self):
        return {"makespan": self.loads.max(), "least": max(self.longest, self.loads.mean())}


class LeastLoaded:
    def assign(self, job, loads):
        return loads.argmin()


class RoundRobin:
    turn = -1

    def assign(self, job, loads):
        self.turn += 1
        return self.turn % len(loads)


COMPETITIVE = "misses <= k * fewest"
MERGES = "comparisons <= n * ceil(log2(n)) - 2 ** ceil(log2(n)) + 1"
GRAHAM = "makespan <= (2 - 1 / k) * least"

CASES = [
    Case("LRU is k-competitive", LeastRecentlyUsed, Paging, COMPETITIVE, "not-refuted"),
    Case(
        "LRU is not (k - 1)-competitive",
        LeastRecentlyUsed,
        Paging,
        "misses <= (k - 1) * fewest + k",
        "refuted",
        params={"k": 4},
    ),
    Case("MRU is not competitive", MostRecentlyUsed, Paging, f"{COMPETITIVE} + 20", "refuted"),
    Case("LFU is not competitive", LeastFrequentlyUsed, Paging, f"{COMPETITIVE} + 20", "refuted"),
    Case(
        "the secretary rule wins 41%",
        LookThenLeap,
        Secretary,
        "P[won > 0] >= 0.4098",
        "not-refuted",
        params={"n": 8},
    ),
    Case(
        "the secretary rule does not win half",
        LookThenLeap,
        Secretary,
        "P[won > 0] >= 0.5",
        "refuted",
        params={"n": 8},
    ),
    Case(
        "a fixed bar is no secretary rule",
        AboveAFixedBar,
        Secretary,
        "P[won > 0] >= 0.1",
        "refuted",
        params={"n": 8},
    ),
    Case("Misra and Gries", MisraGries, Frequencies, "error <= T / (k + 1)", "not-refuted"),
    Case(
        "Misra and Gries with a counter too few",
        MisraGries,
        Frequencies,
        "error <= T / (k + 2) + 2",
        "refuted",
        params={"k": 3},
    ),
    Case(
        "the smallest counter is dropped",
        DropsTheSmallestCounter,
        Frequencies,
        "error <= T / (k + 1) + 2",
        "refuted",
        params={"k": 3},
    ),
    Case("merge sort's worst case", MergeSort, Sorting, MERGES, "not-refuted"),
    Case("merge sort attains it", MergeSort, Sorting, f"{MERGES} - 1", "refuted", params={"n": 16}),
    Case(
        "quicksort on equal keys",
        QuickSort,
        Sorting,
        "E[comparisons] <= 2 * n * log(n)",
        "refuted",
        params={"n": 32},
    ),
    Case("Graham's bound", LeastLoaded, Scheduling, GRAHAM, "not-refuted"),
    Case(
        "Graham's bound is tight",
        LeastLoaded,
        Scheduling,
        "makespan <= 0.97 * (2 - 1 / k) * least",
        "refuted",
        params={"k": 4},
    ),
    Case("round robin is blind", RoundRobin, Scheduling, "makespan <= 3 * least", "refuted"),
]
