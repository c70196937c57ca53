"""Ten mechanisms that auditors are compared on, as textbook code with real noise.

Each releases its whole output. The sparse vectors have the numbers of Lyu, Su and Li (2017), and
stop, if they do, at the first positive.
"""

import numpy as np

from arena import Array


class Mechanism:
    def __init__(self, privacy_budget: float, rng: np.random.Generator) -> None:
        self.b, self.rng = privacy_budget, rng

    def noisy(self, answers: Array, scale: float) -> Array:
        return answers + self.rng.laplace(0, scale, len(answers))


class Histogram(Mechanism):
    def release(self, answers: Array) -> Array:
        return self.noisy(answers, 1 / self.b)


class HistogramAtTheInverseScale(Mechanism):
    def release(self, answers: Array) -> Array:
        return self.noisy(answers, self.b)


class NoisyMaxIndex(Mechanism):
    def release(self, answers: Array) -> int:
        return int(self.noisy(answers, 2 / self.b).argmax())


class NoisyMaxValue(Mechanism):
    def release(self, answers: Array) -> float:
        return float(self.noisy(answers, 2 / self.b).max())


class ExponentialMaxValue(Mechanism):
    def release(self, answers: Array) -> float:
        return float((answers + self.rng.exponential(2 / self.b, len(answers))).max())


class SparseVector1(Mechanism):
    threshold, stops, shows_values = 0.5, True, False
    scales = 2.0, 4.0
    """Of the noise on the threshold and on each answer, times the budget."""

    def release(self, answers: Array) -> list[float]:
        once, each = self.scales
        threshold, told = self.rng.laplace(self.threshold, once / self.b), []
        for answer in self.noisy(answers, each / self.b).tolist():
            is_above = answer >= threshold
            told.append(answer if is_above and self.shows_values else is_above)
            if is_above and self.stops:
                break
        return told


class SparseVector3(SparseVector1):
    threshold, scales, shows_values = 1.0, (2.0, 2.0), True


class SparseVector4(SparseVector1):
    threshold, scales = 1.0, (4.0, 4 / 3)


class SparseVector5(SparseVector1):
    threshold, scales, stops = 1.0, (2.0, 0.0), False


class SparseVector6(SparseVector1):
    threshold, scales, stops = 1.0, (2.0, 2.0), False
