"""Batches of trials on a Dask cluster.

Each of Dask's threads keeps a watched process of its own, so that a hang or a crash there is a
player's fault, just as it is on one machine.
"""

from __future__ import annotations

import concurrent.futures
import contextlib
import multiprocessing
import tempfile
import threading
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import attrs

from arena.experiments.fingerprints import files_named
from arena.experiments.matchups import Batch, Played, watched
from arena.model.errors import UsageError
from arena.runtime.workers import WorkerPool

_CONNECT_SECONDS = 10


class Cluster:
    def __init__(self, address: str, timeout: float) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise UsageError("--cluster needs Dask: install arena with its extra `dask`.") from None
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise UsageError(f"No Dask scheduler answers at {address}: {error}") from None
        self._run, self._timeout = uuid.uuid4().hex, timeout
        self._files: dict[str, Any] = {}
        self._lock = threading.Lock()
        try:
            self._client.wait_for_workers(1, timeout=3 * _CONNECT_SECONDS)
        except TimeoutError:
            self._client.close()
            raise UsageError(f"The Dask cluster at {address} has no workers.") from None
        self.threads = sum(self._client.nthreads().values())

    def play(self, batch: Batch) -> Played:
        from distributed import KilledWorker

        try:
            return self._submit(batch)
        except (KilledWorker, concurrent.futures.CancelledError, OSError, RuntimeError) as error:
            raise UsageError(f"The cluster failed: {error}. Run again to resume.") from error

    def _submit(self, batch: Batch) -> Played:
        with self._lock:
            if batch.key not in self._files:
                named = _texts((batch.matchup, batch.orders[0].params))
                files = {str(f): f.read_bytes() for text in named for f in files_named(text)}
                # As a task's result they travel once, and come back if their worker is lost.
                self._files[batch.key] = self._client.submit(_Parcel(files).open, pure=False)
        parcel = _Parcel((self._run, self._timeout, batch))
        played: Played = self._client.submit(
            _play, parcel, self._files[batch.key], pure=False
        ).result()
        return played

    def close(self) -> None:
        if self._client.status == "running":
            with contextlib.suppress(OSError):
                self._client.run(_leave, self._run, on_error="ignore")
        self._client.close()


@attrs.frozen(eq=False)
class _Parcel:
    """Dask searches lists, tuples and dictionaries for tasks, and leaves other objects whole."""

    content: Any

    def open(self) -> Any:
        return self.content


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif attrs.has(kind := type(value)):
        yield from _texts([getattr(value, name) for name in attrs.fields_dict(kind)])
    elif isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)


# The rest runs on the cluster.

_pools: dict[str, tuple[WorkerPool, tempfile.TemporaryDirectory[str]]] = {}
_arriving = threading.Lock()


def _play(parcel: _Parcel, files: dict[str, bytes]) -> Played:
    run, timeout, batch = parcel.content
    with _arriving:
        if run not in _pools:
            # Dask marks its workers as daemons, and a daemon may start no process.
            multiprocessing.current_process().daemon = False
            _pools[run] = WorkerPool(1, timeout), tempfile.TemporaryDirectory(prefix="arena-")
        pool, folder = _pools[run]
        for name, content in files.items():
            if not (copy := Path(folder.name + name)).exists():
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(content)
    orders = [each._replace(params=_moved(each.params, folder.name)) for each in batch.orders]
    return watched(pool, Batch(_moved(batch.matchup, folder.name), batch.key, orders))


def _moved(value: Any, root: str) -> Any:
    """The value, with each path of a file that was sent along pointing at the copy."""
    if isinstance(value, str):
        return root + value if value.startswith("/") and files_named(root + value) else value
    if attrs.has(kind := type(value)):
        names = attrs.fields_dict(kind).keys() - {"name"}
        return attrs.evolve(value, **{n: _moved(getattr(value, n), root) for n in names})
    return {n: _moved(v, root) for n, v in value.items()} if isinstance(value, dict) else value


def _leave(run: str) -> None:
    if run in _pools:
        pool, folder = _pools.pop(run)
        pool.close()
        folder.cleanup()
