"""What a sequential Nature sees of the match: the past, its legal labels, and clones."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from arena.model.errors import BrokenPromise, Fault
from arena.model.meter import meter
from arena.model.numbers import Array, read_only
from arena.model.records import Round
from arena.protocols.copies import Uncopyable, restore, snapshot
from arena.protocols.learners import OnlineSeat
from arena.protocols.referee import Referee, legal_labels, read_examples


class History(Sequence[Round]):
    """A view of the past that Nature cannot rewrite."""

    def __init__(self, rounds: list[Round]) -> None:
        self._rounds = rounds

    def __len__(self) -> int:
        return len(self._rounds)

    def __getitem__(self, index: Any) -> Any:
        return self._rounds[index]


class GameView:
    def __init__(self, referee: Referee) -> None:
        self._referee = referee
        self.history = History(referee.history)

    @property
    def round(self) -> int:
        return len(self.history) + 1

    @property
    def state(self) -> Any:
        return self._referee.state

    def legal_labels(self, x: Array) -> tuple[float, ...]:
        meter.steps += 6
        try:
            x = self._referee.problem.domain.read([x])[0]
        except BrokenPromise:
            return ()
        return tuple(self._referee.options(x))

    def clone_learner(self) -> Clone:
        referee = self._referee
        if referee.hides_coins:
            # Even a copy with its generator swapped would carry noise that was drawn in advance.
            seat = referee.stranger()
        else:
            try:
                saved = snapshot(referee.learner.player)
                return Clone(referee, restore(referee.learner, saved, len(self.history)))
            except Uncopyable:
                seat = OnlineSeat(referee.setup.learner, referee.problem, referee.seed)
        if referee.history:
            seat.play(*referee.moves())
        return Clone(referee, seat)


class Clone:
    """A learner for Nature to experiment on. Its attributes can be read through it."""

    def __init__(self, referee: Referee, seat: OnlineSeat) -> None:
        self._referee, self._seat = referee, seat
        self._born = len(referee.history)
        self._fed: list[tuple[Array, float]] = []

    def _own(self, x: Array) -> Array:
        # A Nature spends several steps on weighing each move that it tries.
        meter.steps += 5
        return read_only(np.array(x, dtype=self._referee.problem.domain.dtype))

    def predict(self, x: Array) -> float:
        x = self._own(x)
        try:
            return self._seat.predict(x)
        except Fault:
            with self._judged(x, None):
                raise

    def update(self, x: Array, y: float) -> None:
        x = self._own(x)
        try:
            self._seat.update(x, y)
        except Fault:
            with self._judged(x, y):
                raise
        self._fed.append((x, y))

    @contextmanager
    def _judged(self, x: Array, y: float | None) -> Iterator[None]:
        """A clone's failure is the learner's fault only if all that it was fed was legal."""
        problem = self._referee.problem
        pairs = [(r.x, r.y) for r in self._referee.history[: self._born]] + self._fed
        rows, labels = [each for each, _ in pairs] + [x], [label for _, label in pairs]
        try:
            if y is None:
                state = problem.start()
                if labels:
                    state = problem.step(state, *read_examples(problem, (rows[:-1], labels)))
                y = next(iter(legal_labels(problem, state, problem.domain.read([x])[0])), 2)
            moves = read_examples(problem, (rows, [*labels, y]))
            problem.step(problem.start(), *moves)
        except BrokenPromise as error:
            raise BrokenPromise(f"it fed its clone of the learner illegal moves: {error}") from None
        try:
            yield
        except Fault as fault:
            fault.moves = moves
            raise

    def __deepcopy__(self, memo: object) -> Clone:
        seat = restore(self._seat, snapshot(self._seat.player), self._seat.round)
        twin = Clone(self._referee, seat)
        twin._born, twin._fed = self._born, list(self._fed)
        return twin

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._seat.player, name)
