"""The jobs of a scenario that are no tournament: `fuzz`, `worst` and `samples`."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import attrs

from arena.analyses import complexity
from arena.analyses.maximising import solve_worst
from arena.analyses.strongest import services
from arena.analyses.worst import budget_and_overtime, reading
from arena.analyses.worst_jobs import worst_job
from arena.basics.numbers import Interval
from arena.claims.verdicts import Result
from arena.commands.attacking import attack
from arena.commands.planning import plan_jobs
from arena.compiled import compiled as with_numba
from arena.experiments.fingerprints import fingerprint
from arena.experiments.scenarios import Assertion, Experiment
from arena.players.plugins import Plugin
from arena.players.rules import Rules
from arena.report.standings import Point, Standing
from arena.search.jobs import DEFAULT_BUDGET, Job
from arena.workers.pool import WorkerPool


class Task(NamedTuple):
    """Work whose answer is stored whole. `standing` says who and what it is about."""

    standing: Standing
    key: str
    work: Callable[[WorkerPool], Standing]


def standing_of(experiment: Experiment, learner: str, nature: str | None) -> Standing:
    return Standing(
        experiment=experiment.name,
        job=experiment.settings.job,
        learner=learner,
        nature=nature,
        problem=experiment.settings.problem,
        claim=None,
        verdict="played",
        message="",
    )


def attack_task(standing: Standing, job: Job, folder: Path) -> Task:
    return Task(
        standing, fingerprint(job), lambda pool: standing.settled_by(attack(pool, job, folder))
    )


def _entries(experiment: Experiment, base: Job) -> Iterator[tuple[Standing, Job]]:
    """Each learner, with each claim and each Nature if any are given."""
    natures = {name: each for name, each in experiment.natures.items() if isinstance(each, Plugin)}
    for name, learner in experiment.learners.items():
        for claim in experiment.claims[name] if experiment.settings.claims else [Assertion("")]:
            for nature in natures or (None,):
                standing = standing_of(experiment, name, nature)
                yield (
                    attrs.evolve(standing, claim=claim.text or None, expected=claim.expect),
                    attrs.evolve(
                        base,
                        learner=learner,
                        claim=claim.text,
                        nature=natures[nature] if nature else None,
                    ),
                )


def _base(experiment: Experiment, seed: int, compiled: bool, budget: int) -> Job:
    settings = experiment.settings
    return Job(
        learner=next(iter(experiment.learners.values())),
        problem=experiment.problem or Plugin("problem", "", ""),
        params=experiment.params,
        where=settings.where,
        protocol=settings.protocol,
        seed=seed,
        budget=settings.budget or budget,
        compiled=with_numba if compiled else None,
        services=services,
    )


def plan_attacks(
    pool: WorkerPool, experiment: Experiment, seed: int, compiled: bool
) -> Iterator[tuple[Standing, Job | None]]:
    """A standing that comes without a job is final."""
    for standing, base in _entries(experiment, _base(experiment, seed, compiled, DEFAULT_BUDGET)):
        for job in plan_jobs(pool, base, [base.learner], [base.claim] * bool(base.claim)):
            if isinstance(job, Result):
                yield standing.settled_by(job), None
            else:
                yield attrs.evolve(standing, claim=job.claim, problem=job.problem.name), job


def plan_worst(experiment: Experiment, seed: int, compiled: bool) -> Iterator[Task]:
    budget, overtime = budget_and_overtime(experiment.settings.budget)
    for standing, base in _entries(experiment, _base(experiment, seed, compiled, budget)):
        for point in Rules(base.problem).grid(base.params).listed():
            params, measure = {**base.params, **point}, experiment.settings.measure
            job = worst_job(base.learner, base.problem, params, measure)
            job = attrs.evolve(
                job, seed=seed, budget=budget, overtime=overtime, compiled=base.compiled
            )
            yield _worst_task(attrs.evolve(standing, expected=None), job)


def _worst_task(standing: Standing, job: Job) -> Task:
    def work(pool: WorkerPool) -> Standing:
        case = solve_worst(pool, job)
        point = Point(
            params=case.params,
            trials=1,
            measures={case.measure: case.value},
            intervals={case.measure: Interval(case.value, case.value if case.exact else math.inf)},
        )
        return attrs.evolve(
            standing,
            message=f"{case.measure} {reading(case)}. {case.scope}",
            params=case.params,
            story=case.story,
            points=(point,),
        )

    return Task(standing, fingerprint("worst", job), work)


def plan_samples(experiment: Experiment, seed: int) -> Iterator[Task]:
    base = _base(experiment, seed, False, complexity.SAMPLES_BUDGET)
    for standing, job in _entries(experiment, base):
        yield _samples_task(attrs.evolve(standing, expected=None), job)


def _samples_task(standing: Standing, job: Job) -> Task:
    jobs = list(complexity.point_jobs(job))

    def work(pool: WorkerPool) -> Standing:
        with contextlib.closing(pool.spawn()) as worker:
            law = complexity.gathered(job, [worker.run(complexity.measure_point, j) for j in jobs])
        points = (
            Point(
                params=point.params,
                trials=point.trials,
                measures={"m": point.m or math.inf},
                intervals={"m": Interval(point.interval[0], point.interval[1] or math.inf)},
                bounds={"m": point.proved} if point.proved else {},
            )
            for point in law.points
        )
        return attrs.evolve(standing, message="; ".join(map(str, law.growth)), points=tuple(points))

    return Task(standing, fingerprint("samples", job), work)
