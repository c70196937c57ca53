"""Label spaces: two labels, negative first, or an interval. Values are checked, never guessed."""

from __future__ import annotations

import math
import numbers

import numpy as np

from arena.model.numbers import Array, Interval, rounding

Labels = tuple[int, int] | Interval


def describe(labels: Labels) -> str:
    low, high = labels
    if not isinstance(labels, Interval):
        return f"{low} and {high}"
    return "finite numbers" if math.isinf(high - low) else f"numbers in [{low:g}, {high:g}]"


def read_label(labels: Labels, value: object) -> float | None:
    """The label that `value` stands for, or None if it is not one."""
    if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
        value = value.item()
    if not isinstance(value, numbers.Real):
        return None
    if not isinstance(labels, Interval):
        return next((label for label in labels if value == label), None)
    try:
        number, slack = float(value), rounding(*labels)
    except OverflowError:
        return None
    if math.isfinite(number) and labels.low - slack <= number <= labels.high + slack:
        return min(max(number, labels.low), labels.high)
    return None


def read_labels(labels: Labels, values: object, count: int) -> Array:
    """`count` labels as a new array. Raises ValueError with what was found instead."""
    array = np.asarray(values)
    if array.shape != (count,) or array.dtype.kind not in "biuf":
        found = f"shape {array.shape} and type {array.dtype}" if array.ndim else repr(values)
        raise ValueError(f"{found} where {count} numbers were due")
    low, high = labels
    if isinstance(labels, Interval):
        slack = rounding(low, high)
        valid = np.isfinite(array) & (array >= low - slack) & (array <= high + slack)
    else:
        valid = (array == low) | (array == high)
    if not valid.all():
        raise ValueError(repr(array[np.argmin(valid)].item()))
    if isinstance(labels, Interval):
        return np.asarray(np.clip(array.astype(float), low, high))
    return array.astype(np.int64)
