"""Checks of the learner's contract that no single match can make. They come before any search.

Only a difference in behaviour is a fault. A class attribute that changes may be a harmless cache,
so such changes serve only to name the cause.
"""

from __future__ import annotations

import contextlib
import random
import sys
import types
from collections.abc import Callable, Iterator

import numpy as np

from arena.model.errors import BrokenPromise, Fault, Undecided, UsageError
from arena.model.labelled import LabelledProblem
from arena.model.numbers import TOLERANCE, Array
from arena.model.records import Match, Moves
from arena.model.seeds import derive, stream
from arena.protocols.copies import Uncopyable, snapshot
from arena.protocols.learners import OnlineSeat
from arena.protocols.seats import place
from arena.search.jobs import Found
from arena.search.probes import play_moves, probe, some_moves
from arena.search.stage import Rung, Stage

_ROUNDS = 24
_REPEATS = 6
_PURE = "predict does not learn"
_TWICE = "played the same match twice, with the same seed, differently"
_GLOBAL_GENERATORS = ("numpy.random", "random")


class Contract:
    """Build this before the learner first plays, while nothing that it shares has changed."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self._shared = _shared_state(stage.learner.factory)
        self._first: tuple[Callable[[], Array | Match], Array] | None = None

    def check(self) -> None:
        stage, checks = self.stage, self.stage.ledger.checks
        checks[_PURE] = "passed" if stage.role in ("online", "fit") else "it has no `predict`"
        small = [rung for rung, _ in stage.plan[:7]]
        for rung in dict.fromkeys([small[len(small) // 2], small[0], small[-1]]):
            for repeat in range(_REPEATS):
                with contextlib.suppress(BrokenPromise, Undecided, UsageError):
                    self._same_seed_same_match(rung, repeat)
                    if stage.role == "online":
                        self._online(rung, repeat)
        names = (
            "outputs in range and not NaN",
            "inputs left alone",
            "the same seed gives the same match",
            "no state shared between instances",
        )
        checks.update(dict.fromkeys(names, "passed" if self._first else "no small match was legal"))
        checks[_PURE] = checks.pop(_PURE)

    def recheck(self) -> None:
        """After a whole search, the first match must still go as it did."""
        if self._first and not _same(_behaviour(self._first[0]()), self._first[1]):
            raise self.unrepeatable("played the same match differently after many others")

    def _same_seed_same_match(self, rung: Rung, repeat: int) -> None:
        play = probe(self.stage, rung, ("contract", repeat), _ROUNDS)
        first = play()
        before = _behaviour(first)
        self._first = self._first or (play, before)
        if self.stage.role == "fit" and not all(_same(_behaviour(first), before) for _ in range(6)):
            raise self._fault(
                "returned a hypothesis that gave two different answers on the same X. Its "
                "`predict` must be a function of X alone: draw any coins in `fit`."
            )
        # Foreign coins may show in the answers only now and then.
        for _ in range(8 if set(self._changed()) & set(_GLOBAL_GENERATORS) else 1):
            if not _same(_behaviour(play()), before):
                raise self.unrepeatable(_TWICE)
        if self.stage.role != "online":
            probe(self.stage, rung, ("other", repeat), _ROUNDS)()
            if not _same(_behaviour(first), before):
                raise self.unrepeatable("changed one instance's answer when another was trained")

    def _online(self, rung: Rung, repeat: int) -> None:
        problem, entrant = rung.setup.problem, rung.setup.learner
        assert isinstance(problem, LabelledProblem)
        rng, seed = stream(self.stage.seed, "online", repeat), derive(self.stage.seed, repeat)
        moves, others = some_moves(rung, rng, _ROUNDS), some_moves(rung, rng, _ROUNDS)
        with self._finding(rung, seed):
            alone = play_moves(rung, moves, seed)
            play_moves(rung, others, seed)

        def beside_another(learner: OnlineSeat, t: int) -> None:
            if t in (len(alone) // 3, len(alone) // 2):
                play_moves(rung, others, seed)

        def after_other_questions(learner: OnlineSeat, t: int) -> None:
            for x in moves.X[rng.integers(len(alone), size=2)]:
                learner.predict(x)

        if not self._undisturbed(OnlineSeat(entrant, problem, seed), moves, alone, beside_another):
            raise self.unrepeatable("played differently while a second instance was playing")
        if entrant.is_random and _draws_coins(OnlineSeat(entrant, problem, seed), moves, seed):
            self.stage.ledger.checks[_PURE] = "it draws from `rng`, so its answers may vary"
        elif not self._undisturbed(
            OnlineSeat(entrant, problem, seed), moves, alone, after_other_questions
        ):
            # Foreign coins that seldom matter would look the same.
            if not all(_same(play_moves(rung, moves, seed), alone) for _ in range(32)):
                raise self.unrepeatable(_TWICE)
            raise self._fault(
                "learns in `predict`: extra calls to it changed later predictions. Change state, "
                "round counters included, only in `update`.",
                "predict",
            )

    def _undisturbed(
        self,
        learner: OnlineSeat,
        moves: Moves,
        expected: Array,
        disturb: Callable[[OnlineSeat, int], None],
    ) -> bool:
        predictions = []
        try:
            for t, (x, y) in enumerate(zip(moves.X, moves.y.tolist(), strict=True)):
                disturb(learner, t)
                predictions.append(learner.predict(x))
                learner.update(x, y)
        except Fault:
            # The same moves raised nothing when the learner was left alone.
            return False
        return _same(np.array(predictions), expected)

    @contextlib.contextmanager
    def _finding(self, rung: Rung, seed: int) -> Iterator[None]:
        try:
            yield
        except Fault as fault:
            assert fault.moves is not None
            raise Found(self.stage.counterexample(rung, fault.moves, seed), fault) from None

    def _changed(self) -> list[str]:
        now = _shared_state(self.stage.learner.factory)
        return [name for name, state in now.items() if state != self._shared.get(name)]

    def unrepeatable(self, deed: str) -> Fault:
        changed = self._changed()
        shared = [name for name in changed if name not in _GLOBAL_GENERATORS]
        if shared:
            cause = (
                f"It shares state between instances, in {', '.join(shared[:3])}. Create that in "
                "`__init__`, as an attribute of `self`."
            )
        elif changed:
            cause = (
                f"It uses the global randomness of `{changed[0]}`. Take an argument `rng` in the "
                "constructor, and draw only from that."
            )
        else:
            cause = (
                "It uses randomness that is not `rng`, or a clock, or shares state between "
                "instances. Take an argument `rng` in the constructor, and keep state on `self`."
            )
        return self._fault(f"{deed}. {cause}")

    def _fault(self, text: str, method: str | None = None) -> Fault:
        factory = self.stage.learner.factory
        functions = [getattr(factory, method)] if method else _functions(factory)
        codes = [each.__code__ for each in functions if hasattr(each, "__code__")]
        where = place([(code.co_filename, code.co_firstlineno) for code in reversed(codes)])
        return Fault("learner", f"{where}{factory.__name__} {text}", "contract")


def _draws_coins(learner: OnlineSeat, moves: Moves, seed: int) -> bool:
    learner.play(*moves)
    assert learner.rng is not None
    spawned = getattr(learner.rng.bit_generator.seed_seq, "n_children_spawned", 0)
    return bool(spawned) or learner.rng.random() != np.random.default_rng(seed).random()


def _behaviour(outcome: Array | Match) -> Array:
    if not isinstance(outcome, Match):
        return outcome
    if outcome.transcript is None:
        return np.array(outcome.answer, dtype=float)
    X = outcome.transcript.X
    return np.append(outcome.answer.predict(X), outcome.measures["risk"])


def _same(first: Array, second: Array) -> bool:
    return bool(np.allclose(first, second, rtol=TOLERANCE, atol=TOLERANCE))


def _functions(factory: type) -> list[types.FunctionType]:
    members = (each for owner in factory.__mro__ for each in vars(owner).values())
    return [each for each in members if isinstance(each, types.FunctionType)]


def _shared_state(factory: type) -> dict[str, bytes]:
    """Everything that two instances could share, by the name that its author knows it under."""
    things: dict[str, object] = {"numpy.random": np.random.get_state(), "random": random.getstate()}
    for name, value in vars(sys.modules.get(factory.__module__, factory)).items():
        things[f"the global `{name}`"] = value
    for owner in reversed(factory.__mro__[:-1]):
        things |= {f"the class attribute `{name}`": value for name, value in vars(owner).items()}
    for function in _functions(factory):
        defaults = function.__defaults__, function.__kwdefaults__
        things[f"a default argument of `{function.__qualname__}`"] = defaults
    states = {}
    for name, thing in things.items():
        if "attribute `__" not in name and "global `__" not in name:
            with contextlib.suppress(Uncopyable):
                states[name] = snapshot(thing)
    return states
