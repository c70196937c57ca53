"""What the text of a cell stands for: a number, a date, prose or nothing."""

from __future__ import annotations

import contextlib
import math
import re
from collections.abc import Iterable, Sequence

import numpy as np

from arena.model.numbers import Array

MISSING = {"", "?", "nan", "na", "n/a", "#n/a", "<na>", "null"}
_NO_VALUE = MISSING | {"inf", "-inf", "infinity"}
_MINUS = "\N{MINUS SIGN}"
_NUMBER = re.compile(rf"[-+{_MINUS}]?(\d[\d.,]*|[.,]\d+)(e[-+{_MINUS}]?\d+)?", re.I | re.ASCII)
_EITHER_MARK = re.compile(rf"[-+{_MINUS}]?[1-9]\d{{0,2}}[.,]\d{{3}}")
_AMOUNT = re.compile(rf"[-+{_MINUS}(]?[$€£¥]?\s?-?\d+([\s'’.,]\d+)*\s?[%$€£)]?")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d\d?:\d\d(:\d\d(\.\d+)?)? ?([ap]m|z|utc|[-+]\d\d:?\d\d)?"
_DAYS = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?",
    r"\d\d?[-/.]\d\d?[-/.](\d\d){1,2}",
    r"(19|20)\d\d([-/]\d\d|[- ]?q[1-4]|-w\d\d)",
    rf"(\d\d?\.?[- ])?{_MONTH}[- ](\d\d?,? )?(\d\d){{1,2}}",
)
_DATE = re.compile(rf"([a-z]+, )?({'|'.join(_DAYS)})(,?[ t]{_TIME})?|{_TIME}", re.I)
UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
"""Kana and Chinese characters, which are written with no spaces between the words."""


def is_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(cell))


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell)) and not (cell.count(".") == 2 and is_date(cell))


def is_amount(cell: str) -> bool:
    """A number as a spreadsheet may show it: $5, 12%, (3.5) or 1 200."""
    return bool(_AMOUNT.fullmatch(cell)) and not is_date(cell)


def is_word(cell: str) -> bool:
    return cell.casefold() not in _NO_VALUE and not is_number(cell)


def is_numeric(cells: Sequence[str]) -> bool:
    """Mostly numbers, so that anything else in the column is an error and not a category."""
    present = [cell for cell in cells if cell.casefold() not in _NO_VALUE]
    return bool(present) and 2 * sum(map(is_number, present)) >= len(present)


def is_prose(cells: Sequence[str]) -> bool:
    has_words = any(" " in cell or len(UNSPACED.findall(cell)) > 4 for cell in cells)
    return has_words and 2 * len(set(cells)) > len(cells)


def canonical(label: str) -> str:
    """One spelling for Spam and spam, and for +1, 1.0 and 1,0."""
    text = label.strip().casefold().replace(_MINUS, "-")
    try:
        return f"{float(text.replace(',', '.')) + 0:.15g}" if is_number(text) else text
    except ValueError:
        return repr(text)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """That of the first number which shows it, as 1,5 and 1.234.567 do, and 1,234 does not."""
    for cell in cells:
        marks = re.findall("[.,]", cell)
        if marks and is_number(cell) and not _EITHER_MARK.fullmatch(cell):
            repeated = len(marks) > 1 and len(set(marks)) == 1
            return ",."[marks[0] == ","] if repeated else str(marks[-1])
    return None


def plain_numbers(cells: Sequence[str], decimal: str) -> Array | None:
    """The values, if each cell is a finite number with no mark in it but `decimal`."""
    if re.fullmatch(f"[-+0-9eE{decimal}]+", "".join(cells)):
        with contextlib.suppress(ValueError):
            values = np.array([cell.replace(decimal, ".") for cell in cells], dtype=float)
            return values if np.isfinite(values).all() else None
    return None


def to_number(cell: str, decimal: str) -> float:
    """NaN if it is none. The other mark may group thousands."""
    text, group = cell.replace(_MINUS, "-"), ",."[decimal == ","]
    if re.fullmatch(rf"[-+]?[1-9]\d{{0,2}}(\{group}\d{{3}})+(\{decimal}\d*)?", text):
        text = text.replace(group, "")
    with contextlib.suppress(ValueError):
        if is_number(text) and group not in text:
            return float(text.replace(decimal, "."))
    return math.nan
