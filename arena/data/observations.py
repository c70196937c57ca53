"""Unlabelled observations from a file, as points of 0..n-1."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from arena.data.datasets import find_column
from arena.data.sheets import Sheet, is_number, is_numeric, read_sheet
from arena.model.errors import UsageError
from arena.model.numbers import Array


def read_observations(
    path: Path, column: str | None, count: int, n: int | None, *, shared: bool
) -> tuple[list[Array], int, list[str]]:
    """`count` columns of points, the size of their domain, and notes on how they were read.

    With `shared`, the columns are separate samples over the same values, and may differ in length.
    """
    sheet = read_sheet(path)
    cells, *others = sheet.columns
    # Above a single column, a title differs from a header only in having one below it.
    while not others and " " in cells[0] and _is_name(cells[1:]):
        sheet.notes.append(f"Line {sheet.lines.pop(0)} was taken as a title and skipped.")
        del cells[0]
    if (column and not column.isdecimal()) or _begins_with_names(sheet):
        sheet.take_header()
    chosen = [find_column(sheet, column)] if column else list(range(len(sheet.columns)))
    if len(chosen) != count:
        advice = " Choose one with --label." * (count == 1)
        raise UsageError(
            f"{path} gives {len(chosen)} columns of observations, where {count} are due.{advice}"
        )
    for j in chosen if shared else ():
        if not any(sheet.columns[j]):
            raise UsageError(f"{path}: column {sheet.name(j)} has no observations.")
        while not sheet.columns[j][-1]:
            sheet.columns[j].pop()
    notes = list(sheet.notes)
    if sheet.header:
        notes.append(f"The first row, {', '.join(sheet.header)}, is the header.")
    points, sizes = [], []
    for group in [chosen] if shared else [[j] for j in chosen]:
        coded, size, words = _coded(sheet, group, n)
        points += coded
        sizes.append(size)
        notes.append(words)
    return points, n or max(sizes), notes


def _is_name(cells: list[str]) -> bool:
    """Is the first cell a word above numbers, or new to a column whose words repeat?"""
    first, *rest = (cell.casefold() for cell in cells or [""])
    if not rest or is_number(first):
        return False
    return is_numeric(rest) or (first not in rest and 2 * len(set(rest)) <= len(rest))


def _begins_with_names(sheet: Sheet) -> bool:
    return sheet.has_names_over_numbers or all(
        _is_name(cells) and not is_numeric(cells[1:]) for cells in sheet.columns
    )


def _coded(sheet: Sheet, columns: list[int], n: int | None) -> tuple[list[Array], int, str]:
    if all(is_numeric(sheet.columns[j]) for j in columns):
        values = [sheet.numbers(j) for j in columns]
        low, high = min(map(min, values)), max(map(max, values))
        # With n given, values count from 0 unless they reach n, as a die's do.
        start = int(low) if n is None else int(high == n and low >= 1)
        for j, each in zip(columns, values, strict=True):
            wrong = (each % 1 != 0) | (each < start) | (each >= start + (n or 1e15))
            if wrong.any():
                limits = f" from {start} to {start + n - 1}" if n else ""
                row = int(wrong.argmax())
                raise sheet.error(row, j, f"{each[row]:g} is not a whole number{limits}.")
        size = n or int(high) - start + 1
        words = f"The domain is the {size:,} values from {start} to {start + size - 1}."
        return [each.astype(np.int64) - start for each in values], size, words
    cells = [[cell.casefold() for cell in sheet.columns[j]] for j in columns]
    for j, column in zip(columns, cells, strict=True):
        if "" in column:
            raise sheet.error(column.index(""), j, "the cell is empty.")
    names = sorted(set().union(*cells))
    if n is not None and len(names) > n:
        raise UsageError(f"{sheet.path} has {len(names):,} different values, but n is {n:,}.")
    words = f"The values in order are {', '.join(names[:12])}{', …' * (len(names) > 12)}."
    return [np.searchsorted(names, each) for each in cells], len(names), words
