"""The most that Nature can force on a learner, as a result. maximising.py searches for it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import attrs

from arena.basics.showing import number, show_binding
from arena.claims.display import Pictured, harmless
from arena.claims.verdicts import Story, describe_story
from arena.claims.wording import at
from arena.model.records import Match, Params, pictures

if TYPE_CHECKING:
    from matplotlib.figure import Figure

WORST_BUDGET = 3_000_000
OVERTIME = 10 * WORST_BUDGET
"""Further steps for a walk that is on course to end, unless the user gave a budget. A lower bound
takes under a minute, and an exact answer is worth several."""


def budget_and_overtime(given: int | None) -> tuple[int, int]:
    return (WORST_BUDGET, OVERTIME) if given is None else (given, 0)


@attrs.frozen(kw_only=True, repr=False)
class WorstCase(Pictured):
    learner: str
    problem: str
    params: Params
    measure: str
    value: float
    """Infinite if `unbounded`. A lower bound unless `exact`."""
    exact: bool
    unbounded: bool
    scope: str
    """The moves and the horizon over which `value` is exact, or why it is a lower bound."""
    moves: Any = attrs.field(eq=False, repr=False)
    """`Moves`; for a Protocol, a dictionary of the moves of `start` and of each round."""
    loop: int | None
    """If `unbounded`, the number of last moves that can be repeated for ever."""
    story: Story
    binding: Mapping[str, str] | None = None
    bound: float | None = None
    """What a claim beside it allows."""
    match: Match | None = attrs.field(default=None, eq=False, repr=False, metadata={"json": False})
    _example: Any = attrs.field(default=None, eq=False, repr=False, metadata={"json": False})
    """The attack as a file would hold it, for the search at the next horizon."""

    def plot(self) -> Figure:
        """The worst match as a Matplotlib figure."""
        figure: Figure = pictures().of_worst(self)
        return figure

    def __str__(self) -> str:
        value = reading(self)
        if self.bound is not None:
            value += f", where the bound is {number(self.bound)}"
        bound = [f"binding: {show_binding(self.binding)}"] if self.binding else []
        lines = "\n".join([self.scope, *describe_story(self.story), *bound]).replace("\n", "\n  ")
        about = f"{self.learner} on {self.problem}{at(self.params)}"
        return harmless(f"WORST  {self.measure} {value}  ({about})\n  {lines}")


def reading(case: WorstCase) -> str:
    """What follows the measure's name: `= 3`, `≥ 3` or `is unbounded`."""
    if case.unbounded:
        return "is unbounded"
    return f"{'=' if case.exact else '≥'} {number(case.value)}"
