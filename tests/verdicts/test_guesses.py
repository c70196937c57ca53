"""Under --as-is, a guess decides nothing, and what the message asks for settles it."""

import shlex

import numpy as np
import pytest

FLAG = """
import numpy as np

class Perceptron:
    def __init__(self, n_features):
        self.w = np.zeros(n_features)

    def predict(self, x):
        return int(self.w @ x > 0)

    def update(self, x, correct):
        if not correct:
            self.w += x if self.w @ x <= 0 else -x
"""
HEDGE = """
import numpy as np

class Hedge:
    def __init__(self, N, T):
        self.scores, self.rate = np.zeros(N), np.sqrt(8 * np.log(N) / T)

    def act(self):
        weights = np.exp(self.scores - self.scores.max())
        return weights / weights.sum()

    def update(self, v):
        self.scores += self.rate * v
"""
EXP3 = """
import numpy as np

class Exp3:
    def __init__(self, K, learning_rate):
        self.rate, self.cost = learning_rate, np.zeros(K)

    def choose(self):
        weights = np.exp(-self.rate * (self.cost - self.cost.min()))
        self.p = weights / weights.sum()
        return np.random.choice(len(weights), p=self.p)

    def learn(self, arm, loss):
        self.cost[arm] += loss / self.p[arm]
"""
MECHANISM = """
import numpy as np

def spread(counts):
    return np.ptp(counts)

def add_laplace(counts, epsilon, sensitivity):
    return counts + np.random.laplace(0, 0.1 * sensitivity / epsilon, np.shape(counts))
"""
REGRET = "--problem actions --claim 'regret <= sqrt(T*log(N)/2)' -p N=2 -p T=20 --budget 20000"
AUDIT = "--problem private-queries -p queries=1 --claim 'privacy <= 1' --budget 20000"


@pytest.mark.parametrize(
    ("source", "setting", "asked"),
    [
        (
            FLAG,
            "--problem margin-halfspaces --claim 'mistakes <= (R/gamma)**2' -p d=2",
            "--bind 'update=update(x,y)'",
        ),
        (HEDGE, REGRET, "--bind 'observe=update(loss)'"),
        (
            EXP3,
            "--problem bandit --claim 'E[pseudo_regret] <= sqrt(2*T*K*log(K))'",
            "needs a value for learning_rate",
        ),
    ],
    ids=["a flag for a label", "a loss or a reward", "a rate"],
)
def test_an_answer_that_would_rest_on_a_guess_is_a_question(cli, write, source, setting, asked):
    reply = cli(f"fuzz {write('code.py', source).name} --as-is {setting}")
    assert reply.code == 5 and asked in reply.out


@pytest.mark.parametrize(("meaning", "code"), [("loss", 1), ("reward", 0)])
def test_the_binding_that_is_asked_for_settles_the_sign(cli, write, meaning, code):
    write("hedge.py", HEDGE)
    binding = shlex.quote(f"observe=update({meaning})")
    assert cli(f"fuzz hedge.py {REGRET} --bind {binding}").code == code


def test_no_function_is_suggested_for_a_part_that_none_is_named_like(refusal, write):
    write("mechanism.py", MECHANISM)
    assert "--bind release=NAME" in refusal(f"fuzz mechanism.py --as-is {AUDIT}")


@pytest.mark.parametrize(("sensitivity", "code"), [(1, 1), (10, 0)])
def test_further_arguments_of_a_bound_function_can_be_bound(cli, write, sensitivity, code):
    write("mechanism.py", MECHANISM)
    binding = f"--bind release=add_laplace --bind epsilon=1 --bind sensitivity={sensitivity}"
    assert cli(f"fuzz mechanism.py {AUDIT} {binding}").code == code


def test_no_number_is_made_up_for_a_function(refusal, write):
    source = """
        import numpy as np

        class Descent:
            def __init__(self, dim, project, eta):
                self.w, self.project, self.eta = np.zeros(dim), project, eta

            def act(self):
                return self.w

            def step(self, gradient):
                self.w = self.project(self.w - self.eta * gradient)
    """
    write("projected.py", source)
    message = refusal("fuzz projected.py --as-is --problem linear-losses --claim 'regret <= T'")
    assert "needs `project`" in message and "project=1" not in message


class MinusTheError:
    def __init__(self, dim):
        self.w = np.zeros(dim)

    def predict(self, x):
        return int(self.w @ x > 0)

    def update(self, x, error):
        self.w -= error * x


class OnMistakes:
    def __init__(self, dim):
        self.w = np.zeros(dim)

    def predict(self, x):
        return 1 if self.w @ x > 0 else -1

    def learn_from_mistake(self, x, y):
        self.w += y * x


@pytest.mark.parametrize(
    ("perceptron", "verdict"), [(MinusTheError, "inconclusive"), (OnMistakes, "not-refuted")]
)
def test_a_correct_perceptron_is_not_refuted_for_a_convention(fuzz, perceptron, verdict):
    claim, params = "mistakes <= (R / gamma)**2", {"d": 2, "R": 1, "gamma": 0.5}
    result = fuzz(perceptron, "margin-halfspaces", claim, params, as_is=True)
    assert result.verdict == verdict
