"""Hill-climbing on the claim's slack, with moves that change single rounds and whole blocks."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

import numpy as np

from arena.model.errors import BrokenPromise, Undecided
from arena.model.meter import meter
from arena.model.rearranging import rearranged
from arena.model.scripts import Script
from arena.protocols.setups import Setup
from arena.search.target import Attempt, Target

_MATCHES = 16
"""A climb is not begun unless it can afford this many matches."""
_PATIENCE = 60
"""Variations without gain, beyond two for each move, after which a climb starts again."""
_REARRANGED, _SPLICED = 5 / 12, 1 / 12
"""The other half of the variations change the moves themselves."""


def climbing(target: Target, rng: np.random.Generator) -> Iterator[None]:
    if target.affordable() < _MATCHES * target.needed:
        return
    while True:
        length, current, seed = target.length(rng, _MATCHES), None, int(rng.integers(2**48))
        with contextlib.suppress(BrokenPromise, Undecided):
            if target.best and rng.random() < 0.7:
                best = target.best[int(rng.integers(len(target.best)) * rng.random())]
                start = _compact(target, best)
                # Moves that met one run of chance's coins are worth little under another.
                seed = best.trace.seed if target.setup.takes_coins else seed
                if length and not (target.T or target.timeless):
                    length = min(256, start.rounds + int(rng.integers(4)))
            else:
                start = target.setup.propose(rng, length)
            current = target.offer(start.resized(length), seed)
        yield
        if current:
            yield from _climb(target, rng, current)


def _climb(target: Target, rng: np.random.Generator, current: Attempt) -> Iterator[None]:
    length, stale = current.script.rounds, 0
    while stale < _PATIENCE + 2 * (length + len(current.script.opening)):
        stale += 1
        other = target.best[int(rng.integers(len(target.best)))] if target.best else current
        base = _compact(target, current) if rng.random() < 0.1 else current.script
        with contextlib.suppress(BrokenPromise, Undecided):
            script = mutate(target.setup, base.resized(length), other.script, rng).resized(length)
            fair = target.setup.is_fair(script)
            attempt = target.offer(script, current.trace.seed, like=current) if fair else None
            if attempt and attempt.score >= current.score - 1e-12:
                stale *= attempt.score <= current.score + 1e-9
                current = attempt
        yield


def _compact(target: Target, attempt: Attempt) -> Script:
    """Without the rounds that cost nothing, if only their number matters."""
    costs = target.costs(attempt) if target.only_grows else None
    return attempt.script.take(costs > 0) if costs is not None and costs.any() else attempt.script


def mutate(setup: Setup, script: Script, other: Script, rng: np.random.Generator) -> Script:
    """A variation of about the same length. It may be illegal."""
    meter.steps += 8
    kind = rng.random() if script.rounds > 1 else 1
    if kind < _REARRANGED:
        return script.take(rearranged(script.rounds, rng))
    if kind < _REARRANGED + _SPLICED:
        at = 1 + int(rng.integers(script.rounds))
        return script.take(slice(at)).followed_by(
            other.take(slice(min(at, other.rounds - 1), None))
        )
    return setup.varied(script, rng)
