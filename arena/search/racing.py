"""Probabilistic claims: search for an instance, freeze it, and confirm it on fresh seeds.

Search is not evidence. A promising instance is given an e-process of its own, the j-th at level
alpha / (j (j + 1)), and only the trials after that moment count. The levels sum to alpha.
"""

from __future__ import annotations

import math

from arena.claims.claim import OnAverage
from arena.claims.evidence import EProcess, fewest_trials
from arena.claims.expressions import Condition
from arena.model.meter import meter
from arena.model.seeds import derive, stream
from arena.search.batches import in_turn
from arena.search.instances import Instances, explicit, simpler
from arena.search.jobs import Found, Strategy
from arena.search.stage import Rung, Stage
from arena.search.trials import Trials

_KEPT = 60
_SCREEN_STEPS = 1500


class Runner:
    """An instance in the race, with the mean of all its trials."""

    def __init__(self, trials: Trials, seed: int, search: str) -> None:
        claim = trials.rung.statement
        assert isinstance(claim, OnAverage)
        self.trials, self.search, self.claim = trials, search, claim
        self.bound, self._sign = claim.bound.value({}), 1 if claim.upper else -1
        self.count, self.steps = 0, 0.0
        self.test: EProcess | None = None
        self.seed = seed
        self._observations = trials.observations(seed)
        self.mean = self._squares = 0.0
        self.z = self.hope = self.fitness = -math.inf

    def freeze(self, seed: int, alpha: float) -> None:
        self.seed, self.test = seed, self.trials.test(alpha)
        self._observations = self.trials.observations(seed)

    def run(self, count: int, steps: float) -> None:
        before = meter.steps
        for _ in range(count):
            value = next(self._observations)
            self.count += 1
            change = value - self.mean
            self.mean += change / self.count
            self._squares += change * (value - self.mean)
            if self.test:
                meter.steps += 2
                self.test.add(value)
            if self.confirmed or meter.steps > before + steps:
                break
        self.steps += meter.steps - before
        scale = abs(self.bound) or 1e-3
        if isinstance(self.claim.quantity, Condition):
            spread = math.sqrt(max(self.bound * (1 - self.bound), 1e-6))
        else:
            spread = math.sqrt((self._squares + (scale / 4) ** 2) / self.count)
        excess, error = self._sign * (self.mean - self.bound), spread / math.sqrt(self.count)
        self.z = excess / error
        self.hope, self.fitness = (excess + 1.5 * error) / scale, (excess - error) / scale

    @property
    def confirmed(self) -> bool:
        return self.test is not None and self.test.refutes


class Race:
    def __init__(self, stage: Stage) -> None:
        self.stage, self.rng = stage, stream(stage.seed, "race")
        self.instances = Instances(stage, self.rng)
        self.runners: list[Runner] = []
        self._rungs: dict[Rung, None] = {}
        self._answers: set[bool] = set()
        self._tests = 0

    def search(self) -> None:
        """Raises `Found` with a confirmed instance, or returns when the budget is spent."""
        stage, rungs, explored, shared = self.stage, in_turn(self.stage), 0.0, 0.0
        while stage.left > (0 if stage.ledger.matches else -20_000):
            before = meter.steps
            if not self.runners or explored < self._share() * shared:
                if self.runners and self.rng.random() < 0.4:
                    self.enter(self._offspring())
                elif rung := next(rungs, None):
                    self._rungs[rung] = None
                    self.enter(self.instances.fresh(rung))
                else:
                    break
                explored += meter.steps - before
                shared += meter.steps - before
            else:
                leader = max(self.runners, key=lambda each: each.z)
                if leader.z < 0.7 or self.rng.random() < 0.2:
                    leader = max(self.runners, key=lambda each: each.hope)
                self.advance(leader)
                # While an instance looks guilty, its trials go nearly uninterrupted.
                shared += (meter.steps - before) * (0.1 if leader.test and leader.z > 2.5 else 1)
        self._report()

    def _share(self) -> float:
        """The part of the work that goes to new instances. A large budget is for confirming."""
        return min(
            0.6 if self.stage.left > self.stage.job.budget / 2 else 0.4,
            2e6 / (self.stage.spent + 1) + 0.05,
        )

    def _offspring(self) -> Trials | None:
        """A variation on one of the best, or the same Nature at a neighbouring rung."""
        ranked = sorted(self.runners, key=lambda each: -each.fitness)
        parent = ranked[min(len(ranked), int(self.rng.geometric(0.3))) - 1].trials
        if self.rng.random() < 0.5:
            return self.instances.varied(parent)
        here = parent.rung.point

        def distance(rung: Rung) -> float:
            pairs = ((rung.point[name], here[name]) for name in self.stage.open)
            return sum(abs(math.log(a / b)) for a, b in pairs if a * b > 0)

        near = sorted(self._rungs, key=distance)[:6]
        rung = near[self.rng.integers(len(near))] if near else parent.rung
        if isinstance(parent.case, Strategy):
            return self.instances.ready(
                rung, Strategy(parent.case.nature, int(self.rng.integers(2**48)))
            )
        return self.instances.fresh(rung)

    def enter(self, trials: Trials | None) -> Runner | None:
        if trials is None:
            return None
        ledger = self.stage.ledger
        runner = Runner(trials, int(self.rng.integers(2**48)), ledger.search)
        rare = isinstance(runner.claim.quantity, Condition) and min(runner.bound, 1 - runner.bound)
        if not self._run(
            runner, int(min(40, 4 + 1 / max(rare, 0.01))) if rare else 3, _SCREEN_STEPS
        ):
            return None
        if (owed := getattr(trials.instance, "owed", None)) is not None:
            self._answers.add(owed)
        span = runner.claim.span(self.stage.ranges(trials.rung))
        if (
            fewest_trials(runner.bound, span, runner.claim.upper, self.stage.job.alpha / 2)
            * runner.steps
            / runner.count
            < self.stage.job.budget / 2
        ):
            ledger.tried(trials.rung.setup.params)
        self.runners.append(runner)
        if len(self.runners) > 2 * _KEPT:
            by_hope = sorted(self.runners, key=lambda each: -each.hope)[: _KEPT // 2]
            by_fitness = sorted(self.runners, key=lambda each: -each.fitness)[: _KEPT // 2]
            self.runners = list(dict.fromkeys(by_fitness + by_hope))
        return runner

    def _run(self, runner: Runner, count: int, steps: float) -> bool:
        ledger, before = self.stage.ledger, runner.steps
        ledger.search = runner.search
        with self.instances.excusing(runner.trials.rung, runner.trials.case):
            runner.run(count, steps)
            ledger.steps[runner.search] += int(runner.steps - before)
            return True
        return False

    def _freeze(self, runner: Runner) -> None:
        j = self._tests = self._tests + 1
        seed = derive(self.stage.seed, "confirm", j, runner.seed)
        runner.freeze(seed, self.stage.job.alpha / (j * (j + 1)))

    def advance(self, runner: Runner) -> None:
        if runner.test is None and runner.z > 2:
            self._freeze(runner)
        steps = max(_SCREEN_STEPS, min(self.stage.left, self.stage.job.budget / 50))
        if not self._run(runner, max(8, runner.count // 3), steps):
            self.runners.remove(runner)
        elif runner.confirmed:
            raise self._found(self._simplest(runner))

    def confirm(self, runner: Runner, steps: float) -> bool:
        """Stay with one instance until it is confirmed or stops looking like a violation."""
        self._freeze(runner)
        stop = meter.steps + steps
        while meter.steps < stop and runner.z > -0.5 + runner.count**0.25 / 4:
            if not self._run(runner, max(8, runner.count // 3), stop - meter.steps):
                return False
            if runner.confirmed:
                return True
        return False

    def retry(self, trials: Trials | None) -> None:
        """Try a saved instance before any other."""
        runner = self.enter(trials)
        if runner and self.confirm(runner, self.stage.job.budget / 2):
            raise self._found(runner)

    def _simplest(self, runner: Runner) -> Runner:
        """A simpler instance replaces the confirmed one only if it is confirmed too."""
        each_try = 2 * runner.steps + 5000
        stop, search = meter.steps + 150_000, runner.search
        order = {rung: i for i, rung in enumerate(self._rungs)}
        here = order.get(runner.trials.rung, 0)
        smaller = [r for r in self.runners if r.z > 1 and order.get(r.trials.rung, here) < here]
        for other in sorted(smaller, key=lambda each: order[each.trials.rung])[:4]:
            if meter.steps < stop and self.confirm(other, each_try):
                runner = other
                break
        cases = simpler(runner.trials)
        while meter.steps < stop and (case := next(cases, None)) is not None:
            plainer = self.enter(self.instances.ready(runner.trials.rung, case))
            if plainer and self.confirm(plainer, each_try):
                runner, cases = plainer, simpler(plainer.trials)
        self.stage.ledger.search = search
        return runner

    def _found(self, runner: Runner) -> Found:
        assert runner.test is not None
        trials, test = runner.trials, runner.test
        return Found(
            self.stage.counterexample(
                trials.rung, explicit(trials), runner.seed, trials=test.trials, alpha=test.alpha
            )
        )

    def _report(self) -> None:
        ledger = self.stage.ledger
        if self.runners:
            best = max(self.runners, key=lambda each: each.fitness)
            ledger.approach(best.fitness, best.mean, best.bound, best.trials.rung.setup.params)
            if best.z > 2:
                ledger.note(
                    f"One instance averaged {best.mean:.4g} against {best.bound:.4g} over "
                    f"{best.count:,} trials, which is suspect but no proof. Raise --budget."
                )
        if len(self._answers) == 1:
            side = "far from" if True in self._answers else "with"
            ledger.note(f"No distribution {side} the property was played.")
