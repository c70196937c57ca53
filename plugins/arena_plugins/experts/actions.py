from __future__ import annotations

import collections
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from arena import (
    Array,
    Box,
    BrokenPromise,
    Integers,
    LearnerSide,
    NatureSide,
    Protocol,
    Simplex,
    check_size,
)
from arena_plugins.convex.signs import HORIZONS, hard_signs, proposed_rounds
from arena_plugins.option_checks import check_count, check_up_to


class _Bets(Simplex):
    def check(self, value: Any, /) -> Array:
        if isinstance(value, (int, np.integer)):
            raise BrokenPromise(
                f"{value} is one action, where {self.n} probabilities are due. "
                "A learner that draws its action plays --problem drawn-actions"
            )
        return Simplex.check(self, value)


class Actions(Protocol):
    """Spread a bet over N actions, and then see the loss of each, in [0,1].

    `regret` is to the best action, and `shifting_regret` to the best sequence of actions with at
    most `switches` changes. `variation` sums the squared range of each change in the losses.

    Given `top`, it also keeps each action's regret R and sum of squared regrets V. Their means over
    the `top` actions with the largest R − penalty·V are `quantile_regret` and `quantile_variance`.
    """

    methods = ("act", "observe")
    ladders: ClassVar[Mapping[str, Sequence[float]]] = {
        "T": HORIZONS,
        "N": (2, 3, 4, 9, 65, 257),
        "switches": (1, 2, 3, 5, 8),
        "top": (1, 2, 3, 8),
    }

    def __init__(
        self,
        T: int,
        N: int = 2,
        switches: int | None = None,
        top: int | None = None,
        penalty: float | None = None,
    ) -> None:
        self.T, self.N, self.bets, self.box = T, N, _Bets(N), Box(N)
        self.switches = min(T - 1, check_count("switches", switches or 0))
        self.top = None if top is None else check_count("top", top, 1, N)
        self.penalty = check_up_to("penalty", penalty or 0)
        check_size("The table of shifting comparators", self.switches + 1, N)
        self.least = np.zeros((self.switches + 1, N))
        """At [j, i], the least loss of a sequence that ends on i after at most j switches."""
        self.variances, self.latest = np.zeros(N), np.zeros(N)
        self.loss = self.variation = 0.0

    def round(self, nature: NatureSide, learner: LearnerSide) -> None:
        p = learner.ask("act", self.bets)
        losses = nature.move("losses", self.box)
        self.score(p, losses)
        learner.tell("observe", losses)

    def score(self, p: Array, losses: Array) -> None:
        loss, change, least = float(p.dot(losses)), losses - self.latest, self.least
        self.loss += loss
        self.variation += float(change[change.argmax()] - change[change.argmin()]) ** 2
        self.latest = losses
        if self.switches:
            least[1:] = np.minimum(least[1:], least[:-1].min(axis=1, keepdims=True))
        least += losses
        if self.top:
            self.variances += (loss - losses) ** 2

    def measures(self) -> dict[str, float]:
        best, shifting = self.least[0].min(), self.least[-1].min()
        measures = {
            "loss": self.loss,
            "best_loss": best,
            "regret": self.loss - best,
            "shifting_regret": self.loss - shifting,
            "variation": self.variation,
        }
        if self.top:
            regrets = self.loss - self.least[0]
            order = np.lexsort((self.variances, self.penalty * self.variances - regrets))
            measures["quantile_regret"] = regrets[order[: self.top]].mean()
            measures["quantile_variance"] = self.variances[order[: self.top]].mean()
        return measures

    def ranges(self) -> dict[str, tuple[float, float]]:
        total, either = (0, self.T), (-self.T, self.T)
        return {
            **dict.fromkeys(("loss", "best_loss"), total),
            **dict.fromkeys(("regret", "shifting_regret"), either),
            "variation": (0, 4 * self.T),
            **({"quantile_regret": either, "quantile_variance": total} if self.top else {}),
        }

    def propose(self, rng: np.random.Generator) -> dict[str, list[Array]]:
        """A duel of two camps, one good action at a time, one bad one in turn, or noise."""
        T = proposed_rounds(self.T, self.N)
        kind, actions, rounds = rng.random(), np.arange(self.N), np.arange(T)[:, None]
        if kind < 0.55:
            camp = actions < rng.choice([1, self.top or 1, self.N // 2])
            losses = (1 + np.outer(hard_signs(rng, T), np.where(camp, 1, -1))) / 2
        elif kind < 0.8:
            reigns = 1 + (self.switches or rng.integers(3))
            ends = rng.dirichlet(np.full(reigns, rng.choice([1, 100]))).cumsum() * T
            losses = actions != ends.searchsorted(rounds) % self.N
        elif kind < 0.9:
            losses = actions == rounds % self.N
        else:
            losses = rng.random((T, self.N)) < 0.5
        return {"losses": list(losses.astype(float))}

    def position(self) -> Hashable:
        if self.top:
            return None
        return (self.least - self.least[0].min()).tobytes(), (
            self.latest - self.latest[0]
        ).tobytes()

    def room(self) -> float:
        """0 when all are level. One action far behind costs less than many a little behind."""
        return -float(np.log1p(self.least[0] - self.least[0].min()).sum())


class DrawnActions(Actions):
    """As `actions`, but Nature moves first, and the learner then chooses one action unseen.

    The loss is that action's, so a randomised learner's bound is a claim about `E[regret]`.
    """

    methods = ("choose", "observe")

    def round(self, nature: NatureSide, learner: LearnerSide) -> None:
        losses = nature.move("losses", self.box)
        action = learner.ask("choose", Integers(0, self.N - 1))
        self.score(np.eye(1, self.N, action)[0], losses)
        learner.tell("observe", losses)


class DelayedActions(Actions):
    """As `actions`, but the losses of round t are shown only at the end of round t + `delay`."""

    ladders: ClassVar[Mapping[str, Sequence[float]]] = {
        **Actions.ladders,
        "delay": (1, 0, 2, 5, 16),
    }

    def __init__(
        self,
        T: int,
        N: int = 2,
        delay: int = 1,
        switches: int | None = None,
        top: int | None = None,
        penalty: float | None = None,
    ) -> None:
        super().__init__(T, N, switches, top, penalty)
        self.delay, self.waiting = check_count("delay", delay), collections.deque[Array]()

    def round(self, nature: NatureSide, learner: LearnerSide) -> None:
        p = learner.ask("act", self.bets)
        self.waiting.append(nature.move("losses", self.box))
        self.score(p, self.waiting[-1])
        if len(self.waiting) > self.delay:
            learner.tell("observe", self.waiting.popleft())

    def propose(self, rng: np.random.Generator) -> dict[str, list[Array]]:
        """Often a duel whose lead peaks a delay before the middle of the next block."""
        if rng.random() < 0.5:
            return super().propose(rng)
        block = int((self.delay + 1) * rng.uniform(2, 3))
        turns = (np.arange(proposed_rounds(self.T, self.N))[:, None] + block // 2) // block
        return {"losses": list(1.0 * ((turns + np.arange(self.N)) % 2))}

    def position(self) -> Hashable:
        position = super().position()
        return position and (position, *(losses.tobytes() for losses in self.waiting))
