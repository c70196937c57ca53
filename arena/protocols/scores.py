"""Running totals of a sequential match, in memory that does not grow with its length."""

from __future__ import annotations

import numpy as np

from arena.model.numbers import Array
from arena.model.records import Transcript

_MARKS = 256


class Scoreboard:
    def __init__(self, rounds: int, keep_transcript: bool) -> None:
        self.totals: dict[str, float] = {}
        self.played = 0
        self._marks = _marks(rounds)
        self._curves: dict[str, list[Array]] = {}
        self._blocks: list[Transcript] | None = [] if keep_transcript else None

    def add(self, block: Transcript, gains: dict[str, Array]) -> None:
        first, last = self._marks.searchsorted([self.played + 1, self.played + len(block) + 1])
        marked = self._marks[first:last] - self.played - 1
        for name, gain in gains.items():
            before = self.totals.get(name, 0)
            if len(marked):
                self._curves.setdefault(name, []).append(before + gain.cumsum()[marked])
            self.totals[name] = before + gain.sum().item()
        self.played += len(block)
        if self._blocks is not None:
            self._blocks.append(block)

    def curves(self) -> dict[str, Array]:
        curves = {name: np.concatenate(parts) for name, parts in self._curves.items()}
        return {"round": self._marks, **curves}

    def transcript(self) -> Transcript | None:
        if not self._blocks:
            return None
        columns = zip(*((b.X, b.predictions, b.y) for b in self._blocks), strict=True)
        return Transcript(*map(np.concatenate, columns))


def _marks(rounds: int) -> Array:
    """Every round of a short match; of a long one, rounds that suit linear and log axes."""
    if rounds <= _MARKS:
        return np.arange(1, rounds + 1)
    spread = np.r_[np.linspace(1, rounds, _MARKS * 3 // 4), np.geomspace(1, rounds, _MARKS // 4)]
    return np.unique(spread.round().astype(np.int64))
