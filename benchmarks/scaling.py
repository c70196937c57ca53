"""How time and memory grow with jobs, trials, rows and rounds; and the time to start."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from benchmarks.measuring import ratio, show

PLAYERS = Path(__file__).with_name("players.py")
SCENARIO = """
problem = "halfspaces"
learners = ["{players}:Perceptron"]
natures = ["iid"]
params = {{ d = 5, T = {T} }}
trials = {trials}
"""
RELEASE = "63ff5b4"
"""The commit of version 0.1.0, which split cells in Python."""


def command(*arguments: object, checkout: Path | None = None) -> tuple[float, float]:
    """The seconds that `arena` takes, and the megabytes of its largest process."""
    started, largest = time.perf_counter(), 0
    words = [sys.executable, "-m", "arena", *map(str, arguments)]
    path = {"PYTHONPATH": f"{checkout}{os.pathsep}{checkout / 'plugins'}"} if checkout else {}
    process = psutil.Popen(words, stdout=subprocess.DEVNULL, cwd=checkout, env=os.environ | path)
    while True:
        try:
            assert process.wait(0.1) == 0
            return time.perf_counter() - started, largest / 1e6
        except psutil.TimeoutExpired:
            for each in process, *process.children(recursive=True):
                try:
                    largest = max(largest, each.memory_info().rss)
                except psutil.NoSuchProcess:
                    continue


def tournament(trials: int, T: int, jobs: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "scenario.toml")
        file.write_text(SCENARIO.format(players=PLAYERS, T=T, trials=trials))
        return command("run", file, "--out", folder, "--jobs", jobs)


def jobs() -> None:
    one, two = zip(
        *([tournament(500, 20_000, n)[0] for n in (1, 2)] for _ in range(3)), strict=True
    )
    medians = (f"{statistics.median(each):.1f}" for each in (one, two))
    show(
        "500 trials of 20,000 rounds", ["one job, s", "two, s", "×"], [[*medians, ratio(one, two)]]
    )


def growth() -> None:
    def rounds(T: int) -> tuple[float, float]:
        match = f"{PLAYERS}:Perceptron", "iid", "--problem", "halfspaces", "-p", "d=5"
        return command("play", *match, "-p", f"T={T}", "--compiled")

    rounds(10**6)
    table = []
    for name, run, sizes in (
        ("trials", lambda count: tournament(count, 10, 2), (10**4, 10**5)),
        ("compiled rounds", rounds, (10**7, 10**8)),
    ):
        (seconds, megabytes), (more_seconds, more_megabytes) = map(run, sizes)
        table.append(
            [
                f"{sizes[0]:,} to {sizes[1]:,} {name}",
                f"{seconds:.1f} to {more_seconds:.1f} s, {more_seconds / seconds:.1f}×",
                f"{megabytes:.0f} to {more_megabytes:.0f} MB, {more_megabytes / megabytes:.2f}×",
            ]
        )
    show("Ten times the work", ["", "time", "largest process"], table)


def reading() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, sizes = Path(name), (30_000, 300_000, 3_000_000)
        archive = ["git", "archive", "-o", str(folder / "release.zip"), RELEASE]
        subprocess.run(archive, cwd=PLAYERS.parents[1], check=True)
        shutil.unpack_archive(folder / "release.zip", folder / "release")
        X = np.random.default_rng(0).normal(size=(sizes[0], 20))
        np.savetxt(folder / "rows", np.c_[X, X[:, 0] > 0], ["%.4f"] * 20 + ["%d"], delimiter=",")
        for size in sizes:
            (folder / f"{size}.csv").write_bytes((folder / "rows").read_bytes() * (size // len(X)))
        cases = [*((size, None) for size in sizes), (sizes[1], folder / "release")]
        repeats = [
            [
                command("play", "perceptron", "--data", folder / f"{size}.csv", checkout=checkout)
                for size, checkout in cases
            ]
            for _ in range(3)
        ]
    seconds, megabytes = np.transpose(repeats)
    table = (
        [f"{size:,}", RELEASE if old else "this", f"{np.median(s):.1f}", ratio(s, seconds[1]), mb]
        for (size, old), s, mb in zip(cases, seconds, megabytes.max(axis=1).round(), strict=True)
    )
    show("Playing 20 numbers a row", ["rows", "arena", "seconds", "× the second line", "MB"], table)


def starting() -> None:
    def seconds(*words: str) -> float:
        started = time.perf_counter()
        subprocess.run([sys.executable, *words], stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - started

    commands = ("-c", "import numpy"), ("-m", "arena", "--help"), ("-m", "arena", "list")
    base, *others = zip(*([seconds(*each) for each in commands] for _ in range(7)), strict=True)
    rows = (
        [words[-1], f"{statistics.median(each):.2f}", ratio(each, base)]
        for words, each in zip(commands[1:], others, strict=True)
    )
    show("Starting", ["arena", "seconds", "× importing numpy"], rows)


MEASURES = (jobs, growth, reading, starting)
