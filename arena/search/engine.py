"""One attack on one claim, as it runs in a worker: checks, saved cases, searches, shrinking."""

from __future__ import annotations

import contextlib

import attrs

from arena.claims.claim import Always
from arena.claims.verdicts import Result
from arena.model.errors import BrokenPromise, Fault, Undecided, UsageError
from arena.model.records import Params
from arena.model.scripts import Script
from arena.players.calls import reporting_rules
from arena.search.auditing import Auditor
from arena.search.context import Search
from arena.search.contracts import Contract
from arena.search.jobs import Counterexample, Job
from arena.search.methods import methods_for, roamers_for
from arena.search.racing import Race
from arena.search.scheduler import Scheduler
from arena.search.shrinker import shrink
from arena.search.statistics import Statistics
from arena.search.target import Found
from arena.search.trials import Trials

_MANY_UNJUDGED = 0.05
_CONVENTIONAL_SHARE = 0.1


@attrs.frozen
class Outcome:
    """A result that stands as it is, or one that a fresh process has yet to confirm."""

    result: Result
    counterexample: Counterexample | None = None
    unrepeatable: Fault | UsageError | None = None
    """What it means if the counterexample does not replay."""
    is_hang: bool = False
    convention: Params | None = None
    """Parameters that much code takes for granted, and that the counterexample goes beyond."""


@reporting_rules()
def falsify(job: Job) -> Outcome:
    search = Search(job)
    contract, statistics = Contract(search), search.statistics
    try:
        contract.check()
        search.budget.open()
        _explore(search)
        contract.recheck()
    except Fault as fault:
        return Outcome(
            job.faulted(fault, found_by=statistics.method), is_hang=fault.cause == "hang"
        )
    except Found as first:
        details = {"found_by": statistics.method, "coverage": statistics.coverage()}
        found = shrink(search, first)
        example, convention = _conventional(search, found)
        _note_defaults(search, example)
        if (
            search.is_average
            and not found.target.setup.is_random
            and isinstance(found.case, Script)
            and found.trials
        ):
            statistics.note(
                "Nothing here takes `rng`, so all the trials were one match. A learner with a seed "
                "of its own tosses the same coins each time."
            )
        details |= {"params": example.params, "notes": tuple(statistics.notes)}
        result = job.faulted(found.fault, **details) if found.fault else None
        deed = "failed after other matches in the same process, and not in a fresh one"
        blamed = contract.unrepeatable(deed)
        is_hang = bool(found.fault and found.fault.cause == "hang")
        result = result or job.result("refuted", "", **details)
        return Outcome(result, example, blamed, is_hang, convention)
    return Outcome(_survived(search))


def _conventional(search: Search, found: Found) -> tuple[Counterexample, Params | None]:
    """A counterexample within the problem's conventions, if one is soon found."""
    job, example = search.job, search.counterexample(found)
    for need, params in found.target.setup.problem.conventions.items():
        if params.keys() & search.space.grid.names:
            continue
        budget = 0 if found.trials else int(job.budget * _CONVENTIONAL_SHARE)
        narrower = Search(
            attrs.evolve(job, params={**job.params, **params}, budget=budget, saved=())
        )
        point = {**found.target.point, **params}
        if isinstance(found.case, Script) and narrower.target(point).legal(found.case):
            continue
        try:
            _explore(narrower)
        except Found as other:
            if bool(other.fault) == bool(found.fault):
                example = narrower.counterexample(shrink(narrower, other))
                wider = {n: value for n, value in example.params.items() if n not in params}
                return attrs.evolve(example, params=wider), None
        given = " ".join(f"-p {name}={value}" for name, value in params.items())
        search.statistics.note(f"This counterexample has {need}. To rule that out, give {given}.")
        return example, params
    return example, None


def _note_defaults(search: Search, example: Counterexample) -> None:
    """A learner whose size has a name of its own and a default was never told the real one."""
    learner, own = search.learner, [n for n in example.params if n in search.space.rules.wanted]
    if own and not learner.arguments.keys() & {*own, "problem"}:
        for name in sorted(learner.wanted - example.params.keys() - {"seed", "random_state"}):
            if type(default := learner.arguments[name]) is int:
                search.statistics.note(
                    f"The constructor's {name} kept its default, {default}. If it is the "
                    f"problem's {own[0]}, give -p {name}={own[0]}."
                )


def _explore(search: Search) -> None:
    auditor = Auditor(search) if search.role.setup.is_audit else None
    race = Race(search) if search.is_average and not auditor else None
    for example in search.job.saved:
        with contextlib.suppress(UsageError, BrokenPromise, Undecided):
            if target := search.target_of(example):
                search.statistics.turn_to("a saved counterexample")
                case = search.case_of(example, target)
                if race and example.trials:
                    race.retry(Trials(search, target, case))
                elif auditor and example.trials and isinstance(case, Script):
                    auditor.retry(target, case, example.trials)
                elif isinstance(case, Script):
                    target.offer(case, example.seed)
                else:
                    target.judge(Trials(search, target, case).play(example.seed))
    if (confirmer := race or auditor) and search.budget.total:
        confirmer.run()
    elif search.budget.total:
        Scheduler(search, methods_for(search)).run(search.targets(), roamers_for(search))


def _survived(search: Search) -> Result:
    statistics, claim = search.statistics, search.space.statement
    if not statistics.matches:
        why = str(statistics.refusal or " ".join([*statistics.notes, statistics.doubt]))
        why = f"The referee could judge none: {statistics.doubt}" if statistics.unjudged else why
        raise UsageError(f"No legal match was played, so there is no verdict. {why.strip(' .')}.")
    message = (
        f"no violation in {statistics.matches:,} matches and {int(search.budget.spent):,} steps"
    )
    if hollow := _why_hollow(statistics):
        message += f", but this is hollow: {hollow}"
    elif statistics.unjudged > statistics.matches * _MANY_UNJUDGED:
        statistics.note(f"The last match that was not judged: {statistics.doubt.rstrip('.')}.")
    coverage = statistics.coverage()
    is_strict = isinstance(claim, Always) and all(c.strict for c in claim.condition.comparisons)
    if is_strict and statistics.closest and statistics.closest[0][1] >= 1:
        statistics.note("The sides met to within rounding, so `<` is shown no more than `<=`.")
    given = {name: each[0] for name, each in search.space.grid.values.items() if len(each) == 1}
    return search.job.result(
        "not-refuted",
        message,
        params=given,
        hollow=bool(hollow),
        numerical=bool(statistics.numerical),
        coverage=coverage,
        notes=tuple(filter(None, [*statistics.notes, statistics.numerical])),
    )


def _why_hollow(statistics: Statistics) -> str:
    if statistics.blind_spot:
        return statistics.blind_spot
    if statistics.unjudged > statistics.matches:
        return f"most matches could not be judged. The last: {statistics.doubt.rstrip('.')}."
    return (not statistics.could_fail) * (
        "nothing played could have broken the claim. The bound is out of reach at these "
        "parameters, or the budget is too small."
    )
