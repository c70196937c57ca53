"""Hypothesis chooses sizes between the rungs, and short structured sequences."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from arena.claims.parameters import COUNTS
from arena.model.errors import BrokenPromise, Undecided, UsageError
from arena.model.labelled import LabelledProblem
from arena.model.meter import meter
from arena.model.numbers import Array
from arena.model.records import Moves
from arena.search.bench import Bench
from arena.search.stage import Stage

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

_DRAWN_BY_ENTRY = 16
_EXAMPLES = 25


def legal_moves(problem: LabelledProblem, least: int, most: int) -> SearchStrategy[Moves]:
    """Sequences that keep the promise. A label that would break it is replaced by the other."""
    from hypothesis import assume
    from hypothesis import strategies as st

    @st.composite
    def sequences(draw: Callable[[Any], Any]) -> Moves:
        menu = problem.propose(np.random.default_rng(draw(st.integers(0, 2**32))), 16)
        inputs: Any = st.sampled_from(range(16)).map(lambda row: menu.X[row])
        if (d := problem.domain.d) <= _DRAWN_BY_ENTRY:
            whole = menu.X.dtype.kind == "i"
            unit = 1 if whole else 1 / 16
            low, high = np.floor(menu.X.min() / unit), np.ceil(menu.X.max() / unit)
            entries = st.lists(
                st.integers(min(0, int(low)), max(1, int(high))), min_size=d, max_size=d
            )
            inputs = entries.map(lambda row: np.array(row) * unit) | inputs
        wanted = draw(st.lists(st.tuples(inputs, st.booleans()), min_size=least, max_size=most))
        state, rows, labels = problem.start(), [], []
        for x, flip in wanted:
            for y in problem.extreme_labels[:: -1 if flip else 1]:
                with contextlib.suppress(BrokenPromise, Undecided):
                    state = problem.step(state, problem.domain.read([x]), np.array([y]))
                    rows.append(x)
                    labels.append(y)
                    break
        assume(rows or not least)
        X: Array = np.array(rows, dtype=problem.domain.dtype).reshape(len(rows), problem.domain.d)
        moves = Moves(X, np.array(labels, dtype=menu.y.dtype))
        # Repeats are legal, and make up for the inputs that had no legal label.
        return moves if len(rows) >= least else moves.take(np.arange(least) % len(rows))

    return sequences()


def drawing(stage: Stage, benches: list[Bench], rng: np.random.Generator) -> Iterator[None]:
    import hypothesis
    from hypothesis import strategies as st

    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=_EXAMPLES,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.target],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(st.data())
    def attack(data: st.DataObject) -> None:
        meter.steps += 600
        above = data.draw(st.sampled_from(benches))
        point = dict(above.rung.point)
        for name in stage.open:
            if name in COUNTS:
                point[name] -= data.draw(st.integers(0, point[name] // 2))
        try:
            rung = stage.rung(point, above.rung.rank)
            bench = Bench(stage, stage.repriced(rung, above.price))
            moves = data.draw(legal_moves(bench.problem, 1, 10))
            repeats = data.draw(
                st.lists(st.integers(1, 40), min_size=len(moves.y), max_size=len(moves.y))
            )
            rows = np.repeat(np.arange(len(moves.y)), repeats if data.draw(st.booleans()) else 1)
            rows = np.resize(rows, max(len(rows), min(2 * bench.needed, bench.affordable(32))))
            reading = bench.offer(moves.take(rows), data.draw(st.integers(0, 2**32)))
        except UsageError:
            return
        if reading and reading.nearness > -np.inf:
            hypothesis.target(reading.nearness)

    while True:
        with contextlib.suppress(hypothesis.errors.Unsatisfiable, hypothesis.errors.Flaky):
            hypothesis.seed(int(rng.integers(2**48)))(attack)()
        yield
