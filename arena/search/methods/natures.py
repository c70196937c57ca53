"""Let a Nature play."""

from __future__ import annotations

from collections.abc import Iterator

import attrs
import numpy as np

from arena.model.errors import Fault, UsageError
from arena.model.meter import meter
from arena.model.records import Moves
from arena.protocols.matches import play_sequential
from arena.protocols.referee import Referee
from arena.protocols.seats import Seat
from arena.runtime.casting import Loaded
from arena.search.bench import Bench


def play_nature(
    bench: Bench, rng: np.random.Generator, *, nature: Loaded, style: str
) -> Iterator[None]:
    stage, setup = bench.stage, bench.rung.setup
    asked_for = stage.job.nature is not None
    # What a round costs is known only by playing, so the matches start short.
    steps_a_round, limit = 0.0, bench.longest if asked_for and bench.T else 16
    while True:
        rounds = min(limit, bench.length(rng, steps_a_round))
        if limit > 16 and not asked_for and bench.affordable(steps_a_round) < bench.needed:
            return
        params, seed, before = {"T": rounds, **setup.params}, int(rng.integers(2**48)), meter.steps
        try:
            with bench.watching(seed, []):
                player = Seat(nature.enter(setup.problem, params), int(rng.integers(2**48)))
                short = attrs.evolve(setup, params={**params, "T": rounds})
                referee = Referee(short, player, seed, transcript=True)
                record = play_sequential(referee, style).transcript
                assert record is not None
                bench.propose(Moves(record.X, record.y), record.predictions, seed)
        except (UsageError, Fault) as error:
            if isinstance(error, UsageError):
                stage.ledger.refusal = stage.ledger.refusal or error
            elif asked_for or error.blame == "learner":
                raise
            else:
                stage.ledger.note(f"The Nature {nature.name} was left out. {error}")
            return
        steps_a_round, limit = (meter.steps - before) / rounds, max(limit, 6 * rounds)
        yield
