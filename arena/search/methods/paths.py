"""The game tree, walked on copies of the learner. Shared by the exhaustive and the beam search."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from arena.model.errors import BrokenPromise, Fault, Undecided
from arena.model.meter import meter
from arena.model.numbers import Array
from arena.model.records import Moves
from arena.protocols.copies import restore, snapshot
from arena.protocols.learners import OnlineSeat
from arena.search.bench import Bench


class Edge(NamedTuple):
    """A legal move, and where it leads whatever the learner does."""

    x: Array
    y: float
    state: Any
    position: Hashable
    room: float


class Node(NamedTuple):
    parent: Node | None
    edge: Edge
    depth: int
    totals: tuple[float, ...]
    learner: bytes


class Tree:
    """Raises `Uncopyable` for a learner that cannot be copied."""

    def __init__(self, bench: Bench, seed: int) -> None:
        self.bench, self.seed, self.problem = bench, seed, bench.problem
        self.names = sorted(bench.stage.scope.measures)
        self.doubtful = False
        """Some move could not be decided, or some copy failed, so the tree has gaps."""
        self._like = bench.learner(seed)
        start = self.problem.start()
        root = Edge(np.empty(0), 0, start, self.problem.position(start), 0)
        self.root = Node(None, root, 0, (0,) * len(self.names), snapshot(self._like.player))
        self._edges: dict[Hashable, list[Edge]] = {}
        self._gains: dict[tuple[int, float], tuple[float, ...]] = {}

    def edges(self, node: Node, inputs: Array, *, listed: bool) -> list[Edge]:
        """The legal moves on these inputs. Those on the listed inputs are remembered."""
        if listed and node.edge.position in self._edges:
            return self._edges[node.edge.position]
        edges = []
        for x in inputs:
            for y in self.problem.extreme_labels:
                meter.steps += 5
                try:
                    state = self.problem.step(node.edge.state, x[None], np.array([y]))
                except BrokenPromise:
                    continue
                except Undecided:
                    self.doubtful = True
                    continue
                position = self.problem.position(state) if listed else None
                edges.append(Edge(x, y, state, position, self.problem.room(state)))
        if listed:
            self._edges[node.edge.position] = edges
        return edges

    def copy(self, node: Node) -> OnlineSeat:
        return restore(self._like, node.learner, node.depth)

    def totals(self, node: Node, edge: Edge, prediction: float) -> tuple[float, ...]:
        key = id(edge), prediction
        gains = self._gains.get(key)
        if gains is None:
            meter.steps += 5
            arrays = edge.x[None], np.array([edge.y]), np.array([prediction])
            every = self.problem.gains(node.edge.state, *arrays)
            gains = tuple(every[name][0].item() for name in self.names)
            if edge.position is not None:
                self._gains[key] = gains
        return tuple(a + b for a, b in zip(node.totals, gains, strict=True))

    def child(self, node: Node, edge: Edge) -> Node | None:
        """None if the copy failed. A fresh learner that fails there too is `Found`."""
        try:
            learner = self.copy(node)
            prediction = learner.predict(edge.x)
            learner.update(edge.x, edge.y)
        except (Fault, Undecided) as error:
            self.failed(node, edge, error)
            return None
        totals = self.totals(node, edge, prediction)
        return Node(node, edge, node.depth + 1, totals, snapshot(learner.player))

    def failed(self, node: Node, edge: Edge, error: Fault | Undecided) -> None:
        self.doubtful = True
        with self.bench.watching(self.seed, [moves_to(node._replace(parent=node, edge=edge))]):
            raise error

    def scores(self, totals: list[tuple[float, ...]], depth: int) -> Array:
        """By how much the claim fails with each of these totals, if the match ends here."""
        meter.steps += 6
        values = dict(zip(self.names, np.array(totals).T, strict=True)) | {"T": depth}
        gaps = [
            c.small.curve(values) - c.large.curve(values)
            for c in self.bench.claim.condition.comparisons
        ]
        return np.asarray(np.nan_to_num(np.max(np.broadcast_arrays(*gaps), axis=0), nan=-np.inf))

    def offer(self, node: Node) -> None:
        """Have a fresh learner play the way to this node, and see that the copies agreed."""
        moves = moves_to(node)
        reading = self.bench.offer(moves, self.seed)
        if reading is None:
            self.doubtful = True
        elif len(reading.predictions) == node.depth:
            fresh = [reading.measures[name] for name in self.names]
            self.doubtful |= not np.allclose(fresh, node.totals)


def moves_to(node: Node) -> Moves:
    edges = []
    while node.parent is not None:
        edges.append(node.edge)
        node = node.parent
    return Moves(np.array([e.x for e in edges[::-1]]), np.array([e.y for e in edges[::-1]]))
