"""`arena.samples`: measured sample complexity, and how it grows."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator

import attrs
import numpy as np

from arena.analyses.slopes import fitted_slopes
from arena.analyses.thresholds import find_threshold
from arena.claims.claim import Claim, OnAverage, parse_claim
from arena.claims.display import Printable, harmless, table
from arena.claims.parameters import show_params
from arena.model.errors import UsageError
from arena.model.numbers import Interval
from arena.model.records import Params
from arena.players.calls import reporting_rules
from arena.players.catalogue import declared_claims
from arena.players.constructors import Loaded, Options, reject_unused, split_options
from arena.players.plugins import Plugin
from arena.runtime.workers import DEFAULT_TIMEOUT, Progress, WorkerPool
from arena.search.context import Search
from arena.search.jobs import Job, check_budget
from arena.search.parameters import ParameterSpace

SAMPLES_BUDGET = 2_000_000

_MOST_POINTS = 1000


@attrs.frozen(kw_only=True)
class SamplePoint:
    params: Params
    m: int | None
    """None if the claim still failed when the budget ended."""
    interval: tuple[int, int | None]
    proved: int | None
    """The size that the learner's own claims promise to be enough."""
    trials: int


@attrs.frozen(kw_only=True)
class Growth:
    """m grows like `variable ** exponent`. The interval is a 95% one."""

    variable: str
    exponent: float
    interval: Interval

    def __str__(self) -> str:
        low, high = self.interval
        base = f"({self.variable})" if "/" in self.variable else self.variable
        return f"m grows like {base}**{self.exponent:.2f}, the exponent in [{low:.2f}, {high:.2f}]"


@attrs.frozen(kw_only=True, repr=False)
class SampleComplexity(Printable):
    learner: str
    problem: str
    claim: str
    points: tuple[SamplePoint, ...]
    growth: tuple[Growth, ...]

    def __str__(self) -> str:
        rows = [
            (
                show_params(point.params),
                f"{point.m:,}" if point.m else "not reached",
                f"{point.interval[0]:,} to "
                + (f"{point.interval[1]:,}" if point.interval[1] else "?"),
                f"{point.proved:,}" if point.proved else "",
            )
            for point in self.points
        ]
        lines = [table(("parameters", "m", "interval", "proved enough"), rows)]
        lines += map(str, self.growth)
        body = "\n".join(lines).replace("\n", "\n  ")
        return harmless(f"SAMPLES  {self.claim}  ({self.learner} on {self.problem})\n  {body}")


@reporting_rules()
def samples(
    learner: object,
    *,
    problem: object,
    claim: str,
    params: Params | None = None,
    options: Options | None = None,
    nature: object = None,
    budget: int = SAMPLES_BUDGET,
    timeout: float = DEFAULT_TIMEOUT,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> SampleComplexity:
    """For each point of `params`, the m from which the claim holds on the hardest instance found.

    This is a measurement and no proof: a harder instance may exist. `budget` is for each point.
    """
    own, natures = split_options(options, nature)
    job = Job(
        learner=Plugin.of("learner", learner, own),
        problem=Plugin.of("problem", problem),
        claim=claim,
        params=params or {},
        nature=None if nature is None else Plugin.of("nature", nature, natures),
        seed=seed,
        budget=budget,
    )
    work, points = list(point_jobs(job)), {}
    with WorkerPool(jobs, timeout) as pool:
        for i, point in pool.map(lambda i: (i, pool.run(measure_point, work[i])), range(len(work))):
            points[i] = point
            if progress:
                progress(len(points), len(work))
    return gathered(job, [points[i] for i in range(len(work))])


def point_jobs(job: Job) -> Iterator[Job]:
    if "m" in job.params:
        raise UsageError("`samples` finds m, so it cannot be given.")
    check_budget(job.budget)
    grid = ParameterSpace(job).grid
    if (count := math.prod(map(len, grid.values.values()))) > _MOST_POINTS:
        raise UsageError(f"The lists cross to {count:,} points; `samples` takes {_MOST_POINTS:,}.")
    return (attrs.evolve(job, params={**job.params, **point}) for point in grid.listed())


@reporting_rules()
def measure_point(job: Job) -> SamplePoint:
    search = Search(job)
    natures = search.nature(job.nature).wanted if job.nature else ()
    reject_unused(job.params, search.space.used.union(search.learner.wanted, natures))
    found = find_threshold(search)
    return SamplePoint(
        params=next(search.space.grid.listed()),
        m=found.m,
        interval=(found.low, found.high),
        proved=min(_proved(search, search.learner), default=None),
        trials=found.trials,
    )


def _proved(search: Search, learner: Loaded) -> Iterator[int]:
    """The sizes at which one of the learner's claims says just what is being measured."""
    for claim in declared_claims(learner):
        with contextlib.suppress(UsageError):
            if m := _size_of(claim, search):
                yield m


def _size_of(claim: Claim, search: Search) -> int | None:
    job = search.job
    same = claim.problem in (job.problem.name, job.problem.source)
    if not same or "m" not in (claim.params or {}) or (claim.options or {}) != job.learner.options:
        return None
    params = {**(claim.params or {}), **job.params}
    asked, promised = search.space.statement, parse_claim(claim.text)
    # A claim made for any delta covers a question that gives the number.
    if isinstance(promised, OnAverage) and isinstance(asked, OnAverage) and promised.bound.name:
        params.setdefault(promised.bound.name, asked.bound.text)
    own = Search(attrs.evolve(job, claim=claim.text, params=params, where=claim.where, nature=None))
    if own.open:
        return None
    target = own.plan[0][0]
    m = int(target.setup.params["m"])
    return m if target.statement == search.target({**target.point, "m": m}).statement else None


def gathered(job: Job, points: list[SamplePoint]) -> SampleComplexity:
    return SampleComplexity(
        learner=job.learner.name,
        problem=job.problem.name,
        claim=job.claim,
        points=tuple(points),
        growth=tuple(_growth([point for point in points if point.m])),
    )


def _growth(points: list[SamplePoint]) -> Iterator[Growth]:
    """Least squares of log m on the logarithm of each parameter that varies."""
    columns = {
        name: np.log([point.params[name] for point in points])
        for name in (points[0].params if points else ())
        if all(isinstance(p.params[name], int | float) and p.params[name] > 0 for p in points)
        and len({point.params[name] for point in points}) > 1
    }
    # A parameter that shrinks towards 0, as eps does, is shown by its inverse.
    columns = {
        (f"1/{n}" if c.max() < 0 else n): (-c if c.max() < 0 else c) for n, c in columns.items()
    }
    if not columns:
        return
    sizes = [p.m or 1 for p in points]
    intervals = [Interval(p.interval[0], p.interval[1] or math.inf) for p in points]
    slopes = fitted_slopes(list(columns.values()), sizes, intervals)
    for name, slope in zip(columns, slopes, strict=True):
        yield Growth(variable=name, exponent=slope.value, interval=slope.interval)
