"""The referee's side of a labelled distribution: checked samples, and the risk of a hypothesis."""

from __future__ import annotations

import contextlib
import functools
import math
import reprlib
from typing import Any

import numpy as np

from arena.model.distributions import FiniteDistribution
from arena.model.errors import BrokenPromise
from arena.model.labelled import LabelledProblem
from arena.model.labels import read_label
from arena.model.meter import meter
from arena.model.numbers import Array, Interval, check_size, read_only, rounding
from arena.model.records import Moves
from arena.protocols.learners import CheckedHypothesis
from arena.protocols.referee import promise_of, read_examples
from arena.protocols.seats import Seat

MISS = 1e-12
"""The chance that the interval of an estimated risk misses the true risk, on each side."""

_TEST_SIZE = 20_000


class Source:
    """A distribution, and the Nature to blame for it. With no Nature, `BrokenPromise` is raised."""

    def __init__(
        self, problem: LabelledProblem, distribution: Any, nature: Seat | None, bound: bool = True
    ) -> None:
        self.problem, self.distribution, self._nature = problem, distribution, nature
        self._step = problem.step if bound else lambda state, X, y: state
        self.support: Moves | None = None
        with self._promise():
            if not callable(getattr(distribution, "sample", None)):
                found = reprlib.repr(distribution)
                raise BrokenPromise(f"it returned {found}, which has no method `sample(m, rng)`")
            self._start = self.state = problem.start(getattr(distribution, "target", None))
            if type(distribution) is FiniteDistribution:
                self.support = read_examples(problem, (distribution.X, distribution.y))
                self.state = self._step(self._start, *self.support)
        other = getattr(distribution, "scored_on", None)
        # Scoring on another distribution leaves the protocol, so no promise covers that one.
        self.scored = self if other is None else Source(problem, other, nature, bound=False)

    def _promise(self) -> contextlib.AbstractContextManager[None]:
        if self._nature is None:
            return contextlib.nullcontext()
        return promise_of(self._nature, "distribution")

    def _ask(self, method: str, *arguments: object) -> Any:
        assert self._nature is not None
        function = getattr(self.distribution, method)
        return self._nature.run(f"distribution().{method}", function, *arguments)

    def sample(self, m: int, rng: np.random.Generator, *, more: bool = False) -> Moves:
        """m checked examples. `more` holds them to the same promise as the last sample."""
        check_size("The sample", m, self.problem.domain.d)
        meter.steps += 2 + m * (8 + self.problem.domain.d) / 1000
        if self.support is not None:
            rows = self.distribution.rows(m, rng)
            return Moves(read_only(self.support.X[rows]), self.support.y[rows])
        with self._promise():
            meter.steps += 10 + m * self.problem.domain.d / 200
            sample = read_examples(self.problem, self._ask("sample", m, rng))
            if len(sample.y) != m:
                raise BrokenPromise(f"it gave {len(sample.y)} examples when asked for {m}")
            self.state = self._step(self.state if more else self._start, *sample)
        return sample

    @functools.cached_property
    def least_risk(self) -> float | None:
        return self.problem.least_risk(self.distribution)

    def risk(
        self, hypothesis: CheckedHypothesis, rng: np.random.Generator, *, audit: bool = False
    ) -> tuple[float, Interval | None]:
        """The risk, with an interval if it is an estimate. An audit tests Nature's own figure."""
        if self.support is not None:
            losses = self.problem.loss(self.support.y, hypothesis.predict(self.support.X))
            return float(self.distribution.weights @ losses), None
        stated = self._stated_risk(hypothesis)
        if stated is not None and not audit:
            return stated, None
        size = max(1000, min(_TEST_SIZE, 2**23 // self.problem.domain.d))
        X, y = self.sample(size, rng, more=True)
        losses = self.problem.loss(y, hypothesis.predict(X))
        interval = _mean_interval(losses, self.problem.ranges("fit")["risk"].high)
        if stated is None:
            return float(losses.mean()), interval
        with self._promise():
            if not interval.low - rounding() <= stated <= interval.high + rounding():
                raise BrokenPromise(
                    f"it puts the risk at {stated:.4g}, but the mean loss on {size:,} of its own "
                    f"examples is {losses.mean():.4g}"
                )
        return stated, None

    def _stated_risk(self, hypothesis: CheckedHypothesis) -> float | None:
        answer = self._ask("risk", hypothesis) if hasattr(self.distribution, "risk") else None
        risk = read_label(self.problem.ranges("fit")["risk"], answer)
        with self._promise():
            if risk is None and answer is not None:
                raise BrokenPromise(f"it puts the risk at {reprlib.repr(answer)}")
        return risk


def _mean_interval(losses: Array, most: float) -> Interval:
    """Clopper and Pearson's interval for 0/1 losses; for others Anderson's, from the DKW band."""
    n = len(losses)
    if losses.dtype.kind == "i" and most == 1:
        from scipy.special import betaincinv

        k = int(losses.sum())
        low = float(betaincinv(k, n - k + 1, MISS)) if k else 0.0
        return Interval(low, 1 - float(betaincinv(n - k, k + 1, MISS)) if k < n else 1.0)
    moved = math.ceil(math.sqrt(-math.log(MISS) * n / 2))
    ordered = np.sort(losses)
    return Interval(ordered[:-moved].sum() / n, (ordered[moved:].sum() + moved * most) / n)
