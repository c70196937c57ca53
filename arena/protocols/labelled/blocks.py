"""The fast path of the online protocol, for examples that are known many rounds ahead.

The learner plays a block with no referee in between, and the block is checked and scored at once.
tests/protocols/test_fast_path.py holds it equal to the plain protocol.
"""

from __future__ import annotations

import bisect
import contextlib
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from arena.model.errors import BrokenPromise, Fault, Undecided
from arena.model.labelled import LabelledProblem
from arena.model.meter import ENGINE
from arena.model.numbers import Array, check_size
from arena.model.records import Moves, Transcript
from arena.model.scripts import Script
from arena.players.calls import Player
from arena.players.copies import Uncopyable, restore, snapshot
from arena.protocols.learners import OnlinePlayer
from arena.protocols.online import read_examples, totals
from arena.protocols.traces import marks

_MOST_ROUNDS, _MOST_NUMBERS = 8192, 2**17
"""A block fits the processor's cache, and outweighs the cost of calling numpy."""
_HELD_NUMBERS = 2**21
"""Up to this size a match is scored whole, whatever its measures are."""
_CHECKPOINT = 32


def play_oblivious(learner: OnlinePlayer, nature: Player, scores: Scoreboard) -> tuple[Any, float]:
    """Returns the problem's last state, and the learner's seconds."""
    problem, seconds = learner.problem, 0.0
    state = problem.start(nature.run("target", getattr, nature.instance, "target", None))
    size = max(1, min(_MOST_ROUNDS, _MOST_NUMBERS // problem.domain.d))
    for start in range(0, scores.rounds, size):
        nature.round, count = start + 1, min(size, scores.rounds - start)
        pair = nature.call("examples", count)
        with nature.promising("examples"):
            X, y = block = read_examples(problem, pair)
            if len(y) != count:
                raise BrokenPromise(f"it gave {len(y)} examples when asked for {count}")
            try:
                following = problem.step(state, X, y)
            except BrokenPromise:
                nature.round += _first_illegal(problem, state, block)
                raise
        started = time.perf_counter()
        try:
            predictions = learner.play(X, y)
        except Fault as fault:
            past, done = scores.transcript(), block.take(slice(learner.round - start))
            if past or not start:
                fault.script = (
                    Script((past.X, past.y)).followed_by(Script(done)) if past else Script(done)
                )
            raise
        seconds += time.perf_counter() - started
        scores.add(state, Transcript(X, predictions, y))
        state = following
    return state, seconds


def _first_illegal(problem: LabelledProblem, state: Any, block: Moves) -> int:
    def breaks(t: int) -> bool:
        try:
            problem.step(state, *block.take(slice(t + 1)))
        except (BrokenPromise, Undecided) as error:
            return isinstance(error, BrokenPromise)
        return False

    return bisect.bisect(range(len(block.y)), False, key=breaks)


class Scoreboard:
    """Running totals, in memory that does not grow with the match if its measures are sums.

    Blocks are held back and scored together until they have been seen to add up.
    """

    def __init__(self, problem: LabelledProblem, rounds: int, keep_transcript: bool) -> None:
        self.problem, self.rounds, self.totals = problem, rounds, dict[str, float]()
        self._scored, self._marks = 0, marks(rounds)
        self._curves: dict[str, list[Array]] = {}
        self._kept: list[Transcript] | None = [] if keep_transcript else None
        self._gains: list[dict[str, Array]] = []
        self._held: list[Transcript] = []
        self._adds_up: bool | None = scores_itself(problem) or None

    def add(self, state: Any, block: Transcript) -> None:
        if self._kept is not None:
            self._kept.append(block)
        if not self._held:
            self._state = state
        self._held.append(block)
        held = sum(map(len, self._held))
        is_large = held * (self.problem.domain.d + 2) > _HELD_NUMBERS and len(self._held) > 1
        if is_large and self._adds_up is None and held < self.rounds:
            self._adds_up = adds_up(self.problem, self._state, self._held)
            if not self._adds_up:
                check_size("A match whose measures are no sums", self.rounds, block.X.shape[1] + 2)
        if self._adds_up or self._scored + held == self.rounds:
            self._score(_joined(self._held))
            self._held = []

    def _score(self, block: Transcript) -> None:
        first, last = self._marks.searchsorted([self._scored + 1, self._scored + len(block) + 1])
        marked = self._marks[first:last] - self._scored - 1
        gains = self.problem.gains(self._state, block.X, block.y, block.predictions)
        self._gains += [gains] * (self._kept is not None)
        for name, gain in gains.items():
            before = self.totals.get(name, 0)
            if len(marked):
                self._curves.setdefault(name, []).append(before + gain.cumsum()[marked])
            self.totals[name] = before + gain.sum().item()
        self._scored += len(block)

    def curves(self) -> dict[str, Array]:
        curves = {name: np.concatenate(parts) for name, parts in self._curves.items()}
        return {"round": self._marks, **curves}

    def running(self) -> dict[str, Array]:
        """The totals after every round, if the transcript is kept."""
        names = self._gains[0] if self._gains else ()
        return {n: np.concatenate([each[n] for each in self._gains]).cumsum() for n in names}

    def transcript(self) -> Transcript | None:
        return _joined(self._kept) if self._kept else None


def _joined(blocks: Sequence[Transcript]) -> Transcript:
    columns = zip(*((b.X, b.predictions, b.y) for b in blocks), strict=True)
    return blocks[0] if len(blocks) == 1 else Transcript(*map(np.concatenate, columns))


def scores_itself(problem: LabelledProblem) -> bool:
    """Are its `gains` the engine's own, which are sums?"""
    return type(problem).gains.__code__.co_filename.startswith(ENGINE)


def adds_up(problem: LabelledProblem, state: Any, blocks: Sequence[Transcript]) -> bool:
    """Do the blocks, scored one by one, come to what they do together?"""
    whole = _joined(blocks)
    missing = totals(problem.gains(state, whole.X, whole.y, whole.predictions))
    sizes = {name: abs(total) + len(whole) for name, total in missing.items()}
    for block in blocks:
        for name, gain in totals(problem.gains(state, block.X, block.y, block.predictions)).items():
            missing[name] -= gain
        state = problem.step(state, block.X, block.y)
    return all(abs(missing[name]) <= 1e-9 * size for name, size in sizes.items())


class Played(NamedTuple):
    """A match's predictions, and copies of its learner along the way if it was resumed."""

    moves: Moves
    predictions: Array
    copies: list[bytes]


def play_moves(
    fresh: Callable[..., OnlinePlayer], moves: Moves, seed: int, like: Played | None
) -> tuple[Array, Played]:
    """A learner's predictions on legal moves. Copies spare the rounds shared with `like`."""
    learner = None
    try:
        learner, X, y = fresh(seed), moves.X, moves.y
        if like and len(y) == len(like.moves.y) >= 2 * _CHECKPOINT and not learner.spec.block_loop:
            differs = (X != like.moves.X).any(axis=1) | (y != like.moves.y)
            shared, copies = int(np.r_[differs[:-1], True].argmax()) // _CHECKPOINT, like.copies
            with contextlib.suppress(Uncopyable):
                copies += [] if copies else [snapshot(learner.instance)]
                have = min(shared, len(copies) - 1)
                learner = fresh(seed, restore(copies[have]))
                learner.round = have * _CHECKPOINT
                for start in range(have * _CHECKPOINT, shared * _CHECKPOINT, _CHECKPOINT):
                    learner.play(*moves.take(slice(start, start + _CHECKPOINT)))
                    copies.append(snapshot(learner.instance))
                rest = learner.play(*moves.take(slice(start := shared * _CHECKPOINT, None)))
                predictions = np.r_[like.predictions[:start], rest]
                return predictions, Played(moves, predictions, copies[: shared + 1])
            learner = fresh(seed)
        predictions = learner.play(X, y)
    except Fault as fault:
        fault.script = Script(moves.take(slice(learner.round if learner else 1)))
        raise
    return predictions, Played(moves, predictions, [])
