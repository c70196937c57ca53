"""What a learner puts to an oracle is checked as its answers are."""

from __future__ import annotations

from typing import Any

from arena import BrokenPromise, LearnerSide, Space


def query(learner: LearnerSide, space: Space, value: object) -> Any:
    """The value in its usual form. One outside the space is the learner's fault, not Nature's."""
    try:
        return space.check(value)
    except BrokenPromise as error:
        learner.require(False, f"its query {error}")
