"""What estimators and testers are given: samples, counts, a reference distribution, a level."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from arena import (
    TOLERANCE,
    Array,
    DistributionProblem,
    Problem,
    Sample,
    Unfit,
    UsageError,
    read_numbers,
)

Observed: TypeAlias = Sample | ArrayLike
"""A sample, or a user's own counts."""

LEVEL = 0.05
"""The chance of a false rejection, for a tester that is told neither eps nor delta."""


def counts_of(sample: Observed, *, axes: int = 1, shape: tuple[int, ...] | None = None) -> Array:
    """The counts of at least one draw, with this shape, or else with this many axes."""
    if not isinstance(sample, Sample):
        sample = Sample(getattr(sample, "counts", sample))
    counts = sample.counts
    if shape is not None and counts.shape != shape:
        raise UsageError(f"The counts have shape {counts.shape}, where {shape} is due.")
    if shape is None and counts.ndim != axes:
        raise UsageError(f"The counts must be {'a table' if axes == 2 else 'one list'}.")
    if not sample.size:
        raise UsageError("The counts are all 0, and at least one draw is needed.")
    return counts


def read_reference(q: object) -> Array:
    """A row or a column of probabilities, as a read-only array."""
    table = read_numbers(q)
    if min(table.shape) != 1 or table.ndim != 2:
        raise UsageError(f"q must be one list of probabilities, but has shape {table.shape}.")
    if not np.isfinite(table).all() or table.min() < 0:
        raise UsageError("The probabilities in q must be finite and not negative.")
    if abs((total := table.sum()) - 1) > TOLERANCE:
        raise UsageError(f"q must sum to 1, but sums to {total:.12g}.")
    reference: Array = table.ravel() / total
    reference.flags.writeable = False
    return reference


def check_levels(eps: float | None = None, eps_near: float = 0, delta: float | None = None) -> None:
    if eps is not None and not 0 < eps <= 1:
        raise UsageError(f"eps is a total variation in (0, 1]: no distribution is {eps:g} far.")
    if not 0 <= eps_near < (eps or 1):
        limit = "1" if eps is None else f"eps = {eps:g}"
        raise UsageError(f"eps_near must be at least 0 and below {limit}, not {eps_near:g}.")
    if delta is not None and not 0 <= delta <= 1:
        raise UsageError(f"delta is a probability, and cannot be {delta:g}.")


def check_problem(problem: Problem | None, *, sources: int = 1, axes: int = 1) -> None:
    """Raises `Unfit` unless the problem's samples are of the kind that a tester reads."""
    if problem is None:
        return
    given = isinstance(problem, DistributionProblem) and (problem.sources, len(problem.shape))
    if given != (sources, axes):
        kind = "two samples" if sources == 2 else "a table" if axes == 2 else "one list"
        raise Unfit(f"This tester reads {kind} of counts, which {problem.name} does not give.")
