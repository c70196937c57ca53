"""The rounds of an online match so far: the state of the promise, and the measures.

Rounds are scored only when somebody asks, and then many at once.
"""

from __future__ import annotations

import contextlib
from collections.abc import Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from arena.kit import TOLERANCE, Array, BrokenPromise, Interval, Undecided, check_size, spend
from arena.protocols.parts.examples import Hunch
from arena.protocols.parts.transcripts import Moves, Round, Transcript, join, joined

if TYPE_CHECKING:
    from arena.protocols.problems.labelled import LabelledProblem

Gains = dict[str, Array]

_TESTED_ROUNDS, _TESTS = 8, 3
_MOST_REMEMBERED = 2**16
"""Each takes about a kilobyte, and a long walk through a game tree meets a million."""


class Promise(NamedTuple):
    """Where some legal examples lead."""

    state: Any
    is_hunch: bool
    """Whether that state rests on a target which a search only guessed."""
    gains: dict[float, dict[str, float]] | None = None
    """For one example that a game tree meets again and again: what each prediction gains."""


class _Page(NamedTuple):
    """Scored rounds. Copies of a ledger share their pages."""

    before: _Page | None
    rounds: Transcript
    gains: Gains


class Ledger:
    def __init__(self, problem: LabelledProblem, target: Any) -> None:
        self.problem, self._is_hunch = problem, isinstance(target, Hunch)
        self.state = problem.start(target.concept if self._is_hunch else target)
        self._scored_state = self._first_state = self.state
        self._page: _Page | None = None
        self._totals: dict[str, float] = {}
        self._blocks: tuple[Transcript, ...] = ()
        self._singles: list[Round] = []
        """With `_blocks`, the rounds that are yet to be scored."""
        self._position: Hashable = None
        self._known: dict[Hashable, Promise | BrokenPromise] = {}
        """Where examples lead from this state or, once that is asked for, from any position."""

    def copy(self) -> Ledger:
        other = object.__new__(Ledger)
        other.__dict__ = {**self.__dict__, "_singles": self._singles.copy()}
        return other

    # The promise

    def promise(self, x: Array, y: float) -> Promise:
        """Raises `BrokenPromise` or `Undecided` unless the example is certainly legal."""
        if self._position is None and not self._known:
            return self.promise_all(x[None], np.array([y]))
        known = self._remembered(x, y)
        if isinstance(known, BrokenPromise):
            raise BrokenPromise(*known.args)
        return known

    def _remembered(self, x: Array, y: float) -> Promise | BrokenPromise:
        if (key := (self._position, x.tobytes(), y)) not in self._known:
            if len(self._known) >= _MOST_REMEMBERED:
                self._known.clear()
            try:
                self._known[key] = self.promise_all(x[None], np.array([y]))._replace(gains={})
            except BrokenPromise as error:
                self._known[key] = error.with_traceback(None)
        return self._known[key]

    def promise_all(self, X: Array, y: Array) -> Promise:
        try:
            return Promise(self.problem.step(self.state, X, y), self._is_hunch)
        except BrokenPromise:
            if not self._is_hunch:
                raise
        past = [Moves(each.X, each.y) for each in self._transcripts()]
        return Promise(self.problem.step(self.problem.start(), *join(*past, Moves(X, y))), False)

    def legal_labels(self, x: Array) -> tuple[float, ...]:
        labels, doubt = [], None
        for y in self.problem.extreme_labels:
            try:
                if isinstance(self._remembered(x, y), Promise):
                    labels.append(y)
            except Undecided as error:
                doubt = error
        if doubt and not labels:
            raise doubt
        return tuple(labels)

    def position(self) -> Hashable:
        """Where measures are no sums, no two histories are known to have the same future."""
        is_sum = self.problem.has_sums
        self._position = (self.problem.position(self.state),) if is_sum else object()
        return self._position

    # Writing

    def write(self, x: Array, prediction: float, y: float, promise: Promise) -> None:
        self._singles.append(Round(x, prediction, y))
        is_remembered = self._position is not None and len(self._singles) == 1 and not self._blocks
        if is_remembered and promise.gains is not None and self.problem.has_sums:
            self._score_from(promise.gains, prediction, promise.state)
        self._go_to(promise)

    def write_all(self, X: Array, predictions: Array, y: Array, promise: Promise) -> None:
        block = Transcript(X, predictions.astype(self._kind), y)
        self._blocks, self._singles = (*self._unscored(), block), []
        self._go_to(promise)

    def _go_to(self, promise: Promise) -> None:
        if self._position is None and self._known:
            self._known = {}
        self.state, self._is_hunch, self._position = promise.state, promise.is_hunch, None

    @property
    def _kind(self) -> type:
        return float if isinstance(self.problem.predictions, Interval) else np.int64

    def _unscored(self) -> tuple[Transcript, ...]:
        if not self._singles:
            return self._blocks
        X, predictions, y = map(np.array, zip(*self._singles, strict=True))
        return *self._blocks, Transcript(X, predictions.astype(self._kind), y)

    # Scoring

    def _score_from(self, known: dict[float, Any], prediction: float, state: Any) -> None:
        """One round, whose gains depend only on the position, the example and the prediction."""
        if prediction not in known:
            (played,) = self._unscored()
            gains = self._gains_of(played, self._scored_state)
            known[prediction] = played, gains, _sums(gains)
        played, gains, sums = known[prediction]
        self._add(played, gains, sums, state)

    def _gains_of(self, played: Transcript, state: Any) -> Gains:
        spend(2 + played.X.size / 500)
        return self.problem.gains(state, played.X, played.y, played.predictions)

    def _add(self, played: Transcript, gains: Gains, sums: dict[str, float], state: Any) -> None:
        self._page = _Page(self._page, played, gains)
        self._totals = {name: self._totals.get(name, 0) + each for name, each in sums.items()}
        self._blocks, self._singles, self._scored_state = (), [], state

    def _score(self) -> None:
        if not (self._blocks or self._singles):
            return
        if self._page is None or self.problem.has_sums:
            played = joined(self._unscored())
        else:
            played = self.transcript()
            self._page, self._totals, self._scored_state = None, {}, self._first_state
        gains = self._gains_of(played, self._scored_state)
        self._add(played, gains, _sums(gains), self.state)

    def totals(self) -> dict[str, float]:
        self._score()
        return self._totals

    def gains(self, count: int) -> Gains:
        """What each of the last `count` rounds added to each measure."""
        self._score()
        pages, rounds = [], 0
        for page in self._pages():
            pages.append(page)
            if (rounds := rounds + len(page.rounds)) >= count:
                break
        return {
            name: np.concatenate([page.gains[name] for page in reversed(pages)])[-count:]
            for name in self._totals
        }

    def _pages(self) -> Iterator[_Page]:
        page = self._page
        while page:
            yield page
            page = page.before

    def _transcripts(self) -> list[Transcript]:
        return [*reversed([page.rounds for page in self._pages()]), *self._unscored()]

    def transcript(self) -> Transcript:
        return joined(self._transcripts())

    def forget(self) -> None:
        """Keep only the totals, so that a long match takes no more memory than a short one."""
        if self.problem.has_sums:
            self._score()
            self._page = None
        else:
            rounds = sum(map(len, self._transcripts()))
            check_size("A match whose measures are no sums", rounds, self.problem.domain.d + 2)


def _sums(gains: Gains) -> dict[str, float]:
    return {name: (gain if gain.size == 1 else gain.sum()).item() for name, gain in gains.items()}


def adds_up(problem: LabelledProblem) -> bool:
    """Whether rounds that are scored one by one come to what they do together.

    A counterexample never rests on this, since its match is scored only once.
    """
    rng, ends = np.random.default_rng(0), np.take(problem.predictions, [0, -1])
    with contextlib.suppress(BrokenPromise, Undecided):
        for _ in range(_TESTS):
            X, y = problem.propose(rng, _TESTED_ROUNDS)
            guesses = np.clip(rng.choice(problem.extreme_labels, len(y)), *ends)
            if not _is_sum(problem, Transcript(problem.domain.read(X), guesses, y)):
                return False
    return True


def _is_sum(problem: LabelledProblem, played: Transcript) -> bool:
    state, parts = problem.start(), list[Gains]()
    whole = problem.gains(state, played.X, played.y, played.predictions)
    for t in range(len(played)):
        X, y, predictions = (each[t : t + 1] for each in (played.X, played.y, played.predictions))
        parts.append(problem.gains(state, X, y, predictions))
        state = problem.step(state, X, y)
    return all(_are_close(gain, [part[name] for part in parts]) for name, gain in whole.items())


def _are_close(gain: Array, parts: Sequence[Array]) -> bool:
    return bool(np.allclose(gain, np.concatenate(parts), rtol=TOLERANCE, atol=TOLERANCE))
