"""Look ahead on copies, keeping the paths that best trade cost so far against Nature's room.

Taking the costliest move at once spends the room that later rounds need, so the beam holds the
whole Pareto front of the two.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

import numpy as np

from arena.model.errors import BrokenPromise, Fault, Undecided
from arena.model.numbers import Array
from arena.protocols.copies import Uncopyable
from arena.search.bench import Bench
from arena.search.methods.paths import Edge, Node, Tree

_LISTED = 32
_PATIENCE = 6


def beam(bench: Bench, rng: np.random.Generator) -> Iterator[None]:
    listed = bench.problem.listed_inputs()
    inputs = bench.problem.domain.read(listed[1]) if listed and len(listed[1]) <= _LISTED else None
    with contextlib.suppress(Uncopyable):
        for attempt in range(2**62):
            # Listed inputs may be only part of the domain, so now and then use proposed ones.
            own = inputs if bench.problem.domain.size or attempt % 4 < 3 else None
            width = min(256, 2 ** (attempt if inputs is not None else attempt // 2))
            yield from _search(Tree(bench, int(rng.integers(2**48))), rng, own, width)


def _search(
    tree: Tree, rng: np.random.Generator, inputs: Array | None, width: int
) -> Iterator[None]:
    bench = tree.bench
    layer, leader, top, stale = [tree.root], None, -np.inf, 0
    for depth in range(
        1, (min(bench.longest, 4 * bench.needed + 8) if bench.timeless else bench.length(rng)) + 1
    ):
        options = []
        for node in layer:
            options += _options(tree, node, rng, inputs)
            yield
        if not options:
            break
        options = [options[i] for i in rng.permutation(len(options))]
        scores = tree.scores([totals for _, _, totals in options], depth)
        rooms = np.array([edge.room for _, edge, _ in options])
        chosen = (tree.child(*options[i][:2]) for i in _fronts(scores, rooms, width))
        if not (layer := [child for child in chosen if child]):
            break
        stale = 0 if scores.max() > top else stale + 1
        if not stale or not bench.timeless:
            leader, top = layer[0], scores.max()
        if top >= 0 and not stale and (bench.only_grows or not bench.T) and bench.can_end:
            tree.offer(layer[0])
        if bench.timeless and stale > _PATIENCE:
            break
    if leader:
        tree.offer(leader)
    yield


def _options(
    tree: Tree, node: Node, rng: np.random.Generator, listed: Array | None
) -> list[tuple[Node, Edge, tuple[float, ...]]]:
    problem = tree.problem
    try:
        inputs = (
            listed
            if listed is not None
            else problem.domain.read(problem.candidates(node.edge.state, rng, 8))
        )
    except BrokenPromise:
        return []
    learner, options, last, prediction = tree.copy(node), [], None, 0.0
    for edge in tree.edges(node, inputs, listed=listed is not None):
        if edge.x is not last:
            try:
                last, prediction = edge.x, learner.predict(edge.x)
            except (Fault, Undecided) as error:
                tree.failed(node, edge, error)
                break
        options.append((node, edge, tree.totals(node, edge, prediction)))
    return options


def _fronts(scores: Array, rooms: Array, width: int) -> list[int]:
    """Up to `width` indices from successive Pareto fronts, the highest score first."""
    scores, rooms = scores.clip(-1e200, 1e200).round(9), rooms.round(9)
    order = np.lexsort((-rooms, -scores))
    chosen: list[int] = []
    for _ in range(8):
        if not len(order) or len(chosen) >= width:
            break
        ahead = np.r_[-np.inf, np.maximum.accumulate(rooms[order])[:-1]]
        front, order = order[rooms[order] > ahead], order[rooms[order] <= ahead]
        spread = np.linspace(0, len(front) - 1, min(len(front), width - len(chosen)))
        chosen += front[spread.round().astype(int)].tolist()
    return chosen
