"""A message names its quantities."""

import builtins
import pickle

import pytest

import arena
from arena.claims.claim import parse_claim
from arena.claims.verdicts import Findings, Result
from arena.claims.wording import false_alarm, many_trials, one_match


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        ("a <= d", "a = 3 now, where the bound is 2"),
        ("a < d + 1", "a = 3 now, where it must be less than 3"),
        ("a >= 2 * d", "a = 3 now, where the lower bound is 4"),
        ("a > 2 * d", "a = 3 now, where it must be more than 4"),
        ("a <= d * b", "a = 3 now, where d * b = 1"),
        ("b <= 1 and a <= 1", "a = 3 now, where the bound is 1"),
        ("b <= 0.4999999", "b = 0.5 now, where the bound is 0.4999999"),
    ],
)
def test_the_measure_comes_first_whichever_way_it_is_bounded(claim, words):
    statement = parse_claim(claim).given({"d": 2})
    assert one_match(statement, {"a": 3, "b": 0.5}, {"a", "b"}, " now") == words


@pytest.mark.parametrize(
    ("claim", "mean", "words"),
    [
        ("P[a > 1] <= 0.05", 19 / 48, "a > 1 in 19 of 48 trials (40%), where the claim allows 5%"),
        ("P[a > 1] >= 0.4", 19 / 48, "a > 1 in 19 of 48 trials (39.6%), where the claim needs 40%"),
        ("E[a] <= 2", 2.00004, "a averaged 2.00004 over 48 trials, where the bound is 2"),
    ],
)
def test_rounding_never_moves_an_estimate_onto_its_bound(claim, mean, words):
    assert many_trials(parse_claim(claim), mean, 48, "") == words


def test_the_chance_of_a_false_alarm_is_never_rounded_down():
    assert false_alarm(1e-6).endswith(" 1e-06.") and false_alarm(1e-6 / 3).endswith(" 3.4e-07.")


def test_the_only_results_attributes_are_the_findings_too():
    result = Result(learner="a", problem="b", claim="c <= 1", verdict="refuted", message="Why.")
    assert pickle.loads(pickle.dumps(Findings((result,)))).message == "Why."
    with pytest.raises(AttributeError, match=r"2 results.*findings\[0\]\.message"):
        _ = Findings((result, result)).message


def test_the_searches_and_checks_are_listed_only_when_asked_for(in_process):
    findings = arena.fuzz("elimination", params={"d": 2}, budget=2000, jobs=1, out=None)
    assert "searches:" not in str(findings) and "checks passed:" not in str(findings)
    assert "searches:" in findings.text(verbose=True)


def test_the_replay_line_that_a_notebook_is_shown_runs_there(tmp_path, monkeypatch):
    class Stubborn:
        def predict(self, x):
            return 0

        def update(self, x, y):
            pass

    call = {"problem": "monotone-conjunctions", "claim": "mistakes <= d - 1", "params": {"d": 1}}
    monkeypatch.setattr(builtins, "get_ipython", object, raising=False)
    for learner in "elimination", Stubborn:
        line = str(arena.fuzz(learner, **call, jobs=1, out=tmp_path)).splitlines()[-1]
        assert eval(line.strip(), {"arena": arena, "Stubborn": Stubborn}).verdict == "refuted"
