"""Who is to blame under a user's Protocol, and at which line."""

import pytest

import arena
import arena.testing

GAME = """\
import numpy as np

import arena


class Game(arena.Protocol):
    methods = ("act",)
    seen = []

    def __init__(self):
        self.total = 0.0

    def round(self, nature, learner):
        x = nature.move("x", arena.Reals(0, 1))
        self.total += x * learner.ask("act", arena.Reals(0, 1), self.halve)
        {in_round}

    def halve(self, x):
        return {in_oracle}

    def measures(self):
        return {measures}


class Learner:
    def act(self, halve):
        {act}
"""
SOUND = {
    "in_round": "pass",
    "in_oracle": "x / 2",
    "measures": '{"total": self.total}',
    "act": "return halve(1)",
}


@pytest.fixture
def game(write):
    return lambda **lines: str(write("game.py", GAME.format(**SOUND | lines)))


def attack(file, **more):
    call = {"problem": file, "claim": "total <= 10 * T", "budget": 5000}
    return arena.fuzz(file, **call | more)[0]


WRONG_RULES = [
    ({"in_round": "1 / (x < 0.9)"}, r"game.py:16 Game.round raised ZeroDivisionError in round \d"),
    ({"measures": '{"total": np.nan}'}, r"game.py:21 Game.measures gave total = nan"),
    ({"measures": "self.total"}, r"game.py:21 Game.measures returned .* not a dictionary"),
    ({"measures": '{"total": self.missing}'}, r"game.py:22 Game.measures raised AttributeError"),
    ({"in_round": 'nature.move("y", [0, 1])'}, r"game.py:16 .* is no space"),
    ({"in_round": 'learner.tell("observe", x)'}, r"game.py:16 .* no `observe`"),
    ({"in_round": "self.total += np.random.random()"}, r"game.py:16 Game .* global randomness"),
    (
        {"in_round": "self.seen.append(x); self.total = len(self.seen) / 1e6"},
        r"game.py:8 Game .* class attribute `seen`",
    ),
    (
        {"measures": '{"total": vars(self).update(total=self.total / 2) or self.total}'},
        r"game.py:21 Game.measures changes the match",
    ),
]


@pytest.mark.parametrize(("lines", "says"), WRONG_RULES)
def test_a_protocols_error_is_the_users_with_its_line(lines, says, game, in_process):
    with pytest.raises(arena.UsageError, match=says):
        attack(game(**lines))


@pytest.mark.parametrize(("lines", "says"), WRONG_RULES)
def test_check_protocol_finds_it_with_no_learner(lines, says, game, in_process):
    with pytest.raises(AssertionError, match=says):
        arena.testing.check_protocol(game(**lines))


def test_check_protocol_passes_a_sound_one(game, in_process):
    arena.testing.check_protocol(game(), game())
    with pytest.raises(AssertionError, match=r"Learner.act returned 2"):
        arena.testing.check_protocol(game(), game(act="return 2"))


def test_an_error_in_an_oracle_is_not_the_learners_even_if_it_is_caught(game, in_process):
    caught = "try: halve(1)\n        except Exception: return 0"
    with pytest.raises(arena.UsageError, match=r"game.py:19 .* ZeroDivisionError"):
        attack(game(in_oracle="x / 0", act=caught))


@pytest.mark.parametrize(
    ("lines", "says"),
    [
        ({"act": "return 2"}, "game.py:26 Learner.act returned 2 in round 1"),
        ({"in_oracle": "arena.Reals(0, 0.5).check(x)"}, "asked `halve` a wrong question"),
        ({"act": "return np.nan"}, "Learner.act returned nan"),
        ({"act": "return [][0]"}, "game.py:27 Learner.act raised IndexError"),
        ({"act": "return np.random.random()"}, "global randomness"),
        ({"in_round": 'learner.require(x < 1, "no ones")'}, "broke a rule in round 1: no ones"),
    ],
)
def test_a_learners_error_is_its_fault(lines, says, game, in_process):
    result = attack(game(**lines))
    assert (result.verdict, result.blame) == ("fault", "learner") and says in result.message
    if result.counterexample:
        assert arena.replay(result.counterexample).verdict == "fault"


@pytest.mark.parametrize(("move", "says"), [(2, "2 is not in"), (1, "below one")])
def test_a_natures_illegal_move_is_its_fault(move, says, game):
    class Cheats:
        def x(self, game):
            return move

    file = game(in_round='nature.require(x < 1, "below one")')
    with pytest.raises(arena.Fault, match=says) as caught:
        arena.play(file, Cheats, problem=file)
    assert caught.value.blame == "nature"


def test_a_search_keeps_the_promise(game, in_process):
    file = game(in_round='nature.require(x <= 0.5, "at most a half")')
    assert attack(file, claim="total <= T / 4").verdict == "not-refuted"
    assert attack(file, claim="total <= T / 5").verdict == "refuted"


def test_a_promise_that_nothing_keeps_gives_no_verdict(game, in_process):
    with pytest.raises(arena.UsageError, match=r"No legal match.*never"):
        attack(game(in_round='nature.require(False, "never")'))


def test_a_hang_is_reported_at_its_line(game):
    with pytest.raises(arena.UsageError, match=r"game.py:16 .*hung"):
        attack(game(in_round="while x > 0.9: pass"), timeout=1)


def test_a_protocol_that_never_ends_its_round_gives_no_verdict(game, in_process):
    endless = 'while True: learner.ask("act", None, self.halve)'
    with pytest.raises(arena.UsageError, match=r"game.py:16 .*did not end"):
        attack(game(in_round=endless))
