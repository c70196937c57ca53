"""Bounds on the distance to the log-concave distributions, which form no convex set.

Log-concave means q[i]² ≥ q[i−1]·q[i+1] with no zero between two points of the support.
"""

from __future__ import annotations

import numpy as np

from arena import Array, Interval, total_variation
from arena_plugins.distributions.monotone import distance_to_unimodal
from arena_plugins.distributions.shapes import bell, normalised, point_mass, uniform


def distance_to_log_concave(p: Array) -> Interval:
    """The lower bound moves by no more than p does, which the testers' power rests on."""
    high = total_variation(p, log_concave_fit(p))
    if high < 1e-12:
        return Interval(0, 0)
    low = max(distance_to_unimodal(p), _repairs(p))
    return Interval(low, max(low, high))


def log_concave_fit(p: Array) -> Array:
    """The nearest of a few log-concave distributions. It is p, if p is one."""
    n = len(p)
    points = np.arange(n)
    mean = float(p @ points)
    width = max(0.1, float(np.sqrt(2 * p @ (points - mean) ** 2)))
    fits = _majorant(p), uniform(n), point_mass(n, int(p.argmax())), bell(n, mean, width)
    return min(fits, key=lambda q: total_variation(p, q))


def _majorant(p: Array) -> Array:
    """The least log-concave function above p, normalised."""
    from scipy.optimize import isotonic_regression

    support = np.flatnonzero(p)
    logs, steps = np.log(p[support]), np.diff(support)
    corners = np.zeros(1, dtype=int)
    if len(steps):
        corners = isotonic_regression(np.diff(logs) / steps, weights=steps, increasing=False).blocks
    hull = np.interp(np.arange(len(p)), support[corners], logs[corners], -np.inf, -np.inf)
    return normalised(np.exp(hull))


def _repairs(p: Array) -> float:
    """Half the cost of mending disjoint, equally spaced triples (a, b, c) that have b² < ac.

    A triple is mended most cheaply by raising b, or by lowering the smaller of a and c.
    """
    n, best = len(p), 0.0
    spacings = {size << power for size in (1, 3) for power in range(n.bit_length())} | {n // 3}
    for s in (each for each in spacings if 0 < 2 * each < n):
        a, b, c = p[: -2 * s], p[s:-s], p[2 * s :]
        lowering = (a * c - b * b) / np.maximum(np.maximum(a, c), 1e-300)
        costs = np.maximum(0, np.minimum(np.sqrt(a * c) - b, lowering))
        # Triples that start in every third stretch of s points share no point.
        stretches = np.add.reduceat(costs, np.arange(0, len(costs), s))
        best = max(best, *(float(stretches[phase::3].sum()) for phase in range(3)))
    return best / 2
