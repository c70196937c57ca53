"""The shapes of twenty public learners, taken as they are. Each has a twin with one wrong line."""

from pathlib import Path
from typing import NamedTuple

import nbformat
import pytest

import arena
from zoo import assert_survives

pytestmark = pytest.mark.usefixtures("in_process")
CELL = "# %%\n"


class Shape(NamedTuple):
    right: str
    wrong: str
    problem: str
    claim: str
    params: dict
    budget: int = 10_000
    """What it takes to refute the wrong twin."""


MARGIN = {"d": 2, "R": 1, "gamma": 0.5}
CLASSES = MARGIN | {"K": 3}
ACTIONS = {"N": 2, "T": 60}
ARMS = {"K": 2, "T": 100}
MAJORITY = "mistakes <= (best_loss + log2(N)) / log2(4 / 3)"
LINEAR_WEIGHTS = "E[regret] <= log(N) / eta + eta * T"
UCB = "E[pseudo_regret / (8 * log(T) * max(1, inverse_gap_sum) + 4.29 * gap_sum)] <= 1"

SHAPES = {
    # Leaving out an example changes the result only if it caused one of the updates.
    "perceptron_epochs": Shape(
        "self.theta += self.rate * label *",
        "self.theta += self.rate *",
        "margin-halfspaces",
        "E[risk] <= (R**2 + 1) / gamma**2 / (m + 1)",
        MARGIN | {"gamma": 0.7, "m": 40},
        30_000,
    ),
    "perceptron_theta": Shape(
        "direction = y - predict(theta, x)",
        "direction = y",
        "margin-halfspaces",
        "mistakes <= (R / gamma)**2",
        MARGIN,
        40_000,
    ),
    "perceptron_matrix": Shape(
        "moved[said] -= x_t",
        "moved[said] += x_t",
        "multiclass-margin",
        "mistakes <= 2 * (R / gamma)**2",
        CLASSES,
    ),
    # On a line, a consistent halfspace errs on a left-out example only at an end of its class.
    "perceptron_notebook": Shape(
        "miss := y[i] - self.predict(X[i])",
        "miss := y[i] != self.predict(X[i])",
        "margin-halfspaces",
        "E[risk] <= 4 / (m + 1)",
        {"d": 1, "R": 1, "gamma": 0.7, "m": 20},
        30_000,
    ),
    "perceptron_lists": Shape(
        "range(len(self.weights))",
        "range(1, len(self.weights))",
        "margin-halfspaces",
        "mistakes <= (R**2 + 1) / gamma**2",
        MARGIN,
    ),
    # The first example of each class may cost a mistake without an update.
    "perceptron_lazy": Shape(
        "self.rows[said] -= x",
        "self.rows[said] += x",
        "multiclass-margin",
        "mistakes <= 2 * (R / gamma)**2 + K",
        CLASSES,
    ),
    "winnow_iteration": Shape(
        "np.ones(num_features)",
        "np.zeros(num_features)",
        "monotone-disjunctions",
        "mistakes <= 3 * k * (log2(d) + 1) + 2",
        {"d": 4, "k": 2, "weight_scaler": 2, "threshold": "d"},
    ),
    # With two variables, it errs only on an input that it has not seen, and on at most two.
    "winnow_fit": Shape(
        "*= 2 if y[i] == 1 else 0.5",
        "*= 0.5 if y[i] == 1 else 2",
        "monotone-disjunctions",
        "E[risk] <= 2 / (m + 1)",
        {"d": 2, "k": 2, "m": 10},
        30_000,
    ),
    "majority_bits": Shape(
        "self.w[xt != yt]", "self.w[xt == yt]", "experts", MAJORITY, {"N": 3, "T": 12, "eps": 0.5}
    ),
    "majority_objects": Shape(
        "[i] *= self.beta", "[i] = self.beta", "experts", MAJORITY, {"N": 3, "T": 20}
    ),
    "majority_drawn": Shape(
        "self.weights *= np",
        "self.weights = np",
        "drawn-actions",
        LINEAR_WEIGHTS,
        ACTIONS | {"eta": 0.2},
        30_000,
    ),
    "majority_property": Shape(
        "1 + rewards", "1 - rewards", "actions", LINEAR_WEIGHTS, ACTIONS | {"eta": 0.2}, 90_000
    ),
    "hedge_checked": Shape(
        "self.totals += losses",
        "self.totals = losses",
        "actions",
        "regret <= sqrt(T * log(N) / 2)",
        ACTIONS | {"T": 20, "learning_rate": "sqrt(8 * log(N) / T)"},
    ),
    "hedge_from_one": Shape(
        "self.earned += rewards",
        "self.earned -= rewards",
        "drawn-actions",
        "E[regret] <= 9 / 8 * sqrt(T * log(N))",
        ACTIONS | {"T": 20},
        30_000,
    ),
    "hedge_payoffs": Shape(
        "self.weights = self.weights * np",
        "self.weights = self.weights + np",
        "actions",
        "regret <= log(N) / eta + eta * T / 8 + gamma * T",
        ACTIONS | {"eta": 0.3, "gamma": 0.02},
    ),
    "exp3_remembers": Shape(
        "np.exp(estimate",
        "np.exp(-estimate",
        "bandit",
        "E[pseudo_regret] <= (exp(1) - 1) * gamma * T + K * log(K) / gamma",
        ARMS | {"gamma": 0.1},
        60_000,
    ),
    # A match costs about 1,700 steps, and a confirmation takes over 40 of them.
    "exp3_logging": Shape(
        "[self.pulled] *= exp",
        "[self.pulled] = exp",
        "bandit",
        "E[pseudo_regret] <= 2.63 * sqrt(T * K * log(K))",
        ARMS,
        150_000,
    ),
    "ucb_initialize": Shape(
        "(reward - self.means[arm])",
        "(self.means[arm] - reward)",
        "stochastic-bandit",
        UCB,
        ARMS,
        60_000,
    ),
    "ucb_arm_list": Shape("max(index)", "min(index)", "stochastic-bandit", UCB, ARMS, 60_000),
    "ucb_successes": Shape(
        "_index().argmax()",
        "_index().argmin()",
        "stochastic-bandit",
        UCB,
        ARMS | {"outcomes": "bits"},
        60_000,
    ),
}

BY_HAND = {
    "perceptron_theta": {"weights": "zeros", "alpha": "0.5"},
    "perceptron_matrix": {"weights": str([[0.0, 0.0]] * 3)},
    "ucb_arm_list": {"arms": "[0, 1]"},
}


def source(name):
    return (Path(__file__).parent / "shapes" / f"{name}.py").read_text()


def fuzz(write, name, text, folder="right", **more):
    if CELL in text:
        cells = [nbformat.v4.new_code_cell(each) for each in text.split(CELL)]
        notebook = nbformat.writes(nbformat.v4.new_notebook(cells=cells))
        file = write(f"{folder}/{name}.ipynb", notebook)
    else:
        file = write(f"{folder}/{name}.py", text)
    _, _, problem, claim, params, budget = SHAPES[name]
    setting = {"problem": problem, "claim": claim, "params": params, "budget": budget}
    return arena.fuzz(file, as_is=True, **setting | more)[0]


def check_twins(write, name, **more):
    text, shape = source(name), SHAPES[name]
    assert text.count(shape.right) == 1
    assert_survives(lambda budget: fuzz(write, name, text, budget=budget, **more))
    wrong = text.replace(shape.right, shape.wrong)
    assert fuzz(write, name, wrong, folder="wrong", **more).verdict == "refuted"


@pytest.mark.parametrize("name", SHAPES)
def test_the_right_twin_survives_and_the_wrong_one_falls(write, name):
    check_twins(write, name)


@pytest.mark.parametrize("name", BY_HAND)
def test_a_binding_by_hand_tells_the_twins_apart(write, name):
    check_twins(write, name, bind=BY_HAND[name])


@pytest.mark.parametrize(
    ("name", "setting", "words"),
    [
        ("ucb_successes", {"params": ARMS}, "outcomes must be bits"),
        ("majority_drawn", {"problem": "actions"}, "--problem drawn-actions"),
        ("hedge_from_one", {"problem": "actions"}, "--problem drawn-actions"),
    ],
)
def test_code_for_another_game_is_not_refuted(write, name, setting, words):
    with pytest.raises(arena.UsageError, match=words):
        fuzz(write, name, source(name), **setting)


def test_arms_that_count_from_one_are_told_so(write):
    text = source("ucb_successes").replace("return arm", "return arm + 1")
    result = fuzz(write, "ucb_successes", text.replace("[chosen_arm]", "[chosen_arm - 1]"))
    assert (result.verdict, result.binding["first"]) == ("not-refuted", "1")


def test_a_method_in_place_of_the_property_is_bound(write):
    text = source("majority_property").replace("    @property\n", "")
    result = fuzz(write, "majority_property", text.replace("self.weights", "self.weights()"))
    assert (result.verdict, result.binding["num_items"]) == ("not-refuted", "N")
