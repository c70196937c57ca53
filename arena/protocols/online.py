"""The online protocol: Nature commits to (x, y), Learner predicts from x, and then sees y."""

from __future__ import annotations

from arena.model.records import Match
from arena.protocols.game import GameView
from arena.protocols.referee import Referee


def play_online(referee: Referee) -> Match:
    nature, game = referee.nature, GameView(referee)
    for _ in referee.turns():
        x, y = referee.example(nature.call("example", game))
        prediction = referee.prediction(x)
        referee.update(x, prediction, y)
    return referee.match("online")


def play_oblivious(referee: Referee) -> Match:
    """The same game against a Nature that ignores the past, and so can move many rounds ahead."""
    for count in referee.blocks():
        X, y = referee.examples(referee.nature.call("examples", count), count)
        referee.play(X, y)
    return referee.match("online")
