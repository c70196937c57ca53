"""`arena.fuzz` and `arena.replay`. This side loads no learner: workers do."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from arena.claims.claim import Claim, OnAverage, parse_claim
from arena.claims.verdicts import Findings, Result
from arena.data.structuring import prepare_folder
from arena.model.errors import Fault, Misfit, UsageError
from arena.model.records import Params
from arena.players.calls import reporting_rules
from arena.players.catalogue import declared_claims
from arena.players.constructors import Loaded, Options, Rules, reject_unused, split_options
from arena.players.plugins import Plugin
from arena.protocols.criteria.audit import MEASURE
from arena.runtime.workers import DEFAULT_TIMEOUT, Progress, WorkerPool
from arena.search import database
from arena.search.as_is import rerun_as_is, settle
from arena.search.engine import Outcome
from arena.search.jobs import DEFAULT_ALPHA, DEFAULT_BUDGET, Job, check_alpha, check_budget
from arena.search.parameters import ParameterSpace
from arena.search.replay import rerun


@reporting_rules()
def fuzz(
    learner: object,
    *,
    problem: object = None,
    claim: str | Sequence[str] | None = None,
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
    as_is: bool = False,
    bind: Mapping[str, str] | None = None,
    progress: Progress | None = None,
) -> Findings:
    """Attack a claim, or without one the learner's own `claims`.

    `learner` and `claim` may be lists, and each pair gets a result.
    Counterexamples are saved in the folder `out`, and those found there are tried first.
    With `nature`, that Nature alone attacks. With `as_is`, arena works out how the learner's code
    is called, and `bind` settles any part of that by hand.
    """
    own, natures = split_options(options, nature)
    named = learner if isinstance(learner, list | tuple) else [learner]
    learners = [Plugin.of("learner", each, own).as_it_is(as_is, bind) for each in named]
    claims = [claim] if isinstance(claim, str) else list(dict.fromkeys(claim or ()))
    _check_call(learners, problem, claims, budget, alpha)
    folder = None if out is None else Path(out)
    if folder and folder.exists():
        prepare_folder(folder)
    template = Job(
        learner=learners[0],
        problem=Plugin("problem", "", "") if problem is None else Plugin.of("problem", problem),
        params=params or {},
        where=where,
        nature=None if nature is None else Plugin.of("nature", nature, natures),
        protocol=protocol,
        seed=seed,
        budget=budget,
        compiled=compiled,
    )
    with WorkerPool(jobs, timeout) as pool:
        work = plan_jobs(pool, template, learners, claims)
        tests = sum(isinstance(job, Job) and _takes_a_test(job.claim) for job in work)

        def attacked(index: int) -> tuple[int, Result]:
            if isinstance(job := work[index], Result):
                return index, job
            try:
                saved = database.saved_for(job, folder) if folder else ()
                shared = attrs.evolve(job, alpha=alpha / max(tests, 1), saved=saved)
                return index, attack(pool, shared, folder, alone=len(work) == 1)
            except UsageError as error:
                if len(work) == 1:
                    raise
                return index, _unattacked(job.learner, job, error)

        results: dict[int, Result] = {}
        for index, result in pool.map(attacked, range(len(work))):
            results[index] = result
            if progress:
                progress(len(results), len(work))
    if all(result.verdict == "error" for result in results.values()):
        raise UsageError(results[0].message)
    return Findings(tuple(results[index] for index in range(len(work))))


def _takes_a_test(claim: str) -> bool:
    return isinstance(statement := parse_claim(claim), OnAverage) or MEASURE in statement.names


def _check_call(
    learners: list[Plugin], problem: object, claims: list[str], budget: int, alpha: float
) -> None:
    if not learners:
        raise UsageError("Name at least one learner.")
    for claim in claims:
        parse_claim(claim)
        if problem is None:
            raise UsageError("A claim needs a problem: give --problem.")
    check_budget(budget)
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


def _inspect(player: Plugin, problem: Plugin | None) -> tuple[frozenset[str], tuple[Claim, ...]]:
    loaded = Rules(problem).learner(player) if problem and problem.name else Loaded(player)
    claims = declared_claims(loaded)
    if isinstance(player.source, str):
        # A problem's class from the learner's own file travels as its address.
        claims = tuple(
            attrs.evolve(c, problem=Plugin.of("problem", c.problem).address or c.problem)
            for c in claims
        )
    return loaded.wanted, claims


def plan_jobs(
    pool: WorkerPool, template: Job, learners: list[Plugin], texts: Sequence[str]
) -> list[Job | Result]:
    """A job for each learner and claim. Mistakes in the call are raised here, before any search."""
    stated = [attrs.evolve(template, claim=text) for text in texts]
    used = frozenset[str]().union(*(ParameterSpace(job).used for job in stated))
    if stated and template.params.keys() <= used:
        return [attrs.evolve(job, learner=each) for each in learners for job in stated]
    work: list[Job | Result] = []
    for learner in learners:
        try:
            # A class that was passed in is loaded already.
            here, about = isinstance(learner.source, type), (learner, template.problem)
            wanted, claims = _inspect(*about) if here else pool.run(_inspect, *about)
            jobs = [attrs.evolve(job, learner=learner) for job in stated]
            jobs = jobs or list(_declared(attrs.evolve(template, learner=learner), claims))
        except (Fault, UsageError) as error:
            if len(learners) == 1 and isinstance(error, UsageError):
                raise
            work += [_unattacked(learner, job, error) for job in stated or [template]]
            continue
        used = used.union(wanted, *(ParameterSpace(job).used for job in jobs))
        work += jobs
    if template.nature:
        with contextlib.suppress(Fault):
            used |= pool.run(_inspect, template.nature, None)[0]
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


def attack(pool: WorkerPool, job: Job, folder: Path | None, *, alone: bool = False) -> Result:
    """Search in one process, and confirm in another. `alone` starts the second one early."""
    result = _attack(pool, job, folder, alone)
    if job.compiled and result.verdict == "fault" and result.story is None:
        # Unless the interpreter replayed it, the fault may lie in how numba runs the learner.
        return _attack(pool, attrs.evolve(job, compiled=False), folder, alone)
    return result


def _attack(pool: WorkerPool, job: Job, folder: Path | None, alone: bool) -> Result:
    searcher, fresh = pool.spawn(), pool.spawn() if alone else None
    try:
        outcome = searcher.run(settle, job)
        searcher.stop()
        if outcome.counterexample is None:
            return outcome.result
        fresh = fresh or pool.spawn()
        result, stands = _confirmed(outcome, fresh.run(rerun, outcome.counterexample))
    except Fault as fault:
        return job.faulted(fault)
    finally:
        for worker in filter(None, (searcher, fresh)):
            worker.stop()
    result = attrs.evolve(result, example=outcome.counterexample if stands else None)
    if folder and stands:
        path = database.save(outcome.counterexample, result.message, folder)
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
        if isinstance(fault, UsageError):
            raise fault
        message = f"{first.message} {fault.message}".strip()
        return attrs.evolve(first, verdict="fault", blame="learner", message=message), False
    notes = first.notes
    if replayed.numerical:
        is_audit = MEASURE in parse_claim(outcome.result.claim or "").names
        need = "the low bits of a float" if is_audit else "inputs that are closer than 1e-6"
        notes += (f"Numerical: this counterexample needs {need}.",)
    message = replayed.message + ", replayed in a fresh process" * (replayed.verdict == "refuted")
    searched = attrs.evolve(replayed, found_by=first.found_by, coverage=first.coverage)
    return attrs.evolve(searched, message=message, notes=notes), True


def replay(
    file: str | os.PathLike[str] | Result | Findings | Mapping[str, Any],
    *,
    learner: object = None,
    problem: object = None,
    options: Options | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    as_is: bool = False,
    bind: Mapping[str, str] | None = None,
) -> Result:
    """Play a counterexample again in a fresh process, on its own learner or on a mended one.

    `file` may also be a result that holds a counterexample, or a file's content.
    """
    example = database.find(
        file,
        None if learner is None else Plugin.of("learner", learner),
        None if problem is None else Plugin.of("problem", problem),
        options,
    )
    example = attrs.evolve(example, learner=example.learner.as_it_is(as_is, bind))
    with WorkerPool(1, timeout) as pool:
        try:
            return attrs.evolve(pool.run(rerun_as_is, example), example=example)
        except Fault as fault:
            return example.job.faulted(fault, params=example.params)
