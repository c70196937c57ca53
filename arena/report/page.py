"""report.html: one file that needs no other."""

from __future__ import annotations

import base64
import io
import os
import re
import warnings
from collections.abc import Iterator
from pathlib import Path

import jinja2

from arena.claims.display import harmless
from arena.claims.verdicts import describe_coverage
from arena.data.structuring import write_bytes, write_text
from arena.report.boards import boards, remarks
from arena.report.runs import Run
from arena.report.standings import Section, rulings_of, tally


def _figures(run: Run, section: Section, number: int) -> Iterator[dict[str, str]]:
    if not any(each.experiment == section.name and each.points for each in run.results):
        return
    import matplotlib

    from arena.report.figures import STYLE, draw, plots

    stem = re.sub(r"[^a-z0-9]+", "-", f"{number} {section.name}".lower())[:40].strip("-")
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        # A glyph that the font lacks is drawn as a box, which is all that can be done.
        warnings.simplefilter("ignore", UserWarning)
        for plot in plots(run, section):
            figure, name = draw(plot), f"figures/{stem}-{plot.name}"
            for kind in "pdf", "png":
                figure.savefig(image := io.BytesIO(), format=kind, dpi=160)
                figure.set_layout_engine("none")
                write_bytes(run.folder / f"{name}.{kind}", image.getvalue())
            yield {
                "caption": plot.caption,
                "file": f"{name}.pdf",
                "width": f"{figure.get_figwidth() * 100:.0f}",
                "png": base64.b64encode(image.getvalue()).decode(),
            }


def write_report(run: Run) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: harmless(value) if type(value) is str else value,
    )
    environment.filters |= {
        "tally": tally,
        "coverage": describe_coverage,
        "beside": lambda path: os.path.relpath(path, run.folder),
    }
    sections = [
        {
            "name": section.name,
            "about": section.about,
            "boards": list(boards(run, section)),
            "figures": list(_figures(run, section, number)),
            "remarks": remarks(run, section),
        }
        for number, section in enumerate(run.sections, 1)
    ]
    page = environment.get_template("page.html").render(
        run=run, rulings=rulings_of(run), sections=sections
    )
    write_text(run.folder / "report.html", page)
