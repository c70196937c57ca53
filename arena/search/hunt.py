"""One attack on one claim, as it runs in a worker: checks, saved cases, searches, shrinking."""

from __future__ import annotations

import contextlib

import attrs

from arena.claims.claim import OnAverage
from arena.claims.verdicts import Result
from arena.model.errors import BrokenPromise, Fault, Undecided, UsageError
from arena.model.records import Moves
from arena.search.batches import judge, search_batches, shrink_batch
from arena.search.bench import Bench
from arena.search.contracts import Contract
from arena.search.jobs import Counterexample, Found, Job
from arena.search.portfolio import methods_for, search_sequences
from arena.search.racing import Race
from arena.search.shrinking import shrink_sequence
from arena.search.stage import Rung, Stage
from arena.search.trials import Trials

_UNSHRUNK = ("hang", "MemoryError")


@attrs.frozen
class Outcome:
    """A result that stands as it is, or one that a fresh process has yet to confirm."""

    result: Result
    counterexample: Counterexample | None = None
    unrepeatable: Fault | None = None
    """What it means if the counterexample does not replay."""


def hunt(job: Job) -> Outcome:
    stage = Stage(job)
    contract, ledger = Contract(stage), stage.ledger
    try:
        contract.check()
        stage.open_budget()
        _search(stage)
        contract.recheck()
    except Fault as fault:
        return Outcome(job.faulted(fault, found_by=ledger.search))
    except Found as found:
        details = {"found_by": ledger.search, "coverage": ledger.coverage(stage.spent)}
        found = _shrunk(stage, found)
        _note_defaults(stage, found.counterexample)
        details |= {"params": found.counterexample.params, "notes": tuple(ledger.notes)}
        result = (
            job.faulted(found.fault, **details)
            if found.fault
            else job.result("refuted", "", **details)
        )
        deed = "failed after other matches in the same process, and not in a fresh one"
        return Outcome(result, found.counterexample, contract.unrepeatable(deed))
    return Outcome(_survived(stage))


def _note_defaults(stage: Stage, example: Counterexample) -> None:
    """A learner whose size has a name of its own and a default was never told the real one."""
    learner, own = stage.learner, [n for n in example.params if n in stage.scope.rules.wanted]
    if own and not learner.arguments.keys() & {*own, "problem"}:
        for name in sorted(learner.wanted - example.params.keys()):
            if type(default := learner.arguments[name]) is int:
                stage.ledger.note(
                    f"The constructor's {name} kept its default, {default}. If it is the "
                    f"problem's {own[0]}, give -p {name}={own[0]}."
                )


def _search(stage: Stage) -> None:
    race = Race(stage) if isinstance(stage.scope.statement, OnAverage) else None
    for example in stage.job.saved:
        with contextlib.suppress(UsageError, BrokenPromise, Undecided):
            if rung := _rung_of(stage, example):
                stage.ledger.search = "a saved counterexample"
                if race and example.trials:
                    race.retry(Trials(stage, rung, example.case))
                elif isinstance(example.case, Moves):
                    Bench(stage, rung).offer(example.case, example.seed)
                else:
                    judge(Trials(stage, rung, example.case), example.seed)
    if not stage.job.budget:
        return
    if race:
        race.search()
    elif stage.role == "online":
        benches = (Bench(stage, rung) for rung in stage.rungs())
        search_sequences(stage, benches, methods_for(stage), draw=stage.job.nature is None)
    else:
        search_batches(stage)


def _rung_of(stage: Stage, example: Counterexample) -> Rung | None:
    """Where a saved counterexample belongs, if it lies within what was asked for this time."""
    given = stage.scope.grid.values
    if stage.job.nature or example.role != stage.role:
        return None
    if not example.params.keys() >= {*given, *stage.open}:
        return None
    if any(example.params[name] not in values for name, values in given.items()):
        return None
    rung = stage.rung(stage.point_of(example))
    return (
        rung if all(example.params.get(n, v) == v for n, v in rung.setup.params.items()) else None
    )


def _shrunk(stage: Stage, found: Found) -> Found:
    example = found.counterexample
    if example.trials or (found.fault and found.fault.cause.startswith(_UNSHRUNK)):
        return found
    try:
        shrink = shrink_sequence if isinstance(example.case, Moves) else shrink_batch
        return shrink(stage, found)
    except Fault:
        # The learner does not repeat itself. The fresh replay will say so.
        return found


def _survived(stage: Stage) -> Result:
    ledger = stage.ledger
    if ledger.matches <= (ledger.unjudged if isinstance(stage.scope.statement, OnAverage) else 0):
        reason = ledger.refusal or " ".join(ledger.notes)
        reason = reason if reason and not ledger.unjudged else "The referee could judge none."
        raise UsageError(f"No legal match was played, so there is no verdict. {reason}")
    message = f"no violation in {ledger.matches:,} matches and {int(stage.spent):,} steps"
    if not ledger.could_fail:
        message += (
            ", but this is hollow: nothing played could have broken the claim. The bound is out "
            "of reach at these parameters, or the budget is too small."
        )
    given = {
        name: values[0] for name, values in stage.scope.grid.values.items() if len(values) == 1
    }
    return stage.job.result(
        "not-refuted",
        message,
        params=given,
        hollow=not ledger.could_fail,
        coverage=ledger.coverage(stage.spent),
        notes=tuple(ledger.notes),
    )
