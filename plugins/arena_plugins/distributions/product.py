"""Bounds on the distance from a table to the product distributions.

The product of the marginals, at distance D, need not be the nearest product. But a product at
distance d has marginals within d of the table's, so D ≤ 3d.
"""

from __future__ import annotations

import math

import numpy as np

from arena import Array, Interval, total_variation


def product_of_marginals(p: Array) -> Array:
    return np.outer(p.sum(axis=1), p.sum(axis=0))


def distance_to_product(p: Array) -> Interval:
    """The lower bound is at least a third of the upper, which the plug-in's power rests on."""
    product = product_of_marginals(p)
    high = total_variation(p, product)
    if high < 1e-12:
        return Interval(0, 0)
    low = max(high / 3, _by_contrast(p, product))
    # Singular values are dear, so each of their two bounds is skipped where it cannot win.
    if np.linalg.norm(p - product, axis=1).sum() / 2 > low:
        # A product has rank 1, and the entries of a matrix outweigh its singular values.
        low = max(low, float(np.linalg.svd(p, compute_uv=False)[1:].sum()) / 2)
    if 1 - np.sqrt(p * product).sum() > low:
        # The overlap with a product q is at most Σ √(pq), and √q is a product of unit vectors.
        low = max(low, 1 - float(np.linalg.norm(np.sqrt(p), 2)))
    return Interval(min(low, high), high)


def _by_contrast(p: Array, product: Array) -> float:
    """Near D itself when D is small and the excess is balanced, as in Paninski's tables.

    Take scores in [−1, 1] and centre each row and column under the marginals. Their mean under a
    product at distance d is then at most 4d², and within d × their range of their mean under p.
    """
    excess = p - product
    # The signs of the excess, but continuous, so that rounding cannot move the bound.
    scores = np.clip(excess / (1e-4 * product + 1e-30), -1, 1)
    scores -= (scores @ p.sum(axis=0))[:, None]
    scores -= p.sum(axis=1) @ scores
    mean, span = max(0.0, float((scores * p).sum())), float(np.ptp(scores))
    return (math.sqrt(span**2 + 16 * mean) - span) / 8
