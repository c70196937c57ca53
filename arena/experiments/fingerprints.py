"""What is known of a piece of work before it runs: its settings, and the files that they name.

No plugin is run to find a fingerprint, and none depends on where the scenario or the rubric lies.
`recall` adds what the work then reads.
"""

from __future__ import annotations

import functools
import hashlib
import importlib.machinery
import importlib.metadata
import importlib.util
import json
import os
import platform
from collections.abc import Mapping
from pathlib import Path
from uuid import uuid4

import attrs

from arena.players.files import file_named, versions
from arena.players.plugins import Plugin, registered, split_path
from arena.workers.reads import content_of


def fingerprint(*parts: object) -> str:
    """A key for these values, records and plugins, under this engine and these versions."""
    return digest([versions(), platform.python_version_tuple()[:2], _engine(), essence(parts)])


@functools.cache
def _engine() -> str:
    """A process goes on with the engine that it imported, so one hash serves it throughout."""
    return _package(Path(__file__).parents[1])


def digest(value: object) -> str:
    """A key for JSON alone."""
    return _hash(json.dumps(value, sort_keys=True).encode())


def essence(value: object) -> object:
    """The value as JSON, with each plugin and file replaced by a hash of its content."""
    if isinstance(value, Plugin):
        # Two files of the same text have other neighbours, so the name has its folders.
        return [value.name, _code(value), essence(value.options), essence(value.binding)]
    if attrs.has(kind := type(value)):
        return [essence(getattr(value, name)) for name in attrs.fields_dict(kind)]
    if isinstance(value, Mapping):
        return {str(name): essence(value[name]) for name in sorted(value)}
    if isinstance(value, list | tuple):
        return [essence(each) for each in value]
    if isinstance(value, frozenset):
        return sorted(value)
    if file := file_named(value):
        return [split_path(str(value))[1], content_of(file)]
    return value if isinstance(value, int | float | str) else repr(value)


def _code(plugin: Plugin) -> object:
    if plugin.file:
        return essence(plugin.source)
    if not isinstance(plugin.source, str):
        return _code(attrs.evolve(plugin, source=plugin.address)) if plugin.address else uuid4().hex
    target = min(registered(plugin.kind).get(plugin.source) or [plugin.source])
    top = target.partition(":")[0].partition(".")[0]
    if not top.isidentifier():
        return target
    here = importlib.machinery.PathFinder.find_spec(top, [os.getcwd()])
    spec = here if here and here.origin else importlib.util.find_spec(top) or here
    if spec and spec.submodule_search_locations:
        return [target, *(_package(Path(each)) for each in spec.submodule_search_locations)]
    if spec and spec.origin and os.path.isfile(spec.origin):
        return [target, content_of(Path(spec.origin))]
    return target


def _package(folder: Path) -> str:
    return _hash("".join(map(content_of, sorted(folder.rglob("*.py")))).encode())


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
