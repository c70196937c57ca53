"""A trial that breaks a claim, or a mean that is past its bound, only raises a suspicion.

The falsifier's own confirmation decides, so `refuted` means in a scenario what it means in `fuzz`.
"""

from __future__ import annotations

from pathlib import Path

import attrs

from arena.claims.display import number
from arena.claims.parameters import show_params
from arena.experiments.bouts import Batch, Order, as_counterexample, play_batch
from arena.experiments.fingerprints import fingerprint
from arena.experiments.store import Trial
from arena.experiments.tasks import Task, attack_task
from arena.experiments.tournament import Cell, Contest
from arena.model.errors import ArenaError, Fault, UsageError
from arena.report.standings import Standing
from arena.runtime.plugins import Plugin
from arena.runtime.workers import Crew
from arena.search.fuzzing import attack
from arena.search.jobs import DEFAULT_BUDGET, Job


def confirm_breach(
    contest: Contest, standing: Standing, cell: Cell, trial: Trial, folder: Path
) -> Task:
    bout, claim = contest.bout, standing.claim or ""
    unrepeatable: ArenaError = Fault(
        "learner",
        f"Trial {trial.trial} at {show_params(cell.params)} broke the claim, and does not when it "
        "is played again. A player shares state, or uses randomness that is not `rng`.",
    )

    if bout.compiled:
        unrepeatable = UsageError(
            f"Trial {trial.trial} at {show_params(cell.params)} broke the claim when compiled, and "
            "goes otherwise in the interpreter. Leave out --compiled."
        )

    def in_data(crew: Crew) -> Standing:
        order = Order(cell.key, cell.params, trial.trial, trial.seed)
        plain = attrs.evolve(bout, compiled=False)
        (again,) = crew.run(play_batch, Batch(plain, fingerprint(plain), [order])).trials
        if again.measures != trial.measures:
            raise unrepeatable
        measured = ", ".join(f"{name} = {number(value)}" for name, value in trial.measures.items())
        message = f"{measured} on {contest.nature}, replayed in a fresh process"
        return attrs.evolve(standing, verdict="refuted", message=message, hollow=False)

    def against_nature(crew: Crew) -> Standing:
        example = crew.run(as_counterexample, bout, cell.params, trial.seed, claim)
        result = attack(crew, attrs.evolve(example.job, saved=(example,), budget=0), folder)
        if result.verdict == "not-refuted":
            raise unrepeatable
        return standing.settled_by(attrs.evolve(result, found_by=contest.nature, coverage=None))

    work = against_nature if contest.rules else in_data
    return Task(standing, f"{cell.key} {trial.trial} {claim}", work)


def confirm_mean(
    contest: Contest, standing: Standing, cell: Cell, alpha: float, folder: Path
) -> Task:
    bout = contest.bout
    assert isinstance(bout.nature, Plugin) and bout.problem is not None
    job = Job(
        learner=bout.learner,
        problem=bout.problem,
        claim=standing.claim or "",
        params=cell.params,
        nature=bout.nature,
        protocol=bout.protocol,
        seed=cell.seed,
        budget=contest.experiment.settings.budget or DEFAULT_BUDGET,
        alpha=alpha,
        compiled=bout.compiled,
    )
    doubt = f"The trials at {show_params(cell.params)} were past the bound, so fresh ones were run."
    return attack_task(attrs.evolve(standing, notes=(*standing.notes, doubt)), job, folder)
