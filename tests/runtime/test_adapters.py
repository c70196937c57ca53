"""scikit-learn's and River's own estimators, as learners."""

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

import arena

MARGIN = {"d": 3, "R": 1, "gamma": 0.1}
REGRESSION = {"d": 2, "R": 1, "Y": 1, "a": 1}


def play(learner, nature="iid", problem="margin-halfspaces", params=MARGIN, **more):
    return arena.play(learner, nature, problem=problem, params=params, **more)


def test_a_named_estimator_is_fitted_as_scikit_learn_would_with_its_options():
    match = play("sklearn.svm:LinearSVC", options={"C": 0.01})
    direct = LinearSVC(C=0.01).fit(match.transcript.X, match.transcript.y)
    assert match.answer.coef_ == pytest.approx(direct.coef_)


def test_the_margin_is_not_passed_as_the_gamma_of_an_svc():
    assert play(SVC).answer.get_params()["gamma"] == "scale"


def test_a_configured_pipeline_is_copied_and_left_unfitted():
    pipeline = make_pipeline(StandardScaler(), LinearSVC(C=7))
    match = play(pipeline, options={"linearsvc__tol": 0.01})
    fitted = match.answer.original[-1]
    assert (fitted.C, fitted.tol) == (7, 0.01)
    assert not hasattr(pipeline[-1], "coef_") and pipeline[-1].tol == 1e-4


def test_the_engine_seeds_an_estimator_inside_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), ExtraTreesClassifier(2))
    trees = (play(pipeline, seed=seed).answer.original[-1] for seed in (1, 1, 2))
    first, again, other = (each.random_state for each in trees)
    assert first == again != other


@pytest.mark.parametrize("label", [-1, 1])
@pytest.mark.parametrize(
    "learner",
    ["svm:SVC", "svm:LinearSVC", "linear_model:LogisticRegression", "linear_model:Perceptron"],
)
def test_a_sample_of_one_class_gets_the_constant_hypothesis_and_a_note(learner, label):
    class OneClass:
        def distribution(self):
            return arena.FiniteDistribution([[1.0], [2.0]], [label, label])

    match = play(f"sklearn.{learner}", OneClass, "halfspaces", {"d": 1})
    assert match.answer.predict(np.array([[-5.0], [5.0]])).tolist() == [label, label]
    assert "one class" in match.notes[0]


def test_an_estimator_with_partial_fit_plays_online():
    params = MARGIN | {"gamma": 0.5, "T": 30}
    match = play("sklearn.linear_model:Perceptron", "contrarian", params=params)
    # Novikoff's bound with a bias, and one more for the answer before any training.
    assert match.protocol == "adaptive" and 1 <= match.measures["mistakes"] <= 2 / 0.5**2 + 1


@pytest.mark.parametrize(
    ("learner", "more", "words"),
    [
        ("sklearn.svm:LinearSVC", {"options": {"penalti": "l2"}}, "Did you mean 'penalty'"),
        ("sklearn.linear_model:Ridge", {}, "is a regressor"),
        ("sklearn.svm:SVC", {"problem": "linear-regression", "params": REGRESSION}, "classifier"),
        ("sklearn.svm:SVC", {"nature": "contrarian"}, "needs `distribution`"),
        ("river.linear_model:Perceptron", {"options": {"l22": 1}}, "Did you mean 'l2'"),
        ("river.linear_model:LinearRegression", {}, "is a regressor"),
    ],
)
def test_an_estimator_that_does_not_fit_the_call_says_why(learner, more, words):
    with pytest.raises(arena.UsageError, match=words):
        play(learner, **more)


def by_hand(model, transcript, target):
    for x, _, y in transcript:
        features = dict(enumerate(x.tolist()))
        yield model.predict_one(features)
        model.learn_one(features, target(y))


def test_a_river_classifier_predicts_as_it_does_in_rivers_own_loop():
    from river.linear_model import Perceptron

    transcript = play("river.linear_model:Perceptron").transcript
    expected = by_hand(Perceptron(), transcript, lambda y: y == 1)
    assert transcript.predictions.tolist() == [1 if each else -1 for each in expected]


def test_a_configured_river_pipeline_is_copied_and_left_untrained():
    from river import linear_model, preprocessing

    pipeline = preprocessing.StandardScaler() | linear_model.LinearRegression(l2=0.5)
    transcript = play(pipeline, problem="linear-regression", params=REGRESSION).transcript
    assert not pipeline["LinearRegression"].weights
    assert transcript.predictions.tolist() == list(by_hand(pipeline, transcript, float))


def test_a_randomised_river_model_repeats_itself_at_one_seed():
    from river import ensemble, linear_model

    model = ensemble.BaggingClassifier(linear_model.Perceptron(), n_models=2)
    assert play(model).transcript == play(model).transcript
