"""CSV in which text stays text."""

from __future__ import annotations

import csv
import functools
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from arena.claims.display import harmless
from arena.claims.parameters import show_params
from arena.claims.verdicts import Findings
from arena.data.structuring import replacing


def _cell(value: object) -> object:
    """A spreadsheet runs text that begins like a formula, unless an apostrophe comes first."""
    return _text(value) if isinstance(value, str) else value


@functools.lru_cache(maxsize=256)
def _text(value: str) -> str:
    text = harmless(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_cell, columns))
        writer.writerows([_cell(row.get(name)) for name in columns] for row in rows)


def write_grades(path: Path, findings: Findings) -> None:
    columns = [
        "learner",
        "problem",
        "claim",
        "verdict",
        "blame",
        "message",
        "params",
        "rounds",
        "counterexample",
        "hollow",
    ]
    rows = (
        {name: getattr(result, name) for name in columns}
        | {"params": show_params(result.params), "counterexample": str(result.counterexample or "")}
        for result in findings
    )
    write_csv(path, columns, rows)
