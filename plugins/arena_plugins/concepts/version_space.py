"""The concepts of a finite class that fit the examples so far."""

from __future__ import annotations

import attrs

from arena import Array, ConceptClass
from arena_plugins.problem_checks import concept_class


@attrs.define
class VersionSpace:
    """Bit i of `space` says whether row i of the problem's table still fits. Labels are 0 and 1."""

    problem: ConceptClass = attrs.field(converter=concept_class)
    space: int = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        self.space = self.problem.version_spaces.everything

    def split(self, x: Array) -> tuple[int, int]:
        """Those that say 0 at x, and those that say 1."""
        point = int(self.problem.domain.index(x[None])[0])
        return self.problem.version_spaces.split(self.space, point)

    def update(self, x: Array, y: int) -> None:
        self.space = self.split(x)[y]
