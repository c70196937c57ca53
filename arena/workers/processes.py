"""One process in which plugins run, and the parent's watch on its time and its memory."""

from __future__ import annotations

import concurrent.futures
import contextlib
import os
import re
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from arena.basics.errors import Fault, Party, UsageError
from arena.basics.meter import BLAMED, INTERRUPTS, SLOT
from arena.players.calls import place
from arena.players.modules import imports
from arena.workers.inside import LIBRARY_BYTES, SHARED_BYTES, guard, prepare, shared_calls
from arena.workers.memory import Memory, Usage

T = TypeVar("T")

_FROM_OUTSIDE = ("SIGKILL", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGXCPU")
"""What a person, a scheduler or a kernel that is short of memory sends. No bug raises these."""
_POLL = 0.05
_GRACE = 1.0
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "MPLBACKEND": "Agg",
    # loky would replace a process that has grown by 300 MB.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18",
    "VECLIB_MAXIMUM_THREADS": "1",
    **{
        f"{name}_NUM_THREADS": "1"
        for name in ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "NUMEXPR")
    },
}
_WINDOW, _IDLE = 0.25, 0.02
"""A process that used less than this share of a window, in seconds, was asleep. Its status would
not tell: on macOS and Windows that is always `running`."""


class Lost(Exception):
    """The process ended for a reason that lies with the machine, and not with its players."""


class Terms(NamedTuple):
    """What the processes of one pool have in common."""

    timeout: float
    quiet: bool
    memory: Memory
    register: Callable[[int, bool], None]
    """Told of each process's id, and whether that is alive."""
    on_news: Callable[[str], None] | None
    """Told what a process has posted."""


class Process:
    """A loky pool of one keeps its death from touching any other."""

    def __init__(self, terms: Terms) -> None:
        import loky

        self._terms = terms
        self._folder = tempfile.TemporaryDirectory(prefix="arena-", ignore_cleanup_errors=True)
        folder = Path(self._folder.name)
        (folder / "calls").write_bytes(bytes(SHARED_BYTES))
        self._calls, self._stack = shared_calls(folder), folder / "stack"
        self._board = folder / "news"
        self._pool = loky.ProcessPoolExecutor(1, env=_ENVIRONMENT)
        self._pid = self._pool.submit(
            prepare, folder, os.getpid(), terms.timeout, terms.quiet, list(imports.added)
        )
        self._stopping, self._process = threading.Lock(), 0
        self.alive = True

    def stop(self) -> None:
        with self._stopping:
            if self.alive:
                self.alive = False
                self._pool.shutdown(kill_workers=True)
                self._terms.register(self._process, False)
                # The shared page holds a file descriptor for as long as anything holds the page.
                self._calls = memoryview(bytearray(self._calls)).cast("q")
                self._folder.cleanup()

    def _pass_on_news(self) -> None:
        if self._terms.on_news:
            with contextlib.suppress(OSError):
                news = self._board.read_text()
                self._board.unlink()
                self._terms.on_news(news)

    def run(self, function: Callable[..., T], *arguments: object, alone: bool = False) -> T:
        """The function's result. Raises `Fault` if a player hangs, dies or exhausts memory.

        With `alone`, no other process of the pool works meanwhile.
        """
        import psutil
        from loky.process_executor import BrokenProcessPool

        try:
            self._process = self._pid.result()
            self._terms.register(self._process, self.alive)
            with self._terms.memory.turn(self, lambda: self.alive, alone=alone):
                watch = _Watch(self, psutil.Process(self._process), self._calls, self._terms)
                future: concurrent.futures.Future[T]
                future = self._pool.submit(guard, function, *arguments)
                while not concurrent.futures.wait([future], _POLL).done:
                    self._pass_on_news()
                    with contextlib.suppress(psutil.Error):
                        if verdict := watch.look():
                            raise self._lost(*verdict)
            return future.result()
        except psutil.NoSuchProcess:
            raise Lost("was killed while it was idle") from None
        except BrokenProcessPool as error:
            found = re.search(r"exit codes of the workers are \{(.*?)\}", str(error))
            code = found[1] if found else "no code"
            if code.startswith(_FROM_OUTSIDE):
                raise Lost(f"was killed from outside, by {code}") from None
            side = _in_call(self._calls)
            if side is None:
                self.stop()
                raise
            raise self._lost(side, f"killed its process ({code}).") from None

    def _lost(self, side: Party, deed: str) -> Fault | UsageError:
        # From Python 3.14 the stack of C calls follows, under a like heading.
        stacks = self._stack.read_text(errors="replace").partition("C stack trace")[0]
        dump = stacks.rpartition("most recent call first")[2]
        frames = re.findall(r'File "(.*)", line (\d+)', dump)
        self.stop()
        where = place([(file, int(line)) for file, line in reversed(frames)])
        message = f"{where}The {side} {deed}"
        return UsageError(message) if side == "protocol" else Fault(side, message, "death")


class _Watch:
    """Charges each call the processor time that it used, and any time that it slept."""

    def __init__(self, owner: Process, process: Any, calls: memoryview, terms: Terms) -> None:
        self._owner, self._process, self._calls, self._terms = owner, process, calls, terms
        self._cpu = sum(process.cpu_times()[:2])
        self._window = self._cpu, time.monotonic()
        self._used: dict[Party, tuple[int, float]] = {}
        self._warned: set[int] = set()

    def look(self) -> tuple[Party, str] | None:
        cpu, clock = sum(self._process.cpu_times()[:2]), time.monotonic()
        spent, self._cpu = cpu - self._cpu, cpu
        if (elapsed := clock - self._window[1]) >= _WINDOW:
            # A much longer window means that this process was itself held up.
            spent += min(elapsed, 4 * _WINDOW) * (cpu - self._window[0] < _IDLE * elapsed)
            self._window = cpu, clock
        libraries = self._calls[LIBRARY_BYTES]
        usage = Usage(libraries, self._process.memory_info().rss - libraries)
        overdraft = self._terms.memory.overdraft(self._owner, usage)
        if (side := _in_call(self._calls)) is None:
            return None
        if overdraft is not None:
            if overdraft.is_shared:
                raise Lost("found too little memory beside the other workers")
            self._interrupt(side)
            time.sleep(_WINDOW)
            return side, f"ran out of memory: it took over {overdraft.share / 2**30:.1f} GiB."
        ticket = self._calls[SLOT[side]]
        last, used = self._used.get(side, (0, 0.0))
        used = used + spent if ticket == last else 0.0
        self._used[side] = ticket, used
        if used > self._terms.timeout and ticket not in self._warned:
            # Python code is interrupted and reports its own fault. A loop in C has to be killed.
            self._warned.add(ticket)
            self._used[side] = ticket, self._terms.timeout
            self._interrupt(side)
        elif used > self._terms.timeout + _GRACE:
            seconds = f"{self._terms.timeout:g} s"
            return side, f"hung: no return after {seconds}. If it is only slow, raise --timeout."
        return None

    def _interrupt(self, side: Party) -> None:
        self._calls[BLAMED] = SLOT[side]
        self._calls[INTERRUPTS] += 1


def _in_call(calls: memoryview) -> Party | None:
    return next((side for side, slot in SLOT.items() if calls[slot]), None)
