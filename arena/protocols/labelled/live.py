"""An online learner in a search's own hands, to question and to feed a block at a time."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np

from arena.model.errors import Fault
from arena.model.meter import meter
from arena.model.numbers import Array, read_only
from arena.model.scripts import Script
from arena.protocols.learners import OnlinePlayer
from arena.protocols.traces import Trace


class Live:
    """It must be fed legal examples. Its fault carries all that it was fed."""

    def __init__(self, setup: Any, seed: int, *, interpreted: bool = False) -> None:
        self._setup, self.seed, self.rounds = setup, seed, 0
        self._spec = attrs.evolve(setup.learner, block_loop=None) if interpreted else setup.learner
        self.blocks: list[Script] = []
        self.predictions: list[Array] = []

    @functools.cached_property
    def player(self) -> OnlinePlayer:
        return OnlinePlayer(self._spec, self._setup.problem, self.seed)

    def script(self, *more: Script) -> Script:
        first, *rest = *self.blocks, *more
        return first.followed_by(*rest)

    @contextlib.contextmanager
    def _shown(self, block: Script) -> Iterator[None]:
        try:
            yield
        except Fault as fault:
            fault.script = self.script(block)
            raise

    def predict(self, x: Array, y: float) -> float:
        """Asking is no round. `y` is a legal label, in case the learner fails here."""
        try:
            return self.player.predict(x)
        except Fault:
            with self._shown(Script((x[None], np.array([y])))):
                raise

    def teach(self, x: Array, y: float) -> None:
        with self._shown(block := Script((x[None], np.array([y])))):
            self.player.update(x, y)
        self.blocks.append(block)
        self.rounds += 1

    def would_lose(self, menu: Script) -> Array:
        X, y = menu.columns
        predictions = np.array([self.predict(*pair) for pair in zip(X, y.tolist(), strict=True)])
        return np.asarray(self._setup.problem.loss(y, predictions))

    def play(self, block: Script, measure: str | None) -> Array:
        """The learner's loss in each round, or else what each adds to `measure`."""
        problem, X, y = self._setup.problem, read_only(block.columns[0]), block.columns[1]
        with self._shown(block):
            self.predictions.append(predictions := self.player.play(X, y))
        self.blocks.append(block)
        self.rounds += block.rounds
        meter.steps += 8 + X.size / 2000
        gains = problem.gains(problem.start(), X, y, predictions) if measure else {}
        return np.asarray(gains[measure] if measure in gains else problem.loss(y, predictions))

    def trace(self) -> Trace:
        """Of the blocks that were played."""
        trace: Trace = self._setup.scored(
            self.script(), self.seed, np.concatenate(self.predictions)
        )
        return attrs.evolve(trace, is_fresh=False)
