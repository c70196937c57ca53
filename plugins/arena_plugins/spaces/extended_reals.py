from __future__ import annotations

import math
from typing import Any

import attrs
import numpy as np

from arena import Reals, Space

_FINITE = Reals(-math.inf, math.inf)


@attrs.frozen
class ExtendedReals(Space):
    """The reals with both infinities, and without NaN."""

    def __str__(self) -> str:
        return "the reals with ±inf"

    def check(self, value: Any, /) -> float:
        if isinstance(value, float | np.floating) and math.isinf(value):
            return float(value)
        return _FINITE.check(value)

    def draw(self, rng: np.random.Generator) -> float:
        kind = rng.integers(16)
        return (-math.inf, math.inf)[kind] if kind < 2 else _FINITE.draw(rng)
