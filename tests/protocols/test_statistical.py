"""The batch protocol, with labels and without."""

import numpy as np
import pytest

import arena


def fitting(predict):
    class Learner:
        def fit(self, X, y):
            self.seen = X, y
            return predict and arena.Concept("fixed", predict)

    return Learner


def choosing(distribution):
    class Nature:
        def distribution(self):
            return distribution

    return Nature


def answering(method, answer):
    return type("Learner", (), {method: lambda self, *samples: answer})


def play(learner, distribution, problem="unrestricted", **params):
    return arena.play(learner, choosing(distribution), problem=problem, params=params or {"d": 1})


def fault_of(*arguments, **params):
    with pytest.raises(arena.Fault) as caught:
        play(*arguments, **params)
    return caught.value


ZERO = fitting(lambda X: np.zeros(len(X)))
NOISY = arena.FiniteDistribution([[0], [0], [1]], [0, 1, 1], [0.5, 0.125, 0.375])


class Uniform:
    """Positive on the top quarter of [0, 1]."""

    def sample(self, m, rng):
        X = rng.random((m, 1))
        return X, X[:, 0] >= 0.75


def test_risk_is_exact_on_a_finite_support_and_excess_risk_is_measured_from_bayes():
    match = play(ZERO, NOISY, d=1, m=37)
    X, y = match.learner.seen
    assert X.shape == (37, 1) and not match.intervals
    assert match.measures == {"risk": 0.5, "excess_risk": 0.375, "training_error": y.mean()}


def test_a_risk_that_is_only_estimated_comes_with_an_interval_that_holds_it():
    low, high = play(ZERO, Uniform()).intervals["risk"]
    assert 0.2 < low < 0.25 < high < 0.3


@pytest.mark.parametrize(
    ("predict", "words"),
    [
        (None, "Return the hypothesis"),
        (lambda X: 0, "numbers were due"),
        (lambda X: np.zeros((len(X), 1)), "shape"),
        (lambda X: -np.ones(len(X)), "labels = (-1, 1)"),
        (lambda X: X.fill(0), "read-only"),
        (lambda X: [[0], [0, 1]], "hypothesis.predict"),
    ],
)
def test_a_bad_hypothesis_is_the_learners_fault(predict, words):
    fault = fault_of(fitting(predict), NOISY)
    assert fault.blame == "learner" and words in fault.message


def test_a_hypothesis_that_fails_inside_natures_risk_is_still_the_learners_fault():
    class Exact(Uniform):
        def risk(self, hypothesis):
            return float(hypothesis.predict(np.ones((1, 1)))[0])

    assert fault_of(fitting(lambda X: 1 / 0), Exact()).blame == "learner"


class Short(Uniform):
    def sample(self, m, rng):
        return super().sample(m - 1, rng)


class Overstated(Uniform):
    def risk(self, hypothesis):
        return 2.0


@pytest.mark.parametrize("distribution", [None, NOISY, Short(), Overstated()], ids=type)
def test_a_distribution_outside_the_rules_is_natures_fault(distribution):
    assert fault_of(ZERO, distribution, "thresholds", m=20).blame == "nature"


def test_a_density_estimate_is_scored_by_total_variation():
    match = play(answering("estimate", [0.5, 0.5, 0]), [0.25, 0.25, 0.5], "density", n=3)
    assert match.measures == {"tv": 0.5}


@pytest.mark.parametrize(
    ("p", "answer", "measures"),
    [
        ([0.5, 0.5], True, (0, 0, 0)),
        ([0.5, 0.5], False, (1, 1, 0)),
        ([0.75, 0.25], True, (1, 0, 1)),
        ([0.75, 0.25], False, (0, 0, 0)),
    ],
)
def test_a_testers_two_errors_are_told_apart(p, answer, measures):
    match = play(answering("accepts", answer), p, "uniformity", n=2, eps=0.25)
    assert tuple(match.measures[m] for m in ("error", "false_reject", "false_accept")) == measures


def test_a_distance_estimator_is_charged_how_far_off_it_is():
    match = play(answering("distance", 0.5), [0.625, 0.375], "uniformity", n=2, eps=0.25)
    assert match.measures["error"] == pytest.approx(0.375)


@pytest.mark.parametrize("p", [[0.6, 0.4], [0.5, 0.6], [1], "flat", [[0.5], [0.25, 0.25]]], ids=str)
def test_a_distribution_that_is_neither_uniform_nor_far_is_natures_fault(p):
    assert fault_of(answering("accepts", True), p, "uniformity", n=2, eps=0.25).blame == "nature"


@pytest.mark.parametrize(
    ("method", "answer", "problem", "params"),
    [
        ("estimate", [3, 1], "density", {}),
        ("estimate", None, "density", {}),
        ("accepts", 0.03, "uniformity", {"eps": 0.25}),
        ("distance", 2, "uniformity", {"eps": 0.25}),
    ],
)
def test_an_answer_of_the_wrong_kind_is_the_learners_fault(method, answer, problem, params):
    fault = fault_of(answering(method, answer), [0.5, 0.5], problem, n=2, **params)
    assert fault.blame == "learner" and f"Learner.{method} returned" in fault.message
