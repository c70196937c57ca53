"""What a picture of a match needs beside its moves and answers. No verdict depends on it.

A scene holds only arrays, numbers and text, so that it can leave a worker.

| Key | Value |
|---|---|
| `claim` | The claim's text |
| `sides` | `value` and `bound` by `round`, and their `texts`. A mean has only a bound |
| `trials` | For a claim about many trials, what its quantity came to in some of them |
| `regions` | A grid's `axes`; `predictions` on it, by the rounds played; the `target`'s |
| `support` | A labelled distribution's `x`, `y` and `weight`, and the hypothesis's `prediction` |
| `cells` | Each cell's `probability`, `count` and any `estimate`; `second …` for a pair |
| `given`, `distribution` | Under a criterion, the arrays that the learner got, and Nature's move |
| `audit` | The event's `cuts`; `features`, `hits` and `outputs` of the `first` and `second` |
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from arena.model.errors import ArenaError
from arena.model.labelled import LabelledProblem
from arena.model.numbers import Array, read_only
from arena.model.showing import show_value
from arena.model.spaces import Space

_GRID = {1: 512, 2: 64}
"""Points along each axis, for the dimensions that can be drawn."""
_BORDER = 0.15


def portable(value: Any, space: Space | None = None) -> Any:
    """Any other object than an array, a number or a list of them goes by its text."""
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return np.array(value)
    if isinstance(value, np.generic):
        return value.item()
    if type(value) in (list, tuple):
        return [portable(each) for each in value]
    if value is None or type(value) in (bool, int, float, str):
        return value
    return space.show(value) if space else show_value(value)


def regions(
    problem: LabelledProblem,
    X: Array,
    predictors: Mapping[int, Callable[[Array], Any]],
    target: Any,
) -> dict[str, Any]:
    """The learner's own predictions round the inputs. They are NaN where there is no input."""
    if (d := problem.domain.d) not in _GRID or not isinstance(X, np.ndarray):
        return {}
    radius = getattr(problem.domain, "radius", np.inf)
    low, high = min(X.min(), 0), max(X.max(), 0)
    if problem.domain.size:
        last = round(problem.domain.size ** (1 / d)) - 1
        axis = np.unique(np.linspace(0, last, _GRID[d]).round())
    elif np.isfinite(radius):
        axis = np.linspace(-radius, radius, _GRID[d])
    else:
        border = _BORDER * ((high - low) or 1)
        axis = np.linspace(low - border, high + border, _GRID[d])
    grid = np.stack(np.meshgrid(*[axis] * d, indexing="ij"), axis=-1)
    inside = problem.domain.contains(grid.reshape(-1, d)).reshape(grid.shape[:-1])
    inputs = read_only(grid[inside].astype(problem.domain.dtype))

    def on_grid(predict: Callable[[Array], Any]) -> Array:
        values = np.full(inside.shape, np.nan)
        with contextlib.suppress(ArenaError):
            values[inside] = predict(inputs)
        return values

    found = {"axes": [axis] * d, "predictions": {t: on_grid(f) for t, f in predictors.items()}}
    return {"regions": found | ({"target": on_grid(target.predict)} if target else {})}
