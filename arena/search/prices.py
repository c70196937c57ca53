"""What a learner costs at a size, measured without a clock so that verdicts ignore load.

The measures are the lines of Python that it runs and the memory that it takes.
"""

from __future__ import annotations

import contextlib
import math
import sys
import tracemalloc
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from arena.model.errors import BrokenPromise, Undecided
from arena.model.meter import meter
from arena.protocols.seats import ENGINE
from arena.search.probes import probe

if TYPE_CHECKING:
    from arena.search.stage import Rung, Stage

_ROUNDS = 6
_LINES_A_STEP = 40
_BYTES_A_STEP = 8000


def priced(stage: Stage, rung: Rung) -> tuple[float, float]:
    """The learner's price for a call, and the steps of a few rounds or one statistical trial."""
    setup, before = rung.setup, meter.steps
    for attempt in range(8):
        with contextlib.suppress(BrokenPromise, Undecided):
            play = probe(stage, rung, ("price", attempt), _ROUNDS)
            # The first run pays for imports and caches, which later matches do not.
            play()
            before = meter.steps
            lines, peak = _effort(play)
            break
    else:
        return setup.learner.price, 0
    online = setup.role == "online"
    extra = lines / _LINES_A_STEP / (_ROUNDS if online else 1) + peak / _BYTES_A_STEP / (
        1 + 3 * online
    )
    # Coarse prices keep a few bytes more or less from changing the course of a search.
    extra = 2 ** round(math.log2(extra)) if extra >= 1 else 0
    meter.steps += 2 * extra * (_ROUNDS if online else 1)
    price = setup.learner.price + (extra if online else extra / (4 if setup.role == "fit" else 2))
    steps = price * 8 if online else meter.steps - before - extra
    return price, steps


def _effort(play: Callable[[], object]) -> tuple[int, int]:
    lines = 0

    def count(frame: Any, event: str, argument: object) -> Any:
        nonlocal lines
        lines += 1
        return count

    def enter(frame: Any, event: str, argument: object) -> Any:
        return count if meter.calls[0] and not frame.f_code.co_filename.startswith(ENGINE) else None

    tracer = sys.gettrace()
    tracemalloc.start()
    sys.settrace(enter)
    try:
        play()
        return lines, tracemalloc.get_traced_memory()[1]
    finally:
        sys.settrace(tracer)
        tracemalloc.stop()
