"""`arena grade` on a whole class, as a teacher runs it.

SCALE in the environment multiplies the number of students.
"""

import inspect
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from arena.search.jobs import DEFAULT_BUDGET
from benchmarks.measuring import show

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import zoo
from zoo import Case, all_cases

PROBLEM, CLAIM = "monotone-conjunctions", "mistakes <= d"
SMALL_BUDGET = 2_000
OPEN_FILES = 256
"""The default limit on macOS."""


def _cases() -> tuple[list[Case], list[Case]]:
    """The zoo's wrong learners of conjunctions, and its correct ones."""
    own = [
        case
        for case in all_cases()
        if (case.problem, case.claim) == (PROBLEM, CLAIM)
        and isinstance(case.learner, type)
        and not (case.params or case.options or case.where)
    ]
    correct = [case for case in own if case.verdict == "not-refuted"]
    return [case for case in own if case not in correct], correct


def _run(folder: Path, open_files: int | None) -> tuple[dict, float, float]:
    limit = f"ulimit -n {open_files} && " * bool(open_files)
    command = f'{limit}exec "$0" -m arena grade rubric.toml class --json'
    # The zoo's files import its package.
    environment = os.environ | {"PYTHONPATH": str(Path(zoo.__file__).parents[1])}
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(
        ["sh", "-c", command, sys.executable], cwd=folder, env=environment, capture_output=True
    )
    seconds, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    book = json.loads(done.stdout)
    if "grades" not in book:
        sys.exit(done.stderr.decode())
    return book, seconds, sum(after[:2]) - sum(before[:2])


def _measure(
    title: str, kinds: tuple[list[Case], ...], size: int, budget: int, open_files: int | None
) -> None:
    count = round(size * float(os.environ.get("SCALE", 1)))
    cases = [kinds[i % 2][i // 2 % len(kinds[i % 2])] for i in range(count)]
    rubric = f'learner = "solution.py:Submitted"\nproblem = "{PROBLEM}"\nbudget = {budget}\n'
    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "rubric.toml").write_text(f'{rubric}[[claim]]\ntext = "{CLAIM}"\npoints = 1\n')
        for i, case in enumerate(cases):
            (own := folder / "class" / f"student{i:04}").mkdir(parents=True)
            source = inspect.getsource(sys.modules[case.learner.__module__])
            (own / "solution.py").write_text(f"{source}\nSubmitted = {case.learner.__name__}\n")
        for run in "first", "unchanged":
            book, seconds, processor = _run(folder, open_files)
            verdicts = [each["marks"][0]["result"]["verdict"] for each in book["grades"]]
            right = sum(v == case.verdict for v, case in zip(verdicts, cases, strict=True))
            held = sum(each["score"] is None for each in book["grades"])
            times = f"{seconds:.1f}", f"{processor:.1f}"
            rows.append([run, count, book["attacked"], right, held, *times])
    columns = ["run", "students", "attacked", "right verdicts", "held", "seconds", "processor"]
    show(title, columns, rows)


def hundred() -> None:
    _measure("Half of them correct, default budget", _cases(), 100, DEFAULT_BUDGET, None)


def five_hundred() -> None:
    """The first wrong learner and the first correct one, which a small budget tells apart."""
    kinds = tuple(each[:1] for each in _cases())
    _measure(f"At most {OPEN_FILES} open files", kinds, 500, SMALL_BUDGET, OPEN_FILES)


MEASURES = (hundred, five_hundred)
