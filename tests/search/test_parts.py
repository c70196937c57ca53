"""One claim on every core."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

import arena
from arena.basics.meter import spend
from arena.search.parts import parts_of


@pytest.mark.parametrize("takes_trials", [False, True])
@pytest.mark.parametrize("points", [1, 7, 8, 30, 500])
@pytest.mark.parametrize("budget", [10**4, 10**6, 10**7, 10**9])
def test_every_point_is_in_equally_many_parts(budget, points, takes_trials):
    parts = parts_of(budget, points, takes_trials)
    assert [each.number for each in parts] == list(range(parts[0].parts))
    (shares,) = {sum(each.has_point(i) for each in parts) for i in range(points)}
    assert shares >= 1


def test_a_larger_budget_has_more_parts_and_longer_ones():
    counts = {budget: len(parts_of(budget, 1, False)) for budget in (10**6, 10**7, 10**8, 10**9)}
    assert sorted(set(counts.values())) == list(counts.values())
    lengths = [budget / count for budget, count in counts.items()]
    assert sorted(lengths) == lengths


class Elimination:
    """It charges steps that take no time, so a budget large enough to be cut is soon spent."""

    def __init__(self, d):
        self.kept, self.learns = set(range(d)), True

    def predict(self, x):
        spend(4)
        return int(all(x[i] for i in self.kept))

    def update(self, x, y):
        if y and self.learns:
            self.kept = {i for i in self.kept if x[i]}


class Trapdoor(Elimination):
    """It never learns at one size, which only the second part searches."""

    def __init__(self, d):
        super().__init__(d)
        self.learns = d != 2


@pytest.mark.parametrize(
    ("learner", "verdict"), [(Trapdoor, "refuted"), (Elimination, "not-refuted")]
)
def test_two_processes_give_what_one_does(learner, verdict):
    call = {"problem": "monotone-conjunctions", "claim": "mistakes <= d", "budget": 400_000}
    call |= {"params": {"d": "1..8"}, "out": None}
    one, two = (arena.fuzz(learner, **call, jobs=jobs)[0] for jobs in (1, 2))
    assert one.verdict == verdict and one.coverage.steps > 200_000
    assert one.coverage == two.coverage and str(one) == str(two)


@pytest.mark.skipif(os.name != "posix", reason="it sends SIGINT")
def test_an_interrupt_says_how_near_the_search_had_come(tmp_path):
    program = """
import signal, arena
# A process that was started in the background ignores interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    arena.fuzz("hedge", problem="actions", claim="regret <= sqrt(T)", params={"N": 2, "T": 50},
               budget=10**7, jobs=2, headway=lambda news: print(news, flush=True))
except KeyboardInterrupt as interrupt:
    print("NOTES", *interrupt.__notes__)
"""
    command = [sys.executable, "-c", program]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=tmp_path) as process:
        first = process.stdout.readline()
        workers = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGINT)
        last = process.communicate(timeout=60)[0].splitlines()[-1]
    assert "of 10,000,000 steps; closest:" in first
    assert last.startswith("NOTES hedge, regret <= sqrt(T):") and "the bound is 7.07107" in last
    assert not psutil.wait_procs(workers, timeout=30)[1]


@pytest.mark.skipif(os.name != "posix", reason="it sends SIGINT")
def test_an_interrupt_that_reaches_another_thread_ends_the_wait():
    program = """
import signal, threading, time
from arena.workers.pool import WorkerPool
signal.signal(signal.SIGINT, signal.default_int_handler)
closed = threading.Event()

def job(_):
    time.sleep(0.3)
    signal.pthread_kill(threading.get_ident(), signal.SIGINT)
    print("stopped" if closed.wait(20) else "ran to its end")

try:
    list(WorkerPool(1, 10, on_close=closed.set).map(job, [0]))
except KeyboardInterrupt:
    print("interrupted")
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.split() == ["stopped", "interrupted"]
