"""Attacks that need a plan, the best constant, and one search that serves several ends."""

import math

import attrs
import pytest

import arena

PERCEPTRON = {"problem": "margin-halfspaces", "params": {"d": 3, "R": 1, "gamma": 0.1}}


def test_the_boundary_and_the_edge_at_once_beat_three_quarters_of_the_bound(
    in_process, monkeypatch
):
    monkeypatch.setattr("arena.search.opponents.registered", lambda kind: [])
    (result,) = arena.fuzz("perceptron", claim="mistakes <= 0.75 * (R/gamma)**2", **PERCEPTRON)
    assert (result.verdict, result.found_by) == ("refuted", "edge")


def test_a_program_finds_a_seesaw_followed_by_a_leader(in_process):
    claim, params = "regret <= 0.85 * sqrt(T * log(N) / 2)", {"N": 16, "T": 400}
    assert arena.fuzz("hedge", problem="actions", claim=claim, params=params).verdict == "refuted"


class Gibbs:
    def __init__(self, n, rng):
        self.low, self.high, self.rng = 0, n, rng

    def predict(self, x):
        return int(x[0] >= self.rng.integers(self.low, self.high + 1))

    def update(self, x, y):
        self.low, self.high = (
            (self.low, min(self.high, x[0])) if y else (max(self.low, x[0] + 1), self.high)
        )


def test_the_points_in_order_cost_a_random_consistent_learner_a_harmonic_sum(in_process):
    """1/2 + … + 1/32 is 3.06, and a bisection forces only half of its 5 rounds."""
    claim, params = "E[mistakes] <= log2(n + 1) / 2", {"n": 31, "T": 31}
    assert arena.fuzz(Gibbs, problem="thresholds", claim=claim, params=params).verdict == "refuted"


def test_a_small_cube_is_gone_through_by_weight(in_process):
    """Each input with at most k ones, lightest first, falsifies a clause that is still kept."""
    claim, params = "mistakes <= 0.9 * (1 + d + comb(d, 2) + comb(d, 3))", {"d": 8, "k": 3}
    call = {"problem": "k-cnf", "params": params | {"T": 100}}
    (result,) = arena.fuzz("clause-elimination", claim=claim, **call)
    assert (result.verdict, result.found_by) == ("refuted", "chase")


def test_rare_points_are_labelled_against_the_learners_guess(in_process):
    """d positives of mass 1/(m + 1) are each missed with probability (1 - 1/(m + 1))**m > 1/e."""
    call = {"problem": "monotone-conjunctions", "params": {"d": 24, "m": 40}, "budget": 200_000}
    claim = "E[risk] <= 0.32 * d / (m + 1)"
    assert arena.fuzz("consistent", claim=claim, **call).verdict == "refuted"


def test_arms_that_seldom_lose_pass_for_the_best(in_process):
    call = {"problem": "best-arm", "params": {"K": 4, "T": 60}}
    claim = "P[simple_regret > 0.03] <= 0.8"
    assert arena.fuzz("successive-rejects", claim=claim, **call).verdict == "refuted"


def test_a_match_for_one_value_of_a_constant_is_judged_by_the_others(in_process, monkeypatch):
    """Only the loosest value is searched."""
    from arena.search.campaign import Campaign

    monkeypatch.setattr(Campaign, "own_plan", property(lambda self: self.plan[-1:]))
    params = {"N": 2, "T": 20, "c": [0.3, 5]}
    claim = "regret <= c * sqrt(T * log(N))"
    (result,) = arena.fuzz("hedge", problem="experts", claim=claim, params=params, budget=20_000)
    assert (result.verdict, result.params["c"]) == ("refuted", 0.3)


def test_a_match_for_one_claim_is_judged_by_the_others(in_process, monkeypatch):
    """The second claim's own search is given no steps to speak of."""
    from arena.commands import attacking

    claims, attack = ["mistakes <= d", "mistakes <= d - 1"], attacking._attack

    def starved(pool, job, watcher):
        is_starved = job.claim == claims[1] and job.budget
        return attack(pool, attrs.evolve(job, budget=1) if is_starved else job, watcher)

    monkeypatch.setattr(attacking, "_attack", starved)
    setting = {"problem": "monotone-conjunctions", "params": {"d": 6}, "budget": 100_000}
    true, false = arena.fuzz("elimination", claim=claims, **setting)
    assert (true.verdict, false.verdict) == ("not-refuted", "refuted")
    assert false.found_by == "another claim's search"


def test_worst_takes_an_expression(in_process):
    setting = {"problem": "monotone-conjunctions", "params": {"d": 3}, "budget": 100_000}
    case = arena.worst("elimination", measure="2 * mistakes / d", **setting)
    assert (case.value, case.exact) == (2, True)
    setting["params"] = {"d": 2, "T": 3}
    assert arena.worst("elimination", measure="mistakes**2 - T", **setting).value == 1


def test_a_grid_gives_the_growth_and_a_claim_its_bound(cli):
    line = "worst elimination --problem monotone-conjunctions -p d=1,2,3 --budget 20000"
    found = cli(f"{line} --claim 'mistakes <= c * d' -p c=2 --json").json
    assert [(each["value"], each["bound"]) for each in found["results"]] == [(1, 2), (2, 4), (3, 6)]
    assert found["growth"][0]["variable"] == "d"
    assert math.isclose(found["growth"][0]["exponent"], 1)
    assert "mistakes grows like d**1.00" in cli(line).out


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ("--measure 'd + 1'", "reads no measure"),
        ("--measure 'mistake / d'", "Did you mean 'mistakes'"),
        ("--claim 'mistakes <= loss'", "other side"),
        ("--claim 'E[mistakes] <= 1'", "one inequality"),
    ],
)
def test_what_worst_cannot_measure_is_refused(refusal, more, words):
    assert words in refusal(f"worst elimination --problem monotone-conjunctions -p d=2 {more}")


@pytest.mark.parametrize(
    ("learner", "problem", "params", "measure", "worst"),
    [
        ("elimination", "monotone-conjunctions", {"d": 4, "T": 9}, "mistakes", 4),
        ("halving", "thresholds", {"n": 15, "T": 9}, "mistakes", 4),
        ("follow-the-leader", "actions", {"N": 2, "T": 6}, "regret", 3),
    ],
)
def test_the_strongest_nature_plays_the_worst_case(learner, problem, params, measure, worst):
    options = {"nature.budget": 60_000}
    match = arena.play(learner, "strongest", problem=problem, params=params, options=options)
    assert match.measures[measure] >= worst - 1e-9


def test_samples_takes_a_range_and_several_learners(cli):
    line = "samples empirical grenander --problem monotone-density --claim 'E[tv] <= 0.1' -p n=2"
    first, second = cli(f"{line} -p m=4..64 --budget 60000 --json").json["results"]
    (point,) = first["points"]
    assert second["learner"] == "grenander" and point["hardest"]["summary"]
    assert all(4 <= each["m"] <= 64 for each in point["curve"])
    # A fair coin has E|X/m - 1/2| = 3/16 at m = 4.
    assert abs(point["curve"][0]["mean"] - 3 / 16) < 4 * point["curve"][0]["error"] + 0.02
