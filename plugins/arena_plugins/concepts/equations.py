"""Linear equations over GF(2), each an integer: bit 0 is the label, and bit j + 1 is x[j]."""

from __future__ import annotations

import attrs
import numpy as np

from arena import Array


def equations(X: Array, y: Array) -> list[int]:
    packed = np.packbits(np.column_stack((y, X)) != 0, axis=1, bitorder="little")
    return [int.from_bytes(row.tobytes(), "little") for row in packed]


@attrs.define
class Echelon:
    """Independent equations, each filed under the position of its highest bit."""

    rows: dict[int, int] = attrs.field(factory=dict)

    def reduce(self, equation: int) -> int:
        """Above 1 if its x is outside the span. Otherwise 0 if it follows, 1 if it contradicts."""
        while pivot := self.rows.get(equation.bit_length()):
            equation ^= pivot
        return equation

    def add(self, equation: int) -> bool:
        """False, and no change, if it contradicts the others."""
        rest = self.reduce(equation)
        if rest > 1:
            self.rows[rest.bit_length()] = rest
        return rest != 1

    def solution(self, d: int) -> Array:
        """A mask over the d unknowns that satisfies every equation, with the free ones 0."""
        mask, bits = np.zeros(d, dtype=bool), 1
        for top in sorted(self.rows):
            if (self.rows[top] & bits).bit_count() % 2:
                mask[top - 2] = True
                bits |= 1 << (top - 1)
        return mask
