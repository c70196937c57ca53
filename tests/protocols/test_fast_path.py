"""Block scoring against the plain online protocol, and problems that it once scored wrongly."""

import numpy as np
import pytest
from hypothesis import given, settings

import arena
import arena.strategies


def natures(X, y):
    class InBlocks:
        done = 0

        def examples(self, count):
            self.done += count
            return X[self.done - count : self.done], y[self.done - count : self.done]

    class OneByOne:
        def example(self, game):
            return X[game.round - 1], y[game.round - 1]

    return InBlocks, OneByOne


def both(learner, problem, params, moves):
    params = {**params, "T": len(moves[1])}
    return [arena.play(learner, each, problem=problem, params=params) for each in natures(*moves)]


@pytest.mark.parametrize(
    ("learner", "problem", "params"),
    [
        ("elimination", "monotone-conjunctions", {"d": 4}),
        ("hedge", "experts", {"N": 3}),
        ("follow-the-perturbed-leader", "experts", {"N": 3}),
    ],
)
def test_blocks_and_single_rounds_give_the_same_match(learner, problem, params):
    @settings(max_examples=20)
    @given(arena.strategies.examples(problem, **params))
    def same(moves):
        fast, plain = both(learner, problem, params, moves)
        assert fast.measures == pytest.approx(plain.measures)
        assert fast.transcript == plain.transcript

    same()


class Zero:
    def predict(self, x):
        return 0

    def update(self, x, y):
        pass

    def fit(self, X, y):
        return arena.Concept("0", lambda X: np.zeros(len(X), dtype=int))


class Largest(arena.LabelledProblem):
    """Its only measure is a maximum, given as the steps of its running value."""

    domain = arena.Box(1)

    def ranges(self, role):
        return {"largest": arena.Interval(0, 1)}

    def gains(self, state, X, y, predictions):
        return {"largest": np.diff(np.maximum.accumulate(X[:, 0] * (y != predictions)), prepend=0)}


@pytest.mark.parametrize("T", [10, 20_000])
def test_a_maximum_does_not_depend_on_the_blocks(T):
    X = np.random.default_rng(0).random((T, 1))
    for match in both(Zero, Largest, {}, (X, np.ones(T, dtype=int))):
        assert match.measures["largest"] == pytest.approx(X.max())


def test_a_problem_needs_no_measure_named_loss(in_process):
    true, false = arena.fuzz(
        Zero, problem=Largest, claim=["largest <= 1", "largest <= 0.9"], budget=9000
    )
    assert (true.verdict, false.verdict) == ("not-refuted", "refuted")


class Colours(arena.ConceptClass):
    domain, labels = arena.Line(3), (0, 1, 2)

    def concepts(self):
        for shift in range(3):
            yield arena.Concept(f"x + {shift}", lambda X, shift=shift: (X[:, 0] + shift) % 3)


class LearnsTheShift(Zero):
    shift = 0

    def predict(self, x):
        return (x[0] + self.shift) % 3

    def update(self, x, y):
        self.shift = (y - x[0]) % 3


def test_three_labels(in_process):
    claims = ["mistakes <= 1", "mistakes <= 0"]
    found = arena.fuzz(LearnsTheShift, problem=Colours, claim=claims, budget=20_000)
    assert [each.verdict for each in found] == ["not-refuted", "refuted"]
    assert not found[0].notes
    (risky,) = arena.fuzz(Zero, problem=Colours, claim="risk <= 0.9", budget=20_000)
    assert risky.verdict == "refuted"
    for nature in "iid", "contrarian", "lookahead", "random":
        assert arena.play(LearnsTheShift, nature, problem=Colours).measures["mistakes"] <= 1


class Costly(arena.ConceptClass):
    """Missing a positive costs 5."""

    domain = arena.Line(2)

    def concepts(self):
        yield arena.Concept("1", lambda X: np.ones(len(X), dtype=int))

    def loss(self, y, predictions):
        return np.where(y > predictions, 5, y != predictions)


def test_a_classs_own_loss_counts_online(in_process):
    measures = arena.play(Zero, "iid", problem=Costly, params={"T": 3}).measures
    assert (measures["mistakes"], measures["loss"]) == (3, 15)
    (result,) = arena.fuzz(Zero, problem=Costly, claim="loss <= 4 * T", params={"T": 3})
    assert result.verdict == "refuted"
