from __future__ import annotations

import math
from typing import ClassVar

import numpy as np

from arena import Array, Claim, Problem, Unfit
from arena_plugins.option_checks import check_positive
from arena_plugins.problems.experts import Experts
from arena_plugins.problems.linear_regression import LinearRegression


class GradientDescent:
    """Predict w·x, step against the gradient of the loss, and project w back onto a convex set.

    If it starts within B of every point of the set, and gradients are no longer than G, the default
    step eta = B/(G√T) keeps its regret to each of those points within B·G·√T.

    With experts the set is the simplex. In regression it is the ball of the given `radius`, by
    default Y/R, where the regret is at most 4Y²√T. The problem's comparator may lie outside the
    ball, but cannot when a ≥ R²·T/4, which is why the claim fixes a. Source: Zinkevich (2003).
    """

    claims: ClassVar = (
        Claim("regret <= sqrt((N - 1) * T) / 2", problem="experts"),
        Claim("regret <= sqrt((N - 1) * T)", problem="squared-experts"),
        Claim(
            "regret <= 4 * Y**2 * sqrt(T)",
            problem="linear-regression",
            params={"a": "R**2 * T / 4"},
        ),
    )

    def __init__(
        self, problem: Problem, T: int, eta: float | None = None, radius: float | None = None
    ) -> None:
        for name, value in ("eta", eta), ("radius", radius):
            if value is not None:
                check_positive(name, value)
        if isinstance(problem, Experts):
            if radius is not None:
                raise Unfit("With experts the weights lie in the simplex, which has no radius.")
            self.on_simplex, self.squared = True, problem.exponent == 2
            self.w = np.full(problem.N, 1 / problem.N)
            self.radius = math.sqrt(1 - 1 / problem.N)
            # Projection ignores a shift common to all weights, so only x − ½ counts.
            steepest = problem.exponent * math.sqrt(problem.N) / 2
        elif isinstance(problem, LinearRegression):
            if not (problem.R and problem.Y):
                raise Unfit("The step size follows from the bounds. Give -p R=... and -p Y=...")
            self.on_simplex, self.squared = False, True
            self.w = np.zeros(problem.d)
            self.radius = float(radius or problem.Y / problem.R)
            steepest = 2 * (self.radius * problem.R + problem.Y) * problem.R
        else:
            raise Unfit(f"Gradient descent plays experts and regression, not {problem.name}.")
        self.eta = float(eta or self.radius / (steepest * math.sqrt(T)))

    def predict(self, x: Array) -> float:
        return float(self.w.dot(x))

    def update(self, x: Array, y: float) -> None:
        slope = 2 * (self.w.dot(x) - y) if self.squared else 1 - 2 * y
        w = self.w - self.eta * slope * x
        if self.on_simplex:
            # The projection lowers all weights by one amount, and cuts them off at 0.
            w -= w.max()
            amounts = (np.sort(w)[::-1].cumsum() - 1) / np.arange(1, len(w) + 1)
            self.w = np.maximum(w - amounts.max(), 0.0)
        else:
            self.w = w / max(1.0, math.sqrt(w.dot(w)) / self.radius)
