"""How much of a known worst case `arena worst` finds in a black box, and what Natures force."""

import contextlib
import functools
import itertools
import math
import time
from pathlib import Path

import numpy as np

import arena
from benchmarks.measuring import show
from benchmarks.players import AnytimeHedge, Hedge, Perceptron

SIZES = ((2, 10), (2, 50), (2, 200), (3, 10), (3, 50), (4, 10), (4, 50))
MARGIN = {"d": 3, "R": 1, "gamma": 0.1, "T": 150}
GAMES: tuple[tuple[str, str, dict, str], ...] = (
    ("winnow", "monotone-disjunctions", {"d": 64, "k": 2, "T": 200}, "mistakes"),
    ("perceptron", "margin-halfspaces", MARGIN, "mistakes"),
    ("halving", "thresholds", {"n": 255, "T": 50}, "mistakes"),
    ("hedge", "experts", {"N": 2, "T": 100}, "regret"),
)
SEEDS = 5
ERRATA = Path(__file__).parents[1] / "scenarios" / "errata.py"


def exact(N: int, T: int, anytime: bool) -> float:
    """By dynamic programming over the gaps between the experts' totals, for 0/1 losses."""
    losses = np.array(list(itertools.product((0, 1), repeat=N))[:-1])

    @functools.cache
    def regret(t: int, gaps: tuple[int, ...]) -> float:
        if t > T:
            return 0.0
        weights = np.exp(-math.sqrt(8 * math.log(N) / (t if anytime else T)) * np.array(gaps))
        costs, after = losses @ weights / weights.sum(), np.sort(losses + gaps).tolist()
        return max(
            cost - row[0] + regret(t + 1, tuple(gap - row[0] for gap in row))
            for cost, row in zip(costs.tolist(), after, strict=True)
        )

    return regret(1, (0,) * N)


def hedge() -> None:
    rows = []
    for (N, T), learner in itertools.product(SIZES, (Hedge, AnytimeHedge)):
        started = time.perf_counter()
        found = arena.worst(learner, problem="experts", params={"N": N, "T": T})
        seconds, best = time.perf_counter() - started, exact(N, T, learner is AnytimeHedge)
        theorem = math.sqrt(T * math.log(N) / 2) * (1.5 if learner is AnytimeHedge else 1)
        assert found.value <= theorem
        figures = f"{best:.3f}", f"{found.value:.3f}", f"{found.value / best:.1%}"
        rows.append([learner.__name__, N, T, *figures, found.exact, f"{seconds:.0f}"])
    show("Worst regret", ["", "N", "T", "0/1 optimum", "found", "share", "exact", "s"], rows)


def perceptron() -> None:
    rows = []
    for seed in range(3):
        started = time.perf_counter()
        found = arena.worst(Perceptron, problem="margin-halfspaces", params=MARGIN, seed=seed)
        rows.append([seed, f"{found.value:g}", f"{time.perf_counter() - started:.0f}"])
    show("Mistakes forced, of at most 100", ["seed", "mistakes", "s"], rows)


def halving() -> None:
    """Camps of 8, 4, 2 and 1 concepts. Each concept has a point, so all sets are version spaces."""
    camps = np.repeat(np.eye(4, 3, dtype=int), [8, 4, 2, 1], axis=0)
    table = np.c_[camps, np.eye(15, dtype=int)].tolist()
    started = time.perf_counter()
    found = arena.worst("halving", problem="finite", params={"table": table})
    assert (found.value, found.exact) == (math.floor(math.log2(len(table))), True)
    row = [f"{found.value:g}", f"{time.perf_counter() - started:.0f}"]
    show("Halving on 15 concepts and 18 points", ["mistakes, exactly", "s"], [row])


def natures() -> None:
    """`strongest`, once, beside the best of several matches of each other Nature that fits."""
    rows = []
    for learner, problem, params, measure in GAMES:
        most: dict[str, float] = {}
        for name in (each.name for each in arena.installed().natures):
            with contextlib.suppress(arena.UsageError):
                most[name] = max(
                    arena.play(learner, name, problem=problem, params=params, seed=seed).measures[
                        measure
                    ]
                    for seed in range(1 if name == "strongest" else SEEDS)
                )
        own, rival = most.pop("strongest"), max(most, key=most.__getitem__)
        rows.append([learner, measure, f"{own:.4g}", len(most), rival, f"{most[rival]:.4g}"])
    show("Natures", ["", "", "strongest", "others", "the best of them", "forces"], rows)


class Descent(arena.Protocol):
    """Minimise a 1-smooth convex function, from a point within 1 of its minimum."""

    methods = ("step",)

    def start(self, nature: arena.NatureSide, learner: arena.LearnerSide) -> None:
        self.f = nature.move("f", arena.ConvexFunctions(1, 0, 1))
        self.x = nature.move("x0", arena.Reals(-1, 1))

    def round(self, nature: arena.NatureSide, learner: arena.LearnerSide) -> None:
        self.x = learner.ask("step", None, self.x, self.f.gradient(self.x))

    def measures(self) -> dict[str, float]:
        return {"gap": self.f(self.x)}


def unit_step(x: float, gradient: float) -> float:
    return x - gradient


def gradient_descent() -> None:
    rows = []
    for T in range(1, 11):
        found, best = arena.worst(unit_step, problem=Descent, params={"T": T}), 1 / (4 * T + 2)
        rows.append([T, f"{best:.5f}", f"{found.value:.5f}", f"{found.value / best:.2%}"])
    show("Gradient descent's last gap", ["T", "exact", "found", "share"], rows)


def growth() -> None:
    """Adam's worst regret grows in proportion to T, and AMSGrad's like its root."""
    rows, params = [], {"beta2": 0.5, "T": [300, 1000, 3000, 10_000, 30_000]}
    for name in "Adam", "AMSGrad":
        found = arena.worst(f"{ERRATA}:{name}", problem=f"{ERRATA}:LinearLosses", params=params)
        values = " ".join(f"{each.value:.0f}" for each in found.results)
        rows.append([name, values, found.growth[0].about("regret")])
    show(f"Worst regret at T = {params['T']}", ["", "found", "growth"], rows)


MEASURES = (hedge, perceptron, halving, natures, gradient_descent, growth)
