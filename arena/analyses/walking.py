"""How long `worst` walks the whole game tree. Only a walk that ends makes a value exact."""

from __future__ import annotations

import functools
import math

import numpy as np

from arena.search.methods.exhaustive import exhaust
from arena.search.methods.walks import Walk
from arena.search.target import Target

_WALKED = 0.65
"""The share of the budget that may be gone before the walk has to show that it will end."""


def walk_tree(target: Target, rng: np.random.Generator) -> None:
    """Past its share of the budget, the walk goes on while it is due to end in the job's overtime.

    A wrong forecast costs only time, since a value is exact only if the walk does end.
    """
    target.statistics.turn_to("exhaustive")
    budget, walk = target.budget, Walk(target, rng)
    start, share = budget.spent, _WALKED * budget.total
    for _ in exhaust(walk):
        if budget.spent < share:
            continue
        if walk.has_gaps or not walk.tree.is_enough:
            break
        steps_a_node = (budget.spent - start) / walk.expanded
        end = start + steps_a_node * nodes_due(tuple(walk.widths), target.longest)
        if end >= share + target.job.overtime:
            break
    # The other searches keep their share.
    budget.extend(min(target.job.overtime, max(0, int(budget.spent - share))))


@functools.lru_cache(maxsize=1)
def nodes_due(widths: tuple[int, ...], most_layers: int) -> float:
    """A forecast of how many nodes a tree has, from the widths of its first layers.

    Where histories merge, the layers swell and shrink as binomial coefficients do: each grows by a
    smaller factor than the last. That factor is taken to go on falling as it last did.
    """
    if len(widths) < 3:
        return math.inf
    first, second, last = widths[-3:]
    width, factor, total = float(last), last / second, float(sum(widths))
    decline = min(1.0, factor / (second / first))
    if decline == 1 and factor >= 1:
        return math.inf
    for _ in range(len(widths), most_layers + 1):
        factor *= decline
        width *= factor
        if width < 1:
            break
        total += width
    return total
