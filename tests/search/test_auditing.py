"""Privacy: what an audit refutes, what it must not, and the test behind it."""

import json
import math

import numpy as np
import pytest
from scipy import stats

import arena
import arena.testing
from arena.claims.evidence import RatioTest
from arena.protocols.privacy.events import Allowance, Event, best_event
from arena.protocols.privacy.outputs import Outputs

pytestmark = pytest.mark.usefixtures("in_process")
CLAIM = "privacy <= privacy_budget"


class Laplace:
    share = 1

    def __init__(self, privacy_budget, rng):
        self.scale, self.rng = self.share / privacy_budget, rng

    def release(self, answers):
        return answers[0] + self.rng.laplace(0, self.scale)


class HalfTheNoise(Laplace):
    share = 0.5


class SingleFloats(Laplace):
    def release(self, answers):
        return np.float32(super().release(answers))


class FirstAboveThreshold(Laplace):
    """The threshold has noise and the answers have none."""

    def release(self, answers):
        return (answers >= 1 + self.rng.laplace(0, 2 * self.scale)).tolist()


class HiddenThreshold(Laplace):
    def release(self, answers):
        return "high" if answers[0] > 700 else "low"


class RareTruth(Laplace):
    """It is (0, 0.2)-private."""

    def release(self, answers):
        return int(answers[0]) if self.rng.random() < 0.2 else None


class ReturnsAnObject(Laplace):
    def release(self, answers):
        return object()


def audit(learner, claim=CLAIM, *, budget=60_000, seed=0, out=None, **params):
    params = {"queries": 1, "privacy_budget": 1} | params
    options = {"params": params, "budget": budget, "seed": seed, "out": out}
    return arena.fuzz(learner, problem="private-queries", claim=claim, **options).results[0]


def test_pairs_in_a_mapped_space_are_refused_with_the_way_out(in_process):
    class Counts(arena.Audit):
        methods = ("count",)

        def pairs(self):
            return arena.Integers(0, 5).map(lambda k: (k, k + 1))

        def output(self, learner, given):
            return learner.ask("count", None, given)

    with pytest.raises(arena.UsageError, match="map each input in `output`"):
        arena.fuzz(lambda k: k, problem=Counts, claim="privacy <= 1", out=None)


def test_half_the_noise_is_refuted_with_a_bound_between_the_claim_and_the_truth():
    result = audit(HalfTheNoise)
    assert result.verdict == "refuted" and not result.numerical
    assert 1 < result.evidence.interval.low <= 2
    assert all(word in str(result) for word in ("first: ", "second: ", "event: ", "probability"))


@pytest.mark.parametrize("learner", [Laplace, SingleFloats])
def test_a_mechanism_exactly_on_its_budget_survives(learner):
    result = audit(learner, budget=20_000)
    assert (result.verdict, result.hollow) == ("not-refuted", False)


def test_low_bits_are_a_note_and_refute_only_on_request():
    assert "low bits" in str(audit(Laplace, budget=100_000))
    result = audit(Laplace, privacy_low_bits=1)
    assert result.verdict == "refuted" and result.numerical


@pytest.mark.parametrize(("learner", "queries"), [(FirstAboveThreshold, 2), (HiddenThreshold, 1)])
def test_sequences_and_words_leak(learner, queries):
    assert audit(learner, queries=queries, budget=300_000).verdict == "refuted"


@pytest.mark.parametrize(("delta", "verdict"), [(0.1, "refuted"), (0.2, "not-refuted")])
def test_approximate_privacy_allows_delta_and_no_more(delta, verdict):
    assert audit(RareTruth, privacy_delta=delta).verdict == verdict


def test_a_budget_that_could_confirm_nothing_is_inconclusive():
    assert audit(Laplace, privacy_budget=20, budget=20_000).hollow


def test_an_output_that_cannot_be_read_is_a_fault():
    result = audit(ReturnsAnObject)
    assert result.verdict == "fault" and "object" in result.message


@pytest.mark.parametrize("claim", ["E[privacy] <= 1", "privacy >= 1"])
def test_only_an_upper_bound_is_audited(claim):
    with pytest.raises(arena.UsageError, match="privacy"):
        audit(Laplace, claim)


def test_a_counterexample_replays_is_tried_first_and_spares_a_mended_learner(tmp_path):
    file = audit(HalfTheNoise, out=tmp_path).counterexample
    assert arena.replay(file).verdict == "refuted"
    assert arena.replay(file, learner=Laplace).verdict == "not-refuted"
    assert audit(HalfTheNoise, out=tmp_path, seed=1).found_by == "a saved counterexample"


def test_inputs_that_are_no_neighbours_refute_nothing(tmp_path):
    file = audit(HalfTheNoise, out=tmp_path).counterexample
    saved = json.loads(file.read_text())
    saved["start"][0][1] = [[0], [5]]
    file.write_text(json.dumps(saved))
    result = arena.replay(file, learner=Laplace)
    assert (result.verdict, result.blame) == ("fault", "nature")


class Survey(arena.Audit):
    methods = ("respond",)

    def pairs(self):
        return arena.Choice([(0, 1), (1, 0)])

    def output(self, learner, given):
        return learner.ask("respond", arena.Integers(0, 1), given)


class TwoCoins:
    """The truth with probability 3/4: a loss of ln 3."""

    def __init__(self, rng):
        self.rng = rng

    def respond(self, truth):
        return truth if self.rng.random() < 0.75 else 1 - truth


@pytest.mark.parametrize(("bound", "verdict"), [("log(2)", "refuted"), ("log(3)", "not-refuted")])
def test_a_users_own_audit(bound, verdict):
    found = arena.fuzz(TwoCoins, problem=Survey, claim=f"privacy <= {bound}", budget=40_000)
    assert found.verdict == verdict


def test_one_match_bounds_the_loss_from_below():
    match = arena.play(TwoCoins, "random", problem=Survey)
    assert math.log(2) < match.measures["privacy"] <= math.log(3)


def test_check_protocol_takes_an_audit():
    assert arena.testing.check_protocol(Survey, TwoCoins) is None


@pytest.mark.parametrize("delta", [0, 0.05])
def test_the_ratio_test_keeps_its_level_on_the_boundary_and_has_power_past_it(delta):
    rng, alpha, q = np.random.default_rng(0), 0.1, 0.1

    def rejects(p):
        test = RatioTest(1.0, delta, alpha)
        for a, c in rng.random((30, 2, 100)) < [[p], [q]]:
            test.add(int(a.sum()), int(c.sum()), int((a & c).sum()), 100)
            if test.refutes:
                return True
        return False

    on_the_boundary = sum(rejects(math.e * q + delta) for _ in range(200))
    assert on_the_boundary <= stats.binom.ppf(0.999, 200, alpha)
    assert all(rejects(math.e * q + delta + 0.15) for _ in range(20))


def test_an_event_is_the_same_set_whatever_else_is_in_the_table():
    rng = np.random.default_rng(0)
    first, second = (
        [[*(rng.random(rng.integers(1, 5)) < p).tolist(), rng.normal(p)] for _ in range(400)]
        for p in (0.2, 0.7)
    )
    event, _ = best_event(Outputs.of(first), Outputs.of(second), Allowance(0.5))
    event = Event.loaded(json.loads(json.dumps(event.stored())))
    together = event.hits(Outputs.of(first + second))
    assert 0 < together.sum() < 800
    assert together.tolist() == [event.hits(Outputs.of([each]))[0] for each in first + second]
