"""A plot as a Matplotlib figure that can be read with no caption."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.text import Text

from arena.claims.claim import OnAverage, parse_claim
from arena.report.figures.axes import scale_axes, scale_notes
from arena.report.figures.panels import Pens, draw_panel
from arena.report.figures.plots import Key, Panel, Plot
from arena.report.sections import Section
from arena.report.typesetting import formula, literal, quantity, setting

STYLE: Any = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "legend.handlelength": 2.6,
    "legend.borderpad": 0.25,
    "lines.scale_dashes": False,
    "pdf.fonttype": 42,
    # `literal` escapes for mathtext. A user's own settings must not hand the labels to LaTeX.
    "text.parse_math": True,
    "text.usetex": False,
}
MOST_PANELS, MOST_LINES = 12, 16
"""Past these a figure cannot be read. It says what it leaves out, and its CSV file has it all."""

_WIDTHS = {1: 4.8, 2: 7.0, 3: 9.0}
"""Inches, by the number of columns. A paper's text is about 7 wide."""
_PHONE_WIDTH = 3.7
_PANEL_HEIGHT, _PHONE_PANEL_HEIGHT = 2.7, 2.2
_MARGIN = 0.08
"""Inches, as are the sizes above."""
_MOST_COLUMNS = 4
"""Of a legend."""
_TITLE = 32
"""Characters of a Nature's label that fit above the narrowest panel."""
_NOTE_SIZE = 8
_CHARACTERS_PER_INCH = 16
"""Of the notes, with a little to spare."""


class _Entry(NamedTuple):
    """A line of a legend."""

    handle: Any
    whose: str
    claim: str


def draw(
    plot: Plot, section: Section, *, narrow: bool = False, kind: type[Figure] = Figure
) -> Figure:
    """Call it within `STYLE`. A `narrow` figure has its panels in one column, for a phone."""
    panels = plot.panels[:MOST_PANELS]
    keys = list({curve.key: None for panel in panels for curve in panel.curves})
    pens = Pens(plot, panels, keys[:MOST_LINES])
    columns = 1 if narrow else 2 if len(panels) == 4 else min(len(panels), 3)
    rows = math.ceil(len(panels) / columns)
    figure = kind(figsize=(_PHONE_WIDTH if narrow else _WIDTHS[columns], 1))
    FigureCanvasAgg(figure)

    grid = [figure.add_subplot(rows, columns, i + 1) for i in range(len(panels))]
    scale_axes(grid, plot, panels)
    notes: dict[str, None] = dict.fromkeys(scale_notes(grid[0]))
    for i, (axes, panel) in enumerate(zip(grid, panels, strict=True)):
        notes |= dict.fromkeys(draw_panel(axes, panel, pens))
        axes.set(title=_title(panel, section), xlabel=quantity(plot.x))
        axes.set_ylabel(_y_label(plot) if i % columns == 0 else "")
        axes.tick_params(labelleft=i % columns == 0)

    heading = _heading(figure, plot, keys)
    entries = list(_curve_entries(section, pens)), list(_bound_entries(plot, section, pens))
    legends = [_legend(figure, each) for each in entries if each]
    if pens.owners and plot.by_round:
        notes["A bound is on the total after the last round."] = None
        if any(isinstance(parse_claim(claim), OnAverage) for claim, _ in pens.owners):
            notes["E[…] bounds its mean, and not the median that is drawn."] = None
    if len(panels) < len(plot.panels):
        notes[f"Only the first {len(panels)} of {len(plot.panels)} panels are drawn."] = None
    if len(pens.keys) < len(keys):
        notes[f"Only the first {len(pens.keys)} of {len(keys)} lines are drawn."] = None
    height = rows * (_PHONE_PANEL_HEIGHT if narrow else _PANEL_HEIGHT)
    _arrange(figure, height, heading, legends, " ".join(filter(None, [plot.meaning, *notes])))
    return figure


def _y_label(plot: Plot) -> str:
    return {"samples": "samples ", "worst": "worst "}.get(plot.job, "") + quantity(plot.y)


def _title(panel: Panel, section: Section) -> str:
    parts = [textwrap.fill(literal(section.nature(panel.nature)), _TITLE, break_long_words=False)]
    return ", ".join(filter(None, parts + [setting(*each) for each in panel.setting.items()]))


def _heading(figure: Figure, plot: Plot, keys: list[Key]) -> Text:
    """The problem and all that is held fixed, on as many lines as they need."""
    claims = {claim for _, claim in keys}
    parts = [literal(plot.problem)] if plot.problem else []
    parts += [formula(claim) for claim in claims if claim and len(claims) == 1]
    parts += [setting(name, value) for name, value in plot.fixed.items()]
    parts += [f"{quantity(name)} = {formula(text)}" for name, text in plot.formulas.items()]
    heading, text = figure.text(0, 1, "", va="top"), ""
    for part in parts:
        heading.set_text(f"{text},  {part}" if text else part)
        if text and _inches(heading)[0] > figure.get_figwidth() - 2 * _MARGIN:
            heading.set_text(f"{text},\n{part}")
        text = heading.get_text()
    return heading


def _curve_entries(section: Section, pens: Pens) -> Iterator[_Entry]:
    several = len({claim for _, claim in pens.keys}) > 1
    for name, claim in pens.keys:
        typeset = formula(claim) if several and claim else ""
        yield _Entry(pens.curve_handle((name, claim)), literal(section.learner(name)), typeset)


def _bound_entries(plot: Plot, section: Section, pens: Pens) -> Iterator[_Entry]:
    several = len({claim for _, claim in pens.keys}) > 1
    for group, owners in pens.owners.items():
        claim, is_size = group[0], plot.job == "samples"
        names: dict[str, list[str]] = {}
        for name, _ in owners:
            state = "refuted" if (name, claim) in plot.refuted else "claimed"
            names.setdefault("proved enough" if is_size else state, []).append(
                section.learner(name)
            )
        whose = "; ".join(f"{state} for {_listed(each)}" for state, each in names.items())
        yield _Entry(pens.bound_handle(group), whose, formula(claim) * (several or not is_size))


def _listed(names: list[str]) -> str:
    first = literal(names[0])
    return f"{first} and {len(names) - 1} more" if names[2:] else " and ".join(map(literal, names))


def _legend(figure: Figure, entries: list[_Entry]) -> Legend:
    """In as many columns as fit. If not even one does, its entries are broken into lines."""
    handles, most = [each.handle for each in entries], min(len(entries), _MOST_COLUMNS)
    tries = [(columns, " ") for columns in range(most, 0, -1)] + [(1, "\n")]
    for columns, gap in tries:
        legend = figure.legend(
            handles, ["-"] * len(entries), loc="lower left", ncols=columns, borderaxespad=0
        )
        # Matplotlib would leave out an entry whose label, as given, begins with an underscore.
        for text, (_, whose, claim) in zip(legend.get_texts(), entries, strict=True):
            text.set_text(whose.replace("; ", f";{gap}") + f":{gap}{claim}" * bool(claim))
        if gap == "\n" or _inches(legend)[0] <= figure.get_figwidth() - 2 * _MARGIN:
            break
        legend.remove()
    return legend


def _inches(artist: Artist) -> tuple[float, float]:
    box, figure = artist.get_window_extent(), artist.figure
    return box.width / figure.dpi, box.height / figure.dpi


def _arrange(
    figure: Figure, panels: float, heading: Text, legends: list[Legend], notes: str
) -> None:
    """From the top: heading, panels, legends, notes. The figure grows to hold them."""
    widest = max(_inches(each)[0] for each in (heading, *legends))
    width = max(figure.get_figwidth(), widest + 2 * _MARGIN)
    wrapped = textwrap.fill(notes, int(_CHARACTERS_PER_INCH * (width - 2 * _MARGIN)))
    footer = figure.text(0, 0, wrapped, size=_NOTE_SIZE, color="#444", va="bottom")
    above = _inches(heading)[1] + 2 * _MARGIN
    below = _inches(footer)[1] + 2 * _MARGIN
    for legend in reversed(legends):
        legend.set_bbox_to_anchor((_MARGIN, below), figure.dpi_scale_trans)
        below += _inches(legend)[1]
    below += _MARGIN / 2
    slopes = (each for axes in figure.axes if (each := axes.get_legend()))
    rows = len({axes.get_position().y0 for axes in figure.axes})
    panels += rows * max((_inches(each)[1] for each in slopes), default=0)
    height = above + panels + below
    figure.set_size_inches(width, height)
    heading.set_position((_MARGIN / width, 1 - _MARGIN / height))
    footer.set_position((_MARGIN / width, _MARGIN / height))
    ConstrainedLayoutEngine(rect=(0, below / height, 1, panels / height), w_pad=_MARGIN).execute(
        figure
    )
