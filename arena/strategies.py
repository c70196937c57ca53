"""Hypothesis strategies, for properties of your own."""

from __future__ import annotations

from typing import Any

from hypothesis.strategies import SearchStrategy

from arena.model.errors import UsageError
from arena.model.labelled import LabelledProblem
from arena.model.records import Moves
from arena.runtime.casting import Rules, reject_unused
from arena.runtime.playing import only_point
from arena.runtime.plugins import Plugin
from arena.search.methods.drawing import legal_moves

__all__ = ["examples"]


def examples(problem: object, **params: Any) -> SearchStrategy[Moves]:
    """Pairs `(X, y)` that keep the problem's promise: `T` or `m` examples, or else 1 to 30."""
    rules = Rules(Plugin.of("problem", problem))
    grid = rules.grid(params)
    reject_unused(grid.names, rules.wanted | grid.inputs | {"T", "m"})
    built, settled = rules.settle(grid, only_point(grid))
    if not isinstance(built, LabelledProblem):
        raise UsageError(f"{rules.name} has no labelled examples.")
    count = settled.get("T", settled.get("m"))
    return legal_moves(built, count or 1, count or 30)
