"""All that happened in a match, and who was the first to act otherwise in another."""

from __future__ import annotations

import itertools
import numbers
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from arena.basics.errors import Party
from arena.basics.numbers import TOLERANCE, best_guesses
from arena.match.fixture import Fixture
from arena.match.playback import Playback
from arena.match.playing import read
from arena.match.referee import Event, Referee
from arena.match.tape import Tape

TWICE = "played the same match twice, with the same seed, differently"

Behaviour = Sequence[Event]

_PLAIN = (numbers.Number, np.ndarray, np.generic, str, list, tuple, set, Mapping, type(None))


class Breach(Exception):
    """The contract was broken. If the match was `unrepeatable`, the cause has yet to be named."""

    def __init__(
        self,
        deed: str,
        method: str | None = None,
        *,
        unrepeatable: bool = False,
        by_protocol: bool = False,
    ) -> None:
        self.deed, self.method = deed, method
        self.unrepeatable, self.by_protocol = unrepeatable, by_protocol


def behaviour(
    fixture: Fixture,
    tape: Tape,
    seed: int,
    steps: float,
    midway: Callable[[], object] | None = None,
) -> Behaviour:
    """All that happens in a match, with the measures last. It stops now and then for `midway`."""
    options: dict[str, Any] = {"steps": steps, "horizon": fixture.horizon, "record": True}
    referee = Referee(fixture, Playback(tape, seed), seed, strict=True, **options)
    if midway and (count := renewals(fixture, tape, seed, steps)):
        referee.pauses = dict.fromkeys((count // 2, count), midway)
    if midway:
        for t in sorted({tape.rounds // 3, tape.rounds // 2} - {tape.rounds}):
            referee.play(t)
            midway()
    referee.play(tape.rounds)
    final: Event = ("measures", "", best_guesses(read(referee)), None)
    return [*itertools.chain(*(referee.events or {}).values()), final]


def renewals(fixture: Fixture, tape: Tape, seed: int, steps: float) -> int:
    """How often the learner starts afresh within this match."""
    referee = Referee(fixture, Playback(tape, seed), seed, steps=steps, horizon=fixture.horizon)
    referee.play(tape.rounds)
    return referee.renewals


def same(first: Any, second: Any) -> bool:
    """Equal up to rounding. Objects of other types than numbers and containers are not compared."""
    if isinstance(first, Mapping) and isinstance(second, Mapping):
        return same(list(first.items()), list(second.items()))
    if isinstance(first, list | tuple) and isinstance(second, list | tuple):
        return len(first) == len(second) and all(map(same, first, second))
    if not (isinstance(first, _PLAIN) and isinstance(second, _PLAIN)):
        return True
    a, b = np.asarray(first), np.asarray(second)
    if a.shape == b.shape and {a.dtype.kind, b.dtype.kind} <= set("biuf"):
        # Most are equal to the bit, which is far quicker to see.
        return bool((a == b).all() or np.allclose(a, b, TOLERANCE, TOLERANCE, equal_nan=True))
    return a.shape == b.shape and (a.ndim > 0 or first == second)


def diverged(first: Behaviour, second: Behaviour) -> Party | None:
    """Once the learner has handed over an object, what the protocol does may be that object's."""
    has_object = False
    for a, b in itertools.zip_longest(first, second, fillvalue=("", "", None, None)):
        if not same(a[:3], b[:3]):
            return "learner" if has_object or {a[0], b[0]} & {"answer", "query"} else "protocol"
        has_object |= a[0] == "answer" and not isinstance(a[2], _PLAIN)
    return None
