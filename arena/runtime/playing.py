"""`arena.play`: one match, in this process."""

from __future__ import annotations

from arena.model.records import Match, Params
from arena.players.calls import reporting_rules
from arena.players.constructors import Loaded, Options, Rules, reject_unused, split_options
from arena.players.plugins import Plugin
from arena.protocols.roles import roles_of
from arena.runtime.pairing import Pairing


@reporting_rules()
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
    own, natures = split_options(options, nature)
    plugins = Plugin.of("learner", learner, own), Plugin.of("nature", nature, natures)
    rules = Rules(Plugin.of("problem", problem))
    grid = rules.grid(params)
    first, second = rules.learner(plugins[0]), Loaded(plugins[1])
    used = rules.wanted | first.wanted | second.wanted | grid.inputs
    reject_unused(grid.names, used.union(("T", "m"), *(r.reads for r in roles_of(rules).values())))
    pairing = Pairing.of(first, second, rules, grid, protocol, compiled)
    reject_unused(grid.names, used.union(pairing.setup.role.reads))
    return pairing
