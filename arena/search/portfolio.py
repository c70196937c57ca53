"""Sharing a budget among the searches and the rungs, with more for whichever gets nearest."""

from __future__ import annotations

import functools
import heapq
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import attrs
import numpy as np

from arena.model.errors import UsageError
from arena.model.meter import meter
from arena.model.seeds import stream
from arena.search.bench import Bench
from arena.search.methods.beam import beam
from arena.search.methods.boundary import boundary
from arena.search.methods.chase import chase
from arena.search.methods.climbing import climbing
from arena.search.methods.drawing import drawing
from arena.search.methods.exhaustive import exhaustive
from arena.search.methods.loops import loops
from arena.search.methods.natures import play_nature
from arena.search.methods.phases import phases
from arena.search.stage import Stage


class Method(NamedTuple):
    """A search's share of the budget at a rung is `weight / (1 + rank) ** decay`."""

    name: str
    search: Callable[[Bench, np.random.Generator], Iterator[None]]
    weight: float
    decay: float


METHODS = (
    Method("loops", loops, 1.5, 0.0),
    Method("exhaustive", exhaustive, 12.0, 1.0),
    Method("chase", chase, 1.2, 0.2),
    Method("boundary", boundary, 1.0, 0.1),
    Method("beam", beam, 2.0, 0.5),
    Method("climbing", climbing, 5.0, 0.7),
    Method("phases", phases, 16.0, 1.2),
)

_SLICE = 200
_FREE_TURN = 1500
_OPENING_SHARE = 0.4
_DRAWING_SHARE = 0.06


def methods_for(stage: Stage) -> list[Method]:
    natures = [
        Method(nature.name, functools.partial(play_nature, nature=nature, style=style), 0.5, 0.3)
        for nature, style in stage.natures
    ]
    return natures if stage.job.nature else [*METHODS, *natures]


@attrs.define(eq=False)
class Arm:
    name: str
    bench: Bench
    work: Iterator[None]
    weight: float
    nearest: float = 0.0
    cost: float = 0.0
    """The steps of its last turn."""

    def pull(self) -> float | None:
        """Work for a slice. Returns how long to wait for the next, or None when it is done."""
        ledger, before = self.bench.stage.ledger, meter.steps
        ledger.search, self.bench.nearest, matches = self.name, 0.0, ledger.matches
        try:
            while meter.steps < before + _SLICE:
                meter.steps += 1
                next(self.work)
        except StopIteration:
            return None
        except UsageError as error:
            ledger.refusal = ledger.refusal or error
            return None
        finally:
            self.cost = meter.steps - before
            # A search that does not apply here is not among those that were tried.
            if ledger.matches > matches or self.cost >= _SLICE:
                ledger.steps[self.name] += int(self.cost)
        self.nearest = max(self.nearest, min(1.0, self.bench.nearest))
        return self.cost / (self.weight * (0.4 + self.nearest**2))


def search_sequences(
    stage: Stage, rungs: Iterable[Bench], methods: list[Method], *, draw: bool = True
) -> None:
    """Raises `Found`, or returns when the budget is spent or every rung is settled."""
    waiting, count = iter(rungs), sum(searched for _, searched in stage.plan)
    benches: list[Bench] = []
    queue: list[tuple[float, int, Arm]] = []
    order, now, opened_all = itertools.count(), 0.0, False
    costs, rng = (
        dict.fromkeys((method.name for method in methods), 0.0),
        stream(stage.seed, "turns"),
    )
    drawn = drawing(stage, benches, stream(stage.seed, "hypothesis"))
    while stage.left > 0 or (not stage.ledger.matches and stage.left > -20_000):
        # Rungs open from the smallest, and the last one before half of the budget is gone.
        due = _OPENING_SHARE * stage.job.budget * len(benches) / count
        if not opened_all and (not queue or stage.spent >= due):
            stage.ledger.search = "contract checks"
            if (bench := next(waiting, None)) is None:
                opened_all = True
                continue
            benches.append(bench)
            for method in methods:
                work = method.search(bench, stream(stage.seed, method.name, len(benches)))
                weight = method.weight / (1 + bench.rung.rank) ** method.decay
                # A search whose turns are dear must not get a free one at every rung.
                wait = rng.random() * max(0, costs[method.name] - _FREE_TURN) / weight
                arm = Arm(method.name, bench, work, weight)
                heapq.heappush(queue, (now + wait, next(order), arm))
            # The cheap searches have their first turn here before a larger rung opens.
            turns = len(methods)
        elif not queue:
            return
        elif (
            draw and opened_all and stage.ledger.steps["hypothesis"] < _DRAWING_SHARE * stage.spent
        ):
            stage.ledger.search, before = "hypothesis", meter.steps
            next(drawn)
            stage.ledger.steps["hypothesis"] += int(meter.steps - before) + 1
            continue
        else:
            turns = 1
        for _ in range(turns):
            if queue and (stage.left > 0 or not stage.ledger.matches):
                now, _, arm = heapq.heappop(queue)
                if not arm.bench.settled and (wait := arm.pull()) is not None:
                    costs[arm.name] = arm.cost
                    heapq.heappush(queue, (now + wait, next(order), arm))
