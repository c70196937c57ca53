"""Every sequence of the listed inputs, breadth first, merging states that will behave alike.

Two histories merge when they leave the learner byte for byte the same, and the problem in the same
position. If the search runs out of new states it has covered matches of every length.
"""

from __future__ import annotations

import contextlib
import math
from collections.abc import Hashable, Iterator

import numpy as np

from arena.protocols.copies import Uncopyable
from arena.search.bench import Bench
from arena.search.methods.paths import Node, Tree

_MOST_BYTES = 2**28


def exhaustive(bench: Bench, rng: np.random.Generator) -> Iterator[None]:
    if listed := bench.problem.listed_inputs():
        with contextlib.suppress(Uncopyable):
            yield from _search(bench, Tree(bench, int(rng.integers(2**48))), *listed)


def _search(bench: Bench, tree: Tree, name: str, inputs: np.ndarray) -> Iterator[None]:
    inputs = bench.problem.domain.read(inputs)
    best: dict[Hashable, float] = {}
    layer, depth, top, held = [tree.root], 0, -math.inf, 0
    while layer and depth < bench.longest:
        following: dict[Hashable, Node] = {}
        if not bench.timeless:
            best.clear()
        for node in layer:
            for edge in tree.edges(node, inputs, listed=True):
                if (child := tree.child(node, edge)) is None:
                    continue
                # Under a cap on one measure, a higher total from the same state is never worse.
                rest = () if bench.capped else tuple(round(each, 12) for each in child.totals)
                key = child.learner, edge.position, rest
                if child.totals[0] > best.get(key, -math.inf) + 1e-12:
                    best[key], following[key] = child.totals[0], child
                    held += len(child.learner) + 400
            if held > _MOST_BYTES:
                return
            yield
        layer, depth = list(following.values()), depth + 1
        if layer and (bench.only_grows or depth == (bench.T or depth)):
            scores = tree.scores([node.totals for node in layer], depth)
            if scores.max() > top or not bench.timeless:
                top = scores.max()
                tree.offer(layer[int(scores.argmax())])
            if not bench.T and not tree.doubtful:
                bench.covered(name, depth, top)
    if not tree.doubtful:
        bench.covered(name, depth if layer else math.inf, top, finished=True)
