"""Tables of numbers that a problem takes as a parameter."""

from __future__ import annotations

import numpy as np

from arena.model.numbers import Array


def read_numbers(source: object) -> Array:
    if isinstance(source, str):
        return np.loadtxt(source if source.endswith(".csv") else [source], delimiter=",", ndmin=2)
    return np.array(source, dtype=float, ndmin=2)
