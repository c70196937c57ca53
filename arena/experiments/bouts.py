"""A learner against one Nature or data file, as a worker plays it."""

from __future__ import annotations

import contextlib
import functools
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import attrs

from arena.data.datasets import Reading
from arena.data.playing import DataJob
from arena.experiments.fingerprints import fingerprint
from arena.experiments.store import Trial
from arena.model.errors import Fault, Misfit, Undecided, Unfit, UsageError
from arena.model.records import Match, Moves, Params
from arena.runtime.casting import Loaded, Rules
from arena.runtime.pairing import Pairing, agree, roles_of
from arena.runtime.playing import only_point
from arena.runtime.plugins import Plugin, registered
from arena.runtime.workers import Crew
from arena.search.contracts import Contract
from arena.search.jobs import Counterexample, Found, Job, Strategy
from arena.search.stage import Stage

TRIALS_WITH_CURVES = 32
_CHECKED_SAMPLE = 200


@attrs.frozen(kw_only=True)
class Bout:
    learner: Plugin
    nature: Plugin | Reading
    problem: Plugin | None
    protocol: str | None
    holdout: float
    compiled: bool
    curves: bool

    @property
    def owner(self) -> list[object]:
        """The plugins that are not registered ones. Those may share a process."""
        plugins = (
            each for each in (self.learner, self.nature, self.problem) if isinstance(each, Plugin)
        )
        return [each.source for each in plugins if each.source not in registered(each.kind)]


class Order(NamedTuple):
    """One trial to play."""

    cell: str
    params: Params
    trial: int
    seed: int


class Batch(NamedTuple):
    bout: Bout
    key: str
    """The bout's fingerprint when the run began."""
    orders: Sequence[Order]


class Played(NamedTuple):
    trials: list[Trial]
    seconds: float


def watched(crew: Crew, batch: Batch) -> Played:
    """Play the batch in a worker. If a player kills it, find the trial in which that happens."""
    try:
        return crew.warm(batch.bout.owner).run(play_batch, batch)
    except Fault as fault:
        if len(batch.orders) == 1:
            return Played([_stopped(batch.orders[0], fault)], 1.0)
    trials: list[Trial] = []
    for order in batch.orders:
        if not (trials and trials[-1].ends_cell and trials[-1].cell == order.cell):
            trials += watched(crew, batch._replace(orders=[order])).trials
    return Played(trials, len(batch.orders))


def play_batch(batch: Batch) -> Played:
    ring, trials, ended = _ring(batch.key), [], None
    ring.load(batch)
    started = time.perf_counter()
    for order in batch.orders:
        if order.cell != ended:
            trials.append(ring.play(order))
            ended = order.cell if trials[-1].ends_cell else None
    return Played(trials, time.perf_counter() - started)


def _stopped(order: Order, error: Fault | Undecided | Unfit) -> Trial:
    details = {"message": str(error)}
    status = "unjudged" if isinstance(error, Undecided) else "skipped"
    if isinstance(error, Fault):
        status, details["blame"] = "fault", error.blame
    return Trial(order.cell, order.trial, order.seed, status, {}, 0.0, details)


class _Ring:
    """A bout's plugins, loaded once for all its batches."""

    bout: Bout | None = None
    _cell: tuple[str, Pairing] | None = None

    def load(self, batch: Batch) -> None:
        if self.bout is None:
            if fingerprint(batch.bout) != batch.key:
                raise UsageError(
                    f"A worker has other code or data for {batch.bout.learner.name} than the run "
                    "began with. Either a file was edited, so run again; or a machine of the "
                    "cluster has other versions of arena, numpy, scipy or the plugins."
                )
            self._pair = _pairer(batch.bout) if isinstance(batch.bout.nature, Plugin) else None
            self.bout = batch.bout

    def _match(self, bout: Bout, order: Order) -> Match:
        if self._pair is None:
            assert isinstance(bout.nature, Reading)
            shared = {name: getattr(bout, name) for name in ("problem", "protocol", "holdout")}
            job = DataJob(learner=bout.learner, reading=bout.nature, params=order.params, **shared)
            played = attrs.evolve(job, seed=order.seed, compiled=bout.compiled).play()
            return attrs.evolve(played.match, params={"d": played.features, **played.match.params})
        if self._cell is None or self._cell[0] != order.cell:
            self._cell = order.cell, self._pair(order.params)
        return self._cell[1].play(order.seed, transcript=False, hide_coins=True)

    def play(self, order: Order) -> Trial:
        assert self.bout is not None
        try:
            match = self._match(self.bout, order)
        except (Fault, Undecided, Unfit) as error:
            return _stopped(order, error)
        details: dict[str, Any] = {"intervals": match.intervals, "notes": match.notes}
        if match.params != order.params:
            details["params"] = dict(match.params)
        if self.bout.curves and order.trial < TRIALS_WITH_CURVES:
            details["curves"] = {name: curve.tolist() for name, curve in match.curves.items()}
        details = {name: value for name, value in details.items() if value}
        measures = dict(match.measures)
        return Trial(
            order.cell, order.trial, order.seed, "played", measures, match.seconds, details
        )


@functools.lru_cache(maxsize=4)
def _ring(key: str) -> _Ring:
    return _Ring()


def _cast(bout: Bout) -> tuple[Loaded, Loaded, Rules]:
    assert isinstance(bout.nature, Plugin) and bout.problem is not None
    return Loaded(bout.learner), Loaded(bout.nature), Rules(bout.problem)


def _pairer(bout: Bout) -> Callable[[Params], Pairing]:
    learner, nature, rules = _cast(bout)

    def pair(params: Params) -> Pairing:
        grid = rules.grid(params)
        point = only_point(grid)
        return Pairing.of(learner, nature, rules, grid, point, bout.protocol, bout.compiled)

    return pair


def audition(bout: Bout, named: frozenset[str]) -> tuple[frozenset[str], str | Unfit]:
    """The parameters that the players take; and the learner's role, or why they cannot meet."""
    try:
        Loaded(bout.learner)
    except Misfit as error:
        # A file that holds no learner is one faulty row, as it is in grading.
        raise Fault("learner", str(error)) from None
    learner, nature, rules = _cast(bout)
    try:
        role, _ = agree(roles_of(learner, rules, bout.protocol, named), nature, bout.protocol)
    except Unfit as error:
        return learner.wanted | nature.wanted, error
    return learner.wanted | nature.wanted, role


def check_contract(job: Job, role: str) -> None:
    """Raises `Fault` for a learner whose trials would depend on which others ran before them."""
    small = {"m": min(job.params["m"], _CHECKED_SAMPLE)} if role != "online" else {}
    # A failure on the check's own inputs is for `fuzz` to report: the tournament may not play them.
    with contextlib.suppress(Found, UsageError):
        Contract(Stage(attrs.evolve(job, params={**job.params, **small}), role)).check()


def as_counterexample(bout: Bout, params: Params, seed: int, claim: str) -> Counterexample:
    """A trial in the form that can be shrunk, saved and replayed."""
    assert isinstance(bout.nature, Plugin) and bout.problem is not None
    pairing = _pairer(attrs.evolve(bout, compiled=False))(params)
    coins, nature_seed = pairing.seeds(seed)
    record = pairing.play(seed, hide_coins=True).transcript if pairing.style != "batch" else None
    return Counterexample(
        learner=bout.learner,
        problem=bout.problem,
        claim=claim,
        params=params,
        role=pairing.setup.role,
        case=Moves(record.X, record.y) if record else Strategy(bout.nature, nature_seed),
        seed=coins,
    )
