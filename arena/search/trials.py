"""A frozen instance at a rung, ready to be played any number of times."""

from __future__ import annotations

import copy
import itertools
import math
from collections.abc import Iterator
from typing import Any

from arena.claims.claim import OnAverage
from arena.claims.evidence import EProcess
from arena.claims.expressions import Undefined
from arena.model.errors import Fault, Undecided
from arena.model.labelled import LabelledProblem
from arena.model.meter import meter
from arena.model.records import Match, Moves, Transcript
from arena.model.seeds import derive, stream
from arena.protocols.batch import play_batch
from arena.protocols.matches import certify, play_sequential, play_statistical
from arena.protocols.referee import Referee, read_examples
from arena.protocols.seats import Seat
from arena.protocols.sources import Source
from arena.search.jobs import Case, Found, Strategy
from arena.search.probes import play_moves
from arena.search.stage import Rung, Stage


class Trials:
    """Raises `BrokenPromise` or `Undecided` for an instance that is not certainly legal.

    `steps` is the most that one match against a Nature may take.
    """

    def __init__(self, stage: Stage, rung: Rung, case: Case, steps: float = math.inf) -> None:
        self.stage, self.rung, self.case, self._steps = stage, rung, case, steps
        problem = rung.setup.problem
        self.instance: Any = None
        self.last: Match | None = None
        if isinstance(case, Strategy):
            nature, self._style = stage.nature(case.nature)
            self._nature = nature.enter(problem, rung.setup.params)
            if self._style == "batch":
                seat = Seat(self._nature, case.seed)
                self.instance = certify(rung.setup, seat.call("distribution"), seat)
        elif isinstance(case, Moves):
            assert isinstance(problem, LabelledProblem)
            self.case = read_examples(problem, case)
            self._witness = problem.witness(problem.step(problem.start(), *self.case))
        else:
            self.instance = certify(rung.setup, case)

    def at(self, rung: Rung) -> Trials:
        """The same certified distribution, at another sample size."""
        other = copy.copy(self)
        other.rung, other.last = rung, None
        return other

    def play(self, seed: int, sample: Moves | None = None, audit: bool = False) -> Match:
        """One trial with a fresh learner, fixed by the seed. A learner's fault in it is `Found`."""
        setup = self.rung.setup
        meter.steps += 8 * (self.instance is not None)
        try:
            if isinstance(self.case, Moves):
                self.last = self._oblivious(self.case, seed)
            elif self.instance is None:
                nature = Seat(self._nature, derive(seed, "nature"))
                referee = Referee(
                    setup, nature, seed, transcript=True, hide_coins=True, steps=self._steps
                )
                self.last = play_sequential(referee, self._style)
            elif isinstance(self.instance, Source):
                rng = stream(seed, "sample")
                self.last = play_batch(setup, self.instance, seed, rng, sample=sample, audit=audit)
            else:
                self.last = play_statistical(setup, self.instance, seed, stream(seed, "sample"))
        except Fault as fault:
            if fault.blame == "nature":
                raise
            case = fault.moves or self.case
            raise Found(self.stage.counterexample(self.rung, case, seed), fault) from None
        self.stage.ledger.matches += 1
        return self.last

    def _oblivious(self, moves: Moves, seed: int) -> Match:
        problem = self.rung.setup.problem
        assert isinstance(problem, LabelledProblem)
        meter.steps += 1
        if self.last and not self.rung.setup.learner.is_random:
            return self.last
        predictions = play_moves(self.rung, moves, seed)
        gains = problem.gains(problem.start(), *moves, predictions)
        meter.steps += 12 + moves.X.size / 500
        return Match(
            protocol="online",
            measures={name: gain.sum().item() for name, gain in gains.items()},
            transcript=Transcript(moves.X, predictions, moves.y),
            witness=self._witness,
        )

    def values(self, match: Match) -> dict[str, Any]:
        """The measures for the claim to read, with each estimate replaced by its interval."""
        if missing := self.stage.scope.measures - match.measures.keys():
            raise Undecided(f"{min(missing)} is not known for this distribution")
        return {**match.measures, **match.intervals}

    def observations(self, seed: int, audits: int = 0) -> Iterator[float]:
        """The claim's quantity in independent trials.

        A trial that cannot be judged counts as the best for the claim. To drop it would bias the
        rest.
        """
        claim = self.rung.statement
        assert isinstance(claim, OnAverage)
        span = claim.span(self.stage.ranges(self.rung))
        for i in itertools.count():
            try:
                match = self.play(derive(seed, i), audit=i < audits)
                yield claim.observe(self.values(match))
            except (Undecided, Undefined):
                self.stage.ledger.unjudged += 1
                yield span[not claim.upper]

    def test(self, alpha: float) -> EProcess:
        claim = self.rung.statement
        assert isinstance(claim, OnAverage)
        span = claim.span(self.stage.ranges(self.rung))
        return EProcess(claim.bound.value({}), span, claim.upper, alpha)
