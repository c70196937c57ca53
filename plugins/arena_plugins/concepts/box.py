"""Axis-parallel boxes, of which intervals and thresholds are the cases with one axis."""

from __future__ import annotations

import math
from typing import Any

import attrs
import numpy as np

from arena import Array, Domain, Hypothesis

_MOST_LISTED = 2**14


def _ends(values: Any) -> Array:
    return np.array(values, dtype=float, ndmin=1)


@attrs.frozen(eq=False)
class AxisBox:
    """1 where low ≤ x ≤ high on every axis. The ends may be infinite, and the box empty."""

    low: Array = attrs.field(converter=_ends)
    high: Array = attrs.field(converter=_ends)

    @classmethod
    def around(cls, X: Array) -> AxisBox:
        """The smallest box that holds these rows."""
        X = X.astype(float, copy=False)
        return cls(X.min(axis=0, initial=math.inf), X.max(axis=0, initial=-math.inf))

    @classmethod
    def above(cls, X: Array) -> AxisBox:
        """The highest threshold that holds these rows of length 1."""
        return cls(cls.around(X).low, math.inf)

    def predict(self, X: Array) -> Array:
        return np.asarray(((self.low <= X) & (self.high >= X)).all(axis=1), dtype=np.int64)

    def __str__(self) -> str:
        if (self.low > self.high).any() or np.isposinf(self.low).any():
            return "always 0"
        if len(self.low) == 1 and self.high[0] == math.inf:
            return f"x ≥ {self.low[0]:.16g}"
        sides = [f"[{a:.16g}, {b:.16g}]" for a, b in zip(self.low[:6], self.high[:6], strict=True)]
        more = f" × {len(self.low) - 6} more" if len(self.low) > 6 else ""
        return f"x in {' × '.join(sides)}{more}"


@attrs.frozen
class UniformBox:
    """Uniform inputs on [0,1]^d or on 0..n-1, labelled by a box."""

    target: AxisBox
    domain: Domain
    least_risk = 0.0

    def sample(self, m: int, rng: np.random.Generator) -> tuple[Array, Array]:
        n, shape = self.domain.size, (m, self.domain.d)
        X = rng.random(shape) if n is None else rng.integers(n, size=shape)
        return X, self.target.predict(X)

    def risk(self, hypothesis: Hypothesis) -> float | None:
        """Exact for another box, and on a short line for any hypothesis."""
        box, target = getattr(hypothesis, "original", hypothesis), self.target
        if type(box) is AxisBox and box.low.shape == box.high.shape == target.low.shape:
            both = AxisBox(np.maximum(box.low, target.low), np.minimum(box.high, target.high))
            return min(1.0, self._mass(box) + self._mass(target) - 2 * self._mass(both))
        if (self.domain.size or math.inf) > _MOST_LISTED:
            return None
        points = self.domain.points()
        return float(np.mean(hypothesis.predict(points) != target.predict(points)))

    def _mass(self, box: AxisBox) -> float:
        low, high, n = box.low, box.high, self.domain.size
        if n is not None:
            low, high = np.ceil(low) / n, (np.floor(high) + 1) / n
        return float(np.maximum(0, np.clip(high, 0, 1) - np.clip(low, 0, 1)).prod())
