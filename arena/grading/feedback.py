"""What a student is handed: a page that needs no other file, and the counterexamples."""

from __future__ import annotations

import functools
import os
from collections.abc import Mapping
from pathlib import Path

import jinja2

from arena.claims.display import harmless
from arena.claims.verdicts import describe_coverage, describe_story
from arena.data.structuring import write_bytes, write_text
from arena.grading.grades import Grade, Mark
from arena.grading.rubric import Rubric
from arena.model.showing import show_binding
from arena.players.files import files_named
from arena.report.page import templates

PAGE = "feedback.html"


def counterexample_file(folder: Path, number: int | str) -> Path:
    """Nothing of the student's is in the name, so a command can hold it in any shell."""
    return folder / f"counterexample-{number}.json"


def course_files(rubric: Rubric) -> dict[str, Path]:
    """The teacher's files that a replay needs, each under the name that it has beside the page."""
    found: dict[str, Path] = {}
    for job in rubric.jobs:
        plugins = [each for each in (job.problem, job.nature, job.learner) if each]
        options = [value for each in plugins for value in each.options.values()]
        for value in (*(each.source for each in plugins), *options, *job.params.values()):
            files = files_named(value)
            found |= {os.path.relpath(file, files[0].parent): file.resolve() for file in files}
    return found


@functools.cache
def _template() -> jinja2.Template:
    environment = templates(Path(__file__).parent)
    environment.filters |= {"coverage": describe_coverage, "binding": show_binding}
    return environment.get_template("feedback.html")


def write_feedback(title: str, grade: Grade, course: Mapping[str, Path]) -> None:
    folder = grade.feedback.parent
    files = {m.result.counterexample: m.counterexample for m in grade.marks if m.counterexample}
    for stale in set(folder.glob(counterexample_file(Path(), "*").name)) - files.keys():
        stale.unlink()
    for file, text in files.items():
        assert file is not None
        write_text(file, text)
    for name, file in course.items() if files else ():
        write_bytes(folder / name, file.read_bytes())
    write_text(grade.feedback, _template().render(title=title, grade=grade, course=list(course)))


def describe_mark(mark: Mark) -> str:
    """What the page says of one claim, as plain text."""
    result = mark.result
    lines = [f"{result.claim} {mark.conditions}", mark.meaning, result.message]
    if mark.score is None:
        lines.insert(0, "NOT GRADED YET. These points are held for your teacher to decide.")
    if mark.overridden:
        lines.insert(0, "Your teacher set these points.")
    lines += describe_story(result.story) if result.story else []
    lines += [f"binding: {show_binding(result.binding)}"] if result.binding else []
    lines += [f"note: {note}" for note in result.notes]
    lines += [f"Your teacher writes: {mark.comment}"] if mark.comment else []
    lines += [f"To replay it: {mark.command}"] if mark.command else []
    return harmless("\n".join(lines))
