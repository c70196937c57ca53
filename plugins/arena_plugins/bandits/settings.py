"""The parameters that every bandit problem has."""

from __future__ import annotations

from arena import UsageError
from arena_plugins.option_checks import check_count

LADDERS = {"K": (2, 5), "T": (1, 10, 100, 500, 3000)}
"""Few sizes, since a claim on a mean needs many instances at each, and many matches of each.

A bound in log T fails at 1, and weights overflow only after thousands of rounds.
"""
MOST_ARMS, MOST_PULLS = 10**6, 10**10
"""The engine's own limits on a dimension and on a number of rounds."""


def check_arms(K: int) -> None:
    check_count("K", K, 2, MOST_ARMS)
    if isinstance(K, float):
        raise UsageError(f"K is a length to the learner, so write {int(K)} and not {K}.")


def are_bits(outcomes: str) -> bool:
    if outcomes not in ("reals", "bits"):
        raise UsageError(f"outcomes must be reals or bits, not {outcomes!r}.")
    return outcomes == "bits"
