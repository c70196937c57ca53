"""Which protocol two players can play, and one match of it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import numpy as np

from arena.model.errors import Misfit, UsageError, suggestion
from arena.model.labelled import LabelledProblem
from arena.model.players import LEARNER_METHODS, NATURE_METHODS
from arena.model.records import Match
from arena.model.unlabelled import DistributionProblem
from arena.protocols.adaptive import play_adaptive
from arena.protocols.batch import play_batch
from arena.protocols.inference import Truth, play_inference
from arena.protocols.online import play_oblivious, play_online
from arena.protocols.referee import Referee, promise_of
from arena.protocols.seats import Seat, Setup
from arena.protocols.sources import Source

_STYLES = {"online": ("oblivious", "online"), "adaptive": ("adaptive",), "batch": ("batch",)}
_SEQUENTIAL = {"oblivious": play_oblivious, "online": play_online, "adaptive": play_adaptive}


def having(
    factory: object, methods: Mapping[str, tuple[str, ...]], kinds: Iterable[str]
) -> list[str]:
    """Those of `kinds` for which the class has all the methods."""
    return [k for k in kinds if all(callable(getattr(factory, m, None)) for m in methods[k])]


def needs(methods: Mapping[str, tuple[str, ...]], kinds: Iterable[str]) -> str:
    return "; or ".join(" and ".join(f"`{name}`" for name in methods[kind]) for kind in kinds)


def styles_for(role: str, protocol: str | None) -> tuple[str, ...]:
    """The kinds of Nature that can face a learner in this role, the preferred one first."""
    if protocol is not None and protocol not in _STYLES:
        raise UsageError(f"There is no protocol {protocol!r}. {suggestion(protocol, _STYLES)}")
    styles = tuple(_SEQUENTIAL) if role == "online" else ("batch",)
    return tuple(style for style in styles if protocol is None or style in _STYLES[protocol])


def learner_roles(
    name: str, factory: object, problem: str, roles: Iterable[str], protocol: str | None
) -> list[str]:
    possible = [role for role in roles if styles_for(role, protocol)]
    if not possible:
        raise UsageError(f"{problem} cannot be played under the {protocol} protocol.")
    if fitting := having(factory, LEARNER_METHODS, possible):
        return fitting
    under = f" under the {protocol} protocol" if protocol else ""
    raise Misfit(
        f"{name} does not fit {problem}{under}: it needs {needs(LEARNER_METHODS, possible)}."
    )


def nature_style(name: str, factory: object, role: str, protocol: str | None) -> str:
    styles = styles_for(role, protocol)
    if fitting := having(factory, NATURE_METHODS, styles):
        return fitting[0]
    raise Misfit(
        f"{name} cannot face a learner with {needs(LEARNER_METHODS, [role])}: "
        f"it needs {needs(NATURE_METHODS, styles)}."
    )


def play_sequential(referee: Referee, style: str) -> Match:
    return _SEQUENTIAL[style](referee)


def certify(setup: Setup, instance: object, nature: Seat | None = None) -> Source | Truth:
    """A statistical instance, checked against the promise and ready for trials."""
    if isinstance(setup.problem, LabelledProblem):
        return Source(setup.problem, instance, nature)
    assert isinstance(setup.problem, DistributionProblem)
    if nature is None:
        return Truth(setup.problem, setup.role, instance)
    with promise_of(nature, "distribution"):
        return Truth(setup.problem, setup.role, instance)


def play_statistical(
    setup: Setup, instance: Source | Truth, seed: int, rng: np.random.Generator
) -> Match:
    """One trial. `seed` gives the learner its coins, and `rng` draws the sample."""
    if isinstance(instance, Source):
        return play_batch(setup, instance, seed, rng)
    return play_inference(setup, instance, seed, rng)
