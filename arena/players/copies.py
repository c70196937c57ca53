"""Copies of a player or a protocol in mid-match. They only propose: a fresh replay decides."""

from __future__ import annotations

import io
import pickle
import types
from typing import Any

from arena.model.meter import meter
from arena.model.problem import Problem
from arena.players.calls import PlayerSpec

_ARRAY_STEPS = 0.25

# What every copy shares with its original, by identity. Holding them keeps their ids unique.
_shared: dict[int, object] = {}


class Uncopyable(Exception):
    """It holds something that a copy could not own, such as a closure or a lock."""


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
        if isinstance(obj, type | types.FunctionType | types.ModuleType | Problem | PlayerSpec):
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
    saved = file.getvalue()
    meter.steps += 3 + len(saved) / 4000 + 2 * _ARRAY_STEPS * _extra_arrays(saved)
    return saved


def restore(saved: bytes) -> Any:
    meter.steps += 3 + len(saved) / 4000 + _ARRAY_STEPS * _extra_arrays(saved)
    try:
        # These bytes were made by `snapshot` in this process; none come from a file.
        return pickle.loads(saved)
    except Exception as error:
        raise Uncopyable from error


def _extra_arrays(saved: bytes) -> int:
    """About how many arrays and objects it holds beyond a few: each ends in the opcode REDUCE."""
    return max(0, saved.count(pickle.REDUCE + pickle.MEMOIZE) - 16)
