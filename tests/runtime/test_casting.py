"""Constructors are filled by argument name."""

import numpy as np
import pytest

import arena


class Learner:
    def __init__(self, d, T, rng, problem, rate=0.5, log=None):
        self.given = {"d": d, "T": T, "rate": rate}
        self.rng, self.problem, self.log = rng, problem, log

    def predict(self, x):
        return 0

    def update(self, x, y):
        if self.log is not None:
            self.log.append(y)


def play(learner=Learner, options=None, **params):
    params = {"d": 3, "T": 5} | params
    return arena.play(learner, "iid", problem="unrestricted", params=params, options=options)


def test_a_constructor_gets_the_parameters_a_generator_and_the_problem():
    learner = play().learner
    assert learner.given == {"d": 3, "T": 5, "rate": 0.5}
    assert isinstance(learner.rng, np.random.Generator) and learner.problem.domain.d == 3


def test_a_parameter_overrides_a_default_and_an_option_overrides_a_parameter():
    assert play(rate="1 / T").learner.given["rate"] == 0.2
    assert play(options={"T": 99}).learner.given["T"] == 99


def test_a_mutable_option_is_not_carried_from_one_match_to_the_next():
    options = {"log": []}
    assert [len(play(options=options).learner.log) for _ in range(2)] == [5, 5]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ({"rat": 1}, "Nothing uses the parameter 'rat'. Did you mean 'rate'"),
        ({"m": 10}, "Nothing uses the parameter 'm'"),
        ({"d": [1, 2]}, "several values"),
        ({"T": "2 * size"}, "'size', which has no value"),
        ({"options": {"rat": 1}}, "no option 'rat'. Did you mean 'rate'"),
        ({"options": {"nature.width": 1}}, "iid has no option 'width'"),
    ],
    ids=str,
)
def test_a_setting_that_cannot_be_used_is_an_error(call, words):
    with pytest.raises(arena.UsageError, match=words):
        play(**call)


def test_an_argument_that_nothing_fills_is_named():
    class Needy(Learner):
        def __init__(self, width):
            pass

    with pytest.raises(arena.UsageError, match="-p width="):
        play(Needy)


def test_a_wrapped_learner_speaks_the_labels_of_the_problem():
    class Wrapper:
        def __init__(self, problem, rng):
            inner = arena.build_learner("perceptron", problem=problem, rng=rng)
            self._inner = inner

        def predict(self, x):
            return self._inner.predict(x)

        def update(self, x, y):
            self._inner.update(x, y)

    assert play(Wrapper, T=50).transcript == play("perceptron", T=50).transcript
