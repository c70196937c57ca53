"""Figures of results that are made up, so that what they must show is known."""

import math

import matplotlib
import numpy as np
import pytest

from arena import Interval, UsageError
from arena.report.figures.layout import MOST_PANELS, STYLE, draw
from arena.report.figures.selection import plots
from arena.report.sections import FigureSettings, Section
from arena.report.standings import Point, Standing


def point(value, interval=None, bound=None, measure="regret", **params):
    return Point(
        params=params,
        trials=5,
        measures={measure: value},
        intervals={measure: Interval(*(interval or (value, value)))},
        bounds={measure: bound} if bound else {},
    )


def result(learner, points, nature="iid", job="play", claim=None, verdict="played"):
    who = {"learner": learner, "nature": nature, "problem": "game", "experiment": "e"}
    return Standing(**who, job=job, claim=claim, verdict=verdict, message="", points=tuple(points))


def section(*swept, labels=None, **figure):
    figures = (FigureSettings(**figure),) if figure else None
    return Section("e", "", None, swept, figures=figures, learner_labels=labels or {})


def drawn(results, section):
    (plot,) = plots(results, section)
    with matplotlib.rc_context(STYLE):
        figure = draw(plot, section)
        figure.draw_without_rendering()
    return figure


def words(figure):
    return "\n".join(each.get_text() for each in figure.findobj(matplotlib.text.Text))


def lines(axes, y):
    return [each for each in axes.lines if np.array_equal(each.get_ydata(), y)]


def marks(axes, marker):
    return [each.get_xydata().tolist() for each in axes.lines if each.get_marker() == marker]


SIZES = (1, 10, 100)


def test_a_bound_has_the_colour_and_the_label_of_its_learner():
    free = result("a", [point(9 * T, T=T) for T in SIZES])
    held = [point(T, bound=3 * T, T=T, k=7) for T in SIZES]
    figure = drawn(
        [free, result("b", held, claim="regret <= 3 * T")], section("T", labels={"b": "_B $"})
    )
    other, own, bound = (lines(figure.axes[0], [c, 10 * c, 100 * c])[0] for c in (9, 1, 3))
    assert bound.get_color() == own.get_color() != other.get_color()
    assert r"claimed for _B \$: $\mathrm{regret} \leq 3\,T$" in words(figure)
    assert "$k$ = 7" in words(figure) and "5 trials, with its 95% interval" in words(figure)


def test_a_shared_bound_says_for_whom_it_is_refuted():
    points = [point(T, bound=3 * T, T=T) for T in SIZES]
    verdicts = {"a": "not-refuted", "b": "refuted"}
    results = [result(n, points, claim="regret <= 3 * T", verdict=v) for n, v in verdicts.items()]
    figure = drawn(results, section("T"))
    assert "claimed for a; refuted for b" in words(figure)
    assert len({each.get_color() for each in lines(figure.axes[0], [3, 30, 300])}) == 2


def test_panels_share_their_scales_and_limits():
    steep = result("a", [point(T**2, T=T) for T in SIZES])
    flat = result("a", [point(2, T=T) for T in SIZES], nature="calm")
    left, right = drawn([steep, flat], section("T")).axes
    assert left.get_yscale() == right.get_yscale() == "log"
    assert left.get_ylim() == right.get_ylim() and right.get_ylim()[1] > 100**2


@pytest.mark.parametrize(("factor", "is_wider"), [(1, True), (2, False)])
def test_a_line_is_wider_than_one_that_would_hide_it(factor, is_wider):
    results = [result(n, [point(c * T, T=T) for T in SIZES]) for n, c in (("a", 1), ("b", factor))]
    axes = drawn(results, section("T")).axes[0]
    under, over = (each for each in axes.lines if each.get_linestyle() == "-")
    assert (under.get_linewidth() > over.get_linewidth()) == is_wider


def test_the_slope_of_a_power_is_its_exponent_for_each_learner():
    def sizes(learner, exponent):
        points = [point(4 * n**exponent, measure="m", n=n) for n in (4, 16, 64)]
        return result(learner, points, None, "samples", "P[error > 0] <= 0.1")

    shown = words(drawn([sizes("test", 0.5), sizes("learn", 1)], section("n")))
    assert "slope 0.50 ± 0.00" in shown and "slope 1.00 ± 0.00" in shown


def test_an_interval_that_the_axes_cannot_hold_is_drawn_to_their_edge():
    points = [point(1, (-3, 5), T=1), point(10, (8, math.inf), T=10), point(99, (90, 110), T=100)]
    (axes,) = drawn([result("a", points)], section("T")).axes
    bottom, top = axes.get_ylim()
    assert axes.get_yscale() == "log"
    assert (marks(axes, "v"), marks(axes, "^")) == ([[[1, bottom]]], [[[10, top]]])
    bars = [each[:, 1].tolist() for each in axes.collections[0].get_segments()]
    assert bars == [[bottom, 5], [8, top], [90, 110]]


@pytest.mark.parametrize("scale", ["linear", "log", "symlog"])
@pytest.mark.parametrize("value", [0, math.inf])
def test_any_scale_can_be_asked_for_with_no_value_that_suits_it(scale, value):
    points = [point(value, T=T) for T in SIZES]
    (axes,) = drawn([result("a", points)], section("T", x="T", y_scale=scale)).axes
    assert axes.get_yscale() == scale and np.isfinite(axes.get_ylim()).all()
    assert bool(marks(axes, "v")) == (scale == "log" and value == 0)


@pytest.mark.parametrize(("gross", "scale"), [(2, "linear"), (1e5, "log")])
def test_a_learner_that_breaks_down_does_not_flatten_a_robust_one(gross, scale):
    results = [
        result(name, [point(0.1 + slope * c, corruption=c) for c in (0, 0.1, 0.2)])
        for name, slope in (("robust", 1), ("frail", gross))
    ]
    (plot,) = plots(results, section("corruption"))
    assert (plot.x_scale, plot.y_scale) == ("linear", scale)


GRID = [point(c + d + k, c=c, d=d, k=k) for c in (0, 0.1) for d in (2, 4) for k in (10, 20)]


@pytest.mark.parametrize(("at", "k"), [({}, 20), ({"k": 10}, 10)])
def test_a_parameter_can_be_the_panels_while_the_rest_are_held(at, k):
    results = [result("a", GRID, nature) for nature in ("iid", "foe")]
    first, second = plots(results, section("c", "d", "k", x="c", panels="d", at=at))
    assert (first.name, second.name, first.fixed) == (
        "regret-by-c-iid",
        "regret-by-c-foe",
        {"k": k},
    )
    found = {panel.setting["d"]: panel.curves[0].y.tolist() for panel in second.panels}
    assert found == {d: pytest.approx([d + k, 0.1 + d + k]) for d in (2, 4)}


def test_a_figure_says_what_it_leaves_out():
    results = [result("a", GRID[:2], str(i)) for i in range(MOST_PANELS + 1)]
    figure = drawn(results, section("k"))
    assert f"first {len(figure.axes)} of {MOST_PANELS + 1} panels" in words(figure).replace(
        "\n", " "
    )


@pytest.mark.parametrize(
    ("figure", "says"),
    [({"x": "c", "y": "regert"}, "'regert'.*'regret'"), ({"x": "round"}, "no running totals")],
)
def test_a_figure_with_nothing_to_draw_is_refused_unless_a_fault_may_be_why(figure, says):
    played, asked = result("a", GRID), section("c", **figure)
    with pytest.raises(UsageError, match=says):
        list(plots([played], asked))
    assert list(plots([played, result("b", [], verdict="fault")], asked)) == []
