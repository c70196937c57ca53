"""Functions for several classes, whose last argument is a matrix that only the driver makes."""

import matplotlib.pyplot as plt
import numpy as np


def multi_perceptron_predict(x_t, W_t):
    return int((W_t @ x_t).argmax())


def multi_perceptron_update(x_t, y_t, W_t):
    said, moved = multi_perceptron_predict(x_t, W_t), W_t.copy()
    if said != y_t:
        moved[y_t] += x_t
        moved[said] -= x_t
    return moved


def online_perceptron(X, Y):
    table, wrong = np.zeros((max(Y) + 1, len(X[0]))), []
    for row, label in zip(X, Y, strict=True):
        wrong.append(multi_perceptron_predict(row, table) != label)
        table = multi_perceptron_update(row, label, table)
    return np.cumsum(wrong), table


if __name__ == "__main__":
    digits = np.load("digits.npz")
    plt.plot(online_perceptron(digits["X"], digits["Y"])[0])
    plt.show()
