"""Verdicts as plain text, for terminals, notebooks and failed tests alike."""

from __future__ import annotations

import html
import io
import re
import shlex
import textwrap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from arena.claims.parameters import show_params

if TYPE_CHECKING:
    from arena.claims.verdicts import Coverage, Findings, Result, Story


class Printable:
    """Shows its `str` in a notebook and at a prompt."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return f'<pre style="white-space: pre-wrap">{html.escape(str(self))}</pre>'


def harmless(text: str) -> str:
    """Text in which a plugin's control characters cannot steer a terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]", lambda c: ascii(c[0])[1:-1], text)


def number(value: float) -> str:
    return f"{int(value):,}" if value % 1 == 0 and abs(value) < 1e15 else f"{value:.6g}"


def table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Aligned columns, numbers to the right."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = [[harmless(cell) for cell in row] for row in rows]
    grid = Table(box=None, pad_edge=False)
    for i, name in enumerate(columns):
        numeric = all(re.fullmatch(r"[-+\d.,e…± %]*", row[i]) for row in cells) and name != "x"
        grid.add_column(Text(harmless(name)), justify="right" if numeric else "left")
    for row in cells:
        grid.add_row(*map(Text, row))
    file = io.StringIO()
    Console(file=file, width=4000, color_system=None, force_jupyter=False).print(grid)
    return "\n".join(line.rstrip() for line in file.getvalue().splitlines())


def describe_story(story: Story) -> list[str]:
    lines = [f"target: {story.target}"] if story.target else []
    lines += [story.summary] if story.summary else []
    return [*lines, table(story.columns, story.rows)] if story.rows else lines


def describe_coverage(coverage: Coverage) -> list[str]:
    sizes = ", ".join(
        f"{name}={number(low)}" + (f"..{number(high)}" if high > low else "")
        for name, (low, high) in coverage.sizes.items()
    )
    lines = [f"sizes: {sizes}"] if sizes else []
    if near := coverage.closest:
        at = f" at {show_params(near.params)}" if near.params else ""
        lines.append(f"closest: {number(near.value)} against {number(near.bound)}{at}")
    lines += [f"exhaustive: {each}" for each in coverage.exhausted[-2:]]
    if more := len(coverage.exhausted[:-2]):
        lines[-1] += f", and {more} more"
    lines.append(f"searches: {', '.join(coverage.searches)}")
    passed = [name for name, outcome in coverage.checks.items() if outcome == "passed"]
    lines.append(f"checks passed: {'; '.join(passed)}")
    lines += [f"not checked: {n} ({why})" for n, why in coverage.checks.items() if n not in passed]
    if coverage.unjudged:
        lines.append(f"unjudged: {coverage.unjudged:,} matches that the referee could not decide")
    return lines


def describe_result(result: Result) -> str:
    word = result.verdict.upper().replace("-", " ")
    about = result.learner + (f" on {result.problem}" if result.problem else "")
    lines = [result.message if result.blame is None else f"blame: {result.blame}. {result.message}"]
    if result.blame and result.params:
        lines.append(f"at {show_params(result.params)}")
    if result.story:
        lines += describe_story(result.story)
    if result.coverage and result.verdict == "not-refuted":
        lines += describe_coverage(result.coverage)
    lines += [f"note: {note}" for note in result.notes]
    if result.counterexample:
        lines.append(f"arena replay {shlex.quote(str(result.counterexample))}")
    head = "  ".join(filter(None, [word, result.claim, f"({about})"]))
    return harmless(f"{head}\n" + textwrap.indent("\n".join(lines), "  "))


def describe_findings(findings: Findings) -> str:
    results = findings.results
    if len({result.learner for result in results}) == 1:
        return "\n\n".join(map(str, results))
    rows = [
        (
            result.learner,
            result.verdict + " (hollow)" * result.hollow,
            result.claim or "",
            textwrap.shorten(" ".join([result.message, *result.notes]), 110, placeholder=" …"),
            str(result.counterexample or ""),
        )
        for result in results
    ]
    columns = ("learner", "verdict", "claim", "why", "counterexample")
    shown = [i for i in range(5) if i != 2 or len({row[2] for row in rows}) > 1]
    text = table([columns[i] for i in shown], ([row[i] for i in shown] for row in rows))
    return text + "\n--csv and --json have the whole messages." * (" …" in text)
