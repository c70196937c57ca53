from __future__ import annotations

from typing import ClassVar

import attrs

from arena import Array, Claim, LabelledProblem, Unfit
from arena_plugins.concepts.rows import Row, errors

_INTERVALS = [[int(a <= x < b) for x in range(6)] for a in range(6) for b in range(a, 7)]


@attrs.define
class EmpiricalRiskMinimizer:
    """Answer with the concept that errs least on the sample, in any class that can be listed.

    By Hoeffding's inequality on each concept's loss minus the best one's, the excess risk is at
    most eps with probability 1 − delta at m = 2·ln(|C|/delta)/eps², whatever the distribution.
    If the class has a concept with no risk, (ln |C| + ln(1/delta))/eps is enough.
    Source: Vapnik and Chervonenkis (1971).
    """

    labels: ClassVar = (0, 1)
    claims: ClassVar = (
        Claim(
            "P[excess_risk > eps] <= delta",
            problem="agnostic-finite",
            params={"table": _INTERVALS, "m": "ceil(2 * log(size / delta) / eps**2)"},
        ),
        Claim(
            "P[risk > eps] <= delta",
            problem="finite",
            params={"table": _INTERVALS, "m": "ceil(log(size / delta) / eps)"},
        ),
    )

    problem: LabelledProblem
    table: Array = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        if (table := getattr(self.problem, "table", None)) is None:
            raise Unfit(f"erm searches a class, and {self.problem.name} has none.")
        self.table = table

    def fit(self, X: Array, y: Array) -> Row:
        domain = self.problem.domain
        return Row(self.table[errors(self.table, domain.index(X), y).argmin()], domain)
