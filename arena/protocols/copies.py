"""Copies of a learner in mid-match. They only propose: a fresh replay decides every verdict."""

from __future__ import annotations

import io
import pickle
import types
from typing import Any

from arena.model.meter import meter
from arena.model.problem import Problem
from arena.protocols.learners import OnlineSeat
from arena.protocols.seats import Entrant

# What every copy shares with its original, by identity. Holding them keeps their ids unique.
_shared: dict[int, object] = {}


class Uncopyable(Exception):
    """The learner holds something that a copy could not own, such as a closure or a lock."""


def _lookup(key: int) -> object:
    return _shared[key]


class _Pickler(pickle.Pickler):
    def reducer_override(self, obj: Any) -> Any:
        if obj is _lookup:
            return NotImplemented
        if isinstance(obj, types.FunctionType) and (
            obj.__closure__ or "<locals>" in obj.__qualname__
        ):
            raise Uncopyable
        if isinstance(obj, type | types.FunctionType | types.ModuleType | Problem | Entrant):
            _shared[id(obj)] = obj
            return _lookup, (id(obj),)
        return NotImplemented


def snapshot(thing: object) -> bytes:
    """The thing's whole state, valid in this process only. Equal bytes mean equal behaviour."""
    file = io.BytesIO()
    try:
        _Pickler(file, protocol=5).dump(thing)
    except Exception as error:
        raise Uncopyable from error
    meter.steps += 3 + file.tell() / 4000
    return file.getvalue()


def restore(like: OnlineSeat, saved: bytes, rounds: int) -> OnlineSeat:
    """A seat of the same kind as `like`, for the learner saved after that many rounds."""
    meter.steps += 3 + len(saved) / 4000
    try:
        # These bytes were made by `snapshot` in this process; none come from a file.
        player = pickle.loads(saved)
    except Exception as error:
        raise Uncopyable from error
    seat = OnlineSeat(like.entrant, like.problem, 0, player)
    seat.round = rounds
    return seat
