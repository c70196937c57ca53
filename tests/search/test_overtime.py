"""`worst` goes past its usual budget where that makes the value exact, and nowhere else."""

import functools
import math
import re

import numpy as np
import pytest

import arena
from arena.analyses.walking import nodes_due

pytestmark = pytest.mark.usefixtures("in_process")

USUAL = 60_000


@pytest.fixture(autouse=True)
def small_defaults(monkeypatch):
    monkeypatch.setattr("arena.analyses.worst.WORST_BUDGET", USUAL)
    monkeypatch.setattr("arena.analyses.worst.OVERTIME", 10 * USUAL)


def camps(*sizes):
    """Each camp has a point, and so has each concept. So every set of them is a version space."""
    camp = np.repeat(np.eye(len(sizes), dtype=int), sizes, axis=0)
    return np.c_[camp, np.eye(sum(sizes), dtype=int)].tolist()


def halvings_worst(table):
    @functools.cache
    def most(rows):
        values = [0]
        for point in range(len(table[0])):
            sides = [tuple(r for r in rows if table[r][point] == y) for y in (0, 1)]
            said = len(sides[1]) >= len(sides[0])
            if all(sides):
                values += [(y != said) + most(sides[y]) for y in (0, 1)]
        return max(values)

    return most(tuple(range(len(table))))


def steps_of(case):
    return int(re.search(r"([\d,]+) steps", case.scope)[1].replace(",", ""))


def test_a_walk_that_is_due_to_end_is_finished_unless_the_user_gave_a_budget():
    game = {"problem": "finite", "params": {"table": (table := camps(5, 3, 1))}}
    free, held = arena.worst("halving", **game), arena.worst("halving", **game, budget=USUAL)
    assert (free.value, free.exact) == (halvings_worst(table), True)
    assert not held.exact and steps_of(held) < 1.05 * USUAL


def test_a_walk_that_is_not_due_to_end_gets_no_overtime():
    case = arena.worst("halving", problem="finite", params={"table": camps(16, 8, 4, 2)})
    assert not case.exact and steps_of(case) < 1.05 * USUAL


@pytest.mark.parametrize("n", [10, 15, 20])
def test_the_subsets_of_a_set_are_forecast_within_a_half_from_the_first_half_of_their_layers(n):
    widths = tuple(math.comb(n, k) for k in range(n // 2))
    assert 0.5 < nodes_due(widths, 100) / 2**n < 1.5


@pytest.mark.parametrize("widths", [(1, 2), (1, 2, 4), (1, 2, 8), (5, 5, 5)])
def test_layers_whose_growth_does_not_slow_are_not_due_to_end(widths):
    assert nodes_due(widths, 100) == math.inf
