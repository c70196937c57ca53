"""Attack the tightened claims at the default budget, and say how near each search came.

python -m benchmarks.tight [WORD ...]   # the cases whose name or problem holds a word
python -m benchmarks.tight --attacks    # each case's own Nature alone; fails unless all fall
"""

import argparse
import concurrent.futures
import os
import sys

from benchmarks.measuring import show
from benchmarks.tight import held_out, tuning
from benchmarks.tight.cases import Tightened
from benchmarks.zoo import SEEDS, Run, attack


def describe(run: Run) -> list[str]:
    result = run.result
    closest = ""
    if result and result.verdict == "refuted":
        if evidence := result.evidence:
            closest = f"{evidence.estimate:.4g} against {evidence.bound:.4g}"
    elif result and result.coverage and (approach := result.coverage.closest):
        closest = f"{approach.value:.4g} against {approach.bound:.4g}"
    found_by = result.found_by if result else None
    return [run.verdict, f"{run.steps:,}", f"{run.seconds:.1f}", found_by or "", closest]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("words", nargs="*")
    parser.add_argument("--held-out", action="store_true", help="The cases that were set aside.")
    parser.add_argument("--attacks", action="store_true", help="Play the known attacks alone.")
    parser.add_argument("--seeds", type=int, default=SEEDS)
    parser.add_argument("--jobs", type=int, default=os.cpu_count() or 1)
    asked = parser.parse_args()
    if min(asked.seeds, asked.jobs) < 1:
        parser.error("--seeds and --jobs must be at least 1.")
    cases = [
        case
        for case in (held_out if asked.held_out else tuning).CASES
        if any(word in f"{case.name} {case.problem}" for word in asked.words or [""])
    ]
    if not cases:
        parser.error(f"No case's name or problem holds {' or '.join(asked.words)}.")

    def run(job: tuple[Tightened, int]) -> Run:
        case, seed = job
        return attack(case, seed, case.attack if asked.attacks else None)

    work = [(case, seed) for case in cases for seed in range(asked.seeds)]
    with concurrent.futures.ThreadPoolExecutor(asked.jobs) as pool:
        runs = list(zip(work, pool.map(run, work), strict=True))
    show(
        "The known attacks" if asked.attacks else "Tightened claims",
        ["case", "seed", "verdict", "steps", "seconds", "found by", "closest"],
        ([case.name, seed, *describe(each)] for (case, seed), each in runs),
    )
    standing = {case.name for (case, _), each in runs if each.verdict != case.verdict}
    print(f"Refuted at every seed: {len(cases) - len(standing)} of {len(cases)}.")
    sys.exit(asked.attacks and bool(standing))


if __name__ == "__main__":
    main()
