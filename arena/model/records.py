"""What a match leaves behind."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import attrs
import numpy as np

from arena.model.numbers import Array, Interval

Params = Mapping[str, Any]


class Moves(NamedTuple):
    """Labelled examples in order: row t of `X` has the label `y[t]`."""

    X: Array
    y: Array

    def take(self, rows: slice | Array | list[int]) -> Moves:
        return Moves(self.X[rows], self.y[rows])


def join(*parts: Moves) -> Moves:
    return Moves(np.concatenate([p.X for p in parts]), np.concatenate([p.y for p in parts]))


class Round(NamedTuple):
    x: Array
    prediction: float
    y: float


@attrs.frozen(eq=False)
class Transcript:
    """The rounds of a match in columns. In a batch match, the sample and the fit to it."""

    X: Array
    predictions: Array
    y: Array

    def __len__(self) -> int:
        return len(self.y)

    def __iter__(self) -> Iterator[Round]:
        return map(Round, self.X, self.predictions.tolist(), self.y.tolist())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Transcript) and all(
            map(np.array_equal, attrs.astuple(self), attrs.astuple(other))
        )


@attrs.frozen(kw_only=True, eq=False)
class Match:
    """The outcome of one match."""

    protocol: str
    """`batch`, `online` or `adaptive`; for a Protocol, its name."""
    measures: Mapping[str, float]
    params: Params = attrs.field(factory=dict)
    intervals: Mapping[str, Interval] = attrs.field(factory=dict)
    """For each measure that is only an estimate, where its true value lies."""
    curves: Mapping[str, Array] = attrs.field(factory=dict, repr=False)
    """Running totals of the measures, at the rounds listed under `round`."""
    transcript: Any = attrs.field(default=None, repr=False)
    """A `Transcript`. For a Protocol, a dictionary of the moves and answers of each round."""
    opening: Mapping[str, Any] = attrs.field(factory=dict, repr=False)
    """The moves and answers of a Protocol's `start`."""
    witness: Any = None
    """A concept that explains every label, or the comparator of a regret."""
    learner: Any = attrs.field(default=None, repr=False)
    """The learner as the match left it."""
    answer: Any = attrs.field(default=None, repr=False)
    """What a statistical learner returned: a hypothesis, an estimate or a decision."""
    proper: bool | None = None
    seconds: float = 0.0
    """The learner's own time, over all its rounds or for its fit."""
    notes: tuple[str, ...] = ()
