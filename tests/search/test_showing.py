"""A counterexample as data."""

import json

import numpy as np
import pandas as pd
import pytest

import arena

pytestmark = pytest.mark.usefixtures("in_process")


def refuted(learner, problem, claim, **params):
    (result,) = arena.fuzz(learner, problem=problem, claim=claim, params=params, out=None)
    assert result.verdict == "refuted"
    return result


def test_the_table_has_every_move_answer_and_running_measure():
    result = refuted("hedge", "experts", "regret <= 1", N=2, T=300)
    table = pd.DataFrame(result.match.table())
    assert table["round"].tolist() == list(range(1, 301))
    loss = (table["prediction"] - table["y"]).abs().cumsum()
    best = np.minimum(*((table[f"x[{i}]"] - table["y"]).abs().cumsum() for i in (0, 1)))
    assert np.allclose(table["regret"], loss - best) and table["regret"].iloc[-1] > 1


def test_a_protocols_table_has_a_column_for_each_name():
    match = refuted("hedge", "actions", "regret <= 1", N=2, T=20).match
    arrays = match.arrays
    loss = (arrays["act"] * arrays["losses"]).sum(axis=1).cumsum()
    assert np.allclose(arrays["regret"], loss - arrays["losses"].cumsum(axis=0).min(axis=1))
    assert len(pd.DataFrame(match.table())) == 20


def test_play_gives_the_running_measures_of_every_round():
    match = arena.play("perceptron", "iid", problem="halfspaces", params={"d": 2, "T": 1000})
    table = match.table()
    assert (table["mistakes"] == (table["prediction"] != table["y"]).cumsum()).all()


@pytest.mark.parametrize(
    ("learner", "problem", "claim", "params", "measure", "bound"),
    [
        ("erm", "thresholds", "P[risk > 0.1] <= 0.1", {"n": 16, "m": 5}, "risk", 0.1),
        ("empirical", "density", "P[tv > 0.1] <= 0.1", {"n": 4, "m": 20}, "tv", 0.1),
        ("exp3", "bandit", "E[pseudo_regret] <= 1", {"K": 2, "T": 10}, "pseudo_regret", 1),
    ],
)
def test_of_many_trials_a_failing_one_is_shown(learner, problem, claim, params, measure, bound):
    result = refuted(learner, problem, claim, **params)
    assert result.match.measures[measure] > bound
    assert len(pd.DataFrame(result.match.table())) > 1
    assert arena.play(learner, result).measures[measure] > bound


def test_a_result_a_file_and_its_content_replay_and_can_be_the_nature(student):
    setting = {"problem": "monotone-conjunctions", "claim": "mistakes < d", "params": {"d": 3}}
    (result,) = arena.fuzz(file := student(), **setting)
    for each in result, result.counterexample, json.loads(result.counterexample.read_text()):
        assert arena.replay(each).verdict == "refuted"
        match = arena.play(file, each)
        assert match.transcript == result.match.transcript and not match.learner.kept.any()


def test_a_fault_is_raised_where_a_debugger_can_see_it(student):
    file = student(first="assert x.sum() != 1")
    (result,) = arena.fuzz(file, problem="monotone-conjunctions", claim="mistakes <= d")
    with pytest.raises(arena.Fault) as caught:
        arena.play(file, result)
    assert isinstance(caught.value.__cause__, AssertionError)


def test_a_pass_holds_no_counterexample():
    (result,) = arena.fuzz("elimination", budget=2000, problem="monotone-conjunctions")[:1]
    assert result.match is None
    with pytest.raises(arena.UsageError, match="holds 0"):
        arena.replay(result)
