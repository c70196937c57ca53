"""What runs inside a worker: its set-up, and its answer to an interrupt or a lost parent."""

from __future__ import annotations

import builtins
import faulthandler
import functools
import mmap
import os
import signal
import sys
import threading
import time
import traceback
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from arena.model.errors import Fault, Interrupted
from arena.model.meter import BLAMED, SLOT, meter
from arena.players.modules import imports

T = TypeVar("T")

INTERRUPT = signal.SIGUSR1
_IMPORT_SECONDS = 120
_ORPHAN_SECONDS = 10
_PRINT = print


def shared_calls(folder: Path) -> memoryview:
    with (folder / "calls").open("r+b") as file:
        return memoryview(mmap.mmap(file.fileno(), 0)).cast("q")


# It keeps print's name and module, by which numba and pickle look it up.
@functools.wraps(print)
def _print_to_files(*values: object, **options: Any) -> None:
    """To format arrays that nobody sees would use up the budget of a learner that prints."""
    if options.get("file"):
        _PRINT(*values, **options)


def prepare(folder: Path, parent: int, timeout: float, quiet: bool) -> int:
    from loky import process_executor

    # loky would replace a process that has grown by 300 MB.
    process_executor._MAX_MEMORY_LEAK_SIZE = 10**18
    meter.calls, imports.owns_process = shared_calls(folder), True
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    if quiet:
        os.dup2(nowhere, 2)
        vars(builtins)["print"] = _print_to_files
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = str(folder / "hypothesis")
    stack = os.open(folder / "stack", os.O_WRONLY | os.O_CREAT)
    faulthandler.enable(stack, all_threads=False)
    importing = 0.0

    def interrupt(number: int, frame: types.FrameType | None) -> None:
        nonlocal importing
        side = list(SLOT)[meter.calls[BLAMED]]
        names = {each.f_code.co_name for each, _ in traceback.walk_stack(frame)}
        if "_find_and_load" in names and importing < _IMPORT_SECONDS:
            # Importing a large library is no hang, so the call's time starts again.
            importing += timeout
            meter.calls[SLOT[side]] += bool(meter.calls[SLOT[side]])
        elif meter.calls[SLOT[side]]:
            raise Interrupted(side, timeout)

    signal.signal(INTERRUPT, interrupt)
    faulthandler.register(INTERRUPT, stack, all_threads=False, chain=True)
    threading.Thread(target=_follow, args=(parent, timeout), daemon=True).start()
    return os.getpid()


def _follow(parent: int, timeout: float) -> None:
    """Die with the parent, even one that was killed outright."""
    while os.getppid() == parent:
        # A loop in C keeps this thread from running, but not the kernel's timer of processor time.
        signal.setitimer(signal.ITIMER_PROF, min(2 * timeout, 1e8) + _ORPHAN_SECONDS)
        time.sleep(0.5)
    os._exit(1)


def guard(function: Callable[..., T], *arguments: object) -> T:
    try:
        return function(*arguments)
    except KeyboardInterrupt:
        # Workers ignore Ctrl-C, so a plugin raised this itself.
        raise Fault("learner", "The learner raised KeyboardInterrupt.", "death") from None
    finally:
        sys.stderr.flush()
