"""Who the students are, and which of their files a claim is about. Nothing here runs any."""

from __future__ import annotations

import fnmatch
import os
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path, PurePath

import attrs

from arena.model.errors import UsageError, suggestion
from arena.players.plugins import split_path

_ARCHIVES = (".zip", ".tar", ".gz", ".tgz", ".7z", ".rar")
_DEBRIS = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")
_MOST_NAMED = 6
"""Enough names to spot an odd one, and few enough for one line."""


class Missing(UsageError):
    """The student did not hand in the file."""


@attrs.frozen(eq=False)
class Submission:
    student: str
    folder: Path | None
    """The student's own, if there is one."""
    loose: tuple[Path, ...]
    """The student's files that lie among the class's."""
    shared: tuple[Path, ...] = ()
    """What lies beside those and is nobody's, such as the course's helpers."""
    foreign: Collection[Path] = ()
    """The rubric and the output, which may lie anywhere and are no part of the work."""

    def files(self) -> dict[PurePath, Path]:
        """All that was handed in, under the names by which the student knows it."""
        own = _walk(self.folder, self.foreign) if self.folder else ()
        found = {PurePath(file.relative_to(self.folder or "")): file for file in own}
        return found | {PurePath(file.name): file for file in self.loose}

    def readable(self) -> dict[str, Path]:
        """The files on which a verdict may depend. Code can open any of them."""
        beside = (file for each in self.shared for file in _walk(each, self.foreign))
        shared = {f"../{file.relative_to(self.loose[0].parent)}": file for file in beside}
        return shared | {str(name): file for name, file in self.files().items()}

    def find(self, pattern: PurePath) -> tuple[PurePath, Path]:
        """The file that a rubric names, wherever unpacking has left it. The outermost wins."""
        files = self.files()
        code = {name: file for name, file in files.items() if _is_code(file)}
        own = [name for name, file in code.items() if file not in self.loose]
        inside = [name for name in own if _matches(name, pattern)]
        # A notebook may stand for a script of the same name, and a script for a notebook.
        inside = inside or [n for n in own if _matches(n.with_suffix(pattern.suffix), pattern)]
        outermost = min((len(name.parts) for name in inside), default=0)
        # A loose file bears the student's name, and not the one that the rubric gives.
        loose = [name for name, file in code.items() if file in self.loose]
        fitting = [name for name in inside if len(name.parts) == outermost]
        fitting += [name for name in loose if name.suffix == pattern.suffix] or loose
        if len(fitting) == 1:
            return fitting[0], files[fitting[0]]
        if fitting:
            raise UsageError(f"Several files could be {pattern}: {listed(fitting)}.")
        if packed := [name for name in files if name.suffix.lower() in _ARCHIVES]:
            raise UsageError(f"There is no {pattern}, unless it is packed in {listed(packed)}.")
        handed_in = f"It holds {listed(list(files))}." if files else "It is empty."
        raise Missing(f"The submission has no {pattern}. {handed_in}")


def listed(names: Sequence[object]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(map(str, names[:_MOST_NAMED])) + f" and {more} more" * (more > 0)


def is_pattern(name: PurePath) -> bool:
    return any(sign in name.name for sign in "*?[")


def _matches(name: PurePath, pattern: PurePath) -> bool:
    """In any case, as on most students' own machines."""
    lowered, wanted = PurePath(str(name).lower()), str(pattern).lower()
    return name == pattern or lowered.match(wanted)


def _is_code(file: Path) -> bool:
    return split_path(file.name)[0] is not None


def _is_debris(path: Path) -> bool:
    is_environment = os.path.isfile(path / "pyvenv.cfg")
    return path.name.startswith(".") or path.name in _DEBRIS or is_environment


def _entries(folder: Path, foreign: Collection[Path]) -> list[Path]:
    return [p for p in sorted(folder.iterdir()) if p not in foreign and not _is_debris(p)]


def _walk(path: Path, foreign: Collection[Path]) -> Iterator[Path]:
    """Links to folders are not followed, since they may form a circle."""
    if path.is_file():
        yield path
    elif path.is_dir():
        for entry in _entries(path, foreign):
            if entry.is_file() or not entry.is_symlink():
                yield from _walk(entry, foreign)


def one_submission(path: Path, foreign: Collection[Path]) -> Submission:
    if path.is_dir():
        return Submission(path.name, path, (), foreign=foreign)
    return Submission(path.stem, None, (path,))


def class_submissions(
    folder: Path, ignore: Sequence[str], foreign: Collection[Path]
) -> tuple[list[Submission], list[Path]]:
    """A submission for each folder and for each file, and the files that were passed over."""
    try:
        entries = _entries(folder, foreign)
    except OSError as error:
        raise UsageError(f"Cannot read {folder}: {error.strerror}.") from None
    kept = [p for p in entries if not any(fnmatch.fnmatch(p.name, each) for each in ignore)]
    folders = {each.name: each for each in kept if each.is_dir()}
    files = [each for each in kept if not each.is_dir()]
    # Beside folders alone, a list or a note is the teacher's. Beside programs it is a student's.
    is_flat = any(map(_is_code, files))
    passed_over = [f for f in files if not is_flat and f.suffix.lower() not in _ARCHIVES]
    loose: dict[str, list[Path]] = {name: [] for name in folders}
    for file in (each for each in files if each not in passed_over):
        loose.setdefault(file.stem, []).append(file)
    if not loose:
        raise UsageError(f"{folder} holds no submission: a folder or a file for each student.")
    shared = tuple(each for each in entries if each not in kept)
    return [
        Submission(name, folders.get(name), tuple(own), shared if own else (), foreign)
        for name, own in sorted(loose.items(), key=lambda each: (each[0].casefold(), each[0]))
    ], passed_over


def check_students(named: Collection[str], submissions: Sequence[Submission], where: str) -> None:
    known = {each.student for each in submissions}
    for name in sorted(set(named) - known):
        raise UsageError(f"{where}: there is no student {name!r}. {suggestion(name, known)}")
