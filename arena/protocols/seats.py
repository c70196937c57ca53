"""The only way in which the engine calls a player, so that whatever goes wrong is attributed."""

from __future__ import annotations

import os
import sysconfig
import traceback
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

import attrs
import numpy as np

from arena.model.errors import Fault, Interrupted, Side, Undecided, UsageError
from arena.model.meter import SLOT, meter
from arena.model.problem import Problem
from arena.model.records import Params

ENGINE = str(Path(__file__).parents[1]) + os.sep
_LIBRARIES = (ENGINE, "<", *(sysconfig.get_path(key) for key in ("stdlib", "purelib", "platlib")))


@attrs.frozen(kw_only=True, eq=False)
class Entrant:
    """A player's class with its arguments. Every match gets a fresh instance."""

    side: Side
    name: str
    factory: Callable[..., Any]
    arguments: Mapping[str, Any]
    is_random: bool
    price: float = 1
    """Steps charged for each call."""
    block_loop: Callable[..., Any] | None = None
    """A faster way to play a block of rounds than the interpreter's, if there is one."""


@attrs.frozen(eq=False)
class Setup:
    """A learner at a problem, with every parameter settled."""

    problem: Problem
    params: Params
    learner: Entrant
    role: str


def place(frames: Sequence[tuple[str, int | None]]) -> str:
    """'mine.py:7 ', for the innermost frame of the user's own code, or else of any plugin's."""
    for excluded in (_LIBRARIES, (ENGINE, "<")):
        for file, line in reversed(frames):
            if not file.startswith(excluded):
                return f"{os.path.basename(file)}:{line} "
    return ""


def _words(error: BaseException) -> str:
    try:
        return str(error.msg if isinstance(error, SyntaxError) else error)[:500].rstrip(".")
    except Exception:
        return ""


def raised(side: Side, who: str, error: BaseException, when: str = "", home: str = "") -> Fault:
    """The fault of a player whose code raised `error`. `home` is the place of the method called."""
    frames = [(f.filename, f.lineno) for f in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        frames.append((error.filename, error.lineno))
    where, kind, detail = place(frames) or home, type(error).__name__, _words(error)
    if isinstance(error, Interrupted):
        text = (
            f"hung{when}: it had not returned after {error.seconds:g} s. "
            "If it is only slow, raise --timeout."
        )
        return Fault(side, f"{where}{who} {text}", "hang")
    if isinstance(error, MemoryError):
        text = f"ran out of memory{when}{f': {detail}' if detail else ''}."
    elif isinstance(error, ValueError) and ("read-only" in detail or "WRITEABLE" in detail):
        text = f"wrote to its input{when}. Inputs are read-only: work on a copy, x.copy()."
    else:
        text = f"raised {kind}{when}{f': {detail}' if detail else ''}."
    return Fault(side, f"{where}{who} {text}", f"{kind} {where}")


class Seat:
    """One player in one match."""

    def __init__(self, entrant: Entrant, seed: int, player: Any = None) -> None:
        self.entrant = entrant
        self.round = 0
        self.rng = np.random.default_rng(seed) if entrant.is_random and player is None else None
        self._slot = SLOT[entrant.side]
        if player is None:
            coins = {"rng": self.rng} if entrant.is_random else {}
            player = self.run("__init__", lambda: entrant.factory(**entrant.arguments, **coins))
        self.player = player

    def call(self, method: str, *arguments: object) -> Any:
        return self.run(method, getattr(self.player, method), *arguments)

    def run(self, method: str, function: Callable[..., Any], *arguments: object) -> Any:
        """Call the player's code, under the name `method` in any message."""
        meter.steps += self.entrant.price
        outer = meter.enter(self._slot)
        try:
            return function(*arguments)
        except BaseException as error:
            self.blame(method, error)
        finally:
            meter.calls[self._slot] = outer

    def blame(self, method: str, error: BaseException) -> NoReturn:
        side = self.entrant.side
        if isinstance(error, Interrupted) and error.blame != side:
            raise error
        if isinstance(error, KeyboardInterrupt | Undecided | UsageError):
            raise error
        if isinstance(error, Fault) and error.blame == "learner":
            raise error
        raise raised(side, self._who(method), error, self._when, self._home(method)) from error

    def fault(self, method: str, deed: str, rest: str) -> Fault:
        """The player did `deed`, which the rules forbid for the reason in `rest`."""
        message = f"{self._home(method)}{self._who(method)} {deed}{self._when}{rest}"
        return Fault(self.entrant.side, message, f"output of {method}")

    def _home(self, method: str) -> str:
        code = getattr(getattr(self.entrant.factory, method, None), "__code__", None)
        return place([(code.co_filename, code.co_firstlineno)] if code else [])

    def _who(self, method: str) -> str:
        if not isinstance(self.entrant.factory, type):
            return self.entrant.name
        owner = self.entrant.factory.__name__
        return f"{owner}'s {method}" if " " in method or "." in method else f"{owner}.{method}"

    @property
    def _when(self) -> str:
        return f" in round {self.round}" if self.round else ""

    @property
    def notes(self) -> tuple[str, ...]:
        """What the player wants its user to know, from its attribute `note`."""
        note = self.run("note", getattr, self.player, "note", None)
        return (note,) if isinstance(note, str) and note else ()
