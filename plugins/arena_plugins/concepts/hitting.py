"""Is there a set of at most k columns that has a 1 in every row?

This is set cover, so no method is always fast. Greed settles most cases, and branching the rest up
to a limit on its work.
"""

from __future__ import annotations

import numpy as np

from arena import Array, Undecided

_MOST_WORK = 1_000_000


def hitting_set(rows: Array, k: int) -> list[int] | None:
    """At most k such columns of a Boolean matrix, or None. Raises `Undecided` past the limit."""
    if not rows.any(axis=1).all():
        return None
    chosen = _greedy(rows, k)
    return chosen if chosen is not None or k <= 1 else _branch(rows, k)


def _greedy(rows: Array, k: int) -> list[int] | None:
    chosen: list[int] = []
    gains, missed = rows.sum(axis=0), np.ones(len(rows), dtype=bool)
    while missed.any():
        if len(chosen) == k:
            return None
        chosen.append(int(gains.argmax()))
        hit = missed & rows[:, chosen[-1]]
        gains -= rows[hit].sum(axis=0)
        missed &= ~hit
    return chosen


def _branch(rows: Array, k: int) -> list[int] | None:
    """Some column hits the sparsest row that is still missed: try each. Sets of rows are bits."""
    rows = rows[np.argsort(rows.sum(axis=1), kind="stable")]
    packed = np.packbits(rows, axis=0, bitorder="little").T
    columns = [(int.from_bytes(bits.tobytes(), "little"), j) for j, bits in enumerate(packed)]
    stack: list[tuple[int, list[int], list[tuple[int, int]], int]]
    stack, work = [((1 << len(rows)) - 1, [], columns, len(columns))], 0
    while stack:
        missed, chosen, columns, usable = stack.pop()
        if not missed:
            return chosen
        if (work := work + 8 + usable) > _MOST_WORK:
            raise Undecided(f"the search for {k} variables that fit the labels passed its limit")
        distinct = {hits & missed: j for hits, j in columns[:usable]}
        ranked = sorted(distinct.items(), key=lambda column: column[0].bit_count(), reverse=True)
        left, sparsest = k - len(chosen), missed & -missed
        if sum(hits.bit_count() for hits, _ in ranked[:left]) < missed.bit_count():
            continue
        others = [column for column in ranked if not column[0] & sparsest]
        branches = [column for column in reversed(ranked) if column[0] & sparsest]
        # The best branch is popped first. The later ones may leave out the columns that failed.
        columns = others + branches
        for i, (hits, j) in enumerate(branches, len(others)):
            if left > 1 or hits == missed:
                stack.append((missed & ~hits, [*chosen, j], columns, i))
    return None
