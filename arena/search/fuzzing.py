"""`arena.fuzz` and `arena.replay`. This side loads no learner: workers do."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path

import attrs

from arena.claims.claim import Claim, OnAverage, parse_claim
from arena.claims.verdicts import Findings, Result
from arena.data.structuring import prepare_folder
from arena.model.errors import Fault, Misfit, UsageError
from arena.model.records import Params
from arena.runtime.casting import Loaded, reject_unused
from arena.runtime.catalogue import declared_claims
from arena.runtime.playing import Options, split_options
from arena.runtime.plugins import Plugin
from arena.runtime.workers import DEFAULT_TIMEOUT, Crew
from arena.search import files
from arena.search.hunt import Outcome, hunt
from arena.search.jobs import DEFAULT_ALPHA, DEFAULT_BUDGET, Counterexample, Job, check_alpha
from arena.search.rerun import rerun
from arena.search.scope import Scope

Progress = Callable[[int, int], None]
"""Told how many pieces of work are done, and of how many."""


def fuzz(
    learner: object,
    *,
    problem: object = None,
    claim: str | None = None,
    params: Params | None = None,
    where: str | None = None,
    options: Options | None = None,
    nature: object = None,
    protocol: str | None = None,
    budget: int = DEFAULT_BUDGET,
    alpha: float = DEFAULT_ALPHA,
    timeout: float = DEFAULT_TIMEOUT,
    seed: int = 0,
    out: str | os.PathLike[str] | None = "arena-out",
    jobs: int | None = None,
    compiled: bool = False,
    progress: Progress | None = None,
) -> Findings:
    """Attack a claim, or without one the learner's own `claims`. `learner` may be a list.

    Counterexamples are saved in the folder `out`, and those found there are tried first.
    With `nature`, that Nature alone attacks.
    """
    own, natures = split_options(options)
    named = learner if isinstance(learner, list | tuple) else [learner]
    learners = [Plugin.of("learner", each, own) for each in named]
    _check_call(learners, problem, claim, budget, alpha)
    if natures and nature is None:
        raise UsageError(f"The option nature.{min(natures)} needs a Nature: give --nature.")
    folder = None if out is None else Path(out)
    if folder and folder.exists():
        prepare_folder(folder)
    template = Job(
        learner=learners[0],
        problem=Plugin("problem", "", "") if problem is None else Plugin.of("problem", problem),
        claim=claim or "",
        params=params or {},
        where=where,
        nature=None if nature is None else Plugin.of("nature", nature, natures),
        protocol=protocol,
        seed=seed,
        budget=budget,
        compiled=compiled,
    )
    with Crew(jobs, timeout) as crew:
        work = plan_jobs(crew, template, learners)
        tests = sum(
            isinstance(j, Job) and isinstance(parse_claim(j.claim), OnAverage) for j in work
        )

        def settle(index: int) -> tuple[int, Result]:
            if isinstance(job := work[index], Result):
                return index, job
            try:
                saved = files.saved_for(job, folder) if folder else ()
                shared = attrs.evolve(job, alpha=alpha / max(tests, 1), saved=saved)
                return index, attack(crew, shared, folder, alone=len(work) == 1)
            except UsageError as error:
                if len(work) == 1:
                    raise
                return index, _unattacked(job.learner, job, error)

        results: dict[int, Result] = {}
        for index, result in crew.map(settle, range(len(work))):
            results[index] = result
            if progress:
                progress(len(results), len(work))
    if all(result.verdict == "error" for result in results.values()):
        raise UsageError(results[0].message)
    return Findings(tuple(results[index] for index in range(len(work))))


def _check_call(
    learners: list[Plugin], problem: object, claim: str | None, budget: int, alpha: float
) -> None:
    if not learners:
        raise UsageError("Name at least one learner.")
    if claim is not None:
        parse_claim(claim)
        if problem is None:
            raise UsageError("A claim needs a problem: give --problem.")
    if not budget >= 1:
        raise UsageError(f"The budget must be at least 1 step, not {budget}.")
    check_alpha(alpha)


def _unattacked(learner: Plugin, job: Job, error: UsageError | Fault) -> Result:
    """Among several learners, one that cannot play is a row and not the end of the run."""
    blamed = isinstance(error, Fault | Misfit)
    return Result(
        learner=learner.name,
        problem=job.problem.name or None,
        claim=job.claim or None,
        verdict="fault" if blamed else "error",
        blame=getattr(error, "blame", "learner") if blamed else None,
        message=str(error),
    )


def _inspect(player: Plugin) -> tuple[frozenset[str], tuple[Claim, ...]]:
    loaded = Loaded(player)
    claims = declared_claims(loaded)
    if isinstance(player.source, str):
        # A problem's class from the learner's own file travels as its address.
        claims = tuple(
            attrs.evolve(c, problem=Plugin.of("problem", c.problem).address or c.problem)
            for c in claims
        )
    return loaded.wanted, claims


def plan_jobs(crew: Crew, template: Job, learners: list[Plugin]) -> list[Job | Result]:
    """A job for each learner and claim. Mistakes in the call are raised here, before any search."""
    used: frozenset[str] = Scope(template).used if template.claim else frozenset()
    if template.claim and template.params.keys() <= used:
        return [attrs.evolve(template, learner=each) for each in learners]
    work: list[Job | Result] = []
    for learner in learners:
        try:
            # A class that was passed in is loaded already.
            here = isinstance(learner.source, type)
            wanted, claims = _inspect(learner) if here else crew.run(_inspect, learner)
            own = attrs.evolve(template, learner=learner)
            jobs = [own] if template.claim else list(_declared(own, claims))
        except (Fault, UsageError) as error:
            if len(learners) == 1 and isinstance(error, UsageError):
                raise
            work.append(_unattacked(learner, template, error))
            continue
        used = used.union(wanted, *(Scope(job).used for job in jobs))
        work += jobs
    if template.nature:
        with contextlib.suppress(Fault):
            used |= crew.run(_inspect, template.nature)[0]
    if any(isinstance(job, Job) for job in work):
        reject_unused(template.params, used)
    return work


def _declared(job: Job, claims: tuple[Claim, ...]) -> Iterator[Job]:
    name, options = job.learner.name, job.learner.options
    if not claims:
        raise UsageError(f"{name} carries no `claims`. State one with --problem and --claim.")
    if job.problem.name:
        claims = tuple(c for c in claims if c.problem in (job.problem.name, job.problem.source))
        if not claims:
            raise UsageError(f"{name} claims nothing on {job.problem.name}. Give --claim.")
    if options and not (claims := tuple(c for c in claims if c.options == options)):
        raise UsageError(f"The claims of {name} are made for other options. Give --claim.")
    for claim in claims:
        yield attrs.evolve(
            job,
            learner=attrs.evolve(job.learner, options=claim.options or {}),
            problem=Plugin.of("problem", claim.problem),
            claim=claim.text,
            params={**(claim.params or {}), **job.params},
            where=" and ".join(filter(None, [claim.where, job.where])) or None,
        )


def attack(crew: Crew, job: Job, folder: Path | None, *, alone: bool = False) -> Result:
    """Search in one process, and confirm in another. `alone` starts the second one early."""
    result = _attack(crew, job, folder, alone)
    if job.compiled and result.verdict == "fault" and result.story is None:
        # Unless the interpreter replayed it, the fault may lie in how numba runs the learner.
        return _attack(crew, attrs.evolve(job, compiled=False), folder, alone)
    return result


def _attack(crew: Crew, job: Job, folder: Path | None, alone: bool) -> Result:
    searcher, fresh = crew.hire(), crew.hire() if alone else None
    try:
        outcome = searcher.run(hunt, job)
        searcher.stop()
        if outcome.counterexample is None:
            return outcome.result
        fresh = fresh or crew.hire()
        result, stands = _confirmed(outcome, fresh.run(rerun, outcome.counterexample))
    except Fault as fault:
        return job.faulted(fault)
    finally:
        for worker in filter(None, (searcher, fresh)):
            worker.stop()
    if folder and stands:
        path = files.save(outcome.counterexample, result.message, folder)
        if job.learner.address is None:
            call = f"arena.replay({str(path)!r}, learner={job.learner.name})"
            result = attrs.evolve(result, notes=(*result.notes, f"It has no file, so use {call}."))
        return attrs.evolve(result, counterexample=path)
    return result


def _confirmed(outcome: Outcome, replayed: Result) -> tuple[Result, bool]:
    """The result as the fresh process saw it, and whether the counterexample is worth a file."""
    first, fault = outcome.result, outcome.unrepeatable
    if replayed.verdict == "not-refuted":
        assert fault is not None
        message = f"{first.message} {fault.message}".strip()
        return attrs.evolve(first, verdict="fault", blame="learner", message=message), False
    notes = first.notes
    if replayed.numerical:
        notes += ("Numerical: this counterexample needs inputs that are closer than 1e-6.",)
    message = replayed.message + ", replayed in a fresh process" * (replayed.verdict == "refuted")
    searched = attrs.evolve(replayed, found_by=first.found_by, coverage=first.coverage)
    return attrs.evolve(searched, message=message, notes=notes), True


def replay(
    file: str | os.PathLike[str],
    *,
    learner: object = None,
    problem: object = None,
    options: Options | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Result:
    """Play a counterexample again in a fresh process, on its own learner or on a mended one."""
    example: Counterexample = files.load(
        Path(file),
        None if learner is None else Plugin.of("learner", learner),
        None if problem is None else Plugin.of("problem", problem),
    )
    example = attrs.evolve(example, learner=Plugin.of("learner", example.learner, options))
    with Crew(1, timeout) as crew:
        try:
            return crew.run(rerun, example)
        except Fault as fault:
            return example.job.faulted(fault, params=example.params)
