"""A table from a file or from arrays, as columns whose cells know their line."""

from __future__ import annotations

import collections
import functools
import itertools
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from arena.data import cells as text
from arena.data.delimited import SAMPLE, find_separator, read_bulk, read_rows
from arena.data.files import WORKBOOKS, Row, arff_rows, opened, suffix_of, workbook_rows
from arena.data.headers import find_table
from arena.model.errors import UsageError, suggestion
from arena.model.numbers import Array

_UNREAD = (".json", ".jsonl", ".parquet", ".feather", ".npy", ".npz", ".pkl", ".mat", ".rds")
"""Formats that people try, and whose bytes would be refused for a wrong cause."""


@attrs.frozen(eq=False, slots=False)
class Column:
    number: int
    name: str
    cells: Array | list[str]
    """Floats where every cell is a plain number, and else the text."""
    is_nominal: bool = False
    """The file declares its values to be categories, even if they are digits."""

    def __str__(self) -> str:
        return repr(self.name) if self.name else str(self.number)

    @functools.cached_property
    def texts(self) -> list[str]:
        if isinstance(self.cells, list):
            return self.cells
        values, rows = np.unique(self.cells, return_inverse=True)
        return list(np.array([f"{each:.15g}" for each in values], dtype=object)[rows])

    @functools.cached_property
    def is_numeric(self) -> bool:
        if self.is_nominal or not isinstance(self.cells, list):
            return not self.is_nominal
        # Amounts that seldom repeat are no categories, and `Sheet.numbers` will refuse them.
        sample = self.cells[:SAMPLE]
        amounts = 2 * sum(map(text.is_amount, set(sample))) > len(sample)
        return amounts or text.is_numeric(self.cells)

    @functools.cached_property
    def is_whole(self) -> bool:
        return not isinstance(self.cells, list) and bool((np.rint(self.cells) == self.cells).all())

    @functools.cached_property
    def is_prose(self) -> bool:
        return not (self.is_numeric or self.is_nominal) and text.is_prose(self.texts)

    @functools.cached_property
    def distinct(self) -> int:
        if isinstance(self.cells, list):
            return len(set(map(text.canonical, set(self.cells))))
        return len(np.unique(self.cells))


@attrs.define
class Sheet:
    source: str
    lines: Sequence[int] | Array | None
    """Where each row begins. Arrays have no lines."""
    columns: list[Column]
    notes: list[str] = attrs.field(factory=list)
    decimal: str | None = "."
    """A file has one decimal mark, so other columns may settle what 1,234 means in this one."""

    def place(self, row: int, column: Column | None = None) -> str:
        line = f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"
        return f"{self.source}, {line}" + f", column {column}" * (column is not None)

    def error(self, row: int, column: Column, what: str) -> UsageError:
        return UsageError(f"{self.place(row, column)}: {what}")

    def find(self, name: str) -> Column:
        wanted = _tidy_name(name).casefold()
        names = [each.name.casefold() for each in self.columns if each.name]
        if names.count(wanted) > 1:
            raise UsageError(f"{self.source} has several columns named {name!r}. Give its number.")
        named = [each for each in self.columns if wanted and each.name.casefold() == wanted]
        for column in named or [each for each in self.columns if str(each.number) == wanted]:
            return column
        advice = suggestion(wanted, names[:50]) if names else "Its columns go by number, from 1."
        raise UsageError(f"{self.source} has no column {name!r}. {advice}")

    def numbers(self, column: Column) -> Array:
        values = cells = column.cells
        if isinstance(cells, list):
            decimal = text.decimal_mark(cells) or self.decimal
            for row, cell in enumerate(cells if decimal is None else ()):
                if "," in cell and text.is_number(cell):
                    what = "may have a decimal comma or a thousands separator"
                    raise self.error(row, column, f"{cell!r} {what}. Write it without the comma.")
            values = [text.to_number(cell, decimal or ".") for cell in cells]  # type: ignore[misc]
        for row in np.flatnonzero(~np.isfinite(values)).tolist():
            cell = column.texts[row]
            found = f"{cell!r} is not a finite number" if cell else "the cell is empty"
            advice = " Save it with no unit, brackets or grouping." * text.is_amount(cell)
            raise self.error(row, column, f"{found}, in a column of numbers.{advice}")
        return np.asarray(values)


def read_sheet(source: object, header: bool | None = None, *, labelled: bool = False) -> Sheet:
    """`source` is a path or arrays. A `labelled` table has two columns at least."""
    if not isinstance(source, str | Path):
        return _from_arrays(source)
    path, suffix = Path(source), suffix_of(Path(source))
    if suffix in _UNREAD:
        raise UsageError(f"arena reads no {suffix} files. Save {path} as CSV.")
    if suffix == ".arff":
        return _from_arff(path)
    if suffix in WORKBOOKS:
        rows, notes = workbook_rows(path)
        names, rows, more = find_table(str(path), list(_tidy(rows)), header, labelled=labelled)
        return _sheet(path, names, *_columns(rows), notes + more, ".")
    return _from_text(path, header, labelled)


def _from_text(path: Path, header: bool | None, labelled: bool) -> Sheet:
    separator, strays = find_separator(path, wide=labelled), list[str]()
    with opened(path) as file:
        unread = _tidy(read_rows(file, separator, strays))
        sample = list(itertools.islice(unread, SAMPLE))
        names, rows, notes = find_table(str(path), sample[:], header, labelled=labelled)
        lines, columns = _columns(rows)
        decimal = text.decimal_mark(itertools.chain(*columns))
        if decimal is None and separator == ";":
            # Semicolons are used where the comma is taken, so there 1,234 is a fraction.
            numbers = filter(text.is_number, itertools.chain(*columns))
            decimal = "," if any("," in cell for cell in numbers) else None
        if len(sample) == SAMPLE:
            numeric = [text.plain_numbers(each, decimal or ".") is not None for each in columns]
            bulk = any(numeric) and read_bulk(path, separator, decimal or ".", lines[0], numeric)
            if bulk:
                tidied = [list(map(_tidy_cell, c)) if isinstance(c, list) else c for c in bulk[1]]
                return _sheet(path, names, bulk[0], tidied, notes, decimal)
            names, rows, notes = find_table(
                str(path), [*sample, *unread], header, labelled=labelled
            )
    return _sheet(path, names, *_columns(rows), notes + strays, decimal)


def _from_arff(path: Path) -> Sheet:
    rows, nominal = arff_rows(path)
    if not rows:
        raise UsageError(f"{path} has no rows.")
    lines, cells = _columns(rows)
    sheet = _sheet(path, list(nominal), lines, cells, [], ".")
    sheet.columns = [
        attrs.evolve(column, cells=texts, is_nominal=True) if declared else column
        for column, texts, declared in zip(sheet.columns, cells, nominal.values(), strict=True)
    ]
    return sheet


def _from_arrays(source: Any) -> Sheet:
    """Whatever makes a DataFrame, or a tuple of such, side by side. An index is left out."""
    import pandas as pd

    columns: list[Column] = []
    for part in source if isinstance(source, tuple) else [source]:
        try:
            frame = pd.DataFrame(part).infer_objects()
        except (TypeError, ValueError) as error:
            raise UsageError(f"The data is no path and no table: {error}") from None
        for name, series in frame.items():
            nominal = isinstance(series.dtype, pd.CategoricalDtype)
            if series.dtype.kind == "c":
                raise UsageError(f"Column {len(columns) + 1} of the data holds complex numbers.")
            if series.dtype.kind in "biuf":
                cells = series.to_numpy(dtype=float, na_value=np.nan)
            else:
                cells = [
                    _tidy_cell(str(v)) for v in series.astype(object).where(series.notna(), "")
                ]
            title = str(name) if isinstance(part, pd.DataFrame) or isinstance(name, str) else ""
            columns.append(Column(len(columns) + 1, title, cells, nominal))
    if not columns or not all(len(each.cells) for each in columns):
        raise UsageError("The data has no rows.")
    return Sheet("The data", None, columns)


def _tidy_cell(cell: str) -> str:
    return unicodedata.normalize("NFC", cell).strip()


def _tidy_name(name: str) -> str:
    return _tidy_cell(name).lstrip("# ") or name.strip()


def _tidy(rows: Iterable[Row]) -> Iterator[Row]:
    tidied = ((line, list(map(_tidy_cell, cells))) for line, cells in rows)
    return (row for row in tidied if any(row[1]))


def _columns(rows: list[Row]) -> tuple[list[int], list[list[str]]]:
    lines, cells = zip(*rows, strict=True)
    return list(lines), list(map(list, zip(*cells, strict=True)))


def _sheet(
    path: Path,
    names: list[str] | None,
    lines: Sequence[int] | Array,
    columns: Sequence[Array | list[str]],
    notes: list[str],
    decimal: str | None,
) -> Sheet:
    """Empty columns, and the unnamed row names of pandas and R, are left out and not counted."""
    kept = collections.deque(
        (name, cells)
        for name, cells in zip(names or itertools.repeat(""), columns, strict=False)
        if name or not isinstance(cells, list) or any(cells)
    )
    while not kept[0][0] and any(name for name, _ in kept):
        notes.append("A first column with no name was taken for row names, and left out.")
        kept.popleft()
    sheet = Sheet(str(path), lines, [], list(dict.fromkeys(notes)), decimal)
    for number, (name, cells) in enumerate(kept, 1):
        values = text.plain_numbers(cells, decimal or ".") if isinstance(cells, list) else None
        sheet.columns.append(Column(number, _tidy_name(name), cells if values is None else values))
    return sheet
