"""Running a user's file as Python would: under its own name, and with its own neighbours.

A command runs each file once, from its present text. The next command forgets those modules.
"""

from __future__ import annotations

import contextlib
import hashlib
import importlib
import importlib.machinery
import os
import pkgutil
import sys
import types
from collections.abc import Iterator
from pathlib import Path

from arena.players import statements


class _Imports:
    """What arena has done to `sys.path` and `sys.modules`."""

    def __init__(self) -> None:
        self.owns_process = False
        """In a worker nobody else imports, so nothing has to be given back."""
        self.files: dict[tuple[Path, bool], types.ModuleType] = {}
        self._folders: list[str] = []
        self._added: list[str] = []
        """Those of them that were not on the path before."""
        self._others: set[str] = set()
        """The top-level modules that were there before the command."""
        self._stale: set[str] = set()
        self._displaced: dict[str, types.ModuleType] = {}
        self._depth = 0

    @contextlib.contextmanager
    def command(self) -> Iterator[None]:
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1
            if not self._depth and self._folders:
                self._give_back()

    def _give_back(self) -> None:
        self._stale |= {name for name in list(sys.modules) if self.is_users(name)}
        self.files, self._folders = {}, []
        if not self.owns_process:
            for top in {name.partition(".")[0] for name in self._displaced}:
                self._stale -= set(_unload(top))
            sys.modules.update(self._displaced)
            # A learner that `play` returned may yet import a neighbour.
            sys.path[:] = [*(each for each in sys.path if each not in self._added), *self._added]
        self._displaced = {}

    def is_users(self, name: str) -> bool:
        """Was that module found only because arena looked beside a file?"""
        top = name.partition(".")[0]
        return top not in self._others and any(_lies_in(top, each) for each in self._folders)

    @contextlib.contextmanager
    def searching(self, folders: list[str], own: str) -> Iterator[None]:
        """Let imports find what lies in the folders, and leave no bytecode there to go stale."""
        if not self._folders:
            for name in self._stale:
                sys.modules.pop(name, None)
            self._stale, self._others = set(), set(sys.modules)
        importlib.invalidate_caches()
        names = {each.name for each in pkgutil.iter_modules(folders)}
        shadows = set(filter(_is_library, names))
        for name in (names - shadows | {own}) & sys.modules.keys():
            if name == own or not any(_lies_in(name, each) for each in folders):
                unloaded = _unload(name)
                self._displaced |= unloaded if name in self._others else {}
                self._others.discard(name)
        # One submission must not find its helpers in the folder of another.
        usual = [each for each in sys.path if each not in self._added]
        mine = [each for each in folders if each not in usual]
        earlier = [each for each in self._added if each in self._folders and each not in mine]
        self._folders += folders
        writes, sys.dont_write_bytecode, sys.path[:] = (
            sys.dont_write_bytecode,
            True,
            folders + usual,
        )
        try:
            yield
        finally:
            sys.dont_write_bytecode = writes
            own_path = [each for each in sys.path if each not in (*folders, *usual)]
            # Methods may import their neighbours later, but must not hide a library from arena.
            first, last = ([], mine) if shadows else (mine, [])
            sys.path[:] = [*first, *own_path, *usual, *last, *earlier]
            self._added = [*mine, *own_path, *earlier]
            for name in filter(self.is_users, shadows):
                _unload(name)


imports = _Imports()


def _lies_in(name: str, folder: str) -> bool:
    about = getattr(sys.modules.get(name), "__dict__", {})
    places = filter(None, [about.get("__file__"), *about.get("__path__", ())])
    return any(os.path.splitext(each)[0] == os.path.join(folder, name) for each in places)


def _is_library(name: str) -> bool:
    installed = [each for each in sys.path if each.endswith("-packages")]
    is_known = name in sys.stdlib_module_names or name in ("arena", "__main__")
    return is_known or bool(importlib.machinery.PathFinder.find_spec(name, installed))


def _unload(top: str) -> dict[str, types.ModuleType]:
    return {n: sys.modules.pop(n) for n in list(sys.modules) if n.partition(".")[0] == top}


def run_file(path: Path, *, as_is: bool = False) -> types.ModuleType:
    """`as_is` leaves out the file's demo, and goes on past a statement that fails."""
    with imports.command():
        if (path, as_is) not in imports.files:
            imports.files[path, as_is] = _run(path, as_is)
        return imports.files[path, as_is]


def _run(path: Path, as_is: bool) -> types.ModuleType:
    root, parts = path.parent, [path.stem]
    while (root / "__init__.py").is_file() and "." not in root.name and root != root.parent:
        root, parts = root.parent, [root.name, *parts]
    if "." in path.stem or _is_library(parts[0]):
        root, parts = path.parent, [f"arena_file_{hashlib.sha256(bytes(path)).hexdigest()[:16]}"]
    with imports.searching(list(dict.fromkeys(map(str, (path.parent, root)))), parts[0]):
        package, name = ".".join(parts[:-1]), ".".join(parts)
        if package:
            # A script may lie in a package that it does not need, and that does not load.
            with contextlib.suppress(Exception):
                importlib.import_module(package)
            if name in sys.modules:
                return sys.modules[name]
        spec = importlib.machinery.ModuleSpec(name, None, origin=str(path))
        module = sys.modules[name] = types.ModuleType(name)
        module.__file__, module.__package__, module.__spec__ = str(path), package, spec
        try:
            statements.run(path, vars(module), as_is)
        except BaseException:
            del sys.modules[name]
            raise
    return module


def import_module(name: str) -> types.ModuleType:
    """An installed module, or one in the current folder."""
    top = name.partition(".")[0]
    if top in sys.modules or not (Path(f"{top}.py").is_file() or Path(top).is_dir()):
        return importlib.import_module(name)
    with imports.command(), imports.searching([os.getcwd()], ""):
        module = importlib.import_module(name)
        # It was named as a module, so it stays loaded as any module does.
        imports._others.add(top)
        return module


def classes_in(module: types.ModuleType) -> list[type]:
    own = (each for each in vars(module).values() if isinstance(each, type))
    return list(dict.fromkeys(each for each in own if each.__module__ == module.__name__))
