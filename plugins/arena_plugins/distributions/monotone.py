"""The exact distance in total variation to the monotone, and to the unimodal, distributions.

The distance from p to a distribution q is the mass of p that q leaves uncovered. Put a price in
[0, 1] on each unit of q's mass, in place of demanding that it sum to 1. What is left is isotonic
regression on a quantile, every price gives a lower bound, and by the duality of linear programs
the best price gives the distance. A general solver would need seconds where this takes
milliseconds.
"""

from __future__ import annotations

import heapq

import numpy as np

from arena import Array, Interval

_GAP = 1e-12
_MOST_PRICES = 200


def distance_to_monotone(p: Array) -> Interval:
    """To the non-increasing distributions. The two bounds differ only by rounding."""
    if (np.diff(p) <= 0).all():
        return Interval(0, 0)
    return _distance(*_runs(p), split=0)[0]


def distance_to_unimodal(p: Array) -> float:
    """To the distributions that rise and then fall, from below and exact but for rounding.

    One price bounds all the modes at once, so only a few modes have to be solved.
    """
    heights, widths = _runs(p)
    bounds, best, price = np.zeros(len(heights) + 1), 1.0, 0.5
    for _ in range(len(bounds)):
        rising = _prefix_costs(heights, widths, price)
        falling = _prefix_costs(heights[::-1], widths[::-1], price)[::-1]
        np.maximum(bounds, rising + falling - price, out=bounds)
        split = int(bounds.argmin())
        if bounds[split] >= best - 10 * _GAP:
            break
        (_, high), price = _distance(heights, widths, split)
        best = min(best, high)
    return float(bounds.min())


def _runs(p: Array) -> tuple[Array, Array]:
    """Averaging q where p is flat keeps its shape and brings it no farther, so a run is a point."""
    starts = np.flatnonzero(np.diff(p, prepend=-1))
    return p[starts], np.diff(starts, append=len(p))


def _distance(heights: Array, widths: Array, split: int) -> tuple[Interval, float]:
    """The distance to what rises before `split` and falls from there on, and its price."""
    order = np.r_[np.arange(split)[::-1], np.arange(split, len(heights))]
    heights, widths = heights[order], widths[order]
    levels = np.unique(np.r_[0, heights])
    ranks = levels.searchsorted(heights)
    cover = np.concatenate(
        [np.maximum.accumulate(h[::-1])[::-1] for h in np.split(heights, [split])]
    )

    # Each is the (uncovered, mass) of one q. Their mixture of mass 1 is the upper bound.
    heavy, light = (0.0, max(1.0, float(widths @ cover))), (1.0, 0.0)
    low, best_price = 0.0, 0.0
    for _ in range(_MOST_PRICES):
        price = (light[0] - heavy[0]) / (heavy[1] - light[1])
        high = light[0] + price * (light[1] - 1)
        if high - low <= _GAP:
            break
        q = levels[_cheapest(ranks, widths, split, price)]
        uncovered, mass = float(widths @ np.maximum(heights - q, 0)), float(widths @ q)
        low, best_price = max((low, best_price), (uncovered + price * (mass - 1), price))
        heavy, light = ((uncovered, mass), light) if mass >= 1 else (heavy, (uncovered, mass))
    return Interval(low, max(low, high)), best_price


def _cheapest(ranks: Array, widths: Array, split: int, price: float) -> Array:
    """The ranks of the best q that falls from 0 and again from `split`, found bit by bit.

    Among the points whose higher bits agree, the next bit goes to the prefix that gains most.
    """
    count = len(ranks)
    index, spent = np.arange(count), price * np.cumsum(widths)
    fit = np.zeros(count, dtype=np.int64)
    opens = (index == 0) | (index == split)
    for bit in reversed(range(int(ranks.max()).bit_length())):
        gain = np.cumsum(widths * (ranks >= fit + (1 << bit))) - spent
        starts, block = opens.nonzero()[0], opens.cumsum() - 1
        most = np.maximum.reduceat(gain, starts)
        last = np.minimum.reduceat(np.where(gain == most[block], index, count), starts)
        last[most <= np.where(starts, gain[starts - 1], 0)] = -1
        fit += (index <= last[block]) << bit
        opens[1:] |= fit[1:] != fit[:-1]
    return fit


def _prefix_costs(heights: Array, widths: Array, price: float) -> Array:
    """For each prefix, the least of uncovered + price × mass over the q that rise on it.

    The heap holds the kinks of that cost as a function of q's last value, the highest first.
    """
    kinks: list[tuple[float, float]] = []
    costs, cost = [0.0], 0.0
    for height, width in zip(heights.tolist(), widths.tolist(), strict=True):
        heapq.heappush(kinks, (-height, width))
        slope = price * width
        while kinks and kinks[0][1] <= slope:
            place, weight = heapq.heappop(kinks)
            cost, slope = cost - place * weight, slope - weight
        if kinks:
            place, weight = kinks[0]
            kinks[0] = place, weight - slope
            cost -= place * slope
        costs.append(cost)
    return np.array(costs)
