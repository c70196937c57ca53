"""A run's figures. Each has a panel for every Nature, and a line for every learner."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from arena.claims.display import harmless
from arena.claims.parameters import show_params
from arena.model.records import Params
from arena.report.boards import by_measure
from arena.report.runs import Run
from arena.report.standings import Point, Section, Standing

STYLE: Any = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "lines.linewidth": 1.5,
    "lines.markersize": 4,
    "pdf.fonttype": 42,
    # A plugin's name is text, even with dollar signs in it.
    "text.parse_math": False,
}
# Okabe and Ito's colours, which stay apart for colour-blind readers.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#6B4C9A", "#8C8C8C")
_MARKERS = "os^Dv<>P"
_MOST_PANELS, _MOST_LINES, _MOST_MARKED = 6, 16, 24


class Line(NamedTuple):
    label: str
    x: Sequence[float]
    y: Sequence[float]
    band: Any = None
    is_bound: bool = False


class Plot(NamedTuple):
    name: str
    caption: str
    x_label: str
    y_label: str
    panels: dict[str, list[Line]]


def plots(run: Run, section: Section) -> Iterator[Plot]:
    own = [each for each in run.results if each.experiment == section.name and each.points]
    for measure, pairs in by_measure(run, section).items():
        standings = list(pairs.values())
        claimed = [each for each in own if (each.learner, each.nature) in pairs]
        yield from _by_round(measure, standings, claimed)
        for name in _varying(standings):
            caption = f"Mean {measure} against {name}, with 95% intervals"
            yield _against(name, measure, caption, standings, claimed)
            if name in ("d", "N", "n"):
                first = standings[0].points[0]
                yield _times(
                    name,
                    standings,
                    "round" if "T" in first.params else "fit" if "m" in first.params else "match",
                )
    sized = [each for each in own if each.job == "samples"]
    for name in _varying(sized):
        caption = "The sample size from which the claim holds on the hardest instance found"
        yield _against(name, "m", caption, sized, sized)


def _varying(standings: list[Standing]) -> list[str]:
    """The parameters that were given several values, and not those that follow from them."""
    points = max((each.points for each in standings), key=len, default=())
    names: list[str] = []
    for name, value in points[0].params.items() if points else ():
        if isinstance(value, int | float):
            counts = [
                len({tuple(p.params[n] for n in ns) for p in points})
                for ns in (names, [*names, name])
            ]
            names += [name] * (counts[1] > counts[0])
    return names


def _along(standing: Standing, name: str, held: Params) -> list[Point]:
    fitting = (p for p in standing.points if all(p.params[n] == v for n, v in held.items()))
    return sorted(fitting, key=lambda point: point.params[name])


def _held(standings: list[Standing], name: str) -> dict[str, Any]:
    last = max(standings, key=lambda each: len(each.points)).points[-1].params
    return {other: last[other] for other in _varying(standings) if other != name}


def _panels(
    standings: list[Standing], lines: Callable[[Standing], Iterator[Line]]
) -> dict[str, list[Line]]:
    panels: dict[str, dict[str, Line]] = {}
    for each in standings:
        for line in lines(each):
            panels.setdefault(each.nature or "", {}).setdefault(line.label, line)
    return {title: list(found.values()) for title, found in panels.items()}


def _against(
    name: str, measure: str, caption: str, standings: list[Standing], claimed: list[Standing]
) -> Plot:
    held = _held(standings, name)
    several = len({each.claim for each in standings}) > 1 and measure == "m"

    def lines(standing: Standing) -> Iterator[Line]:
        points = [p for p in _along(standing, name, held) if measure in p.measures]
        x, y = [p.params[name] for p in points], [p.measures[measure] for p in points]
        band = np.array([p.intervals.get(measure, (v, v)) for p, v in zip(points, y, strict=True)])
        label = f"{standing.learner}, {standing.claim}" if several else standing.learner
        if points:
            yield Line(label, x, y, band.T if min(y) < 0 else band.T.clip(0))
        if any(measure in point.bounds for point in points):
            label = f"proved enough for {label}" if measure == "m" else standing.claim or ""
            yield Line(label, x, [p.bounds.get(measure, math.nan) for p in points], is_bound=True)

    at = f", at {show_params(held)}" if held else ""
    return Plot(f"{measure}-by-{name}", f"{caption}{at}.", name, measure, _panels(claimed, lines))


def _times(name: str, standings: list[Standing], unit: str) -> Plot:
    held = _held(standings, name)

    def lines(standing: Standing) -> Iterator[Line]:
        points = _along(standing, name, held)
        x, y = [p.params[name] for p in points], [1e6 * p.seconds for p in points]
        yield Line(standing.learner, x, y)

    caption = f"The learner's own time for a {unit}, against {name}."
    return Plot(
        f"time-a-{unit}-by-{name}", caption, name, f"µs a {unit}", _panels(standings, lines)
    )


def _by_round(measure: str, standings: list[Standing], claimed: list[Standing]) -> Iterator[Plot]:
    last = {
        each.nature: each.points[-1].params
        for each in sorted(standings, key=lambda s: len(s.points))
    }

    def lines(standing: Standing) -> Iterator[Line]:
        point = standing.points[-1]
        if (
            point.params == last[standing.nature]
            and point.curves
            and measure in point.curves.quartiles
        ):
            rounds, (low, middle, high) = point.curves.rounds, point.curves.quartiles[measure]
            yield Line(standing.learner, rounds, middle, (low, high))
            if (bound := point.bounds.get(measure)) is not None:
                yield Line(standing.claim or "", [1, rounds[-1]], [bound] * 2, is_bound=True)

    if panels := _panels(claimed, lines):
        same = len({repr(each) for each in last.values()}) == 1
        at = f" at {show_params(last[standings[0].nature])}" if same else ""
        caption = f"Total {measure} by round{at}: the median and quartiles of the first trials."
        yield Plot(f"{measure}-by-round", caption, "round", measure, panels)


def _spans_decades(values: Any) -> bool:
    finite = np.asarray(values, dtype=float)
    finite = finite[np.isfinite(finite)]
    return bool(len(finite) and finite.min() > 0 and finite.max() >= 8 * finite.min())


def _scale(axes: Axes, lines: list[Line], plot: Plot) -> None:
    if plot.x_label == "round":
        return
    xs = sorted({x for line in lines for x in line.x})
    logarithmic = _spans_decades(xs) or (plot.y_label == "m" and xs[0] > 0)
    if logarithmic:
        axes.set_xscale("log")
    if len(xs) <= 7:
        axes.set_xticks(xs)
    if logarithmic and _spans_decades([y for line in lines for y in line.y]):
        axes.set_yscale("log")
        low, high = axes.get_ylim()
        axes.yaxis.set_major_locator(
            ticker.LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,))
        )
    elif axes.get_ylim()[0] > 0:
        axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_formatter(lambda v, _: f"{v:,.0f}" if abs(v) >= 1000 else f"{v:.3g}")
        axis.set_minor_locator(ticker.NullLocator())


def draw(plot: Plot) -> Figure:
    panels = dict(itertools.islice(plot.panels.items(), _MOST_PANELS))
    labels = list({(ln.is_bound, ln.label): None for lines in panels.values() for ln in lines})
    learners = [label for is_bound, label in labels if not is_bound][:_MOST_LINES]
    bounds = [label for is_bound, label in labels if is_bound]
    columns = 2 if len(panels) == 4 else min(len(panels), 3)
    rows, width = math.ceil(len(panels) / columns), (4.6, 7.0, 9.0)[columns - 1]
    across = max(1, min(4, int(15 * width / (8 + max(len(label) for _, label in labels)))))
    height = 2.6 * rows + 0.2 * math.ceil(len(learners + bounds) / across) + 0.2
    figure, handles = Figure(figsize=(width, height), layout="constrained"), {}
    for i, (title, lines) in enumerate(panels.items()):
        axes = figure.add_subplot(rows, columns, i + 1)
        for line in lines:
            if line.is_bound:
                dashes = ("--", ":", "-.")[bounds.index(line.label) % 3]
                (handles[line.label],) = axes.plot(line.x, line.y, dashes, color="#333", lw=1)
            elif line.label in learners:
                k = learners.index(line.label)
                colour = _COLOURS[k % len(_COLOURS)]
                marker = _MARKERS[(k + k // 8) % 8] if len(line.x) <= _MOST_MARKED else ""
                (handles[line.label],) = axes.plot(
                    line.x, line.y, "-" if k < 8 else "--", color=colour, marker=marker, mfc="none"
                )
                if line.band is not None:
                    axes.fill_between(line.x, *line.band, color=colour, alpha=0.18, linewidth=0)
        axes.set(
            title=harmless(title), xlabel=plot.x_label, ylabel=plot.y_label * (i % columns == 0)
        )
        _scale(axes, lines, plot)
    shown = [label for label in learners + bounds if label in handles]
    figure.legend(
        [handles[label] for label in shown],
        [harmless(label) for label in shown],
        loc="outside lower center",
        ncols=across,
    )
    return figure
