"""The search for the most that Nature can force on a learner, which stays a black box."""

from __future__ import annotations

import collections
import contextlib
import itertools
import math
from collections.abc import Hashable, Iterator, Mapping, Sequence

import attrs
import numpy as np

from arena.accounts.exhibits import exhibit
from arena.accounts.kinds import account_of
from arena.accounts.stories import show_moves
from arena.analyses.walking import walk_tree
from arena.analyses.worst import WorstCase
from arena.analyses.worst_jobs import with_seen_measure
from arena.as_is.settling import bindings
from arena.basics.errors import BrokenPromise, Fault, Undecided, UsageError
from arena.basics.numbers import TOLERANCE, rounding
from arena.basics.seeds import stream
from arena.basics.showing import number
from arena.match.playback import Playback
from arena.match.playing import run
from arena.match.referee import Referee
from arena.match.storing import loaded
from arena.match.tape import Tape
from arena.match.traces import Trace
from arena.match.trees import Tree
from arena.players.calls import reporting_rules
from arena.players.constructors import reject_unused
from arena.players.copies import Uncopyable, snapshot
from arena.search.attempts import Attempt
from arena.search.campaign import Campaign
from arena.search.confirmer import replayed
from arena.search.contracts import Contract
from arena.search.engine import searches_for
from arena.search.findings import case_of, counterexample
from arena.search.jobs import Counterexample, Job, Strategy
from arena.search.methods.stretching import lengthenings
from arena.search.methods.walks import can_walk
from arena.search.scheduler import Scheduler
from arena.search.searches import Search
from arena.search.statistics import nearness
from arena.search.target import Found, Target
from arena.search.trials import Trials
from arena.workers.pool import WorkerPool

_AFTERWORD = 300_000
"""The steps for moves that are not listed, once a match has been solved over those that are."""
_GLANCE = 0.05
"""The share of the budget for the other searches, before a game tree is walked alone."""
_LONGEST_OPEN = 4096
_LOOP_CHECKS = 50
_WEIGHTS = {
    "exhaustive": 18.0,
    "beam": 6.0,
    "climbing": 8.0,
    "phases": 0.5,
    "programs": 8.0,
    "evolution": 8.0,
    "horizons": 8.0,
    "edge": 3.0,
}


def solve_worst(pool: WorkerPool, job: Job) -> WorstCase:
    """Of code that is taken as it is, the least that any binding can be forced to."""
    learners = [job.learner] if job.learner.binding is None else pool.run(bindings, job)
    cases = (_solved(pool, attrs.evolve(job, learner=each)) for each in learners)
    return min(cases, key=lambda case: case.value)


def solve_horizons(pool: WorkerPool, jobs: Sequence[Job]) -> Iterator[WorstCase]:
    """Jobs that differ only in a rising T. Each search starts from the attack of the one before.

    Searches that each began afresh would fall further short as T grows, and bend the growth.
    """
    saved: tuple[Counterexample, ...] = ()
    for job in jobs:
        yield (case := solve_worst(pool, attrs.evolve(job, saved=saved)))
        saved = (case._example,)


def _solved(pool: WorkerPool, job: Job) -> WorstCase:
    try:
        return _confirmed(pool, job)
    except Fault:
        if not job.compiled:
            raise
        # The fault may lie in how numba runs the learner.
        return _confirmed(pool, attrs.evolve(job, compiled=None))


def _confirmed(pool: WorkerPool, job: Job) -> WorstCase:
    case, example = pool.run(search_worst, job)
    value = pool.run(_replay, attrs.evolve(job, measure=case.measure), example)
    if (
        not case.unbounded
        and value != case.value
        and not abs(value - case.value) <= rounding(value)
    ):
        raise Fault(
            "learner",
            f"{job.learner.name} came to {number(case.value)} on a sequence, and to "
            f"{number(value)} on the same one in a fresh process. It shares state, or uses "
            "randomness that is not `rng`.",
        )
    return attrs.evolve(case, example=example)


def _exceeds(score: float, other: float) -> bool:
    """Whether a score is higher by more than rounding, at whatever scale the two are."""
    return score > other and not math.isclose(score, other, rel_tol=TOLERANCE)


class _Unbounded(BaseException):
    pass


class _Maximised(Target):
    """Nearness is measured against the best match so far, which also sets the lengths to try."""

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        self.longest = min(self.longest, self.T or _LONGEST_OPEN)
        self.aim = self.needed = min(self.longest, 8) if self.only_grows else self.needed
        self.aim = min(self.longest, 8) if self.counts else self.aim
        self.top: Attempt | None = None
        self.loop: tuple[int, int] | None = None
        self.solved: tuple[Tree, float, float] | None = None
        """The tree that was walked to its end, its depth, and its best score."""
        self._looked_at = 2.0

    def assess(self, trace: Trace) -> Attempt:
        attempt = super().assess(trace)
        return attrs.evolve(attempt, nearness=attempt.score)

    def covered(self, tree: Tree, depth: float, score: float, *, finished: bool = False) -> None:
        super().covered(tree, depth, score, finished=finished)
        self.solved = (tree, depth, score) if finished and not self.fixture.is_random else None

    def note(self, attempt: Attempt) -> None:
        nearest = self.progress.nearest
        super().note(attempt)
        if self.top is None or _exceeds(attempt.score, self.top.score):
            self.top, amount = attempt, attempt.measures[self.measure]
            if self.counts:
                self.aim = min(self.longest, max(8, int(amount / self.habits.top_gain)))
            if self.only_grows:
                self.needed = min(self.longest, max(8, int(amount)))
            if self.longest and not self.T and amount >= self._looked_at:
                self._looked_at = 1.5 * amount
                self._find_loop(attempt)
        if self.solved and not _exceeds(self.top.score, self.solved[2]):
            self.settled |= self.budget.spent > _AFTERWORD
        self.progress.nearest = max(nearest, max(nearness(attempt.score, self.top.score), 0) ** 4)

    def _find_loop(self, attempt: Attempt) -> None:
        """A stretch that costs the learner, and leaves it byte for byte as it was."""
        tape, seed, seen = attempt.tape, attempt.trace.seed, dict[Hashable, int]()
        totals = np.r_[0, np.cumsum(np.asarray(self.costs(attempt)))]
        referee = Referee(self.fixture, Playback(tape), seed)
        with contextlib.suppress(Uncopyable):
            for t in range(len(totals)):
                referee.play(t)
                # A problem's promise is checked on the repeats. A Protocol must say where it is.
                position = referee.consult("position") if self.fixture.problem.protocol else ()
                if position is None:
                    return
                start = seen.get(state := (snapshot(referee.player.instance), position), t)
                seen[state] = t
                gain = totals[t] - totals[start]
                due = totals[start] + _LOOP_CHECKS * gain
                rows = np.r_[:start, np.tile(np.arange(start, t), _LOOP_CHECKS)]
                if gain > rounding() and self._reaches(tape.take(rows), seed, due):
                    self.top, self.loop = attempt, (start, t)
                    raise _Unbounded

    def _reaches(self, tape: Tape, seed: int, due: float) -> bool:
        with contextlib.suppress(BrokenPromise, Undecided):
            return run(self.fixture, tape, seed).measures[self.measure] >= due - rounding(due)
        return False


class _Reweighted(Search):
    """For a worst case, a search that improves a match matters more than one that finds a bug."""

    def __init__(self, search: Search) -> None:
        self.name, self._search = search.name, search

    def applies(self, target: Target) -> bool:
        return self._search.applies(target)

    def weight(self, target: Target) -> float:
        return _WEIGHTS.get(self.name) or self._search.weight(target) / 2

    def attack(self, target: Target, rng: np.random.Generator) -> Iterator[None]:
        return self._search.attack(target, rng)


@reporting_rules()
def search_worst(job: Job) -> tuple[WorstCase, Counterexample]:
    campaign = Campaign(job := with_seen_measure(job))
    if name := next(iter(campaign.open), None):
        raise UsageError(f"{job.learner.name} needs the parameter {name}. Give -p {name}=...")
    reject_unused(job.params, campaign.space.used | campaign.learner.wanted | job.also_read)
    contract = Contract(campaign)
    try:
        contract.check()
        campaign.budget.open()
        target = _Maximised(*attrs.astuple(campaign.admit(campaign.plan[0][0]), recurse=False))
        if not campaign.pays_for(target):
            raise UsageError(f"No match was played: {campaign.statistics.too_dear}.")
        methods: list[Search] = [_Reweighted(each) for each in searches_for(campaign)]
        with contextlib.suppress(_Unbounded):
            _carry_over(target)
            _solve(campaign, target, methods)
        contract.recheck()
    except Found as found:
        assert found.fault is not None
        raise found.fault from None
    if target.top is None:
        statistics = campaign.statistics
        raise UsageError(f"No legal match was played. {statistics.refusal or statistics.doubt}")
    top, loop, fixture = _without_harmless_rounds(target, target.top), target.loop, target.fixture
    tape = top.tape.take(slice(loop[1])) if loop else top.tape
    exact, scope = _scope(target, top)
    case = WorstCase(
        learner=job.learner.name,
        problem=job.problem.name,
        params=fixture.params,
        measure=job.measure or "",
        value=math.inf if loop else _value(target, top.measures),
        exact=exact,
        unbounded=loop is not None,
        scope=scope,
        moves=account_of(fixture).public(tape),
        loop=loop[1] - loop[0] if loop else None,
        story=account_of(fixture).tell(tape, top.trace.seed),
        binding=job.learner.binding or None,
        match=exhibit(target, tape, top.trace.seed),
    )
    return case, counterexample(campaign, Found(target, tape, top.trace.seed))


def _carry_over(target: _Maximised) -> None:
    target.statistics.turn_to("a shorter match")
    for example in target.job.saved:
        if not isinstance(example.case, Strategy) and (tape := loaded(example.case)).rounds:
            for longer in lengthenings(target, tape):
                target.offer(longer, example.seed)


def _solve(campaign: Campaign, target: _Maximised, methods: list[Search]) -> None:
    """A walk that may end is worth most of the budget, since only that makes a value exact."""
    if can_walk(target) and target.only_grows and not target.fixture.is_random:
        methods = [each for each in methods if each.name != "exhaustive"]
        budget = campaign.budget
        turns = Scheduler(campaign, methods).spending([target])
        collections.deque(
            itertools.takewhile(lambda _: budget.spent < _GLANCE * budget.total, turns), 0
        )
        walk_tree(target, stream(campaign.seed, "walk"))
    Scheduler(campaign, methods).run([target])


def _value(target: Target, measures: Mapping[str, float]) -> float:
    assert target.objective is not None
    quantity = target.objective.quantity
    return measures[quantity.name] if quantity.name else quantity.roughly(measures)


def _without_harmless_rounds(target: _Maximised, top: Attempt) -> Attempt:
    costs = target.costs(top)
    if target.only_grows and not target.loop and costs is not None and costs.any():
        shorter = target.assess(target.play(top.tape.take(costs > 0), top.trace.seed))
        return shorter if shorter.score >= top.score else top
    return top


def _scope(target: _Maximised, top: Attempt) -> tuple[bool, str]:
    """Whether the value is exact, and why or why not."""
    if target.loop:
        loop = show_moves(top.tape.take(slice(*target.loop)))
        return True, (
            f"From round {target.loop[0] + 1:,} on, Nature can repeat {loop} for ever: each "
            "repeat costs the learner, and leaves it as it was."
        )
    if target.fixture.is_random:
        whose = "learner" if target.fixture.learner.is_random else "protocol"
        return False, f"This is a lower bound: the {whose} has coins, and one seed was searched."
    spent = (
        f"This is a lower bound: it is the most that {int(target.budget.spent):,} steps of search "
        "found."
    )
    if not target.solved:
        return False, spent
    tree, depth, score = target.solved
    if _exceeds(top.score, score) or not tree.is_enough:
        return False, f"{spent} Over {tree.listed}, the worst case is exactly {number(score)}."
    if target.longest and not target.T and not math.isinf(depth):
        return False, spent
    length = ""
    if target.longest:
        length = f", for T = {target.T}" if target.T else ", for matches of any length"
    return True, f"This is exact: the search covered {tree.listed}{length}."


@reporting_rules()
def _replay(job: Job, example: Counterexample) -> float:
    campaign = Campaign(attrs.evolve(job, compiled=None))
    trials = Trials(target := campaign.plan[0][0], case_of(example, target))
    try:
        return _value(target, replayed(trials, example).measures)
    except Found as found:
        assert found.fault is not None
        raise found.fault from None
