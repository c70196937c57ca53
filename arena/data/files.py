"""The files that hold data, opened by the library that knows their format."""

from __future__ import annotations

import bz2
import contextlib
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

from arena.model.errors import UsageError

Row = tuple[int, list[str]]
"""The line on which a row begins, and its cells."""

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_COVER = 0.1
"""A sheet with less than this share of the largest one's cells holds a title or notes."""


def _member(path: Path) -> zipfile.Path:
    with zipfile.ZipFile(path) as archive:
        # macOS adds a folder of its own to each archive.
        names = [name for name in archive.namelist() if not re.search("^__MACOSX/|/$", name)]
    if len(names) != 1:
        raise UsageError(f"{path} holds {len(names)} files. Unpack the one with the data.")
    return zipfile.Path(path, names[0])


_COMPRESSED: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": lambda path, _, encoding: _member(path).open(encoding=encoding),
}


def suffix_of(path: Path) -> str:
    """The one that names the format: `.csv` for `data.csv.gz`."""
    return (Path(path.stem) if path.suffix.lower() in _COMPRESSED else path).suffix.lower()


@contextlib.contextmanager
def opened(path: Path) -> Iterator[IO[str]]:
    try:
        with _COMPRESSED.get(path.suffix.lower(), open)(path, "rt", encoding="utf-8-sig") as file:
            yield file
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it as CSV in UTF-8.") from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile) as error:
        reason = getattr(error, "strerror", None) or error
        raise UsageError(f"Cannot read {path}: {reason}.") from None


def workbook_rows(path: Path) -> tuple[list[Row], list[str]]:
    """The rows of the first sheet that is no mere cover, and a note if there are other sheets."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(path) as book:
            sheets = list(map(book.get_sheet_by_name, book.sheet_names))
            least = _COVER * max(each.height * each.width for each in sheets)
            sheet = next(each for each in sheets if each.height * each.width >= least)
            notes = [f"Of the workbook's sheets, only {sheet.name!r} was read."]
            rows = enumerate(sheet.to_python(skip_empty_area=False), 1)
            found = [(line, list(map(_shown, cells))) for line, cells in rows]
            return found, notes * (len(sheets) > 1)
    except (OSError, CalamineError) as error:
        raise UsageError(f"Cannot read {path} as a workbook: {error}.") from None


def _shown(cell: object) -> str:
    """A workbook stores 2 as 2.0."""
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def arff_rows(path: Path) -> tuple[list[Row], dict[str, bool]]:
    """The rows, and for each attribute whether it is declared to be nominal."""
    import arff

    at = 0

    def counted(file: IO[str]) -> Iterator[str]:
        """liac-arff knows no dates, and no tab after a keyword."""
        nonlocal at
        for line in file:
            at += 1
            if line.lstrip().startswith("@"):
                line = re.sub(r"(?i)(@attribute\s+('.*?'|\S+)\s+)date\b.*", r"\1string", line)
                line = line.replace("\t", " ")
            yield line

    with opened(path) as file:
        try:
            content = arff.load(counted(file), return_type=arff.DENSE_GEN)
            rows = [(at, ["?" if v is None else str(v) for v in row]) for row in content["data"]]
        except UnicodeDecodeError:
            raise
        except (arff.ArffException, ValueError) as error:
            what = type(error).__name__
            raise UsageError(
                f"{path}, line {max(at, 1)}: this is not valid ARFF ({what})."
            ) from None
    return rows, {name: isinstance(kind, list) for name, kind in content["attributes"]}
