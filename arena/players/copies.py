"""Copies: of a value that changes hands, and of a player or a protocol in mid-match.

The second kind only propose: a fresh replay decides every verdict.
"""

from __future__ import annotations

import collections
import io
import pickle
import types
from collections.abc import Callable
from copy import deepcopy
from typing import Any

import numpy as np

from arena.basics.meter import meter
from arena.model.problem import Problem
from arena.players.calls import PlayerSpec

ATOMS = {int, float, bool, str, types.NoneType, np.int64, np.float64, np.bool_}
"""Values that nobody can change."""

_CONTAINERS = (tuple, list, dict, set, collections.deque, bytearray, np.ndarray)
"""Any other object may be an oracle, and is handed over as it is."""
_MUTABLE = frozenset(_CONTAINERS) - {tuple}
_ARRAY_STEPS = 0.25
_SHARED_KINDS = (type, types.FunctionType, types.ModuleType, Problem, PlayerSpec)
"""A match changes none of these, so a copy has the very same ones."""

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
        if isinstance(obj, _SHARED_KINDS):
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


def shallow(thing: Any) -> Any:
    """A quick copy, which shares whatever lies deeper than its own lists, sets and arrays."""
    if hasattr(thing, "__copy__"):
        return thing.__copy__()
    other = object.__new__(type(thing))
    other.__dict__ = {
        name: value.copy() if type(value) in _MUTABLE else value
        for name, value in vars(thing).items()
    }
    return other


def _extra_arrays(saved: bytes) -> int:
    """About how many arrays and objects it holds beyond a few: each ends in the opcode REDUCE."""
    return max(0, saved.count(pickle.REDUCE + pickle.MEMOIZE) - 16)


def owned(value: Any) -> Any:
    """A copy that can be changed without harm to the record."""
    return value.copy() if type(value) is np.ndarray else _copied(value, owned)


def _copied(value: Any, copy: Callable[[Any], Any]) -> Any:
    if (kind := type(value)) is list or kind is tuple:
        meter.steps += len(value) / 100
        if ATOMS.issuperset(map(type, value)):
            return value[:]
        return kind([each if type(each) in ATOMS else copy(each) for each in value])
    if kind is set:
        return value.copy()
    if kind is dict:
        return {key: copy(each) for key, each in value.items()}
    return deepcopy(value) if isinstance(value, _CONTAINERS) else value


def lent(value: Any) -> Any:
    """A copy for the learner. Its arrays are read-only, as the contract has it."""
    if type(value) is not np.ndarray:
        return _copied(value, lent)
    value = value.copy()
    value.setflags(False)
    return value
