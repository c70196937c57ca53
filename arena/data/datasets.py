"""Labelled data from a file: LIBSVM, a table, or text as a bag of words."""

from __future__ import annotations

import bisect
import io
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from textwrap import shorten
from typing import Any

import attrs
import numpy as np

from arena.claims.parameters import COUNTS
from arena.data.sheets import Sheet, is_number, is_numeric, read_sheet
from arena.data.structuring import read_text
from arena.model.errors import UsageError, suggestion
from arena.model.numbers import Array

_BUNDLED = ("breast_cancer", "diabetes", "digits", "iris", "wine")
_LABEL_NAMES = ("label", "class", "target", "outcome", "y")
_POSITIVE = {"+", "pos", "positive", "spam", "t", "true", "y", "yes"}
_PAIR = re.compile(r"\s(qid|\d+):\S")


@attrs.frozen(kw_only=True)
class Reading:
    """How to read a data file. Columns go by name, or by number from 1."""

    source: str
    label: str | None = None
    text: str | None = None
    positive: str | None = None

    @property
    def short_name(self) -> str:
        return Path(self.source).name


@attrs.frozen(eq=False)
class Dataset:
    X: Any
    """An array, or a CSR matrix."""
    labels: list[str]
    place: Callable[[int], str]
    """Where a row's label stands, for a message."""
    numbers: Callable[[], Array]
    """The labels as numbers, for regression."""
    notes: list[str] = attrs.field(factory=list)

    def classes(self) -> tuple[list[str], list[str]]:
        """Each row's label in one spelling, and the different ones in the order that they come."""
        spellings = [_canonical(label) for label in self.labels]
        distinct = list(dict.fromkeys(spellings))
        if "" in distinct or "nan" in distinct:
            row = spellings.index("" if "" in distinct else "nan")
            raise UsageError(f"{self.place(row)}: the label is missing.")
        return spellings, distinct

    def among(self, labels: Sequence[int]) -> tuple[Array, dict[str, float]]:
        """The rows in these labels: as they are if that is possible, and else in sorted order."""
        spellings, distinct = self.classes()
        if len(distinct) > len(labels):
            extra = distinct[len(labels)]
            raise UsageError(
                f"{self.place(spellings.index(extra))}: {extra!r} is one label more than the "
                f"problem's {len(labels)}."
            )
        distinct.sort(key=float if all(map(is_number, distinct)) else str)
        own = {str(label): label for label in labels}
        names = own if own.keys() >= {*distinct} else dict(zip(distinct, labels, strict=False))
        return np.array([names[each] for each in spellings]), {n: names[n] for n in distinct}

    def signs(self, positive: str | None) -> tuple[Array, dict[str, bool]]:
        """Which rows are positive, and which labels. Naming one label sets it against the rest."""
        spellings, distinct = self.classes()
        if positive is not None:
            if (chosen := _canonical(positive)) not in distinct:
                raise UsageError(
                    f"No row has the label {positive!r}. {suggestion(chosen, distinct[:20])}"
                )
        elif len(distinct) > 2 and min(map(spellings.count, distinct[:20])) > 2:
            raise UsageError(
                f"{self.place(spellings.index(distinct[2]))}: {distinct[2]!r} is a third label, of "
                f"{len(distinct):,}. Set one against the rest with --positive, or choose the "
                "column with --label."
            )
        elif len(distinct) > 2:
            rarest = min(distinct[:3], key=spellings.count) if len(distinct) == 3 else distinct[2]
            others = [each for each in distinct if each != rarest]
            raise UsageError(
                f"{self.place(spellings.index(rarest))}: {rarest!r} is a third label, beside "
                f"{others[0]!r} and {others[1]!r}. Mend it, choose the column with --label, or "
                "set one label against the rest with --positive."
            )
        elif all(map(is_number, distinct)):
            chosen = max(distinct if len(distinct) == 2 else [*distinct, "0.5"], key=float)
        else:
            chosen = max(distinct, key=lambda each: (each in _POSITIVE, each))
        return np.array(spellings) == chosen, {each: each == chosen for each in sorted(distinct)}


def _canonical(label: str) -> str:
    """One spelling for Spam and spam, and for +1, 1.0 and 1,0."""
    text = label.strip().casefold().replace("\N{MINUS SIGN}", "-")
    try:
        return f"{float(text.replace(',', '.')) + 0:.15g}" if is_number(text) else text
    except ValueError:
        return repr(text)


def read_dataset(reading: Reading) -> Dataset:
    path = Path(reading.source)
    if reading.source.startswith("sklearn:"):
        data = _bundled(reading.source.removeprefix("sklearn:"))
    elif _is_libsvm(path):
        data = _libsvm(path)
    else:
        return _within_limit(_table(read_sheet(path), reading), path)
    if reading.label or reading.text:
        raise UsageError(
            f"{reading.source} has no named columns, so --label and --text do not apply."
        )
    return _within_limit(data, path)


def _within_limit(data: Dataset, path: Path) -> Dataset:
    if data.X.shape[1] > (most := COUNTS["d"][1]):
        raise UsageError(f"{path} has {data.X.shape[1]:,} features; the limit is {most:,}.")
    return data


def _bundled(name: str) -> Dataset:
    from sklearn import datasets

    if name not in _BUNDLED:
        raise UsageError(f"scikit-learn bundles no data set {name!r}. {suggestion(name, _BUNDLED)}")
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    return Dataset(X, [str(each) for each in y], lambda row: f"{name}, row {row + 1}", lambda: y)


def _is_libsvm(path: Path) -> bool:
    if path.suffix.lower() in (".libsvm", ".svm", ".svmlight", ".csv", ".tsv"):
        return "svm" in path.suffix.lower()
    lines = [line for line in read_text(path).split("\n", 100)[:100] if len(line.split()) > 1]
    return bool(lines) and 2 * sum(
        bool(_PAIR.search(line)) and "," not in line for line in lines
    ) > len(lines)


def _libsvm(path: Path) -> Dataset:
    from sklearn.datasets import load_svmlight_file

    split = (line.partition("#")[0].split() for line in read_text(path).split("\n"))
    rows = [
        (number, words[0], " ".join(words[1:])) for number, words in enumerate(split, 1) if words
    ]
    if not rows:
        raise UsageError(f"{path} has no rows.")

    def place(row: int) -> str:
        return f"{path}, line {rows[row][0]}"

    def load(count: int) -> Any:
        # The labels are mapped apart from the features, so they may have any spelling.
        text = "".join(f"0 {features}\n" for _, _, features in rows[:count])
        try:
            X = load_svmlight_file(io.BytesIO(text.encode()))[0]
        except (ValueError, OverflowError) as error:
            if "to float" in str(error):
                return f"each value must be a number, with a point for decimals ({error})"
            return f"each index must be a whole number, given once and in rising order ({error})"
        return X if np.isfinite(X.data).all() else "a value is NaN or infinite"

    for row, (_, label, _) in enumerate(rows):
        if ":" in label:
            raise UsageError(f"{place(row)}: the row has no label.")
    if isinstance(X := load(len(rows)), str):
        row = bisect.bisect(range(len(rows)), False, key=lambda i: isinstance(load(i + 1), str))
        raise UsageError(f"{place(row)}: {load(row + 1)}.")
    labels = [label for _, label, _ in rows]
    column = Sheet(path, " ", [number for number, _, _ in rows], [labels], [])
    return Dataset(X, labels, place, lambda: column.numbers(0))


def find_column(sheet: Sheet, name: str) -> int:
    """A name may be in a first row that has not yet been taken as the header."""
    names = [each.casefold() for each in sheet.header or [column[0] for column in sheet.columns]]
    wanted = name.strip().casefold()
    if (
        wanted.isdecimal()
        and 1 <= int(wanted) <= len(names)
        and (wanted not in names or not sheet.header)
    ):
        return int(wanted) - 1
    if names.count(wanted) > 1:
        raise UsageError(f"{sheet.path} has several columns named {name!r}. Give its number.")
    if wanted not in names:
        raise UsageError(f"{sheet.path} has no column {name!r}. {suggestion(wanted, names[:50])}")
    return names.index(wanted)


def _has_header(sheet: Sheet, reading: Reading) -> bool:
    if any(name and not name.strip().isdecimal() for name in (reading.label, reading.text)):
        return True
    if sheet.has_names_over_numbers:
        return True
    # Among words, a header is a first row that is new to every column, over two other labels.
    columns = [[cell.casefold() for cell in column] for column in sheet.columns]
    new = all(first not in rest and not is_number(first) for first, *rest in columns)
    return new and any(len(set(rest)) == 2 or first in _LABEL_NAMES for first, *rest in columns)


def _label_column(sheet: Sheet, text: int | None) -> int:
    names = [each.casefold() for each in sheet.header or []]
    for name in _LABEL_NAMES:
        if name in names and (name != "y" or "x" not in names or len(names) == 2):
            return find_column(sheet, name)
    ends = [j for j in (len(sheet.columns) - 1, 0) if j != text]
    sizes = [len(set(map(_canonical, sheet.columns[j]))) for j in ends]
    if len(sheet.columns) == 2 and _is_prose(sheet.columns[ends[0]]):
        return ends[-1]
    return (
        ends[-1]
        if sizes[-1] == 2 < sizes[0] and (sizes[0] > 3 or not is_numeric(sheet.columns[0]))
        else ends[0]
    )


def _is_prose(cells: list[str]) -> bool:
    return any(" " in cell for cell in cells) and 2 * len(set(cells)) > len(cells)


def _table(sheet: Sheet, reading: Reading) -> Dataset:
    import scipy.sparse

    if len(sheet.columns) < 2:
        raise UsageError(f"{sheet.path} has one column. It needs a label and at least one feature.")
    if _has_header(sheet, reading):
        sheet.take_header()
    text = find_column(sheet, reading.text) if reading.text else None
    label = find_column(sheet, reading.label) if reading.label else _label_column(sheet, text)
    features = [j for j in range(len(sheet.columns)) if j != label]
    if text == label:
        raise UsageError("--label and --text name the same column.")
    if len(features) == 1 and _is_prose(sheet.columns[features[0]]):
        text = features[0]
    parts: list[Any]
    if text is not None:
        parts = [_bag_of_words(sheet, text)]
        notes = [f"Column {sheet.name(text)} is read as a bag of words, and no other is a feature."]
    else:
        numeric = [j for j in features if is_numeric(sheet.columns[j])]
        parts = [
            sheet.numbers(j)[:, None] if j in numeric else _one_hot(sheet.columns[j])
            for j in features
        ]
        prose = [j for j in features if j not in numeric and _is_prose(sheet.columns[j])]
        words = ", ".join(sheet.name(j) for j in features if j not in numeric)
        notes = [f"Each value is a feature of its own in: {shorten(words, 200)}."] * bool(words)
        notes += [f"Column {sheet.name(j)} looks like text: --text reads its words." for j in prose]
    dense = all(isinstance(part, np.ndarray) for part in parts)
    X = (
        np.hstack(parts)
        if dense
        else scipy.sparse.hstack(
            [scipy.sparse.csr_matrix(p) for p in parts], format="csr", dtype=float
        )
    )
    return Dataset(
        X,
        sheet.columns[label],
        lambda row: f"{sheet.path}, line {sheet.lines[row]}, column {sheet.name(label)}",
        lambda: sheet.numbers(label),
        [*sheet.notes, f"The label is column {sheet.name(label)}.", *notes],
    )


def _one_hot(cells: list[str]) -> Any:
    from sklearn.preprocessing import OneHotEncoder

    return OneHotEncoder().fit_transform([[cell.casefold()] for cell in cells])


def _bag_of_words(sheet: Sheet, column: int) -> Any:
    from sklearn.feature_extraction.text import CountVectorizer

    try:
        return CountVectorizer(token_pattern="[a-z0-9]+", binary=True).fit_transform(
            sheet.columns[column]
        )
    except ValueError:
        raise UsageError(
            f"{sheet.path}: column {sheet.name(column)} has no words in a-z or 0-9."
        ) from None
