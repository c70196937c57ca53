"""Delimited text as people save it, as a rectangle of cells that know their line."""

from __future__ import annotations

import collections
import csv
import itertools
import math
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

import attrs
import numpy as np

from arena.data.structuring import read_text
from arena.model.errors import UsageError
from arena.model.numbers import Array

_DELIMITERS = "\t;,"
_NUMBER = re.compile(r"[-+]?(\d[\d.,]*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE | re.ASCII)
_MISSING = {"", "nan", "na", "n/a", "#n/a", "null", "inf", "-inf", "infinity"}
_MINUS = "\N{MINUS SIGN}"

Row = tuple[int, list[str]]


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.replace(_MINUS, "-")))


@attrs.define
class Sheet:
    """`header` is None until `take_header` moves the first row there."""

    path: Path
    delimiter: str
    lines: list[int]
    columns: list[list[str]]
    notes: list[str]
    header: list[str] | None = None

    def name(self, column: int) -> str:
        return repr(self.header[column]) if self.header and self.header[column] else str(column + 1)

    def error(self, row: int, column: int, what: str) -> UsageError:
        place = f"line {self.lines[row]} (row {row + 1}), column {self.name(column)}"
        return UsageError(f"{self.path}, {place}: {what}")

    @property
    def has_names_over_numbers(self) -> bool:
        """One bad cell in a first row of numbers is an error to report, and makes no header."""
        firsts = [first for first, *rest in self.columns if is_numeric(rest)]
        names = [f for f in firsts if f.casefold() not in _MISSING and re.search(r"[^\W\d]", f)]
        names = [name for name in names if not is_number(name)]
        numbers = [first for first in firsts if is_number(first)]
        # pandas numbers the columns that have no name, and years may name columns too.
        counting = all(map(str.isdecimal, numbers)) and all(
            int(b) - int(a) == 1 for a, b in itertools.pairwise(numbers)
        )
        if not self.columns[0][0] and self._has_row_numbers(1):
            return True
        return bool(names) and (len(names) >= len(numbers) or (counting and len(numbers) > 1))

    def _has_row_numbers(self, start: int) -> bool:
        """As pandas and R write them, in the first column."""
        cells = self.columns[0][start:]
        counts = ([str(i + first) for i in range(len(cells))] for first in (0, 1))
        return len(self.columns) > 1 and bool(cells) and cells in counts

    def take_header(self) -> None:
        self.header = [column.pop(0) for column in self.columns]
        del self.lines[0]
        if not self.lines:
            raise UsageError(f"{self.path} has a header and no rows.")
        if not self.header[0] and self._has_row_numbers(0):
            del self.header[0], self.columns[0]

    def numbers(self, column: int) -> Array:
        cells = [cell.replace(_MINUS, "-") for cell in self.columns[column]]
        decimal = self._decimal_mark(column)
        group = ",."[decimal == ","]
        grouped = re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{group}\d{{3}})+(\{decimal}\d*)?")
        values = np.empty(len(cells))
        for row, cell in enumerate(cells):
            text = cell.replace(group, "") if grouped.fullmatch(cell) else cell
            try:
                plain = is_number(cell) and group not in text
                values[row] = float(text.replace(decimal, ".")) if plain else math.nan
            except ValueError:
                values[row] = math.nan
            if not math.isfinite(values[row]):
                found = f"{cell!r} is not a finite number" if cell else "the cell is empty"
                raise self.error(row, column, f"{found}, in a column of numbers.")
        return values

    def _decimal_mark(self, column: int) -> str:
        """A file has one decimal mark, so other columns may settle what 1,234 means in this one."""
        own = self.columns[column]
        doubtful = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
        marked = any(("." in cell or "," in cell) and is_number(cell) for cell in own)
        for cells in (own, *self.columns) if marked else ():
            for cell in cells:
                marks = re.findall("[.,]", cell) if is_number(cell) else []
                if marks and not doubtful.fullmatch(cell):
                    repeated = len(marks) > 1 and len(set(marks)) == 1
                    return ",."[marks[0] == ","] if repeated else str(marks[-1])
        commas = [row for row, cell in enumerate(own) if "," in cell and is_number(cell)]
        if commas and self.delimiter != ";":
            what = "may have a decimal comma or a thousands separator. Write it without the comma."
            raise self.error(commas[0], column, f"{own[commas[0]]!r} {what}")
        return "," if commas else "."


def is_numeric(cells: list[str]) -> bool:
    """Mostly numbers, so that anything else in the column is an error and not a category."""
    present = [cell for cell in cells if cell.casefold() not in _MISSING]
    return bool(present) and 2 * sum(map(is_number, present)) >= len(present)


def read_sheet(path: Path) -> Sheet:
    lines = read_text(path).split("\n")
    declared = re.fullmatch(r'"?sep=(.)"?', lines[0].strip(" "))
    lines[0] = "" if declared else lines[0]
    delimiter = declared[1] if declared else _delimiter(lines)
    rows = [(line, cells) for line, cells in _rows(lines, delimiter) if any(cells)]
    if not rows:
        raise UsageError(f"{path} has no rows.")
    filled = max(len(_trimmed(cells)) for _, cells in rows)
    counts = collections.Counter(min(len(cells), filled) for _, cells in rows)
    width = max(counts, key=lambda each: (counts[each], each > 1))
    notes = []
    while len(rows) > 1 and _is_title(rows[0][1], rows[1][1], width):
        notes.append(f"Line {rows.pop(0)[0]} was taken as a title and skipped.")
    for row, (line, cells) in enumerate(rows):
        if len(cells) < width or any(cells[width:]):
            raise UsageError(
                f"{path}, line {line} (row {row + 1}): the row has {len(_trimmed(cells))} cells, "
                f"where others have {width}."
            )
    columns = [[cells[j] for _, cells in rows] for j in range(width)]
    return Sheet(path, delimiter, [line for line, _ in rows], [c for c in columns if any(c)], notes)


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max(j + 1 for j, cell in enumerate(cells) if cell)]


def _is_title(cells: list[str], below: list[str], width: int) -> bool:
    """Words on their own, above the table."""
    used = [cell for cell in cells if cell]
    if any(map(is_number, used)):
        return False
    if used[0].startswith("#") and (len(cells) != width or (width == 1 and " " in used[0])):
        return True
    if 1 < len(cells) < width and " " in used[0] and not any(map(is_number, below)):
        # A title with a comma in it, above a header.
        return True
    lone = len(used) == 1 and bool(cells[0]) and cells[0].casefold() != below[0].casefold()
    return lone and (width > 2 or len(cells) < width or " " in cells[0]) and width > 1


def _delimiter(lines: list[str]) -> str:
    """The first of tab, semicolon and comma that is in at least half of the lines."""
    sample = [re.sub(r'(^|(?<=[\t;,]))"[^"\t]*"', "", line) for line in lines if line.strip()][
        :1000
    ]
    shares = {mark: sum(mark in line.strip(" ") for line in sample) for mark in _DELIMITERS}
    top = max(shares.values())
    # A comma on most lines and not on the header is a decimal comma, in a single column.
    if top == shares[","] and all(is_number(line.strip()) for line in sample[1:]):
        headed = len(sample) > 1 and "," not in sample[0] and not is_number(sample[0].strip())
        if (
            headed
            and max(line.count(",") for line in sample) == 1
            and not re.search(r"^[01],[01]$", sample[1])
        ):
            return ";"
    return next((mark for mark in _DELIMITERS if top and shares[mark] >= 0.9 * top), ",")


def _rows(lines: list[str], delimiter: str) -> Iterator[Row]:
    """A quote opens a quoted cell only if it closes as CSV demands and swallows no other row."""
    plain = [line.split(delimiter) for line in lines]
    ends = {
        cells[j].strip()
        for line, cells in zip(lines, plain, strict=True)
        if '"' not in line
        for j in (0, -1)
        if len(cells) > 1
    }
    i = 0
    while i < len(lines):
        cells, used = plain[i], 1
        if '"' in lines[i]:
            following = (lines[j].rstrip(" ") + "\n" for j in range(i, len(lines)))
            reader = csv.reader(following, delimiter=delimiter, skipinitialspace=True, strict=True)
            try:
                record = next(reader)
                swallowed = [each for each in plain[i + 1 : i + reader.line_num] if len(each) > 1]
                if not any(
                    delimiter == "\t" or each[0].strip() in ends | {cells[0].strip()}
                    for each in swallowed
                ):
                    cells, used = record, reader.line_num
            except csv.Error:
                pass
        yield i + 1, [unicodedata.normalize("NFC", cell).strip() for cell in cells]
        i += used
