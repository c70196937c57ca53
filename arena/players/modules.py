"""Running a user's file as a module of its own, always from its present text."""

from __future__ import annotations

import contextlib
import hashlib
import importlib
import os
import sys
import types
from collections.abc import Iterator
from pathlib import Path

_added: list[str] = []
"""The folders that arena has put at the end of the path, the latest first."""


@contextlib.contextmanager
def _searching(folder: str) -> Iterator[None]:
    """Let imports find what lies in the folder, and leave no bytecode there to go stale."""
    writes, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    # One submission must not find its helpers in the folder of another.
    sys.path[:] = [folder, *(each for each in sys.path if each not in _added)]
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.dont_write_bytecode = writes
        sys.path.remove(folder)
        # Methods may import their neighbours later, but must not shadow an installed package.
        if folder not in sys.path:
            _added[:] = [folder, *(each for each in _added if each != folder)]
        sys.path += _added


def run_file(path: Path) -> types.ModuleType:
    source = path.read_bytes()
    module = types.ModuleType(f"arena_file_{hashlib.sha256(bytes(path) + source).hexdigest()[:16]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    # Another folder may hold other helpers under the same names, and methods import some late.
    _forget(set(sys.modules), _added)
    known = set(sys.modules)
    try:
        with _searching(str(path.parent)):
            exec(compile(source, str(path), "exec", dont_inherit=True), vars(module))
    finally:
        _forget(sys.modules.keys() - known, [str(path.parent)])
    return module


def _forget(names: set[str], folders: list[str]) -> None:
    """Unload those of the modules that were found in one of the folders."""
    prefixes = tuple(folder + os.sep for folder in folders)
    for name in names if folders else ():
        file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
        if isinstance(file, str) and file.startswith(prefixes):
            tops = [os.path.join(folder, name.partition(".")[0]) for folder in folders]
            if any(file == f"{top}.py" or file.startswith(top + os.sep) for top in tops):
                del sys.modules[name]


def import_module(name: str) -> types.ModuleType:
    """An installed module, or one in the current folder."""
    top = name.partition(".")[0]
    if not (Path(f"{top}.py").is_file() or Path(top).is_dir()):
        return importlib.import_module(name)
    with _searching(os.getcwd()):
        return importlib.import_module(name)
