"""A frozen instance at a point, ready to be played any number of times."""

from __future__ import annotations

import contextlib
import functools
import itertools
import math
from collections.abc import Iterator

import attrs

from arena.claims.claim import OnAverage
from arena.claims.evidence import EProcess
from arena.claims.expressions import Undefined
from arena.model.errors import BrokenPromise, Fault, Undecided
from arena.model.meter import meter
from arena.model.numbers import Interval
from arena.model.scripts import Script
from arena.model.seeds import derive
from arena.protocols.traces import Trace
from arena.search.context import Search
from arena.search.jobs import Strategy
from arena.search.statistics import BLURRED
from arena.search.target import Found, Target


class Trials:
    """Raises `BrokenPromise` or `Undecided` for an instance that is not certainly legal.

    In a trial Nature sees past answers and no coin. `steps` is the most that one may take.
    """

    def __init__(
        self, search: Search, target: Target, case: Script | Strategy, steps: float = math.inf
    ) -> None:
        self.target, self._steps = target, steps
        self.last: Trace | None = None
        if isinstance(case, Strategy):
            self._opponent = search.opponent(target.setup, case)
            frozen = target.setup.freeze(self._opponent)
            self.case = attrs.evolve(frozen, origin=case) if frozen else case
        else:
            self.case = target.setup.checked(case)

    @property
    def strategy(self) -> Strategy | None:
        """The Nature that plays, or that chose the instance."""
        return self.case if isinstance(self.case, Strategy) else self.case.origin

    def play(self, seed: int, *, audit: bool = False, script: Script | None = None) -> Trace:
        """One trial with a fresh learner, fixed by the seed. A learner's fault in it is `Found`."""
        setup, case = self.target.setup, script or self.case
        meter.steps += 1
        try:
            if isinstance(case, Strategy):
                nature = self._opponent._replace(seed=derive(seed, "nature"))
                rounds = self.target.longest
                self.last = setup.against(nature, seed, rounds, trial=True, steps=self._steps)
            elif setup.is_random or self.last is None:
                setup = setup.evolve(audit=True) if audit else setup
                self.last = setup.run(case, seed, repair=seed + 1, trial=True, steps=self._steps)
        except Fault as fault:
            if fault.blame == "nature":
                raise
            moves = fault.script and attrs.evolve(fault.script, reactions={})
            raise Found(self.target, moves or case, seed, fault) from None
        return self.last

    @functools.cached_property
    def ranges(self) -> dict[str, Interval]:
        """Those of a fixed table may be narrower. They depend on no coin, so one trial tells."""
        ranges = self.target.ranges()
        if isinstance(self.case, Script) and not self.case.reactions and self.target.setup.narrows:
            with contextlib.suppress(BrokenPromise, Undecided):
                ranges |= (self.last or self.play(0)).ranges
        return {name: ranges[name] for name in self.target.measures}

    @property
    def span(self) -> Interval:
        """What the claim's quantity can come to."""
        assert isinstance(self.target.statement, OnAverage)
        return self.target.statement.span(self.ranges)

    def observations(self, seed: int, audits: int = 0, as_stored: bool = False) -> Iterator[float]:
        """The claim's quantity in independent trials; `as_stored`, just as a replay will have them.

        A trial that cannot be judged counts as the best for the claim. To drop it would bias the
        rest.
        """
        target, claim, statistics = self.target, self.target.statement, self.target.statistics
        assert isinstance(claim, OnAverage)
        case = self.case
        script = target.setup.as_stored(case) if as_stored and isinstance(case, Script) else None
        best = self.span[not claim.upper]
        for i in itertools.count():
            try:
                values = target.values(
                    trace := self.play(derive(seed, i), audit=i < audits, script=script)
                )
                target.check_ranges(trace, self.ranges)
                value = claim.observe(values)
                statistics.judged()
                if i < 2 and claim.blurs(values):
                    statistics.blind_spot = BLURRED
            except (BrokenPromise, Undecided, Undefined) as error:
                statistics.undecided(error)
                value = best
            yield value

    def test(self, alpha: float) -> EProcess:
        claim = self.target.statement
        assert isinstance(claim, OnAverage)
        return EProcess(claim.bound.value({}), self.span, claim.upper, alpha)
