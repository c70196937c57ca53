"""A search that could hardly have refuted a claim says so, and says what to change."""

import numpy as np
import pytest

import arena

CONJUNCTIONS = "--problem monotone-conjunctions --claim 'mistakes <= d'"


def test_a_bound_out_of_reach_exits_with_5_and_a_refutation_outranks_it(cli):
    command = f"fuzz elimination {CONJUNCTIONS} -p d=5 -p T=3 --budget 3000 --json"
    reply = cli(command)
    (result,) = reply.json["results"]
    assert (reply.code, result["verdict"], result["hollow"]) == (5, "inconclusive", True)
    assert "out of reach" in result["message"] and result["coverage"]["closest"] is None
    assert cli(f"{command} --claim 'mistakes <= 0'").code == 1


def test_a_scenario_exits_with_5_and_its_report_says_so(cli, write, tmp_path):
    scenario = """
        [[experiment]]
        job = "fuzz"
        problem = "monotone-conjunctions"
        learners = "elimination"
        claims = "mistakes <= d"
        params = { d = 5, T = 3 }
        budget = 3000
    """
    reply = cli(f"run {write('s.toml', scenario)} --out out")
    assert reply.code == 5 and "INCONCLUSIVE" in reply.out
    assert "inconclusive" in (tmp_path / "out" / "report.html").read_text()


@pytest.mark.parametrize(
    ("params", "budget", "words"),
    [
        ({}, 1, "Raise --budget"),
        ({"d": [2, 3, 100_000]}, 20_000, "not put to the test at d=100,000"),
    ],
)
def test_a_budget_that_does_not_reach_the_sizes(fuzz, params, budget, words):
    result = fuzz("elimination", "monotone-conjunctions", "mistakes <= d", params, budget=budget)
    assert result.verdict == "inconclusive" and words in result.message
    assert "--budget" in result.message


def test_a_search_that_stays_among_the_smallest_sizes(fuzz):
    class Dear:
        def __init__(self, d):
            self.kept = np.ones(d, bool)

        def predict(self, x):
            for _ in range(3000):
                pass
            return int(x[self.kept].all())

        def update(self, x, y):
            self.kept &= (x == 1) | (y == 0)

    result = fuzz(Dear, "monotone-conjunctions", "mistakes <= d", budget=100_000)
    assert result.verdict == "inconclusive" and "did not get past d=" in result.message


@pytest.mark.parametrize("seed", range(3))
def test_even_a_small_budget_tries_a_few_large_sizes(fuzz, seed):
    class OneByte:
        def __init__(self, d):
            self.kept = np.arange(d) < 8

        def predict(self, x):
            return int(x[self.kept].all())

        def update(self, x, y):
            self.kept &= (x == 1) | (y == 0)

    assert fuzz(OneByte, "monotone-conjunctions", "mistakes <= d", seed=seed).verdict == "refuted"


class Drift(arena.Protocol):
    methods = ("act",)

    def __init__(self):
        self.loss, self.last = 0.0, None

    def round(self, nature, learner):
        x = nature.move("x", arena.Reals(0, 1))
        nature.require(self.last is None or 0 < x - self.last < 1e-5, "slow drift")
        self.last = x
        self.loss += learner.ask("act", arena.Reals(0, 1))

    def measures(self):
        return {"loss": self.loss}


class One:
    def act(self):
        return 1.0


def test_a_promise_that_cuts_most_matches_short(fuzz):
    result = fuzz(One, Drift, "loss <= 3")
    assert result.verdict == "inconclusive" and "slow drift" in result.message
    assert not any("any length" in each for each in result.coverage.exhausted)


class Coin(arena.Protocol):
    methods = ("act",)

    def __init__(self, rng, chance):
        self.rng, self.chance = rng, chance

    def start(self, nature, learner):
        self.heads = self.rng.random() < self.chance * learner.ask("act", None)

    def measures(self):
        return {"heads": self.heads}


def test_an_estimate_that_is_clearly_past_its_bound_and_not_confirmed(fuzz):
    arguments = One, Coin, "P[heads > 0] <= 0.5", {"chance": 0.8}
    result = fuzz(*arguments, alpha=1e-100, budget=6000)
    assert result.verdict == "inconclusive" and "the claim allows 50%" in result.message
    assert result.coverage.closest is None or result.coverage.closest.value <= 0.5


def test_trials_that_all_came_out_alike_are_not_clearly_past_a_bound_by_a_hair(fuzz):
    """The claim is true, by the tails that come once in a million."""

    class Ranged(Coin):
        def ranges(self):
            return {"heads": (0, 2)}

    result = fuzz(One, Ranged, "E[heads] <= 0.9999995", {"chance": 0.999999}, budget=150_000)
    assert result.verdict == "not-refuted"


def test_too_few_trials_to_see_a_rare_event_even_if_it_is_ten_times_as_likely(fuzz):
    result = fuzz(One, Coin, "P[heads > 0] <= 1e-8", {"chance": 1e-7})
    assert result.verdict == "inconclusive" and "more trials" in result.message


def test_an_audit_of_an_output_that_never_varies(fuzz):
    class Spread:
        def release(self, answers):
            return np.ptp(answers)

    result = fuzz(Spread, "private-queries", "privacy <= 1", {"queries": 1})
    assert result.verdict == "inconclusive" and "same output in every run" in result.message


class Delayed(arena.Protocol):
    methods = ("act", "observe")

    def __init__(self, N, delay):
        self.N, self.delay, self.loss, self.losses = N, delay, 0.0, []

    def round(self, nature, learner):
        p = learner.ask("act", arena.Simplex(self.N))
        self.losses.append(nature.move("losses", arena.Box(self.N)))
        self.loss += p @ self.losses[-1]
        if len(self.losses) > self.delay:
            learner.tell("observe", self.losses[-1 - self.delay])

    def measures(self):
        return {"regret": self.loss - np.sum(self.losses, axis=0).min()}

    def ranges(self):
        return {"regret": (-1e10, 1e10)}


@pytest.mark.parametrize("T", [10**5, 10**10])
@pytest.mark.parametrize(
    ("problem", "params", "claim"),
    [
        (Delayed, {"N": 2, "delay": 1}, "regret <= sqrt(T)"),
        (Delayed, {"N": 2, "delay": 1}, "E[regret] <= sqrt(T)"),
        ("experts", {"N": 2}, "regret <= sqrt(T)"),
    ],
)
def test_a_match_that_the_budget_cannot_pay_for_is_not_begun(fuzz, problem, params, claim, T):
    result = fuzz("hedge", problem, claim, params | {"T": T}, budget=2000)
    assert result.verdict == "inconclusive" and "too small for one match" in result.message
    assert result.coverage.steps < 2000


def test_a_verdict_names_the_arguments_that_the_learner_got(fuzz):
    result = fuzz("hedge", Delayed, "regret <= sqrt(T * log(N) / 2)", {"N": 2, "T": 40, "delay": 5})
    assert result.arguments == {"N": 2, "T": 40, "delay": 5}
    assert "the learner got: N=2, T=40, delay=5" in str(result) and "-o delay=0" in str(result)


def test_a_long_match_that_outruns_its_steps_is_not_taken_for_an_endless_one(fuzz):
    class Slower(arena.Protocol):
        methods = ("act",)

        def __init__(self):
            self.rounds = 0

        def round(self, nature, learner):
            self.rounds += 1
            while self.rounds > 100:
                learner.ask("act", None)

        def measures(self):
            return {"played": self.rounds}

    assert fuzz(One, Slower, "played <= T", budget=300_000).verdict == "not-refuted"


def test_a_bound_with_a_binomial_coefficient_of_many_digits(fuzz):
    claim = "regret <= T * log(4) - log(comb(2 * T, T))"
    result = fuzz("krichevsky-trofimov", "log-loss", claim, {"T": 12_288}, budget=10**6)
    assert result.verdict == "not-refuted", str(result)


def test_the_closest_match_is_one_that_kept_a_claim_that_it_could_have_broken(fuzz):
    setting = "elimination", "monotone-conjunctions"
    closest = fuzz(*setting, "mistakes <= d", budget=5000).coverage.closest
    assert 0 < closest.value <= closest.bound < closest.params["T"]
    assert fuzz(*setting, "false_positives <= 0", budget=5000).coverage.closest is None


def test_a_promise_that_only_the_simplest_move_is_found_to_keep(fuzz):
    class Exact(arena.Protocol):
        methods = ("act",)

        def __init__(self):
            self.loss = 0.0

        def round(self, nature, learner):
            x = nature.move("x", arena.Box(4))
            nature.require(abs(x.sum() - 1.4812) < 1e-7 or not x.any(), "a fixed mass, or none")
            self.loss += x.sum() * learner.ask("act", None)

        def measures(self):
            return {"loss": self.loss}

    result = fuzz(One, Exact, "loss <= 1", {"T": 10})
    assert result.verdict == "inconclusive" and "a fixed mass, or none" in result.message


@pytest.mark.parametrize(("scale", "shift"), [(1e-12, 0), (1, 1e10)])
@pytest.mark.parametrize(("noise", "verdict"), [(0.1, "refuted"), (1, "not-refuted")])
def test_an_audit_sees_a_leak_at_any_scale(fuzz, scale, shift, noise, verdict):
    class Laplace:
        def __init__(self, rng):
            self.rng = rng

        def release(self, answers):
            return shift + scale * (answers[0] + self.rng.laplace(scale=noise))

    assert fuzz(Laplace, "private-queries", "privacy <= 1", {"queries": 1}).verdict == verdict


def test_an_audit_of_texts_that_never_come_twice(fuzz):
    class Chatty:
        def __init__(self, rng):
            self.rng = rng

        def release(self, answers):
            return f"count {answers[0]}, request {self.rng.integers(10**9)}"

    result = fuzz(Chatty, "private-queries", "privacy <= 1", {"queries": 1})
    assert result.verdict == "inconclusive" and "inside a text" in result.message
