"""A claim against a problem, before any learner is involved: its names and its open parameters."""

from __future__ import annotations

import itertools
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from arena.claims.claim import parse_claim
from arena.claims.expressions import Condition, condition, syntax
from arena.claims.parameters import COUNTS, checked
from arena.model.errors import Unfit, UsageError, suggestion
from arena.model.labelled import LabelledProblem
from arena.model.problem import Problem
from arena.model.records import Params
from arena.runtime.casting import Rules, numbers_of, sizes_of
from arena.search.jobs import Job
from arena.search.ladders import LADDERS


class Scope:
    def __init__(self, job: Job) -> None:
        self.statement = parse_claim(job.claim)
        self.where = condition(syntax(job.where)) if job.where else Condition("", ())
        self.rules = Rules(job.problem)
        self.grid = self.rules.grid(job.params)
        self.ladders: Mapping[str, Sequence[float]] = {**LADDERS, **self.rules.factory.ladders}
        self.read = self.statement.names | self.where.names | self.grid.inputs
        self.example = self._some_problem()
        self.ranges = {role: self.example.ranges(role) for role in self.example.roles}
        self.measures = self.statement.names & {m for each in self.ranges.values() for m in each}
        self._check_names()

    @property
    def used(self) -> frozenset[str]:
        """The parameters that matter whoever plays."""
        sizes = (
            sizes_of(role) for role, known in self.ranges.items() if self.measures <= known.keys()
        )
        return self.read.union(self.rules.wanted, *sizes) - self.measures

    def open_names(self, needed: Collection[str]) -> list[str]:
        """The parameters for the search to choose, given what else is `needed`."""
        factory, arguments = self.rules.factory, self.rules.arguments
        from_file = bool(self.grid.names & set(factory.literals))
        supplied = {name for name in factory.offers if from_file or name not in arguments}
        if issubclass(factory, LabelledProblem) and "d" not in arguments:
            supplied.add("d")
        own = [
            name
            for name, default in arguments.items()
            if default is not None or name in factory.offers
        ]
        names = dict.fromkeys([*own, *sorted(self.read.union(needed))])
        return [n for n in names if n in self.ladders and n not in self.grid.names | supplied]

    def settle(self, point: Params, free: Collection[str]) -> tuple[Problem, dict[str, Any]]:
        """The problem and all parameters at a point. Raises `Unfit` outside the precondition.

        A `free` parameter that the precondition bounds is moved onto its bound, where claims are
        tightest.
        """
        point = dict(point)
        for _ in range(len(self.where.comparisons) + 1):
            problem, params = self.rules.settle(self.grid, point)
            values = numbers_of(problem, params, self.where.names)
            comparisons = (Condition("", (c,)) for c in self.where.comparisons)
            failing = next((c.comparisons[0] for c in comparisons if not c.admits(values)), None)
            if failing is None:
                return problem, params
            for side, other, sign in (
                (failing.large, failing.small, 1),
                (failing.small, failing.large, -1),
            ):
                if side.name and side.name in free and side.name not in other.names:
                    limit = other.value(values)
                    point[side.name] = _just_inside(side.name, limit, sign, failing.strict)
                    break
        raise Unfit(f"No parameters that were tried meet the precondition {self.where.text}.")

    def _some_problem(self) -> Problem:
        """Any one problem of the family, to ask about its measures."""
        refusals = []
        for point in itertools.islice(self._small_points(), 500):
            try:
                return self.rules.settle(self.grid, point)[0]
            except UsageError as error:
                refusals.append(error)
        raise refusals[0]

    def _small_points(self) -> Iterator[dict[str, Any]]:
        names = self.open_names(())
        ladders = [self.ladders[name] for name in names]
        for depth in range(max(map(len, ladders), default=1)):
            for given in itertools.islice(self.grid.points(), 50):
                spread = itertools.product(*({0, depth} for _ in names))
                for indices in sorted(spread, key=sum):
                    chosen = (
                        each[min(i, len(each) - 1)]
                        for each, i in zip(ladders, indices, strict=True)
                    )
                    yield given | dict(zip(names, chosen, strict=True))

    def _check_names(self) -> None:
        measures = {name for each in self.ranges.values() for name in each}
        numbers = numbers_of(self.example, self.example.params, ())
        known = {*numbers, *self.ladders, *self.example.offers, *self.grid.names}
        for name in sorted(self.grid.names & measures):
            raise UsageError(f"{name} is a measure, and cannot be set as a parameter.")
        for name in sorted(self.read - known - self.measures):
            if name in measures:
                raise UsageError(f"A precondition or a parameter cannot read the measure {name}.")
            raise UsageError(
                f"{name!r} is neither a measure of {self.rules.name} nor a parameter. "
                f"{suggestion(name, measures | self.rules.wanted | self.grid.names)} "
                f"To make it a parameter, give -p {name}=..."
            )
        if self.measures & (self.where.names | self.grid.inputs):
            raise UsageError("A precondition or a parameter cannot read a measure.")
        if not self.measures:
            raise UsageError(
                f"The claim names no measure. Those of {self.rules.name} are "
                f"{', '.join(sorted(measures))}."
            )
        if not any(self.measures <= each.keys() for each in self.ranges.values()):
            raise UsageError(f"No one match measures {' and '.join(sorted(self.measures))}.")
        bound = getattr(self.statement, "bound", None)
        if bound and bound.names & measures:
            raise UsageError("The bound on E[...] or P[...] cannot read a measure. Move it inside.")


def _just_inside(name: str, limit: float, sign: int, strict: bool) -> float:
    """The nearest value above the limit, or below it if `sign` is -1."""
    if name not in COUNTS:
        return checked(name, limit + sign * strict * abs(limit) / 100)
    whole = math.floor(sign * limit + 1e-9) + 1 if strict else math.ceil(sign * limit - 1e-9)
    return checked(name, sign * whole)
