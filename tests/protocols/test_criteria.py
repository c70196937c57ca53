"""Each criterion on a problem that the engine has never seen, and on the notes' own."""

import math
from functools import cached_property

import numpy as np
import pytest
from scipy import stats

import arena
from zoo import assert_survives

pytestmark = pytest.mark.usefixtures("in_process")


class Bias(arena.StatisticalProblem):
    """Estimate the bias of a coin."""

    method = "guess"
    items = cached_property(lambda self: arena.Cube(1))
    answers = cached_property(lambda self: arena.Reals(0, 1))

    def distributions(self, m):
        return arena.Reals(0, 1)

    def sample(self, P, m, rng):
        return 1 * (rng.random((m, 1)) < P)

    def measures(self, P, answer):
        return {"error": abs(answer - P)}

    def ranges(self, role):
        return {"error": (0, 1)}


class Mean:
    def guess(self, X):
        return X.mean()


class Counter:
    def __init__(self, m):
        self.m = m

    def step(self, state, x):
        return state + int(x[0])

    def decide(self, state):
        return state / self.m


class CounterOnTheClass(Counter):
    total = 0

    def step(self, state, x):
        CounterOnTheClass.total = CounterOnTheClass.total * state + int(x[0])
        return 1

    def decide(self, state):
        return min(1, CounterOnTheClass.total / self.m)


class NegativeState(Counter):
    def step(self, state, x):
        return -1


class Forward:
    def send(self, i, x):
        return 2 * int(x[0])

    def decide(self, messages):
        return np.mean(messages) / 2


class NoisyMean:
    def __init__(self, rng):
        self.rng = rng

    def guess(self, X):
        return np.clip((X.sum() + self.rng.laplace()) / len(X), 0, 1)


def fuzz(learner, claim, problem=Bias, budget=100_000, **params):
    found = arena.fuzz(learner, problem=problem, claim=claim, params=params, budget=budget)
    assert not found.results[0].hollow
    return found.results[0]


@pytest.mark.parametrize(
    ("learner", "true", "false", "params"),
    [
        (Mean, "E[error] <= 0.5 / sqrt(m)", "E[error] <= 0.2 / sqrt(m)", {"m": 4}),
        (
            Mean,
            "E[error] <= corruption + 0.5 / sqrt(m)",
            "E[error] <= corruption / 2",
            {"m": 50, "corruption": 0.3, "corruption_model": "strong"},
        ),
        (Counter, "memory <= 4", "memory <= 3", {"m": 8}),
        (Forward, "message_bits <= 2", "message_bits <= 1", {"m": 3}),
        (NoisyMean, "privacy <= 1", "privacy <= 0.5", {"m": 3}),
    ],
)
def test_every_criterion_applies_to_a_users_own_problem(learner, true, false, params):
    setting = {"problem": Bias, "claim": true, "params": params}
    assert_survives(lambda budget: arena.fuzz(learner, **setting, budget=budget)[0])
    result = fuzz(learner, false, budget=500_000, **params)
    assert result.verdict == "refuted"
    assert arena.replay(result.counterexample).verdict == "refuted"


def test_state_on_the_class_is_a_fault():
    result = fuzz(CounterOnTheClass, "memory <= 1", m=8)
    assert result.verdict == "fault" and "total" in result.message


def test_a_state_is_a_natural_number():
    result = fuzz(NegativeState, "memory <= 1", m=8)
    assert result.verdict == "fault" and "-1" in result.message


class AllTails:
    overwritten = 3

    def distribution(self, game):
        return 0.0

    def attack(self, game):
        return None

    def overwrite(self, game):
        return [[1]] * self.overwritten + [[0]] * (10 - self.overwritten)


class OverBudget(AllTails):
    overwritten = 4


def test_a_strong_adversary_is_held_to_its_budget():
    params = {"m": 10, "corruption": 0.3, "corruption_model": "strong"}
    assert arena.play(Mean, AllTails, problem=Bias, params=params).measures["error"] == 0.3
    with pytest.raises(arena.Fault) as caught:
        arena.play(Mean, OverBudget, problem=Bias, params=params)
    assert caught.value.blame == "nature"


class Heads:
    def distribution(self, game):
        return 0.0

    def attack(self, game):
        return {"plant": [[1]]}


@pytest.mark.parametrize("model", ["huber", "malicious"])
def test_each_item_is_forged_with_the_stated_probability(model):
    params = {"m": 20_000, "corruption": 0.2, "corruption_model": model}
    error = arena.play(Mean, Heads, problem=Bias, params=params).measures["error"]
    assert stats.binomtest(round(error * 20_000), 20_000, 0.2).pvalue > 1e-4


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"corruption": 0.1}, "corruption_model"),
        ({"corruption": 0.1, "corruption_model": "hubert"}, "huber"),
        ({"corruption": 0.1, "corruption_model": "massart"}, "flips labels"),
        ({"corruption": 1.5, "corruption_model": "huber"}, "below 1"),
    ],
)
def test_corruption_that_makes_no_sense_is_refused(params, words):
    with pytest.raises(arena.UsageError, match=words):
        fuzz(Mean, "E[error] <= 0.5", m=10, **params)


@pytest.mark.parametrize(
    ("learner", "problem", "params"),
    [
        ("erm", "thresholds", {"n": 4}),
        ("empirical", "density", {"n": 3}),
        ("collisions", "uniformity", {"n": 4, "eps": 0.5}),
        ("closeness", "closeness", {"n": 4, "eps": 0.5}),
    ],
)
def test_the_notes_learners_are_not_private(learner, problem, params):
    result = fuzz(learner, "privacy <= 1", problem, budget=10**6, m=6, **params)
    assert result.verdict == "refuted"


def test_samples_finds_what_corruption_costs():
    """The bias takes 0.15 of the 0.25 allowed, so the clean sample must be that much better."""

    def needed(**params):
        claim = "P[error > 0.25] <= 0.2"
        return arena.samples(Mean, problem=Bias, claim=claim, params=params, budget=60_000)

    clean = needed().points[0].m
    assert 4 <= clean <= math.ceil(math.log(2 / 0.2) / (2 * 0.25**2))
    assert needed(corruption=0.15, corruption_model="strong").points[0].m > clean
