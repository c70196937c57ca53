"""A sequence as blocks that repeat, for files and for people."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from arena.model.numbers import Array
from arena.model.records import Moves

_LONGEST_PATTERN = 8


class Block(NamedTuple):
    """Rounds `start` to `start + period`, played `times` times over."""

    start: int
    period: int
    times: int


def symbols(moves: Moves) -> Array:
    """A number for each round, equal where the examples are equal, in order of appearance."""
    seen: dict[tuple[bytes, float], int] = {}
    pairs = zip(moves.X, moves.y.tolist(), strict=True)
    return np.array([seen.setdefault((x.tobytes(), y), len(seen)) for x, y in pairs])


def blocks(moves: Moves) -> list[Block]:
    names = symbols(moves)
    periods = range(1, _LONGEST_PATTERN + 1)
    breaks = {
        p: np.r_[np.flatnonzero(names[p:] != names[:-p]), max(0, len(names) - p)] for p in periods
    }
    found, start = [], 0
    while start < len(names):
        best = Block(start, 1, 1)
        for period in periods:
            if start + 2 * period <= len(names):
                end = int(breaks[period][breaks[period].searchsorted(start)])
                times = 1 + (end - start) // period
                if times > 1 and times * period > best.times * best.period:
                    best = Block(start, period, times)
        found.append(best)
        start += best.period * best.times
    return found
