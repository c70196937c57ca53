"""The game tree of a labelled problem.

Its state never depends on the predictions. So the legal moves are found once for each position, and
a beam can weigh a move by one call to `predict`.
"""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from arena.model.errors import BrokenPromise, Fault, Undecided
from arena.model.meter import meter
from arena.model.numbers import Array, Interval
from arena.model.scripts import Script
from arena.players.copies import restore, snapshot
from arena.protocols.learners import OnlinePlayer
from arena.protocols.trees import CANDIDATES, NARROW, Node, Option, Tree, Unlisted


class Edge(NamedTuple):
    """A legal move, and where it leads whatever the learner does."""

    x: Array
    y: float
    state: Any
    position: Hashable
    room: float


class Path(NamedTuple):
    before: Path | None
    edge: Edge
    learner: bytes


class ExampleTree(Tree):
    """Raises `Uncopyable` for a learner that cannot be copied."""

    def __init__(self, setup: Any, seed: int, names: Sequence[str]) -> None:
        super().__init__(setup, seed, names)
        self.problem = problem = setup.problem
        listed: tuple[str, Any] = problem.listed_inputs() or ("", None)
        self._name, inputs = listed
        self._inputs: Any = None if inputs is None else problem.domain.read(inputs)
        self.is_narrow = inputs is not None and len(inputs) <= NARROW
        self.is_complete = bool(problem.domain.size) and not isinstance(problem.labels, Interval)
        self._edges: dict[Hashable, list[Edge]] = {}
        self._gains: dict[tuple[int, float], tuple[float, ...]] = {}

    @functools.cached_property
    def root(self) -> Node:
        start = self.problem.start()
        edge = Edge(np.empty(0), 0, start, self.problem.position(start), 0)
        path = Path(None, edge, snapshot(self.setup.player(self.seed).instance))
        return Node(0, (0,) * len(self.names), None, 0, path)

    @property
    def is_enough(self) -> bool:
        return True

    @property
    def listed(self) -> str:
        return self._name

    def script(self, node: Node) -> Script:
        return _script(node.state)

    def children(self, node: Node) -> Iterator[Node | None]:
        if self._inputs is None:
            raise Unlisted
        return (self._child(node, edge) for edge in self._legal(node, None))

    def options(self, node: Node, rng: np.random.Generator, listed: bool) -> list[Option]:
        inputs, options = None, []
        if not (listed and self.is_narrow):
            try:
                drawn = self.problem.candidates(node.state.edge.state, rng, CANDIDATES)
                inputs = self.problem.domain.read(drawn)
            except BrokenPromise:
                return []
        learner, last, prediction = self._copy(node), None, 0.0
        for edge in self._legal(node, inputs):
            with self._playing(node, edge):
                if edge.x is not last:
                    last, prediction = edge.x, learner.predict(edge.x)
                child = functools.partial(self._child, node, edge)
                options.append(Option(self._totals(node, edge, prediction), edge.room, child))
        return options

    def _legal(self, node: Node, inputs: Array | None) -> list[Edge]:
        """The legal moves on these inputs, or on the listed ones, which are remembered."""
        here, edges = node.state.edge, []
        if inputs is None and here.position in self._edges:
            return self._edges[here.position]
        for x in self._inputs if inputs is None else inputs:
            for y in self.problem.extreme_labels:
                meter.steps += 5
                try:
                    state = self.problem.step(here.state, x[None], np.array([y]))
                except (BrokenPromise, Undecided) as error:
                    self.unjudged += isinstance(error, Undecided)
                    continue
                position = self.problem.position(state) if inputs is None else None
                edges.append(Edge(x, y, state, position, self.problem.room(state)))
        if inputs is None:
            self._edges[here.position] = edges
        return edges

    def _copy(self, node: Node) -> OnlinePlayer:
        learner: OnlinePlayer = self.setup.player(0, restore(node.state.learner))
        learner.round = node.depth
        return learner

    def _totals(self, node: Node, edge: Edge, prediction: float) -> tuple[float, ...]:
        if (gains := self._gains.get(key := (id(edge), prediction))) is None:
            meter.steps += 5
            arrays = edge.x[None], np.array([edge.y]), np.array([prediction])
            every = self.problem.gains(node.state.edge.state, *arrays)
            gains = tuple(every[n][0].item() if n in every else np.nan for n in self.names)
            if edge.position is not None:
                self._gains[key] = gains
        return tuple(a + b for a, b in zip(node.totals, gains, strict=True))

    def _child(self, node: Node, edge: Edge) -> Node | None:
        with self._playing(node, edge):
            learner = self._copy(node)
            prediction = learner.predict(edge.x)
            learner.update(edge.x, edge.y)
            path = Path(node.state, edge, saved := snapshot(learner.instance))
            totals = self._totals(node, edge, prediction)
            return Node(node.depth + 1, totals, (saved, edge.position), 400 + len(saved), path)
        return None

    @contextlib.contextmanager
    def _playing(self, node: Node, edge: Edge) -> Iterator[None]:
        try:
            yield
        except Undecided:
            self.unjudged += 1
        except Fault as fault:
            fault.script = _script(Path(node.state, edge, b""))
            raise


def _script(path: Path) -> Script:
    edges = []
    while path.before is not None:
        edges.append(path.edge)
        path = path.before
    return Script((np.array([e.x for e in edges[::-1]]), np.array([e.y for e in edges[::-1]])))
