"""A job with its plugins loaded, and the rungs of parameters on which it is attacked."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator
from typing import Any

import attrs

from arena.claims.claim import Always, OnAverage, Statement
from arena.claims.parameters import COUNTS, MOST_POINTS, checked, show_params
from arena.model.errors import ArenaError, Misfit, UsageError
from arena.model.meter import meter
from arena.model.numbers import Interval
from arena.model.players import LEARNER_METHODS
from arena.model.problem import Problem
from arena.model.records import Params
from arena.model.seeds import derive, stream
from arena.protocols.matches import nature_style, needs
from arena.protocols.seats import Setup
from arena.runtime.casting import Loaded, numbers_of, sizes_of
from arena.runtime.pairing import roles_of
from arena.runtime.plugins import Plugin, registered
from arena.search.jobs import Case, Counterexample, Job
from arena.search.ladders import climb
from arena.search.ledger import Ledger
from arena.search.prices import priced
from arena.search.scope import Scope


@attrs.frozen(eq=False)
class Rung:
    """One setting of the parameters. An elastic T is left out of both `setup` and `statement`."""

    point: Params
    setup: Setup
    statement: Statement
    rank: int = 0
    """How far the problem's own parameters have climbed."""

    @property
    def sizes(self) -> Params:
        return {name: self.setup.params[name] for name in COUNTS if name in self.setup.params}

    def reaches(self, sizes: Params) -> bool:
        return all(self.setup.params[name] >= size for name, size in sizes.items())


class Stage:
    def __init__(self, job: Job, role: str | None = None) -> None:
        self.job, self.scope = job, Scope(job)
        self.learner = Loaded(job.learner)
        self.role = role or self._role()
        self.seed = derive(job.seed, job.learner.short_name, job.problem.short_name, job.claim)
        self.ledger = Ledger()
        self._loaded: dict[Plugin, Loaded] = {}
        self.top_price = 1.0
        scope, nature = self.scope, self.nature(job.nature)[0] if job.nature else None
        asked = self.learner.required | (nature.required if nature else set())
        # A constructor's `n` may mean the problem's `d`. To invent one would blame a sound learner.
        unrelated = {"d", "n", "N", "k"} - scope.rules.wanted
        self.open = scope.open_names(sizes_of(self.role) | (asked - unrelated))
        # A prefix of a match is then a match too, so every round of it can be judged.
        self.elastic = (
            "T" in self.open
            and self.role == "online"
            and isinstance(scope.statement, Always)
            and "T" not in self.learner.wanted | scope.rules.wanted
            and "T" not in scope.where.names | scope.grid.inputs
        )
        if self.elastic:
            self.open.remove("T")
        self._ceilings: list[Params] = []
        self._start = meter.steps

    def _role(self) -> str:
        scope = self.scope
        roles = roles_of(self.learner, scope.rules, self.job.protocol, scope.grid.names)
        able = [role for role, known in scope.ranges.items() if scope.measures <= known.keys()]
        for role in roles:
            if role in able:
                return role
        raise Misfit(
            f"{self.learner.name} is measured by {', '.join(scope.ranges[roles[0]])}. For a claim "
            f"about {' and '.join(sorted(scope.measures))} it needs {needs(LEARNER_METHODS, able)}."
        )

    @property
    def spent(self) -> float:
        return meter.steps - self._start

    @property
    def left(self) -> float:
        return self.job.budget - self.spent

    def open_budget(self) -> None:
        """Start to count. Contract checks come before this, and are free."""
        self._start = meter.steps

    @functools.cached_property
    def natures(self) -> list[tuple[Loaded, str]]:
        """The Nature that was asked for, or else every installed one with the right methods."""
        if self.job.nature:
            return [self.nature(self.job.nature)]
        fitting = []
        for name in registered("nature"):
            try:
                fitting.append(self.nature(Plugin.of("nature", name)))
            except Misfit:
                continue
            except ArenaError as error:
                self.ledger.note(f"The Nature {name} was left out. {error}")
        return fitting

    def nature(self, plugin: Plugin) -> tuple[Loaded, str]:
        """A Nature that a strategy names, and how it plays."""
        if plugin not in self._loaded:
            self._loaded[plugin] = Loaded(plugin)
        nature = self._loaded[plugin]
        return nature, nature_style(nature.name, nature.factory, self.role, self.job.protocol)

    def point_of(self, counterexample: Counterexample) -> dict[str, Any]:
        names = (*self.scope.grid.values, *self.open)
        return {name: counterexample.params[name] for name in names}

    def repriced(self, rung: Rung, price: float) -> Rung:
        learner = attrs.evolve(rung.setup.learner, price=price)
        return attrs.evolve(rung, setup=attrs.evolve(rung.setup, learner=learner))

    def rung(self, point: Params, rank: int = 0) -> Rung:
        """Raises `UsageError` if the problem, the claim or the learner rules the point out."""
        problem, params = self.scope.settle(point, self.open)
        values = numbers_of(problem, params, self.scope.statement.names)
        for name in sorted(self.scope.statement.names - self.scope.measures - values.keys()):
            if name != "T" or not self.elastic:
                raise UsageError(f"The claim reads {name}, which is no number here.")
        compiled = self.job.compiled and self.role == "online"
        entrant = self.learner.enter(problem, params, compiled=compiled)
        setup = Setup(problem, params, entrant, self.role)
        settled = {name: params[name] for name in point}
        return Rung(settled, setup, self.scope.statement.given(values), rank)

    def ranges(self, rung: Rung, rounds: int | None = None) -> dict[str, Any]:
        """What each measure can come to, in a match of that many rounds."""
        return ranges_at(rung.setup.problem, self.role, rounds or rung.setup.params.get("T", 1))

    @functools.cached_property
    def plan(self) -> list[tuple[Rung, bool]]:
        """The points that make sense, smallest first, and whether each is to be searched."""
        ladders = [self.scope.ladders[name] for name in self.open]
        sized = COUNTS.keys() | self.scope.grid.inputs | self.scope.where.names
        free = [i for i, n in enumerate(self.open) if n not in sized and self.role == "online"]
        steps = climb([len(each) for each in ladders], stream(self.seed, "ladders"), free)
        pairs = ((step, given) for step in steps for given in self.scope.grid.points())
        rungs: dict[str, tuple[Rung, bool]] = {}
        refusals: list[UsageError] = []
        for (indices, searched), given in itertools.islice(pairs, MOST_POINTS // 50):
            chosen = {n: each[i] for n, each, i in zip(self.open, ladders, indices, strict=True)}
            rank = sum(i for n, i in zip(self.open, indices, strict=True) if n not in ("T", "m"))
            try:
                rung = self.rung(given | chosen, rank)
                if isinstance(rung.statement, OnAverage):
                    rung.statement.span(self.ranges(rung))
                    checked("The bound", rung.statement.bound.value({}))
            except UsageError as error:
                refusals.append(error)
                if not self.open:
                    self.ledger.note(f"Left out {show_params(given)}: {error}")
                continue
            key = repr(rung.point)
            first, before = rungs.get(key, (rung, not rungs))
            rungs[key] = first, before or searched
        if not rungs:
            raise refusals[0]
        return list(rungs.values())

    def rungs(self) -> Iterator[Rung]:
        """The rungs to search, each with its price. Open sizes stop where they grow too dear."""
        refusals: list[UsageError] = []
        for rung, searched in self.plan:
            try:
                if not self._too_large(rung) and (ready := self.admit(rung)) and searched:
                    yield ready
            except UsageError as error:
                refusals.append(error)
        if len(refusals) == len(self.plan):
            raise refusals[0]

    def admit(self, rung: Rung) -> Rung:
        """The rung with the learner's price on it. Raises `UsageError` if the learner declines."""
        price, steps = priced(self, rung)
        self.top_price = max(self.top_price, price)
        if self.open and steps > max(self.job.budget / 400, 1000):
            self._ceilings.append({name: size for name, size in rung.sizes.items() if name != "T"})
            if len(self._ceilings) == 1:
                self.ledger.note(
                    f"Sizes stopped at {show_params(self._ceilings[0])}, where matches grow too "
                    "dear for this budget."
                )
        return self.repriced(rung, price)

    def _too_large(self, rung: Rung) -> bool:
        least = all(rung.point[name] == self.scope.ladders[name][0] for name in self.open)
        return not least and any(map(rung.reaches, self._ceilings))

    def counterexample(self, rung: Rung, case: Case, seed: int, **more: Any) -> Counterexample:
        literals = self.scope.rules.factory.literals
        params = {
            name: value
            for name, value in rung.setup.params.items()
            if name in literals or (isinstance(value, int | float) and not isinstance(value, bool))
        }
        if self.elastic and isinstance(case, tuple):
            params["T"] = len(case.y)
        return Counterexample(
            learner=self.job.learner,
            problem=self.job.problem,
            claim=self.job.claim,
            params=params,
            role=self.role,
            case=case,
            seed=seed,
            **more,
        )


def ranges_at(problem: Problem, role: str, T: int) -> dict[str, Any]:
    ranges = problem.ranges(role)
    if role != "online":
        return dict(ranges)
    return {"T": T} | {name: Interval(T * low, T * high) for name, (low, high) in ranges.items()}
