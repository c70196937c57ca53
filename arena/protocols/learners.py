"""Learners of labelled problems, spoken to in their own labels, with every answer checked."""

from __future__ import annotations

import contextlib
import functools
import reprlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from arena.model.errors import Fault, Misfit
from arena.model.labelled import LabelledProblem
from arena.model.labels import Labels, describe, read_label, read_labels
from arena.model.meter import SLOT, meter
from arena.model.numbers import Array, Interval, read_only
from arena.model.spaces import Space
from arena.players.calls import Player, PlayerSpec, advice
from arena.players.copies import lent

_SLOT = SLOT["learner"]
_COPY = ". Work on a copy, x.copy()."
"""Some libraries, PyTorch for one, write to an array that is marked read-only."""


class _Usual(Space):
    """Stands for the answer that a statistical problem is about, which the player itself checks."""

    def check(self, value: Any, /) -> None:
        return None

    def draw(self, rng: np.random.Generator) -> None:
        return None


USUAL = _Usual()


def spoken_labels(factory: object, problem: LabelledProblem) -> Labels:
    """The values in which this learner predicts."""
    own = getattr(factory, "labels", None)
    if not isinstance(own, tuple | list):
        return problem.predictions
    if len(problem.labels) > 2:
        if sorted(own) != sorted(problem.labels):
            raise Misfit(f"The learner declares other labels than {describe(problem.labels)}.")
        return problem.predictions
    if list(own) not in ([0, 1], [1, 0], [-1, 1], [1, -1]):
        raise Misfit(f"A learner's `labels` must be (0, 1) or (-1, 1), not {own!r}.")
    if not isinstance(problem.predictions, Interval):
        return (int(min(own)), 1)
    if tuple(problem.predictions) != tuple(sorted(own)):
        raise Misfit(
            f"The learner predicts {describe((min(own), 1))}, but {problem.name} wants "
            f"{describe(problem.predictions)}."
        )
    return problem.predictions


class LabelledPlayer(Player):
    def __init__(
        self, spec: PlayerSpec, problem: LabelledProblem, seed: int, instance: Any = None
    ) -> None:
        self.problem = problem
        self.spoken = spoken_labels(spec.factory, problem)
        self._translates = self.spoken != problem.predictions
        super().__init__(spec, seed, instance)

    def to_learner(self, y: Array) -> Array:
        return np.where(y == self.problem.labels[1], 1, self.spoken[0]) if self._translates else y

    def from_learner(self, y: Array) -> Array:
        return np.where(y == 1, *self.problem.labels[::-1]) if self._translates else y

    def wrong_output(self, method: str, found: str) -> Fault:
        owner = "the labels that its class declares"
        if not isinstance(getattr(self.spec.factory, "labels", None), tuple | list):
            kind = "predictions" if isinstance(self.spoken, Interval) else "labels"
            owner = f"the {kind} of {self.problem.name}"
        hints: dict[tuple[str, Labels], str] = {
            ("-1", (0, 1)): " If it speaks ±1, give the class `labels = (-1, 1)`, or give --as-is.",
            (
                "0",
                (-1, 1),
            ): " If it speaks 0 and 1, give the class `labels = (0, 1)`, or give --as-is."
            " If it uses numpy.sign, that is 0 at 0.",
        }
        hint = hints.get(
            (found.removesuffix(".0").replace("False", "0"), self.spoken), advice(found)
        )
        rest = f", but {owner} are {describe(self.spoken)}.{hint}"
        return self.fault(method, f"returned {found}", rest)


class OnlinePlayer(LabelledPlayer):
    """`round` counts the rounds begun."""

    _open = False

    def _read(self, value: object) -> float:
        try:
            return _quick_reader(self.spoken)(value)
        except (KeyError, TypeError):
            label = read_label(self.spoken, value)
        if label is None:
            plain = value.item() if isinstance(value, np.generic) else value
            raise self.wrong_output("predict", reprlib.repr(plain))
        return label

    def ask(self, method: str, space: object, arguments: Sequence[Any]) -> Any:
        # The referee has counted this round already.
        self._open = True
        return getattr(self, method)(*arguments)

    def predict(self, x: Array) -> float:
        if not self._open:
            self.round, self._open = self.round + 1, True
        label = self._read(self.call("predict", x))
        return self.problem.labels[label == 1] if self._translates else label

    def update(self, x: Array, y: float) -> None:
        self.round, self._open = self.round + (not self._open), False
        self.call("update", x, self.spoken[y == self.problem.labels[1]] if self._translates else y)

    def play(self, X: Array, y: Array) -> Array:
        """The predictions in a block of rounds: `predict` and `update` in turn, only faster."""
        loop = self.spec.block_loop or OnlinePlayer.interpret
        outer = meter.enter(_SLOT)
        try:
            predictions = loop(self, given := lent(X), self.to_learner(y))
        finally:
            meter.calls[_SLOT] = outer
        if given.tobytes() != X.tobytes():
            self.round -= len(y) - 1 - int((given != X).any(axis=1).argmax())
            raise self.fault("predict or update", "changed its input", _COPY)
        return self.from_learner(predictions)

    def interpret(self, X: Array, y: Array) -> Array:
        meter.steps += len(y) * self.spec.price
        predictions: list[float] = []
        keep, calls, start = predictions.append, meter.calls, self.round
        predict, update = self.instance.predict, self.instance.update
        quickly = _quick_reader(self.spoken)
        done = 0
        try:
            for x, label in zip(X, y.tolist(), strict=True):
                value = predict(x)
                try:
                    keep(quickly(value))
                except (KeyError, TypeError):
                    self.round = start + done + 1
                    keep(self._read(value))
                update(x, label)
                done += 1
                calls[_SLOT] += 1
        except BaseException as error:
            self.round = start + done + 1
            self.blame("update" if len(predictions) > done else "predict", error)
        self.round = start + done
        return np.array(predictions, dtype=float if isinstance(self.spoken, Interval) else np.int64)


@functools.lru_cache(typed=True)
def _quick_reader(labels: Labels) -> Callable[[Any], float]:
    """Accepts the usual valid predictions at little cost, and raises KeyError for the rest."""
    if not isinstance(labels, Interval):
        return {label: label for label in labels}.__getitem__
    low, high = max(labels.low, -1e300), min(labels.high, 1e300)

    def read(value: object) -> float:
        if isinstance(value, float) and low <= value <= high:
            return value
        raise KeyError

    return read


class FittingPlayer(LabelledPlayer):
    def ask(self, method: str, space: Space | None, arguments: Sequence[Any]) -> Any:
        if space is not USUAL:
            if self._translates and type(example := arguments[-1]) is tuple:
                label = self.spoken[example[1] == self.problem.labels[1]]
                arguments = *arguments[:-1], (example[0], label)
            return super().ask(method, space, arguments)
        if method != "fit":
            return CheckedHypothesis(self, self.call(method, *arguments), method)
        X, y = arguments
        meter.steps += 10 + self.problem.effort * (1 + X.size / 4000)
        is_dense = isinstance(X, np.ndarray)
        fitted = self.call("fit", given := lent(X) if is_dense else X, lent(self.to_learner(y)))
        if is_dense and not np.array_equal(given, X):
            raise self.fault("fit", "changed its input", _COPY)
        return CheckedHypothesis(self, fitted)


class CheckedHypothesis:
    """A learner's hypothesis, in the problem's labels. `original` is the learner's own object."""

    def __init__(self, player: LabelledPlayer, original: Any, method: str = "fit") -> None:
        if not callable(getattr(original, "predict", None)):
            raise player.fault(
                method,
                f"returned {reprlib.repr(original)}",
                ", which has no method `predict`. Return the hypothesis, or `self`; "
                "or give --as-is.",
            )
        self._player = player
        self.original = original

    def predict(self, X: Array) -> Array:
        player = self._player
        if not hasattr(X, "tocsr"):
            X = np.asarray(X, dtype=player.problem.domain.dtype)
            X = read_only(X.copy()) if X.flags.writeable else X
        meter.steps += X.shape[0] / 50
        answer = player.run("hypothesis.predict", self.original.predict, X)
        try:
            return player.from_learner(read_labels(player.spoken, answer, X.shape[0]))
        except ValueError as error:
            raise player.wrong_output("hypothesis.predict", str(error)) from None

    def __getattr__(self, name: str) -> Any:
        with contextlib.suppress(KeyError):
            return getattr(vars(self)["original"], name)
        raise AttributeError(name)
