"""The statistical protocol: Nature draws m examples from P, Learner plays a hypothesis, and
Learner suffers its risk under P."""

from __future__ import annotations

import time

import numpy as np

from arena.model.concepts import ConceptClass
from arena.model.labelled import LabelledProblem
from arena.model.meter import meter
from arena.model.numbers import Array, Interval, read_only
from arena.model.records import Match, Moves, Transcript
from arena.protocols.learners import CheckedHypothesis, LearnerSeat
from arena.protocols.seats import Setup
from arena.protocols.sources import Source


def play_batch(
    setup: Setup,
    source: Source,
    seed: int,
    rng: np.random.Generator,
    *,
    sample: Moves | None = None,
    audit: bool = False,
) -> Match:
    """`sample` replays a draw that was saved."""
    X, y = sample or source.sample(setup.params["m"], rng)
    learner, hypothesis, seconds = fit(setup, X, y, seed)
    risk, interval = source.scored.risk(hypothesis, rng, audit=audit)

    fitted = hypothesis.predict(X)
    measures = {"risk": risk, "training_error": float(source.problem.loss(y, fitted).mean())}
    intervals = {"risk": interval} if interval else {}
    if source.scored is source and (least := source.least_risk) is not None:
        measures["excess_risk"] = risk - least
        if interval:
            intervals["excess_risk"] = Interval(interval.low - least, interval.high - least)
    return Match(
        protocol="batch",
        params=setup.params,
        measures=measures,
        intervals=intervals,
        transcript=Transcript(X, fitted, y),
        witness=source.state.witness if isinstance(source.problem, ConceptClass) else None,
        learner=learner.player,
        answer=hypothesis,
        seconds=seconds,
        notes=learner.notes,
    )


def fit(
    setup: Setup, X: Array, y: Array, seed: int
) -> tuple[LearnerSeat, CheckedHypothesis, float]:
    """A fresh learner, its hypothesis, and the time that it took."""
    assert isinstance(setup.problem, LabelledProblem)
    learner = LearnerSeat(setup.learner, setup.problem, seed)
    meter.steps += 10 + setup.problem.effort * (1 + X.size / 4000)
    labels = read_only(learner.to_learner(y).copy())
    started = time.perf_counter()
    hypothesis = learner.call("fit", X, labels)
    return learner, CheckedHypothesis(learner, hypothesis), time.perf_counter() - started
