"""The referee of a sequential match: it checks Nature's moves and keeps the score."""

from __future__ import annotations

import bisect
import contextlib
import math
import reprlib
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from arena.model.errors import BrokenPromise, Fault, Overrun, Undecided
from arena.model.labelled import LabelledProblem
from arena.model.labels import describe, read_label, read_labels
from arena.model.meter import meter
from arena.model.numbers import Array, Interval, check_size
from arena.model.records import Match, Moves, ProtocolName, Round, Transcript
from arena.model.seeds import derive
from arena.protocols.learners import OnlineSeat
from arena.protocols.scores import Scoreboard
from arena.protocols.seats import Seat, Setup


def read_examples(problem: LabelledProblem, pair: object) -> Moves:
    """Examples as a player handed them over, checked against the domain and the labels."""
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise BrokenPromise(f"it gave {reprlib.repr(pair)} where a pair (X, y) was due")
    X = problem.domain.read(pair[0])
    try:
        return Moves(X, read_labels(problem.labels, pair[1], len(X)))
    except ValueError as error:
        raise BrokenPromise(_wrong_label(problem, str(error))) from None


def _wrong_label(problem: LabelledProblem, found: str) -> str:
    return f"it gave {found}, but the labels of {problem.name} are {describe(problem.labels)}"


@contextlib.contextmanager
def promise_of(nature: Seat, method: str) -> Iterator[None]:
    """Blame Nature for whatever turns out to be illegal."""
    try:
        yield
    except BrokenPromise as error:
        raise nature.fault(method, "broke the rules", f": {error}.") from None


def legal_labels(problem: LabelledProblem, state: Any, x: Array) -> dict[float, Any]:
    """Each label of x that certainly keeps the promise, with the state that it leads to."""
    states, doubt = {}, None
    for label in problem.extreme_labels:
        try:
            states[label] = problem.step(state, x[None], np.array([label]))
        except BrokenPromise:
            continue
        except Undecided as error:
            doubt = error
    if doubt and not states:
        raise doubt
    return states


class Referee:
    """With `hide_coins`, all that Nature learns of the learner's coins is its past predictions.

    A round can cost a Nature any amount, so a match in turns raises `Overrun` after `steps`.
    """

    def __init__(
        self,
        setup: Setup,
        nature: Seat,
        seed: int,
        *,
        transcript: bool,
        hide_coins: bool = False,
        steps: float = math.inf,
    ) -> None:
        assert isinstance(setup.problem, LabelledProblem)
        self.setup, self.problem, self.nature, self.seed = setup, setup.problem, nature, seed
        self.rounds: int = setup.params["T"]
        if transcript:
            check_size("The transcript", self.rounds, self.problem.domain.d)
        self.learner = OnlineSeat(setup.learner, self.problem, seed)
        self.hides_coins = hide_coins and setup.learner.is_random
        self.state = self.problem.start(
            nature.run("target", getattr, nature.player, "target", None)
        )
        self.history: list[Round] = []
        self._opening = self.state
        self._scores = Scoreboard(self.rounds, transcript)
        self._options: dict[bytes, dict[float, Any]] = {}
        self._seconds, self._stop = 0.0, meter.steps + steps
        self._strangers = 0
        self._stand_in = self.stranger() if self.hides_coins else None

    def stranger(self) -> OnlineSeat:
        """A new learner with new coins."""
        self._strangers += 1
        return OnlineSeat(self.setup.learner, self.problem, derive(self.seed, self._strangers))

    def moves(self, *more: tuple[Array, float]) -> Moves:
        """The examples so far, and then `more`."""
        pairs = [(past.x, past.y) for past in self.history] + list(more)
        X = np.array([x for x, _ in pairs]).reshape(len(pairs), self.problem.domain.d)
        return Moves(self.problem.domain.read(X), np.array([y for _, y in pairs]))

    # One round at a time

    def turns(self) -> Iterator[int]:
        for t in range(1, self.rounds + 1):
            if meter.steps > self._stop:
                raise Overrun
            meter.steps += 10
            self.nature.round = t
            yield t

    def options(self, x: Array) -> dict[float, Any]:
        key = x.tobytes()
        if key not in self._options:
            self._options[key] = legal_labels(self.problem, self.state, x)
        return self._options[key]

    def input(self, x: object, method: str = "reveal") -> Array:
        with promise_of(self.nature, method):
            row: Array = self.problem.domain.read([x])[0]
        return row

    def label(self, x: Array, value: object, method: str = "label") -> float:
        with promise_of(self.nature, method):
            y = read_label(self.problem.labels, value)
            if y is None:
                raise BrokenPromise(_wrong_label(self.problem, reprlib.repr(value)))
            known = self._options.get(x.tobytes(), {})
            step = self.problem.step
            self._next = known[y] if y in known else step(self.state, x[None], np.array([y]))
        return y

    def example(self, pair: object) -> tuple[Array, float]:
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            deed = f"returned {reprlib.repr(pair)}"
            raise self.nature.fault("example", deed, ", where a pair (x, y) was due.")
        x = self.input(pair[0], "example")
        return x, self.label(x, pair[1], "example")

    def prediction(self, x: Array) -> float:
        started = time.perf_counter()
        try:
            return self.learner.predict(x)
        except Fault as fault:
            # The learner owes no answer on an input that no label makes legal.
            if not (labels := self.options(x)):
                rest = ": no label of that input keeps the promise."
                raise self.nature.fault("reveal", "broke the rules", rest) from None
            fault.moves = self.moves((x, next(iter(labels))))
            raise
        finally:
            self._seconds += time.perf_counter() - started

    def shown(self, x: Array, prediction: float) -> float:
        """The prediction that an adversary is told: the learner's, or that of a stand-in."""
        return self._stand_in.predict(x) if self._stand_in else prediction

    def update(self, x: Array, prediction: float, y: float) -> None:
        started = time.perf_counter()
        try:
            self.learner.update(x, y)
        except Fault as fault:
            fault.moves = self.moves((x, y))
            raise
        self._seconds += time.perf_counter() - started
        if self._stand_in:
            self._stand_in.update(x, y)
        self.history.append(Round(x, prediction, y))
        self.state = self._next
        self._options.clear()

    # Many rounds at a time

    def blocks(self) -> Iterator[int]:
        size = max(1, min(8192, 2**17 // self.problem.domain.d))
        for start in range(0, self.rounds, size):
            self.nature.round = start + 1
            yield min(size, self.rounds - start)

    def examples(self, pair: object, count: int) -> Moves:
        with promise_of(self.nature, "examples"):
            block = read_examples(self.problem, pair)
            if len(block.y) != count:
                raise BrokenPromise(f"it gave {len(block.y)} examples when asked for {count}")
            try:
                self._next = self.problem.step(self.state, *block)
            except BrokenPromise:
                self.nature.round += bisect.bisect(
                    range(count), False, key=lambda t: self._breaks(block.take(slice(t + 1)))
                )
                raise
        return block

    def _breaks(self, block: Moves) -> bool:
        try:
            self.problem.step(self.state, *block)
        except (BrokenPromise, Undecided) as error:
            return isinstance(error, BrokenPromise)
        return False

    def play(self, X: Array, y: Array) -> None:
        started = time.perf_counter()
        try:
            predictions = self.learner.play(X, y)
        except Fault as fault:
            past, done = self._scores.transcript(), self.learner.round - self._scores.played
            if past or not self._scores.played:
                X, y = X[:done], y[:done]
                fault.moves = Moves(np.r_[past.X, X], np.r_[past.y, y]) if past else Moves(X, y)
            raise
        self._seconds += time.perf_counter() - started
        self._score(self.state, Transcript(X, predictions, y))
        self.state = self._next

    # The result

    def _score(self, state: Any, block: Transcript) -> None:
        self._scores.add(block, self.problem.gains(state, block.X, block.y, block.predictions))

    def match(self, protocol: ProtocolName) -> Match:
        if self.history:
            X, y = self.moves()
            real = isinstance(self.problem.predictions, Interval)
            predictions = np.array(
                [r.prediction for r in self.history], float if real else np.int64
            )
            self._score(self._opening, Transcript(X, predictions, y))
        return Match(
            protocol=protocol,
            params=self.setup.params,
            measures=self._scores.totals,
            curves=self._scores.curves(),
            transcript=self._scores.transcript(),
            witness=self.problem.witness(self.state),
            learner=self.learner.player,
            seconds=self._seconds,
            notes=self.learner.notes + self.nature.notes,
        )
