"""However the work is spread or broken off, the rows are the same."""

import concurrent.futures
import contextlib
import logging
import os
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from pathlib import Path, PureWindowsPath

import attrs
import psutil
import pytest

import arena
from arena.workers import cluster as clusters

pytestmark = pytest.mark.usefixtures("no_figures")

SCENARIO = """
problem = "experts"
learners = ["follow-the-perturbed-leader", "slow.py"]
natures = ["fair-coins", "contrarian"]
params = { N = [2, 3], T = 10 }
claims = ["regret <= T - 1"]
trials = 25
figures = []
"""
SLOW = """
import os
import time

from helper import GUESS


class Slow:
    def __init__(self, rng):
        self.rng = rng
        time.sleep(float(os.getenv("PAUSE", 0)))

    def predict(self, x):
        return GUESS * self.rng.random()

    def update(self, x, y):
        pass
"""
SLOWED = {"PAUSE": "0.02"}
"""The environment of a process whose run must last long enough to be disturbed."""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scenario")
    for name, content in {"s.toml": SCENARIO, "slow.py": SLOW, "helper.py": "GUESS = 0.9"}.items():
        (folder / name).write_text(content)
    return folder


@pytest.fixture(scope="module")
def reference(folder):
    done = arena.run(folder / "s.toml", out=folder / "one", jobs=1)
    assert done.played == 200
    return done.results, (folder / "one/trials.csv").read_bytes()


def outcome(folder, out, **options):
    done = arena.run(folder / "s.toml", out=out, **options)
    return done.results, (out / "trials.csv").read_bytes()


def stored(out):
    with (
        contextlib.suppress(sqlite3.Error),
        contextlib.closing(sqlite3.connect(f"file:{out}/store.sqlite?mode=ro", uri=True)) as db,
    ):
        return db.execute("SELECT count(*) FROM trials").fetchone()[0]
    return 0


def started(folder, out, *more, name="s.toml"):
    words = [sys.executable, "-m", "arena", "run", folder / name, "--out", out, "--jobs", "1"]
    silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen([*words, *more], env=os.environ | SLOWED, **silent)


def wait_until(condition, seconds=120):
    for _ in range(50 * seconds):
        if condition():
            return
        time.sleep(0.02)
    raise TimeoutError


def test_two_jobs_give_the_rows_of_one(folder, reference, tmp_path):
    assert outcome(folder, tmp_path, jobs=2) == reference


@pytest.mark.usefixtures("no_contract_check")
def test_a_killed_run_resumes_to_the_same_rows(folder, reference, tmp_path):
    with started(folder, tmp_path) as process:
        wait_until(lambda: stored(tmp_path) > 100)
        process.kill()
    assert 0 < arena.run(folder / "s.toml", out=tmp_path).played < 100
    assert outcome(folder, tmp_path) == reference


@pytest.mark.usefixtures("no_contract_check")
def test_two_runs_may_share_a_folder(folder, reference, tmp_path, monkeypatch):
    monkeypatch.setenv("PAUSE", SLOWED["PAUSE"])
    with started(folder, tmp_path) as other:
        wait_until(lambda: stored(tmp_path))
        assert outcome(folder, tmp_path, jobs=1) == reference
    assert other.returncode == 0 and (tmp_path / "trials.csv").read_bytes() == reference[1]


@pytest.mark.parametrize(
    ("deed", "says"), [("__import__('os')._exit(7)", "killed"), ("sum(range(10**15))", "hung")]
)
def test_a_death_or_a_hang_ends_one_cell_at_its_trial(tournament, student, rows, deed, says):
    student(first=f"len(x) == 6 and x.sum() == 2 and {deed}")
    Path("t.toml").write_text(
        tournament('["mine.py"]', 20).read_text().replace(', "contrarian"', "")
    )
    (result,) = arena.run("t.toml", out="out", timeout=0.3, jobs=1).results
    assert result.verdict == "fault" and says in result.message
    *played, last = rows("out")
    assert {row["status"] for row in played} == {"played"} and len(played) >= 20
    assert (last["status"], last["d"]) == ("fault", "6")


@pytest.fixture(scope="module")
def cluster():
    from distributed import LocalCluster

    here = {"dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        protocol="tcp://",
        scheduler_port=0,
        worker_dashboard_address="127.0.0.1:0",
        silence_logs=logging.CRITICAL,
        env=SLOWED,
        **here,
    ) as cluster:
        family = [psutil.Process(), *psutil.Process().children(recursive=True)]
        listeners = [c for each in family for c in each.net_connections() if c.status == "LISTEN"]
        assert {each.laddr.ip for each in listeners} == {"127.0.0.1"}
        yield cluster


def test_dask_gives_the_same_rows_even_if_a_worker_is_lost(folder, reference, tmp_path, cluster):
    def kill_a_worker():
        wait_until(lambda: stored(tmp_path) > 105)
        os.kill(cluster.workers[0].pid, signal.SIGKILL)
        when.append(stored(tmp_path))

    when, killer = [], threading.Thread(target=kill_a_worker)
    killer.start()
    assert outcome(folder, tmp_path, cluster=cluster.scheduler_address) == reference
    killer.join()
    assert when[0] < 200


def test_fuzz_on_a_cluster_gives_what_it_does_here(student, cluster):
    files = [student("wrong.py", first="return"), student()]
    call = {"problem": "monotone-conjunctions", "claim": "mistakes <= d", "budget": 5000}
    there = arena.fuzz(files, **call, out="there", cluster=cluster.scheduler_address)
    here = arena.fuzz(files, **call, out="here")
    assert [each.verdict for each in there] == ["refuted", "not-refuted"]
    assert there[0].counterexample.read_text() == here[0].counterexample.read_text()
    assert there[1] == here[1]


def test_one_claim_is_spread_over_a_cluster_with_the_verdict_that_it_has_here(student, cluster):
    """Only the second part has d = 2. The first is soon over, since `spend` takes no time."""
    file = student(first="spend(4); y = y and len(x) != 2")
    file.write_text(f"from arena.basics.meter import spend\n{file.read_text()}")
    call = {"problem": "monotone-conjunctions", "claim": "mistakes <= d", "budget": 400_000}
    call["params"] = {"d": "1..8"}
    (there,) = arena.fuzz(file, **call, out="there", cluster=cluster.scheduler_address)
    (here,) = arena.fuzz(file, **call, out="here")
    assert there.verdict == "refuted" and there.coverage == here.coverage
    assert there.counterexample.read_text() == here.counterexample.read_text()


def test_a_cluster_runs_copies_of_the_files(tournament, student, cluster):
    student(first="assert len(x) < 6, __file__")
    done = arena.run(tournament('["mine.py"]'), cluster=cluster.scheduler_address)
    assert done.results[0].verdict == "fault" and "/arena-" in done.results[0].message


@pytest.mark.usefixtures("no_contract_check")
def test_a_clusters_trials_are_recalled_until_a_helper_changes(tournament, student, write, cluster):
    Path("link.py").symlink_to(student("real/mine.py", "import helper"))
    file = tournament('["link.py"]', 1)
    for value, due in (1, 4), (1, 0), (2, 4):
        write("real/helper.py", f"A = {value}")
        done = arena.run(file, cluster=cluster.scheduler_address)
        assert (done.played, done.exit_code) == (due, 0)


def test_the_tables_of_two_experiments_with_the_same_players_both_travel(write, cluster):
    write("a.csv", "0,1\n1,1\n")
    write("b.csv", "0,0\n1,0\n")
    write(
        "where.py",
        """
        from arena_plugins.concepts import finite


        class Where(finite.Finite):
            def __init__(self, table):
                assert ("/arena-" in table) == ("/arena-" in __file__)
                super().__init__(table)
        """,
    )
    players = 'problem = "where.py:Where"\nlearners = ["halving"]\nnatures = ["iid"]\n'
    texts = (f'[[experiment]]\n{players}params = {{ table = "{t}.csv", T = 2 }}\n' for t in "ab")
    done = arena.run(write("t.toml", "".join(texts)), cluster=cluster.scheduler_address)
    assert [each.verdict for each in done] == ["played", "played"]


@pytest.mark.parametrize("home", [r"C:\Users\Ann Lee\work\..\course", r"\\server\share\course"])
def test_the_files_of_a_client_on_windows_reach_the_cluster(folder, cluster, monkeypatch, home):
    class WindowsFile(PureWindowsPath):
        def read_bytes(self):
            return (folder / self.name).read_bytes()

    def run(self, function, batch):
        learner = attrs.evolve(batch.matchup.learner, source=source)
        matchup = attrs.evolve(batch.matchup, learner=learner)
        return real(self, function, batch._replace(matchup=matchup))

    files = [WindowsFile(home, name) for name in ("slow.py", "helper.py")]
    source, real = f"{files[0]}:Slow", clusters.Cluster.run
    monkeypatch.setattr(clusters, "files_named", lambda text: files * (text == source))
    monkeypatch.setattr(clusters.Cluster, "run", run)
    text = 'problem = "experts"\nlearners = ["slow.py:Slow"]\nnatures = ["fair-coins"]\n'
    (folder / "w.toml").write_text(text + "params = { N = 2, T = 2 }")
    done = arena.run(folder / "w.toml", out=folder / home[0], cluster=cluster.scheduler_address)
    assert (done.played, done.results[0].verdict) == (1, "played")


def test_a_client_that_is_ended_leaves_no_process_on_a_worker(tournament, student, cluster):
    marker = Path("pid").resolve()
    mark = f"open({str(marker)!r}, 'w').write(str(__import__('os').getpid()))"
    student(first=f"'/arena-' in __file__ and ({mark}, __import__('time').sleep(600))")
    file = tournament('["mine.py"]', 1)
    more = "--cluster", cluster.scheduler_address, "--timeout", "600"
    with started(file.parent, "out", *more, name=file.name) as client:
        try:
            wait_until(lambda: marker.exists() and marker.read_text())
            player = psutil.Process(int(marker.read_text()))
        finally:
            client.terminate()
    wait_until(lambda: not player.is_running(), seconds=20)


def test_a_run_ends_with_a_message_once_the_last_worker_has_left(
    folder, tmp_path, cluster, monkeypatch, caplog
):
    monkeypatch.setattr(clusters, "_WORKER_SECONDS", 1, raising=False)
    ending = concurrent.futures.Future()

    def run():
        try:
            ending.set_result(outcome(folder, tmp_path, cluster=cluster.scheduler_address))
        except arena.UsageError as error:
            ending.set_result(error)

    threading.Thread(target=run, daemon=True).start()
    wait_until(lambda: stored(tmp_path))
    try:
        cluster.scale(0)
        assert "has no workers" in str(ending.result(timeout=60))
    finally:
        cluster.scale(2)
    assert "has no workers. Waiting" in caplog.text and 0 < stored(tmp_path) < 200


def test_what_one_file_leaves_in_a_process_does_not_reach_another(tournament, student):
    student("strict.py", 'np.seterr(all="raise")')
    student("innocent.py", "np.exp(-1000.0)")
    done = arena.run(tournament('["strict.py", "innocent.py"]', 1), jobs=1)
    assert {each.verdict for each in done} == {"played"}
