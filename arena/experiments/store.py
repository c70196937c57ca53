"""The result store: one SQLite file. docs/formats.md describes its tables.

Each batch of trials is one transaction, so a killed run loses at most the batches in flight.
Nothing is ever deleted: changed work gets a new key.
"""

from __future__ import annotations

import contextlib
import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from arena.model.errors import UsageError

FORMAT = 1
_PAGE = 5000
_TABLES = (
    "CREATE TABLE cells (key TEXT PRIMARY KEY, about TEXT NOT NULL)",
    """CREATE TABLE trials (
        cell TEXT NOT NULL REFERENCES cells, trial INTEGER NOT NULL, seed INTEGER NOT NULL,
        status TEXT NOT NULL, measures TEXT NOT NULL, seconds REAL NOT NULL, details TEXT NOT NULL,
        PRIMARY KEY (cell, trial)
    ) WITHOUT ROWID""",
    "CREATE TABLE answers (key TEXT PRIMARY KEY, answer TEXT NOT NULL)",
)


class Trial(NamedTuple):
    cell: str
    trial: int
    seed: int
    status: str
    """`played`, `unjudged`, or one of the two that end a cell: `skipped` and `fault`."""
    measures: Mapping[str, float]
    seconds: float
    details: Mapping[str, Any]

    @property
    def ends_cell(self) -> bool:
        return self.status in ("skipped", "fault")


@contextlib.contextmanager
def open_store(path: Path) -> Iterator[Store]:
    try:
        # Another run on the same folder holds the lock for one batch at a time.
        with contextlib.closing(sqlite3.connect(path, timeout=600)) as connection:
            yield Store(connection, path)
    except sqlite3.DatabaseError as error:
        raise UsageError(f"The result store {path} cannot be used: {error}.") from None


class Store:
    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._db = connection
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            (found,) = connection.execute("PRAGMA user_version").fetchone()
            if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in (*_TABLES, f"PRAGMA user_version = {FORMAT}"):
                    connection.execute(statement)
            elif found != FORMAT:
                raise UsageError(f"{path} has format {found}; this arena reads format {FORMAT}.")

    def add(self, cells: Mapping[str, object], trials: Iterable[Trial]) -> None:
        with self._db:
            self._db.executemany(
                "INSERT OR IGNORE INTO cells VALUES (?, ?)",
                ((key, json.dumps(about)) for key, about in cells.items()),
            )
            self._db.executemany(
                "INSERT OR REPLACE INTO trials VALUES (?, ?, ?, ?, ?, ?, ?)",
                (
                    (*t[:4], json.dumps(t.measures), t.seconds, json.dumps(t.details))
                    for t in trials
                ),
            )

    def missing(self, cell: str, count: int) -> Iterator[int]:
        """The trials yet to play. A fault is tried again, since a longer timeout may mend it."""
        for start in range(0, count, _PAGE):
            rows = self._db.execute(
                "SELECT trial FROM trials WHERE cell = ? AND trial >= ? AND trial < ? "
                "AND status IN ('played', 'unjudged')",
                (cell, start, start + _PAGE),
            )
            done = {trial for (trial,) in rows}
            yield from (t for t in range(start, min(count, start + _PAGE)) if t not in done)

    def trials(self, cell: str, count: int) -> Iterator[Trial]:
        """In order, and none past one that ends the cell, whatever other workers had begun."""
        for start in range(0, count, _PAGE):
            rows = self._db.execute(
                "SELECT * FROM trials WHERE cell = ? AND trial >= ? AND trial < ? ORDER BY trial",
                (cell, start, min(count, start + _PAGE)),
            )
            for _, number, seed, status, measures, seconds, details in rows.fetchall():
                trial = Trial(
                    cell, number, seed, status, json.loads(measures), seconds, json.loads(details)
                )
                yield trial
                if trial.ends_cell:
                    return

    def answer(self, key: str) -> Any:
        row = self._db.execute("SELECT answer FROM answers WHERE key = ?", (key,)).fetchone()
        return row and json.loads(row[0])

    def keep(self, key: str, answer: object) -> None:
        with self._db:
            self._db.execute("REPLACE INTO answers VALUES (?, ?)", (key, json.dumps(answer)))
