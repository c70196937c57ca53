import math
import runpy
from pathlib import Path

import numpy as np
import pytest

import arena

pytest.importorskip("river")

EXAMPLE = Path(__file__).parents[3] / "docs" / "examples" / "river_ewa.py"
RiverEWA = runpy.run_path(str(EXAMPLE))["RiverEWA"]


def test_river_predicts_the_sum_of_the_advice_first_and_a_weighted_mean_after():
    learner, advice = RiverEWA(2), np.array([10.0, 10.0])
    assert learner.predict(advice) == 20
    learner.update(np.array([0.0, 1.0]), 0)
    assert learner.predict(advice) == pytest.approx(10)
    assert learner.predict(np.array([0.0, 1.0])) == pytest.approx(1 / (1 + math.exp(0.5)))


def test_river_is_blamed_for_leaving_the_unit_interval_in_the_first_round(in_process):
    (result,) = arena.fuzz(f"{EXAMPLE}:RiverEWA", jobs=1, out=None).results
    assert (result.verdict, result.blame, result.rounds) == ("fault", "learner", 1)
    assert "numbers in [0, 1]" in result.message
