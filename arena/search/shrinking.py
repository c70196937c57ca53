"""Making a sequence shorter, smaller and plainer, while a fresh learner still fails on it."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

import numpy as np

from arena.claims.claim import Always
from arena.claims.parameters import COUNTS
from arena.model.errors import Undecided, UsageError
from arena.model.meter import meter
from arena.model.numbers import Array
from arena.model.records import Moves, Params
from arena.search.bench import Bench
from arena.search.jobs import Found
from arena.search.repeats import blocks, symbols
from arena.search.stage import Stage

_STEPS = 150_000
_REPLAYS = 60


class _Spent(Exception):
    pass


def same_finding(first: Found, second: Found) -> bool:
    causes = [found.fault.cause if found.fault else None for found in (first, second)]
    return causes[0] == causes[1]


def clutter(values: Array) -> tuple[int, float]:
    """How hard numbers are to read: first their digits, then their size."""
    digits = sum(np.count_nonzero(values != values.round(places)) for places in (0, 1, 2, 4))
    return int(digits), float(np.abs(values).sum())


def smaller_points(stage: Stage, point: Params) -> Iterator[dict[str, float]]:
    """The point with one open parameter at an earlier value. Given ones are never changed."""
    for name in stage.open:
        ladder, value = stage.scope.ladders[name], point[name]
        if name in COUNTS:
            values = sorted({int(ladder[0]), value // 2, value * 7 // 8, value - 1})
            yield from ({**point, name: each} for each in values if ladder[0] <= each < value)
        elif value in ladder:
            yield from ({**point, name: each} for each in ladder[: ladder.index(value)])


def shrink_sequence(stage: Stage, found: Found) -> Found:
    shrinker = _Shrinker(stage, found)
    with contextlib.suppress(_Spent):
        while True:
            before = shrinker.found
            shrinker.drop_harmless_rounds()
            # In a long match of few examples, plainer ones often end it sooner.
            if symbols(shrinker.moves).max() < 4 and len(shrinker.moves.y) > 200:
                shrinker.simplify_examples()
            shrinker.shorten_repeats()
            shrinker.lower_parameters()
            shrinker.delete_chunks()
            shrinker.simplify_examples()
            if shrinker.found is before:
                break
    return shrinker.found


class _Shrinker:
    def __init__(self, stage: Stage, found: Found) -> None:
        self.stage, self.found = stage, found
        self._benches: dict[str, Bench] = {}
        self._stop = meter.steps + max(_STEPS, _REPLAYS * len(self.moves.y) * stage.top_price)

    @property
    def moves(self) -> Moves:
        assert isinstance(self.found.counterexample.case, Moves)
        return self.found.counterexample.case

    @property
    def point(self) -> Params:
        return self.stage.point_of(self.found.counterexample)

    def _bench(self, point: Params) -> Bench:
        if (key := repr(point)) not in self._benches:
            rung = self.stage.repriced(self.stage.rung(point), self.stage.top_price)
            self._benches[key] = Bench(self.stage, rung)
        return self._benches[key]

    def attempt(self, moves: Moves, point: Params | None = None) -> bool:
        if meter.steps > self._stop:
            raise _Spent
        if not len(moves.y):
            return False
        points = [point or self.point]
        if "T" in self.stage.open and len(moves.y) < points[0]["T"]:
            points.insert(0, {**points[0], "T": len(moves.y)})
        for each in points:
            try:
                with contextlib.suppress(UsageError, Undecided):
                    bench = self._bench(each)
                    if self.found.fault or len(bench.whole(moves).y) <= len(moves.y):
                        bench.offer(moves, self.found.counterexample.seed)
            except Found as found:
                if same_finding(found, self.found) and self._size(found) < self._size(self.found):
                    self.found = found
                    return True
                if found.fault and found.fault.cause == "hang":
                    raise _Spent from None
        return False

    def _size(self, found: Found) -> tuple[float, ...]:
        """What shrinking lowers, so that it ends: the parameters, the length, then the clutter."""
        moves, params = found.counterexample.case, found.counterexample.params
        assert isinstance(moves, Moves)
        ladders = self.stage.scope.ladders
        sizes = [
            params[n] if n in COUNTS or params[n] not in ladders[n] else ladders[n].index(params[n])
            for n in self.stage.open
        ]
        values = np.unique(np.c_[moves.X, moves.y], axis=0)
        return sum(sizes), len(moves.y), len(values), *clutter(values)

    def drop_harmless_rounds(self) -> None:
        if self.found.fault:
            self.attempt(self.moves.take(slice(-1, None)))
        elif isinstance(self.stage.scope.statement, Always):
            costs = self._bench(self.point).replay(self.moves, self.found.counterexample.seed).costs
            if not (costs > 0).all():
                self.attempt(self.moves.take(costs > 0))

    def shorten_repeats(self) -> None:
        for start, period, times in reversed(blocks(self.moves)):
            least, first = 0, times
            while times > max(least, 3):
                # If not even one repeat can go, a bisection would be wasted.
                fewer = times - 1 if times == first else (least + times) // 2
                rounds = len(self.moves.y)
                cut = slice(start + fewer * period, start + times * period)
                if self.attempt(self.moves.take(np.delete(np.arange(rounds), cut))):
                    times = fewer
                else:
                    least = fewer + 1

    def delete_chunks(self) -> None:
        size = len(self.moves.y) // 2
        while size:
            start, names = len(self.moves.y) - size, symbols(self.moves)
            while start >= 0:
                # Inside a run of repeats every chunk is like the one before it.
                chunk = slice(start, start + size)
                repeated = np.array_equal(names[chunk], names[start + size : start + 2 * size])
                rows = np.delete(np.arange(len(self.moves.y)), chunk)
                if not repeated and self.attempt(self.moves.take(rows)):
                    names = symbols(self.moves)
                start = min(start, len(self.moves.y)) - size
            size = size - 1 if size < 4 else size // 2

    def lower_parameters(self) -> None:
        while any(self._project(point) for point in smaller_points(self.stage, self.point)):
            pass

    def _project(self, point: Params) -> bool:
        try:
            d = self._bench(point).problem.domain.d
        except UsageError:
            return False
        X, y = self.moves
        return any(self.attempt(Moves(X[:, kept], y), point) for kept in column_choices(X, d))

    def simplify_examples(self) -> None:
        problem = self._bench(self.point).problem
        name = 0
        while name <= (names := symbols(self.moves)).max():
            rows, (X, y) = names == name, self.moves
            x, label = X[rows.argmax()], y[rows.argmax()].item()
            earlier = [int((names == each).argmax()) for each in range(min(name, 3))]
            options = [(X[i], y[i]) for i in earlier]
            options += [(each, label) for each in problem.domain.simpler(x) if (each != x).any()]
            options += [(x, round(label))] * (label != round(label))
            name += not any(self._replace(rows, *option) for option in options)

    def _replace(self, rows: Array, x: Array, y: float) -> bool:
        X, labels = self.moves.X.copy(), self.moves.y.copy()
        X[rows], labels[rows] = x, y
        return self.attempt(Moves(X, labels))


def column_choices(X: Array, d: int) -> Iterator[Array]:
    """Ways to keep d of the columns: the first, the last, the busiest, or all but one."""
    columns = np.arange(X.shape[1])
    if d > len(columns):
        return
    yield columns[:d]
    if d < len(columns):
        yield columns[-d:]
        yield np.sort(np.argsort(-X.std(axis=0), kind="stable")[:d])
    if d == len(columns) - 1 and d <= 32:
        yield from (np.delete(columns, j) for j in range(1, d))
