"""The falsifier on the zoo in tests/: what it finds, what simpler searches find, and false alarms.

BUDGET and SEEDS in the environment shorten `decoys`.
"""

import concurrent.futures
import contextlib
import inspect
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import hypothesis
import loky
import numpy as np
from hypothesis import strategies as st

import arena
from arena.claims.claim import Always
from arena.model.meter import meter
from arena.runtime.plugins import Plugin
from arena.search.bench import Bench
from arena.search.hunt import hunt
from arena.search.jobs import DEFAULT_BUDGET, Found, Job
from arena.search.methods.drawing import legal_moves
from arena.search.stage import Stage
from benchmarks.measuring import show

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from zoo import Case, all_cases

EQUAL_BUDGET = 200_000
STEPS_AN_EXAMPLE = 600


class Try(NamedTuple):
    verdict: str
    seconds: float
    rounds: int | None


def job_of(case: Case, **changes: Any) -> Job:
    learner, problem = (
        Plugin.of("learner", case.learner, case.options),
        Plugin.of("problem", case.problem),
    )
    return Job(
        learner=learner,
        problem=problem,
        claim=case.claim,
        params=case.params,
        where=case.where,
        **changes,
    )


def each(function: Callable[..., Any], *items: Iterable[Any]) -> list[Any]:
    return list(loky.get_reusable_executor(env={"OPENBLAS_NUM_THREADS": "1"}).map(function, *items))


def verdicts() -> None:
    """Every case at the default budget, through `arena.fuzz`, and every file replayed."""

    def attack(case: Case) -> tuple[Case, Try]:
        with tempfile.TemporaryDirectory() as folder:
            started = time.perf_counter()
            result = case.fuzz(out=folder, jobs=1)
            seconds = time.perf_counter() - started
            if result.counterexample:
                assert arena.replay(result.counterexample).verdict == result.verdict, case.name
        return case, Try("hollow" if result.hollow else result.verdict, seconds, result.rounds)

    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        tries = list(pool.map(attack, (case for case in all_cases() if not case.budget)))
    rows = []
    for verdict in "refuted", "fault", "not-refuted":
        own = [(case, found) for case, found in tries if case.verdict == verdict]
        missed = [case.name for case, found in own if found.verdict != verdict]
        seconds = [found.seconds for _, found in own]
        times = (f"{value:.1f}" for value in np.quantile(seconds, [0.5, 0.9, 1]))
        rows.append([verdict, f"{len(own) - len(missed)} of {len(own)}", *times, "; ".join(missed)])
    show("The zoo", ["due", "given", "median s", "90%", "longest", "missed"], rows)


def searched(job: Job) -> Try:
    started = time.process_time()
    try:
        outcome = hunt(job)
    except arena.UsageError:
        return Try("error", 0, None)
    moves = outcome.counterexample and outcome.counterexample.case
    rounds = len(moves.y) if isinstance(moves, arena.Moves) else None
    return Try(outcome.result.verdict, time.process_time() - started, rounds)


def plain_hypothesis(job: Job) -> Try:
    """The test that a user would write: draw the sizes and a legal list, and assert the claim."""
    stage, started, lengths = Stage(job), time.process_time(), []
    rungs = [rung for rung, _ in stage.plan if rung.setup.problem.domain.d <= 64]

    @hypothesis.seed(0)
    @hypothesis.settings(
        max_examples=job.budget // STEPS_AN_EXAMPLE,
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(st.data())
    def claim_holds(data: st.DataObject) -> None:
        meter.steps += STEPS_AN_EXAMPLE
        bench = Bench(stage, data.draw(st.sampled_from(rungs or [stage.plan[0][0]])))
        try:
            # Shrinking may take as much again as the search.
            if stage.spent < 2 * job.budget:
                bench.offer(data.draw(legal_moves(bench.problem, 1, 200)), 0)
        except Found as found:
            lengths.append(len(found.counterexample.case.y))
            raise AssertionError from None

    with contextlib.suppress(AssertionError, hypothesis.errors.HypothesisException):
        claim_holds()
    seconds = time.process_time() - started
    return Try("refuted" if lengths else "not-refuted", seconds, min(lengths, default=None))


def rivals() -> None:
    """The false claims that one sequence refutes, at one budget for all three searches."""

    def is_sequential(case: Case) -> bool:
        stage = Stage(job_of(case))
        return stage.role == "online" and isinstance(stage.scope.statement, Always)

    cases = [c for c in all_cases() if c.verdict == "refuted" and is_sequential(c)]
    jobs = [job_of(case, budget=EQUAL_BUDGET) for case in cases]
    random = [
        job_of(case, budget=EQUAL_BUDGET, nature=Plugin.of("nature", "iid")) for case in cases
    ]
    found = {
        "the portfolio": each(searched, jobs),
        "random data": each(searched, random),
        "plain Hypothesis": each(plain_hypothesis, jobs),
    }
    by_all = [
        i for i in range(len(cases)) if all(t[i].verdict == "refuted" for t in found.values())
    ]
    rows = (
        [
            name,
            f"{sum(t.verdict == 'refuted' for t in tries)} of {len(cases)}",
            f"{statistics.median(tries[i].seconds for i in by_all):.2f}",
            f"{statistics.mean(tries[i].rounds for i in by_all):.1f}",
        ]
        for name, tries in found.items()
    )
    title = f"At {EQUAL_BUDGET:,} steps; time and length on the {len(by_all)} that all three found"
    show(title, ["", "found", "median s", "mean rounds"], rows)


def decoys() -> None:
    budget, seeds = int(os.getenv("BUDGET", DEFAULT_BUDGET)), int(os.getenv("SEEDS", 20))
    cases = [case for case in all_cases() if case.verdict == "not-refuted"]
    runs = [(case, seed) for seed in range(1, seeds + 1) for case in cases]
    tries = each(searched, (job_of(case, budget=budget, seed=seed) for case, seed in runs))
    alarms = [
        f"{case.name}, seed {seed}: {found.verdict}"
        for (case, seed), found in zip(runs, tries, strict=True)
        if found.verdict != "not-refuted"
    ]
    seconds, slowest = max((t.seconds, c.name) for (c, _), t in zip(runs, tries, strict=True))
    row = [len(cases), seeds, f"{budget:,}", "\n".join(alarms) or 0, f"{seconds:.0f} s, {slowest}"]
    show("Decoys", ["decoys", "seeds", "budget", "false alarms", "longest"], [row])


def registered() -> None:
    """Every claim that a registered learner carries, at the default budget."""
    started = time.perf_counter()
    results = arena.fuzz([each.name for each in arena.installed().learners], out=None).results
    failed = [str(each) for each in results if each.verdict != "not-refuted" or each.hollow]
    row = [len(results), f"{time.perf_counter() - started:.0f}", "\n".join(failed) or 0]
    show("Registered claims", ["claims", "seconds", "refuted, faulty or hollow"], [row])


def grading() -> None:
    """The zoo's learners of conjunctions as 100 files, half of them correct."""
    own = [
        case
        for case in all_cases()
        if (case.problem, case.claim) == ("monotone-conjunctions", "mistakes <= d")
        and isinstance(case.learner, type)
        and not (case.params or case.options or case.where)
    ]
    kinds = [[case for case in own if (case.verdict == "not-refuted") == ok] for ok in (0, 1)]
    cases = [kinds[i % 2][i // 2 % len(kinds[i % 2])] for i in range(100)]
    with tempfile.TemporaryDirectory() as folder:
        names = []
        for i, case in enumerate(cases):
            file = Path(folder, f"student{i}.py")
            file.write_text(inspect.getsource(sys.modules[case.learner.__module__]))
            names.append(f"{file}:{case.learner.__name__}")
        started = time.perf_counter()
        found = arena.fuzz(names, problem=own[0].problem, claim=own[0].claim, out=folder)
    right = sum(r.verdict == case.verdict for r, case in zip(found, cases, strict=True))
    row = [len(cases), right, f"{time.perf_counter() - started:.0f}"]
    show("Grading", ["submissions", "right verdicts", "seconds"], [row])


MEASURES = (verdicts, rivals, decoys, registered, grading)
