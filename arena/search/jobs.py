"""What is to be attacked, and what an attack can find. All of it can be sent to a worker."""

from __future__ import annotations

from typing import Any

import attrs

from arena.claims.verdicts import Result, Verdict
from arena.model.distributions import FiniteDistribution
from arena.model.errors import Fault, UsageError
from arena.model.numbers import Array
from arena.model.records import Moves, Params
from arena.runtime.plugins import Plugin

DEFAULT_BUDGET = 1_000_000
DEFAULT_ALPHA = 1e-6


def check_alpha(alpha: float) -> None:
    if not 0 < alpha < 1:
        raise UsageError(f"alpha must lie between 0 and 1, and cannot be {alpha}.")


@attrs.frozen(eq=False)
class Strategy:
    """A Nature as an instance.

    `seed` freezes the distribution that a statistical Nature picks. A sequential one plays each
    trial with new coins.
    """

    nature: Plugin
    seed: int


Case = Moves | FiniteDistribution | Array | Strategy
"""Nature's side of a counterexample. An array holds the probabilities of an unlabelled problem."""


@attrs.frozen(kw_only=True, eq=False)
class Job:
    learner: Plugin
    problem: Plugin
    claim: str
    params: Params = attrs.field(factory=dict)
    where: str | None = None
    nature: Plugin | None = None
    protocol: str | None = None
    seed: int = 0
    budget: int = DEFAULT_BUDGET
    """With 0, only the `saved` counterexamples are tried."""
    alpha: float = DEFAULT_ALPHA
    compiled: bool = False
    saved: tuple[Counterexample, ...] = ()

    def result(self, verdict: Verdict, message: str, **details: Any) -> Result:
        return Result(
            learner=self.learner.name,
            problem=self.problem.name,
            claim=self.claim,
            verdict=verdict,
            message=message,
            **details,
        )

    def faulted(self, fault: Fault, **details: Any) -> Result:
        return self.result("fault", fault.message, blame=fault.blame, **details)


@attrs.frozen(kw_only=True, eq=False)
class Counterexample:
    """All that a replay needs."""

    learner: Plugin
    problem: Plugin
    claim: str
    params: Params
    role: str
    case: Case
    seed: int
    sample: Moves | None = None
    """For a claim about every batch, the batch that broke it."""
    trials: int | None = None
    """For a probabilistic claim, the trials that confirmed it at level `alpha`."""
    alpha: float | None = None

    @property
    def job(self) -> Job:
        protocol = None if self.role == "online" else "batch"
        return Job(
            learner=self.learner,
            problem=self.problem,
            claim=self.claim,
            params=self.params,
            protocol=protocol,
        )


class Found(BaseException):
    """Ends a search, through any library's loop, with a violation or with a learner's fault."""

    def __init__(self, counterexample: Counterexample, fault: Fault | None = None) -> None:
        self.counterexample = counterexample
        self.fault = fault
