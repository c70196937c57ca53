"""The machine's memory, shared among the workers that are running."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

_CGROUP_LIMITS = (
    Path("/sys/fs/cgroup/memory.max"),
    Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"),
)
_USABLE = 0.8
"""The rest is for other programs, and for what a player takes between two looks at it."""
_LEAST = 0.25
"""Players may take this share however much their libraries have taken."""
_WAIT_SECONDS = 0.05


class Usage(NamedTuple):
    """The bytes of one worker."""

    libraries: int
    """What Python, arena and the imported libraries take, which counts against nobody."""
    own: int


class Overdraft(NamedTuple):
    """Memory is short, and a worker has taken more than its equal share."""

    share: float
    """In bytes."""
    is_shared: bool
    """Whether other workers were running when the share was worked out."""


def machine_memory() -> int:
    """In bytes: the machine's, or less in a container."""
    import psutil

    limits = [psutil.virtual_memory().total]
    for file in _CGROUP_LIMITS:
        with contextlib.suppress(OSError, ValueError):
            limits.append(int(file.read_text()))
    return min(limits)


class Memory:
    """Which workers of a pool are running, and what each of them takes."""

    def __init__(self) -> None:
        self.total = machine_memory()
        self._running: dict[object, Usage] = {}
        self._loners: list[object] = []
        """Those who run alone, or wait to, in the order in which they asked."""
        self._changed = threading.Condition()

    @contextlib.contextmanager
    def turn(self, worker: object, is_due: Callable[[], bool], *, alone: bool) -> Iterator[None]:
        """Wait until the worker may run, or until its work is no longer due."""

        def may_run() -> bool:
            return (self._loners[0] is worker and not self._running) if alone else not self._loners

        try:
            with self._changed:
                if alone:
                    self._loners.append(worker)
                while is_due() and not may_run():
                    self._changed.wait(_WAIT_SECONDS)
                self._running[worker] = Usage(0, 0)
            yield
        finally:
            with self._changed:
                self._running.pop(worker, None)
                if alone:
                    self._loners.remove(worker)
                self._changed.notify_all()

    def overdraft(self, worker: object, usage: Usage) -> Overdraft | None:
        """Note what the worker takes, and judge that by who is running at this one moment."""
        import psutil

        with self._changed:
            self._running[worker] = usage
            running = list(self._running.values())
        fixed = psutil.Process().memory_info().rss + sum(each.libraries for each in running)
        room = max(_USABLE * self.total - fixed, _LEAST * self.total)
        share = room / len(running)
        is_short = sum(each.own for each in running) > room
        return Overdraft(share, len(running) > 1) if is_short and usage.own > share else None
