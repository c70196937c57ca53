"""A guarantee as a paper would write it, and what it says about a match."""

from __future__ import annotations

import ast
import functools
import math
from collections.abc import Mapping
from typing import Any

import attrs

from arena.claims.expressions import (
    Comparison,
    Condition,
    Expression,
    Values,
    condition,
    expression,
    far_apart,
    syntax,
)
from arena.model.errors import Unfit, UsageError
from arena.model.numbers import TOLERANCE, Interval, rounding


@attrs.frozen
class Claim:
    """A guarantee that a learner's class carries in `claims`.

    `params` fixes parameters, by value or by an expression of the others, and `where` is a
    precondition on the rest. The claim is made for the learner's default options unless
    `options` names others. `tight` says that the bound is attained.
    """

    text: str
    problem: str | type = attrs.field(kw_only=True)
    params: Mapping[str, Any] | None = attrs.field(default=None, kw_only=True, hash=False)
    where: str | None = attrs.field(default=None, kw_only=True)
    options: Mapping[str, Any] | None = attrs.field(default=None, kw_only=True, hash=False)
    tight: bool = attrs.field(default=False, kw_only=True)


@attrs.frozen
class Always:
    """A condition that holds at the end of every match."""

    condition: Condition

    @property
    def names(self) -> frozenset[str]:
        return self.condition.names

    def given(self, params: Values) -> Always:
        return Always(self.condition.given(params))

    def is_broken(self, measures: Values) -> bool:
        return self.condition.truth(measures) is False

    def blurs(self, measures: Values) -> bool:
        """Did only the tolerance for rounding keep this match from breaking the claim?"""
        value, bound = self.sides(measures)
        comparisons = self.condition.comparisons
        return value > bound and any(c.blurs(measures) for c in comparisons)

    def sides(self, measures: Values) -> tuple[float, float]:
        """The two sides, smaller one first, of the comparison that is nearest to failing."""
        pairs = [
            (c.small.roughly(measures), c.large.roughly(measures))
            for c in self.condition.comparisons
        ]
        return max(pairs, key=lambda pair: pair[0] - pair[1])

    def can_fail(self, ranges: Values) -> bool:
        """Could any measures within these ranges break the claim?"""
        for c in self.condition.comparisons:
            most, least = c.small.bounds(ranges).high, c.large.bounds(ranges).low
            if most > least or (c.strict and most == least):
                return True
        return False

    @property
    def threshold(self) -> float | None:
        """The eps of `risk <= eps`."""
        return _threshold(self.condition)

    @property
    def capped(self) -> str | None:
        """The measure that the claim bounds from above, if it says no more than that."""
        first, *others = self.condition.comparisons
        return None if others or first.large.names - {"T"} else first.small.name


@attrs.frozen
class OnAverage:
    """A bound on the mean of a quantity: `E[...]`, or `P[...]` when the quantity is an event."""

    quantity: Expression | Condition
    bound: Expression
    upper: bool

    @property
    def names(self) -> frozenset[str]:
        return self.quantity.names | self.bound.names

    def given(self, params: Values) -> OnAverage:
        return OnAverage(self.quantity.given(params), self.bound.given(params), self.upper)

    def span(self, ranges: Mapping[str, Interval]) -> Interval:
        """The values that the quantity can take. The end away from a violation must be finite."""
        if isinstance(self.quantity, Condition):
            return Interval(0, 1)
        span = self.quantity.bounds(ranges)
        if math.isinf(span.low if self.upper else span.high):
            raise Unfit(
                f"No test can refute this claim, because {self.quantity.text} has no known "
                f"{'lower' if self.upper else 'upper'} bound. Clip it with min or max."
            )
        return span

    def can_fail(self, ranges: Values) -> bool:
        """Could an event happen, or fail to, within these ranges? For a mean, `span` tells."""
        if not isinstance(self.quantity, Condition):
            return True
        if not self.upper:
            return Always(self.quantity).can_fail(ranges)
        opposites = (Comparison(c.large, c.small, not c.strict) for c in self.quantity.comparisons)
        return all(Always(Condition("", (each,))).can_fail(ranges) for each in opposites)

    def observe(self, measures: Values) -> float:
        """The quantity in one match. Any doubt goes in the claim's favour."""
        if isinstance(self.quantity, Condition):
            truth = self.quantity.truth(measures)
            return float(not self.upper if truth is None else truth)
        if any(isinstance(value, Interval) for value in measures.values()):
            value = self.quantity.bounds(measures)[not self.upper]
            slack = rounding(value)
        else:
            value, slack = self.quantity.value(measures), self.quantity.doubt(measures)
        value = min(max(value, -1e300), 1e300)
        slack = max(slack, TOLERANCE * abs(value))
        return value - slack if self.upper else value + slack

    def blurs(self, measures: Values) -> bool:
        """Did only the tolerance for rounding put this match on the claim's side?"""
        if isinstance(self.quantity, Condition):
            return any(c.blurs(measures) for c in self.quantity.comparisons)
        if any(isinstance(value, Interval) for value in measures.values()):
            return False
        value, bound = self.quantity.value(measures), self.bound.value({})
        return far_apart(value, bound) and (value - bound) * (self.observe(measures) - bound) < 0

    @property
    def threshold(self) -> float | None:
        """The eps of `P[risk > eps]`."""
        return _threshold(self.quantity) if isinstance(self.quantity, Condition) else None


def _threshold(event: Condition) -> float | None:
    sides = (side for c in event.comparisons for side in (c.small, c.large))
    return next((v for side in sides if not side.names and 0 < (v := side.value({})) < 1), None)


Statement = Always | OnAverage


@functools.lru_cache(maxsize=256)
def parse_claim(text: str) -> Statement:
    node = syntax(text)
    if isinstance(node, ast.Compare) and len(node.ops) == 1:
        left, operator, right = node.left, node.ops[0], node.comparators[0]
        for mean, bound, below in (left, right, True), (right, left, False):
            match mean:
                case ast.Subscript(ast.Name("E" | "P" as kind), inner):
                    if not isinstance(operator, ast.Lt | ast.LtE | ast.Gt | ast.GtE):
                        raise UsageError(f"Bound {kind}[...] on one side, with <= or >=.")
                    quantity = expression(inner) if kind == "E" else condition(inner)
                    upper = isinstance(operator, ast.Lt | ast.LtE) == below
                    return OnAverage(quantity, expression(bound), upper)
                case ast.Call(ast.Name("E" | "P" as kind)):
                    raise UsageError(f"Write {kind}[...] with square brackets.")
    return Always(condition(node))
