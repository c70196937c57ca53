"""Textbook distributions on n points."""

from __future__ import annotations

import math

import numpy as np

from arena import Array


def normalised(weights: Array) -> Array:
    return np.asarray(weights / weights.sum())


def clipped(weights: Array) -> Array:
    """Normalised without the negative weights. If none is positive, it is uniform."""
    return normalised(weights.clip(min=0)) if weights.max() > 0 else uniform(len(weights))


def uniform(n: int) -> Array:
    return np.full(n, 1 / n)


def point_mass(n: int, point: int) -> Array:
    return np.eye(1, n, point).ravel()


def spike(n: int, point: int, mass: float) -> Array:
    """`mass` on one point, and the rest spread over all."""
    return mass * point_mass(n, point) + (1 - mass) / n


def zipf(n: int, exponent: float = 1) -> Array:
    return normalised(np.arange(1.0, n + 1) ** -exponent)


def dirichlet(n: int, concentration: float, rng: np.random.Generator) -> Array:
    return rng.dirichlet(np.full(n, concentration))


def gaps(n: int, support: int, rng: np.random.Generator) -> Array:
    """Uniform on `support` random points."""
    return normalised(rng.permutation(n) < support)


def bell(n: int, centre: float, width: float, power: float = 2) -> Array:
    """Log-concave for a power of 1 or more: two geometric tails at 1, a Gaussian at 2."""
    energy = np.abs((np.arange(n) - centre) / width) ** power
    return normalised(np.exp(energy.min() - energy))


def staircase(n: int, rng: np.random.Generator) -> Array:
    """Non-increasing, with equal mass in steps of growing length: hard to learn as a histogram."""
    steps = int(rng.integers(1, 2 * n.bit_length() + 1))
    ends = np.unique(np.round(n ** (np.arange(1, steps + 1) / steps)).astype(int))
    heights = np.cumsum(1 / ends[::-1])[::-1]
    return normalised(np.repeat(heights, np.diff(ends, prepend=0)))


def paninski(base: Array, rng: np.random.Generator | None) -> Array:
    """Pair points of like mass, and move all that can move within each pair, or the other way.

    Without `rng` the later point of each pair gains. A table keeps its marginals: its cells go in
    squares of four, and one diagonal gains what the other loses.
    """
    if base.ndim == 2:
        rows, columns = (side // 2 for side in base.shape)
        squares = base[: 2 * rows, : 2 * columns].reshape(rows, 2, columns, 2)
        change = np.kron(_signed(squares.min(axis=(1, 3)), rng), [[1, -1], [-1, 1]])
        return np.asarray(base + np.pad(change, [(0, side % 2) for side in base.shape]))
    pairs = np.argsort(-base, kind="stable")[: len(base) // 2 * 2].reshape(-1, 2)
    moved, p = _signed(base[pairs[:, 1]], rng), base.copy()
    p[pairs] += moved[:, None] * [-1, 1]
    return p


def _signed(amounts: Array, rng: np.random.Generator | None) -> Array:
    return amounts if rng is None else amounts * rng.choice([-1, 1], size=amounts.shape)


def heavy_and_light(n: int, m: int, light: float = 0.5) -> Array:
    """Two distributions that share about m heavy points, and whose light points are disjoint.

    The light points hold the mass `light`. A heavy point is seen about once in m draws, so its
    collisions drown theirs. It needs n ≥ 3.
    """
    heavy = max(1, min(m, n // 2))
    pair = np.zeros((2, n))
    pair[:, :heavy] = (1 - light) / heavy
    for side, row in enumerate(pair):
        row[heavy + side :: 2] = light / len(row[heavy + side :: 2])
    return pair


def some_size(n: int, rng: np.random.Generator) -> int:
    """From 1 to n, with every order of magnitude equally likely."""
    return min(n, int((n + 1) ** rng.random()))


def some_point(n: int, rng: np.random.Generator) -> int:
    """Mostly an end, where indexing goes wrong."""
    return int(rng.choice([0, n - 1, int(rng.integers(n))]))


def rare_cells(n: int, m: int, rng: np.random.Generator) -> Array:
    """A few heavy cells, and others that a sample of m hits seldom, where approximations fail."""
    heavy = some_size(n, rng) if rng.random() < 0.5 else 1
    rare = min(2 ** rng.uniform(-4, 4) / m, 1 / n)
    return normalised(np.where(np.arange(n) < heavy, (1 - rare * (n - heavy)) / heavy, rare))


def some_shape(n: int, m: int, rng: np.random.Generator) -> Array:
    """One of the shapes above, flat or peaked, on all of the domain or on little of it."""
    match rng.integers(12):
        case 10 | 11:
            p = rare_cells(n, m, rng)
        case 0:
            p = normalised(np.arange(n) < some_size(n, rng))
        case 1:
            p = spike(n, some_point(n, rng), rng.choice([0.5, 0.9, 1, m / (m + 1), rng.random()]))
        case 2:
            p = zipf(n, rng.choice([0.5, 1, 2]))
        case 3:
            p = dirichlet(n, rng.choice([0.1, 1, 10]), rng)
        case 4:
            p = gaps(n, some_size(n, rng), rng)
        case 5:
            width = math.sqrt(n * some_size(n, rng)) / 4
            p = np.mean([bell(n, some_point(n, rng), width) for _ in range(2)], axis=0)
        case 6:
            p = staircase(n, rng)
        case 7 if n >= 3:
            p = heavy_and_light(n, m)[0]
        case _:
            p = uniform(n)
    return p[::-1].copy() if rng.random() < 0.3 else p
