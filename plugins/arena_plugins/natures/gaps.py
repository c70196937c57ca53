from __future__ import annotations

import math

import numpy as np

from arena import Problem, UsageError
from arena_plugins.distributions.placing import Placed
from arena_plugins.distributions.shapes import gaps


class Gaps(Placed):
    """Uniform on a random share of the points, so that the others are never seen.

    Against a tester it keeps its gaps however far it is. Only if it is neither a member nor
    certified far is it mixed with the problem's farthest instance.
    """

    def __init__(self, problem: Problem, rng: np.random.Generator, share: float = 0.25) -> None:
        super().__init__(problem)
        if not 0 < share <= 1:
            raise UsageError(f"share must be above 0 and at most 1, not {share:g}.")
        support = math.ceil(share * self._size)
        self._settle(self._arranged(gaps(self._size, support, rng)), at_eps=False)
