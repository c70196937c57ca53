"""A game tree with the objective on it. The exhaustive search and the beam search share it."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence

import numpy as np

from arena.basics.meter import meter
from arena.basics.numbers import Array
from arena.match.tape import Tape
from arena.match.trees import Node, Tree, Unlisted
from arena.model.protocol import defines
from arena.players.copies import Uncopyable
from arena.search.searches import new_seed
from arena.search.target import Target

_COPIED_ROUND = 200


def can_walk(target: Target) -> bool:
    """A round on copies costs many plain ones, and a walk that never ends finds nothing."""
    protocol = target.fixture.protocol
    if target.objective is None or defines(protocol, "can_freeze"):
        return False
    return bool(protocol.questions) or target.affordable(_COPIED_ROUND) >= target.needed


class Walk:
    def __init__(self, target: Target, rng: np.random.Generator) -> None:
        self.target = target
        self.tree = Tree(target.fixture, new_seed(rng), sorted(target.measures))
        self.has_offered, self._agreed = False, True
        self.widths: list[int] = []
        """How many nodes each layer has, up to the one that is being expanded."""
        self.expanded = 0

    @contextlib.contextmanager
    def guarded(self) -> Iterator[None]:
        """Ends the walk if the learner cannot be copied, or if a copy fails."""
        with contextlib.suppress(Uncopyable, Unlisted), self.target.watching(self.tree.seed):
            yield

    @property
    def has_gaps(self) -> bool:
        return bool(self.tree.unjudged) or not self._agreed

    def scores(self, totals: Sequence[tuple[float, ...]], depth: int) -> Array:
        """By how much the claim fails with each of these totals, if the match ends here."""
        assert self.target.objective is not None
        meter.steps += 6
        curves = dict(zip(self.tree.names, np.array(totals, dtype=float).T, strict=True))
        return self.target.objective.compare(curves | {"T": depth}).scores

    def offer(self, node: Node) -> None:
        """Have a fresh learner play the way to this node, and see that the copies agreed."""
        self.has_offered = True
        if overrun := self.tree.overrun:
            self.tree.overrun = None
            self.target.note_overrun(overrun)
        attempt = self.target.offer(Tape.of(node.state.rounds), self.tree.seed)
        if attempt is None:
            self._agreed = False
        elif attempt.tape.rounds == node.depth:
            fresh = [attempt.trace.measures[name] for name in self.tree.names]
            self._agreed &= np.allclose(np.array(fresh, float), np.array(node.totals, float))
