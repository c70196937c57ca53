"""What the built-in properties share: members, and instances that are exactly eps far."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterator

import numpy as np

from arena import TOLERANCE, Array, PropertyProblem, UsageError, check_size
from arena_plugins.distributions import shapes
from arena_plugins.distributions.counts import check_levels

_ROUNDING = TOLERANCE / 100


def check_domain(n: int) -> None:
    if not isinstance(n, int | np.integer) or n < 1:
        raise UsageError(f"n must be a whole number from 1, not {n!r}.")
    check_size("A distribution and its working copies", 8, n)


class Property(PropertyProblem):
    """A property that can name a member near any distribution, and the farthest one it knows."""

    def __init__(self, n: int, eps: float | None = None, eps_near: float = 0) -> None:
        check_domain(n)
        check_levels(eps, eps_near)
        self.n, self.eps, self.eps_near = n, eps, eps_near
        self.params = {"n": n, "eps": eps, "eps_near": eps_near}
        if eps is not None and eps > self._reach + _ROUNDING:
            raise UsageError(
                f"No distribution can be certified eps = {eps:g} far from the property at "
                f"n = {n}: the farthest known reaches {self._reach:.6g}."
            )

    @functools.cached_property
    def shape(self) -> tuple[int, ...]:
        return (self.n,)

    @functools.cached_property
    def farthest(self) -> Array:
        """The instance with the largest certified distance that is known."""
        raise NotImplementedError

    def member_near(self, p: Array) -> Array:
        """A member that resembles p."""
        raise NotImplementedError

    def random_member(self, rng: np.random.Generator, m: int) -> Array:
        return self.member_near(self._any(rng, m))

    def propose(self, rng: np.random.Generator, m: int) -> Array:
        if self.eps is None and rng.random() < 0.5:
            return self._any(rng, m)
        is_far = rng.random() < 0.5
        if not is_far and not self.eps_near:
            return self.random_member(rng, m)
        member, other = self._departure(rng, m)
        if self.eps is None:
            return mixture(member, other, rng.random())
        return far_instance(self, member, other) if is_far else near_instance(self, member, other)

    def near(self, p: Array, rng: np.random.Generator) -> Array:
        """A variation on the same side of the promise, and at its edge."""
        varied = super().near(p, rng)
        if self.eps is None:
            return varied
        settle = near_instance if self.distance(p).low < self.eps - TOLERANCE else far_instance
        return settle(self, self.member_near(varied), varied)

    def simpler(self, p: Array) -> Iterator[Array]:
        member = plainest_member(self)
        yield member
        if self.eps is not None:
            yield far_instance(self, member, self.farthest)
            yield far_instance(self, member, paninski_pairs(self, member, None))
        yield from super().simpler(p)

    @functools.cached_property
    def _reach(self) -> float:
        return self.distance(self.farthest).low

    def _any(self, rng: np.random.Generator, m: int) -> Array:
        return shapes.some_shape(self.n, m, rng)

    def _departure(self, rng: np.random.Generator, m: int) -> tuple[Array, Array]:
        """A member, and a distribution that gives the direction in which to leave it."""
        member = plainest_member(self) if rng.random() < 0.5 else self.random_member(rng, m)
        base = member[-1] if self.sources > 1 else member
        size = base.size
        match rng.integers(8):
            case 7:
                # The rarest points go missing, whose absence is hardest to see.
                order = np.argsort(base.ravel(), kind="stable")
                changed = base.ravel().copy()
                changed[order[changed[order].cumsum() - changed[order] < (self.eps or 0.5)]] = 0
            case 0 | 1:
                return member, paninski_pairs(self, member, rng)
            case 2:
                points = shapes.some_point(size, rng), base.argmax(), base.argmin()
                changed = shapes.point_mass(size, int(points[rng.integers(3)]))
            case 3:
                # Mass is missing from a few points, and no point gains much.
                order = rng.permutation(size) if rng.random() < 0.5 else np.arange(size)
                lost = math.ceil(size * (self.eps or rng.random()))
                changed = base.ravel() * (order[:: rng.choice([-1, 1])] >= lost)
            case 4:
                return member, self._any(rng, m)
            case 5:
                return self.member_near(other := self._any(rng, m)), other
            case _:
                return member, self.farthest
        if not changed.any():
            return member, self.farthest
        return member, _with_last(self, member, shapes.normalised(changed).reshape(base.shape))


def plainest_member(problem: Property) -> Array:
    size = math.prod(problem.shape)
    return problem.member_near(np.full(problem.farthest.shape, 1 / size))


def paninski_pairs(problem: Property, member: Array, rng: np.random.Generator | None) -> Array:
    base = member[-1] if problem.sources > 1 else member
    return _with_last(problem, member, shapes.paninski(base, rng))


def _with_last(problem: Property, member: Array, last: Array) -> Array:
    return np.stack([*member[:-1], last]) if problem.sources > 1 else last


def mixture(first: Array, second: Array, weight: float) -> Array:
    return (1 - weight) * first + weight * second


def far_instance(problem: Property, member: Array, other: Array) -> Array:
    """Where the path from `member` through `other` to the farthest instance is certified at eps."""
    eps = problem.eps
    assert eps is not None

    def excess(p: Array) -> float:
        return problem.distance(p).low - eps

    if (reached := excess(other)) >= -_ROUNDING:
        return _edge(excess, (other, reached), (member, -eps), eps)
    return _edge(excess, (problem.farthest, problem._reach - eps), (other, reached), eps)


def near_instance(problem: Property, member: Array, other: Array) -> Array:
    """The way from `member` to `other`, as far as it is certified within eps_near."""
    if not (near := problem.eps_near):
        return member

    def spare(p: Array) -> float:
        return near - problem.distance(p).high

    if (left := spare(other)) >= 0:
        return other
    return _edge(spare, (member, near), (other, left), near)


def _edge(
    slack: Callable[[Array], float],
    legal: tuple[Array, float],
    illegal: tuple[Array, float],
    scale: float,
) -> Array:
    """A mixture with next to no slack and never less than none, given the slack at both ends.

    False position, in the Illinois variant: one step is enough where the distance is linear.
    """
    best, least = legal
    places, values = [0.0, 1.0], [legal[1], illegal[1]]
    moved = None
    for _ in range(30):
        if least <= 1e-4 * scale:
            break
        weight = places[0] + (places[1] - places[0]) * values[0] / (values[0] - values[1])
        value = slack(p := mixture(legal[0], illegal[0], weight))
        end = int(value < -_ROUNDING)
        if end == moved:
            values[1 - end] /= 2
        places[end], values[end], moved = weight, value, end
        if not end:
            best, least = p, value
    return best
