import contextlib
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena import ArenaError, UsageError
from arena.claims.parameters import Grid
from arena.cli.options import options, pairs


def points(**given):
    grid = Grid.read(given)
    return [grid.derive(point) for point in grid.points()]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("8", [8]),
        ("3,8,64", [3, 8, 64]),
        ("1..4", [1, 2, 3, 4]),
        ("1..2, 9", [1, 2, 9]),
        ("1e3", [1000]),
        ("2**10", [1024]),
        ("max(2, 3)", [3]),
        (np.int64(4), [4]),
        (np.array([4, 5]), [4, 5]),
        (range(1, 3), [1, 2]),
    ],
    ids=str,
)
def test_a_count_is_read_as_pythons_own_integers(text, values):
    found = [point["d"] for point in points(d=text)]
    assert found == values and {type(each) for each in found} == {int}


def test_several_lists_cross():
    crossed = [(point["d"], point["T"]) for point in points(d="1,2", T="5,6")]
    assert crossed == [(1, 5), (1, 6), (2, 5), (2, 6)]


def test_a_parameter_may_follow_from_others_given_in_any_order():
    (point,) = points(T="2 * m", m="ceil(log(1/delta)/eps)", eps="0.1", delta="1/20")
    assert (point["m"], point["T"]) == (30, 60)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"d": "5..1"}, "smaller first"),
        ({"d": "1..x"}, "not a range"),
        ({"d": "1..999999999999"}, "limit"),
        ({"d": "1..1000", "T": "1..1000"}, "limit"),
        ({"d": "0"}, "from 1 to"),
        ({"d": "10**7"}, "1,000,000"),
        ({"d": "2.5"}, "whole number"),
        ({"d": "9**9**9"}, "too large"),
        ({"d": ""}, "needs a number"),
        ({"d": True}, "needs a number"),
        ({"d": np.array(3.5)}, "number"),
        ({"eps": math.nan}, "finite"),
        ({"eps": "-1"}, "positive"),
        ({"delta": "2"}, "probability"),
        ({"d": "T", "T": "d"}, "circle"),
        ({"d": "1, T"}, "only numbers"),
        ({"a b": "1"}, "cannot name"),
    ],
    ids=str,
)
def test_a_bad_parameter_is_refused_with_its_cause(given, cause):
    with pytest.raises(UsageError, match=cause):
        points(**given)


@pytest.mark.parametrize(("items", "cause"), [(["d"], "name=value"), (["d=1", "d=2"], "twice")])
def test_a_flag_needs_one_value_for_each_name(items, cause):
    with pytest.raises(UsageError, match=cause):
        pairs(items)


def test_an_option_is_a_truth_value_a_number_a_literal_or_else_text():
    found = options(["a=true", "b=None", "c=1/4", "d=-3", "e=(1, 2)", "f=rbf", "g=a=b"])
    assert found == {"a": True, "b": None, "c": 0.25, "d": -3, "e": (1, 2), "f": "rbf", "g": "a=b"}


pieces = [
    *"0129,.-+*/()[]{}=: e'",
    "..",
    "**",
    "d",
    "T",
    "eps",
    "log",
    "ceil",
    "9999",
    "1e999",
    "٣",
]
any_text = st.lists(st.integers(0, 127) | st.integers(0, 0xFFFF)).map(
    lambda c: "".join(map(chr, c))
)
values = any_text | st.lists(st.sampled_from(pieces), max_size=8).map("".join)
flags = st.builds("{}={}".format, st.sampled_from(["d", "T", "eps", "delta", "c"]), values)


@settings(max_examples=250)
@given(st.lists(flags | any_text, min_size=1, max_size=2))
def test_any_flags_give_finite_numbers_or_an_error_of_arenas(items):
    with contextlib.suppress(ArenaError):
        assert len(options(items)) == len(items)
        grid = Grid.read(pairs(items))
        assert all(map(math.isfinite, grid.derive(next(grid.points())).values()))
