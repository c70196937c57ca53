"""The command line. Nothing else in arena prints."""

from __future__ import annotations

import typer

from arena.cli import attacking, listing, measuring, playing, running
from arena.cli.output import command

app = typer.Typer(
    help="State a learning guarantee; arena tries to break it.",
    epilog="Exit codes: 0 not refuted, 1 refuted, 2 bad call or file, 3 fault, 4 error in arena.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

app.command("list")(command(listing.list_plugins))
app.command("play")(command(playing.play))
app.command("fuzz")(command(attacking.fuzz))
app.command("replay")(command(attacking.replay))
app.command("worst")(command(measuring.worst))
app.command("dims")(command(measuring.dims))
app.command("samples")(command(measuring.samples))
app.command("run")(command(running.run))


def main() -> None:
    app(prog_name="arena")
