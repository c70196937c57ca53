"""Where statistical and probabilistic searches get their instances: new, varied, or simpler."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from arena.claims.claim import Always
from arena.claims.expressions import Condition
from arena.claims.parameters import show_params
from arena.model.concepts import ConceptClass
from arena.model.distributions import FiniteDistribution
from arena.model.errors import BrokenPromise, Fault, Overrun, Undecided, UsageError
from arena.model.labelled import LabelledProblem
from arena.model.meter import meter
from arena.model.numbers import is_fine_grained
from arena.model.records import Moves, Params
from arena.model.unlabelled import DistributionProblem
from arena.protocols.sources import Source
from arena.runtime.plugins import Plugin
from arena.search.jobs import Case, Strategy
from arena.search.methods.climbing import mutate
from arena.search.probes import some_instance
from arena.search.repeats import symbols
from arena.search.stage import Rung, Stage
from arena.search.trials import Trials

_STORED_NUMBERS = 50_000


class Instances:
    """Each method returns None for an instance that turned out not to be certainly legal."""

    def __init__(self, stage: Stage, rng: np.random.Generator) -> None:
        self.stage, self.rng = stage, rng
        self._natures = [nature.plugin for nature, _ in stage.natures]
        self._turns: dict[Rung, int] = {}
        # A dearer match cannot be repeated often enough to confirm anything.
        self._steps = math.inf if stage.job.nature else max(stage.job.budget / 20, 20_000)
        self._ceilings: dict[Plugin, list[Params]] = {}

    def fresh(self, rung: Rung) -> Trials | None:
        """The problem's own proposals take turns with the Natures."""
        turn = self._turns[rung] = self._turns.get(rung, int(self.rng.integers(1000))) + 1
        if self._natures and (
            self.stage.job.nature or turn % (2 + (self.stage.role != "online")) == 0
        ):
            for nature in [self._natures[i] for i in self.rng.permutation(len(self._natures))]:
                if trials := self.ready(rung, Strategy(nature, int(self.rng.integers(2**48)))):
                    return trials
            return None
        self.stage.ledger.search = "proposals"
        meter.steps += 40
        with contextlib.suppress(BrokenPromise, Undecided, UsageError):
            if self.stage.role == "online":
                return self.ready(rung, self._phased(rung))
            return self.ready(rung, some_instance(rung, self.rng, _scale(rung)))
        return None

    def _phased(self, rung: Rung) -> Moves:
        problem, T, rng = rung.setup.problem, rung.setup.params["T"], self.rng
        assert isinstance(problem, LabelledProblem)
        menu = problem.propose(rng, int(rng.choice([2, 4, T + 1])))
        first, second = (rng.integers(len(menu.y), size=rng.choice([1, 2, T])) for _ in range(2))
        return menu.take(
            np.where(np.arange(T) < rng.integers(T + 1), np.resize(first, T), np.resize(second, T))
        )

    def varied(self, parent: Trials) -> Trials | None:
        if self.stage.job.nature:
            return self.fresh(parent.rung)
        self.stage.ledger.search = "mutation"
        meter.steps += 20
        problem, case = parent.rung.setup.problem, explicit(parent)
        if isinstance(problem, DistributionProblem):
            return self.ready(parent.rung, problem.near(parent.instance.p, self.rng))
        assert isinstance(problem, LabelledProblem)
        if isinstance(case, FiniteDistribution):
            target = problem.witness(parent.instance.state)
            return self.ready(parent.rung, self._near(problem, case, target))
        if self.stage.role == "online" and parent.last and parent.last.transcript:
            moves = Moves(parent.last.transcript.X, parent.last.transcript.y)
            if isinstance(case, Moves):
                moves = mutate(problem, moves, moves, parent.last.witness, self.rng)
            return self.ready(
                parent.rung, moves.take(np.arange(parent.rung.setup.params["T"]) % len(moves.y))
            )
        return self.fresh(parent.rung)

    def _near(
        self, problem: LabelledProblem, P: FiniteDistribution, target: Any
    ) -> FiniteDistribution:
        X, y, weights, rng = P.X.copy(), P.y.copy(), P.weights.copy(), self.rng
        i, kind = int(rng.integers(len(y))), rng.integers(4)
        if kind == 0:
            weights[i] *= np.exp(rng.normal() * rng.choice([0.05, 0.7]))
        elif kind == 1:
            weights[weights.argmax()] *= np.exp(rng.normal() * 0.5)
        else:
            x = problem.domain.near(X[i], rng)
            if kind == 2:
                weights[i] /= 2
                X, y, weights, i = (
                    np.r_[X, X[i : i + 1]],
                    np.r_[y, y[i]],
                    np.r_[weights, weights[i]],
                    -1,
                )
            X[i] = x
            if isinstance(problem, ConceptClass):
                y[i] = target.predict(x[None])[0]
        return FiniteDistribution(X, y, weights)

    def ready(self, rung: Rung, case: Case) -> Trials | None:
        asked_for = self.stage.job.nature is not None
        if isinstance(case, Strategy):
            if any(rung.reaches(each) for each in self._ceilings.get(case.nature, ())):
                return None
            self.stage.ledger.search = case.nature.name
        meter.steps += 5
        with self.excusing(rung, case), contextlib.suppress(BrokenPromise):
            trials = Trials(self.stage, rung, case, self._steps)
            source = trials.instance
            if isinstance(source, Source) and not asked_for:
                # Scoring on another distribution is no PAC learning, and would refute any claim.
                if source.scored is not source:
                    raise UsageError
                if (
                    source.support
                    and len(source.support.y) <= 512
                    and is_fine_grained(source.support.X)
                ):
                    return None
            return trials
        return None

    @contextlib.contextmanager
    def excusing(self, rung: Rung, case: Case) -> Iterator[None]:
        """An installed Nature that fails is left out. One that was asked for is blamed."""
        ledger = self.stage.ledger
        try:
            yield
        except Undecided:
            ledger.unjudged += 1
        except Overrun:
            assert isinstance(case, Strategy)
            if case.nature not in self._ceilings:
                ledger.note(
                    f"The Nature {case.nature.name} stopped at {show_params(rung.sizes)}, where "
                    "its matches grow too dear for this budget."
                )
            self._ceilings.setdefault(case.nature, []).append(rung.sizes)
        except UsageError as error:
            if str(error) and (self.stage.job.nature or not isinstance(case, Strategy)):
                ledger.refusal = ledger.refusal or error
        except Fault as fault:
            if self.stage.job.nature or not isinstance(case, Strategy):
                raise
            ledger.note(f"The Nature {case.nature.name} was left out. {fault}")
            self._natures = [each for each in self._natures if each is not case.nature]


def explicit(trials: Trials) -> Case:
    """A Nature's distribution as plain numbers, if it is finite and small enough to store."""
    source = trials.instance
    if not isinstance(trials.case, Strategy) or source is None:
        return trials.case
    if not isinstance(source, Source):
        return source.p if source.p.size <= _STORED_NUMBERS else trials.case
    small = source.support and source.support.X.size <= _STORED_NUMBERS and source.scored is source
    return source.distribution if small else trials.case


def simpler(trials: Trials) -> Iterator[Case]:
    problem, case = trials.rung.setup.problem, explicit(trials)
    if isinstance(problem, DistributionProblem) and isinstance(case, np.ndarray):
        yield from (
            p
            for p in problem.simpler(case)
            if len(np.unique(p.round(12))) < len(np.unique(case.round(12)))
        )
    elif isinstance(case, FiniteDistribution):
        assert isinstance(problem, LabelledProblem)
        P = merged(case)
        order = np.argsort(-P.weights, kind="stable")
        count = len(order)
        for kept in sorted({1, 2, 3, count // 4, count // 2, count - 1} & set(range(1, count))):
            yield FiniteDistribution(P.X[order[:kept]], P.y[order[:kept]], P.weights[order[:kept]])
        for i in range(count - 1) if count <= 8 else ():
            rest = np.delete(order, i)
            yield FiniteDistribution(P.X[rest], P.y[rest], P.weights[rest])
        if np.ptp(P.weights) > 1e-12:
            yield FiniteDistribution(P.X, P.y)


def merged(P: FiniteDistribution) -> FiniteDistribution:
    """The same distribution, with each example listed once."""
    names = symbols(Moves(P.X, P.y))
    _, first = np.unique(names, return_index=True)
    return FiniteDistribution(P.X[first], P.y[first], np.bincount(names, P.weights))


def _scale(rung: Rung) -> float:
    """The risk that the claim is about: the eps of `risk > eps`, or failing that 1/m."""
    claim = rung.statement
    inner = claim.condition if isinstance(claim, Always) else claim.quantity
    sides = (
        [s for c in inner.comparisons for s in (c.small, c.large)]
        if isinstance(inner, Condition)
        else []
    )
    constants = [side.value({}) for side in sides if not side.names]
    return next((each for each in constants if 0 < each < 1), 1 / (rung.setup.params["m"] + 1))
