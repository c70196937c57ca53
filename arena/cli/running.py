"""`arena run`."""

from __future__ import annotations

from arena.cli import options as opt
from arena.cli.output import Answer


def run(json: opt.Json = False) -> Answer:
    """Run a scenario."""
    raise NotImplementedError
