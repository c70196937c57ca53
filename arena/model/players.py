"""What each kind of player must offer. Players are plain classes and inherit none of these."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from arena.model.numbers import Array
from arena.model.records import Round

LEARNER_METHODS = {
    "online": ("predict", "update"),
    "fit": ("fit",),
    "estimate": ("estimate",),
    "accepts": ("accepts",),
    "distance": ("distance",),
}
"""Each role that a learner can take, with the methods that it needs."""

NATURE_METHODS = {
    "oblivious": ("examples",),
    "online": ("example",),
    "adaptive": ("reveal", "label"),
    "batch": ("distribution",),
}


class OnlineLearner(Protocol):
    def predict(self, x: Array, /) -> float: ...

    def update(self, x: Array, y: Any, /) -> None: ...


class Hypothesis(Protocol):
    """A function of the rows of X. A concept is one, and its `str` describes it in words."""

    def predict(self, X: Array, /) -> Array: ...


class Distribution(Protocol):
    """A source of labelled examples.

    It may also have `risk(hypothesis)`, exact or None; `least_risk`, the best that is possible;
    `target`, the concept that labels it; and `scored_on`, another distribution on which the
    risk is taken instead.
    """

    def sample(self, m: int, rng: np.random.Generator, /) -> tuple[Array, Array]: ...


class Game(Protocol):
    """What a sequential Nature may know."""

    @property
    def round(self) -> int:
        """The round being played, from 1."""

    @property
    def history(self) -> Sequence[Round]:
        """The past rounds, each `(x, prediction, y)`."""

    @property
    def state(self) -> Any:
        """The problem's state after those rounds."""

    def legal_labels(self, x: Array, /) -> tuple[float, ...]:
        """The labels of x that keep the promise. Of an interval, its two ends."""

    def clone_learner(self) -> OnlineLearner:
        """A learner that has seen the history, to try moves on. It uses the problem's labels."""
