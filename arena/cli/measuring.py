"""`arena worst`, `arena dims` and `arena samples`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

import typer

from arena.analyses import complexity, constants
from arena.analyses.dimensions import dimensions
from arena.analyses.worst import WORST_BUDGET
from arena.claims.display import harmless, table
from arena.claims.parameters import show_params
from arena.cli import options as opt
from arena.cli.output import Answer, progress_bar
from arena.cli.plotting import check_plot, write_plots
from arena.model.records import Params
from arena.players.plugins import Plugin
from arena.players.rules import Rules
from arena.workers.pool import DEFAULT_TIMEOUT


def _points(problem: str, param: list[str] | None) -> list[Params]:
    given = opt.pairs(param)
    return [given | point for point in Rules(Plugin.of("problem", problem)).grid(given).listed()]


def _document(results: Sequence[object]) -> object:
    return results[0] if len(results) == 1 else {"results": results}


def worst(
    problem: opt.Problem,
    learner: Annotated[
        str | None,
        typer.Argument(
            help=f"The learner: {opt.NAMED}. A lemma has none.",
            autocompletion=opt.completing("learner"),
        ),
    ] = None,
    param: opt.Parameters = None,
    option: opt.Options = None,
    measure: Annotated[
        str | None,
        typer.Option(
            metavar="TEXT",
            help="What to make large: a measure, or a formula of measures and parameters.  "
            "[default: regret, or else mistakes]",
        ),
    ] = None,
    claim: Annotated[
        str | None,
        typer.Option(
            metavar="TEXT", help='Compare the worst case with a bound, as in "mistakes <= d".'
        ),
    ] = None,
    budget: Annotated[
        int | None,
        typer.Option(
            metavar="STEPS",
            help=f"{opt.BUDGET_HELP}  "
            f"[default: {WORST_BUDGET}, and more if an exact answer is within reach]",
        ),
    ] = None,
    timeout: opt.Timeout = DEFAULT_TIMEOUT,
    seed: opt.Seed = 0,
    jobs: opt.Jobs = None,
    plot: opt.Plot = None,
    compiled: opt.Compiled = False,
    as_is: opt.AsIs = False,
    bind: opt.Bind = None,
    json: opt.Json = False,
) -> Answer:
    """Find the most mistakes or regret that Nature can force."""
    check_plot(plot)
    found = constants.worst(
        learner,
        problem=problem,
        params=opt.pairs(param),
        options=opt.options(option),
        measure=measure,
        claim=claim,
        budget=budget,
        timeout=timeout,
        seed=seed,
        jobs=jobs,
        compiled=compiled,
        as_is=as_is,
        bind=opt.pairs(bind, "--bind"),
    )
    write_plots(plot, [found.plot])
    return Answer(found, str(found))


def dims(problem: opt.Problem, param: opt.Parameters = None, json: opt.Json = False) -> Answer:
    """Compute the VC and Littlestone dimensions of a concept class."""
    found = [dimensions(problem, params=point) for point in _points(problem, param)]
    rows = [(show_params(d.params), f"{d.size:,}", str(d.vc), str(d.littlestone)) for d in found]
    lines, only = (
        [table((problem, "concepts", "VC dimension", "Littlestone dimension"), rows)],
        found[0],
    )
    if len(found) == 1 and only.shattered:
        lines += [f"\nA shattered set, which the class labels in every way: {only.shattered}"]
    if len(found) == 1 and only.mistake_tree:
        lines += ["\nA mistake tree, with a concept that fits at each leaf:", only.mistake_tree]
    return Answer(_document(found), "\n".join(map(harmless, lines)))


def samples(
    learner: Annotated[
        list[str],
        typer.Argument(help=f"Each is {opt.NAMED}.", autocompletion=opt.completing("learner")),
    ],
    problem: opt.Problem,
    claim: Annotated[
        str,
        typer.Option(
            metavar="TEXT", help='A claim with E[...] or P[...], such as "P[risk > eps] <= delta".'
        ),
    ],
    param: opt.Parameters = None,
    option: opt.Options = None,
    nature: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Measure against this Nature alone.",
            autocompletion=opt.completing("nature"),
        ),
    ] = None,
    budget: opt.Budget = complexity.SAMPLES_BUDGET,
    timeout: opt.Timeout = DEFAULT_TIMEOUT,
    seed: opt.Seed = 0,
    jobs: opt.Jobs = None,
    plot: opt.Plot = None,
    json: opt.Json = False,
) -> Answer:
    """Measure the sample size m from which a claim holds."""
    check_plot(plot)
    with progress_bar("points") as bar:
        curve = complexity.samples(
            learner[0] if len(learner) == 1 else learner,
            problem=problem,
            claim=claim,
            params=opt.pairs(param),
            options=opt.options(option),
            nature=nature,
            budget=budget,
            timeout=timeout,
            seed=seed,
            jobs=jobs,
            progress=bar.advance,
        )
    write_plots(plot, [curve.plot])
    return Answer(curve, str(curve))
