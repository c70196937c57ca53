from __future__ import annotations

import abc
import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from arena import Array, BrokenPromise, Cube, Space

_MOST_LISTED_BITS = 6
"""Listing tests every point of the cube, in every round, so it pays only in a small one."""


class BitVectors(Space):
    """The part of {0,1}^d that keeps a promise which random vectors seldom keep.

    A search draws and varies vectors in the whole cube, and `repaired` brings each one inside.
    """

    def __init__(self, d: int) -> None:
        self.cube = Cube(d)

    @abc.abstractmethod
    def allows(self, x: Array) -> bool: ...

    @abc.abstractmethod
    def repaired(self, x: Array) -> Array:
        """An allowed vector that is much like x."""

    @functools.cached_property
    def _listed(self) -> list[Array]:
        return [x for x in self.cube.points() if self.allows(x)]

    @property
    def size(self) -> int | None:
        return len(self._listed) if self.cube.d <= _MOST_LISTED_BITS else None

    def points(self) -> list[Array]:
        return self._listed

    def check(self, value: Any, /) -> Array:
        if not self.allows(x := self.cube.check(value)):
            raise BrokenPromise(f"{self.show(x)} is not among {self}")
        return x

    def nearest(self, value: Any, /) -> Array:
        x = self.cube.nearest(value)
        return x if self.allows(x) else self.repaired(x)

    def draw(self, rng: np.random.Generator) -> Array:
        return self.nearest(self.cube.draw(rng))

    def near(self, value: Array, rng: np.random.Generator, /) -> Array:
        return self.nearest(self.cube.near(value, rng))

    def simpler(self, value: Array, /) -> Iterator[Array]:
        return map(self.nearest, self.cube.simpler(value))
