"""Chase: fix a concept, and keep showing the learner an input on which it is still wrong."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from arena.model.concepts import ConceptClass
from arena.model.meter import meter
from arena.model.numbers import Array
from arena.model.players import Hypothesis
from arena.model.scripts import Script
from arena.search.target import Target


def chase(target: Target, rng: np.random.Generator) -> Iterator[None]:
    problem, setup = target.setup.concepts, target.setup
    while target.affordable(8) >= target.needed:
        concept, seed = problem.random_concept(rng), int(rng.integers(2**48))
        order, rounds = int(rng.integers(3)), target.length(rng, 8)
        live, stop = setup.live(setup, seed), meter.steps + setup.match_price(target.affordable(0))
        with target.watching(seed):
            idle = 0
            while idle < 2 and live.rounds < rounds and meter.steps < stop:
                X = _menu(problem, concept, live.blocks, rng, order)
                if (menu := target.legal(Script((X, concept.predict(X)), hint=concept))) is None:
                    break
                idle += 1
                # After each mistake, start again from the inputs that come first in this order.
                examples, i = list(zip(menu.columns[0], menu.columns[1].tolist(), strict=True)), 0
                while i < len(examples) and live.rounds < rounds and meter.steps < stop:
                    x, y = examples[i]
                    i += 1
                    if live.predict(x, y) != y:
                        live.teach(x, y)
                        i = idle = 0
            if live.rounds:
                target.offer(Script(live.script().columns, hint=concept), seed)
        yield


def _menu(
    problem: ConceptClass,
    concept: Hypothesis,
    played: list[Script],
    rng: np.random.Generator,
    order: int,
) -> Array:
    """New inputs, and neighbours of recent mistakes: as drawn, sparsest first or densest first."""
    meter.steps += 40
    near = [problem.domain.near(each.columns[0][0], rng) for each in played[-4:] for _ in range(2)]
    X = np.vstack([*near, problem.inputs(concept, rng, 32)])
    X = X[problem.agrees(concept, X, concept.predict(X))]
    return X[np.argsort(np.abs(X).sum(axis=1) * (0, 1, -1)[order], kind="stable")]
