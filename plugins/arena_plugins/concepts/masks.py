"""Sets of Boolean variables, as masks."""

from __future__ import annotations

import numpy as np

from arena import Array


def is_mask(mask: object, d: int) -> bool:
    return isinstance(mask, np.ndarray) and mask.shape == (d,) and mask.dtype == bool


def mask_of(variables: Array | list[int], d: int) -> Array:
    mask = np.zeros(d, dtype=bool)
    mask[variables] = True
    return mask


def names(mask: Array) -> list[str]:
    return [f"x{j + 1}" for j in np.flatnonzero(mask)]


def literal(variable: int, value: int) -> str:
    """The words for `x[variable] == value`."""
    return f"{'' if value else 'not '}x{variable + 1}"
