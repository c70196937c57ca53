"""What a scenario's run found."""

from __future__ import annotations

import collections
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

import attrs

from arena.claims.verdicts import EXIT_CODES, Result
from arena.model.numbers import Array, Interval
from arena.model.records import Params

UNLISTED = {"json": False}
"""Marks a field that is left out of JSON."""


class Curves(NamedTuple):
    rounds: Array
    quartiles: Mapping[str, Array]
    """For each measure, the three quartiles of its running total over the first trials."""


@attrs.frozen(kw_only=True)
class Point:
    """One setting of the parameters, with the mean of each measure and its 95% interval."""

    params: Params
    trials: int
    measures: Mapping[str, float]
    intervals: Mapping[str, Interval] = attrs.field(factory=dict)
    bounds: Mapping[str, float] = attrs.field(factory=dict)
    """What the claim allows a measure here."""
    seconds: float = attrs.field(default=0.0, eq=False, metadata=UNLISTED)
    """The learner's mean time for a round or a fit."""
    curves: Any = attrs.field(default=None, eq=False, repr=False, metadata=UNLISTED)


@attrs.frozen(kw_only=True, repr=False)
class Standing(Result):
    """A learner against a Nature in one experiment, with the verdict on one claim if it has any."""

    experiment: str
    job: Literal["play", "fuzz", "worst", "samples"]
    nature: str | None
    expected: Literal["not-refuted", "refuted"] | None = None
    points: tuple[Point, ...] = ()

    def settled_by(self, result: Result) -> Standing:
        found = attrs.asdict(result, recurse=False)
        found.update(learner=self.learner, notes=self.notes + result.notes)
        return attrs.evolve(self, **found)


class Section(NamedTuple):
    name: str
    about: str
    measure: str | None


@attrs.frozen
class Ruling:
    """One claim about one learner, over all the Natures of an experiment."""

    standings: tuple[Standing, ...]

    @property
    def gravest(self) -> Standing:
        return max(
            self.standings,
            key=lambda each: (EXIT_CODES[each.verdict], each.verdict != "skipped", not each.hollow),
        )

    @property
    def code(self) -> int:
        """A refutation that was expected is a success, and one that failed to come is not."""
        code = EXIT_CODES[self.gravest.verdict]
        return 1 - code if code < 2 and self.gravest.expected == "refuted" else code

    @property
    def word(self) -> str:
        standing = self.gravest
        word = standing.verdict.replace("-", " ") + " (hollow)" * standing.hollow
        if standing.expected == "refuted" and self.code < 2:
            return word + (", against expectation" if self.code else ", as expected")
        return word


def rulings_of(run: Iterable[Standing]) -> list[Ruling]:
    """The claims, and whatever else went wrong."""
    groups: dict[object, list[Standing]] = {}
    for i, each in enumerate(run):
        if (each.claim and each.job != "samples") or EXIT_CODES[each.verdict]:
            key = each.experiment, each.learner, each.problem, each.claim
            # A learner's own claims may repeat a text with other parameters.
            groups.setdefault(key if each.nature else i, []).append(each)
    rulings = (Ruling(tuple(group)) for group in groups.values())
    return [ruling for ruling in rulings if ruling.gravest.verdict != "skipped"]


def tally(rulings: list[Ruling]) -> str:
    counts = collections.Counter(ruling.word for ruling in rulings)
    return "; ".join(f"{count} {word}" for word, count in counts.items())
