"""Filling constructors by argument name, from the parameters, the problem and the options."""

from __future__ import annotations

import copy
import functools
import inspect
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np

from arena.claims.parameters import COUNTS, Grid
from arena.model.errors import Misfit, UsageError, suggestion
from arena.model.labelled import LabelledProblem
from arena.model.players import OnlineLearner
from arena.model.problem import Problem
from arena.model.records import Params
from arena.protocols.learners import OnlineSeat
from arena.protocols.matches import learner_roles
from arena.protocols.seats import Entrant
from arena.runtime.adapters import is_adapter
from arena.runtime.compiled import compiled_entrant
from arena.runtime.plugins import Plugin

REQUIRED = inspect.Parameter.empty


class Loaded:
    """A plugin with its class, and the names and defaults of its constructor's arguments."""

    def __init__(self, plugin: Plugin) -> None:
        self.plugin, self.name = plugin, plugin.name
        self.factory = plugin.load()
        try:
            signature = inspect.signature(self.factory).parameters.values()
        except ValueError:
            raise Misfit(f"The constructor of {self.name} does not name its arguments.") from None
        self.arguments = {
            each.name: each.default
            for each in signature
            if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        }
        self.options = {} if is_adapter(self.factory) else plugin.options
        if not any(each.kind is each.VAR_KEYWORD for each in signature):
            known = self.arguments.keys() - {"rng", "problem"}
            for name in self.options.keys() - known:
                raise UsageError(f"{self.name} has no option {name!r}. {suggestion(name, known)}")

        for name, value in self.options.items():
            # Any text is true to Python, so `no` would switch it on.
            if isinstance(self.arguments.get(name), bool) and isinstance(value, str):
                raise UsageError(f"The option {name} is true or false, not {value!r}.")
            if isinstance(value, str) and value in COUNTS:
                raise UsageError(
                    f"An option is a constant. To pass {value}, give -p {name}={value}."
                )

    @property
    def wanted(self) -> frozenset[str]:
        """The arguments that parameters can fill."""
        return frozenset(self.arguments.keys() - self.options.keys() - {"rng", "problem"})

    @property
    def required(self) -> frozenset[str]:
        return frozenset(name for name in self.wanted if self.arguments[name] is REQUIRED)

    def enter(self, problem: Problem, params: Params, *, compiled: bool = False) -> Entrant:
        """The player at this problem. What the problem offers wins over a parameter's text."""
        arguments = {name: params[name] for name in self.wanted if name in params}
        arguments |= offered(problem, self.wanted)
        if "problem" in self.arguments:
            arguments["problem"] = problem
        if missing := sorted(self.required - arguments.keys()):
            prefix = "nature." * (self.plugin.kind == "nature")
            name, own = missing[0], next(iter(problem.params), None)
            alias = f" If it is the problem's {own}, give -p {name}={own}." if own else ""
            raise Misfit(
                f"The constructor of {self.name} needs {name!r}, which {problem.name} does not "
                f"supply.{alias} For a value of its own, give -o {prefix}{name}=..."
            )
        width = problem.domain.d if isinstance(problem, LabelledProblem) else 0
        entrant = Entrant(
            side="learner" if self.plugin.kind == "learner" else "nature",
            name=self.name,
            factory=self.factory,
            arguments={**arguments, **copy.deepcopy(self.options)},
            is_random="rng" in self.arguments,
            price=1 + width / 1000,
        )
        if compiled and isinstance(problem, LabelledProblem):
            return compiled_entrant(entrant, problem)
        return entrant


def offered(problem: Problem, names: Collection[str]) -> dict[str, Any]:
    """Those of `names` that the problem can supply. Only they are computed."""
    values = {name: getattr(problem, name) for name in problem.offers if name in names}
    if "d" in names and isinstance(problem, LabelledProblem):
        values.setdefault("d", problem.domain.d)
    return values


def numbers_of(problem: Problem, params: Params, names: Collection[str]) -> dict[str, float]:
    """The values that an expression over these names can read."""
    values = {**params, **offered(problem, set(names) - params.keys())}
    return {name: value for name, value in values.items() if isinstance(value, int | float)}


class Rules(Loaded):
    """A problem's class, which gives one problem for each setting of its parameters."""

    def __init__(self, plugin: Plugin) -> None:
        super().__init__(plugin)
        self._built: dict[str, Problem] = {}

    def grid(self, params: Params | None) -> Grid:
        return Grid.read(params or {}, self.factory.literals)

    def settle(self, grid: Grid, point: Params) -> tuple[Problem, dict[str, Any]]:
        """The problem at a point, and the parameters with defaults and expressions filled in."""
        defaults = {
            name: default
            for name, default in self.arguments.items()
            if default is not REQUIRED and default is not None and name not in grid.names
        }
        params = grid.derive({**point, **{n: v for n, v in defaults.items() if n not in point}})
        if missing := sorted(self.required - params.keys()):
            raise self._missing(grid, missing[0], params)
        problem = self._build({name: params[name] for name in self.arguments if name in params})
        extra = offered(problem, grid.inputs - params.keys())
        params = {n: v for n, v in grid.derive({**params, **extra}).items() if n not in extra}
        if missing := sorted(grid.names - params.keys()):
            raise self._missing(grid, missing[0], {**params, **extra})
        return problem, params

    def _missing(self, grid: Grid, name: str, params: Params) -> UsageError:
        if name not in grid.derived:
            return UsageError(f"{self.name} needs the parameter {name}. Give -p {name}=...")
        unknown = min(grid.derived[name].names - params.keys())
        return UsageError(
            f"{name}={grid.derived[name].text} reads {unknown!r}, which has no value. "
            f"Give -p {unknown}=..."
        )

    def _build(self, own: dict[str, Any]) -> Problem:
        if (key := repr(own)) not in self._built:
            if len(self._built) > 256:
                self._built.clear()
            problem = self._built[key] = self.factory(**own)
            vars(problem).update(name=self.plugin.short_name, params=own)
        return self._built[key]


def sizes_of(role: str) -> frozenset[str]:
    """The parameters that the protocol itself reads."""
    return frozenset({"online": ["T"], "accepts": ["m", "eps"]}.get(role, ["m"]))


def reject_unused(given: Iterable[str], used: Collection[str]) -> None:
    for name in given:
        if name not in used:
            raise UsageError(f"Nothing uses the parameter {name!r}. {suggestion(name, used)}")


def build_learner(
    learner: object,
    *,
    problem: LabelledProblem,
    rng: np.random.Generator,
    params: Params | None = None,
    options: Mapping[str, Any] | None = None,
) -> OnlineLearner:
    """Another plugin as a fresh online learner, for a learner that wraps one.

    It is built as the engine would build it, speaks the problem's labels, and has its answers
    checked. `params` add to the problem's own. Its attribute `rng` is the wrapped learner's
    generator, or None if that learner takes none.
    """
    loaded = _loaded(learner, tuple((options or {}).items()))
    learner_roles(loaded.name, loaded.factory, problem.name, ["online"], None)
    entrant = loaded.enter(problem, {**problem.params, **(params or {})})
    return OnlineSeat(entrant, problem, int(rng.integers(2**62)))


@functools.lru_cache(maxsize=16)
def _loaded(learner: object, options: tuple[tuple[str, Any], ...]) -> Loaded:
    return Loaded(Plugin.of("learner", learner, dict(options)))
