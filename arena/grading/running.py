"""`arena grade`, from the rubric to the files that it writes."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import attrs

from arena.data.structuring import prepare_folder
from arena.experiments.store import open_store
from arena.grading import attempts
from arena.grading.attempts import Finding, Place
from arena.grading.feedback import PAGE, counterexample_file, course_files, write_feedback
from arena.grading.grades import Grade, Gradebook, Mark, earned, total
from arena.grading.gradescope import write_gradescope
from arena.grading.junit import write_junit
from arena.grading.notes import notes_on
from arena.grading.rubric import Item, Rubric, read_rubric
from arena.grading.sheets import write_sheet
from arena.grading.submissions import (
    Submission,
    check_students,
    class_submissions,
    one_submission,
)
from arena.model.errors import UsageError
from arena.runtime.workers import Progress, WorkerPool


def grade(
    rubric_file: Path,
    work: Path,
    *,
    out: Path | None = None,
    one: bool = False,
    again: Collection[str] = (),
    flags: Mapping[str, object] | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Gradebook:
    """`work` holds a folder or a file for each student, or with `one`, is one student's."""
    rubric = read_rubric(rubric_file, flags)
    attempts.check_claims(rubric)
    if not work.exists():
        raise UsageError(f"There is no folder {work}.")
    one, root = one or not work.is_dir(), work.resolve()
    out = out or Path("arena-out", f"{rubric_file.stem}-{root.stem}")
    if root.is_relative_to(out.resolve() / "feedback") or out.resolve() == root:
        raise UsageError(f"The results need a folder of their own: give another --out than {out}.")
    course = course_files(rubric)
    foreign = {rubric_file.resolve(), out.resolve(), Path("arena-out").resolve()}
    notes = []
    if one:
        submissions = [one_submission(root, foreign)]
    else:
        submissions, others = class_submissions(root, rubric.ignore, foreign | {*course.values()})
        named = [each.student for each in rubric.overrides]
        check_students(named, submissions, f"{rubric_file}, in an override")
        notes += [f"{file.name} was taken for nobody's submission." for file in others]
        notes += _leftovers(out, submissions)
    check_students(again, submissions, "--again")

    planned, found = attempts.plan(rubric, submissions)
    if not one and all(each.status == "missing" for each in found.values()) and not planned:
        raise UsageError(
            f"No submission in {work} has {rubric.items[0].learner}. Mend `learner` in "
            f"{rubric_file}, or give --one if this is one student's folder."
        )
    prepare_folder(out)
    with WorkerPool(jobs, rubric.timeout) as pool, open_store(out / "results.sqlite") as store:
        found |= attempts.recall(planned, store, again)
        waiting = [each for each in planned if each.place not in found]
        if not one:
            due = {each.place[1] for each in waiting}
            attempts.check_parameters(pool, rubric, [a for a in planned if a.place[1] in due])
        found |= attempts.settle(pool, waiting, store, progress)

    grades = tuple(
        _grade(rubric, each.student, found, out if one else out / "feedback" / each.student)
        for each in submissions
    )
    if course and any(mark.counterexample for each in grades for mark in each.marks):
        notes.append(f"Counterexamples are handed out with {', '.join(course)}, to replay them.")
    book = Gradebook(
        title=rubric.title,
        folder=out,
        attacked=len(waiting),
        recalled=len(planned) - len(waiting),
        notes=(*notes, *notes_on(grades)),
        grades=grades,
    )
    write_sheet(book)
    write_junit(book)
    for each in grades:
        write_feedback(rubric.title, each, course)
        write_gradescope(each)
    return book


def _grade(rubric: Rubric, student: str, found: Mapping[Place, Finding], folder: Path) -> Grade:
    marks = []
    for index, item in enumerate(rubric.items):
        finding, decision = found[student, index], rubric.decision(student, item)
        score = earned(finding.status, item.points) if decision.points is None else decision.points
        file = counterexample_file(folder, index + 1) if finding.counterexample else None
        mark = Mark(
            number=index + 1,
            name=item.name,
            status=finding.status,
            score=None if score is None else total([score]),
            max_score=total([item.points]),
            overridden=decision.points is not None,
            comment=decision.comment,
            result=attrs.evolve(finding.result, counterexample=file),
            conditions=_conditions(item),
            counterexample=finding.counterexample,
        )
        marks.append(mark)
    return Grade.of(student, tuple(marks), folder / PAGE)


def _conditions(item: Item) -> str:
    given = ", ".join(f"{name}={value}" for name, value in item.params.items())
    words = {"on": item.problem, "with": given, "where": item.where, "against": item.nature}
    return " ".join(f"{word} {text}" for word, text in words.items() if text)


def _leftovers(out: Path, submissions: Sequence[Submission]) -> list[str]:
    pages = (out / "feedback").glob(f"*/{PAGE}")
    gone = sorted({page.parent.name for page in pages} - {each.student for each in submissions})
    return [f"feedback/{name} is left from an earlier run." for name in gone]
