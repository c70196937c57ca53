"""Small repeatable matches, on which a learner is checked and priced before any search."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from arena.model.errors import Fault
from arena.model.labelled import LabelledProblem
from arena.model.numbers import Array
from arena.model.records import Match, Moves
from arena.model.seeds import derive, stream
from arena.model.unlabelled import DistributionProblem
from arena.protocols.learners import OnlineSeat
from arena.protocols.matches import certify, play_statistical
from arena.protocols.referee import read_examples
from arena.search.jobs import Case, Found

if TYPE_CHECKING:
    from arena.search.stage import Rung, Stage


def some_moves(rung: Rung, rng: np.random.Generator, rounds: int) -> Moves:
    """A checked sequence, no longer than the match that the learner was promised."""
    problem = rung.setup.problem
    assert isinstance(problem, LabelledProblem)
    moves = read_examples(
        problem, problem.propose(rng, min(rounds, rung.setup.params.get("T", rounds)))
    )
    problem.step(problem.start(), *moves)
    return moves


def some_instance(rung: Rung, rng: np.random.Generator, scale: float = 0.1) -> Case:
    problem = rung.setup.problem
    if isinstance(problem, LabelledProblem):
        return problem.propose_distribution(rng, scale)
    assert isinstance(problem, DistributionProblem)
    return problem.propose(rng, rung.setup.params["m"])


def play_moves(rung: Rung, moves: Moves, seed: int) -> Array:
    """A fresh learner's predictions on legal moves. A fault carries the moves that led to it."""
    assert isinstance(rung.setup.problem, LabelledProblem)
    learner = None
    try:
        learner = OnlineSeat(rung.setup.learner, rung.setup.problem, seed)
        return learner.play(*moves)
    except Fault as fault:
        fault.moves = moves.take(slice(learner.round if learner else 1))
        raise


def probe(stage: Stage, rung: Rung, name: object, rounds: int) -> Callable[[], Array | Match]:
    """A function that plays the same match each time. A learner's fault in it is `Found`."""
    rng, seed = stream(stage.seed, name), derive(stage.seed, name, "coins")
    case = some_moves(rung, rng, rounds) if stage.role == "online" else some_instance(rung, rng)
    instance = None if isinstance(case, Moves) else certify(rung.setup, case)

    def play() -> Array | Match:
        try:
            if instance is not None:
                return play_statistical(rung.setup, instance, seed, stream(seed, "sample"))
            assert isinstance(case, Moves)
            return play_moves(rung, case, seed)
        except Fault as fault:
            raise Found(stage.counterexample(rung, fault.moves or case, seed), fault) from None

    return play
