"""What the machine does to a worker is no player's fault. These tests start real workers."""

import contextlib
from pathlib import Path

import psutil
import pytest

import arena
from arena.workers.memory import Memory, Usage

CALL = {"problem": "monotone-conjunctions", "claim": "mistakes <= d", "params": {"d": 2}}
CALL |= {"budget": 5000, "out": None}
MEGABYTE = 2**20


def holding(megabytes, seconds=0.3):
    """A first line for `update`, which once in a process takes this memory and keeps it a while."""
    hoard = f"np.ones({megabytes * MEGABYTE // 8}), __import__('time').sleep({seconds})"
    # Among the learner's own globals, each check for shared state would go through all of it.
    return f"hasattr(np, 'hoard') or setattr(np, 'hoard', ({hoard}))"


@pytest.fixture
def container(monkeypatch, write):
    """Sets the machine's memory. With this process's own left out, players get a quarter of it."""

    def container(megabytes):
        limit = write("memory.max", str(megabytes * MEGABYTE))
        monkeypatch.setattr("arena.workers.memory._CGROUP_LIMITS", [limit])
        monkeypatch.setattr("arena.workers.memory._USABLE", 0)

    return container


def test_a_learner_that_outgrows_the_memory_is_stopped(student, container):
    container(400)
    (result,) = arena.fuzz(student(first=holding(150, 999)), **CALL)
    assert result.verdict == "fault"
    assert result.message.startswith("mine.py:12 ") and "out of memory" in result.message


def test_what_a_learners_libraries_take_is_not_counted(student, container):
    container(160)
    file = student(first=holding(1))
    file.write_text("import pandas, sklearn.linear_model, matplotlib.pyplot\n" + file.read_text())
    assert arena.fuzz(file, **CALL).verdict == "not-refuted"


def test_two_learners_that_fit_one_at_a_time_both_pass(student, container, write):
    container(400)
    meet = """\
import os, time
open('{}', 'a').write('.')
[time.sleep(0.05) for _ in range(200) if not os.path.exists('{}')]"""
    files = []
    for own, other in ("a", "b"), ("b", "a"):
        files.append(file := student(f"{own}.py", holding(65, 1)))
        file.write_text(f"{meet.format(own, other)}\n{file.read_text()}")
    found = arena.fuzz(files, **CALL, jobs=2, timeout=30)
    assert [each.verdict for each in found] == ["not-refuted"] * 2, str(found)
    assert len(Path("a").read_text() + Path("b").read_text()) > 2, "neither had to start again"


def test_a_share_stays_one_of_two_if_the_other_worker_leaves_meanwhile(container, monkeypatch):
    container(400)
    memory, usage, process = Memory(), Usage(0, 65 * MEGABYTE), psutil.Process
    with memory.turn("this", lambda: True, alone=False), contextlib.ExitStack() as other:
        other.enter_context(memory.turn("other", lambda: True, alone=False))
        assert memory.overdraft("other", usage) is None
        monkeypatch.setattr(psutil, "Process", lambda: other.close() or process())
        assert memory.overdraft("this", usage) == (50 * MEGABYTE, True)
        assert memory.overdraft("this", usage) is None


@pytest.mark.parametrize("signal", ["SIGKILL", "SIGTERM"])
def test_a_worker_that_is_killed_is_tried_again(student, signal):
    kill = f"open('killed', 'w'), signal.raise_signal(signal.{signal})"
    file = student(first=f"import os, signal; os.path.exists('killed') or ({kill})")
    assert arena.fuzz(file, **CALL).verdict == "not-refuted" and Path("killed").exists()


def test_a_worker_that_is_killed_twice_gives_no_verdict(student):
    file = student(first="import signal; signal.raise_signal(signal.SIGKILL)")
    with pytest.raises(arena.UsageError, match="killed from outside, by SIGKILL"):
        arena.fuzz(file, **CALL)
