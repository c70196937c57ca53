"""Where sequential searches try their moves: one rung, with the referee's checks and the claim."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator, Mapping

import attrs
import numpy as np

from arena.claims.claim import Always, parse_claim
from arena.claims.expressions import Undefined
from arena.claims.parameters import show_params
from arena.model.errors import BrokenPromise, Fault, Undecided
from arena.model.labelled import LabelledProblem
from arena.model.meter import meter
from arena.model.numbers import ARRAY_BYTES, TOLERANCE, Array, is_fine_grained
from arena.model.records import Moves, join
from arena.protocols.learners import OnlineSeat
from arena.protocols.referee import read_examples
from arena.search.jobs import Found
from arena.search.ledger import nearness
from arena.search.probes import play_moves
from arena.search.stage import Rung, Stage

_MOST_ROUNDS = 2_000_000


@attrs.frozen(eq=False)
class Reading:
    """A match, as the claim sees it."""

    moves: Moves
    predictions: Array
    seed: int
    costs: Array
    """What each round added to the measure that a search pushes up."""
    score: float
    """By how much the claim fails at the last round: negative while it holds."""
    nearness: float
    broken_at: int | None
    """The number of rounds after which the claim is false."""
    measures: Mapping[str, float]
    """At that round, or else at the last."""


class Bench:
    can_end = True
    """Does a violation end the search?"""

    def __init__(self, stage: Stage, rung: Rung) -> None:
        assert isinstance(rung.setup.problem, LabelledProblem)
        # For a probabilistic claim a bench only shrinks faults, under a claim that cannot fail.
        claim = rung.statement if isinstance(rung.statement, Always) else parse_claim("0 <= 1")
        assert isinstance(claim, Always)
        self.stage, self.rung = stage, rung
        self.problem, self.claim = rung.setup.problem, claim
        self.price = rung.setup.learner.price
        self.T: int | None = rung.setup.params.get("T")
        ranges = self.problem.ranges("online")
        pushed = [c.small.names & ranges.keys() for c in self.claim.condition.comparisons]
        self.measure = min(pushed[0] or {"loss"})
        self.capped = self.claim.capped == self.measure
        # No later round can then mend a violation, so a counterexample may stop where it breaks.
        self.only_grows = self.capped and ranges[self.measure].low >= 0
        self.timeless = self.only_grows and "T" not in self.claim.names
        self.longest = self.T or min(_MOST_ROUNDS, ARRAY_BYTES // 64 // self.problem.domain.d)
        self.needed = self._rounds_needed(ranges[self.measure].high)
        self.best: list[Reading] = []
        self.nearest = 0.0
        """The nearness of the best match since a search last reset this."""
        self.finished, self.exhaustive_score = False, -math.inf
        self.settled = False
        """The exhaustive search has finished, and its inputs were all that there are."""
        self._longest_tried = 0

    def _rounds_needed(self, most_a_round: float) -> int:
        if self.T and not self.only_grows:
            return self.T
        if not self.timeless:
            return 1
        bound = float(self.claim.condition.comparisons[0].large.curve({}))
        return int(min(max(bound / most_a_round, 0) + TOLERANCE, 1e15)) + 1

    def length(self, rng: np.random.Generator, steps_a_round: float = 1) -> int:
        """A length worth playing: the match's own, or one sized from the bound, if affordable."""
        wanted = 2 * self.needed + 8 if self.timeless else int(2 ** rng.uniform(2, 8))
        if self.T and not self.timeless:
            return self.T
        return max(1, min(wanted, self.longest, self.affordable(steps_a_round)))

    def affordable(self, steps_a_round: float = 1) -> int:
        """The rounds that one match may take. It may take more of the budget if rungs are few."""
        share = self.stage.job.budget / min(2 + len(self.stage.plan), 8 + self.rung.rank * 4)
        return int(min(share, max(self.stage.left, share / 4)) / (steps_a_round + self.price))

    def learner(self, seed: int, *, interpreted: bool = False) -> OnlineSeat:
        entrant = self.rung.setup.learner
        if interpreted and entrant.block_loop:
            entrant = attrs.evolve(entrant, block_loop=None)
        return OnlineSeat(entrant, self.problem, seed)

    def legal(self, moves: Moves, target: object = None) -> tuple[Moves, object] | None:
        """The checked moves and their witness, or None. A likely `target` saves a solve."""
        meter.steps += 8 + moves.X.size / 1000
        try:
            moves = read_examples(self.problem, moves)
            if target is not None:
                with contextlib.suppress(BrokenPromise):
                    state = self.problem.step(self.problem.start(target), *moves)
                    return moves, self.problem.witness(state)
            return moves, self.problem.witness(self.problem.step(self.problem.start(), *moves))
        except BrokenPromise:
            return None
        except Undecided:
            self.stage.ledger.unjudged += 1
            return None

    def whole(self, moves: Moves) -> Moves:
        """The moves cut to the match's length, or repeated up to it if the claim needs that."""
        count = min(len(moves.y), self.longest) if self.only_grows or not self.T else self.T
        return moves if count == len(moves.y) else moves.take(np.arange(count) % len(moves.y))

    def losses(self, moves: Moves, predictions: Array) -> Array:
        """The learner's losses in a block, or the part of them that the claim counts."""
        meter.steps += 8 + moves.X.size / 2000
        if self.only_grows:
            return self.problem.gains(self.problem.start(), *moves, predictions)[self.measure]
        return self.problem.loss(moves.y, predictions)

    def replay(self, moves: Moves, seed: int) -> Reading:
        """A fresh learner on moves that are known to be legal."""
        moves = read_examples(self.problem, moves)
        return self.read(moves, play_moves(self.rung, moves, seed), seed)

    def covered(self, inputs: str, depth: float, score: float, *, finished: bool = False) -> None:
        """Every sequence of these inputs was played, up to that many rounds."""
        if self.rung.setup.learner.is_random or (depth < self.needed and not finished):
            return
        at = f" ({show_params(self.rung.point)})" if self.rung.point else ""
        self.stage.ledger.exhausted[at] = inputs, depth
        self.finished, self.exhaustive_score = finished, score
        self.settled = finished and self.problem.domain.size is not None
        if finished and (self.T or self.longest) >= self.needed:
            self.stage.ledger.tried(self.rung.setup.params)

    def read(self, moves: Moves, predictions: Array, seed: int) -> Reading:
        meter.steps += 22 + moves.X.size / 500
        gains = self.problem.gains(self.problem.start(), *moves, predictions)
        count = len(predictions)
        curves = {n: gains[n].cumsum() for n in gains if n in self.stage.scope.measures | {"loss"}}
        curves["T"] = np.arange(1, count + 1)
        comparisons = self.claim.condition.comparisons
        sides = np.empty((2, len(comparisons), count))
        for i, comparison in enumerate(comparisons):
            sides[0, i], sides[1, i] = (
                comparison.small.curve(curves),
                comparison.large.curve(curves),
            )
        with np.errstate(invalid="ignore"):
            gaps = np.nan_to_num(sides[0] - sides[1], nan=-np.inf, neginf=-np.inf)
        excess = gaps.max(axis=0)
        judged = 0 if self.only_grows or not self.T else self.T - 1
        floor = -TOLERANCE if any(c.strict for c in comparisons) else TOLERANCE / 2
        suspects = np.flatnonzero(excess[judged:] > floor * np.maximum(1, curves["loss"][judged:]))
        if len(suspects) > 8:
            suspects = np.r_[suspects[:8], suspects[excess[suspects + judged].argmax()]]
        at = next(
            (
                t
                for t in (suspects + judged).tolist()
                if self.can_end and self._is_broken(curves, t)
            ),
            None,
        )
        t = count - 1 if at is None else int(at)
        value, bound = sides[:, gaps[:, t].argmax(), t].tolist()
        return Reading(
            moves,
            predictions,
            seed,
            gains[self.measure],
            float(excess[-1]),
            nearness(value, bound) if math.isfinite(value - bound) else -math.inf,
            None if at is None else t + 1,
            {name: curve[t].item() for name, curve in curves.items()},
        )

    def _is_broken(self, curves: Mapping[str, Array], t: int) -> bool:
        try:
            return self.claim.is_broken({name: curve[t].item() for name, curve in curves.items()})
        except Undefined:
            return False

    def offer(self, moves: Moves, seed: int, target: object = None) -> Reading | None:
        """Play the moves, if they are legal, on a fresh learner. Raises `Found` on a violation."""
        if not len(moves.y) or (checked := self.legal(self.whole(moves), target)) is None:
            return None
        try:
            reading = self.read(checked[0], play_moves(self.rung, checked[0], seed), seed)
        except Undecided:
            self.stage.ledger.unjudged += 1
            return None
        except Fault as fault:
            assert fault.moves is not None
            # A crash on inputs that differ by a rounding error says nothing about the learner.
            if fault.cause != "hang" and is_fine_grained(fault.moves.X):
                self.stage.ledger.unjudged += 1
                return None
            raise Found(self.stage.counterexample(self.rung, fault.moves, seed), fault) from None
        self.keep(reading)
        return reading

    def keep(self, reading: Reading) -> None:
        """Take note of a match that a fresh learner played."""
        if reading.broken_at:
            moves = reading.moves.take(slice(reading.broken_at))
            raise Found(self.stage.counterexample(self.rung, moves, reading.seed))
        self.note(reading)

    def propose(self, moves: Moves, predictions: Array, seed: int) -> Reading:
        """Take note of a match played some other way. Only a fresh learner can make it count."""
        reading = self.read(moves, predictions, seed)
        if reading.broken_at:
            self.offer(moves.take(slice(reading.broken_at)), seed)
        elif len(self.whole(moves).y) == len(moves.y):
            self.note(reading)
        return reading

    def note(self, reading: Reading) -> None:
        ledger, rounds = self.stage.ledger, len(reading.predictions)
        if reading.nearness == -math.inf:
            ledger.unjudged += 1
            return
        ledger.matches += 1
        params = {**self.rung.setup.params, "T": self.T or rounds}
        if rounds > self._longest_tried and self.claim.can_fail(
            self.stage.ranges(self.rung, rounds)
        ):
            self._longest_tried = rounds
            ledger.tried(params)
        self.nearest = max(self.nearest, reading.nearness)
        if len(self.best) < 4 or reading.nearness > self.best[-1].nearness:
            self.best = sorted([*self.best, reading], key=lambda each: -each.nearness)[:4]
            ledger.approach(reading.nearness, *self.claim.sides(reading.measures), params)

    @contextlib.contextmanager
    def watching(self, seed: int, played: list[Moves]) -> Iterator[None]:
        """Around play that is not a plain match. If the learner fails, replay what it was shown."""
        try:
            yield
        except Undecided:
            self.stage.ledger.unjudged += 1
        except Fault as fault:
            if fault.blame == "nature":
                raise
            moves = fault.moves or (join(*played) if played else None)
            if fault.cause == "hang" and moves:
                raise Found(self.stage.counterexample(self.rung, moves, seed), fault) from None
            if moves is None:
                raise
            self.offer(moves, seed)
