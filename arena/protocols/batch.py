"""The statistical protocol: Nature picks P, Learner fits m examples drawn from it, and Learner
suffers the risk of its hypothesis under P."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from arena.model.numbers import Array, Interval
from arena.model.protocol import LearnerSide, NatureSide, Protocol
from arena.model.records import Transcript
from arena.protocols.learners import USUAL
from arena.protocols.sources import Distributions


class Batch(Protocol):
    methods = ("fit",)

    def __init__(self, space: Distributions, m: int, rng: np.random.Generator, audit: bool) -> None:
        self.space, self.m, self.rng, self.audit = space, m, rng, audit

    def start(self, nature: NatureSide, learner: LearnerSide) -> None:
        self.P = P = nature.move("distribution", self.space)
        X, y = P.sample(self.m, self.rng)
        self.answer = learner.ask("fit", USUAL, X, y)
        if self.answer is not None:
            self.score(X, y)

    def score(self, X: Array, y: Array) -> None:
        self.risk, self.interval = self.P.scored.risk(self.answer, self.rng, audit=self.audit)
        self.transcript = Transcript(X, self.answer.predict(X), y)

    @property
    def least_risk(self) -> float | None:
        return self.P.least_risk if self.P.scored is self.P else None

    def measures(self) -> Mapping[str, float]:
        losses = self.space.problem.loss(self.transcript.y, self.transcript.predictions)
        excess = {} if self.least_risk is None else {"excess_risk": self.risk - self.least_risk}
        return {"risk": self.risk, "training_error": float(losses.mean()), **excess}

    def intervals(self) -> dict[str, Interval]:
        """Where the measures lie that are only estimated."""
        if not self.interval:
            return {}
        (low, high), least = self.interval, self.least_risk
        excess = {} if least is None else {"excess_risk": Interval(low - least, high - least)}
        return {"risk": self.interval, **excess}
