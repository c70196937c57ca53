"""Distributions: measured exponents, the testers' power, and the cost of a large trial."""

import math
import time
import timeit
import tracemalloc

import numpy as np
from rich.console import Console
from rich.table import Table

import arena

EPS = 0.1
TRIALS = 100
SEEDS = 20
MULTIPLES = (0.25, 1, 2, 4, 8)

DOMAINS = [64, 256, 1024, 4096, 16_384]
DELTAS = [0.3, 0.03, 0.003]
LEARNS = "P[tv > eps] <= delta"
SCANS = (
    ("collisions", "uniformity", "P[error > 0] <= 1/3", {"n": DOMAINS, "eps": 0.25}),
    ("empirical", "density", LEARNS, {"n": DOMAINS, "eps": 0.25, "delta": 0.1}),
    ("coin", "coin", "P[error > 0] <= 0.1", {"eps": [0.2, 0.1, 0.05, 0.025]}),
    # A factor log(1/delta) would multiply m by the same 4.8 at both sizes. An added one does not.
    ("empirical", "density", LEARNS, {"n": 2, "eps": EPS, "delta": DELTAS}),
    ("empirical", "density", LEARNS, {"n": 256, "eps": EPS, "delta": DELTAS}),
)

# For each tester, the sizes to try and the order of the best sample size that any tester has.
ORDERS = {
    "closeness": ((100, 10_000), lambda n: max(n ** (2 / 3) / EPS ** (4 / 3), n**0.5 / EPS**2)),
    "independence": ((4, 16), lambda n: n / EPS**2),
    "monotonicity": ((16, 256), lambda n: n**0.5 / EPS**2),
    "log-concavity": ((16, 256), lambda n: n**0.5 / EPS**2),
}

# Each learner with its problem.
PLAYERS = {
    "empirical": "density",
    "grenander": "monotone-density",
    "birge": "monotone-density",
    "collisions": "uniformity",
    "identity": "identity",
    "closeness": "closeness",
    "independence": "independence",
    "monotonicity": "monotonicity",
    "log-concavity": "log-concavity",
}


def exponents() -> None:
    columns = "learner", "parameters", "m", "last over first", "exponent", "seconds"
    table = Table(*columns, title="Measured sample complexity", show_lines=True)
    for learner, problem, claim, params in SCANS:
        started = time.perf_counter()
        found = arena.samples(learner, problem=problem, claim=claim, params=params)
        sizes, (growth,) = [point.m for point in found.points], found.growth
        table.add_row(
            learner,
            "\n".join(f"{name} = {value}" for name, value in params.items()),
            ", ".join(map(str, sizes)),
            f"{sizes[-1] / sizes[0]:.3g}" if all(sizes) else "",
            "{:.2f} [{:.2f}, {:.2f}] in {}".format(
                growth.exponent, *growth.interval, growth.variable
            ),
            f"{time.perf_counter() - started:.0f}",
        )
    Console(width=130).print(table)


def coverage() -> None:
    """Thresholds fail with probability (1 - eps)**m at worst, so their m is known exactly."""
    columns = "eps", "exact m", "median", "least", "most", "intervals that hold it"
    table = Table(*columns, title=f"`samples` on tightest-threshold, {SEEDS} seeds")
    setting = {"problem": "thresholds", "claim": "P[risk > eps] <= 0.1", "budget": 500_000}
    epsilons = [0.05, 0.025]
    scans = [
        arena.samples("tightest-threshold", params={"eps": epsilons}, seed=seed, **setting).points
        for seed in range(100, 100 + SEEDS)
    ]
    for eps, points in zip(epsilons, zip(*scans, strict=True), strict=True):
        exact, sizes = math.ceil(math.log(0.1) / math.log(1 - eps)), [each.m for each in points]
        held = sum(p.interval[0] <= exact <= (p.interval[1] or math.inf) for p in points)
        table.add_row(*map(str, (eps, exact, np.median(sizes), min(sizes), max(sizes), held)))
    Console(width=130).print(table)


def error_rate(tester: str, nature: str, n: int, m: float) -> float:
    params = {"n": n, "eps": EPS, "m": math.ceil(m)}
    matches = (
        arena.play(tester, nature, problem=tester, params=params, seed=s) for s in range(TRIALS)
    )
    return np.mean([match.measures["error"] for match in matches])


def power() -> None:
    table = Table(
        *("tester", "n", "order", *(f"×{c:g}" for c in MULTIPLES), "on members"),
        title=f"Rejections at level 0.05 and eps = {EPS}, with m a multiple of the best order",
        caption=f"The least over Paninski, spike and heavy-and-light; {TRIALS} trials of each",
    )
    for tester, (sizes, order) in ORDERS.items():
        natures = ["paninski", "spike"] + ["heavy-and-light"] * (tester == "closeness")
        for n in sizes:
            missed = [
                max(error_rate(tester, each, n, c * order(n)) for each in natures)
                for c in MULTIPLES
            ]
            rates = [1 - miss for miss in missed] + [error_rate(tester, "member", n, 4 * order(n))]
            table.add_row(tester, f"{n:,}", f"{order(n):,.0f}", *(f"{rate:.2f}" for rate in rates))
    Console(width=130).print(table)


def trial(learner: str, cells: int, m: int) -> arena.Match:
    """One match on a domain of about this many cells."""
    problem = PLAYERS[learner]
    params = {"n": math.isqrt(cells) if problem == "independence" else cells, "m": m}
    if "density" in problem:
        return arena.play(learner, "zipf", problem=problem, params=params)
    return arena.play(learner, "spike", problem=problem, params=params | {"eps": EPS})


def trial_time() -> None:
    n, sizes = 10**6, (10**4, 10**6)
    rng, p = np.random.default_rng(0), np.full(n, 1 / n)
    unit = min(timeit.repeat(lambda: rng.multinomial(n, p), number=1, repeat=5))
    table = Table(
        "learner",
        *(f"m = {m:,}" for m in sizes),
        title=f"Answering at n = {n:,}, over one multinomial draw ({unit * 1e3:.0f} ms)",
    )
    for learner in PLAYERS:
        trial(learner, 1000, 1000)
        seconds = [trial(learner, n, m).seconds for m in sizes]
        table.add_row(learner, *(f"{each / unit:.3g}" for each in seconds))
    Console(width=130).print(table)


def peak_bytes(learner: str, m: int) -> int:
    # The first match pays for imports.
    trial(learner, 1000, m)
    tracemalloc.start()
    trial(learner, 1000, m)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def memory() -> None:
    table = Table(
        "learner", "ratio", "KiB at 10⁹", title="Peak memory at n = 1,000: m = 10⁹ over 10³"
    )
    for learner in PLAYERS:
        few, many = peak_bytes(learner, 10**3), peak_bytes(learner, 10**9)
        table.add_row(learner, f"{many / few:.2f}", f"{many / 1024:,.0f}")
    Console(width=130).print(table)


MEASURES = (exponents, coverage, power, trial_time, memory)
