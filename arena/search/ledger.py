"""The record of a search, from which a pass says how hard it tried."""

from __future__ import annotations

import collections
import math

import attrs

from arena.claims.verdicts import Approach, Coverage
from arena.model.errors import UsageError
from arena.model.numbers import Interval
from arena.model.records import Params


@attrs.define
class Ledger:
    """What has been tried so far."""

    matches: int = 0
    unjudged: int = 0
    could_fail: bool = False
    search: str = "contract checks"
    steps: collections.Counter[str] = attrs.field(factory=collections.Counter)
    checks: dict[str, str] = attrs.field(factory=dict)
    exhausted: dict[str, tuple[str, float]] = attrs.field(factory=dict)
    notes: list[str] = attrs.field(factory=list)
    refusal: UsageError | None = None
    """The first reason that a player gave for not playing."""
    closest: tuple[tuple[float, ...], Approach] | None = None
    _sizes: dict[str, Interval] = attrs.field(factory=dict)

    def note(self, text: str) -> None:
        if text not in self.notes and len(self.notes) < 8:
            self.notes.append(text)

    def tried(self, params: Params) -> None:
        """Count a size only once something was played at it that could have broken the claim."""
        self.could_fail = True
        for name, value in params.items():
            if isinstance(value, int | float):
                low, high = self._sizes.get(name, (value, value))
                self._sizes[name] = Interval(min(low, value), max(high, value))

    def approach(self, nearness: float, value: float, bound: float, params: Params) -> None:
        rank = closeness(nearness, value, bound)
        if self.closest is None or rank > self.closest[0]:
            self.closest = rank, Approach(value=value, bound=bound, params=params)

    def coverage(self, spent: float) -> Coverage:
        return Coverage(
            steps=int(spent),
            matches=self.matches,
            unjudged=self.unjudged,
            sizes=self._sizes,
            closest=self.closest[1] if self.closest else None,
            exhausted=tuple(
                f"{inputs}, {'for any length' if math.isinf(depth) else f'to round {depth}'}{at}"
                for at, (inputs, depth) in self.exhausted.items()
            ),
            searches={name: int(steps) for name, steps in self.steps.items()},
            checks=self.checks,
        )


def nearness(value: float, bound: float) -> float:
    """1 at the bound, and less below it."""
    return 1 + (value - bound) / (max(abs(bound), abs(value)) or 1)


def closeness(nearness: float, value: float, bound: float) -> tuple[float, ...]:
    """Orders approaches for the reader, to whom 12 against 12 says more than 0 against 0."""
    return bool(value or bound), round(nearness, 9), abs(bound)
