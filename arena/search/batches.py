"""Claims about every statistical trial, such as `training_error <= 0`. One trial refutes them."""

from __future__ import annotations

import contextlib
import heapq
import itertools
from collections.abc import Iterator

import numpy as np

from arena.claims.claim import Always
from arena.claims.expressions import Undefined
from arena.model.distributions import FiniteDistribution
from arena.model.errors import BrokenPromise, Undecided, UsageError
from arena.model.labelled import LabelledProblem
from arena.model.meter import meter
from arena.model.numbers import read_only
from arena.model.records import Moves, Params
from arena.model.seeds import derive, stream
from arena.search.instances import Instances, explicit, merged, simpler
from arena.search.jobs import Case, Found, Strategy
from arena.search.ledger import nearness
from arena.search.repeats import symbols
from arena.search.shrinking import clutter, column_choices, same_finding, smaller_points
from arena.search.stage import Rung, Stage
from arena.search.trials import Trials

_SHRINK_STEPS = 150_000
_SEEDS = 8


def in_turn(stage: Stage) -> Iterator[Rung]:
    """Rungs without end. They open from the smallest, and each gets a like share of the steps."""
    waiting, count = stage.rungs(), sum(searched for _, searched in stage.plan)
    queue: list[tuple[float, int, Rung]] = []
    order, now = itertools.count(), 0.0
    while True:
        due = stage.spent >= 0.25 * stage.job.budget * len(queue) / count
        if due and (rung := next(waiting, None)):
            key = now
        elif queue:
            key, _, rung = heapq.heappop(queue)
        else:
            return
        now, before = key, meter.steps
        yield rung
        wait = (meter.steps - before + 1) * (1 + rung.rank) ** 0.5
        heapq.heappush(queue, (now + wait, next(order), rung))


def judge(trials: Trials, seed: int, sample: Moves | None = None, audit: bool = False) -> float:
    """The trial's nearness to the bound. Raises `Found` if it breaks the claim."""
    stage, rung, claim = trials.stage, trials.rung, trials.rung.statement
    match = trials.play(seed, sample, audit)
    if not isinstance(claim, Always):
        return 0.0
    meter.steps += 6
    try:
        broken = claim.is_broken(trials.values(match))
    except Undefined as error:
        raise Undecided(str(error)) from None
    if broken:
        drawn = Moves(match.transcript.X, match.transcript.y) if match.transcript else None
        case = explicit(trials)
        # Only a listed support lets a replay see that a stored sample could have been drawn.
        drawn = drawn if isinstance(case, FiniteDistribution) else None
        raise Found(stage.counterexample(rung, case, seed, sample=drawn))
    value, bound = claim.sides(match.measures)
    stage.ledger.approach(nearness(value, bound), value, bound, rung.setup.params)
    return nearness(value, bound)


def search_batches(stage: Stage) -> None:
    rng = stream(stage.seed, "batches")
    instances = Instances(stage, rng)
    best: dict[Rung, tuple[float, Trials]] = {}
    for rung in in_turn(stage):
        if stage.left <= (0 if stage.ledger.matches else -20_000):
            return
        before = meter.steps
        top, parent = best.get(rung, (-np.inf, None))
        trials = (
            instances.varied(parent) if parent and rng.random() < 0.4 else instances.fresh(rung)
        )
        if trials is None:
            continue
        with instances.excusing(trials.rung, trials.case):
            score = max(judge(trials, int(rng.integers(2**48))) for _ in range(2))
            assert isinstance(rung.statement, Always)
            if parent is None and rung.statement.can_fail(stage.ranges(rung)):
                stage.ledger.tried(rung.setup.params)
            if score >= top:
                best[rung] = score, trials
        stage.ledger.steps[stage.ledger.search] += int(meter.steps - before)


def shrink_batch(stage: Stage, found: Found) -> Found:
    """Take the first smaller variant that fails in the same way, until none does."""
    stop = meter.steps + _SHRINK_STEPS
    while True:
        for point, case, sample in _smaller(stage, found):
            if meter.steps > stop:
                return found
            if smaller := _attempt(stage, found, point, case, sample):
                found = smaller
                break
        else:
            return found


def _attempt(
    stage: Stage, found: Found, point: Params, case: Case, sample: Moves | None
) -> Found | None:
    seed = found.counterexample.seed
    try:
        with contextlib.suppress(UsageError, BrokenPromise, Undecided):
            trials = Trials(stage, stage.repriced(stage.rung(point), stage.top_price), case)
            if trials.rung.point != point or (
                sample and len(sample.y) != trials.rung.setup.params["m"]
            ):
                return None
            for i in range(1 if sample else _SEEDS):
                judge(trials, derive(seed, i) if i else seed, sample)
    except Found as other:
        return other if same_finding(other, found) else None
    return None


def _smaller(stage: Stage, found: Found) -> Iterator[tuple[Params, Case, Moves | None]]:
    point, case = stage.point_of(found.counterexample), found.counterexample.case
    sample, rung = found.counterexample.sample, stage.rung(point)
    problem = rung.setup.problem
    if sample and isinstance(problem, LabelledProblem) and isinstance(case, FiniteDistribution):
        for each, moves in _smaller_samples(stage, point, problem, sample, len(case.y)):
            yield (
                each,
                merged(FiniteDistribution(*moves)),
                Moves(read_only(moves.X.copy()), moves.y),
            )
    if isinstance(case, Strategy) and stage.role == "fit" and not found.fault:
        # A sample can stand for the distribution that it came from, if the claim still fails.
        record = Trials(stage, rung, case).play(found.counterexample.seed).transcript
        assert record is not None
        yield point, merged(FiniteDistribution(record.X, record.y)), Moves(record.X, record.y)
    for each in smaller_points(stage, point):
        if isinstance(case, FiniteDistribution) and each.get("d") != point.get("d"):
            for kept in column_choices(case.X, int(each["d"])):
                yield each, FiniteDistribution(case.X[:, kept], case.y, case.weights), None
        else:
            yield each, case, None
    for other in simpler(Trials(stage, rung, case)):
        yield point, other, None


def _smaller_samples(
    stage: Stage, point: Params, problem: LabelledProblem, sample: Moves, support: int
) -> Iterator[tuple[Params, Moves]]:
    """Samples that are their own distribution: fewer rows, fewer distinct rows, plainer rows."""
    m, names = len(sample.y), symbols(sample)
    distinct = int(names.max()) + 1
    if distinct < support:
        yield point, sample
    size = distinct // 2
    while size:
        for start in range(0, distinct, size):
            rows = np.flatnonzero((names < start) | (names >= start + size))
            if "m" in stage.open:
                yield {**point, "m": len(rows)}, sample.take(rows)
            else:
                yield point, sample.take(np.resize(rows, m))
        size //= 2
    if "m" in stage.open and distinct < m:
        yield {**point, "m": distinct}, sample.take(np.unique(names, return_index=True)[1])
    for name in range(distinct if distinct <= 16 else 0):
        x = sample.X[(names == name).argmax()]
        for plainer in problem.domain.simpler(x):
            if clutter(plainer) < clutter(x):
                yield point, Moves(np.where((names == name)[:, None], plainer, sample.X), sample.y)
