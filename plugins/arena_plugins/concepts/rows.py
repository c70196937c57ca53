"""A class that is given as a table: a row for each concept, a column for each point."""

from __future__ import annotations

import attrs
import numpy as np

from arena import Array, Domain, UsageError, read_numbers


@attrs.frozen(eq=False)
class Row:
    """The concept that gives the i-th point of the domain the label `labels[i]`."""

    labels: Array
    domain: Domain

    def predict(self, X: Array) -> Array:
        return np.asarray(self.labels[self.domain.index(X)])

    def __str__(self) -> str:
        bits = "".join(map(str, self.labels[:64].tolist()))
        return f"the row {bits}{'…' * (len(self.labels) > 64)}"


def read_table(source: object) -> Array:
    """The distinct rows in their first order, read-only."""
    numbers = read_numbers(source)
    if not numbers.size:
        raise UsageError("The table is empty. It needs a row of 0 and 1 for each concept.")
    if len(wrong := np.argwhere((numbers != 0) & (numbers != 1))):
        row, column = wrong[0]
        raise UsageError(
            f"The table holds {numbers[row, column]:g} in row {row + 1}, column {column + 1}, "
            "where 0 or 1 is due."
        )
    _, first = np.unique(np.packbits(numbers == 1, axis=1), axis=0, return_index=True)
    table = numbers[np.sort(first)].astype(np.int64)
    table.flags.writeable = False
    return table.view()


def has_row(table: Array, labels: Array) -> bool:
    return labels.shape == table.shape[1:] and bool((table == labels).all(axis=1).any())


def errors(table: Array, points: Array, y: Array, weights: Array | None = None) -> Array:
    """For each row, the weight of the examples that it gets wrong. Labels are 0 and 1."""
    weights = np.ones(len(y)) if weights is None else weights
    against = np.bincount(points, weights * (1 - 2 * y), minlength=table.shape[1])
    return np.asarray(table @ against + weights @ y)
