"""The adaptive protocol: the adversary chooses the label after it has seen the prediction."""

from __future__ import annotations

from arena.model.records import Match
from arena.protocols.game import GameView
from arena.protocols.referee import Referee


def play_adaptive(referee: Referee) -> Match:
    adversary, game = referee.nature, GameView(referee)
    for _ in referee.turns():
        x = referee.input(adversary.call("reveal", game))
        prediction = referee.prediction(x)
        y = referee.label(x, adversary.call("label", game, x, referee.shown(x, prediction)))
        referee.update(x, prediction, y)
    return referee.match("adaptive")
