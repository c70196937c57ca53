"""What an attack on a claim found, with its evidence."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Literal

import attrs

from arena.claims.display import Printable, describe_findings, describe_result
from arena.claims.evidence import Evidence
from arena.model.errors import Side
from arena.model.numbers import Interval
from arena.model.records import Params

Verdict = Literal["not-refuted", "refuted", "error", "fault", "played", "skipped"]
"""`error` marks a claim that could not be attacked, among others that could. In a scenario, a pair
that has no claim is `played`, and one that does not fit is `skipped`."""

EXIT_CODES: Mapping[Verdict, int] = {
    "not-refuted": 0,
    "played": 0,
    "skipped": 0,
    "refuted": 1,
    "error": 2,
    "fault": 3,
}


@attrs.frozen(kw_only=True)
class Story:
    """A counterexample for people to read."""

    target: str | None = None
    summary: str = ""
    columns: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()


@attrs.frozen(kw_only=True)
class Approach:
    """How near a search came: `value` against `bound`."""

    value: float
    bound: float
    params: Params


@attrs.frozen(kw_only=True)
class Coverage:
    """How hard the search tried."""

    steps: int
    matches: int
    unjudged: int
    sizes: Mapping[str, Interval]
    closest: Approach | None
    exhausted: tuple[str, ...]
    searches: Mapping[str, int]
    """The steps that each search spent."""
    checks: Mapping[str, str]
    """For each contract check, `passed` or why it did not apply."""


@attrs.frozen(kw_only=True, repr=False)
class Result(Printable):
    """The verdict on one claim about one learner."""

    learner: str
    problem: str | None
    claim: str | None
    verdict: Verdict
    message: str
    blame: Side | None = None
    params: Params = attrs.field(factory=dict)
    rounds: int | None = None
    counterexample: Path | None = None
    found_by: str | None = None
    numerical: bool = False
    """The counterexample needs real inputs that are closer than 1e-6."""
    hollow: bool = False
    """Nothing that was played could have broken the claim."""
    evidence: Evidence | None = None
    story: Story | None = None
    coverage: Coverage | None = None
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        return describe_result(self)


@attrs.frozen(repr=False)
class Findings(Printable):
    """The results of one call to `fuzz`, in the order of the learners and their claims."""

    results: tuple[Result, ...]

    @property
    def verdict(self) -> Verdict:
        """The gravest of the verdicts."""
        return max((result.verdict for result in self.results), key=EXIT_CODES.__getitem__)

    def __len__(self) -> int:
        return len(self.results)

    def __getitem__(self, index: int) -> Result:
        return self.results[index]

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __str__(self) -> str:
        return describe_findings(self)
