"""Files that were saved at format 1. Every later version must open them: never regenerate one."""

import shutil
import sqlite3
from pathlib import Path

import pytest

import arena
from arena.experiments.store import open_store

HERE = Path(__file__).parent


@pytest.mark.parametrize("name", ["moves", "repeats", "distribution", "probabilities", "nature"])
def test_a_counterexample_still_refutes(name, in_process):
    assert arena.replay(HERE / f"{name}.json").verdict == "refuted"


def test_the_scenario_runs_on_the_store_and_no_old_row_is_lost(in_process, tmp_path):
    store = Path(shutil.copy(HERE / "store.sqlite", tmp_path))

    def rows():
        with open_store(store) as opened:
            return [trial for key in keys for trial in opened.trials(key, 2)]

    connection = sqlite3.connect(store)
    keys = [key for (key,) in connection.execute("SELECT key FROM cells")]
    connection.close()
    before = rows()
    assert len(before) == 9 and all("mistakes" in trial.measures for trial in before)
    done = arena.run(HERE / "scenario.toml", out=tmp_path)
    assert [each.verdict for each in done] == ["refuted", "played", "not-refuted", "played"]
    assert [trial[:5] for trial in rows()] == [trial[:5] for trial in before]
