"""scikit-learn's and River's estimators as learners.

They are recognised by their methods, so neither library is imported here. They get the user's
options and a seed, and no parameter: SVC's `gamma` is not the margin.
"""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

import numpy as np

from arena.model.concepts import Concept
from arena.model.errors import Misfit, UsageError, suggestion
from arena.model.labelled import LabelledProblem
from arena.model.numbers import Array, Interval


def is_foreign(thing: object) -> bool:
    names = set(dir(thing))
    return names >= {"get_params", "fit"} or names >= {"learn_one", "predict_one"}


class _Adapter:
    estimator: ClassVar[Any]
    options: ClassVar[Mapping[str, Any]]

    def __init__(self, problem: LabelledProblem, rng: np.random.Generator) -> None:
        self.labels_due = problem.labels
        self.discrete = not isinstance(problem.predictions, Interval)
        self.note = ""
        self.model = self._build(int(rng.integers(2**31)))

    def _build(self, seed: int) -> Any:
        raise NotImplementedError

    def _check_options(self, known: Iterable[str]) -> None:
        for name in self.options.keys() - set(known):
            owner = type(self).__name__
            raise UsageError(f"{owner} has no option {name!r}. {suggestion(name, known)}")

    def _check_kind(self, classifies: bool) -> None:
        if (classifies and isinstance(self.labels_due, Interval)) or (
            self.discrete and not classifies
        ):
            kind = "classifier" if classifies else "regressor"
            raise Misfit(f"{type(self).__name__} is a {kind}, which does not fit this problem.")


class _Scikit(_Adapter):
    sparse = True

    def _build(self, seed: int) -> Any:
        from sklearn.base import clone, is_classifier, is_regressor

        if isinstance(self.estimator, type):
            self._check_options(inspect.signature(self.estimator).parameters)
            model = self.estimator(**self.options)
        else:
            self._check_options(self.estimator.get_params())
            model = clone(self.estimator).set_params(**self.options)
        self.classifies = is_classifier(model)
        if self.classifies or is_regressor(model):
            self._check_kind(self.classifies)
        unset = [
            name
            for name, value in model.get_params().items()
            if name.rpartition("__")[2] == "random_state" and value is None
        ]
        return model.set_params(**dict.fromkeys(unset, seed))

    def fit(self, X: Array, y: Array) -> Any:
        if self.discrete and (y == y[0]).all():
            self.note = f"The sample has one class, so the hypothesis is the constant {y[0]}."
            return Concept(f"always {y[0]}", lambda rows: np.full(rows.shape[0], y[0]))
        return self.model.fit(X.copy(), y.copy())


class _IncrementalScikit(_Scikit):
    started = False

    def predict(self, x: Array) -> Any:
        if not self.started:
            return self.labels_due[0] if self.discrete else 0.0
        return self.model.predict(x[None].copy())[0]

    def update(self, x: Array, y: float) -> None:
        classes = {"classes": list(self.labels_due)} if self.classifies else {}
        self.model.partial_fit(x[None].copy(), [y], **classes)
        self.started = True


class _River(_Adapter):
    def _build(self, seed: int) -> Any:
        from river.base import Classifier

        if isinstance(self.estimator, type):
            self._check_options(inspect.signature(self.estimator).parameters)
            model = self.estimator(**self.options)
        else:
            self._check_options(self.estimator._get_params())
            model = self.estimator.clone(dict(self.options))
        # A pipeline answers for its last step.
        self.classifies = isinstance(model, Classifier)
        self._check_kind(self.classifies)
        return _seeded(model, seed)

    def predict(self, x: Array) -> Any:
        features = dict(enumerate(x.tolist()))
        if not self.classifies:
            return self.model.predict_one(features)
        if len(self.labels_due) > 2:
            label = self.model.predict_one(features)
            return self.labels_due[0] if label is None else label
        if not self.discrete:
            return self.model.predict_proba_one(features).get(True, 0.0)
        # Before it has seen a label, a River classifier may answer None.
        return self.labels_due[bool(self.model.predict_one(features))]

    def update(self, x: Array, y: float) -> None:
        target = y == self.labels_due[1] if self.classifies and len(self.labels_due) == 2 else y
        self.model.learn_one(dict(enumerate(x.tolist())), target)


def _seeded(model: Any, seed: int) -> Any:
    """A fresh River model in which every seed that was left unset, at any depth, is set."""
    from river.base import Base
    from river.compose import Pipeline

    if isinstance(model, Pipeline):
        return Pipeline(*((name, _seeded(step, seed)) for name, step in model.steps.items()))
    names = [
        name
        for name, argument in inspect.signature(type(model)).parameters.items()
        if argument.kind not in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD)
    ]
    values = {name: getattr(model, name, None) for name in names}
    changes = {name: _seeded(part, seed) for name, part in values.items() if isinstance(part, Base)}
    if "seed" in values and values["seed"] is None:
        changes["seed"] = seed
    return model.clone(changes) if changes else model


def adapted(estimator: Any, options: Mapping[str, Any]) -> type:
    """A learner's class for an estimator's class, or for a configured estimator."""
    base: type[_Adapter] = _River
    if not hasattr(estimator, "learn_one"):
        base = _IncrementalScikit if hasattr(estimator, "partial_fit") else _Scikit
    name = getattr(estimator, "__name__", type(estimator).__name__)
    return type(name, (base,), {"estimator": estimator, "options": options})


def is_adapter(factory: object) -> bool:
    return isinstance(factory, type) and issubclass(factory, _Adapter)
