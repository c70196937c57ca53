"""`arena.worst`: the most that Nature can force on a learner, which stays a black box."""

from __future__ import annotations

import contextlib
import math

import attrs
import numpy as np

from arena.claims.display import Printable, describe_story, harmless, number
from arena.claims.parameters import show_params
from arena.claims.verdicts import Story
from arena.model.errors import Fault, UsageError, suggestion
from arena.model.numbers import Array, rounding
from arena.model.records import Moves, Params
from arena.protocols.copies import Uncopyable, snapshot
from arena.runtime.casting import Rules, reject_unused
from arena.runtime.playing import Options, only_point
from arena.runtime.plugins import Plugin
from arena.runtime.workers import DEFAULT_TIMEOUT, Crew
from arena.search.bench import Bench, Reading
from arena.search.contracts import Contract
from arena.search.jobs import Found, Job
from arena.search.portfolio import methods_for, search_sequences
from arena.search.stage import Rung, Stage
from arena.search.stories import show_moves, tell_sequence

WORST_BUDGET = 3_000_000

_AFTERWORD = 300_000
_LONGEST_OPEN = 4096
_LOOP_CHECKS = 50
_WEIGHTS = {"exhaustive": 18.0, "beam": 6.0, "climbing": 8.0, "phases": 0.5}


@attrs.frozen(kw_only=True, repr=False)
class WorstCase(Printable):
    learner: str
    problem: str
    params: Params
    measure: str
    value: float
    """Infinite if `unbounded`. A lower bound unless `exact`."""
    exact: bool
    unbounded: bool
    scope: str
    """The moves and the horizon over which `value` is exact, or why it is a lower bound."""
    moves: Moves = attrs.field(eq=False, repr=False)
    loop: int | None
    """If `unbounded`, the number of last moves that can be repeated for ever."""
    story: Story

    def __str__(self) -> str:
        value = (
            "unbounded" if self.unbounded else f"{'=' if self.exact else '≥'} {number(self.value)}"
        )
        at = f", {show_params(self.params)}" if self.params else ""
        lines = "\n".join([self.scope, *describe_story(self.story)]).replace("\n", "\n  ")
        return harmless(
            f"WORST  {self.measure} {value}  ({self.learner} on {self.problem}{at})\n  {lines}"
        )


def worst(
    learner: object,
    *,
    problem: object,
    params: Params | None = None,
    options: Options | None = None,
    measure: str | None = None,
    budget: int = WORST_BUDGET,
    timeout: float = DEFAULT_TIMEOUT,
    seed: int = 0,
    compiled: bool = False,
) -> WorstCase:
    """The largest `measure` found: by default regret where there is one, else mistakes.

    Without `T` the match may be of any length. Raises `Fault` if the learner breaks the contract.
    """
    job = worst_job(
        Plugin.of("learner", learner, options), Plugin.of("problem", problem), params, measure
    )
    if budget < 1:
        raise UsageError(f"The budget must be at least 1 step, not {budget}.")
    with Crew(1, timeout) as crew:
        return solve_worst(crew, attrs.evolve(job, budget=budget, seed=seed, compiled=compiled))


def worst_job(learner: Plugin, problem: Plugin, params: Params | None, measure: str | None) -> Job:
    rules = Rules(problem)
    grid = rules.grid(params)
    built, settled = rules.settle(grid, only_point(grid))
    if "online" not in built.roles:
        raise UsageError(f"{problem.name} has no rounds. Use `samples` for statistical problems.")
    ranges = built.ranges("online")
    measure = measure or next(name for name in ("regret", "mistakes", "loss") if name in ranges)
    if measure not in ranges:
        raise UsageError(f"There is no measure {measure!r}. {suggestion(measure, ranges)}")
    if ranges[measure].low < 0 and "T" not in settled:
        raise UsageError(f"The worst {measure} depends on the match's length. Give -p T=...")
    defaults = {n: v for n, v in settled.items() if type(v) in (int, float) and n not in grid.names}
    return Job(
        learner=learner,
        problem=problem,
        claim=f"{measure} <= 0",
        params={**defaults, **(params or {})},
    )


def solve_worst(crew: Crew, job: Job) -> WorstCase:
    try:
        return _confirmed(crew, job)
    except Fault:
        if not job.compiled:
            raise
        # The fault may lie in how numba runs the learner.
        return _confirmed(crew, attrs.evolve(job, compiled=False))


def _confirmed(crew: Crew, job: Job) -> WorstCase:
    case, seed = crew.run(_search, job)
    value = crew.run(_replay, job, case.moves, seed)
    if not case.unbounded and abs(value - case.value) > rounding(value):
        raise Fault(
            "learner",
            f"{job.learner.name} came to {number(case.value)} on a sequence, and to "
            f"{number(value)} on the same one in a fresh process. It shares state, or uses "
            "randomness that is not `rng`.",
        )
    return case


class _Unbounded(BaseException):
    pass


class _Maximum(Bench):
    """A bench whose claim, `measure <= 0`, serves only as a score."""

    can_end = False

    def __init__(self, stage: Stage, rung: Rung) -> None:
        super().__init__(stage, rung)
        self.longest = min(self.longest, self.T or _LONGEST_OPEN)
        self.needed = min(self.longest, 8) if self.only_grows else self.needed
        self.top: Reading | None = None
        self.loop: tuple[int, int] | None = None
        self._looked_at = 2.0

    def read(self, moves: Moves, predictions: Array, seed: int) -> Reading:
        reading = super().read(moves, predictions, seed)
        return attrs.evolve(reading, nearness=reading.score)

    def note(self, reading: Reading) -> None:
        nearest = self.nearest
        super().note(reading)
        if self.top is None or reading.score > self.top.score + rounding():
            self.top = reading
            if self.only_grows:
                self.needed = min(self.longest, max(8, int(reading.score)))
            if not self.T and reading.score >= self._looked_at:
                self._looked_at = 1.5 * reading.score
                self._find_loop(reading)
        # Past the listed inputs, a match that has been solved over them gets only a short look.
        if self.finished and self.top.score <= self.exhaustive_score + rounding(self.top.score):
            self.settled |= self.stage.spent > _AFTERWORD
        self.nearest = max(nearest, reading.score / (self.top.score or 1)) ** 4

    def _find_loop(self, reading: Reading) -> None:
        """A stretch that costs the learner, and leaves it byte for byte as it was."""
        learner, totals = self.learner(reading.seed), np.r_[0, reading.costs.cumsum()]
        X, y = self.problem.domain.read(reading.moves.X), reading.moves.y
        with contextlib.suppress(Uncopyable):
            seen = {snapshot(learner.player): 0}
            for t in range(1, len(y) + 1):
                learner.play(X[t - 1 : t], y[t - 1 : t])
                start = seen.get(state := snapshot(learner.player), t)
                seen[state] = t
                if (gain := totals[t] - totals[start]) > rounding():
                    rows = np.r_[:start, np.tile(np.arange(start, t), _LOOP_CHECKS)]
                    checked = self.legal(reading.moves.take(rows))
                    due = totals[start] + _LOOP_CHECKS * gain
                    if checked and self.replay(checked[0], reading.seed).score >= due - rounding(
                        due
                    ):
                        self.top, self.loop = reading, (start, t)
                        raise _Unbounded


def _stage(job: Job) -> tuple[Stage, Rung]:
    stage = Stage(job)
    if stage.open:
        raise UsageError(
            f"{job.learner.name} needs the parameter {stage.open[0]}. Give -p {stage.open[0]}=..."
        )
    reject_unused(job.params, stage.scope.used | stage.learner.wanted)
    return stage, stage.plan[0][0]


def _search(job: Job) -> tuple[WorstCase, int]:
    stage, rung = _stage(job)
    contract = Contract(stage)
    try:
        contract.check()
        stage.open_budget()
        bench = _Maximum(stage, stage.admit(rung))
        methods = [
            m._replace(weight=_WEIGHTS.get(m.name, m.weight / 2)) for m in methods_for(stage)
        ]
        with contextlib.suppress(_Unbounded):
            search_sequences(stage, [bench], methods, draw=False)
        contract.recheck()
    except Found as found:
        assert found.fault is not None
        raise found.fault from None
    if bench.top is None:
        raise UsageError(f"No legal match was played. {stage.ledger.refusal or ''}")
    top = _without_harmless_rounds(bench, bench.top)
    moves = top.moves.take(slice(bench.loop[1])) if bench.loop else top.moves
    exact, scope = _scope(bench, top)
    checked = bench.legal(moves)
    assert checked is not None
    case = WorstCase(
        learner=job.learner.name,
        problem=job.problem.name,
        params=rung.setup.params,
        measure=bench.measure,
        value=math.inf if bench.loop else top.measures[bench.measure],
        exact=exact,
        unbounded=bench.loop is not None,
        scope=scope,
        moves=moves,
        loop=bench.loop[1] - bench.loop[0] if bench.loop else None,
        story=tell_sequence(rung.setup, checked[0], top.seed, checked[1]),
    )
    return case, top.seed


def _without_harmless_rounds(bench: _Maximum, top: Reading) -> Reading:
    if bench.only_grows and not bench.loop and (top.costs > 0).any():
        shorter = bench.replay(top.moves.take(top.costs > 0), top.seed)
        return shorter if shorter.score >= top.score else top
    return top


def _scope(bench: _Maximum, top: Reading) -> tuple[bool, str]:
    if bench.loop:
        loop = show_moves(top.moves.take(slice(*bench.loop)))
        return True, f"after {bench.loop[0]} rounds, the loop {loop} costs the learner for ever"
    if bench.rung.setup.learner.is_random:
        return False, "a lower bound, for one seed of a learner that has coins"
    spent = f"a lower bound: the best found in {int(bench.stage.spent):,} steps"
    if not bench.finished:
        return False, spent
    inputs, depth = next(iter(bench.stage.ledger.exhausted.values()))
    if top.score > bench.exhaustive_score + rounding(top.score):
        return False, f"{spent}; over {inputs} it is exactly {number(bench.exhaustive_score)}"
    if not bench.T and not math.isinf(depth):
        return False, spent
    return (
        True,
        f"exact over {inputs}, for {f'T = {bench.T}' if bench.T else 'matches of any length'}",
    )


def _replay(job: Job, moves: Moves, seed: int) -> float:
    stage, rung = _stage(attrs.evolve(job, compiled=False))
    return _Maximum(stage, rung).replay(moves, seed).score
