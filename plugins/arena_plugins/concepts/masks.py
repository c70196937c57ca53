"""Sets of Boolean variables, as masks and in words."""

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


def some_variables(d: int, rng: np.random.Generator) -> Array:
    """A mask for a target: none, all, the first, the last, or any number of the d variables."""
    kind = rng.integers(8)
    if kind < 4:
        return np.asarray(
            [np.arange(d) < 0, np.arange(d) < d, np.arange(d) < 1, np.arange(d) == d - 1][kind]
        )
    return np.asarray(rng.permutation(d) < int((d + 1) ** rng.random()))


def list_words(words: list[str], joint: str) -> str:
    if len(words) > 8:
        words = [*words[:4], f"{len(words) - 5} more", words[-1]]
    return f" {joint} ".join(words)
