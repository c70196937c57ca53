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


def switch(_: object, field: attrs.Attribute[Any], value: object) -> None:
    if value not in (True, False):
        raise UsageError(f"{field.name} must be true or false, not {value!r}.")


def check_count(name: str, value: object, least: int, most: int) -> int:
    if not (least <= (number := _number(value)) <= most and number.is_integer()):
        raise UsageError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}.")
    return int(number)
