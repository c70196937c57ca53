"""Checks on a player's options, which arrive as the user wrote them."""

from __future__ import annotations

import math
import numbers
from typing import Any

import attrs

from arena import UsageError


def _number(value: object) -> float:
    """NaN, which lies in no range, for anything but a number."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        return math.nan
    return float(value)


def check_positive(name: str, value: object, below: float = math.inf) -> float:
    if not 0 < (number := _number(value)) < below:
        limit = f" below {below:g}" if math.isfinite(below) else ""
        raise UsageError(f"{name} must be a positive number{limit}, not {value!r}.")
    return number


def check_up_to(name: str, value: object, most: float = math.inf) -> float:
    if not (0 <= (number := _number(value)) <= most and math.isfinite(number)):
        limit = f"from 0 to {most:g}" if math.isfinite(most) else "finite and at least 0"
        raise UsageError(f"{name} must be {limit}, not {value!r}.")
    return number


def positive(_: object, field: attrs.Attribute[Any], value: object) -> None:
    check_positive(field.name, value)


def fraction(_: object, field: attrs.Attribute[Any], value: object) -> None:
    check_positive(field.name, value, below=1)


def minority(_: object, field: attrs.Attribute[Any], value: object) -> None:
    if not 0 <= _number(value) < 0.5:
        raise UsageError(f"{field.name} must be at least 0 and below 0.5, not {value!r}.")


def switch(_: object, field: attrs.Attribute[Any], value: object) -> None:
    if value not in (True, False):
        raise UsageError(f"{field.name} must be true or false, not {value!r}.")


def check_count(name: str, value: object, least: int = 0, most: float = math.inf) -> int:
    if not (least <= (number := _number(value)) <= most and number % 1 == 0):
        limit = f"from {least:,} to {most:,}" if math.isfinite(most) else f"of at least {least}"
        raise UsageError(f"{name} must be a whole number {limit}, not {value!r}.")
    return int(number)


def check_scale(name: str, value: object) -> float:
    """A length or a curvature. Within these limits a product of a few is still a float."""
    if not 1e-30 <= (number := _number(value)) <= 1e30:
        raise UsageError(f"{name} must be positive, from 1e-30 to 1e30, not {value!r}.")
    return number
