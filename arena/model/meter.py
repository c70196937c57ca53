"""What this process has spent, and which player it is waiting for."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from arena.model.errors import Side

SLOT: dict[Side, int] = {"learner": 0, "nature": 1}


class Meter:
    """Budgets read `steps`. A worker's parent watches `calls`, through shared memory.

    A step is the work of one round of a small learner. A side's slot in `calls` is 0 outside
    that player's code, and otherwise a number that no other call had.
    """

    def __init__(self) -> None:
        self.steps = 0.0
        self.calls = memoryview(bytearray(16)).cast("q")
        self._ticket = 0

    def enter(self, slot: int) -> int:
        """Mark the start of a call. Returns what to put back in the slot when it ends."""
        outer = self.calls[slot]
        if not outer:
            # A block of rounds counts up from its ticket, so tickets lie far apart.
            self._ticket += 1 << 20
            self.calls[slot] = self._ticket
        return outer

    @contextlib.contextmanager
    def pause(self) -> Iterator[None]:
        """Around the engine's own work in the middle of a player's call."""
        outer, self.calls[0], self.calls[1] = self.calls.tolist(), 0, 0
        try:
            yield
        finally:
            self.calls[0], self.calls[1] = outer


meter = Meter()
