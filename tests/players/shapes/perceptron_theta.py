"""Functions on labels 0 and 1 that pass `theta` along, with a rate that has no default."""

import numpy as np


def perceptron_threshold(z):
    return int(z >= 0)


def predict(theta, x):
    return perceptron_threshold(np.inner(x, theta))


def perceptron_update(theta, x, y, alpha):
    direction = y - predict(theta, x)
    return theta + direction * alpha * x


if __name__ == "__main__":
    print(perceptron_update(np.zeros(2), np.ones(2), 0, 0.5))
