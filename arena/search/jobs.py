"""What is to be attacked, and what an attack can find. All of it can be sent to a worker."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import attrs

from arena.basics.errors import Fault, UsageError
from arena.claims.verdicts import Result, Verdict
from arena.match.fixture import Fixture
from arena.model.records import Params
from arena.players.plugins import Plugin

DEFAULT_BUDGET = 1_000_000
DEFAULT_ALPHA = 1e-6


def check_alpha(alpha: float) -> None:
    if not 0 < alpha < 1:
        raise UsageError(f"alpha must lie between 0 and 1, and cannot be {alpha}.")


def check_budget(budget: float) -> None:
    if not budget >= 1:
        raise UsageError(f"The budget must be at least 1 step, not {budget}.")


@attrs.frozen(eq=False)
class Strategy:
    """A Nature in the place of its moves.

    `seed` freezes the distribution that a statistical Nature picks. Any other plays each trial with
    new coins.
    """

    nature: Plugin
    seed: int


@attrs.frozen(kw_only=True, eq=False)
class Job:
    learner: Plugin
    problem: Plugin
    claim: str = ""
    measure: str | None = None
    """What to maximise, if there is no claim. With neither, only the contract can be checked."""
    params: Params = attrs.field(factory=dict)
    where: str | None = None
    nature: Plugin | None = None
    protocol: str | None = None
    """The word that `--protocol` was given."""
    played_as: str | None = None
    """The name of one of the problem's protocols. By default, the first that the learner can play
    and that has the claim's measures."""
    seed: int = 0
    budget: int = DEFAULT_BUDGET
    """With 0, only the `saved` counterexamples are tried."""
    overtime: int = 0
    """Steps beyond the budget, for a walk through the game tree that is on course to end."""
    alpha: float = DEFAULT_ALPHA
    compiled: Callable[[Fixture], Fixture] | None = None
    """What gives the learner a faster loop."""
    services: Callable[[Plugin, Plugin, Params], Params] | None = None
    """Further arguments for the constructor of a Nature that was asked for."""
    saved: tuple[Counterexample, ...] = ()
    also_read: frozenset[str] = frozenset()
    """Parameters that the caller has a use for."""
    measured: frozenset[str] | None = None
    """The measures that a Protocol was seen to have, if it has been watched."""
    part: int | None = None
    """Which part of the search is this process's, if others play the rest."""
    companions: tuple[str, ...] = ()
    """Other claims about the same learner, which its matches may break."""

    def result(self, verdict: Verdict, message: str, **details: Any) -> Result:
        about: dict[str, Any] = {
            "learner": self.learner.name,
            "problem": self.problem.name,
            "claim": self.claim,
            "binding": self.learner.binding if self.learner.parts else None,
        }
        return Result(verdict=verdict, message=message, **about, **details)

    def faulted(self, fault: Fault, **details: Any) -> Result:
        return self.result("fault", fault.message, blame=fault.blame, **details)


@attrs.frozen(kw_only=True, eq=False)
class Counterexample:
    """All that a replay needs."""

    learner: Plugin
    problem: Plugin
    claim: str
    params: Params
    played_as: str
    case: Mapping[str, Any] | Strategy
    """Nature's side: its moves as a file holds them, or the Nature itself."""
    seed: int
    trials: int | None = None
    """For a probabilistic claim, the trials that confirmed it at level `alpha`."""
    alpha: float | None = None
    is_original: bool = True
    """False for another learner than it was found on, whose answers the moves may not fit."""
    versions: Mapping[str, str] = attrs.field(factory=dict)
    """Those under which a file was saved."""

    @property
    def job(self) -> Job:
        shared = ("learner", "problem", "claim", "params", "played_as")
        return Job(**{name: getattr(self, name) for name in shared})
