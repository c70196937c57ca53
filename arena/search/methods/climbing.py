"""Hill-climbing on the claim's slack, with moves that change single rounds and whole blocks."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from arena.model.concepts import ConceptClass
from arena.model.labelled import LabelledProblem
from arena.model.meter import meter
from arena.model.numbers import Array, read_only
from arena.model.records import Moves, join
from arena.protocols.copies import Uncopyable, restore, snapshot
from arena.search.bench import Bench, Reading

_CHECKPOINT = 32


def climbing(bench: Bench, rng: np.random.Generator) -> Iterator[None]:
    if bench.affordable() < 16 * bench.needed:
        return
    while True:
        length = bench.length(rng, 16)
        start = bench.problem.propose(rng, length)
        if bench.best and rng.random() < 0.7:
            start = _compact(bench, bench.best[int(rng.integers(len(bench.best)) * rng.random())])
            length = (
                length
                if bench.T or bench.timeless
                else min(256, len(start.y) + int(rng.integers(4)))
            )
        current = bench.offer(_resized(start, length), int(rng.integers(2**48)))
        yield
        if current and (checked := bench.legal(current.moves)):
            yield from _climb(bench, rng, current, checked[1])


def _climb(
    bench: Bench, rng: np.random.Generator, current: Reading, target: object
) -> Iterator[None]:
    length, stale = len(current.predictions), 0
    checkpoints = Checkpoints(bench, current)
    while stale < 60 + 2 * length:
        stale += 1
        other = (
            bench.best[int(rng.integers(len(bench.best)))].moves if bench.best else current.moves
        )
        base = _compact(bench, current) if rng.random() < 0.1 else current.moves
        moves = _resized(mutate(bench.problem, _resized(base, length), other, target, rng), length)
        if checked := bench.legal(moves, target):
            with bench.watching(current.seed, [checked[0]]):
                reading = bench.propose(checked[0], checkpoints.play(checked[0]), current.seed)
                if reading.score >= current.score - 1e-12:
                    stale *= reading.score <= current.score + 1e-9
                    current, target = reading, checked[1]
                    checkpoints.adopt(reading)
        yield


def _compact(bench: Bench, reading: Reading) -> Moves:
    """Without the rounds that cost nothing, if only their number matters."""
    costly = reading.costs > 0
    return reading.moves.take(costly) if bench.only_grows and costly.any() else reading.moves


def _resized(moves: Moves, length: int) -> Moves:
    return moves if len(moves.y) == length else moves.take(np.arange(length) % len(moves.y))


def mutate(
    problem: LabelledProblem, moves: Moves, other: Moves, target: Any, rng: np.random.Generator
) -> Moves:
    """A variation of about the same length. It may be illegal."""
    meter.steps += 8
    n, kind = len(moves.y), int(rng.integers(12))
    at, to = rng.integers(n, size=2).tolist()
    block = np.arange(at, min(n, at + int(n ** rng.random() ** 2 + rng.random())))
    rows = np.arange(n)
    if kind == 0:  # repeat a block
        return moves.take(np.r_[rows[:at], np.tile(block, rng.geometric(0.4)), rows[at:]])
    if kind == 1:  # move a block
        rest = np.delete(rows, block)
        return moves.take(np.r_[rest[:to], block, rest[to:]])
    if kind == 2:  # delete a block, and extend the end
        return moves.take(np.r_[np.delete(rows, block), rows[-len(block) :]])
    if kind == 3:  # write a short pattern over a block, or over all the rest
        block = block if rng.random() < 0.5 else rows[at:]
        rows[block] = np.resize(rows[to : to + rng.integers(1, 4)], len(block))
        return moves.take(rows)
    if kind == 4:  # splice with another good match
        return join(
            moves.take(slice(at + 1)), other.take(slice(min(at + 1, len(other.y) - 1), None))
        )
    if kind == 5:
        rows[[at, to]] = to, at
        return moves.take(rows)
    X, y = moves.X.copy(), moves.y.copy()
    same = (X[at] == X).all(axis=1) if kind == 6 else np.arange(n) == at
    if kind <= 9:
        X[same] = problem.domain.near(X[at], rng)
    elif kind == 10:
        X[same] = problem.propose(rng, 1).X[0]
        meter.steps += 15
    if kind == 11 or rng.random() < 0.25:
        y[same] = sum(problem.extreme_labels) - y[at]
    elif isinstance(problem, ConceptClass) and target is not None:
        y[same] = target.predict(X[at : at + 1])[0]
    changed = Moves(X, y)
    # Half the time the new example is put before the old one, which is kept.
    return (
        changed
        if rng.random() < 0.5
        else join(changed.take(slice(at + 1)), moves.take(slice(at, None)))
    )


class Checkpoints:
    """Copies of the learner along the current match, which spare an unchanged prefix."""

    def __init__(self, bench: Bench, current: Reading) -> None:
        self._bench, self._current = bench, current
        self._like = bench.learner(current.seed)
        self._saved: list[bytes] = []
        if len(current.predictions) >= 2 * _CHECKPOINT and not bench.rung.setup.learner.block_loop:
            try:
                self._saved = [snapshot(self._like.player)]
            except Uncopyable:
                return

    def _shared_blocks(self, moves: Moves) -> int:
        differs = (moves.X != self._current.moves.X).any(axis=1) | (
            moves.y != self._current.moves.y
        )
        return int(np.r_[differs[:-1], True].argmax()) // _CHECKPOINT

    def adopt(self, reading: Reading) -> None:
        del self._saved[self._shared_blocks(reading.moves) + 1 :]
        self._current = reading

    def play(self, moves: Moves) -> Array:
        if self._saved:
            try:
                return self._resume(moves, self._shared_blocks(moves))
            except Uncopyable:
                self._saved = []
        return self._bench.learner(self._current.seed).play(*moves)

    def _resume(self, moves: Moves, shared: int) -> Array:
        have = min(shared, len(self._saved) - 1)
        learner = restore(self._like, self._saved[have], have * _CHECKPOINT)
        for block in range(have, shared):
            learner.play(*moves.take(slice(block * _CHECKPOINT, (block + 1) * _CHECKPOINT)))
            self._saved.append(snapshot(learner.player))
        start = shared * _CHECKPOINT
        rest = learner.play(*moves.take(slice(start, None)))
        return read_only(np.r_[self._current.predictions[:start], rest])
