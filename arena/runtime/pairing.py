"""A learner and a Nature at a problem: everything that a match needs but its seed."""

from __future__ import annotations

from collections.abc import Collection

import attrs

from arena.claims.parameters import Grid
from arena.model.errors import Misfit, UsageError
from arena.model.records import Match, Params
from arena.model.seeds import derive, stream
from arena.protocols.matches import (
    certify,
    learner_roles,
    nature_style,
    play_sequential,
    play_statistical,
)
from arena.protocols.referee import Referee
from arena.protocols.seats import Entrant, Seat, Setup
from arena.protocols.sources import Source
from arena.runtime.adapters import is_adapter
from arena.runtime.casting import Loaded, Rules, sizes_of

_DEFAULT_SIZES = {"T": 100, "m": 100}


def default_sizes(role: str, grid: Grid) -> dict[str, int]:
    return {n: size for n, size in _DEFAULT_SIZES.items() if n in sizes_of(role) - grid.names}


def roles_of(
    learner: Loaded, rules: Rules, protocol: str | None, named: Collection[str]
) -> list[str]:
    """The roles that the learner can take, first the one that the parameters' names point to."""
    roles = learner_roles(learner.name, learner.factory, rules.name, rules.factory.roles, protocol)
    if is_adapter(learner.factory):
        roles.reverse()
    return sorted(roles, key=lambda role: not sizes_of(role) & set(named))


@attrs.frozen(eq=False)
class Pairing:
    setup: Setup
    nature: Entrant
    style: str
    nature_name: str

    @classmethod
    def of(
        cls,
        learner: Loaded,
        nature: Loaded,
        rules: Rules,
        grid: Grid,
        point: Params,
        protocol: str | None = None,
        compiled: bool = False,
    ) -> Pairing:
        role, style = agree(roles_of(learner, rules, protocol, grid.names), nature, protocol)
        problem, params = rules.settle(grid, {**point, **default_sizes(role, grid)})
        for name in sizes_of(role) - params.keys():
            raise UsageError(f"A tester needs the parameter {name}. Give -p {name}=...")
        entrant = learner.enter(problem, params, compiled=compiled and role == "online")
        setup = Setup(problem, params, entrant, role)
        return cls(setup, nature.enter(problem, params), style, nature.plugin.short_name)

    def seeds(self, seed: int) -> tuple[int, int]:
        """The learner's and Nature's. Neither depends on the learner, so all face the same data."""
        return derive(seed, "learner"), derive(seed, "nature", self.nature_name)

    def play(self, seed: int, *, transcript: bool = True, hide_coins: bool = False) -> Match:
        coins, nature_seed = self.seeds(seed)
        nature = Seat(self.nature, nature_seed)
        if self.style != "batch":
            referee = Referee(
                self.setup, nature, coins, transcript=transcript, hide_coins=hide_coins
            )
            return play_sequential(referee, self.style)
        instance = certify(self.setup, nature.call("distribution"), nature)
        match = play_statistical(self.setup, instance, coins, stream(coins, "sample"))
        proper = None
        if transcript and isinstance(instance, Source):
            proper = instance.problem.is_proper(match.answer)
        return attrs.evolve(match, proper=proper, notes=match.notes + nature.notes)


def agree(roles: list[str], nature: Loaded, protocol: str | None) -> tuple[str, str]:
    try:
        return roles[0], nature_style(nature.name, nature.factory, roles[0], protocol)
    except Misfit:
        if len(roles) == 1:
            raise
        return agree(roles[1:], nature, protocol)
