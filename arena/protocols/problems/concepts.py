"""Realizable problems: Nature promises that some concept of a class fits every label."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Hashable, Iterable, Iterator
from typing import Any, ClassVar

import numpy as np

from arena.kit import Array, BrokenPromise, Interval, Undecided, Unfit, read_only, spend
from arena.protocols.parts.interfaces import Distribution, Hypothesis
from arena.protocols.parts.transcripts import Moves, join
from arena.protocols.parts.versions import VersionSpaces
from arena.protocols.problems.labelled import LabelledProblem

MOST_CONCEPTS = 200_000
MOST_CELLS = 2**25


class Seen:
    """The state of a realizable game: the examples so far, and a concept that fits them."""

    __slots__ = ("_before", "_latest", "declared", "space", "witness", "witnesses")

    def __init__(self, witness: Any, latest: Moves, before: Seen | None = None) -> None:
        self.witness = witness
        self.declared = False
        self.space: int | None = None
        """The version space, from the round on in which a search asks for it."""
        self.witnesses: dict[int, Any] | None = None
        """A concept in each version space that the search has met since."""
        self._latest = latest
        self._before = before

    @property
    def examples(self) -> Moves:
        if self._before is not None:
            parts, node = [], self
            while node._before is not None:
                parts.append(node._latest)
                node = node._before
            self._latest, self._before = join(node._latest, *reversed(parts)), None
        return self._latest


class ConceptClass(LabelledProblem):
    """A class needs a `domain`, and either `consistent` or `concepts`. The rest has defaults."""

    offers: ClassVar[tuple[str, ...]] = ("table", "size", "vc", "littlestone")
    is_realizable: ClassVar[bool] = True

    def consistent(self, X: Array, y: Array) -> Any:
        """A concept that fits all the examples, of which there may be none; or None.

        Raises `Undecided` rather than guess. The engine checks a concept before it believes it.
        """
        if self.domain.size is None or len(self.labels) > 2:
            return next((c for c in self._listed if self.agrees(c, X, y).all()), None)
        rows = (self.table[:, self.domain.index(X)] == (y == self.labels[1])).all(axis=1)
        return self._distinct[0][int(rows.argmax())] if rows.any() else None

    def concepts(self) -> Iterable[Any]:
        """Every concept. Repeats do no harm. By default they are found through `consistent`."""
        if type(self).consistent is ConceptClass.consistent:
            raise Unfit(f"{self.name} must define `consistent` or `concepts`.")
        points = self.domain.points()
        unfinished = [(0, self.start().witness)]
        while unfinished:
            fixed, concept = unfinished.pop()
            yield concept
            labels = concept.predict(points)
            for i, label in itertools.product(range(fixed, len(points)), self.labels):
                if label != labels[i]:
                    other = self.consistent(points[: i + 1], np.r_[labels[:i], label])
                    if other is not None:
                        unfinished.append((i + 1, other))

    def count(self) -> int | None:
        """How many concepts `concepts` gives at most, if that is known without listing them."""
        return None

    def contains(self, concept: object) -> bool:
        """Is this object certainly a concept of the class? False where it is not recognised."""
        return False

    def agrees(self, concept: Any, X: Array, y: Array) -> Array:
        """For each example, does the concept account for it?"""
        return np.asarray(concept.predict(X) == y)

    def random_concept(self, rng: np.random.Generator) -> Any:
        """A target. The extreme ones should come up often."""
        if type(self).consistent is ConceptClass.consistent:
            return self._listed[rng.integers(len(self._listed))]
        state = self.start()
        for x in self.domain.sample(rng, int(rng.integers(1, 12))):
            try:
                state = self.step(state, x[None], rng.choice(self.labels, size=1))
            except (BrokenPromise, Undecided):
                continue
        return state.witness

    def inputs(self, concept: Any, rng: np.random.Generator, count: int) -> Array:
        """Independent legal inputs for this target: both labels, and many near its boundary."""
        return self.domain.sample(rng, count)

    # The class as a table

    @functools.cached_property
    def _listed(self) -> list[Any]:
        points = self.domain.size or 1
        most, count = min(MOST_CONCEPTS, MOST_CELLS // points), self.count()
        listed = [] if (count or 1) > most else list(itertools.islice(self.concepts(), most + 1))
        if not 0 < len(listed) <= most:
            raise Unfit(
                f"{self.name} is too large to enumerate: it has "
                f"{f'up to {_large(count)}' if count else 'too many'} concepts on "
                f"{_large(points)} points, and the limit is {MOST_CONCEPTS:,} concepts and "
                f"{MOST_CELLS:,} cells."
            )
        return listed

    @functools.cached_property
    def _distinct(self) -> tuple[list[Any], Array]:
        if self.domain.size is None:
            raise Unfit(
                f"{self.name} cannot be enumerated: its domain {self.domain} is infinite. If a "
                f"parameter makes it finite, give that; `arena describe {self.name}` lists them."
            )
        if len(self.labels) > 2:
            raise Unfit(f"{self.name} has no truth table: it has {len(self.labels)} labels.")
        concepts, points = self._listed, self.domain.points()
        rows: dict[bytes, Any] = {}
        for concept in concepts:
            rows.setdefault(
                np.asarray(concept.predict(points) == self.labels[1]).tobytes(), concept
            )
        table = np.frombuffer(b"".join(rows), dtype=bool).reshape(len(rows), -1)
        return list(rows.values()), read_only(table.astype(np.int64))

    @functools.cached_property
    def table(self) -> Array:
        """A row for each distinct concept and a column for each point; 1 is the positive label."""
        return self._distinct[1]

    @functools.cached_property
    def version_spaces(self) -> VersionSpaces:
        return VersionSpaces(self.table)

    @functools.cached_property
    def size(self) -> int:
        return len(self.table)

    @functools.cached_property
    def vc(self) -> int:
        return self.version_spaces.vc

    @functools.cached_property
    def littlestone(self) -> int:
        return self.version_spaces.littlestone(self.version_spaces.everything)

    @functools.cached_property
    def _is_small(self) -> bool:
        """Is the table cheap enough for searches to use unasked, and does it tell what is legal?"""
        points, count = self.domain.size or math.inf, self.count()
        if len(self.labels) > 2 or type(self).agrees is not ConceptClass.agrees:
            return False
        if count is None:
            return points <= (256 if type(self).consistent is ConceptClass.consistent else 8)
        return points <= 256 and count <= 4096

    def _space(self, state: Seen) -> int:
        if state.space is None:
            state.space = self._narrowed(self.version_spaces.everything, *state.examples)
            state.witnesses = {state.space: state.witness}
        return state.space

    def _narrowed(self, space: int, X: Array, y: Array) -> int:
        for point, label in set(zip(self.domain.index(X).tolist(), y.tolist(), strict=True)):
            space = self.version_spaces.split(space, point)[label == self.labels[1]]
        return space

    # The problem that the class makes

    @functools.cached_property
    def _blank(self) -> Seen:
        nothing = Moves(np.zeros((0, self.domain.d), self.domain.dtype), np.zeros(0, np.int64))
        if (concept := self.consistent(*nothing)) is None:
            raise Unfit(f"{self.name} has no concept at these parameters.")
        return Seen(concept, nothing)

    def start(self, target: Any = None) -> Seen:
        if target is None or not self.contains(target):
            return Seen(self._blank.witness, self._blank.examples)
        state = Seen(target, self._blank.examples)
        state.declared = True
        return state

    def step(self, state: Seen, X: Array, y: Array) -> Seen:
        if state.witnesses is None or state.declared:
            return self._checked_step(state, X, y)
        # A game tree comes to a version space in many ways, and one witness serves them all.
        spend(1 + len(y) / 20)
        if not (space := self._narrowed(self._space(state), X, y)):
            raise self._unrealizable()
        if space not in state.witnesses:
            state.witnesses[space] = self._checked_step(state, X, y).witness
        after = Seen(state.witnesses[space], Moves(X, y), state)
        after.space, after.witnesses = space, state.witnesses
        return after

    def _unrealizable(self) -> BrokenPromise:
        return BrokenPromise(f"no concept of {self.name} fits all its labels")

    def _checked_step(self, state: Seen, X: Array, y: Array) -> Seen:
        spend(3 + X.size / 4000)
        if self.agrees(state.witness, X, y).all():
            # A declared target never changes, so the examples need not be kept.
            return state if state.declared else Seen(state.witness, Moves(X, y), state)
        if state.declared:
            raise BrokenPromise(f"its labels are not those of its target, {state.witness}")
        examples = join(state.examples, Moves(X, y))
        spend(4 + self.effort + examples.X.size / 1000)
        witness = self.consistent(*examples)
        if witness is None:
            raise self._unrealizable()
        if not self.agrees(witness, *examples).all():
            raise Undecided(f"the concept that {self.name} found does not fit the exact numbers")
        return Seen(witness, examples)

    def witness(self, state: Seen) -> Any:
        return state.witness

    def ranges(self, role: str) -> dict[str, Interval]:
        ranges = super().ranges(role)
        if role == "fit":
            return ranges | {"excess_risk": ranges["risk"]} if self.counts_mistakes else ranges
        sided = ("false_positives", "false_negatives") if len(self.labels) == 2 else ()
        return ranges | dict.fromkeys(sided, Interval(0, 1))

    def gains(self, state: Any, X: Array, y: Array, predictions: Array) -> dict[str, Array]:
        gains = super().gains(state, X, y, predictions)
        if len(self.labels) == 2:
            wrong = gains.get("mistakes", 1)
            gains["false_positives"] = wrong * (predictions > y)
            gains["false_negatives"] = wrong * (predictions < y)
        return gains

    def least_risk(self, distribution: Distribution) -> float | None:
        return 0.0 if self.counts_mistakes else super().least_risk(distribution)

    def is_proper(self, hypothesis: Hypothesis) -> bool | None:
        if self.contains(getattr(hypothesis, "original", hypothesis)):
            return True
        whole = (self.domain.size or math.inf) <= 4096
        X = self.domain.points() if whole else self.domain.sample(np.random.default_rng(0), 256)
        try:
            self.step(self.start(), X, hypothesis.predict(X))
        except BrokenPromise:
            # Where a concept rules some inputs out, as a margin does, a misfit proves nothing.
            return False if type(self).agrees is ConceptClass.agrees else None
        except Undecided:
            return None
        return True if whole else None

    def propose(self, rng: np.random.Generator, count: int) -> Moves:
        return self.examples_for(self.random_concept(rng), rng, count)

    def some_target(self, rng: np.random.Generator) -> Any:
        """None for a class that proposes its examples in a way of its own."""
        return self.random_concept(rng) if type(self).propose is ConceptClass.propose else None

    def examples_for(self, target: Any, rng: np.random.Generator, count: int) -> Moves:
        if target is None:
            return self.propose(rng, count)
        X = self.inputs(target, rng, count)
        return Moves(X, target.predict(X))

    def fits(self, target: Any, X: Array, y: Array) -> Array:
        return super().fits(target, X, y) if target is None else self.agrees(target, X, y)

    def candidates(self, state: Seen, rng: np.random.Generator, count: int) -> Array:
        if self._is_small and (self.domain.size or math.inf) <= count:
            return rng.permutation(self.domain.points())
        varied = list(itertools.islice(self._variations(state.examples, rng), count // 3))
        fresh = self.inputs(state.witness, rng, count - len(varied))
        return np.vstack([*varied, fresh]).astype(self.domain.dtype)

    def _variations(self, past: Moves, rng: np.random.Generator) -> Iterator[Array]:
        """The last input, its midpoint with the nearest of the other label, then neighbours."""
        X, y = past
        if not len(y):
            return
        yield X[-1]
        others = X[y != y[-1]][-64:]
        if len(others):
            total = X[-1] + others[np.abs(others - X[-1]).sum(axis=1).argmin()]
            yield total / 2 if X.dtype.kind == "f" else total // 2
        while True:
            spend(3)
            yield self.domain.near(X[-1 if rng.random() < 0.5 else rng.integers(len(y))], rng)

    def position(self, state: Seen) -> Hashable:
        if self._is_small:
            return self._space(state)
        return frozenset((x.tobytes(), y) for x, y in zip(*state.examples, strict=True))

    def room(self, state: Seen) -> float:
        return math.log2(max(1, self._space(state).bit_count())) if self._is_small else 0.0


def _large(number: int) -> str:
    return f"{number:,}" if number < 10**24 else f"about 2^{math.log2(number):.0f}"
