"""The rules of binding. tests/players/test_shapes.py has the shapes of public code."""

import json
import random

import numpy as np
import pytest

import arena

pytestmark = pytest.mark.usefixtures("in_process")
MARGIN = {"problem": "margin-halfspaces", "claim": "mistakes <= (R / gamma) ** 2", "budget": 20_000}
BRIEF = {"params": {"d": 2, "R": 1, "gamma": 0.5}, "budget": 5000}
"""Enough to see that code is bound, and that a true claim passes."""

ZERO_ONE = """
import numpy as np

class Perceptron:
    def __init__(self, n_features, learning_rate):
        self.w, self.rate = np.zeros(n_features), learning_rate

    def classify(self, x):
        return int(self.w @ x > 0)

    def train(self, label, features):
        self.w += self.rate * (label - self.classify(features)) * features

data = np.loadtxt("absent.csv")
while True:
    print(Perceptron(2, 1).classify(data))
"""

FUNCTIONS = """
def predict(w, x):
    return 1 if sum(a * b for a, b in zip(w, x)) > 0 else -1

def update(w, x, y):
    if predict(w, x) != y:
        w = [a + y * b for a, b in zip(w, x)]
    return w
"""


def fuzz(learner, **more):
    return arena.fuzz(learner, **MARGIN | more)[0]


@pytest.mark.parametrize(
    ("text", "right", "wrong"), [(ZERO_ONE, "+= self", "-= self"), (FUNCTIONS, "a + y", "a - y")]
)
def test_the_right_twin_survives_and_the_wrong_one_falls(write, text, right, wrong):
    result = fuzz(write("right.py", text), as_is=True, **BRIEF)
    assert (result.verdict, result.hollow) == ("not-refuted", False)
    assert "--bind" in str(result)
    file = write("wrong.py", text.replace(right, wrong))
    result = fuzz(file, as_is=True, params=BRIEF["params"])
    assert result.verdict == "refuted"
    assert json.loads(result.counterexample.read_text())["learner"]["binding"] == result.binding
    assert arena.replay(result.counterexample).verdict == "refuted"
    file.write_text(text)
    assert arena.replay(result.counterexample).verdict == "not-refuted"


def test_a_printed_binding_can_be_typed(write):
    file = write("right.py", ZERO_ONE)
    binding = fuzz(file, as_is=True, **BRIEF).binding
    assert binding["update"] == "train(y,x)" and binding["hears"] == "0,1"
    assert fuzz(file, bind=binding, **BRIEF).binding == binding
    assert fuzz(file, bind={**binding, "hears": "-1,1"}, **BRIEF).binding["hears"] == "-1,1"


def test_without_the_flag_nothing_is_guessed_and_the_message_offers_it(write):
    assert "--as-is" in fuzz(write("demo.py", ZERO_ONE)).message
    with pytest.raises(arena.UsageError, match="--as-is"):
        fuzz(write("functions.py", FUNCTIONS))


def test_a_name_that_is_in_no_table_gets_the_bind_to_type(write):
    file = write("odd.py", ZERO_ONE.replace("train", "entrena"))
    with pytest.raises(arena.UsageError, match=r"It has entrena.*--bind update=NAME"):
        fuzz(file, as_is=True)
    assert fuzz(file, bind={"update": "entrena"}, **BRIEF).verdict == "not-refuted"


@pytest.mark.parametrize(
    "bind", [{"updat": "train"}, {"update": "absent"}, {"update": "train(y, z)"}, {"hears": "1,2"}]
)
def test_a_wrong_bind_is_refused(write, bind):
    with pytest.raises(arena.UsageError):
        fuzz(write("right.py", ZERO_ONE), bind=bind)


class HearsZeroOne:
    def __init__(self, d):
        self.w = np.zeros(d)

    def predict(self, x):
        return 1 if self.w @ x > 0 else -1

    def update(self, x, y):
        self.w += (y - (self.w @ x > 0)) * x


def test_a_refutation_for_a_convention_says_so():
    result = fuzz(HearsZeroOne, params=BRIEF["params"], budget=100_000)
    assert result.verdict == "refuted" and "labels as 0 and 1" in str(result)
    assert fuzz(HearsZeroOne, as_is=True, **BRIEF).verdict == "not-refuted"


class StartsAfresh:
    def fit(self, X, y):
        self.w = np.zeros(X.shape[1])
        for _ in range(5):
            for x, label in zip(X, y, strict=True):
                self.w += label * x * (label * (self.w @ x) <= 0)

    def predict(self, X):
        return np.where(X @ self.w > 0, 1, -1)


def test_a_batch_fit_is_not_taken_for_an_online_update():
    with pytest.raises(arena.UsageError, match="starts afresh"):
        fuzz(StartsAfresh, as_is=True)
    setting = {"claim": "E[risk] <= 0.4", "params": {"m": 10, "d": 3}, "budget": 15_000}
    assert fuzz(StartsAfresh, as_is=True, **setting).verdict == "not-refuted"


class Majority:
    def __init__(self, N):
        self.w = np.ones(N)

    def predict(self, x):
        return int(self.w[x == 1].sum() >= self.w[x == 0].sum())

    def update(self, x, y):
        self.w[x != y] /= 2
        self.w /= self.w.max()


EXPERTS = {"problem": "experts", "params": {"N": 3, "T": 12}, "budget": 50_000}
MAJORITY = EXPERTS | {"claim": "mistakes <= (best_loss + log2(N)) / log2(4 / 3)"}


def test_fractional_advice_is_named_and_under_the_flag_refutes_nothing():
    result = fuzz(Majority, **MAJORITY)
    assert result.verdict == "refuted" and "-p advice=bits" in str(result)
    bits = MAJORITY | {"params": {**EXPERTS["params"], "advice": "bits"}, "budget": 10_000}
    assert fuzz(Majority, **bits).verdict == "not-refuted"
    result = fuzz(Majority, **MAJORITY, as_is=True)
    assert result.verdict == "not-refuted" and "-p advice=bits" in str(result)


def test_a_counterexample_has_whole_advice_where_that_will_do():
    result = fuzz(Majority, **EXPERTS, claim="mistakes <= best_loss + 1")
    moves = json.loads(result.counterexample.read_text())["rounds"]
    advice = (x for block in moves for ((_, (x, _)),) in block["moves"])
    assert {value for x in advice for value in x} <= {0, 1}


class Hedge:
    def __init__(self, n_experts, eta):
        self.w, self.eta = np.ones(n_experts), eta

    def get_distribution(self):
        return self.w / self.w.sum()

    def update(self, rewards):
        self.w *= np.exp(self.eta * rewards)


def test_a_guessed_value_never_refutes():
    setting = {"problem": "actions", "claim": "regret <= sqrt(T * log(N) / 2)", "as_is": True}
    params = {"N": 2, "T": 100}
    guessed = fuzz(Hedge, **setting, params=params, budget=200_000)
    assert guessed.verdict == "inconclusive" and "needs a value for eta" in guessed.message
    tuned = params | {"eta": "sqrt(8 * log(N) / T)"}
    assert fuzz(Hedge, **setting, params=tuned).verdict == "not-refuted"


class NumpyCoin:
    def __init__(self):
        np.random.seed(0)

    def predict(self, x):
        return np.random.randint(2)

    def update(self, x, y):
        pass


class PythonCoin(NumpyCoin):
    def predict(self, x):
        return random.randrange(2)


class OwnCoin(NumpyCoin):
    def __init__(self):
        self.coins = np.random.default_rng()

    def predict(self, x):
        return self.coins.integers(2)


@pytest.mark.parametrize("learner", [NumpyCoin, PythonCoin, OwnCoin])
def test_global_coins_are_seeded_and_hidden_from_clones(learner):
    setting = {"problem": "experts", "params": {"N": 2, "T": 10}, "as_is": True}
    before = random.getstate(), np.random.get_state()[1].tolist()
    first, again, other = (
        arena.play(learner, "iid", **setting | {"params": {"T": 64}}, seed=s).transcript
        for s in (0, 0, 1)
    )
    assert first == again and (first.predictions != other.predictions).any()
    assert before == (random.getstate(), np.random.get_state()[1].tolist())
    result = fuzz(
        learner, **setting, claim="E[mistakes] <= T / 2", nature="lookahead", budget=10**5
    )
    assert result.verdict == "not-refuted"
    assert fuzz(learner, **setting, claim="E[mistakes] <= T / 5").verdict == "refuted"


def test_worst_and_scenarios_take_the_flag(cli, write):
    write("zero_one.py", ZERO_ONE)
    line = "worst zero_one.py --problem margin-halfspaces -p d=2 -p R=1 -p gamma=0.5 -p T=20"
    found = cli(f"{line} --as-is --budget 5000 --json").json
    assert 2 <= found["value"] <= 4 and found["binding"]["hears"] == "0,1"
    scenario = """
        learners = ["zero_one.py"]
        natures = ["iid"]
        problem = "margin-halfspaces"
        params = {d = 2, R = 1, gamma = 0.5, T = 50}
        claims = ["mistakes <= 4"]
        as_is = true
    """
    write("class.toml", scenario)
    assert [each["verdict"] for each in cli("run class.toml --json").json["results"]] == [
        "not-refuted"
    ]
