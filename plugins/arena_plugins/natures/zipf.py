from __future__ import annotations

from arena import Problem, UsageError
from arena_plugins.distributions.placing import Placed
from arena_plugins.distributions.shapes import zipf


class Zipf(Placed):
    """A power law, in which the i-th point has mass in proportion to 1/i^exponent.

    Against a tester it is played as it is where it has the property, and is otherwise mixed until
    it is certified just eps far.
    """

    def __init__(self, problem: Problem, exponent: float = 1) -> None:
        super().__init__(problem)
        if not exponent >= 0:
            raise UsageError(f"exponent must be at least 0, not {exponent:g}.")
        self._settle(self._arranged(zipf(self._size, exponent)))
