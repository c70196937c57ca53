"""Chase: fix a target, and keep showing the learner an input on which it is still wrong."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from arena.model.concepts import ConceptClass
from arena.model.meter import meter
from arena.model.numbers import Array
from arena.model.players import Hypothesis
from arena.model.records import Moves, join
from arena.search.bench import Bench


def chase(bench: Bench, rng: np.random.Generator) -> Iterator[None]:
    problem = bench.problem
    if not isinstance(problem, ConceptClass) or bench.affordable(8) < bench.needed:
        return
    while True:
        target, seed = problem.random_concept(rng), int(rng.integers(2**48))
        order, rounds = int(rng.integers(3)), bench.length(rng, 8)
        played: list[Moves] = []
        with bench.watching(seed, played):
            learner, stop = bench.learner(seed), meter.steps + bench.affordable(0) * bench.price
            idle = 0
            while idle < 2 and len(played) < rounds and meter.steps < stop:
                X = _menu(problem, target, played, rng, order)
                if (checked := bench.legal(Moves(X, target.predict(X)), target)) is None:
                    break
                idle += 1
                # After each mistake, start again from the inputs that come first in this order.
                examples, i = list(zip(checked[0].X, checked[0].y.tolist(), strict=True)), 0
                while i < len(examples) and len(played) < rounds and meter.steps < stop:
                    x, y = examples[i]
                    played.append(checked[0].take(slice(i, i + 1)))
                    if learner.predict(x) == y:
                        played.pop()
                        i += 1
                    else:
                        learner.update(x, y)
                        i = idle = 0
            if played:
                bench.offer(join(*played), seed, target)
        yield


def _menu(
    problem: ConceptClass,
    target: Hypothesis,
    played: list[Moves],
    rng: np.random.Generator,
    order: int,
) -> Array:
    """New inputs, and neighbours of recent mistakes: as drawn, sparsest first or densest first."""
    meter.steps += 40
    near = [problem.domain.near(each.X[0], rng) for each in played[-4:] for _ in range(2)]
    X = np.vstack([*near, problem.inputs(target, rng, 32)])
    X = X[problem.agrees(target, X, target.predict(X))]
    return X[np.argsort(np.abs(X).sum(axis=1) * (0, 1, -1)[order], kind="stable")]
