"""The match loop. It runs any Protocol, checks every move and answer, and says who is to blame."""

from __future__ import annotations

import contextlib
import math
import numbers
import reprlib
import sys
import types
from collections.abc import Callable, Mapping, Sequence
from time import perf_counter
from typing import Any, NamedTuple, NoReturn

import numpy as np

from arena.basics.errors import BrokenPromise, Fault, Overrun, RulesError, Undecided
from arena.basics.meter import SLOT, meter
from arena.basics.numbers import Array, Hearsay, Interval, best_guesses
from arena.basics.seeds import derive
from arena.basics.showing import show_value
from arena.match import blame, blocks
from arena.match.fixture import Fixture
from arena.match.movers import LEFT_OUT, Again, Mover, NoBlock
from arena.match.oracles import FUNCTIONS, Oracle
from arena.match.slips import slip, wrong
from arena.match.stand_in import player_of
from arena.match.tape import Move, Row, Tape
from arena.model.protocol import Protocol
from arena.model.sides import REQUIRED
from arena.players.calls import Player
from arena.players.copies import ATOMS, Uncopyable, lent, owned, restore, shallow, snapshot
from arena.spaces.space import Space, is_real, scalar, unstacked

RULE = "a rule"
"""The cause of a fault that the protocol's own comparison found."""

_PROTOCOL, _LEARNER = SLOT["protocol"], SLOT["learner"]
_MOVE_STEPS, _BLOCK_STEPS = 0.2, 10
_SHORTEST_BLOCK = 4
"""Fewer rounds are played sooner one by one."""
_MADE_UP = 1000
"""Answers a round, after a fault. A protocol may well ask until one is right."""
_ARRAY = np.ndarray

Event = tuple[str, str, Any, Space | None]
"""A kind, a name, a value and its space. Nature makes a `move`, and sees what is `public`. The
learner is `told` arguments, gives an `answer`, and gets a `reply` to a `query`."""


class Checkpoint(NamedTuple):
    """A match between two rounds. If it could not be copied, it is played again from the start."""

    rounds: tuple[Row, ...] = ()
    state: bytes | None = None
    """The learner; and with it the protocol, unless that copies itself."""
    protocol: Protocol | None = None
    answer: Any = None
    renewals: int = 0


class Referee:
    """One match. `rounds[0]` has Nature's moves in `start`, and `rounds[t]` those of round t.

    A lean referee trusts moves that were checked before, and plays blocks where it can. A `strict`
    one plays round by round, and sees to it that the learner leaves its inputs alone.

    With `hide_coins`, Nature's clones have coins of their own. In a `trial` no move is taken back
    in the light of a coin either. A verdict may rest on a match that is `evidence`. With `record`,
    `events` has the moves, answers and queries by round, and if it is strict also what the learner
    was told. Without `keeps_blocks`, a block leaves no rows. After `steps` it raises `Overrun`.
    """

    def __init__(
        self,
        fixture: Fixture,
        mover: Mover,
        seed: int,
        *,
        strict: bool = False,
        hide_coins: bool = False,
        trial: bool = False,
        evidence: bool = False,
        record: bool = False,
        keeps_blocks: bool = True,
        horizon: int = 0,
        steps: float = math.inf,
        checkpoint: Checkpoint = Checkpoint(),  # noqa: B008
    ) -> None:
        self.fixture, self.mover, self.seed = fixture, mover, seed
        self.is_strict, self.is_trial, self._is_evidence = strict, trial, evidence
        self.hides_coins = (hide_coins or trial) and fixture.is_random
        self.events: dict[int, list[Event]] | None = {} if record else None
        self.seen: list[Event] | None = None
        """The events of this round."""
        self.moves: list[Move] = []
        self.called = ""
        """The learner's method that was called last in this round."""
        self.seconds, self.refused_by = 0.0, ""
        self.pauses: Mapping[int, Callable[[], object]] = {}
        """What a check does once the learner has been renewed so many times."""
        self.pending: BaseException | None = None
        """What must end the round, even if the protocol or the learner catches it."""
        self._plays_blocks, self._keeps_blocks = fixture.plays_blocks and not strict, keeps_blocks
        self._horizon, self._stop, self._round_price = (
            horizon,
            meter.steps + steps,
            fixture.prices.round,
        )
        self._is_peeking, self._failed_in = False, 0
        self._peeker: Referee | None = None
        self._coins: tuple[int, int] | None = None
        """The last number that `fresh` was given, and the renewals at that time."""
        self._nature = _Side(
            move=self._move,
            require=self._promise,
            tell=self._announce,
            preview=self._preview,
            moves=self._moves,
        )
        self._learner = _Side(
            ask=self._ask,
            tell=self._tell,
            require=self._rule,
            fresh=self._fresh,
            ask_each=self._ask_each,
        )
        self._checkpoint, self._is_copyable = checkpoint, True
        self.rounds: list[Row] = []
        self.t = self.renewals = 0
        """The round that is due, and how often the learner has started afresh."""
        self._player: Player | None = None
        self._saved_learner: bytes | None = None
        self._resume(checkpoint.rounds)

    @property
    def player(self) -> Player:
        """The learner, which is built or restored when it is first needed."""
        if self._player is None:
            seed = self.seed
            if self._coins:
                seed = derive(seed, "run", self._coins[0], self.renewals - self._coins[1])
            elif self.renewals:
                seed = derive(seed, "fresh", self.renewals)
            saved = self._saved_learner
            instance, self._saved_learner = restore(saved) if saved else None, None
            self._player = player_of(self.fixture.learner, seed, instance)
        return self._player

    @property
    def tape(self) -> Tape:
        """The moves of the rounds that are over."""
        return Tape.of(self.rounds)

    # The loop

    def play(self, rounds: int) -> None:
        """Go on until that many rounds have been played. With 0, only `start` is."""
        is_long = rounds + 1 - max(1, self.t) >= _SHORTEST_BLOCK
        while self.t <= rounds or self._fault:
            if is_long and self._plays_blocks and self.t and not self._fault:
                self._block(rounds + 1 - self.t)
                continue
            try:
                self.turn()
            except BrokenPromise as error:
                self._retry(error)

    def turn(self) -> None:
        """Play `start` or one round. Raises `BrokenPromise`, and takes no move back."""
        t, protocol, calls = self.t, self.protocol, meter.calls
        self.moves, self._fixed, self.pending, self.called = [], 0, None, ""
        if self.events is not None:
            self.seen = self.events[t] = []
        if meter.steps > self._stop:
            self._fail(Overrun(), "round")
        meter.steps += self._round_price if t else self.fixture.prices.start
        outer = calls[_PROTOCOL]
        calls[_PROTOCOL] = meter.ticket = meter.ticket + 1
        # Through the class, since a protocol may well count its rounds in `self.round`.
        step: Any = type(protocol).round if t else type(protocol).start
        try:
            step(protocol, self._nature, self._learner)
            if self.pending or (self._fault and t >= self._horizon):
                raise self.pending or self._fault or AssertionError
        except BaseException as error:
            self._fail(self.pending or error, "round" if t else "start")
        finally:
            calls[_PROTOCOL] = outer
        self.rounds.append(tuple(self.moves))
        self.t = t + 1

    def _block(self, most: int) -> None:
        if meter.steps > self._stop:
            self._fail(Overrun(), "round")
        meter.steps += _BLOCK_STEPS
        self.moves, self.pending, outer = [], None, meter.enter(_PROTOCOL)
        self._block_rows: Sequence[Row] = ()
        self._block_rounds = 0
        try:
            type(self.protocol).play_block(self.protocol, self._nature, self._learner, most)
        except (NoBlock, BrokenPromise) as error:
            if isinstance(error, BrokenPromise):
                self.mover.unblock(error)
            self._plays_blocks = False
        except BaseException as error:
            if isinstance(error, Fault) and error.needs_tape and self._keeps_blocks:
                reached = self._block_rows[: max(1, error.round + 1 - self.t)]
                error.tape = Tape.of([*self.rounds, *reached])
            raise self._meaning(error, "play_block") from error.__cause__
        else:
            self._plays_blocks = self._block_rounds > 0
            self.rounds += self._block_rows
            self.t += self._block_rounds
        finally:
            meter.calls[_PROTOCOL] = outer

    def _fail(self, error: BaseException, method: str) -> NoReturn:
        """Raise what the error means: a broken promise, a player's fault, or the rules' error."""
        is_natures = isinstance(error, BrokenPromise | Undecided) or (
            isinstance(error, Fault) and error.blame == "nature"
        )
        if self._fault and not is_natures:
            error = self._fault
        failure = self._meaning(error, method)
        if isinstance(failure, Fault) and failure.needs_tape:
            reached = [*self.rounds, tuple(self.moves)]
            if len(self.rounds) == self.t:
                failure.tape = Tape.of(reached[: self._failed_in + 1] if self._fault else reached)
        raise failure

    def _meaning(self, error: BaseException, method: str) -> BaseException:
        return blame.meaning(error, self.protocol, method, self.fixture.learner, self.t)

    def slip(self, error: BaseException, method: str) -> BaseException:
        return slip(type(self.protocol), method, error, f" in round {self.t}" if self.t else "")

    def _retry(self, error: BrokenPromise) -> None:
        """Let a search take back its moves until the round keeps the promise."""
        tries = furthest = 0
        self.refused_by = str(error)
        while True:
            moves = self.moves
            # A long round may keep many promises, and each gets the whole patience.
            tries, furthest = (tries + 1, furthest) if len(moves) <= furthest else (1, len(moves))
            if tries > self.mover.patience or not moves:
                raise self.mover.refusal(error) from None
            fixed = self._fixed if self.is_trial and self.hides_coins else 0
            if fixed == len(moves) or (self.is_trial and self.fixture.coins):
                raise Undecided(f"a move turned out illegal after coins were tossed: {error}")
            self.mover.take_back(moves, fixed, tries)
            self.rewind(again=tries > 1)
            try:
                return self.turn()
            except BrokenPromise as other:
                error = other

    # Forks

    def save(self) -> Checkpoint:
        state = protocol = None
        if self.rounds and self._is_copyable and not self._fault:
            instance = self._player and self._player.instance
            try:
                if hasattr(self.protocol, "__copy__"):
                    state, protocol = (
                        self._saved_learner or snapshot(instance),
                        shallow(self.protocol),
                    )
                else:
                    state = snapshot((self.protocol, instance))
            except Uncopyable:
                self._is_copyable = False
        return Checkpoint(tuple(self.rounds), state, protocol, self.answer, self.renewals)

    def rewind(self, *, again: bool = False) -> None:
        """Back to the end of the last whole round."""
        self._resume(tuple(self.rounds))
        if not (again or self._fault):
            self._checkpoint = self.save()

    def _resume(self, rounds: Sequence[Row]) -> None:
        saved, protocol, instance = self._checkpoint, None, None
        self._fault: Fault | None = None
        self._saved_learner = None
        if saved.protocol is not None:
            protocol, self._saved_learner = shallow(saved.protocol), saved.state
        elif saved.state:
            with contextlib.suppress(Uncopyable):
                protocol, instance = restore(saved.state)
        if protocol is None:
            hides_learners = self.hides_coins and self.fixture.learner.is_random
            saved = Checkpoint()
            protocol = self.fixture.built(self.seed, hides_learners, self._is_evidence)
        self.protocol: Protocol = protocol
        self._player = None if instance is None else player_of(self.fixture.learner, 0, instance)
        self.rounds, self.answer, self.renewals = list(saved.rounds), saved.answer, saved.renewals
        self.t = len(self.rounds)
        if self.t < len(rounds):
            mover, self.mover = self.mover, Again(rounds)
            try:
                while self.t < len(rounds):
                    self.turn()
            finally:
                self.mover = mover

    def peek(self, mover: Mover) -> Referee:
        """The match after one more round, in which this very learner is asked and told nothing.

        That is far cheaper than a fork, and right if to be asked changes nothing in the learner.
        The result is valid until the next peek, and its `rounds` and `events` have only that one.
        """
        other = self._peeker
        if other is None:
            other = self._peeker = Referee(self.fixture, mover, self.seed, strict=True, record=True)
            other._is_peeking = True
        other.protocol, other._player, other.mover = shallow(self.protocol), self.player, mover
        other.rounds, other.t, other.answer, other._fault = [], self.t, self.answer, None
        other._stop, other.events = self._stop, {}
        try:
            other.turn()
        except Fault as fault:
            fault.tape = Tape.of([*self.rounds, tuple(other.moves)])
            raise
        return other

    # Nature's side

    def _move(self, name: str, space: Space, default: Any = REQUIRED) -> Any:
        meter.steps += _MOVE_STEPS
        try:
            if meter.steps > self._stop and not meter.calls[_LEARNER]:
                raise Overrun
            value = self.mover.move(self, name, space, default is not REQUIRED)
        except Exception as error:
            self.pending = error if isinstance(space, Space) else blame.no_space(space)
            raise self.pending from error.__cause__
        if value is LEFT_OUT:
            return default
        self.moves.append((name, value, space))
        if self.seen is not None:
            self.seen.append(("move", name, value, space))
        kind = type(value)
        return value.copy() if kind is _ARRAY else value if kind in ATOMS else owned(value)

    def _moves(self, name: str, space: Space, count: int) -> Any:
        block, rows = self.mover.block(self, name, space, count)
        if rows is None and self._keeps_blocks:
            rows = [((name, value, space),) for value in unstacked(block)]
        self._block_rows, self._block_rounds = rows or (), count
        return block

    def _promise(self, condition: object, why: str = "") -> None:
        if not condition:
            self.pending = BrokenPromise(f"it broke its promise{f' ({why})' if why else ''}")
            raise self.pending

    def _announce(self, name: str, value: object) -> None:
        self.show("public", name, owned(value))

    def _preview(self, name: str, method: str, space: Space, *arguments: object) -> None:
        self.show("public", name, self.mover.preview(self, method, space, arguments))

    def show(self, kind: str, name: str, value: object) -> None:
        """Nature sees this, so that its moves so far can no longer be taken back unnoticed."""
        self.answer, self._fixed = value, len(self.moves)
        if self.seen is not None:
            self.seen.append((kind, name, value, None))

    # The learner's side

    def _ask(self, method: str, space: Space | None, *arguments: Any) -> Any:
        answer = self._call(method, space, arguments)
        if self._fault:
            return answer
        # It may be the learner's own array, which it goes on to change.
        answer = owned(answer) if space is None else answer
        self.answer, self._fixed = answer, len(self.moves)
        kind = type(answer)
        if self.seen is None:
            return answer if kind is _ARRAY or kind in ATOMS else owned(answer)
        self.seen.append(("answer", method, answer, space))
        return answer.copy() if kind is _ARRAY else answer if kind in ATOMS else owned(answer)

    def _tell(self, method: str, *arguments: object) -> None:
        if not self._is_peeking:
            self._call(method, None, arguments)

    def _call(self, method: str, space: Space | None, arguments: Sequence[Any]) -> Any:
        """Lend the learner copies of the arguments, and return its checked answer.

        If the learner fails, the match goes on with made-up answers to the end of the round, or to
        the `horizon`. It owes none unless Nature can get that far and keep its promise.
        """
        if self._fault:
            return self._made_up(space)
        if meter.steps > self._stop and not meter.calls[_LEARNER]:
            raise Overrun
        given, self.called = [], method
        for each in arguments:
            if (kind := type(each)) is _ARRAY:
                each = each.copy()
                each.setflags(False)
            elif kind not in ATOMS:
                each = Oracle(self, each) if kind in FUNCTIONS else lent(each)
            given.append(each)
        try:
            player = self._player or self.player
            player.round = self.t
            if self.is_strict:
                answer = self._strictly(player, method, space, given, arguments)
            elif self.seen is None:
                answer = player.ask(method, space, given)
            else:
                started = perf_counter()
                answer = player.ask(method, space, given)
                self.seconds += perf_counter() - started
        except (AttributeError, Fault) as error:
            return self._failed(error, method, space, arguments)
        if self.pending:
            raise self.pending
        return answer

    def _strictly(
        self, player: Player, method: str, space: Any, given: list[Any], originals: Sequence[Any]
    ) -> Any:
        if self.seen is not None:
            self.seen.append(("told", method, given, None))
        started = perf_counter()
        answer = player.ask(method, space, given)
        self.seconds += perf_counter() - started
        for copy, original in zip(given, originals, strict=True):
            # An oracle may have changed the protocol's own array meanwhile.
            is_comparable = type(copy) is _ARRAY and Oracle not in map(type, given)
            if is_comparable and copy.tobytes() != original.tobytes():
                raise blocks.changed_input(player, method)
        return answer

    def _ask_each(self, method: str, space: Space, rows: Array, then: str, replies: Array) -> Array:
        player, price = self.player, self.fixture.prices.block_round
        player.round, started = self.t - 1, perf_counter()
        answers = blocks.ask_each(player, method, space, rows, then, replies, price)
        self.seconds += perf_counter() - started
        return answers

    def _failed(self, error: Exception, method: str, space: Any, arguments: Sequence[Any]) -> Any:
        if self._player and not self.pending:
            own = blame.misuse(error, self.protocol, self._player, method, space, arguments)
            self.pending = own
        if self.pending or not isinstance(error, Fault) or error.cause == "hang":
            raise self.pending or error
        self._fault, self._failed_in = error, self.t
        self._guesses, self._guessed = np.random.default_rng(0), 0
        return self._made_up(space)

    def _made_up(self, space: Space | None) -> Any:
        assert self._fault is not None
        self._guessed += 1
        is_endless = self._guessed > _MADE_UP * (1 + self.t - self._failed_in)
        if is_endless or (space and space.holds_code):
            raise self._fault
        self.answer = space and space.check(space.draw(self._guesses))
        return owned(self.answer)

    def _rule(self, condition: object, why: str = "") -> None:
        if not condition:
            method = self.called or next(iter(type(self.protocol).methods), "__init__")
            fault = self.player.fault(method, "broke a rule", f": {why}." if why else ".")
            fault.cause, self.pending = RULE, fault
            raise self._fault or fault

    def _fresh(self, coins: int | None = None) -> None:
        self._player = self._saved_learner = None
        self.renewals += 1
        if coins is not None:
            self._coins = coins, self.renewals
        if self.renewals in self.pauses:
            self.pauses[self.renewals]()

    # The result

    def measures(self) -> dict[str, Any]:
        """Each is a whole number, a real, or the `Interval` in which an estimate lies."""
        found = self.consult("measures")
        if type(found) is not dict and not isinstance(found, Mapping):
            raise self.wrong("measures", f"returned {reprlib.repr(found)}, not a dictionary")
        return {name: self._number(name, value) for name, value in found.items()}

    def _number(self, name: str, value: Any) -> Any:
        if isinstance(value, Interval | Hearsay):
            return value
        if isinstance(value, np.ndarray | np.generic) and not value.ndim:
            value = value.item()
        if not (type(value) in (int, float) or is_real(value)) or value != value:
            deed = f"gave {name} = {show_value(value)}, not a number"
            if moves := [f"{n} = {space.show(v)}" for n, v, space in self.rounds[-1] if space]:
                deed += f", after the moves {', '.join(moves)}"
            raise self.wrong("measures", deed)
        if abs(value) > sys.float_info.max:
            return math.inf if value > 0 else -math.inf
        is_whole = type(value) is not float and isinstance(value, int | numbers.Integral)
        return int(value) if is_whole else float(value)

    def glance(self) -> Mapping[str, float]:
        """The measures in mid-match, where a protocol may not have them yet."""
        try:
            return best_guesses(self.measures())
        except RulesError as error:
            if not isinstance(error.__cause__, Exception | None):
                raise
            return {}

    def guide(self) -> float:
        meter.steps += self.fixture.prices.reading(self.t - 1)
        if not is_real(value := scalar(self.consult("guide"))) or value != value:
            raise self.wrong("guide", f"returned {reprlib.repr(value)}, not a number")
        return float(value)

    def consult(self, method: str, *arguments: object) -> Any:
        """Call one of the protocol's methods between rounds."""
        outer = meter.enter(_PROTOCOL)
        try:
            return getattr(type(self.protocol), method)(self.protocol, *arguments)
        except BaseException as error:
            raise self._meaning(error, method) from error
        finally:
            meter.calls[_PROTOCOL] = outer

    def wrong(self, method: str, deed: str) -> RulesError:
        return wrong(type(self.protocol), method, deed)


class _Side(types.SimpleNamespace):
    def __reduce__(self) -> NoReturn:
        raise Uncopyable
