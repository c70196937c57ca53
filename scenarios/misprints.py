"""Players for notes.toml, which show what is wrong with two statements about the LP."""

import numpy as np

from arena import Array, Concept, FiniteDistribution

POINTS = np.arange(1, 100)


class PrintedProgram:
    """The LP with the constraints y(w·x − θ) ≥ 0. They hold at w = 0, θ = 0 for any data."""

    def fit(self, X: Array, y: Array) -> Concept:
        from scipy.optimize import linprog

        rows = -y[:, None] * np.c_[X, -np.ones(len(y))]
        found = linprog(np.zeros(rows.shape[1]), rows, np.zeros(len(y)), bounds=(None, None))
        *w, theta = np.asarray(found.x)
        return Concept("the LP's solution", lambda X: np.where(X @ w >= theta, 1, -1))


class Parabola:
    """Uniform on 99 points of a parabola, all negative. A line can cut off any one of them."""

    def distribution(self) -> FiniteDistribution:
        return FiniteDistribution(np.c_[POINTS, POINTS**2], -np.ones(len(POINTS)))


class Spiteful:
    """A feasible solution on the parabola, which calls a point positive if it has not seen it."""

    def fit(self, X: Array, y: Array) -> Concept:
        t = min(set(POINTS) - set(X[:, 0]), default=0)
        return Concept(f"cut off {t}", lambda X: np.where(X @ [2 * t, -1] >= t**2 - 0.5, 1, -1))
