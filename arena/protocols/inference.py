"""The statistical protocol without labels: Nature picks p, Learner sees m draws from it, and
Learner estimates p, decides whether it has a property, or estimates its distance to one."""

from __future__ import annotations

import reprlib
import time
from typing import Any

import numpy as np

from arena.model.distributions import Sampler, read_probabilities, total_variation
from arena.model.errors import BrokenPromise
from arena.model.labels import read_label
from arena.model.meter import meter
from arena.model.numbers import Interval, read_only
from arena.model.records import Match
from arena.model.unlabelled import DistributionProblem, PropertyProblem
from arena.protocols.seats import Seat, Setup


def play_inference(setup: Setup, truth: Truth, seed: int, rng: np.random.Generator) -> Match:
    m = setup.params["m"]
    samples = [sampler.draw(m, rng) for sampler in truth.samplers]
    learner = Seat(setup.learner, seed)
    started = time.perf_counter()
    answer = learner.call(setup.role, *samples)
    seconds = time.perf_counter() - started

    meter.steps += 4 + min(m, truth.p.size) / 60 + truth.p.size / 1000
    measures, intervals = truth.score(learner, answer)
    return Match(
        protocol="batch",
        params=setup.params,
        measures=measures,
        intervals=intervals,
        witness=truth.words,
        learner=learner.player,
        answer=answer,
        seconds=seconds,
        notes=learner.notes,
    )


class Truth:
    """Nature's distribution, certified once for any number of trials."""

    def __init__(self, problem: DistributionProblem, role: str, instance: object) -> None:
        stacked = (problem.sources, *problem.shape)
        try:
            parts: Any = np.asarray(instance, dtype=float) if problem.sources > 1 else [instance]
            if np.shape(parts)[:1] != stacked[:1]:
                raise ValueError(f"something else where {problem.sources} distributions were due")
            rows = [read_probabilities(part, problem.shape) for part in parts]
        except (ValueError, TypeError) as error:
            raise BrokenPromise(f"it gave {error}") from None
        self.role = role
        self.p = read_only(np.stack(rows) if problem.sources > 1 else rows[0])
        self.samplers = [Sampler(row) for row in rows]
        self.owed: bool | None = None
        self.words: str | None = None
        meter.steps += problem.effort * (1 + self.p.size / 200)
        problem.check(self.p)
        if isinstance(problem, PropertyProblem) and role == "accepts":
            self.owed = problem.has_property(self.p)
            self.words = "a distribution to accept" if self.owed else "certified eps-far"
        elif isinstance(problem, PropertyProblem):
            low, high = self._distance = problem.distance(self.p)
            self.words = f"distance {low:.6g}" + (f" to {high:.6g}" if high - low > 1e-7 else "")

    def score(self, learner: Seat, answer: object) -> tuple[dict[str, float], dict[str, Interval]]:
        value = read_answer(learner, self.role, answer, self.p.shape)
        if self.role == "estimate":
            return {"tv": total_variation(value, self.p)}, {}
        if self.role == "accepts":
            wrong = int(value != self.owed)
            rejected = wrong if self.owed else 0
            return {"error": wrong, "false_reject": rejected, "false_accept": wrong - rejected}, {}
        # Where the distance is only bracketed, the estimator is charged the least that it is off.
        low, high = self._distance
        off = Interval(max(low - value, value - high, 0), max(value - low, high - value))
        return {"error": off.low}, {"error": off} if high - low > 1e-7 else {}


def read_answer(learner: Seat, role: str, answer: object, shape: tuple[int, ...]) -> Any:
    if role == "estimate":
        try:
            return read_probabilities(answer, shape)
        except ValueError as error:
            rest = ", so its estimate is no distribution."
            raise learner.fault(role, f"returned {error}", rest) from None
    value = read_label((0, 1) if role == "accepts" else Interval(0, 1), answer)
    if value is None:
        due = "True or False" if role == "accepts" else "a distance in [0, 1]"
        raise learner.fault(role, f"returned {reprlib.repr(answer)}", f", not {due}.")
    return value
