"""Whoever breaks a rule is blamed, with the place and the cause."""

import math
import sys

import numpy as np
import pytest

import arena


def fault_of(learner, nature, problem="monotone-conjunctions", **params):
    with pytest.raises(arena.Fault) as caught:
        arena.play(learner, nature, problem=problem, params=params or {"d": 2, "T": 3})
    return caught.value


def answering(answer):
    class Learner:
        def predict(self, x):
            return answer(x)

        def update(self, x, y):
            pass

    return Learner


def scripted(style, *moves):
    class Online:
        def example(self, game):
            return moves[game.round - 1]

    class Adaptive:
        def reveal(self, game):
            return moves[game.round - 1][0]

        def label(self, game, x, prediction):
            return moves[game.round - 1][1]

    class Oblivious:
        def examples(self, count):
            return [x for x, _ in moves], [y for _, y in moves]

    return {"online": Online, "adaptive": Adaptive, "oblivious": Oblivious}[style]


styles = pytest.mark.parametrize("style", ["online", "adaptive", "oblivious"])


@pytest.mark.parametrize("nature", ["iid", "contrarian", "lookahead"])
@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda x: -1, "labels = (-1, 1)"),
        (lambda x: None, "`return` missing"),
        (lambda x: math.nan, "returned nan"),
        (lambda x: 0.5, "returned 0.5"),
        (lambda x: "1", "returned '1'"),
        (lambda x: np.ones(2), "returned array"),
        (lambda x: x[9], "raised IndexError"),
        (lambda x: x.fill(0), "read-only"),
        (lambda x: sys.exit(0), "raised SystemExit"),
    ],
)
def test_a_learners_bad_answer_is_its_fault_whoever_asked(answer, words, nature):
    fault = fault_of(answering(answer), nature)
    assert fault.blame == "learner"
    assert fault.message.startswith("test_blame.py:")
    assert words in fault.message and "round 1" in fault.message


def test_an_exception_is_reported_at_its_line(student):
    fault = fault_of(student(first="1 / 0"), "iid")
    assert fault.message.startswith("mine.py:12 Learner.update raised ZeroDivisionError in round 1")


def test_a_method_written_without_self_is_reported_at_its_line():
    class Learner(answering(lambda x: 0)):
        def predict(x):
            return 0

    line = Learner.predict.__code__.co_firstlineno
    assert fault_of(Learner, "iid").message.startswith(f"test_blame.py:{line} ")


def test_an_exception_that_cannot_be_printed_is_still_the_learners_fault():
    class Mute(Exception):
        def __str__(self):
            return self.never_set

    def answer(x):
        raise Mute

    assert fault_of(answering(answer), "iid").blame == "learner"


@pytest.mark.parametrize("labels", [(1, 2), (0, "a"), (1,)], ids=str)
def test_a_class_may_declare_only_the_two_usual_pairs_of_labels(labels):
    learner = type("Learner", (answering(lambda x: 1),), {"labels": labels})
    with pytest.raises(arena.UsageError, match="`labels` must be"):
        arena.play(learner, "iid", problem="parities", params={"d": 2})


def test_a_constructor_that_raises_is_the_learners_fault():
    class Learner(answering(lambda x: 0)):
        def __init__(self):
            raise KeyError("size")

    fault = fault_of(Learner, "iid")
    assert fault.blame == "learner" and "__init__ raised KeyError" in fault.message


@styles
def test_a_nature_that_breaks_its_promise_is_blamed_in_that_round(style):
    nature = scripted(style, ([1, 0], 1), ([0, 1], 1), ([0, 0], 0))
    fault = fault_of("elimination", nature)
    assert fault.blame == "nature"
    assert "round 3" in fault.message and "no concept" in fault.message


@styles
@pytest.mark.parametrize("move", [([0, 2], 1), ([0], 1), ([0, 1], -1), ([0, 1], None), (None, 1)])
def test_a_move_outside_the_domain_or_the_labels_is_natures_fault(style, move):
    assert fault_of("elimination", scripted(style, move, move, move)).blame == "nature"


@styles
def test_a_learner_owes_no_answer_on_an_input_that_no_label_makes_legal(style):
    nature = scripted(style, ([0.0], 1))
    fault = fault_of(
        answering(lambda x: 1 / 0), nature, "margin-halfspaces", d=1, R=1, gamma=0.5, T=1
    )
    assert fault.blame == "nature"


def test_a_nature_that_raises_is_blamed():
    fault = fault_of("elimination", scripted("online", ([1, 1], 1)))
    assert fault.blame == "nature" and "IndexError in round 2" in fault.message


@pytest.mark.parametrize(("probe", "blame"), [([0, 0], "learner"), ([7, 7], "nature")])
def test_a_clone_that_fails_is_the_learners_fault_only_on_a_legal_input(probe, blame):
    class Prober:
        def example(self, game):
            game.clone_learner().predict(probe)
            return [1, 1], 1

    assert fault_of(answering(lambda x: {(1, 1): 1}[tuple(x)]), Prober).blame == blame


@pytest.mark.parametrize("nature", ["iid", "contrarian"])
def test_a_prediction_may_leave_its_range_by_rounding_and_no_more(nature):
    learner, params = answering(lambda x: math.nextafter(1, 2)), {"N": 2, "T": 3}
    match = arena.play(learner, nature, problem="experts", params=params)
    assert match.transcript.predictions.tolist() == [1, 1, 1]
    assert fault_of(answering(lambda x: 1.000001), nature, "experts", **params).blame == "learner"
