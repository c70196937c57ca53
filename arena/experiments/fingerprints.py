"""Keys for stored work, which change whenever anything that it depends on does.

No plugin is run to find its key, and no key depends on where a file lies.
"""

from __future__ import annotations

import ast
import contextlib
import functools
import hashlib
import importlib.machinery
import importlib.metadata
import importlib.util
import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from uuid import uuid4

import attrs

from arena.players.plugins import SUFFIXES, Plugin, registered, split_path


@functools.cache
def versions() -> dict[str, str]:
    return {name: importlib.metadata.version(name) for name in ("learning-arena", "numpy", "scipy")}


def fingerprint(*parts: object) -> str:
    """A key for these values, records and plugins, under this engine and these versions."""
    engine = _package(Path(__file__).parents[1])
    return digest([versions(), engine, essence(parts)])


def digest(value: object) -> str:
    """A key for JSON alone."""
    return _hash(json.dumps(value, sort_keys=True).encode())


def essence(value: object) -> object:
    """The value as JSON, with each plugin and file replaced by a hash of its content."""
    if isinstance(value, Plugin):
        return [value.short_name, _code(value), essence(value.options), essence(value.binding)]
    if attrs.has(kind := type(value)):
        return [essence(getattr(value, name)) for name in attrs.fields_dict(kind)]
    if isinstance(value, Mapping):
        return {str(name): essence(value[name]) for name in sorted(value)}
    if isinstance(value, list | tuple):
        return [essence(each) for each in value]
    if files := files_named(value):
        return [split_path(str(value))[1], *map(content_of, files)]
    return value if isinstance(value, int | float | str) else repr(value)


def files_named(value: object) -> list[Path]:
    """The file that a full path names, and if it is Python, the neighbours that it imports."""
    if not (isinstance(value, str) and os.path.isabs(value)):
        return []
    path = split_path(value)[0] or Path(value)
    found = [path] if os.path.isfile(path) else []
    for file in found:
        for name in _imports(file) if file.suffix in SUFFIXES else ():
            beside = [path.parent / f"{name}.py", *sorted((path.parent / name).rglob("*.py"))]
            found += [each for each in beside if each.is_file() and each not in found]
    return found


def _imports(file: Path) -> Iterator[str]:
    """Of a notebook, or with a relative import, any file of the folder may be one."""
    if file.suffix != ".py":
        yield from (each.stem for each in sorted(file.parent.glob("*.py")))
        return
    with contextlib.suppress(SyntaxError, ValueError, RecursionError):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module.partition(".")[0]
            elif isinstance(node, ast.ImportFrom):
                yield str(file.parents[node.level - 1])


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
        # The neighbours of an installed module are all the other installed packages.
        return [target, essence(spec.origin) if spec is here else content_of(Path(spec.origin))]
    return target


def _package(folder: Path) -> str:
    return _hash("".join(map(content_of, sorted(folder.rglob("*.py")))).encode())


def content_of(file: Path) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
