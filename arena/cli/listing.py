"""`arena list`."""

from __future__ import annotations

from arena.cli import options as opt
from arena.cli.output import Answer
from arena.experiments.installed import installed


def list_plugins(json: opt.Json = False) -> Answer:
    """List the learners with their claims, the Natures, the problems and the bundled scenarios."""
    found = installed()
    return Answer(found, str(found))
