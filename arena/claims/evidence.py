"""Evidence against a bound on a mean, valid however often it is looked at.

For observations X >= 0 with mean at most mu, each product of 1 + bet * (X/mu - 1) is a
non-negative supermartingale, and so is their average over the bets. By Ville's inequality the
average ever reaches 1/alpha with probability at most alpha.
"""

from __future__ import annotations

import collections
import math

import attrs
import numpy as np

from arena.model.numbers import Array, Interval

# The smallest bet sets the smallest excess that can be detected at all.
_BETS = 0.99 * 2.0 ** -np.arange(16)


@attrs.frozen(kw_only=True)
class Evidence:
    """What the confirming trials showed about the mean that a claim bounds."""

    estimate: float
    interval: Interval
    """Each end holds at level `alpha`, whenever the trials were stopped."""
    bound: float
    trials: int
    alpha: float


def _log_mean_exp(logs: Array) -> float:
    top = logs.max()
    return float(top + np.log(np.exp(logs - top).mean()))


class EProcess:
    """Tests that the mean is at most `bound` (or at least, if not `upper`) at level `alpha`."""

    def __init__(self, bound: float, span: Interval, upper: bool, alpha: float) -> None:
        self.bound, self.span, self.upper, self.alpha = bound, span, upper, alpha
        self.refutes = False
        self._seen: collections.Counter[float] = collections.Counter()
        self._logs = np.zeros(len(_BETS))

    def _distance(self, value: float, upper: bool) -> float:
        """How far a value lies from the end of the span at which the claim is safest."""
        return value - self.span.low if upper else self.span.high - value

    def add(self, value: float) -> None:
        value = min(max(value, self.span.low), self.span.high)
        self._seen[value] += 1
        x, mu = self._distance(value, self.upper), self._distance(self.bound, self.upper)
        if mu <= 0:
            self.refutes |= x > mu
            return
        self._logs += np.log1p(_BETS * (x / mu - 1))
        if x > mu:
            self.refutes |= _log_mean_exp(self._logs) >= -math.log(self.alpha)

    @property
    def trials(self) -> int:
        return self._seen.total()

    def evidence(self) -> Evidence:
        values, counts = np.array(list(self._seen)), np.array(list(self._seen.values()))
        mean = float(values @ counts / self.trials)
        low = self.span.low + self._excluded(values - self.span.low, counts)
        high = self.span.high - self._excluded(self.span.high - values, counts)
        return Evidence(
            estimate=mean,
            interval=Interval(low, high),
            bound=self.bound,
            trials=self.trials,
            alpha=self.alpha,
        )

    def _excluded(self, x: Array, counts: Array) -> float:
        """The largest mean that these non-negative observations rule out."""
        if not np.isfinite(x).all():
            return 0.0
        low, high = 0.0, float(x @ counts / counts.sum())
        for _ in range(40 if high else 0):
            mu = (low + high) / 2
            logs = np.log1p(np.outer(_BETS, x / mu - 1)) @ counts
            low, high = (mu, high) if _log_mean_exp(logs) >= -math.log(self.alpha) else (low, mu)
        return low


def fewest_trials(bound: float, span: Interval, upper: bool, alpha: float) -> float:
    """How many trials a refutation needs if every one of them is as bad as can be."""
    mu = bound - span.low if upper else span.high - bound
    if mu >= span.high - span.low:
        return math.inf
    return 1 if mu <= 0 else max(1, -math.log(alpha) / math.log((span.high - span.low) / mu))
