"""`arena.play`: one match, in this process."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from arena.claims.parameters import Grid
from arena.model.errors import UsageError
from arena.model.records import Match, Params
from arena.runtime.casting import Loaded, Rules, reject_unused, sizes_of
from arena.runtime.pairing import Pairing
from arena.runtime.plugins import Plugin

Options = Mapping[str, Any]


def split_options(options: Options | None) -> tuple[dict[str, Any], dict[str, Any]]:
    """The learner's options, and Nature's, whose names begin with `nature.`."""
    items = (options or {}).items()
    own = {name: value for name, value in items if not name.startswith("nature.")}
    return own, {name.removeprefix("nature."): value for name, value in items if name not in own}


def only_point(grid: Grid) -> dict[str, Any]:
    for name, values in grid.values.items():
        if len(values) > 1:
            raise UsageError(f"{name} has several values, where one is due.")
    return next(grid.points())


def play(
    learner: object,
    nature: object,
    *,
    problem: object,
    params: Params | None = None,
    options: Options | None = None,
    protocol: str | None = None,
    seed: int = 0,
    transcript: bool = True,
    compiled: bool = False,
) -> Match:
    """Play one match. `T` and `m` are 100 unless given.

    Raises `Fault` if a player breaks the contract, and `Undecided` if the referee cannot judge.
    Without a transcript, a match against an oblivious Nature runs in constant memory.
    """
    pairing = pair(learner, nature, problem, params, options, protocol, compiled)
    return pairing.play(seed, transcript=transcript)


def pair(
    learner: object,
    nature: object,
    problem: object,
    params: Params | None,
    options: Options | None,
    protocol: str | None,
    compiled: bool,
) -> Pairing:
    own, natures = split_options(options)
    plugins = Plugin.of("learner", learner, own), Plugin.of("nature", nature, natures)
    rules = Rules(Plugin.of("problem", problem))
    grid = rules.grid(params)
    first, second = map(Loaded, plugins)
    used = rules.wanted | first.wanted | second.wanted | grid.inputs
    reject_unused(grid.names, used | {"T", "m"})
    pairing = Pairing.of(first, second, rules, grid, only_point(grid), protocol, compiled)
    reject_unused(grid.names, used | sizes_of(pairing.setup.role))
    return pairing
