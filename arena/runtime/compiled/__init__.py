"""`--compiled`: an online learner's own methods, run through numba.

The interpreted loop stays the reference. It plays short blocks, plays again any block in which
something goes wrong, and confirms every counterexample.
"""

from __future__ import annotations

import contextlib
import importlib.util

import attrs
import numpy as np

from arena.model.errors import Fault, Misfit, UsageError
from arena.model.labelled import LabelledProblem
from arena.model.labels import read_labels
from arena.model.meter import meter
from arena.model.numbers import Array
from arena.protocols.learners import OnlineSeat
from arena.protocols.seats import Entrant
from arena.runtime.adapters import is_adapter

_SHORTEST_BLOCK = 8
_ROUNDS_A_STEP = 25
_tried: set[object] = set()


def compiled_entrant(entrant: Entrant, problem: LabelledProblem) -> Entrant:
    """Raises `Misfit`, with the line, for a learner that numba cannot compile."""
    if importlib.util.find_spec("numba") is None:
        raise UsageError("--compiled needs numba: install arena with its extra `compiled`.")
    if is_adapter(entrant.factory):
        raise Misfit(f"{entrant.name} is another library's estimator, and cannot be compiled.")
    if entrant.factory not in _tried:
        # A constructor that fails will fail again in the match, where that is reported.
        with contextlib.suppress(Fault):
            seat = OnlineSeat(entrant, problem, 0)
            X = problem.domain.read(np.zeros((0, problem.domain.d)))
            _run(seat, X, np.array(problem.extreme_labels)[:0])
        _tried.add(entrant.factory)
    return attrs.evolve(entrant, block_loop=_play)


def _play(seat: OnlineSeat, X: Array, y: Array) -> Array:
    predictions = _run(seat, X, y) if len(y) >= _SHORTEST_BLOCK else None
    if predictions is None:
        return seat.interpret(X, y)
    meter.steps += _SHORTEST_BLOCK + len(y) * seat.entrant.price / _ROUNDS_A_STEP
    seat.round += len(y)
    return predictions


def _run(seat: OnlineSeat, X: Array, y: Array) -> Array | None:
    """The checked predictions; or None, with the learner as it was, if anything went wrong."""
    with meter.pause():
        from arena.runtime.compiled.bridge import bridge_for

        bridge = bridge_for(seat.entrant.factory)
        names, before = bridge.state_of(seat.player)
        loop = bridge.loop(names, before, X, y)
    arrays = [(a, a.copy()) for a in before if isinstance(a, np.ndarray) and a.flags.writeable]
    coins = [(g, g.bit_generator.state) for g in before if isinstance(g, np.random.Generator)]
    try:
        outputs, after = loop(before, X, y)
        predictions = read_labels(seat.spoken, outputs, len(y))
    except Exception:
        for array, copy in arrays:
            array[...] = copy
        for generator, state in coins:
            generator.bit_generator.state = state
        return None
    for name, value in zip(names, after, strict=True):
        if name in bridge.assigned:
            object.__setattr__(seat.player, name, value)
    return predictions
