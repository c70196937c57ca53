"""Timing rivals in turn, so that a change of load touches all alike."""

import statistics
import time
from collections.abc import Callable, Iterable, Mapping, Sequence

from rich.console import Console
from rich.table import Table


def rates(rivals: Mapping[str, Callable[[], int]], repeats: int = 5) -> dict[str, list[float]]:
    """Each rival returns the units of work that it did. The first call warms it up."""
    found: dict[str, list[float]] = {name: [] for name in rivals}
    for _ in range(1 + repeats):
        for name, work in rivals.items():
            started = time.perf_counter()
            found[name].append(work() / (time.perf_counter() - started))
    return {name: each[1:] for name, each in found.items()}


def ratio(above: Sequence[float], below: Sequence[float]) -> str:
    """The median of the ratios within a repeat, with the least and the greatest."""
    each = [a / b for a, b in zip(above, below, strict=True)]
    return f"{statistics.median(each):.3g} ({min(each):.3g}–{max(each):.3g})"


def show(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*columns, title=title)
    for row in rows:
        table.add_row(*map(str, row))
    Console(width=130, markup=False).print(table)
