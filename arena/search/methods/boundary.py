"""Boundary: make each mistake teach as little as it can.

Between an input that the learner gets right and one of the same label that it gets wrong lies its
decision boundary. A mistake just past that boundary moves it least.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from arena.model.concepts import ConceptClass
from arena.model.meter import meter
from arena.model.numbers import Array, read_only
from arena.model.players import Hypothesis
from arena.model.records import Moves, join
from arena.protocols.learners import OnlineSeat
from arena.search.bench import Bench

_MENU = 24
_HALVINGS_OF_REALS = 5


def boundary(bench: Bench, rng: np.random.Generator) -> Iterator[None]:
    problem, steps_a_round = bench.problem, 8 * bench.problem.domain.d.bit_length()
    if not isinstance(problem, ConceptClass) or bench.affordable(steps_a_round) < bench.needed:
        return
    while True:
        target, seed = problem.random_concept(rng), int(rng.integers(2**48))
        X = problem.inputs(target, rng, _MENU)
        played: list[Moves] = []
        if checked := bench.legal(Moves(X, target.predict(X)), target):
            with bench.watching(seed, played):
                walk = _Walk(problem, target, bench.learner(seed), played)
                walk.play(checked[0], bench.length(rng, steps_a_round), rng)
                if played:
                    bench.offer(join(*played), seed, target)
        yield


class _Walk:
    def __init__(
        self, problem: ConceptClass, target: Hypothesis, learner: OnlineSeat, played: list[Moves]
    ) -> None:
        self.problem, self.target, self.learner, self.played = problem, target, learner, played

    def _errs(self, x: Array, y: float) -> bool:
        # If the learner fails here, this is the example to replay.
        self.played.append(Moves(x[None], np.array([y])))
        wrong = self.learner.predict(x) != y
        self.played.pop()
        return wrong

    def play(self, menu: Moves, rounds: int, rng: np.random.Generator) -> None:
        examples = list(zip(menu.X, menu.y.tolist(), strict=True))
        while len(self.played) < rounds:
            errs = [self._errs(*example) for example in examples]
            if not any(errs):
                return
            wrong, y = examples[rng.choice(np.flatnonzero(errs))]
            rights = [
                x for (x, label), bad in zip(examples, errs, strict=True) if label == y and not bad
            ]
            right = rights[rng.integers(len(rights))] if rights else wrong
            for _ in range(rounds - len(self.played)):
                x = self._just_past(right, wrong, y)
                self.played.append(Moves(x[None], np.array([y])))
                self.learner.update(x, y)
                if not self._errs(wrong, y) or self._errs(right, y):
                    break

    def _just_past(self, right: Array, wrong: Array, y: float) -> Array:
        for _ in range(_HALVINGS_OF_REALS if wrong.dtype.kind == "f" else 64):
            meter.steps += 4 + len(wrong) / 500
            x = _between(right, wrong)
            legal = x is not None and self.problem.domain.contains(x[None])[0]
            if x is None or not (
                legal and self.problem.agrees(self.target, x[None], np.array([y]))[0]
            ):
                break
            right, wrong = (right, x) if self._errs(x, y) else (x, wrong)
        return wrong


def _between(a: Array, b: Array) -> Array | None:
    """The midpoint; among whole numbers, a with half of the coordinates in which b differs."""
    differing = np.flatnonzero(a != b)
    if a.dtype.kind == "f":
        return read_only((a + b) / 2) if len(differing) else None
    if len(differing) < 2:
        return read_only((a + b) // 2) if np.abs(a - b).sum() > 1 else None
    x, half = a.copy(), differing[: len(differing) // 2]
    x[half] = b[half]
    return read_only(x)
