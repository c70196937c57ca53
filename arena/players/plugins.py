"""From a plugin's name to its class: `registered-name`, `module:Class`, `file.py:Class`."""

from __future__ import annotations

import functools
import glob
import importlib.metadata
import inspect
import os
import pickle
import re
import sys
import types
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import attrs

from arena.model.errors import Misfit, UsageError, suggestion
from arena.model.meter import SLOT, meter
from arena.model.players import LEARNER_METHODS, NATURE_METHODS
from arena.model.problem import Problem
from arena.model.protocol import Protocol
from arena.players.adapters import adapted, is_foreign
from arena.players.calls import functions_of, having, needs, raised
from arena.players.modules import import_module, run_file

Kind = Literal["learner", "nature", "problem"]


@functools.cache
def _entry_points() -> importlib.metadata.EntryPoints:
    everything: Any = importlib.metadata.entry_points()
    groups = (
        everything.select(group=f"arena.{kind}s") for kind in ("learner", "nature", "problem")
    )
    return importlib.metadata.EntryPoints(point for group in groups for point in group)


def registered(kind: Kind) -> dict[str, set[str]]:
    """Each registered name, with the `module:Class` that every package claiming it gives."""
    names: dict[str, set[str]] = {}
    for point in _entry_points().select(group=f"arena.{kind}s"):
        names.setdefault(point.name, set()).add(point.value)
    return dict(sorted(names.items()))


@attrs.frozen(eq=False)
class Plugin:
    """A plugin that has been named, and not yet loaded. It can be sent to a worker."""

    kind: Kind
    name: str
    """As the user wrote it."""
    source: Any
    """A registered name, `module:Class`, an absolute path with or without a class, or an object."""
    options: Mapping[str, Any] = attrs.field(factory=dict)

    @classmethod
    def of(
        cls,
        kind: Kind,
        what: object,
        options: Mapping[str, Any] | None = None,
        folder: Path = Path(),
    ) -> Plugin:
        options = dict(options or {})
        if isinstance(what, Plugin):
            return attrs.evolve(what, options={**what.options, **options})
        if not isinstance(what, str | os.PathLike):
            if not (isinstance(what, type) or (kind == "learner" and is_foreign(what))):
                raise UsageError(
                    f"Name a {kind} or pass its class, not an instance of {type(what).__name__}: "
                    "the engine builds a fresh one for every match."
                )
            return cls(kind, getattr(what, "__name__", type(what).__name__), what, options)
        name = os.fspath(what)
        file, attribute = split_path(name)
        if file is not None:
            if not (folder / file).is_file():
                raise UsageError(f"There is no file {folder / file}.")
            source = os.path.abspath(folder / file) + (f":{attribute}" if attribute else "")
            return cls(kind, name, source, options)
        if ":" not in name and name not in (known := registered(kind)):
            raise UsageError(f"There is no {kind} {name!r}. {suggestion(name, known)}")
        return cls(kind, name, name, options)

    def __reduce__(self) -> tuple[Any, ...]:
        """A class that comes back from a worker must be the original, and not be rebuilt.

        cloudpickle would overwrite a notebook's class with methods that see old globals.
        """
        if isinstance(self.source, str):
            return Plugin, (self.kind, self.name, self.source, self.options)
        import cloudpickle

        token = next((t for t, known in list(_sent.items()) if known is self.source), uuid.uuid4())
        _sent[token] = self.source
        return _arrived, (self.kind, self.name, token, cloudpickle.dumps(self.source), self.options)

    @property
    def file(self) -> Path | None:
        return split_path(self.source)[0] if isinstance(self.source, str) else None

    @property
    def short_name(self) -> str:
        """The name without any folder, so that seeds do not depend on where a file lies."""
        return os.path.basename(self.name) if self.file else self.name

    @property
    def address(self) -> str | None:
        """Text from which a later run can load the plugin, if there is any."""
        if isinstance(self.source, str):
            return self.source
        if not isinstance(self.source, type) or "<locals>" in self.source.__qualname__:
            return None
        module = sys.modules.get(self.source.__module__)
        file = getattr(module, "__file__", None)
        if module is None or file is None or module.__name__ == "__main__":
            return None
        return f"{module.__name__ if module.__package__ else file}:{self.source.__qualname__}"

    def load(self, methods: Sequence[str] | None = None) -> Any:
        """The class. Running a player's module counts as a call to that player.

        For a Protocol, `methods` are those by which the player is known among a file's classes.
        """
        found = self._find(methods) if isinstance(self.source, str) else self.source
        if self.kind == "problem":
            if not (isinstance(found, type) and issubclass(found, Problem | Protocol)):
                raise UsageError(
                    f"{self.name} is not a subclass of arena.Protocol or of a problem class."
                )
        elif self.kind == "learner" and methods is None and is_foreign(found):
            return adapted(found, self.options)
        elif not isinstance(found, type):
            raise Misfit(f"{self.name} is not a class.")
        return found

    def _find(self, methods: Sequence[str] | None) -> Any:
        target = self.source
        if self.file is None and ":" not in target:
            target, *rivals = sorted(registered(self.kind).get(target) or [""])
            if not target:
                raise UsageError(f"The {self.kind} {self.name!r} is not installed here.")
            if rivals:
                options = " or ".join([target, *rivals])
                raise UsageError(f"Two packages register {self.name!r}. Write {options}.")
        where, attribute = (self.file, split_path(target)[1]) if self.file else target.split(":", 1)
        module = self._import(where)
        if not attribute:
            return self._only_candidate(module, methods)
        try:
            return functools.reduce(getattr, attribute.split("."), module)
        except AttributeError:
            classes = [name for name, value in vars(module).items() if inspect.isclass(value)]
            hint = suggestion(attribute, classes)
            raise Misfit(f"{self.name}: there is no class {attribute!r}. {hint}") from None

    def _import(self, where: Path | str) -> types.ModuleType:
        if isinstance(where, str) and not all(map(str.isidentifier, where.split("."))):
            raise UsageError(f"{self.name!r} is not a name, module:Class or file.py:Class.")
        side: Literal["learner", "nature"] = "learner" if self.kind == "learner" else "nature"
        outer = meter.enter(SLOT[side])
        try:
            return run_file(where) if isinstance(where, Path) else import_module(where)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            if isinstance(error, ModuleNotFoundError) and f"{where}.".startswith(f"{error.name}."):
                raise UsageError(f"{self.name}: there is no module {error.name!r}.") from None
            fault = raised(side, f"Loading {self.short_name}", error)
            raise (UsageError(fault.message) if self.kind == "problem" else fault) from error
        finally:
            meter.calls[SLOT[side]] = outer

    def _only_candidate(self, module: types.ModuleType, wanted: Sequence[str] | None) -> type:
        usual = LEARNER_METHODS if self.kind == "learner" else NATURE_METHODS
        methods = [wanted] if wanted else list(usual.values())
        classes = {
            value
            for name, value in vars(module).items()
            if isinstance(value, type) and value.__module__ == module.__name__
            if not name.startswith("_")
        }
        own = {each for each in classes if not issubclass(each, Problem | Protocol)}
        if self.kind == "problem":
            fitting = list(classes - own)
        else:
            fitting = [c for c in own if any(having(c, each) for each in methods) or is_foreign(c)]
            # Methods that are named after a Protocol's own moves and questions are in no table.
            if not fitting and self.kind == "nature":
                fitting = [c for c in own if any(map(_takes_game, functions_of(c)))]
            elif not fitting and not wanted:
                fitting = [each for each in own if hasattr(each, "claims")]
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            names = sorted(each.__name__ for each in fitting)
            raise Misfit(
                f"{self.name} holds several {self.kind}s: {', '.join(names)}. "
                f"Name one, as in {self.name}:{names[0]}."
            )
        for each in sorted(own, key=lambda each: each.__name__) if self.kind != "problem" else ():
            for first, *rest in methods:
                if rest and hasattr(each, first):
                    raise Misfit(f"{self.name}: {each.__name__} has `{first}`, but no `{rest[0]}`.")
        due = "arena.Protocol or a problem as base" if self.kind == "problem" else needs(methods)
        raise Misfit(f"{self.name} holds no {self.kind}: a class needs {due}.")


def _takes_game(function: types.FunctionType) -> bool:
    return function.__code__.co_varnames[1 : function.__code__.co_argcount] == ("game",)


_sent: dict[uuid.UUID, object] = {}


def _arrived(kind: Kind, name: str, token: uuid.UUID, packed: bytes, options: Any) -> Plugin:
    if token not in _sent:
        _sent[token] = pickle.loads(packed)
    return Plugin(kind, name, _sent[token], options)


def split_path(text: str) -> tuple[Path | None, str]:
    """The file and the class in `file.py:Class`. The file is None if the text names none."""
    if text.endswith(".py"):
        return Path(text), ""
    file, _, attribute = text.rpartition(":")
    return (Path(file), attribute) if file.endswith(".py") else (None, "")


def expanded(name: str, folder: Path = Path()) -> list[str]:
    """The names that a pattern such as `submissions/*.py:Learner` stands for."""
    file, attribute = split_path(name)
    if file is None or (folder / file).exists() or not re.search(r"[*?[]", str(file)):
        return [name]
    if not (found := sorted(glob.glob(str(file), root_dir=folder, recursive=True))):
        raise UsageError(f"No file matches {folder / file}.")
    return [f"{each}:{attribute}" if attribute else each for each in found]
