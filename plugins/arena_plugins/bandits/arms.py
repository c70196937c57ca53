"""Stochastic arms: the space of their distributions, and what follows from their means."""

from __future__ import annotations

import bisect
import collections
import itertools
import math
import numbers
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from arena import TOLERANCE, BrokenPromise, Reals, Space

Arm = tuple[tuple[float, float], ...]
"""Each loss that the arm can give, in rising order, with its probability."""

_UNIT = Reals(0, 1)
_SUM_ROUNDING = 1e-12
"""Probabilities this near to a sum of 1 are left alone, so that a second check changes no bit."""
_MOST_DRAWN_LOSSES = 8
_MOST_SHOWN_LOSSES = 4


def bernoulli(p: float) -> Arm:
    return _merged([(0.0, 1 - p), (1.0, p)])


def constant(loss: float) -> Arm:
    return ((float(loss), 1.0),)


def mean(arm: Arm) -> float:
    return min(1.0, math.fsum(loss * chance for loss, chance in arm))


def _merged(pairs: Iterable[tuple[float, float]]) -> Arm:
    chances: dict[float, float] = collections.defaultdict(float)
    for loss, chance in pairs:
        chances[float(loss)] += float(chance)
    return tuple(sorted(pair for pair in chances.items() if pair[1] > 0))


@attrs.frozen
class Distributions(Space):
    """The distributions on finitely many points of [0, 1], or with `bits`, on 0 and 1.

    One is written as `{loss: probability}` or as such pairs. A number p is a Bernoulli arm.
    """

    bits: bool = False

    def __str__(self) -> str:
        return f"the distributions on {'{0, 1}' if self.bits else '[0, 1]'}"

    def check(self, value: Any, /) -> Arm:
        try:
            if isinstance(value, numbers.Real):
                return bernoulli(_UNIT.check(value))
            pairs = value.items() if isinstance(value, Mapping) else value
            arm = _merged((_UNIT.check(loss), _UNIT.check(chance)) for loss, chance in pairs)
        except (BrokenPromise, TypeError, ValueError):
            arm = ()
        total = math.fsum(chance for _, chance in arm)
        if abs(total - 1) > TOLERANCE or (self.bits and any(loss % 1 for loss, _ in arm)):
            raise BrokenPromise(f"{reprlib.repr(value)} is not in {self}")
        if abs(total - 1) <= _SUM_ROUNDING:
            return arm
        return tuple((loss, chance / total) for loss, chance in arm)

    def draw(self, rng: np.random.Generator) -> Arm:
        """A coin, a constant, two losses, or many."""
        kind, p = rng.integers(4), _UNIT.draw(rng)
        if self.bits or kind == 0:
            return bernoulli(p)
        if kind == 1:
            return constant(p)
        if kind == 2:
            return _merged([(_UNIT.draw(rng), 1 - p), (_UNIT.draw(rng), p)])
        return _merged((_UNIT.draw(rng), 1 / _MOST_DRAWN_LOSSES) for _ in range(_MOST_DRAWN_LOSSES))

    def near(self, value: Arm, rng: np.random.Generator, /) -> Arm:
        """Move one loss, or pass some probability from one loss to another."""
        if self.bits:
            return bernoulli(_UNIT.near(mean(value), rng))
        others = list(value)
        loss, chance = others.pop(rng.integers(len(others)))
        if rng.random() < 0.5:
            return _merged([*others, (_UNIT.near(loss, rng), chance)])
        taker = others[rng.integers(len(others))][0] if others else _UNIT.draw(rng)
        moved = chance * _UNIT.near(0, rng)
        return _merged([*others, (loss, chance - moved), (taker, moved)])

    def nearest(self, value: Any, /) -> Arm:
        arm = Distributions().check(value)
        return bernoulli(mean(arm)) if self.bits else arm

    def simpler(self, value: Arm, /) -> Iterator[Arm]:
        """Constants and coins of about the same mean, and then the same arm in rounder losses."""
        for digits in (0, 1, 2):
            level = round(mean(value), digits)
            yield bernoulli(level) if self.bits else constant(level)
        for digits in (1, 2):
            yield bernoulli(round(mean(value), digits))
            yield _merged((round(loss, digits), chance) for loss, chance in value)

    def corners(self) -> list[Arm]:
        return [constant(0), constant(1)]

    def store(self, value: Arm, /) -> list[list[float]]:
        return [list(pair) for pair in value]

    def show(self, value: Arm, /) -> str:
        if len(value) == 1:
            return f"always {value[0][0]:.6g}"
        if [loss for loss, _ in value] == [0, 1]:
            return f"Bernoulli({value[1][1]:.6g})"
        if len(value) > _MOST_SHOWN_LOSSES:
            return f"{len(value)} losses of mean {mean(value):.6g}"
        return "{" + ", ".join(f"{loss:.6g}: {chance:.6g}" for loss, chance in value) + "}"


class Arms:
    """Arms that can be pulled. Means within rounding of the least have no gap."""

    def __init__(self, arms: Sequence[Arm]) -> None:
        self.losses = [[loss for loss, _ in arm] for arm in arms]
        self._edges = [list(itertools.accumulate(p for _, p in arm[:-1])) for arm in arms]
        means = [mean(arm) for arm in arms]
        least = min(means)
        self.gaps = [each - least if each - least > TOLERANCE else 0.0 for each in means]

    def pull(self, arm: int, rng: np.random.Generator) -> float:
        return self.losses[arm][bisect.bisect(self._edges[arm], rng.random())]

    def gap_measures(self) -> dict[str, float]:
        """What gap-dependent bounds read. None of it depends on the learner or on a coin."""
        positive = [gap for gap in self.gaps if gap]
        ranked = enumerate(sorted(self.gaps)[1:], start=2)
        return {
            "gap_sum": sum(positive, 0.0),
            "inverse_gap_sum": sum((1 / gap for gap in positive), 0.0),
            "least_gap": min(positive, default=0.0),
            "hardness": max(i / gap**2 if gap else math.inf for i, gap in ranked),
        }

    def known_gap_ranges(self) -> dict[str, tuple[float, float]]:
        return {name: (value, value) for name, value in self.gap_measures().items()}


def gap_ranges(K: int) -> dict[str, tuple[float, float]]:
    """The ranges of `Arms.gap_measures` over all instances."""
    return {
        "gap_sum": (0, K - 1),
        "inverse_gap_sum": (0, (K - 1) / TOLERANCE),
        "least_gap": (0, 1),
        "hardness": (K, math.inf),
    }
