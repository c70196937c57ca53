import itertools
import math

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from arena import Ball, Box, BrokenPromise, Cube, Line

RULES = [
    (Cube(1), lambda x: set(x) <= {0, 1}),
    (Cube(70), lambda x: set(x) <= {0, 1}),
    (Line(1), lambda x: x == [0]),
    (Line(10**9), lambda x: x[0] in range(10**9)),
    (Box(3), lambda x: min(x) >= 0 and max(x) <= 1),
    (Ball(4), lambda x: all(map(math.isfinite, x))),
    (Ball(4, 2.5), lambda x: math.hypot(*x) <= 2.5),
]


@pytest.mark.parametrize(("domain", "holds"), RULES, ids=[str(each) for each, _ in RULES])
def test_drawn_inputs_and_their_neighbours_lie_in_the_domain(domain, holds):
    rng = np.random.default_rng(0)
    X = domain.sample(rng, 200)
    assert X.shape == (200, domain.d)
    assert all(holds(x.tolist()) and holds(domain.near(x, rng).tolist()) for x in X)


@pytest.mark.parametrize("domain", [Box(1), Ball(1), Ball(2, 1)], ids=str)
def test_distinct_drawn_reals_are_a_millionth_apart(domain):
    X = np.unique(domain.sample(np.random.default_rng(0), 2000), axis=0)
    assert pdist(X, "chebyshev").min() >= 1e-6


def test_the_cube_lists_each_point_once_in_the_order_of_its_index():
    points = Cube(4).points()
    assert sorted(map(tuple, points)) == list(itertools.product((0, 1), repeat=4))
    assert Cube(4).index(points).tolist() == list(range(16))


def test_a_wide_cube_is_drawn_at_its_corners_too():
    assert {0, 1, 63, 64} <= set(Cube(64).sample(np.random.default_rng(0), 200).sum(axis=1))


@pytest.mark.parametrize(
    ("domain", "rows"),
    [
        (Cube(2), [[0, 2]]),
        (Cube(2), [[0, 0.5]]),
        (Cube(2), [[0, 1, 1]]),
        (Cube(2), [[0, 1], [1]]),
        (Cube(2), [["0", "1"]]),
        (Cube(2), None),
        (Line(3), [[3]]),
        (Line(3), [[1.5]]),
        (Box(1), [[math.nan]]),
        (Ball(1), [[math.inf]]),
        (Ball(2, 1), [[0.8, 0.61]]),
    ],
    ids=str,
)
def test_what_is_no_input_breaks_the_promise(domain, rows):
    with pytest.raises(BrokenPromise):
        domain.read(rows)


def test_inputs_are_read_as_a_copy_in_the_type_of_the_domain():
    rows = np.array([[1.0, 0.0]])
    X = Cube(2).read(rows)
    rows[0, 0] = 0
    assert X.tolist() == [[1, 0]] and X.dtype == np.int64 and not X.flags.writeable
    assert Ball(2).read([[1, 0]]).dtype == np.float64


def test_a_normalised_vector_is_in_the_unit_ball_despite_rounding():
    X = np.random.default_rng(0).normal(size=(200, 7))
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    assert ((X * X).sum(axis=1) > 1).any()
    assert Ball(7, 1).contains(X).all()
