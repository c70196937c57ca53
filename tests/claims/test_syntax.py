"""Claims are parsed, and never run."""

import contextlib
import math

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from arena import ArenaError, Interval, Unfit, UsageError
from arena.claims.claim import Always, parse_claim
from arena.claims.expressions import expression, syntax


def value(text, **names):
    return expression(syntax(text)).value(names)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 2 * 3 - 4 / 8", 6.5),
        ("-2**2", -4),
        ("2**3**2", 512),
        ("2**-1", 0.5),
        ("sqrt(16) + log2(8)", 7),
        ("log(exp(3))", 3),
        ("ceil(2.1) - floor(-2.1)", 6),
        ("min(3, 1, 2) + max(4, 5)", 6),
        ("comb(5, 2)", 10),
        ("comb(2, 5)", 0),
        ("2**70 + 1", 1180591620717411303425),
    ],
)
def test_an_expression_has_the_value_that_a_paper_gives_it(text, expected):
    assert value(text) == expected


@pytest.mark.parametrize("k", [1, 10, 29, 31, 40, 49, 64])
def test_the_binary_logarithm_rounds_as_bit_length_does_beside_a_power_of_two(k):
    for n in 2**k - 1, 2**k, 2**k + 1:
        assert value("floor(log2(n))", n=n) == n.bit_length() - 1
        assert value("ceil(log2(n))", n=n) == (n - 1).bit_length()


@pytest.mark.parametrize(
    "text",
    ["log(0)", "1 / 0", "sqrt(-1)", "(-8)**0.5", "9**9**9", "exp(1000)", "comb(10**9, 10**8)"],
)
def test_an_expression_without_a_value_is_refused(text):
    with pytest.raises(UsageError, match=r"undefined|too large"):
        value(text)


@pytest.mark.parametrize(
    ("text", "holds", "fails"),
    [
        ("mistakes <= 3", 3, 4),
        ("mistakes < 3", 2, 3),
        ("3 >= mistakes", 3, 4),
        ("mistakes ≥ 3", 3, 2),
        ("mistakes == 3", 3, 2),
        ("1 <= mistakes <= 3", 1, 0),
        ("mistakes >= 1 and mistakes <= 3", 3, 4),
    ],
)
def test_a_comparison_breaks_exactly_past_its_bound(text, holds, fails):
    assert not parse_claim(text).is_broken({"mistakes": holds})
    assert parse_claim(text).is_broken({"mistakes": fails})


@pytest.mark.parametrize(
    ("text", "upper"),
    [("E[tv] <= 1", True), ("1 >= E[tv]", True), ("P[tv < 1] >= 0.9", False), ("0 < E[tv]", False)],
)
def test_a_mean_may_be_bounded_from_either_side(text, upper):
    assert parse_claim(text).upper is upper


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("mistakes <= d^2", "**"),
        ("mistakes <= 2d", "every product with *"),
        ("mistakes <= ln(d)", "'log'"),
        ("mistakes <= lg(d)", "'log2'"),
        ("mistakes <= sqr(d)", "'sqrt'"),
        ("mistakes <= log(d, 2)", "one argument"),
        ("mistakes", "not a comparison"),
        ("mistakes != 3", "Compare with"),
        ("mistakes = 3", "=="),
        ("P(risk > eps) <= delta", "square brackets"),
        ("P[risk] <= delta", "not a comparison"),
        ("2 * E[tv] <= 1", "stand alone"),
        ("E[tv] == 1", "one side"),
    ],
)
def test_a_malformed_claim_is_told_how_to_mend_it(text, hint):
    with pytest.raises(UsageError) as caught:
        parse_claim(text)
    assert hint in str(caught.value)


@pytest.mark.parametrize("text", ["open('ran', 'w')", "d.real", "(lambda: 1)()", "[1][0]", "'1'"])
def test_python_in_a_claim_is_refused_and_not_run(text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError):
        parse_claim(f"mistakes <= {text}")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "text",
    ["-" * 900 + "1", "(" * 400 + "1" + ")" * 400, "1+" * 450 + "1", "1" * 5000],
    ids=["signs", "brackets", "terms", "digits"],
)
def test_an_enormous_claim_is_refused(text):
    with pytest.raises(UsageError):
        parse_claim(f"mistakes <= {text}")


def test_a_mean_with_no_lower_bound_cannot_be_tested():
    with pytest.raises(Unfit, match="no known lower bound"):
        parse_claim("E[log(tv)] <= -1").span({"tv": Interval(0, 1)})


def formulas(*leaves):
    def larger(parts):
        unary = st.sampled_from(["sqrt", "log", "log2", "exp", "ceil", "floor", "-"])
        return st.one_of(
            st.builds("({} {} {})".format, parts, st.sampled_from([*"+-*/", "**"]), parts),
            st.builds("{}({})".format, unary, parts),
            st.builds("{}({}, {})".format, st.sampled_from(["min", "max", "comb"]), parts, parts),
        )

    return st.recursive(st.sampled_from(leaves), larger, max_leaves=6)


any_text = st.lists(st.integers(0, 127) | st.integers(0, 0xFFFF)).map(
    lambda c: "".join(map(chr, c))
)
wild = formulas("d", "tv", "0", "1", "9", "0.5", "1e308", "1e999", "1e-320", "9**999", "99**9999")
tokens = st.sampled_from([*"EP[]()<>=*-,.^ d19\0\n'\\é", "<=", "and", "tv", "min", "not", "1j"])


@settings(max_examples=250)
@example("E[10**400 ** ceil(tv)] <= 0.5")
@given(
    st.one_of(
        any_text,
        st.lists(tokens).map("".join),
        st.builds("{} <= {}".format, wild, wild),
        st.builds("E[{}] <= {}".format, wild, wild),
        st.builds("P[{} > {}] <= 0.5".format, wild, wild),
    )
)
def test_any_text_is_judged_or_refused_with_an_error_of_arenas(text):
    with contextlib.suppress(ArenaError):
        claim = parse_claim(text)
        claim = claim.given(dict.fromkeys(claim.names - {"tv"}, 3))
        if isinstance(claim, Always):
            assert claim.is_broken({"tv": 0.5}) in (True, False)
            assert claim.can_fail({"tv": Interval(0, 1)}) in (True, False)
        else:
            claim.span({"tv": Interval(0, 1)})
            assert not math.isnan(claim.observe({"tv": 0.5}))


@settings(max_examples=200)
@given(formulas("x", "2", "3", "0.5"), st.sampled_from([-2.0, -0.75, 0.0, 0.25, 1.0, 3.0]))
def test_arrays_and_intervals_agree_with_the_exact_value(text, x):
    formula = expression(syntax(text))
    with contextlib.suppress(UsageError):
        exact = formula.value({"x": x})
        if abs(exact) < 1e100:
            slack = 1e-9 * max(1, abs(exact))
            low, high = formula.bounds({"x": Interval(-2, 3)})
            assert low - slack <= exact <= high + slack
            assert formula.curve({"x": np.array([x])}) == pytest.approx(exact, abs=slack)
