"""What a search has spent and tried, from which a pass says how hard it tried."""

from __future__ import annotations

import collections
import math
import re
from collections.abc import Collection, Hashable, Mapping
from typing import Any

import attrs

from arena.basics.errors import UsageError
from arena.basics.meter import meter
from arena.claims.verdicts import Approach, Coverage
from arena.search.reach import Reach

CHECKS = "contract checks"

_OVERDRAFT = 20_000
"""Steps past the budget in which a search that has judged nothing may still find a legal match."""
_FEWEST_TRIED = 4
"""One endless match takes all of those, so at least this many are tried."""
_TOKEN_STEPS = 200
"""A method that spent less than this and judged no match only found that it does not apply."""
FEWEST_MATCHES = 16
"""Fewer are no search, unless they are all that there are."""
_MOST_NOTES = 8
_EITHER = (
    "doubt",
    "blind_spot",
    "numerical",
    "refusal",
    "declined",
    "cut_by",
    "too_dear",
    "refused_by",
    "has_varied",
    "is_settled",
)
"""What is kept from whichever part of a search has it."""


class Budget:
    def __init__(self, total: int, parts: int = 1) -> None:
        self.total, self.points = total, 1
        """The steps, and the settings of the parameters that share them."""
        self.own = total / parts
        """What this part of the search may spend. One match may still be sized by the total."""
        self.open()

    def open(self) -> None:
        """Start to count. Contract checks come before this, and are free."""
        self._start = meter.steps

    def extend(self, steps: int) -> None:
        self.total += steps
        self.own += steps

    @property
    def spent(self) -> float:
        return meter.steps - self._start

    @property
    def left(self) -> float:
        return self.own - self.spent

    @property
    def dearest_match(self) -> float:
        """A match that would cost more than this is never begun."""
        return max(self.total, _OVERDRAFT)

    @property
    def credit(self) -> float:
        """What the confirmation of a suspect may take: what is left, and the budget once more."""
        return self.left + self.total


@attrs.define
class Statistics:
    budget: Budget
    matches: int = 0
    """Those that were judged."""
    unjudged: int = 0
    doubt: str = ""
    """Why the last of those was not."""
    reach: Reach = attrs.field(factory=Reach)
    open_sizes: tuple[str, ...] = ()
    """The whole-number parameters that the search was to choose."""
    arguments: Mapping[str, Any] = attrs.field(factory=dict)
    """What the learner's constructor got."""
    is_settled: bool = False
    """Whether at some point every match that there is was played."""
    played_out: int = 0
    cut_short: int = 0
    """The matches that got to half of their length, and those in which Nature ran out of moves."""
    cut_by: str = ""
    refused_by: str = ""
    """A promise that some move broke, so that it had to be taken back."""
    has_varied: bool = False
    """Whether at some point two matches, or two rounds, had different moves."""
    too_dear: str = ""
    """Why the budget paid for no match at some point."""
    probing: float = 0.0
    """The steps that went on telling violations from rounding."""
    blind_spot: str = ""
    """Why some match that may well break the claim could not be held against it."""
    jumps: set[Hashable] = attrs.field(factory=set)
    """The measures of the matches that broke it only by how the protocol's floats were rounded."""
    numerical: str = ""
    """A violation that only rounding causes, and that is therefore not held against the claim."""
    spent: float = 0.0
    """The steps, once it is closed."""
    method: str = CHECKS
    steps: collections.Counter[str] = attrs.field(factory=collections.Counter)
    checks: dict[str, str] = attrs.field(factory=dict)
    exhausted: dict[str, tuple[str, float]] = attrs.field(factory=dict)
    notes: list[str] = attrs.field(factory=list)
    refusal: UsageError | None = None
    """The first reason that a player gave for not playing."""
    declined: UsageError | None = None
    """Why none of the points could be played."""
    broken: dict[str, Any] = attrs.field(factory=dict)
    """For each companion claim that some match broke, the counterexample."""
    closest: tuple[tuple[float, ...], Approach] | None = None
    _productive: set[str] = attrs.field(factory=set)
    _booked: float = 0.0

    @property
    def may_go_on(self) -> bool:
        """The budget is overdrawn a little sooner than end with too few matches for a pass."""
        if self.matches >= FEWEST_MATCHES:
            return self.budget.left > 0
        if self.matches:
            return self.budget.left > -min(self.budget.own, _OVERDRAFT)
        return self.budget.left > -_OVERDRAFT or 0 < self.unjudged < _FEWEST_TRIED

    def turn_to(self, method: str) -> None:
        """Book the steps so far to the method that was running."""
        self.steps[self.method] += round(meter.steps - self._booked)
        self.method, self._booked = method, meter.steps

    def judged(self, count: int = 1) -> None:
        self.matches += count
        self._productive.add(self.method)

    def undecided(self, why: object) -> None:
        self.unjudged += 1
        self.doubt = str(why)

    def note(self, text: str) -> None:
        if text not in self.notes and len(self.notes) < _MOST_NOTES:
            self.notes.append(text)

    def is_closest(self, nearness: float, value: float, bound: float) -> bool:
        rank = closeness(nearness, value, bound)
        return bool(value or bound) and (self.closest is None or rank > self.closest[0])

    def approach(self, nearness: float, near: Approach) -> None:
        """Take note of a match that could have broken the claim, and came out within its bound."""
        if self.is_closest(nearness, near.value, near.bound):
            self.closest = closeness(nearness, near.value, near.bound), near

    def restart(self) -> None:
        """Open the budget, after the meter has been set back."""
        self.budget.open()
        self._booked = meter.steps

    def close(self) -> None:
        self.turn_to(self.method)
        self.spent = self.budget.spent

    def absorb(self, other: Statistics) -> None:
        """Add those of another part of a search. Both are closed."""
        for name in "matches", "unjudged", "spent", "steps", "played_out", "cut_short":
            setattr(self, name, getattr(self, name) + getattr(other, name))
        for name in _EITHER:
            setattr(self, name, getattr(self, name) or getattr(other, name))
        self.exhausted, self.broken = self.exhausted | other.exhausted, other.broken | self.broken
        self._productive |= other._productive
        self.closest = max(
            filter(None, [self.closest, other.closest]), key=lambda c: c[0], default=None
        )
        self.reach.absorb(other.reach)
        for note in other.notes:
            # Each part says in its own numbers where it stopped, or what it suspects.
            if not any(_without_numbers(note) == _without_numbers(each) for each in self.notes):
                self.note(note)

    def _methods(self) -> Collection[str]:
        busy = (name for name, steps in self.steps.items() if steps >= _TOKEN_STEPS)
        return self._productive.union(busy) - {CHECKS}

    def coverage(self) -> Coverage:
        methods = self._methods()
        return Coverage(
            steps=int(self.spent),
            matches=self.matches,
            unjudged=self.unjudged,
            sizes=self.reach.sizes(),
            closest=self.closest[1] if self.closest else None,
            exhausted=tuple(
                f"{inputs}{_depth(depth)}{at}" for at, (inputs, depth) in self.exhausted.items()
            ),
            searches={name: steps for name, steps in self.steps.items() if name in methods},
            checks=self.checks,
        )


def _without_numbers(text: str) -> str:
    return re.sub(r"\d[\d.,e+-]*", "", text)


def _depth(rounds: float) -> str:
    if math.isinf(rounds):
        return ", for any length"
    return f", to round {rounds}" if rounds else ""


def nearness(value: float, bound: float) -> float:
    """1 at the bound, and less below it."""
    if value == bound:
        return 1.0
    if math.isinf(value - bound):
        return math.copysign(2, value - bound)
    return 1 + (value - bound) / max(abs(bound), abs(value))


def closeness(nearness: float, value: float, bound: float) -> tuple[float, ...]:
    """Orders approaches for the reader, to whom 12 against 12 says more than 0 against 0."""
    # Against 0 every value has the same nearness, so the difference alone decides.
    size = abs(bound) if value else 0
    return bool(value or bound), round(nearness, 9), size, -abs(value - bound)
