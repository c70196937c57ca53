"""Upper and lower bounds on the regret against experts."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arena
from arena_plugins.experts.adahedge import AdaHedge
from arena_plugins.experts.aggregating import Aggregating
from arena_plugins.experts.experts import Experts, SquaredExperts
from arena_plugins.experts.hedge import Hedge

seeds = st.integers(0, 2**32)
DUEL = np.array([0.0, 1.0])
COVER = [1 / 2, 1 / 2, 3 / 4, 3 / 4, 15 / 16, 15 / 16]
COVER += [35 / 32, 35 / 32, 315 / 256, 315 / 256, 693 / 512, 693 / 512]


def worst_duel(build, T):
    """The largest regret over all outcomes, when one expert says 0 and the other 1."""

    def regret(outcomes):
        learner, loss = build(), 0
        for y in outcomes:
            loss += abs(learner.predict(DUEL) - y)
            learner.update(DUEL, y)
        return loss - min(sum(outcomes), T - sum(outcomes))

    return max(map(regret, itertools.product([0, 1], repeat=T)))


@pytest.mark.parametrize("T", [1, 4, 10])
def test_hedge_has_regret_at_most_the_root_of_half_T_log_N(T):
    assert worst_duel(lambda: Hedge(2, T), T) <= math.sqrt(T * math.log(2) / 2)


def test_four_fifths_of_hedges_bound_falls():
    assert worst_duel(lambda: Hedge(2, 10), 10) > 0.8 * math.sqrt(10 * math.log(2) / 2)


def test_the_worst_cases_of_hedge_are_those_of_dynamic_programming():
    assert worst_duel(lambda: Hedge(2, 10), 10) == pytest.approx(1.637, abs=5e-4)
    falling = {"eta": math.sqrt(8 * math.log(2)), "anytime": True}
    assert worst_duel(lambda: Hedge(2, 10, **falling), 10) == pytest.approx(1.901, abs=5e-4)


@pytest.mark.parametrize(
    "learner",
    [
        "weighted-majority",
        "hedge",
        "adahedge",
        "follow-the-leader",
        "aggregating",
        "gradient-descent",
    ],
)
def test_no_learner_beats_the_minimax_regret(learner, in_process):
    for T in 1, 6, 12:
        worst = arena.worst(learner, problem="experts", params={"N": 2, "T": T}, budget=20_000)
        assert worst.value >= COVER[T - 1] - 1e-9


def test_the_minimax_learner_is_forced_to_the_minimax_regret_and_no_further(in_process):
    class Minimax:
        """Follows each expert with the chance that fair coins would leave it ahead."""

        def __init__(self, T):
            self.left, self.lead = T - 1, 0

        def predict(self, x):
            ends = self.lead + 2 * np.arange(self.left + 1) - self.left
            ways = [math.comb(self.left, k) for k in range(self.left + 1)]
            second = np.clip((1 + ends) / 2, 0, 1) @ ways / 2**self.left
            return (1 - second) * x[0] + second * x[1]

        def update(self, x, y):
            self.left, self.lead = self.left - 1, self.lead + abs(x[0] - y) - abs(x[1] - y)

    worst = arena.worst(Minimax, problem="experts", params={"N": 2, "T": 6}, budget=20_000)
    assert worst.value == pytest.approx(COVER[5])


@given(seeds, st.integers(2, 5))
def test_adahedge_follows_its_definition_and_has_regret_at_most_twice_its_gap(seed, N):
    X, y = Experts(N).propose(np.random.default_rng(seed), 30)
    learner, totals, gap, loss = AdaHedge(N), np.zeros(N), 0.0, 0.0
    for x, label in zip(X, y, strict=True):
        losses = abs(x - label)
        if gap < 1e-12:
            leaders = totals == totals.min()
            p, mix = leaders / leaders.sum(), (totals + losses).min() - totals.min()
        else:
            eta = math.log(N) / gap
            log_p = -eta * totals - np.logaddexp.reduce(-eta * totals)
            p, mix = np.exp(log_p), -np.logaddexp.reduce(log_p - eta * losses) / eta
        assert learner.predict(x) == pytest.approx(p @ x, abs=1e-6)
        learner.update(x, label)
        totals, gap, loss = totals + losses, gap + p @ losses - mix, loss + p @ losses
    assert loss - totals.min() <= 2 * learner.gap + 1e-9


def test_adahedge_can_have_more_regret_than_its_gap():
    def excess(outcomes):
        learner, loss = AdaHedge(2), 0
        for y in outcomes:
            loss += abs(learner.predict(DUEL) - y)
            learner.update(DUEL, y)
        return loss - min(outcomes.count(0), outcomes.count(1)) - learner.gap

    assert max(map(excess, itertools.product([0, 1], repeat=6))) > 0.1


@given(seeds, st.integers(1, 5))
def test_aggregating_loses_at_most_the_mix_loss_whatever_the_outcome(seed, N):
    X, y = SquaredExperts(N).propose(np.random.default_rng(seed), 6)
    learner, weights, outcomes = Aggregating(N), np.ones(N), np.linspace(0, 1, 21)
    for x, label in zip(X, y, strict=True):
        mix = -np.log(np.exp(-2 * (x - outcomes[:, None]) ** 2) @ weights / weights.sum()) / 2
        assert ((learner.predict(x) - outcomes) ** 2 <= mix + 1e-12).all()
        learner.update(x, label)
        weights *= np.exp(-2 * (x - label) ** 2)


def test_aggregating_can_lose_more_than_the_mix_loss_at_a_rate_above_two():
    advice, rate = np.array([0.45, 0.55]), 2.1
    prediction = Aggregating(2).predict(advice)
    mix = -math.log(np.exp(-rate * advice**2).mean()) / rate
    # By symmetry both outcomes have this mix loss.
    assert max(prediction, 1 - prediction) ** 2 > mix
