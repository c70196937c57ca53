"""Searches between the points of the plan: other sizes, and other real parameters."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

import numpy as np

from arena.model.errors import BrokenPromise, Undecided, UsageError
from arena.model.meter import meter
from arena.search.context import Search
from arena.search.scheduler import Scheduler
from arena.search.target import Target

_EXAMPLES = 25
_EXAMPLE_STEPS = 600
"""What Hypothesis itself spends on drawing one example."""
_OPENED = 0.02
"""The chance that a new value gets all the methods, although the old moves did no better there."""


def sliding(search: Search, scheduler: Scheduler, rng: np.random.Generator) -> Iterator[None]:
    """Move a real parameter, and play the best moves again. Where they gain, search in earnest."""

    def nearness(target: Target) -> float:
        return target.best[0].nearness if target.best else -np.inf

    while True:
        meter.steps += 30
        ranked = sorted(scheduler.targets, key=nearness, reverse=True)
        parent = ranked[(int(rng.geometric(0.2)) - 1) % len(ranked)]
        if other := search.nearby(parent, rng):
            with contextlib.suppress(UsageError):
                for attempt in parent.best[: 1 + 3 * (rng.random() < 0.3)]:
                    other.offer(attempt.script, attempt.trace.seed)
                if nearness(other) > nearness(ranked[0]) + 1e-3 or rng.random() < _OPENED:
                    scheduler.open(other)
        yield


def drawing(search: Search, scheduler: Scheduler, rng: np.random.Generator) -> Iterator[None]:
    """Hypothesis chooses the sizes, and a short sequence whose rounds may each be held."""
    import unittest.mock

    import hypothesis
    from hypothesis import strategies as st
    from hypothesis.internal.conjecture import providers
    from hypothesis.internal.constants_ast import Constants

    # It would mix in the literals of whichever modules are not installed, as in a checkout.
    no_literals = unittest.mock.patch.object(providers, "_get_local_constants", Constants)

    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=_EXAMPLES,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.target],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(st.data())
    def attack(data: st.DataObject) -> None:
        meter.steps += _EXAMPLE_STEPS
        above = data.draw(st.sampled_from(scheduler.targets))
        point = dict(above.point)
        for name in search.open:
            if name in search.space.counts:
                point[name] -= data.draw(st.integers(0, point[name] // 2))
        with contextlib.suppress(UsageError, BrokenPromise, Undecided):
            target = search.target(point, above.rank, priced_like=above)
            script = data.draw(target.setup.strategy(1, 10))
            n = script.rounds
            repeats = data.draw(st.lists(st.integers(1, 40), min_size=n, max_size=n))
            rows = np.repeat(np.arange(n), repeats if data.draw(st.booleans()) else 1)
            rows = np.resize(rows, max(len(rows), min(2 * target.needed, target.affordable(32))))
            is_cheap = target.setup.live or target.needed <= target.affordable(32)
            seed = data.draw(st.integers(0, 2**32))
            if is_cheap and (attempt := target.offer(script.take(rows), seed)):
                hypothesis.target(attempt.nearness)

    while True:
        with (
            contextlib.suppress(hypothesis.errors.Unsatisfiable, hypothesis.errors.Flaky),
            no_literals,
        ):
            hypothesis.seed(int(rng.integers(2**48)))(attack)()
        yield
