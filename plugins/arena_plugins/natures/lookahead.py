from __future__ import annotations

import contextlib

import numpy as np

from arena import Array, BrokenPromise, Game, Problem, Undecided
from arena_plugins.problem_checks import labelled

_PATIENCE = 8


class Lookahead:
    """Try `width` inputs on a clone, and play the costliest; of equals, what gives least away.

    While it finds nothing that costs, it looks ever more seldom, and repeats itself in between.
    """

    def __init__(self, problem: Problem, rng: np.random.Generator, width: int = 12) -> None:
        self.problem, self.rng, self.width = labelled(problem), rng, max(1, width)
        self.measure = "regret" if "regret" in self.problem.ranges("online") else "loss"
        self.failures = self.next_look = 0

    def example(self, game: Game) -> tuple[Array, float]:
        if game.round < self.next_look:
            x, _, y = game.history[-1]
            with contextlib.suppress(BrokenPromise, Undecided):
                self.problem.step(game.state, x[None], np.array([y]))
                return x, y
        clone = game.clone_learner()
        inputs = self.problem.candidates(game.state, self.rng, self.width)
        options = []
        for x in inputs:
            prediction = clone.predict(x)
            y = max(self.problem.extreme_labels, key=lambda label: abs(label - prediction))
            X, Y = x[None], np.array([y])
            try:
                room = self.problem.room(self.problem.step(game.state, X, Y))
            except (BrokenPromise, Undecided):
                continue
            gain = self.problem.gains(game.state, X, Y, np.array([prediction]))[self.measure][0]
            options.append((gain, room, x, y))
        if self.measure == "loss":
            self.failures = 0 if any(gain for gain, *_ in options) else self.failures + 1
            self.next_look = game.round + self.failures - _PATIENCE
        if options:
            return max(options, key=lambda option: option[:2])[2:]
        for x in inputs[::-1]:
            for y in game.legal_labels(x):
                return x, y
        return self.example(game)
