"""The Natures of a labelled problem as movers, and what they see: the past, labels and clones."""

from __future__ import annotations

import itertools
import reprlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from arena.model.errors import ArenaError, BrokenPromise, Fault
from arena.model.labels import read_label
from arena.model.meter import meter
from arena.model.numbers import Array, read_only
from arena.model.scripts import Script
from arena.model.seeds import derive
from arena.model.spaces import Space
from arena.players.calls import Player
from arena.players.copies import Uncopyable, restore, snapshot
from arena.protocols.game import History
from arena.protocols.learners import OnlinePlayer
from arena.protocols.online import Online, legal_labels, read_examples, wrong_label
from arena.protocols.referee import Mover, Referee


class Committed(Mover):
    """A Nature that gives the input and its label together."""

    method = "example"

    def __init__(self, nature: Player) -> None:
        self.nature, self.game = nature, ExampleGame()

    def move(self, referee: Referee, name: str, space: Space) -> Any:
        self.game._referee, self.nature.round = referee, len(referee.rounds)
        problem = self.game._rules.problem
        if name == "x":
            self.x: Array = problem.domain.read([self._input()])[0]
            return self.x
        if (y := read_label(problem.labels, value := self._label(referee))) is None:
            raise wrong_label(problem, reprlib.repr(value))
        return y

    def _input(self) -> Any:
        pair = self.nature.call("example", self.game)
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            deed = f"returned {reprlib.repr(pair)}"
            raise self.nature.fault("example", deed, ", where a pair (x, y) was due.")
        x, self._y = pair
        return x

    def _label(self, referee: Referee) -> Any:
        return self._y

    def refusal(self, error: BrokenPromise) -> ArenaError:
        return self.nature.fault(self.method, "broke the rules", f": {error}.")


class Adversary(Committed):
    """It is told the prediction; if coins are hidden, that of a stand-in with other coins."""

    _stand_in: OnlinePlayer | None = None

    def _input(self) -> Any:
        self.method = "reveal"
        return self.nature.call("reveal", self.game)

    def _label(self, referee: Referee) -> Any:
        self.method, shown = "label", referee.answer
        if referee.hides_coins and not referee.has_failed:
            self._stand_in = self._stand_in or self.game._stranger()
            for x, _, y in self.game.history[-1:]:
                self._stand_in.update(x, y)
            shown = self._stand_in.predict(self.x)
        return self.nature.call("label", self.game, self.x, shown)


class ExampleGame:
    _referee: Referee

    def __init__(self) -> None:
        self._strangers = itertools.count(1)
        self.history = History(lambda: len(self._rules.history), lambda t: self._rules.history[t])

    @property
    def _rules(self) -> Online:
        assert isinstance(self._referee.protocol, Online)
        return self._referee.protocol

    @property
    def round(self) -> int:
        return len(self._referee.rounds)

    @property
    def state(self) -> Any:
        return self._rules.state

    def legal_labels(self, x: Array) -> tuple[float, ...]:
        meter.steps += 6
        rules = self._rules
        try:
            x = rules.problem.domain.read([x])[0]
        except BrokenPromise:
            return ()
        if (key := x.tobytes()) not in rules.known:
            rules.known[key] = legal_labels(rules.problem, rules.state, x)
        return tuple(rules.known[key])

    def _player(self, seed: int, instance: Any = None) -> OnlinePlayer:
        return OnlinePlayer(self._referee.table.learner, self._rules.problem, seed, instance)

    def _stranger(self) -> OnlinePlayer:
        """A new learner with new coins."""
        return self._player(derive(self._referee.seed, next(self._strangers)))

    def clone_learner(self) -> Clone:
        referee = self._referee
        if referee.hides_coins:
            # Even a copy with its generator swapped would carry noise that was drawn in advance.
            player = self._stranger()
        else:
            try:
                return Clone(self, self._copy(referee.player, len(self.history)))
            except Uncopyable:
                player = self._player(referee.seed)
        if self.history:
            played = self._rules.transcript()
            player.play(played.X, played.y)
        return Clone(self, player)

    def _copy(self, player: Player, rounds: int) -> OnlinePlayer:
        copy = self._player(0, restore(snapshot(player.instance)))
        copy.round = rounds
        return copy


class Clone:
    """A learner for Nature to experiment on. Its attributes can be read through it."""

    def __init__(self, game: ExampleGame, player: OnlinePlayer) -> None:
        self._game, self._player = game, player
        self._born = len(game.history)
        self._fed: list[tuple[Array, float]] = []

    def _own(self, x: Array) -> Array:
        # A Nature spends several steps on weighing each move that it tries.
        meter.steps += 5
        return read_only(np.array(x, dtype=self._player.problem.domain.dtype))

    def predict(self, x: Array) -> float:
        x = self._own(x)
        try:
            return self._player.predict(x)
        except Fault:
            with self._judged(x, None):
                raise

    def update(self, x: Array, y: float) -> None:
        x = self._own(x)
        try:
            self._player.update(x, y)
        except Fault:
            with self._judged(x, y):
                raise
        self._fed.append((x, y))

    @contextmanager
    def _judged(self, x: Array, y: float | None) -> Iterator[None]:
        """A clone's failure is the learner's fault only if all that it was fed was legal."""
        problem = self._player.problem
        pairs = [(r.x, r.y) for r in self._game.history[: self._born]] + self._fed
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
            fault.script = Script(moves)
            raise

    def __deepcopy__(self, memo: object) -> Clone:
        twin = Clone(self._game, self._game._copy(self._player, self._player.round))
        twin._born, twin._fed = self._born, list(self._fed)
        return twin

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._player.instance, name)
