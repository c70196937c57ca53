"""The release's own zoo under the release and under this tree, in turn, on all cores.

RELEASE in the environment is a checkout of 63ff5b4, installed in its own `.venv`.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import ratio, show

_EVERY = {"not-refuted": 7, "refuted": 9}
"""One in so many of the cases with that verdict is timed."""
_ONE = """
import sys, time
sys.path.insert(0, sys.argv[1])
from zoo import all_cases
cases = [each for each in all_cases() if each.verdict == sys.argv[2] and not each.budget]
for case in cases[:: int(sys.argv[3])][int(sys.argv[4]) :][:1]:
    started = time.perf_counter()
    print(case.fuzz().verdict, time.perf_counter() - started)
"""


def _timed(python: str, *arguments: object) -> float | None:
    with tempfile.TemporaryDirectory() as folder:
        line = [python, "-c", _ONE, *map(str, arguments)]
        words = subprocess.run(line, cwd=folder, capture_output=True, check=True).stdout.split()
    assert not words or words[0].decode() == arguments[1], arguments
    return float(words[1]) if words else None


def verdicts() -> None:
    if "RELEASE" not in os.environ:
        sys.exit(__doc__)
    release, rows = Path(os.environ["RELEASE"]), []
    for verdict, every in _EVERY.items():
        old, new = list[float](), list[float]()
        case = [release / "tests", verdict, every]
        while seconds := _timed(str(release / ".venv/bin/python"), *case, len(old)):
            new.append(_timed(sys.executable, *case, len(old)) or 0)
            old.append(seconds)
        totals = f"{sum(old):.0f}", f"{sum(new):.0f}", f"{sum(new) / sum(old):.2f}"
        rows.append([verdict, len(old), *totals, ratio(new, old)])
    show("Seconds to a verdict", ["due", "cases", "release", "now", "ratio", "by case"], rows)


MEASURES = [verdicts]
