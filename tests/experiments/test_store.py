"""A store that another program holds open."""

import contextlib
import signal
import sqlite3
import subprocess
import sys
import threading

import pytest

from arena import UsageError
from arena.experiments.store import open_store

WRITER = """
import signal, sys
from arena.experiments import store as stores

stores._QUIET_SECONDS = 0.2
signal.signal(signal.SIGINT, signal.default_int_handler)
with stores.open_store(sys.argv[1]) as store:
    store.keep("c", 3)
"""


@pytest.fixture
def path(tmp_path):
    with open_store(tmp_path / "store.sqlite") as store:
        store.keep("a", 1)
        store.keep("b", 2)
    return tmp_path / "store.sqlite"


@pytest.fixture
def cursor(path):
    """As a notebook leaves it: in the middle of its rows."""
    with contextlib.closing(sqlite3.connect(path, check_same_thread=False)) as notebook:
        yield notebook.execute("SELECT * FROM answers")


@pytest.mark.parametrize("ending", ["closed", "interrupted"])
def test_a_wait_for_the_lock_is_announced_and_ends_with_the_cursor_or_ctrl_c(path, cursor, ending):
    words = [sys.executable, "-c", WRITER, path]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as writer:
        (limit := threading.Timer(30, writer.kill)).start()
        said = writer.stderr.readline()
        cursor.close() if ending == "closed" else writer.send_signal(signal.SIGINT)
        rest = writer.stderr.read()
        limit.cancel()
    assert "open cursor" in said and str(path) in said
    assert ("KeyboardInterrupt" in rest) == (ending == "interrupted")
    with open_store(path) as store:
        assert [store.answer(key) for key in "abc"] == [1, 2, 3 if ending == "closed" else None]


def test_a_store_is_read_beside_a_cursor_and_a_write_gives_up_in_the_end(path, cursor, monkeypatch):
    monkeypatch.setattr("arena.experiments.store._PATIENCE_SECONDS", 0.2)
    with open_store(path) as store:
        assert store.answer("a") == 1
        with pytest.raises(UsageError, match=r"locks .*run again to resume"):
            store.keep("c", 3)
    assert cursor.connection.execute("PRAGMA journal_mode").fetchone() == ("delete",)
