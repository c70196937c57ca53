"""A claim as a test."""

from __future__ import annotations

from typing import Any

import hypothesis

from arena.claims.verdicts import Findings
from arena.search.fuzzing import fuzz
from arena.search.jobs import DEFAULT_BUDGET

__all__ = ["check"]


def check(learner: object, **arguments: Any) -> Findings:
    """Call `arena.fuzz`, and raise AssertionError unless every claim survives.

    A hollow pass fails too. The Hypothesis settings in force apply: the budget grows in proportion
    to `max_examples`, and with `database=None` no counterexample is saved.
    """
    __tracebackhide__ = True
    settings = hypothesis.settings()
    defaults: dict[str, Any] = {"budget": DEFAULT_BUDGET * settings.max_examples // 100}
    if settings.database is None:
        defaults["out"] = None
    findings = fuzz(learner, **defaults | arguments)
    if failed := [each for each in findings if each.verdict != "not-refuted" or each.hollow]:
        raise AssertionError("\n\n".join(map(str, failed)))
    return findings
