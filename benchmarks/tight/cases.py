"""What a tightened claim is made of."""

from typing import Any

import attrs

from arena import Game
from benchmarks.zoo import Case


@attrs.frozen
class Tightened(Case):
    verdict: str = "refuted"
    attack: object = attrs.field(kw_only=True)
    """A Nature that breaks the claim. The search is not told of it."""


class Planned:
    """A Nature whose moves, one for each round, are fixed before the match."""

    moves: list[Any]

    def any_move(self, game: Game) -> Any:
        return self.moves[game.round - 1]
