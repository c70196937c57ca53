"""A run's tables as CSV files, streamed from the store."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from arena.experiments.matchups import TRIALS_WITH_CURVES
from arena.experiments.store import Store, Trial
from arena.experiments.tournament import Contest
from arena.model.records import Params
from arena.report.spreadsheets import write_csv
from arena.report.standings import Standing

_WHO = ("experiment", "problem", "learner", "nature")
_OWN_COLUMNS = {*_WHO, *Trial._fields, "message", "round"}


def write_tables(
    folder: Path, contests: list[Contest], store: Store, results: Sequence[Standing]
) -> None:
    """Times differ from run to run, so they have a file of their own."""
    points = [point for each in results if each.job == "play" for point in each.points]
    given = [name for contest in contests for name in contest.experiment.params]
    params = _unique(*map(_column, (*given, *(name for point in points for name in point.params))))
    measures = _unique(*(name for point in points for name in point.measures))
    curved = _unique(
        *(n for p in points if p.curves for n in p.measures if n in p.curves.quartiles)
    )

    def trials(most: int | None = None) -> Iterator[tuple[dict[str, Any], Trial]]:
        for contest in contests:
            experiment = contest.experiment
            names = experiment.name, experiment.settings.problem, contest.learner, contest.nature
            count = min(experiment.settings.trials, most or experiment.settings.trials)
            for cell in contest.cells():
                row = _cells(cell.params) | dict(zip(_WHO, names, strict=True))
                for trial in store.trials(cell.key, count):
                    if trial.status != "skipped":
                        yield _cells(trial.details.get("params", {})) | row, trial

    write_csv(
        folder / "trials.csv",
        _unique(*_WHO, *params, "trial", "seed", "status", *measures, "message"),
        (
            {**row, **trial._asdict(), **trial.measures, "message": trial.details.get("message")}
            for row, trial in trials()
        ),
    )
    write_csv(
        folder / "rounds.csv",
        _unique(*_WHO, *params, "trial", "round", *curved),
        (
            {**row, "trial": trial.trial, **dict(zip(curves, values, strict=True))}
            for row, trial in trials(TRIALS_WITH_CURVES)
            if (curves := trial.details.get("curves"))
            for values in zip(*curves.values(), strict=True)
        ),
    )
    write_csv(
        folder / "times.csv",
        _unique(*_WHO, *params, "trial", "seconds"),
        ({**row, "trial": trial.trial, "seconds": trial.seconds} for row, trial in trials()),
    )


def _column(parameter: str) -> str:
    return f"param_{parameter}" if parameter in _OWN_COLUMNS else parameter


def _unique(*names: str) -> list[str]:
    return list(dict.fromkeys(names))


def _cells(params: Params) -> dict[str, Any]:
    """A file goes by its name alone, so that rows do not depend on where it lies."""
    return {
        _column(name): value if isinstance(value, int | float) else Path(value).name
        for name, value in params.items()
        if not isinstance(value, list)
    }
