"""The parameters that every bandit problem has."""

from __future__ import annotations

import numbers

from arena import UsageError, check_size

LADDERS = {"K": (2, 5), "T": (1, 10, 100, 500, 3000)}
"""Few sizes, since a claim on a mean needs many instances at each, and many matches of each.

A bound in log T fails at 1, and weights overflow only after thousands of rounds.
"""


def check_sizes(K: int, T: int) -> None:
    check_size("The arms", check_count("K", K, least=2))
    check_count("T", T)


def are_bits(outcomes: str) -> bool:
    if outcomes not in ("reals", "bits"):
        raise UsageError(f"outcomes must be reals or bits, not {outcomes!r}.")
    return outcomes == "bits"


def check_count(name: str, value: object, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise UsageError(f"{name} must be a whole number, at least {least}, not {value!r}.")
    return int(value)
