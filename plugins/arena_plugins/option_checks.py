"""Checks on a player's options, which arrive as the user wrote them. Most are attrs validators."""

from __future__ import annotations

import math
import numbers
from typing import Any

import attrs

from arena import UsageError


def check_positive(name: str, value: object, below: float = math.inf) -> float:
    if (
        isinstance(value, bool)
        or not isinstance(value, numbers.Real)
        or not 0 < float(value) < below
    ):
        limit = f" below {below:g}" if math.isfinite(below) else ""
        raise UsageError(f"{name} must be a positive number{limit}, not {value!r}.")
    return float(value)


def positive(_: object, field: attrs.Attribute[Any], value: object) -> None:
    check_positive(field.name, value)


def fraction(_: object, field: attrs.Attribute[Any], value: object) -> None:
    check_positive(field.name, value, below=1)


def switch(_: object, field: attrs.Attribute[Any], value: object) -> None:
    if value not in (True, False):
        raise UsageError(f"{field.name} must be true or false, not {value!r}.")
