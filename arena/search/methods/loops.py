"""Loops: play a few examples, then repeat whichever cost the learner, for as long as they do."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator

import numpy as np

from arena.model.numbers import Array
from arena.model.records import Moves, join
from arena.protocols.learners import OnlineSeat
from arena.search.bench import Bench


class Run:
    """A live learner, fed blocks of moves that are legal in any order."""

    def __init__(self, bench: Bench, seed: int, limit: int, *, interpreted: bool = False) -> None:
        self.bench, self.seed, self.left = bench, seed, min(limit, bench.longest)
        self._interpreted = interpreted
        self.played: list[Moves] = []
        self._predictions: list[Array] = []

    @functools.cached_property
    def _learner(self) -> OnlineSeat:
        return self.bench.learner(self.seed, interpreted=self._interpreted)

    def errs(self, menu: Moves) -> Array:
        """Which examples would cost the learner now. Asking is no round."""
        guesses = []
        for row, x in enumerate(menu.X):
            # If the learner fails here, this is the example to replay.
            self.played.append(menu.take(slice(row, row + 1)))
            guesses.append(self._learner.predict(x))
            self.played.pop()
        return is_costly(self.bench.problem.loss(menu.y, np.array(guesses)))

    def play(self, menu: Moves, rows: Array) -> Array:
        """The loss in each of these rounds, as far as the match has room for them."""
        rows = rows[: self.left]
        self.left -= len(rows)
        moves = menu.take(rows)
        moves.X.flags.writeable = False
        self.played.append(moves)
        self._predictions.append(self._learner.play(moves.X.view(), moves.y))
        return self.bench.losses(moves, self._predictions[-1])

    def repeat(self, menu: Moves, rows: Array) -> None:
        """Cycle through the rows in ever longer blocks, until the learner gets them right."""
        times = 1
        while self.left:
            losses = self.play(menu, np.tile(rows, times))
            if not is_costly(losses[-max(len(rows), len(losses) // 4) :]).any():
                return
            times *= 2

    def finish(self) -> None:
        bench, moves = self.bench, join(*self.played)
        reading = bench.propose(moves, np.concatenate(self._predictions), self.seed)
        if bench.T and not bench.only_grows and len(moves.y) < bench.T:
            bench.offer(
                join(moves, self.played[-1].take(np.arange(bench.T) % len(self.played[-1].y))),
                self.seed,
            )
        elif bench.T and not self.left:
            bench.offer(moves.take(reading.costs > 0), self.seed)


def is_costly(losses: Array) -> Array:
    return np.asarray(losses > 0.05)


def loops(bench: Bench, rng: np.random.Generator) -> Iterator[None]:
    while True:
        # A learner that remembers only so many examples needs a loop longer than that.
        size = int(2 ** rng.uniform(0, min(max(6, math.log2(bench.needed) + 2), 8)))
        if checked := bench.legal(bench.problem.propose(rng, size)):
            for menu in [*_openings(bench, checked[0], rng), checked[0]]:
                _loop(bench, menu, rng)
        yield


def _openings(bench: Bench, menu: Moves, rng: np.random.Generator) -> Iterator[Moves]:
    """Single examples that a fresh learner does not learn. Any other example might cure it."""
    for row in range(min(len(menu.y), 12) * bench.timeless):
        run = Run(bench, int(rng.integers(2**48)), 4, interpreted=True)
        with bench.watching(run.seed, run.played):
            if is_costly(run.play(menu, np.full(4, row))).all():
                yield menu.take(slice(row, row + 1))
                return


def _loop(bench: Bench, menu: Moves, rng: np.random.Generator) -> None:
    limit = min(
        bench.affordable(), 20 * bench.needed + 256 if bench.timeless else 3 * bench.needed + 128
    )
    # Compiled integers overflow otherwise than Python's, and this search looks for that.
    run = Run(bench, int(rng.integers(2**48)), max(limit, 1), interpreted=True)
    with bench.watching(run.seed, run.played):
        _exploit(run, menu, rng)
        # A loop that was still costing the learner is worth any length that can be stored.
        if not run.left and bench.timeless and limit < bench.needed <= bench.longest:
            _extend(run)
        run.finish()
        # It stopped short only because the learner stopped erring.
        if bench.timeless and bench.needed <= min(limit, bench.longest):
            bench.stage.ledger.tried(bench.rung.setup.params)


def _exploit(run: Run, menu: Moves, rng: np.random.Generator) -> None:
    everything = np.arange(len(menu.y))
    singly = rng.random() < 0.5
    while run.left:
        costly = np.flatnonzero(is_costly(run.play(menu, everything)))
        if not len(costly):
            return
        for rows in costly[:8, None] if singly else [costly]:
            run.repeat(menu, rows)


def _extend(run: Run) -> None:
    last = run.played[-1]
    run.left = min(2 * len(last.y) + 8, run.bench.longest - sum(len(each.y) for each in run.played))
    if run.left > 0 and is_costly(run.play(last, np.arange(run.left) % len(last.y))).all():
        done = sum(len(each.y) for each in run.played)
        affordable = int(run.bench.stage.left / run.bench.price)
        run.left = max(0, min(run.bench.needed, run.bench.longest - done, affordable))
        run.repeat(last, np.arange(len(last.y)))
