"""Every sequence of the listed moves, breadth first, merging states that will behave alike.

Two histories merge when they leave the learner byte for byte the same, and the problem in the same
position. If the search runs out of new states it has covered matches of every length.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Hashable, Iterator

import numpy as np

from arena.claims.expressions import LAST_BITS
from arena.match.tape import Tape
from arena.match.trees import Node
from arena.search.methods.walks import Walk, can_walk
from arena.search.searches import Search, falling
from arena.search.target import Target

_MOST_BYTES = 2**28
_NODE_STEPS = 30
"""The least that a node's children cost."""
_CHUNK = 64
"""A node with more children than this is left between chunks, and each chunk is scored."""


class Exhaustive(Search):
    first_turn = 200

    def applies(self, target: Target) -> bool:
        return can_walk(target)

    def weight(self, target: Target) -> float:
        return falling(target, 12, 1)

    def attack(self, target: Target, rng: np.random.Generator) -> Iterator[None]:
        return exhaust(Walk(target, rng))


def exhaust(walk: Walk) -> Iterator[None]:
    with walk.guarded():
        yield from _search(walk.target, walk)


def _is_above(total: float, best: float) -> bool:
    """The same gains, added in another order, make no new state."""
    return total > best and not math.isclose(total, best, rel_tol=LAST_BITS)


def _search(target: Target, walk: Walk) -> Iterator[None]:
    best: dict[Hashable, float] = {}
    layer, top, held = [walk.tree.root], -math.inf, 0
    depth, is_hemmed_in, leader = layer[0].depth, False, layer[0]
    while layer and depth < target.longest:
        following: dict[Hashable, Node] = {}
        depth += 1
        is_judged = depth == target.longest or (depth > 0 and (target.only_grows or not target.T))
        if not target.timeless:
            best.clear()
        walk.widths.append(len(layer))
        for node in layer:
            walk.expanded += 1
            children = walk.tree.children(node)
            while chunk := list(itertools.islice(children, _CHUNK)):
                for child in (legal := list(filter(None, chunk))):
                    # Under a cap on one measure, a higher total from the same state is never worse.
                    rest = () if target.capped else tuple(f"{each:.12g}" for each in child.totals)
                    key = child.key, rest
                    if key not in best or _is_above(child.totals[0], best[key]):
                        best[key], following[key] = child.totals[0], child
                        held += child.size
                is_hemmed_in |= not legal
                if legal and is_judged and not (target.statistics.matches or walk.has_offered):
                    # A small budget may end before the layer does.
                    walk.offer(legal[0])
                if len(chunk) == _CHUNK and legal and is_judged:
                    scores = walk.scores([child.totals for child in legal], depth)
                    if scores.max() >= 0 and target.statement:
                        walk.offer(legal[int(scores.argmax())])
                if held > _MOST_BYTES:
                    return
                yield
        # A walk that cannot get to the first round in which the claim may break is wasted.
        is_growing = len(following) > len(layer) > _CHUNK
        if (
            is_growing
            and _NODE_STEPS * len(following) * (target.needed - depth) > target.budget.total
        ):
            return
        if (layer := list(following.values())) and is_judged:
            scores = walk.scores([node.totals for node in layer], depth)
            if scores.max() > top or not target.timeless:
                top = scores.max()
                walk.offer(leader := layer[int(scores.argmax())])
            if target.longest and not target.T and not walk.has_gaps:
                target.covered(walk.tree, depth, top)
    if walk.has_gaps:
        return
    if target.statement and 0 < leader.depth < target.needed <= min(target.longest, _CHUNK):
        # A pass names as its closest only a match that was long enough to break the claim.
        target.offer(Tape.of(leader.state.rounds).resized(target.needed), walk.tree.seed)
    # Where the promise rules out some corners, matches may go on through moves that are not listed.
    if layer or walk.tree.is_complete or not is_hemmed_in:
        target.covered(walk.tree, depth if layer else math.inf, top, finished=True)
