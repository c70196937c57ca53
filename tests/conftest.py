import gc
import json
import shlex
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "arena", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("arena")


def pytest_collection_finish():
    """The tests and their libraries live to the end, so the collector need not go through them."""
    gc.collect()
    gc.freeze()


ELIMINATION = """\
import numpy as np


class Learner:
    def __init__(self, d):
        self.kept = np.ones(d, dtype=bool)

    def predict(self, x):
        return int(x[self.kept].all())

    def update(self, x, y):
        if y == 1:
            self.kept &= x == 1
"""


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file in an empty folder, which is also the current one."""
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(textwrap.dedent(text).encode())
        return path

    return write


@pytest.fixture
def student(write):
    """Writes the elimination learner as a plain class, with `first` as line 12, in `update`."""

    def student(name="mine.py", first="pass"):
        head = "    def update(self, x, y):\n"
        return write(name, ELIMINATION.replace(head, f"{head}        {first}\n"))

    return student


class _ThisProcess:
    alive = False

    def __init__(self, *arguments, **options):
        pass

    def run(self, function, *arguments, alone):
        return function(*arguments)

    def stop(self):
        pass


class _SysOfAWorker:
    """A worker begins without the thousands of modules that the other tests have loaded."""

    def __init__(self):
        self._earlier = dict(sys.modules)

    def __getattr__(self, name):
        return getattr(sys, name)

    @property
    def modules(self):
        loaded = dict(sys.modules).items()
        return {name: each for name, each in loaded if each is not self._earlier.get(name)}


@pytest.fixture
def in_process(monkeypatch, tmp_path):
    """Runs the work of workers here, one job at a time. Starting a real one costs a second."""
    monkeypatch.setattr("arena.workers.pool.Process", _ThisProcess)
    monkeypatch.setattr("arena.workers.recorder.sys", _SysOfAWorker())
    monkeypatch.setattr("loky.cpu_count", lambda: 1)
    monkeypatch.chdir(tmp_path)


class Reply(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(in_process):
    """Runs a command line, given without the word `arena`."""
    from typer.testing import CliRunner

    from arena.cli import app

    def cli(line):
        result = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
        return Reply(result.exit_code, result.stdout, result.stderr)

    return cli


@pytest.fixture
def refusal(cli):
    """The message of a command line that must end with exit code 2, and one line or a wrapper."""

    def refusal(line):
        reply = cli(line)
        assert (reply.code, reply.out) == (2, ""), reply
        message, _, rest = reply.err.partition("\n")
        assert message.startswith("error: ") and (not rest or "# A wrapper" in rest), reply.err
        return message + "\n"

    return refusal


@pytest.fixture
def real_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("other people's data is not committed, and ../shared/data is absent")
    return folder
