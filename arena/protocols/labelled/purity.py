"""The rule that `predict` does not learn, on which the searches that question a learner rely."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from arena.model.errors import Fault
from arena.model.records import Moves
from arena.model.scripts import Script
from arena.protocols.behaviour import TWICE, Breach, same
from arena.protocols.learners import OnlinePlayer


def check_purity(fresh: Callable[[int], OnlinePlayer], moves: Moves, seed: int) -> str:
    """`passed`, or why the rule does not apply. Raises `Breach` if it is broken."""
    learner, rng = fresh(seed), np.random.default_rng(seed + 1)
    alone = learner.play(*moves)
    if learner.rng is not None:
        spawned = getattr(learner.rng.bit_generator.seed_seq, "n_children_spawned", 0)
        if spawned or learner.rng.random() != np.random.default_rng(seed).random():
            return "it draws from `rng`, so its answers may vary"
    learner, predictions = fresh(seed), []
    try:
        for x, y in zip(moves.X, moves.y.tolist(), strict=True):
            for asked in rng.integers(len(alone), size=2):
                learner.predict(moves.X[asked])
            predictions.append(learner.predict(x))
            learner.update(x, y)
        if same(np.array(predictions), alone):
            return "passed"
    except Fault:
        # It may fail on that input at that time, with no extra call to blame.
        plain = moves.take([*range(len(predictions)), asked])
        try:
            fresh(seed).play(*plain)
        except Fault as fault:
            fault.script = Script(plain)
            raise
    # Foreign coins that seldom matter would look the same.
    if not all(same(fresh(seed).play(*moves), alone) for _ in range(32)):
        raise Breach(TWICE, unrepeatable=True)
    raise Breach(
        "learns in `predict`: extra calls to it changed later predictions. Change state, round "
        "counters included, only in `update`.",
        "predict",
    )
