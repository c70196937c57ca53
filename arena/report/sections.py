"""How an experiment asks to be shown."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple

import attrs

Scale = Literal["linear", "log", "symlog"]

ROUND, SECONDS = "round", "seconds"
"""The `x` of running totals, and the `y` of the learner's own time."""


@attrs.frozen(kw_only=True)
class FigureSettings:
    """One entry of an experiment's `figures`, as written."""

    x: str
    y: str | None = None
    panels: str | None = None
    at: dict[str, float] = attrs.field(factory=dict)
    x_scale: Scale | None = None
    y_scale: Scale | None = None


class Section(NamedTuple):
    """An experiment's part of the report."""

    name: str
    about: str
    measure: str | None
    swept: tuple[str, ...] = ()
    """The parameters that were given several values."""
    formulas: Mapping[str, str] = {}
    """For each parameter that follows from others, how."""
    figures: tuple[FigureSettings, ...] | None = None
    """None leaves the choice to the report."""
    learner_labels: Mapping[str, str] = {}
    nature_labels: Mapping[str, str] = {}

    def learner(self, name: str) -> str:
        return self.learner_labels.get(name, name)

    def nature(self, name: str | None) -> str:
        return self.nature_labels.get(name or "", name or "")
