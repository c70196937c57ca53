"""`arena play`."""

from __future__ import annotations

from typing import Annotated, Any

import typer

from arena.claims.verdicts import Story
from arena.cli import options as opt
from arena.cli.output import Answer
from arena.data.reading import Reading
from arena.players.calls import reporting_rules
from arena.players.plugins import Plugin
from arena.protocols.recorded import DataJob
from arena.report.documents import plain
from arena.report.matches import LISTED_NUMBERS, data_document, describe_match, match_document
from arena.runtime import compiled as numba
from arena.runtime.workers import DATA_TIMEOUT, DEFAULT_TIMEOUT, WorkerPool
from arena.search import playing


def play(
    learner: opt.Learner,
    nature: Annotated[str | None, typer.Argument(help="Named as a learner is.")] = None,
    problem: opt.MaybeProblem = None,
    param: opt.Parameters = None,
    option: opt.Options = None,
    protocol: opt.Protocol = None,
    data: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="A table, LIBSVM, ARFF or sklearn:NAME, as Nature."),
    ] = None,
    label: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The column of labels or of observations.")
    ] = None,
    text: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="A column to read as a bag of words.")
    ] = None,
    positive: Annotated[
        str | None, typer.Option(metavar="LABEL", help="The positive label.")
    ] = None,
    drop: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="A column to leave out. Repeatable.")
    ] = None,
    header: Annotated[
        bool | None,
        typer.Option("--header/--no-header", help="Whether the first row names the columns."),
    ] = None,
    holdout: Annotated[
        float, typer.Option(metavar="FRACTION", help="Rows to keep back for a test error.")
    ] = 0.0,
    seed: opt.Seed = 0,
    timeout: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS", help="For one call to a player.  [default: 10, or 600 with --data]"
        ),
    ] = None,
    compiled: opt.Compiled = False,
    as_is: opt.AsIs = False,
    bind: opt.Bind = None,
    json: opt.Json = False,
) -> Answer:
    """Play one match, against a Nature or a data file."""
    params, options = opt.pairs(param), opt.options(option)
    reading = Reading(
        source=data, label=label, text=text, positive=positive, drop=drop, header=header
    )
    playing.check_opponent(nature, problem, reading, holdout)
    plugin = Plugin.of("learner", learner).as_it_is(as_is, opt.pairs(bind, "--bind"))
    if data is not None:
        job = DataJob(
            learner=Plugin.of("learner", plugin, options),
            reading=reading,
            problem=Plugin.of("problem", problem) if problem else None,
            params=params,
            protocol=protocol,
            holdout=holdout,
            seed=seed,
            prepare=numba.compiled if compiled else None,
        )
        with WorkerPool(1, DATA_TIMEOUT if timeout is None else timeout, quiet=False) as pool:
            document = pool.run(data_document, job)
        return Answer(document, describe_match(f"{learner} on {data}", document, Story()))
    players = plugin, Plugin.of("nature", nature)
    arguments = {"problem": Plugin.of("problem", problem), "params": params, "options": options}
    arguments |= {"protocol": protocol, "compiled": compiled}
    with WorkerPool(1, DEFAULT_TIMEOUT if timeout is None else timeout, quiet=False) as pool:
        document, story = pool.run(_played, players, arguments, seed)
    return Answer(
        document, describe_match(f"{learner} against {nature} on {problem}", document, story)
    )


@reporting_rules()
def _played(
    players: tuple[Plugin, Plugin], arguments: dict[str, Any], seed: int
) -> tuple[dict[str, Any], Story]:
    pairing = playing.pair(*players, **arguments)
    setup = pairing.setup
    numbers = setup.params.get("T", 0) * getattr(getattr(setup.problem, "domain", None), "d", 1)
    match = pairing.play(seed, transcript=numbers <= LISTED_NUMBERS)
    moves, story = setup.tabulate(match)
    return match_document(match) | plain(moves), story
