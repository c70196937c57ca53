"""The options that several commands share, and how their text is read."""

from __future__ import annotations

import ast
import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from arena.basics.errors import UsageError
from arena.claims.expressions import expression, syntax
from arena.players.plugins import Kind, registered

NAMED = "an installed name, file.py, file.py:Class or module:Class"
"""The ways to name a learner, a Nature or a problem."""


def completing(*kinds: Kind) -> Callable[[str], list[str]]:
    """The installed names for a shell to offer. If none fits, it offers files."""

    def names(incomplete: str) -> list[str]:
        known = {name for kind in kinds for name in registered(kind)}
        return sorted(name for name in known if name.startswith(incomplete))

    return names


_PROBLEM = typer.Option(
    "--problem",
    metavar="NAME",
    help=f"The problem: {NAMED}.",
    autocompletion=completing("problem"),
)
Problem = Annotated[str, _PROBLEM]
MaybeProblem = Annotated[str | None, _PROBLEM]
Parameters = Annotated[
    list[str] | None,
    typer.Option(
        "-p",
        "--param",
        metavar="NAME=VALUE",
        help="Set a parameter to a value (d=8), a list (d=3,8,64), a range (d=1..64) or a formula "
        '("m=ceil(d/eps)"). Repeat -p for each parameter.',
    ),
]
SingleParameters = Annotated[
    list[str] | None,
    typer.Option(
        "-p",
        "--param",
        metavar="NAME=VALUE",
        help="Set a parameter, as in d=8. Repeat -p for each parameter.",
    ),
]
Options = Annotated[
    list[str] | None,
    typer.Option(
        "-o",
        "--option",
        metavar="NAME=VALUE",
        help="Set an argument of the learner's constructor, as in eta=0.1. For Nature's "
        "constructor, write nature.NAME=VALUE.",
    ),
]
Protocol = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="online, adaptive or batch. It is needed only if the players fit more than one.",
    ),
]
Seed = Annotated[
    int, typer.Option(metavar="NUMBER", help="The same seed gives the same random choices.")
]
BUDGET_HELP = "How much work the search may do. A step is about one round of a small learner."
Budget = Annotated[int, typer.Option(metavar="STEPS", help=BUDGET_HELP)]
Alpha = Annotated[
    float,
    typer.Option(
        metavar="CHANCE",
        help="The highest chance that a true claim with E[...] or P[...] is refuted by bad luck.",
    ),
]
Timeout = Annotated[
    float,
    typer.Option(
        metavar="SECONDS",
        help="The processor time that one call to a learner or a Nature may take.",
    ),
]
Jobs = Annotated[
    int | None,
    typer.Option(metavar="COUNT", help="How many processes to use.  [default: one for each core]"),
]
Compiled = Annotated[
    bool,
    typer.Option("--compiled", help="Speed an online learner up with numba, if that is installed."),
]
AsIs = Annotated[
    bool,
    typer.Option(
        "--as-is",
        help="Accept code that was not written for arena, and work out how to call it.",
    ),
]
Bind = Annotated[
    list[str] | None,
    typer.Option(
        metavar="KEY=VALUE",
        help="Tell --as-is one thing about the code, such as update=train if the method that "
        "learns is named train.",
    ),
]
Cluster = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Do the work on the Dask cluster with this scheduler."),
]
Plot = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Also draw the result in a .png, .pdf or .svg file."),
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def pairs(items: list[str] | None, flag: str = "-p") -> dict[str, str]:
    found: dict[str, str] = {}
    for item in items or ():
        name, equals, value = (part.strip() for part in item.partition("="))
        if not (name and equals):
            raise UsageError(f"Write {flag} name=value, not {flag} {item!r}.")
        if name in found:
            raise UsageError(f"{flag} {name} is given twice.")
        found[name] = value
    return found


def options(items: list[str] | None) -> dict[str, Any]:
    return {name: _value(text) for name, text in pairs(items, "-o").items()}


def _value(text: str) -> Any:
    """A truth value, None, a Python literal or a constant such as 1/3; failing those, the text."""
    words = {"true": True, "false": False, "none": None, "null": None}
    if text.lower() in words:
        return words[text.lower()]
    with contextlib.suppress(UsageError, ValueError, TypeError):
        return ast.literal_eval(syntax(text))
    with contextlib.suppress(UsageError, KeyError):
        return expression(syntax(text)).value({})
    return text
